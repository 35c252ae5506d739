//! Findings and policy to a verdict.

pub mod baseline;
pub mod budget;
mod expect;
pub mod names;

pub use self::expect::{Expectation, accepting};
use crate::compare::decide::Findings;
use crate::model::{Finding, FindingKind, Run, Standing, Warning};

#[derive(Clone, Debug)]
pub struct Policy {
    pub fail_on: Vec<FindingKind>,
    pub expectations: Vec<Expectation>,
}

pub const DEFAULT_FAIL_ON: [FindingKind; 10] = [
    FindingKind::Failed,
    FindingKind::NotReached,
    FindingKind::NotSeen,
    FindingKind::Missing,
    FindingKind::Outage,
    FindingKind::Moved,
    FindingKind::Slower,
    FindingKind::Drift,
    FindingKind::OverBudget,
    FindingKind::Unchecked,
];

impl Policy {
    /// Decides which findings of each run fail, and warns of each expectation that met none.
    pub fn apply<'a>(
        &self,
        runs: impl IntoIterator<Item = (&'a Run, &'a mut Findings)>,
    ) -> Vec<Warning> {
        let mut is_used = vec![false; self.expectations.len()];
        for (run, findings) in runs {
            for finding in findings.at_gate() {
                // No setting lets a run pass that was not seen to its end.
                let must_fail = run.has_broken_off && finding.proves(&[FindingKind::Failed]);
                if let Some(expectation) = self.excuse(finding, &mut is_used) {
                    finding.standing = Standing::Expected(expectation.reason().clone());
                }
                finding.fails = must_fail || finding.proves(&self.fail_on);
            }
        }
        let unused = self.expectations.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        unused.map(|(expectation, _)| expectation.unused()).collect()
    }

    fn excuse(&self, finding: &Finding, is_used: &mut [bool]) -> Option<&Expectation> {
        let whole_run = finding.components.is_empty().then_some(None);
        let mut excuses = Vec::new();
        for name in finding.components.iter().map(Some).chain(whole_run) {
            let mut excuse = None;
            for (expectation, is_used) in self.expectations.iter().zip(&mut *is_used) {
                if expectation.is_about(finding.kind, name) {
                    *is_used = true;
                    excuse = Some(expectation).filter(|known| known.allows(finding)).or(excuse);
                }
            }
            excuses.push(excuse);
        }
        // A swap is one change under two names. A list of absences is many.
        let is_covered = finding.kind == FindingKind::Moved || excuses.iter().all(Option::is_some);
        if is_covered { excuses.into_iter().flatten().next() } else { None }
    }
}
