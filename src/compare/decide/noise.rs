//! Whether a change stands out from the noise of the runs. `usual::noise` has the yardstick's method.

use super::Case;
use crate::base::{Measure, Micros};
use crate::compare::tolerance::NoiseSetting;
use crate::compare::usual::noise::Voice;
use crate::compare::usual::{Band, ENOUGH_RUNS, Yardstick};
use crate::model::Doubt;

/// A slowdown beside the critical path must be this many times the yardstick.
const OFF_PATH_FACTOR: f64 = 3.0;
/// Speed-ups may be real, as with a warm cache. So by themselves they do not excuse a step that
/// delays the run by more than its own length and by more than this.
const ALWAYS_PLAUSIBLE: Micros = Micros::seconds(90);
/// Enough baselines can show that one sample is steady while others vary. That sample may then change by no
/// more than this many times its own range, plus the least change that is a finding.
const MOST_RANGES: f64 = 10.0;

/// The yardstick comes from the parts of a run, and the uneven ones may all lie beside the critical path. So
/// it never excuses more than this share of the whole run, unless the baselines' totals vary as much.
const MOST_OF_TOTAL: f64 = 0.4;

#[derive(Default)]
pub struct Noise {
    pub yardstick: Option<Yardstick>,
    /// The doubt that it gives. Nothing, if the thresholds are to decide alone.
    doubt: Option<Doubt>,
    /// The baselines show no range of their own, as when there is only one.
    rests_on_speed_ups: bool,
}

/// What the noise rule needs to know about a sample besides its times.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    pub band: Option<&'a Band>,
    pub min_delta: Micros,
    pub is_on_path: bool,
}

impl Noise {
    /// `parts` are the candidate's samples that may show its speed-ups.
    pub fn of<'a>(case: &Case<'_>, parts: impl Iterator<Item = (Voice<'a>, Measure)>) -> Self {
        if case.tolerance.noise == NoiseSetting::Off {
            return Self::default();
        }
        let (runs, of_baselines) = (case.usual.runs.len(), case.usual.times.yardstick);
        let yardstick = match of_baselines {
            Some(usual) if runs >= ENOUGH_RUNS => Some(usual.widened_for(runs)),
            Some(usual) => {
                Some(Yardstick::of_speed_ups(parts).map_or(usual, |to| usual.raised_to(to)))
            }
            None => Yardstick::of_speed_ups(parts),
        };
        let doubt = if runs == 1 { Doubt::PairNoise } else { Doubt::WithinSpread };
        Self { yardstick, doubt: Some(doubt), rests_on_speed_ups: of_baselines.is_none() }
    }

    /// By how much a sample of this `usual` length may change without standing out.
    pub fn allowance(&self, usual: Micros, sample: Circumstances<'_>) -> Option<Micros> {
        let allowed = self.yardstick?.allows(usual);
        let allowed = match sample.is_on_path {
            false => allowed.scaled(OFF_PATH_FACTOR),
            true if self.rests_on_speed_ups => allowed.min(usual.max(ALWAYS_PLAUSIBLE)),
            true => allowed,
        };
        let steady = sample.band.filter(|band| band.spread.runs >= ENOUGH_RUNS);
        Some(steady.map_or(allowed, |band| {
            allowed.min(
                (band.spread.slowest - band.spread.fastest).scaled(MOST_RANGES) + sample.min_delta,
            )
        }))
    }

    /// The doubt, unless a change passes its allowance and leaves the times that the baselines took.
    pub fn doubt(&self, change: Measure, sample: Circumstances<'_>) -> Option<Doubt> {
        let is_small =
            self.allowance(change.baseline, sample).is_some_and(|most| change.delta.abs() <= most);
        let was_seen =
            sample.band.is_some_and(|band| band.explains(change.delta, sample.min_delta));
        self.doubt.filter(|_| is_small || was_seen)
    }

    /// The same for a change of the whole run.
    pub fn doubt_of_total(&self, change: Measure, total: Circumstances<'_>) -> Option<Doubt> {
        let range =
            total.band.map_or(Micros::ZERO, |band| band.spread.slowest - band.spread.fastest);
        let most = change.baseline.scaled(MOST_OF_TOTAL).max(range.scaled(MOST_RANGES));
        self.doubt(change, total).filter(|_| change.delta <= most.max(ALWAYS_PLAUSIBLE))
    }
}
