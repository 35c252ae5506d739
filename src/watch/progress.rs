//! How a deployment stands at one moment.

use std::time::Duration;

use super::aftermath::Aftermath;
use crate::base::{Micros, Text};
use crate::model::Identity;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    /// It has not begun.
    Due,
    /// It has not begun, and the run has gone past it.
    Skipped,
    /// It existed before the run, which has done nothing to it so far.
    Untouched,
    /// It has nothing that can be ready, so far.
    Unmeasured,
    AtWork,
    Done,
    Failed,
}

/// One component.
#[derive(Clone)]
pub(super) struct Activity {
    pub name: Text,
    pub state: State,
    /// It is done now, or was at an earlier look.
    pub has_been_done: bool,
    /// How long it has existed, or took if it is done.
    pub took: Micros,
    pub usual: Option<Micros>,
    /// How much later it now is than the component's end in any baseline. Negative, if it has time left.
    pub overdue: Micros,
    pub waits_for: Option<Text>,
    pub trouble: Option<Text>,
    /// One of its objects exists and is not ready.
    pub is_unready: bool,
    /// The same, or an object that the baselines have does not exist yet.
    pub is_awaited: bool,
    /// Its milestones that are not done, under their real names.
    pub open: Vec<Identity>,
}

/// A deployment at one moment.
#[derive(Clone)]
pub struct Progress {
    pub(super) activities: Vec<Activity>,
    pub(super) is_complete: bool,
    pub(super) aftermath: Aftermath,
    /// The baselines say that a rollout may still be about to begin.
    pub(super) expects_more: bool,
    /// How long ago the command pushed, if nothing has come of it so far.
    pub(super) silence: Option<Micros>,
    /// How much later it now is than the end of any baseline.
    pub(super) past_the_end: Option<Micros>,
    pub(super) left: Option<Micros>,
    pub(super) elapsed: Micros,
    /// A component is called overdue from this much on.
    pub(super) margin: Micros,
}

impl Progress {
    /// Whether the cluster has nothing left that is worth waiting for.
    pub fn is_complete(&self) -> bool {
        self.is_complete && !self.expects_more
    }

    /// Whether the command has pushed, and nothing has come of it so far.
    pub fn is_silent(&self) -> bool {
        self.silence.is_some()
    }

    /// Whether that has lasted too long.
    pub fn is_silent_for_good(&self, give_up_after: Option<Duration>) -> bool {
        self.silence >= Some(self.aftermath.patience(give_up_after.map(Micros::from)))
    }

    /// Whether everything that exists is ready.
    pub fn is_calm(&self) -> bool {
        !self.activities.iter().any(|activity| activity.is_unready)
    }

    /// Whether everything that has begun or is expected is ready.
    pub fn is_ready(&self) -> bool {
        !self.expects_more
            && !self.activities.is_empty()
            && !self.activities.iter().any(|activity| activity.is_awaited)
    }

    /// Whether a component is at least `limit` later than in any baseline.
    pub fn is_overdue_by(&self, limit: Duration) -> bool {
        self.past_the_end.is_some()
            && self.most_overdue().is_some_and(|activity| activity.overdue >= limit.into())
    }

    /// Whether the whole run is at least `limit` later than the end of any baseline.
    pub fn is_past_the_end_by(&self, limit: Duration) -> bool {
        self.past_the_end.is_some_and(|past| past >= limit.into())
    }

    /// What has not begun is late only because of what is at work, if anything is.
    pub(super) fn most_overdue(&self) -> Option<&Activity> {
        let latest = |state| {
            self.having(state)
                .filter(|activity| activity.waits_for.is_none())
                .rev()
                .max_by_key(|activity| activity.overdue)
        };
        latest(State::AtWork)
            .or_else(|| self.having(State::AtWork).next())
            .or_else(|| latest(State::Due))
    }

    pub(super) fn having(
        &self,
        state: State,
    ) -> impl DoubleEndedIterator<Item = &Activity> + Clone {
        self.activities.iter().filter(move |activity| activity.state == state)
    }
}
