//! What an object was asked to run, and how that differs between two runs.
//!
//! A spec never holds the value of a variable or an argument.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::workload::repository;
use crate::base::Text;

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
}

impl Aspect {
    /// Whether its value is a list, of which a difference names only the members that came or went.
    fn is_list(self) -> bool {
        matches!(self, Self::Resources | Self::Env | Self::Port)
    }
}

serde_plain::derive_display_from_serialize!(Aspect);

/// An aspect, with the container or the property of the nodes that it is of, if there are several.
pub type Setting = (Aspect, Option<Text>);

/// The value of each setting. It is a sorted list, which takes far less room than a map.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spec(Box<[(Setting, Text)]>);

/// Something that an object was given differently. A side that lacks the thing has no value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
pub struct Difference {
    pub what: Aspect,
    /// The container, or the property of the nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of: Option<Text>,
    pub from: Option<Text>,
    pub to: Option<Text>,
}

/// A difference, and where it is.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Change")]
pub struct SpecChange {
    pub component: Text,
    pub object: Text,
    #[serde(flatten)]
    pub difference: Difference,
    /// No two of the runs have the same value, as with an image that is tagged with its commit.
    #[serde(rename = "routine", skip_serializing_if = "std::ops::Not::not")]
    pub is_routine: bool,
}

/// Settings without a value are left out.
impl FromIterator<(Setting, Text)> for Spec {
    fn from_iter<I: IntoIterator<Item = (Setting, Text)>>(settings: I) -> Self {
        let mut settings: Vec<_> =
            settings.into_iter().filter(|(_, value)| !value.is_empty()).collect();
        settings.sort();
        settings.dedup_by(|(later, _), (earlier, _)| later == earlier);
        Self(settings.into())
    }
}

impl Spec {
    pub fn settings(&self) -> impl Iterator<Item = &(Setting, Text)> {
        self.0.iter()
    }

    pub fn get(&self, setting: &Setting) -> Option<&Text> {
        self.0.binary_search_by(|(other, _)| other.cmp(setting)).ok().map(|index| &self.0[index].1)
    }

    /// Each container with the program that it runs.
    fn programs(&self) -> impl Iterator<Item = (&Option<Text>, &str)> {
        let images = self.settings().filter(|((what, _), _)| *what == Aspect::Image);
        images.map(|((_, container), image)| (container, repository(image)))
    }

    /// A container may be renamed, and where a generator numbers them, a new sidecar may take its name. This
    /// gives it the name under which the `other` spec runs its program.
    fn in_containers_of(&self, other: &Self) -> Self {
        let successor = |container: &Option<Text>| {
            let (_, program) = self.programs().find(|(name, _)| *name == container)?;
            if other.programs().any(|(name, now)| name == container && now == program) {
                return None;
            }
            let mut added = other
                .programs()
                .filter(|(name, _)| self.programs().all(|(known, _)| known != *name));
            added.find(|(_, now)| *now == program)?.0.clone()
        };
        let renamed = |((what, of), value): &(Setting, Text)| {
            ((*what, successor(of).or(of.clone())), value.clone())
        };
        self.settings().map(renamed).collect()
    }

    /// How this one differs from the same object's `usual` one.
    pub fn differences(&self, usual: &Self) -> Vec<Difference> {
        if self == usual {
            return Vec::new();
        }
        let usual = &usual.in_containers_of(self);
        let mut settings: Vec<_> =
            self.settings().chain(usual.settings()).map(|(setting, _)| setting).collect();
        settings.sort();
        settings.dedup();
        let mut differences = Vec::new();
        for setting @ (what, of) in settings {
            let (from, to) = (usual.get(setting), self.get(setting));
            let [had, has] =
                [usual, self].map(|spec| spec.get(&(Aspect::Image, of.clone())).is_some());
            let (what, from, to) = match what {
                _ if from == to => continue,
                Aspect::Image if had != has => (
                    Aspect::Container,
                    if had { of.clone() } else { None },
                    if has { of.clone() } else { None },
                ),
                // The settings of a container that came or went are no news of their own.
                Aspect::Resources | Aspect::Env if had != has => continue,
                list if list.is_list() => (*list, only_in(from, to), only_in(to, from)),
                _ => (*what, from.cloned(), to.cloned()),
            };
            differences.push(Difference { what, of: of.clone(), from, to });
        }
        differences
    }
}

/// The members of one list that another lacks.
fn only_in(list: Option<&Text>, other: Option<&Text>) -> Option<Text> {
    let is_shared =
        |member: &&str| other.is_some_and(|other| other.split(", ").any(|known| known == *member));
    let members: Vec<_> = list?.split(", ").filter(|member| !is_shared(member)).collect();
    (!members.is_empty()).then(|| members.join(", ").into())
}
