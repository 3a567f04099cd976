//! The section on the quality of a cohort's data.

use engagement_report::{Cell, DataTable, Section, Tone, number};

use super::CohortReport;
use super::page::headings;
use crate::words::{count, quote_keys};

impl CohortReport {
    /// What to check, where every row went, and what was assumed.
    pub(crate) fn quality(&self, heading: &str) -> Section {
        let (notes, mut section) = (&self.notes, Section::new(heading));
        if !notes.warnings.is_empty() {
            section = section
                .subheading("Points to check")
                .list(notes.warnings.iter().map(|warning| quote_keys(warning)).collect());
        }

        let row = |what: &str, rows: u64, people: Option<usize>| {
            vec![
                Cell::text(what),
                Cell::number(rows as f64, 0),
                Cell::number(people.map_or(f64::NAN, |people| people as f64), 0),
            ]
        };
        let file = self
            .provenance
            .as_ref()
            .map(|provenance| format!(" from {}", provenance.log_file))
            .unwrap_or_default();
        let (read, scored) = (count(notes.rows, "row"), number(notes.rows_scored as f64, 0));
        section = section
            .subheading("Where every row went")
            .text(format!("Of {read} read{file}, the scores rest on {scored}."));
        if !notes.omissions.is_empty() {
            let left_out =
                notes.omissions.iter().map(|omission| row(&omission.reason, omission.rows, omission.people));
            section = section.table(left_out.fold(headings(["Left out", "Rows", "People"]), DataTable::row));
        }
        if !self.left_out.is_empty() {
            let people = self.left_out.iter().fold(headings(["Name", "Reason", "Rows"]), |table, person| {
                table.row(vec![
                    Cell::text(&person.name),
                    Cell::text(person.reason.to_string()),
                    Cell::number(person.events as f64, 0),
                ])
            });
            section =
                section.details(format!("The {} left out", count(self.left_out.len(), "account")), people);
        }
        if let Some(log) =
            self.provenance.as_ref().map(|provenance| &provenance.log).filter(|log| log.unreadable_rows > 0)
        {
            let lines = log.unreadable.iter().fold(headings(["Line", "Cause"]), |table, row| {
                table.row(vec![Cell::text(row.line.to_string()), Cell::text(&row.cause)])
            });
            let first = if log.unreadable.len() as u64 == log.unreadable_rows { "" } else { "first " };
            section = section
                .details(format!("The {first}{}", count(log.unreadable.len(), "unreadable row")), lines);
        }

        let settings = notes.assumptions.iter().fold(
            headings(["Setting", "Value", "Source", "Key in the course file"]),
            |table, found| {
                let source = if found.is_inferred {
                    Cell::badge("Inferred", Tone::Neutral)
                } else {
                    Cell::text("Given")
                };
                table.row(vec![
                    Cell::text(found.subject),
                    Cell::text(quote_keys(&found.value)),
                    source,
                    Cell::text(found.keys),
                ])
            },
        );
        if notes.assumptions.is_empty() {
            section
        } else {
            section.subheading("What the scores assume").table(settings)
        }
    }
}
