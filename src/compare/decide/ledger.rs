//! Splits the end-to-end change over the components on the two critical paths, exactly.

use indexmap::IndexMap;

use super::Case;
use crate::base::{Interval, Measure, Micros, Text};
use crate::compare::samples::Piece;
use crate::timeline::Timeline;

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// From the first shared milestone to the last. With several baselines, theirs is the median.
    pub total: Measure,
    /// By how much each component has made the run later.
    pub rows: IndexMap<Text, Micros>,
}

impl Ledger {
    /// `runs` are the typical baseline and the candidate, with all waits that are known of them.
    pub fn of(case: &Case<'_>, runs: &[Timeline; 2]) -> Self {
        let Some(windows) = case.pair.shared_windows() else { return Self::default() };
        let paths = [0, 1].map(|run| time_on_path(&runs[run], windows[run]));
        let Some((last, _)) = paths[1].last() else { return Self::default() };
        let growth =
            |name: &Text| Some(runs[1].judged(name)?.length()? - runs[0].judged(name)?.length()?);

        // Where the two paths take different ways, a component on one of them is charged only with its own
        // change. The difference between the ways belongs to the component at which they meet again.
        let mut rows: IndexMap<Text, Micros> = IndexMap::new();
        for (run, sign) in [(1, 1.0), (0, -1.0)] {
            let mut detour = Micros::ZERO;
            for (&name, time) in &paths[run] {
                let time = time.scaled(sign);
                let share = match growth(name) {
                    _ if paths[1 - run].contains_key(name) => time + std::mem::take(&mut detour),
                    Some(growth) if run == 1 => growth.min(time),
                    Some(growth) => growth.clamp(time, Micros::ZERO),
                    None => time,
                };
                if !paths[1 - run].contains_key(name) {
                    detour += time - share;
                }
                *rows.entry(name.clone()).or_default() += share;
            }
            rows[*last] += detour;
        }

        // So far the typical run has stood for all baselines. Their medians now take its place.
        for (name, row) in &mut rows {
            let is_shared = paths[1].contains_key(name) && case.pair.baseline.has(name);
            if is_shared && let Some(band) = case.usual.times.band(name, Piece::Whole) {
                *row += band.typical - band.spread.median;
            }
        }
        let total = Measure::new(windows[0].length(), windows[1].length());
        let total = case.usual.times.total.as_ref().map_or(total, |band| {
            let share = band.spread.median.share_of(band.typical);
            Measure::new(total.baseline.scaled(share), total.candidate)
        });
        // Every run is slow somewhere, so the usual total is more than the sum of the medians.
        let rest = total.delta - rows.values().copied().sum();
        let (mut so_far, mut given) = (Micros::ZERO, Micros::ZERO);
        for (&name, time) in &paths[1] {
            so_far += *time;
            let due = rest.scaled(so_far.share_of(total.candidate));
            rows[name] += due - std::mem::replace(&mut given, due);
        }
        Self { total, rows }
    }
}

/// Each component's time on a run's critical path. A leg takes the idle time before it, so that together
/// they fill the window.
fn time_on_path(run: &Timeline, window: Interval) -> IndexMap<&Text, Micros> {
    let path = &run.schedule().path;
    let mut times: IndexMap<&Text, Micros> = IndexMap::new();
    let mut reached = window.from;
    for (position, leg) in path.iter().enumerate() {
        let until = if position + 1 == path.len() {
            window.to
        } else {
            leg.interval.to.clamp(reached, window.to)
        };
        if until > reached {
            *times.entry(&leg.component).or_default() += until - reached;
        }
        reached = until;
    }
    times
}
