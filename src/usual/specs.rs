//! What the objects of many runs were usually asked to run, and how one run differs from that.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::model::{Aspect, Identity, Kind, Setting, Sight, Spec, SpecChange, Text};
use crate::timeline::{Milestone, Timeline};

/// Each object's milestones, in the order of the runs.
pub struct Specs<'a> {
    objects: FxHashMap<&'a Identity, Vec<&'a Milestone>>,
    /// No run has whole specs, because an earlier release saved them all.
    are_outlines: bool,
}

impl<'a> Specs<'a> {
    pub fn of(runs: &'a [Timeline]) -> Self {
        let are_outlines = !runs.iter().any(has_whole_specs);
        let mut objects: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for run in runs.iter().filter(|run| are_outlines || has_whole_specs(run)) {
            for milestone in run.milestones().filter(|milestone| milestone.seen.spec.is_some()) {
                objects
                    .entry(&milestone.identity)
                    .or_insert_with(|| Vec::with_capacity(1))
                    .push(milestone);
            }
        }
        Self { objects, are_outlines }
    }

    /// What a run has differently than most of these. An object that they all lack has not changed.
    pub fn changes(&self, run: &Timeline) -> Vec<SpecChange> {
        let by_outline = self.are_outlines || !has_whole_specs(run);
        let mut changes = Vec::new();
        for now in run.milestones() {
            let Some((spec, others)) =
                spec_of(now, by_outline).zip(self.objects.get(&now.identity))
            else {
                continue;
            };
            let others: Vec<_> = others.iter().filter_map(|was| spec_of(was, by_outline)).collect();
            if others.iter().all(|other| *other == spec) {
                continue;
            }
            let votes = votes(&others);
            let usual = votes.iter().filter_map(|(setting, values)| {
                Some(((*setting).clone(), most_common(values)?.clone()))
            });
            for difference in spec.differences(&usual.collect()) {
                if by_outline && (difference.from.is_none() || difference.to.is_none()) {
                    continue;
                }
                let values = votes
                    .get(&(difference.what, difference.of.clone()))
                    .map_or(&[][..], Vec::as_slice);
                let is_routine = values.len() > 1
                    && !values.contains(&None)
                    && !values.contains(&difference.to.as_ref())
                    && values.windows(2).all(|two| two[0] != two[1]);
                changes.push(SpecChange {
                    component: now.owner().clone(),
                    object: now.seen.name.clone(),
                    difference,
                    is_routine,
                });
            }
        }
        changes
    }
}

fn has_whole_specs(run: &Timeline) -> bool {
    run.run.coverage.iter().any(|coverage| coverage.sights.contains(&Sight::Specs))
}

/// An outline is what every release has saved. It knows an image by its program, and not by its container.
fn spec_of(milestone: &Milestone, as_outline: bool) -> Option<Cow<'_, Spec>> {
    let spec = milestone.seen.spec.as_deref()?;
    if !as_outline {
        return Some(Cow::Borrowed(spec));
    }
    let workload =
        milestone.seen.workload.as_deref().filter(|_| milestone.seen.kind == Kind::Workload)?;
    let programs = workload
        .repositories()
        .map(|path| (Aspect::Image, path.rsplit('/').next().map(Text::from)));
    let others =
        spec.settings().filter(|((what, _), _)| matches!(what, Aspect::Chart | Aspect::Replicas));
    Some(Cow::Owned(programs.zip(workload.images.iter().cloned()).chain(others.cloned()).collect()))
}

/// For each setting that any spec has, its value in each.
fn votes<'s>(specs: &'s [Cow<'_, Spec>]) -> BTreeMap<&'s Setting, Vec<Option<&'s Text>>> {
    let mut votes = BTreeMap::new();
    for (setting, _) in specs.iter().flat_map(|spec| spec.settings()) {
        votes
            .entry(setting)
            .or_insert_with(|| specs.iter().map(|spec| spec.get(setting)).collect());
    }
    votes
}

/// In a tie, the latest wins.
fn most_common<'s>(values: &[Option<&'s Text>]) -> Option<&'s Text> {
    let mut counts: FxHashMap<_, usize> = FxHashMap::default();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    *values.iter().max_by_key(|value| counts[value])?
}
