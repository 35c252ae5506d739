//! The text diff.

use std::collections::HashMap;

use super::screen::{BOLD, DIM, GREEN, PLAIN, RED, Screen, YELLOW, ink, widest};
use crate::compare::{Finding, Row, Sides};
use crate::render::milestones::{self, Paired};
use crate::render::{Style, words};
use crate::report::Diff;
use crate::text::{Text, counted, some_of};
use crate::time::Micros;

/// Quiet stretches longer than this are folded, but for their first and last row.
const UNFOLDED: usize = 5;
const EVIDENCE_LINES: usize = 3;
const LEDGER_ROWS: usize = 5;
const BAR_WIDTH: usize = 30;
const HEADINGS: [&str; 3] = ["baseline", "candidate", "change"];

struct Table<'a> {
    screen: Screen,
    findings: HashMap<&'a Text, Vec<&'a Finding>>,
    name_width: usize,
    widths: [usize; 3],
}

pub fn diff(diff: &Diff, style: &Style) -> String {
    let rows = &diff.comparison.rows;
    let mut screen = Screen::new(style);
    heading(&mut screen, diff);

    let opened = if screen.verbose { milestones::paired(diff) } else { Vec::new() };
    let cells: Vec<_> = rows.iter().map(words::durations).collect();
    let widths = [0, 1, 2]
        .map(|column| 2 + widest(cells.iter().map(|row| &*row[column]).chain([HEADINGS[column]])));
    let names = widest(rows.iter().map(|row| &*row.name).chain(["component"]));
    let inner = widest(opened.iter().flatten().map(|paired| &*paired.milestone.seen.name));
    let most = screen
        .width
        .saturating_sub(2 + widths.iter().sum::<usize>())
        .min(screen.width / if screen.verbose { 2 } else { 3 });
    let name_width = names.max(inner + 2).min(most).max(9);
    let mut table =
        Table { screen, findings: words::by_component(diff.findings()), name_width, widths };

    table.columns(' ', "component", &HEADINGS.map(String::from), DIM).end();
    if table.screen.verbose {
        rows.iter().zip(&opened).for_each(|(row, milestones)| table.row(row, milestones));
    } else {
        table.folded(rows);
    }
    for finding in diff.findings().iter().filter(|finding| finding.components.is_empty()) {
        table.block(finding, &words::sentence(finding));
    }
    ledger(&mut table.screen, diff, name_width.max(10) + 2);
    table.screen.verdict(diff.verdict(), &words::diff_tally(diff))
}

fn heading(screen: &mut Screen, diff: &Diff) {
    let runs = [&diff.reference.run, &diff.candidate.run];
    let origins = runs.map(words::origin);
    let origin_width = widest(&origins).min(20);
    let label_width = widest(runs.map(|run| &*run.label)).min(screen.width - 17 - origin_width);
    for ((run, origin), (mark, ink)) in
        runs.iter().zip(&origins).zip([("--- ", RED), ("+++ ", GREEN)])
    {
        screen.put(mark, ink.bold()).left(&run.label, label_width, BOLD).space(3).left(
            origin,
            origin_width,
            DIM,
        );
        screen.right(&run.end.to_string(), 9, DIM).end();
    }
    screen.end();
}

/// A finding about several components outside a log takes one entry for all of them.
fn is_block(finding: &Finding) -> bool {
    words::is_stretch(finding) && finding.components.len() > 1
}

impl Table<'_> {
    fn columns(
        &mut self,
        mark: char,
        name: &str,
        cells: &[String; 3],
        ink: owo_colors::Style,
    ) -> &mut Screen {
        self.screen.put(&format!("{mark} "), ink).left(name, self.name_width, ink);
        for (cell, width) in cells.iter().zip(self.widths) {
            self.screen.right(cell, width, ink);
        }
        &mut self.screen
    }

    fn folded(&mut self, rows: &[Row]) {
        let is_quiet = |row: &Row| !self.findings.contains_key(&row.name);
        let stretches: Vec<_> = rows.chunk_by(|a, b| is_quiet(a) && is_quiet(b)).collect();
        for stretch in stretches {
            match stretch {
                [first, hidden @ .., last] if stretch.len() > UNFOLDED => {
                    self.row(first, &[]);
                    let change = hidden.iter().filter_map(|row| row.delta).sum::<Micros>().signed();
                    let name = format!("… {} more", hidden.len());
                    self.columns(' ', &name, &[String::new(), String::new(), change], DIM).end();
                    self.row(last, &[]);
                }
                _ => stretch.iter().for_each(|row| self.row(row, &[])),
            }
        }
    }

    fn row(&mut self, row: &Row, milestones: &[Paired<'_>]) {
        let all = self.findings.get(&row.name).cloned().unwrap_or_default();
        let (blocks, own): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|finding| is_block(finding));
        let is_in_block = !blocks.is_empty() && row.sides != Sides::Both && own.is_empty();
        let announce = |table: &mut Self| {
            for finding in blocks.iter().filter(|finding| finding.components[0] == row.name) {
                let names = some_of(&finding.components, 60);
                table.block(finding, &format!("{}: {names}", words::name(finding.kind)));
            }
        };
        if is_in_block {
            announce(self);
            if !self.screen.verbose {
                return;
            }
        }
        let lead = own.first().or(blocks.first().filter(|_| is_in_block));
        let quiet = if row.ignored { DIM } else { PLAIN };
        let (mark, row_ink) =
            lead.map_or((' ', quiet), |f| (words::mark(f.kind), ink(f.kind, f.fails)));
        self.columns(mark, &row.name, &words::durations(row), row_ink).space(2);
        if own.is_empty() {
            let note = if row.ignored {
                "ignored"
            } else if row.partial {
                "to its last milestone"
            } else {
                ""
            };
            self.screen.put(note, DIM).end();
        }
        for (index, finding) in own.iter().enumerate() {
            self.note(finding, row, index == 0);
        }
        for paired in milestones {
            let name = format!("  {}", paired.milestone.seen.name);
            self.columns(paired.mark(), &name, &paired.cells(), DIM).end();
        }
        if !is_in_block {
            announce(self);
        }
    }

    /// Beside the row if it fits there, and else under it.
    fn note(&mut self, finding: &Finding, row: &Row, is_beside: bool) {
        let ink = ink(finding.kind, false);
        let headline = match finding.components.iter().find(|name| **name != row.name) {
            Some(other) if finding.subjects().len() == 2 => format!("swapped with {other}"),
            _ => words::headline(finding),
        };
        let fits = |text: &str| is_beside && widest([text]) <= self.screen.room();
        let kind = words::name(finding.kind);
        let names: Vec<_> =
            finding.milestones.iter().map(|name| words::without_namespace(name)).collect();
        let briefer = [
            format!("{kind}: {}", some_of(&names, 2)),
            format!("{kind}: {}", some_of(&names, 1)),
            kind,
        ];
        // When all of a component is absent or new, its milestones say little more.
        let briefer = briefer.into_iter().filter(|_| row.sides != Sides::Both);
        match [headline.clone()].into_iter().chain(briefer).find(|text| fits(text)) {
            Some(text) => self.screen.put(&text, ink).end(),
            None if is_beside => self.screen.end().space(4).wrap(&headline, ink),
            None => self.screen.space(4).wrap(&headline, ink),
        };
        self.details(finding);
    }

    fn block(&mut self, finding: &Finding, text: &str) {
        let ink = ink(finding.kind, finding.fails);
        self.screen.put(&format!("{} ", words::mark(finding.kind)), ink).wrap(text, ink);
        self.details(finding);
    }

    fn details(&mut self, finding: &Finding) {
        let screen = &mut self.screen;
        for line in words::explanation(finding) {
            screen.space(4).wrap(&line, PLAIN);
        }
        let evidence = finding.evidence();
        let shown = if screen.verbose || evidence.len() == EVIDENCE_LINES + 1 {
            evidence.len()
        } else {
            EVIDENCE_LINES
        };
        for group in evidence.iter().take(shown) {
            match screen.verbose {
                true => screen
                    .space(4)
                    .wrap(&format!("{} ({})", words::complaint(group), group.place()), DIM),
                false => screen.space(4).put(&words::complaint(group), DIM).end(),
            };
        }
        if evidence.len() > shown {
            screen.space(4).wrap(
                &format!(
                    "and {}: see --verbose",
                    counted(evidence.len() - shown, "more complaint")
                ),
                DIM,
            );
        }
        if let Some(excuse) = words::excuse(finding) {
            screen.space(4).wrap(&excuse, DIM);
        }
    }
}

fn ledger(screen: &mut Screen, diff: &Diff, name_width: usize) {
    let total = diff.comparison.ledger.total;
    if diff.comparison.ledger.rows.is_empty() {
        return;
    }
    let times = format!("{} → {}, first to last shared milestone", total.baseline, total.candidate);
    screen.end().space(2).left("end to end", name_width, BOLD).right(
        &total.delta.signed(),
        10,
        BOLD,
    );
    screen.space(2).wrap(&times, DIM);

    let rows = words::ledger(diff, if screen.verbose { usize::MAX } else { LEDGER_ROWS });
    let deltas = || rows.iter().map(|(_, delta)| *delta).chain([Micros::ZERO]);
    let (least, most) = (deltas().min().unwrap_or_default(), deltas().max().unwrap_or_default());
    let width = BAR_WIDTH.min(screen.width.saturating_sub(name_width + 17));
    // A change of two seconds in an hour should not look like a cliff.
    let scale = (most - least).max(total.baseline.scaled(0.05)).max(Micros::seconds(5));
    let cells = |delta: Micros| (delta.abs().share_of(scale) * width as f64).round() as usize;
    for (name, delta) in &rows {
        screen
            .space(4)
            .left(name, name_width - 2, PLAIN)
            .right(&delta.signed(), 10, PLAIN)
            .space(2);
        let (saved, lost) =
            if *delta < Micros::ZERO { (cells(*delta), 0) } else { (0, cells(*delta)) };
        screen
            .right(&"■".repeat(saved), cells(least), GREEN)
            .put("│", DIM)
            .put(&"■".repeat(lost), YELLOW)
            .end();
    }
}
