//! What runs can all show. They are compared over that, and their spans are derived again for it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Milestone, Timeline, silence};
use crate::catalogue::{KUBERNETES, Trust};
use crate::model::{Identity, Kind, Sight, Text, Tolerance};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope(BTreeSet<Facet>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Facet {
    /// The milestones of a kind, and for steps and resources of one tool.
    Milestones(Kind, Option<Text>),
    /// The ends of workloads, in one of their meanings.
    Ends(Sight),
}

impl Scope {
    pub fn of(timeline: &Timeline) -> Self {
        let kinds = timeline
            .run
            .kinds()
            .into_iter()
            .filter(|kind| !matches!(kind, Kind::Step | Kind::Resource));
        let tools = timeline.milestones.iter().filter(|m| m.seen.tool.is_some()).map(facet);
        let watched = timeline.run.coverage.iter().flat_map(|coverage| &coverage.watched);
        let tools =
            tools.chain(watched.map(|kind| Facet::Milestones(Kind::Resource, Some(kind.clone()))));
        Self(
            kinds
                .map(|kind| Facet::Milestones(kind, None))
                .chain(tools)
                .chain(ends(timeline))
                .collect(),
        )
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        Self(self.0.intersection(&other.0).cloned().collect())
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.0.is_superset(&other.0)
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// In words, what would have been judged and is not in `narrower`.
    pub fn beyond(&self, narrower: &Self) -> Vec<String> {
        let words = |facet: &Facet| match facet {
            Facet::Milestones(Kind::ControlPlane | Kind::FirstUse | Kind::Task | Kind::Play, _) => {
                None
            }
            Facet::Milestones(kind, None) => Some(format!("{kind} milestones")),
            Facet::Milestones(kind, Some(tool)) => Some(format!("{tool} {kind}s")),
            Facet::Ends(_) => Some("when workloads were ready".to_owned()),
        };
        self.0.difference(&narrower.0).filter_map(words).collect()
    }

    /// Old servers log neither Services nor API groups.
    pub fn is_by_first_use(&self) -> bool {
        let has = |kind| self.0.contains(&Facet::Milestones(kind, None));
        has(Kind::FirstUse) && !has(Kind::Service) && !has(Kind::ApiGroup)
    }
    /// Whether a milestone is compared with all that it shows, including its end.
    fn shows(&self, milestone: &Milestone) -> bool {
        let has_ends = self.0.iter().any(|facet| matches!(facet, Facet::Ends(_)));
        self.0.contains(&facet(milestone)) && (milestone.seen.kind != Kind::Workload || has_ends)
    }
}

fn facet(milestone: &Milestone) -> Facet {
    Facet::Milestones(milestone.seen.kind, milestone.seen.tool.clone())
}

fn ends(timeline: &Timeline) -> Option<Facet> {
    let mut meanings = [Sight::Readiness, Sight::PodStarts].into_iter();
    meanings.find(|sight| timeline.run.sees(Kind::Workload, *sight)).map(Facet::Ends)
}

impl Timeline {
    /// The run as far as `scope` shows it. A silence does not end its bootstrap if something after
    /// it `is_elsewhere`, in a run that it is compared with.
    pub(crate) fn narrowed(
        &self,
        scope: &Scope,
        tolerance: &Tolerance,
        is_elsewhere: impl Fn(&Identity) -> bool,
    ) -> Self {
        // An ignored component keeps its milestones, or its time would become its neighbour's.
        let is_ignored = |m: &Milestone| m.is_ignored(tolerance) && !tolerance.ignores(m.owner());
        let keeps_ends = ends(self).is_none_or(|ends| scope.0.contains(&ends));
        let is_by_first_use = scope.is_by_first_use();
        let is_shown = |m: &Milestone| {
            let counts =
                m.assigned.trust > Trust::Info || !m.stated.is_empty() || m.seen.kind.is_detail();
            let is_first_use =
                is_by_first_use && m.seen.kind == Kind::FirstUse && &**m.owner() != KUBERNETES;
            (counts || is_first_use)
                && scope.0.contains(&facet(m))
                && !is_ignored(m)
                && !m.is_short_lived
        };
        let passed =
            self.milestones().filter(|m| m.is_late && is_shown(m) && is_elsewhere(&m.identity));
        let lasts_until = passed.map(|m| m.seen.at).max();
        if keeps_ends
            && !is_by_first_use
            && lasts_until.is_none()
            && self.milestones().all(is_shown)
        {
            return self.clone();
        }
        let narrow = |milestone: &Milestone| {
            let mut own = milestone.clone();
            if own.seen.kind == Kind::Workload && !keeps_ends {
                own.forget_end();
            } else if own.seen.kind == Kind::FirstUse
                && is_by_first_use
                && &**own.owner() != KUBERNETES
            {
                own.assigned.trust = Trust::Presence;
            }
            own
        };
        let mut milestones: Vec<_> =
            self.milestones().filter(|m| is_shown(m)).map(narrow).collect();
        let mut run = self.run.clone();
        if let Some(lasts_until) = lasts_until {
            silence::end_bootstrap(Arc::make_mut(&mut run), &mut milestones, lasts_until);
        }
        let faults = self.faults.iter().filter(|fault| !is_ignored(fault)).cloned().collect();
        let is_set_aside =
            |m: &&Milestone| m.is_judged() && m.is_ready() && !is_ignored(m) && !scope.shows(m);
        let set_aside = Arc::new(self.milestones().filter(is_set_aside).cloned().collect());
        Self {
            faults: Arc::new(faults),
            set_aside,
            whole: self.whole.clone(),
            ..Self::of(run, milestones)
        }
    }
}
