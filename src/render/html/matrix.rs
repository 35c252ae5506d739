//! The page of a matrix: findings, and the durations as a heat map.

use std::collections::HashMap;
use std::fmt::Write;

use askama::Template;

use super::{FindingView, Head, tone};
use crate::catalogue::Trust;
use crate::model::{Finding, Micros, Text};
use crate::render::{EncodeError, fold, summary, words};
use crate::report::{Cell, Matrix, MatrixRow};
use crate::timeline::Milestone;

/// Up to this many runs, each cell has room for its duration.
const WIDE_RUNS: usize = 10;
/// Past this many, a cell is a stripe and only some columns are named.
const NARROW_RUNS: usize = 45;
/// Findings past this many are folded, so that the map is not pages away.
const UNFOLDED: usize = 12;

#[derive(Template)]
#[template(path = "matrix.html")]
struct MatrixPage<'a> {
    head: Head<'a>,
    names: Vec<String>,
    findings: Vec<FindingView>,
    shifts: Vec<(String, usize)>,
    density: &'static str,
    /// Each run's label, and whether it is shown.
    runs: Vec<(&'a str, bool)>,
    rows: Vec<HeatRow<'a>>,
}

struct HeatRow<'a> {
    row: &'a MatrixRow,
    median: String,
    cells: Vec<Square>,
    sparkline: String,
    milestones: Vec<&'a Milestone>,
    /// Indices into the page's findings.
    findings: Vec<usize>,
}

struct Square {
    class: String,
    text: String,
    title: String,
}

pub fn matrix(matrix: &Matrix) -> Result<String, EncodeError> {
    let count = matrix.runs.len();
    let numbers: HashMap<&Text, usize> = matrix.all_rows().map(|row| &row.name).zip(0..).collect();
    let mut findings = Vec::new();
    for judged in &matrix.runs {
        let view = |finding: &Finding| FindingView {
            run: Some(judged.run.label.clone()),
            ..FindingView::new(finding, &numbers)
        };
        findings.extend(
            fold::folded(judged.findings.iter().filter(|own| !summary::is_course(own)))
                .iter()
                .map(|own| view(own)),
        );
    }
    findings.sort_by_key(|finding| (!finding.fails, finding.tone == "quiet"));

    let mut opened = matrix.typical.by_component();
    let mut rows: Vec<_> = (matrix.all_rows())
        .map(|row| HeatRow {
            row,
            median: words::duration(row.usual.map(|usual| usual.median)),
            cells: matrix
                .runs()
                .zip(0..)
                .map(|((label, _), run)| square(row, row.cell(run), label, count))
                .collect(),
            sparkline: sparkline(row, count),
            milestones: opened
                .remove(&row.name)
                .into_iter()
                .flatten()
                .filter(|m| m.trust() > Trust::Info)
                .collect(),
            findings: Vec::new(),
        })
        .collect();
    for (index, finding) in findings.iter().enumerate() {
        for row in finding.links.iter().filter_map(|(_, row)| *row) {
            rows[row].findings.push(index);
        }
    }
    let row_of = |name: Option<&Text>| {
        name.and_then(|name| numbers.get(name).copied()).unwrap_or(matrix.rows.len())
    };
    for shift in &matrix.shifts {
        rows[row_of(shift.component.as_ref())].cells[shift.run].class += " shift";
    }
    let named_every = count.div_ceil(NARROW_RUNS);
    let page = MatrixPage {
        names: summary::names_of_runs(matrix, UNFOLDED).collect(),
        head: Head::new(
            matrix.reference.as_ref().map_or(format!("{count} runs"), |reference| {
                format!("{count} runs against {}", reference.label)
            }),
            Some(matrix.verdict()),
            summary::of_matrix(matrix).join("; "),
            matrix.warnings(),
        ),
        findings,
        shifts: summary::courses(matrix)
            .into_iter()
            .map(|(name, course)| (course, row_of(name)))
            .collect(),
        density: if count <= WIDE_RUNS {
            "wide"
        } else if count <= NARROW_RUNS {
            "narrow"
        } else {
            "stripes"
        },
        runs: matrix
            .runs()
            .zip(0..)
            .map(|((label, _), run)| (label, run % named_every == 0))
            .collect(),
        rows,
    };
    Ok(page.render()?)
}

fn square(row: &MatrixRow, cell: Cell, label: &str, runs: usize) -> Square {
    // Against at least a minute, so that a short component's second is not a deep colour.
    let change = cell
        .duration
        .zip(row.usual)
        .map(|(own, usual)| (own - usual.median).share_of(usual.median.max(Micros::MINUTE)));
    let depth =
        |change: f64| [0.04, 0.12, 0.25].iter().filter(|&&step| change.abs() >= step).count();
    let mut class = match change {
        _ if !cell.is_present => "absent".into(),
        Some(change) => format!("{}{}", if change > 0.0 { 'u' } else { 'd' }, depth(change)),
        None => "unknown".into(),
    };
    let duration = if cell.is_present { words::duration(cell.duration) } else { "absent".into() };
    let mut title = format!("{label}: {duration}");
    let mut text = if runs <= WIDE_RUNS && cell.is_present { duration } else { String::new() };
    if let Some((kind, _)) = cell.finding {
        class = format!("{class} found {}", tone(words::mark(kind)));
        title = format!("{title}, {}", words::name(kind));
        text = format!("{} {text}", words::mark(kind));
    }
    Square { class, text, title }
}

/// A path in a box of 100 by 20, broken where a run has no duration.
fn sparkline(row: &MatrixRow, runs: usize) -> String {
    let most = row.cells.values().filter_map(|cell| cell.duration).max().unwrap_or_default();
    let mut path = String::new();
    let mut command = 'M';
    for run in 0..runs {
        let Some(duration) = row.cell(run).duration else {
            command = 'M';
            continue;
        };
        let (x, y) =
            (run as f64 * 100.0 / (runs - 1).max(1) as f64, 19.0 - duration.share_of(most) * 17.0);
        let _ = write!(path, "{command}{x:.1} {y:.1}h0");
        command = 'L';
    }
    path
}
