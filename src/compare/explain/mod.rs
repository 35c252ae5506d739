//! Says why a run has its findings, and who is to blame.
//!
//! Explaining can describe a finding, move it to its cause, or merge it into the cause's finding. The type
//! [`Findings`] allows nothing else. So an explanation lets a failing run pass in one case only: the cause is a
//! component whose delay or failure the configuration accepts.
//!
//! `waiting` finds the waits that only two runs can show. `slowdowns` and `failures` follow the graph of
//! waits to each cause, `growth` says where the time went and `stop` where a run ended. `context` adds what the
//! logs said meanwhile.

mod context;
mod failures;
mod growth;
mod slowdowns;
mod stop;
mod waiting;

use crate::base::Both;
use crate::compare::decide::{Case, Findings, Ledger, Timing};
use crate::timeline::Timeline;

/// Returns the typical baseline and the candidate with the waits that were observed, and their ledger.
pub fn explain(
    case: &Case<'_>,
    timing: &Timing<'_>,
    findings: &mut Findings,
) -> (Both<Timeline>, Ledger) {
    let waits = waiting::observe(case, timing);
    let traced = waiting::traced(case, &waits);
    let ledger = Ledger::of(case, &traced);
    failures::blame(case, findings);
    slowdowns::blame(case, timing, &waits, (&traced.candidate, &ledger), findings);
    stop::describe(case, findings);
    let components = &traced.candidate.schedule().components;
    findings.describe(|finding| {
        finding.held_up.sort_by_key(|victim| components.get_index_of(&victim.component))
    });
    (traced, ledger)
}
