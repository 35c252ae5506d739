//! What a dump tells about a workload besides its times.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{Interval, Micros, Text};

/// The kinds of object that are workloads.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub enum Sort {
    Deployment,
    StatefulSet,
    DaemonSet,
    /// Pods that an operator owns directly, with no workload of Kubernetes between.
    Pods,
    Job,
    CronJob,
}

impl Sort {
    pub const ALL: [Self; 5] =
        [Self::Deployment, Self::StatefulSet, Self::DaemonSet, Self::Job, Self::CronJob];

    /// Whether its spec says how many pods it has.
    pub fn has_replicas(self) -> bool {
        matches!(self, Self::Deployment | Self::StatefulSet)
    }

    /// Whether its pods are meant to end.
    pub fn runs_once(self) -> bool {
        matches!(self, Self::Job | Self::CronJob)
    }

    pub fn named(kind: &str) -> Option<Self> {
        serde_plain::from_str(kind).ok().filter(|sort| Self::ALL.contains(sort))
    }
}

/// A part of the time until something is ready.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// Until a controller or an operator has created the pod.
    Creation,
    Scheduling,
    /// The scheduling of a pod that has a volume claim, which must be bound first.
    Volume,
    /// The pod cannot mount a Secret or a volume.
    Mount,
    Init,
    /// The kubelet pulls one image at a time, and this pod's pull waits for its turn.
    PullQueue,
    ImagePull,
    StartUp,
    Readiness,
    Restarts,
    Hook,
    Wait,
}

serde_plain::derive_display_from_serialize!(Phase);

/// The phases in groups by which two runs can be compared. The phases within one stage depend on luck,
/// such as whether a container restarted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Creation,
    Placement,
    Start,
    Queue,
    Pull,
    Readiness,
}

impl Stage {
    pub const ALL: [Self; 6] =
        [Self::Creation, Self::Placement, Self::Start, Self::Queue, Self::Pull, Self::Readiness];
}

impl Phase {
    pub fn stage(self) -> Stage {
        match self {
            Self::Creation | Self::Wait => Stage::Creation,
            Self::Scheduling | Self::Volume => Stage::Placement,
            Self::Mount | Self::Init | Self::StartUp | Self::Restarts => Stage::Start,
            Self::PullQueue => Stage::Queue,
            Self::ImagePull => Stage::Pull,
            Self::Readiness | Self::Hook => Stage::Readiness,
        }
    }
}

/// A stretch of time that a workload spent in one phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spell {
    pub phase: Phase,
    pub interval: Interval,
}

/// The longest time in which a workload had no ready pod, although it had one when the run began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Outage {
    pub start: Micros,
    pub lasted: Micros,
    /// The workload was itself rolled out, and cannot do that without a gap.
    pub unavoidable: bool,
}

impl Outage {
    pub fn interval(self) -> Interval {
        Interval::new(self.start, self.start + self.lasted)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Workload {
    pub sort: Option<Sort>,
    /// The longest that any of its pods spent in each.
    pub phases: BTreeMap<Phase, Micros>,
    /// The phases of the pods that its readiness waited for, in order of time.
    pub spells: Vec<Spell>,
    /// When its first pod was ready. Those that wait for it may go on from then.
    pub serving: Option<Micros>,
    /// Those of its main containers, which tell what program it is.
    pub images: BTreeSet<Text>,
    pub outage: Option<Outage>,
}

impl Workload {
    pub fn shift(&mut self, by: Micros) {
        self.serving = self.serving.map(|at| at + by);
        if let Some(outage) = &mut self.outage {
            outage.start += by;
        }
        for spell in &mut self.spells {
            spell.interval = spell.interval.shifted(by);
        }
    }

    pub fn repositories(&self) -> impl Iterator<Item = &str> {
        self.images.iter().map(|image| repository(image))
    }
}

/// An image without its registry and its version: `openstack/nova` for `registry.example/openstack/nova:2`.
pub fn repository(image: &str) -> &str {
    let is_host = |first: &str| first.contains(['.', ':']) || first == "localhost";
    let path =
        image.split_once('/').filter(|(first, _)| is_host(first)).map_or(image, |(_, path)| path);
    path.split([':', '@']).next().unwrap_or(path)
}
