//! Whose time a slowdown is, and where in that component it lies.
//!
//! A component's waiting is taken out of its samples, and what is left is judged again. If that is still a
//! slowdown, the finding stays. If not, it moves along the graph of waits to the component that was late.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::point_at;
use super::waiting::{self, LongerWait};
use crate::decide::{Blame, Case, Findings, Judgement, Ledger, Timing};
use crate::model::{
    Cause, Change, Cover, Detail, Finding, FindingKind, GrownPart, Interval, Link, Measure, Micros,
    Phase, Spell, Stage, Standing, Text, Victim,
};
use crate::samples::{self, Piece, Sample};
use crate::timeline::{Chains, Edge, Milestone, Timeline};

/// `traced` is the candidate with the observed `waits`, and its ledger.
pub fn blame(
    case: &Case<'_>,
    timing: &Timing<'_>,
    waits: &[LongerWait],
    traced: (&Timeline, &Ledger),
    findings: &mut Findings,
) {
    let slower = findings.iter().filter(|finding| finding.kind == FindingKind::Slower);
    let slower: FxHashSet<Text> = slower.map(|finding| finding.components[0].clone()).collect();
    let own_time = OwnTime::of(case, timing, waits);
    let chains = chains(case, waits, &slower);
    let causes: FxHashSet<_> = slower
        .iter()
        .filter(|name| own_time.judge(name).is_some_and(|found| found.is_slowdown()))
        .collect();
    let root_cause = |name: &Text| match causes.contains(name) {
        true => None,
        false => chains.root_cause(name, |awaited| causes.contains(awaited)),
    };

    findings.merge(|finding| {
        let name = finding.components.first().filter(|_| finding.kind == FindingKind::Slower)?;
        // A doubted finding must not give its cause a finding that can fail.
        let (cause, link) =
            root_cause(name).filter(|(cause, _)| finding.is_proven() || slower.contains(*cause))?;
        let growth = own_time.largest(cause)?.measure;
        // What the configuration grants the cause must not cover a longer delay of the one that waited.
        let delay = finding.change()?.measure.delta;
        let is_covered = |accepted| {
            growth.delta <= accepted && delay - case.tolerance.thresholds(name).min_delta > accepted
        };
        if case.tolerance.accepted_delay(cause, growth.baseline).is_some_and(is_covered) {
            return None;
        }
        let mut cause_finding = Finding::of_time(FindingKind::Slower, Some(cause), growth, None);
        if case.tolerance.has_own_threshold(cause)
            && case.tolerance.accepted_delay(cause, growth.baseline) >= Some(growth.delta)
        {
            cause_finding.standing =
                Standing::Expected("the configuration allows it this much time".into());
        }
        Some(Blame { cause: cause_finding, link, error: None })
    });

    // What is declared to wait has no finding, since its work began only afterwards. It was held up all the same.
    let mut others: FxHashMap<&Text, Vec<Victim>> = FxHashMap::default();
    for name in timing.cut.keys().filter(|name| !slower.contains(**name)) {
        if let Some((cause, link)) = root_cause(name) {
            others.entry(cause).or_default().push(Victim {
                component: (*name).clone(),
                link,
                error: None,
            });
        }
    }
    findings.describe(|finding| match finding.kind {
        FindingKind::Slower => {
            let name = finding.components[0].clone();
            finding.held_up.extend(others.remove(&name).unwrap_or_default());
            // A finding that could not move to a cause keeps its waiting.
            let is_cause =
                causes.contains(&name) || !finding.held_up.is_empty() && !chains.is_waiting(&name);
            let samples =
                if is_cause { own_time.samples(&name) } else { Cow::from(&timing.cut[&name].all) };
            describe(case, timing, traced, &samples, finding);
        }
        FindingKind::Faster => {
            let spread = case.usual.times.spread(&finding.components[0]);
            if let Detail::Change(change) = &mut finding.detail {
                change.spread = spread;
            }
        }
        _ => {}
    });
}

/// Who kept whom waiting for longer than in the baseline. Those that are `slower` need an edge however
/// short their wait was.
fn chains<'a>(case: &Case<'a>, waits: &[LongerWait], slower: &FxHashSet<Text>) -> Chains<'a> {
    let milestones = case.pair.candidate.milestones;
    let mut edges: Vec<_> = waits
        .iter()
        .map(|wait| (wait.extra.length(), &milestones[wait.waiter], wait.on, Link::Observed))
        .collect();
    for (was, now) in case.pair.comparable() {
        if let Some(last) = now.waits.last().filter(|wait| wait.until.is_some()) {
            edges.push((
                (now.start() - now.seen.at) - (was.start() - was.seen.at),
                now,
                last.on,
                last.link,
            ));
        }
    }
    edges.sort_by_key(|(extra, _, _, link)| (-*extra, *link));
    let mut chains = Chains::default();
    for (extra, waiter, on, link) in edges {
        if waiting::matters(case, waiter, extra)
            || (link == Link::Observed && slower.contains(waiter.owner()))
        {
            chains.add(waiter.owner(), milestones[on].owner(), link);
        }
    }
    chains
}

/// The samples of each component, without the time that it waited for others.
struct OwnTime<'t, 'a> {
    case: &'t Case<'a>,
    timing: &'t Timing<'a>,
    waits: FxHashMap<&'a Text, Vec<LongerWait>>,
}

impl<'t, 'a> OwnTime<'t, 'a> {
    fn of(case: &'t Case<'a>, timing: &'t Timing<'a>, all: &[LongerWait]) -> Self {
        let mut waits: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for wait in all {
            waits
                .entry(case.pair.candidate.milestones[wait.waiter].owner())
                .or_default()
                .push(*wait);
        }
        Self { case, timing, waits }
    }

    fn samples(&self, name: &Text) -> Cow<'t, [Sample]> {
        let all = self.timing.cut.get(name).map_or(&[][..], |samples| &samples.all);
        let Some(waits) = self.waits.get(name) else { return all.into() };
        let new = &self.case.pair.candidate;
        // A wait for a workload of the same component is the component's own time, unless that one waited too.
        let is_foreign = |wait: &&LongerWait| {
            let passed_on: Micros = waits
                .iter()
                .filter(|other| other.waiter == wait.on)
                .map(|other| other.extra.length())
                .sum();
            new.milestones[wait.on].owner() != name || passed_on >= wait.extra.length().scaled(0.25)
        };
        // The samples have already lost the time until a declared dependency ended.
        let declared = |wait: &LongerWait| {
            let (now, was) = (&new.milestones[wait.waiter], self.case.pair.twin(wait.waiter));
            let longer = (now.start() - now.seen.at)
                - was.map_or(Micros::ZERO, |was| was.start() - was.seen.at);
            let is_in_stage =
                matches!(wait.piece, Piece::Milestone(_)) || wait.extra.from < now.start();
            if is_in_stage { longer.max(Micros::ZERO) } else { Micros::ZERO }
        };
        let undeclared = |wait: &LongerWait| {
            Interval::new((wait.extra.from + declared(wait)).min(wait.extra.to), wait.extra.to)
        };
        let foreign: Cover = waits.iter().filter(is_foreign).map(undeclared).collect();
        let without_waiting = |sample: &Sample| {
            let milestone = sample.milestone.map(|index| &new.milestones[index]);
            let waited =
                match (waits.iter().find(|wait| wait.piece == sample.piece), sample.piece) {
                    (Some(wait), _) => undeclared(wait).length(),
                    (None, Piece::Whole) => foreign.length(),
                    // A release or a task that waits for its pods has waited for whatever they did.
                    (None, Piece::Milestone(_)) => milestone
                        .map_or(Micros::ZERO, |holder| foreign.within(holder.seen.at_work())),
                    (None, _) => Micros::ZERO,
                };
            let growth = sample.measure.delta;
            Sample {
                measure: sample.measure.with_delta(growth - waited.min(growth.max(Micros::ZERO))),
                ..*sample
            }
        };
        all.iter().map(without_waiting).collect()
    }

    fn judge(&self, name: &Text) -> Option<Judgement> {
        self.timing.judge(name, &self.samples(name))
    }

    fn largest(&self, name: &Text) -> Option<Sample> {
        largest(&self.samples(name))
    }
}

/// The sample that grew most, if any grew.
fn largest(samples: &[Sample]) -> Option<Sample> {
    let grown = samples
        .iter()
        .filter(|sample| sample.measure.delta > Micros::ZERO && sample.piece != Piece::Extent);
    grown.max_by_key(|sample| (sample.measure.delta, sample.piece == Piece::Whole)).copied()
}

/// Says how much slower a component is, in which part and which phase, and whether that delayed the run.
fn describe(
    case: &Case<'_>,
    timing: &Timing<'_>,
    (traced, ledger): (&Timeline, &Ledger),
    samples: &[Sample],
    finding: &mut Finding,
) {
    let name = finding.components[0].clone();
    let judged = timing
        .judge(&name, samples)
        .map(|found| found.sample)
        .filter(|sample| sample.measure.delta > Micros::ZERO);
    let Some(sample) = judged.or_else(|| largest(samples)) else { return };
    // Where the component's duration tells about the same story, the finding gives that.
    let tells_the_same = |whole: &&Sample| {
        (whole.measure.delta - sample.measure.delta).abs() <= sample.measure.delta.scaled(0.25)
    };
    let whole = timing.cut[&name]
        .get(Piece::Whole)
        .filter(tells_the_same)
        .filter(|_| sample.piece != Piece::Idle);
    let shown = whole.map_or(sample, |whole| {
        *samples.iter().find(|sample| sample.piece == Piece::Whole).unwrap_or(whole)
    });
    let growth = shown.measure.delta;

    let part = grown_part(case, &name, samples, growth);
    let slack = traced.judged(&name).and_then(|component| component.slack);
    finding.detail = Detail::Change(Box::new(Change {
        measure: shown.measure,
        spread: case.usual.times.band(&name, shown.piece).map(|band| band.spread),
        is_of_part: whole.is_none(),
        cause: grown_phase(case, &name, samples)
            .filter(|cause| cause.measure.delta > growth.scaled(0.25)),
        critical: Some(
            slack.is_none() && ledger.rows.get(&name).is_none_or(|delay| *delay > Micros::ZERO),
        ),
        slack,
        noise: timing
            .allowance(&name, &shown)
            .filter(|most| !finding.is_proven() && *most >= growth),
        part: part.as_ref().map(|(_, part)| part.clone()),
        largest: None,
    }));
    let first = || {
        case.pair
            .candidate
            .of(&name)
            .map(|(_, milestone)| milestone)
            .find(|milestone| milestone.tells_time())
    };
    if let Some(milestone) = part.map(|(milestone, _)| milestone).or_else(first) {
        point_at(case, finding, milestone);
    }
}

/// The milestone or the gap that grew most. Of several that hold the same growth, the innermost says most.
fn grown_part<'a>(
    case: &Case<'a>,
    name: &Text,
    samples: &[Sample],
    growth: Micros,
) -> Option<(&'a Milestone, GrownPart)> {
    let new = &case.pair.candidate;
    // A stage has no name of its own in a document, so all stages of its workload stand for it.
    let mut parts: Vec<(usize, Measure)> = Vec::new();
    for same in samples.chunk_by(|one, next| one.milestone == next.milestone) {
        if let Some(index) = same[0].milestone {
            parts.push((index, Measure::sum(same.iter().map(|sample| sample.measure))));
        }
    }
    for (index, newcomer) in
        new.of(name).filter(|(index, now)| new.twins[*index].is_none() && !now.is_frame)
    {
        parts.extend(newcomer.length().map(|length| (index, Measure::new(Micros::ZERO, length))));
    }
    let most = parts
        .iter()
        .map(|(_, measure)| measure.delta)
        .max()
        .filter(|most| *most > growth.scaled(0.1))?;
    let is_gap = |index: usize| new.milestones[index].length().is_none();
    let near = parts.into_iter().filter(|(_, measure)| measure.delta >= most.scaled(0.8));
    let (index, measure) =
        near.min_by_key(
            |&(index, measure)| if is_gap(index) { -measure.delta } else { measure.candidate },
        )?;

    let from = &new.milestones[index];
    let points = &new.timeline.schedule().points;
    let position = points.partition_point(|point| {
        (point.at, point.edge, point.milestone) <= (from.seen.at, Edge::Instant, index)
    });
    let ends_gap = |next: &usize| {
        new.is_comparable[*next] || !case.pair.baseline.has(new.milestones[*next].owner())
    };
    let next = points[position..]
        .iter()
        .map(|point| point.milestone)
        .find(ends_gap)
        .filter(|_| is_gap(index));
    let to = next.map_or(from, |next| &new.milestones[next]);
    let may_be = (to.owner() != name).then(|| to.owner().clone());
    Some((
        from,
        GrownPart { from: from.seen.name.clone(), to: to.seen.name.clone(), measure, may_be },
    ))
}

/// The phase that grew most, in any of a component's workloads or in the idle time before it.
fn grown_phase(case: &Case<'_>, name: &Text, samples: &[Sample]) -> Option<Cause> {
    let (old, new) = (&case.pair.baseline, &case.pair.candidate);
    let mut causes = Vec::new();
    for sample in samples {
        if sample.piece == Piece::Idle {
            causes.push(Cause {
                phase: Phase::Wait,
                object: name.clone(),
                measure: sample.measure,
                pods: Vec::new(),
            });
        } else if let Piece::Stage(twin, stage) = sample.piece {
            let (was, now) = (&old.milestones[twin], &new.milestones[sample.milestone?]);
            let [usual, spells] = samples::spells_in(stage, was, now);
            let time = |spells: &[Spell], phase| {
                spells
                    .iter()
                    .filter(|spell| spell.phase == phase)
                    .map(|spell| spell.interval.length())
                    .sum()
            };
            let phases = spells.iter().map(|&Spell { phase, .. }| {
                (phase, Measure::new(time(&usual, phase), time(&spells, phase)))
            });
            if let Some((phase, measure)) = phases.max_by_key(|(_, measure)| measure.delta) {
                let measure =
                    std::cmp::min_by_key(measure, sample.measure, |measure| measure.delta);
                // Each pod passes through its readiness once, and through other phases any number of times.
                let mut pods: Vec<_> = now
                    .spells()
                    .split_inclusive(|spell| spell.phase.stage() == Stage::Readiness)
                    .map(|life| time(life, phase))
                    .collect();
                pods.truncate(if pods.len() > 1 { pods.len() } else { 0 });
                causes.push(Cause { phase, object: now.seen.name.clone(), measure, pods });
            }
        }
    }
    causes.into_iter().max_by_key(|cause| cause.measure.delta)
}
