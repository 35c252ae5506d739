//! The workloads that were available when the run began, and then had no ready pod for a while.

use indexmap::{IndexMap, IndexSet};

use super::Case;
use crate::base::{Micros, some_of};
use crate::model::{Detail, Doubt, Finding, FindingKind, Kind, Outage};
use crate::timeline::Milestone;

/// Readiness is probed only every few seconds, so an outage is as long as a usual one if it is at most this
/// much longer, or half as long again.
const LEEWAY: Micros = Micros::seconds(5);

/// One finding for each component, about its gravest outage.
pub fn find(case: &Case<'_>) -> Vec<Finding> {
    let mut found = IndexMap::new();
    for workload in case.whole.milestones() {
        let Some(outage) = workload.seen.outage() else { continue };
        let name = workload.component_name();
        if case.tolerance.ignores(name) || case.tolerance.ignores_milestone(workload) {
            continue;
        }
        let next = finding(case, workload, outage);
        let gravity = (next.is_proven(), outage.lasted);
        if found.get(name).is_none_or(|(known, _)| *known < gravity) {
            found.insert(name, (gravity, next));
        }
    }
    found.into_values().map(|(_, finding)| finding).collect()
}

fn finding(case: &Case<'_>, workload: &Milestone, outage: Outage) -> Finding {
    let usual = case.usual.outage(&workload.identity);
    let is_usual = usual > Micros::ZERO && outage.lasted <= usual + usual.scaled(0.5).max(LEEWAY);
    let doubt = match outage.unavoidable {
        true => Some(Doubt::Unavoidable),
        false => is_usual.then_some(Doubt::UsualOutage),
    };
    let is_meanwhile = |other: &&Milestone| {
        other.seen.kind == Kind::Workload
            && !other.seen.is_untouched()
            && other.identity != workload.identity
            && other.seen.extent().overlap(outage.interval()) > Micros::ZERO
    };
    let others = case.whole.milestones().filter(is_meanwhile);
    let others = Vec::from_iter(IndexSet::<_>::from_iter(others.map(Milestone::name)));
    let note = format!("being rolled out meanwhile: {}", some_of(&others, 3));
    Finding {
        milestones: vec![workload.seen.name.clone()],
        notes: if others.is_empty() { Vec::new() } else { vec![note.into()] },
        clock: case.whole.run.time_of_day(outage.start),
        detail: Detail::Outage { lasted: outage.lasted },
        ..Finding::new(FindingKind::Outage, vec![workload.component_name().clone()], doubt)
    }
}
