//! Joins the parts of one source into runs: rotated files, restarts, and the servers of a
//! control plane.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::select::Located;
use super::{Process, Result, Start, Track};
use crate::base::{Interval, Micros, Text, counted, limits};
use crate::model::{Code, Complaint, Evidence, Kind, Warning};

/// A server may start, and fail, for this long before one of them founds the cluster.
const FALSE_START: Micros = Micros::seconds(600);
/// The first lines of a start can be taken for the last of the process before it.
const HANDOVER: Micros = Micros::seconds(5);
/// An orchestrator starts its next playbook sooner than this.
const NEXT_WAVE: Micros = Micros::seconds(300);

/// One source's whole account of one run.
#[derive(Clone, Debug)]
pub struct Account {
    pub track: Track,
    /// The members of a directory or an archive that it was read from.
    pub files: IndexSet<Text>,
    pub warnings: Vec<Warning>,
}

impl Account {
    pub fn is_in_cluster(&self) -> bool {
        is_in_cluster(&self.track)
    }

    /// Adds an account that began later.
    fn absorb(&mut self, other: Self) -> Result<()> {
        self.files.extend(other.files);
        self.warnings.extend(other.warnings);
        self.track.absorb(other.track)
    }
}

fn is_in_cluster(track: &Track) -> bool {
    track.coverage.kinds.iter().any(|kind| kind.is_in_cluster())
}

/// The runs that the parts of one source make, oldest first.
pub fn accounts(tracks: Vec<Located>) -> Result<Vec<Account>> {
    group(tracks).into_iter().map(merge).collect()
}

/// Several runs of one deployment as one. Only a run with the same tag is a retry that can make up for a failure.
pub fn joined(runs: &[&Account]) -> Result<Account> {
    let mut whole = runs[0].clone();
    runs[1..].iter().try_for_each(|&run| whole.absorb(run.clone()))?;
    for (index, Account { track, .. }) in runs.iter().enumerate() {
        for (identity, step) in track.sightings.iter().filter(|(_, step)| step.health.has_failed())
        {
            let is_retry = |later: &&Account| {
                later.track.origin == track.origin && later.track.sightings.contains_key(identity)
            };
            if !runs[index + 1..].iter().any(is_retry) {
                whole.track.sightings[identity].health = step.health.clone();
            }
        }
    }
    Ok(whole)
}

/// The indices of the runs in each deployment. Playbooks and tools that follow each other closely
/// and do different things are one deployment; a cluster is always one of its own.
pub fn deployments(runs: &[Account]) -> Vec<Vec<usize>> {
    let mut found: Vec<Vec<usize>> = Vec::new();
    let (mut window, mut seen, mut failed) = (Interval::default(), HashSet::new(), HashSet::new());
    for (index, Account { track, .. }) in runs.iter().enumerate() {
        let all = track.sightings.iter().filter(|(_, step)| step.kind != Kind::Task);
        let steps = || all.clone().map(|(identity, _)| (&track.origin, identity));
        // Two jobs may have a step of one name. The second must not make up for a failure in the first.
        let repeats = steps().filter(|step| seen.contains(step)).count() * 2 >= steps().count()
            || steps().any(|(_, identity)| failed.contains(identity));
        let is_near = track.window().overlap(window) > -NEXT_WAVE;
        match found.last_mut() {
            Some(deployment) if is_near && !repeats && !is_in_cluster(track) => {
                deployment.push(index);
                window = window.hull(track.window());
            }
            _ => {
                found.push(vec![index]);
                (window, seen, failed) = (track.window(), HashSet::new(), HashSet::new());
            }
        }
        seen.extend(steps());
        let failures = all.filter(|(_, step)| step.kind == Kind::Step && step.health.has_failed());
        failed.extend(failures.map(|(identity, _)| identity));
    }
    found
}

/// The parts of each run, the founder first.
fn group(tracks: Vec<Located>) -> Vec<Vec<Located>> {
    let is_one_file = tracks.windows(2).all(|pair| pair[0].file == pair[1].file);
    let (founders, mut others): (Vec<_>, Vec<_>) =
        tracks.into_iter().partition(|part| part.track.founded.is_some());
    let mut runs: Vec<Vec<Located>> = Vec::new();
    for founder in founders {
        // Every server's audit log may show the one founding.
        let is_same = |run: &&mut Vec<Located>| run[0].track.founded == founder.track.founded;
        match runs.iter_mut().find(is_same) {
            Some(run) if is_in_cluster(&founder.track) && run[0].writer != founder.writer => {
                run.push(founder)
            }
            _ => runs.push(vec![founder]),
        }
    }
    if !is_one_file {
        runs.sort_by_key(|run| run[0].track.founded);
    }
    others.sort_by_key(|located| located.track.window().from);
    let mut earlier = Vec::new();
    for located in others {
        let from = located.track.window().from;
        let nearness = |run: &&mut Vec<Located>| {
            let shared =
                run[0].writer.bytes().zip(located.writer.bytes()).take_while(|(a, b)| a == b);
            (shared.count(), -(from - run[0].track.window().from).abs())
        };
        let is_underway = |run: &Vec<Located>| run[0].track.window().from <= from + Micros::MINUTE;
        let any_underway = runs.iter().any(is_underway);
        let candidates = runs.iter_mut().filter(|run| match any_underway {
            true => is_underway(run),
            false => may_precede(&located.track, &run[0].track),
        });
        candidates.max_by_key(nearness).unwrap_or(&mut earlier).push(located);
    }
    if earlier.iter().any(|located| !located.track.sightings.is_empty()) {
        runs.insert(0, earlier);
    }
    runs
}

/// Whether a track from before a cluster's founding can still be that cluster's.
fn may_precede(track: &Track, founder: &Track) -> bool {
    founder.window().from - track.window().to < FALSE_START
        && track.first_of(Kind::Service).is_none_or(|at| Some(at) >= founder.founded)
}

fn merge(mut tracks: Vec<Located>) -> Result<Account> {
    tracks.sort_by_key(|located| located.track.window().from);
    let restarts = restarts(&tracks);
    let breaks = (tracks.windows(2))
        .filter(|pair| pair[0].writer == pair[1].writer && pair[0].file != pair[1].file)
        .map(|pair| Interval::new(pair[0].track.window().to, pair[1].track.window().from))
        .collect();
    let files =
        tracks.iter().map(|located| located.file.clone()).filter(|f| !f.is_empty()).collect();
    let mut track = tracks.remove(0).track;
    tracks.into_iter().try_for_each(|located| track.absorb(located.track))?;
    if let Some(death) = track.death.take() {
        track.sight(death)?;
    }
    // A filtered log may lack the founding line, and still show the cluster's first Service.
    track.coverage.has_start = track.founded.is_some()
        || !is_in_cluster(&track)
        || track.sightings.values().any(|sighting| &*sighting.name == crate::model::FIRST_SERVICE);
    track.coverage.breaks = breaks;
    let warnings = warnings(&track, &restarts);
    track.evidence.extend(restarts.into_iter().take(limits::EVIDENCE).map(|start| {
        Evidence::once(Complaint::Restart, "kube-apiserver restarted".into(), start.at, start.place)
    }));
    Ok(Account { track, files, warnings })
}

/// The starts that follow an earlier process of the same server. Any other start joins the others.
fn restarts(tracks: &[Located]) -> Vec<Start> {
    let all: Vec<(&str, &Process)> = tracks
        .iter()
        .flat_map(|part| part.track.processes.iter().map(|process| (&*part.writer, process)))
        .collect();
    let address =
        |process: &Process| process.start.as_ref().and_then(|start| start.address.clone());
    let mut restarts: Vec<Start> = (all.iter())
        .filter_map(|&(writer, process)| {
            let start = process.start.as_ref()?;
            let follows = |&(other_writer, other): &(&str, &Process)| {
                let is_same = other_writer == writer
                    || (start.address.is_some() && address(other) == start.address);
                let has_ended =
                    other.window.to <= start.at + HANDOVER && other.window.to < process.window.to;
                is_same && other.window.from < process.window.from && has_ended
            };
            all.iter().any(follows).then(|| start.clone())
        })
        .collect();
    restarts.sort_by_key(|start| start.at);
    restarts
}

fn warnings(whole: &Track, restarts: &[Start]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |code, message: String| warnings.push(Warning::new(code, message));
    if !whole.coverage.has_start {
        let log = whole.coverage.name();
        warn(
            Code::NoStart,
            format!(
                "the {log} source does not begin with a new cluster, so it cannot show what came before"
            ),
        );
    }
    if let Some(first) = restarts.first() {
        let times = match restarts.len() {
            1 => String::new(),
            count => format!(" {count} times, first"),
        };
        let (at, place) = (first.at - whole.window().from, &first.place);
        warn(Code::Restarted, format!("the API server restarted{times} after {at} ({place})"));
    }
    let last_sighting = whole.sightings.values().map(|sighting| sighting.at).max();
    match &whole.jump {
        Some(jump) if jump.by < Micros::ZERO => warn(
            Code::ClockJump,
            format!(
                "the clock steps back by {} ({}), so order and durations there may be wrong",
                -jump.by, jump.place
            ),
        ),
        Some(jump) if Some(jump.at) <= last_sighting => warn(
            Code::ClockJump,
            format!(
                "the clock skips {} ({}); the log has no time zone, so this may be summer time and no stall",
                jump.by, jump.place
            ),
        ),
        _ => {}
    }
    if let Some((count, place)) = &whole.unreadable {
        let records = counted(*count, "record");
        warn(
            Code::UnreadableRecords,
            format!("{records} broke off, first at {place}; milestones may be lost"),
        );
    }
    warnings
}
