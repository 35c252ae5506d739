//! One object that has another name than in the baseline. This is reported as `renamed`.

use super::thing::run_the_same;
use crate::catalogue::is_generic;
use crate::model::{Kind, Sort, Text};
use crate::timeline::Milestone;

/// What a renamed object has kept. Two milestones are paired if no other has the same.
#[derive(PartialEq, Eq, Hash)]
pub struct Kept(Kind, Option<Text>, Text);

/// The ways in which an object may have been renamed, the surest first.
pub const WAYS: [fn(&Milestone) -> Option<Kept>; 3] =
    [in_other_namespace, with_other_number, in_same_component];

/// Whether nothing shows that two milestones are different programs.
pub fn may_be_same(usual: &Milestone, own: &Milestone) -> bool {
    run_the_same(usual, own) != Some(false) && !is_only_its_job(usual, own)
}

/// Whether a workload that runs for good is gone, and only a Job of its name is left.
pub fn is_only_its_job(usual: &Milestone, own: &Milestone) -> bool {
    let is_job = |own: &Milestone| Some(own.seen.workload.as_ref()?.sort? >= Sort::Job);
    (is_job(usual), is_job(own)) == (Some(false), Some(true))
}

fn kept(own: &Milestone, text: Text) -> Option<Kept> {
    own.is_judged().then(|| Kept(own.identity.kind, own.identity.tool.clone(), text))
}

fn in_other_namespace(own: &Milestone) -> Option<Kept> {
    let name = Some(&own.identity.name)
        .filter(|name| own.identity.namespace.is_some() && !is_generic(name))?;
    kept(own, name.clone())
}

/// Charts number their Jobs by the release's revision.
fn with_other_number(own: &Milestone) -> Option<Kept> {
    let stem =
        own.identity.name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('-')?;
    let namespace =
        own.identity.namespace.as_ref().filter(|_| own.identity.kind == Kind::Workload)?;
    kept(own, crate::model::in_namespace(namespace, stem))
}

/// A component has lost one Service and gained one.
fn in_same_component(own: &Milestone) -> Option<Kept> {
    kept(own, own.owner().clone()).filter(|_| own.identity.kind == Kind::Service)
}
