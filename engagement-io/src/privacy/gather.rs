//! Collects from a course's files the names and ids that must not be shown.

use std::collections::BTreeMap;

use engagement_core::forum::{Author, Forum};
use engagement_core::{Item, Member, Progress, Roster};
use foldhash::HashSet;

use super::bystanders::Bystanders;
use super::cast::Cast;
use super::key::is_pseudonym;
use super::names::{Names, StandIn};
use super::tokens::{bare, words};
use crate::course::Contents;
use crate::number::is_missing;
use crate::roster::Content;
use crate::{CourseSource, Error, Field};

impl Names {
    /// Adds everyone whom the rows of a source's logs name, if it has a key. This reads them again, so a site's
    /// log is read for the site, and not for each course's share.
    pub(crate) fn add_rows(
        &mut self,
        source: &CourseSource,
        columns: &BTreeMap<Field, String>,
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        let mut found = Bystanders::default();
        for path in source.logs.iter().filter(|_| source.privacy.key.is_some() && source.share.is_none()) {
            found.read(path, columns, progress)?;
        }
        found.names.iter().for_each(|name| self.add_person(name));
        found.ids.iter().for_each(|id| self.add_id(id, &StandIn::Word));
        Ok(())
    }

    /// Adds everyone in a course's log, forum, roster and settings.
    pub(crate) fn add_course(&mut self, Contents { log, forum, roster, settings, .. }: &Contents) {
        let people = log.people().map(|(person, _)| (&person.name, &person.id));
        let authors = forum.iter().flat_map(Forum::authors).map(|Author { name, id }| (name, id));
        for (name, id) in people.chain(authors) {
            self.add_person(name);
            id.iter().for_each(|id| self.add_id(id, &StandIn::Word));
        }
        let listed = [&settings.staff, &settings.administrators, &settings.students].into_iter().flatten();
        let others = log.items().iter().filter_map(Item::user).chain(listed.map(String::as_str));
        others.filter(|name| !is_pseudonym(name)).for_each(|name| self.add_person(name));
        roster.iter().for_each(|roster| self.add_roster(roster));
    }

    pub(crate) fn add_roster(&mut self, roster: &Roster) {
        let columns = identity_columns(roster);
        roster.members().iter().for_each(|member| self.add_person(&member.student));
        roster.members().iter().for_each(|member| self.add_cells(member, &columns, &StandIn::Word, |_| true));
    }

    /// Adds those who are excluded, but not the first or last names that they share with others. `absent` are the
    /// entries of `exclude` that fit nobody in this course, whose titles may name them all the same.
    pub(super) fn add_excluded(&mut self, cast: &Cast<'_>, roster: Option<&Roster>, absent: &[&String]) {
        let is_excluded = |who: &usize| cast.all[*who].removed == Some(None);
        let (excluded, others): (Vec<_>, Vec<_>) = (0..cast.all.len()).partition(is_excluded);
        if excluded.is_empty() && absent.is_empty() {
            return;
        }
        let shared: HashSet<String> =
            others.iter().flat_map(|&who| words(cast.all[who].name)).map(bare).collect();
        let is_own = |word: &str| !shared.contains(&bare(word));
        let people = excluded.iter().map(|&who| (cast.all[who].name, cast.all[who].id));
        let authors = cast.authors.iter().filter(|(_, who)| is_excluded(who));
        let authors = authors.map(|(author, _)| (author.name.as_str(), author.id.as_deref()));
        let absent = absent.iter().filter(|entry| !is_pseudonym(entry)).map(|entry| (entry.as_str(), None));
        for (name, id) in people.chain(authors).chain(absent) {
            self.add_name(name, &StandIn::Nobody, is_own);
            id.iter().for_each(|id| self.add_id(id, &StandIn::Nobody));
        }
        let mut columns = roster.map(identity_columns).unwrap_or_default();
        columns.retain(|_, content| *content != Content::Staff);
        for (member, _) in cast.members.iter().filter(|(_, who)| who.iter().all(is_excluded)) {
            self.add_name(&member.student, &StandIn::Nobody, is_own);
            self.add_cells(member, &columns, &StandIn::Nobody, is_own);
        }
    }

    fn add_cells(
        &mut self,
        member: &Member,
        columns: &BTreeMap<&str, Content>,
        stand_in: &StandIn,
        is_own: impl Fn(&str) -> bool,
    ) {
        for (heading, value) in member.attributes.iter().filter(|(_, value)| !is_missing(value)) {
            match columns.get(heading.as_str()) {
                Some(Content::Name | Content::Staff) if is_own(value) => {
                    self.add_part(value, stand_in, &is_own);
                }
                Some(Content::Id) => value.split(Content::JOINT).for_each(|id| self.add_id(id, stand_in)),
                Some(Content::Unknown) if is_code(value) || value.contains('@') => {
                    self.add_id(value, stand_in);
                }
                // It may as well be a project's title, whose words alone are nobody's.
                Some(Content::Unknown) if is_like_name(value) => self.add_name(value, stand_in, |_| false),
                _ => {}
            }
        }
    }
}

fn is_code(cell: &str) -> bool {
    cell.len() >= 5
        && cell.contains(char::is_numeric)
        && cell.chars().all(|c| c.is_alphanumeric() || "-/_".contains(c))
}

fn is_like_name(cell: &str) -> bool {
    let words: Vec<&str> = words(cell).collect();
    let is_proper = |word: &&str| !word.starts_with(char::is_lowercase);
    (2..=6).contains(&words.len())
        && !cell.contains(char::is_numeric)
        && [words[0], words[words.len() - 1]].iter().all(is_proper)
}

/// The roster's other columns that tell who someone is: by their headings, or since few students share a value.
pub(super) fn identity_columns(roster: &Roster) -> BTreeMap<&str, Content> {
    let mut values = BTreeMap::<&str, Vec<&str>>::new();
    for (heading, value) in roster.members().iter().flat_map(|member| &member.attributes) {
        values.entry(heading).or_default().extend(Some(value.as_str()).filter(|value| !is_missing(value)));
    }
    let content = |heading: &str, values: &[&str]| {
        let is_personal = 2 * values.iter().collect::<HashSet<_>>().len() > values.len();
        let guess = if heading.to_lowercase().contains("name") { Content::Name } else { Content::Unknown };
        Content::of(heading).or(is_personal.then_some(guess))
    };
    values.into_iter().filter_map(|(heading, values)| Some((heading, content(heading, &values)?))).collect()
}
