//! A workload lasts from its creation until it was first ready, or else for as long as its latest rollout.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::controller::Controller;
use super::events::Events;
use super::key::Key;
use super::pod::Pod;
use super::readiness::concluded;
use super::rollout::{self, Template};
use crate::base::{Interval, Micros, Text};
use crate::model::{
    Copies, End, Health, Kind, Phase, Rollout, Sighting, Sort, Spell, Symptom, Trouble, Workload,
};
use crate::read::health::{self, WorkloadStatus};

/// A controller makes its next pod this soon after the one before is ready.
const NEXT_POD: Micros = Micros::MINUTE;
/// A DaemonSet's first pod may have to wait this long for a node, and a new pod for an old one to end.
const FIRST_POD: Micros = Micros::seconds(600);

/// All objects that one workload has had, each with whether it is gone. Controllers are in order of
/// creation: there are several if the workload was deleted and created again.
#[derive(Default)]
pub struct Family<'a> {
    pub controllers: Vec<(&'a Controller, bool)>,
    pub pods: Vec<(&'a Text, &'a Pod, bool)>,
    pub templates: Vec<&'a Template>,
}

/// When the objects were read, and when the run began if that was not with the cluster.
#[derive(Clone, Copy)]
pub struct Period {
    pub since: Option<Micros>,
    pub now: Micros,
}

impl Family<'_> {
    /// Forgets the objects that the run has replaced by new ones of the same name, as it does with a hook.
    pub fn drop_replaced(&mut self, since: Micros) {
        if self.controllers.iter().any(|(controller, _)| controller.seen.at >= since) {
            self.controllers.retain(|(controller, _)| controller.seen.at >= since);
            self.pods.retain(|(_, pod, is_gone)| pod.created >= since || !is_gone);
        }
    }

    /// The workload's milestone. `is_listed` says whether objects of its sort were collected at all,
    /// and `requested` when the resource was created from which an operator made it.
    pub fn sighting(
        &self,
        key: &Key,
        is_listed: bool,
        events: &Events<'_>,
        requested: Option<Micros>,
        Period { since, now }: Period,
    ) -> Option<Sighting> {
        let (controller, is_gone) = match self.controllers.last() {
            Some(&(controller, is_gone)) => (Some(controller), is_gone),
            None if is_listed => return self.stray(key, now),
            None => (None, self.pods.iter().all(|(.., is_gone)| *is_gone)),
        };
        let sort = key.sort?;
        let mut pods: Vec<_> = self.pods.iter().map(|&(name, pod, _)| (name, pod)).collect();
        pods.sort_by_key(|(name, pod)| (pod.created, *name));
        // A Job's finished pods tell its result even after they have been cleared away.
        let present = self
            .pods
            .iter()
            .filter(|(.., is_pod_gone)| !is_pod_gone || (is_gone && sort == Sort::Job));
        let report = controller.map_or(&WorkloadStatus::NONE, |object| &object.report);
        let was_cancelled = controller.is_some_and(|object| object.is_deleted)
            && self.pods.iter().map(|(_, pod, _)| pod.start.ready).min() == Some(End::Lost);
        let mut health = match health::of_workload(
            sort,
            report,
            present.clone().map(|(_, pod, _)| pod.health_at(now)),
        ) {
            _ if is_gone && sort != Sort::Job => return None,
            // Its deletion was recorded, and none of its pods had succeeded by then.
            Health::Unready(..) if was_cancelled => {
                Health::Failed(Trouble::new(Symptom::Error, "it was deleted before it completed"))
            }
            // It was at work when last seen and has been cleared away since, so its end went unseen.
            waiting @ Health::Unready(_) if is_gone && !waiting.shows_error() => Health::Ready,
            Health::Ready
                if since.is_some_and(|since| {
                    rollout::was_undone(&self.templates, &self.pods, since)
                }) =>
            {
                Health::Failed(Trouble::new(Symptom::OwnError, "its rollout was rolled back"))
            }
            health => health,
        };
        if let Some(Trouble { message: Some(message), witness: Some(witness), .. }) =
            health.trouble_mut()
            && let Some(probe) = witness.pod.as_ref().and_then(|pod| events.of_pod(pod)?.killed_by)
        {
            *message = format!("{message}, killed by its {probe}").into();
        }
        let mut seen = match controller {
            Some(object) => Sighting { at: self.controllers[0].0.seen.at, ..object.seen.clone() },
            None => Sighting { transient: sort == Sort::Job, ..of_pod(key, pods.first()?.1) },
        };
        seen.transient |= is_gone;
        if sort == Sort::Pods {
            let count = present
                .filter(|(_, pod, _)| matches!(pod.health, Health::Ready | Health::Unready(_)))
                .count();
            seen.copies =
                Some(Copies { count: u32::try_from(count).unwrap_or(u32::MAX), nodes: None });
        }

        let mut ready = match (controller, sort) {
            (Some(job), Sort::Job) if health != Health::Ready => job.ready,
            _ if health != Health::Ready => End::Lost,
            (Some(_), Sort::Deployment | Sort::Job) => self.first_success(sort),
            _ => by_pods(&seen, sort, controller, &pods, events.was_refused_pods(key)),
        };
        let mut requested = requested;
        if let Some(begun) = self.later_rollout(sort, &seen, ready, since)
            && health != Health::Idle
        {
            (seen, requested) = (seen.rolled_out(begun), None);
            pods.retain(|(_, pod)| pod.created >= begun);
            ready = match (controller, sort) {
                _ if health != Health::Ready => End::Lost,
                (Some(deployment), Sort::Deployment) => {
                    End::of_readiness(deployment.rolled_out, true)
                }
                _ => by_pods(&seen, sort, controller, &pods, events.was_refused_pods(key)),
            };
        }
        let seen = concluded(seen, &health, ready, report.count());
        let mut details =
            Workload { sort: Some(sort), ..seen.workload.as_deref().cloned().unwrap_or_default() };
        if let Some(end) = seen.end.time()
            && seen.health == Health::Ready
        {
            let last = if controller.is_some_and(|object| object.is_hook) {
                Phase::Hook
            } else {
                Phase::Readiness
            };
            pods.retain(
                |(_, pod)| matches!(pod.start.ready, End::At(at) if at <= end + Micros::SECOND),
            );
            let lives = pods.iter().map(|(name, pod)| pod.spells(events.of_pod(name), last));
            add_phases(&mut details, lives.collect(), requested.unwrap_or(seen.at).min(seen.at));
            let first_ready = pods.iter().filter_map(|(_, pod)| pod.start.ready.latest()).min();
            details.serving = if sort != Sort::Job { first_ready } else { None };
        }
        // Without pods there is nothing to add, and a copy for each of many thousand workloads would be felt.
        let unchanged = seen.workload.clone().filter(|known| **known == details);
        Some(Sighting { workload: Some(unchanged.unwrap_or_else(|| Arc::new(details))), ..seen })
    }

    /// When its latest rollout began, if that is the one to time: the run has rolled out a workload that it
    /// did not create, or the time of the `first` rollout is lost.
    fn later_rollout(
        &self,
        sort: Sort,
        seen: &Sighting,
        first: End,
        since: Option<Micros>,
    ) -> Option<Micros> {
        let controller = self.controllers.last().map(|(controller, _)| *controller);
        if sort.runs_once() || controller.is_some_and(|controller| controller.revision <= 1) {
            return None;
        }
        let ended = controller.and_then(|controller| controller.rolled_out);
        let signs = [
            rollout::by_templates(&self.templates),
            rollout::by_pods(self.pods.iter().map(|&(_, pod, is_gone)| (pod, is_gone))),
            controller.and_then(|controller| controller.rolling_since),
        ];
        // A pod that came after the rollout had ended has only replaced another.
        let signs = signs.into_iter().flatten().filter(|at| ended.is_none_or(|ended| *at <= ended));
        match since.filter(|since| seen.at < *since) {
            Some(since) => {
                // Without its pods, nothing says whether a changed StatefulSet or DaemonSet was changed by this run.
                let is_undated =
                    ended.is_none() && self.pods.is_empty() && self.templates.is_empty();
                let may_be_rolled_out = ended > Some(since) || is_undated;
                let in_run = signs.clone().filter(|at| *at >= since).min();
                // One that began earlier may have been going on still. If its pods show otherwise, it is untouched.
                let earlier =
                    if ended.is_none() && controller.is_some() { signs.min() } else { None };
                in_run.or(may_be_rolled_out.then_some(since)).or(earlier)
            }
            None => {
                signs.min().filter(|at| controller.is_some() && first.is_lost() && *at > seen.at)
            }
        }
    }

    /// The first readiness of any of its controllers. The end of a Job that failed is none.
    fn first_success(&self, sort: Sort) -> End {
        let has_failed =
            |object: &Controller| health::of_workload(sort, &object.report, [].iter()).has_failed();
        let successes = self.controllers.iter().filter(|(object, _)| !has_failed(object));
        successes.map(|(object, _)| object.ready).min().unwrap_or(End::Lost)
    }

    /// Pods without a workload come and go, so they are a milestone only while one is broken.
    fn stray(&self, key: &Key, now: Micros) -> Option<Sighting> {
        let present = self.pods.iter().filter(|(.., is_gone)| !is_gone).map(|(_, pod, _)| pod);
        let pod = present
            .filter(|pod| pod.is_broken || pod.health_at(now) != &pod.health)
            .max_by_key(|pod| pod.health_at(now))?;
        Some(concluded(of_pod(key, pod), pod.health_at(now), End::Lost, None))
    }
}

fn of_pod(key: &Key, pod: &Pod) -> Sighting {
    Sighting {
        owner: pod.release.clone(),
        ..Sighting::new(pod.created, Kind::Workload, key.name.clone(), pod.place.clone())
    }
}

/// When the first pods were all ready. `pods` are in order of creation. A pod that was created long
/// after it was due has replaced an earlier one, unless the API server `was_refusing` pods.
fn by_pods(
    seen: &Sighting,
    sort: Sort,
    controller: Option<&Controller>,
    pods: &[(&Text, &Pod)],
    was_refusing: bool,
) -> End {
    let is_changed = seen.rollout == Rollout::First
        && controller.is_some_and(|controller| controller.revision > 1);
    let pause = if seen.rollout == Rollout::First { NEXT_POD } else { FIRST_POD };
    let wanted = controller
        .and_then(|object| object.report.wanted)
        .map_or(usize::MAX, |count| count as usize);
    let mut due = seen.at + if is_changed { NEXT_POD } else { FIRST_POD };
    let (mut end, mut is_first) = (None, true);
    for (_, pod) in pods.iter().filter(|(_, pod)| pod.start.ready != End::Lost).take(wanted) {
        let is_late = pod.created > due && !was_refusing;
        // A DaemonSet makes another pod whenever a node joins.
        if is_late && end.is_some() && sort == Sort::DaemonSet && !is_changed {
            break;
        }
        is_first &= !is_late && matches!(pod.start.ready, End::At(_));
        end = end.max(pod.start.ready.latest());
        due = end.map_or(due, |end| end + pause);
    }
    End::of_readiness(end, is_first)
}

/// Fills in the longest that any pod spent in each phase, and the phases of the pods that the
/// workload waited for: the one that was ready last, and those that were ready before it was created.
pub fn add_phases(workload: &mut Workload, mut lives: Vec<Vec<Spell>>, begun: Micros) {
    lives.retain(|life| !life.is_empty());
    for life in &lives {
        let mut totals: BTreeMap<Phase, Micros> = BTreeMap::new();
        for spell in life {
            *totals.entry(spell.phase).or_default() += spell.interval.length();
        }
        for (phase, total) in totals {
            let most = workload.phases.entry(phase).or_default();
            *most = total.max(*most);
        }
    }
    let extent = |life: &[Spell]| {
        life.iter().map(|spell| spell.interval).reduce(Interval::hull).unwrap_or_default()
    };
    lives.sort_by_key(|life| extent(life).to);
    let mut next_created = None;
    for life in lives.into_iter().rev() {
        let alive = extent(&life);
        if next_created.is_none_or(|next| alive.to <= next && alive.from < next) {
            let gap = next_created.map(|next| Spell {
                phase: Phase::Creation,
                interval: Interval::new(alive.to, next),
            });
            workload.spells.extend(gap.into_iter().chain(life.into_iter().rev()));
            next_created = Some(alive.from);
        }
    }
    workload.spells.extend(next_created.map(|first| Spell {
        phase: Phase::Creation,
        interval: Interval::new(begun.min(first), first),
    }));
    workload.spells.reverse();
}
