//! The fields that are read of an object's metadata.

use serde::Deserialize;

use super::{Count, Exists, Loose, Time, Words, or_empty};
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
