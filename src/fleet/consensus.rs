//! One timeline that stands for many: the majority's milestones, in its order, at median gaps.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::catalogue::Role;
use crate::sighting::{Identity, Kind, Place};
use crate::source::Source;
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::{Milestone, Run, Timeline};

/// How far a milestone is carried to its place, and how far back its predecessor is sought.
const REACH: usize = 64;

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

/// One milestone in the runs that have it, by the runs' index.
struct Track<'a>(Vec<(usize, &'a Milestone)>);

impl<'a> Track<'a> {
    fn median(&self, value: impl Fn(&Milestone) -> Option<Micros>) -> Option<Micros> {
        Micros::median(self.0.iter().filter_map(|(_, milestone)| value(milestone)))
    }

    /// The median time since `other`, over the runs that have both.
    fn after(&self, other: &Self) -> Option<Micros> {
        let mut others = other.0.iter().peekable();
        Micros::median(self.0.iter().filter_map(|(run, own)| {
            while others.next_if(|(other_run, _)| other_run < run).is_some() {}
            let (_, other) = others.peek().filter(|(other_run, _)| other_run == run)?;
            Some(own.seen.at - other.seen.at)
        }))
    }

    /// The sighting that is trusted most: one run's replay or late start says nothing of the rest.
    fn typical(&self) -> &'a Milestone {
        self.0
            .iter()
            .rev()
            .map(|(_, m)| *m)
            .max_by_key(|m| m.assigned.role)
            .expect("a track is never empty")
    }

    fn at(&self, at: Micros) -> Milestone {
        let mut milestone = self.typical().clone();
        let seen = &mut milestone.seen;
        let ended = self.0.iter().filter(|(_, m)| m.seen.end.is_some()).count();
        let length =
            self.median(|m| Some(m.seen.end? - m.seen.at)).filter(|_| ended * 2 > self.0.len());
        (seen.at, seen.end, seen.took) =
            (at, length.map(|length| at + length), self.median(|m| m.seen.took));
        let mut calls: Vec<_> = self.0.iter().map(|(_, m)| m.seen.calls).collect();
        calls.sort_unstable();
        (seen.calls, seen.failed, seen.place) = (calls[calls.len() / 2], false, Place::default());
        milestone
    }
}

/// Returns the timeline, and those of its milestones that a run may lack.
pub fn build(runs: &[Timeline], quorum: Quorum) -> (Timeline, HashMap<Identity, Text>) {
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
    let mut able: HashMap<Kind, usize> = HashMap::new();
    runs.iter()
        .flat_map(|run| &run.run.kinds)
        .for_each(|kind| *able.entry(*kind).or_default() += 1);

    let mut optional = HashMap::new();
    let (mut timed, mut others) = (Vec::new(), Vec::new());
    for (identity, track) in tracks {
        let (have, of) = (track.0.len(), able[&track.typical().seen.kind]);
        let noun = if quorum == Quorum::All { "baselines" } else { "runs" };
        if !quorum.is_met(have, of) {
            optional.insert(identity.clone(), format!("only in {have} of {of} {noun}").into());
        }
        if have * 2 >= of && track.typical().assigned.role == Role::Timed {
            timed.push(track);
        } else if have * 2 >= of || quorum == Quorum::All {
            others.push(track);
        }
    }
    let placed = place(timed);
    let mut milestones: Vec<_> = placed.iter().map(|(track, at)| track.at(*at)).collect();
    milestones.extend(beside(&others, &placed, runs.len()));
    milestones.sort_by_key(|milestone| milestone.seen.at);

    let mut consensus = Timeline::of(summary(runs), milestones);
    let tails = runs.iter().filter_map(|run| Some(run.run.end - run.last_judged()?));
    let last = consensus.last_judged().or(consensus.milestones.last().map(|m| m.seen.at));
    consensus.run.end = last.unwrap_or_default() + Micros::median(tails).unwrap_or_default();
    (consensus, optional)
}

/// Orders the tracks and gives each its time. Median offsets alone would not do: a run that
/// stalls or lacks a component shifts them by more than neighbours lie apart.
fn place(mut tracks: Vec<Track<'_>>) -> Vec<(Track<'_>, Micros)> {
    tracks.sort_by_cached_key(|track| track.median(|m| Some(m.seen.at)));
    for placed in 1..tracks.len() {
        for at in (placed.saturating_sub(REACH)..placed).rev() {
            if tracks[at + 1].after(&tracks[at]).is_none_or(|gap| gap >= Micros::ZERO) {
                break;
            }
            tracks.swap(at, at + 1);
        }
    }
    let mut placed: Vec<(Track<'_>, Micros)> = Vec::new();
    for track in tracks {
        let mut earlier = placed.iter().rev().take(REACH);
        let at = earlier.find_map(|(other, at)| Some(*at + track.after(other)?));
        let at = at.or(track.median(|m| Some(m.seen.at))).unwrap_or_default();
        placed.push((track, at.max(placed.last().map_or(Micros::ZERO, |(_, last)| *last))));
    }
    placed
}

/// Puts each milestone that does not count for time after the timed one that it follows.
fn beside(others: &[Track<'_>], placed: &[(Track<'_>, Micros)], runs: usize) -> Vec<Milestone> {
    let mut anchors: Vec<Vec<(Micros, Micros)>> = vec![Vec::new(); runs];
    for (track, at) in placed {
        track.0.iter().for_each(|(run, milestone)| anchors[*run].push((milestone.seen.at, *at)));
    }
    anchors.iter_mut().for_each(|run| run.sort_unstable());
    let translated = |&(run, milestone): &(usize, &Milestone)| {
        let (at, anchors) = (milestone.seen.at, &anchors[run]);
        let next = anchors.partition_point(|(own, _)| *own <= at);
        let Some(&(own, placed)) = next.checked_sub(1).map(|before| &anchors[before]) else {
            return at;
        };
        let limit = anchors.get(next).map(|(_, next)| (*next - Micros(1)).max(placed));
        limit.map_or(placed + (at - own), |limit| limit.min(placed + (at - own)))
    };
    let milestone = |track: &Track<'_>| {
        let mut milestone =
            track.at(Micros::median(track.0.iter().map(translated)).unwrap_or_default());
        milestone.assigned.role = milestone.assigned.role.min(Role::Presence);
        milestone
    };
    others.iter().map(milestone).collect()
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
