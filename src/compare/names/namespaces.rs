//! Proposes which namespace of a run is which of the known runs.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::affixes;
use super::thing::Group;
use crate::base::generated;

/// A name that stands in more namespaces than this, such as `web`, does not say which is which.
const MOST_HOLDERS: usize = 8;

/// What a thing is, apart from its namespace: its group and the lasting words of its name.
pub type Content<'a> = (Group<'a>, String);

/// The unpaired things of one side by their namespaces, each with its index.
pub type Holdings<'a> = IndexMap<&'a str, Vec<(Content<'a>, usize)>, FxBuildHasher>;

/// How much the names of two namespaces suggest that they are the same. The most comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kinship {
    None,
    /// They have a word in common.
    Related,
    /// They differ only in an id, an environment, or an affix that other namespaces have too.
    Same,
}

/// Pairs of a known namespace and one of this run's, by their indices, the likeliest first.
pub fn proposals(known: &Holdings<'_>, own: &Holdings<'_>) -> Vec<((usize, usize), Kinship)> {
    let names = [known, own].map(|side| side.keys().copied().collect::<Vec<_>>());
    let lasting = names
        .each_ref()
        .map(|side| side.iter().map(|name| generated::lasting_words(name)).collect::<Vec<_>>());
    let mut found: IndexMap<(usize, usize), (Kinship, usize), FxBuildHasher> = IndexMap::default();

    let mut holders: FxHashMap<&Content<'_>, IndexSet<usize>> = FxHashMap::default();
    let mut namesakes: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, things) in known.values().enumerate() {
        for (content, _) in things {
            holders.entry(content).or_default().insert(index);
        }
        namesakes.entry(&lasting[0][index]).or_default().push(index);
    }
    for (index, things) in own.values().enumerate() {
        let holding = things.iter().filter_map(|(content, _)| holders.get(content));
        for &other in holding.filter(|all| all.len() <= MOST_HOLDERS).flatten() {
            let shares_word = lasting[0][other].split('-').any(|word| {
                !["", "system"].contains(&word)
                    && lasting[1][index].split('-').any(|ours| ours == word)
            });
            let kinship = if shares_word { Kinship::Related } else { Kinship::None };
            found.entry((other, index)).or_insert((kinship, 0)).1 += 1;
        }
        for &other in namesakes.get(&*lasting[1][index]).into_iter().flatten().take(MOST_HOLDERS) {
            found.entry((other, index)).or_insert((Kinship::Same, 0)).0 = Kinship::Same;
        }
    }
    // Two namespaces that merely end alike, such as `a-system` and `b-system`, are no such rule.
    let rules = affixes::rules(&names[0], &names[1]).into_iter();
    for pair in rules.flat_map(|(_, matches)| matches) {
        found.entry((pair.known, pair.own)).or_insert((Kinship::Same, 0)).0 = Kinship::Same;
    }
    found.sort_by_key(|indices, (kinship, votes)| (Reverse((*kinship, *votes)), *indices));
    found.into_iter().map(|(indices, (kinship, _))| (indices, kinship)).collect()
}
