//! What the steps amount to once their log has ended.

use std::collections::HashSet;

use super::{Reason, Steps};
use crate::model::{End, Evidence, Health, Kind, Sighting};
use crate::read::rules::step::Step;

impl Steps {
    /// The error that ends the log of a tool whose lines cannot say what an error is about. The script may have
    /// expected it, so it counts only if nothing shows that the script succeeded.
    pub fn take_last_word(&mut self) -> Option<Sighting> {
        if !self.has_vague_errors || self.all.values().any(|step| step.seen.health.has_failed()) {
            return None;
        }
        self.take_unblamed()
    }

    /// A reason that no line has blamed on a step is a failure of the tool itself.
    fn take_unblamed(&mut self) -> Option<Sighting> {
        let (Reason { message, place, .. }, tool) = self.reason.take().zip(self.tool.clone())?;
        Some(Sighting {
            tool: Some(tool.clone()),
            end: End::At(self.latest),
            health: Health::failed(Some(message)),
            ..Sighting::new(self.latest, Kind::Step, tool, place)
        })
    }

    /// Where the rules mark no ends, or none for its sort of line, a start is only an instant.
    /// If the tool `shows_its_end`, a log without that line is unfinished. Also returns the failed tries.
    pub fn into_sightings(
        mut self,
        expects_ends: bool,
        shows_its_end: bool,
    ) -> (Vec<Sighting>, Vec<Evidence>) {
        for index in self.open.clone() {
            if let Some(end) = self.all[index].may_end {
                // What was applied and never waited for has no time.
                self.all[index].seen.is_clockless = self.all[index].seen.at == end;
                self.end(index, end);
            }
        }
        let has_failed = |step: &Step| step.seen.health.has_failed();

        // A `finish` clears the reasons before it, so one that is left came after the last success.
        let is_last_word = self.open.is_empty() && !self.all.values().any(has_failed);
        let unblamed = if is_last_word { self.take_unblamed() } else { None };
        let is_cut_short = is_last_word && !self.is_finished && shows_its_end && unblamed.is_none();
        if let Some(last) = self.all.values_mut().rfind(|step| !step.is_skipped)
            && is_cut_short
        {
            last.seen.end = End::Open(None);
        }
        let ended = self.all.values().filter(|step| !step.seen.turns.is_empty());
        let ending: HashSet<_> = ended.map(|step| step.pattern).collect();
        let sighting = |step: Step| {
            let is_of_ending_line =
                self.tool.is_some() || ending.is_empty() || ending.contains(&step.pattern);
            step.into_sighting(expects_ends && is_of_ending_line, self.first_only)
        };
        let steps = self.all.into_values().filter(|step| !step.is_skipped);
        (steps.map(sighting).chain(unblamed).collect(), self.failed_tries)
    }
}
