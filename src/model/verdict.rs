//! The result of a comparison.

use schemars::JsonSchema;
use serde::Serialize;

use super::Finding;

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

/// Which of two runs have a component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Sides {
    Both,
    Baseline,
    Candidate,
}
