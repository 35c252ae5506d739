//! Whether an error that a tool printed fails its run. That is for whoever knows the result to say.
//!
//! A script may expect an error, or try again. So an error is only quoted if the step of the job that printed it
//! succeeded, or if the command of a watch did. What the script left undone is then found missing.

use super::Track;
use crate::base::Micros;
use crate::model::{Complaint, Evidence, Health, Sighting};

/// Settles the errors in the tracks of one log.
pub fn settle_errors(tracks: &mut [Track]) {
    let jobs: Vec<_> = tracks.iter().filter(|track| track.knows_result).cloned().collect();
    let last_success = tracks.iter().filter_map(|track| track.last_success).max();
    for track in tracks {
        let others =
            Vec::from_iter(jobs.iter().filter(|job| job.coverage.name() != track.coverage.name()));
        let has_clock = track.clock != super::Clock::NONE;
        let result = |error: &Sighting| match has_clock {
            true => result_at(&others, error.extent().to),
            false => others.iter().map(|job| !job.sightings.values().any(has_failed)).min(),
        };
        // An error that names nothing belongs to the step that printed it, even if that one failed.
        let is_settled = |error: &Sighting| {
            result(error).is_some() || (has_clock && last_success > Some(error.at))
        };
        if track.death.as_ref().is_some_and(is_settled) && track.coverage.tool.is_some() {
            track.only_quote_last_error();
        }
        track.only_quote_errors(|error| result(error) == Some(true));
    }
}

fn has_failed(step: &Sighting) -> bool {
    step.health.has_failed()
}

/// Whether the steps that were at work at that time succeeded. Nothing, if no step with a known result was.
fn result_at(jobs: &[&Track], time: Micros) -> Option<bool> {
    let steps = jobs.iter().flat_map(|job| job.sightings.values());
    let around =
        steps.filter(|step| !step.end.is_open() && (step.at..=step.at_work().to).contains(&time));
    around.map(|step| !has_failed(step)).min()
}

impl Track {
    /// The script is known to have succeeded.
    #[cfg(feature = "watch")]
    pub fn only_quote_all_errors(&mut self) {
        if self.coverage.tool.is_some() {
            self.only_quote_last_error();
            self.only_quote_errors(|_| true);
        }
    }

    fn only_quote_last_error(&mut self) {
        self.evidence.extend(self.death.take().map(quote));
    }

    fn only_quote_errors(&mut self, is_expected: impl Fn(&Sighting) -> bool) {
        for identity in &self.printed_errors {
            if self
                .sightings
                .get(identity)
                .is_some_and(|step| has_failed(step) && is_expected(step))
            {
                self.evidence.extend(self.sightings.shift_remove(identity).map(quote));
            }
        }
    }
}

/// A failed step as a complaint.
pub fn quote(step: Sighting) -> Evidence {
    let message = match &step.health {
        Health::Failed(trouble) if let Some(message) = &trouble.message => message.clone(),
        _ => format!("{} failed", step.name).into(),
    };
    Evidence::once(Complaint::FailedTry, message, step.extent().to, step.place)
}
