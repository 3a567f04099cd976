//! Progress of long work, reported through a callback that can cancel it.

use std::fmt;
use std::ops::ControlFlow;

/// How far one task has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step<'a> {
    /// What is being done, in words for the user.
    pub task: &'a str,
    /// The units of work done so far.
    pub done: u64,
    /// The units of work in all, or 0 if that is unknown.
    pub total: u64,
}

/// The progress callback asked for the work to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

type Callback<'a> = dyn Fn(Step<'_>) -> ControlFlow<()> + Sync + 'a;

/// Where long work reports its progress. The callback may be called from any thread.
///
/// ```
/// use std::ops::ControlFlow::{Break, Continue};
/// use engagement_stats::{Cancelled, Progress, Step};
///
/// let stop_halfway = |step: Step| if 2 * step.done < step.total { Continue(()) } else { Break(()) };
/// let progress = Progress::new(&stop_halfway);
/// assert_eq!(progress.report("counting", 1, 4), Ok(()));
/// assert_eq!(progress.report("counting", 2, 4), Err(Cancelled));
/// ```
#[derive(Clone, Copy, Default)]
pub struct Progress<'a>(Option<&'a Callback<'a>>);

impl<'a> Progress<'a> {
    /// Reports nothing and never cancels.
    pub const NONE: Self = Self(None);

    /// Reports to `callback`, which cancels the work by returning [`ControlFlow::Break`].
    pub fn new(callback: &'a Callback<'a>) -> Self {
        Self(Some(callback))
    }

    /// Reports a step, and says whether to go on.
    ///
    /// # Errors
    ///
    /// If the callback cancels.
    pub fn report(self, task: &str, done: u64, total: u64) -> Result<(), Cancelled> {
        match self.0.map(|callback| callback(Step { task, done, total })) {
            Some(ControlFlow::Break(())) => Err(Cancelled),
            _ => Ok(()),
        }
    }

    /// Runs `work` as the part `index`, from 0, of a `task` that has so many equal `parts`.
    ///
    /// ```
    /// use std::ops::ControlFlow::Continue;
    /// use engagement_stats::{Progress, Step};
    ///
    /// let check = |step: Step| Continue(assert_eq!(step, Step { task: "all", done: 25, total: 30 }));
    /// Progress::new(&check).part("all", 2, 3, |third| third.report("one", 5, 10))?;
    /// # Ok::<(), engagement_stats::Cancelled>(())
    /// ```
    pub fn part<T>(self, task: &str, index: usize, parts: usize, work: impl FnOnce(Progress<'_>) -> T) -> T {
        let overall = |Step { done, total, .. }: Step| {
            let [before, all] = [index, parts].map(|parts| total.saturating_mul(parts as u64));
            self.report(task, before.saturating_add(done), all)
                .map_or(ControlFlow::Break(()), ControlFlow::Continue)
        };
        work(Progress::new(&overall))
    }
}

impl fmt::Debug for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
