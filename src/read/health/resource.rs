//! The health of any other object. `conditions.yaml` says which conditions are good and which bad.

use super::STALE;
use super::table::{TABLE, lists};
use crate::base::Micros;
use crate::model::{Health, Symptom, Trouble, is_deployer};
use crate::read::document::item::{Condition, Item};

/// A node that has one of these conditions takes no new pods, even while it is ready.
const NODE_TROUBLES: [&str; 4] =
    ["DiskPressure", "MemoryPressure", "NetworkUnavailable", "PIDPressure"];

/// The condition that says whether a resource is ready. If it has several, all must agree that it is.
pub fn readiness(item: &Item) -> Option<&Condition> {
    let conditions = TABLE.readiness.iter().filter_map(|name| item.condition(name));
    conditions.min_by_key(|condition| condition.status.text() != "False")
}

/// Whether a resource that runs once, such as a workflow, has ended well.
pub fn has_succeeded(item: &Item) -> bool {
    let holds = |name: &String| item.condition(name).is_some_and(Condition::is_true);
    lists(&TABLE.successes, item.status.phase.text()) || TABLE.successes.iter().any(holds)
}

/// Since when Flux has been looking at the revision that it had applied already, as it does every few minutes.
pub fn routine_pass(item: &Item) -> Option<Micros> {
    let ready = readiness(item).filter(|ready| ready.status.text() == "Unknown")?;
    let applied = item.status.last_applied_revision.as_deref()?;
    let is_same = applied == item.status.last_attempted_revision.text() && !item.is_stale();
    if is_same && bad_condition(item).is_none() { ready.last_transition_time.0 } else { None }
}

/// A controller that will give a Service an address marks it first. Without one, as in kind, none is to come.
pub fn of_service(service: &Item) -> Health {
    let mut marks = service.metadata.finalizers.each();
    let is_taken_up =
        marks.any(|mark| mark.text() == "service.kubernetes.io/load-balancer-cleanup");
    if is_taken_up && !has_address(service) {
        Health::pending("its load balancer has no address")
    } else {
        Health::Ready
    }
}

pub fn has_address(item: &Item) -> bool {
    item.status.load_balancer.as_ref().is_some_and(|balancer| balancer.ingress.each().len() > 0)
}

/// What a resource that calls itself ready has still to do.
fn unfinished(item: &Item) -> Option<Health> {
    if item.status.history.each().next().is_some_and(|latest| latest.state.text() == "Partial") {
        return Some(Health::pending("its upgrade has not finished"));
    }
    let mut conditions = item.status.conditions.each();
    let open = conditions.find(|condition| match condition.status.text() {
        "True" => lists(&TABLE.busy, condition.name.text()),
        status => status == "False" && lists(&TABLE.done, condition.name.text()),
    })?;
    Some(Health::pending(&format!("its {} is {}", open.name.text(), open.status.text())))
}

/// Nothing, if the resource says nothing about its health.
pub fn of_resource(item: &Item, kind: &str) -> Option<Health> {
    let of_argo = if kind == "Application" { item.argo_health() } else { None };
    let stated = match (of_argo, readiness(item)) {
        (Some(health), _) => Some(application(item, &health)),
        (None, Some(ready)) if ready.is_true() => unfinished(item).or(Some(Health::Ready)),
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
        // An operator that is asked for no pods has nothing to do, and calls that ready.
        Some(Health::Ready) if *item.spec.replicas != Some(0) => health,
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
        // While Argo CD cannot compare, its sync status is Unknown. So a later pass has mended this error.
        let is_mended = name == "ComparisonError" && item.status.sync.status.text() == "Synced";
        is_bad && !is_mended && !lists(&TABLE.excuses, reason)
    })?;
    let negation = if bad.status.text() == "False" { "not " } else { "" };
    Some(Health::broken(&format!("{negation}{}: {}", bad.name.text(), bad.said())))
}

fn by_phase(item: &Item, kind: &str) -> Option<Health> {
    let word_in = |field| Some((field, item.status.others.get(field)?.as_ref()?.as_str()?));
    let states = ["state", "status", "health"].into_iter().filter_map(word_in);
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
    let synced = operation.sync_result.iter().flat_map(|result| result.resources.each());
    let culprit = synced.chain(item.status.resources.each()).find_map(|resource| {
        let degraded = resource.health.as_ref().filter(|health| health.status.text() == "Degraded");
        let has_failed =
            resource.hook_phase.text() == "Failed" || resource.status.text() == "SyncFailed";
        let said = if has_failed { resource.message.text() } else { degraded?.said() };
        Some(format!("{} {}: {said}", resource.kind.text(), resource.name.text()))
    });
    match (health.status.text(), operation.phase.text(), culprit) {
        (_, "Failed" | "Error", culprit) => {
            let said = culprit.as_deref().unwrap_or(operation.message.text());
            Health::broken(&format!("its sync failed: {said}"))
        }
        ("Degraded", _, Some(culprit)) => Health::broken(&format!("it is degraded: {culprit}")),
        ("Degraded", ..) => Health::broken("it is degraded"),
        (_, "Running" | "Terminating", _) => {
            let said = operation.message.as_deref().map(|said| format!(": {said}"));
            Health::pending(&format!("its sync is still running{}", said.unwrap_or_default()))
        }
        ("Healthy" | "Suspended", ..) if matches!(sync, "Synced" | "") => Health::Ready,
        ("Healthy" | "Suspended", ..) => Health::pending(&format!("its sync status is {sync}")),
        (state, ..) => Health::pending(&format!("its health is {state}")),
    }
}

pub fn of_node(node: &Item) -> Health {
    let name = node.metadata.name.text();
    match (node.holding("Ready"), NODE_TROUBLES.iter().find(|bad| node.holding(bad).is_some())) {
        (Some(_), None) => Health::Ready,
        _ if node.metadata.deletion_timestamp.0.is_some() => Health::Idle,
        (Some(_), Some(trouble)) => Health::broken(&format!("{name} has {trouble}")),
        // A node that has fallen silent waits for nothing, whereas one that reports may wait for its network.
        (None, _) => match node.condition("Ready") {
            Some(ready) if ready.reason.text() == "NodeStatusUnknown" => Health::Unready(
                Trouble::new(Symptom::OwnError, &format!("{name} is not ready: {}", ready.said())),
            ),
            _ => Health::pending(&format!("{name} is not ready")),
        },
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
