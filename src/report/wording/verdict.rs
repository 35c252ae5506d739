//! The last line of a report: the verdict, and the first thing to know about it.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::words::{self, usually};
use super::{cells, diagnosis, summary};
use crate::base::{Text, abridged, counted, some_of};
use crate::model::{Finding, FindingKind, Link, Standing, StopReason, THE_COMMAND, Verdict};
use crate::report::{Diff, Headline, Matrix};
use crate::timeline::Timeline;

const ERROR_CHARS: usize = 130;

pub fn word(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Pass { "PASS" } else { "FAIL" }
}

/// `8 missing, 1 moved (not failing: 1 added)`. What is doubted is not counted.
fn tally<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    let mut counts: [BTreeMap<_, usize>; 2] = Default::default();
    let mut nothing = "no findings";
    for finding in findings {
        let key = match finding.standing {
            Standing::Proven => (false, finding.kind.gravity(), words::name(finding.kind)),
            Standing::Doubted(_) => {
                nothing = "nothing fails";
                continue;
            }
            Standing::Expected(_) => (true, None, "expected".into()),
        };
        *counts[usize::from(!finding.fails)].entry(key).or_default() +=
            finding.components.len().max(1);
    }
    let list = |counts: BTreeMap<(_, _, String), usize>| {
        let each = counts.iter().map(|((.., name), count)| format!("{count} {name}"));
        Vec::from_iter(each).join(", ")
    };
    let [failing, rest] = counts.map(list);
    match (failing.is_empty(), rest.is_empty()) {
        (true, true) => nothing.into(),
        (true, false) => format!("not failing: {rest}"),
        (false, true) => failing,
        (false, false) => format!("{failing} (not failing: {rest})"),
    }
}

fn others(finding: &Finding) -> String {
    let victims: Vec<_> = words::victims(finding).collect();
    let is_guess = victims.iter().any(|victim| victim.link == Link::Guessed);
    let verb = if is_guess { "may have held up" } else { "held up" };
    match &victims[..] {
        [] => String::new(),
        [only] => format!("; it {verb} {}", only.component),
        several => format!("; it {verb} {} others", several.len()),
    }
}

/// The first thing to know of a failing run.
fn lead(headline: Headline<'_>) -> String {
    match headline {
        Headline::Broken(finding) => match finding.culprit() {
            Some((name, stop)) => {
                let time = cells::duration(stop.stuck_for) + &usually(stop.usual);
                match stop.ending {
                    StopReason::Stuck => format!("stuck in {name} for {time}"),
                    _ => format!("the log ends in {name} after {time}"),
                }
            }
            None if finding.is_of_the_command() => diagnosis::sentence(finding),
            None => {
                let (name, sentence) = (&finding.components[0], diagnosis::sentence(finding));
                format!("{name}: {sentence}{}", others(finding))
            }
        },
        Headline::Missing { gone, incomplete, of } => {
            let gone = match gone[..] {
                [] => None,
                [only] => Some(format!("{only} is missing")),
                _ => Some(format!("{} of {of} components are missing", gone.len())),
            };
            let incomplete = match incomplete[..] {
                [] => None,
                [only] => Some(format!("a part of {only} is missing")),
                _ => Some(format!("{} components have a part missing", incomplete.len())),
            };
            gone.into_iter().chain(incomplete).collect::<Vec<_>>().join(", and ")
        }
        Headline::Slower(finding) => {
            let delta = finding.change().map(|change| change.measure.delta).unwrap_or_default();
            let phase = finding.cause().map(|cause| words::phase(cause.phase));
            let cause = phase.map(|phase| format!(" ({phase})")).unwrap_or_default();
            let changed = diagnosis::changed(finding, cause.len() + 30);
            format!(
                "{} is {delta} slower{cause}{changed}{}",
                finding.components[0],
                others(finding)
            )
        }
        Headline::Only(finding) => {
            let largest = finding.change().and_then(|change| change.largest.as_ref());
            let most = largest.map(|(name, _)| format!(", most in {name}")).unwrap_or_default();
            format!("{}: {}{most}", words::subject(finding), words::headline(finding))
        }
    }
}

/// A script that goes on after an error leaves something undone, and its last error is then the likeliest reason.
fn error_beside_absence(diff: &Diff) -> Option<Text> {
    let leads_with_absence = match diff.headline()? {
        Headline::Missing { .. } => true,
        Headline::Only(found) => {
            matches!(found.kind, FindingKind::Missing | FindingKind::NotReached)
        }
        _ => false,
    };
    let mut errors = if leads_with_absence { diff.candidate.printed_errors() } else { Vec::new() };
    // One that is about a step was mended by that step's next try.
    errors.retain(|error| error.about.is_none());
    errors.into_iter().max_by_key(|error| error.until).map(|error| error.message)
}

/// What follows the verdict: the culprit if there is one, and the count of the findings.
pub fn of_diff(diff: &Diff) -> Vec<String> {
    let (all, headline) = (diff.findings(), diff.headline());
    let unjudged = diff.comparison.untimed.values().map(Vec::len).sum::<usize>();
    let (unchecked, mut findings): (Vec<_>, Vec<_>) =
        all.iter().partition(|found| found.kind == FindingKind::Unchecked);
    let mut parts = Vec::from_iter(diff.headline().map(lead));
    if let Some((first, error)) = parts.first_mut().zip(error_beside_absence(diff)) {
        *first += &format!("; the log has an error: {}", abridged(&error, ERROR_CHARS));
    }
    // The lead has counted these.
    let has_told_some = matches!(headline, Some(Headline::Missing { .. }));
    findings.retain(|found| !(has_told_some && found.fails && found.kind == FindingKind::Missing));
    // What a failure kept from starting is no news beside it, and neither is what cannot fail.
    if summary::is_broken(diff) {
        findings.retain(|found| found.fails && !found.follows_failure());
    }
    if diff.voters == 0 {
        parts.push("nothing was compared".into());
    }
    let counted_findings =
        findings.iter().filter(|finding| !matches!(finding.standing, Standing::Doubted(_))).count();
    if counted_findings + usize::from(has_told_some) > parts.len()
        || (parts.is_empty() && unchecked.is_empty())
    {
        // The count includes the finding that leads, and must not read as so many more.
        let has_lead_in_it = headline.is_some() && !has_told_some;
        let count = tally(findings.into_iter());
        parts.push(if has_lead_in_it { format!("in all, {count}") } else { count });
    }
    let drift = all.iter().find(|found| found.kind == FindingKind::Drift && !found.is_proven());
    if let Some(drift) = drift.and_then(Finding::change)
        && diff.passed()
        && let Some(first) = parts.first_mut()
    {
        *first += &format!(", but the run is {} later", drift.measure.delta);
    }
    let is_lead = matches!(headline, Some(Headline::Only(_)));
    match unchecked.first().filter(|found| !(is_lead && found.fails)) {
        // It must stand in the verdict's own line, which has room for the first part only.
        Some(found) => {
            let names = format!("not checked: {}", some_of(&found.components, 2));
            match parts.first_mut() {
                Some(first) => *first += &format!("; {names}"),
                None => parts.push(names),
            }
        }
        None if diff.passed() && unjudged > 0 => {
            parts.push(format!("{} not timed", counted(unjudged, "component")))
        }
        None => {}
    }
    parts
}

pub fn of_matrix(matrix: &Matrix) -> Vec<String> {
    let failing = matrix.runs().filter(|(_, found)| Verdict::of(*found) == Verdict::Fail).count();
    let share = if failing == 0 { String::new() } else { format!("{failing} of ") };

    let of_runs = matrix.findings().filter(|finding| !is_course(finding));
    let courses = [(matrix.shifts.len(), "shift"), (matrix.trends.len(), "trend")]
        .into_iter()
        .filter(|(count, _)| *count > 0);
    let runs = format!("{share}{}", counted(matrix.runs.len(), "run"));
    let fails_by_course = failing > 0 && !of_runs.clone().any(|finding| finding.fails);
    [if fails_by_course { runs } else { format!("{runs}: {}", tally_of_runs(of_runs)) }]
        .into_iter()
        .chain(courses.map(|(count, noun)| counted(count, noun)))
        .collect()
}

/// `3 stuck in rook-ceph, 1 slower`: where runs broke, the most common first, and then the rest.
fn tally_of_runs<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    let (endings, rest): (Vec<_>, Vec<_>) =
        findings.partition(|finding| finding.fails && ending(finding).is_some());
    let rest: Vec<_> =
        rest.into_iter().filter(|found| endings.is_empty() || !found.follows_failure()).collect();
    let mut counts: IndexMap<_, usize> = IndexMap::new();
    for words in endings.into_iter().filter_map(ending) {
        *counts.entry(words).or_default() += 1;
    }
    counts.sort_by_key(|_, count| std::cmp::Reverse(*count));
    let mut parts: Vec<_> =
        counts.iter().map(|(words, count)| format!("{count} {words}")).collect();
    if parts.len() > 3 {
        parts.splice(3.., [format!("{} elsewhere", counts.values().skip(3).sum::<usize>())]);
    }
    if parts.is_empty()
        || rest.iter().any(|finding| !matches!(finding.standing, Standing::Doubted(_)))
    {
        parts.push(tally(rest.into_iter()));
    }
    parts.join(", ")
}

/// `stuck in rook-ceph`, if the finding says where a run broke.
fn ending(finding: &Finding) -> Option<String> {
    match (finding.kind, finding.culprit()) {
        (FindingKind::Failed, _) => Some(format!("failed in {}", finding.components[0])),
        (_, Some((name, stop))) if stop.ending == StopReason::Stuck => {
            Some(format!("stuck in {name}"))
        }
        (_, stop) => stop.map(|(name, _)| format!("cut short in {name}")),
    }
}

/// Whether it is about the whole series, and only stands with one of the runs.
pub fn is_course(finding: &Finding) -> bool {
    matches!(finding.kind, FindingKind::Shift | FindingKind::Trend)
}

/// `78 milestones of 12 components in 1m10s`, and how the run ended if not well.
pub fn of_timeline(timeline: &Timeline) -> String {
    let milestones = counted(timeline.milestones.len(), "milestone");
    let components = counted(timeline.components().count(), "component");
    let failure = timeline
        .failures()
        .max_by_key(|fault| (fault.component() != THE_COMMAND, fault.seen.health.has_failed()));
    let ending = match (failure, timeline.faults().next_back()) {
        (Some(failure), _) if failure.component() == THE_COMMAND => {
            format!("; {}", words::fault(failure))
        }
        (Some(failure), _) => format!("; failed in {}", failure.component()),
        (None, Some(unfinished)) => format!("; interrupted in {}", unfinished.component()),
        (None, None) => String::new(),
    };
    format!("{milestones} of {components} in {}{ending}", timeline.run.end)
}
