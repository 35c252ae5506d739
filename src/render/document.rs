//! The YAML and JSON documents of a diff and a matrix.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Failure, Format};
use crate::compare::{Entry, Finding, Measure, Row, Usual};
use crate::fleet::Shift;
use crate::gate::Verdict;
use crate::report::{Diff, Matrix, MatrixRow};
use crate::source::Source;
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::Run;
use crate::warning::Warning;
use crate::yaml;

const DIFF: &str = "bootdiff/diff/v1";
const MATRIX: &str = "bootdiff/matrix/v1";

pub fn encode(document: &impl Serialize, format: Format) -> Result<String, Failure> {
    Ok(match format {
        Format::Yaml => yaml::to_string(document)?,
        _ => serde_json::to_string_pretty(document)? + "\n",
    })
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Run")]
struct RunSummary<'a> {
    label: &'a Text,
    kubernetes: Option<&'a Text>,
    source: Source,
    /// The members of a directory or an archive that were used.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    files: &'a [Text],
    /// The last record.
    end: Micros,
}

impl<'a> From<&'a Run> for RunSummary<'a> {
    fn from(run: &'a Run) -> Self {
        let Run { label, kubernetes, source, files, end, .. } = run;
        Self { label, kubernetes: kubernetes.as_ref(), source: *source, files, end: *end }
    }
}

/// A run against its baselines. With several, every baseline figure is their median.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "bootdiff diff")]
pub struct DiffDocument<'a> {
    #[schemars(extend("const" = DIFF))]
    schema: &'static str,
    verdict: Verdict,
    baselines: Vec<RunSummary<'a>>,
    candidate: RunSummary<'a>,
    /// In deployment order.
    findings: &'a [Finding],
    #[serde(serialize_with = "yaml::one_per_line")]
    components: &'a [Row],
    /// From the first shared milestone to the last.
    total: Measure,
    /// The parts of `total.delta`.
    #[serde(serialize_with = "yaml::one_per_line")]
    ledger: &'a [Entry],
    warnings: &'a [Warning],
}

impl<'a> From<&'a Diff> for DiffDocument<'a> {
    fn from(diff: &'a Diff) -> Self {
        Self {
            schema: DIFF,
            verdict: diff.verdict(),
            baselines: diff.baselines.iter().map(|baseline| (&baseline.run).into()).collect(),
            candidate: (&diff.candidate.run).into(),
            findings: diff.findings(),
            components: &diff.comparison.rows,
            total: diff.comparison.ledger.total,
            ledger: &diff.comparison.ledger.rows,
            warnings: diff.warnings(),
        }
    }
}

/// Many runs, each judged against the whole set.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "bootdiff matrix")]
pub struct MatrixDocument<'a> {
    #[schemars(extend("const" = MATRIX))]
    schema: &'static str,
    verdict: Verdict,
    runs: Vec<JudgedRun<'a>>,
    /// In deployment order.
    #[serde(serialize_with = "yaml::one_per_line")]
    components: Vec<Durations<'a>>,
    shifts: &'a [Shift],
    warnings: &'a [Warning],
}

#[derive(Serialize, JsonSchema)]
struct JudgedRun<'a> {
    #[serde(flatten)]
    run: RunSummary<'a>,
    verdict: Verdict,
    findings: &'a [Finding],
}

#[derive(Serialize, JsonSchema)]
struct Durations<'a> {
    name: &'a Text,
    spread: Option<Usual>,
    /// One for each run; null where it is absent or its duration unknown.
    durations: Vec<Option<Micros>>,
}

impl<'a> From<&'a Matrix> for MatrixDocument<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        let runs = matrix.runs.iter().map(|judged| JudgedRun {
            run: (&judged.run).into(),
            verdict: Verdict::of(&judged.findings),
            findings: &judged.findings,
        });
        let row = |row: &'a MatrixRow| Durations {
            name: &row.name,
            spread: row.usual,
            durations: (0..matrix.runs.len()).map(|run| row.cell(run).duration).collect(),
        };
        Self {
            schema: MATRIX,
            verdict: matrix.verdict(),
            runs: runs.collect(),
            components: matrix.rows.iter().map(row).collect(),
            shifts: &matrix.shifts,
            warnings: matrix.warnings(),
        }
    }
}
