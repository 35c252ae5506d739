//! One run against its baselines.

use super::labelled_warnings;
use crate::compare::{Comparison, Finding};
use crate::config::Config;
use crate::error::Error;
use crate::fleet;
use crate::gate::Verdict;
use crate::timeline::Timeline;
use crate::warning::Warning;

/// A candidate run, judged against one baseline or many.
#[derive(Clone, Debug)]
pub struct Diff {
    pub(crate) baselines: Vec<Timeline>,
    /// The only baseline, or the consensus of all.
    pub(crate) reference: Timeline,
    pub(crate) candidate: Timeline,
    pub(crate) comparison: Comparison,
}

impl Diff {
    /// Compares the runs. Fails if there is no baseline, or if they have nothing in common.
    pub fn new(
        baselines: &[Timeline],
        candidate: &Timeline,
        config: &Config,
    ) -> Result<Self, Error> {
        if baselines.is_empty() {
            return Err(Error::new(candidate.label(), "there is no baseline to compare it with"));
        }
        let (reference, mut comparison) =
            fleet::against_baselines(baselines, candidate, &config.tolerance())?;
        comparison.warnings.extend(baselines.iter().chain([candidate]).flat_map(labelled_warnings));
        comparison.warnings.extend(config.policy().apply(&mut comparison.findings));
        Ok(Self {
            baselines: baselines.to_vec(),
            reference,
            candidate: candidate.clone(),
            comparison,
        })
    }

    /// Whether no finding fails the gate.
    pub fn passed(&self) -> bool {
        self.verdict() == Verdict::Pass
    }

    /// Every difference, in deployment order.
    pub fn findings(&self) -> &[Finding] {
        &self.comparison.findings
    }

    /// The doubts about the comparison and about each run.
    pub fn warnings(&self) -> &[Warning] {
        &self.comparison.warnings
    }

    pub(crate) fn verdict(&self) -> Verdict {
        Verdict::of(self.findings())
    }
}
