//! An SVG document that grows downwards as things are drawn on it.
//!
//! It uses no ids, since a page holds many charts and they would clash.

use std::ops::Range;

use maud::{Markup, PreEscaped, html};

use crate::{
    format::count,
    text::{ems, wrap},
};

pub(super) const INK: &str = "#1c2530";
pub(super) const SOFT: &str = "#56616e";
pub(super) const BASELINE: &str = "#8993a0";
pub(super) const GRID: &str = "#e4e8ec";
pub(super) const BLUE: &str = "#0072b2";
pub(super) const TINT: &str = "#cce3f0";

/// The size of all text but the title.
pub(super) const FONT: f64 = 13.0;
/// The distance between lines of text.
pub(super) const LINE: f64 = 18.0;
const FAMILY: &str = "-apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif";

/// An x and a y.
pub(super) type Point = (f64, f64);

/// Rounds a coordinate to a tenth of a pixel, which keeps files small.
pub(super) fn px(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// The point `radius` from `centre`, at this share of a turn clockwise from the top.
pub(super) fn around(centre: Point, radius: f64, turn: f64) -> Point {
    let (sin, cos) = (turn * std::f64::consts::TAU).sin_cos();
    (centre.0 + radius * sin, centre.1 - radius * cos)
}

/// The width of `text` in pixels.
pub(super) fn width_of(text: &str) -> f64 {
    ems(text) * FONT
}

/// The width of the widest text in pixels.
pub(super) fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    texts.into_iter().map(|text| width_of(text)).fold(0.0, f64::max)
}

/// Which part of a text sits at its x.
#[derive(Clone, Copy, Debug)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Debug)]
pub(super) struct Canvas {
    pub width: f64,
    /// Where the free space starts.
    pub y: f64,
    body: String,
}

impl Canvas {
    pub(super) fn new(width: f64) -> Self {
        Self { width, y: 0.0, body: String::new() }
    }

    pub(super) fn is_narrow(&self) -> bool {
        self.width < super::WIDE
    }

    pub(super) fn push(&mut self, markup: Markup) {
        self.body.push_str(&markup.0);
    }

    /// Returns what `draw` adds, for the caller to wrap. The space that it takes stays taken.
    pub(super) fn apart(&mut self, draw: impl FnOnce(&mut Self)) -> Markup {
        let mut inner = Self { body: String::new(), ..*self };
        draw(&mut inner);
        self.y = inner.y;
        PreEscaped(inner.body)
    }

    /// Everything that `draw` adds takes `colour`, unless it has its own.
    pub(super) fn coloured(&mut self, colour: &str, draw: impl FnOnce(&mut Self)) {
        let inner = self.apart(draw);
        self.push(html! { g fill=(colour) { (inner) } });
    }

    /// The text that `draw` adds is dark with a white edge, so that it can be read on top of marks.
    pub(super) fn haloed(&mut self, draw: impl FnOnce(&mut Self)) {
        let inner = self.apart(draw);
        self.push(html! {
            g fill=(INK) stroke="#fff" stroke-width="3.5" stroke-linejoin="round" paint-order="stroke" { (inner) }
        });
    }

    /// Says so if only the first `shown` of `total` things are drawn.
    pub(super) fn cut(&mut self, shown: usize, total: usize, things: &str) {
        if shown < total {
            self.caption(&format!("Shows the first {} of {} {things}.", count(shown), count(total)));
        }
    }

    /// One line of text, whose middle is at height `y`.
    pub(super) fn text(&mut self, (x, y): Point, anchor: Anchor, text: &str) {
        let anchor = match anchor {
            Anchor::Start => None,
            Anchor::Middle => Some("middle"),
            Anchor::End => Some("end"),
        };
        self.push(html! { text x=(px(x)) y=(px(y + FONT * 0.35)) text-anchor=[anchor] { (text) } });
    }

    /// Text centred on `x`, or as near as the edges allow.
    pub(super) fn centred(&mut self, (x, y): Point, text: &str) {
        let half = width_of(text) / 2.0;
        self.text((x.max(half).min(self.width - half), y), Anchor::Middle, text);
    }

    /// From where to where a callout at `x` reaches.
    pub(super) fn patch(&self, x: f64, text: &str) -> Range<f64> {
        let width = width_of(text) + 6.0;
        let left = (x - width / 2.0).min(self.width - width).max(0.0);
        left..left + width
    }

    /// Dark text on a white patch, which can be read on top of marks.
    pub(super) fn callout(&mut self, (x, y): Point, text: &str) {
        let Range { start, end } = self.patch(x, text);
        self.rect((start, y - 8.0), (end - start, 16.0), "#fff");
        self.coloured(INK, |canvas| canvas.text((start.midpoint(end), y), Anchor::Middle, text));
    }

    pub(super) fn rect(&mut self, (x, y): Point, (width, height): Point, fill: &str) {
        self.push(html! { rect x=(px(x)) y=(px(y)) width=(px(width)) height=(px(height)) fill=(fill) {} });
    }

    pub(super) fn rule(&mut self, from: Point, to: Point, colour: &str) {
        self.push(html! { path d=(segment(from, to)) stroke=(colour) {} });
    }

    /// A dashed line, for a threshold.
    pub(super) fn dashed(&mut self, from: Point, to: Point) {
        self.push(
            html! { path d=(segment(from, to)) stroke=(INK) stroke-width="1.3" stroke-dasharray="5 4" {} },
        );
    }

    /// Takes the next line of free space, and returns the height of its middle.
    pub(super) fn next_line(&mut self) -> f64 {
        self.y += LINE;
        self.y - LINE / 2.0
    }

    pub(super) fn heading(&mut self, title: &str) {
        // Bold letters are about a twentieth wider.
        for line in wrap(title, self.width / 15.0 / 1.05) {
            self.y += 20.0;
            self.push(html! { text y=(self.y - 5.0) font-size="15" font-weight="600" fill=(INK) { (line) } });
        }
        self.y += 4.0;
    }

    /// Wrapped text from the left edge.
    pub(super) fn caption(&mut self, text: &str) {
        for line in wrap(text, self.width / FONT) {
            let y = self.next_line();
            self.text((0.0, y), Anchor::Start, line);
        }
    }

    /// Texts in as many columns as fit, row by row. In a single column they wrap.
    pub(super) fn columns(&mut self, texts: &[String]) {
        let pitch = widest(texts) + 14.0;
        let columns = (self.width / pitch) as usize;
        if columns < 2 {
            return texts.iter().for_each(|text| self.caption(text));
        }
        for row in texts.chunks(columns) {
            let y = self.next_line();
            for (column, text) in row.iter().enumerate() {
                self.text((column as f64 * pitch, y), Anchor::Start, text);
            }
        }
    }

    /// Wrapped text centred on `x`.
    pub(super) fn caption_at(&mut self, x: f64, text: &str) {
        for line in wrap(text, self.width / FONT) {
            let y = self.next_line();
            self.centred((x, y), line);
        }
    }

    pub(super) fn finish(self, title: &str, description: &str, margin: f64) -> Markup {
        let (corner, width, height) =
            (0.0 - margin, self.width + 2.0 * margin, (self.y + 2.0 * margin).ceil());
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" role="img" width=(width) height=(height)
                viewBox=(format!("{corner} {corner} {width} {height}"))
                font-family=(FAMILY) font-size=(FONT) fill=(SOFT) {
                title { (title) }
                @if !description.is_empty() { desc { (description) } }
                rect x=(corner) y=(corner) width=(width) height=(height) fill="#fff" {}
                (PreEscaped(self.body))
            }
        };
        // XML has no way to write these, not even as escapes.
        PreEscaped(svg.0.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " "))
    }
}

/// Path data for a straight line.
pub(super) fn segment(from: Point, to: Point) -> String {
    format!("M{} {}L{} {}", px(from.0), px(from.1), px(to.0), px(to.1))
}
