//! The study as CSV tables.

use std::path::Path;

use engagement_core::{Table, TableError};
use engagement_io::Output;
use engagement_text::Indices;

use super::{Comparison, Discussion, Standing};
use crate::Error;
use crate::rows::Rows;

impl Discussion {
    /// A row for each participant, with their counts and every index: `participants.csv`.
    ///
    /// # Errors
    ///
    /// If [`indices`](Self::indices) was changed so that a name repeats.
    pub fn table(&self) -> Result<Table, Error> {
        let rows = Rows::new(&self.participants)
            .text("student", |person| &person.name)
            .text("role", |person| person.role.name())
            .number("enrolled", |person| person.is_enrolled)
            .text("standing", |person| person.standing.map_or("", Standing::name))
            .number("posts", |person| person.posts)
            .number("new_threads", |person| person.new_threads)
            .number("replies_given", |person| person.replies_given)
            .number("replies_received", |person| person.replies_received);
        let others = self
            .indices
            .iter()
            .enumerate()
            .filter(|(_, index)| !["posts", "new_threads"].contains(&&*index.name));
        Ok(others
            .fold(rows, |rows, (at, index)| rows.optional(&index.name, |person| *person.values.get(at)?))
            .table?)
    }

    fn weekly(&self) -> Result<Table, TableError> {
        let active = super::indices::by_participant(&self.weeks, self.participants.len());
        let scored = self.participants.iter().zip(active).filter(|(person, _)| person.role.is_scored());
        let rows = scored
            .flat_map(|(person, weeks)| weeks.into_iter().map(move |(week, found)| (person, week, found)));
        let rows = Rows::new(rows).text("student", |row| &row.0.name).number("week", |row| row.1 + 1);
        Indices::NAMES
            .into_iter()
            .enumerate()
            .fold(rows, |rows, (at, name)| rows.number(name, |row| row.2.values()[at]))
            .table
    }

    pub(super) fn write_tables(&self, output: &mut Output, folder: &Path) -> Result<(), Error> {
        let uses = self
            .keywords
            .iter()
            .flat_map(|keyword| (1_u32..).zip(&keyword.weekly).map(move |week| (keyword, week)));
        let keywords = Rows::new(uses.filter(|(_, (_, uses))| **uses > 0))
            .text("keyword", |(keyword, _)| &keyword.word)
            .number("week", |(_, (week, _))| *week)
            .number("count", |(_, (_, uses))| **uses);
        let unanswered = Rows::new(&self.unanswered)
            .text("thread", |question| &question.thread)
            .text("subject", |question| question.subject.as_deref().unwrap_or(""))
            .text("student", |question| question.author.as_deref().unwrap_or(""))
            .time("time", |question| Some(question.time))
            .number("follow_up", |question| question.is_follow_up);
        let links = Rows::new(&self.links)
            .text("from", |link| &self.participants[link.from].name)
            .text("to", |link| &self.participants[link.to].name)
            .number("weight", |link| link.weight)
            .number("replies", |link| link.replies);
        output.table(folder.join("participants.csv"), &self.table()?)?;
        output.table(folder.join("participant_weeks.csv"), &self.weekly()?)?;
        for (name, table) in [
            ("keywords.csv", keywords.table),
            ("unanswered.csv", unanswered.table),
            ("links.csv", links.table),
        ] {
            output.table(folder.join(name), &table?)?;
        }
        Ok(())
    }
}

pub(super) fn comparisons(comparisons: &[Comparison]) -> Result<Table, TableError> {
    Rows::new(comparisons.iter().flat_map(|pair| pair.differences.iter().map(move |found| (pair, found))))
        .text("first", |row| &row.0.cohorts[0])
        .text("second", |row| &row.0.cohorts[1])
        .text("index", |row| &row.1.index)
        .number("first_mean", |row| row.1.means[0])
        .number("first_sd", |row| row.1.sds[0])
        .number("second_mean", |row| row.1.means[1])
        .number("second_sd", |row| row.1.sds[1])
        .text("test", |row| row.1.test.name())
        .number("statistic", |row| row.1.statistic)
        .number("second_higher", |row| row.1.second_higher)
        .number("p_value", |row| row.1.p_value)
        .number("adjusted_p_value", |row| row.1.adjusted_p_value)
        .table
}
