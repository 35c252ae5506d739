//! The page of one run.

use askama::Template;

use super::{Bar, PageHead, complaints, percent, ticks};
use crate::model::Evidence;
use crate::report::formats::axis::Axis;
use crate::report::formats::{EncodeError, Report};
use crate::report::wording::{cells, runs, summary, words};
use crate::timeline::{Component, Milestone, Timeline};

#[derive(Template)]
#[template(path = "timeline.html")]
struct TimelinePage<'a> {
    head: PageHead<'a>,
    path: Option<String>,
    wins: Vec<String>,
    ticks: Vec<(String, String)>,
    rows: Vec<BarRow<'a>>,
}

struct BarRow<'a> {
    component: &'a Component,
    duration: String,
    faults: Vec<String>,

    bars: Vec<(Bar, &'static str)>,
    /// Where its judged milestones lie.
    dots: Vec<String>,
    milestones: Vec<&'a Milestone>,
    evidence: Vec<Evidence>,
}

pub fn timeline(timeline: &Timeline) -> Result<String, EncodeError> {
    let axis = Axis::over(timeline.components());
    let mut opened = timeline.by_component();
    let rows = timeline.components().map(|component| {
        let milestones = opened.remove(&component.name).unwrap_or_default();
        let judged = milestones.iter().filter(|milestone| milestone.role.is_judged());
        let faults = milestones.iter().copied().filter(|milestone| milestone.fault.is_some());
        BarRow {
            component,
            duration: cells::length(component),
            faults: faults
                .map(words::fault)
                .chain(milestones.iter().copied().filter_map(words::outage))
                .collect(),

            bars: Bar::all_of(axis, component),
            dots: judged.map(|milestone| percent(axis.position(milestone.seen.at))).collect(),
            evidence: complaints(timeline, &component.name),
            milestones,
        }
    });
    let about = [
        vec![runs::origin(&timeline.run)],
        runs::particulars(&timeline.run),
        vec![timeline.summary()],
    ];
    let head = PageHead::new(
        timeline.label().into(),
        None,
        about.concat().join(" · "),
        timeline.warnings(),
    );
    let (path, wins) = (summary::critical_path(timeline.schedule()), summary::wins(timeline));
    Ok(TimelinePage { head, path, wins, ticks: ticks(axis), rows: rows.collect() }.render()?)
}
