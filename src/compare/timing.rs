//! Each component's time in both runs, as far as the two can be compared.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::pair::Pair;
use crate::model::{Measure, Micros, Outcome, Text, Untimed};
use crate::timeline::{Gauge, Milestone, Schedule};

pub type Timings = IndexMap<Text, Timing, FxBuildHasher>;

/// A component's time in both runs, by one gauge. With many baselines, theirs is the median.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub gauge: Gauge,
    pub measure: Measure,
}

#[derive(Clone, Debug)]
pub struct Timing {
    /// As each run has it.
    pub plain: Reading,
    /// Like for like: over the milestones that both runs have.
    pub alike: Reading,
    /// Set where a parallel run leaves only this certain.
    pub extent: Option<Reading>,
    /// The idle time before it, which the readings include.
    pub idle: Measure,
    /// The growth that more calls of its milestones account for, each as long as in the baseline.
    pub by_calls: Micros,
    /// Its time is inferred, and a component that only the candidate has follows it.
    pub precedes_newcomer: bool,
}

/// The timings, and the components whose time could not be compared or only in part.
pub fn read_all(
    pair: &Pair<'_>,
    failed: &IndexSet<Text>,
    is_parallel: bool,
) -> (Timings, IndexMap<Untimed, Vec<Text>>) {
    let new = &pair.candidate;
    let owners = new.plain.points.iter().map(|point| new.milestones[point.milestone].owner());
    let is_new = |name: &Text| !pair.baseline.plain.components.contains_key(name);
    let before_newcomers: FxHashSet<_> = (owners.clone().zip(owners.skip(1)))
        .filter_map(|(owner, next)| is_new(next).then_some(owner))
        .collect();
    let (mut timings, mut untimed) = (Timings::default(), IndexMap::<_, Vec<_>>::new());
    for name in new.plain.judged().map(|component| &component.name) {
        if is_new(name) && pair.usual.times.band(name, Gauge::Whole).is_none() {
            continue;
        }
        let timing = match obstacle(pair, name, failed) {
            Some(obstacle) => Err(obstacle),
            None => Timing::of(pair, name, is_parallel, before_newcomers.contains(name))
                .ok_or(Untimed::NoTime),
        };
        if let Some(reason) =
            timing.as_ref().map_or_else(|reason| Some(*reason), |own| own.shortfall(pair, name))
        {
            untimed.entry(reason).or_default().push(name.clone());
        }
        timings.extend(timing.ok().map(|timing| (name.clone(), timing)));
    }
    (timings, untimed)
}

/// Why a component's time cannot be compared at all.
fn obstacle(pair: &Pair<'_>, name: &Text, failed: &IndexSet<Text>) -> Option<Untimed> {
    let broke_off = |m: &Milestone| {
        m.seen.outcome == Outcome::Failed || (m.is_unfinished() && !m.stated.is_empty())
    };
    let reasons = [
        (pair.tolerance.ignores(name), Untimed::Ignored),
        (failed.contains(name) || pair.milestones_of(name).any(broke_off), Untimed::BrokenOff),
        (pair.begun_earlier.contains(name), Untimed::NoStart),
        (
            pair.candidate.alike.components.get(name).is_none_or(|own| own.basis.is_none()),
            Untimed::NoTime,
        ),
    ];
    reasons.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason)
}

impl Timing {
    fn of(
        pair: &Pair<'_>,
        name: &Text,
        is_parallel: bool,
        precedes_newcomer: bool,
    ) -> Option<Self> {
        let (old, new) = (&pair.baseline, &pair.candidate);
        let like_for_like = |gauge| read(pair, [&old.alike, &new.alike], name, gauge);
        let plain = read(pair, [&old.plain, &new.plain], name, Gauge::Whole);
        let alike =
            plain.and(like_for_like(Gauge::Whole)).or_else(|| like_for_like(Gauge::SoFar))?;
        let both = [&old.alike, &new.alike].map(|schedule| schedule.components.get(name));
        let [was, now] = both.map(|side| side.map_or(Micros::ZERO, |side| side.idle.length()));
        let is_inferred = both.into_iter().flatten().any(|component| component.is_inferred());
        let calls = |milestone: &Milestone| f64::from(milestone.seen.calls.unwrap_or(1).max(1));
        let by_calls =
            new.of(name).filter(|(m, _)| m.is_timed()).filter_map(|(milestone, twin)| {
                let twin = &old.milestones[twin?];
                Some(twin.length()?.scaled(calls(milestone) / calls(twin) - 1.0))
            });
        Some(Self {
            plain: plain.unwrap_or(alike),
            alike,
            extent: like_for_like(Gauge::Extent).filter(|_| is_parallel && is_inferred),
            idle: Measure::new(was, now),
            by_calls: by_calls.sum(),
            precedes_newcomer: is_inferred && precedes_newcomer,
        })
    }

    /// Why only a part of the component's time is compared.
    fn shortfall(&self, pair: &Pair<'_>, name: &Text) -> Option<Untimed> {
        if pair.milestones_of(name).any(|m| m.seen.outcome == Outcome::Lost) {
            Some(Untimed::ReadinessLost)
        } else if self.plain.gauge == Gauge::SoFar {
            Some(Untimed::OpenEnd)
        } else {
            self.extent.map(|_| Untimed::Parallel)
        }
    }
}

fn read(pair: &Pair<'_>, [old, new]: [&Schedule; 2], name: &Text, gauge: Gauge) -> Option<Reading> {
    let time = |schedule: &Schedule| schedule.components.get(name)?.time(gauge);
    let band = pair.usual.times.band(name, gauge);
    let measure = if old.components.contains_key(name) {
        let measure = Measure::new(time(old)?, time(new)?);
        band.map_or(measure, |band| band.centred(measure))
    } else {
        Measure::new(band?.spread.median, time(new)?)
    };
    Some(Reading { gauge, measure })
}
