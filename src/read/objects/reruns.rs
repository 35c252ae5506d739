//! Tells the dumps of several deployments to one cluster from the snapshots of a single deployment.

use std::collections::BTreeMap;

use super::key::Key;
use crate::base::{Micros, Text};

/// What did a workload's work: one revision of its own object, or one pod of a Job.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attempt {
    pub created: Micros,
    /// Nothing for a pod.
    pub revision: Option<u32>,
}

#[derive(Default)]
pub struct Reruns {
    /// For each workload and each file, the latest attempt that the file shows. The pods of a Job are kept
    /// apart from the Job itself, which may stand in another file of the same dump.
    latest: BTreeMap<(Key, bool), BTreeMap<Text, Attempt>>,
    has_shown_work: bool,
}

impl Reruns {
    pub fn note(&mut self, file: &Text, (workload, attempt, is_done): (&Key, Attempt, bool)) {
        self.has_shown_work |= !is_done;
        let files = self.latest.entry((workload.clone(), attempt.revision.is_none())).or_default();
        let latest = files.entry(file.clone()).or_insert(attempt);
        *latest = attempt.max(*latest);
    }

    /// Snapshots catch something at work. Dumps that were taken afterwards do not, and they show other
    /// attempts of the same workloads.
    pub fn are_several(&self) -> bool {
        let differ = |files: &BTreeMap<Text, Attempt>| files.values().min() != files.values().max();
        !self.has_shown_work && self.latest.values().any(differ)
    }
}
