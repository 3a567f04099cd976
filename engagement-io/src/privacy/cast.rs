//! Everyone in a course's files, joined: who is removed, and what the others are called.

use std::collections::BTreeSet;

use engagement_core::forum::{Author, Forum};
use engagement_core::{Directory, Identity, Log, Member, Role, Roster, Settings};
use foldhash::{HashMap, HashSet};

use super::key::is_pseudonym;
use super::{Identified, Key, People, Privacy};
use crate::roster::Content;

/// A name, and perhaps an id.
pub(super) type Name = (String, Option<String>);

/// Why someone is removed: for their role, or else by name.
pub(super) type Cause = Option<People>;

/// One human being, or account.
#[derive(Default)]
pub(super) struct Someone<'a> {
    pub name: &'a str,
    pub id: Option<&'a str>,
    /// Their pseudonym, or with no key their own name.
    pub alias: Name,
    pub role: Option<Role>,
    pub removed: Option<Cause>,
}

/// The log's people in its order, then those who only post, then those who are only on the roster.
pub(crate) struct Cast<'a> {
    pub(super) all: Vec<Someone<'a>>,
    /// The forum's authors, and who each is.
    pub(super) authors: Vec<(&'a Author, usize)>,
    /// The roster's rows, and who each is: one person or, if it cannot be told, several namesakes.
    pub(super) members: Vec<(&'a Member, Vec<usize>)>,
    /// These two lack those who are only on the roster.
    directory: Directory<'a>,
    labels: Vec<String>,
    key: Option<&'a Key>,
}

impl<'a> Cast<'a> {
    pub(crate) fn new(
        log: &'a Log,
        roster: Option<&'a Roster>,
        forum: Option<&'a Forum>,
        settings: &Settings,
        key: Option<&'a Key>,
    ) -> Self {
        let mut people: Vec<_> =
            log.people().map(|(person, _)| (person.name.as_str(), person.id.as_deref())).collect();
        let authors = join_authors(&mut people, forum.map_or(&[], Forum::authors));
        let aliases = aliases(&people, key);
        let by_alias = Directory::new(aliases.iter().map(|(name, id)| (name.as_str(), id.as_deref())));
        let labels = (0..people.len()).map(|who| by_alias.label(who)).collect();
        let all = people.iter().zip(aliases).map(|(&(name, id), alias)| Someone {
            name,
            id,
            alias,
            ..Someone::default()
        });
        let mut cast = Self {
            all: all.collect(),
            authors,
            members: Vec::new(),
            directory: Directory::new(people),
            labels,
            key,
        };

        let (settings, mut joined) = (cast.with_real_names(settings), HashMap::default());
        for Identity { person, member, role, .. } in Identity::all(log, roster, &settings) {
            person.iter().for_each(|&person| cast.all[person].role = Some(role));
            joined.extend(member.map(|member| (&member.student, (person, role))));
        }
        for member in roster.map_or(&[][..], Roster::members) {
            let (person, role) = joined.get(&member.student).copied().unzip();
            let mut who =
                person.flatten().map_or_else(|| cast.directory.find(&member.student), |person| vec![person]);
            if who.is_empty() {
                who.push(cast.all.len());
                let alias = (cast.stranger(&member.student), None);
                cast.all.push(Someone { name: &member.student, alias, ..Someone::default() });
            }
            who.iter().for_each(|&who| cast.all[who].role = cast.all[who].role.or(role));
            cast.members.push((member, who));
        }
        // The log knows nothing of those who only post.
        for (role, names) in lists(&settings) {
            for who in names.iter().flat_map(|name| cast.directory.find(name)) {
                cast.all[who].role = Some(role);
            }
        }
        cast
    }

    /// Whoever reads results under pseudonyms will name staff by those.
    fn with_real_names(&self, settings: &Settings) -> Settings {
        let real = |names: &[String]| {
            let real = |name: &String| match self.find(name)[..] {
                [who] if is_pseudonym(name) => self.directory.label(who),
                _ => name.clone(),
            };
            names.iter().map(real).collect()
        };
        let [staff, administrators, students] = lists(settings).map(|(_, names)| real(names));
        Settings { staff, administrators, students, ..Settings::default() }
    }

    /// Everyone whom a name, an id or a pseudonym may mean.
    pub(super) fn find(&self, typed: &str) -> Vec<usize> {
        let mut found = self.directory.find(typed);
        if found.is_empty() {
            let folded = Directory::fold(typed);
            let fits = |&who: &usize| {
                let Someone { name, alias, .. } = &self.all[who];
                let is_unlisted = who >= self.labels.len();
                typed == alias.0 || typed == self.label(who) || is_unlisted && Directory::fold(name) == folded
            };
            found.extend((0..self.all.len()).filter(fits));
        }
        found
    }

    /// What a result calls them, which also finds them alone.
    pub(super) fn label(&self, who: usize) -> &str {
        self.labels.get(who).unwrap_or(&self.all[who].alias.0)
    }

    /// The pseudonym of someone who is not in the log. It is the one that they will have once they are.
    fn stranger(&self, typed: &str) -> String {
        let labelled = typed.trim().strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        match (self.key, labelled.filter(|(_, id)| id.trim().parse::<u64>().is_ok())) {
            (None, _) => typed.to_owned(),
            (Some(key), Some((name, id))) => {
                format!("{} ({})", key.pseudonym(name), key.number("id", id.trim()))
            }
            (Some(key), None) => key.pseudonym(typed),
        }
    }

    /// An author under the alias of the person that they are.
    pub(super) fn author(&self, author: &Author, who: usize) -> Author {
        let Some(key) = self.key else { return author.clone() };
        let (name, id) = self.all[who].alias.clone();
        Author { name, id: id.or_else(|| author.id.as_ref().map(|id| key.number("id", id))) }
    }

    /// A setting's list of people, without those who are removed, and under their aliases.
    pub(super) fn rename(&self, names: &[String]) -> Vec<String> {
        let rename = |typed: &String| match &self.find(typed)[..] {
            [] if is_pseudonym(typed) => vec![typed.clone()],
            [] => vec![self.stranger(typed)],
            found => {
                let kept = found.iter().filter(|&&who| self.all[who].removed.is_none());
                kept.map(|&who| self.label(who).to_owned()).collect()
            }
        };
        names.iter().flat_map(rename).collect()
    }

    /// What each row of the roster is to be called, so that it joins the same people as before.
    pub(super) fn member_names(&self) -> Vec<String> {
        let Some(key) = self.key else {
            return self.members.iter().map(|(member, _)| member.student.clone()).collect();
        };
        let (mut names, mut taken) = (vec![String::new(); self.members.len()], HashSet::default());
        // Of several rows for one person, the join prefers the exact spelling, and the others stay apart.
        let mut rows: Vec<_> = self.members.iter().zip(&mut names).collect();
        rows.sort_by_key(|((member, who), _)| member.student != self.all[who[0]].name);
        for ((member, who), name) in rows {
            let is_shared = self.directory.find(&member.student).len() > 1;
            let wanted = if is_shared { &self.all[who[0]].alias.0 } else { self.label(who[0]) };
            *name =
                if taken.insert(wanted) { wanted.to_owned() } else { key.word("spelling", &member.student) };
        }
        names
    }

    /// Marks those whom `privacy` removes, and says how many people each entry of `exclude` fits.
    pub(crate) fn remove(&mut self, privacy: &Privacy) -> Vec<usize> {
        for someone in &mut self.all {
            let role = someone.role.unwrap_or(Role::Student);
            someone.removed = (!privacy.reads(role)).then_some(Some(role.into()));
        }
        let mut exclude = |entry: &String| {
            let mut found = BTreeSet::from_iter(self.find(entry));
            if found.is_empty() {
                let has_entry = |(heading, value): (&String, &String)| {
                    let is_entry = |id: &str| !id.is_empty() && id.eq_ignore_ascii_case(entry.trim());
                    value.split(Content::JOINT).any(is_entry) && Content::of(heading) == Some(Content::Id)
                };
                let rows = self.members.iter().filter(|(member, _)| member.attributes.iter().any(has_entry));
                found.extend(rows.flat_map(|(_, who)| who));
            }
            found.iter().for_each(|&who| self.all[who].removed = Some(None));
            found.len()
        };
        privacy.exclude.iter().map(&mut exclude).collect()
    }

    /// Everyone, or those whom these may mean, with their pseudonyms. An error is an entry that fits nobody.
    pub(crate) fn identify<'w>(&self, wanted: &'w [String]) -> Result<Vec<Identified>, &'w str> {
        let mut found: Vec<usize> = (0..self.all.len()).filter(|_| wanted.is_empty()).collect();
        for typed in wanted {
            found.extend(Some(self.find(typed)).filter(|found| !found.is_empty()).ok_or(typed.as_str())?);
        }
        let identified = |who: usize| {
            let Someone { name, id, .. } = self.all[who];
            Identified { pseudonym: self.label(who).into(), name: name.into(), id: id.map(Into::into) }
        };
        Ok(found.into_iter().filter(|&who| self.all[who].removed.is_none()).map(identified).collect())
    }
}

/// The settings' lists of people. A later one overrules an earlier.
fn lists(settings: &Settings) -> [(Role, &[String]); 3] {
    [
        (Role::Staff, &settings.staff),
        (Role::Administrator, &settings.administrators),
        (Role::Student, &settings.students),
    ]
}

/// Who each author is: by id, or by name where one side has no id. The others are added to `people`.
fn join_authors<'a>(
    people: &mut Vec<(&'a str, Option<&'a str>)>,
    authors: &'a [Author],
) -> Vec<(&'a Author, usize)> {
    let directory = Directory::new(people.iter().copied());
    let mut join = |Author { name, id }: &'a Author| {
        let by_name = |name: &str| match directory.find(name)[..] {
            [only] if id.is_none() || people[only].1.is_none() => Some(only),
            _ => None,
        };
        let id = id.as_deref();
        let found =
            id.and_then(|id| directory.with_id(id)).or_else(|| by_name(name)).or_else(|| by_name(id?));
        found.unwrap_or_else(|| {
            people.push((name, id));
            people.len() - 1
        })
    };
    authors.iter().map(|author| (author, join(author))).collect()
}

/// Names and ids are replaced one for one, so namesakes stay namesakes and everything joins as it did.
fn aliases(people: &[(&str, Option<&str>)], key: Option<&Key>) -> Vec<Name> {
    let Some(key) = key else {
        return people.iter().map(|&(name, id)| (name.into(), id.map(Into::into))).collect();
    };
    let pseudonyms: Vec<String> = people.iter().map(|(name, _)| key.pseudonym(name)).collect();
    let mut spellings = HashMap::<&str, HashSet<&str>>::default();
    people
        .iter()
        .zip(&pseudonyms)
        .for_each(|((name, _), pseudonym)| _ = spellings.entry(pseudonym).or_default().insert(name));
    let alias = |(&(name, id), pseudonym): (&(&str, Option<&str>), &String)| {
        // With no ids, `ab` and `AB` are two people, who need telling apart now.
        let made_up = || (spellings[pseudonym.as_str()].len() > 1).then(|| key.number("spelling", name));
        (pseudonym.clone(), id.map(|id| key.number("id", id)).or_else(made_up))
    };
    people.iter().zip(&pseudonyms).map(alias).collect()
}
