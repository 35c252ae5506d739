//! A pod: whose it is, and when it passed each phase on its way to being ready.

use std::ops::Range;

use super::events::PodHistory;
use super::key::Key;
use super::outage::ReadyHistory;
use super::rollout;
use super::ties::Digest;
use crate::base::{Cover, Interval, Micros, Text};
use crate::model::{End, Health, Phase, Place, Sighting, Sort, Spell, Trouble, in_namespace};
use crate::read::document::item::{ContainerStatus, Item};
use crate::read::health;

/// A container that ran for this long before it ended had started successfully.
const LONG_RUNNING: Micros = Micros::seconds(600);

pub struct Pod {
    pub owner: Key,
    pub health: Health,
    pub relapse: Option<Box<health::Relapse>>,
    /// Whether its state is a failure of the run even if no workload stands behind it.
    pub is_broken: bool,
    pub start: PodStart,
    pub readiness: ReadyHistory,
    /// From the fewest restarts that any version of it shows to the most.
    pub restarts: Range<u32>,
    /// When one of its containers last crashed, and how.
    pub last_crash: Option<(Micros, Text)>,
    /// The last error that an earlier version of it showed. A pod that is being deleted shows none.
    pub earlier_error: Option<Box<Trouble>>,
    /// The names of its containers, with spaces between them.
    pub containers: Box<str>,
    pub node: Option<Digest>,
    /// Its claims, for as long as it has no node.
    pub claims: Box<[Text]>,
    pub created: Micros,
    /// When it last changed. For a pod that has failed, that is its end.
    pub changed: Micros,
    pub template: Option<Digest>,
    /// The release that its labels name.
    pub release: Option<Text>,
    pub place: Place,
}

/// The times of a pod's start, from the version of it that knows them best.
#[derive(Clone, Copy)]
pub struct PodStart {
    /// For a Job's pod, when it ended.
    pub ready: End,
    scheduled: Option<Micros>,
    /// When its init containers had finished, if it has any.
    initialized: Option<Micros>,
    /// When its first container started, and its last.
    started: Option<Interval>,
    has_restarted: bool,
    has_claim: bool,
}

impl Pod {
    pub fn new(item: &Item, seen: Sighting) -> Option<Self> {
        let owner = owner(item, &seen.name);
        let is_scheduled = owner.sort == Some(Sort::CronJob);
        let last_crash = last_crash(item, is_scheduled);
        if is_scheduled && last_crash.is_none() {
            return None;
        }
        let restarts = item.container_statuses().filter_map(|container| *container.restart_count);
        let restarts = restarts.fold(0, u32::saturating_add).min(u32::MAX - 1);
        let mut health = health::of_pod(item);
        // A running pod of a Job counts as ready, but the Job is not done until the pod has ended.
        if owner.sort == Some(Sort::Job) && item.holding("Ready").is_some() {
            health = health.max(Health::Unready(health::waiting(item, "it has not completed")));
        }
        let start = PodStart::of(item, owner.sort == Some(Sort::Job), &health);
        let node = item.spec.node_name.as_deref().map(Digest::of_name);
        let volumes = item.spec.volumes.each().take(if node.is_none() { usize::MAX } else { 0 });
        let claims = volumes.filter_map(|volume| volume.persistent_volume_claim.as_ref());
        let namespace = item.metadata.namespace.text();
        let names = item.spec.all_containers().map(|container| container.name.text());
        Some(Self {
            earlier_error: None,
            containers: Vec::from_iter(names).join(" ").into(),
            node,
            claims: claims.map(|claim| in_namespace(namespace, claim.claim_name.text())).collect(),
            owner,
            is_broken: is_broken(item, &health),
            health,
            relapse: health::relapse(item).map(Box::new),
            start,
            readiness: ReadyHistory::of(item),
            restarts: restarts..restarts,
            last_crash,
            created: seen.at,
            changed: super::object::last_change(item, seen.at),
            template: rollout::template_of(item),
            release: seen.owner,
            place: seen.place,
        })
    }

    /// Takes what only an older version of it shows.
    pub fn inherit(&mut self, older: Self) {
        if older.start.ready <= self.start.ready {
            self.start = older.start;
        }
        let error = older.health.error();
        self.earlier_error =
            error.cloned().map(Box::new).or(self.earlier_error.take()).or(older.earlier_error);
        self.readiness.inherit(older.readiness);
        self.restarts.start = self.restarts.start.min(older.restarts.start);
        self.last_crash = self.last_crash.take().max(older.last_crash);
    }

    /// Its health when the objects were read, which was no earlier than `now`.
    pub fn health_at(&self, now: Micros) -> &Health {
        let relapse = if self.health == Health::Ready { self.relapse.as_ref() } else { None };
        let relapse = relapse.filter(|relapse| now < relapse.until);
        relapse.map_or(&self.health, |relapse| &relapse.health)
    }

    /// Its phases in order of time. Only Events tell a pull or a failing mount from the rest.
    pub fn spells(&self, events: Option<&PodHistory>, last: Phase) -> Vec<Spell> {
        let PodStart { ready, scheduled, started, .. } = self.start;
        let (End::At(ready), Some(scheduled), Some(started)) = (ready, scheduled, started) else {
            return Vec::new();
        };
        let life = Interval::new(scheduled, started.to);
        let mut spells = Vec::new();
        for &Spell { phase, interval } in events.iter().flat_map(|events| &events.pulls) {
            if life.overlap(interval) >= Micros::ZERO {
                let interval =
                    Interval::new(interval.from.max(life.from), interval.to.min(life.to));
                spells.push(Spell { phase, interval });
            }
        }
        let pulls: Cover = spells.iter().map(|spell| spell.interval).collect();
        let first_pull =
            pulls.parts().first().map_or(started.from, |pull| pull.from.min(started.from));
        let start_up = if self.start.has_restarted { Phase::Restarts } else { Phase::StartUp };
        let ends = [
            (if self.start.has_claim { Phase::Volume } else { Phase::Scheduling }, Some(scheduled)),
            (Phase::Mount, events.filter(|events| events.could_not_mount).map(|_| first_pull)),
            (Phase::Init, self.start.initialized),
            (start_up, Some(started.to)),
            (last, Some(ready)),
        ];

        let mut from = self.created;
        for (phase, end) in ends {
            let Some(end) = end.map(|end| end.min(ready).max(from)) else { continue };
            let pieces = pulls.outside(Interval::new(from, end));
            spells.extend(pieces.into_iter().map(|interval| Spell { phase, interval }));
            from = end;
        }
        spells.sort_by_key(|spell| spell.interval);
        spells
    }
}

/// Pods that run once come and go, so one that is merely not done yet is no failure. Nor is one that
/// was evicted, or that failed and has an owner which may have tried again.
fn is_broken(item: &Item, health: &Health) -> bool {
    match health {
        Health::Idle | Health::Ready => false,
        Health::Unready(_) => health.shows_error() || !runs_once(item),
        Health::Failed(..) => {
            item.owners().len() == 0 && matches!(item.status.reason.text(), "" | "DeadlineExceeded")
        }
    }
}

/// The latest crash after which a container was restarted. If the pod `is_scheduled`, any crash.
fn last_crash(item: &Item, is_scheduled: bool) -> Option<(Micros, Text)> {
    let of_container = |container: &ContainerStatus| {
        let latest = if is_scheduled { container.state.terminated.as_ref() } else { None };
        let end = latest.or(container.last_state.terminated.as_ref())?;
        let code = end.exit_code.filter(|code| *code != 0)?;
        Some((end.finished_at.0?, format!("exit code {code} ({})", end.reason.text()).into()))
    };
    item.container_statuses().filter_map(of_container).max()
}

fn runs_once(pod: &Item) -> bool {
    matches!(pod.spec.restart_policy.text(), "Never" | "OnFailure")
}

/// The workload that made a pod. A pod that no workload made stands for its owner, or for itself.
fn owner(item: &Item, name: &Text) -> Key {
    let metadata = &item.metadata;
    let Some(owner) = item.owners().next().filter(|owner| owner.kind.text() != "Node") else {
        return Key { sort: None, name: name.clone() };
    };
    let (kind, name) = (owner.kind.text(), owner.name.text());
    let hash = metadata.labels.template_hash.as_deref();
    let (sort, name) = match hash.and_then(|hash| name.strip_suffix(hash)?.strip_suffix('-')) {
        Some(deployment) if kind == "ReplicaSet" => (Some(Sort::Deployment), deployment),
        _ => (Sort::named(kind).or((!runs_once(item)).then_some(Sort::Pods)), name),
    };
    Key { sort, name: in_namespace(metadata.namespace.text(), name) }.or_its_schedule()
}

impl PodStart {
    fn of(item: &Item, is_job: bool, health: &Health) -> Self {
        let (main, init) =
            (item.status.container_statuses.each(), item.status.init_container_statuses.each());
        let states = |containers: std::slice::Iter<'_, ContainerStatus>| -> Vec<_> {
            let states = containers.filter_map(|container| {
                container.state.running.as_ref().or(container.state.terminated.as_ref())
            });
            states.map(|state| (state.started_at.0, state.finished_at.0)).collect()
        };
        let (main_states, init_states) = (states(main.clone()), states(init.clone()));
        let first =
            main_states.iter().chain(&init_states).filter_map(|(started, _)| *started).min();
        let last = main_states.iter().filter_map(|(started, _)| *started).max();
        let since = |name| item.holding(name)?.last_transition_time.0;
        let finished = main_states.iter().filter_map(|(_, finished)| *finished).max();
        let finished = if *health == Health::Ready { finished } else { None };
        let ready = if is_job { finished } else { since("Ready") };
        let mut volumes = item.spec.volumes.each();
        Self {
            ready: End::of_readiness(ready, !main.clone().any(was_interrupted)),
            scheduled: since("PodScheduled"),
            initialized: if init.len() > 0 { since("Initialized") } else { None },
            started: first.zip(last).map(|(first, last)| Interval::new(first, last)),
            has_restarted: main.clone().any(|container| container.restart_count.unwrap_or(0) > 0),
            has_claim: volumes.any(|volume| volume.persistent_volume_claim.is_some()),
        }
    }
}

/// Whether it was restarted by something other than its own failure to start. The kubelet gives the
/// reason `Unknown` for a container that was lost when its node restarted.
fn was_interrupted(container: &ContainerStatus) -> bool {
    container.last_state.terminated.as_ref().is_some_and(|last| {
        let ran = last.finished_at.0.zip(last.started_at.0).map(|(end, start)| end - start);
        last.reason.text() == "Unknown" || ran > Some(LONG_RUNNING)
    })
}
