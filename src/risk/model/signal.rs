//! What is measured of each student, and how it is said.

use engagement_report::number;

use crate::words::percent;

const SHARE: &str = "share:";

/// Something measured of each student.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Signal {
    ActiveDays,
    ActiveWeeks,
    Silence,
    Clicks,
    Coverage,
    Promptness,
    Trend,
    Preparation,
    Cramming,
    InStep,
    /// The share of their clicks that go to one component. Whether more is better has to be learnt.
    Share(String),
}

/// Signals on one topic say much the same, so a student's reasons name each topic once at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topic {
    Presence,
    Effort,
    Material,
    Change,
    Mix,
}

impl Signal {
    /// Those that every class has.
    pub(super) const FIXED: [Self; 10] = [
        Self::ActiveDays,
        Self::ActiveWeeks,
        Self::Silence,
        Self::Clicks,
        Self::Coverage,
        Self::Promptness,
        Self::Trend,
        Self::Preparation,
        Self::Cramming,
        Self::InStep,
    ];

    pub(super) fn name(&self) -> String {
        let name = match self {
            Self::ActiveDays => "active_days",
            Self::ActiveWeeks => "active_weeks",
            Self::Silence => "silence",
            Self::Clicks => "clicks",
            Self::Coverage => "coverage",
            Self::Promptness => "promptness",
            Self::Trend => "trend",
            Self::Preparation => "preparation",
            Self::Cramming => "cramming",
            Self::InStep => "in_step",
            Self::Share(component) => return format!("{SHARE}{component}"),
        };
        name.to_owned()
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        let share = name.strip_prefix(SHARE).map(|component| Self::Share(component.to_owned()));
        share.or_else(|| Self::FIXED.into_iter().find(|signal| signal.name() == name))
    }

    pub(super) fn topic(&self) -> Topic {
        match self {
            Self::ActiveDays | Self::ActiveWeeks | Self::Silence | Self::Preparation => Topic::Presence,
            Self::Clicks | Self::Cramming => Topic::Effort,
            Self::Coverage | Self::Promptness | Self::InStep => Topic::Material,
            Self::Trend => Topic::Change,
            Self::Share(_) => Topic::Mix,
        }
    }

    /// Its weight when nothing has been learnt. The weights sum to 1.
    pub(super) fn untrained_weight(&self) -> f64 {
        let parts = match self {
            Self::ActiveDays | Self::Promptness => 6.0,
            Self::ActiveWeeks | Self::Clicks => 4.0,
            Self::Silence | Self::Coverage | Self::Trend => 1.0,
            _ => 0.0,
        };
        parts / 23.0
    }

    /// The lowest weight that it may be given. A better value never counts against a student.
    pub(super) fn lowest_weight(&self) -> f64 {
        if matches!(self, Self::Share(_)) { f64::NEG_INFINITY } else { 0.0 }
    }

    /// The value, turned so that more is better.
    pub(super) fn merit(&self, value: f64) -> f64 {
        if matches!(self, Self::Silence | Self::Cramming) { -value } else { value }
    }

    /// The value as it stands in a sentence.
    pub(super) fn show(&self, value: f64) -> String {
        match self {
            Self::ActiveDays => number(value, 1),
            Self::Silence | Self::Preparation => number(value, usize::from(value.fract() != 0.0)),
            Self::Clicks | Self::Cramming => number(value, usize::from(value < 9.95)),
            Self::Trend => format!("{}{}", if value >= 0.05 { "+" } else { "" }, number(value, 1)),
            _ => percent(value),
        }
    }

    pub(super) fn say(&self, value: f64) -> String {
        let (shown, s) = (self.show(value), if value == 1.0 { "" } else { "s" });
        match self {
            Self::ActiveDays => format!("Active on {shown} days a week lately"),
            Self::ActiveWeeks => format!("Active in {shown} of recent weeks"),
            Self::Silence => format!("No click for {shown} teaching day{s}"),
            Self::Clicks => format!("Made {shown} clicks a week lately"),
            Self::Coverage => format!("Opened {shown} of what classmates opened lately"),
            Self::Promptness => format!("Opened recent material sooner than {shown} of the class"),
            Self::Trend => format!("Active days a week have changed by {shown} from their own average"),
            Self::Preparation => format!("Looked in on {shown} day{s} before the course began"),
            Self::Cramming => format!("Works in bursts, with about {shown} clicks on an active day"),
            Self::InStep => format!("Is {shown} in step with when the class uses each item"),
            Self::Share(component) => format!("About {shown} of their clicks go to {component}"),
        }
    }
}
