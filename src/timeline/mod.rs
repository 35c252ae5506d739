//! One run: its sources on one clock, its spans, and the critical path.
//!
//! `load` turns a path into the facts of a run, and `saved` writes them down. The `catalogue` gives each
//! milestone its component, and `view` resolves its state. `waits` connects the milestones that wait for each
//! other, and `frames` finds those that only hold others. `spans` fills the gaps, `schedule` derives every
//! component's time, and `path` finds who followed whom.

pub mod catalogue;
mod component;
mod evidence;
mod frames;
pub mod load;
mod milestone;
mod path;
mod role;
pub mod saved;
mod schedule;
mod silence;
mod spans;
mod view;
mod waits;
mod wins;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use self::catalogue::Catalogue;
pub use self::component::{Basis, Component, Edge};
pub use self::milestone::{Fault, Milestone};
pub use self::role::{Hidden, Role, Shape, Visibility};
pub use self::schedule::Schedule;
pub use self::waits::{Chains, Wait};
pub use self::wins::Win;
use crate::base::{Interval, Text};
use crate::model::{Complaint, Evidence, Facts, Run, Sighting, THE_COMMAND, Warning};
use crate::read::outcome;

/// One run of a bootstrap: its milestones in order of time, and the components they belong to.
///
/// A clone shares the run's data, so it costs little.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub(crate) run: Arc<Run>,
    /// Every view of one run has all of its milestones, at the same indices.
    pub(crate) milestones: Arc<Vec<Milestone>>,
    /// The silence that ends the bootstrap, if the log goes on after it.
    silence: Option<Interval>,
    /// These are worked out when they are first needed, so a run that is only translated costs nothing.
    schedule: Arc<OnceLock<Schedule>>,
    complaints: Arc<OnceLock<evidence::EvidenceIndex>>,
}

impl Timeline {
    /// Logs and saved timelines both come this way, so a newer catalogue changes both alike.
    pub(crate) fn derive(Facts { run, mut sightings }: Facts, catalogue: Catalogue<'_>) -> Self {
        sightings.sort_by_key(|sighting| sighting.at);
        let assigned = catalogue.assign_in(&run, &sightings);
        let milestones = sightings.into_iter().zip(assigned);
        let milestones = milestones.map(|(seen, assigned)| Milestone::new(seen.into(), assigned));
        let mut milestones: Vec<_> = milestones.collect();
        // The list has taken over the room of the sightings, which is twice what it needs.
        milestones.shrink_to_fit();
        Self::alone(run, milestones, catalogue)
    }

    /// A run in which nothing happened.
    pub(crate) fn empty(label: &str) -> Self {
        Self { run: Run { label: label.into(), ..Run::default() }.into(), ..Self::default() }
    }

    pub(crate) fn schedule(&self) -> &Schedule {
        self.schedule.get_or_init(|| Schedule::of(&self.milestones, &self.run))
    }

    pub(crate) fn set_label(&mut self, label: Text) {
        Arc::make_mut(&mut self.run).label = label;
    }

    /// The name of this run in reports.
    pub fn label(&self) -> &str {
        &self.run.label
    }

    /// Notes something about the run, such as its commit. It is saved, and shown in reports.
    pub fn set_meta(&mut self, key: &str, value: &str) {
        // Masked as one text, since the key may be what tells that the value is a credential.
        let masked = crate::base::secret::masked(&format!("{key}={value}")).into_owned();
        let value = masked.strip_prefix(key).and_then(|rest| rest.strip_prefix('='));
        Arc::make_mut(&mut self.run).meta.insert(key.into(), value.unwrap_or("***").into());
    }

    /// A note about the run, such as its `commit`.
    pub fn meta(&self, key: &str) -> Option<&str> {
        self.run.meta.get(key).map(|value| &**value)
    }

    /// False for a run that a history keeps although it failed, was incomplete or touched nothing.
    pub fn may_be_baseline(&self) -> bool {
        !self.run.is_no_baseline
    }

    /// The components in order of start. The command of a watch is none, although its failure is a milestone.
    pub fn components(&self) -> impl Iterator<Item = &Component> {
        self.schedule().components.values().filter(|component| component.name() != THE_COMMAND)
    }

    /// The milestones in order of time.
    pub fn milestones(&self) -> impl Iterator<Item = &Milestone> {
        self.milestones.iter()
    }

    /// Each component in order of start, with its duration where the log shows one.
    pub fn durations(&self) -> impl Iterator<Item = (&str, Option<Duration>)> {
        self.components().map(|component| (component.name(), component.duration()))
    }

    /// What a reader should know about this run.
    pub fn warnings(&self) -> &[Warning] {
        &self.run.warnings
    }

    /// The members of a directory or an archive that the run was read from.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.run.files.iter().map(|file| &**file)
    }

    /// Which sources and which files were used, if the input left a choice.
    pub fn provenance(&self) -> Option<String> {
        let Run { label, files, coverage, .. } = &*self.run;
        let from = match files.len() {
            0 => String::new(),
            1 | 2 => format!(" from {}", files.join(" and ")),
            count => format!(" from {count} files"),
        };
        let note = format!("{label}: read as {}{from}", self.run.source_names());
        (!files.is_empty() || coverage.len() > 1).then_some(note)
    }

    pub(crate) fn judged_milestones(&self) -> impl DoubleEndedIterator<Item = &Milestone> + Clone {
        self.milestones.iter().filter(|milestone| milestone.role.is_judged())
    }

    /// From the first judged milestone to the last.
    pub(crate) fn judged_window(&self) -> Option<Interval> {
        self.judged_milestones().map(|milestone| milestone.seen.extent()).reduce(Interval::hull)
    }

    /// What failed, is not ready or is unfinished, in any source. This is the one answer about the run's
    /// health that every command uses.
    pub(crate) fn faults(&self) -> impl DoubleEndedIterator<Item = &Milestone> + Clone {
        self.milestones.iter().filter(|milestone| milestone.fault.is_some())
    }

    /// The errors that tools printed, and that did not fail the run by themselves.
    pub(crate) fn printed_errors(&self) -> Vec<Evidence> {
        let hearsay = self.milestones().filter(|step| {
            step.seen.health.has_failed() && step.role == Role::Hidden(Hidden::Hearsay)
        });
        let tries = self.run.evidence.iter().filter(|said| said.kind == Complaint::FailedTry);
        let all: Vec<_> = hearsay
            .map(|step| outcome::quote(Sighting::clone(&step.seen)))
            .chain(tries.cloned())
            .collect();
        Evidence::summary(&all)
    }

    pub(crate) fn is_healthy(&self) -> bool {
        self.faults().next().is_none()
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = &Milestone> {
        self.faults().filter(|fault| fault.fault == Some(Fault::Failure))
    }

    /// How many components in the cluster the run has touched, and how many it has not.
    pub(crate) fn touched(&self) -> (usize, usize) {
        let mut is_touched: HashMap<&Text, bool> = HashMap::new();
        let in_cluster = self.milestones().filter(|milestone| milestone.seen.kind.is_in_cluster());
        for milestone in in_cluster.filter(|milestone| milestone.may_fail()) {
            *is_touched.entry(milestone.component_name()).or_default() |=
                !milestone.seen.is_untouched();
        }
        let touched = is_touched.values().filter(|is_touched| **is_touched).count();
        (touched, is_touched.len() - touched)
    }

    /// A component that has a judged milestone.
    pub(crate) fn judged(&self, name: &Text) -> Option<&Component> {
        self.schedule().components.get(name).filter(|component| component.role.is_judged())
    }

    pub(crate) fn by_component(&self) -> HashMap<&Text, Vec<&Milestone>> {
        let mut found: HashMap<_, Vec<_>> = HashMap::new();
        for milestone in self.milestones() {
            found.entry(milestone.component_name()).or_default().push(milestone);
        }
        found
    }
}
