//! One run as a table, with a bar for each component.

use super::screen::{BOLD, CYAN, DIM, Ink, PLAIN, RED, Screen, widest};
use crate::base::Micros;
use crate::model::Evidence;
use crate::report::formats::Style;
use crate::report::formats::axis::Axis;
use crate::report::wording::{cells, runs, summary, verdict, words};
use crate::timeline::catalogue::Grounds;
use crate::timeline::{Basis, Component, Milestone, Role, Timeline};

const TIME_WIDTH: usize = 10;
const GUESSED: &str = "*";

pub fn timeline(timeline: &Timeline, style: &Style) -> String {
    let mut screen = Screen::new(style);
    screen.put(timeline.label(), BOLD).space(3).put(&runs::origin(&timeline.run), DIM).space(3);
    screen.beside_or_under(&runs::particulars(&timeline.run).join("  "), 0, DIM);
    if let Some(upgrade) = summary::upgrade(timeline) {
        screen.wrap(&upgrade, DIM);
    }
    screen.end();

    let name = |Component { name, is_guessed, .. }: &Component| {
        format!("{name}{}", if *is_guessed { GUESSED } else { "" })
    };
    let name_width = widest(timeline.components().map(name)).clamp(9, screen.width * 4 / 10);
    screen.keep_apart(timeline.components().map(name), name_width);
    let axis = Axis::over(timeline.components());
    screen
        .left("component", name_width, DIM)
        .right("start", TIME_WIDTH, DIM)
        .right("duration", TIME_WIDTH, DIM);
    let width = screen.space(2).room().min(100);
    ruler(&mut screen, axis, width);

    let opened = timeline.by_component();
    for component in timeline.components() {
        let members = &opened[&component.name];
        // What kubectl has merely applied has no time, and is shown only if it failed.
        let is_only_applied = |member: &&Milestone| {
            member.seen.is_hearsay() && member.seen.is_clockless && member.fault.is_none()
        };
        if !screen.verbose && members.iter().all(is_only_applied) {
            continue;
        }
        let faults: Vec<_> = members.iter().filter(|member| member.fault.is_some()).collect();
        let ink = match component.role {
            _ if !faults.is_empty() => RED,
            Role::Info | Role::Hidden(_) => DIM,
            _ => PLAIN,
        };
        screen.left(&name(component), name_width, ink);
        screen.right(&component.start.to_string(), TIME_WIDTH, ink);
        screen.right(&cells::length(component), TIME_WIDTH, ink).space(2);
        let is_aside = timeline.schedule().overlaps && component.slack.is_some();
        bar(&mut screen, component, axis, width, if ink == RED { RED } else { CYAN }, is_aside);
        for fault in faults {
            screen.space(2).wrap(&words::fault(fault), RED);
        }
        for outage in members.iter().copied().filter_map(words::outage) {
            screen.space(2).wrap(&outage, RED);
        }
        if screen.verbose {
            for milestone in members {
                milestone_line(&mut screen, milestone);
            }
            for evidence in Evidence::summary(timeline.evidence_of(&component.name)) {
                screen
                    .right(&evidence.at.to_string(), 9, DIM)
                    .space(2)
                    .wrap(&words::placed_complaint(&evidence), DIM);
            }
        }
    }
    screen.end();
    if let Some(path) = summary::critical_path(timeline.schedule()) {
        screen.wrap(&format!("■ {path}"), DIM).wrap("□ beside the critical path", DIM);
    }
    if timeline.components().any(|component| component.waiting.length() > Micros::ZERO) {
        screen.wrap("╌ waiting for a dependency", DIM);
    }
    if timeline.components().any(|component| component.is_lost) {
        screen.wrap("? a restart or a rollout has overwritten when it was first ready, or the dump has no pods", DIM);
    }
    if timeline.components().any(|component| component.is_guessed) {
        let remedy = "you can set it under `components` in bootdiff.yaml";
        screen.wrap(&format!("{GUESSED} this name is a guess; {remedy}"), DIM);
    }
    wins(&mut screen, timeline);
    screen.wrap(&verdict::of_timeline(timeline), BOLD);
    screen.finish()
}

fn wins(screen: &mut Screen, timeline: &Timeline) {
    let wins = timeline.wins();
    if wins.is_empty() {
        return;
    }
    let width = widest(wins.iter().map(|win| &*win.component)).min(screen.width / 3);
    screen.blank_line().put(summary::WINS, BOLD).end();
    for win in &wins {
        screen.space(2).left(&win.component, width, PLAIN).right(&win.time.to_string(), 8, PLAIN);
        screen
            .right(&format!("{:.0}%", win.share * 100.0), 5, PLAIN)
            .space(2)
            .wrap(&words::win(win), DIM);
    }
    screen.end();
}

fn column(position: f64, width: usize) -> usize {
    ((position * width as f64) as usize).min(width.saturating_sub(1))
}

fn ruler(screen: &mut Screen, axis: Axis, width: usize) {
    let mut line = String::new();
    for (position, label) in axis.ticks(width / 7) {
        let at = column(position, width);
        if at + label.len() <= width {
            line = format!("{line:at$}{label}");
        }
    }
    screen.put(&line, DIM).end();
}

/// Each span where it lay. One that is open is dotted.
fn bar(
    screen: &mut Screen,
    component: &Component,
    axis: Axis,
    width: usize,
    ink: Ink,
    is_aside: bool,
) {
    let at = |time: Micros| column(axis.position(time), width);
    let mut cells = vec![' '; width.max(1)];
    cells[at(component.start)] = '·';
    for wait in component.waiting.parts() {
        cells[at(wait.from)..at(wait.to)].fill('╌');
    }
    for span in component.spans.iter().rev() {
        let (from, to) = (at(span.interval.from), at(span.interval.to));
        let is_brief = (axis.position(span.interval.to) - axis.position(span.interval.from))
            * (width as f64)
            < 0.5;
        match span.basis {
            Basis::Open => cells[from..to.max(from + 1)].fill('·'),
            _ if is_brief && "■□".contains(cells[from]) => {}
            _ if is_brief => cells[from] = if is_aside { '▫' } else { '▪' },
            _ => cells[from..to.max(from + 1)].fill(if is_aside { '□' } else { '■' }),
        }
    }
    let drawn = String::from_iter(cells);
    screen.space(drawn.len() - drawn.trim_start().len()).put(drawn.trim(), ink).end();
}

fn milestone_line(screen: &mut Screen, milestone: &Milestone) {
    let seen = &milestone.seen;
    let role = match milestone.role {
        Role::Timed => None,
        Role::Presence => Some("presence only".into()),
        Role::Info | Role::Hidden(_) => Some("not judged".into()),
    };
    let notes = [
        Some(seen.kind.to_string()),
        milestone.length().filter(|took| *took > Micros::ZERO).map(|took| format!("took {took}")),
        seen.end.is_lost().then(|| "first readiness unknown".into()),
        role,
        // The catalogue is the ordinary case.
        matches!(milestone.assigned.grounds, Grounds::Configuration(_) | Grounds::Guess(_))
            .then(|| milestone.assigned.grounds.to_string()),
        Some(seen.place.to_string()).filter(|place| !place.is_empty()),
    ];
    let ink = if milestone.role.is_judged() { PLAIN } else { DIM };
    screen.right(&seen.at.to_string(), 9, DIM).space(2).put(&seen.name, ink).space(2);
    screen.beside_or_under(&notes.into_iter().flatten().collect::<Vec<_>>().join(", "), 13, DIM);
}
