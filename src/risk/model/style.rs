//! Signals of how a student works rather than how much. Only training gives them a weight.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use engagement_core::{Events, View};
use rayon::prelude::*;

use super::clock::{Clock, fade};
use super::signal::Signal;

const STEP_HALF_LIFE: f64 = 21.0;
/// Each student is also credited with this many clicks in the class's own mix, so that one click is not a habit.
const USUAL_CLICKS: f64 = 5.0;
/// A component has a signal if a fifth of the class used it, and it is among this many of the most widely used.
const MOST_COMPONENTS: usize = 20;

/// One student's work outside the breaks.
#[derive(Default)]
struct Work {
    days: usize,
    days_before: usize,
    clicks: f64,
    by_component: BTreeMap<usize, f64>,
    /// Each item and the age of a day on which they used it.
    visits: Vec<(usize, usize)>,
}

/// Each signal, with a value for each of the `students`.
pub(super) fn measure(view: &View, students: &[Events<'_>]) -> Vec<(Signal, Vec<f64>)> {
    let mut components: Vec<&str> = view.activities().iter().map(|what| what.component.as_str()).collect();
    components.sort_unstable();
    components.dedup();
    let component_of: Vec<usize> = view
        .activities()
        .iter()
        .map(|what| components.partition_point(|&name| name < what.component.as_str()))
        .collect();
    let clock = Clock::of(view);
    let work = |&events: &Events<'_>| {
        let (mut work, mut items) = (Work::default(), Vec::new());
        for (day, events) in view.calendar().by_day(events) {
            let Some(day) = clock.day(day).filter(|day| !day.is_break) else { continue };
            work.days += 1;
            work.days_before += usize::from(day.age >= clock.taught);
            work.clicks += events.clicks() as f64;
            for (_, what, count) in events.iter() {
                *work.by_component.entry(component_of[what.index()]).or_default() += f64::from(count);
                items.push(view.activities()[what.index()].item);
            }
            items.sort_unstable();
            items.dedup();
            work.visits.extend(items.drain(..).map(|item| (item, day.age)));
        }
        work
    };
    let class: Vec<Work> = students.par_iter().map(work).collect();
    let mut values = vec![
        (Signal::Preparation, class.iter().map(|own| own.days_before as f64).collect()),
        (Signal::Cramming, class.iter().map(|own| own.clicks / (own.days + 1) as f64).collect()),
        (Signal::InStep, in_step(&class, view.items().len())),
    ];
    values.extend(shares(&class, &components));
    values
}

/// The mean, over a student's visits, of the item's visitors that day as a share of those on its busiest day.
fn in_step(class: &[Work], items: usize) -> Vec<f64> {
    let mut visitors = vec![BTreeMap::<usize, f64>::new(); items];
    for &(item, age) in class.iter().flat_map(|own| &own.visits) {
        *visitors[item].entry(age).or_default() += 1.0;
    }
    let busiest: Vec<f64> = visitors.iter().map(|days| days.values().copied().fold(0.0, f64::max)).collect();
    let of = |own: &Work| {
        // Everyone starts with three visits that were a third in step.
        let (mut sum, mut total) = (1.0, 3.0);
        for &(item, age) in &own.visits {
            let weight = fade(age, STEP_HALF_LIFE);
            sum += weight * visitors[item][&age] / busiest[item];
            total += weight;
        }
        sum / total
    };
    class.par_iter().map(of).collect()
}

fn shares(class: &[Work], components: &[&str]) -> Vec<(Signal, Vec<f64>)> {
    let (mut users, mut clicks) = (vec![0; components.len()], vec![0.0; components.len()]);
    for (&component, count) in class.iter().flat_map(|own| &own.by_component) {
        users[component] += 1;
        clicks[component] += count;
    }
    let is_common = |&i: &usize| !components[i].is_empty() && 5 * users[i] >= class.len().max(1);
    let mut common: Vec<usize> = (0..components.len()).filter(is_common).collect();
    common.sort_by_key(|&component| Reverse(users[component]));
    let all: f64 = clicks.iter().sum();
    let share = |component: usize| {
        let usual = USUAL_CLICKS * clicks[component] / all;
        let of = |own: &Work| {
            (own.by_component.get(&component).unwrap_or(&0.0) + usual) / (own.clicks + USUAL_CLICKS)
        };
        (Signal::Share(components[component].to_owned()), class.iter().map(of).collect())
    };
    common.into_iter().take(MOST_COMPONENTS).map(share).collect()
}
