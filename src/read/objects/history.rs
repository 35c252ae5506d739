//! Folds the versions of each object into one: its latest state, and when it was first ready.
//!
//! The result does not depend on the order in which the versions come, or on copies of them.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::account::{self, Present};
use super::listings::{ListMember, Listings};
use super::object::{self, Object};
use super::reruns::Reruns;
use super::ties::Digest;
use crate::base::{Interval, Micros, Text, limits};
use crate::model::{FIRST_SERVICE, Place, Spec, Witness, split_namespace};
use crate::read::document::PodLog;
use crate::read::document::item::Item;
use crate::read::{Account, TooManyMilestones};

/// A node reports every five minutes, so a dump is never much later than the last time in it.
const HEARTBEAT: Micros = Micros::seconds(600);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "more objects than the limit of {}; dump only the namespaces that matter",
        limits::OBJECTS
    )]
    TooMany,
    #[error("it holds dumps of several clusters; give each as a run of its own")]
    SeveralClusters,
    #[error("it holds dumps of several deployments to one cluster; give each as a run of its own")]
    SeveralDeployments,
    #[error(
        "it was taken before the time of --since, so everything would count as untouched; check that time and its zone"
    )]
    BeforeSince,
    #[error(transparent)]
    TooManyMilestones(#[from] TooManyMilestones),
}

/// One object. If it is deleted and created again, that is another object.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct ObjectKey {
    kind: Text,
    /// That of a custom resource. Two groups may each have a kind of one name.
    group: Option<Text>,
    name: Text,
    created: Micros,
}

impl ObjectKey {
    fn is_namesake(&self, other: &Self) -> bool {
        (&self.kind, &self.group, &self.name) == (&other.kind, &other.group, &other.name)
    }
}

struct Folded {
    object: Object,
    /// Its resource version and its latest change, by which two versions are ordered.
    age: (Option<u64>, Micros),
    /// Tells it from a namesake that was created within the same second.
    uid: Option<Digest>,
    is_deleted: bool,
    /// Its kind is being listed anew, and it has not come again so far.
    is_unconfirmed: bool,
    /// The lists that it stands in, by their numbers.
    lists: Vec<usize>,
}

/// Everything that is known of one cluster's objects.
#[derive(Default)]
pub struct Dump {
    known: BTreeMap<ObjectKey, Folded>,
    listings: Listings,
    window: Option<Interval>,
    files: BTreeSet<Text>,
    /// How many items were no objects at all.
    nameless: usize,
    has_items: bool,
    /// The workloads of many tenants often have one spec, which they then share.
    specs: FxHashSet<Arc<Spec>>,
    texts: FxHashSet<Text>,
    /// When a node last reported on itself.
    heartbeat: Option<Micros>,
    reruns: Reruns,
    /// The ends of the logs of containers. Only those that have failed are quoted.
    pub pod_logs: Vec<PodLog>,
    #[cfg(feature = "watch")]
    deleted: std::collections::VecDeque<ObjectKey>,
}

impl Dump {
    /// Takes an object, or a record of a watch. Returns whether it was one that a cluster has dated.
    pub fn add(&mut self, item: &Item, file: Option<&Text>) -> Result<bool, Error> {
        match item.object.as_deref() {
            Some(object) if item.metadata.name.is_none() => {
                self.add_version(object, item.record_type.text() == "DELETED", file)
            }
            _ => self.add_version(item, false, file),
        }
    }

    /// Takes one version from a live watch, which may go on for hours. So it keeps only the latest of the
    /// pods and Events that have been deleted.
    #[cfg(feature = "watch")]
    pub fn add_live(&mut self, item: &Item, is_deleted: bool) -> Result<(), Error> {
        self.add_version(item, is_deleted, None)?;
        let kind = item.kind.text();
        let is_fleeting = item.api_version.text() == "v1" && matches!(kind, "Pod" | "Event");
        if is_deleted
            && is_fleeting
            && let Some(created) = item.metadata.creation_timestamp.0
        {
            let name = object::full_name(&item.metadata);
            self.deleted.push_back(ObjectKey { kind: kind.into(), group: None, name, created });
        }
        if self.deleted.len() > limits::DELETED_OBJECTS
            && let Some(oldest) = self.deleted.pop_front()
        {
            self.known.remove(&oldest);
        }
        Ok(())
    }

    /// Takes one version of an object, which may be its last.
    fn add_version(
        &mut self,
        item: &Item,
        is_deleted: bool,
        file: Option<&Text>,
    ) -> Result<bool, Error> {
        self.has_items |= item.kind.is_some() || item.metadata.name.is_some();
        let created =
            if item.metadata.name.is_some() { item.metadata.creation_timestamp.0 } else { None };
        match created {
            Some(created) => self.version(item, created, is_deleted, file),
            None if item.is_list => self.listings.close(true),
            None => self.nameless += 1,
        }
        if self.known.len() + self.nameless > limits::OBJECTS {
            Err(Error::TooMany)
        } else {
            Ok(created.is_some())
        }
    }

    /// Notes that a file has ended. Objects in it that stood in no list do not belong to the next.
    pub fn end_file(&mut self) {
        self.listings.close(false);
    }

    fn version(&mut self, item: &Item, created: Micros, is_deleted: bool, file: Option<&Text>) {
        let kind = object::kind_of(item);
        let place = Place { file: file.cloned(), ..Place::default() };
        let Some(mut object) = Object::new(item, kind, created, place) else { return };
        if let Object::Controller(workload) = &mut object {
            workload.is_deleted = is_deleted;
        }
        if let Some(spec) = object.spec_mut() {
            Arc::make_mut(spec).share_texts(&mut self.texts);
            *spec = self.specs.get(spec).unwrap_or(spec).clone();
            self.specs.insert(spec.clone());
        }
        let changed = object::last_change(item, created);
        if kind == "Node" {
            let heartbeat = item.condition("Ready").and_then(|ready| ready.last_heartbeat_time.0);
            self.heartbeat = self.heartbeat.max(heartbeat);
        }
        if object.is_dated() {
            let life = Interval::new(created, changed);
            self.window = Some(self.window.map_or(life, |window| window.hull(life)));
            self.files.extend(file.cloned());
        }
        let list = self.listings.note(changed);
        if let Some((file, work)) = file.zip(object.work(created)) {
            self.reruns.note(file, work);
        }
        let group = match object {
            Object::Resource(_) => api_group(item.api_version.text()).map(Text::from),
            _ => None,
        };
        let uid = item.metadata.uid.as_deref().map(Digest::of_name);
        // What is being deleted is not there, whatever its status says. A pod says so itself.
        let is_deleted = is_deleted
            || (item.metadata.deletion_timestamp.0.is_some() && !matches!(object, Object::Pod(_)));
        let age = (*item.metadata.resource_version, changed);
        let mut next =
            Folded { object, age, uid, is_deleted, is_unconfirmed: false, lists: vec![list] };
        let kind = item.kind.as_deref().unwrap_or(kind).into();
        let key = ObjectKey { kind, group, name: object::full_name(&item.metadata), created };
        match self.known.entry(key) {
            Entry::Vacant(new) => drop(new.insert(next)),
            Entry::Occupied(mut known) => {
                let known = known.get_mut();
                if known.lists.last() != Some(&list) {
                    known.lists.push(list);
                }
                known.is_unconfirmed = false;
                if known.uid.zip(uid).is_some_and(|(one, other)| one != other) {
                    if next.age > known.age {
                        *known = Folded { lists: std::mem::take(&mut known.lists), ..next };
                    }
                    return;
                }
                known.is_deleted |= is_deleted;
                if next.age > known.age
                    || (next.age == known.age && next.object.is_worse_than(&known.object))
                {
                    std::mem::swap(&mut known.object, &mut next.object);
                    known.age = next.age;
                }
                known.object.inherit(next.object);
            }
        }
    }

    /// A watch that was interrupted lists its kind anew. What does not come again before that list
    /// `has_ended` was deleted meanwhile.
    #[cfg(feature = "watch")]
    pub fn relist(
        &mut self,
        api_version: &str,
        kind: &str,
        namespace: Option<&str>,
        has_ended: bool,
    ) {
        let is_listed = |key: &ObjectKey| {
            *key.kind == *kind
                && key.group.as_deref() == api_group(api_version)
                && (namespace.is_none() || split_namespace(&key.name).0 == namespace)
        };
        for (_, known) in self.known.iter_mut().filter(|(key, _)| is_listed(key)) {
            known.is_deleted |= has_ended && known.is_unconfirmed;
            known.is_unconfirmed = !has_ended;
        }
    }

    /// Whether Flux or Argo CD was seen to take up another revision than the one that it had.
    #[cfg(feature = "watch")]
    pub fn has_new_revision(&self) -> bool {
        let mut objects = self.known.values().map(|known| &known.object);
        objects
            .any(|object| matches!(object, Object::Resource(deployer) if deployer.has_new_revision))
    }

    /// Whether any text was a dump, even one without anything of use.
    pub fn has_items(&self) -> bool {
        self.has_items
    }

    /// The run as the objects show it. `now` is the time at which they were read, if that is known.
    /// The run began `since` that time, or else with the cluster.
    pub fn account(
        &self,
        since: Option<Micros>,
        now: Option<Micros>,
    ) -> Result<Option<Account>, Error> {
        let Some(mut window) = self.window else { return Ok(None) };
        window.to = window.to.max(now.unwrap_or_default());
        if self.has_several_clusters() {
            return Err(Error::SeveralClusters);
        } else if since.is_none() && self.reruns.are_several() {
            return Err(Error::SeveralDeployments);
        }
        if self.heartbeat.is_some() && since > Some(window.to + HEARTBEAT) {
            return Err(Error::BeforeSince);
        }
        // The API writes whole seconds.
        let since = since.map(|since| Micros(since.0 - since.0.rem_euclid(Micros::SECOND.0)));
        let listed = self.known.iter().map(|(key, known)| ListMember {
            kind: &key.kind,
            namespace: split_namespace(&key.name).0,
            is_transient: known.object.is_transient(),
            lists: &known.lists,
        });
        let dropped = self.listings.dropped(listed);
        let successors = self.known.keys().skip(1).map(Some).chain([None]);
        let all = self.known.iter().zip(successors).zip(dropped);
        let present = all.map(|(((key, known), next), is_dropped)| {
            let is_replaced = next.is_some_and(|next| next.is_namesake(key));
            let is_gone = known.is_deleted || is_dropped || is_replaced;
            Present { object: &known.object, name: &key.name, is_gone }
        });
        let mut account =
            account::of(present, window, since, self.files.iter().cloned().collect())?;
        for seen in account.iter_mut().flat_map(|account| account.track.sightings.values_mut()) {
            if let Some(witness) =
                seen.health.trouble_mut().and_then(|trouble| trouble.witness.as_mut())
            {
                self.quote(witness);
            }
        }
        Ok(account)
    }

    fn quote(&self, witness: &mut Witness) {
        let is_its_log = |log: &&PodLog| {
            witness.pod.as_deref() == Some(&log.pod)
                && witness.container.as_deref() == Some(&log.container)
        };
        if let Some(log) = self.pod_logs.iter().rfind(is_its_log) {
            // A container's last message is often the end of its log, which would be quoted twice.
            let lines = log.words.pick();
            witness.last_words.retain(|said| !lines.iter().any(|line| line.starts_with(&**said)));
            witness.last_words.extend(lines);
        }
    }

    /// Two clusters have founded themselves at different times, and so has most of what is in them.
    fn has_several_clusters(&self) -> bool {
        let lasting = self.known.iter().filter(|(_, known)| {
            matches!(known.object, Object::Service(_) | Object::Controller(_)) && !known.is_deleted
        });
        let (mut names, mut repeated, mut last) = (0, 0, None::<&ObjectKey>);
        for (key, _) in lasting {
            let is_repeated = last.is_some_and(|last| last.is_namesake(key));
            if is_repeated && &*key.name == FIRST_SERVICE {
                return true;
            }
            *(if is_repeated { &mut repeated } else { &mut names }) += 1;
            last = Some(key);
        }
        repeated > 1 && repeated * 2 > names
    }
}

/// Nothing for the built-in groups whose names have no dot, such as `apps`.
fn api_group(api_version: &str) -> Option<&str> {
    api_version.split_once('/').map(|(group, _)| group).filter(|group| group.contains('.'))
}
