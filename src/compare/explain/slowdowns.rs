//! Whose time a slowdown is.
//!
//! A component's waiting is taken out of its samples, and what is left is judged again. If that is still a
//! slowdown, the finding stays. If not, it moves along the graph of waits to the component that was late.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::growth::describe;
use super::waiting::{self, LongerWait};
use crate::base::{Cover, Interval, Micros, Text};
use crate::compare::decide::{Blame, Case, Findings, Judgement, Ledger, Timing};
use crate::compare::samples::{Piece, Sample};
use crate::model::{Detail, Finding, FindingKind, Link, Standing, Victim};
use crate::timeline::{Chains, Timeline};

/// The report gives a component's whole duration if that has grown by about as much as the part that was judged:
/// within this share of it.
const ABOUT_AS_MUCH: f64 = 0.25;
/// A workload has passed a wait on if it waited for at least this share of the time that it kept another waiting.
const PASSED_ON: f64 = 0.25;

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
        if finding.kind != FindingKind::Slower {
            return None;
        }
        let name = &finding.components[0];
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
            let victim = Victim { component: (*name).clone(), link, error: None };
            others.entry(cause).or_default().push(victim);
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
            if let Some(shown) = printed_sample(timing, &name, &samples) {
                describe(case, timing, traced, (shown, &samples), finding);
            }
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

/// The sample whose growth a report prints. That is the one which was judged, or the component's whole duration
/// if that tells about the same story.
fn printed_sample(timing: &Timing<'_>, name: &Text, samples: &[Sample]) -> Option<Sample> {
    let judged = timing.judge(name, samples).map(|found| found.sample);
    let judged = judged.filter(|sample| sample.measure.delta > Micros::ZERO);
    let sample = judged.or_else(|| largest(samples))?;
    let growth = sample.measure.delta;
    let tells_the_same = timing.cut[name]
        .get(Piece::Whole)
        .is_some_and(|whole| (whole.measure.delta - growth).abs() <= growth.scaled(ABOUT_AS_MUCH));
    if tells_the_same && sample.piece != Piece::Idle {
        samples.iter().find(|whole| whole.piece == Piece::Whole).copied()
    } else {
        Some(sample)
    }
}

/// The sample that grew most, if any grew.
fn largest(samples: &[Sample]) -> Option<Sample> {
    let grown = samples
        .iter()
        .filter(|sample| sample.measure.delta > Micros::ZERO && sample.piece != Piece::Extent);
    grown.max_by_key(|sample| (sample.measure.delta, sample.piece == Piece::Whole)).copied()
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
            edges.push((now.waiting().length() - was.waiting().length(), now, last.on, last.link));
        }
    }
    edges.sort_by_key(|(extra, _, _, link)| (-*extra, *link));
    let mut chains = Chains::default();
    for (extra, waiter, on, link) in edges {
        if waiting::matters(case, waiter, extra)
            || (link == Link::Observed && slower.contains(waiter.component_name()))
        {
            chains.add(waiter.component_name(), milestones[on].component_name(), link);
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
            let waiter = case.pair.candidate.milestones[wait.waiter].component_name();
            waits.entry(waiter).or_default().push(*wait);
        }
        Self { case, timing, waits }
    }

    fn samples(&self, name: &Text) -> Cow<'t, [Sample]> {
        let all = self.timing.cut.get(name).map_or(&[][..], |samples| &samples.all);
        let Some(waits) = self.waits.get(name) else { return all.into() };
        let new = &self.case.pair.candidate;
        // A wait for a workload of the same component is the component's own time, unless that one waited too.
        let is_foreign = |wait: &&LongerWait| {
            let its_waits = waits.iter().filter(|other| other.waiter == wait.on);
            let passed_on: Micros = its_waits.map(|other| other.extra.length()).sum();
            new.milestones[wait.on].component_name() != name
                || passed_on >= wait.extra.length().scaled(PASSED_ON)
        };
        // The samples have already lost the time until a declared dependency ended.
        let declared = |wait: &LongerWait| {
            let (now, was) = (&new.milestones[wait.waiter], self.case.pair.twin(wait.waiter));
            let longer =
                now.waiting().length() - was.map_or(Micros::ZERO, |was| was.waiting().length());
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
            let measure = sample.measure.with_delta(growth - waited.min(growth.max(Micros::ZERO)));
            Sample { measure, ..*sample }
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

#[cfg(test)]
mod tests {
    use crate::compare::example::{findings, run, workload};
    use crate::model::Phase::{Init, Readiness};

    /// web waits for db in an init container, and then takes its own time to become ready.
    fn stack(db_is_ready: i64, web_takes: i64) -> crate::timeline::Timeline {
        let web = [(Init, db_is_ready + 1), (Readiness, db_is_ready + 1 + web_takes)];
        run([workload("db", &[(Readiness, db_is_ready)]), workload("web", &web)])
    }

    #[test]
    fn a_delay_belongs_to_what_was_waited_for() {
        // Both are 60 s later. Without its waiting, web has not changed.
        assert_eq!(findings(stack(30, 5), stack(90, 5)), ["slower db +60s, held up web"]);
    }

    #[test]
    fn what_is_left_after_the_waiting_is_judged_again() {
        // web is 100 s later, and only 60 s of that were waiting.
        assert_eq!(findings(stack(30, 5), stack(90, 45)), ["slower db +60s", "slower web +40s"]);
    }
}
