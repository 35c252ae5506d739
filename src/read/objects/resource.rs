//! Any other object, such as a custom resource: when its status says that it was first ready.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::copies::ANY_NODE;
use super::readiness::concluded;
use super::routine::ROUTINE;
use super::spec;
use super::ties::Ties;
use super::workload::Period;
use crate::base::{Micros, Text};
use crate::model::{
    End, Health, Kind, Sighting, StatusWords, in_namespace, is_deployer, split_namespace,
};
use crate::read::document::item::{Condition, Item, Reference};
use crate::read::health;

const DEFINITION: &str = "CustomResourceDefinition";
/// These come and go by themselves, or only mirror another object.
const PASSED_OVER: [&str; 11] = [
    "", "CertificateRequest", "Challenge", "ComponentStatus", "HelmChart", "KubeadmConfig",
    "Machine", "MachineSet", "Namespace", "Order", "PersistentVolume",
];
/// If a resource has been edited, a condition that changed this long after its creation is put down
/// to the edit.
const LATEST_FIRST: Micros = Micros::seconds(2 * 3600);
/// How often Flux looks whether a dependency is ready, by default.
const DEPENDENCY_POLL: Micros = Micros::seconds(30);

pub struct Resource {
    pub seen: Sighting,
    /// Nothing, if it says nothing about its health.
    pub health: Option<Health>,
    pub ready: End,
    pub ties: Ties,
    /// When it was last deployed, if it says so, and when it was ready after that.
    latest_rollout: (Option<Micros>, Option<Micros>),
    /// Whether its status dates its readiness.
    has_clock: bool,
    /// The namespace and the start of its name, if Kubernetes generated the rest. Such resources come
    /// and go by themselves, so one that merely waits is not unhealthy in itself.
    name_prefix: Option<Text>,
    has_succeeded: bool,
    /// Since when its controller has been looking at the revision that it had applied already.
    routine_since: Option<Micros>,
    /// The latest revision that Flux or Argo CD has heard of, and whether an older version had another.
    pub revision: Option<Text>,
    pub has_new_revision: bool,
}

impl Resource {
    pub fn new(item: &Item, kind: &str, seen: Sighting) -> Option<Self> {
        // What belongs to a pod comes and goes with it, and is judged through it.
        // The Application of `app.k8s.io` only describes other objects, and needs no controller.
        let only_describes = item.api_version.text().starts_with("app.k8s.io/");
        if PASSED_OVER.contains(&kind) || item.is_owned_by("Pod") || only_describes {
            return None;
        }
        let namespace = item.metadata.namespace.text();

        let name_of = |need: &Reference| {
            in_namespace(need.namespace.as_deref().unwrap_or(namespace), need.name.text())
        };
        let needs: Vec<_> = item.spec.depends_on.each().map(name_of).collect();
        let untouched = || Health::pending(health::UNNOTICED);
        let health = health::of_resource(item, kind).or_else(|| is_deployer(kind).then(untouched));
        let name_prefix =
            item.metadata.generate_name.as_deref().map(|prefix| in_namespace(namespace, prefix));
        // A kind such as `CiliumNode` has one resource for each node, under that node's name.
        let name = if item.kind.text().ends_with("Node") {
            in_namespace(namespace, ANY_NODE)
        } else {
            seen.name.clone()
        };
        let has_status = ![DEFINITION, "APIService"].contains(&kind);
        let deployed = is_deployer(kind).then(|| item.metadata.name.text().into());
        let seen = Sighting {
            name,
            transient: name_prefix.is_some() || is_scheduled(item),
            status: if has_status { status_of(item) } else { None },
            tool: Some(kind.into()),
            spec: spec::of_resource(item, kind),
            owner: deployed.or(seen.owner.clone()),
            poll: needs.first().map(|_| DEPENDENCY_POLL),
            needs,
            ..seen
        };
        Some(Self {
            ready: first_ready(item, kind, seen.at, health == Some(Health::Ready)),
            routine_since: health::routine_pass(item),
            revision: is_deployer(kind).then(|| latest_revision(item)),
            has_new_revision: false,
            latest_rollout: latest_rollout(item, kind),
            // An APIService is ready when the workload behind it is, and there is one for every API group.
            has_clock: is_deployer(kind)
                || (health::readiness(item).is_some() && kind != "APIService"),
            name_prefix,
            has_succeeded: health::has_succeeded(item),
            ties: Ties::of(item),
            health,
            seen,
        })
    }

    pub fn kind(&self) -> &str {
        self.seen.tool.as_deref().unwrap_or_default()
    }

    /// Whether its times belong to the run.
    pub fn is_dated(&self) -> bool {
        self.kind() == DEFINITION || self.dated_health().is_some()
    }

    /// Its health, if it is timed or has a failure to show.
    fn dated_health(&self) -> Option<&Health> {
        self.health.as_ref().filter(|health| match self.name_prefix {
            Some(_) => health.shows_error(),
            None => self.has_clock || health.trouble().is_some(),
        })
    }

    /// What all tries of one thing have in common, if it gets a new name for each.
    fn series(&self) -> Option<(&str, &Text)> {
        Some((self.kind(), self.name_prefix.as_ref()?))
    }

    /// Its own milestone, and for a definition that of its API group.
    pub fn sightings<'a>(
        &self,
        children: impl Iterator<Item = &'a Text>,
        Period { since, now }: Period,
    ) -> impl Iterator<Item = Sighting> {
        let Sighting { at, name, place, .. } = &self.seen;
        let group =
            if self.kind() == DEFINITION { split_namespace(name).1.split_once('.') } else { None };
        let group =
            group.map(|(_, group)| Sighting::new(*at, Kind::ApiGroup, group.into(), place.clone()));
        let milestone = match self.dated_health() {
            Some(health) => {
                let is_routine = self.routine_since.is_some_and(|begun| now - begun < ROUTINE);
                let mut seen = self.timed(if is_routine { &Health::Ready } else { health }, since);
                if is_routine && let Some(status) = &mut seen.status {
                    Arc::make_mut(status).insert("Ready".into(), "True".into());
                }
                seen.needs.extend(children.cloned());
                Some(seen)
            }
            None => {
                let health =
                    if self.health == Some(Health::Idle) { Health::Idle } else { Health::Ready };
                let clockless = || Sighting { is_clockless: true, health, ..self.seen.clone() };
                self.seen.status.is_some().then(clockless)
            }
        };
        group.into_iter().chain(milestone)
    }

    /// Its latest rollout if it was ready before the run began `since` some time, and else its first.
    fn timed(&self, health: &Health, since: Option<Micros>) -> Sighting {
        let (seen, (begun, ended)) = (self.seen.clone(), self.latest_rollout);
        let was_ready = |since| seen.at < since && self.ready.time().is_none_or(|at| at <= since);
        let Some(since) = since.filter(|&since| was_ready(since) && begun.or(ended) >= Some(since))
        else {
            return concluded(seen, health, self.ready, None);
        };
        let ready = End::of_readiness(if *health == Health::Ready { ended } else { None }, true);
        concluded(seen.rolled_out(begun.unwrap_or(since)), health, ready, None)
    }
}

/// What a schedule makes, such as a backup, it also removes. Velero's say so only by a label.
fn is_scheduled(item: &Item) -> bool {
    let is_schedule = |kind: &str| kind.contains("Schedule") || kind.starts_with("Cron");
    item.metadata.labels.schedule.is_some()
        || item.owners().any(|owner| is_schedule(owner.kind.text()))
}

fn latest_revision(item: &Item) -> Text {
    let status = &item.status;
    format!("{}{}", status.sync.all_revisions(), status.last_attempted_revision.text()).into()
}

pub fn status_of(item: &Item) -> Option<Arc<StatusWords>> {
    Some(health::status_words(item)).filter(|words| !words.is_empty()).map(Arc::new)
}

/// Leaves out each resource with a generated name that has been tried again with success.
pub fn drop_retried(resources: &mut Vec<&Resource>) {
    let mut last_success = BTreeMap::new();
    for &resource in resources.iter().filter(|resource| resource.has_succeeded) {
        if let Some(series) = resource.series() {
            let last = last_success.entry(series).or_insert(resource.seen.at);
            *last = resource.seen.at.max(*last);
        }
    }
    resources.retain(|resource| {
        let success = resource.series().and_then(|series| last_success.get(&series));
        success.is_none_or(|at| *at <= resource.seen.at)
    });
}

fn first_ready(item: &Item, kind: &str, created: Micros, is_healthy: bool) -> End {
    let history = || item.status.history.each();
    let is_edited = |at: Option<Micros>| {
        item.metadata.generation.unwrap_or(1) > 1 && at > Some(created + LATEST_FIRST)
    };
    // Argo CD keeps the latest change of an application's health, and its last ten syncs.
    if let Some(health) = item.argo_health()
        && kind == "Application"
    {
        let synced = history().find_map(|sync| sync.deployed_at.0);
        let at = if is_healthy { health.last_transition_time.0.max(synced) } else { None };
        return End::of_readiness(at, history().len() <= 1 && !is_edited(at));
    }
    let was_ready = |ready: &&Condition| ready.is_true() || health::routine_pass(item).is_some();
    let Some(condition) = health::readiness(item).filter(was_ready) else {
        return End::Lost;
    };
    let changed = condition.last_transition_time.0;
    match kind {
        // Its condition moves with every pass, so it holds only until the second.
        "Kustomization" => {
            let passes = history().filter(|pass| {
                matches!(pass.last_reconciled_status.text(), "" | "ReconciliationSucceeded")
            });
            let interval = Micros::parse(item.spec.interval.text()).unwrap_or(LATEST_FIRST);
            match passes.filter_map(|pass| pass.first_reconciled.0).min() {
                // The history is short, so in an old cluster its first entry is not the first pass.
                Some(at) => {
                    End::of_readiness(Some(at), history().len() < 5 || at < created + LATEST_FIRST)
                }
                None => End::of_readiness(changed, changed < Some(created + interval)),
            }
        }
        "HelmRelease" => End::of_readiness(
            changed,
            condition.reason.text().starts_with("Install") || history().len() == 1,
        ),
        _ => End::of_readiness(changed, !is_edited(changed)),
    }
}

fn latest_rollout(item: &Item, kind: &str) -> (Option<Micros>, Option<Micros>) {
    let (history, sync) = (item.status.history.each(), &item.status.operation_state);
    let ready = health::readiness(item).and_then(|ready| ready.last_transition_time.0);
    match kind {
        "Application" => {
            let healthy = item.argo_health().and_then(|health| health.last_transition_time.0);
            (sync.started_at.0, sync.finished_at.0.max(healthy))
        }
        "HelmRelease" => (history.filter_map(|release| release.last_deployed.0).max(), ready),
        // Its condition moves with every pass, and only its history tells a pass that changed something.
        "Kustomization" if history.len() > 0 => {
            (None, history.filter_map(|pass| pass.first_reconciled.0).max())
        }
        _ => (None, if *item.metadata.generation > Some(1) { ready } else { None }),
    }
}
