//! What the baselines lead one to expect of a deployment, and how far the present one has come.

use std::time::Duration;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::progress::{Activity, Progress, State};
use crate::baseline::{Quorum, Usual};
use crate::config::Config;
use crate::model::{Identity, Kind, Micros, Outcome, Source, Text, Tolerance};
use crate::timeline::{Milestone, Timeline};

/// Without a baseline, a run has ended when all is ready and nothing new has come for this long.
const QUIET: Micros = Micros::seconds(20);
/// With baselines, what is still absent is waited for this much longer than their longest pause.
const PATIENCE: Micros = Micros::MINUTE;

/// The baselines of a watch.
pub struct Outlook<'a> {
    config: &'a Config,
    tolerance: Tolerance,
    /// In the names of the first.
    baselines: Vec<Timeline>,
    /// When each baseline had each milestone.
    starts: Vec<FxHashMap<Identity, Micros>>,
    /// The milestones in the cluster that the baselines agree on, by component.
    expected: IndexMap<Text, Vec<Milestone>>,
    /// The milestones that are not ready in the baselines either.
    usual_faults: FxHashSet<Identity>,
    longest_pause: Option<Micros>,
}

/// Whether a watch of a cluster can see it. Helm's records are Secrets, which are never listed.
fn is_watched(milestone: &Milestone) -> bool {
    matches!(milestone.seen.kind, Kind::Service | Kind::Workload | Kind::ApiGroup | Kind::Resource)
}

impl<'a> Outlook<'a> {
    /// There need not be any baseline.
    pub fn new(baselines: &[Timeline], config: &'a Config) -> Self {
        let tolerance = config.tolerance();
        let baselines: Vec<_> = config
            .translate(&Vec::from_iter(baselines))
            .0
            .into_iter()
            .map(|own| own.timeline)
            .collect();
        let (mut expected, mut usual_faults) = (IndexMap::<_, Vec<_>>::new(), FxHashSet::default());
        if !baselines.is_empty() {
            let usual = Usual::of(&baselines, Quorum::Baselines, &tolerance);
            let faults = baselines
                .iter()
                .flat_map(|run| run.faults.iter())
                .filter(|own| usual.faults.is_usual(own));
            usual_faults.extend(faults.map(|own| own.identity.clone()));
            for own in usual
                .typical
                .milestones()
                .filter(|own| own.is_judged() && !tolerance.ignores(own.owner()))
            {
                let is_due = is_watched(own)
                    && !own.seen.transient
                    && !own.is_ignored(&tolerance)
                    && usual.presence.is_expected(own, false);
                expected
                    .entry(own.owner().clone())
                    .or_default()
                    .extend(is_due.then(|| own.clone()));
            }
        }
        let starts = baselines
            .iter()
            .map(|run| run.milestones().map(|own| (own.identity.clone(), own.seen.at)).collect())
            .collect();
        let longest_pause = baselines.iter().map(longest_pause).max();
        Self { config, tolerance, baselines, starts, expected, usual_faults, longest_pause }
    }

    /// Whether any baseline has objects, so that a run without a cluster cannot be compared with them.
    pub fn has_objects(&self) -> bool {
        self.baselines.iter().any(|run| run.run.sources().contains(&Source::Objects))
    }

    /// How a run stands, `elapsed` after the watch began. `run` is nothing until it shows a milestone.
    /// `before` is how it stood at the last look.
    pub fn progress(
        &self,
        run: Option<&Timeline>,
        elapsed: Duration,
        before: Option<&Progress>,
    ) -> Progress {
        let nothing = Timeline::default();
        let all: Vec<_> = self.baselines.iter().chain([run.unwrap_or(&nothing)]).collect();
        let run = self.config.translate(&all).0.pop().map(|own| own.timeline).unwrap_or_default();
        let now = if run.milestones.is_empty() { elapsed.into() } else { run.run.end };
        // What each baseline's clock would show now. The clocks are set by the first shared milestone.
        let clocks: Vec<_> = (self.starts.iter())
            .map(|starts| {
                now + run
                    .milestones()
                    .find_map(|own| Some(*starts.get(&own.identity)? - own.seen.at))
                    .unwrap_or_default()
            })
            .collect();
        let in_baselines = |time: &dyn Fn(&Timeline) -> Option<Micros>| -> Vec<Micros> {
            self.baselines
                .iter()
                .zip(&clocks)
                .filter_map(|(baseline, clock)| Some(*clock - time(baseline)?))
                .collect()
        };
        let past_the_end = in_baselines(&end_of);

        let (present, by_component) = (
            run.milestones().map(|own| &own.identity).collect::<FxHashSet<_>>(),
            run.by_component(),
        );
        let is_open = |own: &&Milestone| {
            own.is_fault()
                && !own.seen.is_tolerated
                && !self.usual_faults.contains(&own.identity)
                && !own.is_ignored(&self.tolerance)
        };
        let owners: FxHashMap<_, _> =
            run.faults.iter().filter(is_open).map(|own| (&own.seen.name, own.owner())).collect();
        let begun =
            run.schedule.judged().map(|own| &own.name).filter(|name| !self.tolerance.ignores(name));
        let first = self.baselines.first();
        let usual_start = |name: &Text| Some(first?.schedule.components.get(name)?.start);
        let reached = begun.clone().filter_map(usual_start).max();
        let names: indexmap::IndexSet<_> = begun.chain(self.expected.keys()).collect();

        let were_done: FxHashSet<_> = (before.iter().flat_map(|before| &before.activities))
            .filter_map(|own| own.has_been_done.then_some(&own.name))
            .collect();

        let activity = |name: &Text| {
            let own = by_component.get(name).map_or(&[][..], Vec::as_slice);
            let open: Vec<_> = own.iter().copied().filter(is_open).collect();
            let lacks = self
                .expected
                .get(name)
                .is_some_and(|all| all.iter().any(|due| !present.contains(&due.identity)));
            let last_seen = |baseline: &Timeline| {
                baseline.schedule.components.get(name).map(|own| own.end().unwrap_or(own.extent.to))
            };
            let state = match (own.is_empty(), &open[..]) {
                // The run has gone on to what usually comes after it, so it is probably not coming.
                (true, _) if first.and_then(last_seen) < reached => State::Skipped,
                (true, _) => State::Due,
                (false, []) if !lacks => State::Done,
                (false, [_, ..]) if open.iter().all(|own| own.seen.outcome == Outcome::Failed) => {
                    State::Failed
                }
                (false, _) => State::AtWork,
            };
            let life = |own: &[&Milestone]| {
                own.iter()
                    .filter(|own| own.is_judged())
                    .map(|own| own.seen.extent())
                    .reduce(crate::model::Interval::hull)
            };
            let span = life(own).unwrap_or_default();
            let needs = open
                .iter()
                .flat_map(|own| &own.seen.needs)
                .filter_map(|need| owners.get(need).copied());
            // A baseline tells when a component was first ready. If it has lost that time, or the
            // component is being rolled out once more, all that is known is that it was ready in the end.
            let has_been_done = state == State::Done || were_done.contains(name);
            let due = |baseline: &Timeline| {
                let first_ready = baseline.schedule.components.get(name)?.end();
                first_ready.filter(|_| !has_been_done).or(end_of(baseline))
            };
            let past_due = Some(in_baselines(&due)).filter(|all| !all.is_empty());
            Activity {
                name: name.clone(),
                took: if state == State::Done { span.length() } else { now - span.from },
                usual: Micros::median(
                    self.baselines.iter().filter_map(|baseline| usual_life(baseline, name)),
                ),
                overdue: past_due
                    .as_ref()
                    .unwrap_or(&past_the_end)
                    .iter()
                    .copied()
                    .min()
                    .unwrap_or_default(),
                waits_for: needs.into_iter().find(|need| *need != name).cloned(),
                trouble: open
                    .iter()
                    .max_by_key(|own| own.seen.symptom)
                    .and_then(|own| own.seen.message.clone()),
                is_awaited: lacks
                    || open
                        .iter()
                        .any(|own| is_watched(own) && own.seen.outcome != Outcome::Failed),
                is_unready: open
                    .iter()
                    .any(|own| is_watched(own) && own.seen.outcome != Outcome::Failed),
                open: open.iter().map(|own| own.seen.identity()).collect(),
                state,
                has_been_done,
            }
        };
        let activities: Vec<_> = names.into_iter().map(activity).collect();
        let last_change =
            run.milestones().map(|own| own.seen.extent().to).max().unwrap_or_default();
        let quiet = match self
            .longest_pause
            .filter(|_| self.expected.values().any(|all| !all.is_empty()))
        {
            Some(_) if !activities.iter().any(|own| own.is_awaited) => Micros::ZERO,
            Some(pause) => pause + PATIENCE,
            None => QUIET,
        };
        Progress {
            is_complete: !activities.iter().any(|own| own.is_unready) && now - last_change >= quiet,
            past_the_end: past_the_end.iter().copied().min(),
            left: Micros::median(past_the_end).map(|past| -past),
            elapsed: elapsed.into(),
            margin: self.tolerance.overall.min_delta,
            activities,
        }
    }
}

fn end_of(baseline: &Timeline) -> Option<Micros> {
    Some(baseline.judged_window()?.to)
}

/// From a component's first milestone to the end of its last, with any waiting in between.
fn usual_life(baseline: &Timeline, name: &Text) -> Option<Micros> {
    let own = baseline.schedule.components.get(name)?;
    Some(
        own.end()? - own.waiting.parts().first().map_or(own.start, |wait| wait.from.min(own.start)),
    )
}

/// The longest time in which nothing began or ended.
fn longest_pause(run: &Timeline) -> Micros {
    let judged = run.milestones().filter(|own| own.is_judged()).map(|own| own.seen.extent());
    let mut times: Vec<_> = judged.flat_map(|extent| [extent.from, extent.to]).collect();
    times.sort_unstable();
    times.windows(2).map(|two| two[1] - two[0]).max().unwrap_or_default()
}
