//! What the baseline shows and the candidate does not, so that a pass cannot vouch for it.

use indexmap::IndexSet;

use super::Case;
use crate::base::{Micros, Text};
use crate::compare::align::sight;
use crate::compare::samples::Piece;
use crate::model::FindingKind::{Failed, Missing, NotReached, Unchecked};
use crate::model::{Coverage, Finding, Health, KUBERNETES, Kind, Rollout, Sight, Sort};
use crate::timeline::{Milestone, Timeline};

/// However short the baselines are, a new rollout may take this long without anything to hold it against.
const LONG_ROLLOUT: Micros = Micros::seconds(300);

/// `findings` are the others. A component that has failed or is absent is not also unchecked.
pub fn find(case: &Case<'_>, findings: &[Finding]) -> Option<Finding> {
    let told = Finding::proven_in(findings, &[Failed, Missing, NotReached]);
    let (mut components, mut milestones) = (IndexSet::<Text>::new(), IndexSet::<Text>::new());
    let (old, new) = (&case.pair.baseline, &case.pair.candidate);
    for (was, twin) in old.milestones.iter().zip(&old.twins) {
        let now = twin.map(|twin| &new.milestones[twin]);
        // What comes and goes by itself may be absent for that reason.
        let is_wanted = was.may_fail()
            && match now {
                // An old cluster no longer shows its first rollouts, and is no worse than a young one for that.
                Some(now) => was.is_ready() && !(case.usual.is_fleet() && now.role.is_judged()),
                None => (was.is_ready() || was.seen.health == Health::Idle) && !was.seen.transient,
            };
        if is_wanted
            && sight::hides_outcome(
                &case.pair,
                was,
                now,
                case.tolerance.thresholds(was.component_name()),
            )
            && !told.contains(was.component_name())
            && !case.tolerance.ignores(was.component_name())
        {
            components.insert(was.component_name().clone());
            milestones.insert(now.unwrap_or(was).seen.name.clone());
        }
    }
    // No time can be held against a rollout that no baseline has. But it cannot be vouched for if it alone
    // takes longer than a whole baseline.
    let mut notes = Vec::new();
    let most = old.run.end.max(LONG_ROLLOUT);
    for (index, now) in new.milestones.iter().enumerate() {
        let is_new = matches!(now.seen.rollout, Rollout::Later(_))
            && case.pair.twin(index).is_some_and(|was| was.seen.is_untouched());
        if is_new
            && now.length() > Some(most)
            && case.usual.times.band(now.component_name(), Piece::Whole).is_none()
            && !told.contains(now.component_name())
            && !case.tolerance.ignores(now.component_name())
        {
            components.insert(now.component_name().clone());
            let why = "no baseline rolled it out, and it took longer than a whole baseline";
            milestones.insert(now.seen.name.clone());
            notes.push(format!("{}: {why}", now.seen.name).into());
        }
    }
    for (unread, kind) in case.whole.run.coverage.iter().flat_map(Coverage::refusals) {
        if kind.is_none_or(|kind| case.usual.runs.iter().any(|run| has_objects_of(run, kind))) {
            components.insert(KUBERNETES.into());
            notes.push(format!("bootdiff could not see {unread}").into());
        }
    }
    (!components.is_empty()).then(|| Finding {
        milestones: milestones.into_iter().collect(),
        notes,
        ..Finding::new(Unchecked, components.into_iter().collect(), None)
    })
}

/// Whether a run has a milestone that rests on objects of a kind, such as `Job`.
fn has_objects_of(run: &Timeline, kind: &str) -> bool {
    run.milestones().any(|Milestone { seen, .. }| match kind {
        "Pod" => seen.kind == Kind::Workload && run.run.has_sight(Sight::Pods),
        "Service" => seen.kind == Kind::Service,
        "CustomResourceDefinition" => seen.kind == Kind::ApiGroup,
        _ => {
            seen.tool.as_deref() == Some(kind)
                || seen.sort().is_some_and(|sort| Sort::named(kind) == Some(sort))
        }
    })
}
