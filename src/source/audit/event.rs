//! One audit event. Only its metadata is deserialised: bodies can hold secrets.

use serde::Deserialize;

use crate::sighting::Kind;

const RELEASE_SECRET: &str = "sh.helm.release.v1.";
/// Who makes workloads out of other workloads.
const CONTROLLERS: [&str; 2] =
    ["system:kube-controller-manager", "system:serviceaccount:kube-system:cronjob-controller"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    stage: String,
    pub verb: String,
    #[serde(default, rename = "requestURI")]
    request_uri: String,
    #[serde(default)]
    user: User,
    #[serde(default)]
    pub object_ref: Object,
    #[serde(default)]
    response_status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct User {
    username: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Object {
    api_group: String,
    pub resource: String,
    subresource: String,
    namespace: String,
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    code: u16,
}

impl Event {
    pub fn parse(line: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(line)
            .or_else(|_| serde_json::from_str(&String::from_utf8_lossy(line)))
    }

    pub fn took_effect(&self) -> bool {
        let query = self.request_uri.split_once('?').map_or("", |(_, query)| query);
        self.stage == "ResponseComplete"
            && (200..300).contains(&self.response_status.code)
            && !query.split('&').any(|parameter| parameter.starts_with("dryRun="))
            && self.object_ref.subresource.is_empty()
    }

    /// Server-side apply creates with the verb `patch`, so the status decides.
    pub fn is_creation(&self) -> bool {
        self.response_status.code == 201 && !self.object_ref.name.is_empty()
    }

    /// The Helm release whose history this looks up, as every Helm command does first.
    pub fn looked_up(&self) -> Option<String> {
        let selector = self.request_uri.split_once("labelSelector=name%3D")?.1;
        let (release, _) = selector.split_once("%2Cowner%3Dhelm")?;
        Some(format!("{}/{release}", self.object_ref.namespace))
    }

    pub fn created(&self) -> Option<(Kind, String)> {
        let Object { api_group, resource, namespace, name, .. } = &self.object_ref;
        let by = self.user.username.as_str();
        let group = || Some((Kind::ApiGroup, name.split_once('.')?.1.to_owned()));
        match (api_group.as_str(), resource.as_str()) {
            ("", "services") => Some((Kind::Service, format!("{namespace}/{name}"))),
            (_, "customresourcedefinitions") => group(),
            // The server registers one itself for every built-in group and every CRD.
            (_, "apiservices") if by != "system:apiserver" => group(),
            ("apps" | "extensions", "deployments" | "daemonsets" | "statefulsets")
            | ("batch", "jobs" | "cronjobs") => (!CONTROLLERS.contains(&by))
                .then(|| (Kind::Workload, format!("{namespace}/{name}"))),
            _ => None,
        }
    }

    /// The Helm release and the revision whose Secret this is about.
    pub fn revision(&self) -> Option<(String, u32)> {
        let Object { resource, namespace, name, .. } = &self.object_ref;
        let (release, revision) = name.strip_prefix(RELEASE_SECRET)?.rsplit_once(".v")?;
        matches!(resource.as_str(), "secrets" | "configmaps")
            .then_some((format!("{namespace}/{release}"), revision.parse().ok()?))
    }
}
