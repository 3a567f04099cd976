//! Finds people in a log by the names and ids that users type.

use std::cell::OnceCell;
use std::fmt;

use engagement_stats::nearest;
use foldhash::HashMap;
use serde::Serialize;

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

/// Text with the differences of case and spacing taken out.
pub(crate) fn fold(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// People by name and id. A person is known by their position in the list given to [`Directory::new`].
pub(super) struct Directory<'a> {
    people: Vec<&'a Person>,
    by_name: HashMap<&'a str, Vec<usize>>,
    /// Ids, `Name (id)` and names, folded. Most rosters never need it.
    by_alias: OnceCell<HashMap<String, Vec<usize>>>,
}

impl<'a> Directory<'a> {
    pub(super) fn new(people: Vec<&'a Person>) -> Self {
        let mut by_name = HashMap::<&str, Vec<usize>>::default();
        for (i, person) in people.iter().enumerate() {
            by_name.entry(&person.name).or_default().push(i);
        }
        Self { people, by_name, by_alias: OnceCell::new() }
    }

    /// Everyone whom `typed` may mean.
    pub(super) fn find(&self, typed: &str) -> &[usize] {
        let alias = || self.by_alias.get_or_init(|| self.aliases()).get(&fold(typed));
        self.by_name.get(typed).or_else(alias).map_or(&[], Vec::as_slice)
    }

    fn aliases(&self) -> HashMap<String, Vec<usize>> {
        let mut aliases = HashMap::<String, Vec<usize>>::default();
        for (i, Person { name, id, .. }) in self.people.iter().enumerate() {
            let by_id =
                id.iter().filter(|id| *id != name).flat_map(|id| [id.clone(), format!("{name} ({id})")]);
            for alias in by_id.chain([name.clone()]) {
                aliases.entry(fold(&alias)).or_default().push(i);
            }
        }
        aliases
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
