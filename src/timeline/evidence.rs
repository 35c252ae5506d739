//! A run's complaints, by the component that they are about or that was at work.

use rustc_hash::FxHashMap;

use super::Timeline;
use crate::base::{Interval, Micros, Text};
use crate::model::Evidence;

/// The positions of a run's complaints.
#[derive(Debug, Default)]
pub struct EvidenceIndex {
    by_component: FxHashMap<Text, Vec<usize>>,
    /// Those that do not say what they are about.
    general: Vec<usize>,
}

impl Timeline {
    /// The complaints about one component, and the general ones while it was at work.
    pub(crate) fn evidence_of(&self, name: &str) -> Vec<&Evidence> {
        let Some(component) = self.schedule().components.get(name) else { return Vec::new() };
        let index = self.complaints.get_or_init(|| self.index());
        // In a parallel run, the gaps between its own milestones are inferred to be others'.
        let between = if component.is_inferred() { Some(component.extent) } else { None };
        let spans = || component.spans.iter().map(|span| span.interval).chain(between);
        let is_meanwhile = |position: &&usize| {
            let evidence = &self.run.evidence[**position];
            // One of several servers sees only some milestones, so its group may span several gaps.
            let said = Interval::new(evidence.at, evidence.until - Micros::SECOND);
            spans().any(|span| {
                span.from <= said.to && (said.from < span.to || span.to == self.run.end)
            })
        };
        let its_own = index.by_component.get(name).into_iter().flatten();
        let mut positions: Vec<_> =
            its_own.chain(index.general.iter().filter(is_meanwhile)).collect();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().map(|&position| &self.run.evidence[position]).collect()
    }

    fn index(&self) -> EvidenceIndex {
        let mut about: FxHashMap<&Text, Vec<usize>> = FxHashMap::default();
        let mut index = EvidenceIndex::default();
        for (position, evidence) in self.run.evidence.iter().enumerate() {
            match &evidence.about {
                Some(name) => about.entry(name).or_default().push(position),
                None => index.general.push(position),
            }
        }
        for milestone in self.milestones() {
            if let Some(positions) = about.get(&milestone.seen.name) {
                index
                    .by_component
                    .entry(milestone.component_name().clone())
                    .or_default()
                    .extend(positions);
            }
        }
        index
    }
}
