//! Which milestones are usually ready, and which are faulty in the baselines too.

use rustc_hash::FxHashMap;

use super::quorum::Quorum;
use crate::model::{Identity, Outcome, Symptom};
use crate::timeline::{Milestone, Timeline};

#[derive(Clone, Copy, Default)]
struct Votes {
    ready: usize,
    idle: usize,
    faulty: usize,
    /// The gravest that any of the faulty ones shows.
    symptom: Option<Symptom>,
}

pub struct Faults<'a> {
    votes: FxHashMap<&'a Identity, Votes>,
    quorum: Quorum,
    runs: usize,
}

impl<'a> Faults<'a> {
    pub fn of(runs: &'a [Timeline], quorum: Quorum) -> Self {
        let mut votes: FxHashMap<_, Votes> = FxHashMap::default();
        for run in runs {
            for own in run
                .milestones()
                .chain(&*run.set_aside)
                .filter(|own| own.is_ready() || own.seen.outcome == Outcome::Idle)
            {
                let votes = votes.entry(&own.identity).or_default();
                *(if own.is_ready() { &mut votes.ready } else { &mut votes.idle }) += 1;
            }
            // A baseline that was dumped just after something was created says nothing about it.
            for own in run.faults.iter().filter(|own| own.seen.outcome != Outcome::Starting) {
                let votes = votes.entry(&own.identity).or_default();
                votes.faulty += 1;
                // An earlier release saved no symptom, so there it may have been any.
                votes.symptom = votes.symptom.max(own.seen.symptom.or(Some(Symptom::OwnError)));
            }
        }
        Self { votes, quorum, runs: runs.len() }
    }

    fn votes(&self, milestone: &Milestone) -> Votes {
        self.votes.get(&milestone.identity).copied().unwrap_or_default()
    }

    /// Whether most baselines have this fault too, or all of a run's peers, and no less gravely.
    pub fn is_usual(&self, fault: &Milestone) -> bool {
        let Votes { ready, faulty, symptom, .. } = self.votes(fault);
        let is_common = match self.quorum {
            Quorum::Baselines => faulty > ready,
            Quorum::Peers => faulty == self.runs,
        };
        is_common && fault.seen.symptom <= symptom
    }

    pub fn is_usually_ready(&self, milestone: &Milestone) -> bool {
        let Votes { ready, idle, faulty, .. } = self.votes(milestone);
        self.quorum.is_met(ready, ready + idle + faulty)
    }
}
