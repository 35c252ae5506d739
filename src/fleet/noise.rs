//! How far chance alone moves a duration. `docs/many-runs.md` has the method and its figures.

use std::collections::HashMap;

use indexmap::IndexMap;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::consensus::Quorum;
use crate::compare::{Measure, Spread};
use crate::text::Text;
use crate::time::Micros;

/// The chance of a false alarm that one verdict is allowed, over all that it tests.
const ALARM_RATE: f64 = 0.05;
/// How many runs the other components' noise counts for.
const BORROWED_RUNS: f64 = 4.0;
/// Two runs cannot tell which of them is the odd one.
const LEAST_RUNS: usize = 3;
/// Deviations from the median past which a run is an incident, and not noise.
const OUTLIER: f64 = 4.0;
/// Makes the median absolute deviation of normal noise its standard deviation.
const MAD_TO_DEVIATION: f64 = 1.4826;

/// One quantity in the runs that show it, each against the consensus.
#[derive(Default)]
pub struct Samples {
    pub runs: Vec<usize>,
    pub deltas: Vec<Micros>,
    baselines: Vec<Micros>,
}

impl Samples {
    pub fn push(&mut self, run: usize, measure: Measure) {
        self.runs.push(run);
        self.deltas.push(measure.delta);
        self.baselines.push(measure.baseline);
    }

    /// What the deltas are counted from.
    pub fn baseline(&self) -> Micros {
        Micros::median(self.baselines.iter().copied()).unwrap_or_default()
    }

    fn median(&self) -> Micros {
        Micros::median(self.deltas.iter().copied()).unwrap_or_default()
    }

    fn typical(&self) -> Micros {
        self.baseline() + self.median()
    }
}

/// The standard deviation without outliers. `expected` keeps a lucky cluster from making outliers
/// of ordinary runs.
pub fn deviation(values: &[Micros], expected: Micros) -> Micros {
    let median = Micros::median(values.iter().copied()).unwrap_or_default();
    let distances = || values.iter().map(|value| (*value - median).abs());
    let robust = Micros::median(distances()).unwrap_or_default().scaled(MAD_TO_DEVIATION);
    let fence = robust.max(expected).scaled(OUTLIER);
    let kept: Vec<_> =
        distances().filter(|distance| *distance <= fence).map(Micros::as_seconds).collect();
    let variance = kept.iter().map(|distance| distance * distance).sum::<f64>()
        / (kept.len().max(2) - 1) as f64;
    Micros::from_seconds(variance.sqrt())
}

/// How many deviations chance passes only once in `tests / ALARM_RATE` times.
pub fn critical_value(freedom: f64, tests: usize) -> f64 {
    let distribution =
        StudentsT::new(0.0, 1.0, freedom.max(1.0)).expect("the parameters are positive");
    distribution.inverse_cdf(1.0 - ALARM_RATE / tests.max(1) as f64)
}

/// A diff judges one run, and a matrix all of them.
fn judged_runs(samples: &Samples, quorum: Quorum) -> usize {
    if quorum == Quorum::All { 1 } else { samples.deltas.len() }
}

pub fn spreads(components: &IndexMap<Text, Samples>, quorum: Quorum) -> HashMap<Text, Spread> {
    let mut shares: Vec<_> = (components.values())
        .filter(|samples| samples.typical() >= Micros::seconds(1))
        .map(|samples| deviation(&samples.deltas, Micros::ZERO).share_of(samples.typical()))
        .collect();
    shares.sort_by(f64::total_cmp);
    let usual_share = shares.get(shares.len().saturating_sub(1) / 2).copied().unwrap_or_default();

    let mut critical = HashMap::new();
    let mut spread = |samples: &Samples| {
        let freedom = samples.deltas.len() - 1;
        let critical = *critical.entry(freedom).or_insert_with(|| {
            critical_value(
                freedom as f64 + BORROWED_RUNS,
                components.len() * judged_runs(samples, quorum),
            )
        });
        spread(samples, samples.typical().scaled(usual_share), critical, quorum)
    };
    components.iter().map(|(name, samples)| (name.clone(), spread(samples))).collect()
}

/// The spread of a quantity that has no peers to borrow from.
pub fn spread_alone(samples: &Samples, quorum: Quorum) -> Spread {
    let critical = critical_value(samples.deltas.len() as f64 - 1.0, judged_runs(samples, quorum));
    spread(samples, Micros::ZERO, critical, quorum)
}

fn spread(samples: &Samples, expected: Micros, critical: f64, quorum: Quorum) -> Spread {
    let runs = samples.deltas.len();
    let deviation = deviation(&samples.deltas, expected);
    // A few runs often look steadier than they are. A noisy component keeps its own figure.
    let (own, freedom) = (deviation.as_seconds(), runs as f64 - 1.0);
    let pooled = (freedom * own.powi(2) + BORROWED_RUNS * expected.as_seconds().powi(2))
        / (freedom + BORROWED_RUNS);
    // The median is itself an estimate, with π/2 times the variance of a mean.
    let of_difference = (1.0 + std::f64::consts::FRAC_PI_2 / runs as f64).sqrt();
    let noise = Micros::from_seconds(critical * own.max(pooled.sqrt()) * of_difference);
    Spread {
        runs,
        median: samples.median(),
        deviation,
        least: samples.deltas.iter().copied().min().unwrap_or_default(),
        most: samples.deltas.iter().copied().max().unwrap_or_default(),
        noise: if runs < LEAST_RUNS { Micros::ZERO } else { noise },
        is_bound: quorum == Quorum::All,
    }
}
