//! What a source can show. Later stages ask this, and never which source they have before them.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Kind, Sort};
use crate::base::{Error, Interval, Micros, Text};

/// A kind of record that bootdiff reads.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Source {
    /// The output of `ansible-playbook`.
    Ansible,
    /// A Kubernetes audit log.
    Audit,
    /// The API server's own log.
    KubeApiserver,
    /// Any log with timestamps, read by the configuration's `patterns`.
    Patterns,
    /// A dump of the cluster's objects and Events.
    Objects,
    /// The log of a deploy tool or a CI job, read by a reader's rules.
    Tools,
}

impl Source {
    /// Every source, the most telling first.
    pub const ALL: &[Self] = &[
        Self::Ansible,
        Self::Audit,
        Self::Objects,
        Self::KubeApiserver,
        Self::Tools,
        Self::Patterns,
    ];

    /// Its place in [`Self::ALL`].
    pub(crate) fn rank(self) -> Option<usize> {
        Self::ALL.iter().position(|source| *source == self)
    }
}

serde_plain::derive_display_from_serialize!(Source);

impl FromStr for Source {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        crate::base::error::one_of(Self::ALL, name)
    }
}

/// Something that only some of the sources of a kind can see.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Sight {
    /// Its records do not expire, so what it lacks did not happen.
    Absence,
    /// Services without an address.
    Headless,
    /// What was created and deleted again.
    Deleted,
    /// When a workload was ready.
    Readiness,
    /// When a workload's containers had started, which is all that Events tell.
    PodStarts,
    /// Pods, which show a workload even if the workload's own object was not collected.
    Pods,
    /// The status of every resource, the pods that operators own, and how many objects share a generated name.
    Statuses,
    /// Each container's image, resources and variables. The first releases kept only images, the chart and the replicas.
    Specs,
    /// All other fields of each spec, and the ConfigMaps' entries.
    Fields,
    /// When the deployment began, so a pause before its first milestone is the run's own.
    Beginning,
    /// The line with which its tool ended, so what it lacks was left out and not merely cut off.
    End,
}

/// What one source of a run can show.
#[derive(Clone, Debug)]
pub struct Coverage {
    pub source: Source,
    /// The reader, where the source has several.
    pub tool: Option<Text>,
    pub kinds: BTreeSet<Kind>,
    pub sights: BTreeSet<Sight>,
    /// The sorts of workload of which a dump has no object at all.
    pub uncollected: BTreeSet<Sort>,
    /// The kinds of resource that a live watch would have seen, even if there was none.
    pub watched: BTreeSet<Text>,
    /// What a live watch could not read, each with the reason.
    pub refused: BTreeSet<Text>,
    /// If a live watch saw only some namespaces, these are they.
    pub namespaces: BTreeSet<Text>,
    /// How much earlier than the truth its times may be: a second, or nothing for a finer clock.
    pub resolution: Micros,
    /// From its first record to its last.
    pub window: Interval,
    /// Whether it saw the run begin.
    pub has_start: bool,
    /// The silences between its rotated files.
    pub breaks: Vec<Interval>,
    /// How many hosts it worked on, if it says.
    pub hosts: Option<usize>,
    /// The version of each tool for which it prints one.
    pub versions: BTreeMap<Text, Text>,
}

impl Coverage {
    pub fn new(source: Source, window: Interval) -> Self {
        Self {
            source,
            tool: None,
            kinds: BTreeSet::new(),
            sights: BTreeSet::from([Sight::Absence]),
            uncollected: BTreeSet::new(),
            watched: BTreeSet::new(),
            refused: BTreeSet::new(),
            namespaces: BTreeSet::new(),
            resolution: Micros::SECOND,
            window,
            has_start: true,
            breaks: Vec::new(),
            hosts: None,
            versions: BTreeMap::new(),
        }
    }

    /// Notes that the objects of a kind could not be listed.
    #[cfg(feature = "watch")]
    pub fn refuse_kind(&mut self, kind: &str, reason: &str) {
        self.refused.insert(format!("{kind} objects ({reason})").into());
    }

    /// Each refusal, with the kind of object if it only says that the account or the server lacks that kind. Any
    /// other answer, such as 500, shows that something is broken.
    pub fn refusals(&self) -> impl Iterator<Item = (&Text, Option<&str>)> {
        let lacks = [" objects (the server answers 403", " objects (the server answers 404"];
        self.refused.iter().map(move |what| {
            (what, lacks.iter().find_map(|answer| Some(what.split_once(answer)?.0)))
        })
    }

    pub fn is_hearsay(&self) -> bool {
        self.tool.as_deref().is_some_and(super::is_client)
    }

    /// The tool, or else the source.
    pub fn name(&self) -> String {
        self.tool.as_ref().map_or_else(|| self.source.to_string(), Text::to_string)
    }
}
