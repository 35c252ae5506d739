//! Kubernetes audit logs: what was really created.

mod event;
mod helm;

use std::sync::LazyLock;

use memchr::memmem::Finder;

use self::{event::Event, helm::Releases};
use super::{Part, Reader, Result, Source};
use crate::log::{Form, Moment, Record};
use crate::sighting::{Kind, Place, Sighting};
use crate::time::Micros;

const KINDS: [Kind; 4] = [Kind::Service, Kind::ApiGroup, Kind::Workload, Kind::HelmRelease];

static AUDIT_ID: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\"auditID\""));
/// An event without any of these cannot matter, and is not parsed.
static SIGNS: LazyLock<[Finder<'static>; 3]> =
    LazyLock::new(|| [":201", ": 201", "helm"].map(Finder::new));

#[derive(Default)]
pub struct Audit {
    parts: Vec<Part>,
    releases: Releases,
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
            self.releases = Releases::default();
        }
        self.parts.last_mut().expect("one was just added")
    }

    fn event(&mut self, event: &Event, record: &Record<'_>, now: Moment) -> Result<()> {
        let sighting = |kind, name: &str| Sighting::new(now.at, kind, name.into(), record.place());
        let object = &event.object_ref;
        if let Some((release, revision)) = event.revision() {
            self.part(now, false);
            let part = self.parts.last_mut().expect("there is one now");
            self.releases.written(part, sighting(Kind::HelmRelease, &release), revision, event)?;
        } else if let (Some(release), Some(part)) = (event.looked_up(), self.parts.last()) {
            self.releases.looked_up(part, &release);
        } else if !event.is_creation() {
            return Ok(());
        } else if object.resource == "priorityclasses" && object.name == "system-node-critical" {
            self.part(now, true).founded = Some(now.at);
        } else if let Some((kind, name)) = event.created() {
            // A policy may leave out the priority class. A cluster's first Service tells as well.
            let is_unmarked = (kind, &*name) == (Kind::Service, "default/kubernetes")
                && self.parts.last().is_some_and(|part| {
                    part.first_of(Kind::Service)
                        .is_some_and(|first| now.at - first > Micros::MINUTE)
                        && part
                            .founded
                            .is_none_or(|founded| part.first_of(Kind::Service) == Some(founded))
                });
            let part = self.part(now, is_unmarked);
            part.founded = part.founded.or(is_unmarked.then_some(now.at));
            part.sight(sighting(kind, &name))?;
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
