//! Whether a milestone is well. This says nothing about time, so a failure still counts when the time
//! of its milestone is unknown.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::Text;

/// The state of one milestone or object. The worst comes last.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    /// It is asked to do nothing: it is scaled to zero, suspended, or on its way out.
    Idle,
    /// Its source reports no trouble. Whether it has ended is a separate fact.
    #[default]
    Ready,
    /// It is not ready, and may still become so.
    Unready(Trouble),
    /// It has ended badly.
    Failed(Trouble),
}

/// What is wrong with something that is unready or has failed.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trouble {
    /// Only objects have one, and the first releases did not save it.
    pub symptom: Option<Symptom>,
    pub message: Option<Text>,
    pub count: Option<ReadyCount>,
    /// It is a step, and its job went on to further steps.
    pub is_tolerated: bool,
    /// It was created within seconds of the last change in its dump, so it may only have been caught early.
    pub is_just_created: bool,
    pub witness: Option<Box<Witness>>,
}

/// Where to look for more about a failure, and what was said there. It goes into reports only, since
/// such lines can hold anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Witness {
    /// The pod that shows it, as `namespace/name`. Nothing for a step of a log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod: Option<Text>,
    /// Nothing, if no container has run, and so none has a log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<Text>,
    /// Whether the log that matters is that of the container's previous try.
    #[serde(skip)]
    pub has_restarted: bool,
    /// The errors and the last lines of that container, or of a step.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub last_words: Vec<Text>,
}

impl Witness {
    /// For a step, which has no pod. Nothing, if it said nothing.
    pub fn of_words(last_words: Vec<Text>) -> Option<Box<Self>> {
        (!last_words.is_empty()).then(|| Self { last_words, ..Self::default() }.into())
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
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct ReadyCount {
    pub ready: u32,
    pub of: u32,
}

impl Health {
    /// An object that is not ready and shows no error.
    pub fn pending(reason: &str) -> Self {
        Self::Unready(Trouble::new(Symptom::Pending, reason))
    }

    /// An object that is not ready and shows an error.
    pub fn broken(reason: &str) -> Self {
        Self::Unready(Trouble::new(Symptom::Error, reason))
    }

    /// A failure that a log reports.
    pub fn failed(message: Option<Text>) -> Self {
        Self::Failed(Trouble { message, ..Trouble::default() })
    }

    pub fn trouble(&self) -> Option<&Trouble> {
        match self {
            Self::Idle | Self::Ready => None,
            Self::Unready(trouble) | Self::Failed(trouble) => Some(trouble),
        }
    }

    pub fn trouble_mut(&mut self) -> Option<&mut Trouble> {
        match self {
            Self::Idle | Self::Ready => None,
            Self::Unready(trouble) | Self::Failed(trouble) => Some(trouble),
        }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self, Self::Failed(_))
    }

    pub fn symptom(&self) -> Option<Symptom> {
        self.trouble()?.symptom
    }

    /// The trouble of an object that shows an error, and does not merely wait.
    pub fn error(&self) -> Option<&Trouble> {
        self.trouble().filter(|trouble| trouble.symptom > Some(Symptom::Pending))
    }

    pub fn shows_error(&self) -> bool {
        self.error().is_some()
    }

    pub fn message(&self) -> Option<&Text> {
        self.trouble()?.message.as_ref()
    }

    pub fn is_tolerated(&self) -> bool {
        self.trouble().is_some_and(|trouble| trouble.is_tolerated)
    }
}

impl Trouble {
    /// Keeps the first line of the reason.
    pub fn new(symptom: Symptom, reason: &str) -> Self {
        let line = reason.lines().next().unwrap_or_default();
        Self { symptom: Some(symptom), message: Some(line.into()), ..Self::default() }
    }
}

impl ReadyCount {
    /// Clusters differ in size, so both the number and the share of those that are down must be larger.
    pub fn is_worse_than(self, other: Self) -> bool {
        let down = |count: Self| u64::from(count.of.saturating_sub(count.ready));
        down(self) > down(other)
            && down(self) * u64::from(other.of) > down(other) * u64::from(self.of)
    }
}
