//! How much may change before it is a finding.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::base::{Glob, Measure, Micros, Text, yaml};
use crate::timeline::Milestone;

/// Whether a slowdown must also stand out from the scatter of the runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Noise")]
pub enum NoiseSetting {
    #[default]
    #[serde(alias = "on")]
    Auto,
    Off,
}

/// A length of time with its unit, such as `20s` or `1m30s`.
#[derive(Clone, Copy, Debug, JsonSchema)]
#[schemars(rename = "Delta")]
pub struct Length(#[schemars(with = "String")] pub Micros);

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        yaml::parsed(deserializer, "a duration such as 20s", |written| {
            let duration = humantime::parse_duration(written).map(|duration| Self(duration.into()));
            duration.map_err(|_| format!("`{written}` is not a duration such as `20s` or `1m30s`"))
        })
    }
}

/// The longest that things may take, whatever the baselines took.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budgets {
    /// From the first judged milestone to the last.
    pub total: Option<Length>,
    pub components: BTreeMap<Text, Length>,
}

#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    pub min_delta: Micros,
    pub min_percent: f64,
}

impl Default for Thresholds {
    /// Between two healthy real runs no component moved by more than 13 s, and 10 s with 10%
    /// raised a false alarm.
    fn default() -> Self {
        Self { min_delta: Micros::seconds(20), min_percent: 15.0 }
    }
}

impl Thresholds {
    /// Whether they are passed, and by growth.
    pub fn are_exceeded_by(self, measure: Measure) -> bool {
        measure.delta > Micros::ZERO && self.are_passed_by(measure)
    }

    /// Against the shorter duration, so that swapping the runs gives the same answer.
    pub fn are_passed_by(self, measure: Measure) -> bool {
        let change = measure.delta.abs();
        let shorter = measure.baseline.min(measure.candidate);
        change > Micros::ZERO
            && change >= self.min_delta
            && change >= shorter.scaled(self.min_percent / 100.0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tolerance {
    pub overall: Thresholds,
    pub components: BTreeMap<Text, Thresholds>,
    /// Components and milestones.
    pub ignored: Vec<Glob>,
    /// Components whose time is expected to change, each with its bound if it has one.
    pub expected: Vec<(Glob, Option<Micros>)>,
    /// Components that are expected to fail. They excuse no other component's failure.
    pub expected_to_fail: Vec<Glob>,
    /// The components that each component waits for.
    pub needs: BTreeMap<Text, Vec<Text>>,
    pub noise: NoiseSetting,
    pub budgets: Budgets,
}

impl Tolerance {
    pub fn thresholds(&self, component: &str) -> Thresholds {
        self.components.get(component).copied().unwrap_or(self.overall)
    }

    pub fn ignores(&self, name: &str) -> bool {
        any_matches(&self.ignored, name)
    }

    /// Whether a milestone is ignored by its own name. Its component may be ignored as well.
    pub fn ignores_milestone(&self, milestone: &Milestone) -> bool {
        self.ignores(&milestone.seen.name)
            || milestone.alias.as_ref().is_some_and(|alias| self.ignores(alias))
    }

    pub fn expects_failure(&self, component: &str) -> bool {
        any_matches(&self.expected_to_fail, component)
    }

    /// Whether the user has given this component thresholds of its own, or ignores it.
    pub fn has_own_threshold(&self, component: &str) -> bool {
        self.components.contains_key(component) || self.ignores(component)
    }

    /// By how much the user lets a component of this `usual` length delay the run. Nothing, if the user has
    /// said nothing about it.
    pub fn accepted_delay(&self, component: &str, usual: Micros) -> Option<Micros> {
        let by_threshold = self.components.get(component).map(|thresholds| {
            thresholds.min_delta.max(usual.scaled(thresholds.min_percent / 100.0))
        });
        let expected = self.expected.iter().filter(|(glob, _)| glob.matches_name(component));
        let by_expectation = expected.map(|(_, most)| most.unwrap_or(Micros::LONGEST)).max();
        by_threshold.max(by_expectation).max(self.ignores(component).then_some(Micros::LONGEST))
    }
}

fn any_matches(globs: &[Glob], name: &str) -> bool {
    globs.iter().any(|glob| glob.matches_name(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_must_pass_both_twenty_seconds_and_fifteen_percent() {
        let passes = |baseline, candidate| {
            let measure = Measure::new(Micros::seconds(baseline), Micros::seconds(candidate));
            Thresholds::default().are_passed_by(measure)
        };
        // For a short step the 20 s decide. For one of 600 s the 15% do, which are 90 s.
        assert_eq!([passes(10, 29), passes(10, 30)], [false, true]);
        assert_eq!([passes(600, 689), passes(600, 690)], [false, true]);
    }
}
