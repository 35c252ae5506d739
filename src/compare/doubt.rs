//! How far each finding holds. Every doubt is decided here, once, as its finding is made.

use super::pair::Pair;
use super::timing::Timing;
use crate::baseline::Band;
use crate::model::{Change, Doubt, Measure, Micros, Outcome, Phase, Text};
use crate::timeline::{Gauge, Milestone};

/// The first doubt whose condition holds.
fn first<const N: usize>(doubts: [(bool, Doubt); N]) -> Option<Doubt> {
    doubts.into_iter().find(|(holds, _)| *holds).map(|(_, doubt)| doubt)
}

pub fn of_failure(pair: &Pair<'_>, failed: &Milestone) -> Option<Doubt> {
    let of_its_own = |milestone: &Milestone| {
        let is_unready = milestone.seen.outcome != Outcome::Failed;
        first([(is_unready && pair.usual.faults.is_usual(milestone), Doubt::AlsoUnready)])
    };
    let (outer, during) = (&failed.seen, failed.seen.at_work());
    let is_its_cause = |inner: &Milestone| {
        (inner.seen.kind != outer.kind || inner.seen.tool != outer.tool || outer.is_frame)
            && inner.owner() != failed.owner()
            && inner.seen.at_work().length() < during.length()
            && (during.from..=during.to).contains(&inner.seen.at)
            && inner.is_failure()
            && of_its_own(inner).is_none()
    };
    let only_holds = !outer.kind.is_in_cluster() && pair.faults.iter().any(is_its_cause);
    of_its_own(failed).or(first([(only_holds, Doubt::Consequence)]))
}

/// Why a component's time cannot be compared at all.
pub fn of_reading(pair: &Pair<'_>, name: &Text, failed: &[Text]) -> Option<Doubt> {
    let broke_off = |m: &Milestone| {
        m.seen.outcome == Outcome::Failed || (m.is_unfinished() && !m.stated.is_empty())
    };
    let is_untimed =
        pair.candidate.alike.components.get(name).is_none_or(|own| own.basis.is_none());
    first([
        (pair.tolerance.ignores(name), Doubt::Ignored),
        (failed.contains(name) || pair.milestones_of(name).any(broke_off), Doubt::BrokenOff),
        (pair.begun_earlier.contains(name), Doubt::NoStart),
        (is_untimed, Doubt::Untimed),
    ])
}

/// Why only a part of a component's time is compared.
pub fn of_gauge(pair: &Pair<'_>, name: &Text, timing: &Timing) -> Option<Doubt> {
    first([
        (pair.milestones_of(name).any(|m| m.seen.outcome == Outcome::Lost), Doubt::ReadinessLost),
        (timing.plain.gauge == Gauge::SoFar, Doubt::OpenEnd),
        (timing.extent.is_some(), Doubt::Parallel),
    ])
}

/// Why the change in a component's `plain` times may not be its own. It `is_confirmed` if the
/// times like for like show it too.
pub fn of_attribution(timing: &Timing, is_confirmed: bool) -> Option<Doubt> {
    // A newcomer takes over the gap that it falls in, which then looks shorter.
    let has_lost_its_gap = timing.precedes_newcomer && timing.plain.measure.delta < Micros::ZERO;
    first([
        (timing.extent.is_some(), Doubt::Parallel),
        (!is_confirmed || has_lost_its_gap, Doubt::Unshared),
    ])
}

/// Whether the change is gone once the number of calls is allowed for.
pub fn of_calls(pair: &Pair<'_>, name: &Text, timing: &Timing, change: Measure) -> Option<Doubt> {
    let per_call = change.rebased(timing.by_calls);
    let remains = pair.tolerance.thresholds(name).are_passed_by(per_call)
        && (per_call.delta > Micros::ZERO) == (change.delta > Micros::ZERO);
    first([(!remains, Doubt::Calls)])
}

/// Whether the baselines' `band` holds a change, or the pair `scatters` as much.
pub fn of_noise(band: Option<&Band>, change: Measure, scatters: bool) -> Option<Doubt> {
    first([
        (band.is_some_and(|band| band.explains(change.delta)), Doubt::WithinSpread),
        (scatters, Doubt::PairNoise),
    ])
}

/// Whether a slowdown is gone without the time that a missed poll may have cost.
pub fn of_poll(pair: &Pair<'_>, name: &Text, timing: &Timing, change: &Change) -> Option<Doubt> {
    let (polling, poll) = pair.candidate.of(name).find_map(|(m, _)| Some((m, m.seen.poll?)))?;
    let in_pods = change.cause.as_ref().filter(|cause| cause.phase != Phase::Wait);
    // A declared dependency's end stands for the start, so there the lag is part of the duration.
    let lag = match polling.after {
        Some(_) => change.measure.delta - in_pods.map_or(Micros::ZERO, |cause| cause.measure.delta),
        None => timing.wait.delta,
    };
    let remains = pair.tolerance.thresholds(name).are_exceeded_by(change.measure.rebased(lag));
    first([(lag <= poll + Micros::SECOND && !remains, Doubt::Polled)])
}

/// Whether one of the `culprits`, which held the run up, was at work for most of a longer wait.
pub fn of_wait(pair: &Pair<'_>, name: &Text, timing: &Timing, culprits: &[&Text]) -> Option<Doubt> {
    let components = &pair.candidate.alike.components;
    let idle = &components.get(name)?.idle;
    let was_at_work = |culprit: &&Text| {
        let spans = pair
            .candidate
            .plain
            .components
            .get(*culprit)
            .into_iter()
            .flat_map(|other| &other.spans);
        let shared =
            spans.map(|span| idle.before(span.interval.to) - idle.before(span.interval.from));
        *culprit != name && shared.sum::<Micros>() > timing.wait.delta.scaled(0.5)
    };
    // The deployer may still have spent the time of a predecessor that left no trace.
    let before = pair.baseline.plain.path.windows(2).find(|legs| legs[1].component == *name);
    let lost = before.map(|legs| &legs[0]).filter(|leg| !components.contains_key(&leg.component));
    let is_lost_time = lost.is_some_and(|leg| {
        !pair
            .tolerance
            .thresholds(name)
            .are_exceeded_by(timing.plain.measure.rebased(leg.interval.length()))
    });
    first([
        (culprits.iter().any(was_at_work), Doubt::WaitedForAnother),
        (is_lost_time, Doubt::Unshared),
    ])
}
