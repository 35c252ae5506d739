//! The namespaces that a test suite makes for a moment. Only the failures in them count.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::base::{Micros, Text, generated, some_of};
use crate::model::{Code, Warning};
use crate::timeline::catalogue::Grounds;
use crate::timeline::{Hidden, Milestone, Timeline, Visibility};

/// A namespace that holds one in this many of a run's milestones is part of the stack, whatever its name.
const PART_OF_STACK: usize = 3;

/// Hides what lies in the short-lived namespaces of each run, and returns a warning for each such run.
pub fn hide(runs: &mut [&mut Timeline]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if runs.len() < 2 {
        return warnings;
    }
    let mut holders: FxHashMap<Text, usize> = FxHashMap::default();
    for namespace in runs.iter().flat_map(|run| namespaces_with_ids(run).into_keys()) {
        *holders.entry(namespace.clone()).or_default() += 1;
    }
    for run in runs {
        let judged = run.judged_milestones().count();
        let mut namespaces = namespaces_with_ids(run);
        namespaces
            .retain(|&name, members| holders[name] == 1 && is_of_a_test(name, members, judged));
        if namespaces.is_empty() {
            continue;
        }
        let visibility = |milestone: &Milestone| match &milestone.identity.namespace {
            Some(name) if namespaces.contains_key(name) => Visibility::Hidden(Hidden::ShortLived),
            _ => Visibility::Whole,
        };
        let visibilities: Vec<_> = run.milestones().map(visibility).collect();
        let message = format!(
            "only this run has the namespace {}, which looks temporary; failures in it count, but nothing in it is \
             reported as missing or slower",
            some_of(&Vec::from_iter(namespaces.into_keys().cloned()), 3)
        );
        warnings.push(Warning::new(Code::ShortLived, message).about(run.label()));
        **run = run.clone().narrowed(&visibilities, Some(Micros::ZERO));
    }
    warnings
}

fn namespaces_with_ids(run: &Timeline) -> IndexMap<&Text, Vec<&Milestone>> {
    let mut found: IndexMap<_, Vec<_>> = IndexMap::new();
    for milestone in run.milestones() {
        if let Some(namespace) = &milestone.identity.namespace {
            found.entry(namespace).or_default().push(milestone);
        }
    }
    found.retain(|namespace, _| generated::has_id(namespace));
    found
}

/// A namespace that is named after a pull request, or holds a release or known software, is part of the stack
/// and is missed when a run lacks it.
fn is_of_a_test(namespace: &str, members: &[&Milestone], judged: usize) -> bool {
    let is_deployed = |member: &&Milestone| {
        member.seen.owner.is_some() || !matches!(member.assigned.grounds, Grounds::Guess(_))
    };
    !generated::is_for_review(namespace)
        && members.len() * PART_OF_STACK < judged
        && !members.iter().any(is_deployed)
}
