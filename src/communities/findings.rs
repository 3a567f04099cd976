//! A grouping in plain sentences.

use engagement_report::number;
use engagement_stats::mean;

use super::{Community, Grouping, LARGE_CLASS, Member};
use crate::words::{count, count_verb, percent};

/// Hennig's rules of thumb for the mean Jaccard index.
pub(super) const STABLE: f64 = 0.75;
pub(super) const UNSTABLE: f64 = 0.5;

impl Community {
    /// Its traits as sentences.
    pub fn description(&self) -> String {
        match &self.traits[..] {
            [] => "Nothing that was measured sets them clearly apart.".into(),
            traits => traits.iter().map(|found| format!("{}.", found.text)).collect::<Vec<_>>().join(" "),
        }
    }
}

impl Grouping {
    pub(super) fn has_stability(&self) -> bool {
        self.communities.iter().any(|community| community.stability.is_some())
    }
}

pub(super) fn of(found: &Grouping) -> Vec<String> {
    let all = [
        Some(structure(found)),
        Some(sizes(found)),
        grades(found),
        split_up(found),
        laggers(&found.students),
    ];
    all.into_iter().flatten().collect()
}

fn structure(found: &Grouping) -> String {
    let Some(test) = &found.structure else {
        return format!(
            "With over {} students, the checks by resampling run only with “engagement communities --stability”. Without them, \
             nothing here shows that the class has more than one style: any class can be cut into communities.",
            number(LARGE_CLASS as f64, 0)
        );
    };
    let (classes, highest) = (test.simulated.len(), test.simulated.iter().copied().fold(0.0, f64::max));
    let figures =
        format!("second eigenvalue {}, against at most {}", number(test.observed, 2), number(highest, 2));
    if found.has_structure == Some(true) {
        format!(
            "The class has more than one style of study: its students differ more than those of {classes} simulated classes with one style ({figures})."
        )
    } else {
        format!(
            "There is no evidence of distinct styles of study: simulated classes with one style differ as much ({figures}). The \
             communities may only reflect how far each student got, and chance."
        )
    }
}

fn sizes(found: &Grouping) -> String {
    let sizes = || found.communities.iter().map(|community| community.size);
    let (placed, k) = (sizes().sum::<usize>(), found.communities.len());
    let mut text = match (sizes().min().unwrap_or(0), sizes().max().unwrap_or(0)) {
        _ if k == 1 => return format!("The {} are kept as one community.", count(placed, "student")),
        (least, most) if least == most => {
            format!("{} fall into {k} communities of {least}.", count(placed, "student"))
        }
        (least, most) => format!(
            "{} fall into {k} communities, of {} to {}.",
            count(placed, "student"),
            number(least as f64, 0),
            number(most as f64, 0)
        ),
    };
    if found.has_stability() {
        let stable = found.communities.iter().filter(|community| community.stability >= Some(STABLE)).count();
        text += &match stable {
            0 => " None of them comes back reliably when the study sessions are resampled, so who is in which is partly chance.".into(),
            _ => format!(
                " {stable} of them {} back reliably when the study sessions are resampled.",
                if stable == 1 { "comes" } else { "come" }
            ),
        };
    }
    if let unplaced @ 1.. = found.students.len() - placed {
        text += &format!(" {} too little to be placed.", count_verb(unplaced, "student", "did", "did"));
    }
    text
}

fn grades(found: &Grouping) -> Option<String> {
    let mut graded =
        found.communities.iter().filter_map(|community| Some((community.number, community.mean_grade?)));
    let ((first, highest), (last, lowest)) = (graded.next()?, graded.next_back()?);
    Some(format!(
        "Mean grades run from {} in community {first} to {} in community {last}. The communities are numbered by them, so some \
         spread is bound to appear.",
        grade(highest),
        grade(lowest)
    ))
}

/// A mean grade, on whatever scale.
pub(super) fn grade(mean: f64) -> String {
    number(mean, if mean.abs() < 10.0 { 2 } else { 1 })
}

fn split_up(found: &Grouping) -> Option<String> {
    let last = found.days.last()?.test?;
    let active = |half: usize| percent(mean(found.days.iter().map(|day| day.groups[half].active)));
    let daily = format!(
        "On an average day, {} of the higher performers are active, and {} of the lower.",
        active(0),
        active(1)
    );
    Some(match found.split_up_day {
        Some(day) => {
            let how = if last.effect < 0.5 { "more" } else { "less" };
            format!(
                "{daily} From day {day} (week {}) on, the higher performers study {how} evenly. That is known only in hindsight, so it \
                 is no early warning.",
                day / 7 + 1
            )
        }
        None => {
            format!("{daily} How evenly they study shows no lasting difference, so there is no split-up day.")
        }
    })
}

fn laggers(students: &[Member]) -> Option<String> {
    let who = |lags: bool| students.iter().filter(move |member| member.is_early_lagger == Some(lags));
    let (laggers, others) = (who(true).count(), who(false).count());
    let [own, other] = [true, false].map(|lags| mean(who(lags).filter_map(|member| member.grade)));
    let grades = format!(" Their mean grade is {}, against {} for the others.", grade(own), grade(other));
    (laggers + others > 0).then(|| {
        format!(
            "{} of {} lagged early, with varied study on at most one of the first seven days.{}",
            number(laggers as f64, 0),
            count(laggers + others, "student"),
            if (own + other).is_nan() { "" } else { &grades }
        )
    })
}
