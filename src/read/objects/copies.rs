//! Counts the objects that become one milestone because their names are generated.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::model::{Copies, Identity, Kind, Sighting, Sort, in_namespace, split_namespace};

/// Stands for the name of a node.
pub const ANY_NODE: &str = "*";

/// Also names a resource that is named after one of the `nodes` without it, since nodes have other names in
/// every cluster.
pub fn count(sightings: &mut [Sighting], nodes: &BTreeSet<&str>) {
    let mut groups: FxHashMap<Identity, (Vec<usize>, bool)> = FxHashMap::default();
    for (index, seen) in sightings.iter_mut().enumerate() {
        let (namespace, name) = split_namespace(&seen.name);
        let mut starts = [0].into_iter().chain(name.match_indices('-').map(|(at, _)| at + 1));
        let is_of_node = |at: usize| nodes.contains(&name[at..]) || name == ANY_NODE;
        let node_at = starts.find(|&at| seen.kind == Kind::Resource && is_of_node(at));
        if let Some(at) = node_at {
            seen.name =
                in_namespace(namespace.unwrap_or_default(), &format!("{}{ANY_NODE}", &name[..at]));
            // Nodes join at any time, so nothing can be said of when these were ready.
            seen.is_clockless = true;
        }
        // A Job gets a new name for each try and each release, so their number means nothing.
        let is_job = seen.sort().is_some_and(Sort::runs_once);
        let identity = seen.identity();
        if identity.name.contains('*') && !seen.transient && !is_job {
            groups.entry(identity).or_insert((Vec::new(), node_at.is_some())).0.push(index);
        }
    }
    let number = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
    for (members, is_per_node) in groups.into_values() {
        let count =
            members.iter().map(|&index| sightings[index].copies.unwrap_or(Copies::ONE).count).sum();
        for index in members {
            sightings[index].copies =
                Some(Copies { count, nodes: is_per_node.then(|| number(nodes.len())) });
        }
    }
}
