//! Labels are the words that one run puts on several names and the other never uses, such as `eu1` or `tango`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::thing::Thing;
use crate::base::generated;
use crate::timeline::catalogue::{Catalogue, is_generic};

#[derive(Default)]
pub struct Labels<'a>(FxHashSet<&'a str>);

fn words<'a>(thing: &'a Thing<'a>) -> impl Iterator<Item = &'a str> {
    [thing.namespace(), thing.name()].into_iter().flat_map(|half| half.split('-'))
}

fn is_chosen(word: &str) -> bool {
    !generated::lasting_words(word).is_empty()
}

impl<'a> Labels<'a> {
    /// The name of some software or of a part of it, such as `loki` or `exporter`, is never a label.
    pub fn of(run: &[&'a Thing<'a>], other: &[&Thing<'_>], catalogue: Catalogue<'_>) -> Self {
        let used: FxHashSet<_> = other.iter().flat_map(|thing| words(thing)).collect();
        let mut bearers: FxHashMap<&str, FxHashSet<_>> = FxHashMap::default();
        for thing in run.iter().filter(|thing| !thing.is_phrase()) {
            for word in words(thing).filter(|word| !used.contains(word)) {
                bearers.entry(word).or_default().insert((thing.namespace(), thing.name()));
            }
        }
        let is_software = |word| is_chosen(word) && (is_generic(word) || catalogue.knows(word));
        bearers.retain(|word, names| names.len() > 1 && !is_software(word));
        Self(bearers.into_keys().collect())
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    pub fn extend(&mut self, words: impl IntoIterator<Item = &'a str>) {
        self.0.extend(words);
    }

    pub fn removed_from(&self, name: &str) -> String {
        Vec::from_iter(name.split('-').filter(|word| !self.has(word))).join("-")
    }

    /// The labels in these names that a person chose. An id or an environment needs nothing to bear it out.
    pub fn chosen_in(&self, names: [&'a str; 2]) -> Vec<&'a str> {
        let words = names.into_iter().flat_map(|name| name.split('-'));
        words.filter(|word| self.has(word) && is_chosen(word)).collect()
    }
}
