//! The key to a chart's marks.

use maud::{Markup, html};

use super::{
    canvas::{Anchor, Canvas, FONT, px, width_of},
    marks::{colour, shapes},
};
use crate::text::shorten;

/// A sample mark, drawn from x = 0 and centred on y = 0, and what it stands for.
#[derive(Debug)]
pub(super) struct Key<'a> {
    pub sample: Markup,
    pub width: f64,
    pub label: &'a str,
}

impl<'a> Key<'a> {
    /// The key to the marks of series `index`.
    pub(super) fn shape(index: usize, label: &'a str) -> Self {
        Self {
            sample: html! { path d=(shapes(index, &[(4.5, 0.0)])) fill=(colour(index)) {} },
            width: 9.0,
            label,
        }
    }

    pub(super) fn swatch(colour: &str, label: &'a str) -> Self {
        Self { sample: html! { rect y="-6" width="12" height="12" fill=(colour) {} }, width: 12.0, label }
    }
}

/// Sets the keys side by side, on as many lines as they need.
pub(super) fn legend<'a>(canvas: &mut Canvas, keys: impl IntoIterator<Item = Key<'a>>) {
    let (mut x, mut y) = (f64::INFINITY, 0.0);
    for key in keys.into_iter().filter(|key| !key.label.is_empty()) {
        let indent = key.width + 6.0;
        let label = shorten(key.label, (canvas.width - indent) / FONT);
        let width = indent + width_of(&label);
        if x + width > canvas.width {
            canvas.y += 4.0;
            (x, y) = (0.0, canvas.next_line());
        }
        canvas.push(html! { g transform=(format!("translate({} {})", px(x), px(y))) { (key.sample) } });
        canvas.text((x + indent, y), Anchor::Start, &label);
        x += width + 16.0;
    }
}
