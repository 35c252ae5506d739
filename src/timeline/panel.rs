//! Chooses what runs are compared over, and which of them can show that.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Scope, Timeline};
use crate::model::{Identity, Tolerance};

/// A baseline is left out if another one has more than this many times as many components.
const NEARLY_EMPTY: usize = 4;

pub struct Panel {
    pub scope: Scope,
    /// The runs that can show the scope, narrowed to it.
    pub runs: Vec<Timeline>,
    /// Their indices among the runs that were given.
    pub indices: Vec<usize>,
    pub candidate: Option<Timeline>,
}

impl Panel {
    /// The scope is what most of the runs share with the candidate, so that one run of another sort
    /// does not narrow it for all.
    pub fn of(runs: &[Timeline], candidate: Option<&Timeline>, tolerance: &Tolerance) -> Self {
        let wanted = candidate.map(Scope::of);
        let shared = |run| {
            wanted
                .as_ref()
                .map_or_else(|| Scope::of(run), |wanted| wanted.shared_with(&Scope::of(run)))
        };
        // A nearly empty baseline lacks everything, and would excuse a run that lacks anything.
        let size = |run: &Timeline| run.schedule.judged().count();
        let least = candidate.and(runs.iter().map(size).max()).unwrap_or(0).div_ceil(NEARLY_EMPTY);
        let scopes: Vec<_> = runs
            .iter()
            .map(|run| if size(run) < least { Scope::default() } else { shared(run) })
            .collect();
        let mut votes: BTreeMap<&Scope, usize> = BTreeMap::new();
        scopes
            .iter()
            .filter(|scope| scope.size() > 0)
            .for_each(|scope| *votes.entry(scope).or_default() += 1);
        // In a tie the narrower wins, since more runs are likely to hold it.
        let scope = votes
            .into_iter()
            .max_by_key(|(scope, count)| (*count, std::cmp::Reverse(scope.size())));
        let scope = scope.map(|(scope, _)| scope.clone()).unwrap_or_default();
        let indices: Vec<_> =
            (0..runs.len()).filter(|&index| scopes[index].holds(&scope)).collect();

        let all = || indices.iter().map(|&index| &runs[index]).chain(candidate);
        let mut counts: FxHashMap<&Identity, usize> = FxHashMap::default();
        if all().any(|run| run.milestones().any(|milestone| milestone.is_late)) {
            all()
                .flat_map(Timeline::milestones)
                .for_each(|m| *counts.entry(&m.identity).or_default() += 1);
        }
        let narrowed =
            |run: &Timeline| run.narrowed(&scope, tolerance, |identity| counts[identity] > 1);
        let runs = match &indices[..] {
            [only] => vec![narrowed(&runs[*only])],
            _ => indices.par_iter().map(|&index| narrowed(&runs[index])).collect(),
        };
        let candidate = candidate.map(narrowed);
        Self { scope, runs, indices, candidate }
    }
}
