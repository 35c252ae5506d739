//! The spans that sources and the catalogue state, without the time spent waiting for a dependency.

use rustc_hash::FxHashMap;

use super::milestone::{Awaited, Milestone};
use crate::catalogue::{self, KUBERNETES, Needs};
use crate::model::{Cover, Interval, Kind, Micros, Phase, Text};

/// `milestones` must be in order of time.
pub fn find_spans(milestones: &mut [Milestone], needs: &Needs, resolution: Micros) {
    let mut by_name: FxHashMap<&Text, Vec<&Milestone>> = FxHashMap::default();
    let mut ends: FxHashMap<&Text, Micros> = FxHashMap::default();
    for own in milestones.iter() {
        by_name.entry(&own.seen.name).or_default().push(own);
        if own.is_timed() && !own.seen.outcome.is_failure() {
            let end = ends.entry(own.owner()).or_default();
            *end = own.seen.extent().to.max(*end);
        }
    }
    let named = |name: &Text| by_name.get(name).into_iter().flatten().copied();
    let networks = milestones.iter().filter(|m| m.is_timed() && catalogue::is_network(m.owner()));
    let network_is_up = networks.filter_map(|m| m.seen.end).max();

    let spans_of = |milestone: &Milestone| {
        let seen = &milestone.seen;
        let configured = needs
            .get(milestone.owner())
            .into_iter()
            .flatten()
            .filter(|name| *name != milestone.owner());
        let mut awaits: Vec<_> = configured
            .filter_map(|name| Some(Awaited { end: *ends.get(name)?, component: name.clone() }))
            .filter(|need| need.end <= seen.extent().to)
            .collect();
        let until = milestone.assigned.until.as_ref().filter(|_| !seen.replayed);
        let until = until
            .and_then(|until| named(until).map(|other| other.seen.at).find(|at| *at >= seen.at));
        let spans = match (until, seen.end.filter(|_| seen.turns.is_empty())) {
            (Some(end), _) => vec![Interval::new(seen.at, end)],
            _ if !milestone.is_timed() => Vec::new(),
            (None, None) => seen.turns.iter().copied().collect::<Cover>().parts().to_vec(),
            (None, Some(end)) => {
                let network = network_is_up.filter(|_| &**milestone.owner() == KUBERNETES);
                let mut start =
                    awaits.iter().map(|need| need.end).chain(network).fold(seen.at, Micros::max);
                let deadline = last_moment_of_waiting(milestone, end, resolution);
                for other in seen
                    .needs
                    .iter()
                    .flat_map(named)
                    .filter(|other| other.identity != milestone.identity)
                {
                    let Some(ended) =
                        other.seen.end.filter(|_| other.first_use() <= Some(deadline))
                    else {
                        continue;
                    };
                    start = start.max(ended.min(deadline));
                    awaits.push(Awaited { end: ended, component: other.owner().clone() });
                }
                vec![Interval::new(start.min(end), end)]
            }
        };
        awaits.sort();
        (spans, awaits)
    };
    let found: Vec<_> = milestones.iter().map(spans_of).collect();
    for (milestone, (spans, awaits)) in milestones.iter_mut().zip(found) {
        (milestone.stated, milestone.awaits) = (spans, awaits);
    }
}

/// An init container may mention a Service without waiting for it. So for a workload, only what was
/// ready by the end of its init containers can have kept it waiting.
fn last_moment_of_waiting(milestone: &Milestone, end: Micros, resolution: Micros) -> Micros {
    let spells = milestone.seen.workload.iter().flat_map(|workload| &workload.spells);
    match spells.filter(|spell| spell.phase == Phase::Init).map(|spell| spell.interval.to).max() {
        Some(initialized) => initialized + resolution,
        None if milestone.seen.kind == Kind::Workload => milestone.seen.at,
        None => end,
    }
}
