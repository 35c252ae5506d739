//! What a reader needs beside a finding: when and where it happened, and what was said.

use crate::compare::decide::Case;
use crate::model::{Complaint, Evidence, Finding, FindingKind, Place};
use crate::timeline::Milestone;

/// Points a finding at one of the candidate's milestones, and adds what is known of that one's component.
pub fn point_at(case: &Case<'_>, finding: &mut Finding, milestone: &Milestone) {
    let (name, candidate) = (milestone.component_name(), &case.pair.candidate);
    let usual = case.usual.complaints(name);
    let has_failed = finding.kind == FindingKind::Failed;
    let is_unusual = |said: &&Evidence| match &said.about {
        // A probe that fails for a moment in every run is still the reason if it never stops failing.
        Some(about) if has_failed && said.kind == Complaint::Event => *about == milestone.seen.name,
        _ => said.kind == Complaint::FailedTry || !usual.contains(&said.message),
    };

    let is_over = has_failed && milestone.seen.health.has_failed();
    finding.clock = candidate.run.time_of_day(if is_over {
        milestone.seen.at_work().to
    } else {
        milestone.start()
    });
    finding.place = Some(milestone.seen.place.clone()).filter(|place| *place != Place::default());
    finding.evidence =
        Evidence::summary(candidate.timeline.evidence_of(name).into_iter().filter(is_unusual));
}
