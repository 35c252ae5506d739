//! What a source says about a run, before the catalogue interprets it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Health, Sort, Spec, Workload};
use crate::base::{Interval, Micros, Text};
use crate::model::{Aspect, Outage, Spell};

/// The tool of the milestones that say why a watch ended badly.
pub const WATCH: &str = "watch";

/// The name of such a milestone if the watched command has failed. A finding names it in place of a component,
/// and no table has a row for it.
pub const THE_COMMAND: &str = "the command";

/// What sort of thing a milestone is.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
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
    #[default]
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

serde_plain::derive_display_from_serialize!(Kind);

/// Where a record stands in the input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Place {
    /// Set where the run came from a directory or an archive.
    #[serde(skip_serializing_if = "Option::is_none")]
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

/// What is known of when a milestone was done or first ready. This says nothing about its health.
///
/// The best knowledge comes first, so the least of several versions of an object is the one to keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    At(Micros),
    /// It was ready at this time, and may have been ready before.
    By(Micros),
    /// It was ready at some time, but a restart or a rollout has overwritten that time.
    Lost,
    /// Its source gives no end for it, as for an instant.
    #[default]
    Unstated,
    /// Its source ends while it is at work. The time is that at which an earlier turn of it ended.
    Open(Option<Micros>),
}

impl End {
    pub fn stated(time: Option<Micros>) -> Self {
        time.map_or(Self::Unstated, Self::At)
    }

    /// For an object that was ready at `time`, which may not have been the first time.
    pub fn of_readiness(time: Option<Micros>, is_first: bool) -> Self {
        match time {
            Some(time) if is_first => Self::At(time),
            Some(time) => Self::By(time),
            None => Self::Lost,
        }
    }

    /// The exact time, if that is known.
    pub fn time(self) -> Option<Micros> {
        match self {
            Self::At(time) | Self::Open(Some(time)) => Some(time),
            _ => None,
        }
    }

    /// The exact time, or else the latest that it can have been.
    pub fn latest(self) -> Option<Micros> {
        if let Self::By(time) = self { Some(time) } else { self.time() }
    }

    pub fn is_lost(self) -> bool {
        matches!(self, Self::By(_) | Self::Lost)
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Open(_))
    }

    /// The same knowledge, about another time.
    pub fn map(self, change: impl Fn(Micros) -> Micros) -> Self {
        match self {
            Self::At(time) => Self::At(change(time)),
            Self::By(time) => Self::By(change(time)),
            Self::Open(time) => Self::Open(time.map(change)),
            Self::Lost | Self::Unstated => self,
        }
    }
}

/// The short words of a resource's status, by the condition or the field that holds each.
pub type StatusWords = BTreeMap<Text, Text>;

/// How many objects one milestone stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Copies {
    pub count: u32,
    /// How many nodes the cluster has, if each of the objects is named after one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<u32>,
}

impl Copies {
    pub const ONE: Self = Self { count: 1, nodes: None };

    /// A cluster with fewer nodes lacks nothing if it has fewer objects that are named after them.
    pub fn is_fewer_than(self, usual: Self) -> bool {
        let bare_nodes = |copies: Self| Some(copies.nodes?.saturating_sub(copies.count));
        self.count < usual.count
            && bare_nodes(self).zip(bare_nodes(usual)).is_none_or(|(now, was)| now > was)
    }
}

/// Which of an object's rollouts its milestone times. Only two of the same sort are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rollout {
    /// It begins with the object's creation. What is no object has this too.
    #[default]
    First,
    /// It began when the object had this age.
    Later(Micros),
    /// The run did nothing to the object, which therefore has no time.
    Untouched,
}

impl Rollout {
    pub fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

/// The facts of a milestone: the first time that a source shows something.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sighting {
    pub at: Micros,
    pub kind: Kind,
    pub name: Text,
    pub place: Place,
    /// The reader that saw a step, or the kind of a resource. Two of one name may differ in this.
    pub tool: Option<Text>,
    /// Whose it is, where the source knows: a task's role, a workload's release.
    pub owner: Option<Text>,
    pub end: End,
    pub health: Health,
    /// When it was at work, if it can leave off and return as a role does.
    pub turns: Vec<Interval>,
    /// The time spent in a play, a role or a task, over all of its calls.
    pub took: Option<Micros>,
    /// How often a role was called, if more than once.
    pub calls: Option<u32>,

    /// It existed before `at`: a starting server announced it, or the log lacks its creation.
    pub replayed: bool,
    /// It is deleted when it has done its work, as a hook is.
    pub transient: bool,

    /// Its source says that it only holds other milestones.
    pub is_frame: bool,
    /// The milestones that it is declared to wait for.
    pub needs: Vec<Text>,
    /// Flux checks dependencies at this interval, so the object may start that much late.
    pub poll: Option<Micros>,
    pub workload: Option<Arc<Workload>>,
    /// Nothing dates its readiness, so it is judged only for its health and its presence.
    pub is_clockless: bool,
    /// Whether the run has written it, and not only waited for it. Nothing, if its source cannot tell.
    pub is_applied: Option<bool>,
    /// What its status says, as in `phase: Running` and `Ready: True`.
    pub status: Option<Arc<StatusWords>>,
    /// Set if it stands for several objects, whose names are generated.
    pub copies: Option<Copies>,
    pub rollout: Rollout,
    pub spec: Option<Arc<Spec>>,
    pub silence: Option<Arc<Silence>>,
    /// It counts as healthy while it does routine work, which began at this time. This is not saved.
    pub routine_since: Option<Micros>,
}

/// The longest time in which a step printed nothing. It is not saved, since a line can hold anything.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Silence {
    pub length: Micros,
    /// The step's last line before it.
    pub after: Text,
}

impl Sighting {
    pub fn new(at: Micros, kind: Kind, name: Text, place: Place) -> Self {
        Self { at, kind, name, place, ..Self::default() }
    }

    /// Makes it the milestone of a later rollout, which began `at` that time.
    pub fn rolled_out(self, at: Micros) -> Self {
        let age = (at - self.at).max(Micros::ZERO);
        Self { rollout: Rollout::Later(age), at: at.max(self.at), ..self }
    }

    /// The kind of its object, if it is a workload and that is known.
    pub fn sort(&self) -> Option<Sort> {
        self.workload.as_ref()?.sort
    }

    pub fn outage(&self) -> Option<Outage> {
        self.workload.as_ref()?.outage
    }

    /// Whether it says why a watch ended badly. A reader may have the same name, but its steps stand in a log.
    pub fn is_ending_of_watch(&self) -> bool {
        self.tool.as_deref() == Some(WATCH) && self.place.line == 0
    }

    /// The Helm chart that made it, with its version.
    pub fn chart(&self) -> Option<&str> {
        self.spec.as_ref()?.get(&(Aspect::Chart, None)).map(|chart| &**chart)
    }

    /// Whether it is only what kubectl or Helm said about some objects. The objects themselves know better.
    pub fn is_hearsay(&self) -> bool {
        self.kind == Kind::Step && self.tool.as_deref().is_some_and(super::is_client)
    }

    pub fn is_untouched(&self) -> bool {
        self.rollout == Rollout::Untouched
    }

    /// Whether the time at which it began says something about the run. The second rollout of an object that
    /// the same run created may have come at any time afterwards.
    pub fn has_place(&self) -> bool {
        !matches!(self.rollout, Rollout::Later(age) if age <= self.at)
    }

    /// Whether nothing but its failure is known of it, so that it is no new work.
    pub fn is_bare_failure(&self) -> bool {
        let length = self.took.or(self.end.time().map(|end| end - self.at));
        self.health.has_failed() && length == Some(Micros::ZERO)
    }

    /// From when others could use it: when its first pod was ready, or else when it ended.
    pub fn usable_from(&self) -> Option<Micros> {
        self.workload.as_ref().and_then(|workload| workload.serving).or(self.end.time())
    }

    /// The phases of its pods, if it is a workload whose source shows them.
    pub fn spells(&self) -> &[Spell] {
        self.workload.as_ref().map_or(&[], |workload| &workload.spells)
    }

    /// From its start to its end, or to the end of its last turn.
    pub fn extent(&self) -> Interval {
        let end = self.end.time().or(self.turns.last().map(|turn| turn.to));
        Interval::new(self.at, end.unwrap_or(self.at))
    }

    /// Its extent. A task has none and states only how long it took, so that is counted from its start.
    pub fn at_work(&self) -> Interval {
        self.extent().hull(Interval::at(self.at + self.took.unwrap_or_default()))
    }

    pub fn shift(&mut self, by: Micros) {
        self.at += by;
        self.end = self.end.map(|end| end + by);
        self.routine_since = self.routine_since.map(|since| since + by);

        for turn in &mut self.turns {
            *turn = turn.shifted(by);
        }
        if let Some(workload) = &mut self.workload {
            Arc::make_mut(workload).shift(by);
        }
    }
}
