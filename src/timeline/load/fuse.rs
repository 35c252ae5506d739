//! Lays all sources of a run on one clock, and makes one milestone of what several have seen.

use rustc_hash::FxHashMap;

use crate::base::{Micros, Text, limits};
use crate::model::{Code, Facts, Run, Warning};
use crate::read::{Account, Dating, Sightings, TooManyMilestones, Track, merge_into};
use crate::timeline::Role;
use crate::timeline::catalogue::Catalogue;

/// Sources that share no component are still one run if they lie this close together.
const NEAR: Micros = Micros::QUARTER_HOUR;
/// Two sources may see one component begin this far apart.
const AGREEMENT: Micros = Micros::seconds(300);
/// The farthest that two zones lie apart.
const ZONES: Micros = Micros::seconds(26 * 3600);

/// What to add to the times of `track` to put it on the clock of `anchor`, if it can be placed.
pub fn offset(track: &Track, anchor: &Track, catalogue: Catalogue<'_>) -> Option<Micros> {
    let is_near = |by| track.window().shifted(by).overlap(anchor.window()) > -NEAR;
    if track.clock.dating == Dating::None || anchor.clock.dating == Dating::None {
        return None;
    }
    let has_zones = track.clock.zone.is_some() && anchor.clock.zone.is_some();
    let agreed = if has_zones { None } else { agreed_offset(track, anchor, catalogue) };
    // A log without a zone may be in the zone that the other one states.
    let ahead = |track: &Track| Micros::seconds(i64::from(track.clock.zone.unwrap_or(0)) * 60);
    let as_written = if has_zones { Micros::ZERO } else { ahead(track) - ahead(anchor) };
    agreed.or([as_written, Micros::ZERO].into_iter().find(|by| is_near(*by)))
}

/// The whole number of quarter hours at which most of their shared components agree.
fn agreed_offset(track: &Track, anchor: &Track, catalogue: Catalogue<'_>) -> Option<Micros> {
    let theirs = starts(anchor, catalogue);
    let lags: Vec<_> = starts(track, catalogue)
        .into_iter()
        .filter_map(|(name, at)| Some(*theirs.get(&name)? - at))
        .collect();
    let offset = Micros::median(lags.iter().copied())?.rounded_to(Micros::QUARTER_HOUR);
    let agreeing = lags.iter().filter(|lag| (**lag - offset).abs() <= AGREEMENT).count();
    // A late source may only repeat what began long before, and then looks like another zone.
    let is_plausible = offset == Micros::ZERO
        || agreeing > 1
        || track.window().overlap(anchor.window()) < Micros::ZERO;
    (agreeing * 2 > lags.len() && offset.abs() <= ZONES && is_plausible).then_some(offset)
}

fn starts(track: &Track, catalogue: Catalogue<'_>) -> FxHashMap<Text, Micros> {
    let mut sightings: Vec<_> = track.sightings.values().cloned().collect();
    sightings.sort_by_key(|sighting| sighting.at);
    let assigned = catalogue.assign(&sightings).into_iter().zip(&sightings);
    let timed = assigned.rev().filter(|(assignment, _)| assignment.role == Role::Timed);
    timed.map(|(assignment, sighting)| (assignment.component, sighting.at)).collect()
}

/// One run from one account of each source, with its times counted from its first record.
pub fn facts(
    mut accounts: Vec<Account>,
    catalogue: Catalogue<'_>,
) -> Result<Facts, TooManyMilestones> {
    let mut run = Run::default();
    // The source that says most about its clock is the one that the others are laid against.
    accounts.sort_by_key(|account| std::cmp::Reverse(account.track.clock));
    let mut placed: Vec<Account> = Vec::new();
    let mut begin = accounts[0].track.window().from;
    while !accounts.is_empty() {
        let fits = |(index, account): (usize, &Account)| match placed.is_empty() {
            true => Some((index, Micros::ZERO)),
            false => placed
                .iter()
                .find_map(|other| Some((index, offset(&account.track, &other.track, catalogue)?))),
        };
        let (index, by) = accounts.iter().enumerate().find_map(fits).unwrap_or_else(|| {
            run.warnings.push(unplaced(&accounts[0].track));
            (0, begin - accounts[0].track.window().to)
        });
        let mut account = accounts.remove(index);
        account.track.shift(by);
        // It now tells the time as the first one does.
        account.track.clock = placed.first().map_or(account.track.clock, |first| first.track.clock);
        begin = begin.min(account.track.window().from);
        placed.push(account);
    }
    run.clock = placed[0].track.clock.stamp(begin);

    placed.sort_by_key(|account| account.track.coverage.source.rank());
    let mut sightings = Sightings::new();
    for Account { mut track, files, warnings } in placed {
        track.shift(-begin);
        run.end = run.end.max(track.window().to);
        run.kubernetes = run.kubernetes.or(track.version);
        run.files.extend(files);
        run.evidence.extend(track.evidence);
        run.warnings.extend(warnings);
        // A time in whole seconds is earlier than it should be, and must not win for that alone.
        let lead = track.coverage.resolution - run.resolution();
        run.coverage.push(track.coverage);
        // The first source's sightings are taken over as they are, since a copy of a large run would be felt.
        if sightings.is_empty() {
            sightings = track.sightings;
            continue;
        }
        for next in track.sightings.into_values() {
            merge_into(&mut sightings, next, lead);
        }
    }
    let mut listed = std::collections::HashSet::new();
    run.files.retain(|file| listed.insert(file.clone()));
    run.evidence.sort_by_key(|evidence| evidence.at);
    if sightings.len() > limits::MILESTONES {
        return Err(TooManyMilestones);
    }
    Ok(Facts { run, sightings: sightings.into_values().collect() })
}

fn unplaced(track: &Track) -> Warning {
    let message = format!(
        "the {} source cannot be placed in time beside the others, so it is shown before them; its \
         durations and failures still count",
        track.coverage.name()
    );
    Warning::new(Code::Unplaced, message)
}
