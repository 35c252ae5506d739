//! What the baselines lead one to expect of a deployment, and how far the present one has come.

use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::aftermath::{self, Aftermath};
use super::progress::{Activity, Progress, State};
use crate::base::{Interval, Micros, Text};
use crate::compare::config::Config;
use crate::compare::tolerance::Tolerance;
use crate::compare::usual::{Quorum, Usual, Votes};
use crate::model::{Health, Identity, Kind, Source};
use crate::timeline::{Chains, Component, Hidden, Milestone, Role, Timeline};

/// Without a baseline, a run has ended when all is ready and nothing new has come for this long.
const QUIET: Micros = Micros::seconds(20);
/// With baselines, what is still absent is waited for this much longer than their longest pause.
const PATIENCE: Micros = Micros::MINUTE;
/// A new pod that comes this soon after the command may be the command's own doing, and is waited for.
const OWN_DOING: Micros = Micros::seconds(10);

/// The baselines of a watch.
pub struct Outlook<'a> {
    config: &'a Config,
    tolerance: Tolerance,
    /// In the names of the first.
    baselines: Vec<Timeline>,
    /// The index of the most typical.
    typical: usize,
    /// What they agree on about each component.
    expected: IndexMap<Text, Expected>,
    /// The milestones that are not ready in the baselines either.
    usual_faults: FxHashSet<Identity>,
    aftermath: Aftermath,
}

#[derive(Default)]
struct Expected {
    /// Its milestones in the cluster.
    milestones: Vec<Identity>,
    duration: Option<Micros>,
}

/// Whether a watch of a cluster can see it. Helm's records are Secrets, which are never listed.
fn is_watched(milestone: &Milestone) -> bool {
    matches!(milestone.seen.kind, Kind::Service | Kind::Workload | Kind::ApiGroup | Kind::Resource)
}

impl<'a> Outlook<'a> {
    /// There need not be any baseline.
    pub fn new(baselines: &[Timeline], config: &'a Config) -> Self {
        let tolerance = config.tolerance();
        let (translated, _) = config.translate(&Vec::from_iter(baselines));
        let baselines: Vec<_> = translated.into_iter().map(|baseline| baseline.timeline).collect();
        let (mut expected, mut usual_faults, mut typical) =
            (IndexMap::<_, Expected>::new(), FxHashSet::default(), 0);
        if !baselines.is_empty() {
            let usual = Usual::of(&baselines, Quorum::Baselines, &tolerance);
            typical = usual.typical_index;
            let faults = baselines
                .iter()
                .flat_map(Timeline::faults)
                .filter(|fault| usual.votes.is_usual_fault(fault));
            usual_faults.extend(faults.map(|fault| fault.identity.clone()));
            let judged = usual.typical.judged_milestones();
            for milestone in
                judged.filter(|milestone| !tolerance.ignores(milestone.component_name()))
            {
                let component = expected.entry(milestone.component_name().clone()).or_default();
                component.duration = usual.duration(milestone.component_name());
                let is_due = is_watched(milestone)
                    && !milestone.seen.transient
                    && !tolerance.ignores_milestone(milestone);
                if is_due && usual.votes.is_expected(milestone, None) {
                    component.milestones.push(milestone.identity.clone());
                }
            }
        }
        let aftermath = Aftermath::of(&baselines);
        Self { config, tolerance, baselines, typical, expected, usual_faults, aftermath }
    }

    /// Whether any baseline has objects, so that a run without a cluster cannot be compared with them.
    pub fn has_objects(&self) -> bool {
        self.baselines.iter().any(|baseline| baseline.run.sources().contains(&Source::Objects))
    }

    /// How a run stands, `elapsed` after the watch began. `run` is nothing until it shows a milestone.
    /// `has_new_revision` says whether Flux or Argo CD has taken one up, and `before` how the run stood at
    /// the last look.
    pub fn progress(
        &self,
        run: Option<&Timeline>,
        elapsed: Duration,
        has_new_revision: bool,
        before: Option<&Progress>,
    ) -> Progress {
        let nothing = Timeline::default();
        let both: Vec<_> = self.typical().into_iter().chain([run.unwrap_or(&nothing)]).collect();
        let run = self.config.translate(&both).0.pop().map(|run| run.timeline).unwrap_or_default();
        let now = if run.milestones.is_empty() { elapsed.into() } else { run.run.end };
        let look = Look::new(self, &run, now);

        let begun = run.schedule().judged().map(|component| &component.name);
        let names: IndexSet<_> = begun
            .filter(|name| !self.tolerance.ignores(name))
            .chain(self.expected.keys())
            .collect();
        let earlier = before.iter().flat_map(|before| &before.activities);
        let were_done: FxHashSet<_> = earlier
            .filter(|activity| activity.has_been_done)
            .map(|activity| &activity.name)
            .collect();
        let activities: Vec<_> =
            names.into_iter().map(|name| look.activity(name, were_done.contains(name))).collect();

        let last_change =
            run.milestones().map(|milestone| milestone.seen.extent().to).max().unwrap_or_default();
        let quiet = if self.expected.values().all(|component| component.milestones.is_empty()) {
            QUIET
        } else if activities.iter().any(|activity| activity.is_awaited) {
            self.baselines.iter().map(longest_pause).max().unwrap_or_default() + PATIENCE
        } else {
            Micros::ZERO
        };
        let past_the_end = look.past(end_of);
        let command_end = run.run.command_end;
        let after_command = command_end.map_or(Micros::ZERO, |end| now - end);
        let is_silent = self.aftermath.follows_a_push
            && !has_new_revision
            && aftermath::rollouts(&run).next().is_none();
        let mut routines = run.milestones().filter_map(|milestone| milestone.seen.routine_since);
        let is_early = after_command < self.aftermath.least_wait()
            || routines.any(|begun| begun <= command_end.unwrap_or(Micros::ZERO) + OWN_DOING);
        Progress {
            aftermath: self.aftermath,
            silence: (is_silent && command_end.is_some()).then_some(after_command),
            expects_more: is_silent || is_early,
            is_complete: !activities.iter().any(|activity| activity.is_unready)
                && now - last_change >= quiet,
            past_the_end: past_the_end.iter().copied().min(),
            left: Micros::median(past_the_end).map(|past| -past),
            elapsed: elapsed.into(),
            margin: self.tolerance.overall.min_delta,
            activities,
        }
    }

    fn typical(&self) -> Option<&Timeline> {
        self.baselines.get(self.typical)
    }

    /// The milestones of a run that are still at work or broken, and are not so in the baselines, each with
    /// what is wrong with it. A status that is not yet the usual one may still become so.
    fn open<'r>(&self, run: &'r Timeline) -> FxHashMap<&'r Identity, Option<Text>> {
        let votes =
            self.typical().map(|typical| Votes::of(&self.baselines, typical, Quorum::Baselines));
        let mut open = FxHashMap::default();
        for milestone in run.milestones().filter(|own| !self.tolerance.ignores_milestone(own)) {
            let (health, identity) = (&milestone.seen.health, &milestone.identity);
            if milestone.fault.is_some()
                && !health.is_tolerated()
                && !self.usual_faults.contains(identity)
            {
                open.insert(identity, health.message().cloned());
            } else if *health == Health::Ready
                && !self.tolerance.expects_failure(milestone.component_name())
                && let Some(departure) = votes.as_ref().and_then(|votes| votes.departure(milestone))
            {
                open.insert(identity, Some(format!("{}: {departure}", milestone.seen.name).into()));
            }
        }
        open
    }
}

/// One look at a run that is going on.
struct Look<'a> {
    outlook: &'a Outlook<'a>,
    run: &'a Timeline,
    now: Micros,
    /// What each baseline's clock would show now. The clocks are set by the first timed milestone that the two share.
    clocks: Vec<Micros>,
    /// Its milestones, each with its start if that is timed.
    present: FxHashMap<&'a Identity, Option<Micros>>,
    members: std::collections::HashMap<&'a Text, Vec<&'a Milestone>>,
    open: FxHashMap<&'a Identity, Option<Text>>,
    chains: Chains<'a>,
    /// When the typical baseline began the last of the components that this run has begun.
    reached: Option<Micros>,
}

impl<'a> Look<'a> {
    fn new(outlook: &'a Outlook<'a>, run: &'a Timeline, now: Micros) -> Self {
        let start =
            |milestone: &Milestone| (milestone.role == Role::Timed).then_some(milestone.seen.at);
        let present: FxHashMap<_, _> =
            run.milestones().map(|milestone| (&milestone.identity, start(milestone))).collect();
        let clock = |baseline: &Timeline| {
            let lead = baseline
                .milestones()
                .filter(|was| was.role == Role::Timed)
                .find_map(|was| Some(was.seen.at - (*present.get(&was.identity)?)?));
            now + lead.unwrap_or_default()
        };
        let typical = outlook.typical();
        let usual_start = |component: &Component| Some(typical?.judged(&component.name)?.start);
        let touched = run.schedule().judged().filter(|component| !component.is_untouched);
        let reached = touched.filter_map(usual_start).max();
        let clocks = outlook.baselines.iter().map(clock).collect();
        let open = outlook.open(run);
        let chains =
            Chains::declared(&run.milestones, |milestone| open.contains_key(&milestone.identity));
        Self {
            outlook,
            run,
            now,
            clocks,
            members: run.by_component(),
            open,
            chains,
            reached,
            present,
        }
    }

    /// How much later it now is than a `time` in each baseline that has it.
    fn past(&self, time: impl Fn(&Timeline) -> Option<Micros>) -> Vec<Micros> {
        let baselines = self.outlook.baselines.iter().zip(&self.clocks);
        baselines.filter_map(|(baseline, clock)| Some(*clock - time(baseline)?)).collect()
    }

    fn activity(&self, name: &Text, was_done: bool) -> Activity {
        let mut members = self.members.get(name).cloned().unwrap_or_default();
        members.retain(|member| member.role != Role::Hidden(Hidden::Hearsay));
        let open: Vec<_> = members
            .iter()
            .filter(|milestone| self.open.contains_key(&milestone.identity))
            .collect();
        let expected = self.outlook.expected.get(name);
        let lacks = expected.is_some_and(|expected| {
            expected.milestones.iter().any(|due| !self.present.contains_key(due))
        });
        // A Service or an applied manifest is there at once, and says nothing of what stands behind it. Nor does
        // a hook, which may run before its component's rollout.
        let is_upgrade = members.iter().any(|member| member.seen.is_untouched());
        let shows_work = |member: &&Milestone| {
            member.is_ready() && !member.seen.is_clockless && !(is_upgrade && member.seen.transient)
        };
        let usually = self.outlook.typical().and_then(|typical| typical.judged(name));
        let state = match (members.is_empty(), open.is_empty()) {
            // The run has gone on to what usually comes after it, so it is probably not coming.
            (true, _) if usually.map(|was| was.end().unwrap_or(was.extent.to)) < self.reached => {
                State::Skipped
            }
            (true, _) => State::Due,
            (false, true) if !lacks && members.iter().all(|member| member.seen.is_untouched()) => {
                State::Untouched
            }
            (false, true) if !lacks && !members.iter().any(shows_work) => State::Unmeasured,
            (false, true) if !lacks => State::Done,
            (false, false) if open.iter().all(|fault| fault.seen.health.has_failed()) => {
                State::Failed
            }
            (false, _) => State::AtWork,
        };
        // A baseline tells when a component was first ready. If it has lost that time, or the
        // component is being rolled out once more, all that is known is that it was ready in the end.
        let has_been_done = state == State::Done || was_done;
        let due = |baseline: &Timeline| {
            let first_ready = baseline.judged(name)?.end();
            if has_been_done { end_of(baseline) } else { first_ready.or(end_of(baseline)) }
        };
        let overdue =
            self.past(due).into_iter().min().or_else(|| self.past(end_of).into_iter().min());
        let component = self.run.judged(name);
        let is_unready =
            open.iter().any(|fault| is_watched(fault) && !fault.seen.health.has_failed());
        let gravest = open.iter().max_by_key(|fault| fault.seen.health.symptom());
        Activity {
            name: name.clone(),
            state,
            has_been_done,
            took: match state {
                State::Done => component.map(|done| done.work.length()),
                _ => component.map(|busy| self.now - busy.start),
            }
            .unwrap_or_default(),
            usual: expected.and_then(|expected| expected.duration),
            overdue: overdue.unwrap_or_default(),
            waits_for: self.chains.root_cause(name, |_| true).map(|(awaited, _)| awaited.clone()),
            trouble: gravest.and_then(|fault| self.open[&fault.identity].clone()),
            is_unready,
            is_awaited: lacks || is_unready,
            open: open.iter().map(|fault| fault.seen.identity()).collect(),
        }
    }
}

/// A command may go on long after its last milestone, as it does with tests, and must be given that time.
fn end_of(baseline: &Timeline) -> Option<Micros> {
    Some(baseline.judged_window()?.to.max(baseline.run.end))
}

/// The longest time in which nothing began or ended.
fn longest_pause(run: &Timeline) -> Micros {
    let judged = run.judged_milestones().map(|milestone| milestone.seen.extent());
    let mut times: Vec<_> = judged.flat_map(|Interval { from, to }| [from, to]).collect();
    times.sort_unstable();
    times.windows(2).map(|two| two[1] - two[0]).max().unwrap_or_default()
}
