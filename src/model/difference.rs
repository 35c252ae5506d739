//! How the spec of one object differs between two runs. What merely follows from another change is left out.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::spec::{ADDED_TO_PODS, Aspect, Setting, Spec, is_fingerprint};
use super::workload::repository;
use crate::base::{Both, Text};

/// The path of the annotations in which a chart puts a checksum of its configuration.
pub const CHECKSUM: &str = "annotations.checksum";

/// Something that an object was given differently. A side that lacks the thing has no value, and free text has
/// none on either side.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
pub struct Difference {
    pub what: Aspect,
    /// The container, the property of the nodes, the path of the field, the key of the entry, or the tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of: Option<Text>,
    pub from: Option<Text>,
    pub to: Option<Text>,
}

impl Difference {
    /// The same without the container's name, so that one image that changed in several containers is one change.
    pub(crate) fn in_any_container(&self) -> Self {
        let names_container = matches!(
            self.what,
            Aspect::Image | Aspect::Resources | Aspect::Env | Aspect::Container
        );
        Self { of: if names_container { None } else { self.of.clone() }, ..self.clone() }
    }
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

impl Spec {
    /// How this one differs from the same object's `usual` one, apart from the settings that `vary` anyway.
    pub fn differences(&self, usual: &Self, vary: &[Setting]) -> Vec<Difference> {
        if self == usual {
            return Vec::new();
        }
        let usual = usual.in_containers_of(self);
        let specs = Both::new(&usual, self);
        let settings: BTreeSet<_> =
            specs.each().flat_map(Spec::settings).map(|(setting, _)| setting).collect();
        let mut differences = Vec::new();
        // Several fields of one block that came or went, such as a whole probe, are one difference.
        let mut blocks: BTreeMap<(&str, bool), Vec<Difference>> = BTreeMap::new();
        for setting in settings.into_iter().filter(|setting| !vary.contains(setting)) {
            let Some(difference) = difference(specs, setting) else { continue };
            let is_new = usual.get(setting).is_none();
            match if is_new { &usual } else { self }.lacked_block(setting) {
                Some(block) => blocks.entry((block, is_new)).or_default().push(difference),
                None => differences.push(difference),
            }
        }
        differences.extend(blocks.into_iter().map(|((block, _), fields)| joined(block, fields)));
        // A chart's checksum only says that something has changed, and the entry says what.
        if differences.iter().any(|difference| difference.what == Aspect::Config) {
            differences
                .retain(|other| !other.of.as_ref().is_some_and(|path| path.starts_with(CHECKSUM)));
        }
        differences
    }

    /// Each container with the program that it runs.
    fn programs(&self) -> impl Iterator<Item = (&str, &str)> {
        let images = self.settings().filter(|((what, _), _)| *what == Aspect::Image);
        images
            .filter_map(|((_, container), image)| Some((container.as_deref()?, repository(image))))
    }

    /// A container may be renamed, and where a generator numbers them, a new sidecar may take its name. This
    /// gives it the name under which the `other` spec runs its program.
    fn in_containers_of(&self, other: &Self) -> Self {
        let successor = |container: &str| {
            let (_, program) = self.programs().find(|(name, _)| *name == container)?;
            if other.programs().any(|now| now == (container, program)) {
                return None;
            }
            let mut added = other
                .programs()
                .filter(|(name, _)| self.programs().all(|(known, _)| known != *name));
            Some(added.find(|(_, now)| *now == program)?.0)
        };
        let renamed = |(setting, value): &(Setting, Text)| {
            let new_name = container_of(setting).and_then(|old| Some((old, successor(old)?)));
            let of = match (&setting.1, new_name) {
                (Some(of), Some((old, new))) => Some(of.replacen(old, new, 1).into()),
                (of, _) => of.clone(),
            };
            ((setting.0, of), value.clone())
        };
        self.settings().map(renamed).collect()
    }

    /// The outermost block around a field of which this spec has nothing.
    fn lacked_block<'a>(&self, (what, path): &'a Setting) -> Option<&'a str> {
        let path = path
            .as_deref()
            .filter(|path| *what == Aspect::Field && !path.starts_with("annotations."))?;
        let has = |block: &str| {
            self.settings().any(|((_, of), _)| of.as_ref().is_some_and(|of| of.starts_with(block)))
        };
        path.match_indices('.').map(|(at, _)| &path[..at]).find(|block| !has(block))
    }

    fn has_variable(&self, container: &str, name: &str) -> bool {
        let names = self.get(&(Aspect::Env, Some(container.into())));
        names.is_some_and(|names| names.split(", ").any(|known| known == name))
    }
}

fn container_of((what, of): &Setting) -> Option<&str> {
    match what {
        Aspect::Image | Aspect::Resources | Aspect::Env => of.as_deref(),
        Aspect::Field => Some(of.as_ref()?.split_once(' ')?.0),
        _ => None,
    }
}

fn difference(specs: Both<&Spec>, setting: &Setting) -> Option<Difference> {
    let (what, of) = setting;
    let Both { baseline: from, candidate: to } = specs.map(|spec| spec.get(setting));
    if from == to {
        return None;
    }
    let path = of.as_deref().unwrap_or_default();
    if let Some(container) = container_of(setting) {
        let has = specs.map(|spec| spec.programs().any(|(name, _)| name == container));
        if has.baseline != has.candidate {
            // The settings of a container that came or went are no news of their own.
            let Both { baseline: from, candidate: to } =
                has.map(|has| has.then(|| container.into()));
            return (*what == Aspect::Image).then(|| Difference {
                what: Aspect::Container,
                of: of.clone(),
                from,
                to,
            });
        }
        // Nor is the value of a variable that came or went.
        let variable =
            path.split_once(" env.").and_then(|(_, rest)| rest.split(".valueFrom").next());
        let has = specs.map(|spec| variable.is_some_and(|name| spec.has_variable(container, name)));
        if has.baseline != has.candidate {
            return None;
        }
    }
    // A dump may lack the ConfigMaps or the pods, and then says nothing about them.
    let is_unknown = match what {
        Aspect::Config => specs.any(|spec| spec.settings().all(|((other, _), _)| other != what)),
        _ => (*what == Aspect::Tool || path == ADDED_TO_PODS) && from.and(to).is_none(),
    };
    let is_list = matches!(what, Aspect::Resources | Aspect::Env | Aspect::Port)
        || ["labels", "selector"].contains(&path);
    let (from, to) = match (from, to) {
        _ if is_unknown => return None,
        _ if from.into_iter().chain(to).any(|value| is_fingerprint(value)) => (None, None),
        _ if is_list => (only_in(from, to), only_in(to, from)),
        _ => (from.cloned(), to.cloned()),
    };
    Some(Difference { what: *what, of: of.clone(), from, to })
}

/// The `fields` of a block that only one side has, as `port 8080, periodSeconds 5`.
fn joined(block: &str, mut fields: Vec<Difference>) -> Difference {
    if fields.len() == 1 {
        return fields.remove(0);
    }
    let side = |value_of: fn(&Difference) -> &Option<Text>| {
        let named = |field: &Difference| {
            Some(format!(
                "{} {}",
                field.of.as_ref()?.rsplit('.').next()?,
                value_of(field).as_ref()?
            ))
        };
        let all: Vec<_> = fields.iter().filter_map(named).collect();
        (!all.is_empty()).then(|| all.join(", ").into())
    };
    let (from, to) = (side(|field| &field.from), side(|field| &field.to));
    // If all lie in one part of the block, as in `affinity.podAntiAffinity`, that part says more.
    let part = |field: &Difference| {
        Some(field.of.as_ref()?[block.len() + 1..].split_once('.')?.0.to_owned())
    };
    let path = match part(&fields[0]) {
        Some(first) if fields.iter().all(|field| part(field).as_ref() == Some(&first)) => {
            format!("{block}.{first}")
        }
        _ => block.into(),
    };
    Difference { what: Aspect::Field, of: Some(path.into()), from, to }
}

/// The members of one list that another lacks.
fn only_in(list: Option<&Text>, other: Option<&Text>) -> Option<Text> {
    let is_shared =
        |member: &&str| other.is_some_and(|other| other.split(", ").any(|known| known == *member));
    let members: Vec<_> = list?.split(", ").filter(|member| !is_shared(member)).collect();
    (!members.is_empty()).then(|| members.join(", ").into())
}
