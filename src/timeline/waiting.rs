//! Tells the time that a workload spent waiting for another from its own, by comparing two runs.
//!
//! When everything is applied at once, pods wait for their database in an init container, in a crash
//! loop, on a probe, on a Secret or on a node. One run cannot tell such a wait from a coincidence. Two
//! can: a stage that grew has waited for another workload if that one was late too, and became ready
//! during the stage.

use super::Milestone;
use crate::catalogue::is_network;
use crate::model::{Cover, Interval, Kind, Measure, Micros, Outcome, Phase, Spell, is_deployer};

/// A pod that waited goes on within this time, which is the default period of a probe.
const PROMPT: Micros = Micros::seconds(10);
/// The kubelet doubles its delay between two tries, up to this.
const LONGEST_BACK_OFF: Micros = Micros::seconds(300);
/// A workload that is less late than this is not reported as slower by default. So nobody would be blamed
/// for the back-off that it causes, and it excuses only this much of that.
const SLIGHTLY_LATE: Micros = Micros::seconds(20);
const SHORT_BACK_OFF: Micros = Micros::MINUTE;
/// How many of the workloads that became ready during a stage are considered, from the last one back.
const CANDIDATES: usize = 32;

/// The parts of a workload's time that two runs can be compared by. The phases within one stage depend
/// on luck, such as whether a container restarted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Creation,
    Placement,
    Start,
    /// This is always the workload's own time.
    Pull,
    Readiness,
    /// All of its time, if one of the runs does not show its pods.
    Whole,
}

/// One stage of one milestone in two runs.
#[derive(Clone, Debug)]
pub struct StageChange {
    /// The milestone's index in the later run.
    pub index: usize,
    pub stage: Stage,
    pub measure: Measure,
    /// The phase in it that grew most.
    pub phase: Option<(Phase, Measure)>,
    pub wait: Option<Wait>,
}

#[derive(Clone, Copy, Debug)]
pub struct Wait {
    /// The index in the later run of what it waited for.
    pub on: usize,
    /// How much longer it waited in the later run. Negative, if it waited less.
    pub growth: Micros,
    /// When the stage ended in the run in which it waited longer.
    pub until: Micros,
}

/// Whether a milestone is judged by stages. A deployer's resource declares what it waits for.
pub fn has_stages(milestone: &Milestone) -> bool {
    let seen = &milestone.seen;
    seen.kind == Kind::Workload
        || (seen.kind == Kind::Resource && !seen.tool.as_deref().is_some_and(is_deployer))
}

/// The stages of all workloads that both runs have. `twins` gives each later milestone's index in the
/// earlier run.
pub fn compare(
    earlier: &[Milestone],
    later: &[Milestone],
    twins: &[Option<usize>],
    resolution: Micros,
) -> Vec<StageChange> {
    let shared =
        later.iter().zip(twins).enumerate().filter_map(|(index, (own, twin))| {
            Some(Shared { index, runs: [&earlier[(*twin)?], own] })
        });
    let shared: Vec<_> =
        shared.filter(|own| own.runs[1].is_timed() && has_stages(own.runs[1])).collect();
    let awaitable = shared.iter().filter(|own| {
        own.runs.iter().all(|run| run.is_measured() && run.seen.kind == Kind::Workload)
    });
    let in_order = [0, 1].map(|run| {
        let mut sorted: Vec<_> = awaitable.clone().collect();
        sorted.sort_by_key(|own| own.order(run));
        sorted
    });
    let mut changes = Vec::new();
    for own in &shared {
        for (stage, spent) in own.stages() {
            let measure = Measure::new(spent[0].cover.length(), spent[1].cover.length());
            let longer = usize::from(measure.delta > Micros::ZERO);
            let waiter = Waiter { own, stage, spent: &spent, longer, resolution };
            let may_have_waited = stage != Stage::Pull && measure.delta.abs() > resolution;
            let wait = may_have_waited.then(|| waiter.longest_wait(&in_order[longer])).flatten();
            changes.push(StageChange {
                index: own.index,
                stage,
                measure,
                phase: grown_phase(&spent),
                wait,
            });
        }
    }
    changes
}

/// A milestone in both runs, the earlier first.
struct Shared<'a> {
    index: usize,
    runs: [&'a Milestone; 2],
}

/// The time that a milestone spent in one stage.
struct Spent {
    spells: Vec<Spell>,
    cover: Cover,
    hull: Interval,
}

impl Spent {
    fn of(spells: Vec<Spell>) -> Self {
        let intervals = spells.iter().map(|spell| spell.interval);
        Self {
            cover: intervals.clone().collect(),
            hull: intervals.reduce(Interval::hull).unwrap_or_default(),
            spells,
        }
    }

    /// When the try began that succeeded, if earlier tries had failed.
    fn end_of_back_off(&self) -> Option<Micros> {
        let backing_off = self
            .spells
            .iter()
            .filter(|spell| matches!(spell.phase, Phase::Restarts | Phase::Mount));
        backing_off.map(|spell| spell.interval.to).max()
    }
}

fn spells(milestone: &Milestone) -> &[Spell] {
    milestone.seen.workload.as_ref().map_or(&[], |workload| &workload.spells)
}

impl Shared<'_> {
    /// A workload can only wait for one that comes before it in this order. So no two excuse each other.
    fn order(&self, run: usize) -> impl Ord + use<> {
        let (own, other) = (self.runs[run], self.runs[1 - run]);
        (own.first_use(), own.seen.kind != Kind::Workload, own.seen.end, other.seen.end)
    }

    fn stages(&self) -> Vec<(Stage, [Spent; 2])> {
        let [was, now] = self.runs;
        // If the baseline's first readiness is lost, the latest that it can have been still shows a stall.
        let bound = was.seen.ready_by.filter(|_| was.seen.outcome == Outcome::Lost);
        let (Some(then), Some(end)) = (
            was.seen.end.filter(|_| was.is_measured()).or(bound),
            now.seen.end.filter(|_| now.is_measured()),
        ) else {
            return Vec::new();
        };
        if self.runs.iter().any(|run| spells(run).is_empty()) {
            let whole = [Interval::new(was.seen.at, then), Interval::new(now.seen.at, end)];
            let spent = whole.map(|hull| Spent {
                spells: Vec::new(),
                cover: [hull].into_iter().collect(),
                hull,
            });
            let is_unknown = bound.is_some() && whole[1].length() <= whole[0].length();
            return Vec::from_iter((!is_unknown).then_some((Stage::Whole, spent)));
        }
        // Without its Events, a run cannot tell the pull from the rest of the start, so neither may.
        let knows_pulls = self
            .runs
            .iter()
            .all(|run| spells(run).iter().any(|spell| spell.phase == Phase::ImagePull));
        let stage_of = |spell: &Spell| match spell.phase {
            Phase::Creation | Phase::Wait => Stage::Creation,
            Phase::Scheduling | Phase::Volume => Stage::Placement,
            Phase::ImagePull if knows_pulls => Stage::Pull,
            Phase::Mount | Phase::Init | Phase::ImagePull | Phase::StartUp | Phase::Restarts => {
                Stage::Start
            }
            Phase::Readiness | Phase::Hook => Stage::Readiness,
        };
        let named = |spell: Spell| match spell.phase {
            Phase::ImagePull if !knows_pulls => Spell { phase: Phase::StartUp, ..spell },
            _ => spell,
        };
        let spent = |stage| {
            self.runs.map(|run| {
                Spent::of(
                    spells(run)
                        .iter()
                        .copied()
                        .filter(|own| stage_of(own) == stage)
                        .map(named)
                        .collect(),
                )
            })
        };
        let stages =
            [Stage::Creation, Stage::Placement, Stage::Start, Stage::Pull, Stage::Readiness];
        stages.into_iter().map(|stage| (stage, spent(stage))).collect()
    }
}

fn grown_phase(spent: &[Spent; 2]) -> Option<(Phase, Measure)> {
    let measure = |phase| {
        let [was, now] = spent.each_ref().map(|run| {
            run.spells
                .iter()
                .filter(|own| own.phase == phase)
                .map(|own| own.interval.length())
                .sum()
        });
        (phase, Measure::new(was, now))
    };
    spent[1]
        .spells
        .iter()
        .map(|spell| measure(spell.phase))
        .max_by_key(|(_, measure)| measure.delta)
}

/// A stage that took longer in one of the runs, and may have waited there.
struct Waiter<'a> {
    own: &'a Shared<'a>,
    stage: Stage,
    spent: &'a [Spent; 2],
    /// The run in which it took longer.
    longer: usize,
    resolution: Micros,
}

impl Waiter<'_> {
    /// `others` are in the order in which they became ready in the longer run.
    fn longest_wait(&self, others: &[&Shared<'_>]) -> Option<Wait> {
        let (run, until) = (self.longer, self.spent[self.longer].hull.to);
        let is_earlier = |other: &&Shared<'_>| {
            other.order(run) < self.own.order(run)
                && other.runs[run].first_use() <= Some(until + self.resolution)
        };
        let earlier = others[..others.partition_point(is_earlier)].iter().rev().take(CANDIDATES);
        // Without its pods, nothing shows that a workload waited, so it must be known to need the other.
        let shows_waiting = self.stage != Stage::Whole
            || self.own.runs[run].seen.kind == Kind::Resource
            || !spells(self.own.runs[run]).is_empty();
        let waits = earlier
            .filter(|other| shows_waiting || self.needs(other))
            .filter_map(|other| Some((self.explained_by(other)?, *other)));
        // Several may explain about as much. Then the one that is declared, or else the last, is the likeliest.
        let most = waits.clone().map(|(growth, _)| growth).max()?;
        let near =
            waits.filter(|(growth, _)| *growth >= most - most.scaled(0.2).max(self.resolution));
        let (_, other) =
            near.max_by_key(|(_, other)| (self.is_declared(other), other.order(run)))?;
        Some(Wait { on: other.index, growth: if run == 1 { most } else { -most }, until })
    }

    /// Besides what is declared, no pod starts without the cluster's network.
    fn needs(&self, other: &Shared<'_>) -> bool {
        self.is_declared(other) || is_network(other.runs[self.longer].owner())
    }

    fn is_declared(&self, other: &Shared<'_>) -> bool {
        let (own, other) = (self.own.runs[self.longer], other.runs[self.longer]);
        let is_awaited = own.owner() != other.owner()
            && own.awaits.iter().any(|need| need.component == *other.owner());
        is_awaited || own.seen.needs.contains(&other.seen.name)
    }

    /// How much of the stage's growth is explained by the lateness of another workload.
    fn explained_by(&self, other: &Shared<'_>) -> Option<Micros> {
        let (long, short) = (&self.spent[self.longer], &self.spent[1 - self.longer]);
        let (late, usual) = (other.runs[self.longer], other.runs[1 - self.longer]);
        let is_during = |spent: &Spent, at: Micros| {
            spent.hull.from <= at && at <= spent.hull.to + self.resolution
        };
        let lateness = |now: Micros, was: Micros| {
            (now - long.hull.from) - (was - short.hull.from).max(Micros::ZERO)
        };
        let ends = (late.seen.end?, usual.seen.end?);
        let (now, was) =
            if is_during(long, ends.0) { ends } else { (late.first_use()?, usual.first_use()?) };
        let lateness = lateness(now, was).min(lateness(ends.0, ends.1));
        if !is_during(long, now) || lateness <= Micros::ZERO {
            return None;
        }
        let growth = long.cover.length() - short.cover.length();
        let (waited, rest) = (long.cover.before(now), long.cover.length() - long.cover.before(now));
        let usual_rest = short.cover.length() - short.cover.before(was);
        // The try that usually succeeds came too early this time, and the back-off adds its own delay.
        let usual_try = short.end_of_back_off().unwrap_or(short.hull.from) - short.hull.from;
        let has_missed_a_try = long.end_of_back_off().is_some()
            && was <= short.hull.to + self.resolution
            && now - long.hull.from + self.resolution.scaled(3.0) >= usual_try
            && rest <= (waited + PROMPT.scaled(2.0)).min(LONGEST_BACK_OFF) + usual_rest;
        let is_needed = self.stage < Stage::Pull && self.needs(other);
        let is_prompt = rest <= usual_rest.scaled(1.5).max(PROMPT) + self.resolution;
        let is_no_coincidence = is_needed || is_during(short, was) || is_prompt;
        match has_missed_a_try {
            true if lateness < SLIGHTLY_LATE => Some(growth.min(SHORT_BACK_OFF)),
            true => Some(growth),
            false => is_no_coincidence
                .then(|| growth.min(lateness).min(waited - short.cover.before(was)))
                .filter(|own| *own > Micros::ZERO),
        }
    }
}
