//! Splits the end-to-end change over the components on the two critical paths, exactly.

use indexmap::IndexMap;

use super::Case;
use crate::base::{Both, Interval, Measure, Micros, Text};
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
    pub fn of(case: &Case<'_>, runs: &Both<Timeline>) -> Self {
        let Some(windows) = case.pair.shared_windows() else { return Self::default() };
        let paths = runs.as_ref().zip(windows).map(|(run, window)| time_on_path(run, window));
        let Some((last, _)) = paths.candidate.last() else { return Self::default() };
        let growth = |name: &Text| {
            Some(runs.candidate.judged(name)?.length()? - runs.baseline.judged(name)?.length()?)
        };

        // Where the two paths take different ways, a component on one of them is charged only with its own
        // change. The difference between the ways belongs to the component at which they meet again.
        let mut rows: IndexMap<Text, Micros> = IndexMap::new();
        let (was, now) = (&paths.baseline, &paths.candidate);
        for (path, other, is_candidate) in [(now, was, true), (was, now, false)] {
            let mut detour = Micros::ZERO;
            for (&name, &time) in path {
                let time = if is_candidate { time } else { -time };
                let share = match growth(name) {
                    _ if other.contains_key(name) => time + std::mem::take(&mut detour),
                    Some(growth) if is_candidate => growth.min(time),
                    Some(growth) => growth.clamp(time, Micros::ZERO),
                    None => time,
                };
                if !other.contains_key(name) {
                    detour += time - share;
                }
                *rows.entry(name.clone()).or_default() += share;
            }
            rows[*last] += detour;
        }

        // A component that comes onto the path only because another was left untouched has delayed nothing.
        let mut inherited = (rows[*last] - growth(last).unwrap_or(rows[*last])).max(Micros::ZERO);
        for &name in was
            .keys()
            .filter(|name| case.pair.candidate.has(name) && !case.pair.candidate.has_touched(name))
        {
            let share = inherited.min(-rows[name]).max(Micros::ZERO);
            (rows[name], rows[*last], inherited) =
                (rows[name] + share, rows[*last] - share, inherited - share);
        }
        // So far the typical run has stood for all baselines. Their medians now take its place.
        for (name, row) in &mut rows {
            let is_shared = paths.candidate.contains_key(name) && case.pair.baseline.has(name);
            if is_shared && let Some(band) = case.usual.times.band(name, Piece::Whole) {
                *row += band.typical - band.spread.median;
            }
        }
        let total = Measure::from(windows.map(Interval::length));
        let total = case.usual.times.total.as_ref().map_or(total, |band| {
            let share = band.spread.median.share_of(band.typical);
            Measure::new(total.baseline.scaled(share), total.candidate)
        });
        // Every run is slow somewhere, so the usual total is more than the sum of the medians.
        let rest = total.delta - rows.values().copied().sum();
        let (mut so_far, mut given) = (Micros::ZERO, Micros::ZERO);
        for (&name, time) in &paths.candidate {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::example::{case, run, step};

    #[test]
    fn only_the_delay_of_the_run_is_charged() {
        // The cache grows by 50 s, but db used to end 30 s after it. So web starts only 20 s later.
        let runs = Both::new(
            run([step("db", 0, 60), step("cache", 0, 30), step("web", 60, 70)]),
            run([step("db", 0, 60), step("cache", 0, 80), step("web", 80, 90)]),
        );
        let ledger =
            case(runs.baseline.clone(), runs.candidate.clone(), |case| Ledger::of(case, &runs));
        assert_eq!(ledger.total.delta, Micros::seconds(20));
        // The 30 s that it had to spare are taken off where the two paths meet again.
        assert_eq!(
            ["cache", "db", "web"].map(|name| ledger.rows[name].as_seconds()),
            [50.0, 0.0, -30.0]
        );
    }
}
