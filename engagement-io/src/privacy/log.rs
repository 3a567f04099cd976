//! A log under other names, and without some people.

use engagement_core::{Batch, Item, Log, LogBuilder, Row};
use foldhash::HashMap;
use rayon::prelude::*;

use super::cast::{Cast, Name};
use super::mentions::{Mentions, Place, bare};
use super::{Key, without_ips};

/// The type of a user's own context in Moodle's languages.
const USER: &str = "user usuario usuari utilizador utilisateur nutzerin nutzer benutzer utente gebruiker utilizator \
    пользователь користувач kullanici χρηστησ ユーサ 用户 用戶 anvandare uzytkownik kayttaja kasutaja";

/// The name in an item such as `User: Student 0001`.
pub(super) fn user_of(item: &str) -> Option<&str> {
    let (kind, name) = item.split_once([':', '：'])?;
    let kind = bare(kind);
    USER.split(' ').any(|user| user == kind).then(|| name.trim())
}

/// The log without IP addresses. Nearly always it has none.
pub(super) fn without_addresses(log: Log) -> Log {
    let people = || log.people().map(|(person, _)| (&person.name, &person.id));
    let is_clean = {
        let named = people().chain(log.items().iter().map(|item| (&item.name, &item.id)));
        let labels = log.activities().iter().flat_map(|activity| [&activity.component, &activity.action]);
        let mut texts = named.flat_map(|(name, id)| id.iter().chain([name])).chain(labels);
        texts.all(|text| without_ips(text) == *text)
    };
    if is_clean {
        return log;
    }
    let scrub = |text: &str| without_ips(text).into_owned();
    let people = people().map(|(name, id)| Some((scrub(name), id.as_deref().map(scrub))));
    let items = log.items().iter().map(|item| (scrub(&item.name), item.id.as_deref().map(scrub)));
    rebuild(&log, people.collect(), items.collect(), scrub, None)
}

/// The log of those who stay, under their aliases.
pub(super) fn rewrite(log: &Log, cast: &Cast<'_>, mentions: &Mentions<'_>, key: Option<&Key>) -> Log {
    let people = cast.all.iter().take(log.people().len()).map(|someone| {
        let (name, id) = &someone.alias;
        someone
            .removed
            .is_none()
            .then(|| (without_ips(name).into(), id.as_deref().map(|id| without_ips(id).into())))
    });
    let item = |Item { name, id, .. }: &Item| {
        let id = id.as_deref().map(|id| match (key.filter(|_| user_of(name).is_some()), id.parse::<u64>()) {
            (Some(key), _) => key.number("id", id),
            // A module's number is nobody's, though a user may have the same.
            (None, Ok(_)) => id.to_owned(),
            (None, Err(_)) => mentions.scrub(id, Place::Title),
        });
        (mentions.scrub(name, Place::Title), id)
    };
    let items = log.items().par_iter().map(item).collect();
    rebuild(log, people.collect(), items, |text| mentions.scrub(text, Place::Label), key)
}

/// Gives an id of its own to each that would now be taken for another. `old` are their names and ids until now.
fn keep_apart<'a>(new: impl Iterator<Item = (&'a mut Name, (&'a str, Option<&'a str>))>, key: Option<&Key>) {
    let mut alike = HashMap::<Name, Vec<_>>::default();
    for (number, (new, old)) in new.enumerate() {
        alike.entry(new.clone()).or_default().push((number, new, old));
    }
    for (number, new, (name, id)) in alike.into_values().filter(|alike| alike.len() > 1).flatten() {
        let keyed = key.map(|key| key.number("apart", &format!("{name}\n{}", id.unwrap_or_default())));
        new.1 = Some(keyed.unwrap_or_else(|| (1_000_000_000 + number).to_string()));
    }
}

fn rebuild(
    log: &Log,
    mut people: Vec<Option<Name>>,
    mut items: Vec<Name>,
    label: impl Fn(&str) -> String,
    key: Option<&Key>,
) -> Log {
    let old_people = log.people().map(|(person, _)| (person.name.as_str(), person.id.as_deref()));
    keep_apart(people.iter_mut().zip(old_people).filter_map(|(new, old)| Some((new.as_mut()?, old))), key);
    keep_apart(
        items.iter_mut().zip(log.items().iter().map(|item| (item.name.as_str(), item.id.as_deref()))),
        key,
    );

    let (mut builder, mut kept, mut is_used) =
        (LogBuilder::new(), Vec::new(), vec![false; log.activities().len()]);
    for ((person, events), (name, id)) in
        log.people().zip(&people).filter_map(|(old, new)| Some((old, new.as_ref()?)))
    {
        let new = builder.person(name, id.as_deref());
        person.facts.iter().for_each(|&(time, fact)| builder.fact(new, time, fact));
        events.activities().iter().for_each(|activity| is_used[activity.index()] = true);
        kept.push((new, events));
    }
    // What only the removed opened goes with them.
    let activities = log.activities().iter().zip(is_used).map(|(activity, is_used)| {
        let (name, id) = &items[activity.item];
        is_used.then(|| {
            builder.activity(name, id.as_deref(), &label(&activity.component), &label(&activity.action))
        })
    });
    let activities: Vec<_> = activities.collect();
    let batch = |people: &[(_, engagement_core::Events<'_>)]| {
        let mut batch = Batch::default();
        for &(person, events) in people {
            for (time, activity, count) in events.iter() {
                if count != 1 {
                    batch.counts.resize(batch.rows.len(), 1);
                    batch.counts.push(count);
                }
                batch.rows.extend(activities[activity.index()].map(|activity| Row {
                    person,
                    time,
                    activity,
                }));
            }
        }
        batch
    };
    let batches: Vec<Batch> = kept.par_chunks(kept.len().div_ceil(64).max(1)).map(batch).collect();
    batches.into_iter().for_each(|batch| builder.append(batch));
    builder.build()
}
