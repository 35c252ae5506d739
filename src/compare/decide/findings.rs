//! The findings from when they are decided until the gate. This type has no way to remove one. It can merge one
//! into its cause, or doubt it for a stated reason.

use std::ops::Deref;

use rustc_hash::FxHashMap;

use crate::base::Text;
use crate::model::{Doubt, Finding, FindingKind, Link, Standing, Victim};

#[derive(Clone, Debug, Default)]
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

    /// Doubts each proven finding that `applies`.
    pub fn doubt(&mut self, doubt: Doubt, applies: impl Fn(&Finding) -> bool) {
        for finding in self.0.iter_mut().filter(|finding| finding.is_proven() && applies(finding)) {
            finding.standing = Standing::Doubted(doubt);
        }
    }

    /// Doubts the absences of the milestones that are not `due`. A finding that also has others is split, and
    /// stays as it was for those.
    pub fn doubt_absences(
        &mut self,
        doubt: Doubt,
        is_component_due: impl Fn(&Text) -> bool,
        is_due: impl Fn(&Text) -> bool,
    ) {
        let mut doubted = Vec::new();
        for finding in self.0.iter_mut().filter(|finding| finding.proves(&FindingKind::ABSENCES)) {
            let (components, other_components): (Vec<_>, Vec<_>) =
                finding.components.iter().cloned().partition(&is_component_due);
            let (milestones, other_milestones): (Vec<_>, Vec<_>) =
                finding.milestones.iter().cloned().partition(&is_due);
            if other_components.is_empty() && other_milestones.is_empty() {
                continue;
            } else if components.is_empty() || milestones.is_empty() {
                finding.standing = Standing::Doubted(doubt);
                continue;
            }
            let names =
                if other_components.is_empty() { components.clone() } else { other_components };
            let rest = Finding::new(finding.kind, names, Some(doubt));
            doubted.push(Finding { milestones: other_milestones, ..rest });
            (finding.components, finding.milestones) = (components, milestones);
        }
        self.0.extend(doubted);
    }

    pub fn extend(&mut self, more: impl IntoIterator<Item = Finding>) {
        self.0.extend(more);
    }

    pub fn sort_by_key<K: Ord>(&mut self, key: impl FnMut(&Finding) -> K) {
        self.0.sort_by_cached_key(key);
    }

    /// Only the gate may say that a finding fails, or that it is expected.
    pub(in crate::compare) fn at_gate(&mut self) -> &mut [Finding] {
        &mut self.0
    }
}

impl From<Vec<Finding>> for Findings {
    fn from(findings: Vec<Finding>) -> Self {
        Self(findings)
    }
}
