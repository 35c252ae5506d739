//! Small runs for the worked examples that stand beside the rules. All times are whole seconds.

use std::collections::BTreeMap;

use super::align::Alignment;
use super::decide::{self, Case};
use super::explain::explain;
use super::tolerance::Tolerance;
use super::usual::{Quorum, Usual};
use crate::base::{Interval, Micros};
use crate::model::{
    Coverage, End, Facts, Finding, Kind, Phase, Place, Run, Sighting, Source, Spell, Workload,
};
use crate::timeline::Timeline;
use crate::timeline::catalogue::Catalogue;

/// A step that is a component of its own.
pub fn step(name: &str, from: i64, to: i64) -> Sighting {
    let begun = Sighting::new(Micros::seconds(from), Kind::Custom, name.into(), Place::default());
    Sighting { owner: Some(name.into()), end: End::At(Micros::seconds(to)), ..begun }
}

/// A workload that was created at 0, with the time at which each of its phases ended.
pub fn workload(name: &str, phases: &[(Phase, i64)]) -> Sighting {
    let (mut from, mut spells) = (0, Vec::new());
    for &(phase, to) in phases {
        let interval = Interval::new(Micros::seconds(from), Micros::seconds(to));
        spells.push(Spell { phase, interval });
        from = to;
    }
    let details = Workload { spells, ..Workload::default() };
    Sighting { kind: Kind::Workload, workload: Some(details.into()), ..step(name, 0, from) }
}

pub fn run(sightings: impl IntoIterator<Item = Sighting>) -> Timeline {
    let sightings: Vec<_> = sightings.into_iter().collect();
    let window = sightings.iter().map(Sighting::extent).fold(Interval::default(), Interval::hull);
    let kinds = sightings.iter().map(|seen| seen.kind).collect();
    let coverage = vec![Coverage { kinds, ..Coverage::new(Source::Patterns, window) }];
    let run = Run { coverage, end: window.to, ..Run::default() };
    Timeline::derive(Facts { run, sightings }, Catalogue { rules: &[], needs: &BTreeMap::new() })
}

/// Steps that follow each other without a pause, each with its length.
pub fn series(steps: &[(&str, i64)]) -> Timeline {
    let mut now = 0;
    run(steps.iter().map(|&(name, length)| {
        now += length;
        step(name, now - length, now)
    }))
}

/// Gives `look` the two runs as the rules see them, under the default settings.
pub fn case<T>(baseline: Timeline, candidate: Timeline, look: impl FnOnce(&Case<'_>) -> T) -> T {
    let tolerance = Tolerance::default();
    let aligned = Alignment::of(&[baseline], Some(&candidate), &tolerance);
    let usual = Usual::of(&aligned.runs, Quorum::Baselines, &tolerance);
    look(&Case::new(&usual, aligned.candidate.as_ref().unwrap(), &candidate, &tolerance))
}

/// The proven findings of two runs, as in `slower db +60s, held up web`.
pub fn findings(baseline: Timeline, candidate: Timeline) -> Vec<String> {
    case(baseline, candidate, |case| {
        let (mut findings, timing) = decide::decide(case);
        let (_, ledger) = explain(case, &timing, &mut findings);
        findings.extend(decide::drift(case, &timing, &ledger, &findings));
        findings.iter().filter(|finding| finding.is_proven()).map(line).collect()
    })
}

fn line(finding: &Finding) -> String {
    let mut line = finding.kind.to_string();
    for name in finding.components() {
        line += &format!(" {name}");
    }
    if let Some(change) = finding.change() {
        line += &format!(" {:+}s", change.measure.delta.as_seconds());
    }
    for name in finding.victims() {
        line += &format!(", held up {name}");
    }
    line
}
