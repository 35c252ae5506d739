//! Which durations changed by more than thresholds and noise allow.

use std::cell::LazyCell;

use super::measure::{self, Timing, Timings};
use super::pair::Pair;
use super::step::Explainer;
use super::{Change, Detail, Finding, FindingKind, History, Measure, Spread};
use crate::text::Text;
use crate::time::Micros;

const DRIFT_SHARE: f64 = 0.10;
/// The growth that is drift, and the least that it can be in a short run.
const DRIFT: Micros = Micros::MINUTE;
const SHORT_DRIFT: Micros = Micros::seconds(20);

/// Which of a timing's measures a finding rests on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Duration,
    Shared,
    /// Between the component's own milestones.
    Own,
}

struct Verdict<'a> {
    measure: Measure,
    spread: Option<&'a Spread>,
    scope: Scope,
    doubt: Option<&'static str>,
}

pub fn judge(
    pair: &Pair<'_>,
    timings: &Timings<'_>,
    history: &History,
    is_parallel: bool,
    total: Measure,
) -> Vec<Finding> {
    let explainer = LazyCell::new(|| Explainer::new(pair, history));
    let mut findings = Vec::new();
    let mut quiet = Vec::new();
    let mut explained = measure::rare_time(&pair.candidate).into_values().sum::<Micros>();
    for (&name, timing) in timings {
        let spread = if timing.is_partial { &history.spans } else { &history.durations }.get(name);
        let verdict = verdict(pair, name, timing, [spread, history.spans.get(name)], is_parallel);
        let cautious = Spread::centred(spread, timing.cautious());
        match &verdict {
            _ if pair.tolerance.has_own_rule(name) => explained += cautious.delta.max(Micros::ZERO),
            Some(verdict) if verdict.doubt.is_none() => {
                explained += verdict.measure.delta.max(Micros::ZERO)
            }
            Some(_) => {}
            None => quiet.push(cautious),
        }
        findings.extend(verdict.map(|verdict| finding(name, &verdict, &explainer)));
    }
    findings.retain(|finding| !pair.tolerance.ignores(&finding.components[0]));
    for finding in &mut findings {
        if let Some(ignored) = finding.components.iter().find(|name| pair.tolerance.ignores(name)) {
            finding.reason = Some(format!("the time may be {ignored}'s, which is ignored").into());
        }
    }
    let rest = if is_parallel {
        Measure::new(total.baseline, total.candidate - explained)
    } else {
        Measure::sum(quiet)
    };
    findings.extend(drift(rest, total, history));
    findings
}

fn verdict<'a>(
    pair: &Pair<'_>,
    name: &Text,
    timing: &Timing,
    [spread, span_spread]: [Option<&'a Spread>; 2],
    is_parallel: bool,
) -> Option<Verdict<'a>> {
    let thresholds = pair.tolerance.thresholds(name);
    let changed = |measure, spread: Option<&'a Spread>, scope| {
        let measure = Spread::centred(spread, measure);
        let is_real = thresholds.are_passed_by(measure)
            && spread.is_none_or(|s| s.is_cleared_by(measure.delta));
        is_real.then_some(Verdict { measure, spread, scope, doubt: None })
    };
    let grew = |verdict: &Verdict<'_>| verdict.measure.delta > Micros::ZERO;
    let doubted = |doubt| move |verdict| Verdict { doubt: Some(doubt), ..verdict };
    let own = changed(
        timing.duration,
        spread,
        if timing.is_partial { Scope::Own } else { Scope::Duration },
    );
    if is_parallel {
        let guess = own.map(doubted("in a parallel run, this time may be another component's"));
        return changed(timing.span, span_spread, Scope::Own).or(guess);
    }
    match (own, changed(timing.shared, spread, Scope::Shared)) {
        // A newcomer takes over the gap after it, and must not hide a stall in there.
        (own, Some(shared))
            if grew(&shared)
                && own.as_ref().is_none_or(|own| {
                    !grew(own) || shared.measure.delta - own.measure.delta > thresholds.min_delta
                }) =>
        {
            Some(shared)
        }
        (Some(own), Some(shared)) if grew(&own) == grew(&shared) => Some(own),
        (own, _) if pair.is_measured() => {
            own.map(doubted("it was called a different number of times"))
        }
        (own, _) => own.map(doubted("the change vanishes over the milestones that both runs have")),
    }
}

fn finding<'a>(
    name: &Text,
    verdict: &Verdict<'_>,
    explainer: &impl std::ops::Deref<Target = Explainer<'a>>,
) -> Finding {
    let Verdict { measure, spread, scope, doubt } = *verdict;
    let spread = spread.map(|spread| spread.around(measure.baseline));
    let mut change = Change { measure, spread, step: None, evidence: Vec::new() };
    let mut components = vec![name.clone()];
    let kind = if measure.delta > Micros::ZERO { FindingKind::Slower } else { FindingKind::Faster };
    if kind == FindingKind::Slower {
        let inside = explainer.inside(name, scope);
        change.step = explainer.step(name, scope);
        change.evidence = explainer.evidence([name].into_iter().chain(&inside));
        components.extend(inside.into_iter().filter(|_| scope == Scope::Shared));
    }
    Finding {
        reason: doubt.map(Text::from),
        ..Finding::new(kind, components, Detail::Change(change.into()))
    }
}

fn drift(measure: Measure, total: Measure, history: &History) -> Option<Finding> {
    let least = total
        .baseline
        .scaled(0.5)
        .clamp(SHORT_DRIFT, DRIFT)
        .max(measure.baseline.scaled(DRIFT_SHARE));
    let is_real = history.overall.is_none_or(|spread| spread.is_cleared_by(measure.delta));
    let change = Change { measure, spread: None, step: None, evidence: Vec::new() };
    (measure.delta >= least && is_real)
        .then(|| Finding::new(FindingKind::Drift, Vec::new(), Detail::Change(change.into())))
}
