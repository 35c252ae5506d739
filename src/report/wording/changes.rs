//! What changed between runs, in words.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::fold;
use crate::base::{clipped, counted, some_of};
use crate::model::{
    ADDED_TO_PODS, Aspect, CHECKSUM, Difference, Finding, SpecChange, field_of_claim,
};
use crate::report::Diff;

pub const TITLE: &str = "Changed";
/// How many lines a report has, unless it is asked for all.
pub const LINES: usize = 12;
/// A digest or a commit is known by its beginning.
const VERSION_CHARS: usize = 24;

/// How many of its changes a finding shows. The others stand under the title.
pub const BESIDE_FINDING: usize = 3;

/// What a finding shows of its changes.
pub fn of_finding(finding: &Finding) -> IndexSet<String> {
    let mut all: IndexSet<_> = finding.changed.iter().map(words).collect();
    all.truncate(if finding.is_proven() { BESIDE_FINDING } else { 0 });
    all
}

/// The changes that no finding shows.
pub fn untold(diff: &Diff) -> Vec<SpecChange> {
    let mut told = HashSet::new();
    for finding in fold::folded(diff.findings()) {
        let Some(subject) = super::words::subjects(&finding).first() else { continue };
        for words in of_finding(&finding) {
            told.insert((subject.clone(), words));
        }
    }
    let is_told = |change: &&SpecChange| {
        told.contains(&(change.component.clone(), words(&change.difference)))
    };
    diff.changes.iter().filter(|change| !is_told(change)).cloned().collect()
}

/// One line for each difference, however many objects have it: whose it is, and what it is.
pub fn lines(changes: &[SpecChange], most: usize) -> Vec<(String, String)> {
    let mut owners: IndexMap<String, IndexSet<&str>> = IndexMap::new();
    for change in changes.iter().filter(|change| !change.is_routine) {
        owners.entry(words(&change.difference)).or_default().insert(&change.component);
    }
    let names = |owners: IndexSet<&str>| some_of(&Vec::from_iter(owners), 2);
    let hidden = owners.len().saturating_sub(most);
    let mut lines: Vec<_> =
        owners.into_iter().take(most).map(|(words, owners)| (names(owners), words)).collect();
    if hidden > 0 {
        lines.push(("others".into(), format!("{}: see --verbose", counted(hidden, "more change"))));
    }
    let routine = changes.iter().filter(|change| change.is_routine);
    let aspects: IndexSet<_> =
        routine.clone().map(|change| change.difference.what.to_string()).collect();
    if !aspects.is_empty() {
        let words = format!("another {}, as in every run", Vec::from_iter(aspects).join(" and "));
        lines.push((names(routine.map(|change| &*change.component).collect()), words));
    }
    lines
}

/// The same as sentences, for a format that has no sections.
pub fn sentences(changes: &[SpecChange]) -> impl Iterator<Item = String> {
    lines(changes, LINES).into_iter().map(|(whose, what)| format!("changed in {whose}: {what}"))
}

/// The same as [`words`] with no more of a field's path than tells it apart, for the verdict.
pub fn brief(difference: &Difference) -> String {
    let mut short = difference.clone();
    if let (Aspect::Field, Some(path)) = (difference.what, &difference.of) {
        let path = path.split_once(' ').map_or(&**path, |(_, path)| path);
        short.of = Some(field_of_claim(path).unwrap_or(path).into());
    }
    match (&short.from, &short.to, &short.of) {
        (None, None, Some(name)) if !name.starts_with(CHECKSUM) => name.to_string(),
        _ => words(&short),
    }
}

/// `image nova 2025.1 → 2025.2`, `cpu limit 500m → 100m` or `new env LOG_LEVEL`.
pub fn words(Difference { what, of, from, to }: &Difference) -> String {
    let subject = match (what, of) {
        (Aspect::Node, Some(property)) => format!("node {property} "),
        (Aspect::Field, Some(path)) if &**path == ADDED_TO_PODS => {
            "containers added to its pods: ".into()
        }
        (Aspect::Field, Some(path)) if path.starts_with(CHECKSUM) => {
            format!("its configuration ({})", path.trim_start_matches("annotations."))
        }
        (Aspect::Field | Aspect::Tool, Some(name)) => format!("{name} "),
        (Aspect::Config, Some(key)) => format!("ConfigMap entry {key} "),
        (Aspect::Resources, _) => String::new(),
        _ => format!("{what} "),
    };
    let (from, to) = match (from, to) {
        (Some(from), Some(to)) => (from, to),
        (None, None) => return subject.trim_end().into(),
        (None, Some(to)) => return format!("new {subject}{}", clipped(to, 160)),
        (Some(from), None) => return format!("no more {subject}{}", clipped(from, 160)),
    };
    // What both begin with is said once: the image's path, the chart's name or the resource.
    let cut = match what {
        Aspect::Image => from.rfind(':').filter(|at| !from[*at..].contains('/')),
        Aspect::Chart => from.match_indices('-').map(|(at, _)| at).find(|at| {
            from[at + 1..].trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
        }),
        Aspect::Resources if !from.contains(',') && !to.contains(',') => from.rfind(' '),
        _ => None,
    };
    match cut.filter(|&at| to.starts_with(&from[..=at])) {
        Some(at) => {
            let name = from[..at].rsplit('/').next().unwrap_or_default();
            let [from, to] = [from, to].map(|value| &value[at + 1..]);
            let [short_from, short_to] = [from, to].map(|version| clipped(version, VERSION_CHARS));
            if short_from == short_to {
                format!("{subject}{name} {from} → {to}")
            } else {
                format!("{subject}{name} {short_from} → {short_to}")
            }
        }
        None if *what == Aspect::Revision && !from.contains('@') => {
            format!("{subject}{} → {}", clipped(from, VERSION_CHARS), clipped(to, VERSION_CHARS))
        }
        None => format!("{subject}{} → {}", clipped(from, 160), clipped(to, 160)),
    }
}
