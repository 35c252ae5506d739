//! Two aligned runs side by side, with each milestone's twin in the other run.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sight;
use crate::base::{Both, Interval, Micros, Text};
use crate::compare::names::is_only_its_job;
use crate::model::Run;
use crate::timeline::{Milestone, Role, Schedule, Timeline};

pub struct Pair<'a> {
    pub baseline: Side<'a>,
    pub candidate: Side<'a>,
    /// The components that began before one of the logs did.
    pub begun_earlier: FxHashSet<&'a Text>,
}

/// One of the two runs.
pub struct Side<'a> {
    pub timeline: &'a Timeline,
    pub run: &'a Run,
    pub milestones: &'a [Milestone],
    /// Each milestone's index in the other run.
    pub twins: Vec<Option<usize>>,
    /// For each milestone, whether both runs know when it began.
    pub is_comparable: Vec<bool>,
    /// The indices of each component's milestones, without those that the other run cannot show.
    members: FxHashMap<&'a Text, Vec<usize>>,
}

impl<'a> Pair<'a> {
    pub fn new(baseline: &'a Timeline, candidate: &'a Timeline) -> Self {
        let (mut old, mut new) = (Side::new(baseline), Side::new(candidate));
        let known: FxHashMap<_, usize> =
            baseline.milestones().map(|was| &was.identity).zip(0..).collect();
        for (index, now) in candidate.milestones().enumerate() {
            let Some(&twin) = known.get(&now.identity) else { continue };
            let was = &baseline.milestones[twin];
            if !is_only_its_job(Both::new(was, now)) {
                (old.twins[twin], new.twins[index]) = (Some(index), Some(twin));
                let is_comparable = was.role == Role::Timed
                    && now.role == Role::Timed
                    && was.seen.rollout.is_like(now.seen.rollout);
                (old.is_comparable[twin], new.is_comparable[index]) =
                    (is_comparable, is_comparable);
            }
        }
        let mut begun_earlier = sight::begun_before_log(&mut old, &mut new);
        begun_earlier.extend(sight::begun_before_log(&mut new, &mut old));
        Self { baseline: old, candidate: new, begun_earlier }
    }

    pub fn sides(&self) -> Both<&Side<'a>> {
        Both::new(&self.baseline, &self.candidate)
    }

    /// The baseline's twin of one of the candidate's milestones.
    pub fn twin(&self, index: usize) -> Option<&'a Milestone> {
        self.candidate.twins[index].map(|twin| &self.baseline.milestones[twin])
    }

    /// The milestones whose times both runs know, as each run has them, in the candidate's order.
    pub fn comparable(&self) -> impl Iterator<Item = (&'a Milestone, &'a Milestone)> {
        let indices = (0..self.candidate.milestones.len())
            .filter(|&index| self.candidate.is_comparable[index]);
        indices.filter_map(|index| Some((self.twin(index)?, &self.candidate.milestones[index])))
    }

    /// A component's milestones in both runs.
    pub fn milestones_of(&self, component: &Text) -> impl Iterator<Item = &'a Milestone> {
        let both = self.baseline.of(component).chain(self.candidate.of(component));
        both.map(|(_, milestone)| milestone)
    }

    /// Whether the two runs timed the same rollouts of a component's objects, so that it can be compared as a whole.
    pub fn has_like_rollouts(&self, component: &Text) -> bool {
        self.candidate.of(component).all(|(index, now)| {
            self.twin(index).is_none_or(|was| {
                was.seen.rollout.is_like(now.seen.rollout)
                    || (was.shape.is_instant() && now.shape.is_instant())
            })
        })
    }

    /// When both runs began, if they know it. Other runs have only their first milestone
    /// to go by.
    pub fn beginning(&self) -> Option<Micros> {
        self.sides().all(|side| side.run.has_beginning()).then_some(Micros::ZERO)
    }

    /// From the beginning or the first shared milestone to the last.
    pub fn shared_windows(&self) -> Option<Both<Interval>> {
        let mut windows: Option<Both<Interval>> = None;
        for (index, now) in self.candidate.milestones.iter().enumerate() {
            let Some(was) = self.twin(index) else { continue };
            let twins = Both::new(was, now);
            let has_ends = twins.all(|twin| !twin.shape.is_instant());
            let is_shared =
                self.candidate.is_comparable[index] || (has_ends && now.role != Role::Timed);
            if is_shared && twins.all(|twin| twin.tells_time() && twin.seen.has_place()) {
                let extents = twins.map(|twin| {
                    let end = if has_ends { twin.finish() } else { twin.seen.at };
                    Interval::new(self.beginning().unwrap_or(twin.seen.at), end)
                });
                let so_far = windows.unwrap_or(extents);
                windows = Some(so_far.zip(extents).map(|(window, extent)| window.hull(extent)));
            }
        }
        windows
    }

    /// The resolution of the coarsest clock in either run.
    pub fn resolution(&self) -> Micros {
        self.baseline.run.resolution().max(self.candidate.run.resolution())
    }
}

impl<'a> Side<'a> {
    fn new(timeline: &'a Timeline) -> Self {
        let milestones = &timeline.milestones[..];
        let mut members: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, milestone) in
            milestones.iter().enumerate().filter(|(_, milestone)| !milestone.role.is_hidden())
        {
            members
                .entry(milestone.component_name())
                .or_insert_with(|| Vec::with_capacity(1))
                .push(index);
        }
        let (twins, is_comparable) = (vec![None; milestones.len()], vec![false; milestones.len()]);
        Self { timeline, run: &timeline.run, milestones, twins, is_comparable, members }
    }

    /// A component's milestones, each with its index.
    pub fn of(
        &self,
        component: &Text,
    ) -> impl Iterator<Item = (usize, &'a Milestone)> + Clone + use<'_, 'a> {
        let indices = self.members.get(component).into_iter().flatten();
        indices.map(|&index| (index, &self.milestones[index]))
    }

    /// The run's components, with their times.
    pub fn schedule(&self) -> &'a Schedule {
        self.timeline.schedule()
    }

    pub fn has(&self, component: &Text) -> bool {
        self.timeline.judged(component).is_some()
    }

    /// Whether the run has the component, and did something to it.
    pub fn has_touched(&self, component: &Text) -> bool {
        self.has(component)
            && self.of(component).any(|(_, milestone)| !milestone.seen.is_untouched())
    }
}
