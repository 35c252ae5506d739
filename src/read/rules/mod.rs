//! The one reader whose rules are data: the files in `readers/`, and the configuration's own.

mod pattern;
#[cfg(feature = "watch")]
mod required;
mod signs;
mod step;
mod steps;
mod tracker;
mod versions;

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use memchr::memmem;
use serde::Deserialize;

use self::pattern::Line;
pub use self::pattern::{Pattern, RuleSet};
use self::signs::Signs;
use self::tracker::Tracker;
use super::{Advice, Clock, Result, Track};
use crate::base::{Micros, Text, yaml};
use crate::model::Sight;
use crate::read::log::{Moment, Record};

const BUILT_IN: [&str; 14] = [
    include_str!("readers/argo-cd.yaml"),
    include_str!("readers/cloudformation.yaml"),
    include_str!("readers/eksctl.yaml"),
    include_str!("readers/flux.yaml"),
    include_str!("readers/github-actions.yaml"),
    include_str!("readers/gitlab.yaml"),
    include_str!("readers/helm.yaml"),
    include_str!("readers/helmfile.yaml"),
    include_str!("readers/jenkins.yaml"),
    include_str!("readers/kind.yaml"),
    include_str!("readers/kubeadm.yaml"),
    include_str!("readers/kubectl.yaml"),
    include_str!("readers/openshift-install.yaml"),
    include_str!("readers/terraform.yaml"),
];

/// A built-in reader. Its patterns are compiled only once a log needs them.
#[derive(Deserialize)]
struct Sleeping {
    name: Text,
    recognise: Vec<String>,
    #[serde(skip)]
    rules: OnceLock<RuleSet>,
}

static SLEEPING: LazyLock<[Sleeping; BUILT_IN.len()]> = LazyLock::new(|| {
    BUILT_IN.map(|file| {
        yaml::from_str(file.split("\npatterns:").next().unwrap_or(file)).expect("a test reads it")
    })
});

static BUILT_IN_SIGNS: LazyLock<Signs> =
    LazyLock::new(|| signs(SLEEPING.iter().map(|reader| &reader.recognise)));

/// The texts that wake readers, and those that stand beside a tool's version.
fn signs<'a>(lists: impl Iterator<Item = &'a Vec<String>>) -> Signs {
    let texts = lists.flatten().map(|text| text.strip_prefix('^').unwrap_or(text));
    Signs::new(&Vec::from_iter(texts.chain(versions::SIGNS)))
}

/// The rules of the configuration.
#[derive(Clone, Copy, Default)]
pub struct OwnRules<'a> {
    pub patterns: &'a [Pattern],
    pub readers: &'a [RuleSet],
}

#[derive(Clone, Default)]
pub struct Rules<'a> {
    own: OwnRules<'a>,
    /// Of the built-in readers, and then of the configuration's.
    signs: Option<Signs>,
    is_awake: Vec<bool>,
    /// The configuration's `patterns` come first, if it has any.
    trackers: Vec<Tracker<'a>>,
    /// A line without a stamp happened when the line before it did.
    now: Option<Moment>,
    /// The log's first timestamp.
    first: Option<Moment>,
    versions: BTreeMap<Text, Text>,
}

impl<'a> Rules<'a> {
    pub fn new(own: OwnRules<'a>) -> Self {
        let trackers =
            Vec::from_iter((!own.patterns.is_empty()).then(|| Tracker::new(own.patterns, None)));
        let is_awake = vec![false; BUILT_IN.len() + own.readers.len()];
        Self { own, is_awake, trackers, ..Self::default() }
    }

    #[inline]
    pub fn read(&mut self, record: &Record<'_>, may_wake: bool) -> Result<()> {
        let before = self.now;
        if may_wake {
            self.now = record.time.or(self.now);
            self.first = self.first.or(self.now);
            self.wake(record);
        }
        if self.trackers.is_empty() { Ok(()) } else { self.follow(record, before) }
    }

    fn wake(&mut self, record: &Record<'_>) {
        let line = record.whole;
        let configured = self.own.readers;
        let lists = SLEEPING.iter().map(|reader| &reader.recognise);
        let lists = lists.chain(configured.iter().map(|reader| &reader.recognise));
        let all =
            || if configured.is_empty() { BUILT_IN_SIGNS.clone() } else { signs(lists.clone()) };
        if !self.signs.get_or_insert_with(all).are_in(line) {
            return;
        }
        versions::note(line, &mut self.versions);
        for (index, texts) in lists.enumerate() {
            let is_in_line = |text: &String| match text.strip_prefix('^') {
                Some(start) => record.text.starts_with(start.as_bytes()),
                None => memmem::find(line, text.as_bytes()).is_some(),
            };
            if self.is_awake[index] || !texts.iter().any(is_in_line) {
                continue;
            }
            self.is_awake[index] = true;
            let rules = match SLEEPING.get(index) {
                Some(built_in) if configured.iter().any(|reader| reader.name == built_in.name) => {
                    continue;
                }
                Some(built_in) => built_in
                    .rules
                    .get_or_init(|| yaml::from_str(BUILT_IN[index]).expect("a test reads it")),
                None => &configured[index - BUILT_IN.len()],
            };
            self.trackers.push(Tracker::new(&rules.patterns, Some(rules)));
        }
    }

    #[cfg(feature = "watch")]
    pub fn sleeps_through(&self, lines: &[u8]) -> bool {
        self.signs.as_ref().is_some_and(|signs| !signs.are_in(lines))
            && self.trackers.iter().all(|tracker| tracker.passes_over(lines))
    }

    /// `before` is the time of the line before.
    fn follow(&mut self, record: &Record<'_>, before: Option<Moment>) -> Result<()> {
        self.now = record.time.or(self.now);
        for line in Line::all_in(record) {
            let mut is_taken = false;
            for tracker in &mut self.trackers {
                let has_matched = tracker.read(&line, record, before, self.now)?;
                // Someone who has written patterns for a tool's lines does not want them twice.
                tracker.is_replaced |= has_matched && is_taken;
                is_taken |= has_matched && tracker.tool().is_none();
            }
        }
        Ok(())
    }

    pub fn advice(&self) -> Option<Advice> {
        let has_own = !(self.own.patterns.is_empty() && self.own.readers.is_empty());
        let idle = (has_own && self.now.is_some()).then_some(Advice::IdleRules);
        self.trackers.iter().filter_map(Tracker::advice).chain(idle).min()
    }

    pub fn finish(&mut self) -> Result<Vec<Track>> {
        let wrapped: Vec<_> = self.trackers.iter().flat_map(Tracker::wrapped).collect();
        let is_used = |tracker: &&mut Tracker<'_>| {
            !tracker.is_replaced && tracker.tool().is_none_or(|tool| !wrapped.contains(&tool))
        };
        let tracks = self.trackers.iter_mut().filter(is_used).map(Tracker::finish);
        let mut tracks = tracks.collect::<Result<Vec<_>>>()?.concat();
        if let Some(track) = tracks.first_mut() {
            track.coverage.versions = self.versions.clone();
        }
        // A script may hang before its first step. A controller's log has no such beginning.
        let is_script = self.trackers.iter().all(Tracker::is_of_script);
        let first = tracks.iter_mut().filter(|track| track.clock != Clock::NONE);
        if is_script
            && let Some((track, begun)) =
                first.min_by_key(|track| track.window().from).zip(self.first)
            && (Micros::ZERO..Micros::DAY).contains(&(track.window().from - begun.at))
        {
            track.coverage.window.include(begun.at);
            track.coverage.sights.insert(Sight::Beginning);
        }
        Ok(tracks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_rules_is_built_in_and_valid() {
        let names =
            BUILT_IN.map(|file| format!("{}.yaml", yaml::from_str::<RuleSet>(file).unwrap().name));
        let folder =
            std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/read/rules/readers"));
        let mut files: Vec<_> =
            folder.unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        files.sort();
        assert_eq!(files, names);
    }
}
