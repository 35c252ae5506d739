//! Where the candidate stopped, and whether its log trails on.

use super::context::with_context;
use super::pair::{Pair, Side};
use crate::model::{Detail, Ending, Finding, FindingKind, Measure, Micros, Stop, Text};
use crate::timeline::{Basis, Milestone};

/// A log may trail on for twice the baseline's time and this much more.
const TAIL: Micros = Micros::seconds(120);

/// Adds where the candidate stopped: where it `failed`, or else in what was still at work.
pub fn with_stop(pair: &Pair<'_>, finding: Finding, failed: Option<&Text>) -> Finding {
    let side = &pair.candidate;
    let unfinished = pair.faults.iter().filter(|fault| fault.is_unfinished());
    let open = side.plain.last_open().map(|component| &component.name);
    // What only the candidate's sources show is not in its schedule.
    let beside = unfinished.clone().rfind(|fault| !side.plain.is_open(fault.owner()));
    let stuck_in = failed.or(beside.map(Milestone::owner)).or(open);

    let shown = side.milestones.iter().filter(|m| m.is_timed() || m.seen.kind.is_detail());
    let inside = shown.chain(unfinished).filter(|m| stuck_in.is_none_or(|name| name == m.owner()));
    let last = inside.max_by_key(|m| (m.seen.kind.is_detail(), m.seen.extent().to));
    let Some(last) = last.or(side.milestones.iter().rfind(|m| m.is_judged())) else {
        return finding;
    };
    let stuck_for = stuck_in.map_or(Micros::ZERO, |name| pair.at_work(name));
    let usual = stuck_in.and_then(|name| pair.usual_time(name));
    let ran_on = side.run.end - last.seen.extent().to;
    // A slow component in a log that is cut right after one of its milestones did not hang.
    let thresholds = pair.tolerance.thresholds(last.owner());
    let hangs = ran_on >= thresholds.min_delta || last.length().is_some();
    let ending = match usual {
        _ if failed.is_some() => Ending::Failed,
        Some(usual) if hangs && thresholds.are_exceeded_by(Measure::new(usual, stuck_for)) => {
            Ending::Stuck
        }
        _ => Ending::LogEnds,
    };
    let (name, stuck_in) = (last.seen.name.clone(), stuck_in.cloned());
    let detail = Detail::Stop(Stop { last: name, ran_on, stuck_in, stuck_for, usual, ending });
    with_context(
        pair,
        Finding { detail, ..finding },
        last.owner(),
        failed.is_none().then_some(last),
    )
}

/// The last component's end is unknown, so a hang there shows only as a long tail.
pub fn open_end(pair: &Pair<'_>, findings: &[Finding]) -> Option<Finding> {
    let name = &pair.candidate.plain.last_open()?.name;
    let tail = |side: &Side<'_>| {
        let last = side.plain.components.get(name)?.spans.last()?;
        (last.basis == Basis::Open).then(|| last.interval.length())
    };
    let is_long = tail(&pair.candidate)? > tail(&pair.baseline)?.scaled(2.0) + TAIL;
    let is_explained = findings.iter().any(|finding| {
        finding.stop().is_some()
            || (finding.kind == FindingKind::Failed
                && (finding.components.contains(name) || finding.held_up.contains(name)))
    });
    (is_long && !is_explained && !pair.tolerance.ignores(name)).then(|| {
        with_stop(pair, Finding::new(FindingKind::OpenEnd, vec![name.clone()], None), None)
    })
}
