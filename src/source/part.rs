//! What one writer's records in one file say about one run.

use std::collections::BTreeSet;
use std::mem;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::{Result, Source};
use crate::limits;
use crate::log::{Moment, Record};
use crate::sighting::{Evidence, Identity, Kind, Place, Sighting};
use crate::text::Text;
use crate::time::{Interval, Micros};

/// Records from several threads reach a log out of order, but never by this much.
const STEP_BACK: Micros = Micros::MINUTE;

/// A silence of just over an hour is how the start of summer time looks.
#[inline]
fn may_be_summer_time(silence: Micros) -> bool {
    (Micros::HOUR..Micros::seconds(7200)).contains(&silence)
}

#[derive(Debug, thiserror::Error)]
#[error(
    "more milestones than the limit of {} in one run; cut the log down to the bootstrap",
    limits::MILESTONES
)]
pub struct TooManyMilestones;

/// How sure a reader is that the records are its source's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// Any Kubernetes program could have written them.
    None,
    /// Other API servers, such as OpenShift's own, write the same.
    Likely,
    Certain,
}

/// One process, or as much of it as the file holds.
#[derive(Clone, Debug)]
pub struct Life {
    pub span: Interval,
    pub start: Option<Start>,
}

#[derive(Clone, Debug)]
pub struct Start {
    pub at: Micros,
    pub place: Place,
    pub address: Option<Text>,
}

/// A step of the clock between two records.
#[derive(Clone, Debug)]
pub struct Jump {
    pub by: Micros,
    pub at: Micros,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub source: Source,
    pub trust: Trust,
    pub origin: Text,
    pub has_year: bool,
    pub span: Interval,
    /// When it showed that it began a new run. Rotated files and joining servers do not.
    pub founded: Option<Micros>,
    pub lives: Vec<Life>,
    pub version: Option<Text>,
    pub kinds: BTreeSet<Kind>,
    pub sightings: IndexMap<Identity, Sighting>,
    pub evidence: Vec<Evidence>,
    pub jump: Option<Jump>,
    /// Records that began like a milestone and broke off, and the place of the first.
    pub unreadable: Option<(usize, Place)>,
    /// The source marks the end of a run, and this one has no such mark.
    pub unfinished: bool,
    has_zone: bool,
    latest: Micros,
}

impl Part {
    pub fn new(source: Source, first: Moment) -> Self {
        Self {
            source,
            trust: Trust::Certain,
            origin: Text::default(),
            has_year: first.has_year,
            span: Interval::at(first.at),
            founded: None,
            lives: Vec::new(),
            version: None,
            kinds: BTreeSet::new(),
            sightings: IndexMap::new(),
            evidence: Vec::new(),
            jump: None,
            unreadable: None,
            unfinished: false,
            has_zone: first.has_zone,
            latest: first.at,
        }
    }

    /// Notes the time of a record.
    #[inline]
    pub fn tick(&mut self, now: Moment, record: &Record<'_>) {
        let step = now.at - self.latest;
        if (step < -STEP_BACK || (may_be_summer_time(step) && !now.has_zone)) && self.jump.is_none()
        {
            self.jump = Some(Jump { by: step, at: now.at, place: record.place() });
        }
        self.latest = now.at;
        self.span.include(now.at);
    }

    /// Keeps the earliest sighting of each milestone. Returns whether this one is new.
    pub fn sight(&mut self, sighting: Sighting) -> Result<bool> {
        let is_full = self.sightings.len() >= limits::MILESTONES;
        self.kinds.insert(sighting.kind);
        match self.sightings.entry(sighting.identity()) {
            Entry::Occupied(mut known) => {
                let known = known.get_mut();
                let later =
                    if sighting.at < known.at { mem::replace(known, sighting) } else { sighting };
                // A release may begin in one file or on one server, and end in another.
                known.end = known.end.or(later.end.filter(|_| later.replayed));
                Ok(false)
            }
            Entry::Vacant(_) if is_full => Err(TooManyMilestones),
            Entry::Vacant(new) => {
                new.insert(sighting);
                Ok(true)
            }
        }
    }

    pub fn note_unreadable(&mut self, place: Place) {
        self.unreadable.get_or_insert((0, place)).0 += 1;
    }

    pub fn first_of(&self, kind: Kind) -> Option<Micros> {
        self.sightings.values().filter(|s| s.kind == kind).map(|s| s.at).min()
    }

    /// Adds another part of the same run.
    pub fn absorb(&mut self, other: Self) -> Result<()> {
        let silence = other.span.from - self.span.to;
        if may_be_summer_time(silence)
            && !other.has_zone
            && let Some((_, first)) = other.sightings.first()
        {
            self.jump.get_or_insert(Jump {
                by: silence,
                at: other.span.from,
                place: first.place.clone(),
            });
        }
        self.trust = self.trust.max(other.trust);
        self.span.include(other.span.from);
        self.span.include(other.span.to);
        self.founded = self.founded.or(other.founded);
        self.lives.extend(other.lives);
        self.version = self.version.take().or(other.version);
        self.kinds.extend(other.kinds);
        let room = limits::EVIDENCE.saturating_sub(self.evidence.len());
        self.evidence.extend(other.evidence.into_iter().take(room));
        self.jump = self.jump.take().or(other.jump);
        if let Some((count, place)) = other.unreadable {
            self.unreadable.get_or_insert((0, place)).0 += count;
        }
        other.sightings.into_values().try_for_each(|sighting| self.sight(sighting).map(drop))
    }

    pub fn shift(&mut self, by: Micros) {
        let moved = |span: Interval| Interval { from: span.from + by, to: span.to + by };
        self.span = moved(self.span);
        self.founded = self.founded.map(|at| at + by);
        self.jump.iter_mut().for_each(|jump| jump.at += by);
        self.sightings.values_mut().for_each(|sighting| sighting.shift(by));
        for life in &mut self.lives {
            life.span = moved(life.span);
            life.start.iter_mut().for_each(|start| start.at += by);
        }
        for evidence in &mut self.evidence {
            (evidence.at, evidence.until) = (evidence.at + by, evidence.until + by);
        }
    }

    pub fn set_file(&mut self, file: &Text) {
        let starts = self.lives.iter_mut().filter_map(|life| life.start.as_mut());
        (self.sightings.values_mut().map(|sighting| &mut sighting.place))
            .chain(self.evidence.iter_mut().map(|evidence| &mut evidence.place))
            .chain(starts.map(|start| &mut start.place))
            .chain(self.jump.iter_mut().map(|jump| &mut jump.place))
            .chain(self.unreadable.iter_mut().map(|(_, place)| place))
            .for_each(|place| place.file = Some(file.clone()));
    }
}
