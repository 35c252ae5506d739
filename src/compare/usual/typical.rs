//! Chooses the one run that stands for all.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Measure, Micros, Text};
use crate::compare::tolerance::Thresholds;
use crate::timeline::Timeline;

/// What speaks for a run. The fields count in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    is_healthy: bool,
    /// How many times the run has lost that other runs know. A slowdown there could not be measured against this run.
    lost_times: Reverse<usize>,
    /// How far it agrees with the others on which component follows which. What a third of the runs
    /// have counts for it, so that a whole run wins even if most have died.
    agreement: i64,
    milestones: usize,
    distance_from_median: Reverse<Micros>,
}

/// The index of the run that has the most merit and is not slow. Waiting is found by comparing a run with
/// the typical one, so a stall in that run itself could not be told from its victims.
pub fn most_typical(runs: &[Timeline], thresholds: Thresholds) -> usize {
    if runs.len() == 1 {
        return 0;
    }
    let lengths: Vec<_> =
        runs.iter().map(|run| run.judged_window().unwrap_or_default().length()).collect();
    let merits = merits(runs, &lengths);
    let favourite = (0..runs.len()).max_by_key(|&index| merits[index]).unwrap_or(0);

    // A run that did less is shorter for that reason alone.
    let sort_of = |index: usize| {
        let Merit { is_healthy, lost_times, .. } = merits[index];
        (is_healthy, lost_times, runs[index].schedule().judged().count())
    };
    let best_sort = sort_of(favourite);
    let mut alike: Vec<_> = (0..runs.len()).filter(|&index| sort_of(index) == best_sort).collect();
    let mut sorted: Vec<_> = alike.iter().map(|&index| lengths[index]).collect();
    sorted.sort_unstable();
    let usual = sorted[(sorted.len() - 1) / 2];
    alike.retain(|&index| !thresholds.are_exceeded_by(Measure::new(usual, lengths[index])));
    alike.into_iter().max_by_key(|&index| merits[index]).unwrap_or(favourite)
}

fn merits(runs: &[Timeline], lengths: &[Micros]) -> Vec<Merit> {
    let mut counts: FxHashMap<_, i64> = FxHashMap::default();
    for succession in runs.iter().flat_map(successions) {
        *counts.entry(succession).or_default() += 1;
    }
    let measured =
        runs.iter().flat_map(Timeline::milestones).filter(|milestone| milestone.is_measured());
    let known: FxHashSet<_> = measured.map(|milestone| &milestone.identity).collect();
    let median = Micros::median(lengths.iter().copied()).unwrap_or_default();
    let merit = |(run, length): (&Timeline, &Micros)| {
        let lost = run.milestones().filter(|milestone| milestone.shown_end().is_lost());
        Merit {
            is_healthy: run.is_healthy(),
            lost_times: Reverse(
                lost.filter(|milestone| known.contains(&milestone.identity)).count(),
            ),
            agreement: successions(run)
                .map(|pair| 3 * counts[&pair] - runs.len().max(3) as i64)
                .sum(),
            milestones: run.judged_milestones().count(),
            distance_from_median: Reverse((*length - median).abs()),
        }
    };
    runs.iter().zip(lengths).map(merit).collect()
}

/// Each timed component with the one that starts next.
fn successions(run: &Timeline) -> impl Iterator<Item = (&Text, &Text)> {
    let timed = || run.components().filter(|component| component.basis.is_some());
    let names = || timed().map(|component| &component.name);
    names().zip(names().skip(1))
}
