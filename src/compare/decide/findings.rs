//! The findings between deciding and explaining. This type has no way to remove one, or to weaken it.

use std::ops::Deref;

use rustc_hash::FxHashMap;

use crate::base::Text;
use crate::model::{Finding, Link, Standing, Victim};

pub struct Findings(Vec<Finding>);

/// Says that a finding's component only waited for another.
pub struct Blame {
    /// The finding that the other component gets, unless it has one of that kind already.
    pub cause: Finding,
    pub link: Link,
    /// An error that must still be shown.
    pub error: Option<Text>,
}

impl Deref for Findings {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.0
    }
}

impl Findings {
    pub(super) fn new(findings: Vec<Finding>) -> Self {
        Self(findings)
    }

    /// Lets `describe` say more about each finding. Its kind, its components and its standing stay.
    pub fn describe(&mut self, mut describe: impl FnMut(&mut Finding)) {
        for finding in &mut self.0 {
            let decided = (finding.kind, finding.components.clone(), finding.standing.clone());
            describe(finding);
            (finding.kind, finding.components, finding.standing) = decided;
        }
    }

    /// Merges each finding that `blame` names a cause for into the finding of that cause. A proven
    /// finding overrides a doubt about its cause.
    pub fn merge(&mut self, mut blame: impl FnMut(&Finding) -> Option<Blame>) {
        let mut moving = Vec::new();
        for finding in std::mem::take(&mut self.0) {
            match blame(&finding) {
                Some(blame) => moving.push((finding, blame)),
                None => self.0.push(finding),
            }
        }
        if moving.is_empty() {
            return;
        }
        let key = |finding: &Finding| (finding.kind, finding.components.clone());
        let mut positions: FxHashMap<_, usize> = self.0.iter().map(key).zip(0..).collect();
        for (victim, Blame { cause, link, error }) in moving {
            let position = *positions.entry(key(&cause)).or_insert(self.0.len());
            if position == self.0.len() {
                self.0.push(cause);
            }
            let cause = &mut self.0[position];
            if victim.is_proven() && matches!(cause.standing, Standing::Doubted(_)) {
                cause.standing = Standing::Proven;
            }
            for component in victim.components {
                cause.held_up.push(Victim { component, link, error: error.clone() });
            }
        }
    }

    /// Ends the explaining, with what was decided last.
    pub fn with(mut self, last: Option<Finding>) -> Vec<Finding> {
        self.0.extend(last);
        self.0
    }
}
