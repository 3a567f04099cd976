//! IDF week by week, as it would have been known at the time.

use engagement_stats::Progress;

use crate::{Error, Metrics, View};

/// Each student's IDF score at the end of each week, indexed by cohort, student and week less one.
///
/// Every week is scored from [`View::at_week`], so its class, chapters, session threshold and scale use nothing
/// later. Someone who was not yet known as a student scores 0.
///
/// # Errors
///
/// Those of [`Metrics::of_cohorts`], or if `progress` cancels.
pub fn running_idf(cohorts: &[View<'_>], progress: Progress<'_>) -> Result<Vec<Vec<Vec<f64>>>, Error> {
    let mut running: Vec<Vec<Vec<f64>>> =
        cohorts.iter().map(|view| vec![Vec::new(); view.students().len()]).collect();
    let weeks = cohorts.iter().map(View::weeks).max().unwrap_or(0);
    for week in 1..=weeks {
        let earlier: Vec<View> = cohorts.iter().map(|view| view.at_week(week)).collect();
        for (cohort, metrics) in Metrics::without_scores(&earlier)?.iter().enumerate() {
            if week > cohorts[cohort].weeks() {
                continue;
            }
            for (place, scores) in
                cohorts[cohort].places_in(&earlier[cohort]).into_iter().zip(&mut running[cohort])
            {
                scores.push(place.map_or(0.0, |place| metrics.scale.score(&metrics.studies[place])));
            }
        }
        progress.report("Scoring week by week", week.into(), weeks.into())?;
    }
    Ok(running)
}
