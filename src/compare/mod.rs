//! Two timelines to findings: presence, order, timing.
//!
//! Nothing here decides the verdict. A finding that the logs do not prove carries its reason, and
//! `gate` does the rest.

mod finding;
mod history;
mod ledger;
mod measure;
mod order;
mod pair;
mod presence;
mod rows;
mod step;
mod timing;
mod tolerance;

use std::collections::BTreeSet;

pub use self::finding::{Change, Detail, Direction, Finding, FindingKind, Step};
pub use self::history::{History, Optional, Spread, Usual};
pub use self::ledger::{Entry, Ledger};
pub use self::measure::{Measure, Timings, timings};
pub use self::order::MOVE;
pub use self::pair::Pair;
pub use self::rows::{Row, Sides};
pub use self::tolerance::{Thresholds, Tolerance};
use crate::sighting::Kind;
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::Timeline;
use crate::warning::{Code, Warning};

#[derive(Clone, Debug)]
pub struct Comparison {
    /// In deployment order.
    pub findings: Vec<Finding>,
    pub rows: Vec<Row>,
    pub ledger: Ledger,
    pub warnings: Vec<Warning>,
}

pub fn compare(pair: &Pair<'_>, history: &History) -> Comparison {
    let order = order::judge(pair);
    let timings = timings(pair);
    let mut ledger = ledger::split(pair, history);

    let mut findings = presence::judge(pair, history);
    findings.extend(order.findings);
    findings.extend(timing::judge(pair, &timings, history, order.is_parallel, ledger.total));
    let rows = rows::align(pair, &timings, history, &findings);
    let position = rows::positions(&rows);
    let place = |name: &Text| position.get(&**name).copied().unwrap_or(usize::MAX);
    findings.sort_by_cached_key(|finding| finding.components.first().map_or(usize::MAX, place));
    ledger.rows.sort_by_cached_key(|row| position.get(&*row.component).copied());

    let parallel = order.is_parallel.then(|| {
        let message = "components were deployed in parallel, so a gap between two may be anyone's";
        Warning::new(Code::Parallel, message)
    });
    let warnings = [parallel, partial_view(pair), open_end(pair)].into_iter().flatten().collect();
    Comparison { findings, rows, ledger, warnings }
}

fn partial_view(pair: &Pair<'_>) -> Option<Warning> {
    let runs = [&pair.baseline.timeline.run, &pair.candidate.timeline.run];
    let mut gaps = Vec::new();
    for (own, other) in [(runs[0], runs[1]), (runs[1], runs[0])] {
        let lacking: BTreeSet<_> = other.kinds.difference(&own.kinds).collect();
        let judged =
            lacking.into_iter().filter(|kind| !matches!(kind, Kind::ControlPlane | Kind::FirstUse));
        let mut names: Vec<_> = judged.map(|kind| format!("{kind} milestones")).collect();
        if pair::misses_headless(own, other) && own.kinds.contains(&Kind::Service) {
            names.push("headless Services".into());
        }
        if !names.is_empty() {
            gaps.push(format!("{} cannot show {}", own.label, names.join(", ")));
        }
    }
    if pair.is_by_first_use {
        gaps.push("only first uses are compared, for presence alone".into());
    }
    (!gaps.is_empty()).then(|| Warning::new(Code::PartialView, gaps.join("; ")))
}

/// The last component's duration is unknown, so a hang there shows only as a long tail.
fn open_end(pair: &Pair<'_>) -> Option<Warning> {
    const SLACK: Micros = Micros::seconds(120);
    let tail = |timeline: &Timeline| Some(timeline.run.end - timeline.last_judged()?);
    let (usual, now) = (tail(pair.baseline.timeline)?, tail(pair.candidate.timeline)?);
    let ends_on_shared = pair.candidate.timed.0.last().is_none_or(|point| point.tag.twin.is_some());
    let is_measured = pair.is_measured();
    (ends_on_shared && !is_measured && now > usual.scaled(2.0) + SLACK).then(|| {
        let label = &pair.candidate.timeline.run.label;
        let message = format!(
            "{label} runs on for {now} after its last milestone, the baseline for {usual}; \
             the last component may have stalled"
        );
        Warning::new(Code::OpenEnd, message)
    })
}
