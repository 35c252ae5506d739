//! What one writer's records in one file say about one run.

use chrono::{DateTime, Datelike};

use super::Result;
use crate::base::stamp::{Date, MonthDay};
use crate::base::{Interval, Micros, Stamp, Text, limits};
use crate::model::{Coverage, Evidence, Identity, Kind, Place, Sight, Sighting, Source};
use crate::read::log::{Moment, Position};
use crate::read::{Sightings, merge_into};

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
pub enum Certainty {
    /// Any Kubernetes program could have written them.
    None,
    /// Other API servers, such as OpenShift's own, write the same.
    Likely,
    Certain,
}

/// How much of the date a log's stamps give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dating {
    /// It has no stamps. Its times are counted from the durations that it states.
    None,
    TimeOfDay,
    Yearless,
    Full,
}

/// What a track's instants mean. The greater tells more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clock {
    pub dating: Dating,
    /// Minutes ahead of UTC.
    pub zone: Option<i16>,
}

impl Clock {
    pub const NONE: Self = Self { dating: Dating::None, zone: None };

    pub fn has_year(self) -> bool {
        self.dating == Dating::Full
    }

    /// An instant as the log would have written it.
    pub fn stamp(self, at: Micros) -> Option<Stamp> {
        let zone = self.zone.map(|minutes| Micros::seconds(i64::from(minutes) * 60));
        let local = at + zone.unwrap_or_default();
        let day = DateTime::from_timestamp_micros(local.0)?.date_naive();
        let date = match self.dating {
            Dating::None => return None,
            Dating::TimeOfDay => Date::Unknown,
            Dating::Yearless => Date::Yearless(MonthDay::new(day.month(), day.day())?),
            // No stamp before 1970 is read, so a saved timeline would lose it.
            Dating::Full if local < Micros::ZERO => return None,
            Dating::Full => Date::Full(day),
        };
        Some(Stamp { date, time: Micros(local.0.rem_euclid(Micros::DAY.0)), zone })
    }
}

/// One process of a server, or as much of it as the file holds.
#[derive(Clone, Debug)]
pub struct Process {
    pub window: Interval,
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
pub struct Track {
    pub coverage: Coverage,
    pub certainty: Certainty,
    pub origin: Text,
    pub clock: Clock,
    /// When it showed that it began a new run. Rotated files and joining servers do not.
    pub founded: Option<Micros>,
    pub processes: Vec<Process>,
    pub version: Option<Text>,
    pub sightings: Sightings,
    pub evidence: Vec<Evidence>,
    pub jump: Option<Jump>,
    /// Records that began like a milestone and broke off, and the place of the first.
    pub unreadable: Option<(usize, Place)>,
    /// The fatal record, or the error of no known step, that it ends with.
    pub death: Option<Sighting>,
    /// The steps whose failure is only an error that the tool printed, which a script may have expected.
    pub printed_errors: Vec<Identity>,
    /// Whether it shows how its run ended, as a CI job's log does.
    pub knows_result: bool,
    /// When a line last showed that something succeeded.
    pub last_success: Option<Micros>,
    latest: Micros,
}

impl Track {
    pub fn new(source: Source, first: Moment) -> Self {
        let dating = if first.has_year { Dating::Full } else { Dating::Yearless };
        Self {
            coverage: Coverage::new(source, Interval::at(first.at)),
            certainty: Certainty::Certain,
            origin: Text::default(),
            clock: Clock { dating, zone: first.zone },
            founded: None,
            processes: Vec::new(),
            version: None,
            sightings: Sightings::new(),
            evidence: Vec::new(),
            jump: None,
            unreadable: None,
            death: None,
            printed_errors: Vec::new(),
            knows_result: false,
            last_success: None,
            latest: first.at,
        }
    }

    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }

    pub fn window(&self) -> Interval {
        self.coverage.window
    }

    /// Notes the time of a record.
    #[inline]
    pub fn tick(&mut self, now: Moment, position: Position) {
        let step = now.at - self.latest;
        let is_jump = step < -STEP_BACK || (may_be_summer_time(step) && now.zone.is_none());
        if is_jump && self.jump.is_none() {
            self.jump = Some(Jump { by: step, at: now.at, place: position.place() });
        }
        self.latest = now.at;
        self.coverage.window.include(now.at);
    }

    /// Adds a sighting, and returns whether its milestone is new.
    pub fn sight(&mut self, sighting: Sighting) -> Result<bool> {
        self.coverage.kinds.insert(sighting.kind);
        if sighting.at.0 % Micros::SECOND.0 != 0 {
            self.coverage.resolution = Micros::ZERO;
        }
        let is_new = merge_into(&mut self.sightings, sighting, Micros::ZERO);
        if self.sightings.len() > limits::MILESTONES { Err(TooManyMilestones) } else { Ok(is_new) }
    }

    pub fn note_unreadable(&mut self, place: Place) {
        self.unreadable.get_or_insert((0, place)).0 += 1;
    }

    pub fn first_of(&self, kind: Kind) -> Option<Micros> {
        self.sightings.values().filter(|s| s.kind == kind).map(|s| s.at).min()
    }

    /// Adds a part of the same run that began later.
    pub fn absorb(&mut self, other: Self) -> Result<()> {
        let (ours, theirs) = (self.window(), other.window());
        let silence = theirs.from - ours.to;
        if may_be_summer_time(silence)
            && other.clock.zone.is_none()
            && let Some((_, first)) = other.sightings.first()
        {
            let place = first.place.clone();
            self.jump.get_or_insert(Jump { by: silence, at: theirs.from, place });
        }
        // A server that is started again, or outlived by another, has not ended the run.
        if theirs.to >= ours.to {
            self.death = other.death;
        }
        self.certainty = self.certainty.max(other.certainty);
        self.coverage.window = ours.hull(theirs);
        self.coverage.kinds.extend(other.coverage.kinds);
        self.coverage
            .sights
            .retain(|sight| *sight != Sight::End || other.coverage.sights.contains(sight));
        self.coverage.hosts = self.coverage.hosts.max(other.coverage.hosts);
        self.founded = self.founded.or(other.founded);
        self.processes.extend(other.processes);
        self.version = self.version.take().or(other.version);
        let room = limits::EVIDENCE.saturating_sub(self.evidence.len());
        self.evidence.extend(other.evidence.into_iter().take(room));
        self.jump = self.jump.take().or(other.jump);
        if let Some((count, place)) = other.unreadable {
            self.unreadable.get_or_insert((0, place)).0 += count;
        }
        other.sightings.into_values().try_for_each(|sighting| self.sight(sighting).map(drop))
    }

    pub fn shift(&mut self, by: Micros) {
        self.coverage.window = self.window().shifted(by);
        for silence in &mut self.coverage.breaks {
            *silence = silence.shifted(by);
        }
        self.founded = self.founded.map(|at| at + by);
        if let Some(jump) = &mut self.jump {
            jump.at += by;
        }
        for sighting in self.sightings.values_mut().chain(&mut self.death) {
            sighting.shift(by);
        }
        for process in &mut self.processes {
            process.window = process.window.shifted(by);
            if let Some(start) = &mut process.start {
                start.at += by;
            }
        }
        for evidence in &mut self.evidence {
            evidence.shift(by);
        }
    }

    pub fn set_file(&mut self, file: &Text) {
        let starts = self.processes.iter_mut().filter_map(|process| process.start.as_mut());
        let places = (self
            .sightings
            .values_mut()
            .chain(&mut self.death)
            .map(|sighting| &mut sighting.place))
        .chain(self.evidence.iter_mut().map(|evidence| &mut evidence.place))
        .chain(starts.map(|start| &mut start.place))
        .chain(self.jump.iter_mut().map(|jump| &mut jump.place))
        .chain(self.unreadable.iter_mut().map(|(_, place)| place));
        for place in places {
            place.file = Some(file.clone());
        }
    }
}
