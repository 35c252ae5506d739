//! The health of a pod, and the container that is to blame.

use std::cmp::Reverse;

use crate::base::{Micros, counted};
use crate::model::{Health, Symptom, Trouble, Witness, in_namespace};
use crate::read::document::item::{Condition, ContainerStatus, Item};
use crate::read::last_words::LastWords;

const CANNOT_PULL: [&str; 4] =
    ["ImagePullBackOff", "ErrImagePull", "InvalidImageName", "ErrImageNeverPull"];
/// The exit codes of SIGKILL and SIGTERM. A sidecar ends with one when its main container has died.
const TOLD_TO_STOP: [i32; 2] = [137, 143];

/// The kubelet forgets a container's crashes once it has run for this long.
const LONGEST_TRY: Micros = Micros::seconds(600);

pub fn of_pod(pod: &Item) -> Health {
    let status = &pod.status;
    let containers = || status.container_statuses.each();
    let all = |test: fn(&ContainerStatus) -> bool| containers().len() > 0 && containers().all(test);
    let is_ready = pod
        .condition("Ready")
        .map_or_else(|| all(|container| *container.ready == Some(true)), Condition::is_true);
    // A pod that nothing owns, such as a collector's, has done its work once its containers have ended well.
    let is_alone = pod.owners().len() == 0
        && containers().all(|container| container.restart_count.unwrap_or(0) == 0);
    let has_succeeded = status.phase.text() == "Succeeded"
        || ((status.phase.is_none() || is_alone) && all(has_ended_well));
    if has_succeeded && pod.spec.restart_policy.text() == "Always" && pod.owners().len() > 0 {
        // It was meant to run for good, and has ended with its node.
        return Health::Failed(Trouble::new(Symptom::Error, "its pod has ended"));
    } else if has_succeeded {
        return Health::Ready;
    } else if pod.metadata.deletion_timestamp.0.is_some() {
        return Health::Idle;
    }
    let fault = pod.container_statuses().filter_map(|container| {
        let is_up = container.state.running.is_some() && container.ready.unwrap_or(is_ready);
        fault(pod, container, is_up)
    });
    let fault = fault.min_by_key(|fault| (Reverse(fault.trouble.symptom), fault.was_told_to_stop));
    let unscheduled = pod
        .condition("PodScheduled")
        .filter(|scheduled| scheduled.reason.text() == "Unschedulable");
    let has_failed = status.phase.text() == "Failed";
    match (fault, unscheduled) {
        (Some(fault), _) if has_failed => Health::Failed(fault.trouble),
        (None, _) if has_failed => {
            let reason = match status.reason.text() {
                "" => "its pod failed".into(),
                reason => format!("its pod failed ({reason})"),
            };
            Health::Failed(Trouble::new(Symptom::Error, &reason))
        }
        (Some(fault), _) => Health::Unready(fault.trouble),
        (None, Some(why)) => {
            let reason = format!("cannot be scheduled: {}", why.message.text());
            Health::Unready(witnessed(Trouble::new(Symptom::Error, &reason), pod, None))
        }
        (None, None) if let Some(trouble) = held_by_sidecar(pod) => Health::Unready(trouble),
        (None, None) if is_ready => Health::Ready,
        (None, None) if status.phase.text() == "Pending" && !is_placed(pod) => {
            Health::Unready(waiting(pod, UNSCHEDULED))
        }
        (None, None) => Health::Unready(waiting(pod, "a pod is not ready")),
    }
}

pub const UNSCHEDULED: &str = "its pod is not scheduled, and no scheduler has said why";

fn is_placed(pod: &Item) -> bool {
    pod.spec.node_name.is_some()
        || pod.holding("PodScheduled").is_some()
        || pod.container_statuses().next().is_some()
}

/// A pod that shows no error. The container to look at is the first one that runs and is not ready.
pub fn waiting(pod: &Item, reason: &str) -> Trouble {
    let all = pod.status.init_container_statuses.each().chain(pod.status.container_statuses.each());
    let running = all
        .filter(|container| container.state.running.is_some())
        .min_by_key(|container| *container.ready);
    witnessed(Trouble::new(Symptom::Pending, reason), pod, running)
}

/// A Job is not complete until all of its containers have ended, and a service mesh's proxy never does.
fn held_by_sidecar(pod: &Item) -> Option<Trouble> {
    if !pod.is_owned_by("Job") {
        return None;
    }
    let containers = || pod.status.container_statuses.each();
    let done = containers().find(|container| has_ended_well(container))?;
    let running = containers().find(|container| container.state.running.is_some())?;
    let (done, sidecar) = (done.name.text(), running.name.text());
    let reason = format!("{done} has finished, and only {sidecar} keeps the Job running");
    Some(witnessed(Trouble::new(Symptom::OwnError, &reason), pod, Some(running)))
}

/// Adds where to look, and the message that the container left when it ended.
fn witnessed(trouble: Trouble, pod: &Item, container: Option<&ContainerStatus>) -> Trouble {
    let name = in_namespace(pod.metadata.namespace.text(), pod.metadata.name.text());
    let mut witness = Witness { pod: Some(name), ..Witness::default() };
    if let Some(ContainerStatus { name, state, last_state, .. }) = container {
        let ended = state.terminated.as_ref().or(last_state.terminated.as_ref());
        witness.container =
            (ended.is_some() || state.running.is_some()).then(|| name.text().into());
        witness.has_restarted = ended.is_some() && state.terminated.is_none();
        let mut words = LastWords::default();
        words.hear_all(ended.map_or("", |ended| ended.message.text()).as_bytes());
        witness.last_words = words.pick();
    }
    Trouble { witness: Some(witness.into()), ..trouble }
}

fn has_ended_well(container: &ContainerStatus) -> bool {
    container.state.terminated.as_ref().is_some_and(|end| *end.exit_code == Some(0))
}

/// A crash loop that was caught while its container was up.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Relapse {
    /// If it is still running at this time, it has clearly outlived its last try and has recovered.
    pub until: Micros,
    pub health: Health,
}

/// Nothing, unless one of a pod's running containers has crashed again and again.
pub fn relapse(pod: &Item) -> Option<Relapse> {
    let of_container = |container: &ContainerStatus| {
        let started = container.state.running.as_ref()?.started_at.0?;
        let last = container.last_state.terminated.as_ref()?;
        let is_crash = *last.exit_code != Some(0) && last.reason.text() != "Unknown";
        // The times are whole seconds, so the try may have been a second shorter than they say.
        let lasted = last.finished_at.0? - last.started_at.0? - Micros::SECOND;
        if !is_crash || container.restart_count.unwrap_or(0) < 2 || lasted > LONGEST_TRY {
            return None;
        }
        Some(Relapse {
            until: started + lasted.scaled(2.0),
            health: Health::Unready(fault(pod, container, false)?.trouble),
        })
    };
    pod.container_statuses().filter_map(of_container).max()
}

struct ContainerTrouble {
    trouble: Trouble,
    was_told_to_stop: bool,
}

fn fault(pod: &Item, container: &ContainerStatus, has_recovered: bool) -> Option<ContainerTrouble> {
    let waiting = container.state.waiting.as_ref().map(|state| state.reason.text());
    let ended = container.state.terminated.as_ref().or(container.last_state.terminated.as_ref());
    let exit =
        ended.and_then(|end| Some((end.exit_code.filter(|code| *code != 0)?, end.reason.text())));
    let restarts = container.restart_count.unwrap_or(0);

    // The status may have rewritten the image, so that is taken from the specification.
    let specified = pod.spec.all_containers().find(|own| own.name.text() == container.name.text());
    let times = match restarts {
        0 => String::new(),
        count => format!(", {}", counted(count as usize, "restart")),
    };
    let (symptom, what) = match (waiting, exit) {
        (Some(reason), _) if CANNOT_PULL.contains(&reason) => {
            let image = specified.and_then(|own| own.image.as_deref());
            let image = image.or(container.image.as_deref()).unwrap_or("its image");
            (Symptom::OwnError, format!("cannot pull {image} ({reason})"))
        }
        (_, Some((code, reason))) if !has_recovered => {
            let word = if restarts > 0 { "crash loop" } else { "crashed" };
            let symptom = if reason == "OOMKilled" { Symptom::OwnError } else { Symptom::Error };
            let limits = specified.and_then(|own| own.resources.as_ref()?.limits.as_ref());
            let what = match limits.and_then(|limits| limits.get("memory")?.as_str()) {
                Some(limit) if reason == "OOMKilled" => {
                    format!("{reason} at its limit of {limit}, {word}, exit code {code}{times}")
                }
                _ => format!("{word}, exit code {code} ({reason}){times}"),
            };
            (symptom, what)
        }
        (Some("CrashLoopBackOff"), _) => (Symptom::Error, format!("crash loop{times}")),
        (Some(reason), _) if reason.ends_with("Error") => {
            // A Secret may still be on its way, but one that exists without the key will not get it by waiting.
            let said = container.state.waiting.as_ref().map_or("", |state| state.message.text());
            match said.starts_with("couldn't find key") {
                true => (Symptom::OwnError, format!("cannot start: {said}")),
                false if said.is_empty() => (Symptom::Error, format!("cannot start ({reason})")),
                false => (Symptom::Error, format!("cannot start ({reason}): {said}")),
            }
        }
        _ => return None,
    };
    let count = pod.container_statuses().count();
    let reason = match container.name.as_deref() {
        Some(name) if count > 1 => format!("container {name}: {what}"),
        _ => what,
    };
    Some(ContainerTrouble {
        trouble: witnessed(Trouble::new(symptom, &reason), pod, Some(container)),
        was_told_to_stop: exit.is_some_and(|(code, _)| TOLD_TO_STOP.contains(&code)),
    })
}
