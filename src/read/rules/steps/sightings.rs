//! What the steps amount to once their log has ended.

use std::collections::HashSet;

use super::{Reason, Steps};
use crate::model::{End, Evidence, Health, Identity, Kind, Sighting};
use crate::read::rules::step::Step;

pub struct Ended {
    pub sightings: Vec<Sighting>,
    /// The steps whose failure is only an error that the tool printed.
    pub printed_errors: Vec<Identity>,
    /// An error of no known step, after which nothing succeeded. It is a failure of the tool itself.
    pub last_error: Option<Sighting>,
    pub failed_tries: Vec<Evidence>,
}

impl Steps<'_> {
    /// Where the rules mark no ends, or none for its sort of line, a start is only an instant.
    /// If the tool `shows_its_end`, a log without that line is unfinished.
    pub fn into_ended(mut self, expects_ends: bool, shows_its_end: bool) -> Ended {
        for index in self.open.clone().into_iter().rev() {
            if let Some(end) = self.all[index].may_end {
                // What was applied and never waited for has no time.
                self.all[index].seen.is_clockless = self.all[index].seen.at == end;
                self.end(index, end);
            }
        }
        let has_failure = self.all.values().any(|step| step.seen.health.has_failed());
        let last_error = self.take_last_error(has_failure);
        let is_cut_short =
            shows_its_end && !self.is_finished && self.open.is_empty() && !has_failure;
        match self.all.values_mut().rfind(|step| !step.is_skipped && !step.seen.is_untouched()) {
            Some(last) if is_cut_short && last_error.is_none() => last.seen.end = End::Open(None),
            // The tool has only looked at things, as `terraform plan` does.
            None if !self.is_finished => self.all.clear(),
            _ => {}
        }
        let ended = self.all.values().filter(|step| !step.seen.turns.is_empty());
        let ending: HashSet<_> = ended.map(|step| step.pattern).collect();
        let (is_reader, is_first_only) = (self.rules.is_some(), self.is_first_only());
        let sighting = |step: Step| {
            let is_of_ending_line =
                is_reader || ending.is_empty() || ending.contains(&step.pattern);
            step.into_sighting(expects_ends && is_of_ending_line, is_first_only)
        };
        let printed = self.all.values().filter(|step| step.has_printed_error);
        Ended {
            printed_errors: printed.map(|step| step.seen.identity()).collect(),
            sightings: self
                .all
                .into_values()
                .filter(|step| !step.is_skipped)
                .map(sighting)
                .collect(),
            last_error,
            failed_tries: self.failed_tries,
        }
    }

    /// Beside a step that `has_failure`, one more error adds nothing but its words.
    fn take_last_error(&mut self, has_failure: bool) -> Option<Sighting> {
        let (reason, tool) = self.reason.take().zip(self.tool().cloned())?;
        if reason.is_outlived || has_failure {
            self.only_quote(reason);
            return None;
        }
        let Reason { message, at, place, .. } = reason;
        Some(Sighting {
            tool: Some(tool.clone()),
            end: End::At(at),
            health: Health::failed(Some(message)),
            ..Sighting::new(at, Kind::Step, tool, place)
        })
    }
}
