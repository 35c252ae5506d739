//! A run and what is usual, to findings.
//!
//! `pair` matches the milestones, and `timing` reads each component's time in both runs. `ending`,
//! `presence`, `order`, `change` and `drift` each find one sort of difference, and ask `doubt` how
//! far it holds. `parts` and `cause` explain a slowdown. Nothing here decides the verdict.

mod cause;
mod change;
mod doubt;
mod drift;
mod ending;
mod ledger;
mod order;
mod pair;
mod parts;
mod presence;
mod sight;
mod timing;
mod unchecked;

use indexmap::IndexMap;

pub use self::ledger::Ledger;
pub use self::pair::{Pair, Side};
use self::{parts::Parts, timing::Timing};
use crate::baseline::Scatter;
use crate::model::{Doubt, Finding, Text};

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub findings: Vec<Finding>,
    pub is_parallel: bool,
    pub timings: IndexMap<Text, Timing>,
    /// The components whose time could not be compared, or only in part, by the reason.
    pub unjudged: IndexMap<Doubt, Vec<Text>>,
    pub scatter: Option<Scatter>,
    pub ledger: Ledger,
}

pub fn compare(pair: &Pair<'_>) -> Comparison {
    let mut findings = ending::failures(pair);
    let proven = findings.iter().filter(|failure| failure.is_proven());
    let failed: Vec<_> = proven.map(|failure| failure.components[0].clone()).collect();
    findings.extend(presence::judge(pair, &failed));
    findings.extend(ending::open_end(pair, &findings));
    let (moves, is_parallel) = order::judge(pair);
    findings.extend(moves);

    let ledger = ledger::split(pair);
    let mut comparison = Comparison { findings, is_parallel, ledger, ..Comparison::default() };
    timing::read_all(pair, &failed, &mut comparison);
    let parts = Parts::of(pair);
    comparison.scatter = change::scatter(pair, &comparison, &parts);
    let changes = change::find(pair, &comparison, &parts);
    comparison.findings.extend(change::findings(pair, &comparison, &changes, &parts, &failed));
    comparison.findings.extend(drift::judge(pair, &comparison, &changes, &parts));
    comparison.findings.extend(unchecked::find(pair, &comparison.findings));
    comparison
}
