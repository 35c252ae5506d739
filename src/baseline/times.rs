//! How long each component and each part usually takes, and how much longer is still normal.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::noise::{self, Band, Yardstick};
use super::part::{self, Key};
use super::quorum::{ENOUGH_RUNS, Quorum};
use crate::model::{Code, Measure, Micros, Outcome, Text, Thresholds, Tolerance, Warning, some_of};
use crate::timeline::{Gauge, Timeline};

/// A gap between two times parts the healthy peers from slow ones if it is this many deviations wide.
const GAP_DEVIATIONS: f64 = 6.0;

/// One time in the runs that show it, each with the run's index.
pub type Series = Vec<(usize, Micros)>;

/// Empty for a single run.
#[derive(Default)]
pub struct Times {
    /// Of whole components.
    pub series: IndexMap<Text, Series, FxBuildHasher>,
    bands: FxHashMap<Key, Band>,
    /// Of the runs from their first judged milestone to their last.
    pub total: Option<Band>,
    pub yardstick: Option<Yardstick>,
    /// The deviation of an ordinary component, as a share of its time.
    pub scatter: f64,
}

fn sorted(series: &[(usize, Micros)]) -> Vec<Micros> {
    let mut times: Vec<_> = series.iter().map(|(_, time)| *time).collect();
    times.sort_unstable();
    times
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
        if runs.len() < 2 {
            return Self::default();
        }
        let known: FxHashMap<_, _> =
            typical.milestones().map(|own| &own.identity).zip(0..).collect();
        let mut all: IndexMap<Key, Series, FxBuildHasher> = IndexMap::default();
        for &index in healthy {
            let failed = runs[index].failures().filter(|own| own.seen.outcome == Outcome::Failed);
            // A time that was lost counts as none, which would pass for a very fast run.
            let lost = runs[index].milestones().filter(|own| {
                let usual = known.get(&own.identity).map(|&twin: &usize| &typical.milestones[twin]);
                own.seen.outcome == Outcome::Lost
                    && (usual.is_none_or(|usual| usual.seen.outcome != Outcome::Lost)
                        || runs[index]
                            .schedule
                            .components
                            .get(own.owner())
                            .is_some_and(|own| own.is_lost))
            });
            let untimed: FxHashSet<_> = failed.chain(lost).map(|own| own.owner()).collect();
            let lengths = part::lengths(&runs[index], typical, &known).into_iter();
            let sound = lengths.filter(
                |(key, _)| !matches!(key, Key::Component(name, _) if untimed.contains(name)),
            );
            sound.for_each(|(key, time)| all.entry(key).or_default().push((index, time)));
        }
        let whole = all.iter().filter_map(|(key, series)| match key {
            Key::Component(name, Gauge::Whole) => Some((name.clone(), series.clone())),
            _ => None,
        });
        let series: IndexMap<_, _, _> = whole.collect();
        let scatter = ordinary_scatter(series.values());
        let band = |series: &Series, thresholds| {
            let own = series.iter().find(|(index, _)| std::ptr::eq(&runs[*index], typical));
            band(&sorted(series), own.map(|(_, time)| *time), quorum, thresholds, scatter)
        };
        let thresholds = |key: &Key| match key {
            Key::Component(name, _) => tolerance.thresholds(name),
            _ => tolerance.overall,
        };
        let bands: FxHashMap<_, _> =
            all.iter().map(|(key, series)| (key.clone(), band(series, thresholds(key)))).collect();
        // A run that has fewer components than the typical one has not taken the same way.
        let size = |run: &Timeline| run.schedule.judged().count();
        let comparable = healthy
            .iter()
            .filter(|&&index| size(&runs[index]).abs_diff(size(typical)) * 10 <= size(typical));
        let totals: Series = comparable
            .filter_map(|&index| Some((index, runs[index].judged_window()?.length())))
            .collect();
        Self {
            yardstick: Yardstick::of_bands(
                bands.iter().filter(|(key, _)| key.is_part()).map(|(_, band)| band),
            ),
            total: (!totals.is_empty()).then(|| band(&totals, tolerance.overall)),
            series,
            bands,
            scatter,
        }
    }

    /// Names the runs that the bands leave out: a lone slow baseline, or a slow group of peers.
    pub fn warnings(
        &self,
        runs: &[Timeline],
        quorum: Quorum,
        tolerance: &Tolerance,
    ) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut odd: IndexMap<usize, Vec<&str>> = IndexMap::new();
        for (name, series) in self.series.iter().filter(|(name, _)| !tolerance.ignores(name)) {
            let Some(band) = self.band(name, Gauge::Whole) else { continue };
            let beyond = series.iter().filter(|(_, time)| *time > band.spread.slowest);
            let labels: Vec<_> = beyond.map(|(run, _)| runs[*run].label()).collect();
            if !labels.is_empty() {
                let slow = some_of(&labels, 3);
                let message = format!(
                    "{name} is far slower in {slow} than in the other runs, which are taken as healthy"
                );
                warnings.push(Warning::new(Code::Split, message));
            }
            let (change, thresholds) =
                (Measure::new(band.spread.median, band.spread.slowest), tolerance.thresholds(name));
            let is_noise = band.explains(change.delta, thresholds.min_delta)
                || self
                    .yardstick
                    .is_some_and(|yardstick| change.delta <= yardstick.allows(change.baseline));
            if quorum == Quorum::Baselines && thresholds.are_passed_by(change) && !is_noise {
                let slowest = series.iter().filter(|(_, time)| *time == change.candidate);
                slowest.take(1).for_each(|(run, _)| odd.entry(*run).or_default().push(name));
            }
        }
        warnings.extend(odd.into_iter().map(|(run, names)| {
            let message =
                format!("only this baseline is so slow in {}, and is outvoted", some_of(&names, 3));
            Warning::new(Code::OddBaseline, message).about(runs[run].label())
        }));
        warnings
    }

    pub fn band(&self, name: &Text, gauge: Gauge) -> Option<&Band> {
        self.band_of(&Key::Component(name.clone(), gauge))
    }

    pub fn band_of(&self, key: &Key) -> Option<&Band> {
        self.bands.get(key)
    }

    /// Each run's time in the `counted` components of the critical path, with the median for any
    /// that it lacks.
    pub fn path_series(
        &self,
        typical: &Timeline,
        runs: usize,
        counted: impl Fn(&Text) -> bool,
    ) -> Series {
        let mut sums: Series = (0..runs).map(|run| (run, Micros::ZERO)).collect();
        for name in typical.schedule.critical() {
            let Some(median) = self.band(name, Gauge::Whole).map(|band| band.spread.median) else {
                continue;
            };
            sums.iter_mut().for_each(|(_, sum)| *sum += median);
            self.series[name]
                .iter()
                .filter(|_| counted(name))
                .for_each(|(run, time)| sums[*run].1 += *time - median);
        }
        sums
    }
}

/// Baselines are all known to be healthy, so only a lone slowest among enough of them is outvoted.
/// Peers are not. A slow group of them is left out, and so is the slowest of the rest, which would
/// otherwise excuse itself.
fn band(
    sorted: &[Micros],
    typical: Option<Micros>,
    quorum: Quorum,
    thresholds: Thresholds,
    scatter: f64,
) -> Band {
    let count = sorted.len();
    if quorum == Quorum::Baselines {
        return Band::of(sorted, count - usize::from(count >= ENOUGH_RUNS), typical);
    }
    let least = count.div_ceil(3).max(2);
    let is_gap = |cut: &usize| {
        let gap = Measure::new(sorted[cut - 1], sorted[*cut]);
        thresholds.are_passed_by(gap)
            && gap.delta
                > noise::deviation(&sorted[..*cut])
                    .max(gap.baseline.scaled(scatter))
                    .scaled(GAP_DEVIATIONS)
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
        let spreads = all.clone().map(|series| noise::spread(&sorted(series)));
        let long = spreads.filter(|own| own.median >= least && own.runs > 1);
        long.map(|own| own.deviation.share_of(own.median)).collect::<Vec<_>>()
    };
    let mut shares = Some(shares(Micros::seconds(10)))
        .filter(|long| long.len() >= 4)
        .unwrap_or_else(|| shares(Micros::SECOND));
    shares.sort_by(f64::total_cmp);
    shares.get(shares.len().saturating_sub(1) * 3 / 4).copied().unwrap_or_default()
}
