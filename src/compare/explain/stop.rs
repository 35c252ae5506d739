//! Where the candidate stopped.

use super::context::point_at;
use crate::base::{Measure, Micros, Text};
use crate::compare::decide::{Case, Findings};
use crate::model::{Detail, Finding, FindingKind, Stop, StopReason};
use crate::timeline::{Fault, Role};

pub fn describe(case: &Case<'_>, findings: &mut Findings) {
    let failure = findings.iter().find(|finding| finding.proves(&[FindingKind::Failed]));
    let failed = failure.map(|failure| failure.components[0].clone());
    findings.describe(|finding| match finding.kind {
        FindingKind::NotReached => add_stop(case, finding, failed.as_ref()),
        FindingKind::OpenEnd => add_stop(case, finding, None),
        _ => {}
    });
}

/// The run stopped where it `failed`, or else in what was still at work.
fn add_stop(case: &Case<'_>, finding: &mut Finding, failed: Option<&Text>) {
    let side = &case.pair.candidate;
    let unfinished =
        case.faults.iter().copied().filter(|fault| fault.fault == Some(Fault::Unfinished));
    let open = side.schedule().last_open().map(|component| &component.name);
    // What only the candidate's sources show is not open in the schedule that both runs share.
    let beside = unfinished.clone().rfind(|fault| fault.role != Role::Timed);
    let stuck_in = failed.or(beside.map(|fault| fault.component_name())).or(open);

    let shown = side.milestones.iter().filter(|milestone| {
        milestone.role == Role::Timed
            || (!milestone.role.is_hidden() && milestone.seen.kind.is_detail())
    });
    let inside = shown
        .chain(unfinished)
        .filter(|milestone| stuck_in.is_none_or(|name| name == milestone.component_name()));
    let last = inside
        .max_by_key(|milestone| (milestone.seen.kind.is_detail(), milestone.seen.extent().to));
    let Some(last) = last.or(side.milestones.iter().rfind(|milestone| milestone.role.is_judged()))
    else {
        return;
    };

    let stuck_for = stuck_in.map_or(Micros::ZERO, |name| case.at_work(name));
    let usual = stuck_in.and_then(|name| case.usual.duration(name));
    let ran_on = side.run.end - last.seen.extent().to;
    // A slow component in a log that is cut right after one of its milestones did not hang.
    let thresholds = case.tolerance.thresholds(last.component_name());
    let hangs = ran_on >= thresholds.min_delta || last.length().is_some();
    let ending = match usual {
        _ if failed.is_some() => StopReason::Failed,
        Some(usual) if hangs && thresholds.are_exceeded_by(Measure::new(usual, stuck_for)) => {
            StopReason::Stuck
        }
        _ => StopReason::LogEnds,
    };
    let (name, stuck_in, stuck_for) =
        (last.seen.name.clone(), stuck_in.cloned(), stuck_in.and(Some(stuck_for)));
    finding.detail = Detail::Stop(Stop { last: name, ran_on, stuck_in, stuck_for, usual, ending });
    if failed.is_none() {
        point_at(case, finding, last);
    }
}
