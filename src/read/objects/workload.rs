//! A workload lasts from its creation until it was first ready, or else for as long as its latest rollout.

use std::sync::Arc;

use super::controller::Controller;
use super::events::Events;
use super::key::Key;
use super::phases::{add_phases, all_ready};
use super::pod::Pod;
use super::readiness::concluded;
use super::rollout::{self, Template};
use super::{deepest, outage, routine};
use crate::base::{Interval, Micros, Text};
use crate::model::{
    Copies, End, Health, Kind, Outage, Phase, Sighting, Sort, Symptom, Trouble, Workload,
};
use crate::read::health::{self, WorkloadStatus};

/// All objects that one workload has had. Controllers come with whether they are gone, and in order of
/// creation: there are several if the workload was deleted and created again.
#[derive(Default)]
pub struct Family<'a> {
    pub controllers: Vec<(&'a Controller, bool)>,
    pub pods: Vec<Member<'a>>,
    pub templates: Vec<&'a Template>,
    /// The longest time during the run in which none of its pods was ready.
    pub gap: Option<Interval>,
}

/// One of a workload's pods.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub name: &'a Text,
    pub pod: &'a Pod,
    pub is_gone: bool,
}

/// When the objects were read, and when the run began if that was not with the cluster.
#[derive(Clone, Copy)]
pub struct Period {
    pub since: Option<Micros>,
    pub now: Micros,
}

impl Family<'_> {
    /// Forgets what is not the run's: the objects that it has replaced by new ones of the same name, as it does
    /// with a hook, and the pods that had failed before it began.
    pub fn begin_at(&mut self, since: Micros, now: Micros) {
        let histories: Vec<_> = self.pods.iter().map(|member| &member.pod.readiness).collect();
        self.gap = outage::longest(&histories, Interval::new(since, now));
        if self.controllers.iter().any(|(controller, _)| controller.seen.at >= since) {
            self.controllers.retain(|(controller, _)| controller.seen.at >= since);
            self.pods.retain(|member| member.pod.created >= since || !member.is_gone);
        }
        self.pods.retain(|Member { pod, .. }| !pod.health.has_failed() || pod.changed >= since);
    }

    pub fn controller(&self) -> Option<&Controller> {
        self.controllers.last().map(|(controller, _)| *controller)
    }

    fn is_gone(&self) -> bool {
        match self.controllers.last() {
            Some((_, is_gone)) => *is_gone,
            None => self.pods.iter().all(|member| member.is_gone),
        }
    }

    /// The workload's milestone. `is_listed` says whether objects of its sort were collected at all,
    /// and `requested` when the resource was created from which an operator made it.
    pub fn sighting(
        &self,
        key: &Key,
        is_listed: bool,
        events: &Events<'_>,
        mut requested: Option<Micros>,
        period: Period,
    ) -> Option<Sighting> {
        let (controller, is_gone) = (self.controller(), self.is_gone());
        if controller.is_none() && is_listed {
            return self.stray(key, period.now);
        }
        let sort = key.sort.filter(|sort| !is_gone || *sort == Sort::Job)?;
        let mut pods = self.pods.clone();
        pods.sort_by_key(|member| (member.pod.created, member.name));
        let mut seen = match controller {
            Some(object) => Sighting { at: self.controllers[0].0.seen.at, ..object.seen.clone() },
            None => Sighting { transient: sort == Sort::Job, ..of_pod(key, pods.first()?.pod) },
        };
        seen.transient |= is_gone;
        if sort == Sort::Pods {
            let is_running = |member: &&Member<'_>| {
                !member.is_gone && matches!(member.pod.health, Health::Ready | Health::Unready(_))
            };
            let count = u32::try_from(pods.iter().filter(is_running).count()).unwrap_or(u32::MAX);
            seen.copies = Some(Copies { count, nodes: None });
        }
        let mut health = self.health(sort, events, period);
        if health.has_failed()
            && let Some(since) = self.undone_since(period.since)
        {
            seen.spec = deepest::tried_spec(self, since).or(seen.spec);
        }
        if matches!(health, Health::Unready(_)) && !sort.runs_once() {
            seen.routine_since =
                controller.and_then(|own| routine::of_pods(own, &pods, events, period.now));
        }
        if let Some(begun) = seen.routine_since {
            health = Health::Ready;
            pods.retain(|member| member.pod.created < begun);
        }

        let by_pods = |seen: &Sighting, pods: &[Member<'_>]| {
            all_ready(seen, sort, controller, pods, events.was_refused_pods(key))
        };
        let mut ready = match (controller, sort) {
            (Some(job), Sort::Job) if health != Health::Ready => job.ready,
            _ if health != Health::Ready => End::Lost,
            (Some(_), Sort::Deployment | Sort::Job) => self.first_success(sort),
            _ => by_pods(&seen, &pods),
        };
        let later_rollout = self.later_rollout(sort, &seen, ready, period.since);
        if health != Health::Idle
            && let Some(begun) = later_rollout
        {
            (seen, requested) = (seen.rolled_out(begun), None);
            pods.retain(|member| member.pod.created >= begun);
            ready = match (controller, sort) {
                _ if health != Health::Ready => End::Lost,
                (Some(deployment), Sort::Deployment) => {
                    End::of_readiness(deployment.rolled_out, true)
                }
                _ => by_pods(&seen, &pods),
            };
        }
        let seen = concluded(seen, &health, ready, controller.and_then(|own| own.report.count()));
        let mut details =
            Workload { sort: Some(sort), ..seen.workload.as_deref().cloned().unwrap_or_default() };
        if seen.health == Health::Ready {
            let begun = requested.unwrap_or(seen.at).min(seen.at);
            self.add_pods(&mut details, &pods, events, begun, seen.end);
        }
        details.outage = if sort.runs_once() { None } else { self.outage(&seen) };
        // Without pods there is nothing to add, and a copy for each of many thousand workloads would be felt.
        let unchanged = seen.workload.clone().filter(|known| **known == details);
        Some(Sighting { workload: Some(unchanged.unwrap_or_else(|| Arc::new(details))), ..seen })
    }

    /// Adds what the pods that were ready by the workload's `end` have spent their time on since it had `begun`.
    fn add_pods(
        &self,
        details: &mut Workload,
        pods: &[Member<'_>],
        events: &Events<'_>,
        begun: Micros,
        end: End,
    ) {
        let Some(end) = end.time() else { return };
        let is_hook = self.controller().is_some_and(|own| own.is_hook);
        let last = if is_hook { Phase::Hook } else { Phase::Readiness };
        let is_awaited =
            |pod: &Pod| matches!(pod.start.ready, End::At(at) if at <= end + Micros::SECOND);
        let awaited = pods.iter().filter(|member| is_awaited(member.pod));
        let lives =
            awaited.clone().map(|member| member.pod.spells(events.of_pod(member.name), last));
        add_phases(details, lives.collect(), begun);
        if details.sort != Some(Sort::Job) {
            details.serving = awaited.filter_map(|member| member.pod.start.ready.latest()).min();
        } else if let Some(first_try) = pods.iter().find(|member| member.pod.health.has_failed()) {
            super::phases::add_retries(details, first_try.pod.created);
        }
    }

    fn health(&self, sort: Sort, events: &Events<'_>, Period { since, now }: Period) -> Health {
        let (controller, is_gone) = (self.controller(), self.is_gone());
        // A Job's finished pods tell its result even after they have been cleared away.
        let present = self.pods.iter().filter(|member| !member.is_gone || is_gone);
        let report = controller.map_or(&WorkloadStatus::NONE, |object| &object.report);
        let was_cancelled = controller.is_some_and(|object| object.is_deleted)
            && self.pods.iter().map(|member| member.pod.start.ready).min() == Some(End::Lost);
        let ended = controller.and_then(|job| job.ready.latest());
        let of_pods = present.map(|member| member.pod.health_at(now));
        let mut health = match health::of_workload(sort, report, of_pods) {
            // A Job that had ended before the run began is not the run's.
            Health::Failed(_) if ended.is_some() && ended < since => Health::Ready,
            // Its deletion was recorded, and none of its pods had succeeded by then.
            Health::Unready(..) if was_cancelled => {
                Health::Failed(Trouble::new(Symptom::Error, "it was deleted before it completed"))
            }
            // It was at work when last seen and has been cleared away since, so its end went unseen.
            waiting @ Health::Unready(_) if is_gone && !waiting.shows_error() => Health::Ready,
            Health::Ready if let Some(since) = self.undone_since(since) => {
                Health::Failed(deepest::undone(&self.pods, since))
            }
            health => health,
        };
        if let Some(Trouble { message: Some(message), witness: Some(witness), .. }) =
            health.trouble_mut()
            && let Some(probe) = witness.pod.as_ref().and_then(|pod| events.of_pod(pod)?.killed_by)
        {
            *message = format!("{message}, killed by its {probe}").into();
        }
        health
    }

    /// The beginning of the run, if the run's rollout was undone.
    fn undone_since(&self, since: Option<Micros>) -> Option<Micros> {
        since.filter(|since| rollout::was_undone(&self.templates, &self.pods, *since))
    }

    fn outage(&self, seen: &Sighting) -> Option<Outage> {
        let gap = self.gap?;
        let is_replaced =
            self.pods.iter().any(|member| gap.holds(Interval::at(member.pod.created)));
        let unavoidable = is_replaced
            && match self.controller() {
                Some(own) => own.recreates && seen.extent().overlap(gap) > Micros::ZERO,
                None => seen.copies == Some(Copies::ONE),
            };
        Some(Outage { start: gap.from, lasted: gap.length(), unavoidable })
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
        let controller = self.controller();
        if sort.runs_once() || controller.is_some_and(|controller| controller.revision <= 1) {
            return None;
        }
        let ended = controller.and_then(|controller| controller.rolled_out);
        let signs = [
            rollout::by_templates(&self.templates),
            rollout::by_pods(&self.pods),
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
        let present = self.pods.iter().filter(|member| !member.is_gone).map(|member| member.pod);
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
