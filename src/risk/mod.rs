//! Who needs help this week, and why.
//!
//! A [`RiskList`] orders the students who are enrolled at the end of a week, from what was known then. With a
//! [`Trained`] model it gives probabilities; without one, a ranking. A [`Backtest`] measures both on past cohorts.
//!
//! ```
//! use engagement::core::simulate::Simulation;
//! use engagement::risk::{RiskList, Trained};
//! use engagement::Cohort;
//!
//! // Two made-up cohorts: learn from the first, and list the second's ten most at risk after week 4.
//! let cohorts: Vec<Cohort> = Simulation { cohorts: 2, ..Simulation::default() }.run()?.into_iter().map(Cohort::from).collect();
//! let model = Trained::train(&cohorts[..1], 4, None)?;
//! let list = RiskList::new(&cohorts[1], Some(4), Some(&model), Some(10))?;
//! assert!(list.students[0].risk > 0.5 && !list.students[0].reasons.is_empty());
//! # Ok::<(), engagement::Error>(())
//! ```

mod backtest;
mod label;
mod list;
mod model;
mod paper;
mod schedule;
mod trained;

pub use backtest::{Audit, Backtest, Method, MethodResult, Round, Skipped};
pub use label::Label;
pub(crate) use list::table as list_table;
pub use list::{Listed, RiskList};
pub use model::{Assessment, Reason, RiskModel, rank};
pub use paper::{PaperComparison, PaperEntry, PaperOptions, PaperStudy, PaperWeek};
pub use trained::Trained;
