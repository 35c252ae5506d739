//! Where a run could be made faster: the largest items on its critical path.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::Timeline;
use crate::base::{Interval, Micros, Text};
use crate::model::Phase;

/// How many items are listed, and the least share of the path that one of them has.
const LISTED: usize = 3;
const LEAST_SHARE: f64 = 0.05;
/// How many phases are listed for each, and the least that one of them lasts.
const PHASES: usize = 4;
const LEAST_PHASE: Micros = Micros::SECOND;

/// One component's time on the critical path.
pub struct Win {
    pub component: Text,
    pub time: Micros,
    /// Its share of the whole path, from 0 to 1.
    pub share: f64,
    /// The longest first. Idle time before it is the phase `Wait`.
    pub phases: Vec<(Phase, Micros)>,
    /// If a chain beside the path would take over before all of its time is gained: by how much it
    /// could shrink until then, and the component that ends that chain.
    pub limit: Option<(Micros, Text)>,
}

impl Timeline {
    /// The largest first. Nothing for a run that failed, whose time is not worth improving yet.
    pub(crate) fn wins(&self) -> Vec<Win> {
        let path = &self.schedule().path;
        if path.len() < 2 || !self.is_healthy() {
            return Vec::new();
        }
        let first = &path[0];
        // Each leg takes the idle time before it, so that together they leave nothing out.
        let mut reached = first.interval.from;
        let mut stretches: IndexMap<&Text, Vec<(usize, Interval)>> = IndexMap::new();
        for (position, leg) in path.iter().enumerate() {
            let stretch = Interval::new(reached, leg.interval.to);
            stretches.entry(&leg.component).or_default().push((position, stretch));
            reached = stretch.to;
        }
        let time = |legs: &[(usize, Interval)]| {
            legs.iter().map(|(_, stretch)| stretch.length()).sum::<Micros>()
        };
        let total = reached - first.interval.from;
        stretches.retain(|_, legs| time(legs) >= total.scaled(LEAST_SHARE).max(LEAST_PHASE));
        stretches.sort_by_key(|_, legs| -time(legs));
        let win = |(name, legs): (&&Text, &Vec<(usize, Interval)>)| {
            let longest = legs
                .iter()
                .max_by_key(|(_, stretch)| stretch.length())
                .map_or(0, |(position, _)| *position);
            let bypasses =
                self.schedule().bypasses.iter().filter(|chain| chain.component != **name);
            let bypasses = bypasses.filter(|chain| chain.legs.contains(&longest));
            let tightest = bypasses
                .min_by_key(|bypass| bypass.slack)
                .filter(|bypass| bypass.slack < time(legs));
            Win {
                component: (*name).clone(),
                time: time(legs),
                share: time(legs).share_of(total),
                phases: self.phases_on_path(name, legs),
                limit: tightest.map(|bypass| (bypass.slack, bypass.component.clone())),
            }
        };
        stretches.iter().take(LISTED).map(win).collect()
    }

    /// Each moment is counted for the workload that is ready last among those that were starting then.
    fn phases_on_path(&self, name: &Text, stretches: &[(usize, Interval)]) -> Vec<(Phase, Micros)> {
        let mut workloads: Vec<_> =
            self.milestones().filter(|milestone| milestone.component_name() == name).collect();
        workloads.retain(|milestone| milestone.is_measured() && milestone.seen.workload.is_some());
        workloads.sort_by_key(|workload| std::cmp::Reverse(workload.finish()));
        let mut phases: BTreeMap<Phase, Micros> = BTreeMap::new();
        for &(position, stretch) in stretches {
            let begun =
                self.schedule().path[position].interval.from.clamp(stretch.from, stretch.to);
            *phases.entry(Phase::Wait).or_default() += begun - stretch.from;
            let mut rest = Interval::new(begun, stretch.to);
            for workload in workloads.iter().filter(|workload| workload.finish() <= stretch.to) {
                let during = Interval::new(workload.start().max(rest.from), rest.to);
                for spell in workload.seen.spells() {
                    *phases.entry(spell.phase).or_default() +=
                        spell.interval.overlap(during).max(Micros::ZERO);
                }
                rest = Interval::new(rest.from, rest.to.min(workload.start()));
            }
        }
        let mut phases: Vec<_> =
            phases.into_iter().filter(|(_, time)| *time >= LEAST_PHASE).collect();
        phases.sort_by_key(|(_, time)| -*time);
        phases.truncate(PHASES);
        phases
    }
}
