//! One milestone, while the marked lines open and close it.

use crate::model::{Complaint, Evidence, Health, Micros, Place, Sighting, Text, Witness};

/// Argo CD calls an application healthy between two waves of its sync. So an end is final only a little
/// after the sync has succeeded, or much later if the log does not show that.
const AFTER_CONFIRMATION: Micros = Micros::seconds(10);
const WITHOUT_CONFIRMATION: Micros = Micros::seconds(600);

#[derive(Clone)]
pub struct Step {
    pub seen: Sighting,
    /// When its current turn began.
    pub since: Option<Micros>,
    /// The pattern that began it.
    pub pattern: usize,
    pub is_skipped: bool,
    /// When it ended, if no line marks its end.
    pub may_end: Option<Micros>,
    pub quotes: Witness,
    /// When and where it first failed, until a later try succeeds.
    failed: Option<(Micros, Place)>,
    /// How many of its turns ended in a failure.
    pub failed_turns: usize,
    /// The step inside it that was still open when it ended.
    pub broke_off_in: Option<usize>,
    /// When a line first showed its work to be complete.
    pub confirmed: Option<Micros>,
    /// Whether its time can no longer change.
    is_final: bool,
}

impl Step {
    pub fn new(seen: Sighting, pattern: usize) -> Self {
        Self {
            seen,
            since: None,
            pattern,
            is_skipped: false,
            may_end: None,
            quotes: Witness::default(),
            failed: None,
            failed_turns: 0,
            broke_off_in: None,
            confirmed: None,
            is_final: false,
        }
    }

    pub fn is_done(&self) -> bool {
        self.since.is_none() && self.seen.health == Health::Ready
    }

    /// For a milestone that is timed only until its first end: whether that end is final by `now`.
    pub fn settle(&mut self, now: Micros, needs_confirmation: bool) -> bool {
        let end = self.seen.turns.last().map_or(self.seen.at, |turn| turn.to);
        let from = self
            .confirmed
            .map_or(end + WITHOUT_CONFIRMATION, |at| end.max(at + AFTER_CONFIRMATION));
        self.is_final |= self.is_done() && (!needs_confirmation || now >= from);
        self.is_final
    }

    pub fn fail(&mut self, message: Option<Text>, at: Micros, place: Place) {
        self.seen.health = Health::failed(self.seen.health.message().cloned().or(message));
        self.is_skipped = false;
        self.failed.get_or_insert((at, place));
    }

    /// A retry has succeeded. Returns the failure before it, which is evidence of where the time went.
    pub fn mend(&mut self) -> Option<Evidence> {
        let message = self.seen.health.message().map(|why| format!(": {why}")).unwrap_or_default();
        self.seen.health = Health::Ready;
        let (at, place) = self.failed.take()?;
        let said = Evidence::once(
            Complaint::FailedTry,
            format!("an earlier try failed{message}").into(),
            at,
            place,
        );
        Some(Evidence { about: Some(self.seen.name.clone()), ..said })
    }
}
