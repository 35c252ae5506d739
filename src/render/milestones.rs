//! What a component opens into: its milestones, in one run or side by side in two.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::catalogue::Role;
use crate::compare::Row;
use crate::report::Diff;
use crate::sighting::Kind;
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::{Milestone, Timeline};

pub fn by_component(timeline: &Timeline) -> HashMap<&Text, Vec<&Milestone>> {
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    timeline
        .milestones
        .iter()
        .for_each(|milestone| found.entry(milestone.component()).or_default().push(milestone));
    found
}

pub struct Paired<'a> {
    pub milestone: &'a Milestone,
    /// In the baseline and the candidate: a task's duration, or else the time since the
    /// component's start. Offsets in the run would repeat every earlier stall.
    pub times: [Option<Micros>; 2],
}

impl Paired<'_> {
    pub fn cells(&self) -> [String; 3] {
        let [old, new] = self.times;
        let shown = |time: Option<Micros>| time.map(|time| time.to_string()).unwrap_or_default();
        [
            shown(old),
            shown(new),
            old.zip(new).map(|(old, new)| (new - old).signed()).unwrap_or_default(),
        ]
    }

    pub fn mark(&self) -> char {
        match self.times {
            [Some(_), None] => '-',
            [None, Some(_)] => '+',
            _ => ' ',
        }
    }
}

/// The judged milestones and the tasks of each row of a diff.
pub fn paired(diff: &Diff) -> Vec<Vec<Paired<'_>>> {
    let runs = [&diff.reference, &diff.candidate].map(by_component);
    let of_row = |row: &Row| {
        let mut paired = IndexMap::new();
        for run in [1, 0] {
            let own = runs[run].get(&row.name).into_iter().flatten().copied();
            let shown: Vec<_> =
                own.filter(|m| m.assigned.role > Role::Info || m.seen.kind == Kind::Task).collect();
            let first = shown.iter().find(|m| m.assigned.role == Role::Timed).or(shown.first());
            let start = first.map_or(Micros::ZERO, |first| first.seen.at);
            for milestone in shown {
                let entry = paired
                    .entry(&milestone.identity)
                    .or_insert(Paired { milestone, times: [None; 2] });
                entry.times[run] = Some(milestone.seen.took.unwrap_or(milestone.seen.at - start));
            }
        }
        paired.into_values().collect()
    };
    diff.comparison.rows.iter().map(of_row).collect()
}
