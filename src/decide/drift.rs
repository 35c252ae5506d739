//! Whether the whole run is later than its other findings account for.
//!
//! This is the net under all other rules about time. Only newcomers and what the configuration accepts are
//! subtracted for good. A doubt subtracts nothing, and a speed-up does not pay for the rest.

use rustc_hash::FxHashSet;

use super::{Case, Ledger, Timing};
use crate::model::{Change, Detail, Finding, FindingKind, Micros, Text};
use crate::samples::Piece;

/// Drift is at least this share of the run's time.
const SHARE: f64 = 0.10;
/// The growth that is drift, and the least that it can be in a short run.
const GROWTH: Micros = Micros::MINUTE;
const SHORT_GROWTH: Micros = Micros::seconds(20);

pub fn drift(
    case: &Case<'_>,
    timing: &Timing<'_>,
    ledger: &Ledger,
    findings: &[Finding],
) -> Option<Finding> {
    let proven = || findings.iter().filter(|finding| finding.is_proven());
    let is_accepted =
        |name: &Text| case.tolerance.has_own_rule(name) || !case.pair.baseline.has(name);
    let faster: FxHashSet<_> = proven()
        .filter(|finding| finding.kind == FindingKind::Faster)
        .flat_map(|finding| &finding.components)
        .collect();

    let mut rest = ledger.total.delta;
    let mut told = FxHashSet::default();
    for finding in
        proven().filter(|finding| matches!(finding.kind, FindingKind::Slower | FindingKind::Failed))
    {
        let name = &finding.components[0];
        if !is_accepted(name) {
            told.extend(finding.victims().chain([name]));
            // The path is partly a guess, so the ledger may have given some of this growth to another.
            let growth = finding.change().map_or(Micros::ZERO, |change| change.measure.delta);
            rest = rest
                - (growth - ledger.rows.get(name).copied().unwrap_or_default()).max(Micros::ZERO);
        }
    }
    let unfinished = proven()
        .filter(|finding| finding.kind == FindingKind::NotReached)
        .flat_map(|finding| &finding.components);
    told.extend(unfinished.filter(|name| case.pair.candidate.has(name)));
    let (mut saved, mut grown, mut largest) = (Micros::ZERO, Micros::ZERO, None);
    for (name, &row) in &ledger.rows {
        if is_accepted(name) || told.contains(name) {
            rest = rest - row;
        } else if faster.contains(name) || !case.pair.candidate.has(name) {
            saved += (-row).max(Micros::ZERO);
        } else {
            let whole = timing.cut.get(name).and_then(|samples| samples.get(Piece::Whole));
            grown += whole.map_or(Micros::ZERO, |whole| whole.like_for_like().min(row));
            largest = largest.max(Some((row, name)));
        }
    }
    // Saved time is added back only as far as the others have really grown, and not where they stood idle.
    let measure = ledger.total.with_delta(grown.clamp(rest, rest + saved));

    let least = measure
        .baseline
        .scaled(0.5)
        .clamp(SHORT_GROWTH, GROWTH)
        .max(measure.baseline.scaled(SHARE));
    let largest = largest.map(|(row, name)| (name.clone(), row));
    (measure.delta >= least).then(|| Finding {
        detail: Detail::Change(Box::new(Change { measure, largest, ..Change::default() })),
        ..Finding::new(FindingKind::Drift, Vec::new(), timing.doubt_of_total(measure))
    })
}
