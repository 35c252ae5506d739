//! Pairs the things of one run with the known things that it seems to lack.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::affixes::{self, Affix, Rewrite};
use super::namespaces::{self, Holdings, Kinship};
use super::single;
use super::steps::{self, NumberedStep};
use super::thing::{Thing, run_the_same};
use crate::base::{Text, generated};
use crate::model::{Identity, Kind, NamePair, in_namespace};
use crate::timeline::catalogue::{Catalogue, is_generic};

type KnownThings<'a> = IndexMap<Identity, Thing<'a>, FxBuildHasher>;

pub struct Pairing<'a> {
    known: &'a KnownThings<'a>,
    own: &'a [Thing<'a>],
    catalogue: Catalogue<'a>,
    /// For each thing of this run, the index of the known one that it is.
    twins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    /// The things of this run that are paired although no translation explains their names.
    renamed: Vec<usize>,
    rules: Vec<Rewrite<'a>>,
    /// The names of this run that a rule has turned into known ones.
    rewritten: FxHashMap<&'a str, &'a str>,
    /// The namespaces that only this run has, each with its counterpart.
    namespaces: FxHashMap<&'a str, &'a str>,
    shown: IndexSet<NamePair>,
}

impl<'a> Pairing<'a> {
    /// Gives `things` the names and owners of the `known` ones, and returns what was translated.
    pub fn translate(
        known: &KnownThings<'_>,
        things: &mut [Thing<'_>],
        catalogue: Catalogue<'_>,
    ) -> Vec<NamePair> {
        let mut pairing = Pairing::new(known, things, catalogue);
        if pairing.unpaired().iter().all(|side| !side.is_empty()) {
            pairing.learn_affixes();
            pairing.pair_objects();
            pairing.pair_steps();
            pairing.pair_renamed();
        }
        let (changes, renamed, shown) = (pairing.changes(), pairing.renamed, pairing.shown);
        for index in renamed {
            things[index].is_renamed = true;
        }
        for (index, written, owner) in changes {
            things[index].rename(written);
            things[index].owner = owner;
        }
        shown.into_iter().collect()
    }

    fn new(known: &'a KnownThings<'a>, own: &'a [Thing<'a>], catalogue: Catalogue<'a>) -> Self {
        let twins: Vec<_> = own.iter().map(|thing| known.get_index_of(&thing.identity)).collect();
        let mut is_taken = vec![false; known.len()];
        for &twin in twins.iter().flatten() {
            is_taken[twin] = true;
        }
        let (rewritten, namespaces, shown) = Default::default();
        Self {
            known,
            own,
            catalogue,
            twins,
            is_taken,
            renamed: Vec::new(),
            rules: Vec::new(),
            rewritten,
            namespaces,
            shown,
        }
    }

    /// The known things and this run's that have no twin yet, each with its index.
    fn unpaired(&self) -> [Vec<(usize, &'a Thing<'a>)>; 2] {
        // API groups and the server's own milestones have the same names in every cluster.
        let may_differ = |(_, own): &(usize, &Thing<'_>)| {
            !matches!(own.identity.kind, Kind::ApiGroup | Kind::FirstUse | Kind::ControlPlane)
        };
        let known = self.known.values().enumerate().filter(|(index, _)| !self.is_taken[*index]);
        let own = self.own.iter().enumerate().filter(|(index, _)| self.twins[*index].is_none());
        [known.filter(may_differ).collect(), own.filter(may_differ).collect()]
    }

    fn run_the_same(&self, known: usize, own: usize) -> Option<bool> {
        run_the_same(self.known[known].milestone, self.own[own].milestone)
    }

    fn link(&mut self, known: usize, own: usize) {
        (self.twins[own], self.is_taken[known]) = (Some(known), true);
    }

    fn learn_affixes(&mut self) {
        let [known, own] = self.unpaired().map(|side| {
            let mut by_name: IndexMap<&str, &Thing<'_>, FxBuildHasher> = IndexMap::default();
            for (_, thing) in side.into_iter().filter(|(_, thing)| !thing.is_phrase()) {
                // Of a Service and a workload of one name, the workload knows its images.
                let kept = by_name.entry(thing.halves().1).or_insert(thing);
                if thing.identity.kind == Kind::Workload {
                    *kept = thing;
                }
            }
            by_name
        });
        let [left, right] = [(&known, &own), (&own, &known)].map(|(side, other)| {
            side.keys().copied().filter(|name| !other.contains_key(name)).collect::<Vec<_>>()
        });
        let mut used = FxHashSet::default();
        for (rule, mut matches) in affixes::rules(&left, &right) {
            let sameness = |own_match: &affixes::Rewritten<'_>| {
                let (theirs, ours) = (known[left[own_match.known]], own[right[own_match.own]]);
                run_the_same(theirs.milestone, ours.milestone)
            };
            matches.retain(|m| {
                !used.contains(&m.known)
                    && !self.rewritten.contains_key(right[m.own])
                    && sameness(m) != Some(false)
            });
            // `mysql-api` and `mysql-metrics` do not become `postgres-api` and `postgres-metrics`.
            let is_swap = rule.known != Affix::default() && rule.own != Affix::default();
            let telling = matches
                .iter()
                .filter(|m| !is_swap || !is_generic(m.stem) || sameness(m) == Some(true));
            let is_label = |word| {
                generated::lasting_words(word).is_empty()
                    || !(is_generic(word) || self.catalogue.knows(word))
            };
            if telling.count() > 1 && rule.words().all(is_label) {
                used.extend(matches.iter().map(|m| m.known));
                self.rewritten.extend(matches.iter().map(|m| (right[m.own], left[m.known])));
                self.rules.push(rule);
            }
        }
    }

    /// Pairs what has the same name once the affixes are translated and the ids are left out: first
    /// within the namespaces that both sides have, and then across namespaces.
    fn pair_objects(&mut self) {
        let [known, own] = self.holdings();
        for (namespace, things) in &own {
            let matches = known.get(namespace).map(|theirs| self.matches(theirs, things));
            self.link_objects(matches.unwrap_or_default());
        }
        let [known, own] = self.holdings();
        let all_known: FxHashSet<_> = self.known.values().map(|thing| thing.halves().0).collect();
        let all_own: FxHashSet<_> = self.own.iter().map(|thing| thing.halves().0).collect();
        for ((left, right), kinship) in namespaces::proposals(&known, &own) {
            let Some(((&there, theirs), (&here, ours))) =
                known.get_index(left).zip(own.get_index(right))
            else {
                continue;
            };
            if there.is_empty()
                || here.is_empty()
                || (all_known.contains(here) && all_own.contains(there))
            {
                continue;
            }
            let matches = self.matches(theirs, ours);
            // `billing/api` and `search/api` have nothing in common but a word that anyone may use.
            let is_telling = |&(known, own): &(usize, usize)| {
                !is_generic(self.known[known].halves().1)
                    || self.run_the_same(known, own) == Some(true)
            };
            let is_mostly_same = matches.len() * 2 > theirs.len().min(ours.len());
            let is_same = match kinship {
                Kinship::Same => !matches.is_empty(),
                Kinship::Related | Kinship::None => {
                    is_mostly_same && matches.iter().any(is_telling)
                }
            };
            // One object that has moved to another namespace is a finding of its own.
            let is_single = matches.len() == 1
                && (all_known.contains(here) || all_own.contains(there))
                && kinship != Kinship::Same;
            if is_same && !is_single {
                self.shown.insert(NamePair { baseline: there.into(), candidate: here.into() });
                if !all_known.contains(here) {
                    self.namespaces.entry(here).or_insert(there);
                }
                self.link_objects(matches);
            }
        }
    }

    fn holdings(&self) -> [Holdings<'a>; 2] {
        let mut sides = [Holdings::default(), Holdings::default()];
        for (side, things) in self.unpaired().into_iter().enumerate() {
            for (index, thing) in things {
                let (namespace, name) = thing.halves();
                let name = self.rewritten.get(name).filter(|_| side == 1).unwrap_or(&name);
                let content = (thing.group(), generated::lasting_words(name));
                sides[side].entry(namespace).or_default().push((content, index));
            }
        }
        sides
    }

    /// The things of two namespaces that are still unpaired and can only be each other.
    fn matches(
        &self,
        known: &[(namespaces::Content<'_>, usize)],
        own: &[(namespaces::Content<'_>, usize)],
    ) -> Vec<(usize, usize)> {
        let mut by_content: IndexMap<_, [Vec<usize>; 2], FxBuildHasher> = IndexMap::default();
        for (content, index) in own.iter().filter(|(_, index)| self.twins[*index].is_none()) {
            by_content.entry(content).or_default()[1].push(*index);
        }
        for (content, index) in known.iter().filter(|(_, index)| !self.is_taken[*index]) {
            if let Some([theirs, _]) = by_content.get_mut(content) {
                theirs.push(*index);
            }
        }
        let of_content = |[theirs, ours]: [Vec<usize>; 2]| -> Vec<(usize, usize)> {
            if let ([known], [own]) = (&theirs[..], &ours[..]) {
                return vec![(*known, *own)];
            }
            // `api-eu` and `api-us` are two things, so here the whole name decides.
            let by_name: FxHashMap<_, _> =
                theirs.iter().map(|&index| (self.known[index].halves().1, index)).collect();
            let twin = |&own: &usize| {
                let name = self.own[own].halves().1;
                Some((*by_name.get(self.rewritten.get(name).unwrap_or(&name))?, own))
            };
            ours.iter().filter_map(twin).collect()
        };
        let found = by_content.into_values().flat_map(of_content);
        found.filter(|&(known, own)| self.run_the_same(known, own) != Some(false)).collect()
    }

    fn link_objects(&mut self, matches: Vec<(usize, usize)>) {
        for (known, own) in matches {
            let (theirs, ours) = (self.known[known].halves().1, self.own[own].halves().1);
            if self.is_taken[known] {
                continue;
            }
            self.link(known, own);
            let rule = self.rules.iter().find(|rule| rule.apply(ours).as_deref() == Some(theirs));
            if theirs != ours {
                let by_itself = NamePair { baseline: theirs.into(), candidate: ours.into() };
                self.shown.insert(rule.map_or(by_itself, Rewrite::shown));
            }
        }
    }

    fn pair_steps(&mut self) {
        let [_, unpaired] = self.unpaired();
        let phrases = unpaired.iter().filter(|(_, thing)| thing.is_phrase());
        let groups: IndexSet<_> = phrases.map(|(_, thing)| thing.group()).collect();
        for group in groups {
            let in_group = |(_, thing): &(usize, &Thing<'_>)| thing.group() == group;
            let known: Vec<_> = self.known.values().enumerate().filter(in_group).collect();
            let own: Vec<_> = self.own.iter().enumerate().filter(in_group).collect();
            let step =
                |number, thing: &'a Thing<'a>| NumberedStep { number, name: &thing.identity.name };
            let old: Vec<_> = known.iter().map(|&(number, thing)| step(number, thing)).collect();
            let number = |index: usize| self.twins[index].unwrap_or(self.known.len() + index);
            let new: Vec<_> =
                own.iter().map(|&(index, thing)| step(number(index), thing)).collect();
            for (left, right) in steps::pairs(&old, &new, self.catalogue) {
                let ((known, theirs), (own, ours)) = (known[left], own[right]);
                if !self.is_taken[known] && self.twins[own].is_none() {
                    self.link(known, own);
                    let pair = NamePair {
                        baseline: theirs.written.clone(),
                        candidate: ours.written.clone(),
                    };
                    if !group.0.is_detail() {
                        self.shown.insert(pair);
                    }
                }
            }
        }
    }

    fn pair_renamed(&mut self) {
        for kept_by in single::WAYS {
            let mut alike: IndexMap<_, [Vec<usize>; 2], FxBuildHasher> = IndexMap::default();
            for (side, things) in self.unpaired().into_iter().enumerate() {
                // What lies in a namespace that is made anew for each run comes and goes, and is not renamed.
                let lasts = |thing: &Thing<'_>| {
                    thing.milestone.role.is_judged() && !generated::has_id(thing.halves().0)
                };
                for (index, thing) in things.into_iter().filter(|(_, thing)| lasts(thing)) {
                    if let Some(kept) = kept_by(thing) {
                        alike.entry((thing.group(), kept)).or_default()[side].push(index);
                    }
                }
            }
            for [theirs, ours] in alike.into_values() {
                if let (&[known], &[own]) = (&theirs[..], &ours[..])
                    && single::may_be_same(self.known[known].milestone, self.own[own].milestone)
                {
                    self.link(known, own);
                    self.renamed.push(own);
                }
            }
        }
    }

    /// The new name and owner of each thing for which either changes. What has no twin is translated
    /// by the same rules, so that a third run which has it can be paired with it.
    fn changes(&self) -> Vec<(usize, Text, Option<Text>)> {
        let paired = self.own.iter().zip(&self.twins);
        let paired = paired.filter_map(|(thing, twin)| Some((thing, &self.known[(*twin)?])));
        let mut owners: FxHashMap<&Text, &Text> = FxHashMap::default();
        for (own, twin) in paired.filter(|_| self.twins.contains(&None)) {
            owners.extend(own.owner.as_ref().zip(twin.owner.as_ref()));
            // A task names its role as its owner.
            if matches!(own.identity.kind, Kind::Role | Kind::Play) {
                owners.insert(&own.written, &twin.written);
            }
        }
        let rules = self.rules.iter().filter(|rule| rule.own != Affix::default());
        let by_rule = |name: &str| rules.clone().find_map(|rule| rule.apply(name));
        let mut taken = FxHashSet::default();
        let unpaired = self.own.iter().zip(&self.twins).filter(|(_, twin)| twin.is_none());
        taken.extend(unpaired.map(|(own, _)| own.identity.clone()));
        let change = |(index, own): (usize, &Thing<'_>)| {
            let (written, owner) = match self.twins[index].map(|twin| &self.known[twin]) {
                Some(twin) if twin.identity == own.identity => {
                    (own.written.clone(), twin.owner.clone().or(own.owner.clone()))
                }
                Some(twin) => (twin.written.clone(), twin.owner.clone()),
                None => {
                    let (namespace, name) = own.halves();
                    let namespace = self.namespaces.get(namespace).unwrap_or(&namespace);
                    let written = in_namespace(namespace, by_rule(name).as_deref().unwrap_or(name));
                    let identity =
                        Identity::new(own.identity.kind, own.identity.tool.clone(), &written);
                    let is_free = !self.known.contains_key(&identity) && taken.insert(identity);
                    let owner = own.owner.as_ref().map(|owner| match owners.get(owner) {
                        Some(&known) => known.clone(),
                        None => by_rule(owner).map_or(owner.clone(), Text::from),
                    });
                    (if is_free { written } else { own.written.clone() }, owner)
                }
            };
            (written != own.written || owner != own.owner).then_some((index, written, owner))
        };
        self.own.iter().enumerate().filter_map(change).collect()
    }
}
