//! The study's main points, in sentences.

use engagement_report::number;

use super::{Contrast, Drivers, Target};
use crate::words::{list, percent};

/// Below this R², a ranking of predictors is mostly noise.
const LEAST_R2: f64 = 0.05;

impl Target {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Idf => "engagement score",
            Self::Grade => "grade",
        }
    }
}

/// A model's name on the page.
pub(super) fn label(model: &str) -> &str {
    match model {
        "ridge" => "Ridge",
        "lasso" => "Lasso",
        "elastic-net" => "Elastic net",
        "pcr" => "PCR",
        "svr-linear" => "Linear SVR",
        "svr-rbf" => "RBF SVR",
        "forest" => "Random forest",
        "gam" => "GAM",
        "reduced-gam" => "Reduced GAM",
        other => other,
    }
}

pub(super) fn of(study: &Drivers) -> Vec<String> {
    [
        Some(nature(study)),
        accuracy(study),
        weeks(study),
        lowest_fifth(study),
        delivery(study),
        unconverged(study),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn nature(study: &Drivers) -> String {
    match (study.options.target, study.options.week) {
        (Target::Idf, None) => "The engagement score is made from the same clicks that predict it here. So this is reconstruction, not forecasting: \
                                it shows which weeks the score rests on, and a high R² is to be expected."
            .into(),
        (Target::Idf, Some(week)) => format!(
            "The final engagement score is predicted from the clicks up to week {week}. Those clicks are part of the score, so this is \
             partly reconstruction, not forecasting alone."
        ),
        (Target::Grade, None) => "Grades are predicted from the whole course's clicks, so this looks back and gives no early warning. A link does not show that clicking causes grades.".into(),
        (Target::Grade, Some(week)) => format!(
            "Grades are predicted from the clicks up to week {week}, for the students who were enrolled then. The models are tested on \
             classmates, so a later year may be harder. A link does not show that clicking causes grades."
        ),
    }
}

fn accuracy(study: &Drivers) -> Option<String> {
    let (best, target) = (study.best()?, study.options.target.label());
    let [rmse, baseline] = [best.pooled.rmse, study.baseline.rmse].map(|rmse| number(rmse, 2));
    if best.pooled.r2 < LEAST_R2 {
        return Some(format!(
            "No model predicts the {target} clearly better than the class average does (a typical error of {rmse} at best, against \
             {baseline}). The rankings below are therefore not to be relied on."
        ));
    }
    Some(format!(
        "The most accurate of the nine models ({}) accounts for {} of the variation in the {target} of students whom it had not seen. \
         Its typical error is {rmse}, against {baseline} for guessing the average.",
        label(best.model),
        percent(best.pooled.r2)
    ))
}

fn weeks(study: &Drivers) -> Option<String> {
    study.best().filter(|best| best.pooled.r2 >= LEAST_R2 && study.weeks.len() > 1)?;
    let most = study.weeks.first()?.importance;
    let top =
        || study.weeks.iter().take(5).filter(|week| week.importance > 0.0 && week.importance >= most / 5.0);
    let total: f64 = study.weeks.iter().map(|week| week.importance.max(0.0)).sum();
    let share = percent(top().map(|week| week.importance).sum::<f64>() / total);
    let weeks = list(top().map(|week| week.week));
    match top().count() {
        0 => None,
        1 => Some(format!("Week {weeks} tells the most, with {share} of the random forest's importance.")),
        _ => Some(format!(
            "The weeks that tell the most are {weeks}, in that order. They hold {share} of the random forest's importance."
        )),
    }
}

fn lowest_fifth(study: &Drivers) -> Option<String> {
    let (model, residual) = (label(study.best()?.model), study.best()?.quintiles.first()?.mean_residual);
    let (target, size) = (study.options.target.label(), number(-residual, 1));
    (residual < -0.05).then(|| format!("For the fifth of students with the lowest {target}s, the predictions of the most accurate model ({model}) are {size} too high on average, so it understates their need."))
}

fn delivery(study: &Drivers) -> Option<String> {
    let baseline = study.groups.first().filter(|_| study.groups.len() > 1)?;
    if !study.has_same_chapters {
        return Some("The cohorts have different chapters, and each chapter adds to the engagement score, so a difference in it between \
                     them says nothing about their students. Give them the same chapters to compare them.".into());
    }
    let means =
        list(study.groups.iter().map(|group| format!("{} for {}", number(group.mean_idf, 1), group.name)));
    let clear =
        study.contrasts.iter().filter(|contrast| contrast.interval.0 > 0.0 || contrast.interval.1 < 0.0);
    let clear = list(clear.map(|Contrast { group, estimate, interval, .. }| {
        let [size, low, high] = [estimate.abs(), interval.0, interval.1].map(|value| number(value, 1));
        format!(
            "{size} {} for {group} (95% interval {low} to {high})",
            if *estimate > 0.0 { "higher" } else { "lower" }
        )
    }));
    let (target, baseline) = (study.options.target.label(), &baseline.name);
    let adjusted = if clear.is_empty() {
        format!("does not clearly differ from that for {baseline}")
    } else {
        format!("is {clear} than for {baseline}")
    };
    let caveat = if study.has_delivery {
        " Each way of delivery had its own students and year, so any difference may be due to those."
    } else {
        ""
    };
    Some(format!(
        "The mean engagement score is {means}. Among students with the same clicks, the {target} {adjusted}.{caveat}"
    ))
}

fn unconverged(study: &Drivers) -> Option<String> {
    let models = study.models.iter().filter(|model| !model.converged).map(|model| label(model.model));
    let models = list(models.chain((!study.converged).then_some("the final reduced GAM")));
    (!models.is_empty())
        .then(|| format!("Some fits stopped at their iteration limit, and are only approximate: {models}."))
}
