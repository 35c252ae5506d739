//! Many runs to what is usual.
//!
//! One real run, the most typical, stands for the order and the milestones. Each component's usual
//! time comes from its times in all of them. So a run is compared once, however many there are.

mod faults;
mod folder;
pub mod noise;
pub mod part;
mod presence;
mod quorum;
pub mod series;
mod times;

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use self::faults::Faults;
pub use self::noise::{Band, Yardstick};
pub use self::presence::Presence;
use self::quorum::ENOUGH_RUNS;
pub use self::quorum::Quorum;
pub use self::times::Times;
use crate::model::{Code, Measure, Micros, Outcome, Text, Thresholds, Tolerance, Warning, counted};
use crate::timeline::{Milestone, Timeline};

pub struct Usual<'a> {
    pub runs: &'a [Timeline],
    quorum: Quorum,
    pub typical: &'a Timeline,
    pub presence: Presence<'a>,
    pub faults: Faults<'a>,
    pub times: Times,
    pub warnings: Vec<Warning>,
}

impl<'a> Usual<'a> {
    /// `runs` must be narrowed to one scope, and there must be at least one.
    pub fn of(runs: &'a [Timeline], quorum: Quorum, tolerance: &Tolerance) -> Self {
        let typical = most_typical(runs, tolerance.overall);
        let mut warnings = Vec::new();
        if (2..ENOUGH_RUNS).contains(&runs.len()) {
            let count =
                counted(runs.len(), if quorum == Quorum::Peers { "run" } else { "baseline" });
            let message = format!(
                "{count} are too few to know the noise of a duration; give {ENOUGH_RUNS} or more"
            );
            warnings.push(Warning::new(Code::FewRuns, message));
        }
        let presence = Presence::of(runs, typical, quorum, &mut warnings);
        let faults = Faults::of(runs, quorum);
        // A failure disturbs the times of all that comes after it.
        let is_healthy = |run: &Timeline| {
            std::ptr::eq(run, typical)
                || run.failures().all(|own| faults.is_usual(own) || tolerance.ignores(own.owner()))
        };
        let healthy: Vec<_> = (0..runs.len()).filter(|&index| is_healthy(&runs[index])).collect();
        let times = Times::of(runs, &healthy, typical, quorum, tolerance);
        warnings.extend(times.warnings(runs, quorum, tolerance));
        for run in runs.iter().filter(|_| quorum == Quorum::Baselines) {
            let failed = run
                .failures()
                .find(|own| own.seen.outcome == Outcome::Failed && !own.seen.is_tolerated);
            let message =
                failed.map(|failed| format!("this baseline failed in {}", failed.seen.name));
            warnings.extend(
                message
                    .map(|message| Warning::new(Code::FailedBaseline, message).about(run.label())),
            );
        }
        Self { runs, quorum, typical, presence, faults, times, warnings }
    }

    /// Whether the runs agree that one component starts well before another.
    pub fn agrees_on_order(&self, first: &Text, second: &Text, lead: Micros) -> bool {
        let start = |run: &Timeline, name| Some(run.schedule.components.get(name)?.start);
        let leads = self.sample().filter_map(|run| Some(start(run, second)? - start(run, first)?));
        self.runs.len() == 1
            || self.quorum.is_met(leads.clone().filter(|own| *own >= lead).count(), leads.count())
    }

    /// What at least half of the runs complained about during a component.
    pub fn complaints(&self, component: &str) -> FxHashSet<&'a Text> {
        let mut counts: FxHashMap<&Text, usize> = FxHashMap::default();
        for run in self.sample() {
            let messages: FxHashSet<_> =
                run.evidence_of(component).into_iter().map(|own| &own.message).collect();
            messages.into_iter().for_each(|message| *counts.entry(message).or_default() += 1);
        }
        let of = self.sample().count();
        counts
            .into_iter()
            .filter(|(_, count)| count * 2 >= of)
            .map(|(message, _)| message)
            .collect()
    }

    /// Enough of the runs for a vote. Asking all of them for each finding would be quadratic.
    fn sample(&self) -> impl Iterator<Item = &'a Timeline> + Clone + use<'a> {
        self.runs.iter().step_by(self.runs.len().div_ceil(50))
    }
}

/// The run that agrees most with the others on which component follows which. What a third of them
/// have counts for a run, so that a whole one wins even if most have died. A run that has lost times
/// which others know comes last, since it could not show a slowdown there.
///
/// It must not be slow either. Waiting is found by comparing a run with the typical one, so in that run
/// itself every victim of a stall would be blamed.
fn most_typical(runs: &[Timeline], thresholds: Thresholds) -> &Timeline {
    fn successions(run: &Timeline) -> impl Iterator<Item = (&Text, &Text)> {
        let names = run
            .components()
            .filter(|component| component.basis.is_some())
            .map(|component| &component.name);
        let names: Vec<_> = names.collect();
        (1..names.len()).map(move |index| (names[index - 1], names[index]))
    }
    let mut counts: FxHashMap<_, i64> = FxHashMap::default();
    runs.iter().flat_map(successions).for_each(|pair| *counts.entry(pair).or_default() += 1);
    let length = |run: &Timeline| run.judged_window().unwrap_or_default().length();
    let median = Micros::median(runs.iter().map(length)).unwrap_or_default();
    let with = |outcome| move |own: &&Milestone| own.seen.outcome == outcome;
    let lost = runs.iter().flat_map(Timeline::milestones).filter(with(Outcome::Lost));
    let lost: FxHashSet<_> = lost.map(|own| &own.identity).collect();
    let done = runs.iter().flat_map(Timeline::milestones).filter(with(Outcome::Done));
    let known: FxHashSet<_> =
        done.map(|own| &own.identity).filter(|own| lost.contains(own)).collect();
    let merit = |run: &&Timeline| {
        let gaps = run
            .milestones()
            .filter(with(Outcome::Lost))
            .filter(|own| known.contains(&own.identity));
        let agreement: i64 =
            successions(run).map(|pair| 3 * counts[&pair] - runs.len().max(3) as i64).sum();
        let is_whole = run.faults.is_empty();
        (
            is_whole,
            Reverse(gaps.count()),
            agreement,
            run.milestones.len(),
            -(length(run) - median).abs(),
        )
    };
    let merits: Vec<_> = runs.iter().map(|run| (merit(&run), run)).collect();
    let (best, favourite) = merits.iter().max_by_key(|(merit, _)| merit).expect("there is a run");
    // A run that did less is shorter for that reason alone.
    let size = |run: &Timeline| run.schedule.judged().count();
    let alike = merits
        .iter()
        .filter(|(own, run)| (own.0, own.1, size(run)) == (best.0, best.1, size(favourite)));
    let mut lengths: Vec<_> = alike.clone().map(|(_, run)| length(run)).collect();
    lengths.sort_unstable();
    let usual = lengths[(lengths.len() - 1) / 2];
    let is_slow =
        |run| length(run) > usual && thresholds.are_passed_by(Measure::new(usual, length(run)));
    alike
        .filter(|(_, run)| !is_slow(run))
        .max_by_key(|(merit, _)| merit)
        .map_or(favourite, |(_, run)| run)
}
