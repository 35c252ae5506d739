//! Many runs to what is usual.
//!
//! One real run, the most typical, stands for the order and the milestones. `votes` says what the other
//! runs agree on, and `times` how long each sample takes in all of them. So a run is compared once,
//! however many baselines there are.

pub mod noise;
mod quorum;
pub mod series;
mod specs;
mod times;
mod typical;
mod votes;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::noise::{Circumstances, Noise, Yardstick};
pub use self::quorum::{ENOUGH_RUNS, Quorum};
pub use self::specs::Specs;
use self::times::Times;
pub use self::votes::Votes;
use crate::base::{Micros, Text, counted, some_of};
use crate::compare::tolerance::Tolerance;
use crate::model::{Code, Company, Identity, Warning};
use crate::timeline::{Milestone, Timeline};

/// Asking every one of a thousand runs about each finding would be quadratic.
const MOST_VOTERS: usize = 50;

pub struct Usual<'a> {
    pub runs: &'a [Timeline],
    quorum: Quorum,
    pub typical: &'a Timeline,
    /// The position of `typical` among the runs.
    pub typical_index: usize,
    pub votes: Votes<'a>,
    pub times: Times,
}

impl<'a> Usual<'a> {
    /// `runs` must be aligned, and there must be at least one.
    pub fn of(runs: &'a [Timeline], quorum: Quorum, tolerance: &Tolerance) -> Self {
        let typical_index = typical::most_typical(runs, tolerance.overall);
        let typical = &runs[typical_index];
        let votes = Votes::of(runs, typical, quorum);
        // A failure disturbs the times of all that comes after it.
        let is_harmless = |failure: &Milestone| {
            votes.is_usual_fault(failure) || tolerance.ignores(failure.component_name())
        };
        let is_healthy =
            |&index: &usize| index == typical_index || runs[index].failures().all(is_harmless);
        let healthy: Vec<_> = (0..runs.len()).filter(is_healthy).collect();
        let times = Times::of(runs, &healthy, typical, quorum, tolerance);
        Self { runs, quorum, typical, typical_index, votes, times }
    }

    /// How long a component usually takes.
    pub fn duration(&self, name: &Text) -> Option<Micros> {
        let median = self.times.spread(name).map(|spread| spread.median);
        median.or_else(|| self.typical.judged(name)?.known_length())
    }

    /// Whether the runs agree that one component starts well before another.
    pub fn agrees_on_order(&self, first: &Text, second: &Text, lead: Micros) -> bool {
        let start = |run: &Timeline, name| Some(run.judged(name)?.start);
        let leads = self.voters().filter_map(|run| Some(start(run, second)? - start(run, first)?));
        let agreeing = leads.clone().filter(|found| *found >= lead).count();
        self.runs.len() == 1 || self.quorum.is_met(agreeing, leads.count())
    }

    /// The longest outage that most of the runs have at least, in one workload.
    pub fn outage(&self, workload: &Identity) -> Micros {
        let of_run = |run: &Timeline| {
            let twin = run.milestones().find(|twin| twin.identity == *workload);
            twin.and_then(|twin| twin.seen.outage()).map_or(Micros::ZERO, |outage| outage.lasted)
        };
        let mut lengths: Vec<_> = self.voters().map(of_run).collect();
        lengths.sort_unstable();
        lengths[(lengths.len() - 1) / 2]
    }

    /// Whether the runs are clusters that stand side by side, and may be of any age.
    pub fn is_fleet(&self) -> bool {
        self.quorum == Quorum::Peers && self.typical.run.company != Company::History
    }

    /// What at least half of the runs complained about during a component.
    pub fn complaints(&self, component: &str) -> FxHashSet<&'a Text> {
        let mut counts: FxHashMap<&Text, usize> = FxHashMap::default();
        for run in self.voters() {
            let messages: FxHashSet<_> =
                run.evidence_of(component).into_iter().map(|said| &said.message).collect();
            for message in messages {
                *counts.entry(message).or_default() += 1;
            }
        }
        let voters = self.voters().count();
        counts.retain(|_, count| *count * 2 >= voters);
        counts.into_keys().collect()
    }

    /// Enough of the runs for a vote.
    fn voters(&self) -> impl Iterator<Item = &'a Timeline> + Clone + use<'a> {
        self.runs.iter().step_by(self.runs.len().div_ceil(MOST_VOTERS))
    }

    /// Says if there are few runs, and names the baselines that differ from the others. An odd peer in a
    /// matrix has findings instead.
    pub fn warnings(&self, tolerance: &Tolerance) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let is_baselines = self.quorum == Quorum::Baselines;
        if (2..ENOUGH_RUNS).contains(&self.runs.len()) {
            let count = counted(self.runs.len(), if is_baselines { "baseline" } else { "run" });
            let message = format!(
                "{count} are too few to know the noise of a duration; give {ENOUGH_RUNS} or more"
            );
            warnings.push(Warning::new(Code::FewRuns, message));
        }
        if !is_baselines {
            return warnings;
        }
        let mut slow: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        for name in self.times.durations.keys().filter(|name| !tolerance.ignores(name)) {
            if let Some(run) = self.times.lone_slowest(name, tolerance.thresholds(name)) {
                slow.entry(run).or_default().push(name);
            }
        }
        for (index, run) in self.runs.iter().enumerate() {
            let mut warn = |code, message: String| {
                warnings.push(Warning::new(code, message).about(run.label()))
            };
            let mut failures = run.failures().filter(|failure| failure.seen.health.has_failed());
            let lacked = self.votes.lacked_by(run, self.typical);
            if let Some(failed) = failures.find(|failure| !failure.seen.health.is_tolerated()) {
                warn(Code::FailedBaseline, format!("this baseline failed in {}", failed.seen.name));
            } else if let Some(first) = lacked.first() {
                let names: Vec<_> = lacked.iter().map(|milestone| milestone.name()).collect();
                let effect = match self.votes.is_expected(first, None) {
                    true => "and is outvoted",
                    false => "so a run that lacks them may pass",
                };
                let names = some_of(&names, 3);
                warn(Code::OddBaseline, format!("this baseline lacks {names}, {effect}"));
            } else if let Some(names) = slow.get(&index) {
                let names = some_of(names, 3);
                let message = format!("only this baseline is so slow in {names}, and is outvoted");
                warn(Code::OddBaseline, message);
            }
        }
        warnings
    }
}
