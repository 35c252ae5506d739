//! Components against runs: a column for each run while they fit, and a sparkline always.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::screen::{BOLD, CYAN, DIM, PLAIN, Screen, ink, ink_of, widest};
use crate::base::{Micros, Text, counted, some_of};
use crate::model::{Detail, Finding, FindingKind};
use crate::report::formats::Style;
use crate::report::wording::entry::{Entry, Weight};
use crate::report::wording::{cells, fold, runs, story, summary, verdict, words};
use crate::report::{Cell, Matrix, MatrixRow, MatrixRun};

const LEVELS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const CELL_WIDTH: usize = 9;
const LEAST_NAME_WIDTH: usize = 14;
/// A finding that this many runs have is listed once.
const COMMON: usize = 4;
const LISTED_RUNS: usize = 15;
const LISTED_FINDINGS: usize = 6;

pub fn matrix(matrix: &Matrix, style: &Style) -> String {
    let mut screen = Screen::new(style);
    let runs = matrix.runs.len();
    // The word for an untouched component fills its cell, and must not touch the name.
    let gap = usize::from(matrix.rows.iter().any(|row| row.is_untouched));
    let name_width =
        (widest(matrix.all_rows().map(|row| &*row.name)) + gap).clamp(11, screen.width / 3);
    let room = screen.width - name_width - 2 * CELL_WIDTH - 2;
    // Each run's times matter most. To keep them, the spread and the sparkline go, and the names shrink.
    let beside_times = screen.width.saturating_sub((runs + 1) * CELL_WIDTH);
    let is_tight =
        runs * (CELL_WIDTH + 1) > room && beside_times >= name_width.min(LEAST_NAME_WIDTH);
    let name_width = if is_tight { name_width.min(beside_times) } else { name_width };
    let spread_width = if is_tight { 0 } else { CELL_WIDTH };
    let columns = if is_tight || runs * (CELL_WIDTH + 1) <= room { runs } else { 0 };
    let per_mark = runs.div_ceil(room);
    screen.keep_apart(matrix.all_rows().map(|row| &*row.name), name_width);

    let story = story::of(matrix);
    for statement in &story {
        screen.wrap(&statement.text, BOLD);
    }
    if !story.is_empty() {
        screen.end();
    }
    legend(&mut screen, matrix, columns > 0, per_mark);
    screen.left("component", name_width, DIM);
    screen.right("median", CELL_WIDTH, DIM).right("spread", spread_width, DIM);
    for number in 1..=columns {
        screen.right(&number.to_string(), CELL_WIDTH - 1, DIM).space(1);
    }
    let marks = runs.div_ceil(per_mark);
    screen.space(2);
    if columns == 0 {
        screen.put("1", DIM).right(&runs.to_string(), marks.saturating_sub(1).max(2), DIM);
    }
    screen.end();

    for row in matrix.all_rows() {
        let spread = row.usual.map(|usual| format!("±{}", usual.deviation)).unwrap_or_default();
        screen.left(&row.name, name_width, PLAIN);
        screen.right(&cells::median(row), CELL_WIDTH, PLAIN).right(&spread, spread_width, DIM);
        for run in 0..columns {
            cell(&mut screen, row.cell(run));
        }
        if !is_tight {
            sparkline(screen.space(2), row, runs, per_mark);
        }
        screen.end();
    }
    findings(&mut screen, matrix);

    screen.verdict(matrix.verdict(), &verdict::of_matrix(matrix))
}

fn legend(screen: &mut Screen, matrix: &Matrix, lists_all: bool, per_mark: usize) {
    let runs = &matrix.runs;
    let label_width = widest(runs.iter().map(|judged| &*judged.run.label)).min(screen.width / 2);
    if let Some(reference) = &matrix.reference {
        screen.put("against ", DIM).put(&reference.label, BOLD).space(3);
        screen.beside_or_under(&runs::particulars(reference).join("  "), 3, DIM);
    }
    if lists_all {
        for (MatrixRun { run, .. }, number) in runs.iter().zip(1..) {
            screen.put(&format!("{number}  "), DIM).left(&run.label, label_width, BOLD).space(3);
            screen.put(&runs::origin(run), DIM).right(&run.end.to_string(), 9, DIM).space(3);
            screen.beside_or_under(&runs::particulars(run).join("  "), 3, DIM);
        }
    } else {
        let [first, last] = [0, runs.len() - 1].map(|index| runs::name(&runs[index].run));
        screen.wrap(&format!("{}, from {first} to {last}", counted(runs.len(), "run")), BOLD);
        let each = if per_mark > 1 {
            format!("each mark is the worst of {per_mark} runs; ")
        } else {
            String::new()
        };
        let marks = "! slower  < faster  ~ moved  - absent  + added  x failed  ^ shift or trend";
        screen.wrap(&(each + marks), DIM);
    }
    for names in
        summary::names_of_runs(matrix, if screen.verbose { usize::MAX } else { LISTED_RUNS })
    {
        screen.wrap(&names, DIM);
    }
    screen.end();
}

fn cell(screen: &mut Screen, cell: Cell) {
    let (mark, ink) = cell
        .finding
        .map_or((' ', PLAIN), |(kind, fails)| (words::mark(kind), ink(words::mark(kind), fails)));
    let shown = if cell.is_present { cells::duration(cell.duration) } else { String::new() };
    screen.right(&shown, CELL_WIDTH - 1, ink).put(&mark.to_string(), ink);
}

fn sparkline(screen: &mut Screen, row: &MatrixRow, runs: usize, per_mark: usize) {
    let durations = || row.cells.values().filter_map(|cell| cell.duration);
    let (least, most) =
        (durations().min().unwrap_or_default(), durations().max().unwrap_or_default());
    // On a scale of their own, a steady component's tenths of a second would look like a storm.
    let range = (most - least).max(least.scaled(0.5)).max(Micros::seconds(20));
    for first in (0..runs).step_by(per_mark) {
        let cells = || (first..runs.min(first + per_mark)).map(|run| row.cell(run));
        let gravest = cells()
            .filter_map(|cell| cell.finding)
            .min_by_key(|&(kind, fails)| (!fails, kind.gravity()));
        match (gravest, cells().filter_map(|cell| cell.duration).max()) {
            (Some((kind, fails)), _) => {
                screen.put(&words::mark(kind).to_string(), ink(words::mark(kind), fails))
            }
            (None, Some(longest)) => {
                screen.put(LEVELS[((longest - least).share_of(range) * 7.0).round() as usize], CYAN)
            }
            (None, None) => {
                screen.put(if cells().any(|cell| cell.is_present) { "·" } else { " " }, DIM)
            }
        };
    }
}

/// What many runs have in common takes one entry, and the rest is listed by run.
fn findings(screen: &mut Screen, matrix: &Matrix) {
    // Among many runs, chance alone gives some a doubted finding.
    let verbose = screen.verbose;
    let is_listed = |run: usize, finding: &Finding| {
        !verdict::is_course(finding)
            && (verbose
                || (!story::tells(matrix, run, finding)
                    && (matrix.runs.len() <= LISTED_RUNS || finding.is_proven())))
    };
    let mut common: IndexMap<_, Vec<&str>> = IndexMap::new();
    let names: Vec<_> = matrix.runs.iter().map(|judged| runs::name(&judged.run)).collect();
    let mut runs = Vec::new();
    for (run, (judged, name)) in matrix.runs.iter().zip(&names).enumerate() {
        let listed =
            words::gravest_first(judged.findings.iter().filter(|finding| is_listed(run, finding)));
        for finding in &listed {
            common.entry(likeness(finding)).or_default().push(name);
        }
        runs.push((name, listed));
    }
    if !common.is_empty() {
        screen.end();
    }
    common.retain(|_, labels| labels.len() >= COMMON && !screen.verbose);
    common.sort_by_key(|&(fails, kind, ..), _| (!fails, kind.gravity()));
    for (&(fails, kind, ref name, subjects), labels) in &common {
        let subject = words::subject_of(subjects);
        let line = format!("{subject}: {name} in {} runs: {}", labels.len(), some_of(labels, 3));
        screen
            .put(&format!("{} ", words::mark(kind)), ink(words::mark(kind), fails))
            .wrap(&line, PLAIN);
    }

    for (_, listed) in &mut runs {
        listed.retain(|finding| !common.contains_key(&likeness(finding)));
    }
    runs.retain(|(_, listed)| !listed.is_empty());
    runs.sort_by_key(|(_, listed)| !listed[0].fails);
    let most = if screen.verbose { usize::MAX } else { LISTED_RUNS };
    for (label, listed) in runs.iter().take(most) {
        of_run(screen, label, listed);
    }
    if runs.len() > most {
        let more = counted(runs.len() - most, "more run");
        screen.wrap(&format!("and {more} with findings: see --verbose"), DIM);
    }
}

fn likeness(finding: &Finding) -> (bool, FindingKind, String, &[Text]) {
    (finding.fails, finding.kind, words::label(finding), words::subjects(finding))
}

fn of_run(screen: &mut Screen, label: &str, findings: &[&Finding]) {
    let most = if screen.verbose { usize::MAX } else { LISTED_FINDINGS };
    screen.put(label, BOLD).end();
    let findings = match screen.verbose {
        true => findings.iter().copied().map(Cow::Borrowed).collect(),
        false => fold::folded(findings.iter().copied()),
    };
    for finding in findings.iter().take(most) {
        let entry = if screen.verbose { Entry::plain(finding) } else { Entry::of(finding, 8) };
        let line = match finding.detail {
            Detail::Folded => {
                format!("{}: {}", words::name(finding.kind), screen.fitting(&finding.components, 2))
            }
            _ => format!("{}: {}", entry.subject, entry.headline),
        };
        let ink = ink_of(finding, finding.fails);
        screen.space(2).put(&format!("{} ", entry.mark), ink).wrap(&line, PLAIN);
        for (weight, line) in &entry.lines {
            let is_error = *weight == Weight::Reason && finding.kind == FindingKind::Failed;
            if screen.verbose
                || is_error
                || matches!(weight, Weight::Consequence | Weight::Standing)
            {
                screen.space(6).wrap(line, DIM);
            }
        }
    }
    if findings.len() > most {
        screen.space(4).wrap(&format!("and {} more: see --verbose", findings.len() - most), DIM);
    }
}
