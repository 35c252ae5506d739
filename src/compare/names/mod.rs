//! Which things are the same in runs that call them differently.
//!
//! Before anything is compared, each run's names are translated into those of the first run. The
//! configuration's `aliases` are applied first. `pairing` then matches what is still unpaired, by `affixes`
//! (prefixes and suffixes), by `namespaces`, by `steps`, and last as a `single` renamed object.

mod affixes;
mod aliases;
mod namespaces;
mod pairing;
mod single;
mod steps;
mod thing;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use self::aliases::Aliases;
use self::pairing::Pairing;
pub use self::single::is_only_its_job;
use self::thing::Thing;
use crate::base::{Text, generated, some_of};
use crate::model::{Code, Identity, NamePair, Run, Sighting, Warning};
use crate::timeline::catalogue::{Catalogue, Grounds};
use crate::timeline::{Milestone, Timeline, Visibility};

/// The first run may lack something that the others have, each under its own name. So this many of
/// the first runs lend their names to those after them.
const LENDING_RUNS: usize = 10;

/// A run in the names of the first run.
pub struct Translated {
    pub timeline: Timeline,
    pub names: Vec<NamePair>,
}

/// Translates all runs, and warns of aliases that match nothing and of namespaces that are left out.
pub fn translate(
    runs: &[&Timeline],
    aliases: &Aliases,
    catalogue: Catalogue<'_>,
) -> (Vec<Translated>, Vec<Warning>) {
    let mut known: IndexMap<Identity, Thing<'_>, FxBuildHasher> = IndexMap::default();
    // A guessed component depends on the rest of its run. All runs take the guess of the first that has it.
    let mut components: FxHashMap<Identity, Text> = FxHashMap::default();
    // How many runs have each namespace that holds an id.
    let mut holders: FxHashMap<Text, usize> = FxHashMap::default();
    let (mut translated, mut tests, mut used) = (Vec::new(), Vec::new(), FxHashSet::default());
    for (index, run) in runs.iter().enumerate() {
        let (mut things, mut names) = aliases.apply(run.milestones().map(Thing::new).collect());
        used.extend(names.iter().map(|pair| pair.candidate.clone()));
        names.extend(Pairing::translate(&known, &mut things, catalogue));
        for namespace in with_ids(&things).into_keys() {
            *holders.entry(namespace.clone()).or_default() += 1;
        }
        tests.push(test_namespaces(&things));

        let differs = |thing: &Thing<'_>| {
            let component = components.get(&thing.identity);
            thing.is_translated() || component.is_some_and(|name| name != thing.milestone.owner())
        };
        let timeline = match things.iter().any(differs) {
            true => under_other_names(&run.run, &things, &components, catalogue),
            false => Timeline::clone(run),
        };
        if index + 1 < runs.len() {
            for (thing, milestone) in things.into_iter().zip(timeline.milestones()) {
                components
                    .entry(thing.identity.clone())
                    .or_insert_with(|| milestone.owner().clone());
                if index < LENDING_RUNS {
                    known.entry(thing.identity.clone()).or_insert(thing);
                }
            }
        }
        translated.push(Translated { timeline, names });
    }

    let mut warnings = aliases.unused(&used);
    for (Translated { timeline, .. }, mut tests) in translated.iter_mut().zip(tests) {
        tests.retain(|(namespace, _)| holders[namespace] == 1 && runs.len() > 1);
        if tests.is_empty() {
            continue;
        }
        let mut milestones = timeline.milestones.to_vec();
        for &index in tests.iter().flat_map(|(_, members)| members) {
            milestones[index].visibility = Visibility::ShortLived;
        }
        warnings.push(left_out(&tests).about(timeline.label()));
        *timeline = Timeline::connected(Run::clone(&timeline.run), milestones, catalogue);
    }
    (translated, warnings)
}

/// A run whose milestones are known by their translations. Each keeps its real name for the reports.
fn under_other_names(
    run: &Run,
    things: &[Thing<'_>],
    components: &FxHashMap<Identity, Text>,
    catalogue: Catalogue<'_>,
) -> Timeline {
    let as_translated = |thing: &Thing<'_>| Sighting {
        name: thing.written.clone(),
        owner: thing.owner.clone(),
        ..Sighting::clone(&thing.milestone.seen)
    };
    let assigned = catalogue.assign(&things.iter().map(as_translated).collect::<Vec<_>>());
    let mut milestones = Vec::with_capacity(things.len());
    for (thing, mut assigned) in things.iter().zip(assigned) {
        if let Some(component) = components.get(&thing.identity) {
            assigned.component = component.clone();
        }
        milestones.push(Milestone {
            identity: thing.identity.clone(),
            alias: Some(thing.written.clone()).filter(|name| *name != thing.milestone.seen.name),
            is_renamed: thing.is_renamed,
            assigned,
            ..thing.milestone.clone()
        });
    }
    Timeline::connected(run.clone(), milestones, catalogue)
}

/// The indices of the things in each namespace whose name holds an id.
fn with_ids<'a>(things: &'a [Thing<'_>]) -> IndexMap<&'a Text, Vec<usize>, FxBuildHasher> {
    let mut found: IndexMap<_, Vec<_>, FxBuildHasher> = IndexMap::default();
    for (index, thing) in things.iter().enumerate() {
        if let Some(namespace) = &thing.identity.namespace {
            found.entry(namespace).or_default().push(index);
        }
    }
    found.retain(|namespace, _| generated::has_id(namespace));
    found
}

/// The namespaces that a test suite may have made. One that is named after a pull request, or holds a
/// release, known software or a third of the run, is part of the stack and is missed when a run lacks it.
fn test_namespaces(things: &[Thing<'_>]) -> Vec<(Text, Vec<usize>)> {
    let is_deployed = |thing: &Thing<'_>| {
        thing.owner.is_some() || !matches!(thing.milestone.assigned.grounds, Grounds::Guess(_))
    };
    let judged = things.iter().filter(|thing| thing.milestone.is_judged()).count();
    let small = with_ids(things).into_iter().filter(|(namespace, members)| {
        !generated::is_for_review(namespace)
            && members.len() * 3 < judged
            && !members.iter().any(|&index| is_deployed(&things[index]))
    });
    small.map(|(namespace, members)| (namespace.clone(), members)).collect()
}

fn left_out(tests: &[(Text, Vec<usize>)]) -> Warning {
    let names: Vec<_> = tests.iter().map(|(namespace, _)| namespace.clone()).collect();
    let message = format!(
        "only this run has the namespace {}, which looks temporary; failures in it count, but nothing in it is \
         reported as missing or slower",
        some_of(&names, 3)
    );
    Warning::new(Code::ShortLived, message)
}
