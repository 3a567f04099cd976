//! Finds the rows that several exports of one course have in common.

use std::cmp::Reverse;
use std::hash::Hash;
use std::ops::Range;

use engagement_core::{Item, Time};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::export::Export;
use super::labels::Label;
use super::scanned::RawRow;
use super::times::Part;
use crate::Error;
use crate::error::quote;

/// Exports are taken to disagree only if at least this many rows should have been in both.
const FEWEST_TO_JUDGE: usize = 20;

/// Who did what, and how many clicks it stands for.
type Deed = (u32, u32, u32);

/// Numbers that are the same for the same value in every export.
struct Numbers<K>(HashMap<K, u32>);

impl<K: Hash + Eq> Numbers<K> {
    fn of(&mut self, value: K) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(value).or_insert(next)
    }
}

/// Puts the exports in the order of their first events, and marks the rows that an earlier one has.
///
/// In that order, the rows of a minute that two exports share between them stay in the order in which they happened.
pub(super) fn mark_repeats(exports: &mut [Export<'_>]) -> Result<(), Error> {
    if exports.len() < 2 {
        return Ok(());
    }
    check_alike(exports)?;
    exports.sort_by_cached_key(|export| {
        let first = export.span().map_or(Time::MAX, |(first, _)| first);
        (first, Reverse(export.timed().filter(|&(.., time)| time == first).count()), export.path)
    });
    let spans: Vec<_> =
        exports.iter().map(|export| export.span().unwrap_or((Time::MAX, Time::MIN))).collect();
    let (mut people, mut activities) = (Numbers(HashMap::default()), Numbers(HashMap::default()));
    // Each row as often as any export so far has had it, in order, from the time at which the next export begins.
    let mut known = Vec::<(Time, Deed)>::new();
    let mut covered = Time::MIN;
    for (number, export) in exports.iter_mut().enumerate() {
        // Names are those at the time of the download, so ids count for more.
        let person = |who: &super::scan::Who| match export.names.text(&who.stated_id) {
            _ if who.id != 0 => (who.id, String::new()),
            id if id.is_empty() => (0, export.names.text(&who.name)),
            id => (0, id),
        };
        let activity = |Label { item, id, module, action, .. }: &Label| {
            let name = if *module == 0 && id.is_empty() && Item::names_material(item) { item } else { id };
            (*module, name.clone(), action.clone())
        };
        let who: Vec<Vec<u32>> = (export.scanners.iter())
            .map(|scanner| scanner.who.iter().map(|(_, who)| people.of(person(who))).collect())
            .collect();
        let what: Vec<Vec<u32>> = (export.labels.iter())
            .map(|labels| labels.iter().map(|label| activities.of(activity(label))).collect())
            .collect();

        let next = spans.get(number + 1).map_or(Time::MAX, |&(first, _)| first);
        let steps = export.timed().zip(export.timed().skip(1));
        let is_newest_first = steps.map(|((.., a), (.., b))| a.cmp(&b) as i64).sum::<i64>() > 0;
        let rows: Box<dyn Iterator<Item = _>> =
            if is_newest_first { Box::new(export.timed().rev()) } else { Box::new(export.timed()) };
        let keyed = |(part, index, row, time): (usize, usize, RawRow, Time)| {
            let Part { scanner, scanned, .. } = &export.parts[part];
            let count = *scanned.counts.get(index).unwrap_or(&1);
            (
                (time, (who[*scanner][row.who as usize], what[*scanner][row.what as usize], count)),
                (part, index),
            )
        };
        let mut own: Vec<_> = rows.filter(|&(.., time)| time <= covered || time >= next).map(keyed).collect();
        // Stable, so that of equal rows the first to happen are the repeats.
        own.par_sort_by_key(|&(row, _)| row);

        let mut repeats: Vec<_> =
            export.parts.iter().map(|part| vec![false; part.scanned.rows.len()]).collect();
        let (mut unmatched, mut new) = (known.iter().peekable(), Vec::new());
        for &(row, (part, index)) in &own {
            while unmatched.next_if(|&&earlier| earlier < row).is_some() {}
            match unmatched.next_if_eq(&&row) {
                Some(_) => repeats[part][index] = true,
                None => new.push(row),
            }
        }
        let shared = spans[number].0..covered.min(spans[number].1);
        if disagree(&known, own.iter().map(|(row, _)| row), own.len() - new.len(), &shared) {
            let problem = "covers some of the same days as another export, but their times differ, so the same clicks \
                           would count twice; download them in one time zone and do not save them again, or keep one";
            return Err(Error::invalid(export.path, problem));
        }
        export.parts.iter_mut().zip(repeats).for_each(|(part, repeats)| part.repeats = repeats);
        known.append(&mut new);
        known.retain(|&(time, _)| time >= next);
        // It is two sorted runs, which a stable sort merges.
        known.sort();
        covered = covered.max(spans[number].1);
    }
    Ok(())
}

/// Whether an export has the deeds of the earlier ones in the times that they share, and yet under half as `repeats`.
fn disagree<'a>(
    known: &[(Time, Deed)],
    own: impl Iterator<Item = &'a (Time, Deed)> + Clone,
    repeats: usize,
    shared: &Range<Time>,
) -> bool {
    let own = own.filter(|(time, _)| shared.contains(time));
    // This settles nearly every case, and is far quicker.
    if own.clone().count() <= 2 * repeats {
        return false;
    }
    let earlier: HashSet<Deed> =
        known.iter().filter(|(time, _)| shared.contains(time)).map(|row| row.1).collect();
    let expected = own.filter(|(_, deed)| earlier.contains(deed)).count();
    expected >= FEWEST_TO_JUDGE && 2 * repeats < expected
}

/// The same event has another name in another language or format.
fn check_alike(exports: &[Export<'_>]) -> Result<(), Error> {
    let form =
        |export: &Export<'_>| (export.columns.format, export.columns.language.map(|language| language.code));
    let Some(other) = exports.iter().find(|export| form(export) != form(&exports[0])) else { return Ok(()) };
    let first = quote(exports[0].path.file_name().unwrap_or_default().as_encoded_bytes());
    let problem = format!(
        "is in another format or language than {first}, so their events cannot be matched; download them in the same way"
    );
    Err(Error::invalid(other.path, problem))
}
