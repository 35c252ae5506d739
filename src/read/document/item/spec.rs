//! The fields of a spec that have a meaning of their own. All others are only compared, from its text.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{Count, Exists, Loose, Reference, Words, or_empty};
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
