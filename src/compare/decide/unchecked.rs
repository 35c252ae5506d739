//! What the baseline shows and the candidate does not, so that a pass cannot vouch for it.

use indexmap::IndexSet;

use super::Case;
use crate::base::{Micros, Text};
use crate::compare::align::sight;
use crate::compare::samples::Piece;
use crate::model::FindingKind::{Failed, Missing, NotReached, Unchecked};
use crate::model::{Finding, KUBERNETES, Rollout};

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
        let is_wanted = was.is_ready() && was.may_fail() && (now.is_some() || !was.seen.transient);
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
    for unread in new.run.coverage.iter().flat_map(|coverage| &coverage.refused) {
        components.insert(KUBERNETES.into());
        notes.push(format!("bootdiff could not read {unread}").into());
    }
    (!components.is_empty()).then(|| Finding {
        milestones: milestones.into_iter().collect(),
        notes,
        ..Finding::new(Unchecked, components.into_iter().collect(), None)
    })
}
