//! `bootdiff.yaml` to catalogue rules and policy.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, IntoDeserializer};
use serde::{Deserialize, Deserializer};

use crate::base::{Error, ErrorKind, Glob, Text, limits, yaml};
use crate::compare::align::sight;
use crate::compare::gate::{self, DEFAULT_FAIL_ON, Expectation, Policy};
use crate::compare::names::{self, Aliases, Translated};
use crate::compare::tolerance::{Budgets, Length, NoiseSetting, Thresholds, Tolerance};
use crate::model::{FindingKind, Warning};
use crate::read::{OwnRules, Pattern, RuleSet, input};
use crate::timeline::Timeline;
use crate::timeline::catalogue::{Catalogue, Needs, Rule};
use crate::timeline::load::Loader;

/// How runs are read and judged: the contents of a `bootdiff.yaml`.
#[derive(Clone, Debug, Default)]
pub struct Config(Settings);

/// How bootdiff reads and judges runs. Every key is optional.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "bootdiff configuration")]
pub struct Settings {
    /// Your own components, ahead of the catalogue.
    components: Vec<Rule>,
    /// Words of names, each with what other runs call it, such as `sso: keycloak`.
    aliases: Aliases,
    /// The components that each component waits for, such as `nova: [keystone, glance]`.
    needs: Needs,
    /// Lines that mark milestones, in any log with timestamps.
    patterns: Vec<Pattern>,
    /// Readers for the logs of your own tools, in the format of the built-in ones.
    readers: Vec<RuleSet>,
    thresholds: AllThresholds,
    /// `off` leaves a slowdown to the thresholds, however much the runs scatter.
    noise: NoiseSetting,
    budgets: Budgets,
    /// The kinds of finding that fail the gate, or `none`.
    fail_on: Option<FailOn>,
    /// Components and milestones that are never judged.
    ignore: Vec<Glob>,
    /// Known changes, which are shown and do not fail.
    expect: Vec<Expectation>,
}

impl Settings {
    fn mistake(&self) -> Option<String> {
        for RuleSet { name, recognise, .. } in &self.readers {
            if recognise.is_empty() || recognise.iter().any(String::is_empty) {
                return Some(format!(
                    "the reader `{name}` needs a text from its log under `recognise`"
                ));
            }
        }
        self.expect.iter().find_map(Expectation::mistake).or_else(|| self.aliases.mistake())
    }
}

/// A duration has changed once it passes both `min-delta` and `min-percent`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct AllThresholds {
    min_delta: Option<Length>,
    min_percent: Option<Percent>,
    /// By component. What one leaves out is taken from above.
    components: BTreeMap<Text, OwnThresholds>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct OwnThresholds {
    min_delta: Option<Length>,
    min_percent: Option<Percent>,
}

impl OwnThresholds {
    fn or(self, other: Thresholds) -> Thresholds {
        Thresholds {
            min_delta: self.min_delta.map_or(other.min_delta, |delta| delta.0),
            min_percent: self.min_percent.map_or(other.min_percent, |percent| percent.0),
        }
    }
}

#[derive(Clone, Copy, Debug, JsonSchema)]
struct Percent(#[schemars(range(min = 0))] f64);

#[derive(Clone, Debug, JsonSchema)]
struct FailOn(#[schemars(schema_with = "kinds_or_none")] Vec<FindingKind>);

fn kinds_or_none(generator: &mut SchemaGenerator) -> Schema {
    let (list, one) =
        (generator.subschema_for::<Vec<FindingKind>>(), generator.subschema_for::<FindingKind>());
    json_schema!({"anyOf": [list, one, {"const": "none"}]})
}

impl<'de> Deserialize<'de> for Percent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        yaml::parsed(deserializer, "a percentage such as 15", |written| {
            let number =
                written.trim_end_matches('%').trim().parse().ok().filter(|n| is_percent(*n));
            number.map(Self).ok_or_else(|| format!("`{written}` is not a percentage such as `15`"))
        })
    }
}

fn is_percent(number: f64) -> bool {
    number.is_finite() && number >= 0.0
}

impl<'de> Deserialize<'de> for FailOn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Kinds;

        impl<'de> de::Visitor<'de> for Kinds {
            type Value = Vec<FindingKind>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list of kinds of finding, or `none`")
            }

            fn visit_str<E: de::Error>(self, written: &str) -> Result<Self::Value, E> {
                if written == "none" {
                    return Ok(Vec::new());
                }
                let names = written.split(',').map(str::trim);
                names.map(|name| FindingKind::deserialize(name.into_deserializer())).collect()
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list))
            }
        }

        deserializer.deserialize_any(Kinds).map(Self)
    }
}

impl Config {
    /// Reads a configuration file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().to_string_lossy();
        let mut bytes = Vec::new();
        let most = limits::CONFIG_BYTES as u64 + 1;
        let refused = |why: String| Err(ErrorKind::Config.about(&name, why));
        let read = File::open(&path)
            .and_then(|file| input::text(file)?.take(most).read_to_end(&mut bytes));
        if let Err(error) = read {
            return refused(format!("cannot be read: {error}; check the path given to --config"));
        } else if bytes.len() > limits::CONFIG_BYTES {
            let mib = limits::CONFIG_BYTES / limits::MIB;
            return refused(format!(
                "larger than the limit of {mib} MiB; check that it is a configuration"
            ));
        }
        Self::parse(&name, &String::from_utf8_lossy(&bytes))
    }

    /// Reads a configuration from YAML text. `name` stands for it in errors.
    pub fn parse(name: &str, yaml: &str) -> Result<Self, Error> {
        let document: Option<Settings> =
            yaml::from_str(yaml).map_err(|error| ErrorKind::Config.about(name, error))?;
        let document = document.unwrap_or_default();
        document
            .mistake()
            .map_or(Ok(Self(document)), |mistake| Err(ErrorKind::Config.about(name, mistake)))
    }

    /// Sets the kinds of finding that fail the gate.
    pub fn set_fail_on(&mut self, kinds: impl IntoIterator<Item = FindingKind>) {
        self.0.fail_on = Some(FailOn(kinds.into_iter().collect()));
    }

    /// Sets the least change of a duration that is a finding. A component's own threshold stays.
    pub fn set_min_delta(&mut self, delta: Duration) {
        self.0.thresholds.min_delta = Some(Length(delta.into()));
    }

    /// Sets that least change as a percentage of the shorter duration.
    pub fn set_min_percent(&mut self, percent: f64) -> Result<(), Error> {
        if !is_percent(percent) {
            return Err(ErrorKind::Config
                .about("min-percent", format!("{percent} is not a percentage such as 15")));
        }
        self.0.thresholds.min_percent = Some(Percent(percent));
        Ok(())
    }

    /// Sets whether a slowdown must also stand out from the scatter of the runs. It must by default.
    pub fn set_noise(&mut self, counts: bool) {
        self.0.noise = if counts { NoiseSetting::Auto } else { NoiseSetting::Off };
    }

    /// Adds a run to a folder of baselines, and deletes the oldest that were saved there beyond
    /// `keep`. Returns the new file. Fails for a run that failed or is unfinished.
    pub fn save(
        &self,
        run: &Timeline,
        folder: impl AsRef<Path>,
        keep: Option<NonZeroUsize>,
    ) -> Result<PathBuf, Error> {
        gate::baseline::check(run, &self.tolerance())?;
        run.add_to(folder.as_ref(), keep)
    }

    /// Reads runs with this configuration's components and patterns.
    pub fn loader(&self) -> Loader<'_> {
        Loader::new(
            self.catalogue(),
            OwnRules { patterns: &self.0.patterns, readers: &self.0.readers },
        )
    }

    /// The runs in the names of the first of them, without the namespaces that tests made for a moment.
    pub(crate) fn translate(&self, runs: &[&Timeline]) -> (Vec<Translated>, Vec<Warning>) {
        let (mut translated, mut warnings) =
            names::translate(runs, &self.0.aliases, self.catalogue());
        let mut timelines: Vec<_> = translated.iter_mut().map(|run| &mut run.timeline).collect();
        warnings.extend(sight::short_lived::hide(&mut timelines));
        (translated, warnings)
    }

    fn catalogue(&self) -> Catalogue<'_> {
        Catalogue { rules: &self.0.components, needs: &self.0.needs }
    }

    pub(crate) fn tolerance(&self) -> Tolerance {
        let Settings { thresholds, expect, .. } = &self.0;
        let AllThresholds { min_delta, min_percent, ref components } = *thresholds;
        let overall = OwnThresholds { min_delta, min_percent }.or(Thresholds::default());
        let components = components.iter().map(|(name, given)| (name.clone(), given.or(overall)));
        Tolerance {
            overall,
            components: components.collect(),
            ignored: self.0.ignore.clone(),
            expected: expect.iter().filter_map(Expectation::of_timing).collect(),
            expected_to_fail: expect.iter().filter_map(Expectation::of_failure).cloned().collect(),
            needs: self.0.needs.clone(),
            noise: self.0.noise,
            budgets: self.0.budgets.clone(),
        }
    }

    pub(crate) fn policy(&self) -> Policy {
        let fail_on = self.0.fail_on.as_ref().map_or(&DEFAULT_FAIL_ON[..], |kinds| &kinds.0);
        Policy { fail_on: fail_on.to_vec(), expectations: self.0.expect.clone() }
    }
}
