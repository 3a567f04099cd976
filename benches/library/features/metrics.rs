//! The core's metrics, on a log in memory.

use std::slice;

use engagement::core::forum::Trend;
use engagement::core::sequences::{Bands, Moves, OptimalPath, Trails, Yardstick};
use engagement::core::{
    Chapters, Course, Distortion, Entropy, Event, Gaps, IdfScale, Log, LogBuilder, Metrics, Progress,
    Resources, Sessionizer, Study, Transition, View, running_idf,
};

use super::Watch;
use crate::Result;

pub(super) fn time(watch: &mut Watch) -> Result {
    let simulation = watch.simulation();
    let course = simulation.run()?.remove(0);
    let (view, settings) = (course.view(), course.settings());
    let (cohorts, students) = (slice::from_ref(&view), view.students());
    let (chapters, sessionizer) = (Chapters::of(&view)?, Sessionizer::of(&view));
    let sessions = || students.iter().flat_map(|student| sessionizer.sessions(student.events));
    let studies = Study::of(&view, &chapters, &sessionizer);
    let (resources, scale) = (Resources::of(&view)?, IdfScale::fit(&studies, settings));
    let clicks: Vec<Vec<f64>> = (resources.weekly(&view).iter())
        .map(|counts| counts.periods().map(|week| week.clicks as f64).collect())
        .collect();
    let trails = Trails::of(&view)?;
    let everyone = trails.everyone();
    let yardstick = Yardstick::learn(&trails, &everyone);
    let path = OptimalPath::new(&trails.optimal_path(&everyone));
    let grades: Vec<f64> = students.iter().filter_map(|student| student.grade).collect();

    time! { watch,
        "Simulation::run" => simulation.run()?,
        "LogBuilder" => rebuilt(&view),
        "Course::from_log, all inferred" => Metrics::of(&Course::from_log(course.log().clone())?.view())?,
        "Course::view" => course.view(),
        "Course::at_week" => course.at_week(6),
        "View::breaks" => (view.active_by_week(), view.breaks()),
        "Gaps" => Gaps::of(cohorts).threshold(),
        "Sessionizer::sessions" => sessions().count(),
        "Chapters::of" => Chapters::of(&view)?,
        "Chapters::split" => sessions().map(|session| chapters.split(session).len()).sum::<usize>(),
        "Study::of" => Study::of(&view, &chapters, &sessionizer),
        "IdfScale::fit" => IdfScale::fit(&studies, settings),
        "IdfScale::score" => studies.iter().map(|study| scale.score(study)).sum::<f64>(),
        "Distortion::find" => Distortion::find(&Vec::from_iter(&studies), settings),
        "running_idf" => running_idf(cohorts, Progress::NONE)?,
        "Transition::of" => Transition::of(&view),
        "Entropy::of" => Entropy::of(&view),
        "Resources::weekly" => resources.weekly(&view),
        "Resources::daily" => resources.daily(&view),
        "Metrics::of" => Metrics::of(&view)?,
        "Trend::of" => clicks.iter().map(|weeks| Trend::of(weeks)).collect::<Vec<_>>(),
        "Trails::of" => Trails::of(&view)?,
        "Trails::optimal_path" => trails.optimal_path(&everyone),
        "OptimalPath::compare" => Vec::from_iter(everyone.iter().map(|&at| path.compare(trails.sequence(at)))),
        "Moves::of" => Moves::of(&trails),
        "Yardstick::learn" => Yardstick::learn(&trails, &everyone),
        "Yardstick::measure" => yardstick.measure(&trails, &everyone),
        "Bands::new" => Bands::new(&grades, &[], 5),
    }
    Ok(())
}

/// The same events, pushed one at a time as a user's program would.
fn rebuilt(view: &View<'_>) -> Log {
    let mut log = LogBuilder::new();
    for student in view.students() {
        for (time, what, _) in student.events.iter() {
            let activity = &view.activities()[what.index()];
            let event = Event::new(&student.name, time, &view.items()[activity.item].name);
            log.push(event.component(&activity.component).action(&activity.action));
        }
    }
    log.build()
}
