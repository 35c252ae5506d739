//! Picks the parts that are a source's out of all that an input holds, and lines up their clocks.

use std::collections::{BTreeMap, HashSet};

use super::scan::Log;
use crate::generated;
use crate::log::Calendar;
use crate::sighting::{Kind, Sighting};
use crate::source::{Part, Source, Trust};
use crate::text::Text;

/// A part, and where it was found.
#[derive(Clone)]
pub struct Located {
    pub file: Text,
    /// The same for all files and restarts of one server.
    pub writer: String,
    pub part: Part,
}

pub fn by_source(logs: Vec<Log>) -> BTreeMap<Source, Vec<Located>> {
    let parts = logs.iter().flat_map(|log| &log.parts);
    let dated = parts
        .filter(|part| part.has_year && part.trust > Trust::None)
        .map(|part| part.span.from)
        .min();
    let ours = logs.iter().filter(|log| log.parts.iter().any(|part| part.trust > Trust::None));
    let near = dated.unwrap_or_else(|| Calendar::stand_in(ours.map(|log| &log.calendar)));

    // A file with times of day only goes to the day on which the others begin.
    let begins = |log: &Log| {
        let first = log.parts.iter().find(|part| part.trust > Trust::None && !part.has_year)?;
        log.calendar.has_dates().then(|| first.span.from + log.calendar.shift(near))
    };
    let begin = logs.iter().filter_map(begins).chain(dated).min().unwrap_or(near);

    let mut sources: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Log { name, calendar, parts } in logs {
        for mut part in parts {
            if !part.has_year {
                part.shift(calendar.shift(if calendar.has_dates() { near } else { begin }));
            }
            let writer = format!("{} {}", series(&name), part.origin);
            sources.entry(part.source).or_default().push(Located {
                file: name.clone(),
                writer,
                part,
            });
        }
    }
    sources.values_mut().for_each(keep_trusted);
    sources.values_mut().for_each(drop_copies);
    sources.retain(|_, parts| parts.iter().any(|located| !located.part.sightings.is_empty()));
    sources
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
fn keep_trusted(parts: &mut Vec<Located>) {
    let is_sure = |Located { writer, part, .. }: &Located| {
        part.trust == Trust::Certain
            || (part.trust == Trust::Likely && writer.contains("kube-apiserver"))
    };
    // An aggregated server, such as metrics-server, announces its one group in the same words.
    let is_likely = |located: &Located| {
        let mut kinds = located.part.sightings.values().map(|sighting| sighting.kind);
        kinds.clone().any(|kind| kind == Kind::FirstUse) || kinds.nth(3).is_some()
    };
    let test: &dyn Fn(&Located) -> bool =
        if parts.iter().any(is_sure) { &is_sure } else { &is_likely };
    let writers: HashSet<_> = parts.iter().filter(|p| test(p)).map(|p| p.writer.clone()).collect();
    // A rotated file may hold nothing but noise, and stray lines of another form are no such file.
    let telling: HashSet<_> = parts.iter().filter(|p| test(p)).map(|p| p.file.clone()).collect();
    parts.retain(|p| {
        writers.contains(&p.writer) && (p.part.trust > Trust::None || !telling.contains(&p.file))
    });
}

/// Bundles hold one log several times: behind a link, beside its compressed twin, taken twice.
fn drop_copies(parts: &mut Vec<Located>) {
    let covers = |whole: &Part, copy: &Part| {
        let has = |(identity, own): (_, &Sighting)| {
            whole.sightings.get(identity).is_some_and(|other| other.at == own.at)
        };
        whole.span.from == copy.span.from
            && whole.span.to >= copy.span.to
            && copy.sightings.iter().all(has)
    };
    let mut kept: Vec<Located> = Vec::new();
    for located in parts.drain(..) {
        let is_elsewhere = |other: &Located| other.file != located.file;
        if !kept.iter().any(|other| covers(&other.part, &located.part) && is_elsewhere(other)) {
            kept.retain(|other| !(covers(&located.part, &other.part) && is_elsewhere(other)));
            kept.push(located);
        }
    }
    *parts = kept;
}
