//! What runs can all show. They are compared over that.

use std::collections::BTreeSet;

use crate::base::Text;
use crate::compare::tolerance::Tolerance;
use crate::model::{KUBERNETES, Kind, Sight, WATCH};
use crate::timeline::catalogue::Trust;
use crate::timeline::{Milestone, Timeline, Visibility};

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
        facets.extend(timeline.milestones().filter(|step| step.seen.tool.is_some()).map(facet));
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
    /// How much of each of a run's milestones takes part in the comparison.
    pub fn visibilities(&self, run: &Timeline, tolerance: &Tolerance) -> Vec<Visibility> {
        let keeps_ends = ends(run).is_none_or(|ends| self.0.contains(&ends));
        let is_by_first_use = self.is_by_first_use();
        let visibility = |milestone: &Milestone| match milestone.seen.kind {
            // An ignored component keeps its milestones, or its time would become its neighbour's.
            _ if tolerance.ignores_milestone(milestone)
                && !tolerance.ignores(milestone.owner()) =>
            {
                Visibility::Ignored
            }
            Kind::FirstUse if is_by_first_use && &**milestone.owner() != KUBERNETES => {
                Visibility::PresenceOnly
            }
            kind if milestone.assigned.trust == Trust::Info
                && milestone.stated.is_empty()
                && !kind.is_detail() =>
            {
                milestone.visibility
            }
            _ if !milestone.is_shown() => milestone.visibility,
            _ if !self.0.contains(&facet(milestone)) => Visibility::Blind,
            Kind::Workload if !keeps_ends => Visibility::StartOnly,
            _ => Visibility::Whole,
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
