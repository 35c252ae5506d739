//! What the baseline shows and the candidate does not, so that a pass cannot vouch for it.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::pair::Pair;
use super::sight;
use crate::catalogue::KUBERNETES;
use crate::model::{Doubt, Finding, FindingKind, Kind, Measure, Outcome, Text, Unseen};
use crate::timeline::Milestone;

/// `findings` are the others. A component that has failed or is absent is not also unchecked.
pub fn find(pair: &Pair<'_>, findings: &[Finding]) -> Option<Finding> {
    let (old, new) = (&pair.baseline, &pair.candidate);
    let is_known_bad = |finding: &&Finding| {
        finding.is_proven()
            && matches!(
                finding.kind,
                FindingKind::Failed | FindingKind::Missing | FindingKind::NotReached
            )
    };
    let told: FxHashSet<_> = findings
        .iter()
        .filter(is_known_bad)
        .flat_map(|own| own.components.iter().chain(own.held_up()))
        .collect();

    let also_set_aside: FxHashSet<_> =
        new.timeline.set_aside.iter().map(|own| &own.identity).collect();
    let unseen = old.timeline.set_aside.iter().filter(|own| {
        // A role or a release adds nothing where another source has measured its component.
        let shows_health = matches!(own.seen.kind, Kind::Workload | Kind::Resource);
        !also_set_aside.contains(&own.identity)
            && (shows_health || !new.of(own.owner()).any(|(other, _)| other.is_measured()))
    });
    let ready =
        old.milestones.iter().zip(&old.twins).filter(|(own, _)| own.is_judged() && own.is_ready());
    let unknown = ready.filter_map(|(own, twin)| match twin.map(|twin| &new.milestones[twin]) {
        Some(twin) => hides_its_time(pair, own, twin).then_some(twin),
        None => {
            let is_blind = sight::is_uncollected(own, new)
                || sight::blindness(own, old, new) == Some(Doubt::Unseen(Unseen::Expired));
            (is_blind && !own.seen.transient).then_some(own)
        }
    });
    let refused = new.run.coverage.iter().flat_map(|coverage| &coverage.refused);
    let refused = refused.map(|kind| {
        (KUBERNETES.into(), format!("{kind} objects (not allowed to list them)").into())
    });
    let (components, milestones): (IndexSet<Text>, IndexSet<Text>) = (unseen.chain(unknown))
        .filter(|own| !told.contains(own.owner()) && !pair.tolerance.ignores(own.owner()))
        .map(|own| (own.owner().clone(), own.seen.name.clone()))
        .chain(refused)
        .unzip();
    (!components.is_empty()).then(|| Finding {
        milestones: milestones.into_iter().collect(),
        ..Finding::new(FindingKind::Unchecked, components.into_iter().collect(), None)
    })
}

/// Whether the candidate's milestone may have been slower than the baseline's without showing it.
fn hides_its_time(pair: &Pair<'_>, was: &Milestone, now: &Milestone) -> bool {
    let Some(usual) = was.seen.end.map(|end| end - was.seen.at) else { return false };
    match (now.seen.outcome, now.seen.ready_by) {
        (Outcome::Lost, Some(latest)) => pair
            .tolerance
            .thresholds(now.owner())
            .are_exceeded_by(Measure::new(usual, latest - now.seen.at)),
        (Outcome::Lost | Outcome::Done | Outcome::Idle, _) => {
            now.seen.end.is_none() && now.stated.is_empty()
        }
        _ => false,
    }
}
