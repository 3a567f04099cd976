//! Settles who each row is by and which item it is on, from names and ids that may each be missing or shared.

use std::collections::BTreeSet;

use engagement_core::{ActivityId, Item, LogBuilder, PersonId};
use foldhash::{HashMap, HashSet};

use super::Skip;
use super::columns::Format;
use super::description::Id;
use super::scan::{Enrolment, Scanner, What, Who};
use crate::read::Decoder;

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
            _ if name.contains(" as ") => Err(Skip::LoggedInAs),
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
    /// The log has names. If it has none, the ids stand for them.
    has_names: bool,
    /// The ids that belong to each name.
    ids: HashMap<String, Vec<Id>>,
    /// The name to which each id belongs.
    owners: HashMap<Id, String>,
}

impl People {
    /// An id belongs to the name that most often acts under it.
    pub(super) fn new(scanners: &[Scanner], names: Names) -> Self {
        let (mut rows, mut has_names) = (HashMap::<(Id, String), u64>::default(), false);
        for (cell, who) in scanners.iter().flat_map(|scanner| scanner.who.iter()) {
            let name = names.person(cell);
            has_names |= name != Err(Skip::NoUser);
            if let (Ok(name), true) = (name, who.id != 0 && who.names_actor && !who.affects_other) {
                *rows.entry((who.id, name)).or_default() += who.rows;
            }
        }
        let mut claims: Vec<_> =
            rows.into_iter().map(|((id, name), rows)| (id, std::cmp::Reverse(rows), name)).collect();
        claims.sort_unstable();
        claims.dedup_by_key(|claim| claim.0);
        let mut people = Self { names, has_names, ids: HashMap::default(), owners: HashMap::default() };
        claims.into_iter().for_each(|(id, _, name)| people.give(id, name));

        // Enrolments name people who may never act. A name that several ids are enrolled under has namesakes.
        let enrolments =
            scanners.iter().flat_map(|scanner| &scanner.enrolments).filter(|found| found.id != 0);
        let enrolled: BTreeSet<(Id, String)> =
            enrolments.filter_map(|found| Some((found.id, names.person(&found.name).ok()?))).collect();
        for (id, name) in enrolled {
            if !people.owners.contains_key(&id) {
                people.give(id, name);
            }
        }
        people
    }

    fn give(&mut self, id: Id, name: String) {
        self.ids.entry(name.clone()).or_default().push(id);
        self.owners.insert(id, name);
    }

    /// Who a row is by, or why it is nobody's.
    pub(super) fn actor(&self, log: &mut LogBuilder, cell: &[u8], who: &Who) -> Result<PersonId, Skip> {
        if !self.has_names {
            return if who.id != 0 && who.names_actor {
                Ok(person(log, "", who.id))
            } else {
                Err(Skip::NoUser)
            };
        }
        let name = self.names.person(cell)?;
        match self.ids.get(&name).map_or(&[][..], Vec::as_slice) {
            &[only] => Ok(person(log, &name, only)),
            // A name with no id of its own, acting under another's: the same person, spelt differently.
            [] if who.names_actor && !who.affects_other && who.id != 0 => {
                Ok(person(log, self.owners.get(&who.id).unwrap_or(&name), who.id))
            }
            [] => Ok(log.person(&name, None)),
            several if several.contains(&who.id) => Ok(person(log, &name, who.id)),
            _ => Err(Skip::UnknownNamesake),
        }
    }

    /// Who an enrolment is about, if that can be told.
    pub(super) fn enrolled(&self, log: &mut LogBuilder, enrolment: &Enrolment) -> Option<PersonId> {
        match self.owners.get(&enrolment.id) {
            Some(name) => Some(person(log, name, enrolment.id)),
            None => {
                let who = Who { id: enrolment.id, names_actor: true, affects_other: false, rows: 1 };
                self.actor(log, &enrolment.name, &who).ok()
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

    pub(super) fn activity(&self, log: &mut LogBuilder, what: &What) -> ActivityId {
        let [item, component, action, _] = &what.cells;
        let item = self.names.item(item);
        // Some events of a module do not give its id. If only one module has the name, they are that module's.
        let only = self.modules.get(&item).filter(|ids| ids.len() == 1 && Item::names_material(&item));
        let module = Some(what.module).filter(|&id| id != 0).or_else(|| only?.iter().next().copied());
        log.activity(
            &item,
            module.map(|id| id.to_string()).as_deref(),
            &self.names.text(component),
            &self.names.text(action),
        )
    }
}
