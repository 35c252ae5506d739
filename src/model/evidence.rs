//! What a source complained about.

use std::cmp::Reverse;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Place;
use crate::base::{Micros, Text};

/// More than anyone reads beside one finding.
const LISTED: usize = 10;

/// The sorts of complaint, the most telling first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Complaint {
    FailedTry,
    Restart,
    /// A container restarted, or a Job crashed on its schedule.
    Crash,
    Event,
    Webhook,
    AggregatedApi,
    SlowRequest,
    #[serde(other)]
    Error,
}

/// Complaints of one meaning that came close together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub at: Micros,
    pub until: Micros,
    pub kind: Complaint,
    pub message: Text,
    pub count: u64,
    /// The longest of the slow requests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest: Option<Micros>,
    /// The milestone that it is about, where the source says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<Text>,
    /// That of the first.
    #[serde(flatten)]
    pub place: Place,
}

impl Evidence {
    pub fn shift(&mut self, by: Micros) {
        (self.at, self.until) = (self.at + by, self.until + by);
    }

    pub fn once(kind: Complaint, message: Text, at: Micros, place: Place) -> Self {
        Self { kind, message, count: 1, at, until: at, place, longest: None, about: None }
    }

    /// One for each message, the most telling first.
    pub fn summary<'a>(all: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let mut merged: IndexMap<&Text, Self> = IndexMap::new();
        for next in all {
            let sum =
                merged.entry(&next.message).or_insert_with(|| Self { count: 0, ..next.clone() });
            sum.count = sum.count.saturating_add(next.count);
            sum.until = sum.until.max(next.until);
            sum.longest = sum.longest.max(next.longest);
        }
        merged.sort_by_key(|_, evidence| (evidence.kind, Reverse(evidence.count)));
        merged.into_values().take(LISTED).collect()
    }
}
