//! The state of a milestone: what it counts for, and what form its time has.
//!
//! Both are resolved here, from the facts and from what the other runs of a comparison can show. Later
//! stages only read them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::Interval;

/// What a milestone counts for.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// It takes no part in the comparison. A rule cannot give this role.
    #[serde(skip)]
    Hidden(Hidden),
    /// Shown, never judged.
    Info,
    /// An operator creates it whenever it gets to it, so only its absence means something.
    Presence,
    /// The deployer creates it, so it counts for presence, order and time.
    #[default]
    Timed,
}

serde_plain::derive_display_from_serialize!(Role);

/// Why a milestone takes no part in a comparison. Its failure still counts, unless it is hearsay or ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hidden {
    /// It came after a long silence, which is taken for the end of the bootstrap.
    AfterBootstrap,
    /// The other runs cannot show milestones of its kind.
    Blind,
    /// It lies in a test namespace that no other run has.
    ShortLived,
    /// It is what kubectl or Helm said, in a run that shows the objects themselves.
    Hearsay,
    /// The configuration ignores it by its own name.
    Ignored,
}

/// The form of a milestone's time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Only its start is known.
    Instant,
    /// Its end is known too, but the other runs cannot show one. So it is compared as an instant.
    StartOnly,
    /// It was at work during these spans, of which there is at least one.
    Spans(Vec<Interval>),
    /// It is a step that only held other components during these spans.
    Frame(Vec<Interval>),
}

/// How much of a milestone the other runs of a comparison can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Whole,
    StartOnly,
    /// It is a first use, and the other runs show nothing better to compare.
    PresenceOnly,
    Hidden(Hidden),
}

impl Role {
    /// `given` is the role that the catalogue or the configuration gives the milestone.
    pub(super) fn resolve(given: Self, visibility: Visibility, is_after_bootstrap: bool) -> Self {
        match visibility {
            Visibility::Hidden(why @ (Hidden::Ignored | Hidden::ShortLived)) => Self::Hidden(why),
            _ if given.is_hidden() => given,
            _ if is_after_bootstrap => Self::Hidden(Hidden::AfterBootstrap),
            Visibility::Hidden(why) => Self::Hidden(why),
            Visibility::PresenceOnly => Self::Presence,
            Visibility::Whole | Visibility::StartOnly => given,
        }
    }

    /// Whether a run that lacks such a milestone has a finding.
    pub fn is_judged(self) -> bool {
        self > Self::Info
    }

    pub fn is_hidden(self) -> bool {
        self < Self::Info
    }
}

impl Shape {
    pub(super) fn of(spans: Vec<Interval>) -> Self {
        if spans.is_empty() { Self::Instant } else { Self::Spans(spans) }
    }

    /// What is left of it in a comparison. Frames are found afterwards, since they depend on what is left.
    pub(super) fn resolve(&self, visibility: Visibility) -> Self {
        match visibility {
            Visibility::Whole => Self::of(self.spans().to_vec()),
            Visibility::StartOnly => Self::StartOnly,
            Visibility::PresenceOnly | Visibility::Hidden(_) => Self::Instant,
        }
    }

    pub fn spans(&self) -> &[Interval] {
        match self {
            Self::Instant | Self::StartOnly => &[],
            Self::Spans(spans) | Self::Frame(spans) => spans,
        }
    }

    pub fn is_instant(&self) -> bool {
        self.spans().is_empty()
    }

    pub fn is_frame(&self) -> bool {
        matches!(self, Self::Frame(_))
    }
}
