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
    earlier: Vec<Part>,
    current: Option<Part>,
    releases: Releases,
    /// Set while the latest event is unreadable, which is harmless at the very end.
    torn: Option<Place>,
}

fn blank(now: Moment) -> Part {
    let mut part = Part::new(Source::Audit, now);
    part.kinds.extend(KINDS);
    part
}

impl Audit {
    /// Closes the current run, unless it is empty or this is the same event once more.
    fn found_cluster(&mut self, now: Moment) {
        let is_other = |part: &mut Part| match part.founded {
            Some(founded) => founded != now.at,
            None => !part.sightings.is_empty(),
        };
        if let Some(part) = self.current.take_if(is_other) {
            self.earlier.push(part);
            self.releases = Releases::default();
        }
        self.current.get_or_insert_with(|| blank(now)).founded = Some(now.at);
    }

    /// A policy may leave out the priority class. Then a cluster's first Service, coming well
    /// after other Services, tells of a second cluster.
    fn is_unmarked_cluster(&self, kind: Kind, name: &str, now: Moment) -> bool {
        (kind, name) == (Kind::Service, "default/kubernetes")
            && self.current.as_ref().is_some_and(|part| {
                part.first_of(Kind::Service).is_some_and(|first| {
                    now.at - first > Micros::MINUTE && part.founded.is_none_or(|at| at == first)
                })
            })
    }

    fn event(&mut self, event: &Event, record: &Record<'_>, now: Moment) -> Result<()> {
        let sighting = |kind, name: &str| Sighting::new(now.at, kind, name.into(), record.place());
        let object = &event.object_ref;
        if let Some((release, revision)) = event.revision() {
            let part = self.current.get_or_insert_with(|| blank(now));
            self.releases.written(part, sighting(Kind::HelmRelease, &release), revision, event)?;
        } else if let (Some(release), Some(part)) = (event.looked_up(), &self.current) {
            self.releases.looked_up(part, &release);
        } else if !event.is_creation() {
            return Ok(());
        } else if object.resource == "priorityclasses" && object.name == "system-node-critical" {
            self.found_cluster(now);
        } else if let Some((kind, name)) = event.created() {
            if self.is_unmarked_cluster(kind, &name, now) {
                self.found_cluster(now);
            }
            self.current.get_or_insert_with(|| blank(now)).sight(sighting(kind, &name))?;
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
        if let (Some(place), Some(part)) = (self.torn.take(), &mut self.current) {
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
        self.current.get_or_insert_with(|| blank(now)).span.include(now.at);
        Ok(())
    }

    fn runs(&self) -> usize {
        self.earlier.len() + usize::from(self.current.is_some())
    }

    fn advice(&self) -> Option<&'static str> {
        self.current.is_some().then_some(
            "this audit log shows no Service, CRD, workload or Helm release being created; \
             it must cover the bootstrap, with a policy that logs writes at level Metadata or above",
        )
    }

    fn finish(self: Box<Self>) -> Result<Vec<Part>> {
        Ok(self.earlier.into_iter().chain(self.current).collect())
    }
}
