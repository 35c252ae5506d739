//! The saved form of a milestone. It is kept apart from the model, so that the model can change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Span, Word, intervals, spans};
use super::{is_false, migrate};
use crate::base::{Interval, Micros, Text, yaml};
use crate::model::{
    self, Aspect, End, Health, Kind, Phase, Place, Rollout, Sighting, Sort, Spec, Symptom, Trouble,
    Workload,
};
use crate::timeline::{self, Role};

#[serde_with::apply(
    Option => #[serde(skip_serializing_if = "Option::is_none")],
    bool => #[serde(default, skip_serializing_if = "is_false")],
    Vec => #[serde(default, skip_serializing_if = "Vec::is_empty")],
    BTreeSet => #[serde(default, skip_serializing_if = "BTreeSet::is_empty")],
    BTreeMap => #[serde(default, skip_serializing_if = "BTreeMap::is_empty")],
)]
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Milestone {
    at: Micros,
    #[serde(skip_deserializing)]
    component: Text,
    pub kind: Word<Kind>,
    pub name: Text,
    /// When it was done or ready.
    end: Option<Micros>,
    /// If the time of its first readiness is lost or it times a second rollout, the latest that this can have been.
    ready_by: Option<Micros>,
    /// The time spent in a play, a role or a task, over all of its calls.
    took: Option<Micros>,
    /// How often it was called, if more than once.
    calls: Option<u32>,
    failed: bool,
    /// How it ended, unless it ended well or `failed` says it.
    outcome: Option<Word<Outcome>>,
    /// What an object that is not ready shows of the reason.
    symptom: Option<Word<Symptom>>,
    /// How many of its pods or nodes are ready, if not all are.
    count: Option<model::ReadyCount>,
    message: Option<Text>,
    #[serde(skip_deserializing)]
    role: Role,
    /// What gave it its component.
    #[serde(skip_deserializing)]
    rule: Text,
    /// Whose it is, where the source itself says.
    owner: Option<Text>,
    /// The reader that saw a step, or the kind of a resource.
    tool: Option<Text>,
    /// When it was at work, if it can leave off and return.
    #[serde(serialize_with = "yaml::one_per_line")]
    turns: Vec<Span>,
    /// The milestones that it is declared to wait for.
    needs: Vec<Text>,
    /// Its controller checks its dependencies at this interval, so it may start that much late.
    poll: Option<Micros>,
    /// It existed before: a starting server announced it, or the log lacks its creation.
    replayed: bool,
    /// It may be gone from a later dump.
    transient: bool,
    /// It failed, and its job went on to further steps.
    tolerated: bool,
    /// Its source says that it only holds other milestones.
    frame: bool,
    /// The kind of a workload's object.
    sort: Option<Word<Sort>>,
    /// When a workload's first pod was ready.
    serving: Option<Micros>,
    /// The longest time in which a workload had no ready pod, although it had one when the run began.
    outage: Option<model::Outage>,
    /// The phases of the pods that a workload waited for, in order of time.
    #[serde(serialize_with = "yaml::one_per_line")]
    spells: Vec<Spell>,
    /// The longest that any pod of a workload spent in each phase.
    #[schemars(with = "BTreeMap<String, Micros>")]
    phases: BTreeMap<Word<Phase>, Micros>,
    images: BTreeSet<Text>,
    chart: Option<Text>,
    replicas: Option<u32>,
    /// What it was asked to run. A key is an aspect such as `image`, with its container or its field. A value
    /// such as `text 3f` is the fingerprint of a free text.
    spec: BTreeMap<String, Text>,
    /// Nothing dates its readiness, so it is judged only for its health and its presence.
    clockless: bool,
    /// Whether a tool has written it, and not only waited for it or looked at it.
    applied: Option<bool>,
    /// The short words of its status, by the condition or the field that holds each.
    status: BTreeMap<Text, Text>,
    /// Set if it stands for several objects, whose names are generated.
    copies: Option<model::Copies>,
    /// If it is the time of a later rollout, how old the object was when that began.
    rollout_after: Option<Micros>,
    /// It existed before the run, which did nothing to it.
    untouched: bool,
    file: Option<Text>,
    #[serde(default)]
    line: u64,
    /// Bytes from the start of the decoded text.
    #[serde(default)]
    offset: u64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Spell {
    phase: Word<Phase>,
    start: Micros,
    end: Micros,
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

impl From<&timeline::Milestone> for Milestone {
    fn from(milestone: &timeline::Milestone) -> Self {
        let seen = Sighting::clone(&milestone.seen);
        let Workload { sort, phases, spells, serving, images, outage } =
            seen.workload.as_deref().cloned().unwrap_or_default();
        let setting = |aspect| seen.spec.as_ref()?.get(&(aspect, None)).cloned();
        let chart = setting(Aspect::Chart);
        let replicas = setting(Aspect::Replicas).and_then(|count| count.parse().ok());
        let mut spec = BTreeMap::new();
        for ((what, of), value) in seen.spec.iter().flat_map(|spec| spec.settings()) {
            if !matches!(what, Aspect::Chart | Aspect::Replicas) {
                let key = of.as_ref().map_or(what.to_string(), |of| format!("{what} {of}"));
                spec.insert(key, value.clone());
            }
        }
        let ready_by =
            if seen.end.is_lost() || !seen.has_place() { seen.end.latest() } else { None };
        let (outcome, trouble) =
            (Outcome::of(&seen), seen.health.trouble().cloned().unwrap_or_default());
        let spell = |model::Spell { phase, interval }| Spell {
            phase: Word::Known(phase),
            start: interval.from,
            end: interval.to,
        };
        Self {
            at: seen.at,
            component: milestone.component_name().clone(),
            kind: Word::Known(seen.kind),
            name: seen.name,
            end: seen.end.time(),
            ready_by,
            symptom: trouble.symptom.map(Word::Known),
            count: trouble.count,
            sort: sort.map(Word::Known),
            serving,
            outage,
            spells: spells.into_iter().map(spell).collect(),
            took: seen.took,
            calls: seen.calls,
            failed: outcome == Outcome::Failed,
            outcome: (!matches!(outcome, Outcome::Done | Outcome::Failed))
                .then_some(Word::Known(outcome)),
            message: trouble.message,
            role: milestone.role.max(Role::Info),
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
            spec,
            clockless: seen.is_clockless,
            applied: seen.is_applied,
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
    pub fn into_sighting(self) -> Option<Sighting> {
        let (health, end) = self.health_and_end();
        let is_fault = health.trouble().is_some() || end.is_open();
        let kind = self.kind.known().or(is_fault.then_some(Kind::Custom))?;
        let phases =
            self.phases.iter().filter_map(|(phase, time)| Some((phase.known()?, *time))).collect();
        let spell = |&Spell { ref phase, start, end }| {
            Some(model::Spell { phase: phase.known()?, interval: Interval::new(start, end) })
        };
        let settings = self.spec.into_iter().filter_map(|(key, value)| {
            let (what, of) =
                key.split_once(' ').map_or((&*key, None), |(what, of)| (what, Some(of.into())));
            Some(((serde_plain::from_str(what).ok()?, of), value))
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
            outage: self.outage,
        };
        if let Some(end) = self.end
            && workload.sort.is_none()
            && workload.spells.is_empty()
        {
            workload.spells = migrate::spells(&workload.phases, Interval::new(self.at, end));
        }

        let rollout = self.rollout_after.map_or(Rollout::First, Rollout::Later);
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
            is_applied: self.applied,
            spec: (spec != Spec::default()).then(|| spec.into()),
            status: (!self.status.is_empty()).then(|| self.status.into()),
            copies: self.copies,
            silence: None,
            routine_since: None,
            rollout: if self.untouched { Rollout::Untouched } else { rollout },
            workload: (workload != Workload::default()).then(|| Arc::new(workload)),
        })
    }
}
