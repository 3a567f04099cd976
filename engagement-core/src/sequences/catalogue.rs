//! The items that sequences are made of.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde::Serialize;

use super::lookup::Lookup;
use super::{Rules, Token};
use crate::course::names::fold;
use crate::error::require;
use crate::log::vocabulary::{is_quiz, is_task};
use crate::{Error, Item, Unmatched, View};

/// One item of the catalogue: what the paper calls an activity.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// The course's code and the module id, or the label if the log has no ids: `Statistics_2024-09_76792`.
    pub id: String,
    /// `T1`, `T2`… for quizzes and `A`, `B`… `AA`… for the rest, in the order in which the class opened them.
    pub label: String,
    /// Its name in the log.
    pub name: String,
    /// Moodle's prefix, such as `Quiz`, or else its commonest component. It may be empty.
    pub kind: String,
    /// What stands for it in every cohort, whatever its module id: its name in lower case, with ` #2` and so on for
    /// namesakes in the order of their ids.
    pub key: String,
    /// How many students opened it. Only a step of the teacher's path can have none.
    pub students: usize,
    #[serde(skip)]
    module: Option<String>,
    /// The teacher's threshold, in seconds.
    #[serde(skip)]
    pub(super) given_threshold: Option<u32>,
}

impl Entry {
    fn new(item: &Item, component: &str) -> Self {
        Self {
            id: String::new(),
            label: String::new(),
            name: item.name.clone(),
            kind: item.kind().unwrap_or(component).to_owned(),
            key: fold(&item.name),
            students: 0,
            module: item.id.clone(),
            given_threshold: None,
        }
    }

    /// The threshold in seconds before the data refine it.
    pub(super) fn first_threshold(&self) -> u32 {
        if is_quiz(&self.kind) || is_task(&self.kind) { 7200 } else { 3600 }
    }
}

/// The entries, and what the rules say of them.
#[derive(Clone, Debug)]
pub(super) struct Catalogue {
    pub entries: Vec<Entry>,
    /// Each activity's token, or the number of entries if it has none.
    pub tokens: Vec<Token>,
    pub given_path: Vec<Token>,
    pub unmatched: Vec<Unmatched>,
}

impl Catalogue {
    pub(super) fn new(view: &View<'_>, rules: &Rules) -> Result<Self, Error> {
        // Each item's most clicked component. One that nobody clicked in this view has 0 clicks.
        let mut commonest = vec![(0, ""); view.items().len()];
        for (activity, clicks) in view.activities().iter().zip(view.clicks_by_activity()) {
            if clicks > commonest[activity.item].0 {
                commonest[activity.item] = (clicks, &activity.component);
            }
        }
        let all: Vec<Entry> =
            view.items().iter().zip(&commonest).map(|(item, found)| Entry::new(item, found.1)).collect();
        let is_opened = |item: usize| commonest[item].0 > 0;
        let mut lookup = Lookup::new(view.items(), &all, rules);

        let blocked: BTreeSet<usize> =
            rules.blocklist.iter().flat_map(|typed| lookup.items_or_kind("blocklist", typed)).collect();
        let is_kept = |item: usize| Item::names_material(&all[item].name) && !blocked.contains(&item);
        let mut kept: Vec<usize> = (0..all.len()).filter(|&item| is_opened(item) && is_kept(item)).collect();
        let id = |item: usize| all[item].module.as_ref().map(|id| (id.len(), id));
        kept.sort_by_key(|&item| (&all[item].key, id(item)));
        let mut entries: Vec<Entry> = kept.iter().map(|&item| all[item].clone()).collect();
        let mut token_of: HashMap<usize, Token> = kept.into_iter().zip(0..).collect();

        let mut given_path = Vec::new();
        let mut unreleased = HashMap::default();
        let is_partial = view.is_log_partial();
        for typed in &rules.optimal_path {
            let mut add = |entry: Entry| {
                entries.push(entry);
                entries.len() as Token - 1
            };
            given_path.push(match lookup.step(typed, is_opened, is_partial)? {
                Some(item) => {
                    require(is_kept(item), "optimal_path", || {
                        format!(
                            "has “{typed}”, which is on the blocklist or is no course material; take it out"
                        )
                    })?;
                    *token_of.entry(item).or_insert_with(|| add(all[item].clone()))
                }
                None => *unreleased
                    .entry(fold(typed))
                    .or_insert_with(|| add(Entry::new(&Item { name: typed.clone(), id: None }, ""))),
            });
        }
        given_path.dedup();

        // An item's own threshold comes last, and so beats its kind's.
        let mut thresholds: Vec<_> = rules.thresholds.iter().collect();
        thresholds.sort_by_key(|(typed, _)| !lookup.is_kind(typed));
        for (typed, minutes) in thresholds {
            for token in
                lookup.items_or_kind("thresholds", typed).iter().filter_map(|item| token_of.get(item))
            {
                entries[*token as usize].given_threshold = Some((60.0 * minutes).round() as u32);
            }
        }

        let mut namesakes = HashMap::<String, usize>::default();
        for entry in &mut entries {
            if let count @ 2.. = *namesakes.entry(entry.key.clone()).and_modify(|n| *n += 1).or_insert(1) {
                entry.key += &format!(" #{count}");
            }
        }
        let token = |item: usize| token_of.get(&item).copied().unwrap_or(entries.len() as Token);
        let tokens = view.activities().iter().map(|activity| token(activity.item)).collect();
        Ok(Self { entries, tokens, given_path, unmatched: lookup.unmatched })
    }

    /// Gives labels and ids. `order` has every token.
    pub(super) fn label(&mut self, order: &[Token], code: &str) {
        let (mut tests, mut others) = (0, 0);
        for &token in order {
            let entry = &mut self.entries[token as usize];
            entry.label = if is_quiz(&entry.kind) {
                tests += 1;
                format!("T{tests}")
            } else {
                others += 1;
                letters(others)
            };
            entry.id = format!("{code}_{}", entry.module.as_ref().unwrap_or(&entry.label));
        }
    }
}

/// The course's name without spaces or signs, and the month in which it starts.
pub(super) fn course_code(view: &View<'_>) -> String {
    let in_log = || view.items().iter().find(|item| Item::names_course(&item.name)).map(Item::title);
    let name = view.settings().name.as_deref().or_else(in_log).unwrap_or("Course");
    let name: String = name.chars().filter(|c| c.is_alphanumeric()).take(30).collect();
    format!("{name}_{}", view.calendar().start().strftime("%Y-%m"))
}

/// A for 1, Z for 26, AA for 27.
fn letters(number: usize) -> String {
    number
        .checked_sub(1)
        .map_or(String::new(), |n| format!("{}{}", letters(n / 26), char::from(b'A' + (n % 26) as u8)))
}
