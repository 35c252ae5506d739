//! Where in a component a slowdown lies: in which milestone, and in which phase.

use super::context::point_at;
use crate::base::{Both, Measure, Micros, Text};
use crate::compare::decide::{Case, Ledger, Timing};
use crate::compare::samples::{self, Piece, Sample};
use crate::model::{Cause, Change, Detail, Finding, GrownPart, Phase, Silence, Spell, Stage};
use crate::timeline::{Edge, Milestone, Timeline};

/// A phase is named as the cause if it holds this share of the growth, and a milestone if it holds the second.
const PHASE_SHARE: f64 = 0.25;
const PART_SHARE: f64 = 0.1;
/// A silence is shown if it is longer than this share of the growth.
const SILENCE_SHARE: f64 = 0.5;
/// A milestone holds the same growth as the one that grew most if it has this share of that.
const SAME_GROWTH: f64 = 0.8;

/// Says in which part and which phase a component is slower by the `shown` sample, and whether that delayed the run.
pub fn describe(
    case: &Case<'_>,
    timing: &Timing<'_>,
    (traced, ledger): (&Timeline, &Ledger),
    (shown, samples): (Sample, &[Sample]),
    finding: &mut Finding,
) {
    let name = finding.components[0].clone();
    let growth = shown.measure.delta;

    let part = grown_part(case, &name, samples, growth);
    // Time in which nothing was at work delays everything that follows.
    let slack = match shown.piece {
        Piece::Idle => None,
        _ => traced.judged(&name).and_then(|component| component.slack),
    };
    finding.detail = Detail::Change(Box::new(Change {
        measure: shown.measure,
        spread: case.usual.times.band(&name, shown.piece).map(|band| band.spread),
        is_of_part: shown.piece != Piece::Whole,
        whole: timing
            .cut
            .get(&name)
            .and_then(|samples| samples.get(Piece::Whole))
            .map(|whole| whole.measure)
            .filter(|whole| {
                shown.piece == Piece::Whole && whole.delta - growth >= Micros::seconds(1)
            }),
        cause: grown_phase(case, &name, samples)
            .filter(|cause| cause.measure.delta > growth.scaled(PHASE_SHARE)),
        silence: longest_silence(case, &name)
            .filter(|silence| silence.length > growth.scaled(SILENCE_SHARE)),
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
    let members = case.pair.candidate.of(&name).map(|(_, milestone)| milestone);
    let first = || members.clone().find(|milestone| milestone.tells_time());
    if let Some(milestone) = part.map(|(milestone, _)| milestone).or_else(first) {
        point_at(case, finding, milestone);
    }
}

fn longest_silence(case: &Case<'_>, name: &Text) -> Option<Silence> {
    let steps = case.pair.candidate.of(name).filter_map(|(_, step)| step.seen.silence.as_deref());
    steps.max_by_key(|silence| silence.length).cloned()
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
        new.of(name).filter(|(index, now)| new.twins[*index].is_none() && !now.shape.is_frame())
    {
        parts.extend(newcomer.length().map(|length| (index, Measure::new(Micros::ZERO, length))));
    }
    let most = parts.iter().map(|(_, measure)| measure.delta).max();
    let most = most.filter(|most| *most > growth.scaled(PART_SHARE))?;
    let is_gap = |index: usize| new.milestones[index].length().is_none();
    let near = parts.into_iter().filter(|(_, measure)| measure.delta >= most.scaled(SAME_GROWTH));
    let (index, measure) =
        near.min_by_key(
            |&(index, measure)| if is_gap(index) { -measure.delta } else { measure.candidate },
        )?;

    let from = &new.milestones[index];
    let points = &new.schedule().points;
    let position = points.partition_point(|point| {
        (point.at, point.edge, point.milestone) <= (from.seen.at, Edge::Instant, index)
    });
    let ends_gap = |next: &usize| {
        new.is_comparable[*next] || !case.pair.baseline.has(new.milestones[*next].component_name())
    };
    let mut later = points[position..].iter().map(|point| point.milestone);
    let next = if is_gap(index) { later.find(ends_gap) } else { None };
    let to = next.map_or(from, |next| &new.milestones[next]);
    let may_be = (to.component_name() != name).then(|| to.component_name().clone());
    let (first, last) = (from.seen.name.clone(), to.seen.name.clone());
    Some((from, GrownPart { from: first, to: last, measure, may_be }))
}

/// The phase that grew most, in any of a component's workloads or in the idle time before it.
fn grown_phase(case: &Case<'_>, name: &Text, samples: &[Sample]) -> Option<Cause> {
    let (old, new) = (&case.pair.baseline, &case.pair.candidate);
    let mut causes = Vec::new();
    for sample in samples {
        if sample.piece == Piece::Idle {
            let (object, measure) = (name.clone(), sample.measure);
            causes.push(Cause { phase: Phase::Wait, object, measure, pods: Vec::new() });
        } else if let Piece::Stage(twin, stage) = sample.piece {
            let (was, now) = (&old.milestones[twin], &new.milestones[sample.milestone?]);
            let Both { baseline: usual, candidate: spells } =
                samples::spells_in(stage, Both::new(was, now));
            let time = |spells: &[Spell], phase| {
                let in_phase = spells.iter().filter(|spell| spell.phase == phase);
                in_phase.map(|spell| spell.interval.length()).sum()
            };
            let phases = spells.iter().map(|&Spell { phase, .. }| {
                (phase, Measure::new(time(&usual, phase), time(&spells, phase)))
            });
            if let Some((phase, measure)) = phases.max_by_key(|(_, measure)| measure.delta) {
                let measure =
                    std::cmp::min_by_key(measure, sample.measure, |measure| measure.delta);
                // Each pod passes through its readiness once, and through other phases any number of times.
                let lives = now
                    .seen
                    .spells()
                    .split_inclusive(|spell| spell.phase.stage() == Stage::Readiness);
                let mut pods: Vec<_> = lives.map(|life| time(life, phase)).collect();
                if pods.len() == 1 {
                    pods.clear();
                }
                causes.push(Cause { phase, object: now.seen.name.clone(), measure, pods });
            }
        }
    }
    causes.into_iter().max_by_key(|cause| cause.measure.delta)
}
