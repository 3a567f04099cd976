//! The study's main points, in sentences for a lecturer.

use engagement_core::sequences::{BandSource, Bands, Token};
use engagement_report::number;
use engagement_stats::{Correlation, median};

use super::design::FEWEST_IN_BAND;
use super::{Comparison, Paths, Sequences, StudentPath};
use crate::words::{count, count_verb, list, percent};

pub(super) fn of_paths(paths: &Paths) -> Vec<String> {
    let findings = [
        Some(path(paths)),
        Some(typical(paths)),
        idle(paths),
        moves(paths),
        Some(time(paths)),
        grades(paths),
    ];
    findings.into_iter().flatten().collect()
}

fn quoted(paths: &Paths, token: Token) -> String {
    format!("“{}”", paths.entry(token).name)
}

fn path(paths: &Paths) -> String {
    let ends = match paths.path[..] {
        [first, .., last] => format!(", from {} to {}", quoted(paths, first), quoted(paths, last)),
        _ => String::new(),
    };
    let steps = count(paths.path.len(), "step");
    if paths.is_path_given {
        format!("The optimal path is the one that you gave: {steps}{ends}.")
    } else {
        format!(
            "The optimal path is taken to be the order in which the class first opened things: {steps}{ends}. Set \
             “optimal_path” to give your own."
        )
    }
}

fn typical(paths: &Paths) -> String {
    let middle = |value: fn(&StudentPath) -> f64| median(paths.students.iter().map(value)).unwrap_or(0.0);
    format!(
        "The median student made {} to course material, and their closest stretch has a similarity of {} to the path, \
         where 1 is the path itself.",
        count(middle(|student| student.likeness.length as f64).round() as u64, "visit"),
        number(middle(|student| student.likeness.similarity), 2),
    )
}

fn idle(paths: &Paths) -> Option<String> {
    let idle: Vec<_> = paths.students.iter().filter(|student| student.sequence.is_empty()).collect();
    let names = list(idle.iter().map(|student| &student.student));
    (!idle.is_empty()).then(|| {
        format!("{} opened no course material: {names}.", count_verb(idle.len(), "student", "has", "have"))
    })
}

fn moves(paths: &Paths) -> Option<String> {
    let top = paths.transitions.first()?;
    let (from, to, times) = (quoted(paths, top.from), quoted(paths, top.to), count(top.times, "time"));
    let back = paths.revisited().first().map(|activity| {
        format!(
            " Students came back most to “{}” ({}).",
            activity.entry.name,
            count(activity.returns, "time")
        )
    });
    Some(format!("The commonest move is from {from} to {to} ({times}).{}", back.unwrap_or_default()))
}

fn time(paths: &Paths) -> String {
    if paths.time.doubtful == paths.time.events {
        return "No time on task can be measured: after every click on course material, the next came too late or never.".into();
    }
    let hours = |minutes: f64| number(minutes / 60.0, usize::from(minutes < 600.0));
    format!(
        "{} of the durations are doubtful, because the next click came too late or never. The class's time on course \
         material is {} hours as measured, and {} more as imputed for those.",
        percent(paths.time.doubtful_share().unwrap_or(0.0)),
        hours(paths.time.measured_minutes),
        hours(paths.time.imputed_minutes),
    )
}

fn grades(paths: &Paths) -> Option<String> {
    let Correlation { rho, interval, .. } = paths.similarity_and_grade?;
    let (low, high) = interval.unwrap_or((rho, rho));
    let visits = paths.length_and_grade?.rho;
    let link = match (low > 0.0, high < 0.0) {
        (true, _) => "goes with higher grades",
        (_, true) => "goes with lower grades",
        _ => "has no clear link with grades",
    };
    Some(format!(
        "Keeping close to the path {link} (rank correlation {}, 95% interval {} to {}). For the mere number of visits it is {}{}.",
        number(rho, 2),
        number(low, 2),
        number(high, 2),
        number(visits, 2),
        if low > 0.0 && visits >= low { ", so the link may only reflect how much students do" } else { "" },
    ))
}

pub(super) fn of(study: &Sequences) -> Vec<String> {
    let described = study.cohorts.iter().zip(&study.paths).flat_map(|(name, paths)| {
        let prefix = if study.paths.len() > 1 { format!("{name}: ") } else { String::new() };
        paths.findings.iter().map(move |finding| format!("{prefix}{finding}"))
    });
    of_model(study).into_iter().chain(described).collect()
}

pub(super) fn of_model(study: &Sequences) -> Vec<String> {
    let (names, comparison) = (study.band_names(), study.comparison.as_ref());
    let findings = [
        study.without_model.clone(),
        study.is_scored.then(|| scored(study, &names)),
        comparison.map(|comparison| verdict(comparison, study.options.week)),
        comparison.and_then(|comparison| lowest(comparison, &names[0])),
        study.bands.as_ref().filter(|_| !study.is_scored).map(bands),
        comparison.filter(|_| !study.is_scored).and_then(|_| left_out(study)),
    ];
    findings.into_iter().flatten().collect()
}

fn left_out(study: &Sequences) -> Option<String> {
    let others =
        study.paths.iter().map(|paths| paths.students.len()).sum::<usize>() - study.predictions.len();
    let why = study
        .options
        .week
        .map(|week| format!(" or no place on the course in week {week}"))
        .unwrap_or_default();
    (others > 0).then(|| format!("The model leaves out {} with no grade{why}.", count(others, "student")))
}

fn scored(study: &Sequences, names: &[String]) -> String {
    let sizes = names.iter().enumerate().map(|(band, name)| {
        let size = study.predictions.iter().filter(|found| found.predicted == band).count();
        format!("{name} for {}", count(size, "student"))
    });
    let model = study.trained.as_ref().map(ToString::to_string).unwrap_or_default();
    let week =
        study.options.week.map(|week| format!(" from the clicks up to week {week}")).unwrap_or_default();
    format!("The saved model ({model}) predicts{week} a grade of {}.", list(sizes))
}

fn verdict(comparison: &Comparison, week: Option<u32>) -> String {
    let Comparison { model, baseline, .. } = comparison;
    let when = week.map(|week| format!(" up to week {week}")).unwrap_or_default();
    let how = match model.interval {
        Some((low, _)) if low > comparison.chance() => "better than chance",
        _ if model.balanced_accuracy > comparison.chance() => "not clearly better than chance",
        _ => "no better than chance",
    };
    let interval =
        model.interval.map(|(low, high)| format!(" (95% interval {} to {})", percent(low), percent(high)));
    format!(
        "Sequences and times{when} predict the grade band {how}. On average over the bands, the model finds {} of a \
         band's students{}, where guessing finds {}. It puts {} of all students in the right band; always guessing the \
         largest band gets {}.",
        percent(model.balanced_accuracy),
        interval.unwrap_or_default(),
        percent(comparison.chance()),
        percent(model.accuracy),
        percent(baseline.accuracy),
    )
}

fn lowest(comparison: &Comparison, name: &str) -> Option<String> {
    let (band, confusion) = (comparison.model.bands[0], &comparison.model.confusion);
    let false_alarms: usize = confusion[1..].iter().map(|row| row[0]).sum();
    (band.students > 0).then(|| {
        format!(
            "Of the {} with a grade of {name}, it finds {}, and it wrongly puts {} there.",
            count(band.students, "student"),
            number(confusion[0][0] as f64, 0),
            count(false_alarms, "other"),
        )
    })
}

fn bands(bands: &Bands) -> String {
    let source = match bands.source {
        BandSource::Scale(top) => {
            format!(
                "The upper two begin at 45% and 60% of a scale taken to end at {top}; set “bands” to give your own."
            )
        }
        BandSource::Thirds => {
            "They divide the students as evenly as the grades allow; set “bands” to give your own.".into()
        }
        _ => "They come from “bands”.".into(),
    };
    let dropped = (!bands.dropped.is_empty()).then(|| {
        format!(
            " No band begins at {}, since that would leave one empty or with under {FEWEST_IN_BAND} students.",
            list(&bands.dropped)
        )
    });
    format!(
        "The bands are {}. {source}{}",
        list(bands.names().iter().map(|name| format!("“{name}”"))),
        dropped.unwrap_or_default()
    )
}
