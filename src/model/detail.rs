//! What a finding of each kind says beyond its subject. Documents hold these types as they are.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Phase, Witness};
use crate::base::{Measure, Micros, Spread, Text};
use crate::model::{Silence, Symptom};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Detail {
    Move(Move),
    Change(Box<Change>),
    Stop(Stop),
    Failure(Failure),
    /// For how long a workload had no ready pod.
    Outage {
        lasted: Micros,
    },
    /// A newcomer's own time.
    Newcomer {
        took: Micros,
    },
    /// What is absent would fall in a silence of this length between two rotated files.
    Absence {
        between_files: Micros,
    },
    None {},
    /// It stands for many findings of one kind, in a report for people.
    #[serde(skip)]
    Folded,
}

/// What failed, and what it said.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Failure {
    /// The cause, with the host or the object.
    pub message: Option<Text>,
    #[serde(flatten)]
    pub witness: Option<Box<Witness>>,
    #[serde(skip)]
    pub symptom: Option<Symptom>,
    /// How long the component had been at work, and how long it usually takes.
    pub after: Micros,
    pub usual: Option<Micros>,
}

/// Where a run stopped.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Stop {
    /// The candidate's last milestone.
    pub last: Text,
    /// How long its log goes on after that.
    pub ran_on: Micros,
    /// The component that was at work, for how long, and how long it usually takes.
    pub stuck_in: Option<Text>,
    pub stuck_for: Option<Micros>,
    pub usual: Option<Micros>,
    #[serde(skip)]
    pub ending: StopReason,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Move {
    pub direction: Direction,
    /// At most three of the components that it passed.
    pub passed: Vec<Text>,
    pub passed_count: usize,
    /// Two components traded places, and either may be the one that moved.
    #[serde(skip)]
    pub is_swap: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "TimeChange")]
pub struct Change {
    /// Against a budget, the baseline is the budget.
    #[serde(flatten)]
    pub measure: Measure,
    pub spread: Option<Spread>,
    #[serde(rename = "step")]
    pub part: Option<GrownPart>,
    pub cause: Option<Cause>,
    /// The longest silence of one of its steps, if that holds much of the growth.
    pub silence: Option<Silence>,
    /// Whether it delayed the run.
    pub critical: Option<bool>,
    /// If not, the most that it could still grow before it would.
    pub slack: Option<Micros>,
    /// Whether `measure` is that of one part, because the component as a whole hardly grew.
    #[serde(skip)]
    pub is_of_part: bool,
    /// The change of the component with its waiting for others, if it waited.
    #[serde(skip)]
    pub whole: Option<Measure>,
    /// If noise excuses it, by how much healthy steps of this length vary.
    #[serde(skip)]
    pub noise: Option<Micros>,
    /// For drift, the largest entry of the ledger that has no finding of its own.
    #[serde(skip)]
    pub largest: Option<(Text, Micros)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    /// The component has a finding of its own, that it failed.
    Failed,
    /// The log goes on for longer than the component should have taken.
    Stuck,
    /// The log may only have been cut short.
    LogEnds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Earlier,
    Later,
}

/// The part of a component's time that grew most.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Step")]
pub struct GrownPart {
    pub from: Text,
    /// The same as `from` for a measured milestone, such as a task or a release.
    pub to: Text,
    #[serde(flatten)]
    pub measure: Measure,
    /// The gap ends at this other component's milestone, so the time may be that one's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub may_be: Option<Text>,
}

/// The phase that grew most.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Cause {
    pub(crate) phase: Phase,
    /// The workload, or for a wait the component that did not start.
    pub(crate) object: Text,
    #[serde(flatten)]
    pub(crate) measure: Measure,
    /// Where its pods were started one after another: the time in this phase of each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) pods: Vec<Micros>,
}

impl Cause {
    /// Such as `image-pull`. Later releases may add phases.
    pub fn phase(&self) -> String {
        self.phase.to_string()
    }

    /// The workload, or for a wait the component that did not start.
    pub fn object(&self) -> &str {
        &self.object
    }

    /// By how much the phase grew.
    pub fn delta(&self) -> Duration {
        self.measure.delta.to_duration()
    }
}
