//! Which components started in another order, and whether the runs have an order at all.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use similar::DiffOp;

use super::Case;
use crate::base::{Both, Interval, Micros, Text};
use crate::model::{Detail, Direction, Doubt, Finding, FindingKind, Kind, Move, Sighting};

/// Two components that start closer than this, in either run, have no order.
const MOVE: Micros = Micros::seconds(2);
/// Two instants in a cluster that lie this close together were not deployed one after the other.
const OVERLAP: Micros = Micros::millis(500);
/// How many of the components that a mover passed are named.
const NAMED: usize = 3;
/// Runs are parallel if more than one in this many components overlap, or if as many changed places.
const PARALLEL_SHARE: usize = 4;
/// Fewer movers than this are no sign of a parallel run, however small it is.
const PARALLEL_MOVERS: usize = 3;
/// How many near-ties one component is carried past. More than that is a parallel run anyway.
const TIES: usize = 64;

struct Mover {
    names: Vec<Text>,
    detail: Move,
}

/// A component's shared milestones, in the baseline and in the candidate.
struct Starter<'a> {
    name: &'a Text,
    extents: Both<Interval>,
    /// How close another component's milestone must come to overlap, if its time is inferred.
    margin: Option<Micros>,
}

impl Starter<'_> {
    fn starts(&self) -> Both<Micros> {
        self.extents.map(|extent| extent.from)
    }
}

#[derive(Clone, Default)]
struct Overtaken {
    count: usize,
    first: Vec<usize>,
}

/// Returns the findings, and whether the runs are parallel.
pub fn moves(case: &Case<'_>) -> (Vec<Finding>, bool) {
    let starters = starters(case);
    let shuffle = shuffle(&starters);
    let (mut movers, moved) = movers(&starters, &shuffle.movers);
    let is_many = |count: usize| count * PARALLEL_SHARE > starters.len();
    let schedules = case.pair.sides().map(|side| side.schedule());
    let overlaps = Both::new(
        schedules.baseline.overlaps || is_many(overlapping(&starters, |extents| extents.baseline)),
        schedules.candidate.overlaps
            || is_many(overlapping(&starters, |extents| extents.candidate)),
    );
    // Instants cannot show an overlap between components of one Service each, but a shuffle does.
    let inferred_movers = moved.iter().filter(|&&index| starters[index].margin.is_some()).count();
    let is_parallel = overlaps.baseline
        || overlaps.candidate
        || (movers.len() >= PARALLEL_MOVERS && is_many(inferred_movers));
    // A baseline that deploys in parallel has no order to keep. A move is then worth showing only as the one
    // sign that a component is late, which it is if that component's time is inferred.
    if overlaps.baseline {
        let is_inferred = |name: &Text| schedules.candidate.components[name].is_inferred();
        movers.retain(|mover| {
            mover.detail.direction == Direction::Later && is_inferred(&mover.names[0])
        });
    }

    let finding = |mover: Mover| {
        let was_otherwise = |other: &Text| match mover.detail.direction {
            Direction::Earlier => case.usual.agrees_on_order(other, &mover.names[0], MOVE),
            Direction::Later => case.usual.agrees_on_order(&mover.names[0], other, MOVE),
        };
        let doubt = match is_parallel && shuffle.is_reshuffled {
            _ if overlaps.baseline => Some(Doubt::NoOrder),
            true => Some(Doubt::Reshuffled),
            false => (!mover.detail.passed.iter().any(was_otherwise)).then_some(Doubt::OrderVaries),
        };
        let start = schedules.candidate.components[&mover.names[0]].start;
        let finding = Finding::new(FindingKind::Moved, mover.names, doubt);
        let clock = case.pair.candidate.run.time_of_day(start);
        Finding { detail: Detail::Move(mover.detail), clock, ..finding }
    };
    (movers.into_iter().map(finding).collect(), is_parallel)
}

/// Those of the `candidates` that passed another, and the indices of all that they name.
fn movers(starters: &[Starter<'_>], candidates: &[usize]) -> (Vec<Mover>, HashSet<usize>) {
    let (earlier, later) = (passes(starters, 1), passes(starters, -1));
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
                |indices: &[usize]| indices.iter().map(|&i| starters[i].name.clone()).collect();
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

fn starters<'a>(case: &Case<'a>) -> Vec<Starter<'a>> {
    let pair = &case.pair;
    let mut starters: IndexMap<&Text, Starter<'_>> = IndexMap::new();
    let mut helpers = HashSet::new();
    let mut shared: Vec<_> = pair.comparable().collect();
    shared.sort_by_key(|(old, _)| old.seen.at);
    for (old, new) in shared {
        let name = old.component_name();
        // A helper role starts whenever its first caller does, and a step that was tried again has several starts.
        let is_repeated = |seen: &Sighting| {
            seen.calls.is_some() || (seen.kind == Kind::Step && seen.turns.len() > 1)
        };
        if is_repeated(&old.seen) || is_repeated(&new.seen) {
            helpers.insert(name);
        }
        let extents = Both::new(old, new).map(|milestone| Interval::at(milestone.start()));
        // The steps of a script may be quick, and are not parallel for that.
        let margin = Some(if old.seen.kind.is_in_cluster() { OVERLAP } else { Micros::ZERO });
        let starter = starters.entry(name).or_insert(Starter { name, extents, margin });
        starter.extents = starter.extents.zip(extents).map(|(so_far, next)| so_far.hull(next));
    }
    let has_order = |mut starter: Starter<'a>| {
        let both = pair.sides().map(|side| &side.schedule().components[starter.name]);
        if !both.all(|component| component.is_inferred()) {
            starter.margin = None;
        }
        // What only happens inside another's measured time has that one's place.
        let is_nested = both.any(|component| component.spans.is_empty());
        let name = starter.name;
        let is_left_out = pair.begun_earlier.contains(name) || case.tolerance.ignores(name);
        (!is_nested && !helpers.contains(name) && !is_left_out).then_some(starter)
    };
    starters.into_values().filter_map(has_order).collect()
}

/// How many of the inferred components have milestones among another one's.
fn overlapping(starters: &[Starter<'_>], in_run: fn(Both<Interval>) -> Interval) -> usize {
    let mut extents: Vec<_> = starters
        .iter()
        .filter_map(|starter| Some((in_run(starter.extents), starter.margin?)))
        .collect();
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

struct Shuffle {
    /// The fewest components without which both orders agree.
    movers: Vec<usize>,
    is_reshuffled: bool,
}

fn shuffle(starters: &[Starter<'_>]) -> Shuffle {
    let order = |in_run: fn(Both<Micros>) -> Micros| {
        let mut order: Vec<_> = (0..starters.len()).collect();
        order.sort_by_key(|&index| (in_run(starters[index].starts()), starters[index].name));
        order
    };
    let mut orders = [order(|starts| starts.baseline), order(|starts| starts.candidate)];
    // Where several answers are equally short, swapping the runs must not change the choice.
    orders.sort_by(|a, b| {
        a.iter().map(|&i| starters[i].name).cmp(b.iter().map(|&i| starters[i].name))
    });
    let [reference, mut other] = orders;
    let rank: HashMap<_, _> =
        reference.iter().enumerate().map(|(rank, &index)| (index, rank)).collect();

    let is_tie = |a: usize, b: usize| {
        starters[a].starts().zip(starters[b].starts()).any(|(a, b)| (a - b).abs() < MOVE)
    };
    for placed in 1..other.len() {
        for at in (placed.saturating_sub(TIES)..placed).rev() {
            if rank[&other[at]] < rank[&other[at + 1]] || !is_tie(other[at], other[at + 1]) {
                break;
            }
            other.swap(at, at + 1);
        }
    }

    let movers: Vec<_> = (crate::base::sequence::edits(&reference, &other).iter())
        .filter(|op| !matches!(op, DiffOp::Equal { .. }))
        .flat_map(|op| reference[op.old_range()].iter().copied())
        .collect();
    // Two long blocks that trade places have many movers too, but keep their neighbours.
    let parted = other.windows(2).filter(|pair| rank[&pair[0]] + 1 != rank[&pair[1]]).count();
    Shuffle {
        is_reshuffled: movers.len() * 3 > starters.len() && parted * 2 > starters.len(),
        movers,
    }
}

/// For each component, those that it now precedes and used to follow; with `sign` -1, the reverse.
fn passes(starters: &[Starter<'_>], sign: i64) -> Vec<Overtaken> {
    let was = |index: usize| Micros(starters[index].starts().baseline.0 * sign);
    let now = |index: usize| Micros(starters[index].starts().candidate.0 * sign);
    let sorted = |start: &dyn Fn(usize) -> Micros| {
        let mut order: Vec<_> = (0..starters.len()).collect();
        order.sort_by_key(|&index| start(index));
        order
    };
    let (old_order, new_order) = (sorted(&was), sorted(&now));
    let mut new_rank = vec![0; starters.len()];
    for (&index, rank) in new_order.iter().zip(0..) {
        new_rank[index] = rank;
    }

    let mut passed = vec![Overtaken::default(); starters.len()];
    // The new ranks of those that used to start well before the current one, sorted.
    let mut preceded: Vec<u32> = Vec::new();
    let mut waiting = old_order.iter().peekable();
    for &index in &old_order {
        while let Some(&other) = waiting.next_if(|&&other| was(other) + MOVE <= was(index)) {
            preceded
                .insert(preceded.partition_point(|rank| *rank < new_rank[other]), new_rank[other]);
        }
        let stays_ahead = |rank: &u32| now(new_order[*rank as usize]) < now(index) + MOVE;
        let behind = &preceded[preceded.partition_point(stays_ahead)..];
        let first = behind.iter().take(NAMED).map(|&rank| new_order[rank as usize]).collect();
        passed[index] = Overtaken { count: behind.len(), first };
    }
    passed
}

#[cfg(test)]
mod tests {
    use crate::compare::example::{findings, series};

    #[test]
    fn only_the_component_that_passed_the_others_has_moved() {
        // All four start at other times, but a, b and c keep their order.
        let run = |names: [&str; 4]| series(&names.map(|name| (name, 10)));
        assert_eq!(findings(run(["a", "b", "c", "d"]), run(["d", "a", "b", "c"])), ["moved d"]);
    }
}
