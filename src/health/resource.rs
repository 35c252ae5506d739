//! The health of any other object. `conditions.yaml` says which conditions are good and which bad.

use super::STALE;
use super::table::{TABLE, lists};
use crate::document::item::{Condition, Item};
use crate::model::{Health, is_deployer};

/// The condition that says whether a resource is ready.
pub fn readiness(item: &Item) -> Option<&Condition> {
    TABLE.readiness.iter().find_map(|name| item.condition(name))
}

/// Whether a resource that runs once, such as a workflow, has ended well.
pub fn has_succeeded(item: &Item) -> bool {
    let holds = |name: &String| item.condition(name).is_some_and(Condition::is_true);
    lists(&TABLE.successes, item.status.phase.text()) || TABLE.successes.iter().any(holds)
}

/// Nothing, if the resource says nothing about its health.
pub fn of_resource(item: &Item, kind: &str) -> Option<Health> {
    let stated = match (item.argo_health().filter(|_| kind == "Application"), readiness(item)) {
        (Some(health), _) => Some(application(item, &health)),
        (None, Some(ready)) if ready.is_true() => Some(Health::Ready),
        (None, Some(ready)) if ready.reason.text().ends_with("Failed") => {
            Some(Health::broken(ready.said()))
        }
        (None, Some(ready)) => Some(Health::pending(ready.said())),
        (None, None) => by_phase(item, kind),
    };
    let health = bad_condition(item).or(stated);
    let is_resting = *item.spec.suspend == Some(true) || *item.spec.replicas == Some(0);
    match &health {
        // Suspending a resource does not mend an error that it had before.
        Some(broken) if broken.shows_error() => health,
        // Not every operator keeps the observed generation up to date, but the deployers do.
        Some(Health::Ready) if is_deployer(kind) && item.is_stale() && !is_resting => {
            Some(Health::pending(STALE))
        }
        Some(Health::Ready) => health,
        _ if is_resting => Some(Health::Idle),
        _ => health,
    }
}

fn bad_condition(item: &Item) -> Option<Health> {
    let bad = item.all_conditions().find(|condition| {
        let (name, status, reason) =
            (condition.name.text(), condition.status.text(), condition.reason.text());
        let is_bad = (status == "False" && lists(&TABLE.good, name))
            || (matches!(status, "True" | "") && lists(&TABLE.bad, name))
            || lists(&TABLE.bad_reasons, reason);
        is_bad && !lists(&TABLE.excuses, reason)
    })?;
    let negation = if bad.status.text() == "False" { "not " } else { "" };
    Some(Health::broken(&format!("{negation}{}: {}", bad.name.text(), bad.said())))
}

fn by_phase(item: &Item, kind: &str) -> Option<Health> {
    let states = item.status.states.iter();
    let states = states.filter(|(field, _)| ["state", "status", "health"].contains(&&**field));
    let states = states.filter_map(|(field, word)| Some((&**field, word.as_str()?)));
    let all = item.status.phase.as_deref().map(|phase| ("phase", phase)).into_iter().chain(states);
    let (field, phase) = all.max_by_key(|(_, word)| {
        (lists(&TABLE.phases.broken, word), lists(&TABLE.phases.pending, word))
    })?;
    // A claim may stay unbound until a pod uses it, and that pod would show the trouble.
    let is_pending = lists(&TABLE.phases.pending, phase) && kind != "PersistentVolumeClaim";
    let reason = format!("its {field} is {phase}");
    Some(match lists(&TABLE.phases.broken, phase) {
        true => Health::broken(&reason),
        false if is_pending => Health::pending(&reason),
        false => Health::Ready,
    })
}

/// Argo CD calls an application healthy when it has no resources yet, and between two sync waves.
fn application(item: &Item, health: &Condition) -> Health {
    let (operation, sync) = (&item.status.operation_state, item.status.sync.status.text());
    match (health.status.text(), operation.phase.text()) {
        (_, "Failed" | "Error") => {
            Health::broken(&format!("its sync failed: {}", operation.message.text()))
        }
        ("Degraded", _) => Health::broken("it is degraded"),
        (_, "Running" | "Terminating") => Health::pending("its sync is still running"),
        ("Healthy" | "Suspended", _) if matches!(sync, "Synced" | "") => Health::Ready,
        ("Healthy" | "Suspended", _) => Health::pending(&format!("its sync status is {sync}")),
        (state, _) => Health::pending(&format!("its health is {state}")),
    }
}

pub fn of_node(node: &Item) -> Health {
    let is_leaving = node.metadata.deletion_timestamp.0.is_some();
    match node.condition("Ready") {
        Some(ready) if ready.is_true() => Health::Ready,
        _ if is_leaving => Health::Idle,
        _ => Health::pending(&format!("{} is not ready", node.metadata.name.text())),
    }
}

/// The health of a Helm release whose latest revision has this status.
pub fn of_release(status: &str, revision: u32) -> Health {
    match status {
        "failed" => Health::broken(&format!("revision {revision} of the release failed")),
        "uninstalled" | "uninstalling" => Health::Idle,
        "deployed" | "superseded" => Health::Ready,
        _ => Health::pending(&format!("revision {revision} of the release is {status}")),
    }
}
