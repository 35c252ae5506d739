//! What the objects of many runs were usually asked to run, and how one run differs from that.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Text;
use crate::model::{
    Aspect, Difference, Identity, KUBERNETES, Kind, Setting, Sight, Sighting, Spec, SpecChange,
    field_of_claim,
};
use crate::timeline::{Milestone, Timeline};

/// It takes this many runs to show that a setting is new in every one.
const ROUTINE_RUNS: usize = 3;

pub struct Specs<'a> {
    objects: FxHashMap<&'a Identity, (&'a Sighting, Consensus<'a>)>,
    tools: Option<Consensus<'a>>,
    depth: Depth,
}

/// How much of each spec a run has kept. Earlier releases kept less, and two runs are compared in what both have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    /// The images, the chart and the replicas.
    Outline,
    Containers,
    Fields,
}

/// What the runs say about one object.
struct Consensus<'a> {
    spec: Cow<'a, Spec>,
    /// The settings of which each run has a value of its own.
    routine: Vec<Setting>,
    /// The fields and entries that vary among the runs, so that another value is no news at all.
    varying: Vec<Setting>,
}

impl<'a> Specs<'a> {
    /// What a run has differently than most `others`.
    pub fn changes_of(run: &Timeline, others: &'a [Timeline]) -> Vec<SpecChange> {
        Self::with(others, Depth::of(run)).changes(run)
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
        Self::with(runs, runs.iter().map(Depth::of).min().unwrap_or(Depth::Outline))
    }

    fn with(runs: &'a [Timeline], most: Depth) -> Self {
        let depth = runs.iter().map(Depth::of).max().unwrap_or(most).min(most);
        let mut all: FxHashMap<_, (_, Vec<_>)> = FxHashMap::default();
        let voters = runs.iter().filter(|run| Depth::of(run) >= depth);
        for milestone in voters.flat_map(Timeline::milestones) {
            if let Some(spec) = spec_of(milestone, depth) {
                let first = || (&*milestone.seen, Vec::with_capacity(1));
                all.entry(&milestone.identity).or_insert_with(first).1.push(spec);
            }
        }
        let agree = |(identity, (seen, specs))| (identity, (seen, Consensus::of(specs)));
        let tools: Vec<_> = runs.iter().filter_map(tools_of).map(Cow::Owned).collect();
        let tools = (!tools.is_empty()).then(|| Consensus::of(tools));
        Self { objects: all.into_iter().map(agree).collect(), tools, depth }
    }

    /// An object that the runs all lack has not changed.
    pub fn changes(&self, run: &Timeline) -> Vec<SpecChange> {
        let mut changes = Vec::new();
        for now in run.milestones() {
            let Some((spec, (was, usual))) =
                spec_of(now, self.depth).zip(self.objects.get(&now.identity))
            else {
                continue;
            };
            for (difference, is_routine) in usual.differences(&spec) {
                let is_known = self.depth > Depth::Outline
                    || (difference.from.is_some() && difference.to.is_some());
                if is_known
                    && !(may_hold_a_name(&difference) && was.identity() != now.seen.identity())
                {
                    let (component, object) = (now.component_name().clone(), now.seen.name.clone());
                    changes.push(SpecChange { component, object, difference, is_routine });
                }
            }
        }
        drop_repeated_claims(&mut changes);
        if let Some((usual, tools)) = self.tools.as_ref().zip(tools_of(run)) {
            for (difference, is_routine) in usual.differences(&tools) {
                let component = difference.of.clone().unwrap_or_default();
                changes.push(SpecChange {
                    object: component.clone(),
                    component,
                    difference,
                    is_routine,
                });
            }
        }
        changes
    }
}

/// An object that has another name refers to others by other names too, and that is no change of its own.
fn may_hold_a_name(Difference { what, from, to, .. }: &Difference) -> bool {
    let is_number = to.as_ref().is_some_and(|value| value.parse::<f64>().is_ok());
    matches!(what, Aspect::Field | Aspect::Config) && from.is_some() == to.is_some() && !is_number
}

/// A claim that was made from a StatefulSet's template only repeats the change of that template.
fn drop_repeated_claims(changes: &mut Vec<SpecChange>) {
    let mut repeated = FxHashSet::default();
    for SpecChange { component, difference, .. } in &*changes {
        if let Some(field) = difference.of.as_deref().and_then(field_of_claim) {
            let of_claim = Difference { of: Some(field.into()), ..difference.clone() };
            repeated.insert((component.clone(), of_claim));
        }
    }
    changes.retain(|change| {
        !repeated.contains(&(change.component.clone(), change.difference.clone()))
    });
}

fn tools_of(run: &Timeline) -> Option<Spec> {
    let versions = run.run.coverage.iter().flat_map(|coverage| &coverage.versions);
    let setting = |tool: &Text| (Aspect::Tool, Some(tool.clone()));
    let tools: Spec = versions.map(|(tool, version)| (setting(tool), version.clone())).collect();
    (tools != Spec::default()).then_some(tools)
}

impl<'a> Consensus<'a> {
    /// Each with whether it is routine.
    fn differences(&self, spec: &Spec) -> Vec<(Difference, bool)> {
        let with_routine = |difference: Difference| {
            let is_routine = self.routine.contains(&(difference.what, difference.of.clone()));
            (difference, is_routine)
        };
        spec.differences(&self.spec, &self.varying).into_iter().map(with_routine).collect()
    }
    fn of(mut specs: Vec<Cow<'a, Spec>>) -> Self {
        if specs.windows(2).all(|two| two[0] == two[1]) {
            return Self { spec: specs.swap_remove(0), routine: Vec::new(), varying: Vec::new() };
        }
        let settings: BTreeSet<_> =
            specs.iter().flat_map(|spec| spec.settings()).map(|(setting, _)| setting).collect();
        let (mut usual, mut routine, mut varying) = (Vec::new(), Vec::new(), Vec::new());
        for setting in settings {
            let values = specs.iter().map(|spec| spec.get(setting));
            let mut counts: FxHashMap<_, usize> = FxHashMap::default();
            for value in values.clone() {
                *counts.entry(value).or_default() += 1;
            }
            // In a tie, the latest wins.
            let winner = values.max_by_key(|value| counts[value]).flatten();
            usual.extend(winner.map(|value| (setting.clone(), value.clone())));
            // Two fingerprints may be equal by chance, so not every run need have a value of its own.
            if is_field(setting)
                && counts.len() > 1
                && counts.len() * 2 > specs.len() + usize::from(specs.len() > 2)
            {
                varying.push(setting.clone());
            } else if counts.len() == specs.len() && specs.len() >= ROUTINE_RUNS {
                routine.push(setting.clone());
            }
        }
        Self { spec: Cow::Owned(usual.into_iter().collect()), routine, varying }
    }
}

impl Depth {
    fn of(run: &Timeline) -> Self {
        match (run.run.has_sight(Sight::Fields), run.run.has_sight(Sight::Specs)) {
            (true, _) => Self::Fields,
            (false, true) => Self::Containers,
            (false, false) => Self::Outline,
        }
    }
}

fn is_field((what, _): &Setting) -> bool {
    matches!(what, Aspect::Field | Aspect::Config)
}

/// An outline is what every release has saved. It knows an image by its program, and not by its container.
fn spec_of(milestone: &Milestone, depth: Depth) -> Option<Cow<'_, Spec>> {
    let spec = milestone.seen.spec.as_deref()?;
    match depth {
        Depth::Fields => return Some(Cow::Borrowed(spec)),
        Depth::Containers => {
            let kept = spec.settings().filter(|(setting, _)| !is_field(setting));
            return Some(Cow::Owned(kept.cloned().collect()));
        }
        Depth::Outline if milestone.seen.kind != Kind::Workload => return None,
        Depth::Outline => {}
    }
    let workload = milestone.seen.workload.as_deref()?;
    let programs = workload
        .repositories()
        .map(|path| (Aspect::Image, path.rsplit('/').next().map(Text::from)));
    let others =
        spec.settings().filter(|((what, _), _)| matches!(what, Aspect::Chart | Aspect::Replicas));
    Some(Cow::Owned(programs.zip(workload.images.iter().cloned()).chain(others.cloned()).collect()))
}
