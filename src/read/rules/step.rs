//! One milestone, while the marked lines open and close it.

use crate::base::{Micros, Text};
use crate::model::{Complaint, End, Evidence, Health, Place, Sighting, Silence, Witness};
use crate::read::last_words::{LastWords, quoted};

/// Argo CD calls an application healthy between two waves of its sync. So an end is final only a little
/// after the sync has succeeded, or much later if the log does not show that.
const AFTER_CONFIRMATION: Micros = Micros::seconds(10);
const WITHOUT_CONFIRMATION: Micros = Micros::seconds(600);

/// A shorter pause between two lines cannot explain a slowdown.
const LONG_SILENCE: Micros = Micros::seconds(10);

#[derive(Clone, Default)]
pub struct Step {
    pub seen: Sighting,
    /// When its current turn began.
    pub since: Option<Micros>,
    /// The pattern that began it.
    pub pattern: usize,
    pub is_skipped: bool,
    /// When it ended, if no line marks its end.
    pub may_end: Option<Micros>,
    pub words: LastWords,
    /// The longest time in which it printed nothing, and its line before that.
    silence: Option<(Micros, Vec<u8>)>,
    last_heard: Option<Micros>,
    /// Whether its failure is only an error that the tool printed.
    pub has_printed_error: bool,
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
        Self { seen, pattern, ..Self::default() }
    }

    /// Takes a line that was printed while it was at work.
    pub fn hear(&mut self, line: &[u8], is_error: bool, now: Micros) {
        self.note_silence(now);
        self.words.note(line, is_error);
    }

    pub fn note_silence(&mut self, now: Micros) {
        let silence = now - self.last_heard.replace(now).unwrap_or(now);
        if silence >= LONG_SILENCE
            && self.since.is_some()
            && self.silence.as_ref().is_none_or(|(longest, _)| silence > *longest)
        {
            self.silence = self.words.last_line().map(|line| (silence, line.to_vec()));
        }
    }

    pub fn shift(&mut self, by: Micros) {
        self.last_heard = None;
        self.seen.shift(by);
        let failed = self.failed.as_mut().map(|(at, _)| at);
        for time in [self.since.as_mut(), self.may_end.as_mut(), self.confirmed.as_mut(), failed]
            .into_iter()
            .flatten()
        {
            *time += by;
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

    /// If it `should_end` and is still at work, it is unfinished. Otherwise its start is only an instant.
    pub fn into_sighting(self, should_end: bool, is_first_only: bool) -> Sighting {
        let Self { mut seen, since, failed_turns, words, silence, .. } = self;
        if let Some(trouble) = seen.health.trouble_mut() {
            let mut last_words = words.pick();
            last_words
                .retain(|line| trouble.message.as_deref().is_none_or(|said| !line.contains(said)));
            trouble.witness = Witness::of_words(last_words);
        }
        seen.silence =
            silence.map(|(length, line)| Silence { length, after: quoted(&line) }.into());
        if seen.is_clockless {
            seen.turns.clear();
        }
        let is_at_work = since.is_some() && should_end && seen.health == Health::Ready;
        let last_end = seen.turns.last().map(|turn| turn.to);
        seen.end = if seen.end.is_open() || is_at_work {
            End::Open(last_end)
        } else {
            End::stated(last_end)
        };
        let calls = u32::try_from(seen.turns.len().saturating_sub(failed_turns)).ok();
        seen.calls = calls.filter(|calls| *calls > 1 && !is_first_only);
        if seen.turns.len() == 1 || is_first_only {
            seen.turns.clear();
        }
        seen
    }

    /// A retry has succeeded. Returns the failure before it, which is evidence of where the time went.
    pub fn mend(&mut self) -> Option<Evidence> {
        let message = self.seen.health.message().map(|why| format!(": {why}")).unwrap_or_default();
        self.seen.health = Health::Ready;
        let (at, place) = self.failed.take()?;
        let message = format!("an earlier try failed{message}").into();
        let said = Evidence::once(Complaint::FailedTry, message, at, place);
        Some(Evidence { about: Some(self.seen.name.clone()), ..said })
    }
}
