//! Makes the facts of a run that is still going on, from a command's output and a cluster's objects.

use super::inventory::Inventory;
use super::problem::Problem;
use super::{Choice, Loader};
use crate::base::Error;
use crate::model::Facts;
use crate::read::select::Log;
use crate::read::{Account, Readers};
use crate::timeline::Timeline;

impl<'a> Loader<'a> {
    pub(crate) fn readers(&self) -> Readers<'a> {
        Readers::new(self.rules)
    }

    /// Fails if neither shows a milestone so far.
    pub(crate) fn live_facts(
        &self,
        name: &str,
        output: Log,
        objects: Option<Account>,
    ) -> Result<Facts, Error> {
        let read = || -> Result<Facts, Problem> {
            let logs = if output.tracks.is_empty() { Vec::new() } else { vec![output] };
            let inventory = Inventory::of(logs, objects, self.source)?;
            if inventory.is_empty() {
                return Err(Problem::NothingRecorded);
            }
            // A script may run a tool twice. With no cluster to tie the two together, the last counts.
            let choice =
                if inventory.deployments(Choice::Only) == 1 { Choice::Only } else { Choice::Last };
            inventory.run(name, choice, self.catalogue)
        };
        read().map_err(|problem| problem.about(name))
    }

    pub(crate) fn live_timeline(&self, facts: Facts) -> Result<Timeline, Error> {
        let label = facts.run.label.clone();
        self.timeline(facts).map_err(|problem| problem.about(&label))
    }
}
