//! Walks through the XML files of a workbook, within the limits.

use std::io::{self, BufRead, BufReader};
use std::sync::Arc;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::read::limits::{Allowance, Capped, DEEPEST, LONGEST_RECORD, long_record, refuse};
use crate::read::source::Counted;

/// Names are without their namespaces. An empty element is opened and closed.
pub(super) enum Xml<'a> {
    Open(&'a str, Attributes<'a>),
    Close(&'a str),
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub(super) struct Attributes<'a>(&'a BytesStart<'a>);

impl Attributes<'_> {
    /// Each name, and its value as it is written.
    pub(super) fn each(self, mut visit: impl FnMut(&str, &str)) {
        for found in self.0.attributes().with_checks(false).map_while(Result::ok) {
            visit(found.key.local_name().as_ref(), &found.value);
        }
    }

    /// An attribute's value, which is empty if there is none.
    pub(super) fn get(self, wanted: &str) -> String {
        let mut found = String::new();
        self.each(|name, value| {
            if name == wanted {
                found = unescape(value).unwrap_or_default().into_owned();
            }
        });
        found
    }
}

pub(super) struct Package {
    zip: ZipArchive<BufReader<Counted>>,
    allowance: Allowance,
}

impl Package {
    pub(super) fn open(file: Counted, allowance: Allowance) -> io::Result<Self> {
        let zip = ZipArchive::new(BufReader::new(file))?;
        // The stated sizes make for a quick refusal. They may lie, so the bytes are counted too.
        { allowance }.spend(zip.decompressed_size().map_or(0, |size| size.try_into().unwrap_or(u64::MAX)))?;
        Ok(Self { zip, allowance })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(name).is_some()
    }

    pub(super) fn walk(
        &mut self,
        name: &str,
        visit: impl FnMut(Xml<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut file = BufReader::with_capacity(64 << 10, Capped(self.zip.by_name(name)?, self.allowance));
        walk(&mut file, visit)?;
        self.allowance = file.get_ref().1;
        Ok(())
    }
}

fn walk(file: impl BufRead, mut visit: impl FnMut(Xml<'_>) -> io::Result<()>) -> io::Result<()> {
    let (mut reader, mut buffer, mut depth) = (Reader::from_reader(file.take(0)), Vec::new(), 0);
    reader.config_mut().expand_empty_elements = true;
    loop {
        buffer.clear();
        reader.get_mut().set_limit(LONGEST_RECORD as u64);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(long_record());
        }
        let cause = |error| match error {
            quick_xml::Error::Io(cause) => {
                Arc::into_inner(cause).unwrap_or_else(|| io::ErrorKind::Other.into())
            }
            _ => io::Error::other("its XML is malformed"),
        };
        match event.map_err(cause)? {
            Event::Start(_) if depth == DEEPEST => {
                return Err(refuse(format!("nests over {DEEPEST} deep, which is the limit; save it as CSV")));
            }
            Event::Start(tag) => {
                depth += 1;
                visit(Xml::Open(tag.local_name().as_ref(), Attributes(&tag)))?;
            }
            Event::End(tag) => {
                depth -= 1;
                visit(Xml::Close(tag.local_name().as_ref()))?;
            }
            Event::Text(text) => visit(Xml::Text(&text))?,
            Event::CData(text) => visit(Xml::Text(&text))?,
            Event::GeneralRef(name) => {
                visit(Xml::Text(&unescape(&format!("&{};", &*name)).map_err(io::Error::other)?))?;
            }
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => return Err(io::ErrorKind::UnexpectedEof.into()),
            _ => {}
        }
    }
}

/// Adds to the text of a cell, which may come in any number of pieces.
pub(super) fn append(cell: &mut String, text: &str) -> io::Result<()> {
    cell.push_str(text);
    if cell.len() > LONGEST_RECORD { Err(long_record()) } else { Ok(()) }
}
