//! Many runs side by side.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::comparison::Comparison;
use super::fleet::{self, Oddity};
use super::history::{self, Flaky, Lifespans};
use super::{Diff, sources, warnings};
use crate::align::Alignment;
use crate::catalogue::KUBERNETES;
use crate::config::Config;
use crate::decide::Case;
use crate::error::{Error, ErrorKind};
use crate::gate;
use crate::model::{
    Code, Company, Finding, FindingKind, Measure, Micros, NamePair, Run, Sides, SpecChange, Spread,
    Text, Tolerance, Verdict, Warning,
};
use crate::timeline::Timeline;
use crate::usual::series::{self, Course, Criteria};
use crate::usual::{Quorum, Specs, Usual, noise};

/// A set of runs, each judged against the whole set or against a reference.
#[derive(Clone, Debug)]
pub struct Matrix {
    pub(crate) runs: Vec<MatrixRun>,
    pub(crate) reference: Option<Arc<Run>>,
    pub(crate) typical: Timeline,
    /// In deployment order.
    pub(crate) rows: Vec<MatrixRow>,
    /// From each run's first judged milestone to its last.
    pub(crate) total: MatrixRow,
    pub(crate) shifts: Vec<Shift>,
    pub(crate) trends: Vec<Trend>,
    pub(crate) company: Company,
    /// In a history: the index of its first healthy run, and the whole run's length then and now.
    pub(crate) growth: Option<(usize, Measure)>,
    /// In a history: the components that were not there throughout, each with the runs in which it was.
    pub(crate) lifespans: Vec<(Text, Range<usize>)>,
    pub(crate) flaky: Vec<Flaky>,
    pub(crate) oddities: Vec<Oddity>,
    pub(crate) warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub struct MatrixRun {
    pub run: Arc<Run>,
    /// How its names were translated into those of the reference or the first run.
    pub names: Vec<NamePair>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug)]
pub struct MatrixRow {
    pub name: Text,
    pub usual: Option<Spread>,
    /// The runs that have the component or lack it to a finding, by index. A component of one run
    /// in a thousand must not cost a thousand cells.
    pub cells: IndexMap<usize, Cell>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    pub is_present: bool,
    pub duration: Option<Micros>,
    /// The gravest proven finding about it, and whether that fails.
    pub finding: Option<(FindingKind, bool)>,
}

/// A time that changed for good. Without a component, it is the whole run's.
#[derive(Clone, Debug)]
pub struct Shift {
    pub component: Option<Text>,
    /// The index of the first run on the new level.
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

impl MatrixRow {
    pub fn cell(&self, run: usize) -> Cell {
        self.cells.get(&run).copied().unwrap_or_default()
    }
}

impl Matrix {
    /// The name of the row for the whole run. No guessed component has parentheses in its name.
    pub(crate) const WHOLE_RUN: &str = "(whole run)";

    /// Judges each run against what is usual among all. Fails if there are fewer than two.
    pub fn new(runs: &[Timeline], config: &Config) -> Result<Self, Error> {
        if runs.len() < 2 {
            let why = "it needs at least two runs, and was given only one; if a folder's files are \
                       separate runs, list them as in DIR/*, or use `bootdiff timeline` for a single run";
            return Err(ErrorKind::Incomparable.about("matrix", why));
        }
        Ok(Self::of(runs, None, config))
    }

    /// Judges each run against one that is known to be good. Fails if there is no run.
    pub fn against(
        reference: &Timeline,
        runs: &[Timeline],
        config: &Config,
    ) -> Result<Self, Error> {
        if runs.is_empty() {
            return Err(
                ErrorKind::Incomparable.about("matrix", "it needs a run besides the reference")
            );
        }
        Ok(Self::of(runs, Some(reference), config))
    }

    fn of(runs: &[Timeline], reference: Option<&Timeline>, config: &Config) -> Self {
        let tolerance = &config.tolerance();
        let (translated, of_names) =
            config.translate(&Vec::from_iter(reference.into_iter().chain(runs)));
        let (all, names): (Vec<_>, Vec<_>) =
            translated.into_iter().map(|run| (run.timeline, run.names)).unzip();
        let (reference, runs) = all.split_at(usize::from(reference.is_some()));
        let (names, reference) = (&names[reference.len()..], reference.first());
        let aligned = Alignment::of(runs, None, tolerance);
        let usual = Usual::of(&aligned.runs, Quorum::Peers, tolerance);
        let typical = &runs[aligned.indices[usual.typical_index]];
        let company = Some(runs[0].run.company)
            .filter(|first| runs.iter().all(|run| run.run.company == *first));
        let is_fleet = runs.iter().any(|run| run.run.company == Company::Fleet);
        let company = company.unwrap_or(if is_fleet { Company::Fleet } else { Company::None });
        let lifespans =
            (company == Company::History && reference.is_none()).then(|| Lifespans::of(runs));
        let judge = |(index, run): (usize, &Timeline)| {
            let compared = match (reference, aligned.indices.binary_search(&index)) {
                (None, Ok(position)) => among_peers(&usual, &aligned, position, run, tolerance),
                // A run of another sort can only be held against the typical one alone.
                _ => Diff::before_gate(
                    std::slice::from_ref(reference.unwrap_or(typical)),
                    run,
                    tolerance,
                )
                .map(|diff| diff.comparison),
            };
            let mut column = compared.unwrap_or_else(incomparable);
            if let Some(lifespans) = &lifespans {
                lifespans.excuse(&mut column.findings, index);
            }
            column.use_own_namespaces(&names[index]);
            column.add_budgets(run, &tolerance.budgets);
            // A matrix shows none of this, and may have a thousand runs.
            column.traced = Default::default();
            for row in &mut column.rows {
                row.milestones = Vec::new();
            }
            column
        };
        let mut columns: Vec<_> = runs.par_iter().enumerate().map(judge).collect();

        let (mut shifts, trends) = if is_fleet {
            Default::default()
        } else {
            courses(&usual, &aligned.indices, tolerance)
        };
        shifts.sort_by_key(|shift| shift.run);
        for Shift { component, run, levels, changes } in &mut shifts {
            if levels.delta < Micros::ZERO && company == Company::History {
                // The runs before an improvement were as fast as could be expected then.
                let is_outdated = |finding: &Finding| {
                    finding.kind == FindingKind::Drift
                        || (finding.kind == FindingKind::Slower
                            && finding.components == component.as_slice())
                };
                for column in &mut columns[..*run] {
                    column.findings.retain(|finding| !is_outdated(finding));
                }
            }
            *changes = Specs::changes_of(&runs[*run], &runs[run.saturating_sub(3)..*run]);
            changes.retain(|change| {
                component.as_ref().is_none_or(|name| {
                    *name == change.component || &*change.component == KUBERNETES
                })
            });
            columns[*run].findings.push(Finding::of_time(
                FindingKind::Shift,
                component.as_ref(),
                *levels,
                None,
            ));
        }
        for Trend { component, ends, .. } in &trends {
            columns[runs.len() - 1].findings.push(Finding::of_time(
                FindingKind::Trend,
                component.as_ref(),
                *ends,
                None,
            ));
        }
        let unused =
            config.policy().apply(columns.iter_mut().flat_map(|column| &mut column.findings));

        let mut warnings = if reference.is_none() { usual.warnings(tolerance) } else { Vec::new() };
        warnings.extend(columns.iter().flat_map(|column| &column.warnings).cloned());
        warnings.extend(of_names);
        let mut seen = HashSet::new();
        warnings.retain(|warning| seen.insert(warning.message.clone()));
        warnings.extend(
            gate::names::unmatched(runs.iter().chain(reference), tolerance)
                .into_iter()
                .chain(unused),
        );
        let run = |((timeline, column), names): ((&Timeline, Comparison), _)| MatrixRun {
            run: timeline.run.clone(),
            names,
            findings: column.findings,
        };
        let (rows, total) = (rows(&usual, &columns), total(&columns));
        let judged: Vec<_> = runs.iter().zip(columns).zip(names.iter().cloned()).map(run).collect();
        let lives = lifespans.into_iter().flat_map(|lifespans| lifespans.components);
        Self {
            company,
            growth: history::growth(runs, &total).filter(|_| company == Company::History),
            lifespans: lives
                .filter(|(_, life)| life.len() < runs.len())
                .map(|(name, life)| (name.clone(), life))
                .collect(),
            flaky: if is_fleet { Vec::new() } else { history::flaky(&judged, &rows) },
            oddities: if company == Company::History || runs.len() < 3 {
                Vec::new()
            } else {
                fleet::oddities(runs, &rows)
            },
            rows,
            total,
            runs: judged,
            reference: reference.map(|reference| reference.run.clone()),
            typical: usual.typical.clone(),
            shifts,
            trends,
            warnings,
        }
    }

    /// Whether no finding of any run fails the gate.
    pub fn passed(&self) -> bool {
        self.verdict() == Verdict::Pass
    }

    /// Each run's label and findings, in the order given.
    pub fn runs(&self) -> impl Iterator<Item = (&str, &[Finding])> {
        self.runs.iter().map(|run| (&*run.run.label, &run.findings[..]))
    }

    /// What a reader should know about the set and about each run.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(crate) fn verdict(&self) -> Verdict {
        Verdict::of(self.findings())
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.runs.iter().flat_map(|run| &run.findings)
    }

    /// The components, and then the whole run.
    pub(crate) fn all_rows(&self) -> impl Iterator<Item = &MatrixRow> + Clone {
        self.rows.iter().chain([&self.total])
    }
}

fn among_peers(
    usual: &Usual<'_>,
    aligned: &Alignment,
    position: usize,
    whole: &Timeline,
    tolerance: &Tolerance,
) -> Result<Comparison, Error> {
    let run = &aligned.runs[position];
    sources::check(usual.typical, run)?;
    let mut column = Comparison::of(&Case::new(usual, run, whole, tolerance))?;
    column.warnings.extend(warnings::partial_view([usual.typical, whole], &aligned.scope));
    column.warnings.extend(warnings::of_run(run));
    Ok(column)
}

/// One such run must not keep the others from being compared, and must not pass either.
fn incomparable(why: Error) -> Comparison {
    let findings = vec![Finding::new(FindingKind::NotSeen, Vec::new(), None)];
    Comparison {
        findings,
        warnings: vec![Warning::new(Code::PartialView, why.to_string())],
        ..Comparison::default()
    }
}

/// `indices` are those of the usual runs among all.
fn courses(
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

/// The gravest of the proven findings.
fn mark<'a>(findings: impl Iterator<Item = &'a Finding>) -> Option<(FindingKind, bool)> {
    findings
        .filter(|finding| finding.is_proven())
        .min_by_key(|finding| finding.gravity())
        .map(|finding| (finding.kind, finding.fails))
}

fn rows(usual: &Usual<'_>, columns: &[Comparison]) -> Vec<MatrixRow> {
    let mut rows: IndexMap<&Text, ((usize, bool), MatrixRow)> = IndexMap::new();
    for (index, column) in columns.iter().enumerate() {
        let mut findings: HashMap<&Text, Vec<&Finding>> = HashMap::new();
        for finding in &column.findings {
            for name in &finding.components {
                findings.entry(name).or_default().push(finding);
            }
        }
        // Where a run stopped is marked as a failure, and only what follows as absent.
        let stop =
            column.findings.iter().find_map(|finding| Some((finding.culprit()?.0, finding.fails)));
        // A component that most runs lack stands after the one that it first followed.
        let mut after = 0;
        for row in &column.rows {
            let place = usual.typical.schedule().components.get_index_of(&row.name);
            after = place.unwrap_or(after);
            let blank = || {
                let usual = usual.times.spread(&row.name);
                (
                    (after, place.is_none()),
                    MatrixRow { name: row.name.clone(), usual, cells: IndexMap::new() },
                )
            };
            let cell = Cell {
                is_present: row.sides != Sides::Baseline,
                duration: row.times[1].filter(|_| !row.is_partial || row.delta.is_none()),
                finding: match stop.filter(|(name, _)| **name == row.name) {
                    Some((_, fails)) => Some((FindingKind::Failed, fails)),
                    None => mark(findings.remove(&row.name).into_iter().flatten()),
                },
            };
            rows.entry(&row.name).or_insert_with(blank).1.cells.insert(index, cell);
        }
    }
    rows.sort_by_key(|_, (place, _)| *place);
    rows.into_values().map(|(_, row)| row).collect()
}

fn total(columns: &[Comparison]) -> MatrixRow {
    let cell = |column: &Comparison| Cell {
        is_present: true,
        duration: column.window.map(|window| window.length()),
        finding: mark(column.findings.iter().filter(|finding| finding.components.is_empty())),
    };
    let cells: IndexMap<_, _> = columns.iter().map(cell).enumerate().collect();
    let lengths: Vec<_> = cells.values().filter_map(|cell| cell.duration).collect();
    let usual = Some(noise::spread(&lengths)).filter(|spread| spread.runs > 0);
    MatrixRow { name: Matrix::WHOLE_RUN.into(), usual, cells }
}
