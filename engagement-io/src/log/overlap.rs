//! Finds the rows that several exports of one course have in common.

use std::cmp::Reverse;
use std::hash::Hash;

use engagement_core::{Item, Time};
use foldhash::{HashMap, HashSet};

use super::export::Export;
use super::labels::Label;
use crate::Error;
use crate::error::quote;

/// Exports are taken to disagree only if at least this many rows should have been in both.
const FEWEST_TO_JUDGE: u64 = 20;

/// Who did what, and how many clicks it stands for.
type Deed = (usize, usize, u32);

/// Numbers that are the same for the same value in every export.
struct Numbers<K>(HashMap<K, usize>);

impl<K: Hash + Eq> Numbers<K> {
    fn of(&mut self, value: K) -> usize {
        let next = self.0.len();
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
    // The most times that any export so far has had each row, from the time at which the next export begins.
    let mut most = HashMap::<(Time, Deed), u32>::default();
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
        let who: Vec<Vec<usize>> = (export.scanners.iter())
            .map(|scanner| scanner.who.iter().map(|(_, who)| people.of(person(who))).collect())
            .collect();
        let what: Vec<Vec<usize>> = (export.labels.iter())
            .map(|labels| labels.iter().map(|label| activities.of(activity(label))).collect())
            .collect();

        let next = spans.get(number + 1).map_or(Time::MAX, |&(first, _)| first);
        let steps = export.timed().zip(export.timed().skip(1));
        let is_newest_first = steps.map(|((.., a), (.., b))| a.cmp(&b) as i64).sum::<i64>() > 0;
        let rows: Box<dyn Iterator<Item = _>> =
            if is_newest_first { Box::new(export.timed().rev()) } else { Box::new(export.timed()) };
        let shared = spans[number].0..covered.min(spans[number].1);
        let earlier: HashSet<Deed> =
            most.keys().filter(|(time, _)| shared.contains(time)).map(|key| key.1).collect();
        let mut repeats: Vec<_> =
            export.parts.iter().map(|part| vec![false; part.scanned.rows.len()]).collect();
        let (mut own, mut expected, mut found) = (HashMap::<(Time, Deed), u32>::default(), 0, 0);
        for (part, index, row, time) in rows.filter(|&(.., time)| time <= covered || time >= next) {
            let (scanner, count) = (export.parts[part].scanner, export.parts[part].scanned.counts.get(index));
            let deed =
                (who[scanner][row.who as usize], what[scanner][row.what as usize], *count.unwrap_or(&1));
            let times = own.entry((time, deed)).or_default();
            *times += 1;
            repeats[part][index] = most.get(&(time, deed)).is_some_and(|most| *times <= *most);
            expected += u64::from(shared.contains(&time) && earlier.contains(&deed));
            found += u64::from(repeats[part][index]);
        }
        if expected >= FEWEST_TO_JUDGE && 2 * found < expected {
            let problem = "covers some of the same days as another export, but their times differ, so the same clicks \
                           would count twice; download them in one time zone and do not save them again, or keep one";
            return Err(Error::invalid(export.path, problem));
        }
        export.parts.iter_mut().zip(repeats).for_each(|(part, repeats)| part.repeats = repeats);
        most.retain(|&(time, _), _| time >= next);
        for (key, times) in own.into_iter().filter(|&((time, _), _)| time >= next) {
            most.entry(key).and_modify(|most| *most = times.max(*most)).or_insert(times);
        }
        covered = covered.max(spans[number].1);
    }
    Ok(())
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
