//! What makes two sightings the same milestone.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Kind, Sighting};
use crate::base::{Text, generated};

/// A milestone's kind, namespace and name, without the words that a machine made up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    pub kind: Kind,
    /// The reader that saw a step, or the kind of a resource.
    pub tool: Option<Text>,
    pub namespace: Option<Text>,
    pub name: Text,
}

/// A name, or a pattern with `*` for the rest of a name, as two runs write it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[schemars(rename = "Names")]
pub struct NamePair {
    pub baseline: Text,
    pub candidate: Text,
}

/// The component of the control plane itself.
pub const KUBERNETES: &str = "kubernetes";

/// The Service that every cluster creates first. Its creation marks the founding of a cluster.
pub const FIRST_SERVICE: &str = "default/kubernetes";

/// Whether resources of this kind stand for the software that they deploy, and have its name.
pub fn is_deployer(kind: &str) -> bool {
    ["HelmRelease", "Kustomization", "Application", "ClusterOperator"].contains(&kind)
}

/// Whether a tool only tells what it did to some objects. Where those were seen, they know better.
pub fn is_client(tool: &str) -> bool {
    ["kubectl", "helm"].contains(&tool)
}

impl Identity {
    pub fn new(kind: Kind, tool: Option<Text>, written: &Text) -> Self {
        let (namespace, name) = match kind {
            _ if kind.has_namespace() => {
                let (namespace, name) = split_namespace(written);
                (namespace.map(Text::from), generated::masked(name).as_ref().into())
            }
            Kind::Role => (None, role_path(written).into()),
            Kind::Task => match written.split_once(" : ") {
                Some((role, task)) if !role.contains(' ') => {
                    (None, format!("{} : {task}", role_path(role)).into())
                }
                _ => (None, written.clone()),
            },
            _ => (None, written.clone()),
        };
        Self { kind, tool, namespace, name }
    }
}

impl Sighting {
    pub fn identity(&self) -> Identity {
        Identity::new(self.kind, self.tool.clone(), &self.name)
    }
}

/// The two halves of `namespace/name`.
pub fn split_namespace(written: &str) -> (Option<&str>, &str) {
    written.split_once('/').map_or((None, written), |(namespace, name)| (Some(namespace), name))
}

/// `namespace/name`, or the bare name of an object that has no namespace.
pub fn in_namespace(namespace: &str, name: &str) -> Text {
    if namespace.is_empty() { name.into() } else { format!("{namespace}/{name}").into() }
}

/// A chart without its version: `ingress-nginx` for `ingress-nginx-4.11.2`.
pub fn chart_name(chart: &str) -> &str {
    let is_version = |rest: &str| {
        let major = rest.trim_start_matches('v').split_once('.').map_or("", |(major, _)| major);
        major.parse::<u32>().is_ok()
    };
    let dash = chart.match_indices('-').map(|(at, _)| at).find(|at| is_version(&chart[at + 1..]));
    dash.map_or(chart, |at| &chart[..at])
}

/// An Ansible role without its collection or the place of the checkout, spelled as components are.
/// Folders below `roles/` stay, since two of them may hold roles of one name.
pub fn role_path(role: &str) -> String {
    let below = role.rsplit_once("roles/").map_or(role, |(_, below)| below).trim_end_matches('/');
    match below.contains('/') && !below.starts_with(['/', '.']) {
        true => below.replace('_', "-"),
        false => short_role(below),
    }
}

/// An Ansible task's own name, without its role's.
pub fn task_of(name: &str) -> Option<&str> {
    name.split_once(" : ").map(|(_, task)| task)
}

/// The last word of a role's name.
pub fn short_role(role: &str) -> String {
    let last = role.rsplit(['.', '/']).find(|word| !word.is_empty());
    last.unwrap_or(role).replace('_', "-")
}
