//! Many runs side by side.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::labelled_warnings;
use crate::compare::{Comparison, Finding, FindingKind, Sides, Usual};
use crate::config::Config;
use crate::error::Error;
use crate::fleet::{self, Shift, Survey};
use crate::gate::Verdict;
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::{Run, Timeline};
use crate::warning::{Code, Warning};

/// A set of runs, each judged against the whole set.
#[derive(Clone, Debug)]
pub struct Matrix {
    pub(crate) runs: Vec<MatrixRun>,
    pub(crate) consensus: Timeline,
    /// In deployment order.
    pub(crate) rows: Vec<MatrixRow>,
    pub(crate) shifts: Vec<Shift>,
    pub(crate) warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub struct MatrixRun {
    pub run: Run,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug)]
pub struct MatrixRow {
    pub name: Text,
    pub usual: Option<Usual>,
    /// The runs that have the component or lack it to a finding, by index. A component of one run
    /// in a thousand must not cost a thousand cells.
    pub cells: IndexMap<usize, Cell>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    pub is_present: bool,
    pub duration: Option<Micros>,
    /// The gravest finding about it, and whether that fails.
    pub finding: Option<(FindingKind, bool)>,
}

impl MatrixRow {
    pub fn cell(&self, run: usize) -> Cell {
        self.cells.get(&run).copied().unwrap_or_default()
    }
}

impl Matrix {
    /// Compares the runs. Fails if there are fewer than two, or if one has nothing in common with
    /// the rest.
    pub fn new(runs: &[Timeline], config: &Config) -> Result<Self, Error> {
        if runs.len() < 2 {
            return Err(Error::new(
                "matrix",
                "it needs at least two runs; for one, use `bootdiff timeline`",
            ));
        }
        let Survey { consensus, mut comparisons, shifts, mut warnings } =
            fleet::against_each_other(runs, &config.tolerance())?;
        let unused = config.policy().apply(comparisons.iter_mut().flat_map(|c| &mut c.findings));
        for (timeline, comparison) in runs.iter().zip(&comparisons) {
            warnings.extend(comparison.warnings.iter().map(|warning| match warning.code {
                Code::Parallel => warning.about(timeline.label()),
                _ => warning.clone(),
            }));
            warnings.extend(labelled_warnings(timeline));
        }
        let mut seen = HashSet::new();
        warnings.retain(|warning| seen.insert(warning.message.clone()));
        warnings.extend(unused);
        let rows = rows(&consensus, runs, &comparisons);
        let run = |(timeline, comparison): (&Timeline, Comparison)| MatrixRun {
            run: Run { evidence: Vec::new(), ..timeline.run.clone() },
            findings: comparison.findings,
        };
        Ok(Self {
            runs: runs.iter().zip(comparisons).map(run).collect(),
            consensus,
            rows,
            shifts,
            warnings,
        })
    }

    /// Whether no finding of any run fails the gate.
    pub fn passed(&self) -> bool {
        self.verdict() == Verdict::Pass
    }

    /// Each run's label and findings, in the order given.
    pub fn runs(&self) -> impl Iterator<Item = (&str, &[Finding])> {
        self.runs.iter().map(|run| (&*run.run.label, &run.findings[..]))
    }

    /// The doubts about the set and about each run.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(crate) fn verdict(&self) -> Verdict {
        Verdict::of(self.findings())
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.runs.iter().flat_map(|run| &run.findings)
    }
}

fn rows(consensus: &Timeline, runs: &[Timeline], comparisons: &[Comparison]) -> Vec<MatrixRow> {
    let expected: HashMap<_, _> =
        consensus.components.iter().enumerate().map(|(at, c)| (&c.name, at)).collect();
    let mut rows: IndexMap<&Text, ((usize, bool), MatrixRow)> = IndexMap::new();
    for (index, (timeline, comparison)) in runs.iter().zip(comparisons).enumerate() {
        let own: HashMap<_, _> =
            timeline.components.iter().map(|c| (&c.name, c.duration)).collect();
        // A component that most runs lack stands after the one that it first followed.
        let mut after = 0;
        for row in &comparison.rows {
            let place = expected.get(&row.name).copied();
            after = place.unwrap_or(after);
            let blank =
                || MatrixRow { name: row.name.clone(), usual: None, cells: IndexMap::new() };
            let (_, known) =
                rows.entry(&row.name).or_insert_with(|| ((after, place.is_none()), blank()));
            let duration = own.get(&row.name).copied().flatten();
            let is_present = row.sides != Sides::Baseline;
            known.cells.insert(index, Cell { is_present, duration, finding: None });
            known.usual = known.usual.or(row.spread.filter(|_| !row.partial));
        }
        let mut findings: Vec<_> = comparison.findings.iter().collect();
        findings.sort_by_key(|finding| (!finding.fails, finding.kind));
        for finding in findings {
            for name in finding.subjects() {
                if let Some(cell) =
                    rows.get_mut(name).and_then(|(_, row)| row.cells.get_mut(&index))
                {
                    cell.finding.get_or_insert((finding.kind, finding.fails));
                }
            }
        }
    }
    rows.sort_by_key(|_, (place, _)| *place);
    rows.into_values().map(|(_, row)| row).collect()
}
