//! A workload's own object: a Deployment, a StatefulSet, a DaemonSet, a Job or a CronJob.

use std::sync::Arc;

use super::fields::Fields;
use super::key::Key;
use super::spec;
use super::ties::{Digest, Ties};
use crate::base::Micros;
use crate::model::{End, Sighting, Sort, Spec, Workload};
use crate::read::document::item::Item;
use crate::read::health::{self, WorkloadStatus};

/// The reason of a Deployment's condition `Progressing` once its rollout has ended.
const ROLLED_OUT: &str = "NewReplicaSetAvailable";

pub struct Controller {
    pub key: Key,
    pub seen: Sighting,
    pub report: WorkloadStatus,
    /// What its own status says. Those of a StatefulSet and a DaemonSet have no times.
    pub ready: End,
    pub ties: Ties,
    /// A watch has recorded its deletion, so this is its very last state.
    pub is_deleted: bool,
    pub is_hook: bool,
    /// Above 1, its specification has changed since it was created.
    pub revision: u32,
    /// The earliest time at which its status has said that this revision was being rolled out.
    pub rolling_since: Option<Micros>,
    /// When its latest rollout ended, if its status says.
    pub rolled_out: Option<Micros>,
    /// It ends its old pods before it makes new ones.
    pub recreates: bool,
    /// The ConfigMaps that its pods use.
    pub config_maps: Vec<Digest>,
    /// The latest spec that it had before its present one, with the number of that revision.
    pub earlier_spec: Option<(u32, Arc<Spec>)>,
}

impl Controller {
    /// Nothing for a Job that a CronJob made.
    pub fn new(item: &Item, sort: Sort, seen: Sighting) -> Option<Self> {
        if item.is_owned_by("CronJob") {
            return None;
        }
        let report = WorkloadStatus::of(item, sort);
        let containers =
            item.spec.template.iter().flat_map(|template| template.spec.containers.each());
        let images = containers.map(|container| container.image.text().into()).collect();
        let details = Workload { sort: Some(sort), images, ..Workload::default() };
        let ready = first_ready(item, sort, report.wanted);
        let is_hook = item.metadata.annotations.hook.is_some();
        let transient = is_hook || item.spec.ttl_seconds_after_finished.is_some();
        let fields = Fields::of_built_in(item);
        let namespace = item.metadata.namespace.text();
        let config_maps =
            fields.config_maps.iter().map(|name| Digest::of(namespace, name)).collect();
        let replicas = if sort.has_replicas() { report.wanted } else { None };
        let strategy = item.spec.strategy.as_ref().map(|strategy| strategy.name.text());
        let rolling =
            item.condition("Progressing").filter(|state| state.reason.text() != ROLLED_OUT);
        Some(Self {
            config_maps,
            earlier_spec: None,
            key: Key { sort: Some(sort), name: seen.name.clone() },
            seen: Sighting {
                transient,
                status: health::workload_words(item).map(Arc::new),
                spec: spec::of_workload(item, replicas, fields),
                workload: Some(Arc::new(details)),
                ..seen
            },
            ready,
            rolled_out: ready.latest(),
            recreates: match sort {
                Sort::Deployment => strategy == Some("Recreate"),
                _ => report.wanted == Some(1),
            },
            revision: item.rollout_number().or(*item.metadata.generation).unwrap_or(1),
            rolling_since: rolling.and_then(|state| state.last_update_time.0),
            report,
            ties: Ties::of(item),
            is_deleted: false,
            is_hook,
        })
    }
}

fn first_ready(item: &Item, sort: Sort, wanted: Option<u32>) -> End {
    let holding = |name| item.holding(name);
    match sort {
        Sort::Job => {
            let result = holding("Complete").or(holding("Failed"));
            let ended = result.and_then(|state| state.last_transition_time.0);
            End::of_readiness(item.status.completion_time.0.or(ended), true)
        }
        // The end of a rollout keeps its time when a pod flaps later, and `Available` does not.
        Sort::Deployment if wanted != Some(0) => {
            let rolled_out = match item.condition("Progressing") {
                Some(state) if state.reason.text() == ROLLED_OUT => state.last_update_time.0,
                Some(_) => None,
                None => holding("Available").and_then(|state| state.last_transition_time.0),
            };
            End::of_readiness(rolled_out, item.rollout_number().unwrap_or(1) == 1)
        }
        _ => End::Lost,
    }
}
