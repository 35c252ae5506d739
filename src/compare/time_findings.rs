//! Turns changed times into findings: one for each cause, with those that it held up.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::with_context;
use super::judge::{Changed, Changes, Grounds, Judge};
use super::parts::{Part, Shape};
use crate::model::{
    self, Cause, Change, Detail, Doubt, Finding, FindingKind, Follows, Measure, Micros, Phase, Text,
};

/// Adds the findings about time. A failure among the `findings` may have held others up too.
pub fn add(judge: &Judge<'_>, changes: &Changes, findings: &mut Vec<Finding>) {
    let only_waited = |own: &Changed| own.doubt == Some(Doubt::Follows(Follows::WaitedForAnother));
    let mut idlers: FxHashMap<&Text, Vec<&Text>> = FxHashMap::default();
    for (name, own) in changes.iter().filter(|(_, own)| only_waited(own)) {
        own.idled_for.iter().for_each(|culprit| idlers.entry(culprit).or_default().push(name));
    }
    // What only waited less than in the baseline has not become faster itself.
    let own = changes
        .iter()
        .filter(|(_, own)| !only_waited(own) || own.reading.measure.delta > Micros::ZERO);
    findings.extend(own.map(|(name, changed)| finding(judge, name, changed)));

    let is_cause = |own: &Finding| {
        own.is_proven() && matches!(own.kind, FindingKind::Slower | FindingKind::Failed)
    };
    let causes: FxHashSet<_> =
        findings.iter().filter(|own| is_cause(own)).map(|own| own.components[0].clone()).collect();
    let mut victims = FxHashSet::default();
    for cause in findings.iter_mut().filter(|own| is_cause(own)) {
        let mut reached: IndexSet<&Text> = IndexSet::from([&cause.components[0]]);
        let mut next = 0;
        while let Some(&name) = reached.get_index(next) {
            let waiters =
                judge.waits.waiters_of(name).chain(idlers.get(name).into_iter().flatten().copied());
            reached.extend(waiters.filter(|waiter| !causes.contains(*waiter)));
            next += 1;
        }
        let mut held_up: Vec<_> =
            reached.into_iter().skip(1).chain(&cause.held_up).cloned().collect();
        held_up.sort_by_key(|name| judge.traced.components.get_index_of(name));
        held_up.dedup();
        victims.extend(held_up.iter().cloned());
        cause.held_up = held_up;
    }
    findings.retain(|own| {
        own.kind != FindingKind::Slower || own.is_proven() || !victims.contains(&own.components[0])
    });
}

fn finding(judge: &Judge<'_>, name: &Text, changed: &Changed) -> Finding {
    let (pair, parts) = (judge.pair, judge.parts.of_component(name));
    let (mut measure, whole) = (changed.reading.measure, judge.timings[name].plain.measure);
    let mut band = pair.usual.times.band(name, changed.reading.gauge);
    let (mut part, mut is_of_part) = (grown(parts, measure.delta), false);
    if let Grounds::Part(position) = changed.grounds {
        part = Some(&parts[position]);
        is_of_part = (whole.delta - measure.delta).abs() > measure.delta.scaled(0.25);
        (measure, band) = if is_of_part { (measure, parts[position].band) } else { (whole, band) };
    }
    let change =
        Change { measure, spread: band.map(|band| band.spread), is_of_part, ..Change::default() };
    let of = |kind, change: Change| Finding {
        detail: Detail::Change(change.into()),
        ..Finding::new(kind, vec![name.clone()], changed.doubt)
    };
    if measure.delta < Micros::ZERO {
        return of(FindingKind::Faster, change);
    }
    let margin = pair.tolerance.thresholds(name).min_delta;
    let as_slow = band
        .iter()
        .flat_map(|band| &band.slowest)
        .filter(|time| **time + margin > measure.candidate)
        .count();
    let change = Change {
        part: part.map(|part| described(judge, part)),
        cause: cause(judge, name, changed)
            .filter(|cause| cause.measure.delta > measure.delta.scaled(0.25)),
        critical: Some(match changed.grounds {
            Grounds::LateStart(_) => judge.traced.components[name].slack.is_none(),
            _ => judge.is_critical(name),
        }),
        slack: judge.traced.components[name].slack,
        noise: judge
            .noise
            .allowance(measure.baseline, judge.has_delayed(name))
            .filter(|most| changed.doubt.is_some() && *most >= measure.delta),
        as_slow: if pair.usual.runs.len() > 2
            && band.is_some_and(|band| as_slow <= 2 && as_slow * 2 < band.spread.runs)
        {
            as_slow
        } else {
            0
        },
        ..change
    };
    let first = || pair.candidate.of(name).map(|(m, _)| m).find(|m| m.tells_time());
    let at = part.map(|part| &pair.candidate.milestones[part.index]).or_else(first);
    with_context(pair, of(FindingKind::Slower, change), name, at)
}

/// The part that grew most. Of several that hold the same growth, the innermost says most.
fn grown<'a>(parts: &'a [Part<'a>], growth: Micros) -> Option<&'a Part<'a>> {
    let most = parts
        .iter()
        .map(|part| part.measure.delta)
        .max()
        .filter(|most| *most > growth.scaled(0.1))?;
    let near = parts.iter().filter(|part| part.measure.delta >= most.scaled(0.8));
    near.min_by_key(|part| {
        if matches!(part.shape, Shape::Gap(_)) {
            -part.measure.delta
        } else {
            part.measure.candidate
        }
    })
}

fn described(judge: &Judge<'_>, part: &Part<'_>) -> model::Part {
    let milestones = &judge.pair.candidate.milestones;
    let from = &milestones[part.index];
    let to = if let Shape::Gap(next) = part.shape { &milestones[next] } else { from };
    // A stage has no name of its own in a document, so all stages of its workload stand for it.
    let stages =
        judge.parts.of_component(from.owner()).iter().filter(|other| other.index == part.index);
    let measure = if matches!(part.shape, Shape::Stage(_)) {
        Measure::sum(stages.map(|own| own.measure))
    } else {
        part.measure
    };
    let may_be = (to.owner() != from.owner()).then(|| to.owner().clone());
    model::Part { from: from.seen.name.clone(), to: to.seen.name.clone(), measure, may_be }
}

/// The phase that grew most, apart from waiting.
fn cause(judge: &Judge<'_>, name: &Text, changed: &Changed) -> Option<Cause> {
    let idle = if let Grounds::LateStart(idle) = changed.grounds {
        idle
    } else {
        judge.timings[name].idle
    };
    let phases = judge.parts.of_component(name).iter().filter_map(|part| {
        let Shape::Stage(Some((phase, measure))) = part.shape else { return None };
        let measure = if part.measure.delta < measure.delta { part.measure } else { measure };
        Some(Cause {
            phase,
            object: judge.pair.candidate.milestones[part.index].seen.name.clone(),
            measure,
        })
    });
    // A hook that has been deleted is known only from its Events, which give the lengths of its phases.
    let from_events = judge.pair.candidate.of(name).filter_map(|(own, twin)| {
        let now = own.seen.workload.as_deref().filter(|now| now.spells.is_empty())?;
        let was =
            twin.and_then(|twin| judge.pair.baseline.milestones[twin].seen.workload.as_deref());
        let cause = move |(&phase, &time)| {
            let before = was.and_then(|was| was.phases.get(&phase)).copied().unwrap_or_default();
            Cause { phase, object: own.seen.name.clone(), measure: Measure::new(before, time) }
        };
        Some(now.phases.iter().map(cause))
    });
    let wait = Cause { phase: Phase::Wait, object: name.clone(), measure: idle };
    phases.chain(from_events.flatten()).chain([wait]).max_by_key(|cause| cause.measure.delta)
}
