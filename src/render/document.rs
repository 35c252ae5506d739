//! The documents of a diff and a matrix, `bootdiff/diff/v1` and `bootdiff/matrix/v1`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::gate::Verdict;
use crate::model::{self, Finding, Measure, Micros, Source, Spread, Text, Warning};
use crate::report::{self, Diff, Matrix, MatrixRow};
use crate::report::{Row, Sides};
use crate::timeline::Basis;
use crate::wire::{self, is_false};
use crate::yaml;

const DIFF: &str = "bootdiff/diff/v1";
const MATRIX: &str = "bootdiff/matrix/v1";

#[derive(Serialize, JsonSchema)]
struct Run<'a> {
    label: &'a Text,
    /// The first record as RFC 3339, unless the log lacks the year or the zone.
    started: Option<Text>,
    /// The first record's time, with as much as the log says of it.
    clock: Option<Text>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    meta: &'a BTreeMap<Text, Text>,
    kubernetes: Option<&'a Text>,
    /// The most telling of `sources`.
    source: Source,
    #[serde(serialize_with = "yaml::on_one_line")]
    sources: Vec<Source>,
    /// The members of a directory or an archive that were used.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    files: &'a [Text],
    /// The last record.
    end: Micros,
}

impl<'a> From<&'a model::Run> for Run<'a> {
    fn from(run: &'a model::Run) -> Self {
        Self {
            label: &run.label,
            started: wire::timeline::started(run),
            clock: run.clock.map(|clock| clock.to_string().into()),
            meta: &run.meta,
            kubernetes: run.kubernetes.as_ref(),
            source: run.source(),
            sources: run.sources(),
            files: &run.files,
            end: run.end,
        }
    }
}

/// A run against its baselines. With several, every baseline figure is their median.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "bootdiff diff")]
pub struct DiffDocument<'a> {
    #[schemars(extend("const" = DIFF))]
    schema: &'static str,
    verdict: Verdict,
    baselines: Vec<Run<'a>>,
    candidate: Run<'a>,
    /// How the candidate's names were translated into those of the first baseline.
    #[serde(serialize_with = "yaml::one_per_line")]
    names: Vec<Names<'a>>,
    /// Where the runs show their noise. It is given for a step of one minute.
    #[serde(skip_serializing_if = "Option::is_none")]
    noise: Option<Noise>,
    /// In deployment order.
    findings: &'a [Finding],
    /// What a pass does not vouch for.
    #[serde(serialize_with = "yaml::one_per_line")]
    unjudged: Vec<Unjudged<'a>>,
    #[serde(serialize_with = "yaml::one_per_line")]
    components: Vec<Component<'a>>,
    /// The candidate's, first to last.
    #[serde(serialize_with = "yaml::on_one_line")]
    critical_path: Vec<&'a Text>,
    /// From the first shared milestone to the last.
    total: Measure,
    /// The parts of `total.delta`, along the critical paths.
    #[serde(serialize_with = "yaml::one_per_line")]
    ledger: Vec<LedgerRow<'a>>,
    warnings: &'a [Warning],
}

/// A name as each of two runs writes it. A `*` stands for the rest of any name.
#[derive(Serialize, JsonSchema)]
struct Names<'a> {
    baseline: &'a Text,
    candidate: &'a Text,
}

fn names(pairs: &[model::NamePair]) -> Vec<Names<'_>> {
    pairs
        .iter()
        .map(|pair| Names { baseline: &pair.baseline, candidate: &pair.candidate })
        .collect()
}

#[derive(Serialize, JsonSchema)]
struct Noise {
    /// How much a step scatters.
    percent: f64,
    /// How much one must grow to stand out.
    provable_percent: f64,
}

/// Components whose time could not be compared, or only in part.
#[derive(Serialize, JsonSchema)]
struct Unjudged<'a> {
    components: &'a [Text],
    reason: &'static str,
    doubt: String,
}

/// One component, with its wait. A time is null where it is unknown, and `delta` where it is not compared.
#[derive(Serialize, JsonSchema)]
struct Component<'a> {
    name: &'a Text,
    /// Which runs have it.
    #[serde(rename = "in")]
    sides: Sides,
    baseline: Option<Micros>,
    candidate: Option<Micros>,
    delta: Option<Micros>,
    /// What the candidate's time rests on.
    basis: Option<Basis>,
    /// Off the critical path, the most that it could grow without delaying the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    slack: Option<Micros>,
    /// Its end is unknown in one run, so both times stop at its last shared milestone.
    #[serde(skip_serializing_if = "is_false")]
    partial: bool,
    #[serde(skip_serializing_if = "is_false")]
    ignored: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    spread: Option<Spread>,
}

impl<'a> From<&'a Row> for Component<'a> {
    fn from(row: &'a Row) -> Self {
        Self {
            name: &row.name,
            sides: row.sides,
            baseline: row.times[0],
            candidate: row.times[1],
            delta: row.delta,
            basis: row.drawn[1].as_ref().and_then(|own| own.basis),
            slack: row.drawn[1].as_ref().and_then(|own| own.slack),
            partial: row.is_partial,
            ignored: row.is_ignored,
            spread: row.spread,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct LedgerRow<'a> {
    component: &'a Text,
    delta: Micros,
}

impl<'a> From<&'a Diff> for DiffDocument<'a> {
    fn from(diff: &'a Diff) -> Self {
        let comparison = &diff.judged.comparison;
        let percent = |change: Micros| (change.share_of(Micros::MINUTE) * 1000.0).round() / 10.0;
        let unjudged = comparison.untimed.iter().map(|(why, components)| Unjudged {
            components,
            reason: why.reason(),
            doubt: why.to_string(),
        });
        Self {
            schema: DIFF,
            verdict: diff.verdict(),
            baselines: diff.baselines.iter().map(|baseline| (&*baseline.run).into()).collect(),
            candidate: (&*diff.candidate.run).into(),
            names: names(&diff.names),
            noise: comparison.yardstick.map(|own| Noise {
                percent: percent(if diff.voters > 1 {
                    own.allows(Micros::MINUTE)
                } else {
                    own.speed_up(Micros::MINUTE)
                }),
                provable_percent: percent(own.allows(Micros::MINUTE)),
            }),
            findings: diff.findings(),
            unjudged: unjudged.collect(),
            components: diff.judged.rows.iter().map(Component::from).collect(),
            critical_path: comparison.traced[1].critical().into_iter().collect(),
            total: comparison.ledger.total,
            ledger: comparison
                .ledger
                .rows
                .iter()
                .map(|(component, delta)| LedgerRow { component, delta: *delta })
                .collect(),
            warnings: diff.warnings(),
        }
    }
}

/// Many runs, each judged against the whole set or against a reference.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "bootdiff matrix")]
pub struct MatrixDocument<'a> {
    #[schemars(extend("const" = MATRIX))]
    schema: &'static str,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<Run<'a>>,
    runs: Vec<JudgedRun<'a>>,
    /// In deployment order.
    #[serde(serialize_with = "yaml::one_per_line")]
    components: Vec<Durations<'a>>,
    /// From each run's first judged milestone to its last.
    total: Durations<'a>,
    shifts: Vec<Shift<'a>>,
    trends: Vec<Trend>,
    warnings: &'a [Warning],
}

#[derive(Serialize, JsonSchema)]
struct JudgedRun<'a> {
    #[serde(flatten)]
    run: Run<'a>,
    /// How its names were translated into those of the reference or the first run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    names: Vec<Names<'a>>,
    verdict: Verdict,
    findings: &'a [Finding],
}

#[derive(Serialize, JsonSchema)]
struct Durations<'a> {
    name: &'a Text,
    spread: Option<Spread>,
    /// One for each run; null where it is absent or its duration unknown.
    durations: Vec<Option<Micros>>,
}

#[derive(Serialize, JsonSchema)]
struct Shift<'a> {
    /// Or `(whole run)`.
    component: Text,
    /// The first run on the new level.
    run: &'a Text,
    /// The median on each side.
    before: Micros,
    after: Micros,
}

#[derive(Serialize, JsonSchema)]
struct Trend {
    /// Or `(whole run)`.
    component: Text,
    /// The steady growth from one run to the next.
    per_run: Micros,
}

impl<'a> From<&'a Matrix> for MatrixDocument<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        let runs = matrix.runs.iter().map(|judged| JudgedRun {
            run: (&*judged.run).into(),
            names: names(&judged.names),
            verdict: Verdict::of(&judged.findings),
            findings: &judged.findings,
        });
        let row = |row: &'a MatrixRow| Durations {
            name: &row.name,
            spread: row.usual,
            durations: (0..matrix.runs.len()).map(|run| row.cell(run).duration).collect(),
        };
        let named = |component: &Option<Text>| {
            component.clone().unwrap_or_else(|| Matrix::WHOLE_RUN.into())
        };
        let shift = |report::Shift { component, run, levels }: &report::Shift| Shift {
            component: named(component),
            run: &matrix.runs[*run].run.label,
            before: levels.baseline,
            after: levels.candidate,
        };
        Self {
            schema: MATRIX,
            verdict: matrix.verdict(),
            reference: matrix.reference.as_deref().map(Run::from),
            runs: runs.collect(),
            components: matrix.rows.iter().map(row).collect(),
            total: row(&matrix.total),
            shifts: matrix.shifts.iter().map(shift).collect(),
            trends: matrix
                .trends
                .iter()
                .map(|own| Trend { component: named(&own.component), per_run: own.per_run })
                .collect(),
            warnings: matrix.warnings(),
        }
    }
}
