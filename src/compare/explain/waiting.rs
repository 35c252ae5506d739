//! Finds the waits that nobody declares, by comparing two runs.
//!
//! When everything is applied at once, pods wait for their database in an init container, in a crash
//! loop, on a probe, on a Secret or on a node. One run cannot tell such a wait from a coincidence. Two
//! can: a stage that grew has waited for another workload if that one was late too, and became ready
//! during the stage.

use crate::base::{Both, Cover, Interval, Micros};
use crate::compare::decide::{Case, Timing};
use crate::compare::samples::{self, Piece};
use crate::model::{Kind, Link, Phase, Spell, Stage, is_deployer};
use crate::timeline::catalogue::is_network;
use crate::timeline::{Milestone, Timeline, Wait};

/// A pod that waited goes on within this time, which is the default period of a probe.
const PROMPT: Micros = Micros::seconds(10);
/// It may also take this many times as long to go on as it does in the baseline.
const PROMPT_FACTOR: f64 = 1.5;
/// A workload explains about as much as the best one if it falls short of that by no more than this share.
const ABOUT_AS_MUCH: f64 = 0.2;
/// Whether a try came too early rests on this many times, and a coarse clock may have rounded each.
const ROUNDED_TIMES: f64 = 3.0;
/// A component is called held up once it has waited for this share of the least change that is a finding.
const HELD_UP_SHARE: f64 = 0.5;
/// How many of the workloads that became ready during a stage are considered, from the last one back.
const SUSPECTS: usize = 32;

/// A sample of the candidate that waited longer than in the baseline.
#[derive(Clone, Copy)]
pub struct LongerWait {
    /// The indices in the candidate of the milestone that waited, and of the one that it waited for.
    pub waiter: usize,
    pub on: usize,
    pub piece: Piece,
    /// The time that it waited more, placed at the end of its stage.
    pub extra: Interval,
    /// When the wait ended.
    until: Both<Option<Micros>>,
}

/// A milestone as both runs have it.
#[derive(Clone, Copy)]
struct Twins<'a> {
    /// Its index in the candidate.
    index: usize,
    was: &'a Milestone,
    now: &'a Milestone,
}

impl<'a> Twins<'a> {
    fn milestones(&self) -> Both<&'a Milestone> {
        Both::new(self.was, self.now)
    }
    /// A workload can only wait for one that comes before it in this order. So no two excuse each other.
    fn order(&self) -> impl Ord + use<> {
        let (was, now) = (&self.was.seen, &self.now.seen);
        (self.now.seen.usable_from(), now.kind != Kind::Workload, now.end, was.end)
    }

    fn needs(&self, other: &Self) -> bool {
        self.now.waits.iter().any(|wait| wait.on == other.index)
    }
}

/// The time that a milestone spent in one stage.
struct Spent {
    cover: Cover,
    hull: Interval,
    /// When the try began that succeeded, if earlier tries had failed.
    end_of_back_off: Option<Micros>,
}

impl Spent {
    fn of(spells: &[Spell]) -> Self {
        let intervals = spells.iter().map(|spell| spell.interval);
        let backing_off =
            spells.iter().filter(|spell| matches!(spell.phase, Phase::Restarts | Phase::Mount));
        Self {
            cover: intervals.clone().collect(),
            hull: intervals.reduce(Interval::hull).unwrap_or_default(),
            end_of_back_off: backing_off.map(|spell| spell.interval.to).max(),
        }
    }

    /// For a milestone whose pods are not known.
    fn all_of(milestone: &Milestone) -> Self {
        let life =
            Interval::new(milestone.seen.at, milestone.seen.end.latest().unwrap_or_default());
        Self { cover: Cover::from_iter([life]), hull: life, end_of_back_off: None }
    }
}

/// One stage of one milestone, which took longer in the candidate.
struct Growth<'a> {
    twins: Twins<'a>,
    piece: Piece,
    /// Nothing, if one of the runs does not show its pods.
    stage: Option<Stage>,
    was: Spent,
    now: Spent,
    resolution: Micros,
}

pub fn observe(case: &Case<'_>, timing: &Timing<'_>) -> Vec<LongerWait> {
    let pair = &case.pair;
    let twins = |index: usize| {
        Some(Twins { index, was: pair.twin(index)?, now: &pair.candidate.milestones[index] })
    };
    let (resolution, mut growths) = (pair.resolution(), Vec::new());
    for sample in timing.cut.values().flat_map(|samples| &samples.all) {
        let Some(both) = sample.milestone.and_then(twins) else {
            continue;
        };
        let seen = &both.now.seen;
        // A deployer's resource declares all that it waits for.
        let may_wait = seen.kind == Kind::Workload
            || (seen.kind == Kind::Resource && !seen.tool.as_deref().is_some_and(is_deployer));
        let (stage, Both { baseline: was, candidate: now }) = match sample.piece {
            Piece::Stage(_, stage) => (
                Some(stage),
                samples::spells_in(stage, both.milestones()).map(|spells| Spent::of(&spells)),
            ),
            Piece::Milestone(_) if may_wait => (None, both.milestones().map(Spent::all_of)),
            _ => continue,
        };
        let growth = Growth { twins: both, piece: sample.piece, stage, was, now, resolution };
        if growth.length() > growth.resolution {
            growths.push(growth);
        }
    }

    let mut ready: Vec<_> = (0..pair.candidate.milestones.len()).filter_map(twins).collect();
    ready.retain(|both| {
        both.now.seen.kind == Kind::Workload && both.was.is_measured() && both.now.is_measured()
    });
    ready.sort_by_key(Twins::order);
    let mut pulls: Vec<_> =
        growths.iter().filter(|growth| growth.stage == Some(Stage::Pull)).collect();
    pulls.sort_by_key(|pull| pull.now.hull.to);
    let wait_of = |growth: &Growth<'_>| match growth.stage {
        // Pulling an image is always the workload's own time.
        Some(Stage::Pull) => None,
        Some(Stage::Queue) => growth.wait_in_queue(&pulls),
        _ => growth.wait_for_workload(&ready),
    };
    growths.iter().filter_map(wait_of).collect()
}

impl Growth<'_> {
    fn length(&self) -> Micros {
        self.now.cover.length() - self.was.cover.length()
    }

    fn wait(&self, on: &Twins<'_>, extra: Micros, until: Both<Option<Micros>>) -> LongerWait {
        let extra = Interval::new(self.now.hull.to - extra, self.now.hull.to);
        LongerWait { waiter: self.twins.index, on: on.index, piece: self.piece, extra, until }
    }

    /// The kubelet pulls one image at a time, so a slow pull holds up all that queue behind it.
    fn wait_in_queue(&self, pulls: &[&Growth<'_>]) -> Option<LongerWait> {
        let ended =
            pulls.partition_point(|pull| pull.now.hull.to <= self.now.hull.to + self.resolution);
        let ahead = pulls[..ended].iter().rev().take(SUSPECTS);
        let ahead = ahead.filter(|pull| pull.twins.index != self.twins.index);
        let delay = |pull: &Growth<'_>| pull.length().min(self.now.cover.within(pull.now.hull));
        let slowest =
            ahead.max_by_key(|pull| delay(pull)).filter(|pull| delay(pull) > Micros::ZERO)?;
        let extra = delay(slowest).min(self.length());
        Some(self.wait(&slowest.twins, extra, Both::new(None, Some(slowest.now.hull.to))))
    }

    /// `ready` are the workloads in the order in which they became ready.
    fn wait_for_workload(&self, ready: &[Twins<'_>]) -> Option<LongerWait> {
        let is_earlier = |other: &Twins<'_>| {
            other.order() < self.twins.order()
                && other.now.seen.usable_from() <= Some(self.now.hull.to + self.resolution)
        };
        let earlier = ready[..ready.partition_point(is_earlier)].iter().rev().take(SUSPECTS);
        let waits = earlier.filter_map(|other| Some((self.explained_by(other)?, other)));
        // Several may explain about as much. Then the one that is declared, or else the last, is the likeliest.
        let most = waits.clone().map(|(extra, _)| extra).max()?;
        let near = waits
            .filter(|(extra, _)| *extra >= most - most.scaled(ABOUT_AS_MUCH).max(self.resolution));
        let (_, other) = near.max_by_key(|(_, other)| (self.twins.needs(other), other.order()))?;
        Some(self.wait(other, most, other.milestones().map(|awaited| awaited.seen.end.time())))
    }

    /// How much of the growth is explained by the lateness of another workload.
    fn explained_by(&self, other: &Twins<'_>) -> Option<Micros> {
        let Self { was: short, now: long, resolution, .. } = self;
        // Besides what is declared, no pod starts without the cluster's network.
        let is_needed = self.twins.needs(other) || is_network(other.now.component_name());
        // Without its pods, nothing shows that a workload waited, so it must be known to need the other.
        if self.twins.now.seen.kind == Kind::Workload
            && self.twins.now.seen.spells().is_empty()
            && !is_needed
        {
            return None;
        }
        let is_during = |spent: &Spent, at: Micros| {
            (spent.hull.from..=spent.hull.to + *resolution).contains(&at)
        };
        // How much later the other workload was ready, counted from the beginning of this stage.
        let lateness = |ready: Both<Micros>| {
            (ready.candidate - long.hull.from)
                - (ready.baseline - short.hull.from).max(Micros::ZERO)
        };
        let ends = other.milestones().map(Milestone::finish);
        let ready = match is_during(long, ends.candidate) {
            true => ends,
            false => Both::new(other.was.seen.usable_from()?, other.now.seen.usable_from()?),
        };
        let Both { baseline: was, candidate: now } = ready;
        let lateness = lateness(ready).min(lateness(ends));
        if !is_during(long, now) || lateness <= Micros::ZERO {
            return None;
        }
        let waited = long.cover.before(now);
        let (rest, usual_rest) =
            (long.cover.length() - waited, short.cover.length() - short.cover.before(was));

        // The try that usually succeeds came too early this time, and the pause before the next adds its own delay.
        let usual_try = short.end_of_back_off.unwrap_or(short.hull.from) - short.hull.from;
        let has_missed_a_try = long.end_of_back_off.is_some()
            && was <= short.hull.to + *resolution
            && now - long.hull.from + resolution.scaled(ROUNDED_TIMES) >= usual_try
            && rest <= samples::next_back_off(waited) + PROMPT + usual_rest;
        if has_missed_a_try {
            return Some(self.length());
        }
        let is_prompt = rest <= usual_rest.scaled(PROMPT_FACTOR).max(PROMPT) + *resolution;
        let is_before_start = self.stage.is_some_and(|stage| stage <= Stage::Start);
        let is_no_coincidence =
            (is_needed && is_before_start) || is_during(short, was) || is_prompt;
        let extra = self.length().min(lateness).min(waited - short.cover.before(was));
        (is_no_coincidence && extra > Micros::ZERO).then_some(extra)
    }
}

/// Whether a component waited long enough to be called held up.
pub fn matters(case: &Case<'_>, waiter: &Milestone, extra: Micros) -> bool {
    extra > Micros::ZERO
        && extra
            >= case.tolerance.thresholds(waiter.component_name()).min_delta.scaled(HELD_UP_SHARE)
}

/// The baseline and the candidate, with the waits that matter as edges in their graphs.
pub fn traced(case: &Case<'_>, waits: &[LongerWait]) -> Both<Timeline> {
    let (old, new) = (&case.pair.baseline, &case.pair.candidate);
    let mut edges = Both::new(Vec::new(), Vec::new());
    for &LongerWait { waiter, on, extra, until, .. } in waits {
        if let Some((twin, awaited)) = new.twins[waiter].zip(new.twins[on])
            && matters(case, &new.milestones[waiter], extra.length())
        {
            edges
                .baseline
                .push((twin, Wait { on: awaited, until: until.baseline, link: Link::Observed }));
            edges
                .candidate
                .push((waiter, Wait { on, until: until.candidate, link: Link::Observed }));
        }
    }
    Both::new(old.timeline.with_waits(&edges.baseline), new.timeline.with_waits(&edges.candidate))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::decide::decide;
    use crate::compare::example::{case, run, workload};

    /// How much longer web is seen to have waited. In the baseline, web is ready at 20 s and db at 25 s.
    fn extra_waits(db_is_ready: i64, web_is_ready: i64) -> Vec<Micros> {
        let stack = |db, web| {
            run([
                workload("db", &[(Phase::Readiness, db)]),
                workload("web", &[(Phase::Readiness, web)]),
            ])
        };
        case(stack(25, 20), stack(db_is_ready, web_is_ready), |case| {
            observe(case, &decide(case).1).iter().map(|wait| wait.extra.length()).collect()
        })
    }

    #[test]
    fn a_stage_has_waited_if_it_ends_soon_after_a_late_workload() {
        // db is 60 s late, and web is ready 5 s after it.
        assert_eq!(extra_waits(85, 90), [Micros::seconds(60)]);
    }

    #[test]
    fn a_stage_that_goes_on_long_afterwards_is_a_coincidence() {
        // web is ready 40 s after db, and in the baseline it did not need db at all.
        assert_eq!(extra_waits(85, 125), []);
    }
}
