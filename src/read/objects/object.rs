//! What is kept of one version of an object.

use std::sync::Arc;

use super::controller::Controller;
use super::events::Event;
use super::key::Key;
use super::nodes::Node;
use super::pod::Pod;
use super::release::Revision;
use super::reruns::Attempt;
use super::resource::{self, Resource};
use super::rollout::Template;
use super::ties::{Digest, Selector, Service};
use super::{fields, spec};
use crate::base::{Micros, Text, generated};
use crate::model::{Health, Kind, Place, Sighting, Sort, Spec, in_namespace};
use crate::read::document::item::{Condition, Item, Metadata, Port};
use crate::read::health;

pub enum Object {
    Controller(Box<Controller>),
    Pod(Box<Pod>),
    Event(Box<Event>),
    Node(Box<Node>),
    Release(Box<Revision>),
    Service(Box<Service>),
    /// The fingerprint of each entry.
    ConfigMap(Vec<(Text, Text)>),
    Resource(Box<Resource>),
    Template(Box<Template>),
}

impl Object {
    /// Nothing for an object that says nothing about the run.
    pub fn new(item: &Item, kind: &str, created: Micros, place: Place) -> Option<Self> {
        let seen = |kind| Sighting {
            owner: owner(&item.metadata),
            ..Sighting::new(created, kind, full_name(&item.metadata), place.clone())
        };
        // A custom resource may have the name of a workload's kind, in a group of its own.
        let is_custom =
            item.api_version.text().split('/').next().is_some_and(|group| group.contains('.'));
        Some(match (kind, if is_custom { None } else { Sort::named(kind) }) {
            (_, Some(sort)) => {
                Self::Controller(Controller::new(item, sort, seen(Kind::Workload))?.into())
            }
            ("Pod", _) => Self::Pod(Pod::new(item, seen(Kind::Workload))?.into()),
            ("Event", _) => Self::Event(Event::new(item, created, place)?.into()),
            ("ReplicaSet" | "ControllerRevision", _) if !is_custom => {
                Self::Template(Template::new(item, created)?.into())
            }
            ("Node", _) => Self::Node(Node::new(item, created).into()),
            ("ConfigMap", _) if item.metadata.labels.owner.text() != "helm" => {
                Self::ConfigMap(fields::entries(item))
            }
            ("Secret" | "ConfigMap", _) => {
                Self::Release(Revision::new(item, created, place)?.into())
            }
            ("Service", _) => {
                let (status, spec) = (resource::status_of(item), spec::of_service(item));
                let health = health::of_service(item);
                let named_target = |port: &Port| {
                    let name =
                        port.target_port.as_str().filter(|name| name.parse::<u16>().is_err())?;
                    Some(Digest::of_port(name, port))
                };
                Self::Service(Box::new(Service {
                    seen: Sighting { status, spec, health, ..seen(Kind::Service) },
                    selector: Selector::of(&item.spec.selector),
                    targets: item.spec.ports.each().filter_map(named_target).collect(),
                }))
            }
            _ => Self::Resource(Resource::new(item, kind, seen(Kind::Resource))?.into()),
        })
    }

    /// Takes from an older version of the same object when it was first ready.
    pub fn inherit(&mut self, older: Self) {
        match (self, older) {
            (Self::Controller(newer), Self::Controller(older)) => {
                newer.ready = newer.ready.min(older.ready);
                newer.is_deleted |= older.is_deleted;
                let replaced = older.seen.spec.map(|spec| (older.revision, spec));
                let earlier =
                    [newer.earlier_spec.take(), older.earlier_spec, replaced].into_iter().flatten();
                newer.earlier_spec =
                    earlier.filter(|(_, spec)| Some(spec) != newer.seen.spec.as_ref()).max();
                if newer.revision == older.revision {
                    newer.rolling_since =
                        newer.rolling_since.into_iter().chain(older.rolling_since).min();
                }
            }
            (Self::Resource(newer), Self::Resource(older)) => {
                newer.ready = newer.ready.min(older.ready);
                newer.has_new_revision |=
                    older.has_new_revision || newer.revision != older.revision;
            }
            (Self::Node(newer), Self::Node(older)) => newer.ready = newer.ready.min(older.ready),
            (Self::Release(newer), Self::Release(older)) => {
                newer.ready = newer.ready.min(older.ready)
            }
            (Self::Pod(newer), Self::Pod(older)) => newer.inherit(*older),
            _ => {}
        }
    }

    pub fn spec_mut(&mut self) -> Option<&mut Arc<Spec>> {
        match self {
            Self::Controller(this) => this.seen.spec.as_mut(),
            Self::Service(this) => this.seen.spec.as_mut(),
            Self::Resource(this) => this.seen.spec.as_mut(),
            _ => None,
        }
    }

    /// Whether its times belong to the run. Those of a resource that nothing dates do not.
    pub fn is_dated(&self) -> bool {
        match self {
            Self::Resource(resource) => resource.is_dated(),
            Self::Pod(pod) => pod.owner.sort != Some(Sort::CronJob),
            Self::Template(_) | Self::ConfigMap(_) => false,
            _ => true,
        }
    }

    /// For a workload or a Job's pod: whose work it is, which try or rollout of that, and whether it is done.
    pub fn work(&self, created: Micros) -> Option<(&Key, Attempt, bool)> {
        let (owner, revision, is_at_work) = match self {
            Self::Controller(own) => (&own.key, Some(own.revision), own.report.is_at_work()),
            Self::Pod(pod) if pod.owner.sort == Some(Sort::Job) => {
                (&pod.owner, None, matches!(pod.health, Health::Unready(_)))
            }
            _ => return None,
        };
        Some((owner, Attempt { created, revision }, !is_at_work))
    }

    /// Whether it is deleted once it has done its work, as a Helm hook is.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Controller(this) if this.seen.transient)
    }

    /// Whether it is in a worse state than another version that cannot be told from it by age.
    pub fn is_worse_than(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Controller(this), Self::Controller(other)) => this.report > other.report,
            _ => self.health() > other.health(),
        }
    }

    fn health(&self) -> Option<&Health> {
        match self {
            Self::Pod(this) => Some(&this.health),
            Self::Node(this) => Some(&this.health),
            Self::Release(this) => Some(&this.health),
            Self::Resource(this) => this.health.as_ref(),
            _ => None,
        }
    }
}

pub fn full_name(metadata: &Metadata) -> Text {
    in_namespace(metadata.namespace.text(), metadata.name.text())
}

/// The release or application that an object says it belongs to.
fn owner(Metadata { labels, annotations, .. }: &Metadata) -> Option<Text> {
    let hints = [
        &labels.flux_release, &annotations.release, &labels.instance, &labels.part_of,
        &labels.application,
    ];
    let mut hints = hints.into_iter().filter_map(|hint| hint.as_deref());
    hints.find(|hint| generated::without_ids(hint).is_some()).map(Text::from)
}

/// Support bundles and `cluster-info dump` leave the kind out, and the shape tells it.
pub fn kind_of(item: &Item) -> &str {
    let (spec, status) = (&item.spec, &item.status);
    let shapes = [
        (item.involved_object.is_some(), "Event"),
        (spec.cluster_ip.is_some(), "Service"),
        (spec.containers.is_some(), "Pod"),
        (status.node_info.is_some(), "Node"),
        (spec.names.is_some(), "CustomResourceDefinition"),
        (spec.strategy.is_some(), "Deployment"),
        (spec.pod_management_policy.is_some(), "StatefulSet"),
        (status.desired_number_scheduled.is_some(), "DaemonSet"),
        (spec.backoff_limit.is_some(), "Job"),
        (spec.job_template.is_some(), "CronJob"),
    ];
    match item.kind.as_deref() {
        // Knative and others have kinds of these names in groups of their own.
        Some("Service" | "Pod" | "Node") if item.api_version.text().contains('/') => {
            "CustomResource"
        }
        Some(kind) => kind,
        None => shapes.into_iter().find(|(fits, _)| *fits).map_or("", |(_, kind)| kind),
    }
}

/// The latest time that an object mentions. A dump does not say when it was taken, so the latest
/// time of any object stands for that.
pub fn last_change(item: &Item, created: Micros) -> Micros {
    let times =
        |own: &Condition| [own.last_transition_time, own.last_update_time, own.last_heartbeat_time];
    let conditions = item.status.conditions.each().flat_map(times);
    let states =
        item.status.container_statuses.each().flat_map(|own| [&own.state, &own.last_state]);
    let states = states.flat_map(|state| state.running.iter().chain(&*state.terminated));
    let states = states.flat_map(|state| [state.started_at, state.finished_at]);
    let others = [item.last_timestamp, item.series.last_observed_time, item.status.completion_time];
    conditions.chain(states).chain(others).filter_map(|time| time.0).fold(created, Micros::max)
}
