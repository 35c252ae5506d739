//! Chooses what a report leads with: the largest matter among the findings that fail.

use crate::model::{Detail, Finding, FindingKind, Text};

pub enum Headline<'a> {
    /// Where the run failed or stopped.
    Broken(&'a Finding),
    /// The components that are missing, wholly or in part, and how many the baseline has.
    Missing { components: Vec<&'a Text>, of: usize },
    /// The largest slowdown.
    Slower(&'a Finding),
    /// The only finding that fails.
    Only(&'a Finding),
}

impl<'a> Headline<'a> {
    /// `findings` are in deployment order, and the baseline has `components`.
    pub fn of(findings: &'a [Finding], components: usize) -> Option<Self> {
        let failing = || findings.iter().filter(|finding| finding.fails);
        let of_kind = |kind| failing().filter(move |finding| finding.kind == kind);
        // Of several failures, the one that others waited for is the likeliest cause of the rest.
        let failure = failing()
            .filter(|own| matches!(own.detail, Detail::Failure(_)))
            .rev()
            .max_by_key(|own| own.held_up.len());
        let broken = failure.or_else(|| failing().find(|own| own.culprit().is_some()));
        let missing: Vec<_> =
            of_kind(FindingKind::Missing).flat_map(|own| &own.components).collect();
        let slowest = of_kind(FindingKind::Slower)
            .max_by_key(|own| own.change().map(|change| change.measure.delta));
        let only =
            failing().next().filter(|own| own.components.len() < 3 && failing().count() == 1);
        match (broken, only) {
            (Some(broken), _) => Some(Self::Broken(broken)),
            (None, None) if !missing.is_empty() => {
                Some(Self::Missing { components: missing, of: components })
            }
            _ => slowest.map(Self::Slower).or(only.map(Self::Only)),
        }
    }
}
