//! A run as an OpenTelemetry trace, for Jaeger or Grafana: OTLP/JSON on one line.
//!
//! The run is the root span. Each component is a span below it, with its milestones below that.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::{EncodeError, words};
use crate::model::{Interval, Micros};
use crate::timeline::{Milestone, Timeline};

const KIND_INTERNAL: u8 = 1;
const STATUS_ERROR: u8 = 2;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Span {
    trace_id: String,
    span_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent_span_id: Option<String>,
    name: String,
    kind: u8,
    start_time_unix_nano: String,
    end_time_unix_nano: String,
    attributes: Vec<Attribute>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
}

#[derive(Serialize)]
struct Status {
    code: u8,
    message: String,
}

#[derive(Serialize)]
struct Attribute {
    key: String,
    value: Value,
}

#[derive(Serialize)]
enum Value {
    #[serde(rename = "stringValue")]
    Text(String),
    #[serde(rename = "boolValue")]
    Flag(bool),
    #[serde(rename = "doubleValue")]
    Seconds(Micros),
}

fn attribute(key: &str, value: Value) -> Attribute {
    Attribute { key: format!("bootdiff.{key}"), value }
}

/// The spans of one trace. Equal runs get equal ids, so exporting a run twice does not duplicate it.
struct Trace {
    seed: u64,
    /// When the run began, since 1970.
    origin: Micros,
    spans: Vec<Span>,
}

impl Trace {
    /// Returns the new span's id.
    fn add(
        &mut self,
        name: &str,
        during: Interval,
        parent: Option<&String>,
        attributes: Vec<Attribute>,
        fault: Option<&Milestone>,
    ) -> String {
        // An id must not be all zeros, so one bit is always set.
        let id = |number: u64| format!("{:016x}", self.seed.wrapping_add(number) | 1 << 63);
        let nanos = |at: Micros| (i128::from((self.origin + at).0) * 1000).to_string();
        let span_id = id(self.spans.len() as u64);
        self.spans.push(Span {
            trace_id: format!("{:016x}{:016x}", self.origin.0, self.seed | 1),
            span_id: span_id.clone(),
            parent_span_id: parent.cloned(),
            name: name.into(),
            kind: KIND_INTERNAL,
            start_time_unix_nano: nanos(during.from),
            end_time_unix_nano: nanos(during.to),
            attributes,
            status: fault.map(|fault| Status { code: STATUS_ERROR, message: words::fault(fault) }),
        });
        span_id
    }
}

pub fn timeline(run: &Timeline) -> Result<String, EncodeError> {
    let origin = run.run.clock.and_then(|clock| clock.instant()).ok_or_else(|| {
        format!(
            "a trace needs dates, and the timestamps of {} have no year or no date; add a dump of the \
             objects or an audit log to the run, or use --format trace",
            run.label()
        )
    })?;
    let seed = FxBuildHasher.hash_one((origin, run.label(), run.run.end, run.milestones.len()));
    let mut trace = Trace { seed, origin, spans: Vec::new() };
    let notes = run
        .run
        .meta
        .iter()
        .map(|(key, value)| attribute(&format!("meta.{key}"), Value::Text(value.to_string())));
    let root = trace.add(
        run.label(),
        Interval::new(Micros::ZERO, run.run.end),
        None,
        notes.collect(),
        run.faults().next(),
    );
    let by_component = run.by_component();
    for component in run.components() {
        let own = &by_component[&component.name];
        let stretches = component
            .spans
            .iter()
            .map(|span| span.interval)
            .chain(component.waiting.parts().iter().copied());
        let during = stretches.fold(Interval::at(component.start), Interval::hull);
        let mut attributes = vec![attribute(
            "critical",
            Value::Flag(component.basis.is_some() && component.slack.is_none()),
        )];
        attributes
            .extend(component.length().map(|length| attribute("duration", Value::Seconds(length))));
        attributes.extend(component.slack.map(|slack| attribute("slack", Value::Seconds(slack))));
        let parent = trace.add(
            &component.name,
            during,
            Some(&root),
            attributes,
            own.iter().copied().find(|own| own.is_fault()),
        );
        for milestone in own {
            let seen = &milestone.seen;
            let phases = seen.workload.iter().flat_map(|workload| &workload.phases);
            let phases = phases
                .map(|(phase, time)| attribute(&format!("phase.{phase}"), Value::Seconds(*time)));
            let attributes = [attribute("kind", Value::Text(seen.kind.to_string()))]
                .into_iter()
                .chain(phases)
                .collect();
            let extent = if seen.kind.is_detail() { seen.at_work() } else { seen.extent() };
            let extent =
                if milestone.is_open() { extent.hull(Interval::at(during.to)) } else { extent };
            trace.add(
                &seen.name,
                extent,
                Some(&parent),
                attributes,
                Some(*milestone).filter(|own| own.is_fault()),
            );
        }
    }
    let service = Attribute { key: "service.name".into(), value: Value::Text("bootdiff".into()) };
    let scope = serde_json::json!({"scope": {"name": "bootdiff"}, "spans": trace.spans});
    Ok(format!(
        "{}\n",
        serde_json::json!({"resourceSpans": [{"resource": {"attributes": [service]}, "scopeSpans": [scope]}]})
    ))
}
