//! Where the cells of a log's rows are, and what can be wrong with a row.

use std::ops::RangeInclusive;

use engagement_core::Date;
use jiff::tz::TimeZone;

use super::LogOptions;
use super::columns::{Columns, Field, LogFormat};
use crate::error::quote;
use crate::read::{Header, Record};

/// The cells that together say what was done.
pub(super) const WHAT: [Field; 6] =
    [Field::Item, Field::ItemId, Field::Component, Field::Action, Field::Target, Field::Course];

/// The columns, in the form that is quickest to use. A missing one is past the end of every row, and so empty.
pub(super) struct Layout {
    pub format: LogFormat,
    pub separator: u8,
    pub time: usize,
    pub date: usize,
    pub student: usize,
    pub student_id: Option<usize>,
    pub real_user: usize,
    pub affected: usize,
    pub description: usize,
    pub origin: usize,
    pub count: Option<usize>,
    /// The course and its presentation.
    pub course: Option<[usize; 2]>,
    pub what: [usize; WHAT.len()],
    /// The columns of `what` and the presentation, with neighbours joined, so that they usually make one key with no copying.
    pub what_spans: Vec<RangeInclusive<usize>>,
    /// A row may lack its last cells, but none of those that say who did what, and when.
    pub widths: RangeInclusive<usize>,
    /// A readable row with fewer cells has been cut short.
    pub whole: usize,
    /// The columns up to the last that has a heading.
    pub headed: usize,
    /// All the columns that are read.
    #[cfg(feature = "parquet")]
    pub used: Vec<usize>,
    pub zone: TimeZone,
    pub start: Option<Date>,
    /// The one course whose rows are kept.
    pub only: Option<String>,
}

impl Layout {
    pub(super) fn new(columns: &Columns, header: &Header, options: &LogOptions) -> Self {
        const MISSING: usize = u32::MAX as usize >> 1;
        let column = |field| columns.get(field).unwrap_or(MISSING);
        let mut present: Vec<usize> =
            WHAT.into_iter().chain([Field::Presentation]).filter_map(|field| columns.get(field)).collect();
        present.sort_unstable();
        let optional = [Field::Affected, Field::RealUser, Field::Origin];
        let needed = columns.found.iter().filter(|(field, _)| !optional.contains(field));
        let course = [Field::Course, Field::Presentation].map(column);
        Self {
            format: columns.format,
            separator: header.separator,
            time: column(Field::Time),
            date: column(Field::Date),
            student: column(Field::Student),
            student_id: columns.get(Field::StudentId),
            real_user: column(Field::RealUser),
            affected: column(Field::Affected),
            description: column(Field::Description),
            origin: column(Field::Origin),
            count: columns.get(Field::Count),
            course: (course != [MISSING; 2]).then_some(course),
            what: WHAT.map(column),
            what_spans: present.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..=run[run.len() - 1]).collect(),
            widths: needed.map(|(_, column)| column + 1).max().unwrap_or(0)..=header.names.len(),
            whole: columns.get(Field::Origin).map_or(0, |origin| origin + 1),
            headed: header.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1),
            #[cfg(feature = "parquet")]
            used: columns.found.values().copied().collect(),
            zone: options.time_zone.clone().unwrap_or(TimeZone::UTC),
            start: options.start,
            only: options.course.clone().filter(|course| course != LogOptions::ALL_COURSES),
        }
    }
}

/// Why a row cannot be read.
#[derive(Clone, Copy)]
pub(super) enum Fault {
    Quote,
    Width,
    Time,
    Count,
}

impl Fault {
    pub(super) fn describe(self, layout: &Layout, record: Record<'_>) -> String {
        let time = || quote(record.cell(layout.time));
        match self {
            Self::Quote => "a quote is opened and never closed".into(),
            Self::Width => {
                format!("the header has {} cells, but this row has {}", layout.widths.end(), record.len())
            }
            Self::Time if layout.format == LogFormat::Oulad => {
                format!("{} is not a number of days from a known start", time())
            }
            Self::Time => format!("{} is not a date and time, such as 2024-09-30 14:05", time()),
            Self::Count => format!(
                "the count {} is not a whole number",
                quote(layout.count.map_or(&[][..], |column| record.cell(column)))
            ),
        }
    }
}
