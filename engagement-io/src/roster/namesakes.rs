//! People whom a roster that has only names cannot tell apart.

use engagement_core::Member;
use foldhash::HashMap;

use super::Content;

/// Makes the rows of people who share a name, but not an e-mail address or a number, alike. Returns those rows.
pub(super) fn merge(members: &mut [Member]) -> Vec<usize> {
    fn agreed<T: PartialEq>(mut values: impl Iterator<Item = Option<T>>) -> Option<T> {
        values.next()?.filter(|first| values.all(|value| value.as_ref() == Some(first)))
    }
    let mut by_name = HashMap::<String, Vec<usize>>::default();
    members
        .iter()
        .enumerate()
        .for_each(|(row, member)| by_name.entry(member.student.clone()).or_default().push(row));
    let mut merged_rows = Vec::new();
    for (student, rows) in by_name.into_iter().filter(|(_, rows)| rows.len() > 1) {
        let (all, mut are_several) = (|| rows.iter().map(|&row| &members[row]), false);
        let mut attributes = members[rows[0]].attributes.clone();
        for (heading, value) in &mut attributes {
            let values = || all().map(|member| member.attributes[heading].as_str());
            if values().any(|other| other != value) {
                let is_id = Content::of(heading) == Some(Content::Id);
                are_several |= is_id;
                *value = if is_id {
                    values().take(100).collect::<Vec<_>>().join(Content::JOINT)
                } else {
                    String::new()
                };
            }
        }
        let merged = Member {
            student,
            role: agreed(all().map(|member| member.role)),
            joined: agreed(all().map(|member| member.joined)),
            left: agreed(all().map(|member| member.left)),
            grade: agreed(all().map(|member| member.grade)),
            at_risk: agreed(all().map(|member| member.at_risk)),
            attributes,
        };
        if are_several {
            rows.iter().for_each(|&row| members[row] = merged.clone());
            merged_rows.extend(rows);
        }
    }
    merged_rows.sort_unstable();
    merged_rows
}
