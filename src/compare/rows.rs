//! The components of both runs, side by side in deployment order.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::measure::{self, Timings};
use super::pair::{Pair, Side};
use super::{Finding, FindingKind, History, Measure, Spread, Usual};
use crate::catalogue::Role;
use crate::text::Text;
use crate::time::Micros;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Sides {
    Both,
    Baseline,
    Candidate,
}

/// One component. A duration is null where it is unknown, and `delta` where it is not compared.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Component")]
pub struct Row {
    pub name: Text,
    /// Which runs have it.
    #[serde(rename = "in")]
    pub sides: Sides,
    pub baseline: Option<Micros>,
    pub candidate: Option<Micros>,
    pub delta: Option<Micros>,
    /// Its end is unknown in one run, so both durations stop at its last shared milestone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignored: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<Usual>,
}

pub fn align(
    pair: &Pair<'_>,
    timings: &Timings<'_>,
    history: &History,
    findings: &[Finding],
) -> Vec<Row> {
    let (old, new) = (durations(&pair.baseline, pair), durations(&pair.candidate, pair));
    let moved: HashSet<_> = findings
        .iter()
        .filter(|f| f.kind == FindingKind::Moved)
        .flat_map(|f| &f.components)
        .collect();
    let changes: HashMap<_, _> =
        findings.iter().filter_map(|f| Some((f.components.first()?, f.change()?))).collect();

    // What the candidate lacks follows the last component before it that kept its place.
    let mut lost: HashMap<Option<&Text>, Vec<&Text>> = HashMap::new();
    let mut anchor = None;
    for &name in old.keys() {
        if !new.contains_key(name) {
            lost.entry(anchor).or_default().push(name);
        } else if !moved.contains(name) {
            anchor = Some(name);
        }
    }
    let names = [None].into_iter().chain(new.keys().copied().map(Some));
    let names =
        names.flat_map(|name| name.into_iter().chain(lost.remove(&name).unwrap_or_default()));

    let row = |name: &Text| {
        // A last component that is one burst of Services has nothing to measure.
        let is_instant =
            |measure: Measure| measure.baseline.max(measure.candidate) < Micros::seconds(1);
        let timing =
            timings.get(name).filter(|timing| !(timing.is_partial && is_instant(timing.duration)));
        let partial = timing.is_some_and(|timing| timing.is_partial);
        let spread = if partial { &history.spans } else { &history.durations }.get(name);
        let measure = timing.map(|timing| Spread::centred(spread, timing.duration));
        let (measure, usual) = match changes.get(name) {
            Some(change) => (Some(change.measure), change.spread),
            None => (
                measure,
                spread.zip(measure).map(|(spread, measure)| spread.around(measure.baseline)),
            ),
        };
        Row {
            name: name.clone(),
            sides: match (old.contains_key(name), new.contains_key(name)) {
                (true, true) => Sides::Both,
                (true, false) => Sides::Baseline,
                (false, _) => Sides::Candidate,
            },
            baseline: measure.map(|m| m.baseline).or_else(|| *old.get(name)?),
            candidate: measure.map(|m| m.candidate).or_else(|| *new.get(name)?),
            delta: measure.map(|m| m.delta),
            partial,
            ignored: pair.tolerance.ignores(name),
            spread: usual,
        }
    };
    names.map(row).collect()
}

/// Every judged component in order of start, with its duration in this run alone.
fn durations<'a>(side: &Side<'a>, pair: &Pair<'_>) -> IndexMap<&'a Text, Option<Micros>> {
    let charges = side.timed.charges();
    let took = measure::took(side);
    let starts = side
        .judged
        .0
        .iter()
        .filter(|p| p.tag.role == Role::Timed || !charges.contains_key(p.component));
    let duration = |name: &Text| match pair.is_measured() {
        true => took.get(name).map(|(took, _)| *took),
        false => charges
            .get(name)
            .filter(|c| !c.is_open && !pair.begun_earlier.contains(name))
            .map(|c| c.total),
    };
    starts.map(|point| (point.component, duration(point.component))).collect()
}

pub fn positions(rows: &[Row]) -> HashMap<&str, usize> {
    rows.iter().enumerate().map(|(index, row)| (&*row.name, index)).collect()
}
