//! What runs are compared over, and which of their milestones are the same.
//!
//! The runs come here in the same names. An [`Alignment`] marks what some of them cannot show, once for
//! all. A [`Pair`] then lays two of the aligned runs side by side.

mod pair;
mod scope;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::pair::{Pair, Side};
pub use self::scope::Scope;
use crate::compare::tolerance::Tolerance;
use crate::model::Identity;
use crate::timeline::{Milestone, Timeline, Visibility, frames, silence};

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
        let mut runs = narrowed(&all, &scope, tolerance);
        agree_on_frames(&mut runs);
        Self { candidate: candidate.and_then(|_| runs.pop()), scope, runs, indices }
    }
}

fn count_components(run: &Timeline) -> usize {
    let judged = run.judged_milestones();
    judged.map(Milestone::owner).collect::<FxHashSet<_>>().len()
}

/// Each run as far as `scope` shows it. One that loses nothing is shared, with its schedule.
fn narrowed(runs: &[&Timeline], scope: &Scope, tolerance: &Tolerance) -> Vec<Timeline> {
    let mut holders: FxHashMap<&Identity, usize> = FxHashMap::default();
    if runs.iter().any(|run| run.milestones().any(|milestone| milestone.is_late)) {
        for milestone in runs.iter().flat_map(|run| run.milestones()) {
            *holders.entry(&milestone.identity).or_default() += 1;
        }
    }
    let narrow = |run: &&Timeline| {
        let visibilities = scope.visibilities(run, tolerance);
        let all = || run.milestones().zip(&visibilities);
        // A silence does not end the bootstrap if another run has what comes after it.
        let shared_late = all().filter(|(milestone, visibility)| {
            milestone.is_late
                && **visibility == Visibility::Whole
                && holders[&milestone.identity] > 1
        });
        let lasts_until = shared_late.map(|(milestone, _)| milestone.seen.at).max();
        if lasts_until.is_none()
            && all().all(|(milestone, visibility)| milestone.visibility == *visibility)
        {
            return Timeline::clone(run);
        }
        let (mut about, mut milestones) = (run.run.clone(), run.milestones.to_vec());
        for (milestone, visibility) in milestones.iter_mut().zip(visibilities) {
            milestone.visibility = visibility;
            if visibility != Visibility::Whole {
                milestone.stated.clear();
            }
        }
        if let Some(lasts_until) = lasts_until {
            silence::end_bootstrap(Arc::make_mut(&mut about), &mut milestones, lasts_until);
        }
        frames::mark(&mut milestones);
        Timeline::of(about, milestones)
    };
    runs.iter().map(narrow).collect()
}

/// A step that holds other components in one run is a frame in all, or their times could not be compared.
fn agree_on_frames(runs: &mut [Timeline]) {
    let frames = runs.iter().flat_map(Timeline::milestones).filter(|milestone| milestone.is_frame);
    let frames: FxHashSet<Identity> = frames.map(|frame| frame.identity.clone()).collect();
    for run in runs.iter_mut().filter(|_| !frames.is_empty()) {
        if run
            .milestones()
            .any(|milestone| milestone.is_frame != frames.contains(&milestone.identity))
        {
            let mut milestones = run.milestones.to_vec();
            for milestone in &mut milestones {
                milestone.is_frame = frames.contains(&milestone.identity);
            }
            *run = Timeline::of(run.run.clone(), milestones);
        }
    }
}
