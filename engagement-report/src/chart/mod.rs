//! Charts. Each kind lays itself out for a given width, so that text keeps its size on a small screen.

mod axis;
mod bars;
mod boxes;
mod bundles;
mod canvas;
mod curve;
mod frame;
mod graph;
mod grouped;
mod grouped_boxes;
mod heat;
mod histogram;
mod intervals;
mod legend;
mod lines;
mod markers;
mod marks;
mod names;
mod network;
mod parallel;
mod radar;
mod ramp;
mod row_bars;
mod rows;
mod scatter;
mod strips;

use std::{fmt::Debug, sync::Arc};

use maud::Markup;

pub use bars::Bars;
pub use boxes::Boxes;
pub use bundles::Bundles;
use canvas::Canvas;
pub use curve::Curve;
pub use graph::{Edge, Node};
pub use grouped::GroupedBars;
pub use grouped_boxes::GroupedBoxes;
pub use heat::HeatMap;
pub use histogram::Histogram;
pub use intervals::Intervals;
pub use lines::Lines;
pub use network::Network;
pub use parallel::Parallel;
pub use radar::Radar;
pub use row_bars::RowBars;
pub use scatter::Scatter;
pub use strips::Strips;

/// The width of a chart that fills a page.
pub(crate) const WIDE: f64 = 880.0;
/// The width of one of a pair, at the same scale.
pub(crate) const HALF: f64 = 425.0;
/// The width of a chart on a phone or in a grid.
pub(crate) const NARROW: f64 = 340.0;

/// The part of a chart below its title.
trait Plot: Debug + Send + Sync {
    /// Draws nothing if there is nothing to show.
    fn draw(&self, canvas: &mut Canvas);

    /// What a screen reader says after the title.
    fn describe(&self) -> String {
        String::new()
    }

    /// The script that brings it to life in a page.
    fn script(&self) -> Option<&'static str> {
        None
    }
}

/// A chart of any [kind](crate#charts), made with `From`.
///
/// ```
/// use engagement_report::{Chart, Lines};
///
/// let lines = Lines::new("Active students").series("2024", vec![(1.0, 90.0), (2.0, 84.0)]);
/// let svg = Chart::from(lines).description("Fewer in week 2 than in week 1.").to_svg();
/// assert!(svg.contains("<desc>Fewer"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Chart {
    title: String,
    description: String,
    plot: Arc<dyn Plot>,
}

impl Chart {
    /// The title, as it was given.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Says what the chart shows, for screen readers. It replaces any description of the chart's own.
    pub fn description(mut self, text: impl Into<String>) -> Self {
        self.description = text.into();
        self
    }

    pub(crate) fn script(&self) -> Option<&'static str> {
        self.plot.script()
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
        canvas.finish(&self.title, &self.description, margin)
    }
}

macro_rules! into_chart {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Chart {
            fn from(plot: $kind) -> Self {
                Self { title: plot.title.clone(), description: plot.describe(), plot: Arc::new(plot) }
            }
        }
    )*};
}
into_chart!(Bars, Boxes, Curve, GroupedBars, HeatMap, Intervals, Lines, Scatter);
into_chart!(Bundles, GroupedBoxes, Histogram, Network, Parallel, Radar, RowBars, Strips);
