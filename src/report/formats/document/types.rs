//! The documents of a diff and a matrix, `bootdiff/diff/v1` and `bootdiff/matrix/v1`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::{Measure, Micros, Spread, Text, yaml};
use crate::model::{Finding, NamePair, Sides, Source, SpecChange, Verdict, Warning};
use crate::timeline::Basis;
use crate::timeline::saved::is_false;

pub const DIFF: &str = "bootdiff/diff/v1";
pub const MATRIX: &str = "bootdiff/matrix/v1";

#[derive(Serialize, JsonSchema)]
pub struct Run<'a> {
    pub label: &'a Text,
    /// The first record as RFC 3339, unless the log lacks the year or the zone.
    pub started: Option<Text>,
    /// The first record's time, with as much as the log says of it.
    pub clock: Option<Text>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub meta: &'a BTreeMap<Text, Text>,
    pub kubernetes: Option<&'a Text>,
    /// The most telling of `sources`.
    pub source: Source,
    #[serde(serialize_with = "yaml::on_one_line")]
    pub sources: Vec<Source>,
    /// The members of a directory or an archive that were used.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub files: &'a [Text],
    /// The last record.
    pub end: Micros,
}

/// A run against its baselines. With several, every baseline figure is their median.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "bootdiff diff")]
pub struct DiffDocument<'a> {
    #[schemars(extend("const" = DIFF))]
    pub schema: &'static str,
    pub verdict: Verdict,
    /// The parts of the verdict's sentence, if it leads with a failure or a slowdown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<crate::report::diagnosis::Diagnosis>,
    pub baselines: Vec<Run<'a>>,
    pub candidate: Run<'a>,
    /// How the candidate's names were translated into those of the first baseline.
    #[serde(serialize_with = "yaml::one_per_line")]
    pub names: &'a [NamePair],
    /// Where the runs show their noise. It is given for a step of one minute.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noise: Option<NoiseFigures>,
    /// In deployment order.
    pub findings: &'a [Finding],
    /// What the objects were given differently than in most baselines. A change never fails a run.
    #[serde(serialize_with = "yaml::one_per_line")]
    pub changes: &'a [SpecChange],
    /// What a pass does not vouch for.
    #[serde(serialize_with = "yaml::one_per_line")]
    pub unjudged: Vec<Unjudged<'a>>,
    #[serde(serialize_with = "yaml::one_per_line")]
    pub components: Vec<ComponentRow<'a>>,
    /// The candidate's, first to last.
    #[serde(serialize_with = "yaml::on_one_line")]
    pub critical_path: Vec<&'a Text>,
    /// From the first shared milestone to the last.
    pub total: Measure,
    /// The parts of `total.delta`, along the critical paths.
    #[serde(serialize_with = "yaml::one_per_line")]
    pub ledger: Vec<LedgerRow<'a>>,
    pub warnings: &'a [Warning],
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Noise")]
pub struct NoiseFigures {
    /// How much a step scatters.
    pub percent: f64,
    /// How much one must grow to stand out.
    pub provable_percent: f64,
}

/// Components whose time could not be compared, or only in part.
#[derive(Serialize, JsonSchema)]
pub struct Unjudged<'a> {
    pub components: &'a [Text],
    pub reason: &'static str,
    pub doubt: String,
}

/// One component's duration. A time is null where it is unknown, and `delta` where it is not compared.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Component")]
pub struct ComponentRow<'a> {
    pub name: &'a Text,
    /// Which runs have it.
    #[serde(rename = "in")]
    pub sides: Sides,
    pub baseline: Option<Micros>,
    pub candidate: Option<Micros>,
    pub delta: Option<Micros>,
    /// What the candidate's time rests on.
    pub basis: Option<Basis>,
    /// Off the critical path, the most that it could grow without delaying the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slack: Option<Micros>,
    /// Its end is unknown in a run. If that is so in both, the times stop at its last shared milestone.
    #[serde(skip_serializing_if = "is_false")]
    pub partial: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub ignored: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<Spread>,
}

#[derive(Serialize, JsonSchema)]
pub struct LedgerRow<'a> {
    pub component: &'a Text,
    pub delta: Micros,
}

/// Many runs, each judged against the whole set or against a reference.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "bootdiff matrix")]
pub struct MatrixDocument<'a> {
    #[schemars(extend("const" = MATRIX))]
    pub schema: &'static str,
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<Run<'a>>,
    pub runs: Vec<JudgedRun<'a>>,
    /// In deployment order.
    #[serde(serialize_with = "yaml::one_per_line")]
    pub components: Vec<Durations<'a>>,
    /// From each run's first judged milestone to its last.
    pub total: Durations<'a>,
    pub shifts: Vec<Shift<'a>>,
    pub trends: Vec<Trend>,
    /// The components that failed in some of the runs. A fleet has none.
    pub flaky: Vec<Flaky<'a>>,
    /// The groups of runs that differ from most others, the smallest first. A history has none.
    pub odd: Vec<Odd<'a>>,
    pub warnings: &'a [Warning],
}

#[derive(Serialize, JsonSchema)]
pub struct JudgedRun<'a> {
    #[serde(flatten)]
    pub run: Run<'a>,
    /// How its names were translated into those of the reference or the first run.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub names: &'a [NamePair],
    pub verdict: Verdict,
    pub findings: &'a [Finding],
}

#[derive(Serialize, JsonSchema)]
pub struct Durations<'a> {
    pub name: &'a Text,
    pub spread: Option<Spread>,
    /// One for each run; null where it is absent or its duration unknown.
    pub durations: Vec<Option<Micros>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Shift<'a> {
    /// Or `(whole run)`.
    pub component: Text,
    /// The first run on the new level.
    pub run: &'a Text,
    /// The median on each side.
    pub before: Micros,
    pub after: Micros,
    /// The notes of that run, such as its commit.
    pub meta: &'a BTreeMap<Text, Text>,
    /// What the component or the nodes were given differently in that run.
    pub changes: &'a [SpecChange],
}

#[derive(Serialize, JsonSchema)]
pub struct Flaky<'a> {
    pub component: &'a Text,
    pub failed: usize,
    /// How many runs have it.
    pub runs: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Odd<'a> {
    pub runs: Vec<&'a Text>,
    /// The components that most others have.
    pub lacks: &'a [Text],
    pub changes: &'a [SpecChange],
}

#[derive(Serialize, JsonSchema)]
pub struct Trend {
    /// Or `(whole run)`.
    pub component: Text,
    /// The steady growth from one run to the next.
    pub per_run: Micros,
}
