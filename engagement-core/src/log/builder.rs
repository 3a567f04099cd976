//! Collects events in any order, and interns their text.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::{Activity, ActivityId, Fact, Item, Log, Person, sort};
use crate::Time;

/// Pushed events are stored in batches of this size, so that they can be sorted in parallel.
const BATCH: usize = 1 << 14;

/// One event, as text. See [`LogBuilder::push`].
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    student: &'a str,
    student_id: Option<&'a str>,
    time: Time,
    item: &'a str,
    item_id: Option<&'a str>,
    component: &'a str,
    action: &'a str,
    count: u32,
}

impl<'a> Event<'a> {
    /// One click by `student` on `item`.
    pub fn new(student: &'a str, time: Time, item: &'a str) -> Self {
        Self { student, student_id: None, time, item, item_id: None, component: "", action: "", count: 1 }
    }

    /// Identifies the student by id, which tells namesakes apart.
    pub fn student_id(self, id: &'a str) -> Self {
        Self { student_id: Some(id), ..self }
    }

    /// Tells the item from others of the same name.
    pub fn item_id(self, id: &'a str) -> Self {
        Self { item_id: Some(id), ..self }
    }

    /// The kind of item, such as `Quiz`.
    pub fn component(self, component: &'a str) -> Self {
        Self { component, ..self }
    }

    /// What was done, such as `Quiz attempt submitted`.
    ///
    /// Staff are recognised by Moodle's English event names. If half of the people or more have `Course viewed` or
    /// `Course module viewed`, anyone with no action that says "viewed" is taken for a system account.
    pub fn action(self, action: &'a str) -> Self {
        Self { action, ..self }
    }

    /// The number of clicks that the event stands for. With 0, it is not added to the log.
    pub fn count(self, count: u32) -> Self {
        Self { count, ..self }
    }
}

/// Stands for a person in one [`LogBuilder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PersonId(pub(super) u32);

/// One event, with its text already interned by [`LogBuilder::person`] and [`LogBuilder::activity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// Who.
    pub person: PersonId,
    /// When.
    pub time: Time,
    /// What.
    pub activity: ActivityId,
}

/// Many events at once. See [`LogBuilder::append`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    /// The events.
    pub rows: Vec<Row>,
    /// The clicks that each row stands for. Rows past the end of this list are one click each.
    pub counts: Vec<u32>,
}

/// Makes a [`Log`] from events in any order. One student's events at the same second keep the order of arrival.
///
/// ```
/// use engagement_core::{Event, LogBuilder};
///
/// let mut log = LogBuilder::new();
/// log.push(Event::new("s1", "2024-09-30 14:05".parse()?, "Week 1 quiz").component("Quiz").count(3));
/// let log = log.build();
/// assert_eq!(log.people().map(|(_, events)| events.clicks()).sum::<u64>(), 3);
/// # Ok::<(), engagement_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct LogBuilder {
    words: IndexSet<Box<str>, RandomState>,
    /// Keyed by whether the word is an id, and the word.
    people: IndexMap<(bool, Word), Person, RandomState>,
    items: IndexSet<(Word, Option<Word>), RandomState>,
    activities: IndexSet<(usize, Word, Word), RandomState>,
    batches: Vec<Batch>,
}

/// An index into `LogBuilder::words`.
type Word = usize;

impl LogBuilder {
    /// A builder with no events.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an event. Text that has been seen before allocates nothing.
    pub fn push(&mut self, event: Event<'_>) {
        if event.count == 0 {
            return;
        }
        let person = self.person(event.student, event.student_id);
        let activity = self.activity(event.item, event.item_id, event.component, event.action);
        if self.batches.last().is_none_or(|batch| batch.rows.len() >= BATCH) {
            self.batches.push(Batch::default());
        }
        let last = self.batches.len() - 1;
        let batch = &mut self.batches[last];
        if event.count != 1 {
            batch.counts.resize(batch.rows.len(), 1);
            batch.counts.push(event.count);
        }
        batch.rows.push(Row { person, time: event.time, activity });
    }

    /// Adds many events without copying or hashing them.
    ///
    /// Their ids must come from this builder: [`build`](Self::build) may panic on any other.
    pub fn append(&mut self, batch: Batch) {
        self.batches.push(batch);
    }

    /// The person with this id or, without an id, this name. They are added if they are new.
    ///
    /// If one id comes with several names, the first in alphabetical order is kept.
    pub fn person(&mut self, name: &str, id: Option<&str>) -> PersonId {
        let key = (id.is_some(), self.word(id.unwrap_or(name)));
        let entry = self.people.entry(key);
        let index = entry.index();
        let person =
            entry.or_insert_with(|| Person { name: String::new(), id: id.map(Into::into), facts: vec![] });
        if !name.is_empty() && (person.name.is_empty() || name < person.name.as_str()) {
            person.name = name.to_owned();
        }
        PersonId(index as u32)
    }

    /// The activity with this item, component and action. It is added if it is new.
    ///
    /// The id holds for this builder only: the finished log numbers its activities in the order of their names.
    pub fn activity(
        &mut self,
        item: &str,
        item_id: Option<&str>,
        component: &str,
        action: &str,
    ) -> ActivityId {
        let item = (self.word(item), item_id.map(|id| self.word(id)));
        let activity = (self.items.insert_full(item).0, self.word(component), self.word(action));
        ActivityId(self.activities.insert_full(activity).0 as u32)
    }

    /// Records something about a person that is not their own study activity, such as being enrolled.
    pub fn fact(&mut self, person: PersonId, time: Time, fact: Fact) {
        if let Some((_, person)) = self.people.get_index_mut(person.0 as usize) {
            person.facts.push((time, fact));
        }
    }

    fn word(&mut self, text: &str) -> Word {
        self.words.get_index_of(text).unwrap_or_else(|| self.words.insert_full(text.into()).0)
    }

    /// Sorts the events, in parallel.
    ///
    /// # Panics
    ///
    /// It may, if a [`Batch`] has ids from another builder.
    pub fn build(self) -> Log {
        let text = |word: Word| self.words[word].to_string();
        let items = self.items.iter().map(|&(name, id)| Item { name: text(name), id: id.map(text) });
        let (items, new_item) = sorted(items, Item::cmp);
        let activities = self.activities.iter().map(|&(item, component, action)| Activity {
            item: new_item[item] as usize,
            component: text(component),
            action: text(action),
        });
        let (activities, new_activity) = sorted(activities, Activity::cmp);
        let people = self.people.into_values().map(|mut person| {
            if person.name.is_empty() {
                person.name = person.id.clone().unwrap_or_default();
            }
            person.facts.sort_by_key(|&(time, _)| time);
            person
        });
        let (people, new_person) = sorted(people, |a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
        let columns = sort::by_person_and_time(self.batches, &new_person, &new_activity);
        Log { people, items, activities, columns }
    }
}

/// The values in order, and the new index of each.
fn sorted<T>(
    values: impl Iterator<Item = T>,
    order: impl Fn(&T, &T) -> std::cmp::Ordering,
) -> (Vec<T>, Vec<u32>) {
    let mut values: Vec<(usize, T)> = values.enumerate().collect();
    values.sort_by(|a, b| order(&a.1, &b.1));
    let mut new_index = vec![0; values.len()];
    for (new, (old, _)) in values.iter().enumerate() {
        new_index[*old] = new as u32;
    }
    (values.into_iter().map(|(_, value)| value).collect(), new_index)
}
