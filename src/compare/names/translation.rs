//! Gives a run's things the names and the owners of the known things that they are.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matcher::{KnownThings, Likeness, Matcher, Matches};
use super::thing::Thing;
use crate::base::{Both, Text};
use crate::model::{Identity, Kind, NamePair, in_namespace};
use crate::timeline::catalogue::Catalogue;

/// Returns what was translated.
pub fn apply(
    known: &KnownThings<'_>,
    things: &mut [Thing<'_>],
    catalogue: Catalogue<'_>,
) -> Vec<NamePair> {
    let (twins, matches) = Matcher::run(known, things, catalogue);
    let (changes, shown) =
        (changes(known, things, &twins, &matches), shown(known, things, &matches));
    for (pair, likeness) in matches.pairs {
        things[pair.candidate].is_renamed = likeness >= Likeness::Name;
    }
    for (index, written, owner) in changes {
        things[index].rename(written);
        things[index].owner = owner;
    }
    shown
}

/// The new name and owner of each thing for which either changes. What has no twin is translated by the same
/// rules, so that a third run which has it can be paired with it.
fn changes(
    known: &KnownThings<'_>,
    things: &[Thing<'_>],
    twins: &[Option<usize>],
    matches: &Matches<'_>,
) -> Vec<(usize, Text, Option<Text>)> {
    let mut owners: FxHashMap<&Text, &Text> = FxHashMap::default();
    let mut taken = FxHashSet::default();
    for (own, twin) in things.iter().zip(twins) {
        let Some(twin) = twin.map(|twin| &known[twin]) else {
            taken.insert(own.identity.clone());
            continue;
        };
        owners.extend(own.owner.as_ref().zip(twin.owner.as_ref()));
        // A task names its role as its owner.
        if matches!(own.identity.kind, Kind::Role | Kind::Play) {
            owners.insert(&own.written, &twin.written);
        }
    }
    let unlabelled = |name: &str| match matches.labels.removed_from(name) {
        nothing if nothing.is_empty() => name.to_owned(),
        rest => rest,
    };
    let mut changes = Vec::new();
    for (index, own) in things.iter().enumerate() {
        let (written, owner) = match twins[index].map(|twin| &known[twin]) {
            Some(twin) if twin.identity == own.identity => {
                (own.written.clone(), twin.owner.clone().or(own.owner.clone()))
            }
            Some(twin) => (twin.written.clone(), twin.owner.clone()),
            None => {
                let namespace = matches.namespaces.get(own.namespace()).copied();
                let written =
                    in_namespace(namespace.unwrap_or(own.namespace()), &unlabelled(own.name()));
                let identity =
                    Identity::new(own.identity.kind, own.identity.tool.clone(), &written);
                let is_free = !known.contains_key(&identity) && taken.insert(identity);
                let owner = own.owner.as_ref().map(|owner| match owners.get(owner) {
                    Some(&known) => known.clone(),
                    None => unlabelled(owner).into(),
                });
                (if is_free { written } else { own.written.clone() }, owner)
            }
        };
        if written != own.written || owner != own.owner {
            changes.push((index, written, owner));
        }
    }
    changes
}

/// Each translation once. Names that differ in the same way are shown as one pattern, such as `eu1-* = *`.
fn shown(known: &KnownThings<'_>, things: &[Thing<'_>], matches: &Matches<'_>) -> Vec<NamePair> {
    let mut by_pattern: IndexMap<NamePair, FxHashSet<NamePair>> = IndexMap::new();
    let mut add = |pattern: Both<String>, names: Both<&str>| {
        if names.baseline != names.candidate {
            let pair = |names: Both<Text>| NamePair {
                baseline: names.baseline,
                candidate: names.candidate,
            };
            by_pattern
                .entry(pair(pattern.map(Text::from)))
                .or_default()
                .insert(pair(names.map(Text::from)));
        }
    };
    for &(pair, likeness) in matches.pairs.iter().filter(|(_, likeness)| *likeness < Likeness::Name)
    {
        let twins = Both::new(&known[pair.baseline], &things[pair.candidate]);
        let (namespaces, names) = (twins.map(Thing::namespace), twins.map(Thing::name));
        add(namespaces.map(String::from), namespaces);
        if matches!(likeness, Likeness::Chart | Likeness::Release) {
            let releases = twins.map(|thing| thing.release().unwrap_or_default());
            add(releases.map(String::from), releases);
        } else if !twins.candidate.identity.kind.is_detail() {
            add(names.zip(names.swapped()).map(|(name, other)| pattern(name, other)), names);
        }
    }
    let one = |(pattern, names): (NamePair, FxHashSet<NamePair>)| match names.len() {
        1 => names.into_iter().next(),
        _ => Some(pattern),
    };
    by_pattern.into_iter().filter_map(one).collect()
}

/// A name with `*` for the words that the other has too.
fn pattern(name: &str, other: &str) -> String {
    let is_shared = |word| other.split('-').any(|theirs| theirs == word);
    let mut words: Vec<_> =
        name.split('-').map(|word| if is_shared(word) { "*" } else { word }).collect();
    words.dedup();
    words.join("-")
}
