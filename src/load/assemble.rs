//! Joins the parts of one source into runs: rotated files, restarts, and the servers of a
//! control plane.

use super::select::Located;
use crate::limits;
use crate::sighting::{Complaint, Evidence, Kind, Sighting};
use crate::source::{Life, Part, Source, Start, TooManyMilestones};
use crate::text::{Text, counted};
use crate::time::Micros;
use crate::timeline::Run;
use crate::warning::{Code, Warning};

/// A server may start, and fail, for this long before one of them founds the cluster.
const FALSE_START: Micros = Micros::seconds(600);
/// The first lines of a start can be taken for the last of the process before it.
const HANDOVER: Micros = Micros::seconds(5);

/// The parts of each run, the founder first.
pub fn group(parts: Vec<Located>) -> Vec<Vec<Located>> {
    let is_one_file = parts.windows(2).all(|pair| pair[0].file == pair[1].file);
    let (founders, mut others): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|p| p.part.founded.is_some());
    let mut runs: Vec<Vec<Located>> = Vec::new();
    for founder in founders {
        let is_same = |run: &&mut Vec<Located>| {
            run[0].part.founded == founder.part.founded && run[0].writer != founder.writer
        };
        match runs.iter_mut().find(is_same).filter(|_| founder.part.source != Source::Ansible) {
            Some(run) => run.push(founder),
            None => runs.push(vec![founder]),
        }
    }
    if !is_one_file {
        runs.sort_by_key(|run| run[0].part.founded);
    }
    others.sort_by_key(|located| located.part.span.from);
    let mut earlier = Vec::new();
    for located in others {
        let nearness = |run: &&mut Vec<Located>| {
            let shared =
                run[0].writer.bytes().zip(located.writer.bytes()).take_while(|(a, b)| a == b);
            (shared.count(), -(located.part.span.from - run[0].part.span.from).abs())
        };
        let is_underway =
            |run: &Vec<Located>| run[0].part.span.from <= located.part.span.from + Micros::MINUTE;
        let any_underway = runs.iter().any(is_underway);
        let candidates = runs.iter_mut().filter(|run| match any_underway {
            true => is_underway(run),
            false => may_precede(&located.part, &run[0].part),
        });
        candidates.max_by_key(nearness).unwrap_or(&mut earlier).push(located);
    }
    if earlier.iter().any(|located| !located.part.sightings.is_empty()) {
        runs.insert(0, earlier);
    }
    runs
}

/// Whether a part from before a cluster's founding can still be that cluster's.
fn may_precede(part: &Part, founder: &Part) -> bool {
    founder.span.from - part.span.to < FALSE_START
        && part.first_of(Kind::Service).is_none_or(|at| Some(at) >= founder.founded)
}

/// Merges a run's parts, with its times counted from its first record.
pub fn facts(mut parts: Vec<Located>) -> Result<(Run, Vec<Sighting>), TooManyMilestones> {
    parts.sort_by_key(|located| located.part.span.from);
    let origin = parts[0].part.span.from;
    parts.iter_mut().for_each(|located| located.part.shift(-origin));
    let restarts = restarts(&parts);
    let mut files: Vec<_> = Vec::new();
    for file in parts.iter().map(|located| &located.file).filter(|file| !file.is_empty()) {
        if !files.contains(file) {
            files.push(file.clone());
        }
    }
    let leader = parts.iter().position(|located| located.part.source != Source::Patterns);
    let mut whole = parts.remove(leader.unwrap_or(0)).part;
    parts.into_iter().try_for_each(|located| whole.absorb(located.part))?;

    // A filtered log may lack the founding line, and still show the cluster's first Service.
    let from_start = whole.founded.is_some()
        || whole.source == Source::Patterns
        || whole.sightings.values().any(|sighting| &*sighting.name == "default/kubernetes");
    let warnings = warnings(&whole, &restarts, from_start);
    let mut evidence = whole.evidence;
    evidence.extend(restarts.into_iter().take(limits::EVIDENCE).map(
        |Start { at, place, .. }| {
            let message = "kube-apiserver restarted".into();
            Evidence { kind: Complaint::Restart, message, count: 1, at, until: at, place }
        },
    ));
    evidence.sort_by_key(|evidence| evidence.at);
    let run = Run {
        label: Text::default(),
        kubernetes: whole.version,
        source: whole.source,
        kinds: whole.kinds,
        files,
        other_sources: Vec::new(),
        end: whole.span.to,
        from_start,
        unfinished: whole.unfinished,
        evidence,
        warnings,
    };
    Ok((run, whole.sightings.into_values().collect()))
}

/// The starts that follow an earlier life of the same server. Any other start joins the others.
fn restarts(parts: &[Located]) -> Vec<Start> {
    let lives: Vec<(&str, &Life)> =
        parts.iter().flat_map(|p| p.part.lives.iter().map(|life| (&*p.writer, life))).collect();
    let address = |life: &Life| life.start.as_ref().and_then(|start| start.address.clone());
    let mut restarts: Vec<Start> = (lives.iter())
        .filter_map(|&(writer, life)| {
            let start = life.start.as_ref()?;
            let follows = |&(other_writer, other): &(&str, &Life)| {
                let is_same = other_writer == writer
                    || (start.address.is_some() && address(other) == start.address);
                let has_ended =
                    other.span.to <= start.at + HANDOVER && other.span.to < life.span.to;
                is_same && other.span.from < life.span.from && has_ended
            };
            lives.iter().any(follows).then(|| start.clone())
        })
        .collect();
    restarts.sort_by_key(|start| start.at);
    restarts
}

fn warnings(whole: &Part, restarts: &[Start], from_start: bool) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |code, message: String| warnings.push(Warning::new(code, message));
    if !from_start {
        let message =
            "the log does not begin with a new cluster, so it cannot show what came before";
        warn(Code::NoStart, message.into());
    }
    if let Some(first) = restarts.first() {
        let times = if restarts.len() > 1 {
            format!(" {} times, first", restarts.len())
        } else {
            String::new()
        };
        let (at, place) = (first.at, &first.place);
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
