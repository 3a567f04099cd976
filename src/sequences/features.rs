//! The table that the classifiers see.

use engagement_core::Table;
use engagement_core::sequences::{Likeness, Profile, Trails, Yardstick};
use engagement_models as models;
use serde::{Deserialize, Serialize};

/// An item whose time is a feature.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Timed {
    pub key: String,
    pub name: String,
}

/// Whether enough students opened an item for its time to be a feature: three, and one in twenty.
pub(super) fn is_common(openers: usize, students: usize) -> bool {
    openers >= 3 && 20 * openers >= students
}

/// The five features of the sequence, and the logarithm of one more than the minutes on each item.
pub(super) struct Features<'a> {
    items: &'a [Timed],
    columns: Vec<Vec<f64>>,
}

impl<'a> Features<'a> {
    pub(super) fn new(items: &'a [Timed]) -> Self {
        Self { items, columns: vec![Vec::new(); Likeness::NAMES.len() + items.len()] }
    }

    pub(super) fn add(&mut self, yardstick: &Yardstick, trails: &Trails<'_>, students: &[usize]) {
        let tokens: Vec<_> = self.items.iter().map(|item| trails.find(&item.key)).collect();
        for Profile { likeness, times, .. } in yardstick.measure(trails, students) {
            let time =
                |token| times.binary_search_by_key(&token, |spent| spent.item).ok().map(|place| times[place]);
            // Without the logarithm, one long sitting would decide who is whose neighbour.
            let times = tokens.iter().map(|token| {
                token.and_then(time).map_or(0.0, |spent| (spent.measured + spent.imputed).ln_1p())
            });
            self.columns
                .iter_mut()
                .zip(likeness.values().into_iter().chain(times))
                .for_each(|(column, value)| column.push(value));
        }
    }

    pub(super) fn table(self) -> Result<Table, models::Error> {
        let names = Likeness::NAMES
            .map(String::from)
            .into_iter()
            .chain(self.items.iter().map(|item| format!("time on {}", item.key)));
        Ok(names
            .zip(self.columns)
            .try_fold(Table::new(), |table, (name, column)| table.with(name, column))?)
    }
}
