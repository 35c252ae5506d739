//! One run against its baselines.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::comparison::Comparison;
use super::diagnosis::{self, Diagnosis};
use super::headline::Headline;
use super::rows::{self, Row};
use super::{sources, warnings};
use crate::base::{Both, Error, ErrorKind, limits};
use crate::compare::align::Alignment;
use crate::compare::config::Config;
use crate::compare::decide::Case;
use crate::compare::gate;
use crate::compare::names::Translated;
use crate::compare::tolerance::Tolerance;
use crate::compare::usual::{Quorum, Specs, Usual};
use crate::model::FindingKind::{self};
use crate::model::{Code, Finding, NamePair, Run, SpecChange, Verdict, Warning};
use crate::timeline::{Component, Timeline};

/// A candidate run, judged against one baseline or many.
#[derive(Clone, Debug)]
pub struct Diff {
    pub(crate) baselines: Vec<Timeline>,

    /// How many of the baselines took part.
    pub(crate) voters: usize,

    pub(crate) candidate: Timeline,
    /// How the candidate's names were translated into those of the first baseline.
    pub(crate) names: Vec<NamePair>,
    pub(crate) comparison: Comparison,
    /// Those of the failing components come first, and then those of what they waited for.
    pub(crate) changes: Vec<SpecChange>,
}

impl Diff {
    /// Compares the runs. Fails if there is no baseline, or if they have nothing in common.
    pub fn new(
        baselines: &[Timeline],
        candidate: &Timeline,
        config: &Config,
    ) -> Result<Self, Error> {
        let baselines: Vec<_> = baselines.iter().filter(|run| run.may_be_baseline()).collect();
        if baselines.is_empty() {
            return Err(ErrorKind::Incomparable
                .about(candidate.label(), "there is no baseline to compare it with"));
        }
        let (mut translated, warnings) =
            config.translate(&Vec::from_iter(baselines.iter().copied().chain([candidate])));
        let Translated { timeline: candidate, names } = translated.remove(baselines.len());
        let baselines: Vec<_> = translated.into_iter().map(|baseline| baseline.timeline).collect();
        let changes = Specs::changes_of(&candidate, &baselines);
        let mut diff = Self::before_gate(&baselines, &candidate, &config.tolerance())?;

        diff.comparison.warnings.extend(warnings);
        diff.comparison.use_own_namespaces(&names);
        Ok(Self { names, changes, ..diff }.through_gate(config))
    }

    /// For the first day: nothing is compared, and a run fails only if it failed, is unfinished or is
    /// over a budget.
    pub fn without_baseline(candidate: &Timeline, config: &Config) -> Self {
        let tolerance = config.tolerance();
        let nothing = [Timeline::empty("no baseline")];
        let aligned = Alignment::of(std::slice::from_ref(candidate), None, &tolerance).runs.pop();
        let aligned = aligned.unwrap_or_else(|| candidate.clone());
        let usual = Usual::of(&nothing, Quorum::Baselines, &tolerance);
        let case = Case::new(&usual, &aligned, candidate, &tolerance);
        let mut comparison = Comparison::regardless(&case);
        rows::add_milestones(&case, &mut comparison.rows);
        let message = "there is no baseline to compare with, so only the run's health is judged";
        comparison.warnings = vec![Warning::new(Code::NoBaseline, message)];
        comparison.warnings.extend(warnings::of_run(&aligned));
        Self::of(&[], 0, candidate, comparison).through_gate(config)
    }

    /// The comparison, before the gate has seen it.
    pub(super) fn before_gate(
        baselines: &[Timeline],
        candidate: &Timeline,
        tolerance: &Tolerance,
    ) -> Result<Self, Error> {
        baselines.iter().try_for_each(|baseline| sources::check(baseline, candidate))?;
        let incomparable = |why: String| ErrorKind::Incomparable.about(candidate.label(), why);
        let Alignment { scope, runs, indices, candidate: narrowed } =
            Alignment::of(baselines, Some(candidate), tolerance);
        let (Some(narrowed), 1..) = (narrowed, scope.size()) else {
            let (ours, Run { label, .. }, theirs) =
                (candidate.run.source_names(), &*baselines[0].run, baselines[0].run.source_names());
            return Err(incomparable(format!(
                "nothing to compare with {label}: one is read as {ours} and the other as {theirs}, which \
                 show different things; give the same kind of log for both runs"
            )));
        };
        let usual = Usual::of(&runs, Quorum::Baselines, tolerance);
        let case = Case::new(&usual, &narrowed, candidate, tolerance);
        let mut comparison = Comparison::of(&case)?;
        rows::add_milestones(&case, &mut comparison.rows);

        let typical = &baselines[indices[usual.typical_index]];
        comparison.warnings.extend(warnings::partial_view(Both::new(typical, candidate), &scope));
        comparison.warnings.extend(usual.warnings(tolerance));
        for (_, left_out) in
            baselines.iter().enumerate().filter(|(index, _)| !indices.contains(index))
        {
            let message = "this baseline shows far less than the others do, and is left out";
            comparison
                .warnings
                .push(Warning::new(Code::OddBaseline, message).about(left_out.label()));
        }
        // Whether a silence ends the bootstrap depends on the other runs, so these are the narrowed ones'.
        comparison.warnings.extend(warnings::of_runs(&runs, &narrowed));
        Ok(Self::of(baselines, runs.len(), candidate, comparison))
    }

    fn of(baselines: &[Timeline], voters: usize, run: &Timeline, comparison: Comparison) -> Self {
        let (baselines, candidate) = (baselines.to_vec(), run.clone());
        Self { baselines, voters, candidate, names: Vec::new(), comparison, changes: Vec::new() }
    }

    fn through_gate(mut self, config: &Config) -> Self {
        let (tolerance, comparison) = (config.tolerance(), &mut self.comparison);
        comparison.add_budgets(&self.candidate, &tolerance.budgets);
        let runs = self.baselines.iter().chain([&self.candidate]);
        comparison.warnings.extend(gate::names::unmatched(runs, &tolerance));
        let unused = config.policy().apply([(&*self.candidate.run, &mut comparison.findings)]);
        if self.voters > 0 {
            comparison.warnings.extend(unused);
        }
        diagnosis::relate(&mut self.comparison.findings, &mut self.changes, &self.candidate);
        self
    }

    /// Whether no finding fails the gate.
    pub fn passed(&self) -> bool {
        self.verdict() == Verdict::Pass
    }

    /// Whether the run is broken or lacks something, whatever `fail-on` says. As a baseline, such a run would
    /// excuse the next one like it.
    pub fn is_incomplete(&self) -> bool {
        self.candidate.run.has_broken_off
            || self.findings().iter().any(|finding| finding.proves(&FindingKind::INCOMPLETE))
    }

    /// Adds the candidate to a folder that keeps the newest 500 runs, healthy or not. Returns the new file.
    pub fn add_to_history(&self, folder: impl AsRef<Path>) -> Result<PathBuf, Error> {
        let mut run = self.candidate.clone();
        let faults = self
            .findings()
            .iter()
            .filter(|finding| finding.fails || finding.proves(&FindingKind::INCOMPLETE));
        let kept = Arc::make_mut(&mut run.run);
        kept.faulted_for = faults.map(|finding| finding.kind).collect();
        kept.is_no_baseline =
            !self.passed() || self.is_incomplete() || matches!(self.candidate.touched(), (0, 1..));
        run.add_to(folder.as_ref(), NonZeroUsize::new(limits::HISTORY_RUNS))
    }

    /// Every difference, in deployment order.
    pub fn findings(&self) -> &[Finding] {
        &self.comparison.findings
    }

    /// What a reader should know about the comparison and about each run.
    pub fn warnings(&self) -> &[Warning] {
        &self.comparison.warnings
    }

    /// The warnings that bear on the findings. That the noise is not known matters only if something is late.
    pub fn pertinent_warnings(&self) -> Vec<Warning> {
        let is_about_time = super::wording::summary::is_about_time(self);
        let matters = |warning: &&Warning| warning.code != Code::FewRuns || is_about_time;
        self.warnings().iter().filter(matters).cloned().collect()
    }

    /// The only baseline or the most typical, as it was compared.
    pub(crate) fn typical(&self) -> &Timeline {
        &self.comparison.traced.baseline
    }

    /// A row's component in the baseline and in the candidate, for a chart.
    pub(crate) fn drawn(&self, row: &Row) -> Both<Option<&Component>> {
        let Both { baseline: old, candidate: new } = &self.comparison.traced;
        let now = if row.has_fault {
            self.candidate.schedule().components.get(&row.name)
        } else {
            new.judged(&row.name)
        };
        Both::new(old.judged(&row.name), now)
    }

    pub(crate) fn headline(&self) -> Option<Headline<'_>> {
        Headline::of(self.findings(), &self.comparison.rows)
    }

    /// That of the finding which the verdict leads with.
    pub(crate) fn diagnosis(&self) -> Option<Diagnosis> {
        match self.headline()? {
            Headline::Broken(finding) | Headline::Slower(finding) => Diagnosis::of(finding),
            Headline::Missing { .. } | Headline::Only(_) => None,
        }
    }

    pub(crate) fn verdict(&self) -> Verdict {
        Verdict::of(self.findings())
    }
}
