//! Known changes: as the configuration lists them, and as a report offers them.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::base::{Glob, Micros, Text, yaml};
use crate::compare::tolerance::Length;
use crate::model::{Code, Detail, Finding, FindingKind, StopReason, Warning};

/// An offered bound leaves this much room, so that the next run's noise does not pass it.
const ROOM: f64 = 1.25;
const OFFERED: usize = 40;

/// A known change. It is shown, and does not fail.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Expectation {
    kind: FindingKind,
    /// Without it, every finding of the kind is expected.
    component: Option<Glob>,
    /// The most that the time may change, or that a newcomer may take. Beyond it, the finding stands.
    up_to: Option<Length>,
    /// Why, for whoever reads the report.
    #[serde(deserialize_with = "reason")]
    reason: Text,
}

fn reason<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
    yaml::parsed(deserializer, "a reason", |written| {
        let words: Vec<_> = written.split_whitespace().collect();
        if words.is_empty() {
            Err("say why the change is expected".into())
        } else {
            Ok(words.join(" ").into())
        }
    })
}

/// The time that a bound is held against.
fn size(finding: &Finding) -> Option<Micros> {
    match &finding.detail {
        Detail::Change(change) => Some(change.measure.delta.abs()),
        Detail::Newcomer { took } => Some(*took),
        Detail::Stop(stop) if finding.kind == FindingKind::OpenEnd => Some(stop.ran_on),
        _ => None,
    }
}

impl Expectation {
    pub fn reason(&self) -> &Text {
        &self.reason
    }

    /// What is wrong with it, if it bounds a kind that has no time.
    pub fn mistake(&self) -> Option<String> {
        use FindingKind::{Added, Drift, Faster, OpenEnd, OverBudget, Shift, Slower, Trend};
        let timed = [Slower, Faster, Drift, OverBudget, OpenEnd, Shift, Trend, Added];
        (!timed.contains(&self.kind) && self.up_to.is_some())
            .then(|| format!("`up-to` bounds a time, and `{}` has none; remove it", self.kind))
    }

    /// The components and the bound, if it is their time that is expected to change.
    pub fn of_timing(&self) -> Option<(Glob, Option<Micros>)> {
        if !matches!(self.kind, FindingKind::Slower | FindingKind::Faster) {
            return None;
        }
        Some((self.component.clone()?, self.up_to.map(|most| most.0)))
    }

    /// The components, if they are expected to fail.
    pub fn of_failure(&self) -> Option<&Glob> {
        if self.kind == FindingKind::Failed { self.component.as_ref() } else { None }
    }

    pub(super) fn is_about(&self, kind: FindingKind, component: Option<&Text>) -> bool {
        use FindingKind::{Added, BeyondBaseline, Missing, NotReached};
        // At the end of a stack, a log cannot tell the two of each pair apart.
        let is_kind = self.kind == kind
            || matches!((self.kind, kind), (Missing, NotReached) | (Added, BeyondBaseline));
        let names = |glob: &Glob| component.is_some_and(|name| glob.matches_name(name));
        is_kind && self.component.as_ref().is_none_or(names)
    }

    pub(super) fn allows(&self, finding: &Finding) -> bool {
        self.up_to.zip(size(finding)).is_none_or(|(most, size)| size <= most.0)
    }

    pub(super) fn unused(&self) -> Warning {
        let Self { kind, component, reason, .. } = self;
        let subject = component.as_ref().map(|glob| format!(" for {glob}")).unwrap_or_default();
        let message = format!(
            "`{kind}`{subject} is expected ({reason}) but was not found; remove it from `expect`"
        );
        Warning::new(Code::UnusedExpectation, message)
    }
}

/// The configuration that would accept the failing findings. Nothing for a run that broke, since
/// that is not a change to accept.
pub fn accepting(findings: &[Finding]) -> Option<String> {
    let failing = || findings.iter().filter(|finding| finding.fails);
    let is_broken = |finding: &Finding| {
        finding.kind == FindingKind::Failed
            || finding.stop().is_some_and(|stop| stop.ending == StopReason::Stuck)
    };
    let mut lines = Vec::new();
    for finding in failing() {
        let whole_run = finding.components.is_empty().then_some(None);
        for name in finding.components.iter().map(Some).chain(whole_run) {
            let mut line = format!("  - {{kind: {}", finding.kind);
            if let Some(name) = name {
                line += &format!(", component: {}", literal(name));
            }
            if let Some(size) = size(finding) {
                let bound = (size.scaled(ROOM).as_seconds() / 10.0).ceil() * 10.0;
                line += &format!(", up-to: {bound}s");
            }
            lines.push(line + ", reason: say why}\n");
        }
    }
    ((1..=OFFERED).contains(&lines.len()) && !failing().any(is_broken))
        .then(|| format!("expect:\n{}", lines.concat()))
}

/// A name as a glob that matches only itself, and as a YAML string.
fn literal(name: &str) -> String {
    if name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && name != "null"
    {
        return name.to_owned();
    }
    let escaped =
        name.chars().flat_map(|c| "*?[]{}\\!".contains(c).then_some('\\').into_iter().chain([c]));
    serde_json::Value::from(escaped.collect::<String>()).to_string()
}
