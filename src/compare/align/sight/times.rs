//! Whether a run shows how a milestone ended, and how long it took.

use rustc_hash::FxHashSet;

use super::{blindness, is_uncollected};
use crate::base::{Measure, Text};
use crate::compare::align::{Pair, Side};
use crate::compare::tolerance::Thresholds;
use crate::model::{Doubt, End, Kind, Rollout, Untimed};
use crate::timeline::{Component, Fault, Hidden, Milestone, Role, Shape};

/// Why the time of one of the candidate's components cannot be compared at all.
pub fn obstacle(pair: &Pair<'_>, component: &Component) -> Option<Untimed> {
    let name = &component.name;
    let broke_off = |milestone: &Milestone| {
        milestone.seen.health.has_failed()
            || (milestone.fault == Some(Fault::Unfinished) && !milestone.shape.is_instant())
    };
    let is_newly_unready = |(index, now): (usize, &Milestone)| {
        now.fault == Some(Fault::Failure)
            && pair.twin(index).is_none_or(|was| was.fault != now.fault)
    };
    if pair.milestones_of(name).any(broke_off) || pair.candidate.of(name).any(is_newly_unready) {
        Some(Untimed::BrokenOff)
    } else if pair.begun_earlier.contains(name) {
        Some(Untimed::NoStart)
    } else {
        component.basis.is_none().then_some(Untimed::NoTime)
    }
}

/// A server announces existing API groups again and again, so a log without its start shows old ones as
/// if they were new. Anything else marks where the `tail` really begins. The times before that are not
/// comparable. Returns the components that had begun by then.
pub fn begun_before_log<'a>(whole: &mut Side<'a>, tail: &mut Side<'a>) -> FxHashSet<&'a Text> {
    let mut begun = FxHashSet::default();
    for (index, milestone) in whole.milestones.iter().enumerate() {
        let kind = milestone.seen.kind;
        if milestone.role != Role::Timed || !tail.run.shows(kind) || tail.run.saw_start_of(kind) {
            continue;
        } else if whole.is_comparable[index] && kind != Kind::ApiGroup {
            break;
        }
        if let Some(twin) = whole.twins[index] {
            (whole.is_comparable[index], tail.is_comparable[twin]) = (false, false);
        }
        if !tail.run.has_start() || whole.twins[index].is_none() {
            begun.insert(milestone.component_name());
        }
    }
    begun
}

/// Whether the candidate does not show how a milestone ended, which `was` ready in the baseline.
pub fn hides_outcome(
    pair: &Pair<'_>,
    was: &Milestone,
    now: Option<&Milestone>,
    thresholds: Thresholds,
) -> bool {
    let (old, new) = (&pair.baseline, &pair.candidate);
    if was.role.is_hidden() && was.role != Role::Hidden(Hidden::Blind) {
        return false;
    } else if was.role.is_hidden() || was.shape == Shape::StartOnly {
        // A role or a release adds nothing where another source has measured its component.
        let shows_health = matches!(was.seen.kind, Kind::Workload | Kind::Resource);
        let is_measured = new.of(was.component_name()).any(|(_, other)| other.is_measured());
        return !now.is_some_and(Milestone::is_ready) && (shows_health || !is_measured);
    }
    match now {
        Some(now) => now.role.is_judged() && may_hide_a_slowdown(was, now, thresholds),
        None => is_uncollected(was, new) || blindness(was, old, new) == Some(Doubt::Expired),
    }
}

/// Whether the candidate's milestone may have been slower than the baseline's without showing it.
fn may_hide_a_slowdown(was: &Milestone, now: &Milestone, thresholds: Thresholds) -> bool {
    let Some(usual) = was.seen.end.time().map(|end| end - was.seen.at) else { return false };
    let is_slower = |took| thresholds.are_exceeded_by(Measure::new(usual, took));
    match (was.seen.rollout, now.seen.rollout, now.seen.end) {
        (_, Rollout::Untouched, _) => false,
        // The first rollout had ended by the time that the later one did.
        (Rollout::First, Rollout::Later(age), End::At(end) | End::By(end)) => {
            is_slower(age + end - now.seen.at)
        }
        (.., End::By(latest)) => is_slower(latest - now.seen.at),
        (.., End::Lost | End::Unstated) => {
            now.shape.is_instant() && now.seen.health.trouble().is_none()
        }
        (.., End::At(_) | End::Open(_)) => false,
    }
}
