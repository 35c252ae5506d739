//! What failed in the candidate, and whether it may have hung at its end.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Case;
use crate::base::{Micros, Text};
use crate::model::{Detail, Doubt, Failure, Finding, FindingKind, Kind};
use crate::timeline::{Fault, Milestone, Timeline};

/// A log may trail on for this many times as long as the baseline's, and for two minutes more.
const TAIL_FACTOR: f64 = 2.0;
const TAIL: Micros = Micros::seconds(120);

/// One finding for each component that has a failure.
pub fn failures(case: &Case<'_>) -> Vec<Finding> {
    let mut groups: IndexMap<&Text, Vec<&Milestone>> = IndexMap::new();
    for &failed in case.faults.iter().filter(|fault| fault.fault != Some(Fault::Unfinished)) {
        groups.entry(failed.component_name()).or_default().push(failed);
    }
    groups.into_iter().map(|(name, group)| finding(case, name, group)).collect()
}

impl Case<'_> {
    /// The baselines can excuse only a fault that does not end the run: that of an object, or of a step
    /// after which its job went on.
    pub fn is_excused(&self, fault: &Milestone) -> bool {
        let health = &fault.seen.health;
        fault.fault.is_some()
            && (!health.has_failed() || health.symptom().is_some() || health.is_tolerated())
            && self.usual.votes.is_usual_fault(fault)
    }
}

fn finding(case: &Case<'_>, name: &Text, mut group: Vec<&Milestone>) -> Finding {
    let is_usual = group.iter().all(|failed| case.is_excused(failed));
    group.retain(|failed| is_usual || !case.is_excused(failed));
    let names: FxHashSet<_> = group.iter().map(|failed| failed.seen.name.clone()).collect();
    // The cluster's own word says more than that of the tool that waited for it, and what hangs says more
    // than what waits for it.
    group.sort_by_key(|Milestone { seen, .. }| {
        let waits = seen.needs.iter().any(|need| *need != seen.name && names.contains(need));
        let is_mute = seen.health.message().is_none();
        (is_mute, !seen.kind.is_in_cluster(), Reverse(seen.health.symptom()), waits)
    });
    let first = &group[0].seen;
    let departure =
        case.usual.votes.departure(group[0]).map(|what| format!("{}: {what}", first.name).into());
    let message = departure.or(first.health.message().cloned());
    let (after, usual) = match (first.kind, case.component(name)) {
        // A server is at work for as long as it lives, not only while it starts.
        (Kind::ControlPlane, Some(server)) => (first.at - server.start, None),
        // A frame's own time leaves out all that ran inside it.
        _ if group[0].shape.is_frame() => {
            let usual =
                case.pair.baseline.of(name).find(|(_, was)| was.identity == group[0].identity);
            (first.extent().length(), usual.and_then(|(_, was)| was.length()))
        }
        _ => (case.at_work(name), case.usual.duration(name)),
    };
    let witness = first.health.trouble().and_then(|trouble| trouble.witness.clone());
    let doubt = is_usual.then_some(Doubt::AlsoUnready);
    Finding {
        milestones: group.iter().map(|failed| failed.seen.name.clone()).collect(),
        detail: Detail::Failure(Failure {
            message,
            witness,
            symptom: first.health.symptom(),
            after,
            usual,
        }),
        ..Finding::new(FindingKind::Failed, vec![name.clone()], doubt)
    }
}

/// The last component's end is unknown, so a hang there shows only as a long tail.
pub fn open_end(case: &Case<'_>, findings: &[Finding]) -> Option<Finding> {
    let name = &case.pair.candidate.schedule().last_open()?.name;
    let tail = |run: &Timeline| {
        let component = run.judged(name).filter(|component| component.is_open())?;
        Some(component.spans.last()?.interval.length())
    };
    let is_long =
        tail(case.pair.candidate.timeline)? > tail(case.usual.typical)?.scaled(TAIL_FACTOR) + TAIL;
    let is_told = findings.iter().any(|finding| {
        finding.kind == FindingKind::NotReached
            || (finding.kind == FindingKind::Failed && finding.components.contains(name))
    });
    (is_long && !is_told && !case.tolerance.ignores(name))
        .then(|| Finding::new(FindingKind::OpenEnd, vec![name.clone()], None))
}
