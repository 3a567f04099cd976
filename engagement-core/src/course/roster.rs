//! Who is meant to be in the course, and how they did.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt};
use jiff::civil::Date;

use crate::Error;

/// What someone is in a course.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// They are scored.
    Student,
    /// They teach, and are not scored.
    Staff,
    /// They run the site, or are no person at all. They are not scored.
    Administrator,
}

/// One row of a [`Roster`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    /// Their name or user id in the log, or `Name (id)`.
    pub student: String,
    /// Their role. Without one, their events decide.
    pub role: Option<Role>,
    /// The day on which they enrolled.
    pub joined: Option<Date>,
    /// The day on which they left.
    pub left: Option<Date>,
    /// Their final grade.
    pub grade: Option<f64>,
    /// Whether they failed or withdrew.
    pub at_risk: Option<bool>,
    /// Anything else, for audits. No metric reads it.
    pub attributes: BTreeMap<String, String>,
}

/// A list of the people in a course. Those who never click get a row in every result too.
#[derive(Clone, Debug, PartialEq)]
pub struct Roster {
    members: Vec<Member>,
    is_enrolment_list: bool,
}

impl Roster {
    /// The whole class: other people in the log are left out.
    ///
    /// # Errors
    ///
    /// If one student has two different rows. A row that repeats another exactly is only dropped.
    pub fn enrolment_list(members: Vec<Member>) -> Result<Self, Error> {
        Ok(Self { is_enrolment_list: true, ..Self::gradebook(members)? })
    }

    /// A list that adds to the students in the log, and removes nobody.
    ///
    /// # Errors
    ///
    /// Those of [`enrolment_list`](Self::enrolment_list).
    pub fn gradebook(members: Vec<Member>) -> Result<Self, Error> {
        let (mut first_row, mut kept) = (HashMap::new(), Vec::new());
        for (row, member) in members.iter().enumerate() {
            let first = *first_row.entry(member.student.as_str()).or_insert(row);
            if first == row {
                kept.push(member.clone());
            } else if members[first] != *member {
                return Err(Error::RepeatedMember { student: member.student.clone(), rows: (first, row) });
            }
        }
        Ok(Self { members: kept, is_enrolment_list: false })
    }

    /// Its rows.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Whether it is the whole class.
    pub fn is_enrolment_list(&self) -> bool {
        self.is_enrolment_list
    }
}
