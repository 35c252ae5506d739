//! Pairs the milestones of two runs by identity.
//!
//! Each run's time is then derived twice: as it is, and like for like with the other run.

use std::borrow::Cow;
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::baseline::Usual;
use crate::catalogue::Trust;
use crate::model::{Kind, Micros, Outcome, Run, Text, Tolerance};
use crate::names::single;
use crate::timeline::{Component, Gauge, Milestone, Schedule, Timeline};

/// One run, as far as the other can be held against it. It shares the run's own milestones and
/// schedule unless pairing has changed them.
pub struct Side<'a> {
    pub timeline: &'a Timeline,
    pub run: &'a Run,
    /// In order of time. A shared one is trusted no more than the other run trusts it.
    pub milestones: Cow<'a, [Milestone]>,
    /// Each one's index in the other run.
    pub twins: Vec<Option<usize>>,
    /// The indices of each component's milestones.
    by_component: FxHashMap<Text, Vec<usize>>,
    pub plain: Arc<Schedule>,
    /// The schedule from only those times that both runs show. A new component keeps all of its times.
    pub alike: Arc<Schedule>,
}

pub struct Pair<'a> {
    pub baseline: Side<'a>,
    pub candidate: Side<'a>,
    pub usual: &'a Usual<'a>,
    pub tolerance: &'a Tolerance,
    /// Each by its index in the baseline and in the candidate.
    pub renamed: Vec<(usize, usize)>,
    /// What failed or is unfinished in any of the candidate's sources, and is not ignored.
    pub faults: Vec<Milestone>,
    /// Components that began before one of the logs did.
    pub begun_earlier: FxHashSet<Text>,
}

impl<'a> Pair<'a> {
    pub fn new(usual: &'a Usual<'a>, candidate: &'a Timeline, tolerance: &'a Tolerance) -> Self {
        let (mut old, mut new) = (Side::new(usual.typical), Side::new(candidate));
        if !usual.presence.others.is_empty() {
            let own: FxHashSet<_> =
                candidate.milestones().map(|milestone| &milestone.identity).collect();
            let lacked =
                usual.presence.others.iter().filter(|other| !own.contains(&other.identity));
            old.milestones.to_mut().extend(lacked.cloned());
            old.milestones.to_mut().sort_by_key(|milestone| milestone.seen.at);
            old.twins.resize(old.milestones.len(), None);
        }
        let mut same = unique_pairs(&old, &new, |milestone| Some(&milestone.identity));
        same.retain(|&(i, j)| !single::is_only_its_job(&old.milestones[i], &new.milestones[j]));
        link(&mut old, &mut new, &same);
        let mut renamed = Vec::new();
        for way in single::WAYS {
            let mut found = unique_pairs(&old, &new, way);
            found.retain(|&(i, j)| single::may_be_same(&old.milestones[i], &new.milestones[j]));
            link(&mut old, &mut new, &found);
            renamed.extend(found);
        }
        let mut begun_earlier = distrust_before_start(&mut old, &mut new);
        begun_earlier.extend(distrust_before_start(&mut new, &mut old));

        let known: FxHashSet<_> =
            old.milestones.iter().filter(|m| m.is_timed()).map(Milestone::owner).collect();
        let alike = [old.like(&new, |_| false), new.like(&old, |name| !known.contains(name))];
        for (side, alike) in [&mut old, &mut new].into_iter().zip(alike) {
            for (index, milestone) in side.milestones.iter().enumerate() {
                side.by_component.entry(milestone.owner().clone()).or_default().push(index);
            }
            if let Cow::Owned(changed) = &side.milestones {
                side.plain = Schedule::of(changed, side.run).into();
            }
            side.alike =
                alike.map_or_else(|| side.plain.clone(), |own| Schedule::of(&own, side.run).into());
        }
        let mut faults = new.faults();
        faults.extend(new.milestones.iter().filter_map(|own| usual.faults.switched_off(own)));
        faults.retain(|fault| !tolerance.ignores(fault.owner()));
        Self { baseline: old, candidate: new, usual, tolerance, renamed, faults, begun_earlier }
    }

    /// Two shared instants make a duration, and so does one measured milestone.
    pub fn shares_enough(&self) -> bool {
        let shared = self.candidate.shared();
        let judged =
            shared.filter(|(own, _)| own.is_judged() && !self.tolerance.ignores(own.owner()));
        let mut judged = judged
            .map(|(own, twin)| own.is_measured() || self.baseline.milestones[twin].is_measured());
        judged.next().is_some_and(|is_measured| is_measured || judged.next().is_some())
    }

    /// A component's milestones in both runs.
    pub fn milestones_of(&self, component: &Text) -> impl Iterator<Item = &Milestone> {
        self.baseline.of(component).chain(self.candidate.of(component)).map(|(own, _)| own)
    }

    /// One of the candidate's components as all of its sources show it. A fault may lie in a source
    /// that the baseline lacks.
    pub fn whole(&self, name: &Text) -> Option<&Arc<Component>> {
        let side = &self.candidate;
        side.timeline.whole.components.get(name).or(side.plain.components.get(name))
    }

    /// How long a component takes in the baselines.
    pub fn usual_time(&self, name: &Text) -> Option<Micros> {
        let median = self.usual.times.band(name, Gauge::Whole).map(|band| band.spread.median);
        median.or_else(|| self.baseline.plain.components.get(name)?.time(Gauge::Whole))
    }

    pub fn at_work(&self, component: &Text) -> Micros {
        self.whole(component).map_or(Micros::ZERO, |own| own.at_least())
    }
}

impl<'a> Side<'a> {
    fn new(timeline: &'a Timeline) -> Self {
        Self {
            timeline,
            run: &timeline.run,
            milestones: Cow::Borrowed(&timeline.milestones),
            twins: vec![None; timeline.milestones.len()],
            by_component: FxHashMap::default(),
            plain: timeline.schedule.clone(),
            alike: timeline.schedule.clone(),
        }
    }

    /// Its faults, each under the component that pairing has given its milestone.
    fn faults(&self) -> Vec<Milestone> {
        let faulty = self.milestones.iter().filter(|m| m.seen.outcome >= Outcome::Unfinished);
        let paired: FxHashMap<_, _> = faulty.map(|own| (&own.identity, own.owner())).collect();
        let fault = |fault: &Milestone| {
            let mut fault = fault.clone();
            fault.assigned.component =
                (*paired.get(&fault.identity).unwrap_or(&fault.owner())).clone();
            fault
        };
        self.timeline.faults.iter().map(fault).collect()
    }

    /// The milestones that both runs have, each with its twin's index.
    pub fn shared(&self) -> impl DoubleEndedIterator<Item = (&Milestone, usize)> + Clone {
        self.milestones.iter().zip(&self.twins).filter_map(|(own, twin)| Some((own, (*twin)?)))
    }

    /// A component's milestones, each with its twin's index.
    pub fn of(
        &self,
        component: &Text,
    ) -> impl Iterator<Item = (&Milestone, Option<usize>)> + use<'_> {
        let indices = self.by_component.get(component).into_iter().flatten();
        indices.map(|&index| (&self.milestones[index], self.twins[index]))
    }

    /// When this run had a milestone, given by its index in the `other`.
    pub fn time_of(&self, other: &Self, index: usize) -> Option<Micros> {
        other.twins[index].map(|own| self.milestones[own].seen.at)
    }

    /// A copy of its milestones without the times that the `other` run does not show. Nothing, if no
    /// time had to be removed.
    fn like(&self, other: &Self, is_new: impl Fn(&Text) -> bool) -> Option<Vec<Milestone>> {
        let mut reduced = Cow::Borrowed(&*self.milestones);
        for (index, (own, twin)) in self.milestones.iter().zip(&self.twins).enumerate() {
            let has_end = own.seen.end.is_some()
                || !own.stated.is_empty()
                || own.seen.outcome != Outcome::Done;
            match twin.map(|twin| &other.milestones[twin]) {
                None if (own.stated.is_empty() || !own.is_timed()) && !is_new(own.owner()) => {
                    let own = &mut reduced.to_mut()[index];
                    own.assigned.trust = Trust::Info;
                    own.stated.clear();
                }
                Some(twin) if has_end && (own.stated.is_empty() || twin.stated.is_empty()) => {
                    reduced.to_mut()[index].forget_end()
                }
                _ => {}
            }
        }
        match reduced {
            Cow::Owned(changed) => Some(changed),
            Cow::Borrowed(_) => None,
        }
    }
}

/// The unpaired milestones that are the only ones with their key in both runs, by their indices.
fn unique_pairs<'m, K: Hash + Eq>(
    old: &'m Side<'_>,
    new: &'m Side<'_>,
    key: impl Fn(&'m Milestone) -> Option<K>,
) -> Vec<(usize, usize)> {
    let unique = |side: &'m Side<'_>| {
        let mut found = FxHashMap::default();
        let unpaired =
            side.milestones.iter().enumerate().filter(|(index, _)| side.twins[*index].is_none());
        for (index, key) in unpaired.filter_map(|(index, milestone)| Some((index, key(milestone)?)))
        {
            found.entry(key).and_modify(|only| *only = None).or_insert(Some(index));
        }
        found
    };
    let in_new = unique(new);
    let mut pairs: Vec<_> =
        unique(old).into_iter().filter_map(|(key, index)| index.zip(*in_new.get(&key)?)).collect();
    pairs.sort_unstable();
    pairs
}

/// Makes twins of milestones. A guessed component depends on the rest of its run, and must not differ
/// between the two, so both get the baseline's.
fn link<'a>(old: &mut Side<'a>, new: &mut Side<'a>, pairs: &[(usize, usize)]) {
    for &(i, j) in pairs {
        (old.twins[i], new.twins[j]) = (Some(j), Some(i));
        let (first, second) = (&old.milestones[i], &new.milestones[j]);
        let (trust, is_frame) =
            (first.trust().min(second.trust()), first.is_frame || second.is_frame);
        let component = first.owner().clone();
        for (side, index) in [(&mut *old, i), (&mut *new, j)] {
            let own = &side.milestones[index];
            if (own.trust(), own.is_frame, own.owner()) != (trust, is_frame, &component) {
                let own = &mut side.milestones.to_mut()[index];
                (own.assigned.trust, own.is_frame, own.assigned.component) =
                    (trust, is_frame, component.clone());
            }
        }
    }
}

/// A server announces existing API groups again and again, so a log without its start shows old
/// ones as if they were new. Anything else marks where it really begins. Returns the components
/// that had begun by then.
fn distrust_before_start(whole: &mut Side<'_>, tail: &mut Side<'_>) -> FxHashSet<Text> {
    let is_blind =
        |kind: Kind| tail.run.showing(kind).map(|own| own.has_start).max() == Some(false);
    let is_anchor = |(own, twin): (&Milestone, &Option<usize>)| {
        twin.is_some()
            && own.is_timed()
            && own.seen.kind != Kind::ApiGroup
            && is_blind(own.seen.kind)
    };
    let before = whole
        .milestones
        .iter()
        .zip(&whole.twins)
        .position(is_anchor)
        .unwrap_or(whole.milestones.len());
    let unseen: Vec<_> = (0..before)
        .filter(|&index| {
            whole.milestones[index].is_timed() && is_blind(whole.milestones[index].seen.kind)
        })
        .collect();
    for &index in &unseen {
        if let Some(twin) = whole.twins[index] {
            whole.milestones.to_mut()[index].assigned.trust = Trust::Presence;
            tail.milestones.to_mut()[twin].assigned.trust = Trust::Presence;
        }
    }
    let is_lost = |index: &&usize| !tail.run.has_start() || whole.twins[**index].is_none();
    unseen.iter().filter(is_lost).map(|&index| whole.milestones[index].owner().clone()).collect()
}
