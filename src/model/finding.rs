//! One difference between runs.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Difference, Doubt, Evidence, Measure, Micros, Phase, Place, Spread, Standing, Text, Witness,
};
use crate::error::Error;

/// The sorts of difference.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// A step failed, or something never became ready.
    Failed,
    /// The candidate stopped before these milestones.
    NotReached,
    /// These milestones lie before the beginning of the candidate's log.
    NotSeen,
    /// The candidate went on without these milestones.
    Missing,
    /// A component started in another order.
    Moved,
    /// A component took longer.
    Slower,
    /// Many components together took longer.
    Drift,
    /// Only the candidate has these milestones.
    Added,
    /// These milestones lie outside the baseline's log.
    BeyondBaseline,
    /// An object has another name or namespace.
    Renamed,
    /// A component took less time.
    Faster,
    /// A component or the whole run took longer than its budget.
    OverBudget,
    /// The log goes on long after its last milestone.
    OpenEnd,
    /// From this run on, a component's time stays on a new level.
    Shift,
    /// A component's time grows from run to run.
    Trend,
    /// The baseline shows the health or the time of these components, and the candidate does not.
    Unchecked,
}

impl FindingKind {
    /// Every kind, the gravest first.
    pub const ALL: &[Self] = &[
        Self::Failed,
        Self::NotReached,
        Self::NotSeen,
        Self::Missing,
        Self::Moved,
        Self::Slower,
        Self::Drift,
        Self::OverBudget,
        Self::OpenEnd,
        Self::Unchecked,
        Self::Shift,
        Self::Trend,
        Self::Added,
        Self::BeyondBaseline,
        Self::Renamed,
        Self::Faster,
    ];

    /// Its place in [`Self::ALL`].
    pub(crate) fn gravity(self) -> Option<usize> {
        Self::ALL.iter().position(|kind| *kind == self)
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for FindingKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        crate::error::one_of(Self::ALL, name)
    }
}

/// One difference between a run and what it is judged against.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(crate) kind: FindingKind,
    pub(crate) components: Vec<Text>,
    pub(crate) milestones: Vec<Text>,
    pub(crate) standing: Standing,
    pub(crate) fails: bool,
    /// The components that waited for it, and have no finding of their own for that.
    pub(crate) held_up: Vec<Victim>,
    /// When it began, by the candidate's own clock.
    pub(crate) clock: Option<Text>,
    /// The candidate's record to look at first.
    pub(crate) place: Option<Place>,
    /// What the candidate complained about meanwhile, and the baseline did not.
    pub(crate) evidence: Vec<Evidence>,
    /// What its workloads were given differently.
    pub(crate) changed: Vec<Difference>,
    pub(crate) detail: Detail,
}

/// How it is known that one thing waited for another. The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// An object or the configuration says so.
    Declared,
    /// The times of the runs show it.
    Observed,
    /// It is only the likeliest explanation.
    Guessed,
}

/// A component that waited for the subject of a finding.
#[derive(Clone, Debug)]
pub struct Victim {
    pub component: Text,
    pub link: Link,
    /// The error that it shows, unless it is declared to need what it waited for.
    pub error: Option<Text>,
}

#[derive(Clone, Debug)]
pub enum Detail {
    None,
    Failure(Failure),
    Stop(Stop),
    /// What is absent would fall in a silence of this length between two rotated files.
    BetweenFiles(Micros),
    /// A newcomer's own time.
    Took(Micros),
    Move(Move),
    Change(Box<Change>),
    /// It stands for many findings of one kind, in a report for people.
    Folded,
}

#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub message: Option<Text>,
    pub witness: Option<Box<Witness>>,
    /// How long the component had been at work, and how long it usually takes.
    pub after: Micros,
    pub usual: Option<Micros>,
}

/// Where a run stopped.
#[derive(Clone, Debug)]
pub struct Stop {
    /// The candidate's last milestone.
    pub last: Text,
    /// How long its log goes on after that.
    pub ran_on: Micros,
    /// The component that was at work, for how long, and how long it usually takes.
    pub stuck_in: Option<Text>,
    pub stuck_for: Micros,
    pub usual: Option<Micros>,
    pub ending: StopReason,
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

#[derive(Clone, Debug)]
pub struct Move {
    pub direction: Direction,
    /// At most three of the components that it passed.
    pub passed: Vec<Text>,
    pub passed_count: usize,
    /// Two components traded places, and either may be the one that moved.
    pub is_swap: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Earlier,
    Later,
}

#[derive(Clone, Debug, Default)]
pub struct Change {
    /// Against a budget, the baseline is the budget.
    pub measure: Measure,
    pub spread: Option<Spread>,
    pub part: Option<GrownPart>,
    pub cause: Option<Cause>,
    /// Whether it delayed the run.
    pub critical: Option<bool>,
    /// If not, the most that it could still grow before it would.
    pub slack: Option<Micros>,
    /// Whether `measure` is that of one part, because the component as a whole hardly grew.
    pub is_of_part: bool,
    /// If noise excuses it, by how much healthy steps of this length vary.
    pub noise: Option<Micros>,
    /// For drift, the largest entry of the ledger that has no finding of its own.
    pub largest: Option<(Text, Micros)>,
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

impl Finding {
    pub(crate) fn new(kind: FindingKind, components: Vec<Text>, doubt: Option<Doubt>) -> Self {
        Self {
            kind,
            components,
            milestones: Vec::new(),
            standing: doubt.map_or(Standing::Proven, Standing::Doubted),
            fails: false,
            held_up: Vec::new(),
            clock: None,
            place: None,
            evidence: Vec::new(),
            changed: Vec::new(),
            detail: Detail::None,
        }
    }

    /// A finding that consists of one time against another.
    pub(crate) fn of_time(
        kind: FindingKind,
        component: Option<&Text>,
        measure: Measure,
        doubt: Option<Doubt>,
    ) -> Self {
        let detail = Detail::Change(Box::new(Change { measure, ..Change::default() }));
        Self { detail, ..Self::new(kind, component.into_iter().cloned().collect(), doubt) }
    }

    /// What sort of difference it is.
    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    /// The components that it is about; none if it is about the whole run.
    pub fn components(&self) -> impl Iterator<Item = &str> {
        self.components.iter().map(|name| &**name)
    }

    /// The milestones that are absent, new, renamed or failed.
    pub fn milestones(&self) -> impl Iterator<Item = &str> {
        self.milestones.iter().map(|name| &**name)
    }

    /// Whether it fails the gate.
    pub fn fails(&self) -> bool {
        self.fails
    }

    /// Why it cannot fail: the logs leave doubt, or the configuration expects it.
    pub fn reason(&self) -> Option<&str> {
        match &self.standing {
            Standing::Proven => None,
            Standing::Doubted(doubt) => Some(doubt.reason()),
            Standing::Expected(reason) => Some(reason),
        }
    }

    /// For a change of time, the baseline's (or the budget) and the candidate's.
    pub fn times(&self) -> Option<(Duration, Duration)> {
        let measure = self.change()?.measure;
        Some((measure.baseline.to_duration(), measure.candidate.to_duration()))
    }

    /// For a slowdown, the phase that grew most, where the sources tell.
    pub fn cause(&self) -> Option<&Cause> {
        self.change()?.cause.as_ref()
    }

    /// For a failure, what its source said.
    pub fn message(&self) -> Option<&str> {
        match &self.detail {
            Detail::Failure(failure) => failure.message.as_deref(),
            _ => None,
        }
    }

    /// The components that waited for it.
    pub(crate) fn victims(&self) -> impl Iterator<Item = &Text> {
        self.held_up.iter().map(|victim| &victim.component)
    }

    pub(crate) fn is_proven(&self) -> bool {
        self.standing == Standing::Proven
    }

    pub(crate) fn change(&self) -> Option<&Change> {
        match &self.detail {
            Detail::Change(change) => Some(change),
            _ => None,
        }
    }

    pub(crate) fn stop(&self) -> Option<&Stop> {
        match &self.detail {
            Detail::Stop(stop) => Some(stop),
            _ => None,
        }
    }

    /// Where the run stopped, if this finding proves that it did.
    pub(crate) fn proven_stop(&self) -> Option<(&Text, &Stop)> {
        let stop =
            self.stop().filter(|_| self.kind == FindingKind::NotReached && self.is_proven())?;
        Some((stop.stuck_in.as_ref()?, stop))
    }

    /// The component that kept the others from being reached, unless it has a finding of its own.
    pub(crate) fn culprit(&self) -> Option<(&Text, &Stop)> {
        self.proven_stop().filter(|(_, stop)| stop.ending != StopReason::Failed)
    }

    /// Whether it only lists what a failure kept from starting.
    pub(crate) fn follows_failure(&self) -> bool {
        self.stop().is_some_and(|stop| stop.ending == StopReason::Failed)
    }

    /// Sorts what fails first, and then by kind.
    pub(crate) fn gravity(&self) -> impl Ord + use<> {
        (!self.fails, !self.is_proven(), self.kind.gravity())
    }
}
