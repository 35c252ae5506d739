//! Gives each milestone its component, and the role that it has unless a comparison hides it.

mod charts;
mod guess;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::guess::is_generic;
use crate::base::{Glob, Subject, Text, generated};
use crate::model::{
    KUBERNETES, Kind, Run, Sight, Sighting, role_path, short_role, split_namespace,
};
use crate::timeline::{Hidden, Role};

static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| {
    crate::base::yaml::from_str(include_str!("catalogue.yaml")).expect("a test reads it")
});

#[derive(Deserialize)]
struct BuiltIn {
    networks: Vec<String>,
    components: Vec<Rule>,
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
    /// What its milestones count for.
    #[serde(default)]
    role: Role,
    /// The milestone up to which the component is at work, from one that this rule matches.
    until: Option<Text>,
}

/// Why a milestone belongs to its component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grounds {
    Configuration(Text),
    Catalogue,
    /// The log itself says so.
    Source,
    Guess(&'static str),
}

impl fmt::Display for Grounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Configuration(pattern) => write!(f, "configuration: {pattern}"),
            Self::Catalogue => write!(f, "catalogue"),
            Self::Source => write!(f, "given by the log"),
            Self::Guess(from) => write!(f, "guessed from {from}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub component: Text,
    pub role: Role,
    pub grounds: Grounds,
    /// The milestone that ends its span.
    pub until: Option<Text>,
}

impl Assignment {
    fn timed(component: impl Into<Text>, grounds: Grounds) -> Self {
        Self { component: component.into(), role: Role::Timed, grounds, until: None }
    }
}

/// The components that each component waits for.
pub type Needs = BTreeMap<Text, Vec<Text>>;

/// What the configuration says about components. Its rules come ahead of the built-in ones.
#[derive(Clone, Copy)]
pub struct Catalogue<'a> {
    pub rules: &'a [Rule],
    pub needs: &'a Needs,
}

impl Catalogue<'_> {
    /// The same as [`Self::assign`] for the whole of a run. If it shows workloads, they are the only witness of
    /// what kubectl and Helm did.
    pub fn assign_in(self, run: &Run, sightings: &[Sighting]) -> Vec<Assignment> {
        let mut assigned = self.assign(sightings);
        if run.sees(Kind::Workload, Sight::Readiness) {
            for (_, step) in
                sightings.iter().zip(&mut assigned).filter(|(seen, _)| seen.is_hearsay())
            {
                step.role = Role::Hidden(Hidden::Hearsay);
            }
        }
        assigned
    }

    /// Assigns a whole run at once, because an unknown name is guessed from the names around it.
    pub fn assign(self, sightings: &[Sighting]) -> Vec<Assignment> {
        let around = Around::of(sightings);
        let known = sightings.iter().map(|sighting| self.known(sighting, &around)).collect();
        let mut assigned = guess::complete(sightings, known);
        charts::split(sightings, &mut assigned);
        // A step such as `deployment/web` names a workload without saying whose it is.
        let names_workload = |step: &Sighting| step.is_hearsay() && step.name.contains('/');
        let has_kubectl = sightings.iter().any(names_workload);
        let (mut owners, mut workloads) = (HashMap::new(), HashMap::new());
        for (Sighting { kind, name, .. }, assignment) in sightings.iter().zip(&assigned) {
            if matches!(kind, Kind::Role | Kind::Play) {
                owners.insert(name, assignment.clone());
            } else if has_kubectl && *kind == Kind::Workload {
                workloads.insert(without_namespace(name), assignment.clone());
            }
        }
        for (sighting, assignment) in sightings.iter().zip(&mut assigned) {
            if let Some(name) = sighting.owner.as_deref()
                && names_workload(sighting)
            {
                *assignment = workloads.get(name).unwrap_or(assignment).clone();
            }
            if let (Kind::Task, Some(owner)) = (sighting.kind, &sighting.owner) {
                *assignment = owners.get(owner).unwrap_or(assignment).clone();
            }
            assignment.role = assignment.role.min(highest_role(sighting));
        }
        assigned
    }

    /// Whether a word is the name of some software that a rule knows.
    pub fn knows(self, word: &str) -> bool {
        self.namesake(word).is_some()
    }

    fn known(self, sighting: &Sighting, around: &Around<'_>) -> Option<Assignment> {
        let (name, owner) = (&*sighting.name, sighting.owner.as_deref());
        let given = |role| Some(Assignment { role, ..Assignment::timed(owner?, Grounds::Source) });
        match sighting.kind {
            Kind::ControlPlane => {
                let until = (name == "started").then(|| "default/kubernetes".into());
                Some(Assignment { until, ..Assignment::timed(KUBERNETES, Grounds::Source) })
            }
            Kind::Service | Kind::Workload => {
                self.service(name).or_else(|| Some(self.release(owner?)))
            }
            Kind::HelmRelease => self
                .service(name)
                .or_else(|| Some(self.release(around.owners.get(without_namespace(name))?))),
            // A deployer's resources lie in the deployer's namespace, which says nothing of them.
            Kind::Resource => owner.map(|owner| self.release(owner)).or_else(|| self.service(name)),
            Kind::Step => owner.map(|owner| self.release(owner)),
            Kind::ApiGroup | Kind::FirstUse => {
                let group = Subject::new(group_of(sighting));
                self.first(|rule| rule.api_groups.iter().find(|glob| glob.matches(&group)))
                    .or_else(|| given(Role::Info))
            }
            Kind::Role if around.namesakes[&short_role(name)] > 1 => {
                let path = role_path(name);
                self.listed_role(&[name, &path]).or(Some(Assignment::timed(path, Grounds::Source)))
            }
            Kind::Role => self.ansible(name, &short_role(name)),
            Kind::Play => self.ansible(name, &name.to_lowercase().replace(['_', ' '], "-")),
            Kind::Task | Kind::Custom => given(Role::Timed),
        }
    }

    fn service(self, name: &str) -> Option<Assignment> {
        let lookup = |name: &str| {
            let (whole, bare) = (Subject::new(name), Subject::new(without_namespace(name)));
            let subject = |glob: &Glob| if glob.has_namespace() { &whole } else { &bare };
            self.first(|rule| rule.services.iter().find(|glob| glob.matches(subject(glob))))
        };
        lookup(name).or_else(|| lookup(&guess::broker_client(name)?))
    }

    /// The component of what a source calls a release or an application.
    fn release(self, name: &str) -> Assignment {
        let known = self.namesake(name).or_else(|| self.service(name));
        let known = known.map(|known| Assignment::timed(known.component, known.grounds));
        let bare = without_namespace(name);
        // A release for a pull request has another name in every run, and its component must not.
        let lasting = generated::without_ids(bare).filter(|lasting| lasting != bare);
        let known = known.or_else(|| Some(self.release(lasting.as_deref()?)));
        known.unwrap_or_else(|| Assignment::timed(bare, Grounds::Source))
    }

    fn ansible(self, written: &str, short: &str) -> Option<Assignment> {
        self.listed_role(&[written, short, &short.replace('-', "_")])
            .or_else(|| self.namesake(short))
    }

    fn listed_role(self, names: &[&str]) -> Option<Assignment> {
        let names: Vec<_> = names.iter().map(|name| Subject::new(name)).collect();
        self.first(|rule| {
            rule.ansible_roles.iter().find(|glob| names.iter().any(|name| glob.matches(name)))
        })
    }

    /// An operator's Services may be late, but what installs it is not. So this is always timed.
    fn namesake(self, name: &str) -> Option<Assignment> {
        let alike = self.first(|rule| (*rule.name == *name).then_some(&rule.name))?;
        Some(Assignment::timed(alike.component, alike.grounds))
    }

    fn first<P: fmt::Display>(self, find: impl Fn(&Rule) -> Option<&P>) -> Option<Assignment> {
        let search = |rules: &[Rule], grounds: fn(&P) -> Grounds| {
            rules.iter().find_map(|rule| {
                let Rule { name, role, until, .. } = rule;
                let (grounds, component) = (grounds(find(rule)?), name.clone());
                Some(Assignment { component, role: *role, grounds, until: until.clone() })
            })
        };
        search(self.rules, |pattern| Grounds::Configuration(pattern.to_string().into()))
            .or_else(|| search(&BUILT_IN.components, |_| Grounds::Catalogue))
    }
}

/// What the rest of a run says about a name.
struct Around<'a> {
    /// The releases that workloads say they belong to.
    owners: HashSet<&'a str>,
    /// How many roles have each last name.
    namesakes: HashMap<String, usize>,
}

impl<'a> Around<'a> {
    fn of(sightings: &'a [Sighting]) -> Self {
        let of_kind = |kind| sightings.iter().filter(move |sighting| sighting.kind == kind);
        let mut namesakes = HashMap::new();
        for role in of_kind(Kind::Role) {
            *namesakes.entry(short_role(&role.name)).or_default() += 1;
        }
        let owners = of_kind(Kind::Workload).filter_map(|workload| workload.owner.as_deref());
        Self { owners: owners.collect(), namesakes }
    }
}

fn without_namespace(name: &str) -> &str {
    split_namespace(name).1
}

/// Whether the nodes and the cluster's DNS cannot be ready before this component is at work.
pub fn is_network(component: &str) -> bool {
    BUILT_IN.networks.iter().any(|network| network == component)
}

/// The API group of a group or of a first use, which is `resource.group`.
fn group_of(sighting: &Sighting) -> &str {
    match sighting.kind {
        Kind::FirstUse => sighting.name.split_once('.').map_or("core", |(_, group)| group),
        _ => &sighting.name,
    }
}

/// The highest role that a milestone can have, whatever its rule says.
fn highest_role(sighting: &Sighting) -> Role {
    match sighting.kind {
        Kind::ControlPlane | Kind::FirstUse | Kind::Task => Role::Info,
        _ if sighting.replayed || sighting.is_clockless => Role::Presence,
        _ => Role::Timed,
    }
}
