//! Chooses what a report leads with: the largest matter among the findings that fail.

use std::collections::HashSet;

use super::Row;
use crate::base::Text;
use crate::model::{Detail, Finding, FindingKind, Sides};

pub enum Headline<'a> {
    /// Where the run failed or stopped.
    Broken(&'a Finding),
    /// The components that are missing wholly, those that lack only some milestones, and how many the baseline has.
    Missing { gone: Vec<&'a Text>, incomplete: Vec<&'a Text>, of: usize },
    /// The largest slowdown.
    Slower(&'a Finding),
    /// An outage, or the only finding that fails.
    Only(&'a Finding),
}

impl<'a> Headline<'a> {
    /// `findings` are in deployment order.
    pub fn of(findings: &'a [Finding], rows: &[Row]) -> Option<Self> {
        let failing = || findings.iter().filter(|finding| finding.fails);
        let of_kind = |kind| failing().filter(move |finding| finding.kind == kind);
        // Of several failures, the one that others waited for is the likeliest cause of the rest.
        let failure = failing()
            .filter(|finding| matches!(finding.detail, Detail::Failure(_)))
            .rev()
            .max_by_key(|finding| finding.held_up.len());
        let broken = failure.or_else(|| failing().find(|finding| finding.culprit().is_some()));
        let absent: HashSet<_> =
            rows.iter().filter(|row| row.sides == Sides::Baseline).map(|row| &row.name).collect();
        let missing = of_kind(FindingKind::Missing).flat_map(|finding| &finding.components);
        let (gone, incomplete): (Vec<_>, Vec<_>) = missing.partition(|name| absent.contains(name));
        let slowest = of_kind(FindingKind::Slower)
            .max_by_key(|finding| finding.change().map(|change| change.measure.delta));
        let only = failing()
            .next()
            .filter(|finding| finding.components.len() < 3 && failing().count() == 1);
        let outage = of_kind(FindingKind::Outage).next();
        let only = only.or(outage);
        match (broken, only) {
            (Some(broken), _) => Some(Self::Broken(broken)),
            (None, None) if gone.len() + incomplete.len() > 0 => {
                let of = rows.iter().filter(|row| row.sides != Sides::Candidate).count();
                Some(Self::Missing { gone, incomplete, of })
            }
            _ if outage.is_some() => only.map(Self::Only),
            _ => slowest.map(Self::Slower).or(only.map(Self::Only)),
        }
    }
}
