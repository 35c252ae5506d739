//! The one place where two sightings of a milestone become one.

use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::{Identity, Kind, Micros, Outcome, Sighting, Sort};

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
        let turns = |own: &Sighting| {
            if own.turns.is_empty() { vec![own.extent()] } else { own.turns.clone() }
        };
        first.turns = [turns(first), turns(&later)].concat();
        first.calls = u32::try_from(first.turns.len()).ok();
        first.end = later.end.or(first.end);
    }
    // A second try after a failure is lost time, and not one more call that was meant to be.
    if first.outcome == Outcome::Failed {
        first.calls = first.calls.map(|calls| calls - 1).filter(|calls| *calls > 1);
    }
    (first.outcome, first.message) = (later.outcome, later.message);
}

/// Two sources saw one thing, or two objects share an identity. The worse outcome wins.
fn combine(first: &mut Sighting, other: Sighting) {
    let length = |own: &Sighting| own.end.map(|end| end - own.at);
    // A Helm release is written again by each upgrade, which must not move its end.
    let took_longer = first.kind != Kind::HelmRelease && length(&other) > length(first);
    if first.end.is_none() {
        first.end = other.end.map(|end| end.max(first.at));
    } else if took_longer {
        first.end = length(&other).map(|length| first.at + length);
    }
    // A Job may have the name of a Deployment. It must not stand in for that when the Deployment is gone.
    let sort = |own: &Sighting| own.workload.as_ref().and_then(|workload| workload.sort);
    let lasting_sort = sort(first).into_iter().chain(sort(&other)).min();
    let is_off = |own: &Sighting| {
        own.outcome == Outcome::Idle && sort(own) < Some(Sort::Job) && sort(own).is_some()
    };
    let is_scaled_to_zero = is_off(first) || is_off(&other);
    if took_longer || first.workload.is_none() {
        first.workload = other.workload.or(first.workload.take());
    }
    if let Some(workload) = first.workload.as_mut().filter(|own| own.sort != lasting_sort) {
        Arc::make_mut(workload).sort = lasting_sort;
    }
    if (other.outcome, other.symptom) > (first.outcome, first.symptom) {
        (first.outcome, first.symptom, first.count, first.message) =
            (other.outcome, other.symptom, other.count, other.message);
    }
    // These outcomes only say that one of the two did not see the end.
    if first.end.is_some() && !first.outcome.is_failure() {
        first.outcome = if is_scaled_to_zero { Outcome::Idle } else { Outcome::Done };
    }
    first.ready_by = first.ready_by.max(other.ready_by).filter(|_| first.end.is_none());
    first.owner = first.owner.take().or(other.owner);
    first.transient |= other.transient;
    first.needs.extend(other.needs);
}
