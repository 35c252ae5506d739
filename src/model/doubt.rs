//! Why a finding may not be what it seems, and why a time could not be compared.
//! `docs/reference.md` has the same lists as tables.

use std::fmt;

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

/// There are three reasons to doubt a finding. Each has a few published codes that say more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(untagged)]
pub enum Doubt {
    Unseen(Unseen),
    Varies(Varies),
    Follows(Follows),
}

/// The source cannot see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unseen {
    Headless,
    Deleted,
    Expired,
    OutsideLog,
    MayComeLater,
    Parallel,
}

/// Healthy runs differ in this way too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Varies {
    NotUsual,
    AlsoUnready,
    NoOrder,
    Reshuffled,
    #[serde(rename = "order-varies")]
    Order,
    PairNoise,
    WithinSpread,
}

/// It follows from something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Follows {
    Consequence,
    Unshared,
    Calls,
    WaitedForAnother,
    Polled,
}

impl Doubt {
    /// The first doubt whose condition holds.
    pub fn first<const N: usize>(doubts: [(bool, Self); N]) -> Option<Self> {
        doubts.into_iter().find(|(holds, _)| *holds).map(|(_, doubt)| doubt)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Unseen(Unseen::Headless) => {
                "it may be a headless Service, which a server's log cannot show"
            }
            Self::Unseen(Unseen::Deleted) => "it may have been deleted before the dump was taken",
            Self::Unseen(Unseen::Expired) => "only Events could show it, and they may have expired",
            Self::Unseen(Unseen::OutsideLog) => {
                "the log that would show it does not cover that time"
            }
            Self::Unseen(Unseen::MayComeLater) => {
                "an operator creates it, and may have done so after the log ended"
            }
            Self::Unseen(Unseen::Parallel) => Untimed::Parallel.reason(),
            Self::Varies(Varies::NotUsual) => "too many of the other runs lack it as well",
            Self::Varies(Varies::AlsoUnready) => "the baselines have this failure too",
            Self::Varies(Varies::NoOrder) => {
                "the baseline deploys in parallel, so it has no fixed order"
            }
            Self::Varies(Varies::Reshuffled) => {
                "nearly everything has changed places, as it does in a parallel run"
            }
            Self::Varies(Varies::Order) => "the other runs do not agree on this order",
            Self::Varies(Varies::PairNoise) => {
                "other steps got faster by about as much, so this may be noise"
            }
            Self::Varies(Varies::WithinSpread) => "healthy runs vary by this much",
            Self::Follows(Follows::Consequence) => {
                "it failed because something that ran inside it failed"
            }
            Self::Follows(Follows::Unshared) => {
                "the change may come from milestones that only one run has"
            }
            Self::Follows(Follows::Calls) => "it was called a different number of times",
            Self::Follows(Follows::WaitedForAnother) => {
                "it spent that time waiting for another component"
            }
            Self::Follows(Follows::Polled) => {
                "it checks its dependencies only now and then, and may have just missed them"
            }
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
            Self::NoTime => "none of its milestones tells how long it took",
            Self::Ignored => "the configuration ignores it",
        }
    }
}

impl fmt::Display for Untimed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
