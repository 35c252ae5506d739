//! Many timelines: baselines, the matrix, shifts.
//!
//! The runs are boiled down to one consensus timeline, and each is compared with that. So every
//! rule of `compare` holds unchanged, and the cost grows with the number of runs and no faster.

mod consensus;
mod moves;
mod noise;
mod shift;
mod track;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use rayon::prelude::*;

use self::consensus::{Consensus, Quorum};
use self::moves::Starts;
use self::noise::Samples;
pub use self::shift::Shift;
use crate::compare::{self, Comparison, Finding, FindingKind, History, Pair, Timings, Tolerance};
use crate::error::Error;
use crate::text::{Text, counted};
use crate::time::Micros;
use crate::timeline::{Timeline, evidence};
use crate::warning::{Code, Warning};

/// With fewer, a spread says little.
const ENOUGH_RUNS: usize = 5;

/// Judges the candidate against the baselines, and returns the timeline that stands for them.
pub fn against_baselines(
    baselines: &[Timeline],
    candidate: &Timeline,
    tolerance: &Tolerance,
) -> Result<(Timeline, Comparison), Error> {
    let Study { consensus: reference, mut history, starts, short, .. } = match baselines {
        [only] => Study::of_one(only),
        _ => Study::of(baselines, Quorum::All, tolerance)?,
    };
    history.complaints = usual_complaints(baselines);
    let mut comparison = compare::compare(&pair(&reference, candidate, tolerance)?, &history);
    if baselines.len() > 1 {
        let judge =
            |run| pair(&reference, run, tolerance).map(|pair| compare::compare(&pair, &history));
        if comparison.findings.iter().any(|finding| growth(finding).is_some()) {
            for baseline in baselines {
                drop_matched(&mut comparison.findings, &judge(baseline)?.findings);
            }
        }
        moves::doubt(&mut comparison.findings, &starts, Quorum::All);
        comparison.warnings.extend(too_few(baselines.len(), "baseline"));
    }
    for index in short {
        let message = "this baseline ends before the others, so a run that stops after it passes";
        comparison
            .warnings
            .push(Warning::new(Code::ShortBaseline, message).about(baselines[index].label()));
    }
    for baseline in baselines {
        if let Some(task) = baseline.milestones.iter().find(|milestone| milestone.seen.failed) {
            let warning = Warning::new(
                Code::FailedBaseline,
                format!("this baseline failed in {}", task.seen.name),
            );
            comparison.warnings.push(warning.about(baseline.label()));
        }
    }
    Ok((reference, comparison))
}

fn growth(finding: &Finding) -> Option<((FindingKind, Option<&Text>), Micros)> {
    let delta = finding.change()?.measure.delta;
    (delta > Micros::ZERO).then_some(((finding.kind, finding.components.first()), delta))
}

/// A spread holds one measure of each baseline, and drift or a newcomer is judged by others. So
/// this makes sure of the rule: what a baseline does as badly is no finding.
fn drop_matched(findings: &mut Vec<Finding>, of_baseline: &[Finding]) {
    let matched: HashMap<_, _> = of_baseline.iter().filter_map(growth).collect();
    findings.retain(|finding| {
        growth(finding).is_none_or(|(key, delta)| matched.get(&key) < Some(&delta))
    });
}

/// Each run of a set, judged against the whole.
pub struct Survey {
    pub consensus: Timeline,
    pub comparisons: Vec<Comparison>,
    pub shifts: Vec<Shift>,
    pub warnings: Vec<Warning>,
}

pub fn against_each_other(runs: &[Timeline], tolerance: &Tolerance) -> Result<Survey, Error> {
    let Study { consensus, mut history, durations, starts, .. } =
        Study::of(runs, Quorum::Most, tolerance)?;
    history.complaints = usual_complaints(runs);
    let judge =
        |run| pair(&consensus, run, tolerance).map(|pair| compare::compare(&pair, &history));
    let judged: Vec<_> = runs.par_iter().map(judge).collect();
    let mut comparisons = judged.into_iter().collect::<Result<Vec<_>, _>>()?;
    moves::doubt(comparisons.iter_mut().flat_map(|c| &mut c.findings), &starts, Quorum::Most);
    let judged = durations.iter().filter(|(name, _)| !tolerance.ignores(name));
    let shifts = judged
        .flat_map(|(name, samples)| {
            shift::find(name, samples, runs, tolerance.thresholds(name), durations.len())
        })
        .collect();
    Ok(Survey {
        consensus,
        comparisons,
        shifts,
        warnings: too_few(runs.len(), "run").into_iter().collect(),
    })
}

fn pair<'a>(
    reference: &'a Timeline,
    run: &'a Timeline,
    tolerance: &'a Tolerance,
) -> Result<Pair<'a>, Error> {
    Pair::new(reference, run, tolerance).map_err(|why| Error::new(run.label(), why))
}

struct Study {
    consensus: Timeline,
    history: History,
    durations: IndexMap<Text, Samples>,
    starts: Vec<Starts>,
    short: Vec<usize>,
}

impl Study {
    fn of_one(run: &Timeline) -> Self {
        Self {
            consensus: run.clone(),
            history: History::default(),
            durations: IndexMap::new(),
            starts: Vec::new(),
            short: Vec::new(),
        }
    }

    fn of(runs: &[Timeline], quorum: Quorum, tolerance: &Tolerance) -> Result<Self, Error> {
        let Consensus { timeline: consensus, optional, short } = consensus::build(runs, quorum);
        let measure = |run| {
            pair(&consensus, run, tolerance).map(|pair| (compare::timings(&pair), pair.starts()))
        };
        let measured: Vec<Result<(Timings<'_>, Starts), _>> =
            runs.par_iter().map(measure).collect();

        let mut durations: IndexMap<Text, Samples> = IndexMap::new();
        let mut spans: IndexMap<Text, Samples> = IndexMap::new();
        let mut overall = Samples::default();
        let mut starts = Vec::new();
        for (run, measured) in measured.into_iter().enumerate() {
            let (timings, own_starts) = measured?;
            starts.push(own_starts);
            for (&name, timing) in &timings {
                spans.entry(name.clone()).or_default().push(run, timing.span);
                if !timing.is_partial {
                    durations.entry(name.clone()).or_default().push(run, timing.cautious());
                }
            }
            let plain = timings.iter().filter(|(name, _)| !tolerance.has_own_rule(name));
            overall.push(run, compare::Measure::sum(plain.map(|(_, timing)| timing.cautious())));
        }
        let history = History {
            optional,
            durations: noise::spreads(&durations, quorum),
            spans: noise::spreads(&spans, quorum),
            overall: Some(noise::spread_alone(&overall, quorum)),
            complaints: HashMap::new(),
        };
        Ok(Self { consensus, history, durations, starts, short })
    }
}

/// What at least half of the runs complained about during each component.
fn usual_complaints(runs: &[Timeline]) -> HashMap<Text, HashSet<Text>> {
    let mut counts: HashMap<(&Text, &Text), usize> = HashMap::new();
    for (component, evidence) in runs.iter().flat_map(evidence::by_component) {
        let messages: HashSet<_> = evidence.iter().map(|evidence| &evidence.message).collect();
        messages
            .into_iter()
            .for_each(|message| *counts.entry((component, message)).or_default() += 1);
    }
    let mut usual: HashMap<Text, HashSet<Text>> = HashMap::new();
    for ((component, message), _) in counts.into_iter().filter(|(_, count)| count * 2 >= runs.len())
    {
        usual.entry(component.clone()).or_default().insert(message.clone());
    }
    usual
}

fn too_few(count: usize, noun: &str) -> Option<Warning> {
    let runs = counted(count, noun);
    let message =
        format!("{runs} are too few to know the noise of a duration; give {ENOUGH_RUNS} or more");
    (count < ENOUGH_RUNS).then(|| Warning::new(Code::FewRuns, message))
}
