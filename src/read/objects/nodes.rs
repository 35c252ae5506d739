//! One milestone for all nodes, since their names and their number differ between clusters.

use super::readiness::concluded;
use super::routine::ROUTINE;
use super::spec;
use crate::base::Micros;
use crate::model::{End, Health, KUBERNETES, Kind, Place, ReadyCount, Sighting, Spec, Symptom};
use crate::read::document::item::Item;
use crate::read::health;

/// A cluster's first nodes join within this time.
const JOINING: Micros = Micros::seconds(1800);

pub struct Node {
    created: Micros,
    pub health: Health,
    pub ready: End,
    spec: Spec,
}

impl Node {
    pub fn new(item: &Item, created: Micros) -> Self {
        let ready =
            item.holding("Ready").map(|ready| ready.last_transition_time.0.unwrap_or(created));
        let ready = End::of_readiness(ready, true);
        Self { created, spec: spec::of_node(item), health: health::of_node(item), ready }
    }
}

/// Every node must be healthy, but only the cluster's first nodes count for the time.
///
/// `half_ready` is when half of the workloads were ready. A node that joined after that is taken for
/// autoscaling, and one that only became ready long after that must have been ready before.
pub fn sighting(
    mut nodes: Vec<&Node>,
    half_ready: Option<Micros>,
    now: Micros,
) -> Option<Sighting> {
    let working = nodes.iter().filter(|node| node.health == Health::Ready);
    let working_since = working.filter_map(|node| node.ready.latest()).min();
    nodes.retain(|node| {
        let has_joined_later = working_since
            .is_some_and(|since| since.max(half_ready.unwrap_or(since)) < node.created);
        let is_starting =
            node.health.symptom() == Some(Symptom::Pending) && now - node.created < ROUTINE;
        !(has_joined_later && is_starting)
    });
    let first = nodes.iter().map(|node| node.created).min()?;
    let last_awaited =
        half_ready.map_or(first + JOINING, |half| half.clamp(first, first + JOINING));
    let awaited =
        nodes.iter().filter(|node| node.created <= last_awaited && node.health == Health::Ready);
    let latest = |node: &Node| {
        half_ready.map_or(node.created + JOINING, |half| half.max(node.created) + Micros::MINUTE)
    };
    let is_first = awaited.clone().all(|node| node.ready.latest() < Some(latest(node)));
    let health = nodes.iter().map(|node| &node.health).max()?;
    let ready = if *health == Health::Ready {
        awaited.filter_map(|node| node.ready.latest()).max()
    } else {
        None
    };
    let seen = Sighting::new(first, Kind::Resource, super::deepest::NODES.into(), Place::default());
    let count =
        |test: fn(&Health) -> bool| nodes.iter().map(|node| u32::from(test(&node.health))).sum();
    let count = ReadyCount {
        ready: count(|health| *health == Health::Ready),
        of: count(|health| *health != Health::Idle),
    };
    let seen = Sighting {
        owner: Some(KUBERNETES.into()),
        tool: Some("Node".into()),
        spec: spec::of_nodes(nodes.iter().map(|node| &node.spec)),
        ..seen
    };
    Some(concluded(seen, health, End::of_readiness(ready, is_first), Some(count)))
}
