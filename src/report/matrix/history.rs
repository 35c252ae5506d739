//! What only the order of many runs can show: growth, flaky components, and what came or went.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::base::{Measure, Micros, Text};
use crate::compare::decide::Findings;
use crate::compare::usual::Specs;
use crate::model::{Detail, Doubt, FindingKind, Kind, SpecChange};
use crate::report::{MatrixRow, MatrixRun};
use crate::timeline::Timeline;

/// What the latest runs lack is an accident until this many in a row have lacked it.
const GONE_RUNS: usize = 3;
/// How many runs at each end of a history give the length of the whole run there.
const END_RUNS: usize = 3;

/// A component that failed in some of the runs.
#[derive(Clone, Debug)]
pub struct Flaky {
    pub component: Text,
    pub failed: usize,
    /// How many runs have it.
    pub runs: usize,
    /// The index of the last run in which it failed, and what it said then.
    pub last: usize,
    pub message: Option<Text>,
    /// The first of the latest runs in a row in which it failed, and what it was given differently in that one.
    pub streak: (usize, Vec<SpecChange>),
}

impl Flaky {
    /// Whether it was well once, and has failed in the last two or more of this many runs.
    pub fn is_broken(&self, runs: usize) -> bool {
        self.last + 1 == runs && (1..self.last).contains(&self.streak.0)
    }
}

/// The runs in which each component and each milestone was part of the deployment.
pub struct Lifespans<'a> {
    pub components: IndexMap<&'a Text, Range<usize>, FxBuildHasher>,
    milestones: FxHashMap<&'a Text, Range<usize>>,
}

impl<'a> Lifespans<'a> {
    pub fn of(runs: &'a [Timeline]) -> Self {
        let (mut components, mut milestones) = (IndexMap::default(), FxHashMap::default());
        // A run that broke says nothing about what it would have had.
        let is_whole = |run: &Timeline| {
            run.is_healthy() && !run.run.faulted_for.contains(&FindingKind::NotReached)
        };
        let whole: Vec<_> = (0..runs.len()).filter(|&index| is_whole(&runs[index])).collect();
        for (index, run) in runs.iter().enumerate() {
            let whole_before = whole.partition_point(|other| *other < index);
            let whole_after = whole.len() - whole.partition_point(|other| *other <= index);
            let first = if whole_before == 0 { 0 } else { index };
            let life = first..if whole_after < GONE_RUNS { runs.len() } else { index + 1 };
            for milestone in run.judged_milestones() {
                components.entry(milestone.component_name()).or_insert(life.clone()).end = life.end;
                milestones.entry(&milestone.seen.name).or_insert(life.clone()).end = life.end;
            }
        }
        Self { components, milestones }
    }

    /// Doubts what a run lacks only because that came later or had gone, and what it has only for that reason.
    pub fn excuse(&self, findings: &mut Findings, run: usize) {
        let is_due = |life: Option<&Range<usize>>| life.is_none_or(|life| life.contains(&run));
        findings.doubt(Doubt::CameOrWent, |finding| {
            matches!(finding.kind, FindingKind::Added | FindingKind::BeyondBaseline)
        });
        findings.doubt_absences(
            Doubt::CameOrWent,
            |component| is_due(self.components.get(component)),
            |milestone| is_due(self.milestones.get(milestone)),
        );
    }
}

/// The most often failing comes first. What failed in every run is broken, and not flaky.
pub fn flaky(runs: &[MatrixRun], timelines: &[Timeline], rows: &[MatrixRow]) -> Vec<Flaky> {
    let mut found: IndexMap<&Text, Flaky> = IndexMap::new();
    for (index, run) in runs.iter().enumerate() {
        let failures =
            run.findings.iter().filter(|finding| finding.is_proven()).filter_map(|finding| {
                match &finding.detail {
                    Detail::Failure(failure) => {
                        Some((finding.components.first()?, failure.message.clone()))
                    }
                    _ => Some((finding.culprit()?.0, None)),
                }
            });
        let mut counted = FxHashSet::default();
        for (component, message) in failures.filter(|(component, _)| counted.insert(*component)) {
            let known = found.get(component);
            let failed = known.map_or(0, |flaky| flaky.failed) + 1;
            let first =
                known.filter(|flaky| flaky.last + 1 == index).map_or(index, |flaky| flaky.streak.0);
            let (name, runs, streak) = (component.clone(), runs.len(), (first, Vec::new()));
            found.insert(
                component,
                Flaky { component: name, failed, runs, last: index, message, streak },
            );
        }
    }
    for flaky in found.values_mut().filter(|flaky| flaky.is_broken(runs.len())) {
        let (first, changes) = &mut flaky.streak;
        *changes = Specs::changes_since(timelines, *first - 1, *first, Some(&flaky.component));
    }
    // What appears only by failing, such as the pod of a test, could have failed in every run.
    for row in rows {
        let present = row.cells.values().filter(|cell| cell.is_present).count();
        if let Some(flaky) = found.get_mut(&row.name).filter(|flaky| present > flaky.failed) {
            flaky.runs = present;
        }
    }
    found.sort_by_key(|_, flaky| std::cmp::Reverse(flaky.failed));
    found.into_values().filter(|flaky| flaky.failed < flaky.runs).collect()
}

/// The index of the first healthy run, and the length of the whole run then and now. Of upgrades, only those
/// count that left the same things untouched as the latest.
pub fn growth(runs: &[Timeline], total: &MatrixRow) -> Option<(usize, Measure)> {
    let untouched = |index: usize| -> FxHashSet<_> {
        let workloads =
            runs[index].milestones().filter(|milestone| milestone.seen.kind == Kind::Workload);
        workloads
            .filter(|workload| workload.seen.is_untouched())
            .map(|workload| &workload.identity)
            .collect()
    };
    let healthy = (0..runs.len()).filter(|&index| !runs[index].run.was_incomplete());
    let latest = untouched(healthy.clone().next_back()?);
    let healthy = healthy.filter(|&index| untouched(index) == latest);
    let lengths: Vec<_> =
        healthy.filter_map(|index| Some((index, total.cell(index).duration?))).collect();
    let count = END_RUNS.min(lengths.len() / 2);
    let median = |some: &[(usize, Micros)]| Micros::median(some.iter().map(|(_, length)| *length));
    let (then, now) = (median(&lengths[..count])?, median(&lengths[lengths.len() - count..])?);
    Some((lengths.first()?.0, Measure::new(then, now)))
}
