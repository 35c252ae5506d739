//! The ways in which one object may have another name than in the baseline. This is reported as `renamed`.

use super::thing::{Thing, run_the_same};
use crate::base::Text;
use crate::model::{Kind, Sort, in_namespace};
use crate::timeline::Milestone;
use crate::timeline::catalogue::is_generic;

/// Each gives what a renamed object has kept, the surest first. Two things are paired if no other has
/// kept the same.
pub const WAYS: [fn(&Thing<'_>) -> Option<Text>; 3] =
    [in_other_namespace, with_other_number, in_same_component];

/// Whether nothing shows that two milestones are different programs.
pub fn may_be_same(usual: &Milestone, other: &Milestone) -> bool {
    run_the_same(usual, other) != Some(false) && !is_only_its_job(usual, other)
}

/// Whether a workload that runs for good is gone, and only a Job of its name is left.
pub fn is_only_its_job(usual: &Milestone, other: &Milestone) -> bool {
    let is_job = |milestone: &Milestone| Some(milestone.seen.sort()? >= Sort::Job);
    (is_job(usual), is_job(other)) == (Some(false), Some(true))
}

fn in_other_namespace(Thing { identity, .. }: &Thing<'_>) -> Option<Text> {
    (identity.namespace.is_some() && !is_generic(&identity.name)).then(|| identity.name.clone())
}

/// Charts number their Jobs by the release's revision.
fn with_other_number(Thing { identity, .. }: &Thing<'_>) -> Option<Text> {
    let stem = identity.name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('-')?;
    let namespace = identity.namespace.as_ref().filter(|_| identity.kind == Kind::Workload)?;
    Some(in_namespace(namespace, stem))
}

/// A component has lost one Service and gained one.
fn in_same_component(thing: &Thing<'_>) -> Option<Text> {
    (thing.identity.kind == Kind::Service).then(|| thing.milestone.component_name().clone())
}
