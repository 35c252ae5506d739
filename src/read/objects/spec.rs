//! The spec of each kind of object.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::base::Text;
use crate::model::{Aspect, Setting, Spec};
use crate::read::document::item::{Item, Loose, Port, Resources, Scalar};

/// The fields of a node's `nodeInfo`, and what a report calls them.
const NODE_INFO: [(&str, &str); 4] = [
    ("kubeletVersion", "kubelet"),
    ("containerRuntimeVersion", "runtime"),
    ("osImage", "OS"),
    ("kernelVersion", "kernel"),
];

fn setting(what: Aspect, of: Option<&str>, value: &str) -> (Setting, Text) {
    ((what, of.map(Text::from)), value.into())
}

fn shared(settings: impl IntoIterator<Item = (Setting, Text)>) -> Option<Arc<Spec>> {
    Some(Spec::from_iter(settings)).filter(|spec| *spec != Spec::default()).map(Arc::new)
}

fn list<T: Ord + Borrow<str>>(members: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(BTreeSet::from_iter(members)).join(", ")
}

pub fn written(value: &Scalar) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

pub fn of_workload(item: &Item, replicas: Option<u32>) -> Option<Arc<Spec>> {
    let mut settings = vec![setting(Aspect::Chart, None, item.metadata.labels.chart.text())];
    settings.extend(replicas.map(|count| setting(Aspect::Replicas, None, &count.to_string())));
    for pod in item.spec.template.iter().map(|template| &template.spec) {
        // The variables of an init container mostly say what it waits for, and are not kept even by name.
        let variables =
            pod.containers.each().map(|main| list(main.env.each().map(|set| set.name.text())));
        let variables = variables.chain(std::iter::repeat(String::new()));
        for ((name, image, resources), variables) in pod.all_containers().zip(variables) {
            let name = Text::from(name);
            for (what, value) in [
                (Aspect::Image, image.text()),
                (Aspect::Resources, &amounts(resources)),
                (Aspect::Env, &variables),
            ] {
                if !value.is_empty() {
                    settings.push(((what, Some(name.clone())), value.into()));
                }
            }
        }
    }
    shared(settings)
}

/// `cpu limit 500m, memory request 64Mi`.
fn amounts(resources: &Loose<Resources>) -> String {
    let bounds =
        resources.iter().flat_map(|all| [("request", &all.requests), ("limit", &all.limits)]);
    list(bounds.flat_map(|(bound, amounts)| {
        amounts
            .iter()
            .flatten()
            .map(move |(what, amount)| format!("{what} {bound} {}", written(amount)))
    }))
}

pub fn of_service(item: &Item) -> Option<Arc<Spec>> {
    let words = |port: &Port| {
        let number = port.port.unwrap_or_default();
        let target =
            Some(&port.target_port).filter(|target| !target.is_null() && **target != number);
        let target = target.map(|target| format!(" to {}", written(target))).unwrap_or_default();
        let name = port.name.as_deref().map(|name| format!(" ({name})")).unwrap_or_default();
        format!("{number}/{}{target}{name}", port.protocol.as_deref().unwrap_or("TCP"))
    };
    shared([setting(Aspect::Port, None, &list(item.spec.ports.each().map(words)))])
}

/// The revision that Flux or Argo CD has deployed.
pub fn of_deployer(item: &Item) -> Option<Arc<Spec>> {
    let status = &item.status;
    let synced = status.operation_state.sync_result.as_ref().map(|result| result.all_revisions());
    let release = status.history.each().max_by_key(|release| release.last_deployed.0);
    shared([
        setting(
            Aspect::Revision,
            None,
            synced.as_deref().unwrap_or(status.last_applied_revision.text()),
        ),
        setting(Aspect::Chart, None, release.map_or("", |release| release.chart_version.text())),
    ])
}

pub fn of_node(item: &Item) -> Spec {
    let info = |field: &str| {
        item.status.node_info.as_ref().and_then(|info| info.get(field)).map_or("", Loose::text)
    };
    let versions = NODE_INFO.map(|(field, name)| setting(Aspect::Node, Some(name), info(field)));
    versions
        .into_iter()
        .chain([setting(Aspect::Node, Some("type"), item.metadata.labels.instance_type.text())])
        .collect()
}

/// Their number, and all values that any of them has.
pub fn of_nodes<'a>(nodes: impl ExactSizeIterator<Item = &'a Spec>) -> Option<Arc<Spec>> {
    let count = setting(Aspect::Node, Some("count"), &nodes.len().to_string());
    let mut values: BTreeMap<&Setting, Vec<String>> = BTreeMap::new();
    for (setting, value) in nodes.flat_map(Spec::settings) {
        values.entry(setting).or_default().push(value.to_string());
    }
    let lists = values.into_iter().map(|(setting, all)| (setting.clone(), list(all).into()));
    shared(lists.chain([count]))
}
