//! What a source says about a run, before the catalogue interprets it.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Interval, Micros, Text, Workload};

/// What sort of thing a milestone is.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    ControlPlane,
    Service,
    ApiGroup,
    FirstUse,
    Workload,
    HelmRelease,
    Play,
    Role,
    Task,
    Custom,
    Resource,
    Step,
}

impl Kind {
    /// Whether it is a piece of another milestone: never judged, but it explains that one's time.
    pub fn is_detail(self) -> bool {
        self == Self::Task
    }

    /// Whether its milestones are objects, whose names are written `namespace/name`.
    pub fn has_namespace(self) -> bool {
        matches!(self, Self::Service | Self::Workload | Self::HelmRelease | Self::Resource)
    }

    /// Whether it happens in the cluster, and not in whatever deploys to it.
    pub fn is_in_cluster(self) -> bool {
        !matches!(self, Self::Play | Self::Role | Self::Task | Self::Custom | Self::Step)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Where a record stands in the input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Set where the run came from a directory or an archive.
    pub file: Option<Text>,
    /// Counted from 1; 0 if unknown.
    pub line: u64,
    /// Bytes from the start of the decoded text, for logs that have lost their newlines.
    pub offset: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}{}", if self.line > 0 { ", " } else { "" })?;
        }
        match self.line {
            0 => Ok(()),
            1 if self.offset > 0 => write!(f, "byte {}", self.offset),
            line => write!(f, "line {line}"),
        }
    }
}

/// How a milestone ended.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It is done, or it is an instant.
    #[default]
    Done,
    /// It is asked to do nothing: it is scaled to zero, or suspended.
    Idle,
    /// It is ready, but the time at which it first was is not known.
    Lost,
    /// The source ends before it does.
    Unfinished,
    /// It is not ready, and was created within seconds of the last change in the dump.
    Starting,
    /// A dump shows that it is not ready.
    Unready,
    Failed,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        self >= Self::Starting
    }
}

/// What an object that is not ready shows of the reason. The gravest comes last.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Symptom {
    /// It shows no error.
    Pending,
    /// It shows an error that waiting for something else can cause, such as a crash loop.
    Error,
    /// It shows an error that nothing else can have caused, such as an image that does not exist.
    OwnError,
}

/// How many of a workload's pods, or of a cluster's nodes, are ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReadyCount {
    pub ready: u32,
    pub of: u32,
}

impl ReadyCount {
    /// Clusters differ in size, so both the number and the share of those that are down must be larger.
    pub fn is_worse_than(self, other: Self) -> bool {
        let down = |count: Self| u64::from(count.of.saturating_sub(count.ready));
        down(self) > down(other)
            && down(self) * u64::from(other.of) > down(other) * u64::from(self.of)
    }
}

/// The facts of a milestone: the first time that a source shows something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sighting {
    pub at: Micros,
    pub kind: Kind,
    pub name: Text,
    pub place: Place,
    /// The reader that saw a step, or the kind of a resource. Two of one name may differ in this.
    pub tool: Option<Text>,
    /// Whose it is, where the source knows: a task's role, a workload's release.
    pub owner: Option<Text>,
    /// When it was done or ready.
    pub end: Option<Micros>,
    /// If the time of its first readiness is lost, the latest that this can have been.
    pub ready_by: Option<Micros>,
    /// When it was at work, if it can leave off and return as a role does.
    pub turns: Vec<Interval>,
    /// The time spent in a play, a role or a task, over all of its calls.
    pub took: Option<Micros>,
    /// How often a role was called, if more than once.
    pub calls: Option<u32>,
    pub outcome: Outcome,
    pub symptom: Option<Symptom>,
    /// Only for what is not ready.
    pub count: Option<ReadyCount>,
    /// Why it failed.
    pub message: Option<Text>,
    /// It existed before `at`: a starting server announced it, or the log lacks its creation.
    pub replayed: bool,
    /// It is deleted when it has done its work, as a hook is.
    pub transient: bool,
    /// It failed, and its job went on to further steps.
    pub is_tolerated: bool,
    /// Its source says that it only holds other milestones.
    pub is_frame: bool,
    /// The milestones that it is declared to wait for.
    pub needs: Vec<Text>,
    /// It looks only this often whether its turn has come, so it may start that late.
    pub poll: Option<Micros>,
    pub workload: Option<Arc<Workload>>,
}

impl Sighting {
    pub fn new(at: Micros, kind: Kind, name: Text, place: Place) -> Self {
        Self {
            at,
            kind,
            name,
            place,
            tool: None,
            owner: None,
            end: None,
            ready_by: None,
            symptom: None,
            count: None,
            turns: Vec::new(),
            took: None,
            calls: None,
            outcome: Outcome::Done,
            message: None,
            replayed: false,
            transient: false,
            is_tolerated: false,
            is_frame: false,
            needs: Vec::new(),
            poll: None,
            workload: None,
        }
    }

    /// From its start to its end, or to the end of its last turn.
    pub fn extent(&self) -> Interval {
        let end = self.end.or(self.turns.last().map(|turn| turn.to));
        Interval::new(self.at, end.unwrap_or(self.at))
    }

    /// Its extent. A task has none and states only how long it took, so that is counted from its start.
    pub fn at_work(&self) -> Interval {
        self.extent().hull(Interval::at(self.at + self.took.unwrap_or_default()))
    }

    pub fn shift(&mut self, by: Micros) {
        self.at += by;
        self.end = self.end.map(|end| end + by);
        self.ready_by = self.ready_by.map(|at| at + by);
        self.turns.iter_mut().for_each(|turn| *turn = turn.shifted(by));
        if let Some(workload) = &mut self.workload {
            Arc::make_mut(workload).shift(by);
        }
    }
}
