//! Small changes that add up. Drift is what is left when all that has a finding or a rule of its own
//! is taken out.

use super::judge::{Changes, Judge};
use super::timing::Timing;
use crate::model::{Doubt, Finding, FindingKind, Measure, Micros, Text, Unseen};
use crate::timeline::Gauge;

/// Drift is at least this share of the run's time.
const SHARE: f64 = 0.10;
/// The growth that is drift, and the least that it can be in a short run.
const GROWTH: Micros = Micros::MINUTE;
const SHORT_GROWTH: Micros = Micros::seconds(20);

pub fn judge(judge: &Judge<'_>, changes: &Changes, is_parallel: bool) -> Option<Finding> {
    let Judge { pair, timings, ledger, .. } = *judge;
    let counts = |name: &Text| {
        let is_excused =
            |doubt| matches!(doubt, Doubt::Varies(_) | Doubt::Unseen(Unseen::Parallel));
        timings.contains_key(name)
            && !pair.tolerance.has_own_rule(name)
            && changes.get(name).is_none_or(|own| own.doubt.is_some_and(is_excused))
    };
    let (mut rest, largest) = if is_parallel {
        // Times that overlap do not add up, so this is the end-to-end change less what is explained.
        let explained =
            ledger.rows.iter().filter(|(name, _)| !counts(name)).map(|(name, delay)| {
                // The ledger may have given a part of this growth to whatever ran beside it.
                let proven = changes.get(name).filter(|own| own.doubt.is_none());
                proven.map_or(Micros::ZERO, |own| own.reading.measure.delta).max(*delay)
            });
        let own =
            ledger.rows.iter().filter(|(name, _)| counts(name)).map(|(name, delay)| match timings
                [name]
                .extent
            {
                // Several components may share a delay that is inferred from a gap in the log.
                Some(_) => Micros::ZERO,
                None => timings[name].plain.measure.delta.min(*delay),
            });
        (Measure::new(ledger.total.baseline, ledger.total.candidate - explained.sum()), own.max())
    } else {
        let quiet =
            timings.iter().filter(|(name, own)| own.plain.gauge == Gauge::Whole && counts(name));
        let measures = quiet.map(|(_, own)| cautious(own));
        (
            Measure::sum(measures.clone()).rebased(ledger.beyond_medians),
            measures.map(|own| own.delta).max(),
        )
    };
    // One change that explains most of it is not small changes adding up, and has been judged already.
    if let Some(largest) = largest.filter(|largest| *largest > rest.delta.scaled(0.5)) {
        rest = Measure::new(rest.baseline, rest.candidate - largest);
    }
    let least = ledger.total.baseline.scaled(0.5).clamp(SHORT_GROWTH, GROWTH);
    (rest.delta >= least.max(rest.baseline.scaled(SHARE))).then(|| {
        let doubt = judge.noise.doubt(
            rest,
            pair.usual.times.total.as_ref(),
            pair.tolerance.overall.min_delta,
            true,
        );
        Finding::of_time(FindingKind::Drift, None, rest, doubt)
    })
}

/// The measure that claims less.
fn cautious(timing: &Timing) -> Measure {
    let alike = timing.alike.measure.rebased(timing.by_calls);
    std::cmp::min_by_key(timing.plain.measure, alike, |measure| measure.delta.abs())
}
