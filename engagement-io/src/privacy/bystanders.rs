//! The names and ids in a log's rows that the log itself does not keep: those of people who are only acted on, or
//! whose rows are all left out. They too may stand in a title or a post.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use engagement_core::Progress;
use foldhash::HashSet;
use memchr::memmem::Finder;

use crate::number::is_missing;
use crate::read::{Chunk, Decoder, Records, Sheet};
use crate::{Error, ErrorKind, Field};

#[derive(Default)]
pub(super) struct Bystanders {
    pub names: BTreeSet<String>,
    pub ids: BTreeSet<String>,
}

impl Bystanders {
    /// Takes a second pass over a log.
    pub(super) fn read(
        &mut self,
        path: &Path,
        columns: &BTreeMap<Field, String>,
        progress: Progress<'_>,
    ) -> Result<(), Error> {
        // A pipe cannot be read again.
        if !path.is_file() && !path.is_dir() {
            return Err(Error::invalid(
                path,
                "must be read twice to find every name in it; save it as a file first",
            ));
        }
        let headings = || columns.values();
        let mut sheet =
            Sheet::open(path, |header| headings().filter_map(|name| header.find(&[name])).count())?;
        let [student, affected, id, real_id, description] =
            [Field::Student, Field::Affected, Field::StudentId, Field::RealUser, Field::Description]
                .map(|field| columns.get(&field).and_then(|name| sheet.header.find(&[name])));

        let (mut names, mut ids) = (HashSet::<Box<[u8]>>::default(), HashSet::<Box<[u8]>>::default());
        let note =
            |seen: &mut HashSet<Box<[u8]>>, cell: &[u8]| _ = seen.contains(cell) || seen.insert(cell.into());
        let (mut chunk, mut records) = (Chunk::default(), Records::new(sheet.header.separator));
        let user = Finder::new("ser with ");
        while sheet.chunks.next(&mut chunk).map_err(|cause| Error::reading(path, &cause))?.is_some() {
            let (done, total) = sheet.chunks.progress();
            progress
                .report("Finding every name", done, total)
                .map_err(|cause| Error::new(ErrorKind::Cancelled, path, cause))?;
            while let Some(record) = records.next(&chunk) {
                // In a row with cells missing or to spare, these may be a title or a date.
                if record.len() != sheet.header.names.len() {
                    continue;
                }
                student.iter().chain(&affected).for_each(|&column| note(&mut names, record.cell(column)));
                id.iter().chain(&real_id).for_each(|&column| note(&mut ids, record.cell(column)));
                let sentence = description.map_or(&[][..], |column| record.cell(column));
                user.find_iter(sentence)
                    .filter_map(|at| id_after(&sentence[at..]))
                    .for_each(|id| note(&mut ids, id));
            }
            records.rewind();
        }
        let decoder = Decoder::of(names.iter().map(|name| &**name));
        let is_given = |cell: &String| !is_missing(cell);
        self.names.extend(names.iter().map(|name| decoder.text(name)).filter(is_given));
        self.ids.extend(ids.iter().map(|id| decoder.text(id)).filter(is_given));
        Ok(())
    }
}

/// The number in `user with the id '7'`.
fn id_after(text: &[u8]) -> Option<&[u8]> {
    let rest = &text[text.iter().take("ser with the id '7".len()).position(u8::is_ascii_digit)?..];
    rest.split(|byte| !byte.is_ascii_digit()).next()
}
