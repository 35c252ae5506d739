//! Works out the facts that earlier releases did not save.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::{Cover, Interval, Micros};
use crate::model::{
    Code, Coverage, End, Facts, Kind, Phase, Sight, Sighting, Source, Spell, WATCH,
};

/// Rounding, and skipped tasks between two roles, leave this much of a role's time over.
const LEFT_OVER: Micros = Micros::millis(100);

/// For a source whose resolution was not saved. Dumps and many tools write whole seconds.
pub fn resolution(source: Source) -> Micros {
    match source {
        Source::Objects | Source::Tools | Source::Patterns => Micros::SECOND,
        Source::Ansible | Source::Audit | Source::KubeApiserver => Micros::ZERO,
    }
}

/// For a workload of which only the length of each phase was saved. The phases are laid out in their
/// usual order, so that they end with its readiness.
pub fn spells(phases: &BTreeMap<Phase, Micros>, life: Interval) -> Vec<Spell> {
    if !phases.contains_key(&Phase::Scheduling) {
        return Vec::new();
    }
    let mut to = life.to;
    let lengths = phases.iter().rev().map(|(phase, length)| (*phase, *length));
    let spells = lengths.chain([(Phase::Creation, life.length())]).map(|(phase, length)| {
        let interval = Interval::new((to - length).max(life.from), to);
        to = interval.from;
        Spell { phase, interval }
    });
    let mut spells: Vec<_> = spells.collect();
    spells.reverse();
    spells
}

/// Earlier releases saved a warning that is now a note, and whole command lines, which may hold a credential.
pub fn drop_outdated(facts: &mut Facts) {
    facts.run.warnings.retain(|warning| warning.code != Code::Retired);
    facts.shorten_commands();
}

/// Earlier releases named a wait of kubectl without the kind of its object, which they kept as its owner.
pub fn add_kinds_to_waits(facts: &mut Facts) {
    for wait in facts.sightings.iter_mut().filter(|seen| seen.is_hearsay()) {
        if let Some((name, kind)) = wait.name.strip_prefix("condition/").zip(wait.owner.as_ref())
            && !name.contains('/')
        {
            wait.name = format!("condition/{kind}/{name}").into();
        }
    }
}

/// Earlier releases said that a watch had ended badly only by a source named `watch`. A reader of that name has
/// steps of its own.
pub fn add_broken_off(Facts { run, sightings }: &mut Facts) {
    let is_of_reader =
        |seen: &Sighting| seen.tool.as_deref() == Some(WATCH) && !seen.is_ending_of_watch();
    run.has_broken_off |= run.coverage.iter().any(|source| source.tool.as_deref() == Some(WATCH))
        && !sightings.iter().any(is_of_reader);
}

/// For a timeline that was saved without its coverage and without the turns of its roles.
pub fn add_coverage(
    Facts { run, sightings }: &mut Facts,
    source: Source,
    kinds: BTreeSet<Kind>,
    is_unfinished: bool,
) {
    let mut coverage =
        Coverage { kinds, ..Coverage::new(source, Interval::new(Micros::ZERO, run.end)) };
    coverage.resolution = resolution(source);
    coverage.has_start = run.warnings.iter().all(|warning| warning.code != Code::NoStart);
    coverage.sights.extend(match source {
        Source::Audit => &[Sight::Deleted, Sight::Headless][..],
        Source::KubeApiserver => &[Sight::Deleted],
        _ => &[],
    });
    run.coverage.push(coverage);

    let last_owner =
        sightings.iter().rfind(|s| s.kind == Kind::Task).and_then(|task| task.owner.clone());
    for sighting in sightings.iter_mut() {
        let never_ended = match sighting.kind {
            Kind::HelmRelease => sighting.end.time().is_none(),
            Kind::Role | Kind::Play => is_unfinished && last_owner.as_ref() == Some(&sighting.name),
            _ => false,
        };
        if never_ended {
            sighting.end = End::Open(None);
        }
    }
    add_turns(sightings, run.end);
}

/// It saved when a role began and what it took in all. So a role is at work until the next one
/// begins, and what is left of its time fills the holes that the later roles leave.
fn add_turns(sightings: &mut [Sighting], end: Micros) {
    let mut roles: Vec<_> =
        sightings.iter_mut().filter(|s| matches!(s.kind, Kind::Role | Kind::Play)).collect();
    let next_starts: Vec<_> = roles.iter().skip(1).map(|role| role.at).chain([end]).collect();
    for (role, next) in roles.iter_mut().zip(next_starts) {
        role.turns =
            vec![Interval::new(role.at, next.min(role.at + role.took.unwrap_or_default()))];
    }
    let taken: Cover = roles.iter().map(|role| role.turns[0]).collect();
    let mut holes = taken.outside(Interval::new(Micros::ZERO, end));
    for role in roles.into_iter().rev() {
        let mut rest = role.took.unwrap_or_default() - role.turns[0].length();
        while let Some(hole) =
            holes.last_mut().filter(|hole| rest > LEFT_OVER && hole.from >= role.at)
        {
            let turn = Interval::new(hole.from.max(hole.to - rest), hole.to);
            (rest, hole.to) = (rest - turn.length(), turn.from);
            role.turns.insert(1, turn);
            holes.pop_if(|hole| hole.length() == Micros::ZERO);
        }
    }
}
