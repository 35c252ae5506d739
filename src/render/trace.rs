//! The Chrome trace format, which Perfetto opens.

use std::collections::HashMap;

use serde::Serialize;

use super::Failure;
use crate::timeline::{Milestone, Timeline};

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
    /// Less than the span, if it holds another component.
    duration: String,
}

#[derive(Serialize)]
struct InstantArgs {
    role: String,
    place: String,
}

pub fn runs<'a>(runs: impl IntoIterator<Item = &'a Timeline>) -> Result<String, Failure> {
    let trace_events = runs.into_iter().zip(1..).flat_map(|(run, pid)| process(run, pid)).collect();
    Ok(serde_json::to_string(&Trace { trace_events, display_time_unit: "ms" })? + "\n")
}

fn process(run: &Timeline, pid: usize) -> Vec<Event<'_>> {
    let metadata = |name, tid, args| Event { name, pid, tid, phase: Phase::Metadata { args } };
    let mut events = vec![metadata("process_name", 0, Metadata::Name(run.label()))];
    let last_seen: HashMap<_, _> =
        run.milestones.iter().map(|m| (m.component(), m.seen.at)).collect();
    // Spans on one track must nest, so each component has its own.
    let mut tracks = HashMap::new();
    for (component, tid) in run.components.iter().zip(1..) {
        tracks.insert(&component.name, tid);
        let end = component.end.unwrap_or(last_seen[&component.name]);
        let args =
            SpanArgs { duration: component.duration.map_or("unknown".into(), |d| d.to_string()) };
        let phase = Phase::Span { ts: component.start.0, dur: (end - component.start).0, args };
        events.push(metadata("thread_name", tid, Metadata::Name(&component.name)));
        events.push(metadata("thread_sort_index", tid, Metadata::SortIndex(tid)));
        events.push(Event { name: &component.name, pid, tid, phase });
    }
    for Milestone { seen, assigned, .. } in &run.milestones {
        let args = InstantArgs { role: assigned.role.to_string(), place: seen.place.to_string() };
        let phase = Phase::Instant { ts: seen.at.0, s: "t", cat: seen.kind.to_string(), args };
        events.push(Event { name: &seen.name, pid, tid: tracks[&assigned.component], phase });
    }
    events
}
