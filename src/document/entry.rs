//! The fields that are read of an audit event, and of the wrappings that clouds put around it.

use serde::{Deserialize, Serialize};

use super::loose::Loose;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct User {
    #[serde(alias = "principalEmail")]
    pub username: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Target {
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
