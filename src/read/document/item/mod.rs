//! The fields that are read of an object. An item lives only until what is kept of it has been taken, and
//! that includes no free text.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::entry::{CloudAudit, Monitored, ObjectRef, Properties, Response, User};
pub use super::loose::Loose;
use super::loose::or_empty;
use crate::base::{Micros, Stamp};

type Words = Loose<String>;
type Count = Loose<u32>;
type Exists = Option<IgnoredAny>;

/// An RFC 3339 time, as microseconds since 1970.
#[derive(Clone, Copy, Debug, Default)]
pub struct Time(pub Option<Micros>);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Words::deserialize(deserializer)?;
        // Some writers give an unset time as the start of 1970.
        let instant =
            Stamp::parse(written.text().as_bytes()).and_then(|(stamp, _)| stamp.instant());
        Ok(Self(instant.filter(|instant| *instant > Micros::DAY)))
    }
}

/// A Kubernetes object, an Event, or an entry of a cloud's log.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    pub api_version: Words,
    pub kind: Words,
    #[serde(deserialize_with = "or_empty")]
    pub metadata: Metadata,
    #[serde(deserialize_with = "with_its_text")]
    pub spec: ItemSpec,
    #[serde(deserialize_with = "or_empty")]
    pub status: Status,
    /// It is decoded only for a ConfigMap, and never for a Secret.
    pub data: Option<Box<RawValue>>,

    /// The number of a ControllerRevision.
    pub revision: Count,

    /// In a record of a watch, the object. `record_type` then says whether it was deleted.
    pub object: Loose<Box<Item>>,
    /// Whether other items stood in it, as they do in a list. They are handed on before it.
    #[serde(skip)]
    pub is_list: bool,

    // An Event, in either of its two versions.
    #[serde(alias = "regarding")]
    pub involved_object: Loose<Reference>,
    pub reason: Words,
    #[serde(alias = "note")]
    pub message: Words,
    #[serde(rename = "type")]
    pub record_type: Words,
    #[serde(alias = "deprecatedCount")]
    pub count: Count,
    #[serde(alias = "deprecatedFirstTimestamp")]
    pub first_timestamp: Time,
    #[serde(alias = "deprecatedLastTimestamp")]
    pub last_timestamp: Time,
    pub event_time: Time,
    #[serde(deserialize_with = "or_empty")]
    pub series: EventSeries,

    // An audit event, also as AKS's tables spell it.
    #[serde(rename = "auditID", alias = "AuditId")]
    pub(super) audit_id: Words,
    #[serde(alias = "Stage")]
    pub(super) stage: Words,
    #[serde(alias = "Verb")]
    pub(super) verb: Words,
    #[serde(rename = "requestURI", alias = "RequestUri")]
    pub(super) request_uri: Words,
    #[serde(alias = "User")]
    pub(super) user: Loose<User>,
    #[serde(alias = "ObjectRef")]
    pub(super) object_ref: Loose<ObjectRef>,
    #[serde(alias = "ResponseStatus")]
    pub(super) response_status: Loose<Response>,
    #[serde(alias = "StageReceivedTime")]
    pub(super) stage_timestamp: Words,

    // The clouds' wrappings.
    pub(super) log_stream_name: Words,
    pub(super) field: Words,
    pub(super) value: Words,
    pub(super) properties: Loose<Properties>,
    #[serde(rename = "log_s", alias = "textPayload")]
    pub(super) payload: Words,
    pub(super) proto_payload: Loose<CloudAudit>,
    pub(super) timestamp: Words,
    pub(super) resource: Loose<Monitored>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: Words,
    pub namespace: Words,
    pub uid: Words,
    pub generate_name: Words,
    pub generation: Count,
    pub resource_version: Loose<u64>,
    pub creation_timestamp: Time,
    pub deletion_timestamp: Time,
    pub deletion_grace_period_seconds: Count,
    pub finalizers: Loose<Vec<Words>>,
    #[serde(deserialize_with = "or_empty")]
    pub labels: Labels,
    #[serde(deserialize_with = "or_empty")]
    pub annotations: Annotations,
    pub owner_references: Loose<Vec<Reference>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Labels {
    #[serde(rename = "app.kubernetes.io/instance")]
    pub instance: Words,
    #[serde(rename = "app.kubernetes.io/part-of")]
    pub part_of: Words,
    #[serde(rename = "app.kubernetes.io/name")]
    pub application: Words,
    #[serde(rename = "helm.sh/chart")]
    pub chart: Words,
    #[serde(rename = "helm.toolkit.fluxcd.io/name")]
    pub flux_release: Words,
    #[serde(rename = "kustomize.toolkit.fluxcd.io/name")]
    pub kustomization: Words,
    #[serde(rename = "kustomize.toolkit.fluxcd.io/namespace")]
    pub kustomization_namespace: Words,
    #[serde(rename = "app.kubernetes.io/managed-by")]
    pub managed_by: Words,
    #[serde(rename = "pod-template-hash")]
    pub template_hash: Words,
    #[serde(rename = "controller-revision-hash")]
    pub revision_hash: Words,
    #[serde(rename = "node.kubernetes.io/instance-type")]
    pub instance_type: Words,
    #[serde(rename = "velero.io/schedule-name")]
    pub schedule: Exists,
    // On the Secret that records a Helm release.
    pub owner: Words,
    pub name: Words,
    pub status: Words,
    pub version: Words,
    #[serde(rename = "modifiedAt")]
    pub modified_at: Words,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Annotations {
    #[serde(rename = "meta.helm.sh/release-name")]
    pub release: Words,
    #[serde(rename = "helm.sh/hook")]
    pub hook: Exists,
    #[serde(rename = "deployment.kubernetes.io/revision")]
    pub revision: Words,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Reference {
    pub kind: Words,
    pub namespace: Words,
    pub name: Words,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EventSeries {
    pub count: Count,
    pub last_observed_time: Time,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ItemSpec {
    /// All of it as JSON. Most objects are pods, whose fields are never walked.
    #[serde(skip)]
    pub written: Option<Box<RawValue>>,
    pub node_name: Words,
    pub replicas: Count,
    pub template: Loose<Box<PodTemplate>>,
    pub containers: Loose<Vec<Container>>,
    pub init_containers: Loose<Vec<Container>>,
    pub volumes: Loose<Vec<Volume>>,
    pub ports: Loose<Vec<Port>>,
    pub selector: Loose<BTreeMap<String, Words>>,
    pub restart_policy: Words,
    pub suspend: Loose<bool>,
    pub ttl_seconds_after_finished: Exists,
    pub depends_on: Loose<Vec<Reference>>,
    pub interval: Words,
    pub update_strategy: Loose<UpdateStrategy>,
    pub strategy: Loose<UpdateStrategy>,
    // Support bundles drop the kind, which these then tell.
    #[serde(rename = "clusterIP")]
    pub cluster_ip: Exists,
    pub pod_management_policy: Exists,
    pub backoff_limit: Exists,
    pub job_template: Exists,
    pub names: Exists,
}

pub fn with_its_text<'de, D: Deserializer<'de>>(from: D) -> Result<ItemSpec, D::Error> {
    let written = Box::<RawValue>::deserialize(from)?;
    let spec = or_empty(&*written).map_err(serde::de::Error::custom)?;
    Ok(ItemSpec { written: Some(written), ..spec })
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PodTemplate {
    #[serde(deserialize_with = "or_empty")]
    pub metadata: TemplateMetadata,
    #[serde(deserialize_with = "or_empty")]
    pub spec: ItemSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TemplateMetadata {
    pub labels: Loose<BTreeMap<String, Words>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Container {
    pub name: Words,
    pub image: Words,
    pub resources: Loose<Resources>,
    pub ports: Loose<Vec<Port>>,
    // Those of an init container are searched for the names of what it waits for, and then dropped.
    pub command: Loose<Vec<Words>>,
    pub args: Loose<Vec<Words>>,
    pub env: Loose<Vec<Variable>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Resources {
    pub requests: Loose<BTreeMap<String, Scalar>>,
    pub limits: Loose<BTreeMap<String, Scalar>>,
}

/// A quantity or a port, which may be written as a number or as a text.
pub type Scalar = serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Port {
    pub name: Words,
    pub port: Count,
    pub protocol: Words,
    pub target_port: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Variable {
    pub name: Words,
    pub value: Words,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Volume {
    pub persistent_volume_claim: Loose<ClaimSource>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSource {
    pub claim_name: Words,
}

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
#[serde(default, rename_all = "camelCase")]
pub struct UpdateStrategy {
    #[serde(rename = "type")]
    pub name: Words,
    pub rolling_update: Loose<RollingUpdate>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RollingUpdate {
    pub partition: Count,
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

impl Item {
    pub fn of_value(value: serde_json::Value) -> Result<Self, serde_json::Error> {
        Self::deserialize(value)
    }

    /// Whether its status describes an earlier specification than the present one.
    pub fn is_stale(&self) -> bool {
        // The Gateway API says this on each condition, and nowhere else.
        let of_conditions =
            || self.all_conditions().filter_map(|one| *one.observed_generation).max();
        let observed = self.status.observed_generation.or_else(|| of_conditions().map(i64::from));
        observed.zip(*self.metadata.generation).is_some_and(|(seen, present)| seen < present.into())
    }

    /// Those of its main containers, and then those of its init containers.
    pub fn container_statuses(&self) -> impl Iterator<Item = &ContainerStatus> + Clone {
        self.status.container_statuses.each().chain(self.status.init_container_statuses.each())
    }
    /// Argo CD's `status.health`, which has the fields of a condition.
    pub fn argo_health(&self) -> Option<Condition> {
        Condition::deserialize(self.status.others.get("health")?.as_ref()?).ok()
    }

    /// Its conditions. A route or a policy has some for each gateway or router, and a gateway for each
    /// listener. A report on an older generation is left out if there is a newer one of its type.
    pub fn all_conditions(&self) -> impl Iterator<Item = &Condition> {
        let Status { parents, listeners, ancestors, ingress, .. } = &self.status;
        let parts = [parents, listeners, ancestors, ingress].into_iter().flat_map(Loose::each);
        let all =
            self.status.conditions.each().chain(parts.flat_map(|part| part.conditions.each()));
        all.clone().filter(move |condition| {
            let is_newer = |other: &Condition| {
                other.name.text() == condition.name.text()
                    && *other.observed_generation > *condition.observed_generation
            };
            condition.observed_generation.is_none()
                || *condition.observed_generation >= *self.metadata.generation
                || !all.clone().any(is_newer)
        })
    }

    /// One of its conditions, if that is true.
    pub fn holding(&self, name: &str) -> Option<&Condition> {
        self.condition(name).filter(|condition| condition.is_true())
    }

    pub fn owners(&self) -> std::slice::Iter<'_, Reference> {
        self.metadata.owner_references.each()
    }

    pub fn is_owned_by(&self, kind: &str) -> bool {
        self.owners().any(|owner| owner.kind.text() == kind)
    }

    /// The revision of a Deployment or a ReplicaSet.
    pub fn rollout_number(&self) -> Option<u32> {
        self.metadata.annotations.revision.text().parse().ok()
    }

    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.status.conditions.each().find(|condition| condition.name.text() == name)
    }
}

impl ItemSpec {
    /// Its containers, with the init containers last.
    pub fn all_containers(&self) -> impl Iterator<Item = &Container> {
        self.containers.each().chain(self.init_containers.each())
    }
}

impl UpdateStrategy {
    /// How many pods of a StatefulSet keep their old template.
    pub fn partition(&self) -> u32 {
        self.rolling_update.as_ref().and_then(|rolling| *rolling.partition).unwrap_or(0)
    }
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
