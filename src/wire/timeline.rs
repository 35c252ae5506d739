//! The saved form of a timeline, `bootdiff/timeline/v1`.
//!
//! Fields marked `skip_deserializing` are written for people and other programs, and derived again
//! on loading.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::evidence::Evidence;
use super::{SCHEMA, is_false, migrate};
use crate::catalogue::Trust;
use crate::model::{
    self, Aspect, Code, End, Facts, Health, Interval, Kind, Micros, Phase, Place, Rollout, Run,
    Sight, Sighting, Sightings, Sort, Source, Spec, Stamp, Symptom, Text, Trouble, Warning,
    Workload, merge_into,
};
use crate::source::TooManyMilestones;
use crate::timeline::{self, Basis, Timeline};
use crate::{limits, yaml};

/// One of the words of a list that later releases may add to.
#[derive(Clone, Serialize, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
#[serde(untagged)]
#[schemars(with = "T", inline, bound = "T: JsonSchema")]
enum Word<T> {
    Known(T),
    Later(String),
}

impl<T: Copy> Word<T> {
    fn known(&self) -> Option<T> {
        match self {
            Self::Known(word) => Some(*word),
            Self::Later(_) => None,
        }
    }

    fn later(&self) -> Option<&str> {
        match self {
            Self::Known(_) => None,
            Self::Later(word) => Some(word),
        }
    }
}

fn words<T, C: FromIterator<Word<T>>>(known: impl IntoIterator<Item = T>) -> C {
    known.into_iter().map(Word::Known).collect()
}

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
    /// Something was still at work when its source ended.
    #[serde(default, skip_serializing_if = "is_false")]
    unfinished: bool,
    /// It is kept in a history although it was broken or incomplete, so it never serves as a baseline.
    #[serde(default, skip_serializing_if = "is_false")]
    no_baseline: bool,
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

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
struct Span {
    start: Micros,
    end: Micros,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Spell {
    phase: Word<Phase>,
    start: Micros,
    end: Micros,
}

fn spans(intervals: &[Interval]) -> Vec<Span> {
    intervals.iter().map(|interval| Span { start: interval.from, end: interval.to }).collect()
}

fn intervals(spans: &[Span]) -> Vec<Interval> {
    spans.iter().map(|span| Interval::new(span.start, span.end)).collect()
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
    kinds: Vec<Word<Kind>>,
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
    /// How much earlier than the truth its times may be.
    resolution: Option<Micros>,
    /// The silences between its rotated files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    breaks: Vec<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hosts: Option<usize>,
}

/// How a milestone ended.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Outcome {
    /// It is done, or it is an instant.
    Done,
    /// It is asked to do nothing: it is scaled to zero, or suspended.
    Idle,
    /// It is ready, but the time at which it first was is not known.
    Lost,
    /// The source ends before it does.
    Unfinished,
    /// It is not ready, and was created within seconds of the last change in the dump.
    Starting,
    /// A dump shows that it is not ready.
    Unready,
    Failed,
}

impl Outcome {
    fn of(seen: &Sighting) -> Self {
        match &seen.health {
            Health::Failed(_) => Self::Failed,
            Health::Unready(trouble) if trouble.is_just_created => Self::Starting,
            Health::Unready(_) => Self::Unready,
            _ if seen.end.is_open() => Self::Unfinished,
            Health::Idle => Self::Idle,
            Health::Ready if seen.end.is_lost() => Self::Lost,
            Health::Ready => Self::Done,
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Milestone {
    at: Micros,
    #[serde(skip_deserializing)]
    component: Text,
    kind: Word<Kind>,
    name: Text,
    /// When it was done or ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<Micros>,
    /// If the time of its first readiness is lost, the latest that this can have been.
    #[serde(skip_serializing_if = "Option::is_none")]
    ready_by: Option<Micros>,
    /// The time spent in a play, a role or a task, over all of its calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    took: Option<Micros>,
    /// How often it was called, if more than once.
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<u32>,
    #[serde(default, skip_serializing_if = "is_false")]
    failed: bool,
    /// How it ended, unless it ended well or `failed` says it.
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<Word<Outcome>>,
    /// What an object that is not ready shows of the reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    symptom: Option<Word<Symptom>>,
    /// How many of its pods or nodes are ready, if not all are.
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<model::ReadyCount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Text>,
    #[serde(skip_deserializing)]
    role: Trust,
    /// What gave it its component.
    #[serde(skip_deserializing)]
    rule: Text,
    /// Whose it is, where the source itself says.
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<Text>,
    /// The reader that saw a step, or the kind of a resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<Text>,
    /// When it was at work, if it can leave off and return.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    turns: Vec<Span>,
    /// The milestones that it is declared to wait for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    needs: Vec<Text>,
    /// It looks only this often whether its turn has come.
    #[serde(skip_serializing_if = "Option::is_none")]
    poll: Option<Micros>,
    /// It existed before: a starting server announced it, or the log lacks its creation.
    #[serde(default, skip_serializing_if = "is_false")]
    replayed: bool,
    /// It may be gone from a later dump.
    #[serde(default, skip_serializing_if = "is_false")]
    transient: bool,
    /// It failed, and its job went on to further steps.
    #[serde(default, skip_serializing_if = "is_false")]
    tolerated: bool,
    /// Its source says that it only holds other milestones.
    #[serde(default, skip_serializing_if = "is_false")]
    frame: bool,
    /// The kind of a workload's object.
    #[serde(skip_serializing_if = "Option::is_none")]
    sort: Option<Word<Sort>>,
    /// When a workload's first pod was ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    serving: Option<Micros>,
    /// The phases of the pods that a workload waited for, in order of time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    spells: Vec<Spell>,
    /// The longest that any pod of a workload spent in each phase.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Micros>")]
    phases: BTreeMap<Word<Phase>, Micros>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    images: BTreeSet<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chart: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replicas: Option<u32>,
    /// What it was asked to run. A key is an aspect such as `image`, with the name of its container if it has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    spec: BTreeMap<String, Text>,
    /// Nothing dates its readiness, so it is judged only for its health and its presence.
    #[serde(default, skip_serializing_if = "is_false")]
    clockless: bool,
    /// The short words of its status, by the condition or the field that holds each.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    status: model::StatusWords,
    /// Set if it stands for several objects, whose names are generated.
    #[serde(skip_serializing_if = "Option::is_none")]
    copies: Option<model::Copies>,
    /// If it is the time of a later rollout, how old the object was when that began.
    #[serde(skip_serializing_if = "Option::is_none")]
    rollout_after: Option<Micros>,
    /// It existed before the run, which did nothing to it.
    #[serde(default, skip_serializing_if = "is_false")]
    untouched: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Text>,
    #[serde(default)]
    line: u64,
    /// Bytes from the start of the decoded text.
    #[serde(default)]
    offset: u64,
}

impl From<&timeline::Milestone> for Milestone {
    fn from(milestone: &timeline::Milestone) -> Self {
        let seen = Sighting::clone(&milestone.seen);
        let Workload { sort, phases, spells, serving, images } =
            seen.workload.as_deref().cloned().unwrap_or_default();
        let setting = |aspect| seen.spec.as_ref()?.get(&(aspect, None)).cloned();
        let (chart, replicas) = (
            setting(Aspect::Chart),
            setting(Aspect::Replicas).and_then(|count| count.parse().ok()),
        );
        let (outcome, trouble) =
            (Outcome::of(&seen), seen.health.trouble().cloned().unwrap_or_default());
        let spell = |model::Spell { phase, interval }| Spell {
            phase: Word::Known(phase),
            start: interval.from,
            end: interval.to,
        };
        Self {
            at: seen.at,
            component: milestone.owner().clone(),
            kind: Word::Known(seen.kind),
            name: seen.name,
            end: seen.end.time(),
            ready_by: seen.end.latest().filter(|_| seen.end.is_lost() || !milestone.has_place()),
            symptom: trouble.symptom.map(Word::Known),
            count: trouble.count,
            sort: sort.map(Word::Known),
            serving,
            spells: spells.into_iter().map(spell).collect(),
            took: seen.took,
            calls: seen.calls,
            failed: outcome == Outcome::Failed,
            outcome: (!matches!(outcome, Outcome::Done | Outcome::Failed))
                .then_some(Word::Known(outcome)),
            message: trouble.message,
            role: milestone.trust(),
            rule: milestone.assigned.grounds.to_string().into(),
            owner: seen.owner,
            tool: seen.tool,
            turns: spans(&seen.turns),
            needs: seen.needs,
            poll: seen.poll,
            replayed: seen.replayed,
            transient: seen.transient,
            tolerated: trouble.is_tolerated,
            frame: seen.is_frame,
            phases: phases.into_iter().map(|(phase, time)| (Word::Known(phase), time)).collect(),
            images,
            chart,
            replicas,
            spec: seen
                .spec
                .iter()
                .flat_map(|spec| spec.settings())
                .filter(|((what, _), _)| !matches!(what, Aspect::Chart | Aspect::Replicas))
                .map(|((what, of), value)| {
                    (
                        of.as_ref().map_or(what.to_string(), |of| format!("{what} {of}")),
                        value.clone(),
                    )
                })
                .collect(),
            clockless: seen.is_clockless,
            status: seen.status.as_deref().cloned().unwrap_or_default(),
            copies: seen.copies,
            rollout_after: if let Rollout::Later(age) = seen.rollout { Some(age) } else { None },
            untouched: seen.rollout == Rollout::Untouched,
            file: seen.place.file,
            line: seen.place.line,
            offset: seen.place.offset,
        }
    }
}

impl Milestone {
    fn health_and_end(&self) -> (Health, End) {
        let trouble = Trouble {
            symptom: self.symptom.as_ref().and_then(Word::known),
            message: self.message.clone(),
            count: self.count,
            is_tolerated: self.tolerated,
            witness: None,
            is_just_created: self.outcome == Some(Word::Known(Outcome::Starting)),
        };
        let stated = End::stated(self.end);
        match self.outcome.as_ref().unwrap_or(&Word::Known(Outcome::Done)) {
            _ if self.failed => (Health::Failed(trouble), stated),
            Word::Known(Outcome::Done) => (Health::Ready, stated),
            Word::Known(Outcome::Idle) => (Health::Idle, stated),
            Word::Known(Outcome::Lost) => (Health::Ready, self.ready_by.map_or(End::Lost, End::By)),
            Word::Known(Outcome::Unfinished) => (Health::Ready, End::Open(self.end)),
            Word::Known(Outcome::Starting | Outcome::Unready) => (Health::Unready(trouble), stated),
            Word::Known(Outcome::Failed) => (Health::Failed(trouble), stated),
            // Only a milestone that did not simply end well is saved with an outcome.
            Word::Later(word) => {
                let message = format!(
                    "{}: this release does not know its outcome `{word}`; upgrade bootdiff",
                    self.name
                );
                (Health::failed(Some(message.into())), stated)
            }
        }
    }

    /// Nothing, if it is of a later release's kind. A failure counts whatever its kind.
    fn into_sighting(self) -> Option<Sighting> {
        let (health, end) = self.health_and_end();
        let is_fault = health.trouble().is_some() || end.is_open();
        let kind = self.kind.known().or(is_fault.then_some(Kind::Custom))?;
        let phases =
            self.phases.iter().filter_map(|(phase, time)| Some((phase.known()?, *time))).collect();
        let spell = |own: &Spell| {
            Some(model::Spell {
                phase: own.phase.known()?,
                interval: Interval::new(own.start, own.end),
            })
        };
        let settings = self.spec.into_iter().filter_map(|(key, value)| {
            let (what, of) =
                key.split_once(' ').map_or((&*key, None), |(what, of)| (what, Some(of.into())));
            Some(((serde_json::from_value(what.into()).ok()?, of), value))
        });
        let chart = self.chart.map(|chart| ((Aspect::Chart, None), chart));
        let replicas =
            self.replicas.map(|count| ((Aspect::Replicas, None), count.to_string().into()));
        let spec: Spec = settings.chain(chart).chain(replicas).collect();
        let mut workload = Workload {
            sort: self.sort.and_then(|sort| sort.known()),
            phases,
            spells: self.spells.iter().filter_map(spell).collect(),
            serving: self.serving,
            images: self.images,
        };
        if let Some(end) =
            self.end.filter(|_| workload.sort.is_none() && workload.spells.is_empty())
        {
            workload.spells = migrate::spells(&workload.phases, Interval::new(self.at, end));
        }

        Some(Sighting {
            at: self.at,
            kind,
            name: self.name,
            place: Place { file: self.file, line: self.line, offset: self.offset },
            tool: self.tool,
            owner: self.owner,
            end,
            health,
            turns: intervals(&self.turns),
            took: self.took,
            calls: self.calls,

            replayed: self.replayed,
            transient: self.transient,
            is_frame: self.frame,
            needs: self.needs,
            poll: self.poll,
            is_clockless: self.clockless,
            spec: (spec != Spec::default()).then(|| spec.into()),
            status: (!self.status.is_empty()).then(|| self.status.into()),
            copies: self.copies,
            rollout: if self.untouched {
                Rollout::Untouched
            } else {
                self.rollout_after.map_or(Rollout::First, Rollout::Later)
            },
            workload: (workload != Workload::default()).then(|| Arc::new(workload)),
        })
    }
}

impl From<&model::Coverage> for Coverage {
    fn from(own: &model::Coverage) -> Self {
        Self {
            source: Word::Known(own.source),
            tool: own.tool.clone(),
            start: own.window.from,
            end: own.window.to,
            has_start: own.has_start,
            kinds: words(own.kinds.iter().copied()),
            sights: words(own.sights.iter().copied()),
            uncollected: words(own.uncollected.iter().copied()),
            resolution: Some(own.resolution),
            watched: own.watched.clone(),
            refused: own.refused.clone(),
            breaks: spans(&own.breaks),
            hosts: own.hosts,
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
            watched: self.watched.clone(),
            refused: self.refused.clone(),
            source,
        })
    }
}

impl From<&timeline::Component> for Component {
    fn from(own: &timeline::Component) -> Self {
        let all: model::Cover = own.spans.iter().map(|span| span.interval).collect();
        Self {
            name: own.name.clone(),
            start: own.start,
            end: own.end(),
            duration: own.length(),
            basis: own.basis,
            wait: own.idle.length(),
            slack: own.slack,
            guessed: own.is_guessed,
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
            no_baseline: run.is_no_baseline,
            unfinished: timeline.faults().any(timeline::Milestone::is_unfinished),
            critical_path: timeline.schedule().critical().into_iter().cloned().collect(),
            components: timeline.components().map(Component::from).collect(),
            kinds: words(
                run.kinds()
                    .into_iter()
                    .chain(timeline.milestones().map(|milestone| milestone.seen.kind))
                    .collect::<BTreeSet<_>>(),
            ),
            coverage: run.coverage.iter().map(Coverage::from).collect(),
            files: run.files.clone(),
            unread: run.unread.clone(),
            milestones: timeline.milestones().map(Milestone::from).collect(),
            evidence: run.evidence.iter().map(Evidence::from).collect(),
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
            evidence: self.evidence.into_iter().map(Into::into).collect(),
            warnings,
            is_no_baseline: self.no_baseline,
            company: model::Company::None,
        };
        let mut facts = Facts { run, sightings };
        if facts.run.coverage.is_empty() {
            let source = self.source.known().unwrap_or(Source::Patterns);
            migrate::add_coverage(&mut facts, source, kinds, self.unfinished);
        }
        migrate::drop_outdated(&mut facts);
        Ok(facts)
    }

    fn passed_over(&self) -> Option<Warning> {
        let sources = self.coverage.iter().map(|coverage| &coverage.source).chain([&self.source]);
        let kinds = self.milestones.iter().map(|milestone| &milestone.kind).chain(&self.kinds);
        let later: BTreeSet<_> =
            sources.filter_map(Word::later).chain(kinds.filter_map(Word::later)).collect();
        let names = model::some_of(&Vec::from_iter(later), 5);
        let message = format!(
            "this release does not know {names}, and passes it over; upgrade bootdiff to judge it"
        );
        (!names.is_empty()).then(|| Warning::new(Code::LaterRelease, message))
    }
}
