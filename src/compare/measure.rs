//! Each shared component's duration in both runs, in the ways that the logs allow.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::pair::{Pair, Side};
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::Milestone;
use crate::timeline::chain::Charge;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Measure {
    pub baseline: Micros,
    pub candidate: Micros,
    pub delta: Micros,
}

impl Measure {
    pub fn new(baseline: Micros, candidate: Micros) -> Self {
        Self { baseline, candidate, delta: candidate - baseline }
    }

    pub fn sum(measures: impl IntoIterator<Item = Self>) -> Self {
        let add = |sum: Self, next: Self| {
            Self::new(sum.baseline + next.baseline, sum.candidate + next.candidate)
        };
        measures.into_iter().fold(Self::default(), add)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// As each run on its own has it.
    pub duration: Measure,
    /// Like for like: over shared milestones only, or for the same number of calls.
    pub shared: Measure,
    /// From its first shared milestone to its last.
    pub span: Measure,
    /// Its end is unknown in one run, so both durations stop at its last shared milestone.
    pub is_partial: bool,
}

impl Timing {
    /// The measure that claims less.
    pub fn cautious(&self) -> Measure {
        std::cmp::min_by_key(self.duration, self.shared, |measure| measure.delta.abs())
    }
}

pub type Timings<'a> = IndexMap<&'a Text, Timing>;

pub fn timings<'a>(pair: &Pair<'a>) -> Timings<'a> {
    if pair.is_measured() { measured(pair) } else { inferred(pair) }
}

fn inferred<'a>(pair: &Pair<'a>) -> Timings<'a> {
    let own = [pair.baseline.timed.charges(), pair.candidate.timed.charges()];
    let shared = [pair.baseline.shared.charges(), pair.candidate.shared.charges()];
    let rare = rare_time(&pair.candidate);
    let timing = |name: &'a Text| {
        let (own, shared) =
            (own.each_ref().map(|run| run[name]), shared.each_ref().map(|run| run[name]));
        let of = |charges: [Charge; 2], part: fn(Charge) -> Micros| {
            Measure::new(part(charges[0]), part(charges[1]))
        };
        let is_open = |charges: [Charge; 2]| charges.iter().any(|charge| charge.is_open);
        // A release that ends one log is followed by a gap in the other, which is not compared.
        let ends_one_log = (own[0].end == own[0].span.to) != (own[1].end == own[1].span.to);
        let is_partial = is_open(own) || (ends_one_log && ends_with(pair, name));
        let within = of(shared, |charge| charge.within);
        let total = of(shared, |charge| charge.total);
        let total = Measure::new(
            total.baseline,
            total.candidate - rare.get(name).copied().unwrap_or_default(),
        );
        let timing = Timing {
            duration: if is_partial { within } else { of(own, |charge| charge.total) },
            shared: if is_partial || is_open(shared) { within } else { total },
            span: of(shared, |charge| charge.span.length()),
            is_partial,
        };
        let is_known =
            !pair.begun_earlier.contains(name) && (!is_partial || within != Measure::default());
        is_known.then_some((name, timing))
    };
    shared[1].keys().copied().filter_map(timing).collect()
}

/// The time of components that few baselines have, by the shared component that they follow.
pub fn rare_time<'a>(side: &Side<'a>) -> IndexMap<&'a Text, Micros> {
    let end = side.shared.0.last().map_or(Micros::ZERO, |point| point.at);
    let mut found: IndexMap<_, Micros> = IndexMap::new();
    let mut owner = None;
    for (point, gap) in side.timed.gaps().take_while(|(_, gap)| gap.to <= end) {
        match owner {
            Some(owner) if point.tag.is_rare => *found.entry(owner).or_default() += gap.length(),
            _ if point.tag.twin.is_some() && !point.tag.is_rare => owner = Some(point.component),
            _ => {}
        }
    }
    found
}

fn ends_with(pair: &Pair<'_>, name: &Text) -> bool {
    [&pair.baseline, &pair.candidate]
        .iter()
        .any(|side| side.timed.0.last().is_some_and(|p| p.component == name))
}

/// The time that each component's roles and plays took, and how often they were called.
pub fn took<'a>(side: &Side<'a>) -> IndexMap<&'a Text, (Micros, u64)> {
    let mut sums: IndexMap<_, (Micros, u64)> = IndexMap::new();
    for point in &side.timed.0 {
        if let Some(took) = point.seen.took {
            let sum = sums.entry(point.component).or_default();
            *sum = (sum.0 + took, sum.1.max(point.seen.calls.unwrap_or(1).max(1).into()));
        }
    }
    sums
}

fn measured<'a>(pair: &Pair<'a>) -> Timings<'a> {
    let mut broken_off = Vec::new();
    for timeline in [pair.baseline.timeline, pair.candidate.timeline] {
        let failed = timeline.milestones.iter().filter(|milestone| milestone.seen.failed);
        let last = timeline.milestones.last().filter(|_| timeline.run.unfinished);
        broken_off.extend(failed.chain(last).map(Milestone::component));
    }
    let old = took(&pair.baseline);
    let timing = |(name, (candidate, calls)): (&'a Text, (Micros, u64))| {
        let (baseline, old_calls) = *old.get(name).filter(|_| !broken_off.contains(&name))?;
        let duration = Measure::new(baseline, candidate);
        let shared = Measure::new(baseline.scaled(calls as f64 / old_calls as f64), candidate);
        Some((name, Timing { duration, shared, span: duration, is_partial: false }))
    };
    took(&pair.candidate).into_iter().filter_map(timing).collect()
}
