//! Which things are the same in runs that call them differently.
//!
//! Before anything is compared, each run's names are translated into those of the first run. The
//! configuration's `aliases` are applied first. The `matcher` then pairs what is still unpaired, and `translation`
//! gives each thing the name of its twin.

mod aliases;
mod command;
mod labels;
mod matcher;
mod thing;
mod translation;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use self::aliases::Aliases;
use self::thing::Thing;
pub use self::thing::is_only_its_job;
use crate::base::Text;
use crate::model::{Identity, NamePair, Run, Sighting, Warning};
use crate::timeline::catalogue::Catalogue;
use crate::timeline::{Milestone, Timeline};

/// The first run may lack something that the others have, each under its own name. So this many of
/// the first runs lend their names to those after them.
const LENDING_RUNS: usize = 10;

/// A run in the names of the first run.
pub struct Translated {
    pub timeline: Timeline,
    pub names: Vec<NamePair>,
}

/// Translates all runs, and warns of aliases that match nothing.
pub fn translate(
    runs: &[&Timeline],
    aliases: &Aliases,
    catalogue: Catalogue<'_>,
) -> (Vec<Translated>, Vec<Warning>) {
    let mut known: IndexMap<Identity, Thing<'_>, FxBuildHasher> = IndexMap::default();
    // A guessed component depends on the rest of its run. All runs take the guess of the first that has it.
    let mut components: FxHashMap<Identity, Text> = FxHashMap::default();
    let (mut translated, mut used) = (Vec::new(), FxHashSet::default());
    for (index, run) in runs.iter().enumerate() {
        let (mut things, mut names) = aliases.apply(run.milestones().map(Thing::new).collect());
        used.extend(names.iter().map(|pair| pair.candidate.clone()));
        names.extend(translation::apply(&known, &mut things, catalogue));

        let differs = |thing: &Thing<'_>| {
            let component = components.get(&thing.identity);
            thing.is_translated()
                || component.is_some_and(|name| name != thing.milestone.component_name())
        };
        let timeline = match things.iter().any(differs) {
            true => under_other_names(&run.run, &things, &components, catalogue),
            false => Timeline::clone(run),
        };
        if index + 1 < runs.len() {
            for (thing, milestone) in things.into_iter().zip(timeline.milestones()) {
                components
                    .entry(thing.identity.clone())
                    .or_insert_with(|| milestone.component_name().clone());
                if index < LENDING_RUNS {
                    known.entry(thing.identity.clone()).or_insert(thing);
                }
            }
        }
        translated.push(Translated { timeline, names });
    }

    (translated, aliases.unused(&used))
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
    let assigned = catalogue.assign_in(run, &things.iter().map(as_translated).collect::<Vec<_>>());
    let mut milestones = Vec::with_capacity(things.len());
    for (thing, mut assigned) in things.iter().zip(assigned) {
        if let Some(component) = components.get(&thing.identity) {
            assigned.component = component.clone();
        }
        milestones.push(Milestone {
            identity: thing.identity.clone(),
            alias: Some(thing.written.clone()).filter(|name| *name != thing.milestone.seen.name),
            is_renamed: thing.is_renamed,
            ..Milestone::new(thing.milestone.seen.clone(), assigned)
        });
    }
    Timeline::alone(run.clone(), milestones, catalogue)
}
