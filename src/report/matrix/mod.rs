//! Many runs side by side.

pub mod courses;
mod fleet;
pub mod grid;
pub mod history;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use self::courses::{Shift, Trend};
use self::fleet::Oddity;
use self::grid::MatrixRow;
use self::history::{Flaky, Lifespans};
use super::comparison::Comparison;
use super::{Diff, sources, warnings};
use crate::base::{Both, Error, ErrorKind, Measure, Text};
use crate::compare::align::Alignment;
use crate::compare::config::Config;
use crate::compare::decide::Case;
use crate::compare::gate;
use crate::compare::tolerance::Tolerance;
use crate::compare::usual::{Quorum, Usual};
use crate::model::{Code, Company, Finding, FindingKind, NamePair, Run, Verdict, Warning};
use crate::timeline::Timeline;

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

impl Matrix {
    /// The name of the row for the whole run. No guessed component has parentheses in its name.
    pub(crate) const WHOLE_RUN: &str = "(whole run)";

    /// Judges each run against what is usual among all. Fails if there are fewer than two.
    pub fn new(runs: &[Timeline], config: &Config) -> Result<Self, Error> {
        if runs.len() < 2 {
            let why = "it needs at least two runs, and was given only one; wait for a history's second run, list \
                       a folder's files as in DIR/* if they are separate runs, or use `bootdiff timeline`";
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
            courses::find(&usual, &aligned.indices, tolerance)
        };
        if company == Company::History {
            courses::doubt_before_improvements(&shifts, tolerance, &mut columns);
        }
        courses::add_findings(&mut shifts, &trends, runs, &mut columns);
        let unused = config.policy().apply(
            runs.iter().zip(&mut columns).map(|(run, column)| (&*run.run, &mut column.findings)),
        );

        let mut warnings = if reference.is_none() { usual.warnings(tolerance) } else { Vec::new() };
        warnings.extend(columns.iter().flat_map(|column| &column.warnings).cloned());
        warnings.extend(of_names);
        let mut seen = HashSet::new();
        warnings.retain(|warning| seen.insert(warning.message.clone()));
        warnings.extend(gate::names::unmatched(runs.iter().chain(reference), tolerance));
        warnings.extend(unused);
        let run = |((timeline, column), names): ((&Timeline, Comparison), _)| MatrixRun {
            run: timeline.run.clone(),
            names,
            findings: column.findings.to_vec(),
        };
        let (rows, total) = (grid::rows(&usual, &columns), grid::total(&columns));
        let judged: Vec<_> = runs.iter().zip(columns).zip(names.iter().cloned()).map(run).collect();
        let lives = lifespans.into_iter().flat_map(|lifespans| lifespans.components);
        Self {
            company,
            growth: if company == Company::History { history::growth(runs, &total) } else { None },
            lifespans: lives
                .filter(|(_, life)| life.len() < runs.len())
                .map(|(name, life)| (name.clone(), life))
                .collect(),
            flaky: if is_fleet { Vec::new() } else { history::flaky(&judged, runs, &rows) },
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

    /// Adds a warning for each run that was meant to be part of the matrix and could not be read.
    pub fn note_unread(&mut self, errors: &[Error]) {
        let warning =
            |error| Warning::new(Code::UnreadableFile, format!("{error}. It is left out"));
        self.warnings.splice(..0, errors.iter().map(warning));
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
    column.warnings.extend(warnings::partial_view(Both::new(usual.typical, whole), &aligned.scope));
    column.warnings.extend(warnings::of_run(run));
    Ok(column)
}

/// One such run must not keep the others from being compared, and must not pass either.
fn incomparable(why: Error) -> Comparison {
    let findings = vec![Finding::new(FindingKind::NotSeen, Vec::new(), None)].into();
    let warnings = vec![Warning::new(Code::PartialView, why.to_string())];
    Comparison { findings, warnings, ..Comparison::default() }
}
