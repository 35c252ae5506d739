//! The spec of each kind of object.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::fields::{Fields, written};
use super::pod::Pod;
use crate::base::Text;
use crate::model::{ADDED_TO_PODS, Aspect, Setting, Spec, fingerprint, is_deployer};
use crate::read::document::item::{Item, Loose, Port, Resources};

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

pub fn of_workload(item: &Item, replicas: Option<u32>, fields: Fields) -> Option<Arc<Spec>> {
    let mut settings = vec![setting(Aspect::Chart, None, item.metadata.labels.chart.text())];
    settings.extend(replicas.map(|count| setting(Aspect::Replicas, None, &count.to_string())));
    for pod in item.spec.template.iter().map(|template| &template.spec) {
        for container in pod.all_containers() {
            let name = Some(container.name.text());
            settings.push(setting(Aspect::Image, name, container.image.text()));
            settings.push(setting(Aspect::Resources, name, &amounts(&container.resources)));
        }
        // The variables of an init container mostly say what it waits for, and are only among the fields.
        for main in pod.containers.each() {
            let variables = list(main.env.each().map(|variable| variable.name.text()));
            settings.push(setting(Aspect::Env, Some(main.name.text()), &variables));
        }
    }
    shared(settings.into_iter().chain(fields.settings()))
}

/// What a workload's spec does not say itself: the entries of the ConfigMaps that it uses, and the containers that
/// a webhook has added to its newest `pod`.
pub fn completed(spec: &Spec, entries: &[&(Text, Text)], pod: Option<&Pod>) -> Spec {
    let mut by_key: BTreeMap<&Text, Text> = BTreeMap::new();
    for (key, print) in entries {
        // An entry is known by its key alone, since the name of its ConfigMap may change with its content.
        let both = by_key.get(key).map(|other| fingerprint("", &format!("{other}{print}")));
        by_key.insert(key, both.unwrap_or(print.clone()));
    }
    let added = pod.filter(|pod| !pod.containers.is_empty()).map(|pod| {
        let is_added = |name: &&str| spec.get(&(Aspect::Image, Some((*name).into()))).is_none();
        let names = list(pod.containers.split(' ').filter(is_added));
        let names = if names.is_empty() { "nothing" } else { &names };
        setting(Aspect::Field, Some(ADDED_TO_PODS), names)
    });
    let entry = |(key, print): (&Text, Text)| ((Aspect::Config, Some(key.clone())), print);
    spec.with(by_key.into_iter().map(entry).chain(added))
}

/// The image of each container of a template.
pub fn images(item: &Item) -> Spec {
    let containers = item.spec.template.iter().flat_map(|template| template.spec.all_containers());
    containers.map(|own| setting(Aspect::Image, Some(own.name.text()), own.image.text())).collect()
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
    let ports = setting(Aspect::Port, None, &list(item.spec.ports.each().map(words)));
    shared(Fields::of_built_in(item).settings().chain([ports]))
}

pub fn of_resource(item: &Item, kind: &str) -> Option<Arc<Spec>> {
    let fields = match kind {
        "CustomResourceDefinition" | "APIService" => return None,
        "PersistentVolumeClaim" => Fields::of_built_in(item),
        _ => Fields::of_custom(item),
    };
    shared(fields.settings().chain(is_deployer(kind).then(|| deployed(item)).into_iter().flatten()))
}

/// The revision that Flux or Argo CD has deployed.
fn deployed(item: &Item) -> [(Setting, Text); 2] {
    let status = &item.status;
    let synced = status.operation_state.sync_result.as_ref().map(|result| result.all_revisions());
    let release = status.history.each().max_by_key(|release| release.last_deployed.0);
    let revision = synced.as_deref().unwrap_or(status.last_applied_revision.text());
    let chart = release.map_or("", |release| release.chart_version.text());
    [setting(Aspect::Revision, None, revision), setting(Aspect::Chart, None, chart)]
}

pub fn of_node(item: &Item) -> Spec {
    let info = |field: &str| {
        item.status.node_info.as_ref().and_then(|info| info.get(field)).map_or("", Loose::text)
    };
    let versions = NODE_INFO.map(|(field, name)| setting(Aspect::Node, Some(name), info(field)));
    let machine = setting(Aspect::Node, Some("type"), item.metadata.labels.instance_type.text());
    versions.into_iter().chain([machine]).collect()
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
