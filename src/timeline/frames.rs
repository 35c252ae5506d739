//! Which measured steps only hold other components: a CI step, a role that deploys everything.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Milestone;
use crate::base::{Interval, Micros, Text};
use crate::model::Kind;
use crate::timeline::Role;

/// What deploys is in one layer, and what it deploys in another. All of the cluster is one.
type Layer<'a> = Option<(Kind, Option<&'a Text>)>;

fn layer(milestone: &Milestone) -> Layer<'_> {
    let kind = if milestone.seen.kind == Kind::Play { Kind::Role } else { milestone.seen.kind };
    (!kind.is_in_cluster()).then_some((kind, milestone.seen.tool.as_ref()))
}

/// Steps may seem to overlap by this much, because a deployer prints some of its lines late.
const LATE_LINES: Micros = Micros::SECOND;

/// The indices of the frames: those that their source calls so, and those that are seen to hold others.
pub fn find(milestones: &[Milestone]) -> FxHashSet<usize> {
    let timed =
        || milestones.iter().enumerate().filter(|(_, milestone)| milestone.role == Role::Timed);
    let mut layers: FxHashMap<Layer<'_>, Vec<(Interval, usize)>> = FxHashMap::default();
    for (index, milestone) in
        timed().filter(|(_, other)| layer(other).is_some() && !other.seen.is_frame)
    {
        let steps = layers.entry(layer(milestone)).or_default();
        steps.extend(milestone.shape.spans().iter().map(|span| (*span, index)));
    }
    // Each component's first milestone in each layer, and its first measured one.
    let mut begun = FxHashSet::default();
    let is_first = |other: &&Milestone| {
        let kind = layer(other).map(|(kind, _)| kind);
        begun.insert((other.component_name().clone(), kind, other.shape.is_instant()))
    };
    let firsts: Vec<_> = timed().map(|(_, milestone)| milestone).filter(is_first).collect();

    let mut frames: FxHashSet<_> =
        (0..milestones.len()).filter(|&index| milestones[index].seen.is_frame).collect();
    for mut steps in layers.into_values() {
        steps.sort_unstable();
        let mut reach = None;
        for (position, &(span, index)) in steps.iter().enumerate() {
            // Of steps that run side by side, nobody can say which holds what.
            let is_alone = reach.is_none_or(|reach| reach <= span.from + LATE_LINES)
                && steps
                    .get(position + 1)
                    .is_none_or(|(next, _)| span.to <= next.from + LATE_LINES);
            reach = reach.max(Some(span.to));
            if is_alone && holds_others(&milestones[index], span, &firsts) {
                frames.insert(index);
            }
        }
    }
    frames
}

/// Whether several components of another layer start in it, or one is measured wholly inside.
fn holds_others(step: &Milestone, span: Interval, firsts: &[&Milestone]) -> bool {
    let inside = firsts[firsts.partition_point(|other| other.seen.at < span.from)..].iter();
    let mut others = (inside.take_while(|other| other.seen.at < span.to)).filter(|other| {
        layer(other) != layer(step) && other.component_name() != step.component_name()
    });
    let first = others.clone().next();
    others.any(|other| {
        let is_held = !other.shape.is_instant() && span.holds(other.seen.extent());
        is_held || first.is_some_and(|first| first.component_name() != other.component_name())
    })
}
