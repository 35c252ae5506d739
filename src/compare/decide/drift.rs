//! Whether the whole run is later than its other findings account for.
//!
//! This is the net under all other rules about time. Only newcomers and what the configuration accepts are
//! subtracted for good. A doubt subtracts nothing, and a speed-up does not pay for the rest.

use rustc_hash::FxHashSet;

use super::{Case, Ledger, Timing};
use crate::base::{Micros, Text};
use crate::compare::align::Side;
use crate::compare::samples::{NEWCOMERS_PAUSE, Piece};
use crate::model::{Change, Detail, Finding, FindingKind};
use crate::timeline::Component;

/// Drift is at least this share of the run's time.
const SHARE: f64 = 0.10;
/// Drift is also at least a minute. In a short run half of its time is enough, down to the second figure.
const SHORT_SHARE: f64 = 0.5;
const GROWTH: Micros = Micros::MINUTE;
const SHORT_GROWTH: Micros = Micros::seconds(20);

pub fn drift(
    case: &Case<'_>,
    timing: &Timing<'_>,
    ledger: &Ledger,
    findings: &[Finding],
) -> Option<Finding> {
    let faster = Finding::proven_in(findings, &[FindingKind::Faster]);

    let mut unexplained = ledger.total.delta;
    let mut reported = FxHashSet::default();
    for finding in findings
        .iter()
        .filter(|finding| finding.proves(&[FindingKind::Slower, FindingKind::Failed]))
    {
        let name = &finding.components[0];
        let growth = finding.change().map_or(Micros::ZERO, |change| change.measure.delta);
        if accepted_delay(case, name).is_some_and(|accepted| growth <= accepted) {
            continue;
        }
        reported.extend(finding.victims().chain([name]));
        // The path is partly a guess, so the ledger may have given some of this growth to another. What the
        // component's slack has absorbed delayed nobody.
        let slack = finding.change().and_then(|change| change.slack).unwrap_or_default();
        let in_ledger = ledger.rows.get(name).copied().unwrap_or_default();
        unexplained = unexplained - (growth - slack - in_ledger).max(Micros::ZERO);
    }
    let unfinished = Finding::proven_in(findings, &[FindingKind::NotReached]);
    reported.extend(unfinished.into_iter().filter(|name| case.pair.candidate.has(name)));
    let (mut saved, mut grown, mut largest) = (Micros::ZERO, Micros::ZERO, None);
    for (name, &row) in &ledger.rows {
        if reported.contains(name) {
            unexplained = unexplained - row;
            continue;
        }
        // What the run left untouched has saved time, which is held against the others only if they have grown.
        let accepted = match accepted_delay(case, name) {
            Some(accepted) if row > Micros::ZERO || case.pair.candidate.has_touched(name) => {
                row.min(accepted)
            }
            _ => Micros::ZERO,
        };
        unexplained = unexplained - accepted;
        let row = row - accepted;
        if faster.contains(name) || !case.pair.candidate.has_touched(name) {
            saved += (-row).max(Micros::ZERO);
        } else {
            let whole = timing.cut.get(name).and_then(|samples| samples.get(Piece::Whole));
            grown += whole.map_or(Micros::ZERO, |whole| whole.like_for_like().min(row));
            largest = largest.max(Some((row, name)));
        }
    }
    // If one component saved 100 s and the others grew by 150 s, the run is only 50 s later, but the drift is
    // 150 s. So saved time is added back, as far as the others have really grown.
    let measure = ledger.total.with_delta(grown.clamp(unexplained, unexplained + saved));

    let usual = measure.baseline;
    let least = usual.scaled(SHORT_SHARE).clamp(SHORT_GROWTH, GROWTH).max(usual.scaled(SHARE));
    let largest = largest.map(|(row, name)| (name.clone(), row));
    (measure.delta >= least).then(|| Finding {
        detail: Detail::Change(Box::new(Change { measure, largest, ..Change::default() })),
        ..Finding::new(FindingKind::Drift, Vec::new(), timing.doubt_of_total(measure))
    })
}

/// By how much a component may delay the run without that being drift. Nothing for most components.
fn accepted_delay(case: &Case<'_>, name: &Text) -> Option<Micros> {
    let length = |side: &Side<'_>| side.timeline.judged(name).and_then(Component::length);
    let configured =
        case.tolerance.accepted_delay(name, length(&case.pair.baseline).unwrap_or_default());
    let is_added = !case.pair.baseline.has_touched(name) || !case.pair.has_like_rollouts(name);
    let as_newcomer = is_added.then(|| {
        length(&case.pair.candidate).map_or(Micros::LONGEST, |length| length + NEWCOMERS_PAUSE)
    });
    configured.max(as_newcomer)
}

#[cfg(test)]
mod tests {
    use crate::compare::example::{findings, series};

    fn run(lengths: [i64; 5]) -> crate::timeline::Timeline {
        series(&Vec::from_iter(["a", "b", "c", "d", "e"].into_iter().zip(lengths)))
    }

    #[test]
    fn small_delays_add_up_to_drift() {
        // No step passes the 20 s of a slowdown. Together they add 75 s, which is over a minute and over 10%.
        assert_eq!(findings(run([100; 5]), run([115; 5])), ["drift +75s"]);
        assert_eq!(findings(run([100; 5]), run([110; 5])), [""; 0]);
    }

    #[test]
    fn a_faster_component_does_not_pay_for_the_others() {
        // The run ends 8 s earlier, but four steps have grown by 18 s each.
        let candidate = run([20, 118, 118, 118, 118]);
        assert_eq!(findings(run([100; 5]), candidate), ["faster a -80s", "drift +72s"]);
    }
}
