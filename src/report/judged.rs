//! One run's comparison, as both reports begin with it.

use std::collections::HashMap;

use super::rows::{self, Row};
use super::warnings;
use crate::compare::{self, Comparison, Pair};
use crate::error::{Error, ErrorKind};
use crate::gate;
use crate::model::{
    Budgets, FindingKind, Interval, NamePair, Warning, in_namespace, split_namespace,
};
use crate::timeline::Timeline;

#[derive(Clone, Debug, Default)]
pub struct Judged {
    pub comparison: Comparison,
    pub rows: Vec<Row>,
    pub warnings: Vec<Warning>,
    /// From the run's first judged milestone to its last.
    pub window: Option<Interval>,
}

impl Judged {
    /// Fails if the runs have too little in common. A failure needs no comparison.
    pub fn of(pair: &Pair<'_>) -> Result<Self, Error> {
        let judged = Self::regardless(pair);
        let mut findings = judged.comparison.findings.iter();
        if pair.shares_enough() || findings.any(|f| f.kind == FindingKind::Failed && f.is_proven())
        {
            return Ok(judged);
        }
        let why = format!(
            "nothing to compare with {}: they have fewer than two judged milestones in common; check \
             with `bootdiff timeline` that both logs cover a deployment of the same stack",
            pair.baseline.run.label
        );
        Err(ErrorKind::Incomparable.about(&pair.candidate.run.label, why))
    }

    /// The same without asking whether the runs have anything in common.
    pub fn regardless(pair: &Pair<'_>) -> Self {
        let comparison = compare::compare(pair);
        Self {
            rows: rows::align(pair, &comparison),
            warnings: warnings::of_comparison(pair, &comparison),
            window: pair.candidate.timeline.judged_window(),
            comparison,
        }
    }

    /// What the run lacks is known only by the baseline's name. This puts it in the run's own namespace,
    /// where a reader would look for it.
    pub fn use_own_namespaces(&mut self, names: &[NamePair]) {
        let own: HashMap<&str, &str> =
            names.iter().map(|pair| (&*pair.baseline, &*pair.candidate)).collect();
        let absences = self
            .comparison
            .findings
            .iter_mut()
            .filter(|own| matches!(own.kind, FindingKind::Missing | FindingKind::NotReached));
        for milestone in absences.flat_map(|finding| &mut finding.milestones) {
            let (namespace, name) = split_namespace(milestone);
            if let Some(namespace) = namespace.and_then(|namespace| own.get(namespace)) {
                *milestone = in_namespace(namespace, name);
            }
        }
    }

    /// Holds the `whole` run, with all of its sources, to the budgets.
    pub fn add_budgets(&mut self, whole: &Timeline, budgets: &Budgets) {
        // Alone, a run may seem to end at a long stall that the comparison has seen it get past.
        self.window = self.window.into_iter().chain(whole.judged_window()).reduce(Interval::hull);
        self.comparison.findings.extend(gate::budget::judge(whole, self.window, budgets));
        rows::sort(&mut self.comparison, &self.rows);
    }
}
