//! The saved form of a timeline, `bootdiff/timeline/v1`.
//!
//! Fields marked `skip_deserializing` are written for people and other programs, and derived again
//! on loading.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::milestone::Milestone;
use super::values::{Span, Word, intervals, spans, words};
use super::{SCHEMA, is_false, migrate};
use crate::base::{Cover, Interval, Micros, Stamp, Text, limits, some_of, yaml};
use crate::model::{self, Code, Evidence, Facts, Kind, Run, Sight, Sort, Source, Warning};
use crate::read::{Sightings, TooManyMilestones, merge_into};
use crate::timeline::{self, Basis, Fault, Timeline};

/// One run of a bootstrap. Times are seconds from the run's first record.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(title = "bootdiff timeline")]
pub struct Document {
    #[schemars(extend("const" = SCHEMA))]
    pub(super) schema: Text,
    #[serde(default)]
    label: Text,
    /// The first record as RFC 3339, unless the log lacks the year or the zone.
    #[serde(skip_deserializing)]
    started: Option<Text>,
    /// The first record's time, with as much as the log says of it.
    clock: Option<Text>,
    /// From `--meta`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    meta: BTreeMap<Text, Text>,
    kubernetes: Option<Text>,
    /// The most telling of `sources`.
    source: Word<Source>,
    #[serde(skip_deserializing, serialize_with = "yaml::on_one_line")]
    sources: Vec<Source>,
    /// The last record.
    end: Micros,
    /// When the command of a watch had ended well.
    #[serde(skip_serializing_if = "Option::is_none")]
    command_end: Option<Micros>,
    /// Something was still at work when its source ended.
    #[serde(default, skip_serializing_if = "is_false")]
    unfinished: bool,
    /// Its command failed, or its watch was ended early.
    #[serde(default, skip_serializing_if = "is_false")]
    broken_off: bool,
    /// A history keeps it although it failed or touched nothing, so it never serves as a baseline.
    #[serde(default, skip_serializing_if = "is_false")]
    no_baseline: bool,
    /// What it failed for, or lacked, when it was added to that history.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    faulted_for: BTreeSet<Word<model::FindingKind>>,
    /// Components, first to last.
    #[serde(skip_deserializing, serialize_with = "yaml::on_one_line")]
    critical_path: Vec<Text>,
    /// In order of start.
    #[serde(skip_deserializing, serialize_with = "yaml::one_per_line")]
    components: Vec<Component>,
    /// What this run can show.
    #[serde(serialize_with = "yaml::on_one_line")]
    kinds: Vec<Word<Kind>>,
    /// What each source can show. The first release did not write it.
    #[serde(default, serialize_with = "yaml::one_per_line")]
    coverage: Vec<Coverage>,
    /// The members of a directory or an archive that were used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    files: Vec<Text>,
    /// The members from which nothing could be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unread: Vec<Text>,
    /// In order of time.
    #[serde(serialize_with = "yaml::one_per_line")]
    milestones: Vec<Milestone>,
    /// What the sources complained about.
    #[serde(default, serialize_with = "yaml::one_per_line")]
    evidence: Vec<Evidence>,
    // Last and required: YAML that is cut short is still YAML, and would be a shorter run.
    warnings: Option<Vec<Warning>>,
}

#[derive(Serialize, JsonSchema)]
struct Component {
    name: Text,
    start: Micros,
    end: Option<Micros>,
    duration: Option<Micros>,
    basis: Option<Basis>,
    /// The idle time before it.
    wait: Micros,
    /// Off the critical path, the most that it could grow without delaying the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    slack: Option<Micros>,
    /// No rule knows it, so its name is a guess.
    #[serde(skip_serializing_if = "is_false")]
    guessed: bool,
    #[serde(serialize_with = "yaml::one_per_line")]
    spans: Vec<Span>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Coverage {
    source: Word<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<Text>,
    /// Its first record and its last.
    start: Micros,
    end: Micros,
    has_start: bool,
    #[serde(serialize_with = "yaml::on_one_line")]
    kinds: Vec<Word<Kind>>,
    #[serde(serialize_with = "yaml::on_one_line")]
    sights: Vec<Word<Sight>>,
    /// The sorts of workload of which a dump has no object at all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    uncollected: Vec<Word<Sort>>,
    /// The kinds of resource that a live watch would have seen, even if there was none.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    watched: BTreeSet<Text>,
    /// What a live watch could not read, each with the reason.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    refused: BTreeSet<Text>,
    /// If a live watch saw only some namespaces, these are they.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    namespaces: BTreeSet<Text>,
    /// How much earlier than the truth its times may be.
    resolution: Option<Micros>,
    /// The silences between its rotated files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    breaks: Vec<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hosts: Option<usize>,
    /// The version of each tool for which it prints one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    versions: BTreeMap<Text, Text>,
}

impl From<&model::Coverage> for Coverage {
    fn from(coverage: &model::Coverage) -> Self {
        Self {
            source: Word::Known(coverage.source),
            tool: coverage.tool.clone(),
            start: coverage.window.from,
            end: coverage.window.to,
            has_start: coverage.has_start,
            kinds: words(coverage.kinds.iter().copied()),
            sights: words(coverage.sights.iter().copied()),
            uncollected: words(coverage.uncollected.iter().copied()),
            resolution: Some(coverage.resolution),
            watched: coverage.watched.clone(),
            refused: coverage.refused.clone(),
            namespaces: coverage.namespaces.clone(),
            breaks: spans(&coverage.breaks),
            hosts: coverage.hosts,
            versions: coverage.versions.clone(),
        }
    }
}

impl Coverage {
    fn known(&self) -> Option<model::Coverage> {
        let source = self.source.known()?;
        Some(model::Coverage {
            uncollected: self.uncollected.iter().filter_map(Word::known).collect(),
            resolution: self.resolution.unwrap_or(migrate::resolution(source)),
            tool: self.tool.clone(),
            kinds: self.kinds.iter().filter_map(Word::known).collect(),
            sights: self.sights.iter().filter_map(Word::known).collect(),
            window: Interval::new(self.start, self.end),
            has_start: self.has_start,
            breaks: intervals(&self.breaks),
            hosts: self.hosts,
            versions: self.versions.clone(),
            watched: self.watched.clone(),
            refused: self.refused.clone(),
            namespaces: self.namespaces.clone(),
            source,
        })
    }
}

impl From<&timeline::Component> for Component {
    fn from(component: &timeline::Component) -> Self {
        let all: Cover = component.spans.iter().map(|span| span.interval).collect();
        Self {
            name: component.name.clone(),
            start: component.start,
            end: component.end(),
            duration: component.length(),
            basis: component.basis,
            wait: component.idle.length(),
            slack: component.slack,
            guessed: component.is_guessed,
            spans: spans(all.parts()),
        }
    }
}

/// The run's start as RFC 3339, if the log says enough.
pub fn started(run: &Run) -> Option<Text> {
    run.clock.filter(|clock| clock.is_absolute()).map(|clock| clock.to_string().into())
}

impl From<&Timeline> for Document {
    fn from(timeline: &Timeline) -> Self {
        let run = &timeline.run;
        let mut kinds = run.kinds();
        kinds.extend(timeline.milestones().map(|milestone| milestone.seen.kind));
        Self {
            schema: SCHEMA.into(),
            label: run.label.clone(),
            started: started(run),
            clock: run.clock.map(|clock| clock.to_string().into()),
            meta: run.meta.clone(),
            kubernetes: run.kubernetes.clone(),
            source: Word::Known(run.source()),
            sources: run.sources(),
            end: run.end,
            command_end: run.command_end,
            no_baseline: run.is_no_baseline,
            broken_off: run.has_broken_off,
            faulted_for: words(run.faulted_for.iter().copied()),
            unfinished: timeline.faults().any(|fault| fault.fault == Some(Fault::Unfinished)),
            critical_path: timeline.schedule().critical().into_iter().cloned().collect(),
            components: timeline.components().map(Component::from).collect(),
            kinds: words(kinds),
            coverage: run.coverage.iter().map(Coverage::from).collect(),
            files: run.files.clone(),
            unread: run.unread.clone(),
            milestones: timeline.milestones().map(Milestone::from).collect(),
            evidence: run.evidence.clone(),
            warnings: Some(run.warnings.clone()),
        }
    }
}

impl Document {
    pub(super) fn into_facts(self) -> Result<Facts, Error> {
        let passed_over = self.passed_over();
        let mut warnings =
            self.warnings.ok_or_else(|| Error::Damaged("it ends before `warnings`".into()))?;
        warnings.extend(passed_over);
        if self.milestones.len() > limits::MILESTONES {
            return Err(TooManyMilestones.into());
        }
        let kinds: BTreeSet<_> = self.kinds.iter().filter_map(Word::known).collect();
        for Milestone { kind, name, .. } in &self.milestones {
            if let Some(kind) = kind.known().filter(|kind| !kinds.contains(kind)) {
                return Err(Error::Damaged(format!("`kinds` lacks {kind}, the kind of {name}")));
            }
        }
        let mut sightings: Vec<_> =
            self.milestones.into_iter().filter_map(Milestone::into_sighting).collect();
        // A later release may know that two names are one.
        sightings.sort_by_key(|sighting| sighting.at);
        let mut merged = Sightings::new();
        for sighting in sightings {
            merge_into(&mut merged, sighting, Micros::ZERO);
        }
        let sightings = merged.into_values().collect();
        let run = Run {
            label: self.label,
            meta: self.meta,
            kubernetes: self.kubernetes,
            coverage: self.coverage.iter().filter_map(Coverage::known).collect(),
            files: self.files,
            unread: self.unread,
            clock: self.clock.and_then(|clock| Some(Stamp::parse(clock.as_bytes())?.0)),
            end: self.end,
            command_end: self.command_end,
            evidence: self.evidence,
            warnings,
            is_no_baseline: self.no_baseline,
            has_broken_off: self.broken_off,
            // A later release's kind may say that the run was broken, so it is taken to.
            faulted_for: (self.faulted_for.iter())
                .map(|kind| kind.known().unwrap_or(model::FindingKind::Failed))
                .collect(),
            company: model::Company::None,
        };
        let mut facts = Facts { run, sightings };
        if facts.run.coverage.is_empty() {
            let source = self.source.known().unwrap_or(Source::Patterns);
            migrate::add_coverage(&mut facts, source, kinds, self.unfinished);
        }
        migrate::drop_outdated(&mut facts);
        migrate::add_broken_off(&mut facts);
        migrate::add_kinds_to_waits(&mut facts);
        Ok(facts)
    }

    fn passed_over(&self) -> Option<Warning> {
        let sources = self.coverage.iter().map(|coverage| &coverage.source).chain([&self.source]);
        let kinds = self.milestones.iter().map(|milestone| &milestone.kind).chain(&self.kinds);
        let later: BTreeSet<_> =
            sources.filter_map(Word::later).chain(kinds.filter_map(Word::later)).collect();
        let names = some_of(&Vec::from_iter(later), 5);
        let message = format!(
            "this release does not know {names}, and passes it over; upgrade bootdiff to judge it"
        );
        (!names.is_empty()).then(|| Warning::new(Code::LaterRelease, message))
    }
}
