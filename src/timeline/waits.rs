//! The graph of who waits for whom. Slowdowns, failures, the critical path and `watch` all use it.
//!
//! Each milestone holds its own edges. One run gives those that are declared, and a comparison of two
//! runs adds those that it has observed.

use rustc_hash::FxHashMap;

use super::Milestone;
use crate::base::{Cover, Interval, Micros, Text};
use crate::model::{KUBERNETES, Kind, Link, Phase};
use crate::timeline::catalogue::{self, Needs};
use crate::timeline::{Fault, Role, Shape};

/// One edge of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wait {
    /// When the wait ended. Nothing, if the milestone needs the other but no time shows that it waited.
    pub until: Option<Micros>,
    /// The index of the milestone that it waits for.
    pub on: usize,
    pub link: Link,
}

/// The graph between components, with one edge for each that waited: to what kept it waiting most.
#[derive(Default)]
pub struct Chains<'a>(FxHashMap<&'a Text, (&'a Text, Link)>);

impl<'a> Chains<'a> {
    /// Each milestone that is `affected`, with the affected milestones that it is declared to need.
    pub fn declared(milestones: &'a [Milestone], affected: impl Fn(&Milestone) -> bool) -> Self {
        let mut chains = Self::default();
        for waiter in milestones.iter().filter(|waiter| affected(waiter)) {
            for wait in waiter.waits.iter().filter(|wait| affected(&milestones[wait.on])) {
                chains.add(
                    waiter.component_name(),
                    milestones[wait.on].component_name(),
                    wait.link,
                );
            }
        }
        chains
    }

    /// The first edge that is added for a component stays.
    pub fn add(&mut self, waiter: &'a Text, awaited: &'a Text, link: Link) {
        if waiter != awaited {
            self.0.entry(waiter).or_insert((awaited, link));
        }
    }

    pub fn is_waiting(&self, name: &Text) -> bool {
        self.0.contains_key(name)
    }

    /// Follows the edges from a component to the first one that `is_cause`, or else to one that waited
    /// for nothing. Also returns the weakest link on the way. Nothing, if it did not wait, or waits in a circle.
    pub fn root_cause(
        &self,
        name: &Text,
        is_cause: impl Fn(&Text) -> bool,
    ) -> Option<(&'a Text, Link)> {
        let (mut reached, mut weakest) = *self.0.get(name)?;
        for _ in 0..self.0.len() {
            match self.0.get(reached) {
                _ if reached == name => break,
                Some(&(next, link)) if !is_cause(reached) => {
                    (reached, weakest) = (next, weakest.max(link))
                }
                _ => return Some((reached, weakest)),
            }
        }
        None
    }
}

impl Milestone {
    /// Whether it is timed, and began its work after another milestone had let it.
    pub(crate) fn has_waited(&self) -> bool {
        self.role == Role::Timed && self.waits.iter().any(|wait| wait.until.is_some())
    }
}

/// Gives each milestone its declared waits, and the spans in which it was at work after them.
/// `milestones` must be in order of time.
pub fn connect(milestones: &mut [Milestone], needs: &Needs, resolution: Micros) {
    let directory = MilestoneIndex::of(milestones);
    let mut found = Vec::with_capacity(milestones.len());
    for (index, milestone) in milestones.iter().enumerate() {
        let (waits, start) = directory.waits_of(index, needs, resolution);
        found.push((waits, directory.spans_of(milestone, start)));
    }
    for (milestone, (waits, stated)) in milestones.iter_mut().zip(found) {
        (milestone.waits, milestone.shape) = (waits, Shape::of(stated));
    }
}

/// Looks up the milestones that others name.
#[derive(Default)]
struct MilestoneIndex<'a> {
    milestones: &'a [Milestone],
    by_name: FxHashMap<&'a Text, Vec<usize>>,
    /// The milestone that stands for each component: one that has failed, or else the one that ended last.
    last_of: FxHashMap<&'a Text, usize>,
    network_is_up: Option<Micros>,
}

impl<'a> MilestoneIndex<'a> {
    fn of(milestones: &'a [Milestone]) -> Self {
        let mut directory = Self { milestones, ..Self::default() };
        let lateness = |milestone: &Milestone| {
            (milestone.fault == Some(Fault::Failure), milestone.seen.extent().to)
        };
        for (index, milestone) in milestones.iter().enumerate() {
            directory.by_name.entry(&milestone.seen.name).or_default().push(index);
            if milestone.role != Role::Timed {
                continue;
            }
            let last = directory.last_of.entry(milestone.component_name()).or_insert(index);
            if lateness(milestone) > lateness(&milestones[*last]) {
                *last = index;
            }
            if catalogue::is_network(milestone.component_name()) {
                directory.network_is_up = directory.network_is_up.max(milestone.seen.end.time());
            }
        }
        directory
    }

    fn named(&self, name: &Text) -> impl Iterator<Item = usize> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    /// A milestone's waits, and when the last of them let it begin.
    fn waits_of(&self, index: usize, needs: &Needs, resolution: Micros) -> (Vec<Wait>, Micros) {
        let waiter = &self.milestones[index];
        let (mut waits, mut start) = (Vec::new(), waiter.seen.at);
        for name in needs
            .get(waiter.component_name())
            .into_iter()
            .flatten()
            .filter(|name| *name != waiter.component_name())
        {
            let Some(&on) = self.last_of.get(name) else { continue };
            let end = self.milestones[on].seen.extent().to;
            let is_met =
                self.milestones[on].fault != Some(Fault::Failure) && end <= waiter.seen.extent().to;
            if is_met {
                start = start.max(end);
            }
            waits.push(Wait { on, until: is_met.then_some(end), link: Link::Declared });
        }
        let deadline = last_moment_of_waiting(waiter, resolution);
        for on in
            waiter.seen.needs.iter().flat_map(|name| self.named(name)).filter(|on| *on != index)
        {
            let awaited = &self.milestones[on];
            let until =
                if awaited.seen.usable_from() <= deadline { awaited.seen.end.time() } else { None };
            start = start.max(until.min(deadline).unwrap_or(start));
            waits.push(Wait { on, until, link: Link::Declared });
        }
        // The nodes and the cluster's DNS cannot be ready before the network is.
        if &**waiter.component_name() == KUBERNETES {
            start = start.max(self.network_is_up.unwrap_or(start));
        }
        waits.sort_unstable();
        (waits, start)
    }

    /// The spans that a source or the catalogue states for a milestone whose work can begin at `start`.
    fn spans_of(&self, milestone: &Milestone, start: Micros) -> Vec<Interval> {
        let seen = &milestone.seen;
        let until = if seen.replayed { &None } else { &milestone.assigned.until }.iter();
        let mut ends =
            until.flat_map(|name| self.named(name)).map(|index| self.milestones[index].seen.at);
        match (ends.find(|end| *end >= seen.at), seen.end.time()) {
            (Some(end), _) => vec![Interval::new(seen.at, end)],
            _ if milestone.role != Role::Timed => Vec::new(),
            (None, Some(end)) if seen.turns.is_empty() => vec![Interval::new(start.min(end), end)],
            (None, _) => seen.turns.iter().copied().collect::<Cover>().parts().to_vec(),
        }
    }
}

/// An init container may mention a Service without waiting for it. So for a workload, only what was
/// ready by the end of its init containers can have kept it waiting. Nothing, if it never ended.
fn last_moment_of_waiting(milestone: &Milestone, resolution: Micros) -> Option<Micros> {
    let end = milestone.seen.end.time()?;
    let init = milestone.seen.spells().iter().filter(|spell| spell.phase == Phase::Init);
    Some(match init.map(|spell| spell.interval.to).max() {
        Some(initialized) => initialized + resolution,
        None if milestone.seen.kind == Kind::Workload => milestone.seen.at,
        None => end,
    })
}
