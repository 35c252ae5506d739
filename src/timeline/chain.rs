//! The rule that turns instants into durations.
//!
//! A deployer creates something and then waits for it, so each gap between timed milestones is
//! charged to the component of the earlier one.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::sighting::Sighting;
use crate::text::Text;
use crate::time::{Interval, Micros};

/// A timed instant: a milestone, or the end of one that has an end.
#[derive(Clone, Copy)]
pub struct Point<'a, T> {
    pub at: Micros,
    pub seen: &'a Sighting,
    pub component: &'a Text,
    pub is_end: bool,
    /// Whatever the caller knows about the milestone.
    pub tag: T,
}

impl<T> Point<'_, T> {
    pub fn name(&self) -> Text {
        if self.is_end {
            format!("{} (done)", self.seen.name).into()
        } else {
            self.seen.name.clone()
        }
    }
}

/// A run's timed instants, in order.
pub struct Chain<'a, T>(pub Vec<Point<'a, T>>);

/// What a chain charges to one component.
#[derive(Clone, Copy)]
pub struct Charge {
    pub total: Micros,
    /// The part of `total` that lies before its last point.
    pub within: Micros,
    /// From its first point to its last, whatever lies between them.
    pub span: Interval,
    pub end: Micros,
    /// The chain ends with it, so `total` is only the least that it took.
    pub is_open: bool,
}

pub type Charges<'a> = IndexMap<&'a Text, Charge, FxBuildHasher>;

impl<'a, T: Copy> Chain<'a, T> {
    pub fn new(milestones: impl Iterator<Item = (&'a Sighting, &'a Text, T)>) -> Self {
        let mut points = Vec::new();
        for (seen, component, tag) in milestones {
            let start = Point { at: seen.at, seen, component, is_end: false, tag };
            points.push(start);
            points.extend(seen.end.map(|at| Point { at: at.max(seen.at), is_end: true, ..start }));
        }
        points.sort_by_key(|point| point.at);
        Self(points)
    }

    pub fn filtered(&self, keep: impl Fn(&Point<'a, T>) -> bool) -> Self {
        Self(self.0.iter().copied().filter(keep).collect())
    }

    /// In order of start.
    pub fn charges(&self) -> Charges<'a> {
        let mut charges = Charges::default();
        for (index, point) in self.0.iter().enumerate() {
            let next = self.0.get(index + 1);
            let end = next.map_or(point.at, |next| next.at);
            let known = charges.get(point.component);
            let within = known.map_or(Micros::ZERO, |known| known.total);
            let span =
                Interval { from: known.map_or(point.at, |known| known.span.from), to: point.at };
            let is_open = next.is_none() && !point.is_end;
            let charge = Charge { total: within + (end - point.at), within, span, end, is_open };
            charges.insert(point.component, charge);
        }
        charges
    }

    /// Each gap, with the point that it follows.
    pub fn gaps(&self) -> impl Iterator<Item = (&Point<'a, T>, Interval)> {
        self.0.windows(2).map(|pair| (&pair[0], Interval { from: pair[0].at, to: pair[1].at }))
    }
}
