//! SVG charts and self-contained HTML pages from plain data.
//!
//! ```
//! use engagement_report::{Bars, Cell, DataTable, Heading, Page, Section};
//!
//! let weekly = Bars::new("Clicks by week", vec![310.0, 420.0, 35.0, 380.0])
//!     .axes("Week", "Clicks")
//!     .muted(vec![2], "Break");
//! let table = DataTable::new(vec![Heading::new("Student"), Heading::new("Clicks")])
//!     .row(vec![Cell::text("Student 0001"), Cell::number(1145.0, 0)])
//!     .interactive();
//! let page = Page::new("Statistics 101").section(Section::new("Activity").chart(weekly).table(table));
//!
//! assert!(page.to_html().contains("1,145"));
//! assert!(page.charts().all(|chart| chart.to_svg().starts_with("<svg")));
//! ```
//!
//! A [`Page`] holds [`Section`]s, and those hold text, [`DataTable`]s and charts. A page makes no network request,
//! fits a phone and a sheet of paper, and needs JavaScript only to sort and search its tables, to move a network's
//! slider and to pick out bundled edges.
//!
//! Nothing here can fail. A missing number is `NaN`, infinities count as missing, a chart with no data says so, and
//! text is never read as markup.
//!
//! # Charts
//!
//! Each turns into a [`Chart`], which is also an SVG file on its own.
//!
//! | To show | Use |
//! |---|---|
//! | Amounts | [`Bars`] along a numeric axis, [`GroupedBars`] by category, [`RowBars`] for long names |
//! | Change | [`Lines`]; [`Curve`] for a fit and its uncertainty |
//! | Spread | [`Histogram`], [`Boxes`], [`GroupedBoxes`] |
//! | Estimates | [`Intervals`] |
//! | One measure against another | [`Scatter`] |
//! | Many measures of each case | [`HeatMap`], [`Radar`], [`Parallel`] |
//! | Links | [`Network`], [`Bundles`] |
//! | Sequences | [`Strips`] |

mod bands;
mod cell;
mod chart;
mod format;
mod page;
mod section;
mod table;
mod text;

pub use cell::{Cell, Tone};
pub use chart::{
    Bars, Boxes, Bundles, Chart, Curve, Edge, GroupedBars, GroupedBoxes, HeatMap, Histogram, Intervals,
    Lines, Network, Node, Parallel, Radar, RowBars, Scatter, Strips,
};
pub use format::number;
pub use page::Page;
pub use section::Section;
pub use table::{DataTable, Heading};
