//! The one place where two sightings of a milestone become one.

use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;

use crate::base::Micros;
use crate::model::{End, Health, Identity, Kind, Rollout, Sighting};

/// The sightings of a run, or of a part of one, each under its identity.
pub type Sightings = IndexMap<Identity, Sighting>;

/// Adds a sighting, and returns whether its milestone is new.
///
/// Of two sightings of one milestone, the earlier gives the start. A clock with whole seconds makes
/// things seem earlier than they were, so `lead` says by how much earlier `next` must be to count.
pub fn merge_into(all: &mut Sightings, mut next: Sighting, lead: Micros) -> bool {
    match all.entry(next.identity()) {
        Entry::Vacant(new) => {
            new.insert(next);
            true
        }
        Entry::Occupied(mut known) => {
            let known = known.get_mut();
            if next.at + lead < known.at {
                std::mem::swap(known, &mut next);
            }
            let is_repeated =
                next.took.is_some() || (known.kind == Kind::Step && next.at >= known.extent().to);
            if is_repeated {
                repeat(known, next)
            } else {
                combine(known, next)
            }
            false
        }
    }
}

/// A playbook or a tool ran the same thing again. The last try decides, since it may have mended a
/// failure.
fn repeat(first: &mut Sighting, later: Sighting) {
    if let Some(took) = later.took {
        *first.took.get_or_insert_default() += took;
        first.calls = Some(first.calls.unwrap_or(1).saturating_add(later.calls.unwrap_or(1)));
        first.turns.extend(later.turns);
        first.turns.sort_unstable();
    } else {
        let turns = |seen: &Sighting| {
            if seen.turns.is_empty() { vec![seen.extent()] } else { seen.turns.clone() }
        };
        first.turns = [turns(first), turns(&later)].concat();
        first.calls = u32::try_from(first.turns.len()).ok();
    }
    let last_end = later.end.time().or(first.end.time());
    first.end = if later.end.is_open() { End::Open(last_end) } else { End::stated(last_end) };
    // A second try after a failure is lost time, and not one more call that was meant to be.
    if first.health.has_failed() {
        first.calls = first.calls.map(|calls| calls - 1).filter(|calls| *calls > 1);
    }
    first.health = later.health;
}

/// Two sources saw one thing, or two objects share an identity. The worse health wins.
fn combine(first: &mut Sighting, mut other: Sighting) {
    // The migration that this run made must not get the start of last month's. Nor must the end of a
    // later rollout get the start of the first, which an audit log has seen.
    let is_of_later = first.end == End::Unstated && matches!(other.rollout, Rollout::Later(_));
    if is_of_later || (first.is_untouched() && !other.is_untouched()) {
        std::mem::swap(first, &mut other);
    }
    let length = |seen: &Sighting| seen.end.time().map(|end| end - seen.at);
    // A Helm release is written again by each upgrade, which must not move its end.
    let took_longer = first.kind != Kind::HelmRelease && length(&other) > length(first);
    first.end = match (first.end, other.end) {
        (End::At(_), End::At(end)) if took_longer => End::At(first.at + (end - other.at)),
        // An end that one of the two did not see is an end all the same.
        (End::At(end), _) | (_, End::At(end)) => End::At(end.max(first.at)),
        (End::Unstated, known) | (known, End::Unstated) => known,
        (one, another) => one.max(another),
    };

    // A Job may have the name of a Deployment. It must not stand in for that when the Deployment is gone.
    let lasting_sort = first.sort().into_iter().chain(other.sort()).min();
    let is_off = |seen: &Sighting| {
        let runs_for_good = seen.sort().is_some_and(|sort| !sort.runs_once());
        seen.health == Health::Idle && (runs_for_good || first.end == End::Unstated)
    };
    let is_switched_off = is_off(first) || is_off(&other);
    if took_longer || first.workload.is_none() {
        first.workload = other.workload.or(first.workload.take());
    }
    if let Some(workload) = first.workload.as_mut().filter(|kept| kept.sort != lasting_sort) {
        Arc::make_mut(workload).sort = lasting_sort;
    }
    first.health = first.health.clone().max(other.health);
    if is_switched_off && first.health == Health::Ready {
        first.health = Health::Idle;
    }
    first.owner = first.owner.take().or(other.owner);
    first.status = first.status.take().or(other.status);
    first.spec = first.spec.take().or(other.spec);
    first.copies = first.copies.or(other.copies);
    first.is_clockless &= other.is_clockless;
    first.transient |= other.transient;
    first.needs.extend(other.needs);
}
