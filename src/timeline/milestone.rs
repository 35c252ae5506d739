//! A sighting, with what the catalogue and the rest of its run say about it.

use std::sync::Arc;
use std::time::Duration;

use crate::catalogue::{Assignment, Trust};
use crate::model::{Identity, Interval, Kind, Micros, Outcome, Place, Sighting, Text, Tolerance};

/// Something that a source shows for the first time.
#[derive(Clone, Debug)]
pub struct Milestone {
    pub(crate) seen: Arc<Sighting>,
    /// In the names of the runs that it is compared with.
    pub(crate) identity: Identity,
    /// Its name in those runs, if that differs.
    pub(crate) alias: Option<Text>,
    pub(crate) assigned: Assignment,
    /// When it was at work, as far as that is stated. Empty for an instant.
    pub(crate) stated: Vec<Interval>,
    /// What it had to wait for, in the order in which they ended.
    pub(crate) awaits: Vec<Awaited>,
    pub(crate) is_frame: bool,
    /// It came after the bootstrap had ended.
    pub(crate) is_late: bool,
    /// It lies in a test namespace that no other run has.
    pub(crate) is_short_lived: bool,
}

/// A dependency that was met: when it ended, and whose it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Awaited {
    pub end: Micros,
    pub component: Text,
}

impl Milestone {
    pub(super) fn new(seen: Arc<Sighting>, assigned: Assignment) -> Self {
        let identity = seen.identity();
        Self {
            seen,
            alias: None,
            is_short_lived: false,
            identity,
            assigned,
            stated: Vec::new(),
            awaits: Vec::new(),
            is_frame: false,
            is_late: false,
        }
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
        self.owner()
    }

    /// When it began, from the run's first record.
    pub fn at(&self) -> Duration {
        self.seen.at.to_duration()
    }

    /// When it was done or ready, if its source says.
    pub fn end(&self) -> Option<Duration> {
        self.seen.end.or(self.seen.turns.last().map(|turn| turn.to)).map(Micros::to_duration)
    }

    pub(crate) fn owner(&self) -> &Text {
        &self.assigned.component
    }

    pub(crate) fn trust(&self) -> Trust {
        if self.is_late || self.is_short_lived { Trust::Info } else { self.assigned.trust }
    }

    pub(crate) fn is_judged(&self) -> bool {
        self.trust() > Trust::Info
    }

    /// Whether it adds to its component's time, as an instant or by a stated span.
    pub(crate) fn tells_time(&self) -> bool {
        self.is_timed() || !(self.stated.is_empty() || self.is_late)
    }

    /// How long it was at work, if its source says.
    pub(crate) fn length(&self) -> Option<Micros> {
        let stated = self.stated.iter().map(|span| span.length()).reduce(|sum, next| sum + next);
        self.seen.took.or(stated).or(self.seen.end.map(|end| end - self.seen.at))
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.trust() == Trust::Timed
    }

    /// When its own work began, which is after any wait for its dependencies.
    pub(crate) fn start(&self) -> Micros {
        self.stated.first().map_or(self.seen.at, |span| span.from)
    }

    /// From when others could use it: when its first pod was ready, or else when it ended.
    pub(crate) fn first_use(&self) -> Option<Micros> {
        self.seen.workload.as_ref().and_then(|workload| workload.serving).or(self.seen.end)
    }

    /// Notes that it waited for `other`, which only a comparison of two runs has shown.
    pub(crate) fn wait_for(&mut self, other: &Self) {
        let (Some(end), [span]) = (other.seen.end, &mut self.stated[..]) else { return };
        span.from = span.from.max(end.min(span.to));
        self.awaits.push(Awaited { end, component: other.owner().clone() });
        self.awaits.sort();
    }

    /// Whether it has a stated start and end, and ended well.
    pub(crate) fn is_measured(&self) -> bool {
        !self.stated.is_empty() && self.seen.outcome == Outcome::Done
    }

    /// Makes it an instant, for comparing with a run that does not know its end.
    pub(crate) fn forget_end(&mut self) {
        self.stated.clear();
        if self.seen.end.is_some() || self.seen.outcome != Outcome::Done {
            let seen = Arc::make_mut(&mut self.seen);
            (seen.end, seen.outcome) = (None, Outcome::Done);
        }
    }

    /// This milestone as another run, whose clock is ahead by `lag`, is expected to have it.
    pub(crate) fn as_expected(&self, lag: Micros) -> Self {
        let seen = Sighting {
            tool: self.seen.tool.clone(),
            ..Sighting::new(
                self.seen.at + lag,
                self.seen.kind,
                self.seen.name.clone(),
                Place::default(),
            )
        };
        let seen = Sighting {
            transient: self.seen.transient,
            workload: self.seen.workload.clone(),
            ..seen
        };
        let assigned = Assignment { trust: Trust::Presence, ..self.assigned.clone() };
        Self {
            identity: self.identity.clone(),
            alias: self.alias.clone(),
            ..Self::new(seen.into(), assigned)
        }
    }

    /// Whether the configuration ignores it by its own name. It may also ignore its component.
    pub(crate) fn is_ignored(&self, tolerance: &Tolerance) -> bool {
        tolerance.ignores(&self.seen.name)
            || self.alias.as_ref().is_some_and(|alias| tolerance.ignores(alias))
    }

    /// Whether its source shows that it is ready or done, with or without the time.
    pub(crate) fn is_ready(&self) -> bool {
        self.is_measured() || self.seen.outcome == Outcome::Lost
    }

    /// Whether it was still at work, or still not ready, when its source ended.
    pub(crate) fn is_open(&self) -> bool {
        let outcome = self.seen.outcome;
        outcome == Outcome::Unfinished || (outcome.is_failure() && self.stated.is_empty())
    }

    pub(crate) fn is_unfinished(&self) -> bool {
        self.seen.outcome == Outcome::Unfinished && self.assigned.trust > Trust::Info
    }

    /// Whether nothing but its failure is known of it, so that it is no new work.
    pub(crate) fn is_bare_failure(&self) -> bool {
        self.seen.outcome == Outcome::Failed && self.length() == Some(Micros::ZERO)
    }

    pub(crate) fn is_fault(&self) -> bool {
        self.is_failure() || self.is_unfinished()
    }

    /// A failure counts after a silence too, and in any namespace. Only a rule can set it aside.
    pub(crate) fn is_failure(&self) -> bool {
        // Tasks and the server's own life are not compared, but their failure ends a run.
        let matters = self.assigned.trust > Trust::Info
            || self.seen.kind.is_detail()
            || self.seen.kind == Kind::ControlPlane;
        self.seen.outcome.is_failure() && matters
    }
}
