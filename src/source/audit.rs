//! Kubernetes audit logs: what was really created.
//!
//! Only an event's metadata is deserialised. Bodies can hold secrets, and are never looked at.

use std::collections::HashMap;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::{Part, Reader, Result, Source};
use crate::log::{Form, Moment, Record};
use crate::sighting::{Identity, Kind, Place, Sighting};
use crate::time::Micros;

const KINDS: [Kind; 4] = [Kind::Service, Kind::ApiGroup, Kind::Workload, Kind::HelmRelease];
const RELEASE_SECRET: &str = "sh.helm.release.v1.";
/// Who makes workloads out of other workloads.
const CONTROLLERS: [&str; 2] =
    ["system:kube-controller-manager", "system:serviceaccount:kube-system:cronjob-controller"];

static AUDIT_ID: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\"auditID\""));
/// An event without either of these cannot matter, and is not parsed.
static SIGNS: LazyLock<[Finder<'static>; 3]> =
    LazyLock::new(|| [":201", ": 201", RELEASE_SECRET].map(Finder::new));

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    stage: String,
    verb: String,
    #[serde(default, rename = "requestURI")]
    request_uri: String,
    #[serde(default)]
    user: User,
    #[serde(default)]
    object_ref: Object,
    #[serde(default)]
    response_status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct User {
    username: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Object {
    api_group: String,
    resource: String,
    subresource: String,
    namespace: String,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    code: u16,
}

impl Event {
    fn parse(line: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(line)
            .or_else(|_| serde_json::from_str(&String::from_utf8_lossy(line)))
    }

    fn took_effect(&self) -> bool {
        let query = self.request_uri.split_once('?').map_or("", |(_, query)| query);
        self.stage == "ResponseComplete"
            && (200..300).contains(&self.response_status.code)
            && !query.split('&').any(|parameter| parameter.starts_with("dryRun="))
            && self.object_ref.subresource.is_empty()
            && !self.object_ref.name.is_empty()
    }

    /// Server-side apply creates with the verb `patch`, so the status decides.
    fn is_creation(&self) -> bool {
        self.response_status.code == 201
    }

    fn created(&self) -> Option<(Kind, String)> {
        let Object { api_group, resource, namespace, name, .. } = &self.object_ref;
        let by = self.user.username.as_str();
        let group = || Some((Kind::ApiGroup, name.split_once('.')?.1.to_owned()));
        match (api_group.as_str(), resource.as_str()) {
            ("", "services") => Some((Kind::Service, format!("{namespace}/{name}"))),
            (_, "customresourcedefinitions") => group(),
            // The server registers one itself for every built-in group and every CRD.
            (_, "apiservices") if by != "system:apiserver" => group(),
            ("apps" | "extensions", "deployments" | "daemonsets" | "statefulsets")
            | ("batch", "jobs" | "cronjobs") => (!CONTROLLERS.contains(&by))
                .then(|| (Kind::Workload, format!("{namespace}/{name}"))),
            _ => None,
        }
    }

    /// The Helm release and the revision whose Secret this is about.
    fn revision(&self) -> Option<(String, u32)> {
        let Object { resource, namespace, name, .. } = &self.object_ref;
        let (release, revision) = name.strip_prefix(RELEASE_SECRET)?.rsplit_once(".v")?;
        matches!(resource.as_str(), "secrets" | "configmaps")
            .then_some((format!("{namespace}/{release}"), revision.parse().ok()?))
    }
}

/// Helm writes a release's Secret when it begins, before each hook, and when it is done.
struct Installation {
    milestone: Identity,
    revision: u32,
    /// The write before the latest, in case the latest began an uninstall.
    previous_end: Option<Micros>,
}

#[derive(Default)]
pub struct Audit {
    parts: Vec<Part>,
    installing: HashMap<String, Installation>,
    /// Set while the latest event is unreadable, which is harmless at the very end.
    torn: Option<Place>,
}

impl Audit {
    fn part(&mut self, now: Moment, is_new_cluster: bool) -> &mut Part {
        let is_used = |part: &Part| part.founded.is_some() || !part.sightings.is_empty();
        let is_repeat = self.parts.last().is_some_and(|part| part.founded == Some(now.at));
        if self.parts.last().is_none_or(|part| is_new_cluster && is_used(part) && !is_repeat) {
            let mut part = Part::new(Source::Audit, now);
            part.kinds.extend(KINDS);
            self.parts.push(part);
            self.installing.clear();
        }
        self.parts.last_mut().expect("one was just added")
    }

    fn event(&mut self, event: &Event, record: &Record<'_>, now: Moment) -> Result<()> {
        let object = &event.object_ref;
        if let Some((release, revision)) = event.revision() {
            self.release(event, release, revision, record, now)?;
        } else if !event.is_creation() {
            return Ok(());
        } else if object.resource == "priorityclasses" && object.name == "system-node-critical" {
            self.part(now, true).founded = Some(now.at);
        } else if let Some((kind, name)) = event.created() {
            self.part(now, false).sight(Sighting::new(
                now.at,
                kind,
                name.into(),
                record.place(),
            ))?;
        }
        Ok(())
    }

    fn release(
        &mut self,
        event: &Event,
        release: String,
        revision: u32,
        record: &Record<'_>,
        now: Moment,
    ) -> Result<()> {
        if event.is_creation() {
            let sighting =
                Sighting::new(now.at, Kind::HelmRelease, (&*release).into(), record.place());
            let milestone = sighting.identity();
            if self.part(now, false).sight(sighting)? {
                self.installing
                    .insert(release, Installation { milestone, revision, previous_end: None });
            } else if self.installing.get(&release).is_some_and(|first| first.revision != revision)
            {
                // An upgrade writes the first revision again, to mark it superseded.
                self.installing.remove(&release);
            }
            return Ok(());
        }
        let installation =
            self.installing.get_mut(&release).filter(|first| first.revision == revision);
        let (Some(installation), Some(part)) = (installation, self.parts.last_mut()) else {
            return Ok(());
        };
        let end = &mut part.sightings[&installation.milestone].end;
        match event.verb.as_str() {
            "update" | "patch" if *end != Some(now.at) => {
                installation.previous_end = end.replace(now.at)
            }
            "delete" => {
                *end = installation.previous_end.or(*end);
                self.installing.remove(&release);
            }
            _ => {}
        }
        Ok(())
    }
}

impl Reader for Audit {
    fn read(&mut self, record: &Record<'_>) -> Result<()> {
        let text = record.text;
        if !matches!(record.form, Form::Text)
            || !text.starts_with(b"{")
            || AUDIT_ID.find(text).is_none()
        {
            return Ok(());
        }
        if let (Some(place), Some(part)) = (self.torn.take(), self.parts.last_mut()) {
            part.note_unreadable(place);
        }
        let may_matter = SIGNS.iter().any(|sign| sign.find(text).is_some());
        let event = may_matter.then(|| Event::parse(text)).transpose();
        let (Some(now), Ok(event)) = (record.time, event) else {
            self.torn = Some(record.place());
            return Ok(());
        };
        if let Some(event) = event.filter(Event::took_effect) {
            self.event(&event, record, now)?;
        }
        // Events are written in batches, so their order says nothing about the clock.
        self.part(now, false).span.include(now.at);
        Ok(())
    }

    fn runs(&self) -> usize {
        self.parts.len()
    }

    fn advice(&self) -> Option<&'static str> {
        (!self.parts.is_empty()).then_some(
            "this audit log shows no Service, CRD, workload or Helm release being created; \
             it must cover the bootstrap, with a policy that logs writes at level Metadata or above",
        )
    }

    fn finish(self: Box<Self>) -> Result<Vec<Part>> {
        Ok(self.parts)
    }
}
