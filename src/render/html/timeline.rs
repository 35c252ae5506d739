//! The page of one run.

use askama::Template;

use super::{Bar, Head, complaints, percent, ticks};
use crate::catalogue::Role;
use crate::render::axis::Axis;
use crate::render::{Failure, Report, milestones, words};
use crate::timeline::saved::Group;
use crate::timeline::{Component, Milestone, Timeline};

#[derive(Template)]
#[template(path = "timeline.html")]
struct Page<'a> {
    head: Head<'a>,
    ticks: Vec<(String, String)>,
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    component: &'a Component,
    duration: String,
    has_failed: bool,
    bar: Bar,
    /// Where its judged milestones lie.
    dots: Vec<String>,
    milestones: Vec<&'a Milestone>,
    evidence: Vec<Group>,
}

pub fn timeline(timeline: &Timeline) -> Result<String, Failure> {
    let axis = Axis::over([timeline]);
    let (mut opened, mut evidence) = (milestones::by_component(timeline), complaints(timeline));
    let rows = timeline.components.iter().map(|component| {
        let milestones = opened.remove(&component.name).unwrap_or_default();
        let judged = milestones.iter().filter(|milestone| milestone.assigned.role > Role::Info);
        Row {
            component,
            duration: words::duration(component.duration),
            has_failed: milestones.iter().any(|milestone| milestone.seen.failed),
            bar: Bar::of(axis, component),
            dots: judged.map(|milestone| percent(axis.position(milestone.seen.at))).collect(),
            evidence: evidence.remove(&component.name).unwrap_or_default(),
            milestones,
        }
    });
    let summary = format!("{} · {}", words::origin(&timeline.run), timeline.summary());
    let head = Head::new(timeline.label().into(), None, summary, timeline.warnings());
    Ok(Page { head, ticks: ticks(axis), rows: rows.collect() }.render()?)
}
