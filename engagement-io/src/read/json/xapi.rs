//! An xAPI statement as a row.

use std::hash::BuildHasher;
use std::io;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::value::Value;
use crate::read::rows::Row;

pub(super) const HEADINGS: [&str; 9] =
    ["timestamp", "actor", "actor.name", "object.name", "object", "object.type", "verb", "course", "origin"];

/// The statement that a record is, or that a record store has wrapped in it.
pub(super) fn statement<'a>(record: &'a Value<'a>) -> Option<&'a Value<'a>> {
    let is_statement = |value: &&Value<'_>| !value.get("verb").get("id").text().is_empty();
    Some(record)
        .filter(is_statement)
        .or_else(|| ["statement", "_source"].iter().map(|key| record.get(key)).find(is_statement))
}

/// What is remembered of a file's statements.
#[derive(Default)]
pub(super) struct Statements {
    /// The first site that an account was on, whose accounts go by their names alone.
    home: Option<String>,
    /// A hash of each statement that has an id. Pages of a record store's answer can overlap.
    seen: HashSet<u64>,
}

impl Statements {
    /// Adds a statement's cells.
    pub(super) fn cells(&mut self, statement: &Value<'_>, row: &mut Row) -> io::Result<()> {
        let [actor, object, context] = ["actor", "object", "context"].map(|key| statement.get(key));
        let (account, site) =
            (actor.get("account").get("name").text(), actor.get("account").get("homePage").text());
        let id = match account {
            "" => match actor.get("mbox").text().trim_start_matches("mailto:") {
                "" => first_of([actor.get("mbox_sha1sum").text(), actor.get("openid").text()]).to_owned(),
                address => address.to_lowercase(),
            },
            _ if self.home.get_or_insert_with(|| site.to_owned()).trim_end_matches('/')
                == site.trim_end_matches('/') =>
            {
                account.into()
            }
            _ => format!("{account} at {site}"),
        };

        let names = object.get("definition").get("name").members();
        let name = names.iter().find(|(language, _)| language.starts_with("en")).or(names.first());
        let name = name.map_or("", |(_, name)| name.text());
        let page = (kind(object) == "course")
            .then(|| format!("Course: {}", first_of([name, object.get("id").text()])));
        let around = ["parent", "grouping"]
            .into_iter()
            .flat_map(|key| context.get("contextActivities").get(key).items());
        let course = std::iter::once(object).chain(around).find(|activity| kind(activity) == "course");
        let verb = last_word(statement.get("verb").get("id").text());
        let cells = [
            first_of([statement.get("timestamp").text(), statement.get("stored").text()]),
            &id,
            actor.get("name").text(),
            page.as_deref().unwrap_or(name),
            object.get("id").text(),
            kind(object),
            verb,
            course.map_or("", |course| course.get("id").text()),
        ];
        let origin = match statement.get("id").text() {
            // Withdrawing a statement is a program's doing.
            _ if verb == "voided" => "cli",
            id if !id.is_empty() && !self.seen.insert(FixedState::default().hash_one((id, cells))) => {
                "repeat"
            }
            _ => "",
        };
        cells.iter().chain([&origin]).try_for_each(|cell| row.push(cell.as_bytes()))
    }
}

fn first_of(texts: [&str; 2]) -> &str {
    if texts[0].is_empty() { texts[1] } else { texts[0] }
}

fn kind<'a>(activity: &'a Value<'_>) -> &'a str {
    last_word(activity.get("definition").get("type").text())
}

/// `answered` for `http://adlnet.gov/expapi/verbs/answered`.
fn last_word(iri: &str) -> &str {
    iri.trim_end_matches('/').rsplit(['/', '#']).next().unwrap_or_default()
}
