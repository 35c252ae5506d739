//! One milestone across many runs, and its place in their consensus.

use crate::catalogue::Role;
use crate::sighting::Place;
use crate::time::{Interval, Micros};
use crate::timeline::{Milestone, Timeline};

/// How far a milestone is carried to its place, and how far back its predecessor is sought.
const REACH: usize = 64;

/// One milestone in the runs that have it, by the runs' index.
pub struct Track<'a>(pub Vec<(usize, &'a Milestone)>);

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
    pub fn typical(&self) -> &'a Milestone {
        self.0
            .iter()
            .rev()
            .map(|(_, m)| *m)
            .max_by_key(|m| m.assigned.role)
            .expect("a track is never empty")
    }

    pub fn is_timed(&self) -> bool {
        self.typical().assigned.role == Role::Timed
    }

    pub fn at(&self, at: Micros) -> Milestone {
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

/// Orders the tracks and gives each its time. Median offsets alone would not do: a run that
/// stalls or lacks a component shifts them by more than neighbours lie apart.
pub fn place(mut tracks: Vec<Track<'_>>) -> Vec<(Track<'_>, Micros)> {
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

/// For each run, its timed milestones: when it had them, and when the consensus has.
pub struct Anchors {
    times: Vec<Vec<(Micros, Micros)>>,
    /// The part of the consensus that each run's log reaches.
    reach: Vec<Interval>,
}

impl Anchors {
    pub fn of(placed: &[(Track<'_>, Micros)], runs: &[Timeline]) -> Self {
        let mut times = vec![Vec::new(); runs.len()];
        for (track, at) in placed {
            track.0.iter().for_each(|(run, milestone)| times[*run].push((milestone.seen.at, *at)));
        }
        let reach = |(own, run): (&Vec<(Micros, Micros)>, &Timeline)| Interval {
            from: own.first().filter(|_| !run.run.from_start).map_or(Micros::ZERO, |(_, at)| *at),
            to: own.last().map_or(Micros::ZERO, |(_, at)| *at),
        };
        let reach = times.iter().zip(runs).map(reach).collect();
        times.iter_mut().for_each(|own| own.sort_unstable());
        Self { times, reach }
    }

    pub fn covers(&self, run: usize, at: Micros) -> bool {
        (self.reach[run].from..=self.reach[run].to).contains(&at)
    }

    /// Puts a milestone that does not count for time after the timed one that it follows.
    pub fn beside(&self, track: &Track<'_>) -> Micros {
        let translated = |&(run, milestone): &(usize, &Milestone)| {
            let (at, anchors) = (milestone.seen.at, &self.times[run]);
            let next = anchors.partition_point(|(own, _)| *own <= at);
            let Some(&(own, placed)) = next.checked_sub(1).map(|before| &anchors[before]) else {
                return at;
            };
            let limit = anchors.get(next).map(|(_, next)| (*next - Micros(1)).max(placed));
            limit.map_or(placed + (at - own), |limit| limit.min(placed + (at - own)))
        };
        Micros::median(track.0.iter().map(translated)).unwrap_or_default()
    }
}
