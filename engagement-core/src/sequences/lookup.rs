//! Finds items by the words that a teacher types.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Entry, Rules};
use crate::course::names::fold;
use crate::error::require;
use crate::{Error, Item, Unmatched};

/// The log's items by every way of writing them.
#[derive(Default)]
pub(super) struct Lookup<'a> {
    items: &'a [Item],
    /// Whole names and ids, which come before titles.
    exact: HashMap<String, Vec<usize>>,
    titles: HashMap<String, Vec<usize>>,
    kinds: HashMap<String, Vec<usize>>,
    pub unmatched: Vec<Unmatched>,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(items: &'a [Item], entries: &[Entry], rules: &Rules) -> Self {
        let mut lookup = Self { items, ..Self::default() };
        if rules.optimal_path.is_empty() && rules.blocklist.is_empty() && rules.thresholds.is_empty() {
            return lookup;
        }
        for (index, (item, entry)) in items.iter().zip(entries).enumerate() {
            let with_id = |id| [format!("{} ({id})", item.name), format!("{} ({id})", item.title())];
            let ids = item.id.iter().flat_map(|id| with_id(id).into_iter().chain([id.clone()]));
            for spelling in ids.chain([item.name.clone()]).map(|text| fold(&text)).collect::<BTreeSet<_>>() {
                lookup.exact.entry(spelling).or_default().push(index);
            }
            lookup.titles.entry(fold(item.title())).or_default().push(index);
            lookup.kinds.entry(fold(&entry.kind)).or_default().push(index);
        }
        lookup
    }

    fn items(&self, typed: &str) -> Vec<usize> {
        let typed = fold(typed);
        self.exact.get(&typed).or_else(|| self.titles.get(&typed)).cloned().unwrap_or_default()
    }

    pub(super) fn is_kind(&self, typed: &str) -> bool {
        self.kinds.contains_key(&fold(typed))
    }

    /// Every item that `typed` may mean. If there is none, the setting `key` is noted as unmatched.
    pub(super) fn items_or_kind(&mut self, key: &'static str, typed: &str) -> Vec<usize> {
        let found = [self.items(typed), self.kinds.get(&fold(typed)).cloned().unwrap_or_default()].concat();
        if found.is_empty() {
            let kinds = self.items.iter().filter_map(Item::kind);
            self.unmatched.push(Unmatched::new(key, typed, self.spellings().chain(kinds)));
        }
        found
    }

    fn spellings(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let material = self.items.iter().filter(|item| Item::names_material(&item.name));
        material.flat_map(|item| [item.title(), &item.name])
    }

    /// The one item that a step of the path means. A log that stops early may not have it yet.
    pub(super) fn step(
        &mut self,
        typed: &str,
        is_opened: impl Fn(usize) -> bool,
        is_partial: bool,
    ) -> Result<Option<usize>, Error> {
        let found = self.items(typed);
        let opened: Vec<usize> = found.iter().copied().filter(|&item| is_opened(item)).collect();
        require(opened.len() <= 1, "optimal_path", || {
            let choices = opened.iter().take(12).map(|&item| match &self.items[item] {
                Item { name, id: Some(id) } => format!("“{name} ({id})”"),
                Item { name, id: None } => format!("“{name}”"),
            });
            let choices = choices.collect::<Vec<_>>().join(" or ");
            format!("has “{typed}”, which fits {} items; write {choices}", opened.len())
        })?;
        if found.is_empty() {
            let unknown = Unmatched::new("optimal_path", typed, self.spellings());
            require(is_partial, "optimal_path", || {
                let remedy =
                    unknown.nearest.as_ref().map_or(
                        "write it as the log's event context does, or take it out.".into(),
                        |nearest| format!("did you mean “{nearest}”?"),
                    );
                format!("has “{typed}”, which is not in the log; {remedy} If it is yet to come, set `weeks`")
            })?;
            self.unmatched.push(unknown);
        }
        Ok(opened.first().or(found.first()).copied())
    }
}
