//! Progress bars and messages on standard error, and results on standard output.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use engagement::core::Step;
use indicatif::{ProgressBar, ProgressStyle};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The bar draws only on a terminal.
pub(crate) struct Terminal(ProgressBar);

impl Terminal {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%");
        Self(ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    pub(crate) fn show(&self, step: Step<'_>) -> ControlFlow<()> {
        if !self.0.is_hidden() {
            if self.0.message() != step.task {
                self.0.set_message(step.task.to_owned());
            }
            self.0.set_length(step.total);
            self.0.set_position(step.done);
        }
        if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Makes Ctrl-C cancel the work, not the process. A second one ends the process.
    pub(crate) fn cancel_on_interrupt(&self) -> Result<(), ctrlc::Error> {
        ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        })
    }

    pub(crate) fn clear(&self) {
        self.0.finish_and_clear();
    }

    /// Clears the bar, and prints lines. Nobody may be listening, which is no reason to fail.
    pub(crate) fn say(&self, text: &str) {
        self.clear();
        _ = writeln!(io::stderr(), "{}", printable(text));
    }

    /// Clears the bar, and prints a result on standard output, whose reader may have had enough.
    pub(crate) fn print(&self, text: &str) -> io::Result<()> {
        self.clear();
        match writeln!(io::stdout(), "{}", printable(text)) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result,
        }
    }
}

/// Keeps names from a file from driving the terminal.
fn printable(text: &str) -> String {
    text.trim_end().chars().map(|c| if c.is_control() && c != '\n' { '\u{fffd}' } else { c }).collect()
}
