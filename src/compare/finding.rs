//! One difference between runs.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Measure, Usual};
use crate::error::Error;
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::saved::Group;

/// The sorts of difference.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// The candidate's log says that a step failed.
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
    /// A Service has another name or namespace.
    Renamed,
    /// A component took less time.
    Faster,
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
        Self::Added,
        Self::BeyondBaseline,
        Self::Renamed,
        Self::Faster,
    ];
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
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub(crate) kind: FindingKind,
    pub(crate) components: Vec<Text>,
    pub(crate) milestones: Vec<Text>,
    pub(crate) fails: bool,
    /// Why it cannot fail: the logs leave doubt, or the configuration expects it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<Text>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) expected: bool,
    #[serde(flatten)]
    pub(crate) detail: Detail,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Detail {
    Move {
        direction: Direction,
        /// At most three of the components that it passed.
        passed: Vec<Text>,
        passed_count: usize,
    },
    Change(Box<Change>),
    Stop {
        /// The candidate's last milestone.
        last: Text,
        /// How long its log goes on after that.
        ran_on: Micros,
        evidence: Vec<Group>,
    },
    None {},
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Earlier,
    Later,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Change {
    #[serde(flatten)]
    pub measure: Measure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<Usual>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Step>,
    /// What the server complained about meanwhile, and did not in the baseline.
    pub evidence: Vec<Group>,
}

/// The gap that grew most. For an Ansible task, `from` and `to` are both the task.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Step {
    pub from: Text,
    pub to: Text,
    #[serde(flatten)]
    pub measure: Measure,
    /// The gap ends at this other component's milestone, so the time may be that one's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub may_be: Option<Text>,
}

impl Finding {
    pub(crate) fn new(kind: FindingKind, components: Vec<Text>, detail: Detail) -> Self {
        let (milestones, reason) = (Vec::new(), None);
        Self { kind, components, milestones, fails: false, reason, expected: false, detail }
    }

    /// What sort of difference it is.
    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    /// The components that it is about; none for drift.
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

    pub(crate) fn change(&self) -> Option<&Change> {
        match &self.detail {
            Detail::Change(change) => Some(change),
            _ => None,
        }
    }

    pub(crate) fn evidence(&self) -> &[Group] {
        match &self.detail {
            Detail::Change(change) => &change.evidence,
            Detail::Stop { evidence, .. } => evidence,
            _ => &[],
        }
    }

    /// The components that it stands beside in a report. A slowdown's others are only bystanders.
    pub(crate) fn subjects(&self) -> &[Text] {
        match self.kind {
            FindingKind::Slower => &self.components[..1],
            _ => &self.components,
        }
    }
}
