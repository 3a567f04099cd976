//! What a user may say about a course. Whatever they leave out is inferred.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::civil::Date;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Calendar, Error, Time};

/// How to read a course. The default infers everything.
///
/// ```
/// use engagement_core::{ChapterRule, Settings, date};
///
/// let settings = Settings {
///     start: Some(date(2024, 9, 30)),
///     chapters: ChapterRule::Pattern(r"Chapter (\d+)".parse()?),
///     ..Settings::default()
/// };
/// # Ok::<(), engagement_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The course's name, for reports.
    pub name: Option<String>,
    /// How it was taught, such as `hybrid`, for studies that compare cohorts.
    pub delivery: Option<String>,
    /// Day 0, which opens week 1. By default it is inferred: see [`Calendar`].
    pub start: Option<Date>,
    /// The number of weeks, up to [`Calendar::MAX_WEEKS`]. Later events are left out.
    pub weeks: Option<u32>,
    /// Weeks in which silence is no warning sign. For the default, see [`View::breaks`](crate::View::breaks).
    pub breaks: Option<Vec<u32>>,
    /// Leaves out events before this day. Without it they count, as week 0.
    pub count_from: Option<Date>,
    /// A longer gap between two events opens a new study session. It is at most a day, and by default
    /// [`Gaps::threshold`](crate::Gaps::threshold).
    pub session_gap_minutes: Option<f64>,
    /// Minutes to use instead when the earlier event is of this component.
    pub session_gaps: BTreeMap<String, f64>,
    /// Names or ids of staff, besides those who are recognised by their events.
    pub staff: Vec<String>,
    /// Names or ids of administrators. Like staff, they are not scored.
    pub administrators: Vec<String>,
    /// Names or ids of people who are students whatever their events suggest.
    pub students: Vec<String>,
    /// Which items make up each chapter.
    pub chapters: ChapterRule,
    /// Weights of chapters in the IDF score. Any other chapter weighs 1.
    pub weights: Vec<(RangeInclusive<u32>, f64)>,
    /// How IDF's three parts are scaled.
    pub scaling: Scaling,
    /// What to count besides all clicks. If it is empty, each component is a resource.
    pub resources: Vec<Resource>,
    /// How activity sequences are made and compared.
    pub sequences: crate::sequences::Rules,
}

/// How items are given their chapters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChapterRule {
    /// By numbered series in the titles or, failing that, by the week in which students first open an item.
    #[default]
    Inferred,
    /// By the number that the pattern captures in an item's name.
    Pattern(Pattern),
    /// Each chapter's items, by name, with or without the type prefix and in any letter case.
    Items(BTreeMap<u32, Vec<String>>),
}

/// How each of IDF's parts is brought to the range 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// From the lowest value to the highest.
    #[default]
    MinMax,
    /// The same, once the values of those who opened the chapter are capped at their 5th and 95th percentiles.
    Robust,
}

/// A kind of activity to count. An event must match every pattern that is given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resource {
    /// The name of its column.
    pub name: String,
    /// A pattern on the item's name.
    pub item: Option<Pattern>,
    /// A pattern on the component.
    pub component: Option<Pattern>,
    /// A pattern on the action.
    pub action: Option<Pattern>,
    /// How many such items the course offers, for studies that compare cohorts by the share opened.
    pub available: Option<u32>,
}

/// A regular expression in the syntax of the `regex` crate, which may match anywhere in the text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(pub(crate) Regex);

impl Pattern {
    /// The expression as written.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(pattern: &str) -> Result<Self, Error> {
        Regex::new(pattern).map(Self).map_err(|error| {
            // The lines before the last draw the pattern again.
            let cause =
                error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").into();
            Error::Pattern { pattern: pattern.to_owned(), cause }
        })
    }
}

impl TryFrom<String> for Pattern {
    type Error = Error;

    fn try_from(pattern: String) -> Result<Self, Error> {
        pattern.parse()
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.as_str().to_owned()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Settings {
    /// Refuses settings that no log could satisfy. [`Course::new`](crate::Course::new) calls it too.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`], with the first one that is out of range or at odds with another.
    pub fn check(&self) -> Result<(), Error> {
        for (key, date) in [("start", self.start), ("count_from", self.count_from)] {
            let in_range = date.is_none_or(|date| Time::try_from(date).is_ok());
            require(in_range, key, || "must be a date from 1970 to 2099".into())?;
        }
        let most = Calendar::MAX_WEEKS;
        let weeks = self.weeks.unwrap_or(most);
        require((1..=most).contains(&weeks), "weeks", || {
            format!("is {weeks}, but must be from 1 to {most}")
        })?;
        for week in self.breaks.iter().flatten() {
            let problem =
                || format!("has week {week}, but the course's weeks are numbered from 1 to {weeks}");
            require((1..=weeks).contains(week), "breaks", problem)?;
        }
        let gaps = self.session_gap_minutes.iter().map(|gap| ("session_gap_minutes", gap));
        for (key, &gap) in gaps.chain(self.session_gaps.values().map(|gap| ("session_gaps", gap))) {
            let problem = || format!("is {gap}, but must be over 0 and at most 1440 minutes (a day)");
            require(gap > 0.0 && gap <= 1440.0, key, problem)?;
        }
        if let ChapterRule::Pattern(pattern) = &self.chapters {
            let problem = || r"must capture the chapter's number in brackets, as in 'Chapter (\d+)'".into();
            require(pattern.0.captures_len() > 1, "pattern", problem)?;
        }
        self.check_weights()?;
        self.sequences.check()?;
        for (i, Resource { name, item, component, action, .. }) in self.resources.iter().enumerate() {
            let has_pattern = item.is_some() || component.is_some() || action.is_some();
            require(has_pattern, "resources", || {
                format!("must give `{name}` an item, a component or an action")
            })?;
            let is_new = self.resources[..i].iter().all(|other| other.name != *name);
            require(is_new, "resources", || format!("has `{name}` twice; rename one"))?;
        }
        Ok(())
    }

    fn check_weights(&self) -> Result<(), Error> {
        for (i, (chapters, weight)) in self.weights.iter().enumerate() {
            let (first, last) = (chapters.start(), chapters.end());
            require(first <= last, "weights", || format!("has {first}-{last}; put the lower chapter first"))?;
            let problem = || format!("has {weight}, but a weight must be from 0 to 1000000");
            require((0.0..=1e6).contains(weight), "weights", problem)?;
            for (other, _) in &self.weights[..i] {
                let shared = first.max(other.start());
                let problem = || format!("gives chapter {shared} two weights; make the ranges separate");
                require(shared > last.min(other.end()), "weights", problem)?;
            }
        }
        Ok(())
    }
}
