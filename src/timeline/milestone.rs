//! A sighting, with what the catalogue and the rest of its run say about it.

use std::sync::Arc;
use std::time::Duration;

use super::Wait;
use crate::base::{Interval, Micros, Text};
use crate::model::{End, Health, Identity, Kind, Rollout, Sighting, Spell};
use crate::timeline::catalogue::{Assignment, Trust};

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
    pub(crate) visibility: Visibility,
    /// When it was at work, as far as that is stated. Empty for an instant.
    pub(crate) stated: Vec<Interval>,
    /// Its edges in the graph of waits, in the order in which they ended.
    pub(crate) waits: Vec<Wait>,
    pub(crate) is_frame: bool,
    /// It came after the bootstrap had ended.
    pub(crate) is_late: bool,
}

/// How much of a milestone takes part in a comparison. A failure counts unless it is `Ignored`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Whole,
    /// The other runs cannot show when it ended, so it counts as an instant.
    StartOnly,
    /// It is a first use, and the other runs show nothing better to compare.
    PresenceOnly,
    /// The other runs cannot show milestones of its kind.
    Blind,
    /// It lies in a test namespace that no other run has.
    ShortLived,
    /// The configuration ignores it by its own name.
    Ignored,
}

impl Milestone {
    pub(super) fn new(seen: Arc<Sighting>, assigned: Assignment) -> Self {
        Self {
            identity: seen.identity(),
            seen,
            alias: None,
            is_renamed: false,
            assigned,
            visibility: Visibility::Whole,
            stated: Vec::new(),
            waits: Vec::new(),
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
        self.seen.end.time().or(self.seen.turns.last().map(|turn| turn.to)).map(Micros::to_duration)
    }

    pub(crate) fn owner(&self) -> &Text {
        &self.assigned.component
    }

    /// Whether the runs that it is compared with can show it.
    pub(crate) fn is_shown(&self) -> bool {
        use Visibility::{PresenceOnly, StartOnly, Whole};
        matches!(self.visibility, Whole | StartOnly | PresenceOnly)
    }

    pub(crate) fn trust(&self) -> Trust {
        match self.visibility {
            _ if self.is_late || !self.is_shown() => Trust::Info,
            Visibility::PresenceOnly => Trust::Presence,
            _ => self.assigned.trust,
        }
    }

    pub(crate) fn is_judged(&self) -> bool {
        self.trust() > Trust::Info
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.trust() == Trust::Timed
    }

    /// Whether it adds to its component's time, as an instant or by a stated span.
    pub(crate) fn tells_time(&self) -> bool {
        self.is_timed() || !(self.stated.is_empty() || self.is_late)
    }

    /// Whether the time at which it began says something about the run. The second rollout of an object that
    /// the same run created may have come at any time afterwards.
    pub(crate) fn has_place(&self) -> bool {
        !matches!(self.seen.rollout, Rollout::Later(age) if age <= self.seen.at)
    }

    /// Its end, as far as the runs that it is compared with can show one.
    pub(crate) fn shown_end(&self) -> End {
        if self.visibility == Visibility::StartOnly { End::Unstated } else { self.seen.end }
    }

    /// How long it was at work, if its source says. Waiting for a declared dependency is no work.
    pub(crate) fn length(&self) -> Option<Micros> {
        let stated = self.stated.iter().map(|span| span.length()).reduce(|sum, next| sum + next);
        self.seen.took.or(stated).or(self.shown_end().time().map(|end| end - self.seen.at))
    }

    /// When its own work began, which is after any wait for its dependencies.
    pub(crate) fn start(&self) -> Micros {
        self.stated.first().map_or(self.seen.at, |span| span.from)
    }

    /// From when it existed until its own work began.
    pub(crate) fn waiting(&self) -> Interval {
        Interval::new(self.seen.at, self.start())
    }

    /// When its last span ended. An instant ends when it begins.
    pub(crate) fn finish(&self) -> Micros {
        self.stated.last().map_or(self.seen.at, |span| span.to)
    }

    /// From when others could use it: when its first pod was ready, or else when it ended.
    pub(crate) fn first_use(&self) -> Option<Micros> {
        let serving = self.seen.workload.as_ref().and_then(|workload| workload.serving);
        serving.or(self.seen.end.time())
    }

    /// The phases of its pods, if it is a workload whose source shows them.
    pub(crate) fn spells(&self) -> &[Spell] {
        self.seen.workload.as_ref().map_or(&[], |workload| &workload.spells)
    }

    /// Whether it has a stated start and end, and ended well.
    pub(crate) fn is_measured(&self) -> bool {
        !self.stated.is_empty() && self.seen.health == Health::Ready && !self.seen.end.is_open()
    }

    /// Whether its source shows that it is ready or done, with or without the time.
    pub(crate) fn is_ready(&self) -> bool {
        let has_ended = match self.seen.end {
            End::At(_) | End::By(_) | End::Lost => true,
            End::Unstated => {
                self.seen.is_clockless || !self.seen.turns.is_empty() || !self.stated.is_empty()
            }
            End::Open(_) => false,
        };
        has_ended && self.seen.health == Health::Ready
    }

    /// Whether it was still at work, or still not ready, when its source ended.
    pub(crate) fn is_open(&self) -> bool {
        let never_ready = self.seen.health.trouble().is_some() && self.stated.is_empty();
        self.visibility == Visibility::Whole && (self.seen.end.is_open() || never_ready)
    }

    pub(crate) fn is_unfinished(&self) -> bool {
        self.seen.end.is_open()
            && self.seen.health.trouble().is_none()
            && self.assigned.trust > Trust::Info
    }

    /// Whether nothing but its failure is known of it, so that it is no new work.
    pub(crate) fn is_bare_failure(&self) -> bool {
        self.seen.health.has_failed() && self.length() == Some(Micros::ZERO)
    }

    /// A failure counts after a silence too, and in any namespace. Only a rule can set it aside.
    pub(crate) fn is_failure(&self) -> bool {
        // Tasks and the server's own life are not compared, but their failure ends a run.
        let matters = self.assigned.trust > Trust::Info
            || self.seen.kind.is_detail()
            || self.seen.kind == Kind::ControlPlane;
        self.seen.health.trouble().is_some() && matters
    }

    /// Whether a failure of it would count.
    pub(crate) fn may_fail(&self) -> bool {
        self.assigned.trust > Trust::Info && self.visibility != Visibility::Ignored
    }

    pub(crate) fn is_fault(&self) -> bool {
        (self.is_failure() || self.is_unfinished()) && self.visibility != Visibility::Ignored
    }
}
