//! What is measured of each student, and how it is said.

use engagement_report::number;

use crate::words::percent;

/// Something measured of each student.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signal {
    ActiveDays,
    ActiveWeeks,
    Silence,
    Clicks,
    Coverage,
    Promptness,
    Trend,
}

/// A number for each signal, in the order of [`Signal::ALL`].
pub(super) type BySignal = [f64; Signal::ALL.len()];

/// Signals on one topic say much the same, so a student's reasons name each topic once at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topic {
    Presence,
    Effort,
    Material,
    Change,
}

impl Signal {
    pub(super) const ALL: [Self; 7] = [
        Self::ActiveDays,
        Self::ActiveWeeks,
        Self::Silence,
        Self::Clicks,
        Self::Coverage,
        Self::Promptness,
        Self::Trend,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ActiveDays => "active_days",
            Self::ActiveWeeks => "active_weeks",
            Self::Silence => "silence",
            Self::Clicks => "clicks",
            Self::Coverage => "coverage",
            Self::Promptness => "promptness",
            Self::Trend => "trend",
        }
    }

    pub(super) fn topic(self) -> Topic {
        match self {
            Self::ActiveDays | Self::ActiveWeeks | Self::Silence => Topic::Presence,
            Self::Clicks => Topic::Effort,
            Self::Coverage | Self::Promptness => Topic::Material,
            Self::Trend => Topic::Change,
        }
    }

    /// Its weight when nothing has been learnt. The weights sum to 1.
    pub(super) fn untrained_weight(self) -> f64 {
        let parts = match self {
            Self::ActiveDays | Self::Promptness => 6.0,
            Self::ActiveWeeks | Self::Clicks => 4.0,
            Self::Silence | Self::Coverage | Self::Trend => 1.0,
        };
        parts / 23.0
    }

    /// The value, turned so that more is better.
    pub(super) fn merit(self, value: f64) -> f64 {
        if self == Self::Silence { -value } else { value }
    }

    /// The value as it stands in a sentence.
    pub(super) fn show(self, value: f64) -> String {
        match self {
            Self::ActiveDays => number(value, 1),
            Self::Silence => number(value, usize::from(value.fract() != 0.0)),
            Self::Clicks => number(value, usize::from(value < 9.95)),
            Self::ActiveWeeks | Self::Coverage | Self::Promptness => percent(value),
            Self::Trend => format!("{}{}", if value >= 0.05 { "+" } else { "" }, number(value, 1)),
        }
    }

    pub(super) fn say(self, value: f64) -> String {
        let shown = self.show(value);
        match self {
            Self::ActiveDays => format!("Active on {shown} days a week lately"),
            Self::ActiveWeeks => format!("Active in {shown} of recent weeks"),
            Self::Silence => {
                format!("No click for {shown} teaching day{}", if value == 1.0 { "" } else { "s" })
            }
            Self::Clicks => format!("Made {shown} clicks a week lately"),
            Self::Coverage => format!("Opened {shown} of what classmates opened lately"),
            Self::Promptness => format!("Got to recent material before {shown} of the class"),
            Self::Trend => format!("Active days a week have changed by {shown} from their own average"),
        }
    }
}
