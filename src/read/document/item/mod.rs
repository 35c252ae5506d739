//! The fields that are read of an object. An item lives only until what is kept of it has been taken, and
//! that includes no free text.

mod metadata;
mod spec;
mod status;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

pub use self::metadata::{Metadata, Reference};
use self::spec::{ItemSpec, with_its_text};
pub use self::spec::{Port, Resources, UpdateStrategy};
use self::status::Status;
pub use self::status::{Condition, ContainerStatus};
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
pub struct EventSeries {
    pub count: Count,
    pub last_observed_time: Time,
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
