//! Settles who each row is by and which item it is on, from names and ids that may each be missing or shared.

use std::cell::LazyCell;
use std::cmp::Reverse;

use engagement_core::{ActivityId, Item, LogBuilder, PersonId, Time};
use foldhash::{HashMap, HashSet};

use super::Skip;
use super::columns::LogFormat;
use super::description::Id;
use super::export::Export;
use super::labels::{Label, code};
use super::languages::{is_guest, is_logged_in_as};
use super::scan::{Enrolment, Who};
use crate::read::Decoder;

/// The time of each id's first row. It takes a pass over the log, and few logs need it.
pub(super) type Debuts<'a> = LazyCell<HashMap<Id, Time>, Box<dyn FnOnce() -> HashMap<Id, Time> + 'a>>;

/// What a name without an id stands for. It changes when a namesake first appears, and not sooner, so that later
/// rows never alter the reading of earlier ones.
#[derive(Clone, Copy)]
pub(super) struct Meaning<T> {
    early: T,
    from: Time,
    pub late: T,
}

impl<T: Copy> Meaning<T> {
    pub(super) fn always(value: T) -> Self {
        Self { early: value, from: Time::MIN, late: value }
    }

    /// The first of `ids` to appear until the second does, and then `late`.
    fn first_of(
        ids: impl Iterator<Item = Id>,
        debuts: &Debuts<'_>,
        early: impl FnOnce(Id) -> T,
        late: T,
    ) -> Self {
        let mut ids: Vec<(Time, Id)> =
            ids.map(|id| (debuts.get(&id).copied().unwrap_or(Time::MIN), id)).collect();
        ids.sort_unstable();
        match ids[..] {
            [(_, first), (from, _), ..] => Self { early: early(first), from, late },
            _ => Self::always(late),
        }
    }

    pub(super) fn map<U>(self, f: impl Fn(T) -> U) -> Meaning<U> {
        Meaning { early: f(self.early), from: self.from, late: f(self.late) }
    }

    #[inline]
    pub(super) fn at(&self, time: Time) -> T {
        if time < self.from { self.early } else { self.late }
    }
}

/// Turns cells into names.
#[derive(Clone, Copy)]
pub(super) struct Names {
    pub decoder: Decoder,
    pub format: LogFormat,
}

impl Names {
    pub(super) fn text(self, cell: &[u8]) -> String {
        let text = self.decoder.text(cell);
        if !self.format.is_report() {
            return text;
        }
        // Moodle guards text that looks like a formula with an apostrophe, and some versions leave `&amp;` in.
        let formula =
            text.strip_prefix('\'').filter(|rest| rest.trim_start().starts_with(['=', '+', '-', '@']));
        html_escape::decode_html_entities(formula.unwrap_or(&text)).trim().to_owned()
    }

    /// A person's name, or why the cell holds none.
    fn person(self, cell: &[u8]) -> Result<String, Skip> {
        let name = self.text(cell);
        match name.as_str() {
            "" | "-" | "NULL" | "\\N" => Err(Skip::NoUser),
            _ if self.format.is_report() && is_guest(&name) => Err(Skip::Guest),
            _ if self.format == LogFormat::Oulad => Ok(code(&name).into()),
            _ => Ok(name),
        }
    }

    /// What a column of ids has, if anything. Moodle's ids of 0 and below are not people.
    fn id(self, cell: &[u8]) -> Option<String> {
        let id = code(&self.text(cell)).to_owned();
        let is_nobody = self.format == LogFormat::Logstore && (id == "0" || id.starts_with('-'));
        (!id.is_empty() && !is_nobody).then_some(id)
    }
}

/// The people of a log.
#[derive(Default)]
pub(super) struct People {
    /// Every name. If there is none, the ids stand for them.
    known: HashSet<String>,
    /// The ids that belong to each name.
    ids: HashMap<String, Vec<Id>>,
    /// The name to which each id belongs.
    owners: HashMap<Id, String>,
    /// What a column of ids has beside each name.
    stated: HashMap<String, HashSet<String>>,
}

/// How surely a row ties an id to a name, surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Claim {
    Acted,
    WasEnrolled,
    /// A few kinds of event that we do not know begin with the other's id.
    ActedOnAnother,
}

impl People {
    /// An id belongs to the name with the surest claim to it, and then with the most rows.
    pub(super) fn new(exports: &[Export<'_>]) -> Self {
        let scanners =
            || exports.iter().flat_map(|export| export.scanners.iter().map(|found| (found, export.names)));
        let seen =
            || scanners().flat_map(|(scanner, names)| scanner.who.iter().map(move |(_, who)| (who, names)));
        let mut people = Self::default();
        for (who, names) in seen() {
            let Ok(name) = names.person(&who.name) else { continue };
            if let Some(id) = names.id(&who.stated_id) {
                people.stated.entry(name.clone()).or_default().insert(id);
            }
            people.known.insert(name);
        }

        let acted = seen().filter(|(who, _)| who.names_actor).map(|(who, names)| {
            (
                who.id,
                if who.affects_other { Claim::ActedOnAnother } else { Claim::Acted },
                &who.name,
                who.rows,
                names,
            )
        });
        let enrolled = scanners().flat_map(|(scanner, names)| {
            scanner.enrolments.iter().map(move |found| (found.id, Claim::WasEnrolled, &found.name, 1, names))
        });
        let mut rows = HashMap::<(Id, Claim, String), u64>::default();
        for (id, claim, cell, count, names) in acted.chain(enrolled).filter(|&(id, ..)| id != 0) {
            if let Ok(name) = people.name(cell, names) {
                *rows.entry((id, claim, name)).or_default() += count;
            }
        }
        let mut claims: Vec<_> =
            rows.into_iter().map(|((id, claim, name), rows)| (id, claim, Reverse(rows), name)).collect();
        claims.sort_unstable();
        claims.dedup_by_key(|claim| claim.0);
        for (id, .., name) in claims {
            people.ids.entry(name.clone()).or_default().push(id);
            people.owners.insert(id, name);
        }
        people
    }

    fn name(&self, cell: &[u8], names: Names) -> Result<String, Skip> {
        let name = names.person(cell)?;
        // "as" is a part of some names too, but then its two sides are not whole names.
        let are_two = |x: &str, y: &str| {
            self.known.contains(x) || self.known.contains(y) || x.contains(' ') && y.contains(' ')
        };
        if names.format.is_report() && is_logged_in_as(&name, are_two) {
            Err(Skip::LoggedInAs)
        } else {
            Ok(name)
        }
    }

    /// Who a row is by, or why it is nobody's.
    pub(super) fn actor(
        &self,
        log: &mut LogBuilder,
        who: &Who,
        names: Names,
        debuts: &Debuts<'_>,
    ) -> Meaning<Result<PersonId, Skip>> {
        let has_own_id = who.id != 0 && who.names_actor;
        let name = self.name(&who.name, names);
        let stated = name.as_ref().ok().and_then(|name| self.stated.get(name));
        let only_id = || stated.filter(|ids| ids.len() == 1)?.iter().next().cloned();
        let name = match (name, names.id(&who.stated_id).or_else(only_id)) {
            _ if who.is_borrowed => Err(Skip::LoggedInAs),
            (name @ (Ok(_) | Err(Skip::NoUser)), Some(id)) => {
                return Meaning::always(Ok(log.person(&name.unwrap_or_default(), Some(&id))));
            }
            (Ok(_), None) if stated.is_some() => Err(Skip::UnknownNamesake),
            (name, _) => name,
        };
        let name = match name {
            Err(Skip::NoUser) if self.known.is_empty() && has_own_id => {
                return Meaning::always(Ok(person(log, "", who.id)));
            }
            Err(skip) => return Meaning::always(Err(skip)),
            Ok(name) => name,
        };
        Meaning::always(Ok(
            match (self.ids.get(&name).map_or(&[][..], Vec::as_slice), self.owners.get(&who.id)) {
                (&[only], _) => person(log, &name, only),
                // A name with no id of its own, acting under another's: the same person, spelt differently.
                ([], Some(owner)) if has_own_id && !who.affects_other => person(log, owner, who.id),
                ([], _) => log.person(&name, None),
                (several, _) if several.contains(&who.id) => person(log, &name, who.id),
                (several, _) => {
                    let first = |id| Ok(person(log, &name, id));
                    return Meaning::first_of(
                        several.iter().copied(),
                        debuts,
                        first,
                        Err(Skip::UnknownNamesake),
                    );
                }
            },
        ))
    }

    /// Who an enrolment is about, if that can be told.
    pub(super) fn enrolled(
        &self,
        log: &mut LogBuilder,
        enrolment: &Enrolment,
        names: Names,
        debuts: &Debuts<'_>,
    ) -> Option<PersonId> {
        match self.owners.get(&enrolment.id) {
            Some(name) => Some(person(log, name, enrolment.id)),
            None if names.format == LogFormat::Logstore => {
                Some(log.person("", Some(&names.id(&enrolment.name)?)))
            }
            None => {
                let who = Who {
                    name: enrolment.name.clone(),
                    id: enrolment.id,
                    names_actor: true,
                    ..Who::default()
                };
                self.actor(log, &who, names, debuts).late.ok()
            }
        }
    }
}

fn person(log: &mut LogBuilder, name: &str, id: Id) -> PersonId {
    log.person(name, Some(itoa::Buffer::new().format(id)))
}

/// The items of a log.
pub(super) struct Items {
    modules: HashMap<String, HashSet<Id>>,
}

impl Items {
    pub(super) fn new(exports: &[Export<'_>]) -> Self {
        let mut modules = HashMap::<String, HashSet<Id>>::default();
        for label in
            exports.iter().flat_map(|export| export.labels.iter().flatten()).filter(|label| label.module != 0)
        {
            modules.entry(label.item.clone()).or_default().insert(label.module);
        }
        Self { modules }
    }

    pub(super) fn activity(
        &self,
        log: &mut LogBuilder,
        label: &Label,
        debuts: &Debuts<'_>,
    ) -> Meaning<ActivityId> {
        let Label { item, id, module, component, action } = label;
        if !id.is_empty() {
            return Meaning::always(log.activity(item, Some(id), component, action));
        }
        let mut activity = |module: Id| {
            log.activity(item, (module != 0).then(|| module.to_string()).as_deref(), component, action)
        };
        // Some events of a module do not give its id. While only one module has the name, they are that module's.
        match self.modules.get(item).filter(|_| *module == 0 && Item::names_material(item)) {
            None => Meaning::always(activity(*module)),
            Some(ids) if ids.len() == 1 => Meaning::always(activity(ids.iter().next().copied().unwrap_or(0))),
            Some(ids) => {
                let unknown = activity(0);
                Meaning::first_of(ids.iter().copied(), debuts, activity, unknown)
            }
        }
    }
}
