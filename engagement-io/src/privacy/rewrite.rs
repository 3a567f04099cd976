//! Rewrites what was read, so that nothing later can show what it should not.

use std::collections::BTreeMap;

use engagement_core::forum::{Author, Forum};
use engagement_core::{Member, Role, Roster, Settings};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::cast::Cast;
use super::gather::identity_columns;
use super::mentions::{Mentions, Place};
use super::{Names, log, provenance, without_ips};
use crate::course::Contents;
use crate::roster::Content;
use crate::{CourseSource, Error};

/// Applies the source's [`Privacy`](super::Privacy), and takes out IP addresses. A key hides the `others` too.
pub(crate) fn apply(mut read: Contents, source: &CourseSource, others: &Names) -> Result<Contents, Error> {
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
    let absent = privacy.exclude.iter().zip(&fits).filter_map(|(entry, &fits)| (fits == 0).then_some(entry));
    let mut own = Names::default();
    own.add_excluded(&cast, read.roster.as_ref(), &absent.collect::<Vec<_>>());
    key.iter().for_each(|_| own.add_course(&read));
    let mentions = Mentions::new(key, [&own].into_iter().chain(key.map(|_| others))).sparing_types(&read.log);

    let refuse = |error| source.locate(error);
    let roster = read.roster.as_ref().map(|old| roster(old, &cast, &mentions, key.is_some()));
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
    provenance::count_removed(&read, &cast, &mut contents);
    provenance::scrub(&mut contents.provenance, &mentions);
    contents.provenance.is_pseudonymised = key.is_some();
    Ok(contents)
}

fn roster(
    old: &Roster,
    cast: &Cast<'_>,
    mentions: &Mentions<'_>,
    has_key: bool,
) -> Result<Roster, engagement_core::Error> {
    let dropped = if has_key { identity_columns(old) } else { BTreeMap::new() };
    let is_kept = |heading: &str| dropped.get(heading).is_none_or(|&content| content == Content::Staff);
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
    Ok(Settings {
        name: old.name.as_ref().map(|name| mentions.scrub_course(name)),
        delivery: old.delivery.as_ref().map(|text| mentions.scrub(text, Place::Title)),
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
