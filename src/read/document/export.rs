//! The log line inside an entry of a cloud's export. An audit event comes out as the server would
//! have written it, so that the audit reader knows one form only.

use std::borrow::Cow;

use super::entry::{AuditEvent, CloudAudit, ObjectRef, Properties, Response};
use super::item::Item;

/// The cluster of an entry. An export holds all clusters of a project, unless it was filtered.
pub fn cluster(item: &Item) -> Option<&str> {
    item.resource.as_ref()?.labels.as_ref()?.cluster_name.as_deref()
}

/// Who wrote the line, and the line. Nothing, if the item is not an entry of a log.
pub fn unwrapped(item: &Item) -> Option<(&str, Cow<'_, str>)> {
    let event = as_audit_event(item)
        .or_else(|| from_gke(item.proto_payload.as_ref()?, item.timestamp.text()));
    if let Some(event) = event {
        return Some(("", serde_json::to_string(&event).ok()?.into()));
    } else if let Some(Properties { log: Some(log), pod }) = &*item.properties {
        return Some((pod.text(), log.as_str().map_or_else(|| log.to_string().into(), Cow::from)));
    }
    let is_object = item.metadata.name.is_some() || item.involved_object.is_some();
    let insight = if item.field.text() == "@message" { item.value.as_deref() } else { None };
    if is_object {
        return None;
    }
    let line = item.message.as_deref().or(item.payload.as_deref()).or(insight)?;
    Some((item.log_stream_name.text(), line.into()))
}

/// The audit event that an item is, if it is one.
fn as_audit_event(item: &Item) -> Option<AuditEvent> {
    Some(AuditEvent {
        audit_id: item.audit_id.0.clone()?,
        stage: item.stage.text().into(),
        verb: item.verb.text().into(),
        request_uri: item.request_uri.text().into(),
        user: item.user.0.clone().unwrap_or_default(),
        object_ref: item.object_ref.0.clone().unwrap_or_default(),
        response_status: item.response_status.0.unwrap_or_default(),
        stage_timestamp: item.stage_timestamp.text().into(),
    })
}

fn from_gke(entry: &CloudAudit, time: &str) -> Option<AuditEvent> {
    let verb = entry.method_name.text().strip_prefix("io.k8s.")?.rsplit('.').next()?;
    let path: Vec<_> = entry.resource_name.text().split('/').collect();
    let (group, namespace, rest) = match &path[..] {
        [group, _, "namespaces", namespace, rest @ ..] if !rest.is_empty() => {
            (*group, *namespace, rest)
        }
        [group, _, rest @ ..] => (*group, "", rest),
        _ => return None,
    };
    let word = |index: usize| rest.get(index).copied().unwrap_or_default().to_owned();
    let api_group = if group == "core" { "" } else { group }.to_owned();
    // It has no HTTP status. Server-side apply creates by a patch, and only the first counts.
    let code = match verb {
        _ if entry.status.0.is_some_and(|status| status.code != 0) => 400,
        "create" => 201,
        "patch"
            if !matches!(rest.first(), Some(&("secrets" | "configmaps" | "priorityclasses"))) =>
        {
            201
        }
        _ => 200,
    };
    Some(AuditEvent {
        stage: "ResponseComplete".into(),
        verb: verb.into(),
        user: entry.authentication_info.0.clone().unwrap_or_default(),
        object_ref: ObjectRef {
            api_group,
            resource: word(0),
            name: word(1),
            subresource: word(2),
            namespace: namespace.to_owned(),
        },
        response_status: Response { code },
        stage_timestamp: time.into(),
        ..AuditEvent::default()
    })
}
