//! The page of a matrix: findings, and the durations as a heat map.

use std::collections::HashMap;

use askama::Template;

use super::{FindingView, PageHead, tone};
use crate::base::{Micros, Text};
use crate::model::{Company, Finding, FindingKind};
use crate::report::formats::EncodeError;
use crate::report::wording::{cells, runs, story, summary, verdict, words};
use crate::report::{Cell, Matrix, MatrixRow, Shift};
use crate::timeline::Milestone;

/// Up to this many runs, each cell has room for its duration.
const WIDE_RUNS: usize = 10;
/// Past this many, a cell is a stripe and only some columns are named.
const NARROW_RUNS: usize = 45;
/// Findings past this many are folded, so that the map is not pages away.
const UNFOLDED: usize = 12;
/// How many runs are named under a chart.
const DAYS: usize = 4;

#[derive(Template)]
#[template(path = "matrix.html")]
struct MatrixPage<'a> {
    head: PageHead<'a>,
    names: Vec<String>,
    findings: Vec<FindingView>,
    /// Each statement, with the number of its row and the address of its run.
    story: Vec<(String, usize, Option<&'a str>)>,
    has_shifts: bool,
    /// The whole run and each component that has shifted, if the runs have an order.
    courses: Vec<Course>,
    density: &'static str,
    /// Each run's name and address, and whether the name is shown.
    runs: Vec<(String, Option<&'a str>, bool)>,
    rows: Vec<HeatRow<'a>>,
}

struct HeatRow<'a> {
    row: &'a MatrixRow,
    median: String,
    cells: Vec<Square>,
    sparkline: String,
    /// Where on that line it shifted or failed, each with its class.
    marks: Vec<(String, &'static str)>,
    milestones: Vec<&'a Milestone>,
    /// Indices into the page's findings.
    findings: Vec<usize>,
}

/// A large chart of one row, with a scale on both sides.
struct Course {
    row: usize,
    /// The durations at the top and in the middle.
    scale: [Micros; 2],
    /// The names of some runs, each with its place.
    days: Vec<(String, String)>,
    /// How large each shift was and when it came, with its place.
    shifts: Vec<(String, String)>,
}

struct Square {
    class: String,
    text: String,
    title: String,
}

pub fn matrix<'a>(matrix: &'a Matrix) -> Result<String, EncodeError> {
    let count = matrix.runs.len();
    let numbers: HashMap<&Text, usize> = matrix.all_rows().map(|row| &row.name).zip(0..).collect();
    let mut findings = Vec::new();
    for (run, judged) in matrix.runs.iter().enumerate() {
        let view = |finding: &Finding| FindingView {
            run: Some(runs::name(&judged.run).into()),
            ..FindingView::new(finding, &numbers)
        };
        findings.extend(story::untold(matrix, run).iter().map(|finding| view(finding)));
    }
    findings.sort_by_key(|finding| (!finding.fails, finding.tone == "quiet"));

    let names: Vec<_> = matrix.runs.iter().map(|judged| runs::name(&judged.run)).collect();
    let mut opened = matrix.typical.by_component();
    let judged = |mut milestones: Vec<&'a Milestone>| {
        milestones.retain(|milestone| milestone.role.is_judged());
        milestones
    };
    let mut rows: Vec<_> = (matrix.all_rows())
        .map(|row| HeatRow {
            row,
            median: cells::median(row),
            marks: marks(matrix, row),
            cells: (0..count).map(|run| square(row, row.cell(run), &names[run], count)).collect(),
            sparkline: sparkline(matrix, row),
            milestones: judged(opened.remove(&row.name).unwrap_or_default()),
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
    let heading =
        |(name, run): (_, usize)| (name, runs::link(&matrix.runs[run].run), run % named_every == 0);
    let story = story::of(matrix).into_iter();
    let story =
        story.map(|told| (told.text, row_of(told.component), told.run.and_then(runs::link)));
    let against =
        matrix.reference.as_ref().map(|reference| format!(" against {}", reference.label));
    let title = format!("{count} runs{}", against.unwrap_or_default());
    let summary = verdict::of_matrix(matrix).join("; ");
    let page = MatrixPage {
        names: summary::names_of_runs(matrix, UNFOLDED).collect(),
        head: PageHead::new(title, Some(matrix.verdict()), summary, matrix.warnings()),
        findings,
        story: story.collect(),
        has_shifts: !matrix.shifts.is_empty(),
        courses: courses(matrix),
        density: if count <= WIDE_RUNS {
            "wide"
        } else if count <= NARROW_RUNS {
            "narrow"
        } else {
            "stripes"
        },
        runs: names.into_iter().zip(0..).map(heading).collect(),
        rows,
    };
    Ok(page.render()?)
}

fn square(row: &MatrixRow, cell: Cell, label: &str, runs: usize) -> Square {
    // Against at least a minute, so that a short component's second is not a deep colour.
    let change = cell
        .duration
        .zip(row.usual)
        .map(|(took, usual)| (took - usual.median).share_of(usual.median.max(Micros::MINUTE)));
    let depth =
        |change: f64| [0.04, 0.12, 0.25].iter().filter(|&&step| change.abs() >= step).count();
    let mut class = match change {
        _ if !cell.is_present => "absent".into(),
        Some(change) => format!("{}{}", if change > 0.0 { 'u' } else { 'd' }, depth(change)),
        None => "unknown".into(),
    };
    let duration = if cell.is_present { cells::duration(cell.duration) } else { "absent".into() };
    let mut title = format!("{label}: {duration}");
    let mut text = if runs <= WIDE_RUNS && cell.is_present { duration } else { String::new() };
    if let Some((kind, _)) = cell.finding {
        class = format!("{class} found {}", tone(words::mark(kind)));
        title = format!("{title}, {}", words::name(kind));
        text = format!("{} {text}", words::mark(kind));
    }
    Square { class, text, title }
}

fn place(run: usize, runs: usize) -> f64 {
    run as f64 * 100.0 / (runs - 1).max(1) as f64
}

fn courses(matrix: &Matrix) -> Vec<Course> {
    let count = matrix.runs.len();
    let day = |run: usize| runs::day(&matrix.runs[run].run);
    let mut courses = Vec::new();
    if matrix.company == Company::Fleet || count <= WIDE_RUNS {
        return courses;
    }
    for (number, row) in matrix.all_rows().enumerate() {
        let is_its_own =
            |shift: &&Shift| shift.component.as_deref().unwrap_or(Matrix::WHOLE_RUN) == &*row.name;
        let label = |shift: &Shift| {
            (
                format!("{:.1}%", place(shift.run, count)),
                format!("{} on {}", shift.levels.delta.signed(), day(shift.run)),
            )
        };
        let shifts: Vec<_> = matrix.shifts.iter().filter(is_its_own).map(label).collect();
        if !shifts.is_empty() || number == matrix.rows.len() {
            let days = (0..DAYS).map(|step| step * (count - 1) / (DAYS - 1));
            let days = days.map(|run| (format!("{:.1}%", place(run, count)), day(run))).collect();
            let top = top(matrix, row);
            courses.push(Course { row: number, scale: [top, top.scaled(0.5)], days, shifts });
        }
    }
    courses.rotate_right(1);
    courses.truncate(UNFOLDED);
    courses
}

/// The length of a run that broke says nothing, so a chart passes over it.
fn points<'a>(matrix: &'a Matrix, row: &'a MatrixRow) -> impl Iterator<Item = (usize, Micros)> {
    let whole = (0..matrix.runs.len()).filter(|&run| !matrix.runs[run].run.was_incomplete());
    whole.filter_map(|run| Some((run, row.cell(run).duration?)))
}

/// A round duration at the top of a row's chart.
fn top(matrix: &Matrix, row: &MatrixRow) -> Micros {
    let most = points(matrix, row).map(|(_, duration)| duration).max().unwrap_or_default();
    let step = if most > Micros::seconds(240) { 120 } else { 10 };
    Micros::seconds((most.as_seconds() as i64 / step + 1) * step)
}

/// The whole run has the marks of all components.
fn marks(matrix: &Matrix, row: &MatrixRow) -> Vec<(String, &'static str)> {
    let is_whole = &*row.name == Matrix::WHOLE_RUN;
    let has_failed = |&run: &usize| match is_whole {
        true => matrix.runs[run].run.was_incomplete(),
        false => matches!(row.cell(run).finding, Some((FindingKind::Failed, _))),
    };
    let shifts = matrix
        .shifts
        .iter()
        .filter(|shift| is_whole || shift.component.as_ref() == Some(&row.name));
    let all = (0..matrix.runs.len())
        .filter(has_failed)
        .map(|run| (run, "failure"))
        .chain(shifts.map(|shift| (shift.run, "step")));
    all.map(|(run, class)| (format!("{:.1}", place(run, matrix.runs.len())), class)).collect()
}

/// A path in a box of 100 by 20.
fn sparkline(matrix: &Matrix, row: &MatrixRow) -> String {
    let (runs, top) = (matrix.runs.len(), top(matrix, row));
    let mut path = String::new();
    for (run, duration) in points(matrix, row) {
        let command = if path.is_empty() || matrix.company == Company::Fleet { 'M' } else { 'L' };
        let height = 20.0 - duration.share_of(top) * 20.0;
        path += &format!("{command}{:.1} {height:.2}h0", place(run, runs));
    }
    path
}
