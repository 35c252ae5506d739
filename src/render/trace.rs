//! The Chrome trace format, which Perfetto opens.

use serde::Serialize;

use super::EncodeError;
use crate::model::{Interval, Micros};
use crate::timeline::{Basis, Component, Span, Timeline};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Trace<'a> {
    trace_events: Vec<Event<'a>>,
    display_time_unit: &'static str,
}

#[derive(Serialize)]
struct Event<'a> {
    name: &'a str,
    pid: usize,
    tid: usize,
    #[serde(flatten)]
    phase: Phase<'a>,
}

/// Times are microseconds.
#[derive(Serialize)]
#[serde(tag = "ph")]
enum Phase<'a> {
    #[serde(rename = "M")]
    Metadata { args: Metadata<'a> },
    #[serde(rename = "X")]
    Span { ts: i64, dur: i64, args: SpanArgs },
    #[serde(rename = "I")]
    Instant { ts: i64, s: &'static str, cat: String, args: InstantArgs },
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Metadata<'a> {
    Name(&'a str),
    SortIndex(usize),
}

#[derive(Serialize)]
struct SpanArgs {
    /// The component's, over all of its spans.
    duration: String,
    basis: Basis,
    critical: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    slack: Option<String>,
}

#[derive(Serialize)]
struct InstantArgs {
    role: String,
    place: String,
}

pub fn runs<'a>(runs: impl IntoIterator<Item = &'a Timeline>) -> Result<String, EncodeError> {
    let trace_events = runs.into_iter().zip(1..).flat_map(|(run, pid)| process(run, pid)).collect();
    Ok(serde_json::to_string(&Trace { trace_events, display_time_unit: "ms" })? + "\n")
}

fn process(run: &Timeline, pid: usize) -> Vec<Event<'_>> {
    let metadata = |name, tid, args| Event { name, pid, tid, phase: Phase::Metadata { args } };
    let mut events = vec![metadata("process_name", 0, Metadata::Name(run.label()))];
    // Spans on one track must nest, so each component has its own. The first repeats the critical path.
    let track =
        |name: &str| run.schedule().components.get_index_of(name).map_or(0, |index| index + 2);
    let span = |component: &'_ Component, interval: Interval, basis| {
        let duration = component.length().map_or("unknown".into(), |length| length.to_string());
        let slack = component.slack.map(|slack| slack.to_string());
        let args = SpanArgs { duration, basis, critical: slack.is_none(), slack };
        Phase::Span { ts: interval.from.0, dur: interval.length().0, args }
    };
    let names = ["critical path"].into_iter().filter(|_| run.schedule().overlaps).zip(1..);
    for (name, tid) in names.chain(run.components().map(Component::name).zip(2..)) {
        events.push(metadata("thread_name", tid, Metadata::Name(name)));
        events.push(metadata("thread_sort_index", tid, Metadata::SortIndex(tid)));
    }
    let mut reached = Micros::ZERO;
    for leg in run.schedule().path.iter().filter(|_| run.schedule().overlaps) {
        let component = &run.schedule().components[&leg.component];
        let interval = Interval::new(leg.interval.from.max(reached), leg.interval.to);
        events.push(Event {
            name: &component.name,
            pid,
            tid: 1,
            phase: span(component, interval, component.basis.unwrap_or(Basis::Open)),
        });
        reached = interval.to;
    }
    for component in run.components() {
        let event =
            |phase| Event { name: &component.name, pid, tid: track(&component.name), phase };
        let untimed = component
            .spans
            .is_empty()
            .then(|| span(component, Interval::at(component.start), Basis::Open));
        // An open span may begin inside a measured one.
        let is_apart = |own: &&Span| {
            own.basis != Basis::Open
                || component.work.parts().last().is_none_or(|last| last.to <= own.interval.from)
        };
        events.extend(
            component
                .spans
                .iter()
                .filter(is_apart)
                .map(|own| span(component, own.interval, own.basis))
                .chain(untimed)
                .map(event),
        );
    }
    for milestone in run.milestones() {
        let seen = &milestone.seen;
        let args =
            InstantArgs { role: milestone.trust().to_string(), place: seen.place.to_string() };
        let phase = Phase::Instant { ts: seen.at.0, s: "t", cat: seen.kind.to_string(), args };
        events.push(Event { name: &seen.name, pid, tid: track(milestone.owner()), phase });
    }
    events
}
