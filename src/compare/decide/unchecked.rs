//! What the baseline shows and the candidate does not, so that a pass cannot vouch for it.

use indexmap::IndexSet;

use super::{Case, sight};
use crate::base::{Measure, Micros, Text};
use crate::compare::samples::Piece;
use crate::model::FindingKind::{Failed, Missing, NotReached, Unchecked};
use crate::model::{Doubt, End, Finding, KUBERNETES, Kind, Rollout};
use crate::timeline::{Milestone, Visibility};

const LONG_ROLLOUT: Micros = Micros::seconds(300);

/// `findings` are the others. A component that has failed or is absent is not also unchecked.
pub fn find(case: &Case<'_>, findings: &[Finding]) -> Option<Finding> {
    let told = Finding::proven_in(findings, &[Failed, Missing, NotReached]);
    let (mut components, mut milestones) = (IndexSet::<Text>::new(), IndexSet::<Text>::new());
    let (old, new) = (&case.pair.baseline, &case.pair.candidate);
    for (was, twin) in old.milestones.iter().zip(&old.twins) {
        let now = twin.map(|twin| &new.milestones[twin]);
        // What comes and goes by itself may be absent for that reason.
        let is_wanted = was.is_ready()
            && was.may_fail()
            && !was.is_late
            && (now.is_some() || !was.seen.transient);
        if is_wanted
            && is_hidden(case, was, now)
            && !told.contains(was.owner())
            && !case.tolerance.ignores(was.owner())
        {
            components.insert(was.owner().clone());
            milestones.insert(now.unwrap_or(was).seen.name.clone());
        }
    }
    // No time can be held against a rollout that no baseline has. But it cannot be vouched for if it alone
    // takes longer than a whole baseline.
    let most = old.run.end.max(LONG_ROLLOUT);
    for (index, now) in new.milestones.iter().enumerate() {
        let is_new = matches!(now.seen.rollout, Rollout::Later(_))
            && case.pair.twin(index).is_some_and(|was| was.seen.is_untouched());
        if is_new
            && now.length() > Some(most)
            && case.usual.times.band(now.owner(), Piece::Whole).is_none()
            && !told.contains(now.owner())
            && !case.tolerance.ignores(now.owner())
        {
            components.insert(now.owner().clone());
            let why = "no baseline rolled it out, and it took longer than a whole baseline";
            milestones.insert(format!("{} ({why})", now.seen.name).into());
        }
    }
    for unread in new.run.coverage.iter().flat_map(|coverage| &coverage.refused) {
        components.insert(KUBERNETES.into());
        milestones.insert(unread.clone());
    }
    (!components.is_empty()).then(|| Finding {
        milestones: milestones.into_iter().collect(),
        ..Finding::new(Unchecked, components.into_iter().collect(), None)
    })
}

/// Whether the candidate does not show how a milestone ended, which is ready in the baseline.
fn is_hidden(case: &Case<'_>, was: &Milestone, now: Option<&Milestone>) -> bool {
    let (old, new) = (&case.pair.baseline, &case.pair.candidate);
    match (was.visibility, now) {
        (Visibility::Blind | Visibility::StartOnly, _) => {
            // A role or a release adds nothing where another source has measured its component.
            let shows_health = matches!(was.seen.kind, Kind::Workload | Kind::Resource);
            !now.is_some_and(Milestone::is_ready)
                && (shows_health || !new.of(was.owner()).any(|(_, other)| other.is_measured()))
        }
        (Visibility::Whole, Some(now)) => now.is_judged() && hides_its_time(case, was, now),
        (Visibility::Whole, None) => {
            sight::is_uncollected(was, new)
                || sight::blindness(was, old, new) == Some(Doubt::Expired)
        }
        _ => false,
    }
}

/// Whether the candidate's milestone may have been slower than the baseline's without showing it.
fn hides_its_time(case: &Case<'_>, was: &Milestone, now: &Milestone) -> bool {
    let Some(usual) = was.seen.end.time().map(|end| end - was.seen.at) else { return false };
    let is_slower =
        |took| case.tolerance.thresholds(now.owner()).are_exceeded_by(Measure::new(usual, took));
    match (was.seen.rollout, now.seen.rollout, now.seen.end) {
        (_, Rollout::Untouched, _) => false,
        // The first rollout had ended by the time that the later one did.
        (Rollout::First, Rollout::Later(age), End::At(end) | End::By(end)) => {
            is_slower(age + end - now.seen.at)
        }
        (.., End::By(latest)) => is_slower(latest - now.seen.at),
        (.., End::Lost | End::Unstated) => {
            now.stated.is_empty() && now.seen.health.trouble().is_none()
        }
        (.., End::At(_) | End::Open(_)) => false,
    }
}
