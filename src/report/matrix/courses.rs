//! The times that have changed for good over the runs of a matrix, or that keep on growing.

use indexmap::IndexMap;

use crate::base::{Measure, Micros, Text};
use crate::compare::tolerance::Tolerance;
use crate::compare::usual::series::{self, Course, Criteria};
use crate::compare::usual::{Specs, Usual};
use crate::model::{Doubt, Finding, FindingKind, SpecChange};
use crate::report::comparison::Comparison;
use crate::timeline::Timeline;

/// A time that changed for good. Without a component, it is the whole run's.
#[derive(Clone, Debug)]
pub struct Shift {
    pub component: Option<Text>,
    /// The indices of the last run on the old level, and of the first on the new. Those between have no time.
    pub before: usize,
    pub run: usize,
    /// The median on each side.
    pub levels: Measure,
    /// What that run was given differently than the runs before it.
    pub changes: Vec<SpecChange>,
}

/// A time that grows steadily.
#[derive(Clone, Debug)]
pub struct Trend {
    pub component: Option<Text>,
    pub per_run: Micros,
    /// The line's value at the first run and at the last.
    pub ends: Measure,
}

/// `indices` are those of the usual runs among all.
pub fn find(
    usual: &Usual<'_>,
    indices: &[usize],
    tolerance: &Tolerance,
) -> (Vec<Shift>, Vec<Trend>) {
    let (mut shifts, mut trends) = (Vec::new(), Vec::new());
    let mut follow = |component: Option<&Text>, series: &[(usize, Micros)]| {
        let times: Vec<_> = series.iter().map(|(_, time)| *time).collect();
        let thresholds = component.map_or(tolerance.overall, |name| tolerance.thresholds(name));
        // The noise of many components evens out in the whole run.
        let noise = component.map_or(0.0, |_| usual.times.scatter);
        let before = shifts.len() + trends.len();
        match series::course(
            &times,
            Criteria { thresholds, searched: usual.times.durations.len(), noise },
        ) {
            Course::Trend(per_run, ends) => {
                trends.push(Trend { component: component.cloned(), per_run, ends })
            }
            Course::Shifts(found) => shifts.extend(found.into_iter().map(|(at, levels)| Shift {
                component: component.cloned(),
                before: indices[series[at - 1].0],
                run: indices[series[at].0],
                levels,
                changes: Vec::new(),
            })),
        }
        shifts.len() + trends.len() > before
    };
    // The whole run has a course of its own only beyond what the components already show.
    let mut totals: IndexMap<usize, Micros> = usual.times.totals.iter().copied().collect();
    let on_path = usual.typical.schedule().critical();
    for (name, series) in &usual.times.durations {
        if (tolerance.ignores(name) || follow(Some(name), series)) && on_path.contains(name) {
            let median = usual.duration(name).unwrap_or_default();
            for (run, time) in series {
                totals.entry(*run).and_modify(|total| *total += median - *time);
            }
        }
    }
    follow(None, &Vec::from_iter(totals));
    (shifts, trends)
}

/// The runs before an improvement were as fast as could be expected then. But one that was slow even for that
/// time keeps its finding.
pub fn doubt_before_improvements(
    shifts: &[Shift],
    tolerance: &Tolerance,
    columns: &mut [Comparison],
) {
    for (index, column) in columns.iter_mut().enumerate() {
        let later =
            shifts.iter().filter(|shift| shift.run > index && shift.levels.delta < Micros::ZERO);
        let saved: Micros = later.clone().map(|shift| -shift.levels.delta).sum();
        let was_usual = |name: &Text| {
            let row = column.rows.iter().find(|row| row.name == *name);
            let Some(took) = row.and_then(|row| row.times.candidate) else { return false };
            later.clone().filter(|shift| shift.component.as_ref() == Some(name)).any(|shift| {
                !tolerance
                    .thresholds(name)
                    .are_exceeded_by(Measure::new(shift.levels.baseline, took))
            })
        };
        column.findings.doubt(Doubt::BeforeImprovement, |finding| {
            match (finding.kind, finding.change()) {
                (FindingKind::Slower, _) => was_usual(&finding.components[0]),
                (FindingKind::Drift, Some(drift)) => {
                    saved > Micros::ZERO
                        && !tolerance.overall.are_exceeded_by(drift.measure.rebased(saved))
                }
                _ => false,
            }
        });
    }
}

/// Gives each shift its changes, and a finding to the run in which it began. A trend's finding goes to the last run.
pub fn add_findings(
    shifts: &mut [Shift],
    trends: &[Trend],
    runs: &[Timeline],
    columns: &mut [Comparison],
) {
    shifts.sort_by_key(|shift| shift.run);
    for Shift { component, before, run, levels, changes } in shifts {
        *changes = Specs::changes_since(runs, *before, *run, component.as_ref());
        let shift = Finding::of_time(FindingKind::Shift, component.as_ref(), *levels, None);
        columns[*run].findings.extend([shift]);
    }
    for Trend { component, ends, .. } in trends {
        let trend = Finding::of_time(FindingKind::Trend, component.as_ref(), *ends, None);
        columns[runs.len() - 1].findings.extend([trend]);
    }
}
