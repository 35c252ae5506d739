//! A sighting, with what the catalogue and the rest of its run say about it.

use std::sync::Arc;
use std::time::Duration;

use super::{Hidden, Role, Shape, Visibility, Wait};
use crate::base::{Interval, Micros, Text};
use crate::model::{End, Health, Identity, Kind, Sighting};
use crate::timeline::catalogue::Assignment;

/// Something that a source shows for the first time.
#[derive(Clone, Debug)]
pub struct Milestone {
    /// The facts, which never change after loading.
    pub(crate) seen: Arc<Sighting>,
    /// In the names of the runs that it is compared with.
    pub(crate) identity: Identity,
    /// Its name in those runs, if that differs.
    pub(crate) alias: Option<Text>,
    /// It alone has another name, so the difference is a finding and no translation.
    pub(crate) is_renamed: bool,
    pub(crate) assigned: Assignment,
    pub(crate) role: Role,
    pub(crate) shape: Shape,
    /// Nothing, if it is well, or if the catalogue or the configuration sets its trouble aside.
    pub(crate) fault: Option<Fault>,
    /// Its edges in the graph of waits, in the order in which they ended.
    pub(crate) waits: Vec<Wait>,
}

/// What keeps a milestone's run from being healthy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// It has failed, or it is an object that is not ready.
    Failure,
    /// Its source ends while it is at work.
    Unfinished,
}

impl Fault {
    /// A failure counts after a silence too, and in any namespace. Only a rule can set it aside.
    fn of(seen: &Sighting, given: Role) -> Option<Self> {
        if seen.health.trouble().is_some() {
            // Tasks and the server's own life are not compared, but their failure ends a run.
            let ends_run = seen.kind.is_detail() || seen.kind == Kind::ControlPlane;
            (given.is_judged() || ends_run).then_some(Self::Failure)
        } else {
            (given.is_judged() && seen.end.is_open()).then_some(Self::Unfinished)
        }
    }
}

impl Milestone {
    /// A milestone by itself. It gets its waits and its spans once it is part of a timeline.
    pub(crate) fn new(seen: Arc<Sighting>, assigned: Assignment) -> Self {
        Self {
            identity: seen.identity(),
            alias: None,
            is_renamed: false,
            role: assigned.role,
            shape: Shape::Instant,
            fault: Fault::of(&seen, assigned.role),
            waits: Vec::new(),
            seen,
            assigned,
        }
    }

    /// The same milestone with the state that it has in a comparison.
    pub(super) fn resolved(self, visibility: Visibility, is_after_bootstrap: bool) -> Self {
        let role = Role::resolve(self.assigned.role, visibility, is_after_bootstrap);
        let fault = if role == Role::Hidden(Hidden::Ignored) { None } else { self.fault };
        Self { role, fault, shape: self.shape.resolve(visibility), ..self }
    }

    /// Such as `openstack/keystone-api`.
    pub fn name(&self) -> &str {
        &self.seen.name
    }

    /// Such as `service`. Later releases may add kinds.
    pub fn kind(&self) -> String {
        self.seen.kind.to_string()
    }

    /// The name of its component.
    pub fn component(&self) -> &str {
        self.component_name()
    }

    /// When it began, from the run's first record.
    pub fn at(&self) -> Duration {
        self.seen.at.to_duration()
    }

    /// When it was done or ready, if its source says.
    pub fn end(&self) -> Option<Duration> {
        self.seen.end.time().or(self.seen.turns.last().map(|turn| turn.to)).map(Micros::to_duration)
    }

    pub(crate) fn component_name(&self) -> &Text {
        &self.assigned.component
    }

    /// Whether it adds to its component's time, as an instant or by a span.
    pub(crate) fn tells_time(&self) -> bool {
        self.role == Role::Timed || !(self.shape.is_instant() || self.role.is_hidden())
    }

    /// Its end, as far as the runs that it is compared with can show one.
    pub(crate) fn shown_end(&self) -> End {
        if self.shape == Shape::StartOnly { End::Unstated } else { self.seen.end }
    }

    /// How long it was at work, if its source says. Waiting for a declared dependency is no work.
    pub(crate) fn length(&self) -> Option<Micros> {
        let stated =
            self.shape.spans().iter().map(|span| span.length()).reduce(|sum, next| sum + next);
        self.seen.took.or(stated).or(self.shown_end().time().map(|end| end - self.seen.at))
    }

    /// When its own work began, which is after any wait for its dependencies.
    pub(crate) fn start(&self) -> Micros {
        self.shape.spans().first().map_or(self.seen.at, |span| span.from)
    }

    /// From when it existed until its own work began.
    pub(crate) fn waiting(&self) -> Interval {
        Interval::new(self.seen.at, self.start())
    }

    /// When its last span ended. An instant ends when it begins.
    pub(crate) fn finish(&self) -> Micros {
        self.shape.spans().last().map_or(self.seen.at, |span| span.to)
    }

    /// Whether it has a stated start and end, and ended well.
    pub(crate) fn is_measured(&self) -> bool {
        !self.shape.is_instant() && self.seen.health == Health::Ready && !self.seen.end.is_open()
    }

    /// Whether its source shows that it is ready or done, with or without the time.
    pub(crate) fn is_ready(&self) -> bool {
        let has_ended = match self.seen.end {
            End::At(_) | End::By(_) | End::Lost => true,
            End::Unstated => {
                self.seen.is_clockless || !self.seen.turns.is_empty() || !self.shape.is_instant()
            }
            End::Open(_) => false,
        };
        has_ended && self.seen.health == Health::Ready
    }

    /// Whether it was still at work, or had never been ready, when its source ended.
    pub(crate) fn is_open(&self) -> bool {
        let never_ready = self.seen.health.trouble().is_some() && self.shape.is_instant();
        self.shape != Shape::StartOnly && (self.seen.end.is_open() || never_ready)
    }

    /// Whether a failure of it would count.
    pub(crate) fn may_fail(&self) -> bool {
        self.assigned.role.is_judged() && self.role != Role::Hidden(Hidden::Ignored)
    }
}
