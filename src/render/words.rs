//! Findings in plain words, the same in every format.

use std::collections::{BTreeMap, HashMap};

use crate::compare::{Detail, Direction, Finding, FindingKind, Row, Sides, Step};
use crate::fleet::Shift;
use crate::gate::Verdict;
use crate::report::{Diff, Matrix};
use crate::text::{Text, counted, some_of};
use crate::time::Micros;
use crate::timeline::Run;
use crate::timeline::saved::Group;

pub fn verdict(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Pass { "PASS" } else { "FAIL" }
}

/// The sign that stands for a kind where there is no colour.
pub fn mark(kind: FindingKind) -> char {
    match kind {
        FindingKind::Failed => 'x',
        FindingKind::NotReached | FindingKind::NotSeen | FindingKind::Missing => '-',
        FindingKind::Moved | FindingKind::Renamed => '~',
        FindingKind::Slower | FindingKind::Drift => '!',
        FindingKind::Added | FindingKind::BeyondBaseline => '+',
        FindingKind::Faster => '<',
    }
}

pub fn name(kind: FindingKind) -> String {
    match kind {
        FindingKind::BeyondBaseline => "beyond the baseline".into(),
        kind => kind.to_string().replace('-', " "),
    }
}

/// Whether the finding is about a whole stretch outside one of the logs.
pub fn is_stretch(finding: &Finding) -> bool {
    matches!(
        finding.kind,
        FindingKind::NotReached | FindingKind::NotSeen | FindingKind::BeyondBaseline
    )
}

pub fn subject(finding: &Finding) -> String {
    subject_of(finding.subjects())
}

pub fn subject_of(components: &[Text]) -> String {
    match components {
        [] => "the whole run".into(),
        names => some_of(names, 3),
    }
}

/// What happened to the subject, in a phrase.
pub fn headline(finding: &Finding) -> String {
    let kind = name(finding.kind);
    match (&finding.detail, finding.kind) {
        (Detail::Move { .. }, _) if finding.components.len() == 2 => {
            format!(
                "swapped: {} now starts before {}",
                finding.components[0], finding.components[1]
            )
        }
        (Detail::Move { direction, passed, passed_count }, _) => {
            let side = if *direction == Direction::Earlier { "before" } else { "after" };
            let more = if *passed_count > 1 {
                format!(" and {} more", passed_count - 1)
            } else {
                String::new()
            };
            format!("moved {side} {}{more}", passed[0])
        }
        (Detail::Change(change), _) => {
            let (delta, baseline) = (change.measure.delta.abs(), change.measure.baseline);
            let amount = match delta.share_of(baseline) * 100.0 {
                percent @ 0.5..1000.0 => format!("{percent:.0}%"),
                _ => delta.to_string(),
            };
            match (finding.kind, finding.components.get(1..)) {
                (FindingKind::Drift, _) => {
                    format!("drift: small changes add up to {} ({amount})", delta.signed())
                }
                (_, Some(others @ [_, ..])) => {
                    format!("{kind} by {amount}, together with {}", some_of(others, 2))
                }
                _ => format!("{kind} by {amount}"),
            }
        }
        (_, FindingKind::Failed) => format!("failed in {}", task(&finding.milestones[0])),
        (_, FindingKind::Renamed) => format!("renamed: {}", finding.milestones.join(" → ")),
        _ if is_stretch(finding) && finding.components.len() > 1 => {
            format!("{kind}: {}", counted(finding.milestones.len(), "milestone"))
        }
        _ => format!("{kind}: {}", some_of(&finding.milestones, 2)),
    }
}

/// The headline with the durations, for formats that have no columns beside it.
pub fn sentence(finding: &Finding) -> String {
    match finding.change().map(|change| change.measure) {
        Some(m) => format!("{} ({} → {})", headline(finding), m.baseline, m.candidate),
        None => headline(finding),
    }
}

/// Why it does not fail, if it has a reason.
pub fn excuse(finding: &Finding) -> Option<String> {
    let word = if finding.expected { "expected" } else { "advisory" };
    finding.reason.as_ref().map(|reason| format!("{word}: {reason}"))
}

/// The lines that explain a finding, without its evidence.
pub fn explanation(finding: &Finding) -> Vec<String> {
    let mut lines = Vec::new();
    match &finding.detail {
        Detail::Change(change) => {
            lines.extend(change.step.as_ref().map(step));
            lines.extend(change.spread.map(|s| {
                format!("{} took {} to {}", counted(s.runs, "run"), s.fastest, s.slowest)
            }));
        }
        Detail::Stop { last, ran_on, .. } if *ran_on < Micros::seconds(1) => {
            lines.push(format!("the log ends at {last}"))
        }
        Detail::Stop { last, ran_on, .. } => {
            lines.push(format!("the log ends {ran_on} after {last}"))
        }
        _ => {}
    }
    lines
}

/// Everything that is said under a finding.
pub fn details(finding: &Finding) -> Vec<String> {
    let all = (finding.subjects().len() > 3).then(|| some_of(finding.subjects(), 60));
    let evidence = finding.evidence().iter().map(complaint);
    all.into_iter().chain(explanation(finding)).chain(evidence).chain(excuse(finding)).collect()
}

fn step(step: &Step) -> String {
    let (took, was) = (step.measure.candidate, step.measure.baseline);
    if step.from == step.to {
        return format!("{} took {took}, was {was}", task(&step.from));
    }
    let (from, to) = (without_namespace(&step.from), without_namespace(&step.to));
    let (from, to) = if from == to { (&*step.from, &*step.to) } else { (from, to) };
    let doubt = step.may_be.as_ref().map(|other| format!("; may be {other}'s")).unwrap_or_default();
    format!("{from} → {to} took {took}, was {was}{doubt}")
}

fn task(name: &str) -> String {
    format!("task \"{}\"", name.split_once(" : ").map_or(name, |(_, task)| task))
}

pub fn without_namespace(name: &str) -> &str {
    name.split_once('/')
        .filter(|(namespace, _)| !namespace.contains(' '))
        .map_or(name, |(_, own)| own)
}

pub fn complaint(group: &Group) -> String {
    format!("{}× {}", group.count, group.message)
}

pub fn shift(shift: &Shift) -> String {
    format!(
        "{} went from {} to {} at {}, and stayed there",
        shift.component, shift.before, shift.after, shift.run
    )
}

pub fn duration(duration: Option<Micros>) -> String {
    duration.map_or("?".into(), |duration| duration.to_string())
}

/// A row's baseline, candidate and change. A run that lacks the component leaves a blank.
pub fn durations(row: &Row) -> [String; 3] {
    let shown = |value, absent| if row.sides == absent { String::new() } else { duration(value) };
    let spread = row.spread.map(|spread| format!(" ±{}", spread.deviation)).unwrap_or_default();
    [
        shown(row.baseline, Sides::Candidate) + &spread,
        shown(row.candidate, Sides::Baseline),
        row.delta.map(Micros::signed).unwrap_or_default(),
    ]
}

/// The Kubernetes version, or else the source.
pub fn origin(run: &Run) -> String {
    run.kubernetes.as_ref().map_or_else(|| run.source.to_string(), Text::to_string)
}

/// Each component's findings, the gravest first.
pub fn by_component(findings: &[Finding]) -> HashMap<&Text, Vec<&Finding>> {
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for finding in gravest_first(findings) {
        finding.subjects().iter().for_each(|name| found.entry(name).or_default().push(finding));
    }
    found
}

pub fn gravest_first(findings: &[Finding]) -> Vec<&Finding> {
    let mut sorted: Vec<_> = findings.iter().collect();
    sorted.sort_by_key(|finding| (!finding.fails, finding.kind));
    sorted
}

/// `8 missing, 1 moved (and 1 added, 2 advisory)`: what fails, and then the rest.
fn tally<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    let mut counts: [BTreeMap<(usize, String), usize>; 2] = Default::default();
    for finding in findings {
        let key = match (&finding.reason, finding.expected) {
            (_, true) => (usize::MAX, "expected".into()),
            (Some(_), _) => (usize::MAX, "advisory".into()),
            (None, _) => (finding.kind as usize, name(finding.kind)),
        };
        *counts[usize::from(!finding.fails)].entry(key).or_default() +=
            finding.subjects().len().max(1);
    }
    let [failing, rest] = counts.map(|counts| {
        counts
            .iter()
            .map(|((_, name), count)| format!("{count} {name}"))
            .collect::<Vec<_>>()
            .join(", ")
    });
    match (failing.is_empty(), rest.is_empty()) {
        (true, true) => "no findings".into(),
        (true, false) => rest,
        (false, true) => failing,
        (false, false) => format!("{failing} (not failing: {rest})"),
    }
}

pub fn diff_tally(diff: &Diff) -> String {
    tally(diff.findings().iter())
}

pub fn matrix_tally(matrix: &Matrix) -> String {
    let failing =
        matrix.runs.iter().filter(|run| Verdict::of(&run.findings) == Verdict::Fail).count();
    let share = if failing > 0 { format!("{failing} of ") } else { String::new() };
    format!("{share}{}: {}", counted(matrix.runs.len(), "run"), tally(matrix.findings()))
}

/// The largest changes in deployment order, and the rest as one row.
pub fn ledger(diff: &Diff, most: usize) -> Vec<(String, Micros)> {
    let rows = &diff.comparison.ledger.rows;
    let mut by_size: Vec<_> =
        (0..rows.len()).filter(|&i| rows[i].delta.abs() >= Micros::millis(50)).collect();
    by_size.sort_by_key(|&index| -rows[index].delta.abs());
    by_size.truncate(if rows.len() == most.saturating_add(1) { rows.len() } else { most });
    by_size.sort_unstable();
    let mut shown: Vec<_> =
        by_size.iter().map(|&i| (rows[i].component.to_string(), rows[i].delta)).collect();
    let rest = diff.comparison.ledger.total.delta - shown.iter().map(|(_, delta)| *delta).sum();
    if !shown.is_empty() && rest.abs() >= Micros::millis(50) {
        shown.push((counted(rows.len() - shown.len(), "other"), rest));
    }
    shown
}
