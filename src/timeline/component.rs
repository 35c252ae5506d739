//! One piece of software in one run, and the spans that make its time.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::{Cover, Interval, Micros, Text};
use crate::timeline::Role;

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

/// One piece of software in one run.
#[derive(Clone, Debug)]
pub struct Component {
    pub(crate) name: Text,
    pub(crate) start: Micros,
    /// The highest that any of its milestones has.
    pub(crate) role: Role,
    pub(crate) is_guessed: bool,
    /// Nothing, if none of its milestones tells a time.
    pub(crate) basis: Option<Basis>,
    /// Its workload's first readiness is unknown and it has no other time, so zero would mislead.
    pub(crate) is_lost: bool,
    /// It existed before the run, which did nothing to it.
    pub(crate) is_untouched: bool,
    /// In order of time, with an open one last.
    pub(crate) spans: Vec<Span>,
    /// The union of its spans, without an open one.
    pub(crate) work: Cover,
    /// The idle time before each stretch of its work.
    pub(crate) idle: Cover,
    /// When it existed but only waited for a dependency.
    pub(crate) waiting: Cover,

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

    /// The one duration that every report shows for it. Nothing, if its time is unknown.
    pub(crate) fn known_length(&self) -> Option<Micros> {
        if self.is_lost { None } else { self.length() }
    }

    /// When it worked or waited.
    pub(crate) fn at_work(&self) -> impl Iterator<Item = Interval> {
        self.spans.iter().map(|span| span.interval).chain(self.waiting.parts().iter().copied())
    }

    pub(crate) fn is_open(&self) -> bool {
        self.basis == Some(Basis::Open)
    }

    /// Whether most of its time so far is only inferred.
    pub(crate) fn is_inferred(&self) -> bool {
        let of = |basis| self.spans.iter().filter(move |span| span.basis == basis);
        let length = |basis| of(basis).map(|span| span.interval.length()).sum::<Micros>();
        of(Basis::Measured).next().is_none() || length(Basis::Inferred) > length(Basis::Measured)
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
    /// For an instant, how much of the gap until the next point is inferred to be its time.
    pub inferred: Micros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edge {
    End,
    Instant,
    Start,
}
