//! A run as an OpenTelemetry trace, for Jaeger or Grafana: OTLP/JSON on one line.
//!
//! The run is the root span. Each component is a span below it, with its milestones below that.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde_json::{Value, json};

use crate::base::{Interval, Micros};
use crate::report::wording::words;
use crate::timeline::saved::EncodeError;
use crate::timeline::{Component, Milestone, Timeline};

const KIND_INTERNAL: u8 = 1;
const STATUS_ERROR: u8 = 2;

fn text(key: &str, value: &str) -> Value {
    json!({"key": key, "value": {"stringValue": value}})
}

fn seconds(key: &str, value: Micros) -> Value {
    json!({"key": key, "value": {"doubleValue": value}})
}

/// The spans of one trace. Equal runs get equal ids, so exporting a run twice does not duplicate it.
struct Trace {
    seed: u64,
    /// When the run began, since 1970.
    origin: Micros,
    spans: Vec<Value>,
}

impl Trace {
    /// Returns the new span's id.
    fn add(
        &mut self,
        name: &str,
        during: Interval,
        parent: Option<&str>,
        attributes: Vec<Value>,
        fault: Option<&Milestone>,
    ) -> String {
        // An id must not be all zeros, so one bit is always set.
        let id = format!("{:016x}", self.seed.wrapping_add(self.spans.len() as u64) | 1 << 63);
        let nanos = |at: Micros| (i128::from((self.origin + at).0) * 1000).to_string();
        let mut span = json!({
            "traceId": format!("{:016x}{:016x}", self.origin.0, self.seed | 1),
            "spanId": id,
            "name": name,
            "kind": KIND_INTERNAL,
            "startTimeUnixNano": nanos(during.from),
            "endTimeUnixNano": nanos(during.to),
            "attributes": attributes,
        });
        if let Some(parent) = parent {
            span["parentSpanId"] = parent.into();
        }
        if let Some(fault) = fault {
            span["status"] = json!({"code": STATUS_ERROR, "message": words::fault(fault)});
        }
        self.spans.push(span);
        id
    }

    fn add_component(&mut self, component: &Component, milestones: &[&Milestone], root: &str) {
        let during = component.at_work().fold(Interval::at(component.start), Interval::hull);
        let is_critical = component.basis.is_some() && component.slack.is_none();
        let mut attributes =
            vec![json!({"key": "bootdiff.critical", "value": {"boolValue": is_critical}})];
        attributes.extend(component.length().map(|length| seconds("bootdiff.duration", length)));
        attributes.extend(component.slack.map(|slack| seconds("bootdiff.slack", slack)));
        let fault = milestones.iter().copied().find(|milestone| milestone.fault.is_some());
        let parent = self.add(&component.name, during, Some(root), attributes, fault);
        for &milestone in milestones {
            let seen = &milestone.seen;
            let mut attributes = vec![text("bootdiff.kind", &seen.kind.to_string())];
            for (phase, time) in seen.workload.iter().flat_map(|workload| &workload.phases) {
                attributes.push(seconds(&format!("bootdiff.phase.{phase}"), *time));
            }
            let mut extent = if seen.kind.is_detail() { seen.at_work() } else { seen.extent() };
            if milestone.is_open() {
                extent.include(during.to);
            }
            let fault = milestone.fault.is_some().then_some(milestone);
            self.add(&seen.name, extent, Some(&parent), attributes, fault);
        }
    }
}

pub fn timeline(timeline: &Timeline) -> Result<String, EncodeError> {
    let (run, label) = (&timeline.run, timeline.label());
    let origin = run.clock.and_then(|clock| clock.instant()).ok_or(format!(
        "a trace needs dates, and the timestamps of {label} have no year or no date; add a dump of \
         the objects or an audit log to the run, or use --format trace"
    ))?;
    let seed = FxBuildHasher.hash_one((origin, label, run.end, timeline.milestones.len()));
    let mut trace = Trace { seed, origin, spans: Vec::new() };
    let notes = run.meta.iter().map(|(key, value)| text(&format!("bootdiff.meta.{key}"), value));
    let whole = Interval::new(Micros::ZERO, run.end);
    let root = trace.add(label, whole, None, notes.collect(), timeline.faults().next());
    let by_component = timeline.by_component();
    for component in timeline.components() {
        trace.add_component(component, &by_component[&component.name], &root);
    }
    let resource = json!({"attributes": [text("service.name", "bootdiff")]});
    let scope = json!({"scope": {"name": "bootdiff"}, "spans": trace.spans});
    Ok(format!("{}\n", json!({"resourceSpans": [{"resource": resource, "scopeSpans": [scope]}]})))
}
