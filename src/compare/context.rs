//! What a reader needs beside a finding: when and where it happened, what changed, and what was said.

use std::collections::BTreeSet;

use super::pair::Pair;
use crate::model::{Complaint, Evidence, Finding, Text};
use crate::timeline::Milestone;

/// Without a milestone to point `at`, it adds nothing.
pub fn with_context(
    pair: &Pair<'_>,
    finding: Finding,
    name: &Text,
    at: Option<&Milestone>,
) -> Finding {
    let Some(at) = at else { return finding };
    let usual = pair.usual.complaints(name);
    let is_unusual =
        |own: &&Evidence| own.kind == Complaint::FailedTry || !usual.contains(&own.message);
    let differences = pair.candidate.of(name).filter_map(|(own, twin)| {
        let was = pair.baseline.milestones[twin?].seen.workload.as_deref()?;
        Some(own.seen.workload.as_deref()?.differences(was))
    });
    Finding {
        clock: pair.candidate.run.time_of_day(at.start()),
        place: Some(at.seen.place.clone()).filter(|place| *place != Default::default()),
        evidence: Evidence::summary(
            pair.candidate.timeline.evidence_of(name).into_iter().filter(is_unusual),
        ),
        changed: differences.flatten().collect::<BTreeSet<_>>().into_iter().collect(),
        ..finding
    }
}
