//! The one matcher of names. It pairs the things of one run with the known things that it seems to lack.
//!
//! Each [`Likeness`] reduces a thing to a key. Two things are paired if they alone have the same key, and nothing
//! shows that they are different programs. The surest likeness is tried first.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::command;
use super::labels::Labels;
use super::thing::{Thing, is_only_its_job, run_the_same};
use crate::base::{Both, generated};
use crate::model::{Identity, Kind};
use crate::timeline::catalogue::{Catalogue, is_generic};

pub type KnownThings<'a> = IndexMap<Identity, Thing<'a>, FxBuildHasher>;

/// What two things with different names may have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// Their names, without the labels of each run: `eu1-db` and `us2-db`.
    Words,
    /// The same, also without ids and environments: `pr-42/db` and `staging/db`.
    LastingWords,
    /// Their names, in two namespaces that each only one run has: `auth/sso` and `identity/sso`.
    OtherNamespace,
    /// Their chart and their images, in two releases that each only one run has.
    Chart,
    /// Their names, apart from those of two releases that were paired by their chart.
    Release,
    /// Their command, and the step that they follow.
    Command,
    // From here on, no translation explains the difference. It is reported as `renamed`.
    /// Their name, in any namespace.
    Name,
    /// Their name, apart from a version or a last number: `migrate-1-4-2` and `migrate-1-5-0`.
    Stem,
    /// Their component, which has lost one Service and gained one.
    Component,
}

/// Paired namespaces may tell apart what was ambiguous, so `LastingWords` is asked again after them.
const ORDER: [Likeness; 10] = {
    use Likeness::*;
    [
        Words, LastingWords, OtherNamespace, LastingWords, Chart, Release, Command, Name, Stem,
        Component,
    ]
};

/// The index of a known thing, and that of one of this run's.
type Indices = Both<usize>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Whose {
    Known,
    Own,
}

pub struct Matcher<'a> {
    known: &'a KnownThings<'a>,
    own: &'a [Thing<'a>],
    catalogue: Catalogue<'a>,
    /// For each thing of this run, the index of the known one that it is.
    twins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    /// The namespaces and the releases that both runs have.
    shared_namespaces: FxHashSet<&'a str>,
    shared_releases: FxHashSet<&'a str>,
    labels: Both<Labels<'a>>,
    found: Matches<'a>,
}

/// What the matcher has learned about a run.
#[derive(Default)]
pub struct Matches<'a> {
    /// The things that are the same although their names differ.
    pub pairs: Vec<(Indices, Likeness)>,
    /// Each namespace and each release that only this run has, with its known counterpart.
    pub namespaces: FxHashMap<&'a str, &'a str>,
    pub releases: FxHashMap<&'a str, &'a str>,
    /// The labels of this run that several pairs have borne out.
    pub labels: Labels<'a>,
}

impl<'a> Matcher<'a> {
    /// Returns, for each of this run's things, the index of the known one that it is.
    pub fn run(
        known: &'a KnownThings<'a>,
        own: &'a [Thing<'a>],
        catalogue: Catalogue<'a>,
    ) -> (Vec<Option<usize>>, Matches<'a>) {
        let twins: Vec<_> = own.iter().map(|thing| known.get_index_of(&thing.identity)).collect();
        let mut is_taken = vec![false; known.len()];
        for &twin in twins.iter().flatten() {
            is_taken[twin] = true;
        }
        if !twins.contains(&None) || !is_taken.contains(&false) {
            return (twins, Matches::default());
        }
        let all = Both::new(Vec::from_iter(known.values()), Vec::from_iter(own));
        let shared = |part: fn(&'a Thing<'a>) -> &'a str| {
            let parts =
                all.as_ref().map(|things| FxHashSet::from_iter(things.iter().copied().map(part)));
            &parts.baseline & &parts.candidate
        };
        let mut matcher = Self {
            shared_namespaces: shared(Thing::namespace),
            shared_releases: shared(|thing| thing.release().unwrap_or_default()),
            labels: all
                .as_ref()
                .zip(all.as_ref().swapped())
                .map(|(one, other)| Labels::of(one, other, catalogue)),
            found: Matches::default(),
            known,
            own,
            catalogue,
            twins,
            is_taken,
        };
        for likeness in ORDER {
            let proposals = matcher.proposals(likeness);
            for pair in matcher.borne_out(proposals, likeness) {
                matcher.link(pair, likeness);
            }
        }
        (matcher.twins, matcher.found)
    }

    fn things(&self, pair: Indices) -> Both<&'a Thing<'a>> {
        Both::new(&self.known[pair.baseline], &self.own[pair.candidate])
    }

    /// The unpaired things that alone have the same key, and may be the same program.
    fn proposals(&self, likeness: Likeness) -> Vec<Indices> {
        let mut alike: IndexMap<_, Both<Vec<usize>>, FxBuildHasher> = IndexMap::default();
        let known = self.known.values().enumerate().map(|(index, thing)| {
            (Whose::Known, index, thing, self.is_taken[index].then_some(index))
        });
        let own = self
            .own
            .iter()
            .enumerate()
            .map(|(index, thing)| (Whose::Own, index, thing, self.twins[index]));
        // A step's place is the last paired step before it, by that one's index among the known things.
        let mut places = FxHashMap::default();
        for (whose, index, thing, twin) in known.chain(own) {
            let place = places.entry((whose == Whose::Own, thing.group())).or_insert(None);
            if twin.is_some() {
                *place = twin;
            } else if let Some(key) = self.key(likeness, whose, thing) {
                let place = if likeness == Likeness::Command { *place } else { None };
                let found = alike.entry((thing.group(), place, key)).or_default();
                if whose == Whose::Own { &mut found.candidate } else { &mut found.baseline }
                    .push(index);
            }
        }
        let mut proposals = Vec::new();
        for Both { baseline, candidate } in alike.into_values() {
            // Several steps of one command are told apart by their order.
            if baseline.len() == candidate.len()
                && (baseline.len() == 1 || likeness == Likeness::Command)
            {
                proposals.extend(
                    baseline.into_iter().zip(candidate).map(|(known, own)| Both::new(known, own)),
                );
            }
        }
        proposals.retain(|&pair| self.may_be_same(self.things(pair), likeness));
        proposals
    }

    /// Nothing, if this likeness says nothing about the thing.
    fn key(&self, likeness: Likeness, whose: Whose, thing: &'a Thing<'a>) -> Option<[String; 2]> {
        // API groups and the server's own milestones have the same names in every cluster.
        if matches!(thing.identity.kind, Kind::ApiGroup | Kind::FirstUse | Kind::ControlPlane) {
            return None;
        }
        let (namespace, name) = (thing.namespace(), thing.name());
        let labels =
            if whose == Whose::Own { &self.labels.candidate } else { &self.labels.baseline };
        let lasting = |text: &str| generated::lasting_words(&labels.removed_from(text));
        let namespace = match self.found.namespaces.get(namespace) {
            Some(known) if whose == Whose::Own => known,
            _ => namespace,
        };
        // Two namespaces that both runs have are two, however alike their names are. So are the kinds that
        // kubectl writes in that place.
        let is_settled =
            self.shared_namespaces.contains(namespace) || thing.milestone.seen.is_hearsay();
        let namespace_by = |words: String| if is_settled { namespace.to_owned() } else { words };
        // What lies in a namespace that is made anew for each run comes and goes, and is not renamed.
        let lasts = thing.milestone.role.is_judged() && !generated::has_id(namespace);
        Some(match likeness {
            Likeness::Words => {
                [namespace_by(labels.removed_from(namespace)), labels.removed_from(name)]
            }
            Likeness::LastingWords => [namespace_by(lasting(namespace)), lasting(name)],
            Likeness::OtherNamespace if !is_settled && !namespace.is_empty() => {
                [String::new(), lasting(name)]
            }
            Likeness::Chart if !self.shared_releases.contains(thing.release()?) => {
                [format!("{namespace} {}", thing.program()?), thing.name_in_release()]
            }
            Likeness::Release => {
                let release = thing.release()?;
                let known =
                    if whose == Whose::Own { self.found.releases.get(release)? } else { release };
                [format!("{namespace} {known}"), thing.name_in_release()]
            }
            Likeness::Command if thing.is_phrase() => {
                [String::new(), command::of(name, self.catalogue)]
            }
            Likeness::Name if lasts && thing.identity.namespace.is_some() => {
                [String::new(), name.into()]
            }
            Likeness::Stem if lasts && thing.is_object() => {
                [namespace.into(), generated::without_version(name)?]
            }
            Likeness::Component if lasts && thing.identity.kind == Kind::Service => {
                [String::new(), thing.milestone.component().into()]
            }
            _ => return None,
        })
    }

    fn may_be_same(&self, things: Both<&Thing<'_>>, likeness: Likeness) -> bool {
        let milestones = things.map(|thing| thing.milestone);
        let fits = match likeness {
            Likeness::Command => command::differ_in_one_argument(things.map(Thing::name)),
            Likeness::Name => is_telling(things, things.baseline.name()),
            _ => true,
        };
        fits && run_the_same(milestones) != Some(false) && !is_only_its_job(milestones)
    }

    /// A label or a namespace is a guess until enough of the pairs that rest on it bear it out.
    fn borne_out(&mut self, mut proposals: Vec<Indices>, likeness: Likeness) -> Vec<Indices> {
        if likeness > Likeness::OtherNamespace {
            return proposals;
        }
        let dropped = |pair: Indices| {
            self.things(pair).zip(self.labels.as_ref()).map(|(thing, labels)| {
                let namespace = thing.namespace();
                let is_guessed = likeness != Likeness::OtherNamespace
                    && !self.shared_namespaces.contains(namespace)
                    && !self.found.namespaces.contains_key(namespace);
                labels.chosen_in([if is_guessed { namespace } else { "" }, thing.name()])
            })
        };
        let stem =
            |pair: Indices| self.labels.baseline.removed_from(self.things(pair).baseline.name());
        let mut support: FxHashMap<&str, FxHashSet<String>> = FxHashMap::default();
        for &pair in &proposals {
            let words = dropped(pair);
            // `mysql-api` and `mysql-metrics` do not become `postgres-api` and `postgres-metrics`.
            let is_swap = words.as_ref().all(|words| !words.is_empty());
            if !is_swap || is_telling(self.things(pair), &stem(pair)) {
                for word in words.each().flatten() {
                    support.entry(word).or_default().insert(stem(pair));
                }
            }
        }
        let is_borne_out = |word: &str| {
            support.get(word).is_some_and(|stems| stems.len() > 1) || self.found.labels.has(word)
        };
        proposals.retain(|&pair| dropped(pair).each().flatten().all(is_borne_out));
        if likeness == Likeness::OtherNamespace {
            proposals = self.in_like_namespaces(proposals);
        }
        let words: Vec<_> =
            proposals.iter().flat_map(|&pair| dropped(pair).each().flatten()).collect();
        self.found.labels.extend(words);
        proposals
    }

    /// Two namespaces are the same if most things of the smaller one pair up, and one of those is telling.
    fn in_like_namespaces(&self, proposals: Vec<Indices>) -> Vec<Indices> {
        let mut sizes: FxHashMap<&str, usize> = FxHashMap::default();
        for thing in self.known.values().chain(self.own) {
            *sizes.entry(thing.namespace()).or_default() += 1;
        }
        let mut groups: IndexMap<_, Vec<Indices>> = IndexMap::new();
        for pair in proposals {
            let namespaces = self.things(pair).map(Thing::namespace);
            groups.entry((namespaces.baseline, namespaces.candidate)).or_default().push(pair);
        }
        groups.retain(|(known, own), pairs| {
            let mut things = pairs.iter().map(|&pair| self.things(pair));
            pairs.len() * 2 > sizes[known].min(sizes[own])
                && things.any(|things| is_telling(things, things.baseline.name()))
        });
        groups.into_values().flatten().collect()
    }

    fn link(&mut self, pair: Indices, likeness: Likeness) {
        (self.twins[pair.candidate], self.is_taken[pair.baseline]) = (Some(pair.baseline), true);
        self.found.pairs.push((pair, likeness));
        let Both { baseline: known, candidate: own } = self.things(pair);
        if likeness <= Likeness::OtherNamespace && !self.shared_namespaces.contains(own.namespace())
        {
            self.found.namespaces.entry(own.namespace()).or_insert(known.namespace());
            self.shared_namespaces.insert(known.namespace());
        } else if likeness == Likeness::Chart {
            self.found.releases.extend(own.release().zip(known.release()));
        }
    }
}

/// `billing/api` and `search/api` have nothing in common but a word that anyone may use, unless their images agree.
fn is_telling(things: Both<&Thing<'_>>, stem: &str) -> bool {
    !is_generic(stem) || run_the_same(things.map(|thing| thing.milestone)) == Some(true)
}
