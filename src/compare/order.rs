//! Which components started in another order, and whether the runs have an order at all.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::pair::Pair;
use crate::model::{
    Detail, Direction, Doubt, Finding, FindingKind, Interval, Kind, Micros, Move, Text, Varies,
};

/// Two components that start closer than this, in either run, have no order.
const MOVE: Micros = Micros::seconds(2);
const OVERLAP: Micros = Micros::millis(500);
const NAMED: usize = 3;
/// How many near-ties one component is carried past. More than that is a parallel run anyway.
const TIES: usize = 64;

struct Mover {
    names: Vec<Text>,
    detail: Move,
}

/// A component's shared milestones, in the baseline and in the candidate.
struct Entry<'a> {
    name: &'a Text,
    extents: [Interval; 2],
    /// How close another component's milestone must come to overlap, if its time is inferred.
    margin: Option<Micros>,
}

impl Entry<'_> {
    fn start(&self, run: usize) -> Micros {
        self.extents[run].from
    }
}

#[derive(Clone, Default)]
struct Overtaken {
    count: usize,
    first: Vec<usize>,
}

/// Returns the findings, and whether the runs are parallel.
pub fn judge(pair: &Pair<'_>) -> (Vec<Finding>, bool) {
    let entries = entries(pair);
    let alignment = align(&entries);
    let (movers, moved) = movers(&entries, &alignment.movers);
    let is_many = |count: usize| count * 4 > entries.len();
    let schedules = [&pair.baseline.plain, &pair.candidate.plain];
    let overlaps = [0, 1].map(|run| schedules[run].overlaps || is_many(overlapping(&entries, run)));
    // Instants cannot show an overlap between components of one Service each, but a shuffle does.
    let inferred_movers = moved.iter().filter(|&&index| entries[index].margin.is_some()).count();
    let is_parallel = overlaps.contains(&true) || (movers.len() >= 3 && is_many(inferred_movers));
    let finding = |mover: Mover| {
        let was_otherwise = |other: &Text| match mover.detail.direction {
            Direction::Earlier => pair.usual.agrees_on_order(other, &mover.names[0], MOVE),
            Direction::Later => pair.usual.agrees_on_order(&mover.names[0], other, MOVE),
        };
        let doubt = Doubt::first([
            (overlaps[0], Doubt::Varies(Varies::NoOrder)),
            (is_parallel && alignment.is_reshuffled, Doubt::Varies(Varies::Reshuffled)),
            (!mover.detail.passed.iter().any(was_otherwise), Doubt::Varies(Varies::Order)),
        ]);
        let start = pair.candidate.plain.components[&mover.names[0]].start;
        let finding = Finding::new(FindingKind::Moved, mover.names, doubt);
        Finding {
            detail: Detail::Move(mover.detail),
            clock: pair.candidate.run.time_of_day(start),
            ..finding
        }
    };
    (movers.into_iter().map(finding).collect(), is_parallel)
}

/// Those of the `candidates` that passed another, and the indices of all that they name.
fn movers(entries: &[Entry<'_>], candidates: &[usize]) -> (Vec<Mover>, HashSet<usize>) {
    let (earlier, later) = (passes(entries, 1), passes(entries, -1));
    let crossings = |index: usize| earlier[index].count + later[index].count;

    let mut movers = Vec::new();
    let mut moved = HashSet::new();
    for &mover in candidates.iter().filter(|&&mover| crossings(mover) > 0) {
        let (mut subjects, mut passed, mut direction) =
            (vec![mover], &earlier[mover], Direction::Earlier);
        if later[mover].count > passed.count {
            (passed, direction) = (&later[mover], Direction::Later);
        }
        let other = passed.first[0];
        let is_swap = crossings(mover) == 1 && crossings(other) == 1;
        if is_swap {
            subjects = if direction == Direction::Earlier {
                vec![mover, other]
            } else {
                vec![other, mover]
            };
            (passed, direction) = (&earlier[subjects[0]], Direction::Earlier);
        }
        if !moved.contains(&mover) {
            let names =
                |indices: &[usize]| indices.iter().map(|&i| entries[i].name.clone()).collect();
            let detail = Move {
                direction,
                passed: names(&passed.first),
                passed_count: passed.count,
                is_swap,
            };
            movers.push(Mover { names: names(&subjects), detail });
            moved.extend(subjects);
        }
    }
    (movers, moved)
}

fn entries<'a>(pair: &'a Pair<'_>) -> Vec<Entry<'a>> {
    let mut entries: IndexMap<&Text, Entry<'_>> = IndexMap::new();
    let mut helpers = HashSet::new();
    for (old, twin) in pair.baseline.shared().filter(|(old, _)| old.is_timed()) {
        let (name, new) = (old.owner(), &pair.candidate.milestones[twin]);
        // A helper role starts whenever its first caller does.
        helpers.extend(old.seen.calls.or(new.seen.calls).map(|_| name));
        // A step that was tried again has more than one start.
        helpers.extend(
            [old, new]
                .iter()
                .any(|own| own.seen.kind == Kind::Step && own.seen.turns.len() > 1)
                .then_some(name),
        );
        let extents = [old, new].map(|own| Interval::at(own.start()));
        // The steps of a script may be quick, and are not parallel for that.
        let margin = Some(if old.seen.kind.is_in_cluster() { OVERLAP } else { Micros::ZERO });
        let entry = entries.entry(name).or_insert(Entry { name, extents, margin });
        entry.extents = [0, 1].map(|run| entry.extents[run].hull(extents[run]));
    }
    let has_order = |mut entry: Entry<'a>| {
        let both = [&pair.baseline, &pair.candidate].map(|side| &side.plain.components[entry.name]);
        entry.margin = entry.margin.filter(|_| both.iter().all(|own| own.is_inferred()));
        // What only happens inside another's measured time has that one's place.
        let is_nested = both.iter().any(|own| own.spans.is_empty());
        let name = entry.name;
        (!is_nested
            && !helpers.contains(name)
            && !pair.begun_earlier.contains(name)
            && !pair.tolerance.ignores(name))
        .then_some(entry)
    };
    entries.into_values().filter_map(has_order).collect()
}

/// How many of the inferred components have milestones among another one's.
fn overlapping(entries: &[Entry<'_>], run: usize) -> usize {
    let mut extents: Vec<_> =
        entries.iter().filter_map(|entry| Some((entry.extents[run], entry.margin?))).collect();
    extents.sort_unstable();
    let mut reach = None;
    let overlaps = |index: &usize| {
        let ((extent, margin), next) = (extents[*index], extents.get(index + 1));
        let touches_earlier = reach.is_some_and(|reach| extent.from < reach + margin);
        reach = reach.max(Some(extent.to));
        touches_earlier || next.is_some_and(|(next, _)| next.from < extent.to + margin)
    };
    (0..extents.len()).filter(overlaps).count()
}

struct Alignment {
    /// The fewest components without which both orders agree.
    movers: Vec<usize>,
    is_reshuffled: bool,
}

fn align(entries: &[Entry<'_>]) -> Alignment {
    let mut orders = [0, 1].map(|run| {
        let mut order: Vec<_> = (0..entries.len()).collect();
        order.sort_by_key(|&index| (entries[index].start(run), entries[index].name));
        order
    });
    // Where several answers are equally short, swapping the runs must not change the choice.
    orders
        .sort_by(|a, b| a.iter().map(|&i| entries[i].name).cmp(b.iter().map(|&i| entries[i].name)));
    let [reference, mut other] = orders;
    let rank: HashMap<_, _> =
        reference.iter().enumerate().map(|(rank, &index)| (index, rank)).collect();

    let is_tie = |a: usize, b: usize| {
        [0, 1].iter().any(|&run| (entries[a].start(run) - entries[b].start(run)).abs() < MOVE)
    };
    for placed in 1..other.len() {
        for at in (placed.saturating_sub(TIES)..placed).rev() {
            if rank[&other[at]] < rank[&other[at + 1]] || !is_tie(other[at], other[at + 1]) {
                break;
            }
            other.swap(at, at + 1);
        }
    }
    // Hunt's algorithm is minimal, and unlike Myers's stays fast on a shuffle of unique keys.
    let movers: Vec<_> = (capture_diff_slices(Algorithm::Hunt, &reference, &other).iter())
        .filter(|op| !matches!(op, DiffOp::Equal { .. }))
        .flat_map(|op| reference[op.old_range()].iter().copied())
        .collect();
    // Two long blocks that trade places have many movers too, but keep their neighbours.
    let parted = other.windows(2).filter(|pair| rank[&pair[0]] + 1 != rank[&pair[1]]).count();
    Alignment {
        is_reshuffled: movers.len() * 3 > entries.len() && parted * 2 > entries.len(),
        movers,
    }
}

/// For each component, those that it now precedes and used to follow; with `sign` -1, the reverse.
fn passes(entries: &[Entry<'_>], sign: i64) -> Vec<Overtaken> {
    let start = |index: usize, run| Micros(entries[index].start(run).0 * sign);
    let sorted = |run| {
        let mut order: Vec<_> = (0..entries.len()).collect();
        order.sort_by_key(|&index| start(index, run));
        order
    };
    let (old_order, new_order) = (sorted(0), sorted(1));
    let mut new_rank = vec![0; entries.len()];
    new_order.iter().zip(0..).for_each(|(&index, rank)| new_rank[index] = rank);

    let mut passed = vec![Overtaken::default(); entries.len()];
    // The new ranks of those that used to start well before the current one, sorted.
    let mut preceded: Vec<u32> = Vec::new();
    let mut waiting = old_order.iter().peekable();
    for &index in &old_order {
        while let Some(&other) =
            waiting.next_if(|&&other| start(other, 0) + MOVE <= start(index, 0))
        {
            preceded
                .insert(preceded.partition_point(|rank| *rank < new_rank[other]), new_rank[other]);
        }
        let stays_ahead = |rank: &u32| start(new_order[*rank as usize], 1) < start(index, 1) + MOVE;
        let behind = &preceded[preceded.partition_point(stays_ahead)..];
        let first = behind.iter().take(NAMED).map(|&rank| new_order[rank as usize]).collect();
        passed[index] = Overtaken { count: behind.len(), first };
    }
    passed
}
