//! Settles who each row is by and which item it is on, from names and ids that may each be missing or shared.

use std::cell::LazyCell;
use std::cmp::Reverse;

use engagement_core::{ActivityId, Item, LogBuilder, PersonId, Time};
use foldhash::{HashMap, HashSet};

use super::Skip;
use super::columns::Format;
use super::description::Id;
use super::scan::{Enrolment, Scanner, What, Who};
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
    pub format: Format,
}

impl Names {
    fn text(self, cell: &[u8]) -> String {
        let text = self.decoder.text(cell);
        // Moodle guards text that looks like a formula with an apostrophe.
        match text.strip_prefix('\'') {
            Some(rest)
                if self.format == Format::Moodle && rest.trim_start().starts_with(['=', '+', '-', '@']) =>
            {
                rest.into()
            }
            _ => text,
        }
    }

    /// A person's name, or why the cell holds none.
    fn person(self, cell: &[u8]) -> Result<String, Skip> {
        let name = self.text(cell);
        match name.as_str() {
            "" | "-" => Err(Skip::NoUser),
            _ if self.format != Format::Moodle => Ok(name),
            _ if name.eq_ignore_ascii_case("Guest user") => Err(Skip::Guest),

            _ => Ok(name),
        }
    }

    fn item(self, cell: &[u8]) -> String {
        let text = self.text(cell);
        // Some versions of Moodle leave `&amp;` in, and users write their patterns for the name that they see.
        if self.format == Format::Moodle {
            html_escape::decode_html_entities(&text).trim().into()
        } else {
            text
        }
    }
}

/// The people of a log.
pub(super) struct People {
    names: Names,
    /// Every name. If there is none, the ids stand for them.
    known: HashSet<String>,
    /// The ids that belong to each name.
    ids: HashMap<String, Vec<Id>>,
    /// The name to which each id belongs.
    owners: HashMap<Id, String>,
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
    pub(super) fn new(scanners: &[Scanner], names: Names) -> Self {
        let seen = || scanners.iter().flat_map(|scanner| scanner.who.iter());
        let known = seen().filter_map(|(cell, _)| names.person(cell).ok()).collect();
        let mut people = Self { names, known, ids: HashMap::default(), owners: HashMap::default() };

        let acted = seen().filter(|(_, who)| who.names_actor).map(|(cell, who)| {
            (who.id, if who.affects_other { Claim::ActedOnAnother } else { Claim::Acted }, cell, who.rows)
        });
        let enrolments = scanners.iter().flat_map(|scanner| &scanner.enrolments);
        let mut rows = HashMap::<(Id, Claim, String), u64>::default();
        for (id, claim, cell, count) in
            acted.chain(enrolments.map(|found| (found.id, Claim::WasEnrolled, &*found.name, 1)))
        {
            if let (1.., Ok(name)) = (id, people.name(cell)) {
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

    fn name(&self, cell: &[u8]) -> Result<String, Skip> {
        let name = self.names.person(cell)?;
        // "as" is a part of some names too, but then its two sides are not whole names.
        let are_two = |(x, y): (&str, &str)| {
            self.known.contains(x) || self.known.contains(y) || x.contains(' ') && y.contains(' ')
        };
        if self.names.format == Format::Moodle && name.split_once(" as ").is_some_and(are_two) {
            Err(Skip::LoggedInAs)
        } else {
            Ok(name)
        }
    }

    /// Who a row is by, or why it is nobody's.
    pub(super) fn actor(
        &self,
        log: &mut LogBuilder,
        cell: &[u8],
        who: &Who,
        debuts: &Debuts<'_>,
    ) -> Meaning<Result<PersonId, Skip>> {
        let has_own_id = who.id != 0 && who.names_actor;
        let name = match self.name(cell) {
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
        debuts: &Debuts<'_>,
    ) -> Option<PersonId> {
        match self.owners.get(&enrolment.id) {
            Some(name) => Some(person(log, name, enrolment.id)),
            None => {
                let who = Who { id: enrolment.id, names_actor: true, affects_other: false, rows: 1 };
                self.actor(log, &enrolment.name, &who, debuts).late.ok()
            }
        }
    }
}

fn person(log: &mut LogBuilder, name: &str, id: Id) -> PersonId {
    log.person(name, Some(itoa::Buffer::new().format(id)))
}

/// The items of a log.
pub(super) struct Items {
    names: Names,
    modules: HashMap<String, HashSet<Id>>,
}

impl Items {
    pub(super) fn new(scanners: &[Scanner], names: Names) -> Self {
        let mut modules = HashMap::<String, HashSet<Id>>::default();
        for (_, what) in
            scanners.iter().flat_map(|scanner| scanner.what.iter()).filter(|(_, what)| what.module != 0)
        {
            modules.entry(names.item(&what.cells[0])).or_default().insert(what.module);
        }
        Self { names, modules }
    }

    pub(super) fn activity(
        &self,
        log: &mut LogBuilder,
        what: &What,
        debuts: &Debuts<'_>,
    ) -> Meaning<ActivityId> {
        let (item, [_, component, action, _]) = (self.names.item(&what.cells[0]), &what.cells);
        let mut activity = |module: Id| {
            let module = (module != 0).then(|| module.to_string());
            log.activity(&item, module.as_deref(), &self.names.text(component), &self.names.text(action))
        };
        // Some events of a module do not give its id. While only one module has the name, they are that module's.
        match self.modules.get(&item).filter(|_| what.module == 0 && Item::names_material(&item)) {
            None => Meaning::always(activity(what.module)),
            Some(ids) if ids.len() == 1 => Meaning::always(activity(ids.iter().next().copied().unwrap_or(0))),
            Some(ids) => {
                let unknown = activity(0);
                Meaning::first_of(ids.iter().copied(), debuts, activity, unknown)
            }
        }
    }
}
