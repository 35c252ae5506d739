//! The parts of each component's time, in both runs. They show the noise, and where a slowdown lies.

use rustc_hash::FxHashMap;

use super::pair::Pair;
use super::timing::Timings;
use crate::baseline::Band;
use crate::baseline::part::{self, Key};
use crate::model::{Cover, Interval, Measure, Micros, Phase, Text};
use crate::timeline::Edge;
use crate::timeline::waiting::{self, Stage, Wait};

/// One part in both runs.
pub struct Part<'a> {
    /// The index of the candidate's milestone that it belongs to.
    pub index: usize,
    pub shape: Shape,
    /// With many baselines, theirs is the median. Waiting that the baseline did not have is left out.
    pub measure: Measure,
    pub band: Option<&'a Band>,
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// A milestone that both runs have measured.
    Milestone,
    /// A measured milestone that only the candidate has.
    New,
    /// A stage of a workload, with the phase in it that grew most.
    Stage(Option<(Phase, Measure)>),
    /// The inferred time from an instant to the milestone with this index.
    Gap(usize),
}

/// By component.
#[derive(Default)]
pub struct Parts<'a> {
    parts: FxHashMap<Text, Vec<Part<'a>>>,
    /// The time that each component's workloads waited more than in the baseline, and less.
    waited: FxHashMap<Text, [Cover; 2]>,
}

impl<'a> Parts<'a> {
    /// Also returns each wait that was found, with the index of the milestone that waited.
    pub fn of(pair: &'a Pair<'_>, timings: &Timings) -> (Self, Vec<(usize, Wait)>) {
        let (old, new) = (&pair.baseline, &pair.candidate);
        let resolution = old.run.resolution().max(new.run.resolution());
        let stages = waiting::compare(&old.milestones, &new.milestones, &new.twins, resolution);
        let waits: Vec<_> = stages.iter().filter_map(|own| Some((own.index, own.wait?))).collect();
        let mut waited: FxHashMap<Text, [Vec<Interval>; 2]> = FxHashMap::default();
        // A wait for a workload of the same component is the component's own time, unless that one waited too.
        let mut totals: FxHashMap<usize, Micros> = FxHashMap::default();
        waits
            .iter()
            .for_each(|(index, wait)| *totals.entry(*index).or_default() += wait.growth.abs());
        let is_foreign = |(index, wait): &&(usize, Wait)| {
            new.milestones[wait.on].owner() != new.milestones[*index].owner()
                || totals
                    .get(&wait.on)
                    .is_some_and(|total| *total >= wait.growth.abs().scaled(0.25))
        };
        for (index, Wait { growth, until, .. }) in waits.iter().filter(is_foreign) {
            let sides = waited.entry(new.milestones[*index].owner().clone()).or_default();
            sides[usize::from(*growth < Micros::ZERO)]
                .push(Interval::new(*until - growth.abs(), *until));
        }
        let waited =
            waited.into_iter().map(|(name, sides)| (name, sides.map(Cover::from_iter))).collect();
        let mut all = Self { parts: FxHashMap::default(), waited };

        let identity = |index: usize| new.milestones[index].identity.clone();
        let staged = stages.into_iter().map(|own| {
            let waited = own.wait.map_or(Micros::ZERO, |wait| wait.growth);
            let measure = Measure::new(own.measure.baseline, own.measure.candidate - waited);
            let shape =
                if own.stage == Stage::Whole { Shape::Milestone } else { Shape::Stage(own.phase) };
            (own.index, shape, measure, Key::Stage(identity(own.index), own.stage))
        });
        let measured: Vec<_> =
            (0..new.milestones.len()).filter_map(|index| all.measured(pair, index)).collect();
        let measured = measured.into_iter().map(|(index, shape, measure)| {
            (index, shape, measure, Key::Milestone(identity(index)))
        });
        let gaps = gaps(pair)
            .into_iter()
            .map(|(index, shape, measure)| (index, shape, measure, Key::Gap(identity(index))));
        for (index, shape, measure, key) in staged.chain(measured).chain(gaps) {
            let (owner, band) = (new.milestones[index].owner(), pair.usual.times.band_of(&key));
            if timings.contains_key(owner) {
                let part = Part {
                    index,
                    shape,
                    measure: band.map_or(measure, |band| band.centred(measure)),
                    band,
                };
                all.parts.entry(owner.clone()).or_insert_with(|| Vec::with_capacity(1)).push(part);
            }
        }
        (all, waits)
    }

    pub fn of_component(&self, name: &Text) -> &[Part<'a>] {
        self.parts.get(name).map_or(&[], Vec::as_slice)
    }

    /// How much longer a component's workloads waited for others, or with `is_less` how much shorter.
    pub fn waited(&self, name: &Text, is_less: bool) -> Micros {
        self.waited.get(name).map_or(Micros::ZERO, |sides| sides[usize::from(is_less)].length())
    }

    /// A release or a task that waits for its pods has waited for whatever they did.
    fn measured(&self, pair: &Pair<'_>, index: usize) -> Option<(usize, Shape, Measure)> {
        let own = &pair.candidate.milestones[index];
        let Some(twin) = pair.candidate.twins[index].map(|twin| &pair.baseline.milestones[twin])
        else {
            let length = own
                .length()
                .filter(|_| (own.is_measured() && !own.is_frame) || own.seen.kind.is_detail())?;
            return Some((index, Shape::New, Measure::new(Micros::ZERO, length)));
        };
        let (was, now, during) = (part::length(twin)?, part::length(own)?, own.seen.at_work());
        let waited = self
            .waited
            .get(own.owner())
            .map_or(Micros::ZERO, |[more, _]| more.before(during.to) - more.before(during.from));
        Some((
            index,
            Shape::Milestone,
            Measure::new(was, now - waited.min(now - was).max(Micros::ZERO)),
        ))
    }
}

/// The gap from each instant to its component's next, for the components whose time is inferred.
fn gaps(pair: &Pair<'_>) -> Vec<(usize, Shape, Measure)> {
    let (old, new) = (&pair.baseline, &pair.candidate);
    // From the last instant backwards, so that each gap ends where the one after it began.
    let mut ends: FxHashMap<&Text, [Micros; 2]> = FxHashMap::default();
    let points =
        new.alike.points.iter().enumerate().filter(|(_, point)| point.edge == Edge::Instant);
    let gaps = points.rev().filter_map(|(position, point)| {
        let name = new.milestones[point.milestone].owner();
        let start = [old.time_of(new, point.milestone)?, point.at];
        let end = ends.insert(name, start).unwrap_or([Micros::LONGEST; 2]);
        let next = new.alike.points.get(position + 1)?.milestone;
        let both = [&old.alike, &new.alike].map(|schedule| &schedule.components[name]);
        let [was, now] =
            [0, 1].map(|run| both[run].work.before(end[run]) - both[run].work.before(start[run]));
        both[1].is_inferred().then_some((
            point.milestone,
            Shape::Gap(next),
            Measure::new(was.max(Micros::ZERO), now),
        ))
    });
    gaps.collect::<Vec<_>>().into_iter().rev().collect()
}
