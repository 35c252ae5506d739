//! The page of one run.

use askama::Template;

use super::{Bar, Head, complaints, percent, ticks};
use crate::catalogue::Trust;
use crate::model::Evidence;
use crate::render::axis::Axis;
use crate::render::{EncodeError, Report, summary, words};
use crate::timeline::{Component, Milestone, Timeline};

#[derive(Template)]
#[template(path = "timeline.html")]
struct TimelinePage<'a> {
    head: Head<'a>,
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
        let judged = milestones.iter().filter(|milestone| milestone.trust() > Trust::Info);
        BarRow {
            component,
            duration: words::length(component),
            faults: milestones
                .iter()
                .filter(|own| own.is_fault())
                .map(|own| words::fault(own))
                .collect(),

            bars: Bar::all_of(axis, component),
            dots: judged.map(|milestone| percent(axis.position(milestone.seen.at))).collect(),
            evidence: complaints(timeline, &component.name),
            milestones,
        }
    });
    let about = [
        vec![words::origin(&timeline.run)],
        words::particulars(&timeline.run),
        vec![timeline.summary()],
    ];
    let head =
        Head::new(timeline.label().into(), None, about.concat().join(" · "), timeline.warnings());
    Ok(TimelinePage {
        head,
        path: summary::critical_path(timeline.schedule()),
        wins: summary::wins(timeline),
        ticks: ticks(axis),
        rows: rows.collect(),
    }
    .render()?)
}
