//! The facts of a run. These are saved, and all else is derived from them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Coverage, Evidence, FindingKind, Kind, Sight, Sighting, Source, Warning};
use crate::base::{Micros, Stamp, Text};

#[derive(Clone, Debug)]
pub struct Facts {
    pub run: Run,
    pub sightings: Vec<Sighting>,
}

impl Facts {
    /// The largest instant or length that a saved timeline would hold.
    pub fn greatest_time(&self) -> Micros {
        let seen = self.sightings.iter().flat_map(|sighting| {
            let phases = sighting.workload.iter().flat_map(|workload| workload.phases.values());
            let spells = sighting.workload.iter().flat_map(|workload| &workload.spells);
            let ends = spells.map(|spell| spell.interval.to).chain(sighting.end.latest());
            phases.copied().chain(ends).chain(sighting.took).chain([sighting.extent().to])
        });
        let said = self.run.evidence.iter().flat_map(|e| e.longest.into_iter().chain([e.until]));
        seen.chain(said).fold(self.run.end, Micros::max)
    }
}

/// The other runs that a run was found among. This is not saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Company {
    /// It was named by itself, so the user has chosen its place in the order.
    #[default]
    None,
    /// bootdiff saved them into one folder, one after another.
    History,
    /// They are the files of any other folder, and have no order.
    Fleet,
}

/// What is known of a run besides its milestones. Times count from its first record.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub label: Text,
    pub meta: BTreeMap<Text, Text>,
    pub kubernetes: Option<Text>,
    /// One for each source, the most telling first.
    pub coverage: Vec<Coverage>,
    /// The members of a directory or an archive that were used.
    pub files: Vec<Text>,
    /// The members from which nothing could be read. A baseline may show that one should have been.
    pub unread: Vec<Text>,
    /// The first record's time, with no more than the log says of it.
    pub clock: Option<Stamp>,
    /// The last record.
    pub end: Micros,
    /// When the command of a watch had ended well.
    pub command_end: Option<Micros>,
    pub evidence: Vec<Evidence>,
    pub warnings: Vec<Warning>,
    pub company: Company,
    /// Its command failed, or its watch was ended early.
    pub has_broken_off: bool,
    /// A history keeps it although it failed or touched nothing.
    pub is_no_baseline: bool,
    /// What it failed for, or lacked, when it was added to that history.
    pub faulted_for: BTreeSet<FindingKind>,
}

impl Run {
    pub fn source(&self) -> Source {
        self.coverage.first().map_or(Source::Patterns, |coverage| coverage.source)
    }

    pub fn sources(&self) -> Vec<Source> {
        let mut sources: Vec<_> = self.coverage.iter().map(|coverage| coverage.source).collect();
        sources.dedup();
        sources
    }

    /// Its sources in words: `ansible, audit`.
    pub fn source_names(&self) -> String {
        self.coverage.iter().map(Coverage::name).collect::<Vec<_>>().join(", ")
    }

    pub fn kinds(&self) -> BTreeSet<Kind> {
        self.coverage.iter().flat_map(|coverage| &coverage.kinds).copied().collect()
    }

    /// The sources that can show a kind.
    pub fn showing(&self, kind: Kind) -> impl Iterator<Item = &Coverage> + Clone {
        self.coverage.iter().filter(move |coverage| coverage.kinds.contains(&kind))
    }

    pub fn shows(&self, kind: Kind) -> bool {
        self.showing(kind).next().is_some()
    }

    /// Whether a source that shows this kind saw the run begin.
    pub fn saw_start_of(&self, kind: Kind) -> bool {
        self.showing(kind).any(|coverage| coverage.has_start)
    }

    pub fn sees(&self, kind: Kind, sight: Sight) -> bool {
        self.showing(kind).any(|coverage| coverage.sights.contains(&sight))
    }

    /// The resolution of its coarsest clock. Two times that lie closer than this have no sure order.
    pub fn resolution(&self) -> Micros {
        self.coverage.iter().map(|coverage| coverage.resolution).max().unwrap_or_default()
    }

    /// Whether it has objects, and was not saved by a release that kept less of them.
    pub fn has_statuses(&self) -> bool {
        self.has_sight(Sight::Statuses)
    }

    /// Whether its first record is the beginning of the deployment. Beside a cluster's own record, which may
    /// begin at any time, a script's first line is not.
    pub fn has_beginning(&self) -> bool {
        let is_in_cluster =
            |coverage: &&Coverage| coverage.kinds.iter().any(|kind| kind.is_in_cluster());
        let first = self
            .coverage
            .iter()
            .min_by_key(|coverage| (!is_in_cluster(coverage), coverage.window.from));
        first.is_some_and(|coverage| coverage.sights.contains(&Sight::Beginning))
    }

    pub fn has_sight(&self, sight: Sight) -> bool {
        self.coverage.iter().any(|coverage| coverage.sights.contains(&sight))
    }

    /// Whether a history keeps it although it was broken, lacked something or touched nothing. Its length then
    /// says nothing, whereas that of a run which was only late does.
    pub fn was_incomplete(&self) -> bool {
        let mut kinds = self.faulted_for.iter();
        self.is_no_baseline
            && (self.faulted_for.is_empty()
                || kinds.any(|kind| FindingKind::INCOMPLETE.contains(kind)))
    }

    pub fn has_start(&self) -> bool {
        self.coverage.iter().any(|coverage| coverage.has_start)
    }

    /// What the log's own clock showed at `at`.
    pub fn time_of_day(&self, at: Micros) -> Option<Text> {
        self.clock.map(|clock| clock.time_of_day_after(at).into())
    }
}
