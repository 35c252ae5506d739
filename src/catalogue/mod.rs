//! Milestones to components and roles.

mod guess;

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::generated;
use crate::glob::{Glob, Subject};
use crate::sighting::{Kind, Sighting, short_role};
use crate::text::Text;

/// The component of the control plane itself.
const KUBERNETES: &str = "kubernetes";

static BUILT_IN: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        components: Vec<Rule>,
    }
    let file: File =
        crate::yaml::from_str(include_str!("catalogue.yaml")).expect("a test reads it");
    file.components
});

/// How far a milestone can be trusted.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Shown, never judged.
    Info,
    /// An operator creates it whenever it gets to it, so only its absence means something.
    Presence,
    /// The deployer creates it, so it counts for presence, order and time.
    #[default]
    Timed,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Gives the milestones that match to a component. The first rule that matches wins.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rule {
    /// The component. Several rules may name the same one.
    name: Text,
    /// Services, workloads and Helm releases, as `namespace/name`, or as `name` in any namespace.
    #[serde(default)]
    services: Vec<Glob>,
    /// API groups, and with them the first uses of their resources.
    #[serde(default)]
    api_groups: Vec<Glob>,
    /// Ansible roles and plays. A role that is spelled like the component needs no entry.
    #[serde(default)]
    ansible_roles: Vec<Glob>,
    #[serde(default)]
    role: Role,
}

/// Why a milestone belongs to its component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Basis {
    Configuration(Text),
    Catalogue(Text),
    /// The log itself says so.
    Source,
    Guess(&'static str),
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Configuration(pattern) => write!(f, "configuration: {pattern}"),
            Self::Catalogue(pattern) => write!(f, "catalogue: {pattern}"),
            Self::Source => write!(f, "given by the log"),
            Self::Guess(from) => write!(f, "guessed from {from}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub component: Text,
    pub role: Role,
    pub basis: Basis,
}

impl Assignment {
    fn timed(component: impl Into<Text>, basis: Basis) -> Self {
        Self { component: component.into(), role: Role::Timed, basis }
    }
}

/// The user's rules, ahead of the built-in ones.
#[derive(Clone, Copy)]
pub struct Catalogue<'a>(pub &'a [Rule]);

impl Catalogue<'_> {
    /// Assigns a whole run at once, because an unknown name is guessed from the names around it.
    pub fn assign(self, sightings: &[Sighting]) -> Vec<Assignment> {
        let known = sightings.iter().map(|sighting| self.known(sighting)).collect();
        let mut assigned = guess::complete(sightings, known);
        let owners: HashMap<_, _> = (sightings.iter().zip(&assigned))
            .filter(|(sighting, _)| matches!(sighting.kind, Kind::Role | Kind::Play))
            .map(|(sighting, assignment)| (&sighting.name, assignment.clone()))
            .collect();
        for (sighting, assignment) in sightings.iter().zip(&mut assigned) {
            if let (Kind::Task, Some(owner)) = (sighting.kind, &sighting.owner) {
                *assignment = owners.get(owner).unwrap_or(assignment).clone();
            }
            assignment.role = assignment.role.min(most_trust(sighting));
        }
        assigned
    }

    fn known(self, sighting: &Sighting) -> Option<Assignment> {
        let name = &*sighting.name;
        let given = |role| {
            Some(Assignment { role, ..Assignment::timed(sighting.owner.clone()?, Basis::Source) })
        };
        match sighting.kind {
            Kind::ControlPlane => Some(Assignment::timed(KUBERNETES, Basis::Source)),
            Kind::Service | Kind::Workload | Kind::HelmRelease => self.service(name),
            Kind::ApiGroup | Kind::FirstUse => {
                let group = Subject::new(group_of(sighting));
                self.first(|rule| rule.api_groups.iter().find(|glob| glob.matches(&group)))
                    .or_else(|| given(Role::Info))
            }
            Kind::Role => self.ansible(name, &short_role(name)),
            Kind::Play => self.ansible(name, &name.to_lowercase().replace(['_', ' '], "-")),
            Kind::Task | Kind::Custom => given(Role::Timed),
        }
    }

    fn service(self, name: &str) -> Option<Assignment> {
        let lookup = |name: &str| {
            let own = name.split_once('/').map_or(name, |(_, own)| own);
            let (whole, own) = (Subject::new(name), Subject::new(own));
            self.first(|rule| {
                rule.services
                    .iter()
                    .find(|glob| glob.matches(if glob.has_namespace() { &whole } else { &own }))
            })
        };
        lookup(name).or_else(|| lookup(&guess::broker_client(name)?))
    }

    fn ansible(self, written: &str, short: &str) -> Option<Assignment> {
        let names = [written, short, &short.replace('-', "_")].map(Subject::new);
        let listed = self.first(|rule| {
            rule.ansible_roles.iter().find(|glob| names.iter().any(|name| glob.matches(name)))
        });
        // An operator's Services may be late, but the role that installs it is not.
        listed.or_else(|| {
            let alike = self.first(|rule| (*rule.name == *short).then_some(&rule.name))?;
            Some(Assignment { role: Role::Timed, ..alike })
        })
    }

    fn first<P: fmt::Display>(self, find: impl Fn(&Rule) -> Option<&P>) -> Option<Assignment> {
        let search = |rules: &[Rule], basis: fn(Text) -> Basis| {
            rules.iter().find_map(|rule| {
                let basis = basis(find(rule)?.to_string().into());
                Some(Assignment { component: rule.name.clone(), role: rule.role, basis })
            })
        };
        search(self.0, Basis::Configuration).or_else(|| search(&BUILT_IN, Basis::Catalogue))
    }
}

/// The API group of a group or of a first use, which is `resource.group`.
fn group_of(sighting: &Sighting) -> &str {
    match sighting.kind {
        Kind::FirstUse => sighting.name.split_once('.').map_or("core", |(_, group)| group),
        _ => &sighting.name,
    }
}

/// The most that a milestone can be trusted, whatever its rule says.
fn most_trust(sighting: &Sighting) -> Role {
    match (sighting.kind, sighting.name.split_once('/')) {
        (Kind::ControlPlane | Kind::FirstUse | Kind::Task, _) => Role::Info,
        (Kind::Service | Kind::Workload | Kind::HelmRelease, Some((namespace, _)))
            if generated::is_test_namespace(namespace) =>
        {
            Role::Info
        }
        _ if sighting.replayed => Role::Presence,
        _ => Role::Timed,
    }
}

/// Whether a first use is of a resource that some add-on brought.
pub fn is_add_on(assignment: &Assignment) -> bool {
    &*assignment.component != KUBERNETES
}
