//! A whole report as one HTML file.

use std::{collections::BTreeSet, ops::Range};

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{Chart, Section};

/// Nothing may be fetched or sent.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
                      img-src data:; base-uri 'none'; form-action 'none'";

const STYLES: [&str; 3] = [include_str!("page.css"), include_str!("table.css"), include_str!("chart.css")];

/// A report: a title, headline figures, a table of contents and sections.
#[derive(Clone, Debug)]
#[must_use]
pub struct Page {
    title: String,
    subtitle: Option<String>,
    notices: Vec<String>,
    figures: Vec<(String, String)>,
    sections: Vec<Section>,
    /// The title of each part, and the index of its first section.
    parts: Vec<(String, usize)>,
    footer: Option<String>,
}

impl Page {
    /// A page with only a title.
    pub fn new(title: impl Into<String>) -> Self {
        let (subtitle, notices, figures, sections, parts, footer) = Default::default();
        Self { title: title.into(), subtitle, notices, figures, sections, parts, footer }
    }

    /// Sets the line under the title.
    pub fn subtitle(mut self, text: impl Into<String>) -> Self {
        self.subtitle = Some(text.into());
        self
    }

    /// Adds a banner near the top, for something the reader must not miss.
    pub fn notice(mut self, text: impl Into<String>) -> Self {
        self.notices.push(text.into());
        self
    }

    /// Adds to the row of headline numbers. The value is text, so it may carry a unit.
    pub fn figure(mut self, value: impl Into<String>, label: impl Into<String>) -> Self {
        self.figures.push((value.into(), label.into()));
        self
    }

    /// Adds a section. With two or more, the page has a table of contents.
    pub fn section(mut self, section: Section) -> Self {
        self.sections.push(section);
        self
    }

    /// Starts a part, to which the sections that follow belong.
    ///
    /// Its title is a heading above them, and begins their line in the table of contents.
    pub fn part(mut self, title: impl Into<String>) -> Self {
        self.parts.push((title.into(), self.sections.len()));
        self
    }

    /// Sets the small print at the end.
    pub fn footer(mut self, text: impl Into<String>) -> Self {
        self.footer = Some(text.into());
        self
    }

    /// Every chart on the page, in reading order.
    pub fn charts(&self) -> impl Iterator<Item = &Chart> {
        self.sections.iter().flat_map(|section| &section.charts)
    }

    /// The page as one file, with its styles, script and charts inside.
    pub fn to_html(&self) -> String {
        let scripts: BTreeSet<_> = self.charts().filter_map(Chart::script).collect();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    // Without an icon, a browser asks the server for one.
                    link rel="icon" href="data:,";
                    style { @for sheet in STYLES { (PreEscaped(sheet)) } }
                    script { (PreEscaped(include_str!("page.js"))) }
                    @for code in scripts { script { (PreEscaped(code)) } }
                }
                body {
                    header {
                        h1 { (self.title) }
                        @if let Some(text) = &self.subtitle { p.subtitle { (text) } }
                        @for text in &self.notices { p.notice role="note" { (text) } }
                        @if !self.figures.is_empty() {
                            dl.figures { @for (value, label) in &self.figures { div { dt { (label) } dd { (value) } } } }
                        }
                    }
                    @if self.sections.len() > 1 || self.parts.len() > 1 { (self.contents()) }
                    (self.body())
                    @if let Some(text) = &self.footer { footer { (text) } }
                }
            }
        };
        page.into_string()
    }

    fn contents(&self) -> Markup {
        let links = |range| html! { @for (id, section) in self.named(range) { a href={ "#" (id) } { (section.heading) } } };
        html! {
            nav aria-label="Contents" {
                (links(self.before_part(0)))
                @if !self.parts.is_empty() {
                    dl { @for (id, title, range) in self.parts() { div { dt { a href={ "#" (id) } { (title) } } dd { (links(range)) } } } }
                }
            }
        }
    }

    fn body(&self) -> Markup {
        html! {
            main {
                @for (id, section) in self.named(self.before_part(0)) { (section.render(&id, false)) }
                @for (id, title, range) in self.parts() {
                    section.part id=(id) {
                        h2 { (title) }
                        @for (id, section) in self.named(range) { (section.render(&id, true)) }
                    }
                }
            }
        }
    }

    /// The sections before part `index`, which is all of them if there is no such part.
    fn before_part(&self, index: usize) -> Range<usize> {
        0..self.parts.get(index).map_or(self.sections.len(), |(_, first)| *first)
    }

    /// The id, the title and the sections of each part.
    fn parts(&self) -> impl Iterator<Item = (String, &str, Range<usize>)> {
        (1..).zip(&self.parts).map(|(place, (title, first))| {
            (format!("part-{place}"), title.as_str(), *first..self.before_part(place).end)
        })
    }

    /// The sections in `range`, with their ids.
    fn named(&self, range: Range<usize>) -> impl Iterator<Item = (String, &Section)> {
        range.map(|index| (format!("section-{}", index + 1), &self.sections[index]))
    }
}
