//! One run as a table, with a bar for each component.

use super::screen::{BOLD, CYAN, DIM, PLAIN, RED, Screen, widest};
use crate::render::axis::Axis;
use crate::render::{Report, Style, milestones, words};
use crate::timeline::{Component, Milestone, Timeline, evidence};

const TIME_WIDTH: usize = 10;
const GUESSED: &str = "*";

pub fn timeline(timeline: &Timeline, style: &Style) -> String {
    let mut screen = Screen::new(style);
    screen.put(timeline.label(), BOLD).space(3).put(&words::origin(&timeline.run), DIM).end().end();

    let name = |c: &Component| format!("{}{}", c.name, if c.is_guessed { GUESSED } else { "" });
    let name_width = widest(timeline.components.iter().map(name)).clamp(9, screen.width / 3);
    let axis = Axis::over([timeline]);
    screen
        .left("component", name_width, DIM)
        .right("start", TIME_WIDTH, DIM)
        .right("duration", TIME_WIDTH, DIM);
    let width = screen.space(2).room().min(100);
    ruler(&mut screen, axis, width);

    let (opened, complaints) =
        (milestones::by_component(timeline), evidence::by_component(timeline));
    for component in &timeline.components {
        let own = &opened[&component.name];
        let has_failed = own.iter().any(|milestone| milestone.seen.failed);
        let ink = if has_failed {
            RED
        } else if component.is_judged {
            PLAIN
        } else {
            DIM
        };
        screen.left(&name(component), name_width, ink).right(
            &component.start.to_string(),
            TIME_WIDTH,
            ink,
        );
        screen.right(&words::duration(component.duration), TIME_WIDTH, ink).space(2);
        bar(&mut screen, component, axis, width);
        for milestone in own {
            if screen.verbose {
                milestone_line(&mut screen, milestone);
            } else if milestone.seen.failed {
                screen.space(2).wrap(&format!("failed: {}", milestone.seen.name), RED);
            }
        }
        if let Some(complaints) = complaints.get(&component.name).filter(|_| screen.verbose) {
            for group in evidence::summary(complaints.iter().copied()) {
                screen
                    .right(&group.at.to_string(), 9, DIM)
                    .space(2)
                    .wrap(&words::complaint(&group), DIM);
            }
        }
    }
    screen.end().wrap(&timeline.summary(), BOLD);
    if timeline.components.iter().any(|component| component.is_guessed) {
        screen.wrap(&format!("{GUESSED} a guessed name: --verbose says why, and `components` in bootdiff.yaml sets it"), DIM);
    }
    screen.finish()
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

fn bar(screen: &mut Screen, component: &Component, axis: Axis, width: usize) {
    let from = axis.position(component.start);
    let start = column(from, width);
    let bar = match component.end.map(|end| axis.position(end)) {
        None => "·".into(),
        Some(to) if (to - from) * (width as f64) < 0.5 => "▪".into(),
        Some(to) => "■".repeat((column(to, width) - start).max(1)),
    };
    screen.space(start).put(&bar, CYAN).end();
}

fn milestone_line(screen: &mut Screen, Milestone { seen, assigned, .. }: &Milestone) {
    let took = seen.took.or(seen.end.map(|end| end - seen.at)).map(|took| format!(", took {took}"));
    let (took, failed) = (took.unwrap_or_default(), if seen.failed { ", failed" } else { "" });
    let note = format!(
        "{}, {}{took}{failed}; {}; {}",
        seen.kind, assigned.role, assigned.basis, seen.place
    );
    screen
        .right(&seen.at.to_string(), 9, DIM)
        .space(2)
        .put(&seen.name, if seen.failed { RED } else { PLAIN });
    if widest([&note]) + 2 > screen.room() {
        screen.end().space(11);
    }
    screen.space(2).wrap(&note, DIM);
}
