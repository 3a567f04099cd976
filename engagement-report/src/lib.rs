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
//! Nothing here can fail. A missing number is `NaN`, infinities count as missing, and text is never read as
//! markup. A page makes no network request, and needs JavaScript only to sort and search its tables,
//! to move a network's slider and to pick out bundled edges.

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
    Lines, Network, Node, Parallel, Radar, Scatter, Strips,
};
pub use format::number;
pub use page::Page;
pub use section::Section;
pub use table::{DataTable, Heading};
