//! Small dumps of objects, written in a line or two.

use serde_json::{Value, json};

use super::{list, micros, read, stamp};

pub fn object(kind: &str, name: &str, created: f64, rest: Value) -> Value {
    let mut object = json!({"kind": kind, "metadata": {"name": name, "namespace": "shop", "creationTimestamp": stamp(created)}});
    merge(&mut object, rest);
    object
}

pub fn merge(value: &mut Value, more: Value) {
    match more {
        Value::Object(fields) => {
            fields.into_iter().for_each(|(key, more)| merge(&mut value[key], more))
        }
        other => *value = other,
    }
}

pub fn condition(name: &str, is_true: bool, reason: &str, at: f64) -> Value {
    let status = if is_true { "True" } else { "False" };
    json!({"type": name, "status": status, "reason": reason, "message": "no room", "lastTransitionTime": stamp(at), "lastUpdateTime": stamp(at)})
}

pub fn deployment(name: &str, created: f64, ready: Option<f64>) -> Value {
    let reason = if ready.is_some() { "NewReplicaSetAvailable" } else { "ReplicaSetUpdated" };
    let conditions = [condition("Progressing", true, reason, ready.unwrap_or(created))];
    object(
        "Deployment",
        name,
        created,
        json!({"metadata": {"labels": {"app.kubernetes.io/instance": name}}, "status": {"conditions": conditions}}),
    )
}

pub fn pod(kind: &str, owner: &str, created: f64, status: Value) -> Value {
    let owner_name = if kind == "ReplicaSet" { format!("{owner}-x") } else { owner.into() };
    let metadata = json!({"ownerReferences": [{"kind": kind, "name": owner_name}], "labels": {"pod-template-hash": "x"}});
    object(
        "Pod",
        &format!("{owner}-{created}"),
        created,
        json!({"metadata": metadata, "spec": {"containers": [{"image": "cart:2"}]}, "status": status}),
    )
}

pub fn running(started: f64, ready: f64) -> Value {
    json!({"conditions": [condition("Ready", true, "", ready)], "containerStatuses": [{"state": {"running": {"startedAt": stamp(started)}}}]})
}

pub fn dump(items: impl IntoIterator<Item = Value>) -> String {
    let first = [deployment("first", 0.0, Some(10.0))].into_iter();
    format!(
        "{:#}",
        json!({"apiVersion": "v1", "items": first.chain(items).collect::<Vec<_>>(), "kind": "List"})
    )
}

/// How long the last milestone took, or how else it ended.
pub fn ending(items: impl IntoIterator<Item = Value>) -> String {
    let document = super::json(&read(dump(items)));
    let last = list(&document["milestones"]).last().unwrap();
    match last["outcome"].as_str().or((last["failed"] == true).then_some("failed")) {
        Some(outcome) => {
            format!("{outcome} {}", last["message"].as_str().unwrap_or_default()).trim().into()
        }
        None => format!("{}s", (micros(&last["end"]) - micros(&last["at"])) / 1_000_000),
    }
}

/// A StatefulSet of one pod, which is scheduled at once, and ready at `ready` unless it never is.
/// Until `released`, an init container waits for the Services in `needs`.
pub fn app(
    name: &str,
    created: f64,
    needs: &[String],
    released: f64,
    ready: Option<f64>,
) -> [Value; 3] {
    let labels = json!({"app.kubernetes.io/instance": name});
    let init: Vec<_> = needs.iter().map(|need| json!({"command": ["sh", "-c", format!("until nc -z {need} 80; do sleep 1; done")]})).collect();
    let template =
        json!({"spec": {"containers": [{"image": format!("{name}:1")}], "initContainers": init}});
    let counts = json!({"replicas": 1, "readyReplicas": u8::from(ready.is_some())});
    let conditions = [
        condition("PodScheduled", true, "", created),
        condition("Initialized", true, "", released),
        condition("Ready", ready.is_some(), "", ready.unwrap_or(created)),
    ];
    let status = json!({
        "conditions": conditions,
        "initContainerStatuses": [{"state": {"terminated": {"exitCode": 0, "startedAt": stamp(created)}}}],
        "containerStatuses": [{"state": {"running": {"startedAt": stamp(released)}}}],
    });
    [
        object(
            "StatefulSet",
            name,
            created,
            json!({"metadata": {"labels": labels}, "spec": {"template": template}, "status": counts}),
        ),
        object("Service", name, created, json!({"metadata": {"labels": labels}})),
        pod("StatefulSet", name, created, status),
    ]
}

/// The same for a pod that crashes until the try at `ready` succeeds.
pub fn crash_looping(name: &str, created: f64, ready: f64) -> [Value; 3] {
    let mut objects = app(name, created, &[], created, Some(ready));
    let container = json!({"restartCount": 2, "state": {"running": {"startedAt": stamp(ready)}}});
    objects[2]["status"]["containerStatuses"] = json!([container]);
    objects
}
