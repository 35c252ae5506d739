//! How long each sample usually takes, and how much longer is still normal.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::noise::{self, Band, Yardstick};
use super::quorum::{ENOUGH_RUNS, Quorum};
use crate::base::{Interval, Measure, Micros, Spread, Text};
use crate::compare::align::Pair;
use crate::compare::samples::{self, Piece};
use crate::compare::tolerance::{Thresholds, Tolerance};
use crate::timeline::Timeline;

/// A gap between two times parts the healthy peers from slow ones if it is this many deviations wide.
const GAP_DEVIATIONS: f64 = 6.0;

/// Two runs are alike if their numbers of components differ by at most one in this many.
const ALIKE_WITHIN: usize = 10;
/// The scatter is taken from the components that are at least this long, if there are this many of them.
const LONG_COMPONENT: Micros = Micros::seconds(10);
const ENOUGH_LONG: usize = 4;

/// One time in the runs that show it, each with the run's index.
pub type Series = Vec<(usize, Micros)>;

/// Empty for a single run.
#[derive(Default)]
pub struct Times {
    /// The duration of each component, as the timeline of each run gives it.
    pub durations: IndexMap<Text, Series, FxBuildHasher>,
    /// The length of each run, counted as if it had the typical run's first and last milestone.
    pub totals: Series,
    bands: FxHashMap<(Text, Piece), Band>,
    pub total: Option<Band>,
    pub yardstick: Option<Yardstick>,
    /// The deviation of an ordinary component, as a share of its time.
    pub scatter: f64,
}

/// How one sample differs from the typical run's in each run.
#[derive(Default)]
struct Deltas {
    typical: Micros,
    all: Vec<Micros>,
}

impl Deltas {
    fn add(&mut self, measure: Measure) {
        self.typical = self.typical.max(measure.baseline);
        self.all.push(measure.delta);
    }
}

fn times(series: &Series) -> Vec<Micros> {
    series.iter().map(|(_, time)| *time).collect()
}

impl Times {
    /// Only the `healthy` runs count, which are given by their indices.
    pub fn of(
        runs: &[Timeline],
        healthy: &[usize],
        typical: &Timeline,
        quorum: Quorum,
        tolerance: &Tolerance,
    ) -> Self {
        let mut found = Self::default();
        if runs.len() < 2 {
            return found;
        }
        let size = typical.schedule().judged().count();
        let cut = |&index: &usize| {
            let pair = Pair::new(typical, &runs[index]);
            // A run that has far more or fewer components than the typical one has not taken the same way.
            let is_alike =
                runs[index].schedule().judged().count().abs_diff(size) * ALIKE_WITHIN <= size;
            (index, samples::cut(&pair), if is_alike { pair.shared_windows() } else { None })
        };
        let mut deltas: FxHashMap<(&Text, Piece), Deltas> = FxHashMap::default();
        let (mut total, mut indices) = (Deltas::default(), Vec::new());
        for (index, cut, windows) in healthy.par_iter().map(cut).collect::<Vec<_>>() {
            for (name, samples) in cut {
                for sample in &samples.all {
                    let measure = sample.measure.with_delta(sample.like_for_like());
                    deltas.entry((name, sample.piece)).or_default().add(measure);
                }
                let length = runs[index].schedule().components[name].known_length();
                if let Some(length) = length
                    && samples.get(Piece::Whole).is_some()
                {
                    found.durations.entry(name.clone()).or_default().push((index, length));
                }
            }
            if let Some(windows) = windows {
                total.add(windows.map(Interval::length).into());
                indices.push(index);
            }
        }

        found.scatter = ordinary_scatter(found.durations.values());
        for ((name, piece), deltas) in deltas {
            let band = band(&deltas, quorum, tolerance.thresholds(name), found.scatter);
            found.bands.insert((name.clone(), piece), band);
        }
        found.totals =
            indices.into_iter().zip(total.all.iter().map(|delta| total.typical + *delta)).collect();
        found.total =
            (!total.all.is_empty()).then(|| band(&total, quorum, tolerance.overall, found.scatter));
        let parts = found.bands.iter().filter(|((_, piece), _)| piece.milestone().is_some());
        found.yardstick = Yardstick::of_bands(
            parts.map(|((name, piece), band)| (noise::voice(name, *piece, typical), band)),
        );
        found
    }

    pub fn band(&self, name: &Text, piece: Piece) -> Option<&Band> {
        self.bands.get(&(name.clone(), piece))
    }

    /// The durations that the runs give a component.
    pub fn spread(&self, name: &Text) -> Option<Spread> {
        self.durations.get(name).map(|series| noise::spread(&times(series)))
    }

    /// The run that is far slower in a component than all others, if there is one.
    pub fn lone_slowest(&self, name: &Text, thresholds: Thresholds) -> Option<usize> {
        let band = self.band(name, Piece::Whole)?;
        let change = Measure::new(band.spread.median, band.spread.slowest);
        let is_noise = band.explains(change.delta, thresholds.min_delta)
            || self
                .yardstick
                .is_some_and(|yardstick| change.delta <= yardstick.allows(change.baseline));
        let (slowest, _) = self.durations.get(name)?.iter().max_by_key(|(_, time)| *time)?;
        (thresholds.are_passed_by(change) && !is_noise).then_some(*slowest)
    }
}

/// Baselines are all known to be healthy, so only a lone slowest among enough of them is outvoted.
/// Peers are not. A slow group of them is left out, and so is the slowest of the rest, which would
/// otherwise excuse itself.
fn band(deltas: &Deltas, quorum: Quorum, thresholds: Thresholds, scatter: f64) -> Band {
    let typical = deltas.typical;
    let mut sorted: Vec<_> =
        deltas.all.iter().map(|delta| (typical + *delta).max(Micros::ZERO)).collect();
    sorted.sort_unstable();
    let (sorted, count) = (&sorted[..], sorted.len());
    if quorum == Quorum::Baselines {
        return Band::of(sorted, count - usize::from(count >= ENOUGH_RUNS), typical);
    }
    // Of two runs, the faster is the only one that can be healthy.
    let least = if count == 2 { 1 } else { count.div_ceil(3).max(2) };
    let is_gap = |cut: &usize| {
        let gap = Measure::new(sorted[cut - 1], sorted[*cut]);
        let deviation = noise::deviation(&sorted[..*cut]).max(gap.baseline.scaled(scatter));
        thresholds.are_passed_by(gap) && gap.delta > deviation.scaled(GAP_DEVIATIONS)
    };
    match (least..count).find(is_gap) {
        // So many are slow that the median would side with them, or lie between the two groups.
        Some(cut) if count - cut >= least => Band::of(&sorted[..cut], cut, typical),
        Some(cut) => Band::of(sorted, cut, typical),
        None => Band::of(sorted, count - 1, typical),
    }
}

/// The upper quartile of the components' deviations, as shares of their times. Short components
/// scatter most and matter least, so they are asked only if there are few others.
fn ordinary_scatter<'a>(all: impl Iterator<Item = &'a Series> + Clone) -> f64 {
    let shares = |least| {
        let spreads = all.clone().map(|series| noise::spread(&times(series)));
        let long = spreads.filter(|spread| spread.median >= least && spread.runs > 1);
        long.map(|spread| spread.deviation.share_of(spread.median)).collect::<Vec<_>>()
    };
    let long = shares(LONG_COMPONENT);
    let mut shares = if long.len() >= ENOUGH_LONG { long } else { shares(Micros::SECOND) };
    shares.sort_by(f64::total_cmp);
    shares.get(shares.len().saturating_sub(1) * 3 / 4).copied().unwrap_or_default()
}
