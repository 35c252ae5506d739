//! Which step a failure belongs to, and whether a later try has made up for it.

use super::{Reason, Steps};
use crate::base::{Micros, Text, limits};
use crate::model::{Complaint, Evidence, Place};
use crate::read::Result;
use crate::read::rules::pattern::{Mark, Said};

/// A stated duration is rounded, so only one that differs by more corrects the stamps.
const ROUNDING: Micros = Micros::seconds(2);

impl Steps<'_> {
    /// Ends or fails a milestone, which this line may be the first to name.
    pub(super) fn conclude(
        &mut self,
        mut said: Said,
        meant: Option<usize>,
        now: Micros,
        stamped: bool,
    ) -> Result<Micros> {
        let has_failed = matches!(said.marks, Mark::Failure | Mark::Error);
        // After a tool has finished, an error is that of whatever ran next.
        if has_failed && said.name.is_none() && meant.is_none() && !self.is_finished {
            // A tool that fails outside of any step has failed itself.
            said.component = self.unused_name().cloned();
            said.name = said.component.clone().or(self.tool().cloned());
        }
        let is_at_work = meant.is_some_and(|index| self.all[index].since.is_some());
        let tells_start = said.took.is_some() || self.unnamed.is_some();
        if said.after_silence
            && !has_failed
            && meant.is_none()
            && !tells_start
            && let Some(index) = self.start(&said, now)?
        {
            // It is the log's first line, so nothing says when it began.
            self.all[index].seen.is_clockless = true;
            self.end(index, now);
            return Ok(now);
        }
        let is_new = meant.is_none() && (has_failed || self.rules.is_none());
        let took = if stamped { said.took.unwrap_or_default() } else { Micros::ZERO };
        let begins = !is_at_work && (tells_start || is_new);
        let begun = if begins { self.start(&said, now - took)? } else { None };
        let Some(mut index) = begun.or(meant) else { return Ok(now) };
        // A script that dies does not close its sections, so the failure is the innermost one's.
        while has_failed && let Some(inner) = self.all[index].broke_off_in {
            index = inner;
        }
        let step = &mut self.all[index];
        let end = match step.since.zip(said.took) {
            Some((since, took)) if !stamped => since + took,
            // Output that was buffered has its stamps all at the end.
            Some((since, took)) if now - took < since - ROUNDING => {
                (step.since, step.seen.at) = (Some(now - took), step.seen.at.min(now - took));
                now
            }
            _ => now,
        };
        let was_at_work = step.since.is_some();
        if has_failed {
            step.has_printed_error = said.marks == Mark::Error;
            step.fail(said.message, end, said.place);
            step.failed_turns += usize::from(was_at_work);
            self.last_failure = Some((index, end));
        } else if was_at_work || self.is_first_only() || said.mends {
            self.mend(index);
        }
        self.end(index, end);
        Ok(end)
    }

    /// The step that failed last, if it is the only one that a line `among` these names can be about.
    pub(super) fn retried(&self, among: &Text) -> Option<Text> {
        let seen = &self.all[self.last_failure?.0].seen;
        let is_only = !among.is_empty()
            && self
                .unnamed_subject(Some(among))
                .is_none_or(|open| self.all[open].seen.name == seen.name);
        (is_only && seen.health.has_failed() && seen.name.starts_with(&**among))
            .then(|| seen.name.clone())
    }

    /// If a step that had succeeded before a failure begins again, the tool has started over. The time
    /// of the first attempt was then lost to the step that failed.
    pub(super) fn start_over(&mut self, index: usize, now: Micros) {
        let Some((failed, at)) = self.last_failure.filter(|(failed, _)| *failed != index) else {
            return;
        };
        let may_start_over = !self.nests() && !self.is_first_only();
        let step = &mut self.all[index];
        if !may_start_over || !step.is_done() || step.seen.turns.iter().any(|turn| turn.to > at) {
            return;
        }
        let lost = std::mem::take(&mut step.seen.turns);
        step.seen.at = now;
        let culprit = &mut self.all[failed];
        culprit.failed_turns += lost.len();
        culprit.seen.at = lost.iter().map(|turn| turn.from).fold(culprit.seen.at, Micros::min);
        culprit.seen.turns.extend(lost);
        culprit.seen.turns.sort_unstable_by_key(|turn| turn.to);
    }

    pub(super) fn mend(&mut self, index: usize) {
        let failed_try = self.all[index].mend();
        if self.failed_tries.len() < limits::EVIDENCE {
            self.failed_tries.extend(failed_try);
        }
    }

    /// The first name that a command has announced and no line has used.
    pub(super) fn unused_name(&self) -> Option<&Text> {
        self.announced.iter().find(|name| !self.all.contains_key(*name))
    }

    /// Takes an error that names no step. The one before it is only quoted from now on.
    pub(super) fn give_reason(
        &mut self,
        message: Option<Text>,
        within: Option<usize>,
        place: Place,
    ) {
        // A line without a message, such as a warning, has a `blame` of its own, which must find no reason.
        let at = self.latest;
        let next = message.map(|message| Reason { message, within, at, place, is_outlived: false });
        if let Some(earlier) = std::mem::replace(&mut self.reason, next) {
            self.only_quote(earlier);
        }
    }

    pub(super) fn only_quote(&mut self, Reason { message, at, place, .. }: Reason) {
        if self.failed_tries.len() < limits::EVIDENCE {
            self.failed_tries.push(Evidence::once(Complaint::FailedTry, message, at, place));
        }
    }

    /// The step that is to blame for a failure that names none.
    pub(super) fn last_at_work(&self) -> Option<usize> {
        if self.clean_up().is_empty() {
            return self
                .all
                .values()
                .rposition(|step| !step.is_skipped && !step.seen.is_untouched());
        }
        if self.is_cleaning_up() {
            self.last_ended
        } else {
            self.open.last().copied().or(self.last_ended)
        }
    }
}
