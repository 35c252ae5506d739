//! Picks the tracks that are a source's out of all that an input holds, and lines up their clocks.

use std::collections::{BTreeMap, HashSet};

use super::{Certainty, Dating, Track};
use crate::base::{Micros, Text, generated};
use crate::model::{Kind, Sighting};
use crate::read::log::Calendar;

/// One file's tracks.
pub struct Log {
    pub name: Text,
    pub calendar: Calendar,
    pub tracks: Vec<Track>,
}

/// A track, and where it was found.
#[derive(Clone)]
pub struct Located {
    pub file: Text,
    /// The same for all files and restarts of one server.
    pub writer: String,
    pub track: Track,
}

/// The parts of each source and tool, the most telling first. A dump's `start` lends its year too.
pub fn by_source(logs: Vec<Log>, start: Option<Micros>) -> Vec<Vec<Located>> {
    let is_ours = |track: &&Track| track.certainty > Certainty::None;
    let tracks = logs.iter().flat_map(|log| &log.tracks).filter(is_ours);
    let dated = tracks
        .filter(|track| track.clock.dating == Dating::Full)
        .map(|track| track.window().from)
        .chain(start)
        .min();
    let ours = logs.iter().filter(|log| log.tracks.iter().any(|track| is_ours(&track)));
    let near = dated.unwrap_or_else(|| Calendar::stand_in(ours.map(|log| &log.calendar)));

    // A file with times of day only goes to the day on which the others begin.
    let begins = |log: &Log| {
        let first = log
            .tracks
            .iter()
            .filter(is_ours)
            .find(|track| track.clock.dating == Dating::Yearless)?;
        log.calendar.has_dates().then(|| first.window().from + log.calendar.shift(near))
    };
    let begin = logs.iter().filter_map(begins).chain(dated).min().unwrap_or(near);

    let mut sources: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Log { name, calendar, tracks } in logs {
        for mut track in tracks {
            if track.clock.dating == Dating::Yearless && calendar.has_dates() {
                track.shift(calendar.shift(near));
            } else if track.clock.dating == Dating::Yearless {
                track.shift(calendar.shift(begin));
                track.clock.dating = Dating::TimeOfDay;
            }
            let writer = format!("{} {}", series(&name), track.origin);
            let source = (track.coverage.source.rank(), track.coverage.tool.clone());
            sources.entry(source).or_default().push(Located { file: name.clone(), writer, track });
        }
    }
    for tracks in sources.values_mut() {
        keep_certain(tracks);
        drop_copies(tracks);
    }
    let has_news = |Located { track, .. }: &Located| {
        let has_errors = track.death.is_some() || !track.evidence.is_empty();
        !track.sightings.is_empty() || (track.coverage.tool.is_some() && has_errors)
    };
    sources.retain(|_, tracks| tracks.iter().any(has_news));
    sources.into_values().collect()
}

/// A file's name without what rotation, compression and restarts add to it.
fn series(path: &str) -> String {
    let (directory, file) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = file.split(".log").next().unwrap_or(file);
    let masked = generated::masked(stem);
    let words = masked.split(['.', '-', '_']).enumerate().filter(|&(index, word)| {
        let is_number = word.bytes().all(|b| b.is_ascii_digit());
        let is_count = is_number && (index == 0 || stem.ends_with(&format!(".{word}")));
        !is_count && !["*", "gz", "zst", "xz", "txt", "current", "previous"].contains(&word)
    });
    format!("{directory}/{}", words.map(|(_, word)| word).collect::<Vec<_>>().join("-"))
}

/// Keeps the writers that are surely the source. Only if there are none will likely ones do.
fn keep_certain(tracks: &mut Vec<Located>) {
    let is_sure = |Located { writer, track, .. }: &Located| {
        track.certainty == Certainty::Certain
            || (track.certainty == Certainty::Likely && writer.contains("kube-apiserver"))
    };
    // An aggregated server, such as metrics-server, announces its one group in the same words.
    let is_likely = |located: &Located| {
        let mut kinds = located.track.sightings.values().map(|sighting| sighting.kind);
        kinds.clone().any(|kind| kind == Kind::FirstUse) || kinds.nth(3).is_some()
    };
    let test: &dyn Fn(&Located) -> bool =
        if tracks.iter().any(is_sure) { &is_sure } else { &is_likely };
    let writers: HashSet<_> =
        tracks.iter().filter(|part| test(part)).map(|part| part.writer.clone()).collect();
    // A rotated file may hold nothing but noise, and stray lines of another form are no such file.
    let telling: HashSet<_> =
        tracks.iter().filter(|part| test(part)).map(|part| part.file.clone()).collect();
    tracks.retain(|part| {
        writers.contains(&part.writer)
            && (part.track.certainty > Certainty::None || !telling.contains(&part.file))
    });
}

/// Bundles hold one log several times: behind a link, beside its compressed twin, in two sections
/// of a dump, or once whole and once step by step.
fn drop_copies(tracks: &mut Vec<Located>) {
    let covers = |whole: &Located, copy: &Located| {
        let has = |(identity, seen): (_, &Sighting)| {
            let starts_too = |other: &Sighting| {
                other.at == seen.at || other.turns.iter().any(|turn| turn.from == seen.at)
            };
            whole.track.sightings.get(identity).is_some_and(starts_too)
        };
        // Without a clock, all logs begin at zero, and two runs may well start each step at the same time.
        let ends_too = |(identity, seen): (_, &Sighting)| {
            let other = whole.track.sightings.get(identity);
            other.is_some_and(|other| (other.end, &other.health) == (seen.end, &seen.health))
        };
        let begins_alike = whole.track.window().from == copy.track.window().from;
        whole.track.window().holds(copy.track.window())
            && (whole.file != copy.file || whole.track.founded == copy.track.founded)
            && (begins_alike || whole.track.coverage.tool.is_some())
            && copy.track.sightings.iter().all(has)
            && (copy.track.clock.dating != Dating::None
                || copy.track.sightings.iter().all(ends_too))
    };
    let mut kept: Vec<Located> = Vec::new();
    for located in tracks.drain(..) {
        if !kept.iter().any(|other| covers(other, &located)) {
            kept.retain(|other| !covers(&located, other));
            kept.push(located);
        }
    }
    *tracks = kept;
}
