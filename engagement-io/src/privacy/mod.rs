//! Pseudonyms, exclusions and roles, applied once, between reading a course's files and joining them.

mod addresses;
mod bystanders;
mod cast;
mod gather;
mod key;
mod log;
mod mentions;
mod names;
mod provenance;
mod quotes;
mod rewrite;
mod table;
mod tokens;

pub use key::Key;

pub(crate) use addresses::without_ips;
pub(crate) use cast::Cast;
pub(crate) use names::Names;
pub(crate) use rewrite::apply;
pub(crate) use tokens::bare;

use std::fmt;
use std::str::FromStr;

use engagement_core::Role;
use serde::{Deserialize, Serialize};

/// Who is read, and under what name. By default that is everyone, under their own.
///
/// ```
/// use engagement_core::Progress;
/// use engagement_io::{CourseSource, Key};
///
/// # let folder = tempfile::tempdir()?;
/// # let [log, key] = ["log.csv", "course.key"].map(|name| folder.path().join(name));
/// std::fs::write(&log, "student,time\nStudent 0001,2024-09-30 09:00\nStudent 0002,2024-09-30 09:05\n")?;
/// std::fs::write(&key, "use something long and random")?;
///
/// let (mut source, key) = (CourseSource::open(&log)?, Key::read(&key)?);
/// source.privacy.key = Some(key.clone());
/// source.privacy.exclude.push("Student 0002".into());
/// let (course, _) = source.load(Progress::NONE)?;
/// let names: Vec<_> = course.log().people().map(|(person, _)| person.name.clone()).collect();
/// assert_eq!(names, [key.pseudonym("Student 0001")]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Privacy {
    /// Replaces names, ids and e-mail addresses with pseudonyms, wherever they stand.
    pub key: Option<Key>,
    /// People to remove from the log, the roster and the forum, and from titles and posts. Each entry must fit one
    /// person: by name, user id, `Name (id)`, pseudonym, or an e-mail address or ID number on the roster.
    pub exclude: Vec<String>,
    /// Unless it is empty, only these are read, and studies score them all, staff too.
    pub keep: Vec<People>,
    /// These are not read.
    pub drop: Vec<People>,
}

impl Privacy {
    /// Whether some name must not be shown.
    pub fn hides_names(&self) -> bool {
        self.key.is_some() || !self.exclude.is_empty()
    }

    /// Whether it changes what is read.
    pub(crate) fn is_in_use(&self) -> bool {
        self.hides_names() || !self.keep.is_empty() || !self.drop.is_empty()
    }

    /// The name of a course or a site, as results may show it.
    pub(crate) fn public_name(&self, name: &str, people: &Names) -> String {
        mentions::Mentions::new(self.key.as_ref(), [people]).scrub_course(name)
    }

    fn reads(&self, role: Role) -> bool {
        let people = People::from(role);
        (self.keep.is_empty() || self.keep.contains(&people)) && !self.drop.contains(&people)
    }
}

/// Everyone of one role. See [`Identity::role`](engagement_core::Identity::role) for who has which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum People {
    /// Those who are neither of the others.
    Students,
    /// Teaching staff.
    Teachers,
    /// Administrators and system accounts.
    Administrators,
}

impl From<Role> for People {
    fn from(role: Role) -> Self {
        match role {
            Role::Student => Self::Students,
            Role::Staff => Self::Teachers,
            Role::Administrator => Self::Administrators,
        }
    }
}

impl FromStr for People {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().trim_end_matches('s') {
            "student" => Ok(Self::Students),
            "teacher" => Ok(Self::Teachers),
            "administrator" | "admin" => Ok(Self::Administrators),
            _ => Err("the roles are students, teachers and administrators"),
        }
    }
}

impl fmt::Display for People {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// People who were removed on reading. No other figure counts them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Removed {
    /// The role that was dropped, or `None` for those who were excluded one by one.
    pub role: Option<People>,
    /// How many people.
    pub people: usize,
    /// Their events in the log.
    pub rows: u64,
    /// Their posts in the forum.
    pub posts: usize,
}

/// Whom a pseudonym stands for. See [`CourseSource::identify`](crate::CourseSource::identify).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Identified {
    /// The pseudonym, as results show it.
    pub pseudonym: String,
    /// The name, as the input spells it.
    pub name: String,
    /// The user id, if the log or the forum has one.
    pub id: Option<String>,
}
