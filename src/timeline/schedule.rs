//! Each component's time in a run. This is the one place where spans become durations.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::component::{Basis, Component, Edge, Point, Span};
use super::path::{self, Bypass, Leg};
use super::{Milestone, spans};
use crate::base::{Cover, Interval, Micros, Text};
use crate::model::Run;
use crate::timeline::Role;
use crate::timeline::catalogue::Grounds;

/// A deployer may begin its next step this long before it reports the end of the last.
const OVERLAP: Micros = Micros::millis(500);

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// In order of start.
    pub components: IndexMap<Text, Component, FxBuildHasher>,
    pub points: Vec<Point>,
    /// The critical path, first to last.
    pub path: Vec<Leg>,
    pub bypasses: Vec<Bypass>,
    /// Whether measured spans of different components really overlap.
    pub overlaps: bool,
}

impl Schedule {
    pub fn of(milestones: &[Milestone], run: &Run) -> Self {
        let mut points = points(milestones);
        let mut spans: FxHashMap<&Text, Vec<Span>> = FxHashMap::default();
        let closed = spans::closed(milestones, &mut points);
        for (milestone, span) in closed.chain(spans::open(milestones, &points, run)) {
            spans.entry(milestone.component_name()).or_default().push(span);
        }
        let mut members: IndexMap<&Text, Vec<&Milestone>, FxBuildHasher> = IndexMap::default();
        for milestone in milestones {
            members.entry(milestone.component_name()).or_default().push(milestone);
        }
        let mut components = IndexMap::with_capacity_and_hasher(members.len(), FxBuildHasher);
        for (name, members) in members {
            components
                .insert(name.clone(), component(&members, spans.remove(name).unwrap_or_default()));
        }
        components.sort_by_key(|_, component| component.start);
        let (path, bypasses) = path::trace(&mut components, milestones, run.resolution());
        Self {
            components,
            points,
            path,
            bypasses,
            overlaps: overlaps(milestones, run.resolution()),
        }
    }

    /// The components on the critical path, each once.
    pub fn critical(&self) -> indexmap::IndexSet<&Text> {
        self.path.iter().map(|leg| &leg.component).collect()
    }

    /// The components that have a judged milestone.
    pub fn judged(&self) -> impl Iterator<Item = &Component> + Clone {
        self.components.values().filter(|component| component.role.is_judged())
    }

    /// The component whose last instant nothing follows, or that was still at work.
    pub fn last_open(&self) -> Option<&Component> {
        let open = self.components.values().filter(|component| component.is_open());
        open.max_by_key(|component| component.extent.to)
    }
}

fn points(milestones: &[Milestone]) -> Vec<Point> {
    let mut points = Vec::new();
    for (index, milestone) in
        milestones.iter().enumerate().filter(|(_, milestone)| milestone.role == Role::Timed)
    {
        let point = |at, edge| Point { at, edge, milestone: index, inferred: Micros::ZERO };
        if milestone.shape.is_instant() {
            points.push(point(milestone.seen.at, Edge::Instant));
        }
        for span in milestone.shape.spans() {
            points.extend([point(span.from, Edge::Start), point(span.to, Edge::End)]);
        }
    }
    points.sort_unstable();
    points
}

fn component(members: &[&Milestone], spans: Vec<Span>) -> Component {
    // A component starts with the milestone that has the highest role: a first use may be another's doing.
    let first = members.iter().rev().max_by_key(|milestone| milestone.role);
    let first = first.expect("a component has a milestone");
    let counted = members.iter().filter(|milestone| milestone.tells_time());

    let extent = counted
        .map(|milestone| Interval::new(milestone.start(), milestone.finish()))
        .reduce(Interval::hull);

    let of = |basis| {
        spans.iter().filter(|span| span.basis == basis).map(|span| span.interval).collect::<Cover>()
    };
    let mut merged = Vec::with_capacity(1);
    for basis in [Basis::Measured, Basis::Inferred, Basis::Open] {
        merged.extend(of(basis).parts().iter().map(|&interval| Span { interval, basis }));
    }
    merged.sort_by_key(|span| (span.basis == Basis::Open, span.interval));
    let closed = merged.iter().filter(|span| span.basis != Basis::Open);
    let mut component = Component {
        name: first.component_name().clone(),
        start: extent.map_or(first.seen.at, |extent| extent.from),
        role: first.role,
        is_guessed: matches!(first.assigned.grounds, Grounds::Guess(_)),
        basis: None,
        is_lost: false,
        is_untouched: first.seen.is_untouched()
            && members.iter().all(|member| member.seen.is_untouched() || member.role.is_hidden()),
        work: closed.map(|span| span.interval).collect(),
        spans: merged,
        idle: Cover::default(),
        waiting: Cover::default(),

        extent: extent.unwrap_or(Interval::at(first.seen.at)),
        slack: None,
    };
    let waits = members.iter().map(|milestone| milestone.waiting());
    let waits = waits.filter(|wait| wait.length() > Micros::ZERO);
    component.waiting = waits.flat_map(|wait| component.work.outside(wait)).collect();
    component.is_lost = component.work.length() == Micros::ZERO
        && members
            .iter()
            .any(|milestone| !milestone.role.is_hidden() && milestone.shown_end().is_lost());
    component.basis = extent.map(|_| match component.spans.last() {
        Some(last) if last.basis == Basis::Open => Basis::Open,
        _ if component.is_inferred() => Basis::Inferred,
        _ => Basis::Measured,
    });
    component
}

/// Asked of the kind that measures most of the run, since a role and its release always overlap.
fn overlaps(milestones: &[Milestone], resolution: Micros) -> bool {
    let mut spans: IndexMap<_, FxHashMap<&Text, Vec<Interval>>> = IndexMap::new();
    for milestone in milestones.iter().filter(|milestone| {
        milestone.role == Role::Timed
            && !milestone.shape.is_frame()
            && !milestone.shape.is_instant()
    }) {
        let of_kind = spans.entry((milestone.seen.kind, &milestone.seen.tool)).or_default();
        let spans = of_kind.entry(milestone.component_name()).or_default();
        spans.extend(milestone.shape.spans().iter().copied().chain([milestone.waiting()]));
    }
    let widest = spans
        .into_values()
        .max_by_key(|kind| kind.values().flatten().copied().collect::<Cover>().length());
    let own_covers = widest.into_iter().flat_map(|kind| kind.into_values()).map(Cover::from_iter);
    let mut parts: Vec<_> = own_covers.flat_map(|cover| cover.parts().to_vec()).collect();
    parts.sort_unstable();
    let mut reach = Micros::ZERO;
    parts.iter().any(|part| {
        let shared = reach.min(part.to) - part.from;
        reach = reach.max(part.to);
        shared > OVERLAP + resolution
    })
}
