//! What one audit event means for a bootstrap.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use crate::base::Text;
use crate::model::Kind;
use crate::read::document::entry::{AuditEvent, ObjectRef};

const RELEASE_SECRET: &str = "sh.helm.release.v1.";
/// Who makes workloads out of other workloads.
const CONTROLLERS: [&str; 2] =
    ["system:kube-controller-manager", "system:serviceaccount:kube-system:cronjob-controller"];

/// All that `act` looks at.
const RESOURCES: [&str; 11] = [
    "services", "customresourcedefinitions", "apiservices", "deployments", "daemonsets",
    "statefulsets", "jobs", "cronjobs", "secrets", "configmaps", "priorityclasses",
];

/// An event without any of these is no creation and no act of Helm's.
static SIGNS: LazyLock<[Finder<'static>; 3]> =
    LazyLock::new(|| [":201", ": 201", "helm"].map(Finder::new));
static RESOURCE: LazyLock<Finder<'static>> =
    LazyLock::new(|| Finder::new("\"objectRef\":{\"resource\":\""));

/// Tells without parsing that most events do not.
pub fn may_matter(line: &[u8]) -> bool {
    let is_wanted = |at: usize| {
        let resource = &line[at + RESOURCE.needle().len()..];
        RESOURCES.iter().any(|wanted| resource.starts_with(wanted.as_bytes()))
    };
    RESOURCE.find(line).is_none_or(is_wanted) && SIGNS.iter().any(|sign| sign.find(line).is_some())
}

/// What an event means for a bootstrap.
#[derive(Clone)]
pub enum Act {
    Founds,
    Creates(Kind, Text),
    Helm(Text, Touch),
}

/// What was done to a Helm release's record, and to which revision.
#[derive(Clone, Copy)]
pub enum Touch {
    Created(u32),
    Written(u32),
    Deleted(u32),
    LookedUp,
}

impl AuditEvent {
    pub fn parse(line: &[u8]) -> serde_json::Result<Self> {
        // An export as text has further columns after the event.
        let first =
            |line: &[u8]| Self::deserialize(&mut serde_json::Deserializer::from_slice(line));
        first(line).or_else(|_| first(String::from_utf8_lossy(line).as_bytes()))
    }

    pub fn act(&self) -> Option<Act> {
        let ObjectRef { resource, name, .. } = &self.object_ref;
        if !self.took_effect() {
            None
        } else if let Some((release, revision)) = self.revision() {
            let touch = match &*self.verb {
                _ if self.is_creation() => Touch::Created(revision),
                "update" | "patch" => Touch::Written(revision),
                "delete" => Touch::Deleted(revision),
                _ => return None,
            };
            Some(Act::Helm(release.into(), touch))
        } else if !self.is_creation() {
            Some(Act::Helm(self.looked_up()?.into(), Touch::LookedUp))
        } else if resource == "priorityclasses" && name == "system-node-critical" {
            Some(Act::Founds)
        } else {
            self.created().map(|(kind, name)| Act::Creates(kind, name.into()))
        }
    }

    fn took_effect(&self) -> bool {
        let query = self.request_uri.split_once('?').map_or("", |(_, query)| query);
        self.stage == "ResponseComplete"
            && (200..300).contains(&self.response_status.code)
            && !query.split('&').any(|parameter| parameter.starts_with("dryRun="))
            && self.object_ref.subresource.is_empty()
    }

    /// Server-side apply creates with the verb `patch`, so the status decides.
    fn is_creation(&self) -> bool {
        self.response_status.code == 201 && !self.object_ref.name.is_empty()
    }

    /// The Helm release whose history this looks up, as every Helm command does first.
    fn looked_up(&self) -> Option<String> {
        let selector = self.request_uri.split_once("labelSelector=name%3D")?.1;
        let (release, _) = selector.split_once("%2Cowner%3Dhelm")?;
        Some(format!("{}/{release}", self.object_ref.namespace))
    }

    fn created(&self) -> Option<(Kind, String)> {
        let ObjectRef { api_group, resource, namespace, name, .. } = &self.object_ref;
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
    fn revision(&self) -> Option<(String, u32)> {
        let ObjectRef { resource, namespace, name, .. } = &self.object_ref;
        let (release, revision) = name.strip_prefix(RELEASE_SECRET)?.rsplit_once(".v")?;
        matches!(resource.as_str(), "secrets" | "configmaps")
            .then_some((format!("{namespace}/{release}"), revision.parse().ok()?))
    }
}
