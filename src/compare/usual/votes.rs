//! Which milestones are usual, and in which state.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::quorum::{Quorum, is_faction, is_majority};
use crate::base::{Micros, Text};
use crate::model::{Copies, Health, Identity, ReadyCount, Sight, StatusWords, Symptom};
use crate::read::health;
use crate::timeline::{Milestone, Role, Timeline};

/// What the runs say about one milestone.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// How many runs have it among what is judged.
    present: usize,
    ready: usize,
    idle: usize,
    faulty: usize,
    /// The gravest that any of the faulty ones shows.
    symptom: Option<Symptom>,
    /// The fewest ready pods or nodes that any of them shows.
    count: Option<ReadyCount>,
}

/// What the runs that keep statuses say about one healthy milestone.
#[derive(Default)]
struct Statuses<'a> {
    runs: usize,
    /// How many of them have each word in each field.
    words: BTreeMap<(&'a Text, &'a Text), usize>,
    copies: Vec<Copies>,
}

pub struct Votes<'a> {
    quorum: Quorum,
    tallies: FxHashMap<&'a Identity, Tally>,
    /// Nothing, if none of the runs keeps statuses.
    statuses: Option<FxHashMap<&'a Identity, Statuses<'a>>>,
    /// Earlier releases did not look at target ports, so their runs cannot say what is usual for those.
    knows_ports: bool,
    /// How far each run got, on the typical run's clock, in order.
    reaches: Vec<Micros>,
    /// What other runs have and the typical one lacks, each with its time on that run's clock.
    pub beyond_typical: Vec<(&'a Milestone, Micros)>,
}

impl Tally {
    fn add(&mut self, milestone: &Milestone) {
        self.present += usize::from(milestone.role.is_judged());
        self.ready += usize::from(milestone.is_ready());
        self.idle += usize::from(milestone.seen.health == Health::Idle);
        let trouble = milestone.seen.health.trouble();
        // A baseline that was dumped just after something was created says nothing about it.
        if milestone.fault.is_none() || trouble.is_some_and(|trouble| trouble.is_just_created) {
            return;
        }
        self.faulty += 1;
        if let Some(count) = trouble.and_then(|trouble| trouble.count)
            && self.count.is_none_or(|worst| count.is_worse_than(worst))
        {
            self.count = Some(count);
        }
        // An earlier release saved no symptom, so there it may have been any.
        self.symptom =
            self.symptom.max(milestone.seen.health.symptom().or(Some(Symptom::OwnError)));
    }
}

impl<'a> Votes<'a> {
    pub fn of(runs: &'a [Timeline], typical: &'a Timeline, quorum: Quorum) -> Self {
        let mut tallies: FxHashMap<_, Tally> = FxHashMap::default();
        tallies.reserve(typical.milestones.len());
        for milestone in runs.iter().flat_map(Timeline::milestones) {
            tallies.entry(&milestone.identity).or_default().add(milestone);
        }
        let known: FxHashMap<_, _> =
            typical.judged_milestones().map(|twin| (&twin.identity, twin)).collect();
        let timed = typical.judged_milestones().filter(|milestone| milestone.role == Role::Timed);
        let farthest = timed.map(|milestone| milestone.seen.at).max().unwrap_or_default();
        let mut beyond: IndexMap<_, _, FxBuildHasher> = IndexMap::default();
        let mut reaches = Vec::new();
        for run in runs {
            let (mut lag, mut reach, mut goes_on) = (Micros::ZERO, Micros::ZERO, false);
            for milestone in run.judged_milestones() {
                let twin = known.get(&milestone.identity);
                if milestone.role == Role::Timed && !milestone.seen.is_bare_failure() {
                    goes_on = twin.is_none();
                }
                if let Some(twin) = twin.filter(|twin| twin.role == Role::Timed) {
                    (lag, reach) = (twin.seen.at - milestone.seen.at, reach.max(twin.seen.at));
                } else if twin.is_none() {
                    beyond
                        .entry(&milestone.identity)
                        .or_insert((milestone, milestone.seen.at + lag));
                }
            }
            // A smaller stack that ends with something of its own has not stopped early.
            reaches.push(if goes_on { farthest } else { reach });
        }
        reaches.sort_unstable();
        // In a matrix, what few runs have is `added` in those, and nothing in the rest.
        beyond.retain(|identity, _| {
            quorum == Quorum::Baselines || is_majority(tallies[identity].present, runs.len())
        });
        Self {
            quorum,
            tallies,
            statuses: runs.iter().any(|run| run.run.has_statuses()).then(|| statuses(runs)),
            knows_ports: runs.iter().any(|run| run.run.has_sight(Sight::Fields)),
            reaches,
            beyond_typical: beyond.into_values().collect(),
        }
    }

    fn runs(&self) -> usize {
        self.reaches.len()
    }

    fn tally(&self, milestone: &Milestone) -> Tally {
        self.tallies.get(&milestone.identity).copied().unwrap_or_default()
    }

    /// Whether a run that lacks a milestone is at fault. If that run went past the time at which the
    /// milestone was due, the runs that ended before then have no vote.
    pub fn is_expected(&self, milestone: &Milestone, went_past: Option<Micros>) -> bool {
        let (have, all) = (self.tally(milestone).present, self.runs());
        match (went_past, self.quorum) {
            (Some(due), quorum) if is_majority(have, all) => {
                let stopped_before = self.reaches.partition_point(|reach| *reach < due);
                quorum.is_met(have, (all - stopped_before).max(have))
            }
            // If half of the peers stop here, the half that went on is the healthy one.
            (None, Quorum::Peers) => is_faction(have, all),
            (_, quorum) => quorum.is_met(have, all),
        }
    }

    /// Whether a run that has a milestone has nothing new.
    pub fn is_known(&self, milestone: &Milestone) -> bool {
        let have = self.tally(milestone).present;
        if self.quorum == Quorum::Peers { is_majority(have, self.runs()) } else { have > 0 }
    }

    /// Whether most baselines have this fault too, and no less gravely. Peers are not known to be healthy, so
    /// they excuse nothing.
    pub fn is_usual_fault(&self, fault: &Milestone) -> bool {
        let (tally, health) = (self.tally(fault), &fault.seen.health);
        let is_common = self.quorum == Quorum::Baselines && is_majority(tally.faulty, self.runs());
        let counts = health.trouble().and_then(|trouble| trouble.count).zip(tally.count);
        let has_spread = counts.is_some_and(|(count, usual)| count.is_worse_than(usual));
        is_common && health.symptom() <= tally.symptom && !has_spread
    }

    /// What is wrong with a milestone that is healthy in itself, but not as it is in the other runs.
    pub fn departure(&self, milestone: &Milestone) -> Option<String> {
        if milestone.fault.is_some() || !milestone.may_fail() {
            return None;
        } else if milestone.seen.health == Health::Idle {
            let Tally { ready, idle, faulty, .. } = self.tally(milestone);
            let usually_runs = self.quorum.is_met(ready, ready + idle + faulty);
            return usually_runs
                .then(|| "it is scaled to zero or suspended, and usually runs".into());
        }
        let (silent, nothing) = (Statuses::default(), StatusWords::new());
        if self.tally(milestone).present == 0 {
            return None;
        }
        let statuses = self.statuses.as_ref()?;
        let usual = statuses.get(&milestone.identity).unwrap_or(&silent);
        let now = milestone.seen.status.as_deref().unwrap_or(&nothing);
        let changed = usual.words.iter().filter(|&(&(field, word), &count)| {
            let is_shared = self.quorum.is_met(count, usual.runs);
            // However many peers have lost a good word, they do not excuse each other.
            let is_good = |share: usize| {
                self.quorum == Quorum::Peers
                    && count * share >= usual.runs
                    && health::is_good(field, word)
            };
            match now.get(field) {
                Some(now) => {
                    now != word && (is_good(3) || (is_shared && !self.was_seen(usual, field, now)))
                }
                None => is_shared || is_good(2),
            }
        });
        let changed = changed.map(|((field, word), _)| (*field, Some(&***word)));
        let new = now
            .iter()
            .filter(|(field, word)| !self.was_seen(usual, field, word))
            .filter(|(field, _)| self.knows_ports || ***field != *health::UNSERVED.field)
            .map(|(field, _)| (field, None));
        // A condition that the table does not know may come or go while a known one says that all is well.
        // `Degraded: False` says less than `Ready: True`, and excuses no condition that has ceased to hold.
        let has_good = |state: &str| {
            now.iter().any(|(field, word)| &**word == state && health::is_good(field, word))
        };
        let is_excused = |field: &str, usual: Option<&str>| {
            health::is_unknown_condition(field)
                && (has_good("True") || (has_good("False") && usual != Some("True")))
        };
        let mut telling = changed.chain(new).filter(|(field, usual)| !is_excused(field, *usual));
        telling.find_map(|(field, usual)| {
            health::departure(field, usual, now.get(field).map(|word| &**word))
        })
    }

    /// Whether a baseline has a word, or most peers have.
    fn was_seen<'w>(&self, usual: &Statuses<'w>, field: &'w Text, word: &'w Text) -> bool {
        let count = usual.words.get(&(field, word)).copied().unwrap_or(0);
        if self.quorum == Quorum::Peers { is_majority(count, usual.runs) } else { count > 0 }
    }

    /// How many objects a milestone usually stands for, if this one stands for fewer.
    pub fn usual_copies(&self, milestone: &Milestone) -> Option<u32> {
        let (now, usual) =
            (milestone.seen.copies?, &self.statuses.as_ref()?.get(&milestone.identity)?.copies);
        let more = usual.iter().filter(|usual| now.is_fewer_than(**usual));
        if self.quorum.is_met(more.clone().count(), usual.len()) {
            more.map(|usual| usual.count).min()
        } else {
            None
        }
    }

    /// The milestones of the `typical` run that most runs have, and this one lacks.
    pub fn lacked_by(&self, run: &Timeline, typical: &'a Timeline) -> Vec<&'a Milestone> {
        let present: FxHashSet<_> =
            run.judged_milestones().map(|milestone| &milestone.identity).collect();
        let common = typical
            .judged_milestones()
            .filter(|milestone| self.tally(milestone).present * 2 >= self.runs());
        common
            .filter(|milestone| !milestone.seen.transient && !present.contains(&milestone.identity))
            .collect()
    }
}

/// Earlier releases saved no statuses, and a run without objects has none, so those have no vote. Nor has a
/// run that a history keeps although it was broken.
fn statuses(runs: &[Timeline]) -> FxHashMap<&Identity, Statuses<'_>> {
    let mut all: FxHashMap<_, Statuses<'_>> = FxHashMap::default();
    let voters = runs.iter().filter(|run| run.run.has_statuses() && !run.run.was_incomplete());
    let voters = || voters.clone().flat_map(Timeline::milestones);
    for milestone in voters()
        .filter(|milestone| milestone.seen.status.is_some() || milestone.seen.copies.is_some())
    {
        let statuses = all.entry(&milestone.identity).or_default();
        statuses.copies.extend(milestone.seen.copies);
        let status =
            if milestone.fault.is_none() { milestone.seen.status.as_deref() } else { None };
        for word in status.into_iter().flatten() {
            *statuses.words.entry(word).or_default() += 1;
        }
    }
    for milestone in voters().filter(|milestone| milestone.fault.is_none()) {
        if let Some(statuses) = all.get_mut(&milestone.identity) {
            statuses.runs += 1;
        }
    }
    all
}
