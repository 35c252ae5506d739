//! Learns the prefixes and suffixes by which two sets of names differ.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::model::NamePair;

/// The most words that a prefix or a suffix has.
const WORDS: usize = 3;
/// A stem that could pair names in more ways than this, such as `api`, tells nothing.
const MOST_WAYS: usize = 16;

/// What stands before and after a stem, with the dashes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Affix<'a> {
    pub prefix: &'a str,
    pub suffix: &'a str,
}

/// The known runs write `known` around a stem where this run writes `own`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rewrite<'a> {
    pub known: Affix<'a>,
    pub own: Affix<'a>,
}

/// Two names that a rule would pair, by their indices.
#[derive(Clone, Copy)]
pub struct Rewritten<'a> {
    pub stem: &'a str,
    pub known: usize,
    pub own: usize,
}

impl Rewrite<'_> {
    /// The name as the known runs would write it, if it has this run's affix.
    pub fn apply(&self, name: &str) -> Option<String> {
        let stem = name.strip_prefix(self.own.prefix)?.strip_suffix(self.own.suffix)?;
        Some([self.known.prefix, stem, self.known.suffix].concat())
    }

    /// The prefixes and suffixes without their dashes.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let all = [self.known.prefix, self.known.suffix, self.own.prefix, self.own.suffix];
        all.into_iter().map(|affix| affix.trim_matches('-')).filter(|word| !word.is_empty())
    }

    pub fn shown(&self) -> NamePair {
        let shown = |Affix { prefix, suffix }| format!("{prefix}*{suffix}").into();
        NamePair { baseline: shown(self.known), candidate: shown(self.own) }
    }
}

/// The rules that pair at least two names, with those names. The rule that pairs most comes first.
pub fn rules<'a>(known: &[&'a str], own: &[&'a str]) -> Vec<(Rewrite<'a>, Vec<Rewritten<'a>>)> {
    let mut stems: FxHashMap<&str, [Vec<(Affix<'_>, usize)>; 2]> = FxHashMap::default();
    for (index, name) in known.iter().enumerate() {
        for (stem, affix) in cuts(name) {
            stems.entry(stem).or_default()[0].push((affix, index));
        }
    }
    for (index, name) in own.iter().enumerate() {
        for (stem, affix) in cuts(name) {
            if let Some([_, ours]) = stems.get_mut(stem) {
                ours.push((affix, index));
            }
        }
    }
    let mut found: BTreeMap<Rewrite<'_>, Vec<Rewritten<'_>>> = BTreeMap::new();
    for (stem, [left, right]) in
        stems.iter().filter(|(_, [left, right])| left.len() * right.len() <= MOST_WAYS)
    {
        for (&(known_affix, known), &(own_affix, own)) in
            left.iter().flat_map(|a| right.iter().map(move |b| (a, b)))
        {
            // What both names have belongs to a longer stem, which gives a simpler rule.
            let is_shared = |a: &str, b: &str| a == b && !a.is_empty();
            if known_affix != own_affix
                && !is_shared(known_affix.prefix, own_affix.prefix)
                && !is_shared(known_affix.suffix, own_affix.suffix)
            {
                let rule = Rewrite { known: known_affix, own: own_affix };
                found.entry(rule).or_default().push(Rewritten { stem, known, own });
            }
        }
    }
    let mut rules: Vec<_> = found.into_iter().filter(|(_, matches)| matches.len() > 1).collect();
    for (_, matches) in &mut rules {
        matches.sort_by_key(|pair| (pair.known, pair.own));
    }
    rules.sort_by_key(|(rule, matches)| {
        (std::cmp::Reverse(matches.len()), rule.words().map(str::len).sum::<usize>())
    });
    rules
}

/// Every way to cut a name into a stem and what stands around it.
fn cuts(name: &str) -> impl Iterator<Item = (&str, Affix<'_>)> {
    let starts = [0].into_iter().chain(name.match_indices('-').map(|(at, _)| at + 1).take(WORDS));
    starts.flat_map(move |start| {
        let ends =
            [name.len()].into_iter().chain(name.rmatch_indices('-').map(|(at, _)| at).take(WORDS));
        let cut =
            move |end| (&name[start..end], Affix { prefix: &name[..start], suffix: &name[end..] });
        ends.filter(move |end| *end > start).map(cut)
    })
}
