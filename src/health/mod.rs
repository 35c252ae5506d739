//! Whether an object is healthy, judged from its present state alone.
//!
//! Nothing here knows of baselines, clocks or durations. So a failure still counts when the time of
//! a milestone is unknown.

mod pod;
mod resource;
mod workload;

pub use self::pod::of_pod;
pub use self::resource::{has_succeeded, of_node, of_release, of_resource, readiness};
pub use self::workload::{Report, of_workload};
use crate::model::Symptom;

/// The state of one object. The worst comes last.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    /// It is asked to do nothing: it is scaled to zero, suspended, or on its way out.
    Idle,
    /// It is ready, or has completed.
    Ready,
    /// It is not ready, for this reason, and may still become so.
    Unready(Symptom, String),
    /// It has ended badly, for this reason.
    Failed(Symptom, String),
}

impl Health {
    fn pending(reason: impl Into<String>) -> Self {
        Self::Unready(Symptom::Pending, reason.into())
    }

    fn stale() -> Self {
        Self::pending("its controller has not seen its latest change")
    }

    fn broken(reason: impl Into<String>) -> Self {
        Self::Unready(Symptom::Error, reason.into())
    }

    /// What is wrong with it, if anything is.
    pub fn trouble(&self) -> Option<(Symptom, &str)> {
        match self {
            Self::Idle | Self::Ready => None,
            Self::Unready(symptom, reason) | Self::Failed(symptom, reason) => {
                Some((*symptom, reason))
            }
        }
    }
}
