//! The health of a workload, from its own status and from that of its pods.

use super::{STALE, UNNOTICED};
use crate::model::{Health, ReadyCount, Sort, Symptom, Trouble};
use crate::read::document::item::{Item, UpdateStrategy};

/// What a workload's own object says about its health.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkloadStatus {
    /// Nothing, if its status is silent and only its pods can tell.
    health: Option<Health>,
    /// How many pods it wants, if that is known.
    pub wanted: Option<u32>,
    ready: Option<u32>,
    /// Its controller has seen its latest change, and has replaced all old pods.
    pub is_up_to_date: bool,
}

impl WorkloadStatus {
    /// For a workload that is known only from its pods.
    pub const NONE: Self = Self { health: None, wanted: None, ready: None, is_up_to_date: false };

    pub fn is_at_work(&self) -> bool {
        matches!(self.health, Some(Health::Unready(_)))
    }

    pub fn count(&self) -> Option<ReadyCount> {
        Some(ReadyCount { ready: self.ready?, of: self.wanted? })
    }

    pub fn of(item: &Item, sort: Sort) -> Self {
        let wanted = item.status.desired_number_scheduled.or(*item.spec.replicas).unwrap_or(1);
        let health = match sort {
            Sort::CronJob => Some(Health::Idle),
            Sort::Job => Some(job(item)),
            _ if wanted == 0 => Some(Health::Idle),
            Sort::Deployment => Some(deployment(item, wanted)),
            Sort::StatefulSet | Sort::DaemonSet | Sort::Pods => {
                ready_pods(item).map(|ready| match by_count(ready, wanted) {
                    Health::Ready => of_rollout(item, wanted),
                    unready => unready,
                })
            }
        };
        let is_unnoticed = item.metadata.generation.is_some()
            && item.status.observed_generation.is_none()
            && item.status.replicas.unwrap_or(0) == 0
            && sort != Sort::Job;
        let health = match health {
            Some(Health::Ready) if item.is_stale() => Some(Health::pending(STALE)),
            Some(Health::Unready(_)) if is_unnoticed => Some(Health::pending(UNNOTICED)),
            _ => health,
        };
        let updated = item.status.updated_replicas.or(*item.status.updated_number_scheduled);
        let is_up_to_date = !item.is_stale()
            && updated.is_none_or(|updated| updated >= item.status.replicas.unwrap_or(wanted))
            && !health.as_ref().is_some_and(Health::shows_error);
        Self { health, wanted: Some(wanted), ready: ready_pods(item), is_up_to_date }
    }
}

/// The health of a workload that has these pods now.
pub fn of_workload<'a>(
    sort: Sort,
    report: &WorkloadStatus,
    pods: impl Iterator<Item = &'a Health> + Clone,
) -> Health {
    // Only a Job's pods are meant to end. Any other pod that has ended was evicted and replaced.
    let pods = pods.filter(|pod| sort == Sort::Job || !pod.has_failed());
    let worst = pods.clone().filter_map(Health::trouble).max();
    let ready = pods.clone().filter(|pod| **pod == Health::Ready).count();
    let reported = report.health.clone().unwrap_or_else(|| match (sort, report.wanted) {
        (Sort::Job, _) if ready == 0 && pods.clone().all(Health::has_failed) => {
            Health::Failed(Trouble::new(Symptom::Error, "its pods have failed"))
        }
        (_, wanted) => by_count(u32::try_from(ready).unwrap_or(u32::MAX), wanted.unwrap_or(1)),
    });
    // A pod's error says more than a count does.
    let telling = worst.filter(|trouble| trouble.symptom > Some(Symptom::Pending));
    match (reported, telling.cloned()) {
        (Health::Ready, _) if sort != Sort::Job => {
            worst.cloned().map_or(Health::Ready, Health::Unready)
        }
        (Health::Unready(_), Some(trouble)) => Health::Unready(trouble),
        (Health::Failed(_), Some(trouble)) => Health::Failed(trouble),
        (mut reported, _) => {
            if let Some(trouble) = reported.trouble_mut() {
                trouble.witness = worst.and_then(|worst| worst.witness.clone());
                if worst.and_then(|worst| worst.message.as_deref()) == Some(super::pod::UNSCHEDULED)
                {
                    trouble.message = Some(super::pod::UNSCHEDULED.into());
                }
            }
            reported
        }
    }
}

/// Kubernetes leaves out a count of zero. So any other count shows that the status was written.
fn ready_pods(item: &Item) -> Option<u32> {
    let status = &item.status;
    let others = [&status.replicas, &status.unavailable_replicas, &status.desired_number_scheduled];
    let is_written = others.iter().any(|count| count.is_some());
    status.number_ready.or(*status.ready_replicas).or(is_written.then_some(0))
}

fn by_count(ready: u32, wanted: u32) -> Health {
    match ready >= wanted {
        true => Health::Ready,
        false => Health::pending(&format!("{ready} of {wanted} pods are ready")),
    }
}

/// The pods of the old revision may all be ready while those of the new one never start. As in kstatus, a
/// rollout is complete when the wanted pods are updated and available.
fn of_rollout(item: &Item, wanted: u32) -> Health {
    let (status, strategy) = (&item.status, item.spec.update_strategy.as_ref());
    // Kubernetes leaves out a count of zero, so that must be told from a status that was never rolled out.
    let is_changed = status.current_revision.text() != status.update_revision.text()
        || (status.desired_number_scheduled.is_some() && *status.observed_generation > Some(1));
    let updated =
        status.updated_replicas.or(*status.updated_number_scheduled).or(is_changed.then_some(0));
    let due = match strategy {
        Some(strategy) if strategy.name.text() == "OnDelete" => 0,
        _ => wanted.saturating_sub(strategy.map_or(0, UpdateStrategy::partition)),
    };
    let unavailable = status.unavailable_replicas.or(*status.number_unavailable);
    let rest = unavailable.map(|count| wanted.saturating_sub(count));
    let available = status.available_replicas.or(*status.number_available).or(rest);
    match (updated, available) {
        (Some(updated), _) if updated < due => {
            Health::pending(&format!("its rollout has updated {updated} of {due} pods"))
        }
        (_, Some(available)) if available < wanted => {
            Health::pending(&format!("{available} of {wanted} pods are available"))
        }
        _ => Health::Ready,
    }
}

fn job(item: &Item) -> Health {
    match item.holding("Failed").or(item.holding("FailureTarget")) {
        Some(failed) => Health::Failed(Trouble::new(Symptom::Error, failed.said())),
        None if item.status.completion_time.0.is_some() || item.holding("Complete").is_some() => {
            Health::Ready
        }
        None if *item.spec.suspend == Some(true) => Health::Idle,
        None => Health::pending("it has not completed"),
    }
}

fn deployment(item: &Item, wanted: u32) -> Health {
    let progress = item.condition("Progressing").map(|condition| condition.reason.text());
    let is_available = item.condition("Available").map(|condition| condition.is_true());
    let is_rolled_out = progress == Some("NewReplicaSetAvailable");
    let ready =
        ready_pods(item).unwrap_or(if is_available.unwrap_or(is_rolled_out) { wanted } else { 0 });
    let has_old_pods =
        item.status.updated_replicas.is_some_and(|updated| *item.status.replicas > Some(updated));
    let is_rolling = has_old_pods || (progress.is_some() && !is_rolled_out);
    let updated = item.status.updated_replicas.unwrap_or(0);
    if let Some(refused) = item.holding("ReplicaFailure") {
        let reason = format!("its pods cannot be created: {}", refused.said());
        Health::Unready(Trouble::new(Symptom::OwnError, &reason))
    } else if progress == Some("ProgressDeadlineExceeded") {
        Health::pending(&format!("its rollout has stalled, with {ready} of {wanted} pods ready"))
    } else if progress == Some("DeploymentPaused") && updated < wanted {
        Health::pending(&format!("it is paused, with {updated} of {wanted} pods updated"))
    } else if ready < wanted || progress == Some("DeploymentPaused") {
        by_count(ready, wanted)
    } else if is_rolling {
        Health::pending("its rollout has not finished")
    } else {
        of_rollout(item, wanted)
    }
}
