//! A course as files that read back as the same course.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use engagement_core::forum::Author;
use engagement_core::{Fact, Log};
use rayon::prelude::*;

use super::export::{roster_table, write_forum};
use super::table::{text_cell, write_rows};
use crate::course::Contents;
use crate::{CourseSource, Error, LogOptions, Output, RosterFile, course_file, read_text, write_table};

/// The first line of a copy's course file.
const MARK: &str = "# A copy under pseudonyms. Exact times can still identify a person.";
const FILES: [&str; 4] = ["log.csv", "roster.csv", "discussion.csv", "course.toml"];

pub(crate) fn write_copy(
    source: &CourseSource,
    course: &Contents,
    folder: &Path,
) -> Result<Vec<PathBuf>, Error> {
    let [log_file, roster_file, forum_file, course_file] = FILES;
    let is_copy = read_text(&folder.join(course_file), 1 << 20).is_ok_and(|text| text.starts_with(MARK));
    if let Some(path) = FILES.iter().map(|name| folder.join(name)).find(|path| !is_copy && path.exists()) {
        return Err(Error::invalid(
            &path,
            "is not from an earlier copy, and could be lost; choose an empty folder",
        ));
    }

    let mut output = Output::create(folder, source.files())?;
    let log = Some(log_file).filter(|_| !course.provenance.log_is_forum);
    log.iter().try_for_each(|name| output.file(name, |file| write_log(file, &course.log)))?;
    if let Some(roster) = &course.roster {
        output
            .file(roster_file, |file| write_table(file, &roster_table(roster).map_err(io::Error::other)?))?;
    }
    if let Some(forum) = &course.forum {
        // What people write gives them away in more ways than by name.
        let wordless = forum.clone().rewrite(Author::clone, |_| String::new());
        output.file(forum_file, |file| write_forum(file, &wordless))?;
    }
    let roster = course.roster.as_ref().map(|roster| {
        let pass_mark = source.roster.as_ref().and_then(|file| file.pass_mark);
        let file = RosterFile { file: roster_file.into(), pass_mark, ..RosterFile::default() };
        let grades = roster.members().iter().filter_map(|member| member.grade);
        // Those who were removed may have had the only grades below the pass mark.
        RosterFile { pass_mark: file.check_pass_mark(grades).ok().and(pass_mark), ..file }
    });
    // The rows have been chosen, even if they show the pages of several courses.
    let all = source.course.as_ref().map(|_| LogOptions::ALL_COURSES);
    let keys =
        course_file::compose(&course.settings, log, all, course.forum.as_ref().map(|_| forum_file), roster);
    output.file(course_file, |file| write!(file, "{MARK}\n{}", keys.map_err(io::Error::other)?))?;
    output.commit()
}

/// In Moodle's columns, whose Description can carry ids. Each fact is a row that is nobody's activity.
fn write_log(file: &mut dyn Write, log: &Log) -> io::Result<()> {
    enum What {
        Event(usize, u32),
        Fact(Fact),
    }
    let mut rows = Vec::with_capacity(log.len());
    for (who, (person, events)) in log.people().enumerate() {
        rows.extend(person.facts.iter().map(|&(time, fact)| (time, who, What::Fact(fact))));
        rows.extend(
            events.iter().map(|(time, activity, count)| (time, who, What::Event(activity.index(), count))),
        );
    }
    rows.par_sort_by_key(|&(time, ..)| time);

    let people: Vec<_> = log
        .people()
        .map(|(person, _)| (text_cell(&person.name), person.id.as_deref().unwrap_or("x")))
        .collect();
    let are_numbers = log
        .items()
        .iter()
        .filter_map(|item| item.id.as_ref())
        .all(|id| id.len() < 16 && id.parse::<u64>().is_ok_and(|id| id > 0));
    let describe = |activity: &engagement_core::Activity| {
        let item = &log.items()[activity.item];
        let module =
            item.id.as_ref().map(|id| if are_numbers { id.clone() } else { (activity.item + 1).to_string() });
        let is_plain = html_escape::decode_html_entities(&item.name) == item.name;
        let name = if is_plain { item.name.clone() } else { item.name.replace('&', "&amp;") };
        let cells = [&name, &activity.component, &activity.action].map(|text| text_cell(text)).join(",");
        (cells, module.map(|id| format!(" in the activity with course module id '{id}'")).unwrap_or_default())
    };
    let activities: Vec<_> = log.activities().iter().map(describe).collect();
    let has_counts = rows.iter().any(|(.., what)| matches!(what, What::Event(_, 2..)));
    let headings = "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin";
    writeln!(file, "\u{feff}{headings}{}", if has_counts { ",count" } else { "" })?;
    write_rows(file, rows.len(), |line, row| {
        let (time, who, what) = &rows[row];
        let (name, id) = &people[*who];
        write!(line, "{time},")?;
        match what {
            What::Event(activity, _) => {
                let (cells, place) = &activities[*activity];
                write!(line, "{name},-,{cells},The user with id '{id}' acted{place}.,web")
            }
            What::Fact(fact @ (Fact::Joined | Fact::Left)) => {
                let (action, verb) = match fact {
                    Fact::Joined => ("User enrolled in course", "enrolled"),
                    _ => ("User unenrolled from course", "unenrolled"),
                };
                write!(
                    line,
                    "-,{name},System,System,{action},The user with id '0' {verb} the user with id '{id}'.,cli"
                )
            }
            What::Fact(_) => write!(
                line,
                "{name},-,System,System,Course updated,The user with id '{id}' updated the course.,cli"
            ),
        }?;
        match what {
            _ if !has_counts => Ok(()),
            What::Event(_, count) => write!(line, ",{count}"),
            What::Fact(_) => write!(line, ",1"),
        }
    })
}
