//! Where in a log a milestone would have stood, which that log lacks.

use crate::base::{Interval, Micros};
use crate::compare::align::{Side, sight};
use crate::model::{Coverage, Sight};
use crate::timeline::{Milestone, Role};

/// A chart creates its Services within this time, in any order.
const BURST: Micros = Micros::millis(500);

/// Where a milestone of one run falls in the log of the run that lacks it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stretch {
    Before,
    Inside,
    After,
}

pub struct Absence<'a> {
    pub milestone: &'a Milestone,
    /// When the run that has it had it.
    pub at: Micros,
    pub stretch: Stretch,
    /// In the log that lacks it: from the shared milestone before it, to when it would have followed that.
    pub due: Interval,
}

/// Places the milestones of one run in the log of another, which lacks them.
pub struct Placer<'p, 'a> {
    having: &'p Side<'a>,
    lacking: &'p Side<'a>,
    /// The milestones that tell how far a log got: each one's index in the run that is `having`, and its
    /// time in both.
    anchors: Vec<(usize, Micros, Micros)>,
    /// Whether the lacking run has something of its own after the last anchor.
    goes_on: bool,
    is_cut_in_burst: bool,
    /// Whatever was due from this time on counts as not reached.
    failed_at: Option<Micros>,
}

impl<'p, 'a> Placer<'p, 'a> {
    pub fn new(having: &'p Side<'a>, lacking: &'p Side<'a>, failed_at: Option<Micros>) -> Self {
        // Without timed milestones, any shared one tells how far a log got.
        let has_times = !having.schedule().points.is_empty();
        let mut anchors = Vec::new();
        for (index, milestone) in having.milestones.iter().enumerate() {
            let Some(twin) = having.twins[index].map(|twin| &lacking.milestones[twin]) else {
                continue;
            };
            if having.is_comparable[index]
                || (!has_times && milestone.role.is_judged() && twin.role.is_judged())
            {
                anchors.push((index, milestone.seen.at, twin.seen.at));
            }
        }
        let reached = anchors.iter().map(|(.., there)| *there).max();
        let goes_on = lacking.milestones.iter().zip(&lacking.twins).any(|(theirs, twin)| {
            twin.is_none()
                && theirs.role == Role::Timed
                && !theirs.seen.is_bare_failure()
                && Some(theirs.seen.at) > reached
        });
        let is_cut_in_burst = reached.is_some_and(|at| lacking.run.end - at < BURST);
        Self { having, lacking, anchors, goes_on, is_cut_in_burst, failed_at }
    }

    pub fn unpaired(&self) -> Vec<Absence<'a>> {
        let all = self.having.milestones.iter().enumerate();
        let unpaired = all.filter(|(index, milestone)| {
            self.having.twins[*index].is_none() && milestone.role.is_judged()
        });
        unpaired
            .filter_map(|(index, milestone)| self.place(milestone, milestone.seen.at, index))
            .collect()
    }

    /// Goes by `position` and not by time: with whole seconds, an absent milestone may have the same time
    /// as the last shared one. Nothing, if its sort was left out of the dump.
    pub fn place(
        &self,
        milestone: &'a Milestone,
        at: Micros,
        position: usize,
    ) -> Option<Absence<'a>> {
        let before = &self.anchors[..self.anchors.partition_point(|(index, ..)| *index < position)];
        let (_, here, there) = before.last().copied().unwrap_or_default();
        let begins_later = |coverage: &Coverage| {
            !coverage.has_start && (before.is_empty() || there < coverage.window.from)
        };
        let has_ended = |coverage: &Coverage| {
            coverage.tool == milestone.seen.tool && coverage.sights.contains(&Sight::End)
        };
        let is_in_last_burst = self.is_cut_in_burst
            && self.anchors.last().is_some_and(|(_, last, _)| at + BURST >= *last);
        let is_past_last = before.len() == self.anchors.len() || is_in_last_burst;
        let is_after_failure = self.failed_at.is_some_and(|failed| at >= failed);
        let stretch = if milestone.seen.is_clockless && !is_after_failure {
            Stretch::Inside
        } else if self.lacking.run.showing(milestone.seen.kind).all(begins_later) {
            Stretch::Before
        } else if (is_past_last
            && !self.goes_on
            && !self.lacking.run.showing(milestone.seen.kind).any(has_ended))
            || is_after_failure
        {
            Stretch::After
        } else {
            Stretch::Inside
        };
        let due = Interval::new(there, there + (at - here));
        (!sight::is_uncollected(milestone, self.lacking)).then_some(Absence {
            milestone,
            at,
            stretch,
            due,
        })
    }
}
