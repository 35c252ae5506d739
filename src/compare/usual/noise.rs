//! How far chance alone moves a time. `docs/noise.md` has the method and its figures.
//!
//! Real steps vary with about the square root of their length: short ones jump by a whole polling
//! interval, and long ones are steady in percent. So every change is divided by that root, which makes
//! the changes of all steps comparable. The largest that is known to be harmless is the yardstick, and
//! [`Noise`] holds each change against it.

use rustc_hash::FxHashMap;

use super::ENOUGH_RUNS;
use crate::base::{Measure, Micros, Spread, Text};
use crate::compare::samples::Piece;
use crate::model::Doubt;
use crate::timeline::Timeline;

/// Added to a step's length before its root is taken, since even an instant step varies by seconds.
const FLOOR_SECONDS: f64 = 4.0;
/// A regression makes nothing faster, so speed-ups show the noise of two runs. Slowdowns have a longer
/// tail than speed-ups, by about this factor.
const SPEED_UP_FACTOR: f64 = 2.7;
/// Two runs show their noise once this many of their parts got faster.
const SPEED_UPS: usize = 4;
/// A part that is faster by less than this, or by less than this share of its time, was only rounded.
const ROUNDING: Micros = Micros::millis(50);
const ROUNDING_SHARE: f64 = 0.001;
/// One uneven part must not set the yardstick for all. So it is at most this many times the change of
/// the third most uneven part.
const LONE_FACTOR: f64 = 2.0;
const THIRD: usize = 2;
/// Speed-ups raise the baselines' yardstick by at most this factor. Ones far beyond what the baselines
/// vary by are real, as with a warm cache, and must not excuse a stall.
const MOST_RAISED: f64 = 2.0;
/// The range of a few times grows with about the square root of their number. From this many runs on,
/// it is taken as it stands.
const FULL_RANGE_RUNS: f64 = 10.0;
/// Deviations from the median past which a run is an incident, and not noise.
const OUTLIER: f64 = 4.0;
/// Even steady times are taken to scatter by this share of their median.
const LEAST_SCATTER: f64 = 0.06;
/// Makes the median absolute deviation of normal noise its standard deviation.
const MAD_TO_DEVIATION: f64 = 1.4826;

fn root(usual: Micros) -> f64 {
    (usual.as_seconds().max(0.0) + FLOOR_SECONDS).sqrt()
}

/// Who speaks when the yardstick is chosen: a component, and perhaps one of its tasks.
pub type Voice<'a> = (&'a Text, Option<usize>);

/// One incident shows in many samples of a component, such as each of its workloads and the release around
/// them. So together they have one voice. The tasks of a playbook run one after another, and have one each.
pub fn voice<'a>(component: &'a Text, piece: Piece, typical: &Timeline) -> Voice<'a> {
    (component, piece.milestone().filter(|&index| typical.milestones[index].seen.kind.is_detail()))
}

/// The largest change of each voice.
fn loudest<'a>(changes: impl Iterator<Item = (Voice<'a>, f64)>) -> Vec<f64> {
    let mut largest: FxHashMap<Voice<'a>, f64> = FxHashMap::default();
    for (voice, change) in changes {
        let known = largest.entry(voice).or_default();
        *known = known.max(change);
    }
    largest.into_values().collect()
}

/// The largest harmless change, in seconds for each root of a step's length.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Yardstick(f64);

impl Yardstick {
    /// From the range of each part's times among the baselines.
    pub fn of_bands<'a>(bands: impl Iterator<Item = (Voice<'a>, &'a Band)>) -> Option<Self> {
        let ranges = bands
            .filter(|(_, band)| band.spread.runs > 1)
            .map(|(voice, band)| (voice, band.range().as_seconds() / root(band.spread.median)));
        Self::largest(loudest(ranges))
    }

    /// From the parts that got faster between two runs, if enough of them did.
    pub fn of_speed_ups<'a>(parts: impl Iterator<Item = (Voice<'a>, Measure)>) -> Option<Self> {
        let faster = parts
            .filter(|(_, part)| -part.delta > part.baseline.scaled(ROUNDING_SHARE).max(ROUNDING));
        let changes = loudest(
            faster.map(|(voice, part)| (voice, -part.delta.as_seconds() / root(part.baseline))),
        );
        if changes.len() < SPEED_UPS {
            return None;
        }
        Self::largest(changes).map(|largest| Self(largest.0 * SPEED_UP_FACTOR))
    }

    fn largest(mut changes: Vec<f64>) -> Option<Self> {
        changes.sort_by(|a, b| b.total_cmp(a));
        let runner_up =
            changes.get(THIRD.min(changes.len() / 2).max(1)).copied().unwrap_or_default();
        Some(Self(changes.first()?.min(runner_up * LONE_FACTOR)))
    }

    /// A few runs show only a part of the range that healthy runs have. This makes up for the rest.
    pub fn widened_for(self, runs: usize) -> Self {
        Self(self.0 * (FULL_RANGE_RUNS / runs as f64).sqrt().max(1.0))
    }

    /// Raises the baselines' yardstick towards the one that the candidate's speed-ups give.
    pub fn raised_to(self, of_speed_ups: Self) -> Self {
        Self(of_speed_ups.0.min(self.0 * MOST_RAISED).max(self.0))
    }

    /// By how much a step of this length may change without standing out.
    pub fn allows(self, usual: Micros) -> Micros {
        Micros::from_seconds(self.0 * root(usual))
    }

    /// The largest speed-up that a yardstick of two runs was taken from, for a step of this length.
    pub fn speed_up(self, usual: Micros) -> Micros {
        self.allows(usual).scaled(1.0 / SPEED_UP_FACTOR)
    }
}

/// The times that several runs make normal for one part or component.
#[derive(Clone, Debug)]
pub struct Band {
    /// Of all the runs.
    pub spread: Spread,
    /// The slowest time that counts as normal. That of an outvoted run does not.
    pub slowest_normal: Micros,
    /// The time in the typical run, which is the one that a candidate is compared with.
    pub typical: Micros,
}

impl Band {
    /// Of the `sorted` times, the first `normal` count as normal.
    pub fn of(sorted: &[Micros], normal: usize, typical: Micros) -> Self {
        let slowest_normal = sorted.get(normal.max(1) - 1).copied().unwrap_or_default();
        Self { spread: spread(sorted), slowest_normal, typical }
    }

    pub fn range(&self) -> Micros {
        self.slowest_normal - self.spread.fastest
    }

    /// A change against the typical run, as one against the median. If the typical run took 3 s less
    /// than the median, 3 s are added to the baseline.
    pub fn centred(&self, measure: Measure) -> Measure {
        measure.rebased(self.spread.median - self.typical)
    }

    /// Whether a change from the median stays within this part's own range, or within `margin` of a
    /// time that a run took.
    pub fn explains(&self, delta: Micros, margin: Micros) -> bool {
        let time = self.spread.median + delta;
        let is_near = self.spread.fastest - margin < time && time < self.slowest_normal + margin;
        self.spread.runs > 1 && (is_near || delta.abs() <= self.range())
    }
}

pub fn spread(times: &[Micros]) -> Spread {
    let all = || times.iter().copied();
    let [median, fastest, slowest] =
        [Micros::median(all()), all().min(), all().max()].map(Option::unwrap_or_default);
    Spread { runs: times.len(), median, deviation: deviation(times), fastest, slowest }
}

/// The standard deviation without outliers.
pub fn deviation(times: &[Micros]) -> Micros {
    let centre = Micros::median(times.iter().copied()).unwrap_or_default();
    let distances = times.iter().map(|time| (*time - centre).abs());
    // A few times that happen to lie close together must not make an outlier of an ordinary one.
    let usual = Micros::median(distances.clone()).unwrap_or_default().scaled(MAD_TO_DEVIATION);
    let fence = usual.max(centre.scaled(LEAST_SCATTER)).scaled(OUTLIER);
    let kept = distances
        .filter(|distance| *distance <= fence)
        .map(|distance| distance.as_seconds().powi(2));
    Micros::from_seconds((kept.clone().sum::<f64>() / (kept.count().max(2) - 1) as f64).sqrt())
}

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
    /// `of_baselines` is the yardstick that so many `runs` give. `parts` are the candidate's samples that may show
    /// its speed-ups.
    pub fn of<'a>(
        runs: usize,
        of_baselines: Option<Yardstick>,
        parts: impl Iterator<Item = (Voice<'a>, Measure)>,
    ) -> Self {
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
        if is_small || was_seen { self.doubt } else { None }
    }

    /// The same for a change of the whole run.
    pub fn doubt_of_total(&self, change: Measure, total: Circumstances<'_>) -> Option<Doubt> {
        let range =
            total.band.map_or(Micros::ZERO, |band| band.spread.slowest - band.spread.fastest);
        let most = change.baseline.scaled(MOST_OF_TOTAL).max(range.scaled(MOST_RANGES));
        if change.delta <= most.max(ALWAYS_PLAUSIBLE) { self.doubt(change, total) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speed_ups_show_how_large_a_slowdown_must_be() {
        // Four steps of 60 s got faster by 16 s. The root of 60 + 4 is 8, so the yardstick is 16 / 8 * 2.7 = 5.4.
        let names = ["a", "b", "c", "d"].map(Text::from);
        let faster = Measure::new(Micros::MINUTE, Micros::seconds(44));
        let noise = Noise::of(1, None, names.iter().map(|name| ((name, None), faster)));
        // The root of 396 + 4 is 20, so a step of 396 s may grow by 5.4 * 20 = 108 s.
        let on_path =
            Circumstances { band: None, min_delta: Micros::seconds(20), is_on_path: true };
        let doubt =
            |took| noise.doubt(Measure::new(Micros::seconds(396), Micros::seconds(took)), on_path);
        assert_eq!([doubt(396 + 107), doubt(396 + 109)], [Some(Doubt::PairNoise), None]);
    }
}
