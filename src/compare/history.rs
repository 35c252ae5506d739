//! What many runs add to the one timeline that stands for them. With one baseline, nothing.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::Measure;
use crate::sighting::Identity;
use crate::text::Text;
use crate::time::Micros;

#[derive(Debug, Default)]
pub struct History {
    pub optional: HashMap<Identity, Optional>,
    pub durations: HashMap<Text, Spread>,
    /// Of the time from each component's first milestone to its last.
    pub spans: HashMap<Text, Spread>,
    pub overall: Option<Spread>,
    /// The complaints that are normal during each component.
    pub complaints: HashMap<Text, HashSet<Text>>,
}

/// A milestone that a run may lack.
#[derive(Debug)]
pub struct Optional {
    pub reason: Text,
    /// Only logs that stop short of it lack it, which does not excuse a run that goes past it.
    pub is_outside_only: bool,
}

/// How the runs scatter, as differences from the timeline that stands for them.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub runs: usize,
    pub median: Micros,
    pub deviation: Micros,
    pub least: Micros,
    pub most: Micros,
    /// How far from the median noise alone may take a run.
    pub noise: Micros,
    /// Whether a run must also lie outside all of them. Not so if it is one of them.
    pub is_bound: bool,
}

/// A spread as it is reported.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Spread")]
pub struct Usual {
    pub runs: usize,
    pub median: Micros,
    /// The standard deviation, without outliers.
    pub deviation: Micros,
    pub fastest: Micros,
    pub slowest: Micros,
}

impl Spread {
    /// The measure with the runs' median as its baseline.
    pub fn centred(spread: Option<&Self>, measure: Measure) -> Measure {
        let median = spread.map_or(Micros::ZERO, |spread| spread.median);
        Measure::new((measure.baseline + median).max(Micros::ZERO), measure.candidate)
    }

    /// Whether a difference from the median is more than these runs explain.
    pub fn is_cleared_by(&self, delta: Micros) -> bool {
        let is_outside = !(self.least..=self.most).contains(&(self.median + delta));
        delta.abs() > self.noise && (is_outside || !self.is_bound)
    }

    pub fn around(&self, median: Micros) -> Usual {
        let at = |difference| (median + difference - self.median).max(Micros::ZERO);
        let Self { runs, deviation, .. } = *self;
        Usual { runs, median, deviation, fastest: at(self.least), slowest: at(self.most) }
    }
}
