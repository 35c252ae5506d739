//! Each component's time in a run. This is the one place where spans become durations.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use schemars::JsonSchema;
use serde::Serialize;

use super::path::{self, Leg};
use super::{Milestone, spans};
use crate::catalogue::{Grounds, Trust};
use crate::model::{Cover, Interval, Micros, Run, Text};

/// Spans from whole-second stamps can seem to overlap by a second.
const OVERLAP: Micros = Micros::millis(1500);

/// What a time rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// A source states its start and its end.
    Measured,
    /// It is the gap until the next milestone.
    Inferred,
    /// The log ends first, so it is a lower bound.
    Open,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub interval: Interval,
    pub basis: Basis,
}

/// The ways to say how long a component took. Two runs are compared by one that both allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gauge {
    /// Its duration and its wait.
    Whole,
    /// The same up to its last milestone, for a component whose end is unknown.
    SoFar,
    /// From its first milestone to its last, for a parallel run in which a gap may be anyone's.
    Extent,
}

impl Gauge {
    pub const ALL: [Self; 3] = [Self::Whole, Self::SoFar, Self::Extent];
}

/// One piece of software in one run.
#[derive(Clone, Debug)]
pub struct Component {
    pub(crate) name: Text,
    pub(crate) start: Micros,
    /// That of its most trusted milestone.
    pub(crate) trust: Trust,
    pub(crate) is_guessed: bool,
    /// Nothing, if none of its milestones tells a time.
    pub(crate) basis: Option<Basis>,
    /// In order of time, with an open one last.
    pub(crate) spans: Vec<Span>,
    /// The union of its spans, without an open one.
    pub(crate) work: Cover,
    /// Its wait: the idle time before each stretch of its work.
    pub(crate) idle: Cover,
    /// From its first timed milestone to its last.
    pub(crate) extent: Interval,
    /// The most that it could grow without delaying the run. Nothing on the critical path.
    pub(crate) slack: Option<Micros>,
}

impl Component {
    /// Such as `keystone`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// When it began, from the run's first record.
    pub fn start(&self) -> Duration {
        self.start.to_duration()
    }

    /// How long it was at work, if the log shows its end.
    pub fn duration(&self) -> Option<Duration> {
        self.length().map(Micros::to_duration)
    }

    pub(crate) fn length(&self) -> Option<Micros> {
        self.basis.filter(|basis| *basis != Basis::Open).map(|_| self.work.length())
    }

    pub(crate) fn end(&self) -> Option<Micros> {
        self.length().map(|_| self.work.parts().last().map_or(self.extent.to, |last| last.to))
    }

    /// Its duration, or for an open component the least that this can be.
    pub(crate) fn at_least(&self) -> Micros {
        self.spans.iter().map(|span| span.interval).collect::<Cover>().length()
    }

    pub(crate) fn time(&self, gauge: Gauge) -> Option<Micros> {
        self.basis?;
        Some(match gauge {
            Gauge::Whole => self.length()? + self.idle.length(),
            Gauge::SoFar => self.work.before(self.extent.to) + self.idle.length(),
            Gauge::Extent => self.extent.length(),
        })
    }

    /// Whether most of its time so far is only inferred.
    pub(crate) fn is_inferred(&self) -> bool {
        let of = |basis| {
            self.spans
                .iter()
                .filter(move |span| span.basis == basis)
                .map(|span| span.interval.length())
        };
        of(Basis::Measured).next().is_none()
            || of(Basis::Inferred).sum::<Micros>() > of(Basis::Measured).sum()
    }
}

/// A timed instant: a milestone, or where a span of one begins or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub at: Micros,
    /// Coarse stamps make ties. What ended then is taken to have let the others begin.
    pub edge: Edge,
    /// Its index among the run's milestones.
    pub milestone: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edge {
    End,
    Instant,
    Start,
}

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// In order of start.
    pub components: IndexMap<Text, Arc<Component>, FxBuildHasher>,
    pub points: Vec<Point>,
    /// The critical path, first to last.
    pub path: Vec<Leg>,
    /// Whether measured spans of different components really overlap.
    pub overlaps: bool,
}

impl Schedule {
    pub fn of(milestones: &[Milestone], run: &Run) -> Self {
        let points = points(milestones);
        let mut spans: FxHashMap<&Text, Vec<Span>> = FxHashMap::default();
        for (milestone, span) in
            spans::closed(milestones, &points).chain(spans::open(milestones, &points, run))
        {
            spans.entry(milestone.owner()).or_default().push(span);
        }
        let mut by_component: IndexMap<&Text, Vec<&Milestone>, FxBuildHasher> = IndexMap::default();
        milestones.iter().for_each(|m| by_component.entry(m.owner()).or_default().push(m));
        let mut components: IndexMap<_, _, _> = (by_component.into_iter())
            .map(|(name, own)| {
                (name.clone(), component(&own, spans.remove(name).unwrap_or_default()))
            })
            .collect();
        components.sort_by_key(|_, component: &Component| component.start);
        let path = path::trace(&mut components, milestones);
        let components = components.into_iter().map(|(name, own)| (name, Arc::new(own))).collect();
        Self { components, points, path, overlaps: overlaps(milestones) }
    }

    /// The components on the critical path, each once.
    pub fn critical(&self) -> indexmap::IndexSet<&Text> {
        self.path.iter().map(|leg| &leg.component).collect()
    }

    /// The components that have a judged milestone.
    pub fn judged(&self) -> impl Iterator<Item = &Arc<Component>> {
        self.components.values().filter(|component| component.trust > Trust::Info)
    }

    pub fn is_open(&self, name: &Text) -> bool {
        self.components.get(name).is_some_and(|component| component.basis == Some(Basis::Open))
    }

    /// The component whose last instant nothing follows, or that was still at work.
    pub fn last_open(&self) -> Option<&Component> {
        let open =
            self.components.values().filter(|component| component.basis == Some(Basis::Open));
        open.max_by_key(|component| component.extent.to).map(|component| &**component)
    }
}

fn points(milestones: &[Milestone]) -> Vec<Point> {
    let mut points = Vec::new();
    for (milestone, own) in milestones.iter().enumerate().filter(|(_, own)| own.is_timed()) {
        let point = |at, edge| Point { at, edge, milestone };
        points.extend(own.stated.is_empty().then(|| point(own.seen.at, Edge::Instant)));
        points.extend(
            own.stated
                .iter()
                .flat_map(|span| [point(span.from, Edge::Start), point(span.to, Edge::End)]),
        );
    }
    points.sort_unstable();
    points
}

fn component(own: &[&Milestone], spans: Vec<Span>) -> Component {
    // A component starts with its most trusted milestone: a first use may be another's doing.
    let first = own.iter().rev().max_by_key(|m| m.trust()).expect("a component has a milestone");
    let counted = own.iter().filter(|m| m.tells_time());
    let extent_of = |m: &&Milestone| {
        Interval::new(m.start(), m.stated.last().map_or(m.seen.at, |span| span.to))
    };
    let extent = counted.map(extent_of).reduce(Interval::hull);

    let of = |basis| {
        spans.iter().filter(|span| span.basis == basis).map(|span| span.interval).collect::<Cover>()
    };
    let mut merged: Vec<_> = [Basis::Measured, Basis::Inferred, Basis::Open]
        .into_iter()
        .flat_map(|basis| {
            of(basis).parts().iter().map(|&interval| Span { interval, basis }).collect::<Vec<_>>()
        })
        .collect();
    merged.sort_by_key(|span| (span.basis == Basis::Open, span.interval));
    let mut component = Component {
        name: first.owner().clone(),
        start: extent.map_or(first.seen.at, |extent| extent.from),
        trust: first.trust(),
        is_guessed: matches!(first.assigned.grounds, Grounds::Guess(_)),
        basis: None,
        work: merged
            .iter()
            .filter(|span| span.basis != Basis::Open)
            .map(|span| span.interval)
            .collect(),
        spans: merged,
        idle: Cover::default(),
        extent: extent.unwrap_or(Interval::at(first.seen.at)),
        slack: None,
    };
    component.basis = extent.map(|_| match component.spans.last() {
        Some(last) if last.basis == Basis::Open => Basis::Open,
        _ if component.is_inferred() => Basis::Inferred,
        _ => Basis::Measured,
    });
    component
}

/// Asked of the kind that measures most of the run, since a role and its release always overlap.
fn overlaps(milestones: &[Milestone]) -> bool {
    let mut spans: IndexMap<_, FxHashMap<&Text, Vec<Interval>>> = IndexMap::new();
    for milestone in
        milestones.iter().filter(|m| m.is_timed() && !m.is_frame && !m.stated.is_empty())
    {
        let of_kind = spans.entry((milestone.seen.kind, &milestone.seen.tool)).or_default();
        of_kind.entry(milestone.owner()).or_default().extend(&milestone.stated);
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
        shared > OVERLAP
    })
}
