//! The critical path, the slack beside it, and the idle time before each component.
//!
//! The graph of waits says what a piece of work followed. Where it has no edge, the work is guessed to
//! have followed whatever ended last before it began.

use std::collections::BTreeSet;
use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::component::{Basis, Component};
use super::{Chains, Milestone};
use crate::base::{Interval, Micros, Text};
use crate::timeline::Role;

/// Two things that lie this close together are taken to follow each other directly.
const AT_ONCE: Micros = Micros::seconds(2);

/// One unbroken stretch of one component's work on the critical path.
#[derive(Clone, Debug)]
pub struct Leg {
    pub component: Text,
    pub interval: Interval,
    /// Whether it is only a guess that it followed the leg before it.
    pub is_guessed: bool,
}

/// A chain of work that runs beside some legs of the critical path.
#[derive(Clone, Debug)]
pub struct Bypass {
    /// The component that ends the chain.
    pub component: Text,
    /// The positions of those legs. If they shrank by more than `slack`, this chain would be critical.
    pub legs: Range<usize>,
    pub slack: Micros,
}

/// A stretch of work that may become a leg.
struct Work<'a> {
    component: &'a Text,
    interval: Interval,
    /// When the component had begun to work without a break, which may be before `interval`.
    begun: Micros,
    /// The components that it waited for, each with the time at which that wait ended.
    awaited: Vec<(&'a Text, Micros)>,
    /// Whether it never ended, and the run hangs in it.
    hangs: bool,
}

/// All work in order of its ends, with what came before each piece.
struct Network<'a> {
    work: Vec<Work<'a>>,
    /// The earlier pieces that each one is known to have waited for.
    needs: Vec<Vec<usize>>,
    /// The piece that let each one begin, and whether that is a guess.
    predecessors: Vec<Option<(usize, bool)>>,
}

type Components = IndexMap<Text, Component, FxBuildHasher>;

/// Sets each component's idle time and slack, and returns the critical path and the chains beside it.
pub fn trace(
    components: &mut Components,
    milestones: &[Milestone],
    resolution: Micros,
) -> (Vec<Leg>, Vec<Bypass>) {
    let names: Vec<_> = components.keys().cloned().collect();
    let network = Network::of(all_work(&names, components, milestones), resolution);
    let slack = network.slack();

    let mut idle: FxHashMap<&Text, Vec<Interval>> = FxHashMap::default();
    for (index, work) in network.work.iter().enumerate() {
        let least = components[work.component].slack.get_or_insert(slack[index]);
        *least = slack[index].min(*least);
        let before = match network.predecessors[index] {
            Some((earlier, _)) if work.begun == work.interval.from => Some(earlier),
            Some(_) => last_before(&network.work[..index], work.begun, resolution),
            None => None,
        };
        if let Some(before) = before
            && !work.hangs
        {
            let pause = Interval::new(network.work[before].interval.to, work.begun);
            idle.entry(work.component).or_default().push(pause);
        }
    }
    for (name, pauses) in idle {
        components[name].idle = pauses.into_iter().collect();
    }

    let on_path = network.critical();
    let mut path = Vec::new();
    for &index in &on_path {
        let Work { component, interval, .. } = network.work[index];
        let is_guessed = network.predecessors[index].is_some_and(|(_, is_guessed)| is_guessed);
        components[component].slack = None;
        path.push(Leg { component: component.clone(), interval, is_guessed });
    }
    (path, network.bypasses(&on_path, &slack))
}

impl<'a> Network<'a> {
    fn of(work: Vec<Work<'a>>, resolution: Micros) -> Self {
        let by_end: FxHashMap<_, usize> =
            work.iter().map(|piece| (piece.component, piece.interval.to)).zip(0..).collect();
        let (mut needs, mut predecessors) = (Vec::new(), Vec::new());
        for (index, piece) in work.iter().enumerate() {
            let awaited = piece.awaited.iter().filter_map(|awaited| by_end.get(awaited).copied());
            let earlier: Vec<_> = awaited.filter(|need| *need < index).collect();
            let guess = last_before(&work[..index], piece.interval.from, resolution);
            // A dependency that ended long before something else did is not what let it begin.
            let known = earlier.iter().copied().max().filter(|&need| {
                guess
                    .is_none_or(|guess| work[need].interval.to + AT_ONCE >= work[guess].interval.to)
            });
            predecessors.push(known.or(guess).map(|before| (before, known.is_none())));
            needs.push(earlier);
        }
        Self { work, needs, predecessors }
    }

    fn end(&self) -> Micros {
        self.work.last().map_or(Micros::ZERO, |last| last.interval.to)
    }

    fn all_before(&self, index: usize) -> impl Iterator<Item = usize> {
        self.needs[index].iter().copied().chain(self.predecessors[index].map(|(before, _)| before))
    }

    /// How much later each piece could end without delaying the run.
    fn slack(&self) -> Vec<Micros> {
        let mut slack: Vec<_> =
            self.work.iter().map(|piece| self.end() - piece.interval.to).collect();
        for index in (0..self.work.len()).rev() {
            let Some((decisive, _)) = self.predecessors[index] else { continue };
            for need in self.all_before(index) {
                let spare = self.work[decisive].interval.to - self.work[need].interval.to;
                slack[need] = slack[need].min(slack[index] + spare.max(Micros::ZERO));
            }
        }
        slack
    }

    /// The pieces on the critical path, first to last.
    fn critical(&self) -> Vec<usize> {
        let before = |&index: &usize| self.predecessors[index].map(|(before, _)| before);
        let mut path: Vec<_> =
            std::iter::successors(self.work.len().checked_sub(1), before).collect();
        path.reverse();
        path
    }

    /// A chain leaves the path after the last leg that it follows, and joins it at the first that needs it.
    fn bypasses(&self, path: &[usize], slack: &[Micros]) -> Vec<Bypass> {
        let (mut leaves, mut joins) = (vec![0; self.work.len()], vec![path.len(); self.work.len()]);
        for (position, &index) in path.iter().enumerate().rev() {
            for &need in &self.needs[index] {
                joins[need] = position;
            }
        }
        let mut bypasses = Vec::new();
        for (index, piece) in self.work.iter().enumerate() {
            if let Ok(position) = path.binary_search(&index) {
                leaves[index] = position + 1;
                continue;
            }
            leaves[index] = self.all_before(index).map(|before| leaves[before]).max().unwrap_or(0);
            if joins[index] < path.len() || slack[index] == self.end() - piece.interval.to {
                let (component, legs) = (piece.component.clone(), leaves[index]..joins[index]);
                bypasses.push(Bypass { component, legs, slack: slack[index] });
            }
        }
        bypasses
    }
}

/// The waits of a milestone that have ended, each as the awaited component and the time. A second
/// rollout is on no path, so a wait for one is left out.
fn ended_waits<'a>(
    waiter: &'a Milestone,
    milestones: &'a [Milestone],
) -> impl DoubleEndedIterator<Item = (&'a Text, Micros)> {
    let placed = waiter.waits.iter().filter(|wait| milestones[wait.on].seen.has_place());
    placed.filter_map(|wait| Some((milestones[wait.on].component_name(), wait.until?)))
}

/// A piece ends wherever a component's work does, and wherever another component's wait for it ended.
fn all_work<'a>(
    names: &'a [Text],
    components: &Components,
    milestones: &'a [Milestone],
) -> Vec<Work<'a>> {
    let mut released: FxHashMap<&Text, BTreeSet<Micros>> = FxHashMap::default();
    let mut waiters: FxHashMap<&Text, Vec<&Milestone>> = FxHashMap::default();
    for waiter in milestones.iter().filter(|waiter| waiter.has_waited()) {
        waiters.entry(waiter.component_name()).or_default().push(waiter);
        for (awaited, until) in
            ended_waits(waiter, milestones).filter(|(name, _)| *name != waiter.component_name())
        {
            released.entry(awaited).or_default().insert(until);
        }
    }
    let mut all = Vec::new();
    // A second rollout that came at any time afterwards did not hold up the install.
    let unplaced = milestones.iter().filter(|milestone| !milestone.seen.has_place());
    let unplaced: BTreeSet<_> =
        unplaced.map(|later| (later.component_name(), later.finish())).collect();
    for (name, component) in names.iter().zip(components.values()) {
        let waiters = waiters.get(name).map_or(&[][..], Vec::as_slice);
        for stretch in
            component.work.parts().iter().filter(|stretch| !unplaced.contains(&(name, stretch.to)))
        {
            let inside = released
                .get(name)
                .into_iter()
                .flat_map(|ends| ends.range(stretch.from..stretch.to));
            for &end in inside.chain([&stretch.to]) {
                all.push(work_until(name, Interval::new(stretch.from, end), waiters, milestones));
            }
        }
    }
    all.sort_by_key(|piece| (piece.interval.to, piece.interval.from));

    if let Some(culprit) = hanging(milestones) {
        let open = components[culprit.component_name()]
            .spans
            .last()
            .filter(|span| span.basis == Basis::Open);
        let end = open.map(|span| span.interval.to).max(all.last().map(|last| last.interval.to));
        let awaited: Vec<_> = ended_waits(culprit, milestones).collect();
        let begun =
            awaited.iter().map(|(_, until)| *until).fold(culprit.seen.extent().to, Micros::max);
        if let Some(end) = end {
            let interval = Interval::new(begun, end);
            all.push(Work {
                component: culprit.component_name(),
                interval,
                begun,
                awaited,
                hangs: true,
            });
        }
    }
    all
}

/// The piece that ends with `stretch`. If the milestone that ended it had waited for another component,
/// the piece begins where that wait ended, whatever else the component was doing meanwhile.
fn work_until<'a>(
    name: &'a Text,
    stretch: Interval,
    waiters: &[&'a Milestone],
    milestones: &'a [Milestone],
) -> Work<'a> {
    let last_wait = |waiter: &'a Milestone| ended_waits(waiter, milestones).next_back();
    let ending_at = |end: Micros| {
        let ending = waiters.iter().copied().filter(|waiter| waiter.finish() == end);
        ending.max_by_key(|waiter| waiter.start())
    };
    // The component's own milestones that waited for each other, from the last one back.
    let chain = std::iter::successors(ending_at(stretch.to), |&waiter| {
        let (awaited, until) = last_wait(waiter)?;
        if awaited == name && until < waiter.finish() { ending_at(until) } else { None }
    });
    let mut chain: Vec<_> = chain.take_while(|waiter| waiter.start() >= stretch.from).collect();
    let waited_for_another = |&head: &&'a Milestone| {
        last_wait(head)
            .is_some_and(|(awaited, until)| awaited != name && until + AT_ONCE >= head.start())
    };
    let from =
        chain.last().copied().filter(waited_for_another).map_or(stretch.from, Milestone::start);
    if from == stretch.from {
        chain.extend(
            waiters.iter().filter(|waiter| (from..=from + AT_ONCE).contains(&waiter.start())),
        );
    }
    let awaited = chain.into_iter().flat_map(|waiter| ended_waits(waiter, milestones));
    Work {
        component: name,
        interval: Interval::new(from, stretch.to),
        begun: stretch.from,
        awaited: awaited.filter(|&(other, until)| other != name || until <= stretch.from).collect(),
        hangs: false,
    }
}

/// What a run hangs in. Of several things that never ended, that is the one which most others wait for.
fn hanging(milestones: &[Milestone]) -> Option<&Milestone> {
    let is_open = |milestone: &Milestone| {
        milestone.role == Role::Timed && milestone.is_open() && !milestone.shape.is_frame()
    };
    let chains = Chains::declared(milestones, is_open);
    let open = || milestones.iter().filter(|milestone| is_open(milestone));
    let mut victims: FxHashMap<&Text, usize> = FxHashMap::default();
    for (cause, _) in
        open().filter_map(|waiter| chains.root_cause(waiter.component_name(), |_| false))
    {
        *victims.entry(cause).or_default() += 1;
    }
    open().rev().max_by_key(|milestone| {
        let name = milestone.component_name();
        (!chains.is_waiting(name), victims.get(name), milestone.seen.health.symptom())
    })
}

/// Of the `earlier` pieces, the one that ended last before `start`. On a coarse clock, a start at 10 may
/// follow an end at 11. It is taken to, if the only other explanation is a long idle time.
fn last_before(earlier: &[Work<'_>], start: Micros, resolution: Micros) -> Option<usize> {
    let ended = earlier.partition_point(|other| other.interval.to <= start);
    let last = ended.checked_sub(1);
    let is_idle = last.is_none_or(|last| start - earlier[last].interval.to > AT_ONCE);
    let is_just_after = earlier.get(ended).is_some_and(|other| {
        is_idle && other.interval.to - start <= resolution && start - other.interval.from > AT_ONCE
    });
    if is_just_after { Some(ended) } else { last }
}
