//! Why a component is slower: the gap that grew most, and what the server said meanwhile.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::pair::{Pair, Point};
use super::timing::Scope;
use super::{History, Measure, Step};
use crate::sighting::{Evidence, Identity, Kind};
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::saved::Group;
use crate::timeline::{Milestone, evidence};

pub struct Explainer<'a> {
    pair: &'a Pair<'a>,
    history: &'a History,
    /// Over all timed milestones, and over the shared ones.
    views: [View<'a>; 2],
    evidence: HashMap<&'a Text, Vec<&'a Evidence>>,
    tasks: HashMap<&'a Text, Vec<Step>>,
}

struct View<'a> {
    candidate: &'a [Point<'a>],
    /// Each component's indices in `candidate`.
    own: HashMap<&'a Text, Vec<usize>>,
    /// For each shared milestone: when the baseline went on to another component.
    left_at: HashMap<(&'a Identity, bool), Micros>,
}

impl<'a> View<'a> {
    fn new(baseline: &'a [Point<'a>], candidate: &'a [Point<'a>], twins: &'a [Point<'a>]) -> Self {
        let mut own: HashMap<_, Vec<_>> = HashMap::new();
        candidate
            .iter()
            .enumerate()
            .for_each(|(index, point)| own.entry(point.component).or_default().push(index));
        let mut left_at = HashMap::new();
        let stretches: Vec<_> = baseline.chunk_by(|a, b| a.component == b.component).collect();
        for pair in stretches.windows(2) {
            let twins = pair[0].iter().filter_map(|point| Some(&twins[point.tag.twin?]));
            left_at.extend(twins.map(|twin| ((twin.tag.identity, twin.is_end), pair[1][0].at)));
        }
        Self { candidate, own, left_at }
    }

    fn own(&self, name: &Text) -> &[usize] {
        self.own.get(name).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Explainer<'a> {
    pub fn new(pair: &'a Pair<'a>, history: &'a History) -> Self {
        let (old, new) = (&pair.baseline, &pair.candidate);
        let views = [(&old.timed, &new.timed), (&old.shared, &new.shared)]
            .map(|(baseline, candidate)| View::new(&baseline.0, &candidate.0, &new.judged.0));
        Self {
            pair,
            history,
            views,
            evidence: evidence::by_component(new.timeline),
            tasks: tasks(pair),
        }
    }

    /// The other components whose milestones lie in the time that `scope` gives to this one.
    pub fn inside(&self, name: &Text, scope: Scope) -> IndexSet<Text> {
        let [timed, shared] = &self.views;
        let own = shared.own(name);
        let stretches: Vec<_> = match (scope, own) {
            _ if self.pair.is_measured() => Vec::new(),
            (Scope::Shared, _) => own.iter().map(|&index| (index, index + 1)).collect(),
            (Scope::Own, [first, .., last]) => vec![(*first, *last)],
            _ => Vec::new(),
        };
        let mut found = IndexSet::new();
        for (from, to) in stretches {
            let (from, Some(to)) = (&shared.candidate[from], shared.candidate.get(to)) else {
                continue;
            };
            let after =
                &timed.candidate[timed.candidate.partition_point(|point| point.at <= from.at)..];
            let inside =
                after.iter().take_while(|point| point.at < to.at).map(|point| point.component);
            found.extend(inside.filter(|other| *other != name).cloned());
        }
        found
    }

    pub fn step(&self, name: &Text, scope: Scope) -> Option<Step> {
        if self.pair.is_measured() {
            return self.tasks.get(name)?.iter().max_by_key(|step| step.measure.delta).cloned();
        }
        let view = &self.views[usize::from(scope != Scope::Duration)];
        let shared: Vec<_> =
            view.own(name).iter().filter(|&&i| view.candidate[i].tag.twin.is_some()).collect();
        let step = |(position, &&index): (usize, &&usize)| {
            let from = &view.candidate[index];
            let to = match scope {
                Scope::Own => &view.candidate[**shared.get(position + 1)?],
                _ => view.candidate[index + 1..]
                    .iter()
                    .find(|to| to.component != name || to.tag.twin.is_some())?,
            };
            let old = &self.pair.baseline;
            let may_be = (to.component != name).then(|| to.component.clone());
            let old_to = match may_be {
                Some(_) => *view.left_at.get(&(from.tag.identity, from.is_end))?,
                None => old.time_of(to)?,
            };
            let measure =
                Measure::new((old_to - old.time_of(from)?).max(Micros::ZERO), to.at - from.at);
            Some(Step { from: from.name(), to: to.name(), measure, may_be })
        };
        shared.iter().enumerate().filter_map(step).max_by_key(|step| step.measure.delta)
    }

    pub fn evidence<'t>(&self, components: impl Iterator<Item = &'t Text> + Clone) -> Vec<Group> {
        let usual: HashSet<_> = components
            .clone()
            .filter_map(|name| self.history.complaints.get(name))
            .flatten()
            .collect();
        let now = components.filter_map(|name| self.evidence.get(name)).flatten();
        evidence::summary(now.copied().filter(|evidence| !usual.contains(&evidence.message)))
    }
}

/// Each component's tasks, with their time in both runs.
fn tasks<'a>(pair: &Pair<'a>) -> HashMap<&'a Text, Vec<Step>> {
    let is_task = |milestone: &&Milestone| milestone.seen.kind == Kind::Task;
    let took = |task: &Milestone| task.seen.took.unwrap_or_default();
    let old: HashMap<_, _> = pair
        .baseline
        .timeline
        .milestones
        .iter()
        .filter(is_task)
        .map(|task| (&task.identity, took(task)))
        .collect();
    let mut tasks: HashMap<_, Vec<_>> = HashMap::new();
    for task in pair.candidate.timeline.milestones.iter().filter(is_task) {
        let measure =
            Measure::new(old.get(&task.identity).copied().unwrap_or_default(), took(task));
        let step = Step {
            from: task.seen.name.clone(),
            to: task.seen.name.clone(),
            measure,
            may_be: None,
        };
        tasks.entry(task.component()).or_default().push(step);
    }
    tasks
}
