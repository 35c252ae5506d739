//! What failed in the candidate, and which failures only follow from another.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::context::with_context;
use super::pair::Pair;
use crate::model::{
    Detail, Doubt, Failure, Finding, FindingKind, Follows, Kind, Micros, Outcome, Symptom, Text,
    Varies,
};
use crate::timeline::Milestone;

/// A component's failures, with their doubts.
type Group<'a> = Vec<(Option<Doubt>, &'a Milestone)>;

/// One finding for each component that failed of its own accord.
pub fn find(pair: &Pair<'_>) -> Vec<Finding> {
    let mut groups: IndexMap<&Text, Group<'_>> = IndexMap::new();
    for failed in pair.faults.iter().filter(|fault| fault.is_failure()) {
        groups.entry(failed.owner()).or_default().push((doubt(pair, failed), failed));
    }
    let causes = causes(pair, &groups);
    let mut held_up: FxHashMap<&Text, Vec<Text>> = FxHashMap::default();
    for (victim, cause) in groups.keys().filter_map(|name| Some((*name, *causes.get(name)?))) {
        held_up.entry(cause).or_default().push(victim.clone());
    }
    let own = groups.into_iter().filter(|(name, _)| !causes.contains_key(name));
    own.map(|(name, group)| Finding {
        held_up: held_up.remove(name).unwrap_or_default(),
        ..finding(pair, name, group)
    })
    .collect()
}

fn finding(pair: &Pair<'_>, name: &Text, mut group: Group<'_>) -> Finding {
    // The cluster's own word says more than that of the tool that waited for it.
    group.sort_by_key(|(doubt, m)| {
        (
            *doubt,
            m.seen.message.is_none(),
            !m.seen.kind.is_in_cluster(),
            std::cmp::Reverse(m.seen.symptom),
        )
    });
    let (doubt, first) = group[0];
    group.retain(|(other, _)| *other == doubt);
    let (after, usual) = match (first.seen.kind, pair.whole(name)) {
        // A server is at work for as long as it lives, not only while it starts.
        (Kind::ControlPlane, Some(server)) => (first.seen.at - server.start, None),
        _ => (pair.at_work(name), pair.usual_time(name)),
    };
    let finding = Finding {
        milestones: group.iter().map(|(_, failed)| failed.seen.name.clone()).collect(),
        detail: Detail::Failure(Failure { message: first.seen.message.clone(), after, usual }),
        ..Finding::new(FindingKind::Failed, vec![name.clone()], doubt)
    };
    with_context(pair, finding, name, Some(first))
}

fn doubt(pair: &Pair<'_>, failed: &Milestone) -> Option<Doubt> {
    // The baselines can excuse only a fault that does not end the run, such as an unready pod.
    let is_usual = |own: &Milestone| {
        (own.seen.outcome != Outcome::Failed || own.seen.is_tolerated)
            && pair.usual.faults.is_usual(own)
    };
    let (outer, during) = (&failed.seen, failed.seen.at_work());
    let is_its_cause = |inner: &Milestone| {
        (inner.seen.kind != outer.kind || inner.seen.tool != outer.tool || outer.is_frame)
            && inner.owner() != failed.owner()
            && inner.seen.at_work().length() < during.length()
            && (during.from..=during.to).contains(&inner.seen.at)
            && inner.is_failure()
            && !is_usual(inner)
            && !pair.tolerance.expects_failure(inner.owner())
    };
    let only_holds = !outer.kind.is_in_cluster() && pair.faults.iter().any(is_its_cause);
    Doubt::first([
        (is_usual(failed), Doubt::Varies(Varies::AlsoUnready)),
        (only_holds, Doubt::Follows(Follows::Consequence)),
    ])
}

/// For each component whose failure follows from another's, that other one.
///
/// A component follows what it is declared to wait for. Of the rest, the cause is the one that is
/// usually ready first. A component with an error of its own, such as a bad image, follows nothing.
fn causes<'a>(
    pair: &'a Pair<'_>,
    groups: &IndexMap<&'a Text, Group<'a>>,
) -> FxHashMap<&'a Text, &'a Text> {
    let mut unready: IndexMap<&Text, Vec<&Milestone>> = IndexMap::new();
    for (doubt, own) in groups.values().flatten() {
        // A failure that the configuration expects must not excuse one that it does not.
        if doubt.is_none()
            && own.seen.kind.has_namespace()
            && !pair.tolerance.expects_failure(own.owner())
        {
            unready.entry(own.owner()).or_default().push(own);
        }
    }
    if unready.len() < 2 {
        return FxHashMap::default();
    }
    let owners: FxHashMap<_, _> =
        unready.values().flatten().map(|own| (&own.seen.name, own.owner())).collect();
    let baseline = pair.baseline.milestones.iter().chain(&*pair.baseline.timeline.set_aside);
    let usually_ready: FxHashMap<_, (Micros, bool)> = baseline
        .filter(|own| own.is_ready() && own.seen.kind != Kind::HelmRelease)
        .filter_map(|own| {
            Some((
                &own.identity,
                (own.first_use().or(own.seen.ready_by)?, own.seen.kind != Kind::Workload),
            ))
        })
        .collect();
    let rank =
        |name: &Text| unready[name].iter().filter_map(|own| usually_ready.get(&own.identity)).min();
    let has_own_error =
        |name: &Text| unready[name].iter().any(|own| own.seen.symptom == Some(Symptom::OwnError));

    let mut waiters: FxHashMap<&Text, Vec<&Text>> = FxHashMap::default();
    let mut independent = Vec::new();
    for (&name, faults) in &unready {
        let declared = faults
            .iter()
            .flat_map(|own| &own.seen.needs)
            .filter_map(|need| owners.get(need).copied());
        let configured = pair
            .tolerance
            .needs
            .get(name)
            .into_iter()
            .flatten()
            .filter(|need| unready.contains_key(need));
        let needs: Vec<_> = declared
            .chain(configured)
            .filter(|need| *need != name && !has_own_error(name))
            .collect();
        independent.extend(needs.is_empty().then_some(name));
        needs.into_iter().for_each(|need| waiters.entry(need).or_default().push(name));
    }
    let first = independent.iter().filter_map(|name| Some((rank(name)?, *name))).min();
    let mut causes = FxHashMap::default();
    for name in independent {
        let earlier = first.filter(|(first, _)| !has_own_error(name) && rank(name) > Some(first));
        let cause = earlier.map_or(name, |(_, first)| first);
        let mut open = vec![name];
        while let Some(next) = open.pop() {
            if next == cause || causes.insert(next, cause).is_none() {
                open.extend(waiters.remove(next).unwrap_or_default());
            }
        }
    }
    causes
}
