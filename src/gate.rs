//! Findings and policy to a verdict.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::compare::{Finding, FindingKind};
use crate::glob::Glob;
use crate::text::Text;
use crate::warning::{Code, Warning};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    Fail,
}

impl Verdict {
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        if findings.into_iter().any(|finding| finding.fails) { Self::Fail } else { Self::Pass }
    }
}

/// A known change. It is shown, and does not fail.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    kind: FindingKind,
    /// Without it, every finding of the kind is expected.
    component: Option<Glob>,
    /// Why, for whoever reads the report.
    #[serde(deserialize_with = "reason")]
    reason: Text,
}

fn reason<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
    crate::yaml::parsed(deserializer, "a reason", |written| {
        let words: Vec<_> = written.split_whitespace().collect();
        if words.is_empty() {
            Err("say why the change is expected".into())
        } else {
            Ok(words.join(" ").into())
        }
    })
}

impl Expectation {
    /// The components, if it is their time that is expected to change.
    pub fn of_timing(&self) -> Option<&Glob> {
        self.component
            .as_ref()
            .filter(|_| matches!(self.kind, FindingKind::Slower | FindingKind::Faster))
    }

    fn covers(&self, kind: FindingKind, component: Option<&Text>) -> bool {
        use FindingKind::{Added, BeyondBaseline, Missing, NotReached};
        // At the end of a stack, a log cannot tell the two of each pair apart.
        let is_kind = self.kind == kind
            || matches!((self.kind, kind), (Missing, NotReached) | (Added, BeyondBaseline));
        is_kind
            && self
                .component
                .as_ref()
                .is_none_or(|glob| component.is_some_and(|name| glob.matches_name(name)))
    }
}

#[derive(Clone, Debug)]
pub struct Policy {
    pub fail_on: Vec<FindingKind>,
    pub expectations: Vec<Expectation>,
}

pub const DEFAULT_FAIL_ON: [FindingKind; 7] = [
    FindingKind::Failed,
    FindingKind::NotReached,
    FindingKind::NotSeen,
    FindingKind::Missing,
    FindingKind::Moved,
    FindingKind::Slower,
    FindingKind::Drift,
];

impl Policy {
    /// Decides which findings fail, and warns of each expectation that met none.
    pub fn apply<'a>(&self, findings: impl IntoIterator<Item = &'a mut Finding>) -> Vec<Warning> {
        let mut is_used = vec![false; self.expectations.len()];
        for finding in findings {
            if let Some(expectation) = self.excuse(finding, &mut is_used) {
                (finding.expected, finding.reason) = (true, Some(expectation.reason.clone()));
            }
            finding.fails = finding.reason.is_none() && self.fail_on.contains(&finding.kind);
        }
        let unused = self.expectations.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        let warning = |(Expectation { kind, component, reason }, _): (&Expectation, _)| {
            let subject = component.as_ref().map(|glob| format!(" for {glob}")).unwrap_or_default();
            let message = format!(
                "`{kind}`{subject} is expected ({reason}) but was not found; remove it from `expect`"
            );
            Warning::new(Code::UnusedExpectation, message)
        };
        unused.map(warning).collect()
    }

    fn excuse(&self, finding: &Finding, is_used: &mut [bool]) -> Option<&Expectation> {
        let mut names: Vec<_> = finding.components.iter().map(Some).collect();
        if names.is_empty() {
            names.push(None);
        }
        let mut excuse = None;
        let mut covered = 0;
        for &name in &names {
            let covering = self
                .expectations
                .iter()
                .zip(&mut *is_used)
                .filter(|(e, _)| e.covers(finding.kind, name));
            let last =
                covering.map(|(expectation, is_used)| (*is_used = true, expectation).1).last();
            covered += usize::from(last.is_some());
            excuse = excuse.or(last);
        }
        // A swap or a shared slowdown is one change under two names. A list of absences is many.
        let is_one_change = matches!(finding.kind, FindingKind::Moved | FindingKind::Slower);
        excuse.filter(|_| is_one_change || covered == names.len())
    }
}
