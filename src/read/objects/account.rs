//! Turns all objects of a cluster into its milestones, and says what they can show.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::deepest::Obstacles;
use super::events::Events;
use super::key::Key;
use super::needs::Directory;
use super::object::Object;
use super::ties::Digest;
use super::workload::{Family, Member, Period};
use super::{copies, crashes, nodes, release, resource, rollout, spec};
use crate::base::{Interval, Micros, Text};
use crate::model::{Health, Sight, Sighting, Sort, Source, Symptom, in_namespace, split_namespace};
use crate::read::log::Moment;
use crate::read::{Account, Result, Track};

/// What is not ready at this age may only have been caught early. A baseline like that does not make
/// it usual for the object to be unready.
const JUST_CREATED: Micros = Micros::seconds(5);

/// An object in its latest known state.
pub struct Present<'a> {
    pub object: &'a Object,
    pub name: &'a Text,
    pub is_gone: bool,
}

/// `objects` are in order of kind, name and creation.
pub fn of<'a>(
    objects: impl Iterator<Item = Present<'a>>,
    mut window: Interval,
    since: Option<Micros>,
    files: IndexSet<Text>,
) -> Result<Option<Account>> {
    let mut families: BTreeMap<&Key, Family<'_>> = BTreeMap::new();
    let (mut events, mut nodes, mut revisions) = (Vec::new(), Vec::new(), Vec::new());
    let (mut services, mut resources, mut node_names) = (Vec::new(), Vec::new(), BTreeSet::new());
    let (mut all_pods, mut config_maps, mut silent_nodes) =
        (Vec::new(), FxHashMap::default(), BTreeSet::new());
    for Present { object, name, is_gone } in objects {
        match object {
            Object::Controller(controller) => {
                families.entry(&controller.key).or_default().controllers.push((controller, is_gone))
            }
            Object::Pod(pod) => {
                all_pods.push(&**pod);
                if pod.owner.sort != Some(Sort::CronJob) {
                    families.entry(&pod.owner).or_default().pods.push(Member {
                        name,
                        pod,
                        is_gone,
                    });
                }
            }
            Object::Template(template) => {
                families.entry(&template.owner).or_default().templates.push(template)
            }
            Object::Event(event) if since.is_some_and(|since| event.is_before(since)) => {}
            Object::Event(event) => events.push(&**event),
            // What has been deleted is no part of the result, and a comparison will find it missing.
            _ if is_gone => {}
            Object::Node(node) => {
                nodes.push(&**node);
                node_names.insert(&**name);
                if node.health.symptom() == Some(Symptom::OwnError) {
                    silent_nodes.insert(Digest::of_name(name));
                }
            }
            Object::ConfigMap(entries) => drop(config_maps.insert(Digest::of_name(name), entries)),
            Object::Release(revision) => revisions.push(&**revision),
            Object::Service(service) => services.push(&**service),
            Object::Resource(resource) => resources.push(&**resource),
        }
    }
    families.retain(|_, family| !family.controllers.is_empty() || !family.pods.is_empty());
    let period = Period { since, now: window.to };
    if let Some(since) = since {
        for family in families.values_mut() {
            family.begin_at(since, window.to);
        }
    }
    resource::drop_retried(&mut resources);
    let events = Events::of(events);
    let listed = families.iter().filter(|(_, family)| !family.controllers.is_empty());
    let listed: BTreeSet<Sort> = listed.filter_map(|(key, _)| key.sort).collect();
    let directory = Directory::of(&families, &services, &resources);

    let obstacles = Obstacles::of(silent_nodes, &resources);
    let mut sightings = Vec::with_capacity(families.len() + services.len() + resources.len());
    for (key, family) in &families {
        let is_listed = key.sort.is_none_or(|sort| listed.contains(&sort));
        let seen = family.sighting(key, is_listed, &events, directory.requested(family), period);
        let Some(mut seen) = seen else { continue };
        seen.needs = directory.needs_of(key, family);
        obstacles.explain(&mut seen, &family.pods, &events);
        complete_spec(&mut seen, family, &config_maps);
        sightings.push(seen);
    }
    drop_retried_jobs(&mut sightings);
    let has_workloads = !sightings.is_empty() || !listed.is_empty();
    let timed: BTreeSet<_> = sightings.iter().map(|seen| (seen.sort(), &seen.name)).collect();
    // Helm deletes its hook Jobs, so often only their Events are left.
    let from_events = events.workloads(|sort, name| {
        !timed.contains(&(Some(sort), name)) && (!has_workloads || sort == Sort::Job)
    });
    sightings.extend(from_events);
    adopt_hooks(&mut sightings);
    let half_ready = Micros::median(sightings.iter().filter_map(|workload| workload.end.time()));
    let from_workloads = sightings.len();
    let releases = release::sightings(revisions, since, &sightings);
    sightings.extend(services.iter().map(|service| directory.service(service)));
    sightings.extend(releases);
    sightings.extend(
        resources
            .iter()
            .flat_map(|resource| resource.sightings(directory.children_of(resource), period)),
    );
    copies::count(&mut sightings, &node_names);
    let is_lasting = has_workloads || sightings.len() > from_workloads;
    sightings.extend(nodes::sighting(nodes, half_ready, period.now));

    let was_told_its_beginning = since.is_some();
    let since = since.or_else(|| rollout::after_silence(&sightings));
    if let Some(since) = since {
        window = Interval::new(since, window.to.max(since));
        for seen in &mut sightings {
            rollout::begin_at(seen, since);
        }
    }

    let mut track = Track::new(Source::Objects, Moment::utc(window.from));
    let coverage = &mut track.coverage;
    (coverage.window, coverage.has_start) = (window, is_lasting || events.has_start());
    let ends = if has_workloads { Sight::Readiness } else { Sight::PodStarts };
    coverage.sights = [Sight::Headless, Sight::Statuses, Sight::Specs, Sight::Fields, ends].into();
    if was_told_its_beginning && sightings.iter().any(Sighting::is_untouched) {
        coverage.sights.insert(Sight::Beginning);
    }
    if is_lasting {
        coverage.sights.insert(Sight::Absence);
    }
    if families.values().any(|family| !family.pods.is_empty()) {
        coverage.sights.insert(Sight::Pods);
    }
    coverage.uncollected = Sort::ALL.into_iter().filter(|sort| !listed.contains(sort)).collect();
    let pods = families
        .iter()
        .flat_map(|(key, family)| family.pods.iter().map(|member| (member.name, &key.name)));
    track.evidence = events.evidence(pods);
    track.evidence.extend(crashes::evidence(all_pods.into_iter(), window.from));
    track.evidence.retain_mut(|evidence| {
        evidence.at = evidence.at.max(window.from);
        evidence.until >= evidence.at
    });
    track.sightings.reserve_exact(sightings.len());
    for mut sighting in sightings {
        if sighting.is_clockless {
            // It may be far older than the run, whose clock it must not move.
            sighting.at = sighting.at.clamp(window.from, window.to);
        }
        let is_waiting = !sighting.health.shows_error();
        if let Health::Unready(trouble) = &mut sighting.health {
            trouble.is_just_created = is_waiting && window.to - sighting.at <= JUST_CREATED;
        }
        let spells = sighting
            .workload
            .iter()
            .flat_map(|details| &details.spells)
            .map(|spell| spell.interval);
        track.coverage.window = spells.fold(track.window().hull(sighting.extent()), Interval::hull);
        track.sight(sighting)?;
    }
    // The API writes whole seconds, whatever a few Events may have.
    track.coverage.resolution = Micros::SECOND;
    Ok(Some(Account { track, files, warnings: Vec::new() })
        .filter(|account| !account.track.sightings.is_empty()))
}

fn complete_spec(
    seen: &mut Sighting,
    family: &Family<'_>,
    config_maps: &FxHashMap<Digest, &Vec<(Text, Text)>>,
) {
    let Some((controller, spec)) = family.controller().zip(seen.spec.as_ref()) else { return };
    let used = controller.config_maps.iter().filter_map(|name| config_maps.get(name));
    let entries: Vec<_> = used.copied().flatten().collect();
    let pods = family.pods.iter().map(|member| member.pod).filter(|pod| pod.created >= seen.at);
    let newest = pods.max_by_key(|pod| pod.created);
    if newest.is_some() || !entries.is_empty() {
        seen.spec = Some(spec::completed(spec, &entries, newest).into());
    }
}

/// A Job with a generated name is tried again under a new one. A failure is made up for if such a Job
/// began after it, ran the same images and succeeded.
fn drop_retried_jobs(workloads: &mut Vec<Sighting>) {
    let job = |seen: &Sighting| {
        let details = seen.workload.as_ref().filter(|seen| seen.sort == Some(Sort::Job))?;
        Some((seen.identity(), details.images.clone()))
    };
    let mut last_success = BTreeMap::new();
    for seen in workloads.iter().filter(|seen| seen.health == Health::Ready && !seen.end.is_lost())
    {
        if let Some(job) = job(seen) {
            last_success.entry(job).and_modify(|at| *at = seen.at.max(*at)).or_insert(seen.at);
        }
    }
    workloads.retain(|seen| {
        let retry = || {
            last_success.get(&job(seen)?).filter(|at| **at >= seen.extent().to && **at > seen.at)
        };
        !seen.health.has_failed() || retry().is_none()
    });
}

/// Events have no labels, so a hook that has been deleted does not say whose it is, and the pod of a hook or a test
/// often has none either. Helm begins their names with that of the release, so each belongs to the release in its
/// namespace whose name fits best.
fn adopt_hooks(workloads: &mut [Sighting]) {
    let mut releases = BTreeMap::new();
    for seen in workloads.iter() {
        if let (Some(owner), (Some(namespace), _)) = (&seen.owner, split_namespace(&seen.name)) {
            releases.insert(in_namespace(namespace, owner), owner.clone());
        }
    }
    let may_be_hook = |seen: &Sighting| seen.transient || seen.sort().is_none_or(Sort::runs_once);
    for hook in workloads.iter_mut().filter(|seen| seen.owner.is_none() && may_be_hook(seen)) {
        let mut prefixes = hook.name.rmatch_indices('-').map(|(at, _)| &hook.name[..at]);
        hook.owner = prefixes.find_map(|prefix| releases.get(prefix)).cloned();
    }
}
