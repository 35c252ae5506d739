//! Cuts a run into samples: the pieces of its time that can be compared with another run's.
//!
//! One function serves the baselines and the candidate alike. Each of them is laid beside the typical
//! baseline, so a sample holds the same piece of time in two runs. Nothing here knows who waited for whom,
//! except that a milestone's work begins when its declared dependencies have ended.

mod gaps;
mod idle;
mod leeway;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use self::gaps::{Gaps, gap, gaps};
pub use self::idle::NEWCOMERS_PAUSE;
use self::idle::idle_times;
pub use self::leeway::{Leeway, next_back_off};
use self::leeway::{back_off, leeway, polling};
use crate::base::{Both, Cover, Interval, Measure, Micros, Text};
use crate::compare::align::{Pair, sight};
use crate::model::{Doubt, End, Kind, Phase, Spell, Stage, Untimed};
use crate::timeline::{Component, Milestone};

/// A piece of one component's time. A milestone is given by its index in the typical baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// Its duration.
    Whole,
    /// From its first instant to its last. In a parallel run, only this much of an inferred time is certain.
    Extent,
    /// The time before it in which nothing at all was at work.
    Idle,
    /// A measured milestone, such as a task, a release or a Terraform resource.
    Milestone(usize),
    /// One stage of a workload.
    Stage(usize, Stage),
    /// The inferred time from an instant to the next milestone that both runs have.
    Gap(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub piece: Piece,
    /// The index in this run of the milestone that it is a part of.
    pub milestone: Option<usize>,
    pub measure: Measure,
    pub leeway: Leeway,
}

/// The samples of one component.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    pub all: Vec<Sample>,
    /// Why some or all of its time has no sample.
    pub untimed: Option<Untimed>,
}

/// The samples of each of the candidate's components, in order of start.
pub type Cut<'a> = IndexMap<&'a Text, Samples, FxBuildHasher>;

impl Piece {
    /// The milestone that it is a part of. Nothing for a piece that is about the component as a whole.
    pub fn milestone(self) -> Option<usize> {
        match self {
            Self::Whole | Self::Extent | Self::Idle => None,
            Self::Milestone(index) | Self::Stage(index, _) | Self::Gap(index) => Some(index),
        }
    }
}

impl Sample {
    fn new(piece: Piece, measure: Measure) -> Self {
        Self { piece, milestone: None, measure, leeway: Leeway::None }
    }

    /// Its change without what comes from the two runs doing different things.
    pub fn like_for_like(&self) -> Micros {
        match self.leeway {
            Leeway::Explained(_, Doubt::Unshared | Doubt::Calls) => self.beyond_leeway().delta,
            _ => self.measure.delta,
        }
    }

    /// Its measure without the change that its leeway allows.
    pub fn beyond_leeway(&self) -> Measure {
        let delta = self.measure.delta;
        match self.leeway {
            Leeway::Explained(amount, _) => {
                self.measure.rebased(amount.clamp(delta.min(Micros::ZERO), delta.max(Micros::ZERO)))
            }
            Leeway::Interval(interval, _) if (Micros::ZERO..=interval).contains(&delta) => {
                self.measure.rebased(delta)
            }
            Leeway::Interval(..) | Leeway::None => self.measure,
        }
    }
}

impl Samples {
    pub fn get(&self, piece: Piece) -> Option<&Sample> {
        self.all.iter().find(|sample| sample.piece == piece)
    }
}

pub fn cut<'a>(pair: &Pair<'a>) -> Cut<'a> {
    let gaps = pair.sides().zip(pair.sides().swapped()).map(|(side, other)| gaps(side, other));
    let mut idle = idle_times(pair);
    let mut cut = Cut::default();
    let judged = pair.candidate.schedule().judged();
    for component in judged.filter(|now| pair.candidate.has_touched(&now.name)) {
        let mut samples = match sight::obstacle(pair, component) {
            Some(reason) => Samples { all: Vec::new(), untimed: Some(reason) },
            None => of_component(pair, component, &gaps),
        };
        if !samples.all.is_empty()
            && let Some(growth) = idle.remove(&component.name)
        {
            let usual = pair.baseline.timeline.judged(&component.name).map(|was| was.idle.length());
            let measure = Measure::new(usual.unwrap_or_default(), Micros::ZERO).with_delta(growth);
            let leeway = polling(pair, &component.name).unwrap_or(Leeway::None);
            samples.all.push(Sample { leeway, ..Sample::new(Piece::Idle, measure) });
        }
        samples.all.shrink_to_fit();
        cut.insert(&component.name, samples);
    }
    cut
}

fn of_component(pair: &Pair<'_>, now: &Component, gaps: &Both<Gaps<'_>>) -> Samples {
    let name = &now.name;
    let Some(was) =
        pair.baseline.timeline.judged(name).filter(|was| pair.baseline.has_touched(&was.name))
    else {
        // Other baselines may have it, although the typical one does not.
        let whole = now
            .known_length()
            .map(|length| Sample::new(Piece::Whole, Measure::new(Micros::ZERO, length)));
        return Samples { all: Vec::from_iter(whole), untimed: None };
    };
    let mut all = Vec::new();
    // What runs inside a frame makes its tasks longer too, so those say nothing.
    let is_frame = pair.candidate.of(name).any(|(_, milestone)| milestone.shape.is_frame());
    let (mut usual_gaps, mut present_gaps) = (Vec::new(), Vec::new());
    for (index, milestone) in pair.candidate.of(name) {
        let Some(twin) = pair.candidate.twins[index] else { continue };
        if gaps.baseline.after.contains_key(&twin) && gaps.candidate.after.contains_key(&index) {
            usual_gaps.push(twin);
            present_gaps.push(index);
        } else if !is_frame
            && (pair.candidate.is_comparable[index] || milestone.seen.kind.is_detail())
        {
            let samples = of_milestone(twin, &pair.baseline.milestones[twin], milestone);
            all.extend(
                samples.into_iter().map(|sample| Sample { milestone: Some(index), ..sample }),
            );
        }
    }
    // A chart creates its Services in any order, and the last one gets the wait. So gaps are paired by position.
    usual_gaps.sort_unstable();
    for (twin, index) in usual_gaps.into_iter().zip(present_gaps) {
        all.push(gap(twin, index, gaps.baseline.after[&twin], gaps.candidate.after[&index]));
    }

    let leeway = leeway(pair, name, &all);
    for sample in &mut all {
        // A release or a task that waits for its pods is as late as they are.
        if let Piece::Milestone(twin) = sample.piece
            && pair.baseline.milestones[twin].seen.kind != Kind::Workload
        {
            sample.leeway = leeway;
        }
    }
    let has_unequal_ends = pair.candidate.of(name).any(|(index, now)| {
        let differs = |was: &Milestone| was.shape.is_instant() != now.shape.is_instant();
        pair.candidate.is_comparable[index] && pair.twin(index).is_some_and(differs)
    });
    let has_like_rollouts = pair.has_like_rollouts(name);
    if was.basis.is_some() && !has_unequal_ends && has_like_rollouts {
        let measure = whole(pair, Both::new(was, now), gaps, &all);
        all.push(Sample { leeway, ..Sample::new(Piece::Whole, measure) });
        if was.is_inferred() || now.is_inferred() {
            all.extend(extent(pair, name, gaps).map(|measure| Sample::new(Piece::Extent, measure)));
        }
    }
    let untimed = if !has_like_rollouts {
        Some(Untimed::OtherRollout)
    } else if pair.milestones_of(name).any(|milestone| milestone.shown_end().is_lost()) {
        Some(Untimed::ReadinessLost)
    } else if was.is_open() || now.is_open() {
        Some(Untimed::OpenEnd)
    } else {
        (was.basis.is_none() || has_unequal_ends).then_some(Untimed::NoTime)
    };
    Samples { all, untimed }
}

/// A component's duration, in which the inferred time is counted like for like.
fn whole(
    pair: &Pair<'_>,
    components: Both<&Component>,
    gaps: &Both<Gaps<'_>>,
    parts: &[Sample],
) -> Measure {
    let name = &components.candidate.name;
    let measured = components.zip(gaps.as_ref()).map(|(component, gaps)| {
        component.work.length() - gaps.totals.get(name).copied().unwrap_or_default()
    });
    // Work that only begins earlier, or overlaps less, has not become slower.
    let (mut longer, mut end) = (Micros::ZERO, Both::<Micros>::default());
    for (index, now) in pair.candidate.of(name).filter(|(_, now)| !now.shape.is_instant()) {
        let was = pair.twin(index);
        longer += (life(now) - was.map_or(Micros::ZERO, life)).max(Micros::ZERO);
        end.baseline = end.baseline.max(was.map_or(Micros::ZERO, Milestone::finish));
        end.candidate = end.candidate.max(now.finish());
    }
    let measured = at_most(measured.into(), longer.max(lateness(end, gaps)));
    let inferred =
        parts.iter().filter(|part| matches!(part.piece, Piece::Gap(_))).map(|gap| gap.measure);
    Measure::sum(inferred.chain([measured]))
}

fn extent(pair: &Pair<'_>, name: &Text, gaps: &Both<Gaps<'_>>) -> Option<Measure> {
    let instants = pair
        .candidate
        .of(name)
        .filter(|(index, now)| pair.candidate.is_comparable[*index] && now.shape.is_instant());
    let extents = instants
        .filter_map(|(index, now)| Some(Both::new(pair.twin(index)?, now)))
        .map(|twins| twins.map(|twin| Interval::at(twin.seen.at)));
    let extent = extents.reduce(|all, next| all.zip(next).map(|(all, next)| all.hull(next)))?;
    Some(at_most(extent.map(Interval::length).into(), lateness(extent.map(|all| all.to), gaps)))
}

/// How much later something came in the candidate, counted from the first milestone that both runs have.
fn lateness(at: Both<Micros>, gaps: &Both<Gaps<'_>>) -> Micros {
    Measure::from(at.zip(gaps.as_ref()).map(|(at, gaps)| at - gaps.origin)).delta
}

/// The same measure, with no more growth than `limit`.
fn at_most(measure: Measure, limit: Micros) -> Measure {
    measure.with_delta(measure.delta.min(limit.max(Micros::ZERO)))
}

/// How long a milestone took with all of its waiting. An operator's workload is awaited from its request.
fn life(milestone: &Milestone) -> Micros {
    let begun =
        milestone.seen.spells().first().map_or(milestone.seen.at, |first| first.interval.from);
    milestone.length().unwrap_or_default() + (milestone.start() - begun.min(milestone.seen.at))
}

/// One sample for each stage of a workload, and one in all for any other measured milestone.
fn of_milestone(twin: usize, was: &Milestone, now: &Milestone) -> Vec<Sample> {
    let length_of = |milestone: &Milestone| {
        if milestone.is_measured() || milestone.seen.kind.is_detail() {
            milestone.length()
        } else {
            None
        }
    };
    let Some(length) = length_of(now) else { return Vec::new() };
    let as_one = |measure| vec![Sample::new(Piece::Milestone(twin), measure)];
    let longer = life(now) - life(was);
    match (length_of(was), was.shown_end()) {
        (Some(usual), _) if was.seen.spells().is_empty() || now.seen.spells().is_empty() => {
            as_one(at_most(Measure::new(usual, length), longer))
        }
        (Some(_), _) => {
            let of_stage = |stage| {
                let spells = spells_in(stage, Both::new(was, now));
                let times =
                    Both::new(own_time(was, &spells.baseline), own_time(now, &spells.candidate));
                let measure = at_most(times.into(), longer);
                times.any(|time| time > Micros::ZERO).then(|| Sample {
                    leeway: back_off(&spells.baseline),
                    ..Sample::new(Piece::Stage(twin, stage), measure)
                })
            };
            Stage::ALL.into_iter().filter_map(of_stage).collect()
        }
        // If the baseline's first readiness is lost, the latest that it can have been still shows a stall.
        (None, End::By(latest)) if length > latest - was.seen.at => {
            as_one(Measure::new(latest - was.seen.at, length))
        }
        (None, _) => Vec::new(),
    }
}

/// The spells of a workload that belong to one stage, in each of two runs.
pub fn spells_in(stage: Stage, twins: Both<&Milestone>) -> Both<Vec<Spell>> {
    // Without its Events, a run cannot tell the pull from the rest of the start, so neither may.
    let knows_pulls =
        twins.all(|run| run.seen.spells().iter().any(|spell| spell.phase == Phase::ImagePull));
    let comparable = |spell: &Spell| match spell.phase {
        Phase::ImagePull | Phase::PullQueue if !knows_pulls => {
            Spell { phase: Phase::StartUp, ..*spell }
        }
        _ => *spell,
    };
    twins.map(|run| {
        run.seen
            .spells()
            .iter()
            .map(comparable)
            .filter(|spell| spell.phase.stage() == stage)
            .collect()
    })
}

/// The time that some of a workload's spells cover after its declared dependencies had ended.
fn own_time(workload: &Milestone, spells: &[Spell]) -> Micros {
    let cover: Cover = spells.iter().map(|spell| spell.interval).collect();
    cover.length() - cover.within(workload.waiting())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::example::{case, run, workload};

    #[test]
    fn a_workload_is_cut_into_its_stages_and_its_whole() {
        // The pull grows from 10 s to 40 s, and the time until readiness stays at 5 s.
        let db = |pulled| {
            run([workload("db", &[(Phase::ImagePull, pulled), (Phase::Readiness, pulled + 5)])])
        };
        let growth = case(db(10), db(40), |case| {
            let samples = cut(&case.pair)[0].all.clone();
            Vec::from_iter(samples.iter().map(|own| (own.piece, own.measure.delta.as_seconds())))
        });
        let (pull, readiness) = (Piece::Stage(0, Stage::Pull), Piece::Stage(0, Stage::Readiness));
        assert_eq!(
            growth,
            [(pull, 30.0), (readiness, 0.0), (Piece::Whole, 30.0), (Piece::Idle, 0.0)]
        );
    }
}
