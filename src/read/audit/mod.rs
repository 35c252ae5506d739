//! Kubernetes audit logs: what was really created.
//!
//! Exports come in any order, so the few events that matter are gathered, and then read by time.

mod event;
mod helm;

use std::sync::LazyLock;

use memchr::memmem::Finder;

use self::event::Act;
use self::helm::Releases;
use super::{Advice, Result, TooManyMilestones, Track};
use crate::base::{Interval, Micros, limits};
use crate::model::{Kind, Place, Sight, Sighting, Source};
use crate::read::document::entry::AuditEvent;
use crate::read::log::{Moment, Record};

const KINDS: [Kind; 4] = [Kind::Service, Kind::ApiGroup, Kind::Workload, Kind::HelmRelease];
/// Events that lie closer together than this are surely of one run.
const SAME_STRETCH: Micros = Micros::seconds(5);
const STRETCHES: usize = 100_000;

static AUDIT_ID: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\"auditID\""));

#[derive(Clone, Default)]
pub struct Audit {
    first: Option<Moment>,
    acts: Vec<(Micros, Place, Act)>,
    /// When there were events of any sort.
    stretches: Vec<Interval>,
    unreadable: Vec<Place>,
    /// Set while the latest event is unreadable, which is harmless at the very end.
    torn: Option<Place>,
}

impl Audit {
    /// Returns whether the record is an audit event.
    #[inline]
    pub fn read(&mut self, record: &Record<'_>) -> Result<bool> {
        let text = record.text;
        if !text.starts_with(b"{") || AUDIT_ID.find(text).is_none() {
            return Ok(false);
        }
        self.unreadable.extend(if self.first.is_some() { self.torn.take() } else { None });
        let event = event::may_matter(text).then(|| AuditEvent::parse(text)).transpose();
        let (Some(now), Ok(event)) = (record.time, event) else {
            self.torn = Some(record.place());
            return Ok(true);
        };
        self.first.get_or_insert(now);
        self.acts
            .extend(event.and_then(|event| event.act()).map(|act| (now.at, record.place(), act)));
        let is_full = self.stretches.len() >= STRETCHES;
        match self.stretches.last_mut() {
            Some(last) if is_full || last.overlap(Interval::at(now.at)) > -SAME_STRETCH => {
                last.include(now.at)
            }
            _ => self.stretches.push(Interval::at(now.at)),
        }
        if self.acts.len() + self.unreadable.len() > 10 * limits::MILESTONES {
            Err(TooManyMilestones)
        } else {
            Ok(true)
        }
    }

    pub fn advice(&self) -> Option<Advice> {
        self.first.map(|_| Advice::IdleAudit)
    }

    pub fn finish(mut self) -> Result<Vec<Track>> {
        let Some(first) = self.first else { return Ok(Vec::new()) };
        self.acts.sort_by_key(|(at, ..)| *at);
        let earliest = self.stretches.iter().map(|stretch| stretch.from).min().unwrap_or(first.at);
        let mut tracks = vec![blank(Moment { at: earliest, ..first })];
        let mut releases = Releases::default();
        for (at, place, act) in self.acts {
            let mut last = tracks.len() - 1;
            if founds_cluster(&act, at, &tracks[last]) {
                if tracks[last].founded.is_some() || !tracks[last].sightings.is_empty() {
                    tracks.push(blank(Moment { at, ..first }));
                    (releases, last) = (Releases::default(), last + 1);
                }
                tracks[last].founded = Some(at);
            }
            let track = &mut tracks[last];
            track.coverage.window.include(at);
            match act {
                Act::Founds => {}
                Act::Creates(kind, name) => {
                    track.sight(Sighting::new(at, kind, name, place))?;
                }
                Act::Helm(name, touch) => {
                    let release = Sighting::new(at, Kind::HelmRelease, name, place);
                    releases.touched(track, release, touch)?;
                }
            }
        }
        // The first events of a cluster come just before the one that marks it.
        let starts: Vec<_> =
            tracks.iter().map(|track| track.window().from - SAME_STRETCH).collect();
        for at in self.stretches.iter().flat_map(|stretch| [stretch.from, stretch.to]) {
            let index = starts.partition_point(|start| *start <= at).saturating_sub(1);
            tracks[index].coverage.window.include(at);
        }
        for place in self.unreadable {
            tracks[0].note_unreadable(place);
        }
        Ok(tracks)
    }
}

fn blank(now: Moment) -> Track {
    let mut track = Track::new(Source::Audit, now);
    track.coverage.kinds.extend(KINDS);
    track.coverage.sights.extend([Sight::Headless, Sight::Deleted]);
    track
}

fn founds_cluster(act: &Act, at: Micros, current: &Track) -> bool {
    match act {
        // An export may hold one event twice.
        Act::Founds => current.founded != Some(at),
        // A policy may leave out the priority class. Then a cluster's first Service, coming well
        // after other Services, tells of a second cluster.
        Act::Creates(Kind::Service, name) if &**name == crate::model::FIRST_SERVICE => {
            current.first_of(Kind::Service).is_some_and(|first| {
                at - first > Micros::MINUTE
                    && current.founded.is_none_or(|founded| founded == first)
            })
        }
        _ => false,
    }
}
