//! How a time changes over runs in their order: in steps that stay, or steadily.

use std::ops::Range;

use super::noise;
use crate::base::{Measure, Micros};
use crate::compare::tolerance::Thresholds;

/// Fewer runs on a level are an incident, not a level.
const LEVEL_RUNS: usize = 3;
const TREND_RUNS: usize = 8;
/// The chance of a false shift or trend that one matrix is allowed, over all that it tests.
const ALARM_RATE: f64 = 0.05;
/// Several levels always fit somewhat better than one line, which is still the simpler story.
const FOR_SIMPLICITY: f64 = 1.15;

pub enum Course {
    /// The index of each run that begins a new level, and the medians on its two sides.
    Shifts(Vec<(usize, Measure)>),
    /// The growth from run to run, and the line's two ends.
    Trend(Micros, Measure),
}

/// What a change must pass.
#[derive(Clone, Copy)]
pub struct Criteria {
    pub thresholds: Thresholds,
    /// How many series are looked at, since each is a chance to be fooled.
    pub searched: usize,
    /// The deviation of an ordinary component, as a share of its time.
    pub noise: f64,
}

impl Criteria {
    /// A few runs often look steadier than they are.
    fn deviation(self, residuals: &[Micros], level: Micros) -> Micros {
        noise::deviation(residuals).max(level.scaled(self.noise))
    }
}

pub fn course(times: &[Micros], criteria: Criteria) -> Course {
    let bounds = levels(times, criteria);
    let level = |bounds: &[usize]| median(&times[bounds[0]..bounds[1]]);
    let misfit = |bounds: &[usize]| {
        let level = level(bounds);
        distance(times[bounds[0]..bounds[1]].iter().map(|time| *time - level))
    };
    let misfit_of_levels: Micros = bounds.windows(2).map(misfit).sum();
    if let Some((line, misfit_of_line)) = trend(times, criteria)
        && misfit_of_line <= misfit_of_levels.scaled(FOR_SIMPLICITY)
    {
        return line;
    }
    let shift = |bounds: &[usize]| (bounds[1], Measure::new(level(bounds), level(&bounds[1..])));
    Course::Shifts(bounds.windows(3).map(shift).collect())
}

/// How many deviations chance passes only once in `tests / ALARM_RATE` times.
///
/// This is Wallace's approximation of Student's t, on the normal quantile of Abramowitz and Stegun, 26.2.22.
fn t_limit(freedom: f64, tests: usize) -> f64 {
    let freedom = freedom.max(1.0);
    let root = (-2.0 * (ALARM_RATE / tests.max(1) as f64).ln()).sqrt();
    let normal = root - (2.30753 + 0.27061 * root) / (1.0 + 0.99229 * root + 0.04481 * root * root);
    let corrected = normal * (8.0 * freedom + 3.0) / (8.0 * freedom + 1.0);
    (freedom * (corrected * corrected / freedom).exp_m1()).sqrt()
}

fn median(values: &[Micros]) -> Micros {
    Micros::median(values.iter().copied()).unwrap_or_default()
}

fn distance(residuals: impl Iterator<Item = Micros>) -> Micros {
    residuals.map(Micros::abs).sum()
}

/// A rising line and its distance from the times. The slope is the median over runs half the series
/// apart, which no single incident can tilt.
fn trend(times: &[Micros], criteria: Criteria) -> Option<(Course, Micros)> {
    if times.len() < TREND_RUNS {
        return None;
    }
    let half = times.len() / 2;
    let slope =
        Micros::median(times.iter().zip(&times[half..]).map(|(early, late)| *late - *early))?
            .scaled(1.0 / half as f64);
    let flat: Vec<_> =
        times.iter().zip(0..).map(|(time, run)| *time - slope.scaled(f64::from(run))).collect();
    let first = median(&flat);
    let ends = Measure::new(first, first + slope.scaled(times.len() as f64 - 1.0));
    // The two halves' medians differ by half of the growth.
    let error =
        criteria.deviation(&flat, first).scaled((std::f64::consts::PI / half as f64).sqrt());
    let is_beyond_noise =
        ends.delta.scaled(0.5) > error.scaled(t_limit(times.len() as f64 - 2.0, criteria.searched));
    (is_beyond_noise && criteria.thresholds.are_passed_by(ends))
        .then(|| (Course::Trend(slope, ends), distance(flat.iter().map(|time| *time - first))))
}

/// Where each level begins, and the end of the last.
fn levels(times: &[Micros], criteria: Criteria) -> Vec<usize> {
    let mut bounds = vec![0, times.len()];
    let mut open: Vec<Range<usize>> = Vec::from_iter(Some(0..times.len()));
    while let Some(range) = open.pop() {
        let part = &times[range.clone()];
        if let Some(cut) = best_cut(part).filter(|&cut| is_shift(part, cut, criteria)) {
            bounds.push(range.start + cut);
            open.extend([range.start..range.start + cut, range.start + cut..range.end]);
        }
    }
    bounds.sort_unstable();
    bounds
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

fn is_shift(series: &[Micros], cut: usize, criteria: Criteria) -> bool {
    let (before, after) = series.split_at(cut);
    let levels = Measure::new(median(before), median(after));
    if !criteria.thresholds.are_passed_by(levels) {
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
    let t_limit = t_limit(series.len() as f64 - 2.0, criteria.searched * series.len());
    let is_beyond_noise = levels.delta.abs()
        > criteria.deviation(&residuals, levels.baseline).scaled(error * t_limit);
    has_held && is_beyond_noise && strays[0] * 5 <= before.len() && strays[1] * 5 <= after.len()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_limit_agrees_with_the_table_of_students_t() {
        for (freedom, tests, expected) in [(4.0, 10, 4.604), (10.0, 50, 4.144), (30.0, 100, 3.646)]
        {
            let limit = super::t_limit(freedom, tests);
            assert!((limit / expected - 1.0).abs() < 0.03, "{limit} is not {expected}");
        }
    }
}
