//! Finds people in a log by the names and ids that users type.

use std::cell::OnceCell;
use std::fmt;
use std::ops::Range;

use engagement_stats::nearest;
use foldhash::{HashMap, HashMapExt};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::Person;

/// A name in the settings that matches nothing in the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unmatched {
    /// The setting, named as in a course file.
    pub key: &'static str,
    /// The name as given.
    pub name: String,
    /// The name in the log that is most like it, if any is close.
    pub nearest: Option<String>,
}

impl Unmatched {
    pub(crate) fn new<'a>(key: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self { key, name: name.to_owned(), nearest: nearest(name, known).map(str::to_owned) }
    }
}

impl fmt::Display for Unmatched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` has “{}”, which matches nothing in the log.", self.key, self.name)?;
        self.nearest.iter().try_for_each(|nearest| write!(f, " Did you mean “{nearest}”?"))
    }
}

/// Text with the differences of case, spacing and keyboard taken out.
pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        folded.push_str(if folded.is_empty() { "" } else { " " });
        folded.push_str(word);
    }
    if !folded.is_ascii() {
        folded = folded.nfkc().map(|c| if c == '’' { '\'' } else { c }).collect();
    }
    folded.to_lowercase()
}

/// People by name and id. A person is known by their position in the list given to [`Directory::new`].
pub(super) struct Directory<'a> {
    people: Vec<&'a Person>,
    by_name: HashMap<&'a str, Range<usize>>,
    /// These two are made only for a name that is not in the log as it is spelt.
    by_id: OnceCell<HashMap<&'a str, usize>>,
    by_folded_name: OnceCell<Vec<(String, usize)>>,
}

impl<'a> Directory<'a> {
    /// `people` must be in the order of their names.
    pub(super) fn new(people: Vec<&'a Person>) -> Self {
        let mut by_name = HashMap::with_capacity(people.len());
        for (i, person) in people.iter().enumerate() {
            by_name.entry(person.name.as_str()).or_insert(i..i).end = i + 1;
        }
        Self { people, by_name, by_id: OnceCell::new(), by_folded_name: OnceCell::new() }
    }

    /// Everyone whom `typed` may mean: as a name, an id, `Name (id)`, or a name in another case or spacing.
    pub(super) fn find(&self, typed: &str) -> Vec<usize> {
        if let Some(namesakes) = self.by_name.get(typed) {
            return namesakes.clone().collect();
        }
        let with_id = |id: &str| {
            let ids = || {
                (0..).zip(&self.people).filter_map(|(i, person)| Some((person.id.as_deref()?, i))).collect()
            };
            self.by_id.get_or_init(ids).get(id.trim()).copied()
        };
        let labelled = || {
            let (name, id) = typed.trim().strip_suffix(')')?.rsplit_once('(')?;
            with_id(id).filter(|&i| fold(&self.people[i].name) == fold(name))
        };
        if let Some(person) = with_id(typed).or_else(labelled) {
            return vec![person];
        }
        let names = self.by_folded_name.get_or_init(|| {
            let mut names: Vec<_> = self.people.iter().map(|person| fold(&person.name)).zip(0..).collect();
            names.sort_unstable();
            names
        });
        let typed = fold(typed);
        let from = &names[names.partition_point(|(name, _)| *name < typed)..];
        from.iter().take_while(|(name, _)| *name == typed).map(|&(_, person)| person).collect()
    }

    /// The name, with the id if someone else shares it.
    pub(super) fn label(&self, person: usize) -> String {
        let Person { name, id, .. } = self.people[person];
        match id {
            Some(id) if self.by_name[name.as_str()].len() > 1 => format!("{name} ({id})"),
            _ => name.clone(),
        }
    }

    pub(super) fn unmatched(&self, key: &'static str, typed: &str) -> Unmatched {
        Unmatched::new(key, typed, self.people.iter().map(|person| person.name.as_str()))
    }
}
