//! A whole report in plain words: the verdict's line, and the notes that stand once.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;

use super::words::{self, usually};

use crate::model::{
    Doubt, Finding, FindingKind, Link, Micros, Standing, StopReason, Text, Thresholds, Verdict,
    counted, some_of,
};
use crate::report::{Diff, Headline, Matrix};
use crate::timeline::{Schedule, Timeline};
use crate::usual::Yardstick;

const PATH_LEGS: usize = 30;
const LONG_STEP: Micros = Micros::seconds(600);

pub fn verdict(verdict: Verdict) -> &'static str {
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
        counts
            .iter()
            .map(|((.., name), count)| format!("{count} {name}"))
            .collect::<Vec<_>>()
            .join(", ")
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
    let is_guess = finding.held_up.iter().any(|victim| victim.link == Link::Guessed);
    let verb = if is_guess { "may have held up" } else { "held up" };
    match &finding.held_up[..] {
        [] => String::new(),
        [only] => format!(", and {verb} {}", only.component),
        several => format!(", and {verb} {} others", several.len()),
    }
}

/// The first thing to know of a failing run.
fn lead(headline: Headline<'_>) -> String {
    match headline {
        Headline::Broken(finding) => match finding.culprit() {
            Some((name, stop)) if stop.ending == StopReason::Stuck => {
                format!("stuck in {name} for {}{}", stop.stuck_for, usually(stop.usual))
            }
            Some((name, stop)) => {
                format!("the log ends in {name} after {}{}", stop.stuck_for, usually(stop.usual))
            }
            None => {
                format!("{} {}{}", finding.components[0], words::sentence(finding), others(finding))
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
            let cause = finding
                .cause()
                .map(|cause| format!(" ({})", words::phase(cause.phase)))
                .unwrap_or_default();
            format!("{} is {delta} slower{cause}{}", finding.components[0], others(finding))
        }
        Headline::Only(finding) => {
            let largest = finding.change().and_then(|change| change.largest.as_ref());
            let most = largest.map(|(name, _)| format!(", most in {name}")).unwrap_or_default();
            format!("{}: {}{most}", words::subject(finding), words::headline(finding))
        }
    }
}

/// What follows the verdict: the culprit if there is one, and the count of the findings.
pub fn of_diff(diff: &Diff) -> Vec<String> {
    let (findings, unjudged) =
        (diff.findings(), diff.comparison.untimed.values().map(Vec::len).sum::<usize>());
    let (unchecked, findings): (Vec<_>, Vec<_>) =
        findings.iter().partition(|own| own.kind == FindingKind::Unchecked);
    let mut parts = Vec::from_iter(diff.headline().map(lead));
    // The lead has counted these.
    let has_told_some = matches!(diff.headline(), Some(Headline::Missing { .. }));
    let findings: Vec<_> = findings
        .into_iter()
        .filter(|own| !(has_told_some && own.fails && own.kind == FindingKind::Missing))
        .collect();
    if diff.voters == 0 {
        parts.push("nothing was compared".into());
    }
    let counted_findings =
        findings.iter().filter(|finding| !matches!(finding.standing, Standing::Doubted(_))).count();
    if counted_findings + usize::from(has_told_some) > parts.len()
        || (parts.is_empty() && diff.voters > 0)
    {
        parts.push(tally(findings.into_iter()));
    }
    let drift = diff
        .findings()
        .iter()
        .find(|finding| finding.kind == FindingKind::Drift && !finding.is_proven());
    if let Some(drift) = drift.and_then(Finding::change).filter(|_| diff.passed()) {
        parts[0] += &format!(", but the run is {} later", drift.measure.delta);
    }
    match unchecked.first() {
        // It must stand in the verdict's own line, which has room for the first part only.
        Some(own) => parts[0] += &format!("; not checked: {}", some_of(&own.components, 2)),
        None if diff.passed() && unjudged > 0 => {
            parts.push(format!("{} not timed", counted(unjudged, "component")))
        }
        None => {}
    }
    parts
}

pub fn of_matrix(matrix: &Matrix) -> Vec<String> {
    let failing: Vec<_> = matrix
        .runs()
        .filter(|(_, own)| Verdict::of(*own) == Verdict::Fail)
        .map(|(label, _)| label)
        .collect();
    let share = if failing.is_empty() { String::new() } else { format!("{} of ", failing.len()) };

    let of_runs = matrix.findings().filter(|finding| !is_course(finding));
    let courses = [(matrix.shifts.len(), "shift"), (matrix.trends.len(), "trend")]
        .into_iter()
        .filter(|(count, _)| *count > 0);
    let runs = format!("{share}{}", counted(matrix.runs.len(), "run"));
    let fails_by_course = !failing.is_empty() && !of_runs.clone().any(|finding| finding.fails);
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
        rest.into_iter().filter(|own| endings.is_empty() || !own.follows_failure()).collect();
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

/// How long the baseline's log is, or the median of several, and how long the candidate's is.
pub fn lengths(diff: &Diff) -> [Micros; 2] {
    let usual =
        Micros::median(diff.baselines.iter().map(|own| own.run.end)).filter(|_| diff.voters > 1);
    [usual.unwrap_or(diff.typical().run.end), diff.candidate.run.end]
}

/// Says why the end-to-end times are shorter than the lengths of the logs in the header.
pub fn what_the_total_covers(diff: &Diff) -> &'static str {
    let total = diff.comparison.ledger.total;
    let is_shorter = lengths(diff)
        .into_iter()
        .zip([total.baseline, total.candidate])
        .any(|(log, shared)| log - shared > log.scaled(0.05));
    if is_shorter { "counting only what both runs show" } else { "first to last shared milestone" }
}

pub const WINS: &str = "Where to win, along the critical path";

/// The largest items on a run's critical path, each in a sentence.
pub fn wins(timeline: &Timeline) -> Vec<String> {
    let sentence = |win: &crate::timeline::Win| {
        let details =
            Some(words::win(win)).filter(|text| !text.is_empty()).map(|text| format!(": {text}"));
        format!(
            "{} takes {} ({:.0}%){}",
            win.component,
            win.time,
            win.share * 100.0,
            details.unwrap_or_default()
        )
    };
    timeline.wins().iter().map(sentence).collect()
}

pub fn baseline_label(diff: &Diff) -> String {
    match diff.voters {
        0 | 1 => diff.typical().label().to_owned(),
        count => format!("the median of {count} runs"),
    }
}

/// When the baseline was, or the last of several, and its notes.
pub fn baseline_particulars(diff: &Diff) -> Vec<String> {
    let last = diff.baselines.last().filter(|_| diff.voters > 1);
    let mut parts = words::particulars(&last.unwrap_or(diff.typical()).run);
    if let Some(first) = parts.first_mut().filter(|_| last.is_some()) {
        first.insert_str(0, "last: ");
    }
    parts
}

/// Says that a run began in a cluster that existed before.
pub fn upgrade(run: &Timeline) -> Option<String> {
    match run.touched() {
        (_, 0) => None,
        (0, untouched) => {
            Some(format!("nothing was rolled out: {} untouched", counted(untouched, "component")))
        }
        (touched, untouched) => Some(format!(
            "an upgrade of a running cluster: {} rolled out, {untouched} untouched",
            counted(touched, "component")
        )),
    }
}

/// What the header says besides the two runs.
pub fn premises(diff: &Diff, is_verbose: bool) -> impl Iterator<Item = String> {
    upgrade(&diff.candidate)
        .into_iter()
        .chain(words::names(&diff.names, if is_verbose { usize::MAX } else { 6 }))
        .chain(noise(diff))
}

/// The translation of each run's names, for the first few runs that have one.
pub fn names_of_runs(matrix: &Matrix, most: usize) -> impl Iterator<Item = String> {
    let of_run = |own: &crate::report::MatrixRun| {
        Some(format!("{}: {}", own.run.label, words::names(&own.names, 4)?))
    };
    matrix.runs.iter().filter_map(of_run).take(most)
}

/// How noisy the runs are, and so how small a slowdown could have been proven.
fn noise(diff: &Diff) -> Option<String> {
    let is_noise = |own: &Finding| {
        matches!(own.standing, Standing::Doubted(Doubt::PairNoise | Doubt::WithinSpread))
    };
    // It is worth a line only if it asks for more than the default thresholds do.
    let matters = |own: &Yardstick| {
        own.allows(Micros::MINUTE) > Thresholds::default().min_delta
            || diff.findings().iter().any(is_noise)
    };
    let yardstick = diff.comparison.yardstick.filter(matters)?;
    let (short, long) = (yardstick.allows(Micros::MINUTE), yardstick.allows(LONG_STEP));
    Some(format!(
        "noise: a step of one minute may vary by {short}, and one of ten minutes by {long}"
    ))
}

/// What holds for the whole comparison, and is said once.
pub fn notes(diff: &Diff) -> Vec<String> {
    let findings = words::by_component(diff.findings());
    let has_time = |name: &Text| {
        findings
            .get(name)
            .is_some_and(|own| own.iter().any(|finding| finding.kind == FindingKind::Slower))
    };
    let inferred = diff.comparison.rows.iter().filter(|row| {
        has_time(&row.name) && diff.drawn(row)[1].is_some_and(|now| now.is_inferred())
    });
    let inferred: Vec<_> = inferred.map(|row| &*row.name).collect();
    let inferred = (!inferred.is_empty()).then(|| {
        format!(
            "the time of {} is inferred: it is the gap until the next component appears",
            some_of(&inferred, 3)
        )
    });
    // Where the run stopped, the finding says more.
    let held_up: HashSet<_> = diff.findings().iter().flat_map(Finding::victims).collect();
    let unjudged = diff.comparison.untimed.iter().filter_map(|(doubt, names)| {
        let is_told = |name: &Text| {
            findings.get(name).is_some_and(|own| {
                own.iter().any(|finding| {
                    finding.kind == FindingKind::Failed || finding.culprit().is_some()
                })
            }) || held_up.contains(name)
        };
        let names: Vec<_> = names.iter().filter(|name| !is_told(name)).cloned().collect();
        (!names.is_empty())
            .then(|| format!("not timed: {} ({})", some_of(&names, 4), doubt.reason()))
    });
    critical_path(diff.comparison.traced[1].schedule())
        .into_iter()
        .chain(inferred)
        .chain(unjudged)
        .collect()
}

/// Nothing where components come one after another, and the path is the whole order.
pub fn critical_path(schedule: &Schedule) -> Option<String> {
    let mut legs: Vec<_> = schedule.path.iter().collect();
    let mut named = HashSet::new();
    legs.retain(|leg| named.insert(&leg.component));
    let mut line =
        format!("critical path: {}", legs.first().filter(|_| schedule.overlaps)?.component);
    for leg in legs.iter().skip(1).take(PATH_LEGS) {
        line += &format!(" {} {}", if leg.is_guessed { '⇢' } else { '→' }, leg.component);
    }
    if legs.len() > PATH_LEGS + 1 {
        line += " …";
    }
    Some(if line.contains('⇢') { line + " (⇢ is a guess from the timing)" } else { line })
}

/// The length of a run that broke says nothing about where its time went.
pub fn has_ledger(diff: &Diff) -> bool {
    !diff.comparison.ledger.rows.is_empty() && !matches!(diff.headline(), Some(Headline::Broken(_)))
}

/// The largest changes in deployment order, and the rest as one row.
pub fn ledger(diff: &Diff, most: usize) -> Vec<(String, Micros)> {
    let rows: Vec<_> =
        diff.comparison.ledger.rows.iter().map(|(name, delta)| (name, *delta)).collect();
    let mut by_size: Vec<_> =
        (0..rows.len()).filter(|&index| rows[index].1.abs() >= Micros::millis(50)).collect();
    by_size.sort_by_key(|&index| -rows[index].1.abs());
    by_size.truncate(if rows.len() == most.saturating_add(1) { rows.len() } else { most });
    by_size.sort_unstable();
    let mut shown: Vec<_> =
        by_size.iter().map(|&index| (rows[index].0.to_string(), rows[index].1)).collect();
    let rest = diff.comparison.ledger.total.delta - shown.iter().map(|(_, delta)| *delta).sum();
    if !shown.is_empty() && rest.abs() >= Micros::millis(50) {
        shown.push((counted(rows.len() - shown.len(), "other"), rest));
    }
    shown
}

/// `78 milestones of 12 components in 1m10s`, and how the run ended if not well.
pub fn of_timeline(timeline: &Timeline) -> String {
    let (milestones, components) = (
        counted(timeline.milestones.len(), "milestone"),
        counted(timeline.schedule().components.len(), "component"),
    );
    let failed = timeline
        .failures()
        .max_by_key(|own| own.seen.health.has_failed())
        .map(|own| format!("; failed in {}", own.owner()));
    let ending = failed
        .or(timeline.faults().next_back().map(|own| format!("; interrupted in {}", own.owner())));
    format!("{milestones} of {components} in {}{}", timeline.run.end, ending.unwrap_or_default())
}
