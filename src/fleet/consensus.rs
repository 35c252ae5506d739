//! One timeline that stands for many: the majority's milestones, in its order, at median gaps.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::track::{Anchors, Track, place};
use crate::catalogue::Role;
use crate::compare::Optional;
use crate::sighting::{Identity, Kind};
use crate::source::Source;
use crate::time::Micros;
use crate::timeline::{Run, Timeline};

/// How many runs must agree on something for a run that differs to fail.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quorum {
    /// Of the baselines.
    All,
    /// Of a matrix, whose odd runs are among those counted.
    Most,
}

impl Quorum {
    pub fn is_met(self, agreeing: usize, of: usize) -> bool {
        if self == Self::All { agreeing == of } else { agreeing * 2 > of }
    }
}

pub struct Consensus {
    pub timeline: Timeline,
    pub optional: HashMap<Identity, Optional>,
    /// The runs that stop before most of the others do, by index.
    pub short: Vec<usize>,
}

pub fn build(runs: &[Timeline], quorum: Quorum) -> Consensus {
    let mut tracks: IndexMap<&Identity, Track<'_>> = IndexMap::new();
    for (index, run) in runs.iter().enumerate() {
        for milestone in run.milestones.iter().filter(|milestone| !milestone.is_late) {
            tracks
                .entry(&milestone.identity)
                .or_insert(Track(Vec::new()))
                .0
                .push((index, milestone));
        }
    }
    let able = |track: &Track<'_>| {
        let kind = track.typical().seen.kind;
        (0..runs.len()).filter(move |&run| runs[run].run.kinds.contains(&kind))
    };
    let mut counts: HashMap<Kind, usize> = HashMap::new();
    runs.iter()
        .flat_map(|run| &run.run.kinds)
        .for_each(|kind| *counts.entry(*kind).or_default() += 1);
    let support = |track: &Track<'_>| (track.0.len(), counts[&track.typical().seen.kind]);
    let is_common = |track: &Track<'_>| support(track).0 * 2 >= support(track).1;

    // In a matrix, what few runs have is left out, and so is `added` in those.
    let kept = tracks.into_values().filter(|track| is_common(track) || quorum == Quorum::All);
    let (timed, others): (Vec<_>, Vec<_>) =
        kept.partition(|track| is_common(track) && track.is_timed());
    let placed = place(timed);
    let anchors = Anchors::of(&placed, runs);
    let common: HashSet<_> = placed.iter().map(|(track, _)| track.typical().component()).collect();

    let mut optional = HashMap::new();
    let mut milestones = Vec::new();
    let timed = placed.iter().map(|(track, at)| (track, *at, Role::Timed));
    for (track, at, most) in
        timed.chain(others.iter().map(|track| (track, anchors.beside(track), Role::Presence)))
    {
        let mut milestone = track.at(at);
        milestone.is_rare = track.is_timed() && !common.contains(milestone.component());
        milestone.assigned.role = milestone.assigned.role.min(most);
        let (have, of) = support(track);
        if !quorum.is_met(have, of) {
            let noun = if quorum == Quorum::All { "baselines" } else { "runs" };
            let is_outside_only =
                have * 2 > of && able(track).filter(|&run| anchors.covers(run, at)).count() <= have;
            let reason = format!("only in {have} of {of} {noun}").into();
            optional.insert(milestone.identity.clone(), Optional { reason, is_outside_only });
        }
        milestones.push(milestone);
    }
    milestones.sort_by_key(|milestone| milestone.seen.at);

    let mut timeline = Timeline::of(summary(runs), milestones);
    let tails = runs.iter().filter_map(|run| Some(run.run.end - run.last_judged()?));
    let last = timeline.last_judged().or(timeline.milestones.last().map(|m| m.seen.at));
    timeline.run.end = last.unwrap_or_default() + Micros::median(tails).unwrap_or_default();
    let end = placed.last().map(|(track, at)| (able(track), *at - Micros::seconds(1)));
    let short = end
        .into_iter()
        .flat_map(|(able, end)| able.filter(|&run| !anchors.covers(run, end)).collect::<Vec<_>>());
    Consensus { timeline, optional, short: short.collect() }
}

fn summary(runs: &[Timeline]) -> Run {
    let all = || runs.iter().map(|timeline| &timeline.run);
    let share = |source: &Source| all().filter(|run| run.source == *source).count();
    let first = &runs[0].run;
    Run {
        label: format!("the median of {} runs", runs.len()).into(),
        kubernetes: first
            .kubernetes
            .clone()
            .filter(|_| all().all(|run| run.kubernetes == first.kubernetes)),
        source: Source::ALL.iter().copied().max_by_key(share).unwrap_or(first.source),
        kinds: all().flat_map(|run| run.kinds.iter().copied()).collect(),
        files: Vec::new(),
        other_sources: Vec::new(),
        end: Micros::ZERO,
        from_start: all().any(|run| run.from_start),
        unfinished: all().all(|run| run.unfinished),
        evidence: Vec::new(),
        warnings: Vec::new(),
    }
}
