//! What collectors put around a line.

use chrono::{NaiveDateTime, TimeDelta};
use serde_json::json;

pub type Envelope = fn(NaiveDateTime, &str) -> String;

fn utc(time: NaiveDateTime) -> String {
    time.format("%Y-%m-%dT%H:%M:%S%.6f123Z").to_string()
}

/// Each piece of a line, and whether it is the last.
fn pieces(line: &str) -> Vec<(String, bool)> {
    let chars: Vec<_> = line.chars().collect();
    chars
        .chunks(37)
        .zip(1..)
        .map(|(piece, count)| (piece.iter().collect(), count * 37 >= chars.len()))
        .collect()
}

pub fn cri(time: NaiveDateTime, line: &str) -> String {
    format!("{} stderr F {line}", utc(time))
}

fn cri_in_pieces(time: NaiveDateTime, line: &str) -> String {
    let piece = |(text, is_last)| {
        format!("{} stderr {} {text}", utc(time), if is_last { 'F' } else { 'P' })
    };
    pieces(line).into_iter().map(piece).collect::<Vec<_>>().join("\n")
}

fn docker_in_pieces(time: NaiveDateTime, line: &str) -> String {
    let piece = |(text, is_last): (String, bool)| {
        json!({"log": text + if is_last { "\n" } else { "" }, "stream": "stderr", "time": utc(time)}).to_string()
    };
    pieces(line).into_iter().map(piece).collect::<Vec<_>>().join("\n")
}

pub const ALL: [(&str, Envelope); 14] = [
    ("CRI", cri),
    ("CRI in pieces", cri_in_pieces),
    ("Docker in pieces", docker_in_pieces),
    ("kubectl --timestamps", |t, line| {
        format!("{}+02:00 {line}", (t + TimeDelta::hours(2)).format("%FT%T%.6f"))
    }),
    ("kubectl --prefix", |_, line| format!("[pod/kube-apiserver-node-1/kube-apiserver] {line}")),
    ("stern", |_, line| {
        format!("\x1b[32mkube-apiserver-node-1\x1b[0m \x1b[35mkube-apiserver\x1b[0m {line}")
    }),
    ("stern -t", |t, line| format!("kube-apiserver-node-1 kube-apiserver {} {line}", utc(t))),
    ("journald", |t, line| format!("{} node-1 k3s[812]: {line}", t.format("%b %e %T"))),
    ("journald as JSON", |t, line| {
        json!({"__REALTIME_TIMESTAMP": t.and_utc().timestamp_micros().to_string(), "MESSAGE": line})
            .to_string()
    }),
    ("rsyslog", |t, line| format!("{} node-1 k3s[812]: {line}", t.format("%FT%T%.6f+00:00"))),
    ("Zuul", |t, line| format!("{} | controller | {line}", t.format("%F %T%.6f"))),
    ("GitHub Actions", |t, line| format!("{} {line}", utc(t))),
    ("gh run view", |t, line| format!("deploy\tRun the playbook\t{} {line}", utc(t))),
    ("docker compose", |_, line| format!("server-1  | {line}")),
];
