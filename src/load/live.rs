//! Makes the facts of a run that is still going on, from a command's output and a cluster's objects.

use std::io::Read;

use super::inventory::Inventory;
use super::problem::Problem;
use super::scan::Scan;
use super::{Choice, Loader};
use crate::error::Error;
use crate::input::Walk;
use crate::model::Facts;
use crate::source::Account;
use crate::timeline::Timeline;

impl Loader<'_> {
    /// Fails if neither shows a milestone so far.
    pub(crate) fn live_facts(
        &self,
        name: &str,
        output: impl Read,
        objects: Option<Account>,
    ) -> Result<Facts, Error> {
        let read = || -> Result<Facts, Problem> {
            let mut scan = Scan::new(self.rules);
            Walk::new(&mut |member| scan.member(member), self.progress).reader(output)?;
            let inventory = Inventory::of(scan.logs, objects, self.source)?;
            if inventory.is_empty() {
                return Err(scan.advice.map_or(Problem::Unrecognised, Problem::Advice));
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
