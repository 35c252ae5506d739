//! A run's complaints, by the component that was being waited for.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexMap;

use super::Timeline;
use super::chain::Chain;
use super::saved::Group;
use crate::catalogue::Role;
use crate::sighting::Evidence;
use crate::text::Text;
use crate::time::Micros;

/// More than anyone reads beside one finding.
const LISTED: usize = 10;

pub fn by_component(timeline: &Timeline) -> HashMap<&Text, Vec<&Evidence>> {
    let timed = timeline.milestones.iter().filter(|m| m.assigned.role == Role::Timed);
    let Chain(points) = Chain::new(timed.map(|m| (&m.seen, m.component(), ())));
    let mut found: HashMap<_, Vec<&Evidence>> = HashMap::new();
    for evidence in &timeline.run.evidence {
        // One of several servers sees only some milestones, so its group may span several gaps.
        let until = evidence.at.max(evidence.until - Micros::seconds(1));
        let first = points.partition_point(|point| point.at <= evidence.at).saturating_sub(1);
        for point in points[first..].iter().take_while(|point| point.at <= until) {
            let own = found.entry(point.component).or_default();
            if !own.last().is_some_and(|last| std::ptr::eq(*last, evidence)) {
                own.push(evidence);
            }
        }
    }
    found
}

/// One group for each message, the most telling first.
pub fn summary<'a>(evidence: impl IntoIterator<Item = &'a Evidence>) -> Vec<Group> {
    let mut merged: IndexMap<&Text, Evidence> = IndexMap::new();
    for next in evidence {
        let sum =
            merged.entry(&next.message).or_insert_with(|| Evidence { count: 0, ..next.clone() });
        (sum.count, sum.until) = (sum.count.saturating_add(next.count), sum.until.max(next.until));
    }
    merged.sort_by_key(|_, evidence| (evidence.kind, Reverse(evidence.count)));
    merged.values().take(LISTED).map(Group::from).collect()
}
