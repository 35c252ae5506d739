//! Splits the end-to-end change over the components on the two critical paths, exactly.

use std::sync::Arc;

use indexmap::IndexMap;

use super::pair::{Pair, Side};
use crate::model::{Interval, Measure, Micros, Text};
use crate::timeline::{Gauge, Milestone, Schedule};

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// From the first shared milestone to the last.
    pub total: Measure,
    /// Each component's time on the candidate's path, less its time on the baseline's.
    pub rows: Vec<(Text, Micros)>,
    /// By how much the usual total exceeds the sum of the components' medians. Every run is slow
    /// somewhere, so no run takes only that sum.
    pub beyond_medians: Micros,
}

impl Ledger {
    /// A component that now waits for something else has led the critical path another way. Those on
    /// the new way are no slower than they were, so the difference between the ways is its own.
    pub fn charge_detour(&mut self, name: &Text, schedules: &[Arc<Schedule>; 2]) {
        let [old, new] = schedules.each_ref().map(|own| own.critical());
        let before = |path: &indexmap::IndexSet<&Text>, other: &Text| {
            path.get_index_of(other).is_some_and(|at| Some(at) < path.get_index_of(name))
        };
        let is_detour = |other: &Text| {
            (before(&old, other) && !new.contains(other))
                || (before(&new, other) && !old.contains(other))
        };
        if let Some(own) = self.rows.iter().position(|(row, _)| row == name) {
            let detour: Micros = self
                .rows
                .iter()
                .filter(|(other, _)| is_detour(other))
                .map(|(_, delay)| *delay)
                .sum();
            self.rows[own].1 += detour;
            self.rows.retain(|(other, _)| !is_detour(other));
        }
    }
}

/// `schedules` are the baseline's and the candidate's.
pub fn split(pair: &Pair<'_>, schedules: &[Arc<Schedule>; 2]) -> Ledger {
    let mut spent: IndexMap<&Text, [Micros; 2]> = IndexMap::new();
    for (run, (side, other)) in
        [(&pair.baseline, &pair.candidate), (&pair.candidate, &pair.baseline)]
            .into_iter()
            .enumerate()
    {
        let Some(Interval { from: mut reached, to: end }) = shared_window(side, other) else {
            continue;
        };
        // Each leg takes the wait before it, so that together they leave nothing out.
        for leg in &schedules[run].path {
            let until = leg.interval.to.clamp(reached, end);
            if until > reached {
                spent.entry(&leg.component).or_default()[run] += until - reached;
            }
            reached = until;
        }
    }
    let typical: Micros = spent.values().map(|[old, _]| *old).sum();
    let measure = |(name, [old, new]): (&Text, [Micros; 2])| {
        // The typical run stands for all baselines, so where it shows a whole time, their median does.
        let band =
            pair.usual.times.band(name, Gauge::Whole).filter(|band| band.typical == Some(old));
        (name.clone(), Measure::new(band.map_or(old, |band| band.spread.median), new))
    };
    let mut measures: Vec<_> = spent.into_iter().map(measure).collect();
    let medians = Measure::sum(measures.iter().map(|(_, measure)| *measure));

    // The usual total is the median of the runs' totals, for the share of them that is compared.
    let usual = pair
        .usual
        .times
        .total
        .as_ref()
        .and_then(|band| Some(typical.scaled(band.spread.median.share_of(band.typical?))));
    let beyond_medians = usual
        .filter(|usual| *usual > Micros::ZERO && medians.baseline > Micros::ZERO)
        .map_or(Micros::ZERO, |usual| usual - medians.baseline);
    let (mut so_far, mut given) = (Micros::ZERO, Micros::ZERO);
    for (_, measure) in &mut measures {
        so_far += measure.baseline;
        let due = beyond_medians.scaled(so_far.share_of(medians.baseline));
        *measure = Measure::new(
            measure.baseline + due - std::mem::replace(&mut given, due),
            measure.candidate,
        );
    }
    Ledger {
        total: Measure::sum(measures.iter().map(|(_, measure)| *measure)),
        rows: measures.into_iter().map(|(name, measure)| (name, measure.delta)).collect(),
        beyond_medians,
    }
}

fn shared_window(side: &Side<'_>, other: &Side<'_>) -> Option<Interval> {
    let extent = |(own, twin): (&Milestone, usize)| match own.stated.last() {
        Some(last) if !other.milestones[twin].stated.is_empty() => {
            Some(Interval::new(own.seen.at, last.to))
        }
        _ => own.is_timed().then(|| Interval::at(own.seen.at)),
    };
    side.shared().filter_map(extent).reduce(Interval::hull)
}
