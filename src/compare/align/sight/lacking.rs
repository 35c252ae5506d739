//! Whether a run that lacks a milestone could have shown it at all.

use crate::compare::align::Side;
use crate::model::{Coverage, Doubt, Health, Kind, Sight, Sort, split_namespace};
use crate::timeline::Milestone;

/// Why the run that is `lacking` a milestone may have had it all the same.
pub fn blindness(milestone: &Milestone, having: &Side<'_>, lacking: &Side<'_>) -> Option<Doubt> {
    let kind = milestone.seen.kind;
    let misses = |sight| having.run.sees(kind, sight) && !lacking.run.sees(kind, sight);
    // Helm deletes hook Jobs after they run, so a dump may lack one while the rest of its component is there.
    let may_be_hook =
        kind == Kind::Workload && misses(Sight::Deleted) && lacking.has(milestone.component_name());
    let is_cleared_away = milestone.seen.transient && !lacking.run.sees(kind, Sight::Deleted);
    if !lacking.run.sees(kind, Sight::Absence) {
        Some(Doubt::Expired)
    } else if kind == Kind::Service && misses(Sight::Headless) {
        Some(Doubt::Headless)
    } else {
        (may_be_hook || is_cleared_away).then_some(Doubt::Deleted)
    }
}

/// Whether a milestone is of a sort that an earlier release did not keep, or is a workload that was left out
/// of a dump or a watch. If the dump has pods, those would show any workload that runs.
pub fn is_uncollected(milestone: &Milestone, lacking: &Side<'_>) -> bool {
    let is_elsewhere = |coverage: &Coverage| {
        let namespace = split_namespace(&milestone.seen.name).0;
        !coverage.namespaces.is_empty()
            && milestone.seen.kind.has_namespace()
            && namespace.is_some_and(|name| !coverage.namespaces.contains(name))
    };
    if lacking.run.coverage.iter().any(is_elsewhere) {
        return true;
    }
    let sort = milestone.seen.sort();
    if (milestone.seen.is_clockless || sort == Some(Sort::Pods))
        && milestone.seen.kind.is_in_cluster()
        && !lacking.run.has_statuses()
    {
        return true;
    }
    let Some(sort) = sort else { return false };
    if sort == Sort::Pods {
        return !lacking.run.sees(Kind::Workload, Sight::Pods);
    }
    let has_pods = milestone.seen.health != Health::Idle;
    lacking.run.showing(Kind::Workload).all(|coverage| {
        coverage.uncollected.contains(&sort)
            && !(has_pods && coverage.sights.contains(&Sight::Pods))
    })
}
