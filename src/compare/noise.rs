//! Whether a change stands out from the noise of the runs.

use super::pair::Pair;
use super::parts::{Parts, Shape};
use super::timing::{Timing, Timings};
use crate::baseline::{Band, Yardstick};
use crate::model::{self, Doubt, Measure, Micros, Varies};

/// From this many baselines, their ranges show the noise well enough without the candidate's help.
const SELF_SUFFICIENT_RUNS: usize = 5;
/// A slowdown that did not delay the run must be this many times the yardstick.
const OFF_PATH_FACTOR: f64 = 3.0;

/// Speed-ups may be real, as with a warm cache. So by themselves they do not excuse a step that
/// delays the run by more than its own length and by more than this.
const ALWAYS_PLAUSIBLE: Micros = Micros::seconds(90);

pub struct Noise {
    pub yardstick: Option<Yardstick>,
    /// The doubt that the yardstick gives. Nothing, if the thresholds are to decide alone.
    doubt: Option<Doubt>,
    /// The baselines show no range of their own, as when there is only one.
    rests_on_speed_ups: bool,
}

impl Noise {
    pub fn of(pair: &Pair<'_>, timings: &Timings, parts: &Parts<'_>) -> Self {
        if pair.tolerance.noise == model::Noise::Off {
            return Self { yardstick: None, doubt: None, rests_on_speed_ups: false };
        }
        // A change that another explanation has a share in says nothing about noise.
        let is_certain = |own: &Timing| {
            own.plain.measure == own.alike.measure
                && own.extent.is_none()
                && own.by_calls == Micros::ZERO
                && !own.precedes_newcomer
        };
        let certain = timings
            .iter()
            .filter(|(_, own)| is_certain(own))
            .flat_map(|(name, _)| parts.of_component(name));
        let shared =
            certain.filter(|part| !matches!(part.shape, Shape::New)).map(|part| part.measure);
        let runs = pair.usual.runs.len();
        let yardstick = match pair.usual.times.yardstick {
            Some(own) if runs >= SELF_SUFFICIENT_RUNS => Some(own.widened_for(runs)),
            Some(own) => Some(Yardstick::of_speed_ups(shared).map_or(own, |to| own.raised_to(to))),
            None => Yardstick::of_speed_ups(shared),
        };
        Self {
            yardstick,
            rests_on_speed_ups: pair.usual.times.yardstick.is_none(),
            doubt: Some(Doubt::Varies(if runs == 1 {
                Varies::PairNoise
            } else {
                Varies::WithinSpread
            })),
        }
    }

    /// By how much a step of this length may change without standing out.
    pub fn allowance(&self, usual: Micros, has_delayed_run: bool) -> Option<Micros> {
        let allowed = self.yardstick?.allows(usual);
        Some(match has_delayed_run {
            false => allowed.scaled(OFF_PATH_FACTOR),
            true if self.rests_on_speed_ups => allowed.min(usual.max(ALWAYS_PLAUSIBLE)),
            true => allowed,
        })
    }

    /// The doubt, unless a change passes the yardstick and leaves its own `band` by `margin`.
    pub fn doubt(
        &self,
        change: Measure,
        band: Option<&Band>,
        margin: Micros,
        has_delayed_run: bool,
    ) -> Option<Doubt> {
        let is_small = self
            .allowance(change.baseline, has_delayed_run)
            .is_some_and(|most| change.delta.abs() <= most);
        self.doubt
            .filter(|_| is_small || band.is_some_and(|band| band.explains(change.delta, margin)))
    }
}
