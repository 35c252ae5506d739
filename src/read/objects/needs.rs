//! Follows the ties of each object to the workloads that it waits for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::controller::Controller;
use super::key::Key;
use super::resource::Resource;
use super::ties::{Digest, Selector, Service};
use super::workload::Family;
use crate::base::{Micros, Text};
use crate::model::{Sighting, Sort, split_namespace};
use crate::read::health::{UNMATCHED, UNSERVED};

/// Looks up the objects that ties lead to.
#[derive(Default)]
pub struct Directory<'a> {
    /// The workloads of each namespace that a Service may select.
    neighbours: FxHashMap<&'a str, Vec<&'a Controller>>,
    /// The workloads that stand behind each mentioned name.
    mentioned: FxHashMap<Digest, Vec<&'a Text>>,
    /// For each operator that an object names, the Deployments that may be it.
    operators: FxHashMap<&'a str, Vec<&'a Text>>,
    created: FxHashMap<(&'a str, &'a str), Micros>,
    children: FxHashMap<(&'a str, &'a str), Vec<&'a Text>>,
}

impl<'a> Directory<'a> {
    pub fn of(
        families: &BTreeMap<&'a Key, Family<'a>>,
        services: &[&'a Service],
        resources: &[&'a Resource],
    ) -> Self {
        let mut directory = Self::default();
        let controllers = || {
            families
                .values()
                .filter_map(|family| family.controllers.last())
                .map(|(workload, _)| *workload)
        };
        let wanted: BTreeSet<Digest> =
            controllers().flat_map(|workload| &workload.ties.mentions).copied().collect();
        let operators = controllers().filter_map(|workload| workload.ties.operator.as_deref());
        directory.operators = operators.map(|name| (name, Vec::new())).collect();
        for workload in controllers() {
            let (Key { sort, name }, (namespace, bare)) =
                (&workload.key, split_namespace(&workload.key.name));
            if *sort == Some(Sort::Job) {
                directory.mentioned.entry(Digest::of_name(name)).or_default().push(name);
            } else if !services.is_empty() {
                directory
                    .neighbours
                    .entry(namespace.unwrap_or_default())
                    .or_default()
                    .push(workload);
            }
            if *sort == Some(Sort::Deployment) {
                // Helm puts the name of the release before that of the operator.
                let endings = bare.match_indices('-').map(|(at, _)| &bare[at + 1..]);
                for ending in endings.chain([bare]) {
                    if let Some(namesakes) = directory.operators.get_mut(ending) {
                        namesakes.push(name);
                    }
                }
            }
        }
        for Service { seen: Sighting { name, .. }, selector, .. } in services {
            if wanted.contains(&Digest::of_name(name)) {
                let behind = directory
                    .selected(name, selector)
                    .map(|workload| &workload.key.name)
                    .collect::<Vec<_>>();
                directory.mentioned.entry(Digest::of_name(name)).or_default().extend(behind);
            }
        }
        let tied = controllers().map(|workload| (&workload.ties, &workload.key.name));
        for (ties, name) in
            tied.chain(resources.iter().map(|resource| (&resource.ties, &resource.seen.name)))
        {
            if let Some((kind, parent)) = &ties.parent {
                directory.children.entry((kind, parent)).or_default().push(name);
            }
        }
        directory.created = resources
            .iter()
            .map(|resource| ((resource.kind(), &*resource.seen.name), resource.seen.at))
            .collect();
        directory
    }

    fn neighbours_of(&self, service: &str) -> impl Iterator<Item = &'a Controller> {
        self.neighbours
            .get(split_namespace(service).0.unwrap_or_default())
            .into_iter()
            .flatten()
            .copied()
    }

    /// The workloads behind a Service. Where labels are lacking, that is the one of its name.
    fn selected(
        &self,
        service: &str,
        Selector(selector): &Selector,
    ) -> impl Iterator<Item = &'a Controller> {
        self.neighbours_of(service).filter(move |workload| {
            let Selector(labels) = &workload.ties.labels;
            match selector.is_empty() || labels.is_empty() {
                true => *workload.key.name == *service,
                false => selector.iter().all(|label| labels.contains(label)),
            }
        })
    }

    /// A Service's milestone. If the workload of its name is absent, that is the finding, and not its selector.
    pub fn service(&self, service: &Service) -> Sighting {
        let (mut seen, name) = (service.seen.clone(), &service.seen.name);
        let behind: Vec<_> = self.selected(name, &service.selector).collect();
        let is_served =
            |port: &Digest| behind.iter().any(|workload| workload.ties.ports.contains(port));
        let remark = if behind.is_empty() {
            self.neighbours_of(name).any(|workload| workload.key.name == *name).then_some(UNMATCHED)
        } else {
            (!service.targets.iter().all(is_served)).then_some(UNSERVED)
        };
        if let Some(remark) = remark {
            remark.add_to(Arc::make_mut(seen.status.get_or_insert_default()));
        }
        seen
    }

    /// The workloads that one waits for.
    pub fn needs_of(&self, key: &Key, family: &Family<'_>) -> Vec<Text> {
        let Some((resource, _)) = family.controllers.last() else { return Vec::new() };
        let mentioned =
            resource.ties.mentions.iter().filter_map(|digest| self.mentioned.get(digest)).flatten();
        let operator = resource.ties.operator.as_deref().and_then(|name| self.operator(name));
        let needs: BTreeSet<_> =
            mentioned.chain(operator).copied().filter(|name| **name != key.name).collect();
        needs.into_iter().cloned().collect()
    }

    /// The only Deployment that has this name, or else the only one whose name ends in it.
    fn operator(&self, name: &str) -> Option<&&'a Text> {
        let all = self.operators.get(name)?;
        let exact: Vec<_> = all.iter().filter(|full| split_namespace(full).1 == name).collect();
        match (&exact[..], &all[..]) {
            (&[only], _) | (_, [only]) => Some(only),
            _ => None,
        }
    }

    /// When the resource was created from which an operator made a workload.
    pub fn requested(&self, family: &Family<'_>) -> Option<Micros> {
        let (kind, name) = family.controllers.last()?.0.ties.parent.as_ref()?;
        if &**kind != "Kustomization" {
            self.created.get(&(&**kind, &**name)).copied()
        } else {
            None
        }
    }

    /// What a resource owns or has applied. It is not ready before they are.
    pub fn children_of(&self, resource: &'a Resource) -> impl Iterator<Item = &Text> {
        let find = |name| self.children.get(&(resource.kind(), name));
        let name = &*resource.seen.name;
        find(name).or_else(|| find(split_namespace(name).1)).into_iter().flatten().copied()
    }
}
