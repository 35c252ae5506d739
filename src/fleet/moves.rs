//! A move against the consensus counts only if the runs behind it agree on that order.

use rustc_hash::FxHashMap;

use super::consensus::Quorum;
use crate::compare::{Detail, Direction, Finding, MOVE};
use crate::text::Text;
use crate::time::Micros;

/// When each component of one run began.
pub type Starts = FxHashMap<Text, Micros>;

pub fn doubt<'a>(
    findings: impl IntoIterator<Item = &'a mut Finding>,
    starts: &[Starts],
    quorum: Quorum,
) {
    // Many runs of a matrix may share one move, and counting it for each would be quadratic.
    let mut known = FxHashMap::default();
    let mut comes_first = |first: &Text, second: &Text| {
        *known.entry((first.clone(), second.clone())).or_insert_with(|| {
            let leads = starts.iter().filter_map(|run| Some(*run.get(second)? - *run.get(first)?));
            quorum.is_met(leads.clone().filter(|lead| *lead >= MOVE).count(), leads.count())
        })
    };
    for finding in findings.into_iter().filter(|finding| finding.reason.is_none()) {
        let Detail::Move { direction, passed, .. } = &finding.detail else { continue };
        let mover = &finding.components[0];
        let holds = passed.iter().any(|other| match direction {
            Direction::Earlier => comes_first(other, mover),
            Direction::Later => comes_first(mover, other),
        });
        if !holds {
            finding.reason = Some("the other runs do not agree on this order".into());
        }
    }
}
