//! One run: its facts, and the components and durations that follow from them.

pub mod chain;
pub mod evidence;
pub mod saved;

use std::collections::BTreeSet;

use indexmap::IndexMap;

use self::chain::Chain;
use crate::catalogue::{Assignment, Basis, Catalogue, Role};
use crate::sighting::{Evidence, Identity, Kind, Sighting};
use crate::source::Source;
use crate::text::{Text, counted, some_of};
use crate::time::Micros;
use crate::warning::{Code, Warning};

/// What is known of a run besides its milestones.
#[derive(Clone, Debug)]
pub struct Run {
    pub label: Text,
    pub kubernetes: Option<Text>,
    pub source: Source,
    /// What this log can show.
    pub kinds: BTreeSet<Kind>,
    /// The members of a directory or an archive that were used.
    pub files: Vec<Text>,
    /// What else the input held.
    pub other_sources: Vec<Source>,
    /// The last record.
    pub end: Micros,
    pub from_start: bool,
    /// The source marks the end of a run, and this one has no such mark.
    pub unfinished: bool,
    pub evidence: Vec<Evidence>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub struct Milestone {
    pub seen: Sighting,
    pub identity: Identity,
    pub assigned: Assignment,
    /// It came after the bootstrap had ended.
    pub is_late: bool,
    /// In a consensus: most of the runs lack its whole component.
    pub is_rare: bool,
}

impl Milestone {
    pub fn component(&self) -> &Text {
        &self.assigned.component
    }
}

#[derive(Clone, Debug)]
pub struct Component {
    pub name: Text,
    pub start: Micros,
    pub end: Option<Micros>,
    pub duration: Option<Micros>,
    pub is_guessed: bool,
    /// Whether any of its milestones is more than `info`.
    pub is_judged: bool,
}

/// One run of a bootstrap: its milestones in order of time, and the components they belong to.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub(crate) run: Run,
    pub(crate) milestones: Vec<Milestone>,
    pub(crate) components: Vec<Component>,
}

impl Timeline {
    /// Derives components and durations. Logs and saved timelines both come this way, so a newer
    /// catalogue changes both alike.
    pub(crate) fn derive(
        mut run: Run,
        mut sightings: Vec<Sighting>,
        catalogue: Catalogue<'_>,
    ) -> Self {
        sightings.sort_by_key(|sighting| sighting.at);
        let assigned = catalogue.assign(&sightings);
        let mut milestones: Vec<_> = (sightings.into_iter().zip(assigned))
            .map(|(seen, assigned)| Milestone {
                identity: seen.identity(),
                seen,
                assigned,
                is_late: false,
                is_rare: false,
            })
            .collect();
        run.warnings.retain(|warning| warning.code != Code::AfterBootstrap);
        // A measured task may take hours and still be part of the run.
        if !run.source.measures_time() {
            run.warnings.extend(end_bootstrap(&mut milestones));
        }
        Self::of(run, milestones)
    }

    /// `milestones` must be in order of time.
    pub(crate) fn of(run: Run, milestones: Vec<Milestone>) -> Self {
        let components = components(&milestones, run.source.measures_time());
        Self { run, milestones, components }
    }

    /// The name of this run in reports.
    pub fn label(&self) -> &str {
        &self.run.label
    }

    /// Each component in order of start, with its duration where the log shows one.
    pub fn durations(&self) -> impl Iterator<Item = (&str, Option<std::time::Duration>)> {
        self.components.iter().map(|c| (&*c.name, c.duration.map(Micros::to_duration)))
    }

    /// The doubts about this run.
    pub fn warnings(&self) -> &[Warning] {
        &self.run.warnings
    }

    /// The members of a directory or an archive that the run was read from.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.run.files.iter().map(|file| &**file)
    }

    /// Which source and which files were used, if the input left a choice.
    pub fn provenance(&self) -> Option<String> {
        let Run { label, source, files, other_sources, .. } = &self.run;
        let mut note = format!("{label}: read as {source}");
        if !files.is_empty() {
            note += &format!(" from {}", some_of(files, 12));
        }
        if !other_sources.is_empty() {
            let others: Vec<_> = other_sources.iter().map(Source::to_string).collect();
            note += &format!("; --source can choose {} instead", others.join(" or "));
        }
        (!files.is_empty() || !other_sources.is_empty()).then_some(note)
    }

    /// When the last thing that is judged happened.
    pub(crate) fn last_judged(&self) -> Option<Micros> {
        let judged = self.components.iter().filter(|component| component.is_judged);
        let own = self.milestones.iter().filter(|m| m.assigned.role > Role::Info);
        judged.filter_map(|c| c.end).chain(own.map(|m| m.seen.end.unwrap_or(m.seen.at))).max()
    }
}

/// A bootstrap ends at the first gap that is longer than both an hour and the run so far.
fn end_bootstrap(milestones: &mut [Milestone]) -> Option<Warning> {
    let judged = milestones.iter().filter(|m| m.assigned.role > Role::Info);
    // A pattern may match in a file from another day or zone, and must not start the count.
    let start = judged.clone().position(|m| m.seen.kind != Kind::Custom);
    let mut judged = judged.skip(start.unwrap_or(0));
    let first = judged.next()?;
    let mut latest = first.seen.end.unwrap_or(first.seen.at);
    let (next, gap) = judged.find_map(|m| {
        let gap = m.seen.at - latest;
        let so_far = latest - first.seen.at;
        latest = latest.max(m.seen.end.unwrap_or(m.seen.at));
        (gap > Micros::HOUR.max(so_far)).then_some((m.seen.at, gap))
    })?;
    let mut count = 0;
    for late in milestones.iter_mut().filter(|m| m.seen.at >= next) {
        count += usize::from(late.assigned.role > Role::Info);
        (late.is_late, late.assigned.role) = (true, Role::Info);
    }
    let count = counted(count, "later milestone");
    let message = format!("a silence of {gap} ends the bootstrap, which leaves {count} unjudged");
    Some(Warning::new(Code::AfterBootstrap, message))
}

fn components(milestones: &[Milestone], is_measured: bool) -> Vec<Component> {
    // A component starts with its most trusted milestone: a first use may be another's doing.
    let mut first: IndexMap<&Text, &Milestone> = IndexMap::new();
    for milestone in milestones {
        let known = first.entry(milestone.component()).or_insert(milestone);
        if milestone.assigned.role > known.assigned.role {
            *known = milestone;
        }
    }
    let mut components: IndexMap<&Text, Component> = (first.into_iter())
        .map(|(name, first)| {
            let component = Component {
                name: name.clone(),
                start: first.seen.at,
                end: None,
                duration: None,
                is_guessed: matches!(first.assigned.basis, Basis::Guess(_)),
                is_judged: first.assigned.role > Role::Info,
            };
            (name, component)
        })
        .collect();

    let timed = milestones.iter().filter(|m| m.assigned.role == Role::Timed);
    if is_measured {
        for milestone in timed.filter(|milestone| milestone.seen.took.is_some()) {
            let component = &mut components[milestone.component()];
            *component.duration.get_or_insert_default() += milestone.seen.took.unwrap_or_default();
            component.end = component.duration.map(|duration| component.start + duration);
        }
    } else {
        let chain = Chain::new(timed.map(|m| (&m.seen, m.component(), ())));
        for (name, charge) in chain.charges() {
            if !charge.is_open {
                (components[name].end, components[name].duration) =
                    (Some(charge.end), Some(charge.total));
            }
        }
    }
    let mut components: Vec<_> = components.into_values().collect();
    components.sort_by_key(|component| component.start);
    components
}
