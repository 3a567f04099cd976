//! A course as the files that a user would have: a Moodle log, a forum export, a roster and a course file.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use engagement_core::forum::Forum;
use engagement_core::{Course, Date, DateTime, Factor, Log, Member, Role, Roster, Table, TableError};
use rayon::prelude::*;

use super::table::{text_cell, write_rows};
use crate::privacy::bare;
use crate::{Error, Output, RosterFile, course_file, write_table};

/// Writes `log.csv` as Moodle 4 would, `discussion.csv` if there is a forum, `roster.csv` if there is a roster, and
/// `course.toml`, into a folder of the output. `comment` heads the course file.
///
/// An event becomes as many rows as it has clicks. [`Fact`](engagement_core::Fact)s are not written.
///
/// # Errors
///
/// Those of [`Output::file`].
pub fn export_course(
    output: &mut Output,
    folder: &Path,
    course: &Course,
    comment: &str,
) -> Result<(), Error> {
    output.file(folder.join("log.csv"), |file| write_log(file, course.log()))?;
    if let Some(forum) = course.forum() {
        output.file(folder.join("discussion.csv"), |file| write_forum(file, forum))?;
    }
    if let Some(roster) = course.roster() {
        output.file(folder.join("roster.csv"), |file| {
            write_table(file, &roster_table(roster).map_err(io::Error::other)?)
        })?;
    }
    output.file(folder.join("course.toml"), |file| {
        let (forum, roster) = (course.forum().map(|_| "discussion.csv"), course.roster());
        let roster = roster.map(|_| RosterFile::new("roster.csv"));
        let keys = course_file::compose(course.settings(), Some("log.csv"), None, forum, roster);
        comment.lines().try_for_each(|line| writeln!(file, "# {line}"))?;
        file.write_all(keys.map_err(io::Error::other)?.as_bytes())
    })
}

fn write_log(file: &mut dyn Write, log: &Log) -> io::Result<()> {
    let mut rows = Vec::with_capacity(log.len());
    for (person, (_, events)) in (0_u32..).zip(log.people()) {
        rows.extend(
            events
                .iter()
                .flat_map(|(time, what, clicks)| std::iter::repeat_n((time, person, what), clicks as usize)),
        );
    }
    rows.par_sort_by_key(|&(time, ..)| time);

    let people: Vec<_> =
        log.people().map(|(person, _)| (text_cell(&person.name), safe_id(person.id.as_deref()))).collect();
    let describe = |activity: &engagement_core::Activity| {
        let item = &log.items()[activity.item];
        let place = item.id.as_deref().map_or("the course".into(), |id| {
            format!("the activity with course module id '{}'", safe_id(Some(id)))
        });
        ([&item.name, &activity.component, &activity.action].map(|text| text_cell(text)).join(","), place)
    };
    let activities: Vec<_> = log.activities().iter().map(describe).collect();
    writeln!(
        file,
        "\u{feff}Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address"
    )?;
    write_rows(file, rows.len(), |line, row| {
        let (time, person, activity) = rows[rows.len() - 1 - row];
        let (time, (name, id), (what, place)) =
            (DateTime::from(time), &people[person as usize], &activities[activity.index()]);
        let time = time.strftime("%-d/%m/%y, %H:%M:%S");
        write!(
            line,
            "\"{time}\",{name},-,{what},The user with id '{id}' acted in {place}.,web,192.0.2.{}",
            person % 250
        )
    })
}

/// With Moodle's defaults: messages in HTML, and Unix times, which are those of the wall clock in UTC.
pub(super) fn write_forum(file: &mut dyn Write, forum: &Forum) -> io::Result<()> {
    writeln!(
        file,
        "\u{feff}id,discussion,parent,userid,userfullname,created,subject,message,messageformat,privatereplyto"
    )?;
    let posts = forum.posts();
    write_rows(&mut *file, posts.len(), |line, row| {
        let (post, thread) = (&posts[row], &forum.threads()[posts[row].thread]);
        // No post has the id -1, so a reply whose parent is missing does not come back as an opening post.
        let no_parent = if thread.opening == Some(row) { "0" } else { "-1" };
        let parent = post.parent.map_or(no_parent.into(), |parent| text_cell(&posts[parent].id));
        let author = post.author.map(|author| &forum.authors()[author]);
        let (user, name) =
            author.map_or(("0", ""), |author| (author.id.as_deref().unwrap_or(""), &author.name));
        let subject = match thread.opening.filter(|&opening| opening != row && post.subject.is_empty()) {
            Some(opening) => format!("Re: {}", posts[opening].subject),
            None => post.subject.clone(),
        };
        let message = html_escape::encode_text(&post.text).replace("\n\n", "</p><p>").replace('\n', "<br>");
        let [id, thread, user, name, subject, message] =
            [&post.id, &thread.id, user, name, &subject, &format!("<p>{message}</p>")]
                .map(|text| text_cell(text).to_string());
        write!(line, "{id},{thread},{parent},{user},{name},{},{subject},{message},1,0", post.time.seconds())
    })?;
    for thread in forum.threads() {
        for &(time, post) in &thread.private_replies {
            let [thread, parent] = [&thread.id, &posts[post].id].map(|id| text_cell(id));
            writeln!(file, ",{thread},{parent},0,,{},,,1,-1", time.seconds())?;
        }
    }
    Ok(())
}

/// Moodle's ids are numbers, and anonymised logs put `x` for them.
fn safe_id(id: Option<&str>) -> &str {
    id.filter(|id| id.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or("x")
}

pub(super) fn roster_table(roster: &Roster) -> Result<Table, TableError> {
    let members = roster.members();
    let text = |cell: &dyn Fn(&Member) -> Option<String>| -> Factor {
        members.iter().map(cell).collect::<Vec<_>>().iter().map(Option::as_deref).collect()
    };
    let number = |cell: fn(&Member) -> Option<f64>| -> Vec<f64> {
        members.iter().map(|member| cell(member).unwrap_or(f64::NAN)).collect()
    };
    let mut table = Table::new().with("student", text(&|member| Some(member.student.clone())))?;
    if roster.is_enrolment_list() {
        let role = |role: Role| format!("{role:?}").to_lowercase();
        table = table
            .with("role", text(&|member| member.role.map(role)))?
            .with("joined", text(&|member| member.joined.as_ref().map(Date::to_string)))?
            .with("left", text(&|member| member.left.as_ref().map(Date::to_string)))?;
    }
    table = table
        .with("grade", number(|member| member.grade))?
        .with("at_risk", number(|member| member.at_risk.map(f64::from)))?;
    let attributes: BTreeSet<&String> = members.iter().flat_map(|member| member.attributes.keys()).collect();
    // A column `Grade` that the course file passed over must not be taken for the grade when this is read.
    let is_ours = |name: &str| ["student", "grade"].contains(&bare(name).as_str());
    attributes.into_iter().try_fold(table, |table, name| {
        let heading = if is_ours(name) { format!("Other {name}") } else { name.clone() };
        table.with(heading, text(&|member| member.attributes.get(name).cloned()))
    })
}
