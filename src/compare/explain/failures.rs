//! Which failures only follow from another.
//!
//! A step follows what failed inside it, and an object follows what it is declared to need. Of the other
//! objects, the cause is guessed to be the one that is usually ready first. An object with an error of its
//! own, such as an image that does not exist, follows nothing.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::context::point_at;
use crate::base::{Micros, Text};
use crate::compare::decide::{Blame, Case, Findings};
use crate::model::{Finding, FindingKind, Health, Kind, Link, Symptom};
use crate::timeline::{Chains, Fault, Milestone};

/// The failed milestones of each component.
type Failed<'a> = IndexMap<&'a Text, Vec<&'a Milestone>>;

pub fn blame(case: &Case<'_>, findings: &mut Findings) {
    let key = |fault: &Milestone| (fault.component_name().clone(), fault.seen.name.clone());
    let by_name: FxHashMap<_, _> = case.faults.iter().map(|&fault| (key(fault), fault)).collect();
    findings.describe(|finding| {
        if finding.kind == FindingKind::Failed {
            let first = by_name[&(finding.components[0].clone(), finding.milestones[0].clone())];
            point_at(case, finding, first);
        }
    });

    // A failure that the configuration expects must not excuse one that it does not.
    let counts = |milestone: &Milestone| {
        by_name.contains_key(&key(milestone))
            && milestone.fault != Some(Fault::Unfinished)
            && !case.is_excused(milestone)
            && !case.tolerance.expects_failure(milestone.component_name())
    };
    let mut failed = Failed::new();
    for &failure in case.faults.iter().filter(|fault| counts(fault)) {
        failed.entry(failure.component_name()).or_default().push(failure);
    }
    if failed.len() < 2 {
        return;
    }
    let has_own_error = |name: &Text| {
        let mut states = failed.get(name).into_iter().flatten().map(|failure| &failure.seen.health);
        states
            .any(|health| health.symptom() == Some(Symptom::OwnError) || health.trouble().is_none())
    };
    let mut chains = Chains::declared(case.pair.candidate.milestones, |milestone| {
        milestone.seen.kind.has_namespace() && counts(milestone)
    });
    add_steps(&mut chains, &failed);
    add_guesses(&mut chains, case, &failed, has_own_error);

    findings.merge(|finding| {
        let name = finding.components.first()?;
        if finding.kind != FindingKind::Failed || has_own_error(name) {
            return None;
        }
        let failures = failed.get(name)?;
        let (cause, link) = chains.root_cause(name, has_own_error)?;
        let gravest = failures.iter().map(|failure| &failure.seen.health).max();
        let error =
            if link == Link::Declared { None } else { gravest.and_then(Health::message).cloned() };
        Some(Blame {
            cause: Finding::new(FindingKind::Failed, vec![cause.clone()], None),
            link,
            error,
        })
    });
}

/// A step or a task fails when something that runs inside it does. Everything runs inside the command of a watch.
fn add_steps<'a>(chains: &mut Chains<'a>, failed: &Failed<'a>) {
    let cause_of = |step: &Milestone| {
        let (outer, during) = (&step.seen, step.seen.at_work());
        let is_inside = |inner: &&&Milestone| {
            (inner.seen.kind != outer.kind || inner.seen.tool != outer.tool || outer.is_frame)
                && inner.component_name() != step.component_name()
                && (outer.is_ending_of_watch()
                    || (inner.seen.at_work().length() < during.length()
                        && (during.from..=during.to).contains(&inner.seen.at)))
        };
        failed.values().flatten().find(is_inside).map(|inner| inner.component_name())
    };
    for (name, failures) in failed {
        if failures.iter().all(|step| !step.seen.kind.is_in_cluster())
            && let Some(causes) =
                failures.iter().map(|step| cause_of(step)).collect::<Option<Vec<_>>>()
        {
            chains.add(name, causes[0], Link::Observed);
        }
    }
}

/// Objects that wait for nothing known are guessed to wait for the one of them that is usually ready first.
fn add_guesses<'a>(
    chains: &mut Chains<'a>,
    case: &Case<'_>,
    failed: &Failed<'a>,
    has_own_error: impl Fn(&Text) -> bool,
) {
    let mut usually_ready: FxHashMap<_, (Micros, bool)> = FxHashMap::default();
    for was in case.pair.baseline.milestones.iter().filter(|was| was.is_ready()) {
        if let (Some(time), Kind::Workload | Kind::Resource) =
            (was.seen.usable_from().or(was.seen.end.latest()), was.seen.kind)
        {
            usually_ready.insert(&was.identity, (time, was.seen.kind != Kind::Workload));
        }
    }
    let independent =
        failed.iter().filter(|(name, _)| !chains.is_waiting(name) || has_own_error(name));
    let ranked = independent.filter_map(|(name, failures)| {
        let ranks = failures.iter().filter_map(|failure| usually_ready.get(&failure.identity));
        Some((ranks.min()?, *name))
    });
    let ranked: Vec<_> = ranked.collect();
    let Some(&(earliest, first)) = ranked.iter().min() else { return };
    for (_, name) in ranked.into_iter().filter(|(rank, _)| *rank > earliest) {
        chains.add(name, first, Link::Guessed);
    }
}
