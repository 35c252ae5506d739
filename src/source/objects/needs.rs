//! What objects declare about each other: whom an init container waits for, and who owns whom.
//!
//! A command or an environment may hold a password. So only hashes of its words are kept, until it
//! is known which of them name a Service or a Job.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::resource::Resource;
use super::workload::{Family, Key};
use crate::document::item::{Item, Loose};
use crate::model::{Micros, Sighting, Sort, Text, in_namespace, split_namespace};

/// The most words that are kept of one workload's init containers, some of which hold whole scripts.
const MENTIONS: usize = 512;

/// The hash of a name in a namespace, or of a label with its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Digest(u64);

impl Digest {
    fn of(first: &str, second: &str) -> Self {
        Self(FxBuildHasher.hash_one((first, second)))
    }

    fn of_name(name: &str) -> Self {
        let (namespace, own) = split_namespace(name);
        Self::of(namespace.unwrap_or_default(), own)
    }
}

/// The labels that a Service selects, or that a workload gives its pods.
#[derive(Default)]
pub struct Selector(Vec<Digest>);

impl Selector {
    pub fn of(labels: &Loose<BTreeMap<String, Loose<String>>>) -> Self {
        Self(labels.iter().flatten().map(|(key, value)| Digest::of(key, value.text())).collect())
    }
}

/// How one object is tied to others.
pub struct Ties {
    /// The names that its init containers mention.
    mentions: Vec<Digest>,
    labels: Selector,
    /// The kind and the name of the resource that owns it, or that applied it.
    parent: Option<(Text, Text)>,
    /// The operator that made it from that resource.
    operator: Option<Text>,
}

impl Ties {
    pub fn of(item: &Item) -> Self {
        let (labels, namespace) = (&item.metadata.labels, item.metadata.namespace.text());
        let owner = item.metadata.owner_references.each().next();
        let owned = owner
            .map(|owner| (owner.kind.text().into(), in_namespace(namespace, owner.name.text())));
        let applied = labels.kustomization.as_deref().map(|name| {
            (
                "Kustomization".into(),
                in_namespace(labels.kustomization_namespace.as_deref().unwrap_or_default(), name),
            )
        });
        let is_application = item.kind.text() == "Application";
        let synced = labels
            .instance
            .as_deref()
            .filter(|_| is_application)
            .map(|name| ("Application".into(), in_namespace(namespace, name)));
        let template = item.spec.template.as_deref();
        let texts =
            template.into_iter().flat_map(|own| own.spec.init_containers.each()).flat_map(|init| {
                init.command
                    .each()
                    .chain(init.args.each())
                    .chain(init.env.each().map(|variable| &variable.value))
            });
        let mentions: BTreeSet<_> =
            texts.flat_map(|text| mentions(text.text(), namespace)).take(MENTIONS).collect();
        Self {
            mentions: mentions.into_iter().collect(),
            labels: template.map(|own| Selector::of(&own.metadata.labels)).unwrap_or_default(),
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

/// Looks up the objects that ties lead to.
#[derive(Default)]
pub struct Directory<'a> {
    /// The workloads that stand behind each mentioned name.
    mentioned: FxHashMap<Digest, Vec<&'a Text>>,
    /// The Deployments by their own names. Nothing, if several have one name.
    operators: FxHashMap<&'a str, Option<&'a Text>>,
    created: FxHashMap<(&'a str, &'a str), Micros>,
    children: FxHashMap<(&'a str, &'a str), Vec<&'a Text>>,
}

impl<'a> Directory<'a> {
    pub fn of(
        families: &BTreeMap<&'a Key, Family<'a>>,
        services: &[&'a (Sighting, Selector)],
        resources: &[&'a Resource],
    ) -> Self {
        let mut directory = Self::default();
        let controllers = || {
            families.values().filter_map(|family| family.controllers.last()).map(|(own, _)| *own)
        };
        let wanted: BTreeSet<Digest> =
            controllers().flat_map(|own| &own.ties.mentions).copied().collect();
        let mut by_namespace: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for own in controllers() {
            let (Key { sort, name }, (namespace, bare)) =
                (&own.key, split_namespace(&own.key.name));
            if *sort == Some(Sort::Job) {
                directory.mentioned.entry(Digest::of_name(name)).or_default().push(name);
            } else if !wanted.is_empty() {
                by_namespace.entry(namespace).or_default().push(own);
            }
            if *sort == Some(Sort::Deployment) {
                directory
                    .operators
                    .entry(bare)
                    .and_modify(|only| *only = None)
                    .or_insert(Some(name));
            }
        }
        for (Sighting { name, .. }, Selector(selector)) in
            services.iter().filter(|own| wanted.contains(&Digest::of_name(&own.0.name)))
        {
            let neighbours = by_namespace.get(&split_namespace(name).0).into_iter().flatten();
            let selected = neighbours.filter(|own| {
                match selector.is_empty() || own.ties.labels.0.is_empty() {
                    true => own.key.name == *name,
                    false => selector.iter().all(|label| own.ties.labels.0.contains(label)),
                }
            });
            directory
                .mentioned
                .entry(Digest::of_name(name))
                .or_default()
                .extend(selected.map(|own| &own.key.name));
        }
        let tied = controllers().map(|own| (&own.ties, &own.key.name));
        for (ties, name) in tied.chain(resources.iter().map(|own| (&own.ties, &own.seen.name))) {
            if let Some((kind, parent)) = &ties.parent {
                directory.children.entry((kind, parent)).or_default().push(name);
            }
        }
        directory.created =
            resources.iter().map(|own| ((own.kind(), &*own.seen.name), own.seen.at)).collect();
        directory
    }

    /// The workloads that one waits for.
    pub fn needs_of(&self, key: &Key, family: &Family<'_>) -> Vec<Text> {
        let Some((own, _)) = family.controllers.last() else { return Vec::new() };
        let mentioned =
            own.ties.mentions.iter().filter_map(|digest| self.mentioned.get(digest)).flatten();
        let operator =
            own.ties.operator.as_deref().and_then(|name| self.operators.get(name)?.as_ref());
        let needs: BTreeSet<_> =
            mentioned.chain(operator).copied().filter(|name| **name != key.name).collect();
        needs.into_iter().cloned().collect()
    }

    /// When the resource was created from which an operator made a workload.
    pub fn requested(&self, family: &Family<'_>) -> Option<Micros> {
        let (kind, name) = family.controllers.last()?.0.ties.parent.as_ref()?;
        self.created.get(&(&**kind, &**name)).copied().filter(|_| &**kind != "Kustomization")
    }

    /// What a resource owns or has applied. It is not ready before they are.
    pub fn children_of(&self, resource: &'a Resource) -> impl Iterator<Item = &Text> {
        let find = |name| self.children.get(&(resource.kind(), name));
        let name = &*resource.seen.name;
        find(name).or_else(|| find(split_namespace(name).1)).into_iter().flatten().copied()
    }
}
