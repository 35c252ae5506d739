//! Follows one writer through its starts.

use std::mem;

use rustc_hash::FxHashSet;

use super::complaints::Complaints;
use super::message::Message;
use crate::base::{Micros, Text, shortened};
use crate::model::{Health, Kind, Place, Sight, Sighting, Source};
use crate::read::complaint::MESSAGE_CHARS;
use crate::read::log::{Form, Moment, Record, Severity};
use crate::read::{Certainty, Process, Result, Start, Track};

/// A starting server announces every existing API group within this time of serving.
const REPLAY: Micros = Micros::seconds(2);
/// The first lines of a start lie this close together.
const STARTING: Micros = Micros::MINUTE;
/// The first minor versions that log each kind at the default verbosity.
const LOGGED_SINCE: [(Kind, u32); 2] = [(Kind::Service, 23), (Kind::ApiGroup, 27)];
const RAW_NAMES: usize = 10_000;

#[derive(Clone)]
pub struct Server {
    earlier: Vec<Track>,
    track: Track,
    progress: ProcessState,
    /// A version line, which was a start if the admission plugins follow.
    announced: Option<(Start, Text)>,
}

#[derive(Clone, Default)]
struct ProcessState {
    start: Option<Start>,
    serving: Option<Micros>,
    /// Most messages are repeats, which this turns away without allocating.
    seen: FxHashSet<Box<[u8]>>,
    complaints: Complaints,
    /// Set while the latest record is a torn one, which is harmless at the very end.
    torn: Option<Place>,
}

fn blank(origin: Text, now: Moment) -> Track {
    let mut track = Track::new(Source::KubeApiserver, now);
    track.coverage.sights.insert(Sight::Deleted);
    (track.origin, track.certainty) = (origin, Certainty::None);
    track
}

impl Server {
    pub fn new(origin: &[u8], now: Moment) -> Self {
        let track = blank(Text::from_bytes(origin.trim_ascii()), now);
        Self { earlier: Vec::new(), track, progress: ProcessState::default(), announced: None }
    }

    pub fn is_certain(&self) -> bool {
        self.track.certainty == Certainty::Certain
    }

    #[inline]
    pub fn read(&mut self, record: &Record<'_>, now: Moment) -> Result<()> {
        if let Some(place) = self.progress.torn.take() {
            self.track.note_unreadable(place);
        }
        match Message::of(record.text) {
            Some(Message::Milestone(_, name)) if self.progress.seen.contains(name) => {}
            Some(message) => self.advance(message, record, now)?,
            // A verbose server lists its flags before it starts: they are not the last one's.
            None if record.text.starts_with(b"FLAG: ") && self.progress.start.is_some() => {
                return Ok(());
            }
            None => self.progress.complaints.note(record, now.at),
        }
        self.track.tick(now, record.position);
        // The stacks that follow a fatal record have no header, so any record means that it lives.
        match record.form {
            Form::Kubernetes { severity: Severity::Fatal, .. } => self.die(record),
            _ if self.track.death.is_some() => self.track.death = None,
            _ => {}
        }
        Ok(())
    }

    /// Takes a fatal record, or the first line of a panic, which Go prints without a time.
    #[cold]
    pub fn die(&mut self, record: &Record<'_>) {
        let at = self.track.window().to;
        let said = String::from_utf8_lossy(record.text);
        let message =
            Some(shortened(said.lines().next().unwrap_or_default(), MESSAGE_CHARS).into());
        let death = Sighting::new(at, Kind::ControlPlane, "kube-apiserver".into(), record.place());
        self.track.death = Some(Sighting { health: Health::failed(message), ..death });
    }

    fn advance(&mut self, message: Message<'_>, record: &Record<'_>, now: Moment) -> Result<()> {
        let start = |address| Start { at: now.at, place: record.place(), address };
        match message {
            Message::Starting { address } => {
                self.begin(start(Some(Text::from_bytes(address))), now)?;
                self.track.certainty = Certainty::Certain;
            }
            Message::Version(version) => {
                let Form::Kubernetes { caller, .. } = record.form else { return Ok(()) };
                if version.starts_with(b"v")
                    && (caller.is_empty() || caller.starts_with(b"server.go"))
                {
                    self.version(start(None), Text::from_bytes(version));
                }
            }
            Message::AdmissionLoaded => {
                if let Some((start, version)) = self.announced.take()
                    && (now.at - start.at).abs() < STARTING
                {
                    self.begin(start, now)?;
                    self.track.version = Some(version);
                }
            }
            Message::Reconciler => self.track.certainty = Certainty::Certain,
            // In k3s and microk8s, the other programs of the process serve later.
            Message::Serving
                if self.progress.start.is_none() || self.progress.serving.is_some() => {}
            Message::Serving => {
                self.progress.serving = Some(now.at);
                let (name, place) = ("serving".into(), record.place());
                self.sight(Sighting::new(now.at, Kind::ControlPlane, name, place))?;
            }
            Message::NewCluster => {
                if self.track.founded.is_some_and(|founded| founded != now.at) {
                    self.close(now)?;
                }
                (self.track.founded, self.track.certainty) = (Some(now.at), Certainty::Certain);
            }
            Message::Milestone(kind, name) => self.milestone(kind, name, record, now.at)?,
            Message::BracedFirstUse { group, resource } => {
                let dot: &[u8] = if group.is_empty() { b"" } else { b"." };
                self.milestone(Kind::FirstUse, &[resource, dot, group].concat(), record, now.at)?;
            }
            Message::Torn => self.progress.torn = Some(record.place()),
        }
        Ok(())
    }

    fn version(&mut self, line: Start, version: Text) {
        let is_starting = self.progress.start.is_some() && self.progress.serving.is_none();
        if is_starting && self.track.version.is_none() {
            self.track.version = Some(version);
        } else {
            self.announced = Some((line, version));
        }
    }

    fn milestone(
        &mut self,
        kind: Kind,
        name: &[u8],
        record: &Record<'_>,
        at: Micros,
    ) -> Result<()> {
        if self.progress.seen.len() < RAW_NAMES {
            self.progress.seen.insert(name.into());
        }
        let mut sighting = Sighting::new(at, kind, Text::from_bytes(name), record.place());
        if kind == Kind::ApiGroup && self.progress.start.is_some() {
            match self.progress.serving {
                // Built in, even if a later Kubernetes has added it.
                None if name.ends_with(b".k8s.io") => sighting.owner = Some("kubernetes".into()),
                serving => {
                    let is_replay = serving.is_some_and(|serving| at - serving < REPLAY);
                    sighting.replayed = is_replay && self.track.founded.is_none();
                }
            }
        }
        let certainty = if kind == Kind::Service { Certainty::Certain } else { Certainty::Likely };
        self.track.certainty = self.track.certainty.max(certainty);
        self.sight(sighting)
    }

    fn sight(&mut self, sighting: Sighting) -> Result<()> {
        if self.track.sight(sighting)? {
            self.progress.complaints.next_gap();
        }
        Ok(())
    }

    fn begin(&mut self, start: Start, now: Moment) -> Result<()> {
        // Another server's log, appended to the file, steps back in time without a clock's fault.
        self.track.jump.take_if(|jump| (jump.at - start.at).abs() < STARTING);
        if !self.track.sightings.is_empty() {
            self.close(Moment { at: start.at, ..now })?;
        }
        self.announced = None;
        let (name, place) = ("started".into(), start.place.clone());
        self.sight(Sighting::new(start.at, Kind::ControlPlane, name, place))?;
        self.progress.start = Some(start);
        Ok(())
    }

    fn close(&mut self, next: Moment) -> Result<()> {
        let fresh = blank(self.track.origin.clone(), next);
        let mut track = mem::replace(&mut self.track, fresh);
        let progress = mem::take(&mut self.progress);
        add_kinds(&mut track, progress.serving.is_some());
        track.evidence = progress.complaints.into_evidence();
        track.processes = vec![Process { window: track.window(), start: progress.start }];
        match self.earlier.last_mut() {
            Some(earlier) if track.founded.is_none() => earlier.absorb(track)?,
            _ => self.earlier.push(track),
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Track>> {
        self.close(Moment::utc(Micros::ZERO))?;
        Ok(self.earlier)
    }
}

/// Adds the kinds that this server would have logged, had there been any.
fn add_kinds(track: &mut Track, has_served: bool) {
    let minor = track.version.as_ref().and_then(|version| version.split('.').nth(1)?.parse().ok());
    let has_groups = track.coverage.kinds.contains(&Kind::ApiGroup);
    for (kind, since) in LOGGED_SINCE {
        // The built-in groups come before serving; without them, the feature is switched off.
        let is_off = kind == Kind::ApiGroup && has_served && !has_groups;
        if minor.map_or(has_groups, |minor: u32| minor >= since) && !is_off {
            track.coverage.kinds.insert(kind);
        }
    }
    track.coverage.kinds.extend([Kind::ControlPlane, Kind::FirstUse]);
}
