//! Rewrites what was read, so that nothing later can show what it should not.

use std::collections::BTreeMap;

use engagement_core::forum::{Author, Forum};
use engagement_core::{Member, Progress, Role, Roster, Settings};
use foldhash::HashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::bystanders::Bystanders;
use super::cast::{Cast, Cause};
use super::mentions::{Mentions, NOBODY, Place, bare, words};
use super::{Removed, log, without_ips};
use crate::course::Contents;
use crate::roster::Content;
use crate::{CourseSource, Error, Provenance};

/// Applies the source's [`Privacy`](super::Privacy), and takes out IP addresses.
pub(crate) fn apply(
    mut read: Contents,
    source: &CourseSource,
    progress: Progress<'_>,
) -> Result<Contents, Error> {
    let (privacy, key) = (&source.privacy, source.privacy.key.as_ref());
    let forum_rows = read.provenance.forum.iter_mut().flat_map(|forum| &mut forum.unreadable);
    read.provenance
        .log
        .unreadable
        .iter_mut()
        .chain(forum_rows)
        .for_each(|row| row.cause = privacy.censor(&row.cause));
    if !privacy.is_in_use() {
        let forum =
            read.forum.map(|forum| forum.rewrite(Author::clone, |text| without_ips(text).into_owned()));
        return Ok(Contents { log: log::without_addresses(read.log), forum, ..read });
    }

    let mut cast = Cast::new(&read.log, read.roster.as_ref(), read.forum.as_ref(), &read.settings, key);
    let fits = cast.remove(privacy);
    let columns = identity_columns(&cast);
    let mut mentions = excluded_mentions(&cast, &columns, Mentions::new(key));
    if let Some(key) = key {
        let mut others = Bystanders::default();
        match &source.share {
            Some(share) => others.clone_from(&share.bystanders),
            None => source
                .logs
                .iter()
                .try_for_each(|path| others.read(path, &read.provenance.log.columns, progress))?,
        }
        others.names.extend(read.log.items().iter().filter_map(|item| Some(item.user()?.into())));
        let authors = read.forum.iter().flat_map(Forum::authors);
        for Author { name, id } in authors {
            others.names.insert(name.clone());
            others.ids.extend(id.clone());
        }
        for someone in &cast.all {
            mentions.add_name(someone.name, Some(&someone.alias.0), |_| true);
            someone.id.iter().for_each(|id| mentions.add_id(id, None));
        }
        let known: HashSet<&str> = cast.all.iter().map(|someone| someone.name).collect();
        let on_roster = cast.members.iter().map(|(member, _)| &member.student);
        let listed = [&read.settings.staff, &read.settings.administrators, &read.settings.students];
        let is_new = |name: &&String| !known.contains(name.as_str()) && !super::key::is_pseudonym(name);
        for name in others.names.iter().chain(on_roster).chain(listed.into_iter().flatten()).filter(is_new) {
            mentions.add_name(name, Some(&key.pseudonym(name)), |_| true);
        }
        others.ids.iter().for_each(|id| mentions.add_id(id, None));
        cast.members
            .iter()
            .for_each(|(member, _)| add_cells(&mut mentions, member, &columns, None, |_| true));
    }

    let refuse = |error| source.locate(error);
    let roster = read.roster.as_ref().map(|old| roster(old, &cast, &mentions, key.map(|_| &columns)));
    let mut contents = Contents {
        log: log::rewrite(&read.log, &cast, &mentions, key),
        roster: roster.transpose().map_err(refuse)?,
        forum: read.forum.as_ref().map(|old| forum(old, &cast, &mentions)),
        settings: settings(&read.settings, &cast, &mentions).map_err(refuse)?,
        provenance: read.provenance.clone(),
        exclude_fits: fits,
    };
    let is_scored = |who: &usize| {
        let someone = &cast.all[*who];
        !privacy.keep.is_empty()
            && someone.removed.is_none()
            && someone.role.is_some_and(|role| role != Role::Student)
    };
    contents.provenance.scored_staff =
        (0..cast.all.len()).filter(is_scored).map(|who| cast.label(who).to_owned()).collect();
    account(&read, &cast, &mut contents);
    scrub_provenance(&mut contents.provenance, &mentions);
    contents.provenance.is_pseudonymised = key.is_some();
    Ok(contents)
}

/// The roster's other columns that tell who someone is: by their headings, or since few students share a value.
fn identity_columns<'a>(cast: &Cast<'a>) -> BTreeMap<&'a str, Content> {
    let mut values = BTreeMap::<&str, Vec<&str>>::new();
    for (heading, value) in cast.members.iter().flat_map(|(member, _)| &member.attributes) {
        values
            .entry(heading)
            .or_default()
            .extend(Some(value.as_str()).filter(|value| !crate::number::is_missing(value)));
    }
    let content = |(heading, values): (&'a str, Vec<&str>)| {
        let is_personal = 2 * values.iter().collect::<HashSet<_>>().len() > values.len();
        let guess = if heading.to_lowercase().contains("name") { Content::Name } else { Content::Unknown };
        Some((heading, Content::of(heading).or(is_personal.then_some(guess))?))
    };
    values.into_iter().filter_map(content).collect()
}

fn add_cells(
    mentions: &mut Mentions<'_>,
    member: &Member,
    columns: &BTreeMap<&str, Content>,
    alias: Option<&str>,
    is_own: impl Fn(&str) -> bool,
) {
    for (heading, value) in member.attributes.iter().filter(|(_, value)| !crate::number::is_missing(value)) {
        let is_code = || {
            value.len() >= 5
                && value.contains(char::is_numeric)
                && value.chars().all(|c| c.is_alphanumeric() || "-/_".contains(c))
        };
        match columns.get(heading.as_str()) {
            Some(Content::Name | Content::Staff) if is_own(value) => mentions.add_name(value, alias, &is_own),
            Some(Content::Id) => value.split(Content::JOINT).for_each(|id| mentions.add_id(id, alias)),
            Some(Content::Unknown) if is_code() || value.contains('@') => mentions.add_id(value, alias),
            _ => {}
        }
    }
}

/// Adds those who are excluded, but not the first or last names that they share with others.
fn excluded_mentions<'a>(
    cast: &Cast<'_>,
    columns: &BTreeMap<&str, Content>,
    mut mentions: Mentions<'a>,
) -> Mentions<'a> {
    let (excluded, others): (Vec<_>, Vec<_>) =
        cast.all.iter().partition(|someone| someone.removed == Some(None));
    if excluded.is_empty() {
        return mentions;
    }
    let shared: HashSet<String> = others.iter().flat_map(|someone| words(someone.name)).map(bare).collect();
    let is_own = |word: &str| !shared.contains(&bare(word));
    for someone in excluded {
        mentions.add_name(someone.name, Some(NOBODY), is_own);
        someone.id.iter().for_each(|id| mentions.add_id(id, Some(NOBODY)));
    }
    let mut own_columns = columns.clone();
    own_columns.retain(|_, content| *content != Content::Staff);
    for (member, _) in
        cast.members.iter().filter(|(_, who)| who.iter().all(|&who| cast.all[who].removed == Some(None)))
    {
        mentions.add_name(&member.student, Some(NOBODY), is_own);
        add_cells(&mut mentions, member, &own_columns, Some(NOBODY), is_own);
    }
    for (author, _) in cast.authors.iter().filter(|(_, who)| cast.all[*who].removed == Some(None)) {
        mentions.add_name(&author.name, Some(NOBODY), is_own);
        author.id.iter().for_each(|id| mentions.add_id(id, Some(NOBODY)));
    }
    mentions
}

fn roster(
    old: &Roster,
    cast: &Cast<'_>,
    mentions: &Mentions<'_>,
    dropped: Option<&BTreeMap<&str, Content>>,
) -> Result<Roster, engagement_core::Error> {
    let is_kept = |heading: &str| {
        dropped.and_then(|columns| columns.get(heading)).is_none_or(|&content| content == Content::Staff)
    };
    let rewrite = |((member, who), student): (&(&Member, Vec<usize>), String)| {
        match who.iter().filter(|&&who| cast.all[who].removed.is_none()).count() {
            0 => return None,
            // The row may be that of the namesake who is removed, so the other must not inherit it.
            left if left < who.len() => return Some(Member { student, ..Member::default() }),
            _ => {}
        }
        let attributes = member.attributes.iter().filter(|(heading, _)| is_kept(heading));
        let attributes = attributes.map(|(heading, value)| {
            (mentions.scrub(heading, Place::Title), mentions.scrub(value, Place::Title))
        });
        Some(Member { student, attributes: attributes.collect(), ..(*member).clone() })
    };
    let members = cast.members.iter().zip(cast.member_names()).filter_map(rewrite).collect();
    if old.is_enrolment_list() { Roster::enrolment_list(members) } else { Roster::gradebook(members) }
}

fn forum(old: &Forum, cast: &Cast<'_>, mentions: &Mentions<'_>) -> Forum {
    let who: BTreeMap<_, _> =
        cast.authors.iter().map(|&(author, who)| ((&author.name, &author.id), who)).collect();
    let who = |author: &Author| who[&(&author.name, &author.id)];
    let forum = old.clone().without(|author| cast.all[who(author)].removed.is_some());
    forum.rewrite(
        |author| cast.author(author, who(author)),
        |text| mentions.scrub(text, Place::Post).trim().to_owned(),
    )
}

/// Whatever names an item must go on matching it.
fn settings(
    old: &Settings,
    cast: &Cast<'_>,
    mentions: &Mentions<'_>,
) -> Result<Settings, engagement_core::Error> {
    let scrub = |text: &String| mentions.scrub(text, Place::Title);
    Ok(Settings {
        name: old.name.as_ref().map(scrub),
        delivery: old.delivery.as_ref().map(scrub),
        staff: cast.rename(&old.staff),
        administrators: cast.rename(&old.administrators),
        students: cast.rename(&old.students),
        chapters: scrub_texts("chapters", &old.chapters, mentions)?,
        resources: scrub_texts("resources", &old.resources, mentions)?,
        sequences: scrub_texts("sequences", &old.sequences, mentions)?,
        ..old.clone()
    })
}

/// Scrubs every text in a setting, however deep.
fn scrub_texts<T: Serialize + DeserializeOwned>(
    key: &'static str,
    setting: &T,
    mentions: &Mentions<'_>,
) -> Result<T, engagement_core::Error> {
    fn walk(value: Value, scrub: &dyn Fn(&str) -> String, is_table: bool) -> Value {
        match value {
            Value::String(text) => scrub(&text).into(),
            Value::Array(values) => values.into_iter().map(|value| walk(value, scrub, false)).collect(),
            // The keys of a table within a setting are the user's too.
            Value::Object(entries) => entries
                .into_iter()
                .map(|(name, value)| (if is_table { scrub(&name) } else { name }, walk(value, scrub, true)))
                .collect(),
            other => other,
        }
    }
    let scrub = |text: &str| mentions.scrub(text, Place::Title);
    serde_json::to_value(setting)
        .and_then(|value| serde_json::from_value(walk(value, &scrub, false)))
        .map_err(|_| {
            let problem = "names someone in a way that cannot be hidden; take the name out of it".into();
            engagement_core::Error::Setting { key, problem }
        })
}

/// Counts those who were removed, and takes them out of the files' own figures.
fn account(old: &Contents, cast: &Cast<'_>, new: &mut Contents) {
    let mut removed = BTreeMap::<Cause, Removed>::new();
    let mut add = |who: usize, people: usize, rows: usize, posts: usize| {
        if let Some(role) = cast.all[who].removed {
            let all = removed.entry(role).or_insert(Removed { role, people: 0, rows: 0, posts: 0 });
            (all.people, all.rows, all.posts) =
                (all.people + people, all.rows + rows as u64, all.posts + posts);
        }
    };
    (0..cast.all.len()).for_each(|who| add(who, 1, 0, 0));
    old.log.people().enumerate().for_each(|(who, (_, events))| add(who, 0, events.len(), 0));
    let posts = old.forum.iter().flat_map(Forum::posts);
    posts.filter_map(|post| post.author).for_each(|author| add(cast.authors[author].1, 0, 0, 1));
    new.provenance.removed = removed.into_values().collect();

    // A time that was a removed person's gives way to the next.
    let shrink = |time: &mut Option<_>, before, after| *time = if *time == before { after } else { *time };
    let active = |contents: &Contents| contents.log.people().filter(|(_, events)| !events.is_empty()).count();
    let (fewer, [before, after]) =
        (active(old) - active(new), [old, &*new].map(|contents| contents.log.span().unzip()));
    let log = &mut new.provenance.log;
    log.events -= (old.log.len() - new.log.len()) as u64;
    log.users = log.users.saturating_sub(fewer);
    shrink(&mut log.first, before.0, after.0);
    shrink(&mut log.last, before.1, after.1);
    if let (Some(summary), Some(before), Some(after)) = (&mut new.provenance.forum, &old.forum, &new.forum) {
        summary.events -= (before.posts().len() - after.posts().len()) as u64;
        summary.users = summary.users.saturating_sub(before.authors().len() - after.authors().len());
        (summary.posts, summary.threads) = (after.posts().len(), after.threads().len());
        let [before, after] = [before, after]
            .map(|forum| [forum.posts().first(), forum.posts().last()].map(|post| Some(post?.time)));
        shrink(&mut summary.first, before[0], after[0]);
        shrink(&mut summary.last, before[1], after[1]);
    }
    if let Some((summary, roster)) = new.provenance.roster.as_mut().zip(new.roster.as_ref()) {
        summary.members = roster.members().len();
    }
}

fn scrub_provenance(provenance: &mut Provenance, mentions: &Mentions<'_>) {
    let scrub = |text: &mut String| *text = mentions.scrub(text, Place::Title);
    scrub(&mut provenance.log_file);
    let courses =
        provenance.log.courses.iter().map(|(name, &rows)| (mentions.scrub(name, Place::Title), rows));
    provenance.log.courses = courses.collect();
    // Of several exports, a cause names its file.
    provenance.log.unreadable.iter_mut().for_each(|row| scrub(&mut row.cause));
    if let Some(roster) = &mut provenance.roster {
        roster.grade_column.iter_mut().for_each(scrub);
        for (mut grade, students) in std::mem::take(&mut roster.text_grades) {
            scrub(&mut grade);
            *roster.text_grades.entry(grade).or_default() += students;
        }
    }
}
