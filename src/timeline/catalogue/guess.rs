//! Sensible names for software that no rule knows.

use std::collections::{HashMap, HashSet};

use super::{Assignment, Grounds, group_of};
use crate::base::{Text, generated};
use crate::model::{Kind, Sighting, short_role};

/// Namespaces that hold unrelated software, so that their name says nothing.
const SHARED_NAMESPACES: [&str; 26] = [
    "addons", "apps", "auth-system", "database", "databases", "default", "dev", "infra",
    "infrastructure", "kube-public", "kube-system", "logging", "monitoring", "observability",
    "openshift-operators", "openstack", "operators", "osh-infra", "platform", "prod", "production",
    "services", "staging", "system", "tools", "ceph",
];
/// Words that name a part of some software, and end the software's own name.
const PARTS: [&str; 27] = [
    "*", "admission", "agent", "api", "backend", "bootstrap", "controller", "db", "default",
    "frontend", "headless", "init", "int", "internal", "manager", "metrics", "ns", "operator",
    "public", "server", "service", "svc", "system", "ui", "web", "webhook", "worker",
];
/// More words for the parts of some software. These may also begin a name of their own.
const ROLES: [&str; 14] = [
    "app", "backup", "cache", "exporter", "gateway", "main", "master", "migrate", "primary",
    "proxy", "read", "replica", "scheduler", "write",
];

/// Domains under which unrelated projects register their groups.
const HOSTS: [&str; 7] = ["k8s", "x-k8s", "k8s-sigs", "github", "coreos", "openshift", "cncf"];

/// Each OpenStack service has a broker of its own: `openstack/rabbitmq-X` belongs to X.
pub fn broker_client(name: &str) -> Option<String> {
    name.strip_prefix("openstack/rabbitmq-").map(|client| format!("openstack/{client}"))
}

/// Fills in what the rules left open.
pub fn complete(sightings: &[Sighting], mut assigned: Vec<Option<Assignment>>) -> Vec<Assignment> {
    let is_group = |sighting: &Sighting| matches!(sighting.kind, Kind::ApiGroup | Kind::FirstUse);
    for (sighting, slot) in sightings.iter().zip(&mut assigned) {
        if slot.is_none() && !is_group(sighting) {
            *slot = Some(by_name(sighting));
        }
    }
    let names: HashSet<Text> =
        assigned.iter().flatten().map(|known| known.component.clone()).collect();
    let mut siblings: HashMap<&str, HashSet<&str>> = HashMap::new();
    for (sighting, _) in sightings.iter().zip(&assigned).filter(|(_, slot)| slot.is_none()) {
        let group = group_of(sighting);
        if !labels(group).any(|label| names.contains(label)) {
            siblings.entry(organisation(group)).or_default().insert(group);
        }
    }
    let finish = |(sighting, slot): (&Sighting, Option<Assignment>)| match slot {
        Some(known) if known.grounds == Grounds::Guess(STEM) => shortest_relative(known, &names),
        Some(known) => known,
        None => by_group(group_of(sighting), &names, &siblings),
    };
    sightings.iter().zip(assigned).map(finish).collect()
}

const STEM: &str = "the name";

fn by_name(sighting: &Sighting) -> Assignment {
    let client = broker_client(&sighting.name);
    let name = client.as_deref().unwrap_or(&sighting.name);
    match (sighting.kind, name.split_once('/')) {
        (Kind::Role, _) => Assignment::timed(short_role(name), Grounds::Source),
        (Kind::Play | Kind::Step, _) | (_, None) => Assignment::timed(name, Grounds::Source),
        (_, Some((namespace, object))) if says_nothing(namespace) => {
            Assignment::timed(stem(object), Grounds::Guess(STEM))
        }
        (_, Some((namespace, _))) => {
            let suffixes = ["-system", "-operator", "-ns"];
            let bare =
                suffixes.iter().fold(namespace, |name, end| name.strip_suffix(end).unwrap_or(name));
            Assignment::timed(bare, Grounds::Guess("the namespace"))
        }
    }
}

/// Whether a namespace's name says nothing of the software in it, as `monitoring-eu1` and `pr-42` do.
fn says_nothing(namespace: &str) -> bool {
    let lasting = generated::lasting_words(namespace);
    lasting.is_empty() || SHARED_NAMESPACES.contains(&&*lasting) || generated::has_id(namespace)
}

/// Whether a name has only words that any software may give to its parts, as `api-metrics` has.
pub fn is_generic(name: &str) -> bool {
    name.split('-').all(|word| {
        PARTS.contains(&word) || ROLES.contains(&word) || !word.contains(char::is_alphabetic)
    })
}

/// `billing-api-metrics` is `billing`.
fn stem(name: &str) -> String {
    let masked = generated::without_ids(name).unwrap_or_else(|| "unnamed".into());
    let words: Vec<_> = masked.split('-').collect();
    let length = words.iter().skip(1).take_while(|word| !PARTS.contains(word)).count();
    words[..=length].join("-")
}

/// `billing-scheduler` joins `billing`, if the run has that.
fn shortest_relative(guessed: Assignment, names: &HashSet<Text>) -> Assignment {
    let mut prefixes = guessed.component.match_indices('-').map(|(at, _)| &guessed.component[..at]);
    match prefixes.find_map(|prefix| names.get(prefix)) {
        Some(relative) => Assignment { component: relative.clone(), ..guessed },
        None => guessed,
    }
}

/// A group's labels without the top-level domain, and without a domain that only hosts it.
fn labels(group: &str) -> impl DoubleEndedIterator<Item = &str> {
    let bare = group.rsplit_once('.').map_or(group, |(bare, _)| bare);
    let hosted = bare.rsplit_once('.').filter(|(_, domain)| HOSTS.contains(domain));
    hosted.map_or(bare, |(bare, _)| bare).split('.')
}

fn organisation(group: &str) -> &str {
    labels(group).next_back().unwrap_or(group)
}

/// The label that the run's other milestones also use. Failing that, the organisation if it has
/// several such groups, or else the first label.
fn by_group(
    group: &str,
    names: &HashSet<Text>,
    siblings: &HashMap<&str, HashSet<&str>>,
) -> Assignment {
    let has_siblings = siblings.get(organisation(group)).is_some_and(|groups| groups.len() > 1);
    let name = labels(group)
        .find(|label| names.contains(*label))
        .or_else(|| has_siblings.then(|| organisation(group)))
        .or_else(|| labels(group).next());
    Assignment::timed(name.unwrap_or(group), Grounds::Guess("the API group"))
}
