//! The table of components, with each finding beside its row.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use crate::base::{Micros, Text, counted, some_of};
use crate::model::{Detail, Finding, FindingKind, Kind, Link, Sides, Standing};
use crate::report::formats::text::screen::{DIM, Ink, PLAIN, Screen, ink_of, widest};
use crate::report::wording::entry::{ALL_NAMES, Entry, Weight};
use crate::report::wording::{cells, fold, summary, words};
use crate::report::{Diff, Paired, Row};

/// Quiet stretches longer than this are folded, but for their first and last row.
const UNFOLDED: usize = 5;
const EVIDENCE_LINES: usize = 3;
const NAMES: usize = 12;
const HEADINGS: [&str; 3] = ["baseline", "candidate", "change"];
struct Table<'a> {
    screen: &'a mut Screen,
    findings: HashMap<&'a Text, Vec<&'a Finding>>,
    /// The finding that stands for each component outside one of the logs.
    stretches: HashMap<&'a Text, &'a Finding>,
    held_up: HashMap<&'a Text, Link>,
    name_width: usize,
    widths: [usize; 3],
    /// Each reason for which several findings do not fail, with their components. It is said once, below the table.
    shared_doubts: IndexMap<&'a str, Vec<&'a str>>,
}

/// Returns the width of the column of names.
pub fn draw(screen: &mut Screen, diff: &Diff) -> usize {
    let entries = match screen.verbose {
        true => diff.findings().iter().map(Cow::Borrowed).collect(),
        false => fold::folded(diff.findings()),
    };
    let entries: Vec<&Finding> = entries.iter().map(|found| &**found).collect();
    let mut rows = shown_rows(diff, screen.verbose);
    let mut table = Table::new(screen, diff, &entries, &rows);

    // A component that a folded entry names needs no row of its own if only one run has it, or if the run passes.
    let folded = entries.iter().filter(|found| matches!(found.detail, Detail::Folded));
    let is_folded: HashSet<_> = folded.clone().flat_map(|found| &found.components).collect();
    let is_upgrade = diff.candidate.touched().1 > 0;
    let shows_times = !diff.passed() || is_upgrade;
    let needs_row = |name: &Text| !is_folded.contains(name) || table.findings.contains_key(name);
    rows.retain(|row| (shows_times && row.sides == Sides::Both) || needs_row(&row.name));
    if !rows.is_empty() {
        table.columns(' ', "component", &HEADINGS.map(String::from), DIM).end();
    }
    table.rows(&rows, is_upgrade);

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
    for (reason, names) in &table.shared_doubts {
        table.screen.space(2).wrap(&format!("{} do not fail: {reason}", some_of(names, 4)), DIM);
    }
    table.name_width
}

fn shared_doubts<'a>(entries: &[&'a Finding]) -> IndexMap<&'a str, Vec<&'a str>> {
    let mut doubts: IndexMap<_, Vec<_>> = IndexMap::new();
    for finding in entries.iter().filter(|found| !is_block(found)) {
        if let (Standing::Doubted(doubt), [name]) = (&finding.standing, &finding.components[..]) {
            doubts.entry(doubt.reason()).or_default().push(&**name);
        }
    }
    doubts.retain(|_, names| names.iter().any(|name| *name != names[0]));
    doubts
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
/// With `--verbose`, the names of a component's milestones stand below its own, indented.
fn widest_name(rows: &[&Row], is_verbose: bool) -> usize {
    let opened = if is_verbose { rows } else { &[] }.iter().flat_map(|row| &row.milestones);
    let has_workloads = opened.clone().any(|paired| paired.seen.kind == Kind::Workload);
    let inner = widest(opened.map(|paired| &*paired.seen.name));
    let suffix = if has_workloads { " (Service)".len() } else { 0 };
    widest(rows.iter().map(|row| &*row.name)).max(2 + inner + suffix)
}

/// What lies outside a log takes one entry for all of its components.
fn is_block(finding: &Finding) -> bool {
    if matches!(finding.detail, Detail::Folded) {
        return true;
    }
    let is_many = finding.components.len() > 1 || finding.kind == FindingKind::Unchecked;
    words::is_stretch(finding) && (is_many || finding.proven_stop().is_some())
}
impl<'a> Table<'a> {
    fn new(screen: &'a mut Screen, diff: &'a Diff, entries: &[&'a Finding], rows: &[&Row]) -> Self {
        let has_row = |found: &&Finding| !is_block(found) || found.culprit().is_some();
        let findings = words::by_component(entries.iter().copied().filter(has_row));
        let mut stretches = HashMap::new();
        for finding in diff.findings() {
            if is_block(finding) && finding.kind != FindingKind::Unchecked {
                stretches.extend(finding.components.iter().map(|name| (name, finding)));
            }
        }
        let victims = diff.findings().iter().flat_map(|finding| &finding.held_up);
        let held_up = victims.map(|victim| (&victim.component, victim.link)).collect();

        let beside = |row: &Row| findings.get(&row.name).map_or(&[][..], Vec::as_slice);
        let cells: Vec<_> =
            rows.iter().map(|row| cells::durations_beside(row, beside(row))).collect();
        let column =
            |index: usize| cells.iter().map(move |row| &*row[index]).chain([HEADINGS[index]]);
        let widths = [0, 1, 2].map(|index| 2 + widest(column(index)));
        let room = screen.width.saturating_sub(2 + widths.iter().sum::<usize>());
        let share = screen.width * if screen.verbose { 5 } else { 4 } / 10;
        let name_width = widest_name(rows, screen.verbose).min(room).min(share).max(9);
        screen.keep_apart(rows.iter().map(|row| &*row.name), name_width);
        let shared_doubts = shared_doubts(entries);
        Self { screen, findings, stretches, held_up, name_width, widths, shared_doubts }
    }
    fn columns(&mut self, mark: char, name: &str, cells: &[String; 3], ink: Ink) -> &mut Screen {
        self.screen.put(&format!("{mark} "), ink).left(name, self.name_width, ink);
        for (cell, width) in cells.iter().zip(self.widths) {
            self.screen.right(cell, width, ink);
        }
        self.screen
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
        let headline =
            if self.has_shared_doubt(finding) { headline + ", not failing" } else { headline };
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

    fn has_shared_doubt(&self, finding: &Finding) -> bool {
        let names = finding.reason().and_then(|reason| self.shared_doubts.get(reason));
        names.is_some() && finding.components.len() == 1 && !is_block(finding)
    }

    fn details(&mut self, finding: &Finding) {
        let mut entry = Entry::of(finding, if self.screen.verbose { ALL_NAMES } else { NAMES });
        if self.has_shared_doubt(finding) {
            entry.lines.retain(|(weight, _)| *weight != Weight::Standing);
        }
        let screen = &mut *self.screen;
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
                Weight::Consequence | Weight::Standing => screen.space(4).wrap(line, DIM),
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
