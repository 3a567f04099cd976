//! Clicks by day or week, and by resource.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::error::require;
use crate::{Activity, Error, Events, Pattern, Resource, View};

/// The kinds of activity that are counted. An event may belong to several, or to none.
///
/// It counts any view of the course that it was made for, and may panic on another's.
///
/// ```
/// use engagement_core::{Course, Event, LogBuilder, Resources};
///
/// let mut log = LogBuilder::new();
/// log.push(Event::new("s1", "2024-09-30 09:00".parse()?, "Notes").component("File"));
/// log.push(Event::new("s1", "2024-10-01 18:30".parse()?, "Check").component("Quiz").count(3));
/// let course = Course::from_log(log.build())?;
///
/// let resources = Resources::of(&course.view())?;
/// let counts = resources.weekly(&course.view());
/// let weeks: Vec<_> = counts[0].periods().map(|week| (week.number, week.by_resource.to_vec())).collect();
/// assert_eq!(resources.names(), ["File", "Quiz"]);
/// assert_eq!(weeks, [(1, vec![1, 3])]);
/// # Ok::<(), engagement_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resources {
    names: Vec<String>,
    /// The distinct sets of resources that activities belong to. Counting by set takes one step an event.
    sets: Vec<Vec<usize>>,
    set_of_activity: Vec<u32>,
}

impl Resources {
    /// The most resources that a course can have.
    pub const MAX: usize = 1000;

    /// The resources in the view's settings or, if there are none, one for each component that students used.
    ///
    /// # Errors
    ///
    /// If there are more than [`MAX`](Self::MAX).
    pub fn of(view: &View<'_>) -> Result<Self, Error> {
        let given = &view.settings().resources;
        let names: Vec<String> = if given.is_empty() {
            let used =
                view.activities().iter().zip(view.clicks_by_activity()).filter(|&(_, clicks)| clicks > 0);
            let components: BTreeSet<&String> = used.map(|(activity, _)| &activity.component).collect();
            components.into_iter().filter(|name| !name.is_empty()).cloned().collect()
        } else {
            given.iter().map(|resource| resource.name.clone()).collect()
        };
        require(names.len() <= Self::MAX, "resources", || {
            format!(
                "must name at most {} kinds of activity to count; as it is there are {}",
                Self::MAX,
                names.len()
            )
        })?;
        let set_of = |activity: &Activity| -> Vec<usize> {
            if given.is_empty() {
                return names.binary_search(&activity.component).into_iter().collect();
            }
            (0..given.len())
                .filter(|&i| matches(&given[i], &view.items()[activity.item].name, activity))
                .collect()
        };
        let mut sets = IndexSet::<_, foldhash::fast::RandomState>::default();
        let set_of_activity =
            view.activities().iter().map(|what| sets.insert_full(set_of(what)).0 as u32).collect();
        Ok(Self { names, sets: sets.into_iter().collect(), set_of_activity })
    }

    /// Their names, in the order of the counts.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each student's clicks in each of their active weeks. Week 0 is everything before the start.
    pub fn weekly(&self, view: &View<'_>) -> Vec<Counts> {
        self.count(view, |events| view.calendar().by_week(events).map(|(week, events)| (week as i32, events)))
    }

    /// Each student's clicks on each of their active days. Days before the start are negative.
    pub fn daily(&self, view: &View<'_>) -> Vec<Counts> {
        self.count(view, |events| view.calendar().by_day(events))
    }

    fn count<'a, P>(&self, view: &View<'a>, periods: impl Fn(Events<'a>) -> P + Sync) -> Vec<Counts>
    where
        P: Iterator<Item = (i32, Events<'a>)>,
    {
        let width = 1 + self.names.len();
        let count = |(by_set, counts): &mut (Vec<u64>, Counts), events: Events<'a>| {
            counts.periods.clear();
            counts.values.clear();
            for (period, events) in periods(events) {
                for (_, activity, clicks) in events.iter() {
                    by_set[self.set_of_activity[activity.index()] as usize] += u64::from(clicks);
                }
                counts.periods.push(period);
                counts.values.resize(counts.periods.len() * width, 0);
                let row = &mut counts.values[(counts.periods.len() - 1) * width..];
                for (set, clicks) in self.sets.iter().zip(by_set.iter_mut().map(std::mem::take)) {
                    row[0] += clicks;
                    set.iter().for_each(|resource| row[1 + resource] += clicks);
                }
            }
            counts.clone()
        };
        view.measure(
            || (vec![0; self.sets.len()], Counts { periods: Vec::new(), values: Vec::new(), width }),
            count,
        )
    }
}

fn matches(resource: &Resource, item: &str, activity: &Activity) -> bool {
    let fits = |pattern: &Option<Pattern>, text: &str| {
        pattern.as_ref().is_none_or(|pattern| pattern.0.is_match(text))
    };
    fits(&resource.item, item)
        && fits(&resource.component, &activity.component)
        && fits(&resource.action, &activity.action)
}

/// One student's clicks in each period, a day or a week, in which they were active.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts {
    periods: Vec<i32>,
    /// For each period, all its clicks and then each resource's.
    values: Vec<u64>,
    width: usize,
}

/// One student's clicks in one day or week.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Period<'a> {
    /// The number of the day or week.
    pub number: i32,
    /// All the clicks.
    pub clicks: u64,
    /// The clicks on each of [`Resources::names`].
    pub by_resource: &'a [u64],
}

impl Counts {
    /// The active periods, in order.
    pub fn periods(&self) -> impl ExactSizeIterator<Item = Period<'_>> + Clone {
        let rows = self.periods.iter().zip(self.values.chunks_exact(self.width));
        rows.map(|(&number, row)| Period { number, clicks: row[0], by_resource: &row[1..] })
    }
}
