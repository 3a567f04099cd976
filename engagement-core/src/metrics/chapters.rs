//! Which chapter each item belongs to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use foldhash::HashMap;
use rayon::prelude::*;
use regex::Regex;
use serde::Serialize;

use crate::course::names::fold;
use crate::error::require;
use crate::time::{day_of, midnight};
use crate::{ActivityId, ChapterRule, Error, Item, Pattern, Student, Time, Unmatched, View};

/// Where a course's chapters came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChapterSource {
    /// The pattern in the settings.
    Pattern(String),
    /// The list in the settings.
    List,
    /// The numbers after these words in the items' titles.
    Series(Vec<String>),
    /// The week in which students first opened each item.
    FirstOpened,
}

/// The chapter of each item that students opened. Course, user, system and deleted contexts have none.
#[derive(Clone, Debug, PartialEq)]
pub struct Chapters {
    source: ChapterSource,
    numbers: Vec<u32>,
    /// Each activity's index in `numbers`, or its length for no chapter.
    pub(super) slots: Vec<u32>,
    coverage: f64,
    unmatched: Vec<Unmatched>,
}

/// The course material that students clicked: each item's index in the log, the item and its clicks.
type Material<'a> = [(usize, &'a Item, u64)];

impl Chapters {
    /// The most chapters that a course can have.
    pub const MAX: usize = 1000;

    /// Applies the view's [`ChapterRule`].
    ///
    /// To infer chapters, it looks for series: a word other than "group" that is followed, across the titles, by
    /// at least three different numbers of one or two digits. They are used if they cover two thirds of the
    /// clicks on course material. Otherwise an item's chapter is the week in which students first opened it.
    ///
    /// # Errors
    ///
    /// If a pattern captures something that is no number, a list has an item twice, or there are more than
    /// [`MAX`](Self::MAX) chapters.
    pub fn of(view: &View<'_>) -> Result<Self, Error> {
        let mut clicks = vec![0; view.items().len()];
        view.activities()
            .iter()
            .zip(view.clicks_by_activity())
            .for_each(|(what, count)| clicks[what.item] += count);
        let is_material =
            |&(_, item, clicks): &(usize, &Item, u64)| clicks > 0 && Item::names_material(&item.name);
        let material: Vec<_> = view
            .items()
            .iter()
            .enumerate()
            .map(|(i, item)| (i, item, clicks[i]))
            .filter(is_material)
            .collect();

        let mut unmatched = Vec::new();
        let (source, found) = match &view.settings().chapters {
            ChapterRule::Pattern(pattern) => {
                (ChapterSource::Pattern(pattern.as_str().into()), by_pattern(&material, pattern)?)
            }
            ChapterRule::Items(list) => (ChapterSource::List, by_list(&material, list, &mut unmatched)?),
            ChapterRule::Inferred => match by_series(&material) {
                (words, found) if coverage(&material, &found) >= 2.0 / 3.0 => {
                    (ChapterSource::Series(words), found)
                }
                _ => (ChapterSource::FirstOpened, by_first_opening(&material, view)),
            },
        };

        let numbers: Vec<u32> =
            found.iter().flatten().copied().collect::<BTreeSet<_>>().into_iter().collect();
        require(numbers.len() <= Self::MAX, "chapters", || {
            format!("gives {} chapters, but the limit is {}; narrow it", numbers.len(), Self::MAX)
        })?;
        let mut slot_of_item = vec![numbers.len() as u32; view.items().len()];
        for (&(item, ..), chapter) in material.iter().zip(&found) {
            if let Some(slot) = chapter.and_then(|chapter| numbers.binary_search(&chapter).ok()) {
                slot_of_item[item] = slot as u32;
            }
        }
        let slots = view.activities().iter().map(|activity| slot_of_item[activity.item]).collect();
        Ok(Self { source, numbers, slots, coverage: coverage(&material, &found), unmatched })
    }

    /// Where they came from.
    pub fn source(&self) -> &ChapterSource {
        &self.source
    }

    /// The chapters that some student opened, in order.
    pub fn numbers(&self) -> &[u32] {
        &self.numbers
    }

    /// The chapter of an activity's item.
    pub fn of_activity(&self, activity: ActivityId) -> Option<u32> {
        self.numbers.get(*self.slots.get(activity.index())? as usize).copied()
    }

    /// The share of the clicks on course material that fall in some chapter.
    pub fn coverage(&self) -> f64 {
        self.coverage
    }

    /// Items in the settings' list that no student opened.
    pub fn unmatched(&self) -> &[Unmatched] {
        &self.unmatched
    }
}

fn coverage(material: &Material<'_>, chapters: &[Option<u32>]) -> f64 {
    let covered: u64 =
        material.iter().zip(chapters).filter_map(|(item, chapter)| chapter.and(Some(item.2))).sum();
    covered as f64 / material.iter().map(|item| item.2).sum::<u64>().max(1) as f64
}

fn by_pattern(material: &Material<'_>, pattern: &Pattern) -> Result<Vec<Option<u32>>, Error> {
    let chapter = |Item { name, .. }: &Item| {
        let captured = pattern.0.captures(name).and_then(|groups| groups.iter().skip(1).flatten().next());
        let not_a_number = |text: &str| {
            let remedy =
                r"make it capture a whole number, as in 'Chapter (\d+)', or list each chapter's items";
            Error::setting("pattern", format!("captures “{text}” in “{name}”; {remedy}"))
        };
        captured.map(|text| text.as_str().trim().parse().map_err(|_| not_a_number(text.as_str()))).transpose()
    };
    material.iter().map(|(_, item, _)| chapter(item)).collect()
}

fn by_list(
    material: &Material<'_>,
    list: &BTreeMap<u32, Vec<String>>,
    unmatched: &mut Vec<Unmatched>,
) -> Result<Vec<Option<u32>>, Error> {
    let spellings: Vec<[String; 2]> =
        material.iter().map(|(_, item, _)| [fold(&item.name), fold(item.title())]).collect();
    let opened: BTreeSet<&String> = spellings.iter().flatten().collect();
    let mut listed = HashMap::default();
    for (chapter, name) in
        list.iter().flat_map(|(&chapter, names)| names.iter().map(move |name| (chapter, name)))
    {
        if !opened.contains(&fold(name)) {
            unmatched.push(Unmatched::new(
                "chapters.items",
                name,
                material.iter().map(|(_, item, _)| item.title()),
            ));
        }
        let other = listed.insert(fold(name), chapter).unwrap_or(chapter);
        require(other == chapter, "items", || {
            format!("has “{name}” in chapters {other} and {chapter}; keep one")
        })?;
    }
    Ok(spellings.iter().map(|names| names.iter().find_map(|name| listed.get(name).copied())).collect())
}

fn by_series(material: &Material<'_>) -> (Vec<String>, Vec<Option<u32>>) {
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\p{L}+)[\s_.#-]{0,3}([0-9]+)").expect("the expression is valid"));
    let numbered_words = |item: &Item| -> Vec<(String, u32)> {
        let pairs = NUMBERED.captures_iter(item.title()).map(|groups| groups.extract().1);
        let pairs = pairs.filter(|[word, number]| number.len() <= 2 && !word.eq_ignore_ascii_case("group"));
        pairs.filter_map(|[word, number]| Some((word.to_lowercase(), number.parse().ok()?))).collect()
    };
    let titles: Vec<_> = material.iter().map(|(_, item, _)| numbered_words(item)).collect();
    let mut series = BTreeMap::<&str, BTreeSet<u32>>::new();
    for (word, number) in titles.iter().flatten() {
        series.entry(word).or_default().insert(*number);
    }
    series.retain(|_, numbers| numbers.len() >= 3);
    let chosen: Vec<_> = titles
        .iter()
        .map(|title| title.iter().find(|(word, _)| series.contains_key(word.as_str())))
        .collect();
    let words: BTreeSet<&String> = chosen.iter().flatten().map(|(word, _)| word).collect();
    (
        words.into_iter().cloned().collect(),
        chosen.iter().map(|pair| pair.map(|&(_, number)| number)).collect(),
    )
}

fn by_first_opening(material: &Material<'_>, view: &View<'_>) -> Vec<Option<u32>> {
    // Someone who repeats the course opened everything last year, which would make it all one chapter.
    let since = view.previous_run().map_or(0, |run| midnight(day_of(run.end)));
    let never = || vec![Time::MAX; view.items().len()];
    let first_times = |group: &[Student]| {
        let mut first = never();
        for (time, activity, _) in
            group.iter().flat_map(|student| student.events.split_at_second(since).1.iter())
        {
            let item = view.activities()[activity.index()].item;
            first[item] = first[item].min(time);
        }
        first
    };
    let earliest = |a: Vec<Time>, b: Vec<Time>| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect();
    let first = view.groups().map(first_times).reduce(never, earliest);
    material
        .iter()
        .map(|&(item, ..)| (first[item] < Time::MAX).then(|| view.calendar().week(first[item])))
        .collect()
}
