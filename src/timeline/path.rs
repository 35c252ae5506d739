//! Who waited for whom: each component's idle time, the critical path, and the slack beside it.
//!
//! A declared dependency says what a piece of work followed. Where there is none, it is guessed to
//! have followed whatever ended last before it began.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::component::{Basis, Component};
use super::milestone::{Awaited, Milestone};
use crate::model::{Interval, Micros, Text};

/// Two things that lie this close together are taken to follow each other directly.
const AT_ONCE: Micros = Micros::seconds(2);

/// One unbroken stretch of one component's work.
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
    pub legs: std::ops::Range<usize>,
    pub slack: Micros,
}

/// A leg while the path is being traced.
struct Node<'a> {
    component: &'a Text,
    interval: Interval,
    /// The start of the component's stretch of work that the leg lies in.
    begun: Micros,
    /// What is declared to come before it.
    needs: Vec<&'a Awaited>,
    /// Whether it never ended, and the run hangs in it.
    hangs: bool,
}

type Components = IndexMap<Text, Component, FxBuildHasher>;

/// Sets each component's idle time and slack, and returns the critical path and the chains beside it.
pub fn trace(
    components: &mut Components,
    milestones: &[Milestone],
    resolution: Micros,
) -> (Vec<Leg>, Vec<Bypass>) {
    let names: Vec<_> = components.keys().cloned().collect();
    let nodes = nodes(&names, components, milestones);
    let by_end: FxHashMap<_, _> = nodes
        .iter()
        .enumerate()
        .map(|(index, own)| ((own.component, own.interval.to), index))
        .collect();
    let needs_of = |index: usize| {
        let found = nodes[index]
            .needs
            .iter()
            .filter_map(|need| by_end.get(&(&need.component, need.end)).copied());
        found.filter(move |need| *need < index)
    };
    let predecessor = |index: usize, start: Micros| {
        let guess = guessed(&nodes[..index], start, resolution);
        let is_decisive = |need: &usize| {
            guess.is_none_or(|guess| nodes[*need].interval.to + AT_ONCE >= nodes[guess].interval.to)
        };
        let declared = needs_of(index).max().filter(is_decisive);
        declared.or(guess).map(|earlier| (earlier, declared.is_none()))
    };
    let before: Vec<_> =
        (0..nodes.len()).map(|index| predecessor(index, nodes[index].interval.from)).collect();

    let end = nodes.last().map_or(Micros::ZERO, |last| last.interval.to);
    let mut slack: Vec<_> = nodes.iter().map(|own| end - own.interval.to).collect();
    let mut idle: FxHashMap<&Text, Vec<_>> = FxHashMap::default();
    for (index, own) in nodes.iter().enumerate().rev() {
        let component = &mut components[own.component];
        component.slack =
            Some(component.slack.map_or(slack[index], |other| other.min(slack[index])));
        let Some((earlier, _)) = before[index] else { continue };
        for need in needs_of(index).chain([earlier]) {
            let spare = (nodes[earlier].interval.to - nodes[need].interval.to).max(Micros::ZERO);
            slack[need] = slack[need].min(slack[index] + spare);
        }
        let first = if own.begun == own.interval.from {
            Some(earlier)
        } else {
            guessed(&nodes[..index], own.begun, resolution)
        };
        if let Some(first) = first.map(|first| &nodes[first]).filter(|_| !own.hangs) {
            idle.entry(own.component)
                .or_default()
                .push(Interval::new(first.interval.to, own.begun));
            if component.work.parts().first().is_some_and(|part| part.from == own.begun) {
                component.follows = Some(first.component.clone());
            }
        }
    }
    idle.into_iter().for_each(|(name, waits)| components[name].idle = waits.into_iter().collect());

    let backwards = std::iter::successors(nodes.len().checked_sub(1), |&index| {
        before[index].map(|(earlier, _)| earlier)
    });
    let leg = |index: usize| Leg {
        component: nodes[index].component.clone(),
        interval: nodes[index].interval,
        is_guessed: before[index].is_some_and(|(_, is_guessed)| is_guessed),
    };
    let mut on_path: Vec<_> = backwards.collect();
    on_path.reverse();
    let path: Vec<_> = on_path.iter().map(|&index| leg(index)).collect();
    path.iter().for_each(|leg| components[&leg.component].slack = None);

    // A chain leaves the path after the last leg that it follows, and joins it at the first that needs it.
    let (mut leaves, mut joins) = (vec![0; nodes.len()], vec![path.len(); nodes.len()]);
    for (position, &index) in on_path.iter().enumerate().rev() {
        needs_of(index).for_each(|need| joins[need] = position);
    }
    let mut bypasses = Vec::new();
    for (index, own) in nodes.iter().enumerate() {
        leaves[index] = match on_path.binary_search(&index) {
            Ok(position) => position + 1,
            Err(_) => {
                let first = needs_of(index)
                    .chain(before[index].map(|(earlier, _)| earlier))
                    .map(|earlier| leaves[earlier])
                    .max()
                    .unwrap_or(0);
                let is_last = joins[index] < path.len() || slack[index] == end - own.interval.to;
                bypasses.extend(is_last.then(|| Bypass {
                    component: own.component.clone(),
                    legs: first..joins[index],
                    slack: slack[index],
                }));
                first
            }
        };
    }
    (path, bypasses)
}

/// The legs in order of their ends. One ends wherever a stretch of work does, and wherever something
/// ended that another component waited for.
fn nodes<'a>(
    names: &'a [Text],
    components: &Components,
    milestones: &'a [Milestone],
) -> Vec<Node<'a>> {
    let mut awaited: FxHashMap<&Text, Vec<Micros>> = FxHashMap::default();
    let mut waiting: FxHashMap<&Text, Vec<&Milestone>> = FxHashMap::default();
    for own in milestones.iter().filter(|own| !own.awaits.is_empty()) {
        waiting.entry(own.owner()).or_default().push(own);
        let foreign = own.awaits.iter().filter(|need| need.component != *own.owner());
        foreign.for_each(|need| awaited.entry(&need.component).or_default().push(need.end));
    }
    let mut nodes = Vec::new();
    for (name, component) in names.iter().zip(components.values()) {
        let waiting = waiting.get(name).map_or(&[][..], Vec::as_slice);
        for part in component.work.parts() {
            let inside = awaited
                .get(name)
                .into_iter()
                .flatten()
                .copied()
                .filter(|end| (part.from..part.to).contains(end));
            let ends: std::collections::BTreeSet<_> = inside.chain([part.to]).collect();
            nodes.extend(
                ends.into_iter().map(|end| node(name, Interval::new(part.from, end), waiting)),
            );
        }
    }
    nodes.sort_by_key(|own| (own.interval.to, own.interval.from));
    if let Some(culprit) = hanging(milestones) {
        let open =
            components[culprit.owner()].spans.last().filter(|span| span.basis == Basis::Open);
        let end = open.map(|span| span.interval.to).max(nodes.last().map(|last| last.interval.to));
        let start =
            culprit.awaits.iter().map(|need| need.end).fold(culprit.seen.extent().to, Micros::max);
        nodes.extend(end.map(|end| Node {
            component: culprit.owner(),
            interval: Interval::new(start, end),
            begun: start,
            needs: culprit.awaits.iter().collect(),
            hangs: true,
        }));
    }
    nodes
}

/// The leg that ends with `work`. If the milestone that ended it had waited for another component, the
/// leg begins where that wait ended, whatever else the component was doing meanwhile.
fn node<'a>(name: &'a Text, work: Interval, waiting: &[&'a Milestone]) -> Node<'a> {
    let ending_at = |end: Micros| {
        waiting
            .iter()
            .copied()
            .filter(|own| own.stated.last().is_some_and(|span| span.to == end))
            .max_by_key(|own| own.start())
    };
    let chain = std::iter::successors(ending_at(work.to), |own| {
        let last = own
            .awaits
            .last()
            .filter(|need| need.component == *name && need.end < own.seen.extent().to)?;
        ending_at(last.end)
    });
    let chain: Vec<_> = chain.take_while(|own| own.start() >= work.from).collect();
    let has_waited = |own: &&&Milestone| {
        own.awaits
            .last()
            .is_some_and(|need| need.component != *name && need.end + AT_ONCE >= own.start())
    };
    let from = chain.last().filter(has_waited).map_or(work.from, |head| head.start());
    let first = waiting
        .iter()
        .copied()
        .filter(|own| (from..=from + AT_ONCE).contains(&own.start()) && from == work.from);
    let needs = first
        .chain(chain.iter().copied())
        .flat_map(|own| &own.awaits)
        .filter(|need| need.component != *name || need.end <= work.from);
    Node {
        component: name,
        interval: Interval::new(from, work.to),
        begun: work.from,
        needs: needs.collect(),
        hangs: false,
    }
}

/// What a run hangs in. Of several things that never ended, that is the one which the others wait for.
fn hanging(milestones: &[Milestone]) -> Option<&Milestone> {
    let open: Vec<_> =
        milestones.iter().filter(|own| own.is_timed() && own.is_open() && !own.is_frame).collect();
    let mut waiters: FxHashMap<&Text, usize> = open.iter().map(|own| (&own.seen.name, 0)).collect();
    for need in open.iter().flat_map(|own| &own.seen.needs) {
        waiters.entry(need).and_modify(|count| *count += 1);
    }
    open.iter().copied().rev().max_by_key(|own| {
        let is_waiting = own.seen.needs.iter().any(|need| waiters.contains_key(need));
        (!is_waiting, waiters[&own.seen.name], own.seen.symptom)
    })
}

/// Of the `earlier` legs, the one that ended last before `start`. On a coarse clock, a start at 10 may
/// follow an end at 11. It is taken to, if the only other explanation is a long idle time.
fn guessed(earlier: &[Node<'_>], start: Micros, resolution: Micros) -> Option<usize> {
    let ended = earlier.partition_point(|other| other.interval.to <= start);
    let last = ended.checked_sub(1);
    let is_idle = last.is_none_or(|last| start - earlier[last].interval.to > AT_ONCE);
    let is_just_after = earlier.get(ended).is_some_and(|other| {
        is_idle && other.interval.to - start <= resolution && start - other.interval.from > AT_ONCE
    });
    if is_just_after { Some(ended) } else { last }
}
