//! One run against its baselines.

use super::headline::Headline;
use super::judged::Judged;
use super::rows;
use super::{sources, warnings};
use crate::baseline::{Quorum, Usual};
use crate::compare::Pair;
use crate::config::Config;
use crate::error::{Error, ErrorKind};
use crate::gate;
use crate::model::{Code, Finding, FindingKind, NamePair, Run, Sides, Tolerance, Verdict, Warning};
use crate::names::Translated;
use crate::timeline::{Panel, Scope, Timeline};

/// A candidate run, judged against one baseline or many.
#[derive(Clone, Debug)]
pub struct Diff {
    pub(crate) baselines: Vec<Timeline>,
    /// The only baseline or the most typical, and the candidate, as they were compared.
    pub(crate) compared: [Timeline; 2],
    /// How many of the baselines took part.
    pub(crate) voters: usize,

    pub(crate) candidate: Timeline,
    /// How the candidate's names were translated into those of the first baseline.
    pub(crate) names: Vec<NamePair>,
    pub(crate) judged: Judged,
}

impl Diff {
    /// Compares the runs. Fails if there is no baseline, or if they have nothing in common.
    pub fn new(
        baselines: &[Timeline],
        candidate: &Timeline,
        config: &Config,
    ) -> Result<Self, Error> {
        if baselines.is_empty() {
            return Err(ErrorKind::Incomparable
                .about(candidate.label(), "there is no baseline to compare it with"));
        }
        let (mut translated, warnings) =
            config.translate(&Vec::from_iter(baselines.iter().chain([candidate])));
        let Translated { timeline: candidate, names } = translated.remove(baselines.len());
        let baselines: Vec<_> = translated.into_iter().map(|own| own.timeline).collect();
        let mut diff = Self::before_gate(&baselines, &candidate, &config.tolerance())?;
        diff.judged.warnings.extend(warnings);
        diff.judged.use_own_namespaces(&names);
        Ok(Self { names, ..diff }.through_gate(config))
    }

    /// For the first day: nothing is compared, and a run fails only if it failed, is unfinished or is
    /// over a budget.
    pub fn without_baseline(candidate: &Timeline, config: &Config) -> Self {
        let tolerance = config.tolerance();
        let nothing = [Timeline::empty("no baseline")];
        let own = candidate.narrowed(&Scope::of(candidate), &tolerance, |_| false);
        let usual = Usual::of(&nothing, Quorum::Baselines, &tolerance);
        let pair = Pair::new(&usual, &own, &tolerance);
        let mut judged = Judged::regardless(&pair);
        rows::open(&pair, &judged.comparison.traced, &mut judged.rows);
        judged.comparison.findings.retain(|f| {
            matches!(f.kind, FindingKind::Failed | FindingKind::NotReached | FindingKind::Unchecked)
        });
        judged.warnings = vec![Warning::new(
            Code::NoBaseline,
            "there is no baseline to compare with, so only the run's health is judged",
        )];
        judged.warnings.extend(warnings::of_run(&own));
        let ([nothing], candidate) = (nothing, candidate.clone());
        Self {
            baselines: Vec::new(),
            compared: [nothing, own],
            voters: 0,
            names: Vec::new(),
            candidate,
            judged,
        }
        .through_gate(config)
    }

    /// The comparison, before the gate has seen it.
    pub(super) fn before_gate(
        baselines: &[Timeline],
        candidate: &Timeline,
        tolerance: &Tolerance,
    ) -> Result<Self, Error> {
        baselines.iter().try_for_each(|baseline| sources::check(baseline, candidate))?;
        let incomparable = |why: String| ErrorKind::Incomparable.about(candidate.label(), why);
        let Panel { scope, runs, indices, candidate: narrowed } =
            Panel::of(baselines, Some(candidate), tolerance);
        let Some(narrowed) = narrowed.filter(|_| scope.size() > 0) else {
            let (own, Run { label, .. }, theirs) =
                (candidate.run.source_names(), &*baselines[0].run, baselines[0].run.source_names());
            return Err(incomparable(format!(
                "nothing to compare with {label}: one is read as {own} and the other as {theirs}, which \
                 show different things; give the same kind of log for both runs"
            )));
        };
        let usual = Usual::of(&runs, Quorum::Baselines, tolerance);
        let pair = Pair::new(&usual, &narrowed, tolerance);
        let mut judged = Judged::of(&pair)?;
        rows::open(&pair, &judged.comparison.traced, &mut judged.rows);

        let typical = &baselines
            [indices[runs.iter().position(|run| std::ptr::eq(run, usual.typical)).unwrap_or(0)]];
        judged.warnings.extend(warnings::partial_view([typical, candidate], &scope));
        judged.warnings.extend(usual.warnings.iter().cloned());
        for (_, left_out) in
            baselines.iter().enumerate().filter(|(index, _)| !indices.contains(index))
        {
            let message = "this baseline shows far less than the others do, and is left out";
            judged.warnings.push(Warning::new(Code::OddBaseline, message).about(left_out.label()));
        }
        // Whether a silence ends the bootstrap depends on the other runs, so these are the narrowed ones'.
        judged.warnings.extend(runs.iter().chain([&narrowed]).flat_map(warnings::of_run));
        Ok(Self {
            baselines: baselines.to_vec(),
            voters: runs.len(),
            names: Vec::new(),
            compared: [usual.typical.clone(), narrowed.clone()],
            candidate: candidate.clone(),
            judged,
        })
    }

    fn through_gate(mut self, config: &Config) -> Self {
        let (tolerance, judged) = (config.tolerance(), &mut self.judged);
        judged.add_budgets(&self.candidate, &tolerance.budgets);
        judged.warnings.extend(gate::names::unmatched(
            self.baselines.iter().chain([&self.candidate]),
            &tolerance,
        ));
        let unused = config.policy().apply(&mut judged.comparison.findings);
        judged.warnings.extend(unused.into_iter().filter(|_| self.voters > 0));
        self
    }

    /// Whether no finding fails the gate.
    pub fn passed(&self) -> bool {
        self.verdict() == Verdict::Pass
    }

    /// Every difference, in deployment order.
    pub fn findings(&self) -> &[Finding] {
        &self.judged.comparison.findings
    }

    /// What a reader should know about the comparison and about each run.
    pub fn warnings(&self) -> &[Warning] {
        &self.judged.warnings
    }

    pub(crate) fn headline(&self) -> Option<Headline<'_>> {
        Headline::of(
            self.findings(),
            self.judged.rows.iter().filter(|row| row.sides != Sides::Candidate).count(),
        )
    }

    pub(crate) fn verdict(&self) -> Verdict {
        Verdict::of(self.findings())
    }
}
