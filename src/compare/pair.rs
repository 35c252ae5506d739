//! Pairs the milestones of two runs by identity, over the kinds that both can show.

use std::collections::BTreeSet;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Tolerance;
use crate::catalogue::{self, Role};
use crate::sighting::{Identity, Kind};
use crate::source::Source;
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::chain::{self, Chain};
use crate::timeline::{Milestone, Run, Timeline};

#[derive(Debug, thiserror::Error)]
pub enum NothingShared {
    #[error(
        "nothing to compare with {other}: one is read as {own} and the other as {theirs}, which \
         show different things; give the same kind of log for both runs"
    )]
    Kinds { other: Text, own: Source, theirs: Source },
    #[error(
        "nothing to compare with {other}: they have fewer than two judged milestones in common; \
         check with `bootdiff timeline` that both logs cover a deployment of the same stack"
    )]
    Milestones { other: Text },
}

#[derive(Clone, Copy)]
pub struct Tag<'a> {
    pub identity: &'a Identity,
    /// In this comparison, which may trust it less than its own run does.
    pub role: Role,
    /// The same milestone's index in the other run's `judged`.
    pub twin: Option<usize>,
    pub may_be_headless: bool,
    /// Few baselines have its component, so there is nothing to hold its time against.
    pub is_rare: bool,
}

pub type Point<'a> = chain::Point<'a, Tag<'a>>;

/// One run, as far as the other can be held against it.
pub struct Side<'a> {
    pub timeline: &'a Timeline,
    pub judged: Chain<'a, Tag<'a>>,
    pub timed: Chain<'a, Tag<'a>>,
    /// Timed, and in both runs.
    pub shared: Chain<'a, Tag<'a>>,
}

pub struct Pair<'a> {
    pub baseline: Side<'a>,
    pub candidate: Side<'a>,
    pub tolerance: &'a Tolerance,
    /// Indices into each side's `judged`.
    pub renamed: Vec<(usize, usize)>,
    /// Components that began before one of the logs did.
    pub begun_earlier: FxHashSet<&'a Text>,
    /// Old servers log neither Services nor API groups.
    pub is_by_first_use: bool,
}

/// Only an audit log shows Services that get no address.
pub fn misses_headless(own: &Run, other: &Run) -> bool {
    own.source == Source::KubeApiserver && other.source == Source::Audit
}

impl<'a> Pair<'a> {
    pub fn new(
        baseline: &'a Timeline,
        candidate: &'a Timeline,
        tolerance: &'a Tolerance,
    ) -> Result<Self, NothingShared> {
        let kinds: BTreeSet<_> =
            baseline.run.kinds.intersection(&candidate.run.kinds).copied().collect();
        let other = baseline.run.label.clone();
        if kinds.is_empty() {
            return Err(NothingShared::Kinds {
                other,
                own: candidate.run.source,
                theirs: baseline.run.source,
            });
        }
        let is_by_first_use = kinds.contains(&Kind::FirstUse)
            && !kinds.contains(&Kind::Service)
            && !kinds.contains(&Kind::ApiGroup);
        let judged = |timeline| judged(timeline, &kinds, is_by_first_use, tolerance);
        let (mut old, mut new) = (judged(baseline), judged(candidate));

        link(&mut old, &mut new, |point| Some((point.tag.identity, point.is_end)));
        let renamed = link_renamed(&mut old, &mut new);
        let mut begun_earlier = FxHashSet::default();
        if !candidate.run.from_start {
            begun_earlier.extend(distrust_before_start(&mut old, &mut new));
        }
        if !baseline.run.from_start {
            begun_earlier.extend(distrust_before_start(&mut new, &mut old));
        }
        let (baseline, candidate) =
            (Side::new(baseline, old, candidate), Side::new(candidate, new, baseline));
        let pair = Self { baseline, candidate, tolerance, renamed, begun_earlier, is_by_first_use };
        if pair.has_enough() { Ok(pair) } else { Err(NothingShared::Milestones { other }) }
    }

    pub fn is_measured(&self) -> bool {
        [&self.baseline, &self.candidate]
            .iter()
            .all(|side| side.timeline.run.source.measures_time())
    }

    /// When the candidate's components began, by the milestones that their order is judged on.
    pub fn starts(&self) -> FxHashMap<Text, Micros> {
        let charges = self.candidate.shared.charges().into_iter();
        charges.map(|(name, charge)| (name.clone(), charge.span.from)).collect()
    }

    fn has_enough(&self) -> bool {
        let is_judged = |point: &&Point<'_>| {
            point.tag.twin.is_some() && !self.tolerance.ignores(point.component)
        };
        let shared = self.candidate.judged.0.iter().filter(is_judged).take(2).count();
        // A measured role has a duration on its own, and a failure needs no comparison.
        let has_failed = || self.candidate.timeline.milestones.iter().any(|m| m.seen.failed);
        shared == 2 || (self.is_measured() && (shared == 1 || has_failed()))
    }
}

impl<'a> Side<'a> {
    fn new(timeline: &'a Timeline, mut points: Vec<Point<'a>>, other: &Timeline) -> Self {
        if misses_headless(&other.run, &timeline.run) {
            for point in
                points.iter_mut().filter(|p| p.seen.kind == Kind::Service && p.tag.twin.is_none())
            {
                (point.tag.may_be_headless, point.tag.role) = (true, Role::Presence);
            }
        }
        let judged = Chain(points);
        let timed = judged.filtered(|point| point.tag.role == Role::Timed);
        let shared = timed.filtered(|point| point.tag.twin.is_some() && !point.tag.is_rare);
        Self { timeline, judged, timed, shared }
    }

    /// When this run had a milestone of the other.
    pub fn time_of(&self, other: &Point<'_>) -> Option<Micros> {
        other.tag.twin.map(|index| self.judged.0[index].at)
    }
}

fn judged<'a>(
    timeline: &'a Timeline,
    kinds: &BTreeSet<Kind>,
    by_first_use: bool,
    tolerance: &Tolerance,
) -> Vec<Point<'a>> {
    let point = |milestone: &'a Milestone| {
        let Milestone { seen, identity, assigned, is_late, is_rare } = milestone;
        let counts = by_first_use
            && seen.kind == Kind::FirstUse
            && catalogue::is_add_on(assigned)
            && !is_late;
        let role = if counts { Role::Presence } else { assigned.role };
        // An ignored component keeps its milestones, or its time would become its neighbour's.
        let is_ignored =
            || tolerance.ignores(&seen.name) && !tolerance.ignores(&assigned.component);
        let tag = Tag { identity, role, twin: None, may_be_headless: false, is_rare: *is_rare };
        (role > Role::Info && kinds.contains(&seen.kind) && !is_ignored()).then_some((
            seen,
            &assigned.component,
            tag,
        ))
    };
    Chain::new(timeline.milestones.iter().filter_map(point)).0
}

/// Pairs the unpaired points that are the only ones of their key on both sides.
fn link<'a, K: Hash + Eq>(
    old: &mut [Point<'a>],
    new: &mut [Point<'a>],
    key: impl Fn(&Point<'a>) -> Option<K>,
) -> Vec<(usize, usize)> {
    let unique = |points: &[Point<'a>]| {
        let mut found = FxHashMap::default();
        for (index, point) in
            points.iter().enumerate().filter(|(_, point)| point.tag.twin.is_none())
        {
            if let Some(key) = key(point) {
                found.entry(key).and_modify(|only| *only = None).or_insert(Some(index));
            }
        }
        found
    };
    let in_new = unique(new);
    let mut links: Vec<_> =
        unique(old).into_iter().filter_map(|(key, index)| index.zip(*in_new.get(&key)?)).collect();
    links.sort_unstable();
    for &(i, j) in &links {
        let (first, second) = (&mut old[i].tag, &mut new[j].tag);
        (first.twin, second.twin, second.is_rare) = (Some(j), Some(i), first.is_rare);
        if !first.is_rare {
            first.role = first.role.min(second.role);
            second.role = first.role;
        }
        // A guessed name depends on the rest of its run, and must not differ between the two.
        new[j].component = old[i].component;
    }
    links
}

fn link_renamed<'a>(old: &mut [Point<'a>], new: &mut [Point<'a>]) -> Vec<(usize, usize)> {
    let service = |point: &Point<'a>| (point.seen.kind == Kind::Service).then_some(point.seen);
    let mut renamed = link(old, new, |point| Some(service(point)?.name.split_once('/')?.1));
    renamed.extend(link(old, new, |point| service(point).map(|_| point.component)));
    renamed
}

/// A server announces existing API groups again and again, so a log without its start shows old
/// ones as if they were new. Services are never repeated, and mark where it really begins.
/// Returns the components that had begun by then.
fn distrust_before_start<'a>(whole: &mut [Point<'a>], tail: &mut [Point<'a>]) -> Vec<&'a Text> {
    let is_anchor = |p: &Point<'_>| {
        p.tag.twin.is_some() && p.tag.role == Role::Timed && p.seen.kind != Kind::ApiGroup
    };
    let before = whole.iter().position(is_anchor).unwrap_or(whole.len());
    let mut begun = Vec::new();
    for point in whole[..before].iter_mut().filter(|point| point.tag.role == Role::Timed) {
        begun.push(point.component);
        if let Some(twin) = point.tag.twin {
            (point.tag.role, tail[twin].tag.role) = (Role::Presence, Role::Presence);
        }
    }
    begun
}
