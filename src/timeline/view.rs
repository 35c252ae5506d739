//! The views of a run: the same facts, with each milestone's state resolved for one purpose.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::catalogue::Catalogue;
use super::{Milestone, Shape, Timeline, Visibility, Wait, frames, silence, waits};
use crate::base::Micros;
use crate::model::{Code, Identity, Run};

impl Timeline {
    /// The run by itself, with all that follows from the names and the components of its milestones.
    pub(crate) fn alone(
        run: Run,
        mut milestones: Vec<Milestone>,
        catalogue: Catalogue<'_>,
    ) -> Self {
        waits::connect(&mut milestones, catalogue.needs, run.resolution());
        let visibilities = vec![Visibility::Whole; milestones.len()];
        Self::of(run.into(), milestones).narrowed(&visibilities, Some(Micros::ZERO))
    }

    /// The run as far as other runs can show it, with one visibility for each milestone. If the bootstrap is
    /// known to `last_until` some time, its end is looked for again from there.
    pub(crate) fn narrowed(self, visibilities: &[Visibility], last_until: Option<Micros>) -> Self {
        let Self { mut run, milestones, mut silence, .. } = self;
        if let Some(last_until) = last_until {
            let judged = milestones.iter().zip(visibilities).filter(|(milestone, visibility)| {
                milestone.assigned.role.is_judged() && !matches!(visibility, Visibility::Hidden(_))
            });
            silence = silence::ending_bootstrap(judged.map(|(milestone, _)| milestone), last_until);
            let warnings = &mut Arc::make_mut(&mut run).warnings;
            warnings.retain(|warning| warning.code != Code::AfterBootstrap);
            warnings.extend(silence.map(|silence| silence::warning(silence, &milestones)));
        }
        let resolve = |(milestone, &visibility): (Milestone, _)| {
            let is_after = silence.is_some_and(|silence| milestone.seen.at >= silence.to);
            milestone.resolved(visibility, is_after)
        };
        let all = Arc::unwrap_or_clone(milestones).into_iter().zip(visibilities);
        let mut milestones: Vec<_> = all.map(resolve).collect();
        for index in frames::find(&milestones) {
            milestones[index].shape = Shape::Frame(milestones[index].shape.spans().to_vec());
        }
        Self { silence, ..Self::of(run, milestones) }
    }

    /// The run in which these steps are frames, because they hold other components in one of the other runs.
    pub(crate) fn with_frames(&self, frames: &FxHashSet<Identity>) -> Self {
        let is_new = |step: &Milestone| !step.shape.is_frame() && frames.contains(&step.identity);
        if !self.milestones().any(is_new) {
            return self.clone();
        }
        let mut milestones = self.milestones.to_vec();
        for step in milestones.iter_mut().filter(|step| is_new(step)) {
            step.shape = Shape::Frame(step.shape.spans().to_vec());
        }
        Self { silence: self.silence, ..Self::of(self.run.clone(), milestones) }
    }

    /// The run with the waits that a comparison has observed, each with the index of the milestone that waited.
    /// This view gives the critical path, and no sample is ever cut from it.
    pub(crate) fn with_waits(&self, waits: &[(usize, Wait)]) -> Self {
        if waits.is_empty() {
            return self.clone();
        }
        let mut milestones = self.milestones.to_vec();
        for &(index, wait) in waits {
            let waiter = &mut milestones[index];
            // Its own work begins when the wait ends.
            if let (Shape::Spans(spans), Some(until)) = (&mut waiter.shape, wait.until)
                && let [span] = &mut spans[..]
            {
                span.from = until.clamp(span.from, span.to);
                waiter.waits.push(wait);
                waiter.waits.sort_unstable();
            }
        }
        Self { silence: self.silence, ..Self::of(self.run.clone(), milestones) }
    }

    fn of(run: Arc<Run>, milestones: Vec<Milestone>) -> Self {
        Self { run, milestones: milestones.into(), ..Self::default() }
    }
}
