//! Components against runs: a column for each run while they fit, and a sparkline always.

use super::screen::{BOLD, CYAN, DIM, PLAIN, Screen, ink, widest};
use crate::render::{Style, words};
use crate::report::{Cell, Matrix, MatrixRow};
use crate::text::counted;
use crate::time::Micros;

const LEVELS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const CELL_WIDTH: usize = 9;
const LISTED_RUNS: usize = 15;
const LISTED_FINDINGS: usize = 6;

pub fn matrix(matrix: &Matrix, style: &Style) -> String {
    let mut screen = Screen::new(style);
    let runs = matrix.runs.len();
    let name_width = widest(matrix.rows.iter().map(|row| &*row.name)).clamp(9, screen.width / 3);
    let room = screen.width - name_width - 2 * CELL_WIDTH - 2;
    let columns = if runs * (CELL_WIDTH + 1) <= room { runs } else { 0 };
    let per_mark = runs.div_ceil(room);

    legend(&mut screen, matrix, columns > 0, per_mark);
    screen
        .left("component", name_width, DIM)
        .right("median", CELL_WIDTH, DIM)
        .right("spread", CELL_WIDTH, DIM);
    for number in 1..=columns {
        screen.right(&number.to_string(), CELL_WIDTH - 1, DIM).space(1);
    }
    let marks = runs.div_ceil(per_mark);
    screen.space(2);
    if columns == 0 {
        screen.put("1", DIM).right(&runs.to_string(), marks.saturating_sub(1).max(2), DIM);
    }
    screen.end();

    for row in &matrix.rows {
        let spread = row.usual.map(|usual| format!("±{}", usual.deviation)).unwrap_or_default();
        screen.left(&row.name, name_width, PLAIN);
        screen
            .right(&words::duration(row.usual.map(|usual| usual.median)), CELL_WIDTH, PLAIN)
            .right(&spread, CELL_WIDTH, DIM);
        (0..columns).for_each(|run| cell(&mut screen, row.cell(run)));
        sparkline(screen.space(2), row, runs, per_mark);
    }
    findings(&mut screen, matrix);
    if !matrix.shifts.is_empty() {
        screen.end().put("shifts", BOLD).end();
    }
    for shift in &matrix.shifts {
        screen.space(2).wrap(&words::shift(shift), PLAIN);
    }
    screen.verdict(matrix.verdict(), &words::matrix_tally(matrix))
}

fn legend(screen: &mut Screen, matrix: &Matrix, lists_all: bool, per_mark: usize) {
    let runs = &matrix.runs;
    let label_width = widest(runs.iter().map(|judged| &*judged.run.label)).min(screen.width / 2);
    if lists_all {
        for (judged, number) in runs.iter().zip(1..) {
            screen
                .put(&format!("{number}  "), DIM)
                .left(&judged.run.label, label_width, BOLD)
                .space(3);
            screen
                .put(&words::origin(&judged.run), DIM)
                .right(&judged.run.end.to_string(), 9, DIM)
                .end();
        }
    } else {
        let (first, last) = (&runs[0].run.label, &runs[runs.len() - 1].run.label);
        screen.wrap(&format!("{}, from {first} to {last}", counted(runs.len(), "run")), BOLD);
        let each = if per_mark > 1 {
            format!("each mark is the worst of {per_mark} runs; ")
        } else {
            String::new()
        };
        screen
            .wrap(&format!("{each}! slower  < faster  ~ moved  - absent  + added  x failed"), DIM);
    }
    screen.end();
}

fn cell(screen: &mut Screen, cell: Cell) {
    let (mark, ink) =
        cell.finding.map_or((' ', PLAIN), |(kind, fails)| (words::mark(kind), ink(kind, fails)));
    let shown = if cell.is_present { words::duration(cell.duration) } else { String::new() };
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
        let gravest =
            cells().filter_map(|cell| cell.finding).min_by_key(|&(kind, fails)| (!fails, kind));
        match (gravest, cells().filter_map(|cell| cell.duration).max()) {
            (Some((kind, fails)), _) => {
                screen.put(&words::mark(kind).to_string(), ink(kind, fails))
            }
            (None, Some(longest)) => {
                screen.put(LEVELS[((longest - least).share_of(range) * 7.0).round() as usize], CYAN)
            }
            (None, None) => {
                screen.put(if cells().any(|cell| cell.is_present) { "·" } else { " " }, DIM)
            }
        };
    }
    screen.end();
}

fn findings(screen: &mut Screen, matrix: &Matrix) {
    let mut runs: Vec<_> =
        matrix.runs.iter().zip(1..).filter(|(run, _)| !run.findings.is_empty()).collect();
    runs.sort_by_key(|(run, _)| !run.findings.iter().any(|finding| finding.fails));
    let (most_runs, most) =
        if screen.verbose { (usize::MAX, usize::MAX) } else { (LISTED_RUNS, LISTED_FINDINGS) };
    if !runs.is_empty() {
        screen.end();
    }
    for (judged, number) in runs.iter().take(most_runs) {
        screen.put(&judged.run.label, BOLD).put(&format!("  run {number}"), DIM).end();
        for finding in words::gravest_first(&judged.findings).into_iter().take(most) {
            let excuse = words::excuse(finding)
                .filter(|_| !screen.verbose)
                .map(|excuse| format!("; {excuse}"));
            let line = format!(
                "{}: {}{}",
                words::subject(finding),
                words::sentence(finding),
                excuse.unwrap_or_default()
            );
            screen
                .space(2)
                .put(&format!("{} ", words::mark(finding.kind)), ink(finding.kind, finding.fails))
                .wrap(&line, PLAIN);
            for line in if screen.verbose { words::details(finding) } else { Vec::new() } {
                screen.space(6).wrap(&line, DIM);
            }
        }
        if judged.findings.len() > most {
            screen
                .space(4)
                .wrap(&format!("and {} more: see --verbose", judged.findings.len() - most), DIM);
        }
    }
    if runs.len() > most_runs {
        screen.wrap(
            &format!(
                "and {} with findings: see --verbose",
                counted(runs.len() - most_runs, "more run")
            ),
            DIM,
        );
    }
}
