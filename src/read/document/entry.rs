//! The fields that are read of an audit event, and of the wrappings that clouds put around it.

use serde::{Deserialize, Serialize};

use super::loose::Loose;

/// The metadata of an audit event. Its bodies are never read, since they can hold secrets.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditEvent {
    pub stage: String,
    pub verb: String,
    #[serde(default, rename = "requestURI")]
    pub request_uri: String,
    #[serde(default)]
    pub user: User,
    #[serde(default)]
    pub object_ref: ObjectRef,
    #[serde(default)]
    pub response_status: Response,
    /// These two are only written. They let an unwrapped event be recognised and dated like any other.
    #[serde(rename = "auditID", skip_deserializing)]
    pub audit_id: String,
    #[serde(skip_deserializing)]
    pub stage_timestamp: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct User {
    #[serde(alias = "principalEmail")]
    pub username: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectRef {
    pub api_group: String,
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Response {
    pub code: u16,
}

/// AKS's wrapping. Some forwarders turn the line into an object.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Properties {
    pub log: Option<serde_json::Value>,
    pub pod: Loose<String>,
}

/// GKE's own form of an audit event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CloudAudit {
    pub method_name: Loose<String>,
    pub resource_name: Loose<String>,
    pub authentication_info: Loose<User>,
    /// A gRPC code, in which 0 is success.
    pub status: Loose<Response>,
}

/// What an entry of Google Cloud's log is about.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Monitored {
    pub labels: Loose<MonitoredLabels>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MonitoredLabels {
    pub cluster_name: Loose<String>,
}
