//! Reads a language resource line by line.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;

use crate::Error;

/// The most bytes in a line, far above any sentence's.
const LONGEST_LINE: u64 = 1 << 24;

/// What is wrong with a file, and on which line.
pub(super) type Fault = (usize, String);

/// Opens a file, or says why it could not and gives `remedy`.
pub(super) fn open(path: &Path, remedy: &str) -> Result<File, Error> {
    File::open(path)
        .map_err(|cause| Error::Data(format!("cannot open {}: {cause}; {remedy}", path.display())))
}

/// The message for a fault in the file called `name`.
pub(super) fn blame(name: impl std::fmt::Display, (line, problem): Fault, remedy: &str) -> Error {
    Error::Data(format!("{name}, line {line}: {problem}; {remedy}"))
}

/// Hands each line to `take`, with its number and without the spaces at its end.
pub(super) fn each_line(
    source: impl Read,
    mut take: impl FnMut(usize, &str) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let (mut source, mut line) = (BufReader::new(DecodeReaderBytes::new(source)), String::new());
    for number in 1.. {
        line.clear();
        match source.by_ref().take(LONGEST_LINE).read_line(&mut line) {
            Ok(0) => break,
            Ok(bytes) if bytes as u64 == LONGEST_LINE => {
                return Err((number, "it is over 16 MB long".into()));
            }
            // Files that were joined have a byte-order mark in the middle.
            Ok(_) => take(number, line.trim_start_matches('\u{feff}').trim_end())?,
            Err(cause) => return Err((number, cause.to_string())),
        }
    }
    Ok(())
}
