//! Walks through the XML files of a workbook, within the limits.

use std::io::{self, BufReader, Read};

use quick_xml::errors::IllFormedError;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::QName;
use quick_xml::{Error, Reader};
use zip::ZipArchive;

use crate::read::limits::{Allowance, Capped, DEEPEST, LONGEST_RECORD, long_record, refuse};
use crate::read::source::Counted;

const BLOCK: u64 = 64 << 10;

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
            visit(local(found.key), &found.value);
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
        let mut file = Capped(self.zip.by_name(name)?, self.allowance);
        walk(&mut file, visit)?;
        self.allowance = file.1;
        Ok(())
    }
}

/// Parses a block at a time, since the parser is much faster on text in memory than on a stream.
fn walk(mut file: impl Read, mut visit: impl FnMut(Xml<'_>) -> io::Result<()>) -> io::Result<()> {
    let (mut bytes, mut depth) = (Vec::new(), 0);
    while file.by_ref().take(BLOCK).read_to_end(&mut bytes)? > 0 {
        // A block may end inside a character.
        let text = match str::from_utf8(&bytes) {
            Err(cut) if cut.error_len().is_none() => str::from_utf8(&bytes[..cut.valid_up_to()]),
            whole => whole,
        };
        let used = walk_block(text.map_err(|_| malformed())?, &mut depth, &mut visit)?;
        bytes.drain(..used);
        if bytes.len() > LONGEST_RECORD {
            return Err(long_record());
        }
    }
    if depth == 0 && bytes.trim_ascii().is_empty() {
        Ok(())
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

/// Visits the events that are whole, and returns their length.
fn walk_block(
    text: &str,
    depth: &mut usize,
    visit: &mut impl FnMut(Xml<'_>) -> io::Result<()>,
) -> io::Result<usize> {
    let mut reader = Reader::from_str(text);
    // An element may have begun in an earlier block.
    (reader.config_mut().check_end_names, reader.config_mut().allow_unmatched_ends) = (false, true);
    loop {
        let used = text.len() - reader.get_ref().len();
        let event = match reader.read_event() {
            Ok(Event::Eof) | Err(Error::Syntax(_) | Error::IllFormed(IllFormedError::UnclosedReference)) => {
                return Ok(used);
            }
            Ok(Event::Text(_)) if reader.get_ref().is_empty() => return Ok(used),
            event => event.map_err(|_| malformed())?,
        };
        match event {
            Event::Start(_) if *depth == DEEPEST => {
                return Err(refuse(format!("nests over {DEEPEST} deep, which is the limit; save it as CSV")));
            }
            Event::Start(tag) => {
                *depth += 1;
                visit(Xml::Open(local(tag.name()), Attributes(&tag)))?;
            }
            Event::Empty(tag) => {
                visit(Xml::Open(local(tag.name()), Attributes(&tag)))?;
                visit(Xml::Close(local(tag.name())))?;
            }
            Event::End(tag) => {
                *depth = depth.checked_sub(1).ok_or_else(malformed)?;
                visit(Xml::Close(local(tag.name())))?;
            }
            Event::Text(text) => visit(Xml::Text(&text))?,
            Event::CData(text) => visit(Xml::Text(&text))?,
            Event::GeneralRef(name) => {
                visit(Xml::Text(&unescape(&format!("&{};", &*name)).map_err(io::Error::other)?))?;
            }
            _ => {}
        }
    }
}

/// A name without its namespace. Most have one letter, for which the library's search is slow.
#[inline]
fn local(QName(name): QName<'_>) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

fn malformed() -> io::Error {
    io::Error::other("its XML is malformed")
}

/// Adds to the text of a cell, which may come in any number of pieces.
pub(super) fn append(cell: &mut String, text: &str) -> io::Result<()> {
    cell.push_str(text);
    if cell.len() > LONGEST_RECORD { Err(long_record()) } else { Ok(()) }
}

#[test]
fn a_block_may_end_anywhere() {
    let part = "<x:c r='1'><v>é &amp; <![CDATA[<b>]]></v><!-- <v> --><e/></x:c>";
    for shift in 0..=part.len() {
        let (xml, mut seen) =
            (format!("<a{}>{part}</a>", " ".repeat(BLOCK as usize - 3 - shift)), String::new());
        let note = |found: Xml<'_>| {
            seen += &match found {
                Xml::Open(name, tag) => format!("({name}{}", tag.get("r")),
                Xml::Close(name) => format!("{name})"),
                Xml::Text(text) => text.into(),
            };
            Ok(())
        };
        assert!(walk(xml.as_bytes(), note).is_ok());
        assert_eq!(seen, "(a(c1(vé & <b>v)(ee)c)a)", "{shift}");
    }
}
