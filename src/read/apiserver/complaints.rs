//! What the server complained about, grouped by meaning and counted per gap between milestones.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::{Micros, Text, limits, shortened};
use crate::model::{Complaint, Evidence};
use crate::read::complaint::{MESSAGE_CHARS, without_particulars};
use crate::read::log::{Form, Record, Severity};

const GROUPS_PER_GAP: usize = 64;
const OVERFLOW: &str = "other complaints";
const REMEMBERED: usize = 4096;
/// The meaning of a message is in its beginning.
const READ_BYTES: usize = 1024;
const WEBHOOK: &str = "Failed calling webhook, failing ";
/// The innermost causes of failed calls. What surrounds them differs between versions.
const CAUSES: [&str; 12] = [
    "connection refused",
    "no endpoints available",
    "context deadline exceeded",
    "i/o timeout",
    "no route to host",
    "connection reset",
    "operation not permitted",
    "certificate signed by unknown authority",
    "certificate has expired",
    "bad certificate",
    "context canceled",
    "not found",
];

#[derive(Clone, Default)]
pub struct Complaints {
    evidence: Vec<Evidence>,
    /// Where the current gap's groups begin.
    gap: usize,
    /// The group of each message seen in this gap, by hash: servers repeat themselves.
    groups: FxHashMap<u64, Option<usize>>,
}

impl Complaints {
    #[inline]
    pub fn note(&mut self, record: &Record<'_>, at: Micros) {
        let text = &record.text[..record.text.len().min(READ_BYTES)];
        // JSON logs do not mark warnings, so these two go by their wording.
        let is_known = text.starts_with(b"Trace[") || text.starts_with(WEBHOOK.as_bytes());
        if !is_known
            && !matches!(
                record.form,
                Form::Kubernetes { severity: Severity::Error | Severity::Fatal, .. }
            )
        {
            return;
        }
        let hash = FxBuildHasher.hash_one(text);
        let group = self.groups.get(&hash).copied().unwrap_or_else(|| {
            let group = meaning(&String::from_utf8_lossy(text))
                .map(|(kind, message)| self.group(kind, message.into(), record, at));
            if let Some(index) = group
                && text.starts_with(b"Trace[")
            {
                self.evidence[index].longest =
                    self.evidence[index].longest.max(total_time(record.text));
            }
            if self.groups.len() >= REMEMBERED {
                self.groups.clear();
            }
            self.groups.insert(hash, group);
            group
        });
        if let Some(evidence) = group.map(|index| &mut self.evidence[index]) {
            evidence.count += 1;
            (evidence.at, evidence.until) = (evidence.at.min(at), evidence.until.max(at));
        }
    }

    fn group(&mut self, kind: Complaint, message: Text, record: &Record<'_>, at: Micros) -> usize {
        let current = &self.evidence[self.gap..];
        if let Some(index) = current.iter().position(|known| known.message == message) {
            return self.gap + index;
        }
        // A storm of plain errors must leave room for a webhook that fails after it.
        let room = if kind == Complaint::Error { GROUPS_PER_GAP / 2 } else { GROUPS_PER_GAP - 1 };
        if current.len() >= room && &*message != OVERFLOW {
            return self.group(Complaint::Error, OVERFLOW.into(), record, at);
        }
        self.evidence
            .push(Evidence { count: 0, ..Evidence::once(kind, message, at, record.place()) });
        self.evidence.len() - 1
    }

    pub fn next_gap(&mut self) {
        if self.evidence.len() > self.gap && self.evidence.len() < limits::EVIDENCE - GROUPS_PER_GAP
        {
            self.gap = self.evidence.len();
            self.groups.clear();
        }
    }

    pub fn into_evidence(self) -> Vec<Evidence> {
        self.evidence
    }
}

fn meaning(text: &str) -> Option<(Complaint, String)> {
    if text.starts_with("Trace[") {
        return slow_request(text).map(|message| (Complaint::SlowRequest, message));
    }
    if let Some(rest) = text.strip_prefix(WEBHOOK) {
        return Some((Complaint::Webhook, webhook(rest)));
    }
    let text = text.strip_prefix("\"Unhandled Error\" err=").unwrap_or(text);
    // A webhook that fails open is logged twice.
    if text.trim_start_matches('"').starts_with("failed calling webhook") {
        return None;
    }
    Some(match aggregated_api(text) {
        Some(name) => (Complaint::AggregatedApi, format!("aggregated API {name} is unavailable")),
        None => (Complaint::Error, without_particulars(text)),
    })
}

/// `Trace[1]: "Patch" accept:…,resource:pods,…`. Older servers give only the URL.
fn slow_request(text: &str) -> Option<String> {
    let (operation, fields) = text.split_once("]: \"")?.1.split_once('"')?;
    let operation = match operation.contains("etcd3") {
        true => "etcd".into(),
        false => operation.split([' ', '(']).next()?.to_lowercase(),
    };
    let fields = fields.split_once("Trace[").map_or(fields, |(first, _)| first);
    let field = |key| fields.split([',', ' ']).find_map(|field| field.strip_prefix(key));
    Some(match field("resource:").or_else(|| field("url:").and_then(resource_in)) {
        Some(resource) => format!("slow request: {operation} {}", shortened(resource, 80)),
        None => format!("slow request: {}", shortened(&operation, 80)),
    })
}

/// `(total time: 701ms)`.
fn total_time(text: &[u8]) -> Option<Micros> {
    const KEY: &[u8] = b"(total time: ";
    let value = &text[memchr::memmem::find(text, KEY)? + KEY.len()..];
    Micros::parse(str::from_utf8(&value[..memchr::memchr(b')', value)?]).ok()?)
}

fn resource_in(url: &str) -> Option<&str> {
    let after_version = if url.starts_with("/apis/") { 4 } else { 3 };
    match url.split('/').skip(after_version).collect::<Vec<_>>()[..] {
        ["namespaces", _, resource, ..] | [resource, ..] => Some(resource),
        [] => None,
    }
}

fn webhook(text: &str) -> String {
    let (mode, rest) = text.split_once(' ').unwrap_or((text, ""));
    let (name, error) = rest.split_once(": ").unwrap_or((rest, ""));
    let cause = match CAUSES.iter().find(|cause| error.contains(**cause)) {
        Some(&"not found") => "service not found".to_owned(),
        Some(cause) => (*cause).to_owned(),
        None => without_particulars(error.rsplit(": ").next().unwrap_or(error)),
    };
    shortened(&format!("webhook {name} failed {mode}: {cause}"), 2 * MESSAGE_CHARS)
}

fn aggregated_api(text: &str) -> Option<&str> {
    let signs = ["APIService", "OpenAPI spec", "failing or missing response", " failed with"];
    signs.iter().any(|sign| text.contains(sign)).then_some(())?;
    text.split([' ', '"', '\\', ':', '\n']).find(|word| {
        let version = word.strip_prefix('v').unwrap_or_default();
        version.starts_with(|c: char| c.is_ascii_digit()) && word.matches('.').count() >= 2
    })
}
