//! No bytes make a reader panic or hang, and every row of a log is accounted for.

#![no_main]

use std::io::{Cursor, Write};

use engagement_core::{Progress, date};
use engagement_io::{LogOptions, read_logs, read_table};

const BOOK: &str = "<w><sheet id='1'/></w>";
const PARTS: &str = "<r><Relationship Id='1' Type='/worksheet' Target='1'/><Relationship Type='/styles' Target='1'/>\
                     <Relationship Type='/sharedStrings' Target='1'/></r>";

/// A zip file's checksums would turn nearly every changed input away, so XML is put into a workbook here.
fn file(bytes: &[u8]) -> Vec<u8> {
    let parts: &[(&str, &[u8])] = match bytes {
        [b'<', ..] if bytes.windows(9).any(|word| word == b"table-row") => &[("content.xml", bytes)],
        [b'<', ..] => &[
            ("xl/workbook.xml", BOOK.as_bytes()),
            ("xl/_rels/workbook.xml.rels", PARTS.as_bytes()),
            ("xl/1", bytes),
        ],
        _ => return bytes.to_vec(),
    };
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in parts {
        zip.start_file(name, stored).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = tempfile::NamedTempFile::new().unwrap();
    input.write_all(&file(bytes)).unwrap();
    let path = input.path();
    let options = LogOptions { start: Some(date(2024, 1, 8)), ..LogOptions::default() };
    _ = read_table(path, &["time"]);
    if let Ok((log, summary)) = read_logs(&[path], &options, Progress::NONE) {
        assert_eq!(summary.events, log.len() as u64 + summary.skipped.values().sum::<u64>());
        let (twice, _) = read_logs(&[path, path], &options, Progress::NONE).unwrap();
        assert_eq!(twice.len(), log.len());
    }
});
