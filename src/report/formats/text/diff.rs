//! The text diff.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::screen::{BOLD, DIM, GREEN, Ink, PLAIN, RED, Screen, YELLOW, ink_of, widest};
use crate::base::{Both, Micros, Text, counted, some_of};
use crate::compare::gate;
use crate::model::{Detail, Finding, FindingKind, Kind, Link, Sides};
use crate::report::formats::Style;
use crate::report::wording::entry::{ALL_NAMES, Entry, Weight};
use crate::report::wording::{cells, changes, fold, runs, summary, verdict, words};
use crate::report::{Diff, Paired, Row};

/// Quiet stretches longer than this are folded, but for their first and last row.
const UNFOLDED: usize = 5;
const EVIDENCE_LINES: usize = 3;
const NAMES: usize = 12;
const LEDGER_ROWS: usize = 5;
/// The most lines of a run that passes, with its verdict and the empty line before that.
const PASS_LINES: usize = 12;
const BAR_WIDTH: usize = 30;
const HEADINGS: [&str; 3] = ["baseline", "candidate", "change"];

struct Table<'a> {
    screen: Screen,
    findings: HashMap<&'a Text, Vec<&'a Finding>>,
    /// The finding that stands for each component outside one of the logs.
    stretches: HashMap<&'a Text, &'a Finding>,
    held_up: HashMap<&'a Text, Link>,
    name_width: usize,
    widths: [usize; 3],
}

/// How much a report says about the run's time, apart from its rows.
#[derive(Clone, Copy, PartialEq)]
enum Timing {
    Told,
    /// A run that passes has few lines, and its findings and changes need them more.
    LeftOut,
}

pub fn diff(diff: &Diff, style: &Style) -> String {
    let mut screen = above_verdict(diff, style, Timing::Told);
    let parts = verdict::of_diff(diff);
    if diff.passed() && !screen.verbose {
        let wraps = widest([parts.join("; ")]) + 6 > screen.width;
        let room = PASS_LINES - 2 - 2 * usize::from(wraps);
        if screen.filled_lines() > room {
            screen = above_verdict(diff, style, Timing::LeftOut);
        }
        screen.cut_to(room);
    }
    screen.verdict(diff.verdict(), &parts)
}

fn above_verdict(diff: &Diff, style: &Style, timing: Timing) -> Screen {
    let mut screen = Screen::new(style);
    let rows = shown_rows(diff, screen.verbose);
    heading(&mut screen, diff, timing);

    let entries = match screen.verbose {
        true => diff.findings().iter().map(Cow::Borrowed).collect(),
        false => fold::folded(diff.findings()),
    };
    let mut findings = words::by_component(entries.iter().map(|found| &**found));
    let folded =
        entries.iter().map(|found| &**found).filter(|found| matches!(found.detail, Detail::Folded));
    let blocks = diff
        .findings()
        .iter()
        .filter(|found| is_block(found) && found.kind != FindingKind::Unchecked);
    let stretches = blocks
        .flat_map(|finding| finding.components.iter().map(move |name| (name, finding)))
        .collect();
    for beside in findings.values_mut() {
        beside.retain(|finding| !is_block(finding) || finding.culprit().is_some());
    }
    findings.retain(|_, found| !found.is_empty());

    let beside = |row: &Row| findings.get(&row.name).map_or(&[][..], Vec::as_slice);
    let cells: Vec<_> = rows.iter().map(|row| cells::durations_beside(row, beside(row))).collect();
    let widths = [0, 1, 2]
        .map(|column| 2 + widest(cells.iter().map(|row| &*row[column]).chain([HEADINGS[column]])));
    let names = widest(rows.iter().map(|row| &*row.name).chain(["component"]));
    let opened =
        if screen.verbose { &rows[..] } else { &[] }.iter().flat_map(|row| &row.milestones);
    let has_workloads = opened.clone().any(|paired| paired.seen.kind == Kind::Workload);
    let inner = widest(opened.map(|paired| &*paired.seen.name));
    let most = screen
        .width
        .saturating_sub(2 + widths.iter().sum::<usize>())
        .min(screen.width * if screen.verbose { 5 } else { 4 } / 10);
    let name_width =
        names.max(inner + 2 + usize::from(has_workloads) * " (Service)".len()).min(most).max(9);
    screen.keep_apart(rows.iter().map(|row| &*row.name), name_width);
    let is_folded: HashSet<_> = folded.clone().flat_map(|found| &found.components).collect();
    // A component that a folded entry names needs no row of its own if only one run has it, or if the run passes.
    let shows_times = !diff.passed() || diff.candidate.touched().1 > 0;
    let needs_row = |name: &Text| !is_folded.contains(name) || findings.contains_key(name);
    let rows: Vec<_> = rows
        .into_iter()
        .filter(|row| (shows_times && row.sides == Sides::Both) || needs_row(&row.name))
        .collect();
    let victims = diff.findings().iter().flat_map(|finding| &finding.held_up);
    let held_up = victims.map(|victim| (&victim.component, victim.link)).collect();
    let mut table = Table { screen, findings, stretches, held_up, name_width, widths };

    if !rows.is_empty() {
        table.columns(' ', "component", &HEADINGS.map(String::from), DIM).end();
    }
    table.rows(&rows, diff.candidate.touched().1 > 0);
    for finding in diff.findings().iter().filter(|finding| finding.is_of_the_command()) {
        table.block(finding, &words::headline(finding));
    }
    for finding in folded {
        table.stretch(finding);
    }
    for finding in diff.findings().iter().filter(|finding| finding.components.is_empty()) {
        table.block(finding, &format!("the whole run: {}", words::sentence(finding)));
    }
    for finding in diff.findings().iter().filter(|found| found.kind == FindingKind::Unchecked) {
        table.stretch(finding);
    }
    let mut screen = table.screen;
    changed(&mut screen, diff);
    let mut notes = summary::incidents(diff);
    if timing == Timing::Told {
        ledger(&mut screen, diff, name_width.max(10) + 2);
        notes = summary::notes(diff, screen.verbose);
    }
    for (index, note) in notes.iter().enumerate() {
        if index == 0 { screen.blank_line() } else { &mut screen }.space(2).wrap(note, DIM);
    }
    if let Some(lines) = gate::accepting(diff.findings())
        && screen.verbose
    {
        screen.end().wrap("To accept these changes, add to bootdiff.yaml:", BOLD).verbatim(&lines);
    }
    screen
}

/// A run that passes shows only the rows that have a finding, and an upgrade also what it has rolled out.
fn shown_rows(diff: &Diff, is_verbose: bool) -> Vec<&Row> {
    let is_upgrade = diff.candidate.touched().1 > 0;
    let named: HashSet<_> =
        diff.findings().iter().flat_map(|finding| &finding.components).collect();
    let held_up: HashSet<_> = diff.findings().iter().flat_map(Finding::victims).collect();
    let (is_broken, has_passed) = (summary::is_broken(diff), diff.passed());
    let has_no_time = |row: &Row| row.times.all(|time| time.is_none());
    let is_shown = |row: &&Row| match is_upgrade {
        _ if is_verbose || named.contains(&row.name) => true,
        // The failure that held it up names it.
        _ if is_broken && held_up.contains(&row.name) => false,
        true => !row.is_untouched.candidate && !has_no_time(row),
        false => !has_passed,
    };
    diff.comparison.rows.iter().filter(is_shown).collect()
}

fn heading(screen: &mut Screen, diff: &Diff, timing: Timing) {
    let (runs, labels) = (Both::new(diff.typical(), &diff.candidate), summary::labels(diff));
    let origin_width =
        widest(runs.each().map(|run| runs::origin(&run.run))).min(runs::ORIGIN_WIDTH);
    let label_width = widest(labels.as_ref().each()).min(screen.width - 17 - origin_width);
    let marks = Both::new(("--- ", RED), ("+++ ", GREEN));
    let about = summary::lengths(diff).zip(summary::particulars(diff));
    for (((run, label), (mark, ink)), (length, particulars)) in
        runs.zip(labels).zip(marks).zip(about).each()
    {
        screen.put(mark, ink.bold()).left(&label, label_width, BOLD).space(3);
        screen.left(&runs::origin(&run.run), origin_width, DIM);
        let length = if run.run.coverage.is_empty() { String::new() } else { length.to_string() };
        screen.right(&length, 9, DIM).space(3);
        let particulars = particulars.join("  ");
        if timing == Timing::LeftOut && widest([&particulars]) > screen.room() {
            screen.end();
        } else {
            screen.beside_or_under(&particulars, 4, DIM);
        }
    }
    let premises = match timing {
        Timing::Told => Vec::from_iter(summary::premises(diff, screen.verbose)),
        Timing::LeftOut => Vec::from_iter(summary::upgrade(&diff.candidate)),
    };
    for premise in premises {
        screen.space(4).wrap(&premise, DIM);
    }
    screen.end();
}

/// What lies outside a log takes one entry for all of its components.
fn is_block(finding: &Finding) -> bool {
    if matches!(finding.detail, Detail::Folded) {
        return true;
    }
    let is_many = finding.components.len() > 1 || finding.kind == FindingKind::Unchecked;
    words::is_stretch(finding) && (is_many || finding.proven_stop().is_some())
}

impl Table<'_> {
    fn columns(&mut self, mark: char, name: &str, cells: &[String; 3], ink: Ink) -> &mut Screen {
        self.screen.put(&format!("{mark} "), ink).left(name, self.name_width, ink);
        for (cell, width) in cells.iter().zip(self.widths) {
            self.screen.right(cell, width, ink);
        }
        &mut self.screen
    }

    fn rows(&mut self, rows: &[&Row], is_upgrade: bool) {
        let shows_all = self.screen.verbose || (is_upgrade && rows.len() <= 2 * UNFOLDED);
        let is_quiet = |row: &Row| {
            !shows_all
                && !self.findings.contains_key(&row.name)
                && !self.stretches.contains_key(&row.name)
        };
        for stretch in rows.chunk_by(|a, b| is_quiet(a) && is_quiet(b)).collect::<Vec<_>>() {
            match stretch {
                [first, hidden @ .., last] if stretch.len() > UNFOLDED => {
                    self.row(first);
                    // Times that overlap do not add up.
                    let summed = if self.held_up.is_empty() { hidden } else { &[] }.iter();
                    let change = summed.filter_map(|row| row.delta).reduce(|sum, next| sum + next);
                    let change = change.map(Micros::signed).unwrap_or_default();
                    let cells = [String::new(), String::new(), change];
                    self.columns(' ', &format!("… {} more", hidden.len()), &cells, DIM).end();
                    self.row(last);
                }
                _ => {
                    for row in stretch {
                        self.row(row);
                    }
                }
            }
        }
    }

    fn row(&mut self, row: &Row) {
        let found = self.findings.get(&row.name).cloned().unwrap_or_default();
        let block = self.stretches.get(&row.name).copied();
        let is_in_block = block.is_some() && row.sides != Sides::Both && found.is_empty();
        if !is_in_block {
            self.line(row, &found, if row.is_ignored { DIM } else { PLAIN });
        }
        if let Some(finding) = block.filter(|finding| finding.components[0] == row.name) {
            self.stretch(finding);
        }
        if is_in_block && self.screen.verbose {
            self.line(row, &found, DIM);
        }
    }

    fn line(&mut self, row: &Row, found: &[&Finding], quiet: Ink) {
        let (mark, ink) = found
            .first()
            .map_or((' ', quiet), |lead| (words::mark_of(lead), ink_of(lead, lead.fails)));
        self.columns(mark, &row.name, &cells::durations_beside(row, found), ink).space(2);
        if found.is_empty() {
            let note = match self.held_up.get(&row.name) {
                _ if row.is_ignored => "ignored",
                Some(Link::Guessed) => "may have waited",
                Some(_) => "held up",
                None if row.is_partial && row.delta.is_some() => "to its last milestone",
                None => "",
            };
            self.screen.put(note, DIM).end();
        }
        for (index, finding) in found.iter().enumerate() {
            self.note(finding, row, index == 0);
        }
        if !self.screen.verbose {
            return;
        }
        for paired in &row.milestones {
            // A Service often has the name of its workload.
            let is_namesake = |other: &Paired| {
                other.seen.name == paired.seen.name && other.seen.kind == Kind::Workload
            };
            let is_service =
                paired.seen.kind == Kind::Service && row.milestones.iter().any(is_namesake);
            let name =
                format!("  {}{}", &*paired.seen.name, if is_service { " (Service)" } else { "" });
            let cells = cells::paired(paired);
            self.columns(cells::paired_mark(paired), &name, &cells, DIM).end();
        }
    }

    /// Beside the row if it fits there, and else under it.
    fn note(&mut self, finding: &Finding, row: &Row, is_beside: bool) {
        let ink = ink_of(finding, false);
        let headline =
            match (&finding.detail, finding.components.iter().find(|name| **name != row.name)) {
                (Detail::Move(moved), Some(other)) if moved.is_swap => {
                    format!("swapped with {other}")
                }
                // The columns already give its times.
                (Detail::Failure(_), _) if finding.is_proven() => "failed".into(),
                (Detail::Stop(_), _) if finding.culprit().is_some() => words::label(finding),
                _ => words::headline(finding),
            };
        let fits = |text: &str| is_beside && widest([text]) <= self.screen.room();
        let kind = words::name(finding.kind);
        let names: Vec<_> =
            finding.milestones.iter().map(|name| words::without_namespace(name)).collect();
        let listed = |names: &[&str]| {
            let counts = (1..=names.len().min(20)).rev();
            Vec::from_iter(counts.map(|count| format!("{kind}: {}", some_of(names, count))))
        };
        let whole_names: Vec<_> = finding.milestones().collect();
        let is_list = matches!(finding.kind, FindingKind::Missing | FindingKind::Added)
            && whole_names.len() > 2;
        let fuller = listed(&whole_names).into_iter().take(if is_list {
            whole_names.len().min(20) - 2
        } else {
            0
        });
        // When all of a component is absent or new, its milestones say little more.
        let mut briefer = Vec::new();
        if row.sides != Sides::Both && !names.is_empty() {
            briefer = [listed(&names), vec![kind.clone()]].concat();
        }
        match fuller.chain([headline.clone()]).chain(briefer).find(|text| fits(text)) {
            Some(text) => self.screen.put(&text, ink).end(),
            None if is_beside => self.screen.end().space(4).wrap(&headline, ink),
            None => self.screen.space(4).wrap(&headline, ink),
        };
        self.details(finding);
    }

    fn stretch(&mut self, finding: &Finding) {
        let lines = if self.screen.verbose { 12 } else { 3 };
        let names = self.screen.fitting(&finding.components, lines);
        let all = format!("{}: {names}", words::name(finding.kind));
        // These are innocent: the component that kept them from starting has its own row.
        if finding.follows_failure() {
            self.screen.space(2).wrap(&all, DIM);
        } else if finding.culprit().is_none() {
            self.block(finding, &all);
        }
    }

    fn block(&mut self, finding: &Finding, text: &str) {
        let ink = ink_of(finding, finding.fails);
        self.screen.put(&format!("{} ", words::mark(finding.kind)), ink).wrap(text, ink);
        self.details(finding);
    }

    fn details(&mut self, finding: &Finding) {
        let screen = &mut self.screen;
        let entry = Entry::of(finding, if screen.verbose { ALL_NAMES } else { NAMES });
        let complaints =
            entry.lines.iter().filter(|(weight, _)| *weight == Weight::Evidence).count();
        let shown = if screen.verbose || complaints == EVIDENCE_LINES + 1 {
            complaints
        } else {
            EVIDENCE_LINES
        };
        let mut quoted = 0;
        for (weight, line) in &entry.lines {
            quoted += usize::from(*weight == Weight::Evidence);
            match weight {
                Weight::Consequence => screen.space(4).wrap(line, DIM),
                // What cannot fail should not take the room of what does.
                _ if !screen.verbose
                    && (!finding.is_proven() || finding.kind == FindingKind::Moved) =>
                {
                    continue;
                }
                Weight::Quote => screen.space(4).put("│ ", DIM).wrap(line, PLAIN),
                Weight::Command => screen.space(4).wrap(line, DIM),
                Weight::Reason => screen.space(4).wrap(line, PLAIN),
                Weight::Evidence if quoted > shown + 1 => continue,
                Weight::Evidence if quoted > shown => {
                    let more = counted(complaints - shown, "more complaint");
                    screen.space(4).wrap(&format!("and {more}: see --verbose"), DIM)
                }
                Weight::Evidence | Weight::Pointer => screen.space(4).wrap(line, DIM),
            };
        }
    }
}

fn changed(screen: &mut Screen, diff: &Diff) {
    let lines = changes::lines(
        &changes::untold(diff),
        if screen.verbose { usize::MAX } else { changes::LINES },
    );
    let width = widest(lines.iter().map(|(whose, _)| whose)).min(screen.width * 4 / 10);
    if !lines.is_empty() {
        screen.blank_line().space(2).put(changes::TITLE, BOLD).end();
    }
    for (whose, what) in &lines {
        screen.space(4).left(whose, width, PLAIN).space(2).wrap(what, PLAIN);
    }
}

fn ledger(screen: &mut Screen, diff: &Diff, name_width: usize) {
    let total = diff.comparison.ledger.total;
    if !summary::has_ledger(diff) {
        return;
    }
    let title = summary::total_title(diff);
    let name_width = name_width.max(title.len() + 1);
    screen.blank_line().space(2).left(title, name_width, BOLD).right(
        &total.delta.signed(),
        10,
        BOLD,
    );
    screen.space(2).wrap(&format!("{} → {}", total.baseline, total.candidate), DIM);
    // A slower component has its own row. Only drift needs the parts, to show where it comes from.
    if !screen.verbose
        && !diff.findings().iter().any(|finding| finding.proves(&[FindingKind::Drift]))
    {
        return;
    }
    let rows = summary::ledger(diff, if screen.verbose { usize::MAX } else { LEDGER_ROWS });
    let deltas = || rows.iter().map(|(_, delta)| *delta).chain([Micros::ZERO]);
    let (least, most) = (deltas().min().unwrap_or_default(), deltas().max().unwrap_or_default());
    let width = BAR_WIDTH.min(screen.width.saturating_sub(name_width + 17));
    // A change of two seconds in an hour should not look like a cliff.
    let scale = (most - least).max(total.baseline.scaled(0.05)).max(Micros::seconds(5));
    let cells = |delta: Micros| (delta.abs().share_of(scale) * width as f64).round() as usize;
    for (name, delta) in &rows {
        screen.space(4).left(name, name_width - 2, PLAIN).right(&delta.signed(), 10, PLAIN);
        let (saved, lost) =
            if *delta < Micros::ZERO { (cells(*delta), 0) } else { (0, cells(*delta)) };
        screen.space(2).right(&"■".repeat(saved), cells(least), GREEN);
        screen.put("│", DIM).put(&"■".repeat(lost), YELLOW).end();
    }
}
