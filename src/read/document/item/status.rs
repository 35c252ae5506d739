//! The fields that are read of an object's status.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Count, Loose, Time, Words, or_empty};
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub conditions: Loose<Vec<Condition>>,
    pub parents: Loose<Vec<PartStatus>>,
    pub listeners: Loose<Vec<PartStatus>>,
    pub ancestors: Loose<Vec<PartStatus>>,
    pub ingress: Loose<Vec<PartStatus>>,
    pub phase: Words,
    pub reason: Words,
    pub replicas: Count,
    pub observed_generation: Loose<i64>,
    pub updated_replicas: Count,
    pub unavailable_replicas: Count,
    pub ready_replicas: Count,
    pub number_ready: Count,
    pub desired_number_scheduled: Count,
    pub completion_time: Time,
    pub container_statuses: Loose<Vec<ContainerStatus>>,
    pub init_container_statuses: Loose<Vec<ContainerStatus>>,
    pub node_info: Loose<BTreeMap<String, Words>>,
    pub last_applied_revision: Words,
    pub last_attempted_revision: Words,

    pub load_balancer: Loose<LoadBalancer>,
    pub available_replicas: Count,
    pub number_available: Count,
    pub number_unavailable: Count,
    pub updated_number_scheduled: Count,
    pub current_revision: Words,
    pub update_revision: Words,
    #[serde(deserialize_with = "or_empty")]
    pub operation_state: Operation,
    #[serde(deserialize_with = "or_empty")]
    pub sync: SyncStatus,
    pub resources: Loose<Vec<Managed>>,
    pub history: Loose<Vec<HistoryEntry>>,
    /// The other fields, in which an operator may tell its state.
    #[serde(flatten)]
    pub others: BTreeMap<String, Loose<serde_json::Value>>,
}
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LoadBalancer {
    pub ingress: Loose<Vec<IgnoredAny>>,
}
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PartStatus {
    pub conditions: Loose<Vec<Condition>>,
}
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SyncStatus {
    pub status: Words,
    pub revision: Words,
    /// An application with several sources has these instead.
    pub revisions: Loose<Vec<Words>>,
    pub resources: Loose<Vec<Managed>>,
}
impl SyncStatus {
    pub fn all_revisions(&self) -> String {
        let several = self.revisions.each().map(Loose::text);
        Vec::from_iter(self.revision.as_deref().into_iter().chain(several)).join(", ")
    }
}
/// A resource of one of Argo CD's applications.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Managed {
    pub kind: Words,
    pub name: Words,
    pub status: Words,
    pub hook_phase: Words,
    pub message: Words,
    pub health: Loose<Condition>,
}
/// Argo CD's latest sync.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Operation {
    pub phase: Words,
    pub message: Words,
    #[serde(rename = "startedAt")]
    pub started_at: Time,
    #[serde(rename = "finishedAt")]
    pub finished_at: Time,
    #[serde(rename = "syncResult")]
    pub sync_result: Loose<SyncStatus>,
}
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type")]
    pub name: Words,
    pub status: Words,
    pub reason: Words,
    pub message: Words,
    pub last_transition_time: Time,
    pub last_update_time: Time,
    pub last_heartbeat_time: Time,
    pub observed_generation: Count,
}
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HistoryEntry {
    pub deployed_at: Time,
    pub last_deployed: Time,
    pub chart_version: Words,
    pub first_reconciled: Time,
    pub last_reconciled_status: Words,
    pub state: Words,
}
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: Words,
    pub image: Words,
    pub ready: Loose<bool>,
    pub restart_count: Count,
    #[serde(deserialize_with = "or_empty")]
    pub state: States,
    #[serde(deserialize_with = "or_empty")]
    pub last_state: States,
}
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct States {
    pub waiting: Loose<ContainerState>,
    pub running: Loose<ContainerState>,
    pub terminated: Loose<ContainerState>,
}
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerState {
    pub reason: Words,
    pub message: Words,
    pub exit_code: Loose<i32>,
    pub started_at: Time,
    pub finished_at: Time,
}
impl Condition {
    pub fn is_true(&self) -> bool {
        self.status.text() == "True"
    }

    /// Its message, or else its reason.
    pub fn said(&self) -> &str {
        let mut texts = [self.message.text(), self.reason.text()].into_iter();
        texts.find(|text| !text.is_empty()).unwrap_or("it gives no reason")
    }
}
