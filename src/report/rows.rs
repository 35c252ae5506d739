//! The components of both runs, side by side in deployment order.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::{Comparison, Pair, Side};
use crate::model::{FindingKind, Measure, Micros, Sides, Sighting, Spread, Text};
use crate::timeline::{Component, Gauge, Milestone, Schedule};

#[derive(Clone, Debug)]
pub struct Row {
    pub name: Text,
    pub sides: Sides,
    /// In the baseline and the candidate: its time with its wait, and how it was spent.
    pub times: [Option<Micros>; 2],
    pub drawn: [Option<Arc<Component>>; 2],
    /// Nothing, if it is not compared.
    pub delta: Option<Micros>,
    /// Its end is unknown in one run, so both times stop at its last shared milestone.
    pub is_partial: bool,
    pub is_ignored: bool,
    pub spread: Option<Spread>,
    pub milestones: Vec<Paired>,
}

/// A milestone, as the candidate has it or else the baseline.
#[derive(Clone, Debug)]
pub struct Paired {
    pub seen: Arc<Sighting>,
    /// In each run: its duration, or else the time since its component's start. Offsets in the run
    /// would repeat every earlier stall.
    pub times: [Option<Micros>; 2],
}

/// Without `drawn` and `milestones`, which [`open`] adds.
pub fn align(pair: &Pair<'_>, Comparison { findings, timings, .. }: &Comparison) -> Vec<Row> {
    let [old, mut new] = [&pair.baseline, &pair.candidate]
        .map(|side| side.plain.judged().map(|own| (&own.name, own)).collect::<IndexMap<_, _>>());
    // A fault counts even in a source that the baseline lacks.
    let faulty = pair.faults.iter().filter_map(|fault| pair.whole(fault.owner()));
    faulty.for_each(|component| _ = new.entry(&component.name).or_insert(component));
    new.sort_by_key(|_, component| component.start);
    let moved: FxHashSet<_> = findings
        .iter()
        .filter(|f| f.kind == FindingKind::Moved)
        .flat_map(|f| &f.components)
        .collect();
    let changes: FxHashMap<_, _> = findings
        .iter()
        .filter_map(|f| Some((f.components.first()?, f.change().filter(|own| !own.is_of_part)?)))
        .collect();

    // What the candidate lacks follows the last component before it that kept its place.
    let mut absent: FxHashMap<Option<&Text>, Vec<&Text>> = FxHashMap::default();
    let mut anchor = None;
    for &name in old.keys() {
        if !new.contains_key(name) {
            absent.entry(anchor).or_default().push(name);
        } else if !moved.contains(name) {
            anchor = Some(name);
        }
    }
    let names = [None].into_iter().chain(new.keys().copied().map(Some));
    let names =
        names.flat_map(|name| name.into_iter().chain(absent.remove(&name).unwrap_or_default()));

    let row = |name: &Text| {
        let drawn = [old.get(name), new.get(name)];
        // A last component that is one burst of Services has nothing to measure.
        let is_burst =
            |Measure { baseline, candidate, .. }| baseline.max(candidate) < Micros::SECOND;
        let reading = timings
            .get(name)
            .map(|timing| timing.plain)
            .filter(|own| own.gauge == Gauge::Whole || !is_burst(own.measure))
            .filter(|_| !drawn.iter().flatten().any(|own| own.is_lost));
        let band = pair.usual.times.band(name, reading.map_or(Gauge::Whole, |own| own.gauge));
        let (measure, spread) = match changes.get(name) {
            Some(change) => (Some(change.measure), change.spread),
            None => (reading.map(|own| own.measure), band.map(|band| band.spread)),
        };
        let [was, now] = drawn.map(|own| {
            own.filter(|own| !own.is_lost && !pair.begun_earlier.contains(name))?.time(Gauge::Whole)
        });
        Row {
            name: name.clone(),
            sides: match (drawn[0].is_some() || measure.is_some(), drawn[1].is_some()) {
                (true, true) => Sides::Both,
                (true, false) => Sides::Baseline,
                (false, _) => Sides::Candidate,
            },
            times: measure.map_or([spread.map(|own| own.median).or(was), now], |own| {
                [Some(own.baseline), Some(own.candidate)]
            }),
            drawn: [None, None],
            delta: measure.map(|measure| measure.delta),
            is_partial: reading.is_some_and(|own| own.gauge == Gauge::SoFar),
            is_ignored: pair.tolerance.ignores(name),
            spread,
            milestones: Vec::new(),
        }
    };
    names.map(row).collect()
}

/// Adds what only a report of two runs shows.
pub fn open(pair: &Pair<'_>, [old, new]: &[Arc<Schedule>; 2], rows: &mut [Row]) {
    let mut opened = paired(pair);
    let faulty: FxHashSet<_> = pair.faults.iter().map(Milestone::owner).collect();
    for row in rows {
        let old = old.components.get(&row.name).filter(|_| row.sides != Sides::Candidate);
        let new = if faulty.contains(&row.name) {
            pair.whole(&row.name)
        } else {
            new.components.get(&row.name)
        };
        let new = new.filter(|_| row.sides != Sides::Baseline);
        row.drawn = [old.cloned(), new.cloned()];
        row.milestones = opened.remove(&row.name).unwrap_or_default();
    }
}

/// Puts the findings and the ledger in the order of the rows.
pub fn sort(comparison: &mut Comparison, rows: &[Row]) {
    let positions: FxHashMap<_, _> = rows.iter().map(|row| &row.name).zip(0..).collect();
    let position = |name: Option<&Text>| {
        name.and_then(|name| positions.get(name)).copied().unwrap_or(usize::MAX)
    };
    comparison.findings.sort_by_cached_key(|finding| position(finding.components.first()));
    comparison.ledger.rows.sort_by_cached_key(|(name, _)| position(Some(name)));
}

/// The judged milestones and the tasks of each component.
fn paired<'a>(pair: &'a Pair<'_>) -> FxHashMap<&'a Text, Vec<Paired>> {
    let time = |side: &Side<'_>, index: usize| {
        let own = &side.milestones[index];
        own.length().unwrap_or(own.seen.at - side.plain.components[own.owner()].start)
    };
    let (old, new) = (&pair.baseline, &pair.candidate);
    let kept = (0..new.milestones.len()).map(|index| {
        (
            &new.milestones[index],
            [new.twins[index].map(|twin| time(old, twin)), Some(time(new, index))],
        )
    });
    let absent = (0..old.milestones.len()).filter(|&index| old.twins[index].is_none());
    let mut found: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (own, times) in
        kept.chain(absent.map(|index| (&old.milestones[index], [Some(time(old, index)), None])))
    {
        if own.is_judged() || own.seen.kind.is_detail() {
            found
                .entry(own.owner())
                .or_insert_with(|| Vec::with_capacity(1))
                .push(Paired { seen: own.seen.clone(), times });
        }
    }
    found
}
