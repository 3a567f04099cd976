//! Finds people in a log by the names and ids that users type.

use std::cell::OnceCell;
use std::fmt;

use engagement_stats::nearest;
use foldhash::{HashMap, HashMapExt};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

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

/// People by name and id, found as a roster or a setting finds them.
///
/// A person is known by their position in the list given to [`Directory::new`].
///
/// ```
/// use engagement_core::Directory;
///
/// let people = Directory::new([("Student A", Some("7")), ("Student A", Some("8")), ("Student B", None)]);
/// assert_eq!((people.find("student  a"), people.find("8")), (vec![0, 1], vec![1]));
/// assert_eq!((people.label(1), people.label(2)), ("Student A (8)".into(), "Student B".into()));
/// ```
#[derive(Clone, Debug)]
pub struct Directory<'a> {
    people: Vec<(&'a str, Option<&'a str>)>,
    /// The first person of each name, and after each person the next of that name.
    by_name: HashMap<&'a str, usize>,
    next_namesake: Vec<Option<usize>>,
    /// These two are made only for a name that is not in the log as it is spelt.
    by_id: OnceCell<HashMap<&'a str, usize>>,
    by_folded_name: OnceCell<Vec<(String, usize)>>,
}

impl<'a> Directory<'a> {
    /// A directory of people, each with a name and perhaps an id.
    pub fn new(people: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> Self {
        let people: Vec<_> = people.into_iter().collect();
        let (mut by_name, mut next_namesake) =
            (HashMap::with_capacity(people.len()), vec![None; people.len()]);
        for (i, &(name, _)) in people.iter().enumerate().rev() {
            next_namesake[i] = by_name.insert(name, i);
        }
        Self { people, by_name, next_namesake, by_id: OnceCell::new(), by_folded_name: OnceCell::new() }
    }

    /// A name with the differences of letter case, spacing and keyboard taken out.
    pub fn fold(name: &str) -> String {
        fold(name)
    }

    /// The person with this id.
    pub fn with_id(&self, id: &str) -> Option<usize> {
        let ids = || (0..).zip(&self.people).filter_map(|(i, &(_, id))| Some((id?, i))).collect();
        self.by_id.get_or_init(ids).get(id.trim()).copied()
    }

    /// Everyone whom `typed` may mean: as a name, an id, `Name (id)`, or a name in another case or spacing.
    pub fn find(&self, typed: &str) -> Vec<usize> {
        if let Some(&first) = self.by_name.get(typed) {
            return std::iter::successors(Some(first), |&i| self.next_namesake[i]).collect();
        }
        let labelled = || {
            let (name, id) = typed.trim().strip_suffix(')')?.rsplit_once('(')?;
            self.with_id(id).filter(|&i| fold(self.people[i].0) == fold(name))
        };
        if let Some(person) = self.with_id(typed).or_else(labelled) {
            return vec![person];
        }
        let names = self.by_folded_name.get_or_init(|| {
            let mut names: Vec<_> = self.people.iter().map(|(name, _)| fold(name)).zip(0..).collect();
            names.sort_unstable();
            names
        });
        let typed = fold(typed);
        let from = &names[names.partition_point(|(name, _)| *name < typed)..];
        from.iter().take_while(|(name, _)| *name == typed).map(|&(_, person)| person).collect()
    }

    /// A person's name, with the id if someone else shares it.
    ///
    /// # Panics
    ///
    /// If the directory has no such position.
    pub fn label(&self, person: usize) -> String {
        match self.people[person] {
            (name, Some(id)) if self.next_namesake[self.by_name[name]].is_some() => format!("{name} ({id})"),
            (name, _) => name.to_owned(),
        }
    }

    pub(super) fn unmatched(&self, key: &'static str, typed: &str) -> Unmatched {
        Unmatched::new(key, typed, self.people.iter().map(|&(name, _)| name))
    }
}
