//! Whose each stretch of a run is.
//!
//! A measured span always counts. A deployer creates something and then waits for it, so the gap
//! after an instant is inferred to be that instant's, where no measured span covers it. A frame
//! gets what lies before and after all that it holds.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Milestone;
use super::component::{Basis, Edge, Point, Span};
use crate::base::{Cover, Interval, Micros, Text};
use crate::model::Run;
use crate::timeline::Role;

/// Helm creates a chart's CRDs this shortly before it begins the release.
const LEAD_IN: Micros = Micros::seconds(5);

/// A stretch of time, and the milestone that it belongs to.
type Claim<'a> = (&'a Milestone, Interval);

/// The spans that have ended. Also notes in each instant how much time was inferred for it.
pub fn closed<'a>(
    milestones: &'a [Milestone],
    points: &mut [Point],
) -> impl Iterator<Item = (&'a Milestone, Span)> + use<'a> {
    let instants = points.iter().filter(|point| point.edge == Edge::Instant);
    let mut measured: Vec<_> = stated(milestones, false).collect();
    measured.extend(lead_ins(&measured, instants.map(|point| &milestones[point.milestone])));
    // Time in which something waits for a dependency is accounted for, and so is not inferred to be anyone's.
    let waits = milestones.iter().filter(|waiter| waiter.has_waited()).map(Milestone::waiting);
    let waits = waits.filter(|wait| wait.length() > Micros::ZERO);

    let accounted: Cover = measured.iter().map(|(_, interval)| *interval).chain(waits).collect();
    let mut inferred = Vec::new();
    for index in 0..points.len() {
        let until = points.get(index + 1).unwrap_or(&points[index]).at;
        let point = &mut points[index];
        if point.edge == Edge::Instant {
            for piece in accounted.outside(Interval::new(point.at, until)) {
                point.inferred += piece.length();
                inferred.push((&milestones[point.milestone], piece));
            }
        }
    }
    let busy = cover(measured.iter().chain(&inferred));
    measured.extend(frame_margins(stated(milestones, true).collect(), &busy));

    let based = |basis| move |(milestone, interval)| (milestone, Span { interval, basis });
    (measured.into_iter().map(based(Basis::Measured)))
        .chain(inferred.into_iter().map(based(Basis::Inferred)))
}

fn stated(milestones: &[Milestone], is_frame: bool) -> impl Iterator<Item = Claim<'_>> {
    let chosen = milestones.iter().filter(move |milestone| {
        !milestone.role.is_hidden() && milestone.shape.is_frame() == is_frame
    });
    chosen.flat_map(|milestone| milestone.shape.spans().iter().map(move |span| (milestone, *span)))
}

fn cover<'c, 'a: 'c>(claims: impl IntoIterator<Item = &'c Claim<'a>>) -> Cover {
    claims.into_iter().map(|(_, interval)| *interval).collect()
}

fn uncovered<'a>(claims: impl Iterator<Item = Claim<'a>>, covered: &Cover) -> Vec<Claim<'a>> {
    let pieces = |(milestone, interval)| {
        covered.outside(interval).into_iter().map(move |piece| (milestone, piece))
    };
    claims.flat_map(pieces).collect()
}

/// From each instant that comes just before its component's first measured span, to that span.
fn lead_ins<'a>(
    measured: &[Claim<'a>],
    instants: impl Iterator<Item = &'a Milestone>,
) -> Vec<Claim<'a>> {
    let mut starts: FxHashMap<&Text, Micros> = FxHashMap::default();
    for (milestone, span) in measured.iter().filter(|(milestone, _)| milestone.role == Role::Timed)
    {
        let start = starts.entry(milestone.component_name()).or_insert(span.from);
        *start = span.from.min(*start);
    }
    let lead_in = |milestone: &'a Milestone| {
        let (at, start) = (milestone.seen.at, *starts.get(milestone.component_name())?);
        (start - LEAD_IN..start).contains(&at).then(|| (milestone, Interval::new(at, start)))
    };
    instants.filter_map(lead_in).collect()
}

/// The time in each frame before the first thing that it holds, and after the last.
fn frame_margins<'a>(mut frames: Vec<Claim<'a>>, busy: &Cover) -> Vec<Claim<'a>> {
    let (mut starts, mut ends): (BTreeSet<_>, BTreeSet<_>) =
        busy.parts().iter().map(|part| (part.from, part.to)).unzip();
    // A frame may hold another, so the inner ones come first.
    frames.sort_by_key(|(_, frame)| frame.length());
    let margins = frames.into_iter().flat_map(|(milestone, Interval { from, to })| {
        let first = starts.range(from..).next().map_or(to, |first| to.min(*first));
        let last = ends.range(..=to).next_back().map_or(from, |last| from.max(*last));
        starts.insert(from);
        ends.insert(to);
        [(milestone, Interval::new(from, first)), (milestone, Interval::new(last, to))]
    });
    uncovered(margins, busy)
}

/// What never ended lasts until its source does, and so does a last instant that nothing measures.
pub fn open<'a>(
    milestones: &'a [Milestone],
    points: &[Point],
    run: &'a Run,
) -> impl Iterator<Item = (&'a Milestone, Span)> + use<'a> {
    let never_ended =
        milestones.iter().filter(|milestone| milestone.role == Role::Timed && milestone.is_open());
    let is_measured = |name| {
        milestones.iter().any(|milestone| {
            milestone.component_name() == name
                && milestone.role == Role::Timed
                && !milestone.shape.is_instant()
        })
    };
    let last = points.last().filter(|point| point.edge == Edge::Instant);
    let last = last
        .map(|point| &milestones[point.milestone])
        .filter(|last| !is_measured(last.component_name()));
    never_ended.chain(last).map(|milestone| {
        let end = run.showing(milestone.seen.kind).map(|coverage| coverage.window.to).max();
        let interval = Interval::new(milestone.seen.extent().to, end.unwrap_or(run.end));
        (milestone, Span { interval, basis: Basis::Open })
    })
}
