//! What a report says once about all of it: its runs, its premises, its critical path and its ledger.

use std::collections::HashSet;

use super::{runs, words};
use crate::base::{Both, Micros, Text, clipped, counted, some_of};
use crate::compare::tolerance::Thresholds;
use crate::compare::usual::Yardstick;
use crate::model::{Complaint, Doubt, Evidence, Finding, FindingKind, Standing, THE_COMMAND};
use crate::report::{Diff, Headline, Matrix};
use crate::timeline::{Schedule, Timeline, Win};

const PRINTED_ERRORS: usize = 2;
/// A long error is cut in different places, so it is known by this much of its beginning.
const RECOGNISED_CHARS: usize = 80;
const PATH_LEGS: usize = 30;
const LONG_STEP: Micros = Micros::seconds(600);

/// The times from the first shared milestone to the last stand for the runs if they cover this share of each log.
const NEARLY_ALL: f64 = 0.75;

/// How long the baseline took, or the median of several, and how long the candidate did.
pub fn lengths(diff: &Diff) -> Both<Micros> {
    let total = diff.comparison.ledger.total;
    if shares_nearly_all(diff) { Both::new(total.baseline, total.candidate) } else { logs(diff) }
}

fn logs(diff: &Diff) -> Both<Micros> {
    let usual = match Micros::median(diff.baselines.iter().map(length)) {
        Some(median) if diff.voters > 1 => median,
        _ => length(diff.typical()),
    };
    Both::new(usual, length(&diff.candidate))
}

/// The time that `watch` waits at the end, to see that all stays well, is no part of the run.
fn length(run: &Timeline) -> Micros {
    let last = run.judged_window().map(|window| window.to);
    run.run.command_end.map_or(run.run.end, |end| end.max(last.unwrap_or(end)))
}

fn shares_nearly_all(diff: &Diff) -> bool {
    let total = diff.comparison.ledger.total;
    let shared = Both::new(total.baseline, total.candidate);
    has_ledger(diff) && logs(diff).zip(shared).all(|(log, shared)| shared >= log.scaled(NEARLY_ALL))
}

/// What the ledger's total is the time of.
pub fn total_title(diff: &Diff) -> &'static str {
    if shares_nearly_all(diff) { "end to end" } else { "the shared part" }
}

pub fn is_broken(diff: &Diff) -> bool {
    match diff.headline() {
        Some(Headline::Broken(_)) => true,
        Some(Headline::Only(finding)) => finding.kind == FindingKind::Outage,
        _ => false,
    }
}

pub const WINS: &str = "Where to win, along the critical path";

/// The largest items on a run's critical path, each in a sentence.
pub fn wins(timeline: &Timeline) -> Vec<String> {
    let sentence = |win: &Win| {
        let details =
            Some(words::win(win)).filter(|text| !text.is_empty()).map(|text| format!(": {text}"));
        let (Win { component, time, .. }, percent) = (win, win.share * 100.0);
        format!("{component} takes {time} ({percent:.0}%){}", details.unwrap_or_default())
    };
    timeline.wins().iter().map(sentence).collect()
}

pub fn labels(diff: &Diff) -> Both<String> {
    let baseline = match diff.voters {
        0 | 1 => diff.typical().label().to_owned(),
        count => format!("the median of {count} runs"),
    };
    Both::new(baseline, diff.candidate.label().to_owned())
}

/// When each run was, and its notes. Of several baselines, these are the last one's.
pub fn particulars(diff: &Diff) -> Both<Vec<String>> {
    let mut of_baseline = runs::particulars(&diff.typical().run);
    if diff.voters > 1
        && let Some(last) = diff.baselines.last()
    {
        of_baseline = runs::particulars(&last.run);
        if let Some(first) = of_baseline.first_mut() {
            first.insert_str(0, "last: ");
        }
    }
    Both::new(of_baseline, runs::particulars(&diff.candidate.run))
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
        .chain(runs::names(&diff.names, if is_verbose { usize::MAX } else { 6 }))
        .chain(if is_verbose || is_about_time(diff) { noise(diff) } else { None })
}

/// Whether the run is whole, and has a finding for which the noise and the critical path matter.
pub fn is_about_time(diff: &Diff) -> bool {
    let is_late =
        |finding: &Finding| matches!(finding.kind, FindingKind::Slower | FindingKind::Drift);
    !is_broken(diff) && diff.findings().iter().any(is_late)
}

/// The translation of each run's names, for the first few runs that have one.
pub fn names_of_runs(matrix: &Matrix, most: usize) -> impl Iterator<Item = String> {
    let of_run = |judged: &crate::report::MatrixRun| {
        Some(format!("{}: {}", judged.run.label, runs::names(&judged.names, 4)?))
    };
    matrix.runs.iter().filter_map(of_run).take(most)
}

/// How noisy the runs are, and so how small a slowdown could have been proven.
fn noise(diff: &Diff) -> Option<String> {
    let is_noise = |found: &Finding| {
        matches!(found.standing, Standing::Doubted(Doubt::PairNoise | Doubt::WithinSpread))
    };
    // It is worth a line only if it asks for more than the default thresholds do.
    let matters = |yardstick: &Yardstick| {
        yardstick.allows(Micros::MINUTE) > Thresholds::default().min_delta
            || diff.findings().iter().any(is_noise)
    };
    let yardstick = diff.comparison.yardstick.filter(matters)?;
    let (short, long) = (yardstick.allows(Micros::MINUTE), yardstick.allows(LONG_STEP));
    Some(format!(
        "noise: a step of one minute may vary by {short}, and one of ten minutes by {long}"
    ))
}

/// What went wrong during the run, and no finding shows.
pub fn incidents(diff: &Diff) -> Vec<String> {
    [printed_errors(diff), crashes(diff), Vec::from_iter(unread_log(diff))].concat()
}

/// What holds for the whole comparison, and is said once.
pub fn notes(diff: &Diff, is_verbose: bool) -> Vec<String> {
    let mut notes = incidents(diff);
    if is_verbose || is_about_time(diff) {
        notes.extend(critical_path(diff.comparison.traced.candidate.schedule()));
    }
    if is_verbose || !is_broken(diff) {
        notes.extend(limits_of_timing(diff));
    }
    notes
}

fn unread_log(diff: &Diff) -> Option<String> {
    let has_crashed_unheard = |finding: &Finding| {
        finding.fails
            && finding.last_words().is_empty()
            && finding.message().is_some_and(|said| said.contains("crash"))
    };
    let remedy = "to see why it crashed, give `watch` --pod-logs, or save `kubectl cluster-info dump -A` with the dump";
    diff.findings().iter().any(has_crashed_unheard).then(|| remedy.into())
}

fn limits_of_timing(diff: &Diff) -> Vec<String> {
    let findings = words::by_component(diff.findings());
    let has_time = |name: &Text| {
        findings
            .get(name)
            .is_some_and(|found| found.iter().any(|finding| finding.kind == FindingKind::Slower))
    };
    let inferred = diff.comparison.rows.iter().filter(|row| {
        has_time(&row.name) && diff.drawn(row).candidate.is_some_and(|now| now.is_inferred())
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
            findings.get(name).is_some_and(|found| {
                found.iter().any(|finding| {
                    finding.kind == FindingKind::Failed || finding.culprit().is_some()
                })
            }) || held_up.contains(name)
        };
        let names: Vec<_> = names.iter().filter(|name| !is_told(name)).cloned().collect();
        (!names.is_empty())
            .then(|| format!("not timed: {} ({})", some_of(&names, 4), doubt.reason()))
    });
    inferred.into_iter().chain(unjudged).collect()
}

/// The crashes that no finding shows, of the workloads that do not crash in the baselines.
fn crashes(diff: &Diff) -> Vec<String> {
    let is_crash = |said: &&Evidence| said.kind == Complaint::Crash;
    let of_baselines = diff.baselines.iter().flat_map(|baseline| &baseline.run.evidence);
    let mut known: HashSet<_> =
        of_baselines.filter(is_crash).filter_map(|crash| crash.about.as_ref()).collect();
    for finding in diff.findings().iter().filter(|finding| finding.fails) {
        known.extend(
            finding.evidence.iter().filter(is_crash).filter_map(|crash| crash.about.as_ref()),
        );
    }
    // What was held up may well have crashed while it waited.
    let held_up: HashSet<_> = diff.findings().iter().flat_map(Finding::victims).collect();
    let explained = diff
        .candidate
        .milestones()
        .filter(|own| own.fault.is_some() || held_up.contains(own.component_name()));
    known.extend(explained.map(|workload| &workload.seen.name));
    let is_new = |crash: &&Evidence| crash.about.as_ref().is_some_and(|name| !known.contains(name));
    let new = Evidence::summary(diff.candidate.run.evidence.iter().filter(is_crash).filter(is_new));
    new.iter().take(PRINTED_ERRORS).map(words::complaint).collect()
}

/// The errors of tools that no finding shows.
fn printed_errors(diff: &Diff) -> Vec<String> {
    let is_shown = |error: &Evidence| {
        diff.findings().iter().any(|finding| {
            let quoted = finding.last_words().iter().map(|line| &**line).chain(finding.message());
            let mut lines = quoted.chain(finding.evidence.iter().map(|said| &*said.message));
            lines.any(|line| {
                line.contains(&*clipped(&error.message, RECOGNISED_CHARS).replace('…', ""))
            })
        })
    };
    let mut errors = diff.candidate.printed_errors();
    errors.retain(|error| !is_shown(error));
    let line =
        |error: &Evidence| format!("the log has an error: {}", words::placed_complaint(error));
    let mut lines: Vec<_> = errors.iter().take(PRINTED_ERRORS).map(line).collect();
    if errors.len() > PRINTED_ERRORS {
        lines.push("`bootdiff timeline --verbose` shows more of its errors".into());
    }
    lines
}

/// Nothing where components come one after another, and the path is the whole order.
pub fn critical_path(schedule: &Schedule) -> Option<String> {
    if !schedule.overlaps {
        return None;
    }
    let mut legs: Vec<_> = schedule.path.iter().collect();
    let mut named = HashSet::new();
    legs.retain(|leg| &*leg.component != THE_COMMAND && named.insert(&leg.component));
    let mut line = format!("critical path: {}", legs.first()?.component);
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
    !diff.comparison.ledger.rows.is_empty() && !is_broken(diff)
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
