//! Which components waited longer than usual for which others.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::pair::Pair;
use crate::model::{Micros, Text};
use crate::timeline::Schedule;
use crate::timeline::waiting::Wait;

/// A wait matters if it grew by this share of the least change that is a finding.
const SHARE_OF_MIN_DELTA: f64 = 0.5;

pub struct Waits {
    /// The waits between workloads that matter, each with the index of the one that waited.
    found: Vec<(usize, Wait)>,
    /// For each component, those that waited longer for it.
    waiters: FxHashMap<Text, IndexSet<Text>>,
}

impl Waits {
    pub fn of(pair: &Pair<'_>, mut found: Vec<(usize, Wait)>) -> Self {
        let new = &pair.candidate;
        let matters = |name: &Text, growth: Micros| {
            growth
                >= pair
                    .tolerance
                    .thresholds(name)
                    .min_delta
                    .scaled(SHARE_OF_MIN_DELTA)
                    .max(Micros(1))
        };
        found.retain(|(index, wait)| matters(new.milestones[*index].owner(), wait.growth));
        let seen = found
            .iter()
            .map(|(index, wait)| (new.milestones[wait.on].owner(), new.milestones[*index].owner()));
        let declared = new.shared().filter_map(|(own, twin)| {
            let twin = &pair.baseline.milestones[twin];
            let growth = (own.start() - own.seen.at) - (twin.start() - twin.seen.at);
            Some((&own.awaits.last()?.component, own.owner()))
                .filter(|_| matters(own.owner(), growth))
        });
        let mut waiters: FxHashMap<Text, IndexSet<Text>> = FxHashMap::default();
        for (awaited, waiter) in seen.chain(declared).filter(|(awaited, waiter)| awaited != waiter)
        {
            waiters.entry(awaited.clone()).or_default().insert(waiter.clone());
        }
        Self { found, waiters }
    }

    pub fn waiters_of(&self, name: &Text) -> impl Iterator<Item = &Text> {
        self.waiters.get(name).into_iter().flatten()
    }

    /// The schedules of both runs, in which the waits count as declared dependencies do.
    pub fn traced(&self, pair: &Pair<'_>) -> [Arc<Schedule>; 2] {
        let (old, new) = (&pair.baseline, &pair.candidate);
        if self.found.is_empty() {
            return [old.plain.clone(), new.plain.clone()];
        }
        let (mut was, mut now) = (old.milestones.to_vec(), new.milestones.to_vec());
        for &(index, Wait { on, .. }) in &self.found {
            now[index].wait_for(&new.milestones[on]);
            if let Some((twin, awaited)) = new.twins[index].zip(new.twins[on]) {
                was[twin].wait_for(&old.milestones[awaited]);
            }
        }
        [Schedule::of(&was, old.run).into(), Schedule::of(&now, new.run).into()]
    }
}
