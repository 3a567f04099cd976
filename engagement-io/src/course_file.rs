//! The keys of `course.toml`, and how they map to settings.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use engagement_core::sequences::Rules;
use engagement_core::{ChapterRule, Date, Pattern, Resource, Scaling, Settings, nearest};
use indexmap::IndexMap;
use jiff::tz::TimeZone;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use toml::Value;

use crate::error::quote;
use crate::read::count_lines;
use crate::{CourseSource, DateOrder, Error, Field, People, Privacy, RosterFile};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Keys {
    name: Option<String>,
    #[serde(deserialize_with = "texts", serialize_with = "only")]
    log: Vec<String>,
    forum: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    optimal_path: Vec<String>,
    course: Option<String>,
    start: Option<Day>,
    weeks: Option<u32>,
    breaks: Option<Vec<u32>>,
    count_from: Option<Day>,
    time_zone: Option<String>,
    date_order: Option<DateOrder>,
    session_gap_minutes: Option<f64>,
    delivery: Option<String>,
    #[serde(deserialize_with = "texts", skip_serializing_if = "Vec::is_empty")]
    staff: Vec<String>,
    #[serde(deserialize_with = "texts", skip_serializing_if = "Vec::is_empty")]
    students: Vec<String>,
    #[serde(deserialize_with = "texts", skip_serializing_if = "Vec::is_empty")]
    administrators: Vec<String>,
    #[serde(deserialize_with = "texts", skip_serializing)]
    exclude: Vec<String>,
    #[serde(deserialize_with = "roles", skip_serializing)]
    keep: Vec<People>,
    #[serde(deserialize_with = "roles", skip_serializing)]
    drop: Vec<People>,
    roster: Option<RosterFile>,
    chapters: ChapterKeys,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    resources: IndexMap<String, ResourceKeys>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    session_gaps: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    columns: BTreeMap<Field, String>,
    sequences: Option<Rules>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ChapterKeys {
    pattern: Option<Pattern>,
    scaling: Scaling,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    weights: IndexMap<String, f64>,
    items: Option<IndexMap<String, Vec<String>>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ResourceKeys {
    item: Option<Pattern>,
    component: Option<Pattern>,
    action: Option<Pattern>,
    available: Option<u32>,
}

/// A date, with or without quotes.
struct Day(Date);

impl<'de> Deserialize<'de> for Day {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = text(Value::deserialize(deserializer)?);
        text.trim().parse().map(Self).map_err(|_| {
            D::Error::custom(format!("{} is not a date; write it like 2024-09-30", quote(&text)))
        })
    }
}

impl Serialize for Day {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0
            .to_string()
            .parse::<toml::value::Datetime>()
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer)
    }
}

fn text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Datetime(date) => date.to_string(),
        other => other.to_string(),
    }
}

/// One value or a list, in which ids need no quotes.
pub(crate) fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::Array(values) => values.into_iter().map(text).collect(),
        one => vec![text(one)],
    })
}

fn roles<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<People>, D::Error> {
    let role =
        |name: &String| name.parse().map_err(|roles| D::Error::custom(format!("this is no role; {roles}")));
    texts(deserializer)?.iter().map(role).collect()
}

fn only<S: Serializer>(list: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    list.first().serialize(serializer)
}

/// The line on which a key is given, as `key = …` or as a table.
pub(crate) fn line_of_key(text: &str, key: &str) -> Option<u64> {
    let gives = |line: &str| {
        line.split('=').next().is_some_and(|name| name.split(['[', ']', '.']).any(|part| part.trim() == key))
    };
    text.lines().position(gives).map(|index| index as u64 + 1)
}

/// Reads the text of the course file at `path`.
pub(crate) fn parse(path: &Path, text: String) -> Result<CourseSource, Error> {
    // TOML knows only LF and CRLF.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let keys: Keys = toml::from_str(&text).map_err(|error| {
        let line = error
            .span()
            .and_then(|span| text.as_bytes().get(..span.start))
            .map(|before| count_lines(before) + 1);
        Error::invalid(path, explain(error.message())).at(line)
    })?;
    let refuse = |key: &str, problem: &str| {
        Error::invalid(path, format!("`{key}` {problem}")).at(line_of_key(&text, key))
    };
    let folder = path.parent().unwrap_or(Path::new(""));
    if keys.log.is_empty() && keys.forum.is_none() {
        return Err(refuse("log", "is missing; add a line such as `log = \"log.csv\"` at the top"));
    }
    let zone = |name: String| {
        TimeZone::get(&name)
            .map_err(|_| refuse("time_zone", "is no known zone; write it like \"Europe/London\""))
    };

    let ChapterKeys { pattern, scaling, weights, items } = keys.chapters;
    let number = |name: &str| {
        name.trim()
            .parse()
            .map_err(|_| refuse("items", &format!("has the chapter {}; use whole numbers", quote(name))))
    };
    let chapters = match (pattern, items) {
        (Some(_), Some(_)) => return Err(refuse("pattern", "and `items` both give the chapters; keep one")),
        (Some(pattern), None) => ChapterRule::Pattern(pattern),
        (None, Some(items)) => ChapterRule::Items(
            items.into_iter().map(|(name, items)| Ok((number(&name)?, items))).collect::<Result<_, _>>()?,
        ),
        (None, None) => ChapterRule::Inferred,
    };
    let weight = |(name, weight): (String, f64)| {
        let problem = || {
            refuse(
                "weights",
                &format!("has {}; write a chapter or a range, such as \"3\" or \"1-10\"", quote(&name)),
            )
        };
        Ok((chapter_range(&name).ok_or_else(problem)?, weight))
    };
    let resource = |(name, ResourceKeys { item, component, action, available })| Resource {
        name,
        item,
        component,
        action,
        available,
    };
    let mut sequences = keys.sequences.unwrap_or_default();
    if !keys.optimal_path.is_empty() {
        sequences.optimal_path = keys.optimal_path;
    }
    let settings = Settings {
        sequences,
        name: keys.name,
        delivery: keys.delivery,
        start: keys.start.map(|day| day.0),
        weeks: keys.weeks,
        breaks: keys.breaks,
        count_from: keys.count_from.map(|day| day.0),
        session_gap_minutes: keys.session_gap_minutes,
        session_gaps: keys.session_gaps,
        staff: keys.staff,
        administrators: keys.administrators,
        students: keys.students,
        chapters,
        weights: weights.into_iter().map(weight).collect::<Result<_, Error>>()?,
        scaling,
        resources: keys.resources.into_iter().map(resource).collect(),
    };
    Ok(CourseSource {
        logs: keys.log.iter().map(|log| folder.join(log)).collect(),
        course: keys.course,
        forum: keys.forum.map(|forum| folder.join(forum)),
        roster: keys.roster.map(|roster| RosterFile { file: folder.join(&roster.file), ..roster }),
        settings,
        date_order: keys.date_order,
        time_zone: keys.time_zone.map(zone).transpose()?,
        columns: keys.columns,
        privacy: Privacy { key: None, exclude: keys.exclude, keep: keys.keep, drop: keys.drop },
        course_file: Some((path.to_owned(), text)),
        share: None,
        found_elsewhere: Vec::new(),
    })
}

fn chapter_range(text: &str) -> Option<RangeInclusive<u32>> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
}

/// Adds the remedy to a message from the TOML reader.
fn explain(message: &str) -> String {
    // serde lists the unknown name and then the known ones, each in backticks.
    let names: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match &names[..] {
        [unknown, known @ ..] if message.starts_with("unknown ") => {
            match nearest(unknown, known.iter().copied()) {
                Some(nearest) => format!("`{unknown}` is not known here; did you mean `{nearest}`?"),
                None => format!(
                    "`{unknown}` is not known here; the choices are {} (a key belongs to the last [table] above it)",
                    known.join(", ")
                ),
            }
        }
        _ if message.contains("escape") || message.contains("unicode") => {
            format!("{message}; put patterns and Windows paths in single quotes")
        }
        _ if message.contains("RosterFile") => {
            "`roster` is a table; write `[roster]`, and under it `file = \"roster.csv\"`".into()
        }
        _ if message.contains("; ") => message.to_owned(),
        _ => format!(
            "{message}; write each key like `weeks = 12`, `breaks = [5, 6]`, `start = 2024-09-30` or `log = \"log.csv\"`, with straight quotes"
        ),
    }
}

/// The text of a course file with these settings and files.
pub(crate) fn compose(
    settings: &Settings,
    log: Option<&str>,
    course: Option<&str>,
    forum: Option<&str>,
    roster: Option<RosterFile>,
) -> Result<String, toml::ser::Error> {
    let Settings {
        administrators,
        name,
        delivery,
        start,
        weeks,
        breaks,
        count_from,
        session_gap_minutes,
        session_gaps,
        staff,
        students,
        chapters,
        weights,
        scaling,
        resources,
        sequences,
    } = settings.clone();
    let (pattern, items) = match chapters {
        ChapterRule::Pattern(pattern) => (Some(pattern), None),
        ChapterRule::Items(items) => {
            (None, Some(items.into_iter().map(|(chapter, items)| (chapter.to_string(), items)).collect()))
        }
        _ => (None, None),
    };
    let weights = weights
        .into_iter()
        .map(|(range, weight)| (format!("{}-{}", range.start(), range.end()), weight))
        .collect();
    let resource = |Resource { name, item, component, action, available }| {
        (name, ResourceKeys { item, component, action, available })
    };
    toml::to_string(&Keys {
        name,
        log: log.into_iter().map(Into::into).collect(),
        course: course.map(Into::into),
        forum: forum.map(Into::into),
        start: start.map(Day),
        weeks,
        breaks,
        count_from: count_from.map(Day),
        session_gap_minutes,
        delivery,
        staff,
        students,
        administrators,
        roster,
        chapters: ChapterKeys { pattern, scaling, weights, items },
        resources: resources.into_iter().map(resource).collect(),
        session_gaps,
        sequences: Some(sequences).filter(|rules| *rules != Rules::default()),
        ..Keys::default()
    })
}
