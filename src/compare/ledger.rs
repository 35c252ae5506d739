//! Splits the end-to-end change over the components, exactly.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::pair::{Pair, Side};
use super::{History, Measure, Spread, measure};
use crate::text::Text;
use crate::time::Micros;

#[derive(Clone, Debug)]
pub struct Ledger {
    /// From the first shared milestone to the last.
    pub total: Measure,
    pub rows: Vec<Entry>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "LedgerRow")]
pub struct Entry {
    pub component: Text,
    pub delta: Micros,
}

pub fn split(pair: &Pair<'_>, history: &History) -> Ledger {
    let mut spent: IndexMap<&Text, [Micros; 2]> = IndexMap::new();
    for (run, side) in [&pair.baseline, &pair.candidate].into_iter().enumerate() {
        for (name, time) in shares(side, pair.is_measured()) {
            spent.entry(name).or_default()[run] += time;
        }
    }
    let last =
        pair.candidate.shared.0.last().map(|point| point.component).filter(|_| !pair.is_measured());
    let measures: Vec<_> = (spent.into_iter())
        .map(|(name, [old, new])| {
            let is_whole = old > Micros::ZERO && new > Micros::ZERO && Some(name) != last;
            (
                name,
                Spread::centred(
                    history.durations.get(name).filter(|_| is_whole),
                    Measure::new(old, new),
                ),
            )
        })
        .collect();
    Ledger {
        total: Measure::sum(measures.iter().map(|(_, measure)| *measure)),
        rows: measures
            .iter()
            .map(|(name, measure)| Entry { component: (*name).clone(), delta: measure.delta })
            .collect(),
    }
}

/// Whose the time between a run's first and last shared milestone is.
fn shares<'a>(side: &Side<'a>, is_measured: bool) -> Vec<(&'a Text, Micros)> {
    let (Some(first), Some(last)) = (side.shared.0.first(), side.shared.0.last()) else {
        return Vec::new();
    };
    if is_measured {
        let starts = side.timed.charges();
        let is_inside = |name: &Text| (first.at..=last.at).contains(&starts[name].span.from);
        let took = measure::took(side).into_iter().filter(|(name, _)| is_inside(name));
        return took.map(|(name, (took, _))| (name, took)).collect();
    }
    let inside = side.timed.gaps().filter(|(_, gap)| first.at <= gap.from && gap.to <= last.at);
    inside.map(|(point, gap)| (point.component, gap.length())).collect()
}
