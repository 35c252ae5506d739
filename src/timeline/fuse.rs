//! Lays all sources of a run on one clock, and makes one milestone of what several have seen.

use rustc_hash::FxHashMap;

use crate::catalogue::{Catalogue, Trust};
use crate::limits;
use crate::model::{Code, Facts, Micros, Run, Sightings, Text, Warning, merge_into};
use crate::source::{Account, Dating, Part, TooManyMilestones};

/// Sources that share no component are still one run if they lie this close together.
const NEAR: Micros = Micros::QUARTER_HOUR;
/// Two sources may see one component begin this far apart.
const AGREEMENT: Micros = Micros::seconds(300);
/// The farthest that two zones lie apart.
const ZONES: Micros = Micros::seconds(26 * 3600);

/// What to add to the times of `part` to put it on the clock of `anchor`, if it can be placed.
pub fn offset(part: &Part, anchor: &Part, catalogue: Catalogue<'_>) -> Option<Micros> {
    let is_near = |by| part.window().shifted(by).overlap(anchor.window()) > -NEAR;
    if part.clock.dating == Dating::None || anchor.clock.dating == Dating::None {
        return None;
    }
    let has_zones = part.clock.zone.is_some() && anchor.clock.zone.is_some();
    let agreed = if has_zones { None } else { agreed_offset(part, anchor, catalogue) };
    // A log without a zone may be in the zone that the other one states.
    let ahead = |part: &Part| Micros::seconds(i64::from(part.clock.zone.unwrap_or(0)) * 60);
    let as_written = if has_zones { Micros::ZERO } else { ahead(part) - ahead(anchor) };
    agreed.or([as_written, Micros::ZERO].into_iter().find(|by| is_near(*by)))
}

/// The whole number of quarter hours at which most of their shared components agree.
fn agreed_offset(part: &Part, anchor: &Part, catalogue: Catalogue<'_>) -> Option<Micros> {
    let theirs = starts(anchor, catalogue);
    let lags: Vec<_> = starts(part, catalogue)
        .into_iter()
        .filter_map(|(name, at)| Some(*theirs.get(&name)? - at))
        .collect();
    let offset = Micros::median(lags.iter().copied())?.rounded_to(Micros::QUARTER_HOUR);
    let agreeing = lags.iter().filter(|lag| (**lag - offset).abs() <= AGREEMENT).count();
    // A late source may only repeat what began long before, and then looks like another zone.
    let is_plausible = offset == Micros::ZERO
        || agreeing > 1
        || part.window().overlap(anchor.window()) < Micros::ZERO;
    (agreeing * 2 > lags.len() && offset.abs() <= ZONES && is_plausible).then_some(offset)
}

fn starts(part: &Part, catalogue: Catalogue<'_>) -> FxHashMap<Text, Micros> {
    let mut sightings: Vec<_> = part.sightings.values().cloned().collect();
    sightings.sort_by_key(|sighting| sighting.at);
    let assigned = catalogue.assign(&sightings).into_iter().zip(&sightings);
    let timed = assigned.rev().filter(|(own, _)| own.trust == Trust::Timed);
    timed.map(|(own, sighting)| (own.component, sighting.at)).collect()
}

/// One run from one account of each source, with its times counted from its first record.
pub fn facts(
    mut accounts: Vec<Account>,
    catalogue: Catalogue<'_>,
) -> Result<Facts, TooManyMilestones> {
    let mut run = Run::default();
    // The source that says most about its clock is the one that the others are laid against.
    accounts.sort_by_key(|account| std::cmp::Reverse(account.part.clock));
    let mut placed: Vec<Account> = Vec::new();
    let mut begin = accounts[0].part.window().from;
    while !accounts.is_empty() {
        let fits = |(index, account): (usize, &Account)| match placed.is_empty() {
            true => Some((index, Micros::ZERO)),
            false => placed
                .iter()
                .find_map(|other| Some((index, offset(&account.part, &other.part, catalogue)?))),
        };
        let (index, by) = accounts.iter().enumerate().find_map(fits).unwrap_or_else(|| {
            run.warnings.push(unplaced(&accounts[0].part));
            (0, begin - accounts[0].part.window().to)
        });
        let mut account = accounts.remove(index);
        account.part.shift(by);
        // It now tells the time as the first one does.
        account.part.clock = placed.first().map_or(account.part.clock, |first| first.part.clock);
        begin = begin.min(account.part.window().from);
        placed.push(account);
    }
    run.clock = placed[0].part.clock.stamp(begin);

    placed.sort_by_key(|account| account.part.coverage.source.rank());
    let mut sightings = Sightings::new();
    for Account { mut part, files, warnings } in placed {
        part.shift(-begin);
        run.end = run.end.max(part.window().to);
        run.kubernetes = run.kubernetes.or(part.version);
        run.files.extend(files);
        run.evidence.extend(part.evidence);
        run.warnings.extend(warnings);
        // A time in whole seconds is earlier than it should be, and must not win for that alone.
        let lead = part.coverage.resolution - run.resolution();
        run.coverage.push(part.coverage);
        for next in part.sightings.into_values() {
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

fn unplaced(part: &Part) -> Warning {
    let message = format!(
        "the {} source cannot be placed in time beside the others, so it is shown before them; its \
         durations and failures still count",
        part.coverage.name()
    );
    Warning::new(Code::Unplaced, message)
}
