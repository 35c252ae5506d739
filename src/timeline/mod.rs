//! One run: its sources on one clock, its spans, and the critical path.
//!
//! `fuse` lays the sources together. `stated` finds the spans that they state, and `frames` those that
//! only hold others. `spans` fills the gaps, `schedule` derives every component's time, and `path`
//! finds who followed whom. `scope` and `panel` narrow runs to what all of them can show, and
//! `waiting` tells a workload's waiting from its own time.

mod component;
mod evidence;
mod frames;
pub mod fuse;
mod milestone;
mod panel;
mod path;
mod schedule;
mod scope;
mod silence;
mod spans;
mod stated;
pub mod waiting;
mod wins;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use self::component::{Basis, Component, Edge, Gauge, Span};
pub use self::milestone::Milestone;
pub use self::schedule::Schedule;
pub use self::wins::Win;
pub use self::{panel::Panel, scope::Scope};
use crate::catalogue::{Catalogue, Trust};
use crate::model::{
    Code, Facts, Interval, Micros, Outcome, Run, Sighting, Text, Warning, command, some_of,
};

/// One run of a bootstrap: its milestones in order of time, and the components they belong to.
///
/// A clone shares the run's data, so it costs little.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub(crate) run: Arc<Run>,
    pub(crate) milestones: Arc<Vec<Milestone>>,
    pub(crate) schedule: Arc<Schedule>,
    /// What failed, is not ready or is unfinished, in any source. This is the one answer about the
    /// run's health that every command uses, and narrowing a run keeps it.
    pub(crate) faults: Arc<Vec<Milestone>>,
    /// What is ready, but had to be left out because a run that it is compared with cannot show it.
    pub(crate) set_aside: Arc<Vec<Milestone>>,
    /// The schedule as all sources show it, from before the run was narrowed.
    pub(crate) whole: Arc<Schedule>,
    complaints: Arc<OnceLock<evidence::Index>>,
}

/// How one milestone is to be read beside other runs.
#[derive(Clone, Default, PartialEq)]
pub struct Reading {
    /// Its name and its owner as the other runs write them, if either differs.
    pub translation: Option<(Text, Option<Text>)>,
    /// It lies in a test namespace that no other run has.
    pub is_short_lived: bool,
}

impl Timeline {
    /// Logs and saved timelines both come this way, so a newer catalogue changes both alike.
    pub(crate) fn derive(Facts { run, mut sightings }: Facts, catalogue: Catalogue<'_>) -> Self {
        sightings.sort_by_key(|sighting| sighting.at);
        let assigned = catalogue.assign(&sightings);
        let milestones =
            sightings.into_iter().zip(assigned).map(|(seen, own)| Milestone::new(seen.into(), own));
        Self::complete(run, milestones.collect(), catalogue)
    }

    /// The same run under other names. Each milestone keeps its real name for the reports.
    pub(crate) fn translated(&self, readings: &[Reading], catalogue: Catalogue<'_>) -> Self {
        let renamed = |(own, reading): (&Milestone, &Reading)| match reading.translation.clone() {
            Some((name, owner)) => Sighting { name, owner, ..Sighting::clone(&own.seen) },
            None => Sighting::clone(&own.seen),
        };
        let renamed: Vec<_> = self.milestones().zip(readings).map(renamed).collect();
        let assigned = catalogue.assign(&renamed).into_iter().zip(renamed);
        // A whole command line that an earlier release saved may hold a credential, so no report shows it.
        let short = command::short_names(self.milestones().map(|own| &*own.seen));
        let shown = |seen: &Arc<Sighting>| match short
            .get(&seen.name)
            .filter(|_| command::is_command(seen))
        {
            Some(name) => Arc::new(Sighting { name: name.clone(), ..Sighting::clone(seen) }),
            None => seen.clone(),
        };
        let milestones = self.milestones().zip(readings).zip(assigned).map(
            |((own, reading), (assigned, renamed))| Milestone {
                identity: renamed.identity(),
                alias: Some(renamed.name).filter(|name| *name != own.seen.name),
                is_short_lived: reading.is_short_lived,
                ..Milestone::new(shown(&own.seen), assigned)
            },
        );
        Self::complete(Run::clone(&self.run), milestones.collect(), catalogue)
    }

    fn complete(mut run: Run, mut milestones: Vec<Milestone>, catalogue: Catalogue<'_>) -> Self {
        stated::find_spans(&mut milestones, catalogue.needs, run.resolution());
        silence::end_bootstrap(&mut run, &mut milestones, Micros::ZERO);
        run.warnings.retain(|warning| warning.code != Code::ReadinessLost);
        run.warnings.extend(lost_readiness(&milestones));
        let own = Self::of(run.into(), milestones);
        let faults = own.milestones().filter(|m| m.is_fault()).cloned().collect();
        Self { faults: Arc::new(faults), whole: own.schedule.clone(), ..own }
    }

    fn of(run: Arc<Run>, mut milestones: Vec<Milestone>) -> Self {
        frames::mark(&mut milestones);
        let schedule = Schedule::of(&milestones, &run).into();
        Self { run, milestones: milestones.into(), schedule, ..Self::default() }
    }

    /// A run in which nothing happened.
    pub(crate) fn empty(label: &str) -> Self {
        Self { run: Run { label: label.into(), ..Run::default() }.into(), ..Self::default() }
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
        let masked = crate::model::secret::masked(&format!("{key}={value}")).into_owned();
        let value = masked.strip_prefix(key).and_then(|rest| rest.strip_prefix('='));
        Arc::make_mut(&mut self.run).meta.insert(key.into(), value.unwrap_or("***").into());
    }

    /// The components in order of start.
    pub fn components(&self) -> impl Iterator<Item = &Component> {
        self.schedule.components.values().map(|component| &**component)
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

    /// From the first judged milestone to the last.
    pub(crate) fn judged_window(&self) -> Option<Interval> {
        let judged = self.milestones.iter().filter(|milestone| milestone.is_judged());
        judged.map(|milestone| milestone.seen.extent()).reduce(Interval::hull)
    }

    /// What was still at work when its source ended.
    pub(crate) fn unfinished(&self) -> impl DoubleEndedIterator<Item = &Milestone> {
        self.faults.iter().filter(|fault| fault.is_unfinished())
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = &Milestone> {
        self.faults.iter().filter(|fault| fault.is_failure())
    }

    pub(crate) fn by_component(&self) -> HashMap<&Text, Vec<&Milestone>> {
        let mut found: HashMap<_, Vec<_>> = HashMap::new();
        self.milestones()
            .for_each(|milestone| found.entry(milestone.owner()).or_default().push(milestone));
        found
    }
}

fn lost_readiness(milestones: &[Milestone]) -> Option<Warning> {
    let lost =
        milestones.iter().filter(|m| m.seen.outcome == Outcome::Lost && m.trust() == Trust::Timed);
    let names: Vec<_> = lost.map(|milestone| &*milestone.seen.name).collect();
    let message = format!(
        "it is not known when {} first became ready, because a restart or a rollout has overwritten the \
         time or the dump has no pods",
        some_of(&names, 3)
    );
    (!names.is_empty()).then(|| Warning::new(Code::ReadinessLost, message))
}
