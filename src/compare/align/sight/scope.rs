//! What runs can all show. They are compared over that.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::Text;
use crate::compare::tolerance::Tolerance;
use crate::model::{Identity, KUBERNETES, Kind, Sight, WATCH};
use crate::timeline::{Hidden, Milestone, Role, Timeline, Visibility};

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
        let mut facets = BTreeSet::from_iter(ends(timeline));
        for kind in timeline.run.kinds() {
            if !matches!(kind, Kind::Step | Kind::Resource) {
                facets.insert(Facet::Milestones(kind, None));
            }
        }
        let steps = timeline.milestones().filter(|step| step.role != Role::Hidden(Hidden::Hearsay));
        facets.extend(steps.filter(|step| step.seen.tool.is_some()).map(facet));
        for kind in timeline.run.coverage.iter().flat_map(|coverage| &coverage.watched) {
            facets.insert(Facet::Milestones(Kind::Resource, Some(kind.clone())));
        }
        Self(facets)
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
            Facet::Milestones(_, Some(tool)) if &**tool == WATCH => None,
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
    /// Each run as far as this scope shows it. One that loses nothing is shared, with its schedule.
    pub fn narrow(&self, runs: &[&Timeline], tolerance: &Tolerance) -> Vec<Timeline> {
        let is_late =
            |milestone: &Milestone| milestone.role == Role::Hidden(Hidden::AfterBootstrap);
        let mut holders: FxHashMap<&Identity, usize> = FxHashMap::default();
        if runs.iter().any(|run| run.milestones().any(is_late)) {
            for milestone in runs.iter().flat_map(|run| run.milestones()) {
                *holders.entry(&milestone.identity).or_default() += 1;
            }
        }
        let narrow = |&run: &&Timeline| {
            let visibilities = self.visibilities(run, tolerance);
            // A silence does not end the bootstrap if another run has what comes after it.
            let shared_late = run.milestones().zip(&visibilities).filter(|(late, visibility)| {
                is_late(late) && **visibility == Visibility::Whole && holders[&late.identity] > 1
            });
            let lasts_until = shared_late.map(|(milestone, _)| milestone.seen.at).max();
            if lasts_until.is_none() && visibilities.iter().all(|own| *own == Visibility::Whole) {
                run.clone()
            } else {
                run.clone().narrowed(&visibilities, lasts_until)
            }
        };
        runs.iter().map(narrow).collect()
    }

    /// How much of each of a run's milestones takes part in the comparison.
    fn visibilities(&self, run: &Timeline, tolerance: &Tolerance) -> Vec<Visibility> {
        let keeps_ends = ends(run).is_none_or(|ends| self.0.contains(&ends));
        let is_by_first_use = self.is_by_first_use();
        let visibility = |milestone: &Milestone| {
            let (kind, component) = (milestone.seen.kind, milestone.component_name());
            let tells_nothing = !milestone.assigned.role.is_judged()
                && milestone.shape.is_instant()
                && !kind.is_detail();
            // An ignored component keeps its milestones, or its time would become its neighbour's.
            if tolerance.ignores_milestone(milestone) && !tolerance.ignores(component) {
                Visibility::Hidden(Hidden::Ignored)
            } else if milestone.role == Role::Hidden(Hidden::ShortLived) {
                Visibility::Hidden(Hidden::ShortLived)
            } else if kind == Kind::FirstUse && is_by_first_use && &**component != KUBERNETES {
                Visibility::PresenceOnly
            } else if !tells_nothing && !self.0.contains(&facet(milestone)) {
                Visibility::Hidden(Hidden::Blind)
            } else if !tells_nothing && kind == Kind::Workload && !keeps_ends {
                Visibility::StartOnly
            } else {
                Visibility::Whole
            }
        };
        run.milestones().map(visibility).collect()
    }
}

fn facet(milestone: &Milestone) -> Facet {
    Facet::Milestones(milestone.seen.kind, milestone.seen.tool.clone())
}

fn ends(timeline: &Timeline) -> Option<Facet> {
    let mut meanings = [Sight::Readiness, Sight::PodStarts].into_iter();
    meanings.find(|sight| timeline.run.sees(Kind::Workload, *sight)).map(Facet::Ends)
}
