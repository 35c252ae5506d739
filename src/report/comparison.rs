//! One run's comparison, as both reports begin with it: decided first, and explained afterwards.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::rows::{self, Row};
use super::warnings;
use crate::base::{Both, Error, ErrorKind, Interval, Text};
use crate::compare::decide::{self, Case, Findings, Ledger};
use crate::compare::explain::explain;
use crate::compare::gate;
use crate::compare::tolerance::Budgets;
use crate::compare::usual::Yardstick;
use crate::model::{
    Finding, FindingKind, NamePair, Untimed, Warning, in_namespace, split_namespace,
};
use crate::timeline::Timeline;

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub findings: Findings,
    pub rows: Vec<Row>,
    /// The components whose time could not be compared, or only in part, by the reason.
    pub untimed: IndexMap<Untimed, Vec<Text>>,
    pub yardstick: Option<Yardstick>,
    pub ledger: Ledger,
    /// The typical baseline and the candidate as they were compared, with the waits that were observed.
    pub traced: Both<Timeline>,
    pub warnings: Vec<Warning>,
    /// From the run's first judged milestone to its last.
    pub window: Option<Interval>,
}

impl Comparison {
    /// Fails if the runs have too little in common. A failure needs no comparison.
    pub fn of(case: &Case<'_>) -> Result<Self, Error> {
        let comparison = Self::regardless(case);
        let has_failed = |finding: &Finding| finding.proves(&[FindingKind::Failed]);
        if case.shares_enough() || comparison.findings.iter().any(has_failed) {
            return Ok(comparison);
        }
        let why = format!(
            "nothing to compare with {}: they have fewer than two judged milestones in common; check \
             with `bootdiff timeline` that both logs cover a deployment of the same stack",
            case.pair.baseline.run.label
        );
        Err(ErrorKind::Incomparable.about(&case.pair.candidate.run.label, why))
    }

    /// The same without asking whether the runs have anything in common.
    pub fn regardless(case: &Case<'_>) -> Self {
        let (mut findings, timing) = decide::decide(case);
        let (traced, ledger) = explain(case, &timing, &mut findings);
        findings.extend(decide::drift(case, &timing, &ledger, &findings));
        let untimed = timing.untimed();
        Self {
            rows: rows::align(case, &timing, &findings),
            warnings: warnings::of_comparison(&case.pair, &findings, &untimed),
            window: case.pair.candidate.timeline.judged_window(),
            yardstick: timing.yardstick(),
            findings,
            untimed,
            ledger,
            traced,
        }
    }

    /// What the run lacks is known only by the baseline's name. This puts it in the run's own namespace,
    /// where a reader would look for it.
    pub fn use_own_namespaces(&mut self, names: &[NamePair]) {
        let namespaces: HashMap<&str, &str> =
            names.iter().map(|pair| (&*pair.baseline, &*pair.candidate)).collect();
        self.findings.describe(|finding| {
            if !matches!(finding.kind, FindingKind::Missing | FindingKind::NotReached) {
                return;
            }
            for milestone in &mut finding.milestones {
                let (namespace, name) = split_namespace(milestone);
                if let Some(namespace) = namespace.and_then(|namespace| namespaces.get(namespace)) {
                    *milestone = in_namespace(namespace, name);
                }
            }
        });
    }

    /// Holds the `whole` run, with all of its sources, to the budgets. Then puts the findings and the
    /// ledger in the order of the rows.
    pub fn add_budgets(&mut self, whole: &Timeline, budgets: &Budgets) {
        // Alone, a run may seem to end at a long stall that the comparison has seen it get past.
        self.window = self.window.into_iter().chain(whole.judged_window()).reduce(Interval::hull);
        self.findings.extend(gate::budget::judge(whole, self.window, budgets));

        let positions: HashMap<_, usize> = self.rows.iter().map(|row| &row.name).zip(0..).collect();
        let position = |name: Option<&Text>| {
            name.and_then(|name| positions.get(name)).copied().unwrap_or(usize::MAX)
        };
        self.findings.sort_by_key(|finding| position(finding.components.first()));
        self.ledger.rows.sort_by_cached_key(|name, _| position(Some(name)));
    }
}
