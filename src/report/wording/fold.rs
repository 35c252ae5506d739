//! Many findings of one kind become one entry, so that they do not bury the others.

use std::borrow::Cow;
use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::words;
use crate::base::Micros;
use crate::model::FindingKind::{Added, BeyondBaseline, Failed, Moved, OverBudget, Slower};
use crate::model::{Detail, Finding};

/// From this many, findings that differ only in their component are one entry.
const MANY: usize = 4;
/// Each failure and each slowdown has its own story, so this many of them keep their own entries.
const TOLD: usize = 6;

/// The findings with the gravest first, and with those of one kind folded where there are many.
pub fn folded<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Cow<'a, Finding>> {
    let mut sorted: Vec<_> = findings.into_iter().collect();
    // What is left behind only because it failed, such as the pod of a test, is no newcomer.
    let failures = sorted.iter().filter(|finding| finding.proves(&[Failed]));
    let failed: HashSet<_> = failures.flat_map(|finding| &finding.milestones).collect();
    sorted.retain(|finding| {
        finding.fails
            || !matches!(finding.kind, Added | BeyondBaseline)
            || !finding.milestones.iter().all(|name| failed.contains(name))
    });
    sorted.sort_by_key(|finding| finding.gravity());
    let mut groups: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for (position, finding) in sorted.into_iter().enumerate() {
        let stands_alone = words::is_stretch(finding) || finding.components.is_empty();
        let likeness = (finding.kind, finding.reason(), stands_alone.then_some(position));
        groups.entry(likeness).or_default().push(finding);
    }
    let mut entries = Vec::new();
    for mut group in groups.into_values() {
        let told = if group[0].proves(&[Failed, Slower, OverBudget, Moved]) { TOLD } else { 0 };
        let mut rest = Vec::new();
        if group.len() >= told + MANY {
            group.sort_by_key(|found| {
                -found.change().map_or(Micros::ZERO, |change| change.measure.delta.abs())
            });
            rest = group.split_off(told);
        }
        entries.extend(group.into_iter().map(Cow::Borrowed));
        entries.extend(merged(&rest).map(Cow::Owned));
    }
    entries
}

fn merged(all: &[&Finding]) -> Option<Finding> {
    let first = all.first()?;
    let components: IndexSet<_> = all.iter().flat_map(|found| &found.components).cloned().collect();
    Some(Finding {
        milestones: all.iter().flat_map(|found| &found.milestones).cloned().collect(),
        standing: first.standing.clone(),
        fails: first.fails,
        detail: Detail::Folded,
        ..Finding::new(first.kind, components.into_iter().collect(), None)
    })
}
