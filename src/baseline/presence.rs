//! Which milestones are usual.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::quorum::{ENOUGH_RUNS, Quorum, is_faction, is_majority};
use crate::model::{Code, Identity, Micros, Warning, some_of};
use crate::timeline::{Milestone, Timeline};

pub struct Presence<'a> {
    quorum: Quorum,
    /// How many runs have each judged milestone.
    counts: FxHashMap<&'a Identity, usize>,
    /// How far each run got, on the typical run's clock, in order.
    reaches: Vec<Micros>,
    /// What other runs have and the typical one lacks, on its clock.
    pub others: Vec<Milestone>,
}

fn judged(run: &Timeline) -> impl Iterator<Item = &Milestone> {
    run.milestones().filter(|milestone| milestone.is_judged())
}

impl<'a> Presence<'a> {
    pub fn of(
        runs: &'a [Timeline],
        typical: &'a Timeline,
        quorum: Quorum,
        warnings: &mut Vec<Warning>,
    ) -> Self {
        let known: FxHashMap<_, _> = judged(typical).map(|own| (&own.identity, own)).collect();
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        let mut others: IndexMap<_, _, FxBuildHasher> = IndexMap::default();
        let mut reaches = Vec::new();
        let farthest = judged(typical)
            .filter(|own| own.is_timed())
            .map(|own| own.seen.at)
            .max()
            .unwrap_or_default();
        for run in runs {
            let (mut lag, mut reach) = (Micros::ZERO, Micros::ZERO);
            let mut goes_on = false;
            for milestone in judged(run) {
                if milestone.is_timed() && !milestone.is_bare_failure() {
                    goes_on = !known.contains_key(&milestone.identity);
                }
                *counts.entry(&milestone.identity).or_default() += 1;
                match known.get(&milestone.identity) {
                    Some(twin) if twin.is_timed() => {
                        (lag, reach) = (twin.seen.at - milestone.seen.at, reach.max(twin.seen.at))
                    }
                    Some(_) => {}
                    None => drop(others.entry(&milestone.identity).or_insert((milestone, lag))),
                }
            }
            // A smaller stack that ends with something of its own has not stopped early.
            reaches.push(if goes_on { farthest } else { reach });
        }
        // In a matrix, what few runs have is `added` in those, and nothing in the rest.
        others.retain(|identity, _| {
            quorum == Quorum::Baselines || is_majority(counts[identity], runs.len())
        });
        let others =
            others.into_values().map(|(milestone, lag)| milestone.as_expected(lag)).collect();
        let mut sorted = reaches.clone();
        sorted.sort_unstable();
        let presence = Self { quorum, counts, reaches: sorted, others };
        warnings.extend(
            runs.iter()
                .zip(reaches)
                .filter_map(|(run, reach)| presence.oddity(run, reach, typical)),
        );
        presence
    }

    /// Whether a run that lacks it is at fault. If that run `went_past` the milestone, the runs that
    /// ended before it have no vote.
    pub fn is_expected(&self, milestone: &Milestone, went_past: bool) -> bool {
        let (have, all) = (self.count(&milestone.identity), self.reaches.len());
        let stopped_before = self.reaches.partition_point(|reach| *reach < milestone.seen.at);
        match self.quorum {
            _ if went_past && is_majority(have, all) => {
                self.quorum.is_met(have, (all - stopped_before).max(have))
            }
            // If half of the peers stop here, the half that went on is the healthy one.
            Quorum::Peers if !went_past => is_faction(have, all),
            quorum => quorum.is_met(have, all),
        }
    }

    /// Whether a run that has it has nothing new.
    pub fn is_known(&self, identity: &Identity) -> bool {
        match self.quorum {
            Quorum::Baselines => self.count(identity) > 0,
            Quorum::Peers => is_majority(self.count(identity), self.reaches.len()),
        }
    }

    fn count(&self, identity: &Identity) -> usize {
        self.counts.get(identity).copied().unwrap_or(0)
    }

    fn oddity(&self, run: &Timeline, reach: Micros, typical: &Timeline) -> Option<Warning> {
        let all = self.reaches.len();
        let is_short = reach + Micros::SECOND < self.reaches[all - 1];
        let warning = if self.quorum == Quorum::Peers {
            let stopped = self
                .reaches
                .partition_point(|other| *other + Micros::SECOND < self.reaches[all - 1]);
            let message = format!(
                "this run stops early, as {stopped} of the {all} do; the others are taken as healthy"
            );
            (is_short && is_faction(stopped, all)).then(|| Warning::new(Code::Split, message))
        } else if is_short {
            let is_outvoted = all >= ENOUGH_RUNS && self.reaches[1] > reach;
            let effect =
                if is_outvoted { "and is outvoted" } else { "so a run that stops after it passes" };
            Some(Warning::new(
                Code::ShortBaseline,
                format!("this baseline ends before the others, {effect}"),
            ))
        } else {
            let own: rustc_hash::FxHashSet<_> = judged(run).map(|own| &own.identity).collect();
            let lacked = judged(typical)
                .filter(|m| self.count(&m.identity) + 1 == all && !own.contains(&m.identity));
            let names: Vec<_> = lacked.map(|milestone| &*milestone.seen.name).collect();
            let message =
                format!("only this baseline lacks {}, and is outvoted", some_of(&names, 3));
            (all >= ENOUGH_RUNS && !names.is_empty())
                .then(|| Warning::new(Code::OddBaseline, message))
        };
        Some(warning?.about(run.label()))
    }
}
