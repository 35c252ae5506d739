//! The components of both runs, side by side in deployment order.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Both, Micros, Spread, Text};
use crate::compare::align::Side;
use crate::compare::decide::{Case, Timing};
use crate::compare::samples::Piece;
use crate::model::{Finding, FindingKind, Sides, Sighting, THE_COMMAND, Untimed};
use crate::timeline::Component;

#[derive(Clone, Debug)]
pub struct Row {
    pub name: Text,
    pub sides: Sides,
    /// Its duration in the baselines and in the candidate, as their timelines give it.
    pub times: Both<Option<Micros>>,
    /// Nothing, if it is not compared.
    pub delta: Option<Micros>,
    /// Its end is unknown in a run. If that is so in both, the times stop at its last shared milestone.
    pub is_partial: bool,
    pub is_ignored: bool,
    pub is_untouched: Both<bool>,
    /// It has a fault, which may lie in a source that the baselines lack.
    pub has_fault: bool,
    pub spread: Option<Spread>,
    /// Only a report of two runs has these.
    pub milestones: Vec<Paired>,
}

/// A milestone, as the candidate has it or else the baseline.
#[derive(Clone, Debug)]
pub struct Paired {
    pub seen: Arc<Sighting>,
    /// In each run: its duration, or else the time since its component's start. Offsets in the run
    /// would repeat every earlier stall.
    pub times: Both<Option<Micros>>,
}

pub fn align(case: &Case<'_>, timing: &Timing<'_>, findings: &[Finding]) -> Vec<Row> {
    let Both { baseline: mut old, candidate: mut new } = case.pair.sides().map(|side| {
        let judged = side.schedule().judged();
        IndexMap::<_, _>::from_iter(judged.map(|component| (&component.name, component.start)))
    });
    for (milestone, at) in &case.usual.votes.beyond_typical {
        if !new.contains_key(milestone.component_name()) {
            old.entry(milestone.component_name()).or_insert(*at);
        }
    }
    let faulty: FxHashSet<_> = case.faults.iter().map(|fault| fault.component_name()).collect();
    for component in case.faults.iter().filter_map(|fault| case.component(fault.component_name())) {
        new.entry(&component.name).or_insert(component.start);
    }
    for components in [&mut old, &mut new] {
        components.retain(|name, _| &***name != THE_COMMAND);
        components.sort_by_key(|_, start| *start);
    }

    let sides = case.pair.sides();
    let row = |name: &Text| {
        let samples = timing.cut.get(name);
        let whole =
            samples.and_then(|samples| samples.get(Piece::Whole)).map(|whole| whole.measure);
        let now = case.pair.candidate.timeline.judged(name).and_then(Component::known_length);
        let mut times = match case.pair.begun_earlier.contains(name) {
            true => Both::default(),
            false => Both::new(case.usual.duration(name), now),
        };
        let is_partial = samples.is_some_and(|samples| samples.untimed == Some(Untimed::OpenEnd));
        // A last component that is one burst of Services has nothing to measure.
        let so_far = whole.filter(|whole| {
            is_partial
                && times == Both::default()
                && whole.baseline.max(whole.candidate) >= Micros::SECOND
        });
        if let Some(so_far) = so_far {
            times = Both::new(Some(so_far.baseline), Some(so_far.candidate));
        }
        let is_compared = whole.is_some() && !case.tolerance.ignores(name);
        Row {
            name: name.clone(),
            sides: match (old.contains_key(name) || whole.is_some(), new.contains_key(name)) {
                (true, true) => Sides::Both,
                (true, false) => Sides::Baseline,
                (false, _) => Sides::Candidate,
            },
            delta: match (times.baseline, times.candidate) {
                (Some(was), Some(now)) if is_compared => Some(now - was),
                _ => None,
            },
            times,
            is_partial,
            is_untouched: times
                .zip(sides)
                .map(|(time, side)| time.is_none() && side.has(name) && !side.has_touched(name)),
            is_ignored: case.tolerance.ignores(name),
            has_fault: faulty.contains(name),
            spread: case.usual.times.spread(name),
            milestones: Vec::new(),
        }
    };
    in_order(old.keys().copied(), new.keys().copied().collect(), findings)
        .into_iter()
        .map(row)
        .collect()
}

/// The candidate's components in their order. What it lacks follows the last one before it that kept its place.
fn in_order<'a>(
    old: impl Iterator<Item = &'a Text>,
    new: IndexSet<&'a Text>,
    findings: &[Finding],
) -> Vec<&'a Text> {
    let moves = findings.iter().filter(|finding| finding.kind == FindingKind::Moved);
    let moved: FxHashSet<_> = moves.flat_map(|finding| &finding.components).collect();
    let mut absent: FxHashMap<Option<&Text>, Vec<&Text>> = FxHashMap::default();
    let mut anchor = None;
    for name in old {
        if !new.contains(name) {
            absent.entry(anchor).or_default().push(name);
        } else if !moved.contains(name) {
            anchor = Some(name);
        }
    }
    let mut names = absent.remove(&None).unwrap_or_default();
    for name in new {
        names.push(name);
        names.extend(absent.remove(&Some(name)).unwrap_or_default());
    }
    names
}

/// Gives each row its judged milestones and its tasks.
pub fn add_milestones(case: &Case<'_>, rows: &mut [Row]) {
    let (old, new) = (&case.pair.baseline, &case.pair.candidate);
    let time = |side: &Side<'_>, index: usize| {
        let milestone = &side.milestones[index];
        milestone.length().unwrap_or(
            milestone.seen.at - side.schedule().components[milestone.component_name()].start,
        )
    };
    for row in rows {
        let kept = new.of(&row.name).map(|(index, now)| {
            (now, Both::new(new.twins[index].map(|twin| time(old, twin)), Some(time(new, index))))
        });
        let absent = old.of(&row.name).filter(|(index, _)| old.twins[*index].is_none());
        let all =
            kept.chain(absent.map(|(index, was)| (was, Both::new(Some(time(old, index)), None))));
        let shown = all
            .filter(|(milestone, _)| milestone.role.is_judged() || milestone.seen.kind.is_detail());
        row.milestones = shown
            .map(|(milestone, times)| Paired { seen: milestone.seen.clone(), times })
            .collect();
        row.milestones.shrink_to_fit();
    }
}
