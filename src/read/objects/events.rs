//! Events: image pulls, warnings, and the workloads that no object shows.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::key::Key;
use super::phases::add_phases;
use crate::base::{Cover, Interval, Micros, Text, limits};
use crate::model::{
    Complaint, End, Evidence, Health, Kind, Phase, Place, Sighting, Sort, Spell, Symptom, Trouble,
    Workload, in_namespace,
};
use crate::read::complaint::{without_boilerplate, without_particulars};
use crate::read::document::item::Item;

/// The reasons for which a Job has failed for good.
const JOB_FAILURES: [&str; 5] = [
    "BackoffLimitExceeded:", "DeadlineExceeded:", "PodFailurePolicy:", "FailedIndexes:",
    "MaxFailedIndexesExceeded:",
];

pub struct Event {
    about: About,
    /// `namespace/name`.
    name: Text,
    what: What,
    seen: Interval,
    place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum About {
    Pod,
    Workload(Sort),
    Node,
    Other,
}

enum What {
    /// A workload began, or made this pod.
    Made(Option<Text>),
    Pulling,
    /// How long the pull itself took, if the kubelet tells that apart from its wait in the queue.
    Pulled(Option<Micros>),
    Started,
    Completed,
    /// The kubelet killed a container because this probe failed.
    Killed(&'static str),
    Warned(Text, u64),
    Other,
}

impl Event {
    pub fn new(item: &Item, created: Micros, place: Place) -> Option<Self> {
        let object = item.involved_object.as_ref()?;
        let (namespace, message) = (object.namespace.text(), item.message.text());
        let (about, name) = match object.kind.text() {
            "Pod" => (About::Pod, object.name.text()),
            "Node" => (About::Node, object.name.text()),
            "ReplicaSet" => {
                (About::Workload(Sort::Deployment), object.name.text().rsplit_once('-')?.0)
            }
            kind => (Sort::named(kind).map_or(About::Other, About::Workload), object.name.text()),
        };
        let what = match item.reason.text() {
            reason if item.record_type.text() == "Warning" => {
                // What follows names the pod, which has another name in every run.
                let said = message.split(" in pod ").next().unwrap_or(message);
                let said = without_boilerplate(said);
                let count = item.series.count.or(*item.count).unwrap_or(1).max(1);
                What::Warned(without_particulars(&format!("{reason}: {said}")).into(), count.into())
            }
            "ScalingReplicaSet" => What::Made(None),
            "SuccessfulCreate" => {
                let pod = ["Created pod: ", "create Pod ", "Create Pod "]
                    .iter()
                    .find_map(|lead| message.strip_prefix(lead));
                let name = pod.and_then(|rest| rest.split(' ').next());
                What::Made(name.map(|name| in_namespace(namespace, name)))
            }
            "Pulling" => What::Pulling,
            "Pulled" => What::Pulled(time_of_pull(message)),
            "Started" => What::Started,
            "Killing" => ["liveness probe", "startup probe"]
                .into_iter()
                .find(|probe| message.contains(probe))
                .map_or(What::Other, What::Killed),
            "Completed" => What::Completed,
            _ => What::Other,
        };
        let first = item.first_timestamp.0.or(item.event_time.0).unwrap_or(created);
        let last = item.last_timestamp.0.or(item.series.last_observed_time.0).unwrap_or(first);
        let seen = Interval::new(first, last);
        Some(Self { about, name: in_namespace(namespace, name), what, seen, place })
    }

    pub fn is_before(&self, time: Micros) -> bool {
        self.seen.to < time
    }
}

/// The first time in `Successfully pulled image "nova:2" in 496ms (30.672s including waiting)`.
fn time_of_pull(message: &str) -> Option<Micros> {
    let (before, _) = message.split_once(" including waiting)")?;
    Micros::parse(before.rsplit_once(" in ")?.1.split(' ').next()?)
}

pub struct Events<'a> {
    /// In order of time.
    all: Vec<&'a Event>,
    pods: HashMap<&'a Text, PodHistory>,
    /// The workloads whose pods the API server refused, for example for a quota.
    refused: HashSet<Key>,
}

/// What the Events say about one pod.
#[derive(Default)]
pub struct PodHistory {
    owner: Option<Text>,
    pulling_since: Option<Micros>,
    /// Its pulls, and their waits in the queue.
    pub pulls: Vec<Spell>,
    pub could_not_mount: bool,
    pub killed_by: Option<&'static str>,
    started: Option<Micros>,
}

impl<'a> Events<'a> {
    pub fn of(mut all: Vec<&'a Event>) -> Self {
        // Within one second, a pull begins before it ends. Events are named in order of creation.
        all.sort_by_key(|event| (event.seen.from, !matches!(event.what, What::Pulling)));
        let (mut pods, mut refused) = (HashMap::<_, PodHistory>::new(), HashSet::new());
        for Event { about, name, what, seen, .. } in &all {
            match (about, what) {
                (About::Workload(_), What::Made(Some(pod))) => {
                    pods.entry(pod).or_default().owner = Some(name.clone())
                }
                (About::Workload(sort), What::Warned(said, _))
                    if said.starts_with("FailedCreate:") =>
                {
                    refused.insert(Key { sort: Some(*sort), name: name.clone() });
                }
                (About::Pod, _) => pods.entry(name).or_default().add(what, seen.from),
                _ => {}
            }
        }
        Self { all, pods, refused }
    }

    pub fn of_pod(&self, pod: &Text) -> Option<&PodHistory> {
        self.pods.get(pod)
    }

    pub fn last_warning(&self, name: &Text) -> Option<&'a Text> {
        self.all.iter().rev().find_map(|event| match &event.what {
            What::Warned(said, _) if event.name == *name => Some(said),
            _ => None,
        })
    }

    pub fn was_refused_pods(&self, workload: &Key) -> bool {
        self.refused.contains(workload)
    }

    /// Whether the nodes' own first Events have not yet expired.
    pub fn has_start(&self) -> bool {
        self.all.iter().any(|event| event.about == About::Node)
    }

    /// The `wanted` workloads, each until it completed or its pods had started.
    pub fn workloads(&self, wanted: impl Fn(Sort, &Text) -> bool) -> Vec<Sighting> {
        let mut found: IndexMap<Key, (Sighting, Vec<Vec<Spell>>)> = IndexMap::new();
        for event in &self.all {
            let About::Workload(sort) = event.about else { continue };
            let (key, at) = (Key { sort: Some(sort), name: event.name.clone() }, event.seen.from);
            if let What::Made(pod) = &event.what
                && wanted(sort, &event.name)
                && sort != Sort::CronJob
                && !key.is_scheduled_job()
            {
                let begun =
                    Sighting::new(at, Kind::Workload, event.name.clone(), event.place.clone());
                let (seen, lives) =
                    found.entry(key).or_insert((Sighting { transient: true, ..begun }, Vec::new()));
                if let Some(pod) = pod.as_ref().and_then(|pod| self.pods.get(pod)) {
                    seen.end = End::stated(seen.end.time().max(pod.started));
                    lives.push(pod.spells(at));
                }
            } else if let (What::Completed, Some((seen, lives))) =
                (&event.what, found.get_mut(&key))
            {
                let interval = Interval::new(seen.end.time().unwrap_or(seen.at), at);
                if let Some(last_try) = lives.last_mut() {
                    last_try.push(Spell { phase: Phase::Hook, interval });
                }
                (seen.end, seen.health) = (End::At(interval.to), Health::Ready);
            } else if let (What::Warned(said, _), Some((seen, _))) =
                (&event.what, found.get_mut(&key))
                && JOB_FAILURES.iter().any(|reason| said.starts_with(reason))
            {
                let message = format!("{}: it failed, and only its Events are left", seen.name);
                seen.health = Health::Failed(Trouble::new(Symptom::Error, &message));
                seen.end = End::At(at);
            }
        }
        let with_phases = |(seen, lives): (Sighting, _)| {
            let mut workload = Workload::default();
            add_phases(&mut workload, lives, seen.at);
            Sighting { workload: Some(Arc::new(workload)), ..seen }
        };
        found.into_values().map(with_phases).collect()
    }

    /// `pods` are the pods that the dump has, each with its workload.
    pub fn evidence(&self, pods: impl Iterator<Item = (&'a Text, &'a Text)>) -> Vec<Evidence> {
        let owners: HashMap<_, _> = pods.filter(|(pod, _)| self.pods.contains_key(pod)).collect();
        let evidence = |event: &&Event| {
            let What::Warned(message, count) = &event.what else { return None };
            let about = match event.about {
                About::Pod => {
                    let history = self.pods.get(&event.name)?;
                    let owner = owners.get(&event.name).copied().or(history.owner.as_ref());
                    Some(owner.unwrap_or(&event.name).clone())
                }
                About::Node => None,
                About::Workload(_) | About::Other => Some(event.name.clone()),
            };
            let (at, place) = (event.seen.from, event.place.clone());
            let once = Evidence::once(Complaint::Event, message.clone(), at, place);
            Some(Evidence { count: *count, until: event.seen.to, about, ..once })
        };
        self.all.iter().filter_map(evidence).take(limits::EVIDENCE).collect()
    }
}

impl PodHistory {
    /// Its phases from when it was `created` until its containers had started, in order of time.
    fn spells(&self, created: Micros) -> Vec<Spell> {
        let Some(started) = self.started else { return Vec::new() };
        let pulls: Cover = self.pulls.iter().map(|pull| pull.interval).collect();
        let rest = pulls.outside(Interval::new(created, started)).into_iter();
        let mut spells: Vec<_> =
            rest.map(|interval| Spell { phase: Phase::StartUp, interval }).collect();
        spells.extend(&self.pulls);
        spells.sort_by_key(|spell| spell.interval);
        spells
    }

    fn add(&mut self, what: &What, at: Micros) {
        match what {
            What::Pulling => self.pulling_since = self.pulling_since.or(Some(at)),
            // An image that is already present is `Pulled` without a `Pulling`.
            What::Pulled(took) => {
                let asked = self.pulling_since.take().unwrap_or(at);
                let begun =
                    took.map_or(asked, |took| asked.max(at - took.rounded_to(Micros::SECOND)));
                let spell = |phase, from, to| Spell { phase, interval: Interval::new(from, to) };
                if begun > asked {
                    self.pulls.push(spell(Phase::PullQueue, asked, begun));
                }
                self.pulls.push(spell(Phase::ImagePull, begun, at));
            }
            What::Started => self.started = Some(at),
            What::Killed(probe) => self.killed_by = Some(probe),
            What::Warned(said, _) => {
                self.could_not_mount |=
                    said.starts_with("FailedMount:") || said.starts_with("FailedAttachVolume:")
            }
            _ => {}
        }
    }
}
