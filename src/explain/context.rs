//! What a reader needs beside a finding: when and where it happened, what changed, and what was said.

use std::collections::BTreeSet;

use crate::decide::Case;
use crate::model::{Complaint, Evidence, Finding, Place};
use crate::timeline::Milestone;

/// Points a finding at one of the candidate's milestones, and adds what is known of that one's component.
pub fn point_at(case: &Case<'_>, finding: &mut Finding, milestone: &Milestone) {
    let (name, candidate) = (milestone.owner(), &case.pair.candidate);
    let usual = case.usual.complaints(name);
    let is_unusual =
        |said: &&Evidence| said.kind == Complaint::FailedTry || !usual.contains(&said.message);
    let differences = candidate.of(name).filter_map(|(index, now)| {
        let was = case.pair.twin(index)?.seen.workload.as_deref()?;
        Some(now.seen.workload.as_deref()?.differences(was))
    });
    finding.clock = candidate.run.time_of_day(milestone.start());
    finding.place = Some(milestone.seen.place.clone()).filter(|place| *place != Place::default());
    finding.evidence =
        Evidence::summary(candidate.timeline.evidence_of(name).into_iter().filter(is_unusual));
    finding.changed = differences.flatten().collect::<BTreeSet<_>>().into_iter().collect();
}
