//! The text diff.

mod ledger;
mod table;

use super::screen::{BOLD, DIM, GREEN, PLAIN, RED, Screen, widest};
use crate::base::Both;
use crate::compare::gate;
use crate::report::Diff;
use crate::report::formats::Style;
use crate::report::wording::{changes, runs, summary, verdict};

/// The most lines of a run that passes, with its verdict and the empty line before that.
const PASS_LINES: usize = 12;

/// How much a report says about the run's time, apart from its rows.
#[derive(Clone, Copy, PartialEq)]
enum AboutTime {
    Told,
    /// A run that passes has few lines, and its findings and changes need them more.
    LeftOut,
}

pub fn diff(diff: &Diff, style: &Style) -> String {
    let mut screen = above_verdict(diff, style, AboutTime::Told);
    let parts = verdict::of_diff(diff);
    if diff.passed() && !screen.verbose {
        let wraps = widest([parts.join("; ")]) + 6 > screen.width;
        let room = PASS_LINES - 2 - 2 * usize::from(wraps);
        if screen.filled_lines() > room {
            screen = above_verdict(diff, style, AboutTime::LeftOut);
        }
        screen.cut_to(room);
    }
    screen.verdict(diff.verdict(), &parts)
}

fn above_verdict(diff: &Diff, style: &Style, about_time: AboutTime) -> Screen {
    let mut screen = Screen::new(style);
    heading(&mut screen, diff, about_time);
    let name_width = table::draw(&mut screen, diff);
    changed(&mut screen, diff);
    let mut notes = summary::incidents(diff);
    if about_time == AboutTime::Told {
        ledger::draw(&mut screen, diff, name_width.max(10) + 2);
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

fn heading(screen: &mut Screen, diff: &Diff, about_time: AboutTime) {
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
        if about_time == AboutTime::LeftOut && widest([&particulars]) > screen.room() {
            screen.end();
        } else {
            screen.beside_or_under(&particulars, 4, DIM);
        }
    }
    let premises = match about_time {
        AboutTime::Told => Vec::from_iter(summary::premises(diff, screen.verbose)),
        AboutTime::LeftOut => Vec::from_iter(summary::upgrade(&diff.candidate)),
    };
    for premise in premises {
        screen.space(4).wrap(&premise, DIM);
    }
    screen.end();
}

fn changed(screen: &mut Screen, diff: &Diff) {
    let most = if screen.verbose { usize::MAX } else { changes::LINES };
    let lines = changes::lines(&changes::untold(diff), most);
    let width = widest(lines.iter().map(|(whose, _)| whose)).min(screen.width * 4 / 10);
    if !lines.is_empty() {
        screen.blank_line().space(2).put(changes::TITLE, BOLD).end();
    }
    for (whose, what) in &lines {
        screen.space(4).left(whose, width, PLAIN).space(2).wrap(what, PLAIN);
    }
}
