//! What objects declare about each other: whom an init container waits for, and who owns whom.
//!
//! A command or an environment may hold a password. So only hashes of its words are kept, until it
//! is known which of them name a Service or a Job.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::base::Text;
use crate::model::{Sighting, in_namespace, split_namespace};
use crate::read::document::item::{Item, Loose, Port};

/// The most words that are kept of one workload's init containers, some of which hold whole scripts.
const MENTIONS: usize = 512;

/// The hash of a name in a namespace, or of a label with its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(u64);

impl Digest {
    pub fn of(first: &str, second: &str) -> Self {
        Self(FxBuildHasher.hash_one((first, second)))
    }

    pub fn of_name(name: &str) -> Self {
        let (namespace, bare) = split_namespace(name);
        Self::of(namespace.unwrap_or_default(), bare)
    }

    /// Kubernetes finds a port of this name only if it also has the same protocol.
    pub fn of_port(name: &str, port: &Port) -> Self {
        Self::of(name, port.protocol.as_deref().unwrap_or("TCP"))
    }
}

/// The labels that a Service selects, or that a workload gives its pods.
#[derive(Default)]
pub struct Selector(pub Vec<Digest>);

impl Selector {
    pub fn of(labels: &Loose<BTreeMap<String, Loose<String>>>) -> Self {
        Self(labels.iter().flatten().map(|(key, value)| Digest::of(key, value.text())).collect())
    }
}

/// A Service, with what it asks of the pods behind it.
pub struct Service {
    pub seen: Sighting,
    pub selector: Selector,
    /// Those of its target ports that are names.
    pub targets: Vec<Digest>,
}

/// How one object is tied to others.
pub struct Ties {
    /// The names that its init containers mention.
    pub mentions: Vec<Digest>,
    pub labels: Selector,
    /// The names of its containers' ports.
    pub ports: Vec<Digest>,
    /// The kind and the name of the resource that owns it, or that applied it.
    pub parent: Option<(Text, Text)>,
    /// The operator that made it from that resource.
    pub operator: Option<Text>,
}

impl Ties {
    pub fn of(item: &Item) -> Self {
        let (labels, namespace) = (&item.metadata.labels, item.metadata.namespace.text());
        let owner = item.owners().next();
        let owned = owner
            .map(|owner| (owner.kind.text().into(), in_namespace(namespace, owner.name.text())));
        let applied = labels.kustomization.as_deref().map(|name| {
            let namespace = labels.kustomization_namespace.text();
            ("Kustomization".into(), in_namespace(namespace, name))
        });
        let is_application = item.kind.text() == "Application";
        let application = if is_application { labels.instance.as_deref() } else { None };
        let synced = application.map(|name| ("Application".into(), in_namespace(namespace, name)));
        let template = item.spec.template.as_deref();
        let inits = template.into_iter().flat_map(|template| template.spec.init_containers.each());
        let texts = inits.flat_map(|init| {
            let values = init.env.each().map(|variable| &variable.value);
            init.command.each().chain(init.args.each()).chain(values)
        });
        let mentions: BTreeSet<_> =
            texts.flat_map(|text| mentions(text.text(), namespace)).take(MENTIONS).collect();
        let containers = template.into_iter().flat_map(|template| template.spec.all_containers());
        let ports = containers.flat_map(|container| container.ports.each());
        Self {
            ports: ports.map(|port| Digest::of_port(port.name.text(), port)).collect(),
            mentions: mentions.into_iter().collect(),
            labels: template.map(|pods| Selector::of(&pods.metadata.labels)).unwrap_or_default(),
            parent: owned.or(applied).or(synced),
            operator: owner.and(labels.managed_by.as_deref()).map(Text::from),
        }
    }
}

/// The objects that a text may name: `name`, `name.namespace.svc`, `name:port` and `namespace:name`.
fn mentions<'a>(text: &'a str, namespace: &'a str) -> impl Iterator<Item = Digest> + 'a {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-.:".contains(c));
    words.filter(|word| word.starts_with(|c: char| c.is_ascii_lowercase())).map(move |word| {
        let (host, after) = word.split_once(':').unwrap_or((word, ""));
        let mut labels = host.split('.');
        match after.starts_with(|c: char| c.is_ascii_lowercase()) {
            true => Digest::of(host, after),
            false => {
                let name = labels.next().unwrap_or(host);
                Digest::of(labels.next().unwrap_or(namespace), name)
            }
        }
    })
}
