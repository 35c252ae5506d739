//! Why a finding may not be what it seems. `docs/comparing.md` has the same list as a table.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::Text;

/// How far a finding holds. Only a proven one can fail the gate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Proven,
    Doubted(Doubt),
    /// The configuration gives this reason for it.
    Expected(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    // Of an absence.
    NotUsual,
    Headless,
    Deleted,
    Expired,
    OutsideLog,
    MayComeLater,
    // Of a failure.
    AlsoUnready,
    Consequence,
    // Of a move.
    NoOrder,
    Reshuffled,
    OrderVaries,
    // Of a time.
    Parallel,
    Unshared,
    Calls,
    WaitedForAnother,
    Polled,
    PairNoise,
    WithinSpread,
    // Of a time that could not be compared at all.
    OpenEnd,
    NoStart,
    BrokenOff,
    ReadinessLost,
    Untimed,
    Ignored,
}

impl Doubt {
    /// The first doubt whose condition holds.
    pub fn first<const N: usize>(doubts: [(bool, Self); N]) -> Option<Self> {
        doubts.into_iter().find(|(holds, _)| *holds).map(|(_, doubt)| doubt)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::NotUsual => "too many of the other runs lack it as well",
            Self::Headless => "it may be headless, which a server log cannot show",
            Self::Deleted => "it may have been deleted before the dump",
            Self::Expired => "Events expire, so their absence proves nothing",
            Self::OutsideLog => "the log that would show it does not cover that time",
            Self::MayComeLater => {
                "it is created in its own time, and may have come after the log's end"
            }
            Self::AlsoUnready => "it is not ready in the baseline either",

            Self::Consequence => "something that ran in it failed",
            Self::NoOrder => "the baseline has no order of its own",
            Self::Reshuffled => "the whole order is reshuffled",
            Self::OrderVaries => "the other runs do not agree on this order",
            Self::Parallel => "in a parallel run, an inferred time may be another component's",
            Self::Unshared => "the change may come from milestones that only one run has",
            Self::Calls => "it was called a different number of times",
            Self::WaitedForAnother => "it waited while a slower component was at work",
            Self::Polled => "it may only have missed a poll of its dependencies",
            Self::PairNoise => "the two runs scatter this much in both directions",
            Self::WithinSpread => "the other runs scatter this much",
            Self::OpenEnd => "a log ends before it does",
            Self::NoStart => "it began before a log did",
            Self::BrokenOff => "it failed or broke off in one of the runs",
            Self::ReadinessLost => "when it was first ready is no longer known",
            Self::Untimed => "none of its milestones tells how long it took",
            Self::Ignored => "the configuration ignores it",
        }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
