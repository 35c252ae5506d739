//! One difference between runs.

use std::str::FromStr;
use std::time::Duration;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Cause, Change, Detail, Difference, Doubt, Evidence, Place, Standing, Stop, StopReason,
};
use crate::base::{Error, Measure, Text};
use crate::model::{Failure, SpecChange};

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
    /// A workload that was available when the run began had no ready pod for five seconds or more.
    Outage,
}

impl FindingKind {
    /// These say that a run is broken or lacks something, and not only that it is late.
    pub(crate) const INCOMPLETE: [Self; 5] =
        [Self::Failed, Self::Missing, Self::NotReached, Self::NotSeen, Self::Unchecked];

    /// These list milestones that a run lacks, or does not show the end of.
    pub(crate) const ABSENCES: [Self; 4] =
        [Self::Missing, Self::NotReached, Self::NotSeen, Self::Unchecked];

    /// Every kind, the gravest first.
    pub const ALL: &[Self] = &[
        Self::Failed,
        Self::NotReached,
        Self::NotSeen,
        Self::Missing,
        Self::Outage,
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

serde_plain::derive_display_from_serialize!(FindingKind);

impl FromStr for FindingKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        crate::base::error::one_of(Self::ALL, name)
    }
}

/// One difference between a run and what it is judged against.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(crate) kind: FindingKind,
    pub(crate) components: Vec<Text>,
    pub(crate) milestones: Vec<Text>,
    /// What there is to say about those milestones, or about what could not be seen at all.
    pub(crate) notes: Vec<Text>,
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
    /// What its objects were given differently, the nearest to its symptom first.
    pub(crate) changed: Vec<Difference>,
    /// The change that a verdict names with it, which may lie in a component that it needs.
    pub(crate) nearest_change: Option<SpecChange>,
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

impl Finding {
    pub(crate) fn new(kind: FindingKind, components: Vec<Text>, doubt: Option<Doubt>) -> Self {
        Self {
            kind,
            components,
            milestones: Vec::new(),
            notes: Vec::new(),
            standing: doubt.map_or(Standing::Proven, Standing::Doubted),
            fails: false,
            held_up: Vec::new(),
            clock: None,
            place: None,
            evidence: Vec::new(),
            changed: Vec::new(),
            nearest_change: None,
            detail: Detail::None {},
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

    /// For a failure, the lines that are quoted of it.
    pub(crate) fn last_words(&self) -> &[Text] {
        match &self.detail {
            Detail::Failure(Failure { witness: Some(witness), .. }) => &witness.last_words,
            _ => &[],
        }
    }

    /// The components that waited for it.
    pub(crate) fn victims(&self) -> impl Iterator<Item = &Text> {
        self.held_up.iter().map(|victim| &victim.component)
    }

    /// Whether it says that the command of a watch has failed.
    pub(crate) fn is_of_the_command(&self) -> bool {
        self.components().next() == Some(super::THE_COMMAND)
    }

    pub(crate) fn is_proven(&self) -> bool {
        self.standing == Standing::Proven
    }

    /// Whether it is proven, and of one of these kinds.
    pub(crate) fn proves(&self, kinds: &[FindingKind]) -> bool {
        self.is_proven() && kinds.contains(&self.kind)
    }

    /// The components about which one of these kinds is proven.
    pub(crate) fn proven_in<'a>(all: &'a [Self], kinds: &[FindingKind]) -> FxHashSet<&'a Text> {
        all.iter().filter(|found| found.proves(kinds)).flat_map(|found| &found.components).collect()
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
        if !self.proves(&[FindingKind::NotReached]) {
            return None;
        }
        let stop = self.stop()?;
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
