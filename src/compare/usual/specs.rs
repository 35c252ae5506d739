//! What the objects of many runs were usually asked to run, and how one run differs from that.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::Text;
use crate::model::{Aspect, Identity, KUBERNETES, Kind, Setting, Sight, Spec, SpecChange};
use crate::timeline::{Milestone, Timeline};

/// It takes this many runs to show that a setting is new in every one.
const ROUTINE_RUNS: usize = 3;

pub struct Specs<'a> {
    objects: FxHashMap<&'a Identity, Consensus<'a>>,
    /// An earlier release saved the runs on one side, so only what that one kept is compared.
    by_outline: bool,
}

/// What the runs say about one object.
struct Consensus<'a> {
    spec: Cow<'a, Spec>,
    /// The settings of which each run has a value of its own.
    routine: Vec<Setting>,
}

impl<'a> Specs<'a> {
    /// What a run has differently than most `others`.
    pub fn changes_of(run: &Timeline, others: &'a [Timeline]) -> Vec<SpecChange> {
        Self::with(others, !has_whole_specs(run)).changes(run)
    }

    /// What a component and the nodes were given differently in one of the `runs` than up to the one `before`.
    pub fn changes_since(
        runs: &'a [Timeline],
        before: usize,
        run: usize,
        component: Option<&Text>,
    ) -> Vec<SpecChange> {
        let mut changes =
            Self::changes_of(&runs[run], &runs[(before + 1).saturating_sub(ROUTINE_RUNS)..=before]);
        changes.retain(|change| {
            component
                .is_none_or(|name| *name == change.component || &*change.component == KUBERNETES)
        });
        changes
    }

    /// For comparing each of the runs with them all.
    pub fn of(runs: &'a [Timeline]) -> Self {
        Self::with(runs, !runs.iter().all(has_whole_specs))
    }

    fn with(runs: &'a [Timeline], by_outline: bool) -> Self {
        let by_outline = by_outline || !runs.iter().any(has_whole_specs);
        let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let voters = runs.iter().filter(|run| by_outline || has_whole_specs(run));
        for milestone in voters.flat_map(Timeline::milestones) {
            if let Some(spec) = spec_of(milestone, by_outline) {
                all.entry(&milestone.identity).or_insert_with(|| Vec::with_capacity(1)).push(spec);
            }
        }
        let objects = all.into_iter().map(|(identity, specs)| (identity, Consensus::of(specs)));
        Self { objects: objects.collect(), by_outline }
    }

    /// An object that the runs all lack has not changed.
    pub fn changes(&self, run: &Timeline) -> Vec<SpecChange> {
        let mut changes = Vec::new();
        for now in run.milestones() {
            let Some((spec, usual)) =
                spec_of(now, self.by_outline).zip(self.objects.get(&now.identity))
            else {
                continue;
            };
            for difference in spec.differences(&usual.spec) {
                if !self.by_outline || (difference.from.is_some() && difference.to.is_some()) {
                    let is_routine =
                        usual.routine.contains(&(difference.what, difference.of.clone()));
                    changes.push(SpecChange {
                        component: now.component_name().clone(),
                        object: now.seen.name.clone(),
                        difference,
                        is_routine,
                    });
                }
            }
        }
        changes
    }
}

impl<'a> Consensus<'a> {
    fn of(mut specs: Vec<Cow<'a, Spec>>) -> Self {
        if specs.windows(2).all(|two| two[0] == two[1]) {
            return Self { spec: specs.swap_remove(0), routine: Vec::new() };
        }
        let settings: BTreeSet<_> =
            specs.iter().flat_map(|spec| spec.settings()).map(|(setting, _)| setting).collect();
        let (mut usual, mut routine) = (Vec::new(), Vec::new());
        for setting in settings {
            let values = specs.iter().map(|spec| spec.get(setting));
            let mut counts: FxHashMap<_, usize> = FxHashMap::default();
            for value in values.clone() {
                *counts.entry(value).or_default() += 1;
            }
            // In a tie, the latest wins.
            let winner = values.max_by_key(|value| counts[value]).flatten();
            usual.extend(winner.map(|value| (setting.clone(), value.clone())));
            if counts.len() == specs.len() && specs.len() >= ROUTINE_RUNS {
                routine.push(setting.clone());
            }
        }
        Self { spec: Cow::Owned(usual.into_iter().collect()), routine }
    }
}

fn has_whole_specs(run: &Timeline) -> bool {
    run.run.has_sight(Sight::Specs)
}

/// An outline is what every release has saved. It knows an image by its program, and not by its container.
fn spec_of(milestone: &Milestone, as_outline: bool) -> Option<Cow<'_, Spec>> {
    let spec = milestone.seen.spec.as_deref()?;
    if !as_outline {
        return Some(Cow::Borrowed(spec));
    }
    if milestone.seen.kind != Kind::Workload {
        return None;
    }
    let workload = milestone.seen.workload.as_deref()?;
    let programs = workload
        .repositories()
        .map(|path| (Aspect::Image, path.rsplit('/').next().map(Text::from)));
    let others =
        spec.settings().filter(|((what, _), _)| matches!(what, Aspect::Chart | Aspect::Replicas));
    Some(Cow::Owned(programs.zip(workload.images.iter().cloned()).chain(others.cloned()).collect()))
}
