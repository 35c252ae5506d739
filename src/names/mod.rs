//! Which things are the same in runs that call them differently.
//!
//! Before anything is compared, each run's names are translated into those of the first run. The
//! configuration's `aliases` are applied first. What is still unpaired is then matched by `affixes`
//! (prefixes and suffixes), by `namespaces`, and by `steps`. `single` is for one object that has been
//! renamed, which is a finding and no translation.

mod affixes;
mod aliases;
mod namespaces;
mod pairing;
pub mod single;
mod steps;
mod thing;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use self::aliases::Aliases;
use self::pairing::Pairing;
use self::thing::Thing;
use crate::catalogue::{Catalogue, Grounds};
use crate::model::{Code, Identity, NamePair, Text, Warning, generated, some_of};
use crate::timeline::{Reading, Timeline};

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
    let (mut all, mut used) = (Vec::new(), FxHashSet::default());
    // How many runs have each namespace that holds an id.
    let mut holders: FxHashMap<Text, usize> = FxHashMap::default();
    for (index, run) in runs.iter().enumerate() {
        let (mut things, mut names) = aliases.apply(Thing::all_of(run));
        used.extend(names.iter().map(|pair| pair.candidate.clone()));
        names.extend(Pairing::translate(&known, &mut things, catalogue));
        for namespace in with_ids(&things).into_keys() {
            *holders.entry(namespace.clone()).or_default() += 1;
        }
        let tests = test_namespaces(&things);
        let readings: Vec<_> = things
            .iter()
            .map(|own| Reading { translation: own.translation(), is_short_lived: false })
            .collect();
        let is_plain = tests.is_empty() && readings.iter().all(|own| own.translation.is_none());
        all.push((if is_plain { Vec::new() } else { readings }, tests, names));
        if index < LENDING_RUNS.min(runs.len() - 1) {
            things.into_iter().for_each(|own| _ = known.entry(own.identity.clone()).or_insert(own));
        }
    }
    drop(known);
    let mut warnings = aliases.unused(&used);
    for (run, (readings, tests, _)) in runs.iter().zip(&mut all) {
        tests.retain(|(namespace, _)| holders[namespace] == 1 && runs.len() > 1);
        tests
            .iter()
            .flat_map(|(_, members)| members)
            .for_each(|&index| readings[index].is_short_lived = true);
        warnings.extend(left_out(tests).map(|warning| warning.about(run.label())));
    }
    let translated = |(run, (readings, _, names)): (&&Timeline, (Vec<Reading>, _, _))| Translated {
        timeline: match readings.iter().all(|own| *own == Reading::default()) {
            true => Timeline::clone(run),
            false => run.translated(&readings, catalogue),
        },
        names,
    };
    let translated = match runs.len() {
        ..=2 => runs.iter().zip(all).map(translated).collect(),
        _ => runs.par_iter().zip(all).map(translated).collect(),
    };
    (translated, warnings)
}

/// The indices of the things in each namespace whose name holds an id.
fn with_ids<'a>(things: &'a [Thing<'_>]) -> IndexMap<&'a Text, Vec<usize>, FxBuildHasher> {
    let mut found: IndexMap<_, Vec<_>, FxBuildHasher> = IndexMap::default();
    for (index, own) in things.iter().enumerate() {
        own.identity
            .namespace
            .iter()
            .for_each(|namespace| found.entry(namespace).or_default().push(index));
    }
    found.retain(|namespace, _| generated::has_id(namespace));
    found
}

/// The namespaces that a test suite may have made. One that is named after a pull request, or holds a
/// release, known software or a third of the run, is part of the stack and is missed when a run lacks it.
fn test_namespaces(things: &[Thing<'_>]) -> Vec<(Text, Vec<usize>)> {
    let is_deployed = |own: &Thing<'_>| {
        own.owner.is_some() || !matches!(own.milestone.assigned.grounds, Grounds::Guess(_))
    };
    let judged = things.iter().filter(|own| own.milestone.is_judged()).count();
    let small = with_ids(things).into_iter().filter(|(namespace, members)| {
        !generated::is_for_review(namespace)
            && members.len() * 3 < judged
            && !members.iter().any(|&index| is_deployed(&things[index]))
    });
    small.map(|(namespace, members)| (namespace.clone(), members)).collect()
}

fn left_out(tests: &[(Text, Vec<usize>)]) -> Option<Warning> {
    let names: Vec<_> = tests.iter().map(|(namespace, _)| namespace.clone()).collect();
    let message = format!(
        "only this run has the namespace {}, which looks temporary; failures in it count, but nothing in it is \
         reported as missing or slower",
        some_of(&names, 3)
    );
    (!names.is_empty()).then(|| Warning::new(Code::ShortLived, message))
}
