//! What runs are compared over, and which of their milestones are the same.
//!
//! The runs come here in the same names. An [`Alignment`] marks what some of them cannot show, once for
//! all, by the rules in `sight`. A [`Pair`] then lays two of the aligned runs side by side.

mod pair;
pub mod sight;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

pub use self::pair::{Pair, Side};
pub use self::sight::Scope;
use crate::compare::tolerance::Tolerance;
use crate::model::Identity;
use crate::timeline::{Milestone, Timeline};

/// A baseline is left out if another one has more than this many times as many components. It lacks
/// nearly everything, and so would excuse a run that lacks anything.
const NEARLY_EMPTY: usize = 4;

pub struct Alignment {
    pub scope: Scope,
    /// The runs that can show the scope, as far as it shows them.
    pub runs: Vec<Timeline>,
    /// Their indices among the runs that were given.
    pub indices: Vec<usize>,
    pub candidate: Option<Timeline>,
}

impl Alignment {
    /// The scope is what most of the runs share with the candidate, so that one run of another sort
    /// does not narrow it for all.
    pub fn of(runs: &[Timeline], candidate: Option<&Timeline>, tolerance: &Tolerance) -> Self {
        let sizes: Vec<_> = runs.iter().map(count_components).collect();
        let least = candidate.and(sizes.iter().max()).unwrap_or(&0).div_ceil(NEARLY_EMPTY);
        let wanted = candidate.map(Scope::of);
        let scope_of = |(run, size): (&Timeline, &usize)| match &wanted {
            _ if *size < least => Scope::default(),
            Some(wanted) => wanted.shared_with(&Scope::of(run)),
            None => Scope::of(run),
        };
        let scopes: Vec<_> = runs.iter().zip(&sizes).map(scope_of).collect();
        let mut votes: BTreeMap<&Scope, usize> = BTreeMap::new();
        for scope in scopes.iter().filter(|scope| scope.size() > 0) {
            *votes.entry(scope).or_default() += 1;
        }
        // In a tie the narrower wins, since more runs are likely to hold it.
        let winner = votes.into_iter().max_by_key(|(scope, count)| (*count, Reverse(scope.size())));
        let scope = winner.map(|(scope, _)| scope.clone()).unwrap_or_default();

        let indices: Vec<_> =
            (0..runs.len()).filter(|&index| scopes[index].holds(&scope)).collect();
        let all: Vec<_> = indices.iter().map(|&index| &runs[index]).chain(candidate).collect();
        let mut runs = agree_on_frames(&scope.narrow(&all, tolerance));
        Self { candidate: candidate.and_then(|_| runs.pop()), scope, runs, indices }
    }
}

fn count_components(run: &Timeline) -> usize {
    let judged = run.judged_milestones();
    judged.map(Milestone::component_name).collect::<FxHashSet<_>>().len()
}

/// A step that holds other components in one run is a frame in all, or their times could not be compared.
fn agree_on_frames(runs: &[Timeline]) -> Vec<Timeline> {
    let frames = runs.iter().flat_map(Timeline::milestones).filter(|step| step.shape.is_frame());
    let frames: FxHashSet<Identity> = frames.map(|frame| frame.identity.clone()).collect();
    runs.iter().map(|run| run.with_frames(&frames)).collect()
}
