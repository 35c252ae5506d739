//! What an object was asked to run. A spec holds no free text, only a fingerprint of it.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{Text, secret};

/// What a setting is about.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Aspect {
    Image,
    /// Only a difference has this. A container is there if it has an image.
    Container,
    Resources,
    Chart,
    Replicas,
    Env,
    Port,
    Revision,
    Node,
    /// Any other field of an object's spec.
    Field,
    /// An entry of a ConfigMap that a workload uses.
    Config,
    /// The version of a tool that a log prints.
    Tool,
}

serde_plain::derive_display_from_serialize!(Aspect);

/// An aspect, with what it is of if there are several: a container, a property of the nodes, a tool, a
/// ConfigMap's key, or a field's path. The path of a container's field begins with that container and a space.
pub type Setting = (Aspect, Option<Text>);

/// The field that lists the containers which a workload's pods have and its template lacks.
pub const ADDED_TO_PODS: &str = "addedToPods";

/// The path in a claim, if this is that of a field in one of a StatefulSet's templates for claims.
pub fn field_of_claim(path: &str) -> Option<&str> {
    Some(path.strip_prefix("volumeClaimTemplates.")?.split_once('.')?.1)
}

const FINGERPRINT: &str = "text ";

/// What is kept of a free text that stands under a `name`. One byte tells that it has changed, and is too little
/// to recover anything. The text is masked first, so the byte says nothing at all about a known credential.
pub fn fingerprint(name: &str, text: &str) -> Text {
    let mut sum = flate2::Crc::new();
    sum.update(secret::masked(&format!("{name}={text}")).as_bytes());
    format!("{FINGERPRINT}{:02x}", sum.sum() as u8).into()
}

pub fn is_fingerprint(value: &str) -> bool {
    value.starts_with(FINGERPRINT)
}

/// The value of each setting. It is a sorted list, which takes far less room than a map.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spec(Box<[(Setting, Text)]>);

/// Settings without a value are left out. Of two values for one setting, the first stays.
impl FromIterator<(Setting, Text)> for Spec {
    fn from_iter<I: IntoIterator<Item = (Setting, Text)>>(settings: I) -> Self {
        let mut settings: Vec<_> =
            settings.into_iter().filter(|(_, value)| !value.is_empty()).collect();
        settings.sort_by(|(one, _), (other, _)| one.cmp(other));
        settings.dedup_by(|(later, _), (earlier, _)| later == earlier);
        Self(settings.into())
    }
}

impl Spec {
    pub fn settings(&self) -> impl Iterator<Item = &(Setting, Text)> + Clone {
        self.0.iter()
    }

    pub fn get(&self, setting: &Setting) -> Option<&Text> {
        self.0.binary_search_by(|(other, _)| other.cmp(setting)).ok().map(|index| &self.0[index].1)
    }

    /// The same with these settings added or replaced.
    pub fn with(&self, more: impl IntoIterator<Item = (Setting, Text)>) -> Self {
        more.into_iter().chain(self.settings().cloned()).collect()
    }

    /// Most paths and values come again in every spec, so one copy of each is enough.
    pub fn share_texts(&mut self, known: &mut FxHashSet<Text>) {
        for ((_, of), value) in &mut self.0 {
            for text in of.iter_mut().chain([value]) {
                *text = known.get(text).unwrap_or(text).clone();
                known.insert(text.clone());
            }
        }
    }
}
