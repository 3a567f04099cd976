//! Charts. Each kind lays itself out for a given width, so that text keeps its size on a small screen.

mod axis;
mod bars;
mod boxes;
mod canvas;
mod curve;
mod frame;
mod grouped;
mod heat;
mod intervals;
mod legend;
mod lines;
mod markers;
mod marks;
mod ramp;
mod rows;
mod scatter;

use std::{fmt::Debug, sync::Arc};

use maud::Markup;

pub use bars::Bars;
pub use boxes::Boxes;
use canvas::Canvas;
pub use curve::Curve;
pub use grouped::GroupedBars;
pub use heat::HeatMap;
pub use intervals::Intervals;
pub use lines::Lines;
pub use scatter::Scatter;

/// The width of a chart that fills a page.
pub(crate) const WIDE: f64 = 880.0;
/// The width of a chart on a phone or in a grid.
pub(crate) const NARROW: f64 = 340.0;

/// The part of a chart below its title.
trait Plot: Debug + Send + Sync {
    /// Draws nothing if there is nothing to show.
    fn draw(&self, canvas: &mut Canvas);
}

/// A chart of any kind, made with `From` from [`Bars`], [`GroupedBars`], [`Boxes`], [`Lines`], [`Curve`],
/// [`Scatter`], [`Intervals`] or [`HeatMap`].
#[derive(Clone, Debug)]
pub struct Chart {
    title: String,
    plot: Arc<dyn Plot>,
}

impl Chart {
    /// The title, as it was given.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// A standalone SVG document, 912 pixels wide, on a white ground.
    pub fn to_svg(&self) -> String {
        self.render(WIDE, 16.0).into_string()
    }

    pub(crate) fn render(&self, width: f64, margin: f64) -> Markup {
        let mut canvas = Canvas::new(width);
        canvas.heading(&self.title);
        let top = canvas.y;
        self.plot.draw(&mut canvas);
        if canvas.y == top {
            // In a grid, this keeps about the height of the charts beside it.
            let height = if canvas.is_narrow() { 240.0 } else { 80.0 };
            canvas.rect((0.0, top + 6.0), (width, height), "#f3f6f9");
            canvas.centred((width / 2.0, top + 6.0 + height / 2.0), "No data to show");
            canvas.y += height + 12.0;
        }
        canvas.finish(&self.title, margin)
    }
}

macro_rules! into_chart {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Chart {
            fn from(plot: $kind) -> Self {
                Self { title: plot.title.clone(), plot: Arc::new(plot) }
            }
        }
    )*};
}
into_chart!(Bars, Boxes, Curve, GroupedBars, HeatMap, Intervals, Lines, Scatter);
