//! Which milestones are usually ready, and which are faulty in the baselines too.

use rustc_hash::FxHashMap;

use super::quorum::{Quorum, is_majority};
use crate::model::{Identity, Outcome, ReadyCount, Sighting, Symptom};
use crate::timeline::{Milestone, Timeline};

#[derive(Clone, Copy, Default)]
struct Votes {
    ready: usize,
    idle: usize,
    faulty: usize,
    /// The gravest that any of the faulty ones shows.
    symptom: Option<Symptom>,
    /// The fewest ready pods or nodes that any of them shows.
    count: Option<ReadyCount>,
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
                let worse = |worst: ReadyCount, own: ReadyCount| {
                    if own.is_worse_than(worst) { own } else { worst }
                };
                votes.count = votes.count.into_iter().chain(own.seen.count).reduce(worse);
                // An earlier release saved no symptom, so there it may have been any.
                votes.symptom = votes.symptom.max(own.seen.symptom.or(Some(Symptom::OwnError)));
            }
        }
        Self { votes, quorum, runs: runs.len() }
    }

    fn votes(&self, milestone: &Milestone) -> Votes {
        self.votes.get(&milestone.identity).copied().unwrap_or_default()
    }

    /// Whether most baselines have this fault too, and no less gravely. Peers are not known to be
    /// healthy, so all of them must have it, and even then an error is never usual.
    pub fn is_usual(&self, fault: &Milestone) -> bool {
        let Votes { faulty, symptom, count, .. } = self.votes(fault);
        let is_common = match self.quorum {
            Quorum::Baselines => is_majority(faulty, self.runs),
            Quorum::Peers => faulty == self.runs && fault.seen.symptom <= Some(Symptom::Pending),
        };
        let has_spread =
            fault.seen.count.zip(count).is_some_and(|(own, usual)| own.is_worse_than(usual));
        is_common && fault.seen.symptom <= symptom && !has_spread
    }

    /// What is scaled to zero or suspended is healthy in itself. It is a failure if it usually runs.
    pub fn switched_off(&self, own: &Milestone) -> Option<Milestone> {
        if own.seen.outcome != Outcome::Idle || !own.is_judged() {
            return None;
        }
        let Votes { ready, idle, faulty, .. } = self.votes(own);
        let message =
            format!("{}: it is scaled to zero or suspended, and usually runs", own.seen.name);
        let seen = Sighting {
            outcome: Outcome::Unready,
            symptom: Some(Symptom::OwnError),
            message: Some(message.into()),
            ..Sighting::clone(&own.seen)
        };
        self.quorum
            .is_met(ready, ready + idle + faulty)
            .then(|| Milestone { seen: seen.into(), ..own.clone() })
    }
}
