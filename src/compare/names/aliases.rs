//! The configuration's `aliases`, which say what cannot be guessed.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;

use super::thing::Thing;
use crate::base::Text;
use crate::model::{Code, Identity, NamePair, Warning};

/// Each key is a whole word of a name, or several, and its value is what other runs call that.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Aliases(BTreeMap<Text, Text>);

impl Aliases {
    pub fn mistake(&self) -> Option<String> {
        let is_blank = |word: &Text| word.trim().is_empty();
        let (word, other) =
            self.0.iter().find(|(word, other)| is_blank(word) || is_blank(other))?;
        Some(format!(
            "the alias `{word}: {other}` needs a word on each side, such as `sso: keycloak`"
        ))
    }

    /// A run's milestones with the aliases applied, and the aliases that matched.
    pub(super) fn apply<'a>(&self, mut things: Vec<Thing<'a>>) -> (Vec<Thing<'a>>, Vec<NamePair>) {
        if self.0.is_empty() {
            return (things, Vec::new());
        }
        let mut taken: FxHashSet<Identity> =
            things.iter().map(|thing| thing.identity.clone()).collect();
        let mut used = BTreeSet::new();
        for thing in &mut things {
            let mut renamed = thing.clone();
            renamed.owner = thing.owner.as_ref().map(|owner| self.replaced(owner, &mut used));
            renamed.rename(self.replaced(&thing.written, &mut used));
            // A run that has both names has two things, and both must be judged.
            if renamed.identity == thing.identity || taken.insert(renamed.identity.clone()) {
                *thing = renamed;
            }
        }
        let pair =
            |word: &Text| NamePair { baseline: self.0[word].clone(), candidate: word.clone() };
        (things, used.into_iter().map(pair).collect())
    }

    /// Replaces whole words, the longest alias first. What was put in is not replaced again.
    fn replaced<'a>(&'a self, name: &Text, used: &mut BTreeSet<&'a Text>) -> Text {
        let (mut out, mut rest) = (String::new(), &**name);
        while !rest.is_empty() {
            let fits = |(word, _): &(&Text, &Text)| {
                rest.strip_prefix(&***word)
                    .is_some_and(|after| !after.starts_with(char::is_alphanumeric))
            };
            let alias = self.0.iter().filter(fits).max_by_key(|(word, _)| word.len());
            let first = rest.split_inclusive(|c: char| !c.is_alphanumeric()).next().unwrap_or(rest);
            let length = alias.map_or(first.len(), |(word, _)| word.len());
            out += alias.map_or(&rest[..length], |(_, other)| other);
            used.extend(alias.map(|(word, _)| word));
            rest = &rest[length..];
        }
        if out == **name { name.clone() } else { out.into() }
    }

    pub(super) fn unused(&self, used: &FxHashSet<Text>) -> Vec<Warning> {
        let warning = |word| {
            let message =
                format!("`{word}` under `aliases` is not a whole word of any name in these runs");
            Warning::new(Code::UnusedName, message)
        };
        self.0.keys().filter(|word| !used.contains(*word)).map(warning).collect()
    }
}
