//! The early-warning signals, ranking and model, on made-up courses.
#![allow(clippy::unwrap_used)]

use engagement::Error;
use engagement::core::simulate::Simulation;
use engagement::core::{Course, Event, LogBuilder, Member, Roster, Settings, Table, Time, View, date};
use engagement::models::{Model, load, save};
use engagement::risk::{Assessment, RiskModel, rank};
use serde_json::{Value, json};

/// A student, a day of the course and an item.
type Click = (&'static str, i64, &'static str);

fn member(name: &str) -> Member {
    Member { student: name.into(), ..Member::default() }
}

/// A course of a, b and c, and of d, who left on its second day.
fn course(clicks: &[Click], breaks: &[u32]) -> Course {
    let start: Time = "2024-09-30 00:00".parse().unwrap();
    let mut log = LogBuilder::new();
    for &(student, day, item) in clicks {
        log.push(Event::new(student, Time::from_seconds(start.seconds() + 86_400 * day).unwrap(), item));
    }
    let left = Member { left: Some(date(2024, 10, 1)), ..member("d") };
    let roster = Roster::enrolment_list(vec![member("a"), member("b"), member("c"), left]).unwrap();
    let (start, breaks) = (Some(start.date()), Some(breaks.to_vec()));
    Course::new(log.build(), Some(roster), Settings { start, weeks: Some(8), breaks, ..Settings::default() })
        .unwrap()
}

/// For two weeks a and b click every day, and on a second item on day 7. c clicks on day 0 alone.
fn fortnight() -> Vec<Click> {
    let daily = (0..14).flat_map(|day| [("a", day, "notes"), ("b", day, "notes")]);
    daily.chain([("a", 7, "quiz"), ("b", 7, "quiz"), ("c", 0, "notes"), ("d", 0, "extra")]).collect()
}

fn labelled(course: &Course, week: u32) -> (View<'_>, Vec<Option<bool>>) {
    let (view, whole) = (course.at_week(week), course.view());
    let labels = view.places_in(&whole).into_iter().map(|place| whole.students()[place?].at_risk).collect();
    (view, labels)
}

fn years(students: usize) -> Vec<Course> {
    Simulation { students, cohorts: 2, ..Simulation::default() }.run().unwrap()
}

/// A model that heeds one signal only.
fn heeding(signal: &str, model: &RiskModel) -> RiskModel {
    let mut saved = serde_json::to_value(model).unwrap();
    for (name, weight) in saved["weights"].as_object_mut().unwrap() {
        *weight = json!(f64::from(name == signal));
    }
    serde_json::from_value(saved).unwrap()
}

#[test]
fn signals_match_their_closed_forms() {
    let model = RiskModel::train(&[labelled(&years(200)[0], 4)]).unwrap();
    let course = course(&fortnight(), &[]);
    let fade = |age: f64, half_life: f64| 0.5_f64.powf(age / half_life);
    // A geometric series over 14 days.
    let weight =
        |age, half_life| fade(age, half_life) * (1.0 - fade(1.0, half_life)) / (1.0 - fade(14.0, half_life));
    // Three of three opened the notes 13 days ago, and two the quiz 6 days ago.
    let notes = fade(13.0, 14.0) / (fade(13.0, 14.0) + 2.0 / 3.0 * fade(6.0, 14.0));
    for (signal, value, median) in [
        ("active_days", 7.0 * weight(13.0, 7.0), 7.0),
        ("active_weeks", fade(1.0, 4.0) / (1.0 + fade(1.0, 4.0)), 1.0),
        ("silence", 13.0, 0.0),
        ("clicks", 7.0 * weight(13.0, 14.0), 7.0 + 7.0 * weight(6.0, 14.0)),
        ("coverage", notes, 1.0),
        ("promptness", notes / 2.0, notes / 2.0 + (1.0 - notes) * 2.0 / 3.0),
        ("trend", 7.0 * weight(13.0, 7.0) - 0.5, 0.0),
    ] {
        let class = heeding(signal, &model).assess(&course.at_week(2)).unwrap();
        let [reason] = &class[2].reasons[..] else { panic!("{signal}: {class:?}") };
        assert_eq!(reason.signal, signal);
        assert!((reason.value - value).abs() + (reason.class_median - median).abs() < 1e-12, "{reason:?}");
    }

    let class = rank(&course.at_week(2));
    assert_eq!(class.iter().map(|own| own.student).collect::<Vec<_>>(), [0, 1, 2]);
    assert!((class[2].risk - (1.0 - (1.0_f64 / 6.0).sqrt())).abs() < 1e-12 && class[0].reasons.is_empty());
    assert_eq!(
        class[2].reasons.iter().map(|reason| &reason.text).collect::<Vec<_>>(),
        [
            "Active on 0.2 days a week lately (class median 7.0)",
            "Opened recent material sooner than 26% of the class (class median 58%)",
            "Made 0.4 clicks a week lately (class median 7.5)"
        ]
    );
}

#[test]
fn signals_of_style_match_their_closed_forms() {
    let model = RiskModel::train(&[labelled(&years(200)[0], 4)]).unwrap();
    let mut log = LogBuilder::new();
    let mut click = |student, time: &str, item, component| {
        log.push(Event::new(student, time.parse().unwrap(), item).component(component));
    };
    for student in ["a", "b"] {
        click(student, "2024-09-29 10:00", "notes", "File");
        click(student, "2024-10-06 10:00", "quiz", "Quiz");
    }
    (0..4).for_each(|_| click("c", "2024-10-06 10:00", "notes", "File"));
    let settings = Settings { start: Some(date(2024, 9, 30)), weeks: Some(1), ..Settings::default() };
    let course = Course::new(log.build(), None, settings).unwrap();
    let week_ago = 0.5_f64.powf(7.0 / 21.0);
    for (signal, value, median) in [
        ("preparation", 0.0, 1.0),
        ("cramming", 4.0 / 2.0, 2.0 / 3.0),
        ("in_step", (1.0 + 0.5) / 4.0, (2.0 + week_ago) / (4.0 + week_ago)),
        ("share:Quiz", 5.0 / 4.0 / 9.0, (1.0 + 5.0 / 4.0) / 7.0),
    ] {
        let class = heeding(signal, &model).assess(&course.at_week(1)).unwrap();
        let [reason] = &class[2].reasons[..] else { panic!("{signal}: {class:?}") };
        assert!((reason.value - value).abs() + (reason.class_median - median).abs() < 1e-12, "{reason:?}");
    }
}

#[test]
fn later_events_change_nothing() {
    let longer = [fortnight(), vec![("c", 14, "quiz"), ("c", 15, "a new item"), ("a", 30, "notes")]].concat();
    assert_eq!(rank(&course(&longer, &[]).at_week(2)), rank(&course(&fortnight(), &[]).at_week(2)));
}

#[test]
fn a_break_raises_no_alarm() {
    let expected = rank(&course(&fortnight(), &[]).at_week(2));
    let with_work_in_week =
        |week: i64, clicks: Vec<Click>| [clicks, vec![("a", 7 * week - 1, "notes")]].concat();
    assert_eq!(rank(&course(&with_work_in_week(3, fortnight()), &[3]).at_week(3)), expected);

    let delay = |(who, day, item): Click| (who, if day < 7 { day } else { day + 7 }, item);
    let interrupted = with_work_in_week(2, fortnight().into_iter().map(delay).collect());
    assert_eq!(rank(&course(&interrupted, &[2]).at_week(3)), expected);
    assert_ne!(rank(&course(&interrupted, &[]).at_week(3)), expected);
}

#[test]
fn tiny_classes_and_silent_students_are_ranked() {
    let clicks: Vec<Click> = fortnight().into_iter().filter(|click| click.0 != "c").collect();
    let (course, resting) = (course(&clicks, &[]), course(&clicks, &[1, 2]));
    let view = course.at_week(2);
    assert_eq!(rank(&view.only(|_| false)), []);
    assert!(
        matches!(&rank(&view.only(|i| i == 0))[..], [only] if only.reasons.is_empty() && only.risk > 0.0)
    );
    assert!(matches!(&rank(&view)[2].reasons[..], [only] if only.text.starts_with("Has never clicked")));
    for (view, enrolled) in [(course.at_week(0), 4), (resting.at_week(2), 3)] {
        assert_eq!(rank(&view).iter().filter(|own| (0.0..1.0).contains(&own.risk)).count(), enrolled);
    }
}

#[test]
fn a_model_is_calibrated_and_its_reasons_point_the_right_way() {
    let years = years(600);
    let model = RiskModel::train(&[labelled(&years[0], 6)]).unwrap();
    let (view, labels) = labelled(&years[1], 6);
    let mut class = model.assess(&view).unwrap();
    class.sort_by(|a, b| a.risk.total_cmp(&b.risk));
    let mean = |of: &dyn Fn(&Assessment) -> f64, part: &[Assessment]| {
        part.iter().map(of).sum::<f64>() / part.len() as f64
    };
    let (low, high) = class.split_at(class.len() * 2 / 3);
    let observed = |part| mean(&|own| f64::from(labels[own.student].unwrap()), part);
    assert!(model.converged() && observed(high) > observed(low) + 0.2);
    assert!([low, high].iter().all(|part| (mean(&|own| own.risk, part) - observed(part)).abs() < 0.1));
    for reason in high.iter().flat_map(|own| &own.reasons) {
        let more_is_worse = ["silence", "cramming"].contains(&reason.signal.as_str());
        let is_share = reason.signal.starts_with("share:");
        assert!(is_share || (reason.value > reason.class_median) == more_is_worse, "{reason:?}");
    }
    assert!(high.iter().all(|own| (1..=3).contains(&own.reasons.len())));
}

#[test]
fn signals_that_point_the_wrong_way_give_everyone_the_same_risk_and_no_reason() {
    let years = years(200);
    let (view, labels) = labelled(&years[0], 6);
    let reversed = labels.iter().map(|label| label.map(|at_risk| !at_risk)).collect();
    let class = RiskModel::train(&[(view.clone(), reversed)]).unwrap().assess(&view).unwrap();
    let share =
        class.iter().filter(|own| labels[own.student] == Some(false)).count() as f64 / class.len() as f64;
    assert!(class.iter().all(|own| (own.risk - share).abs() < 1e-12 && own.reasons.is_empty()));
}

#[test]
fn a_saved_model_names_nobody_and_a_damaged_one_is_refused() {
    let years = years(200);
    let (view, labels) = labelled(&years[0], 4);
    let model = RiskModel::train(&[(view.clone(), labels)]).unwrap();
    let json = save(&model).unwrap();
    assert!(json.len() < 1200 && view.students().iter().all(|student| !json.contains(&student.name)));
    assert_eq!(load::<RiskModel>(&json).unwrap().assess(&view), model.assess(&view));
    assert!(model.predict(&Table::new()).is_err());
    for (part, damage) in [("/weights", json!({})), ("/weights/trend", json!(-1)), ("/cohorts", json!([]))] {
        let mut saved: Value = serde_json::from_str(&json).unwrap();
        *saved["model"].pointer_mut(part).unwrap() = damage;
        let error = load::<RiskModel>(&saved.to_string()).unwrap().assess(&view).unwrap_err();
        assert!(error.to_string().contains("damaged"));
    }
}

#[test]
fn too_few_outcomes_are_refused_with_the_cause() {
    let years = years(100);
    let view = years[0].at_week(1);
    let refusal = |label: fn(usize) -> Option<bool>| match RiskModel::train(&[(
        view.clone(),
        (0..view.students().len()).map(label).collect(),
    )]) {
        Err(Error::TooLittle(cause)) => cause,
        other => panic!("{other:?}"),
    };
    assert!(refusal(|_| None).starts_with("no enrolled student"));
    assert!(refusal(|_| Some(true)).starts_with("every student"));
    assert!(refusal(|_| Some(false)).starts_with("no student"));
    assert!(refusal(|i| Some(i < 9)).starts_with("only 9 students are at risk"));
    assert!(refusal(|i| Some(i > 0)).starts_with("only 1 student is not at risk"));
    assert!(RiskModel::train(&[(view.clone(), vec![None])]).unwrap_err().to_string().contains("labels"));
}

#[test]
fn a_very_different_cohort_is_pointed_out() {
    let years = years(200);
    let model = RiskModel::train(&[labelled(&years[0], 2)]).unwrap();
    assert_eq!(model.warnings(&years[1].at_week(2)), [""; 0]);
    assert!(model.warnings(&years[0].at_week(2))[0].contains("this very cohort"));
    let found = model.warnings(&course(&fortnight(), &[]).at_week(2)).join(" ");
    assert!(
        found.starts_with("Students in the class: 3 here") && found.contains("has dates only"),
        "{found}"
    );
}
