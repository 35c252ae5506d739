//! The Chrome trace format, which Perfetto opens. Its times are microseconds.

use serde_json::{Value, json};

use crate::base::{Interval, Micros};
use crate::timeline::{Basis, Component, Role, Timeline};

pub fn runs<'a>(runs: impl IntoIterator<Item = &'a Timeline>) -> String {
    let events: Vec<_> =
        runs.into_iter().zip(1..).flat_map(|(run, pid)| process(run, pid)).collect();
    // Some viewers tell the format by its first key.
    format!("{{\"traceEvents\":{},\"displayTimeUnit\":\"ms\"}}\n", Value::from(events))
}

fn process(run: &Timeline, pid: usize) -> Vec<Value> {
    let (schedule, mut events) = (run.schedule(), Vec::new());
    let mut add = |name: &str, track: usize, mut event: Value| {
        (event["name"], event["pid"], event["tid"]) = (name.into(), pid.into(), track.into());
        events.push(event);
    };
    add("process_name", 0, json!({"ph": "M", "args": {"name": run.label()}}));
    // Spans on one track must nest, so each component has its own. The first repeats the critical path.
    let track = |name: &str| schedule.components.get_index_of(name).map_or(0, |index| index + 2);
    let path = schedule.overlaps.then_some(("critical path", 1));
    let names = schedule.components.values().map(Component::name);
    for (name, track) in path.into_iter().chain(names.zip(2..)) {
        add("thread_name", track, json!({"ph": "M", "args": {"name": name}}));
        add("thread_sort_index", track, json!({"ph": "M", "args": {"sort_index": track}}));
    }
    let mut reached = Micros::ZERO;
    for leg in if schedule.overlaps { &schedule.path[..] } else { &[] } {
        let component = &schedule.components[&leg.component];
        let interval = Interval::new(leg.interval.from.max(reached), leg.interval.to);
        add(&component.name, 1, span(component, interval, component.basis.unwrap_or(Basis::Open)));
        reached = interval.to;
    }
    for component @ Component { name, spans, work, .. } in run.components() {
        for part in spans {
            // An open span may begin inside a measured one.
            let is_apart = work.parts().last().is_none_or(|last| last.to <= part.interval.from);
            if part.basis != Basis::Open || is_apart {
                add(name, track(name), span(component, part.interval, part.basis));
            }
        }
        if spans.is_empty() {
            add(name, track(name), span(component, Interval::at(component.start), Basis::Open));
        }
    }
    for milestone in run.milestones() {
        let seen = &milestone.seen;
        let args = json!({"role": milestone.role.max(Role::Info), "place": seen.place.to_string()});
        let instant = json!({"ph": "I", "ts": seen.at.0, "s": "t", "cat": seen.kind, "args": args});
        add(&seen.name, track(milestone.component_name()), instant);
    }
    events
}

fn span(component: &Component, interval: Interval, basis: Basis) -> Value {
    let duration = component.length().map_or("unknown".into(), |length| length.to_string());
    let mut args =
        json!({"duration": duration, "basis": basis, "critical": component.slack.is_none()});
    if let Some(slack) = component.slack {
        args["slack"] = slack.to_string().into();
    }
    json!({"ph": "X", "ts": interval.from.0, "dur": interval.length().0, "args": args})
}
