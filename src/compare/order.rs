//! Which components started in another order, and whether the runs have an order at all.

use std::collections::{BTreeSet, HashMap, HashSet};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::pair::Pair;
use super::{Detail, Direction, Finding, FindingKind};
use crate::source::Source;
use crate::text::Text;
use crate::time::{Interval, Micros};

/// Two components that start closer than this, in either run, have no order.
pub const MOVE: Micros = Micros::seconds(2);
const OVERLAP: Micros = Micros::millis(500);
const NAMED: usize = 3;
/// How many near-ties one component is carried past. More than that is a parallel run anyway.
const TIES: usize = 64;

pub struct Order {
    pub findings: Vec<Finding>,
    pub is_parallel: bool,
}

/// A component's shared milestones, in the baseline and in the candidate.
struct Entry<'a> {
    name: &'a Text,
    spans: [Interval; 2],
}

impl Entry<'_> {
    fn start(&self, run: usize) -> Micros {
        self.spans[run].from
    }
}

#[derive(Clone, Default)]
struct Passed {
    count: usize,
    first: Vec<usize>,
}

pub fn judge(pair: &Pair<'_>) -> Order {
    let entries = entries(pair);
    let alignment = align(&entries);
    let (earlier, later) = (passes(&entries, 1), passes(&entries, -1));
    let crossings = |index: usize| earlier[index].count + later[index].count;

    let mut findings = Vec::new();
    let mut moved = HashSet::new();
    for &mover in alignment.movers.iter().filter(|&&mover| crossings(mover) > 0) {
        let (mut subjects, mut passed, mut direction) =
            (vec![mover], &earlier[mover], Direction::Earlier);
        if later[mover].count > passed.count {
            (passed, direction) = (&later[mover], Direction::Later);
        }
        let other = passed.first[0];
        if crossings(mover) == 1 && crossings(other) == 1 {
            // Either of the two may be the one that moved.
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
            let detail = Detail::Move {
                direction,
                passed: names(&passed.first),
                passed_count: passed.count,
            };
            findings.push(Finding::new(FindingKind::Moved, names(&subjects), detail));
            moved.extend(subjects);
        }
    }

    // Ansible runs one task at a time, and the steps of a script may be quick but not parallel.
    let slack =
        if pair.candidate.timeline.run.source == Source::Patterns { Micros::ZERO } else { OVERLAP };
    let is_many = |count: usize| !pair.is_measured() && count * 4 > entries.len();
    let overlaps = [0, 1].map(|run| is_many(overlapping(&entries, run, slack)));
    let is_parallel = overlaps.contains(&true) || (findings.len() >= 3 && is_many(moved.len()));
    let reason = match overlaps {
        [true, _] => Some("the baseline has no order of its own"),
        _ if is_parallel && alignment.is_reshuffled => Some("the whole order is reshuffled"),
        _ => None,
    };
    findings.iter_mut().for_each(|finding| finding.reason = reason.map(Text::from));
    Order { findings, is_parallel }
}

fn entries<'a>(pair: &Pair<'a>) -> Vec<Entry<'a>> {
    // A helper role starts whenever its first caller does.
    let points = pair.baseline.shared.0.iter().chain(&pair.candidate.shared.0);
    let helpers: HashSet<_> =
        points.filter(|point| point.seen.calls.is_some()).map(|p| p.component).collect();
    let has_order = |name: &Text| {
        !helpers.contains(name)
            && !pair.begun_earlier.contains(name)
            && !pair.tolerance.ignores(name)
    };
    let new = pair.candidate.shared.charges();
    (pair.baseline.shared.charges().into_iter())
        .filter(|(name, _)| has_order(name))
        .map(|(name, old)| Entry { name, spans: [old.span, new[name].span] })
        .collect()
}

fn overlapping(entries: &[Entry<'_>], run: usize, slack: Micros) -> usize {
    let mut spans: Vec<_> = entries.iter().map(|entry| entry.spans[run]).collect();
    spans.sort_by_key(|span| span.from);
    let mut reach = None;
    let overlaps = |index: &usize| {
        let (span, next) = (spans[*index], spans.get(index + 1));
        let touches_earlier = reach.is_some_and(|reach| span.from < reach + slack);
        reach = reach.max(Some(span.to));
        touches_earlier || next.is_some_and(|next| next.from < span.to + slack)
    };
    (0..spans.len()).filter(overlaps).count()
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
fn passes(entries: &[Entry<'_>], sign: i64) -> Vec<Passed> {
    let start = |index: usize, run| Micros(entries[index].start(run).0 * sign);
    let sorted = |run| {
        let mut order: Vec<_> = (0..entries.len()).collect();
        order.sort_by_key(|&index| start(index, run));
        order
    };
    let (old_order, new_order) = (sorted(0), sorted(1));
    let mut new_rank = vec![0; entries.len()];
    new_order.iter().enumerate().for_each(|(rank, &index)| new_rank[index] = rank);

    let mut passed = vec![Passed::default(); entries.len()];
    let mut preceded = Ranks::new(entries.len());
    let mut waiting = old_order.iter().peekable();
    for &index in &old_order {
        while let Some(&other) =
            waiting.next_if(|&&other| start(other, 0) + MOVE <= start(index, 0))
        {
            preceded.insert(new_rank[other]);
        }
        let from = new_order.partition_point(|&other| start(other, 1) < start(index, 1) + MOVE);
        let first =
            preceded.members.range(from..).take(NAMED).map(|&rank| new_order[rank]).collect();
        passed[index] = Passed { count: preceded.count_from(from), first };
    }
    passed
}

/// A set of ranks that counts its members in logarithmic time: a Fenwick tree.
struct Ranks {
    members: BTreeSet<usize>,
    sums: Vec<usize>,
}

impl Ranks {
    fn new(size: usize) -> Self {
        Self { members: BTreeSet::new(), sums: vec![0; size] }
    }

    fn insert(&mut self, mut rank: usize) {
        self.members.insert(rank);
        while let Some(sum) = self.sums.get_mut(rank) {
            *sum += 1;
            rank |= rank + 1;
        }
    }

    fn count_from(&self, mut rank: usize) -> usize {
        let mut count = self.members.len();
        while rank > 0 {
            count -= self.sums[rank - 1];
            rank &= rank - 1;
        }
        count
    }
}
