//! The run from which a component's duration changed for good.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use super::noise::{self, Samples};
use crate::compare::{Measure, Thresholds};
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::Timeline;

/// Fewer runs on a level are an incident, not a level.
const LEVEL_RUNS: usize = 3;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Shift {
    pub component: Text,
    /// The first run on the new level.
    pub run: Text,
    #[serde(skip)]
    pub index: usize,
    /// The median duration on each side.
    pub before: Micros,
    pub after: Micros,
}

/// `components` is how many series are searched, since each is a chance to be fooled.
pub fn find(
    name: &Text,
    samples: &Samples,
    runs: &[Timeline],
    thresholds: Thresholds,
    components: usize,
) -> Vec<Shift> {
    let baseline = samples.baseline();
    let series: Vec<_> = samples.deltas.iter().map(|delta| baseline + *delta).collect();
    let mut bounds = vec![0, series.len()];
    let mut open: Vec<Range<usize>> = Vec::from_iter(Some(0..series.len()));
    while let Some(range) = open.pop() {
        let part = &series[range.clone()];
        if let Some(cut) = best_cut(part).filter(|&cut| is_shift(part, cut, thresholds, components))
        {
            bounds.push(range.start + cut);
            open.extend([range.start..range.start + cut, range.start + cut..range.end]);
        }
    }
    bounds.sort_unstable();
    let shift = |bounds: &[usize]| {
        let index = samples.runs[bounds[1]];
        let (before, after) =
            (median(&series[bounds[0]..bounds[1]]), median(&series[bounds[1]..bounds[2]]));
        Shift { component: name.clone(), run: runs[index].run.label.clone(), index, before, after }
    };
    bounds.windows(3).map(shift).collect()
}

fn median(values: &[Micros]) -> Micros {
    Micros::median(values.iter().copied()).unwrap_or_default()
}

/// Where two levels fit best, after a running median has taken out single incidents.
fn best_cut(series: &[Micros]) -> Option<usize> {
    let count = series.len();
    let last = count.checked_sub(LEVEL_RUNS).filter(|&last| last >= LEVEL_RUNS)?;
    let around =
        |at: usize| median(&series[at.saturating_sub(1).min(count - 3)..][..3]).as_seconds();
    let smooth: Vec<_> = (0..count).map(around).collect();
    let mean = smooth.iter().sum::<f64>() / count as f64;
    let mut excess = 0.0;
    let fits = smooth[..last].iter().zip(1..).map(|(value, cut)| {
        excess += value - mean;
        (cut, excess * excess / (cut * (count - cut)) as f64)
    });
    fits.filter(|(cut, _)| *cut >= LEVEL_RUNS)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(cut, _)| cut)
}

fn is_shift(series: &[Micros], cut: usize, thresholds: Thresholds, components: usize) -> bool {
    let (before, after) = series.split_at(cut);
    let levels = Measure::new(median(before), median(after));
    if !thresholds.are_passed_by(levels) {
        return false;
    }
    let is_new =
        |value: &&Micros| (**value - levels.candidate).abs() < (**value - levels.baseline).abs();
    let strays =
        [before.iter().filter(is_new).count(), after.iter().filter(|value| !is_new(value)).count()];
    let has_held = after.iter().rev().take(LEVEL_RUNS).filter(is_new).count() * 2 > LEVEL_RUNS;

    let residuals: Vec<_> = before
        .iter()
        .map(|v| *v - levels.baseline)
        .chain(after.iter().map(|v| *v - levels.candidate))
        .collect();
    let error = (1.0 / before.len() as f64 + 1.0 / after.len() as f64).sqrt();
    let critical = noise::critical_value(series.len() as f64 - 2.0, components * series.len());
    let is_beyond_noise =
        levels.delta.abs() > noise::deviation(&residuals, Micros::ZERO).scaled(error * critical);
    has_held && is_beyond_noise && strays[0] * 5 <= before.len() && strays[1] * 5 <= after.len()
}
