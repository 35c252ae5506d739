//! Why a finding may not be what it seems, and why a time could not be compared.
//! `docs/reference.md` has the same lists as tables.

use serde::Serialize;

use crate::base::Text;

/// How far a finding holds. Only a proven one can fail the gate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Proven,
    Doubted(Doubt),
    /// The configuration gives this reason for it.
    Expected(Text),
}

/// A harmless explanation that a finding may have. Each is published as a code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    // The source cannot see it.
    Headless,
    Deleted,
    Expired,
    OutsideLog,
    MayComeLater,
    Parallel,
    Unshared,
    // Healthy runs differ in this way too.
    NotUsual,
    AlsoUnready,
    NoOrder,
    Reshuffled,
    OrderVaries,
    PairNoise,
    WithinSpread,
    Calls,
    Polled,
    BackOff,
    UsualOutage,
    Unavoidable,
    // A history shows that the deployment itself has changed.
    BeforeImprovement,
    CameOrWent,
}

impl Doubt {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Headless => "it may be a headless Service, which a server's log cannot show",
            Self::Deleted => "it may have been deleted before the dump was taken",
            Self::Expired => "only Events could show it, and they may have expired",
            Self::OutsideLog => "the log that would show it does not cover that time",
            Self::MayComeLater => {
                "an operator creates it, and may have done so after the log ended"
            }
            Self::Parallel => Untimed::Parallel.reason(),
            Self::Unshared => "the change may come from milestones that only one run has",
            Self::NotUsual => "too few of the runs have it",
            Self::AlsoUnready => "the baselines have this failure too",
            Self::NoOrder => "the baseline deploys in parallel, so it has no fixed order",
            Self::Reshuffled => {
                "nearly everything has changed places, as it does in a parallel run"
            }
            Self::OrderVaries => "the other runs do not agree on this order",
            Self::PairNoise => "other steps got faster by about as much, so this may be noise",
            Self::WithinSpread => "healthy runs vary by this much",
            Self::Calls => "it was called a different number of times",
            Self::Polled => {
                "it checks its dependencies only now and then, and may have just missed them"
            }
            Self::BackOff => "it restarts in the baseline too, and needed only one more try",
            Self::UsualOutage => "the baselines have as long an outage",
            Self::Unavoidable => "it was rolled out, and cannot do that without a gap",
            Self::BeforeImprovement => "the runs took this long until a later improvement",
            Self::CameOrWent => "it came or went on another day of this history",
        }
    }
}

/// Why a component's time could not be compared, or only in part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Untimed {
    Parallel,
    OpenEnd,
    NoStart,
    BrokenOff,
    ReadinessLost,
    OtherRollout,
    #[serde(rename = "untimed")]
    NoTime,
    Ignored,
}

impl Untimed {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Parallel => "components ran side by side, so this time may belong to another",
            Self::OpenEnd => "a log ends before the component does",
            Self::NoStart => "it began before one of the logs did",
            Self::BrokenOff => "it failed or was interrupted in one of the runs",
            Self::ReadinessLost => "one of the runs no longer shows when it was first ready",
            Self::OtherRollout => {
                "the runs did not roll out the same objects, or one installed what the other upgraded"
            }
            Self::NoTime => "none of its milestones tells how long it took",
            Self::Ignored => "the configuration ignores it",
        }
    }
}

serde_plain::derive_display_from_serialize!(Untimed);
