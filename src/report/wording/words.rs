//! Findings in plain words, the same in every format.

use std::collections::HashMap;

use super::cells::duration;
use crate::base::{Measure, Micros, Text, counted, some_of};
use crate::model::{
    Change, Complaint, Detail, Direction, Evidence, Finding, FindingKind, Health, Outage, Phase,
    Sighting, StopReason, THE_COMMAND, Victim, task_of,
};
use crate::timeline::{Milestone, Win};

/// The sign that stands for a kind where there is no colour.
pub fn mark(kind: FindingKind) -> char {
    match kind {
        FindingKind::Failed | FindingKind::Outage => 'x',
        FindingKind::NotReached | FindingKind::NotSeen | FindingKind::Missing => '-',
        FindingKind::Moved | FindingKind::Renamed => '~',
        FindingKind::Slower
        | FindingKind::Drift
        | FindingKind::OverBudget
        | FindingKind::OpenEnd => '!',
        FindingKind::Shift | FindingKind::Trend => '^',
        FindingKind::Added | FindingKind::BeyondBaseline => '+',
        FindingKind::Faster => '<',
        FindingKind::Unchecked => '?',
    }
}

/// The sign beside a finding's subject. Where a run stopped, it is that of a failure.
pub fn mark_of(finding: &Finding) -> char {
    if finding.culprit().is_some() { 'x' } else { mark(finding.kind) }
}

pub fn name(kind: FindingKind) -> String {
    match kind {
        FindingKind::BeyondBaseline => "only in this run".into(),
        FindingKind::OpenEnd => "may have hung".into(),
        FindingKind::Unchecked => "not checked".into(),
        kind => kind.to_string().replace('-', " "),
    }
}

/// A word or two for what happened to its subject.
pub fn label(finding: &Finding) -> String {
    match finding.culprit() {
        Some((_, stop)) if stop.ending == StopReason::Stuck => "stuck".into(),
        Some(_) => "the log ends here".into(),
        None => name(finding.kind),
    }
}

/// Whether the finding is about a whole stretch outside one of the logs.
pub fn is_stretch(finding: &Finding) -> bool {
    use FindingKind::{BeyondBaseline, NotReached, NotSeen, Unchecked};
    matches!(finding.kind, NotReached | NotSeen | BeyondBaseline | Unchecked)
}

/// The components that it stands beside in a report.
pub fn subjects(finding: &Finding) -> &[Text] {
    if finding.is_of_the_command() {
        return &[];
    }
    finding.culprit().map_or(&finding.components, |(name, _)| std::slice::from_ref(name))
}

pub fn subject(finding: &Finding) -> String {
    subject_of(subjects(finding))
}

pub fn subject_of(components: &[Text]) -> String {
    match components {
        [] => "the whole run".into(),
        names => some_of(names, 3),
    }
}

/// `the command exited with status 1` for `it exited with status 1`.
pub fn of_the_command(reason: &str) -> String {
    match reason.strip_prefix("it ") {
        Some(rest) => format!("{THE_COMMAND} {rest}"),
        None => format!("{THE_COMMAND} failed: {reason}"),
    }
}

/// The components that waited for a finding's subject.
pub fn victims(finding: &Finding) -> impl Iterator<Item = &Victim> + Clone {
    finding.held_up.iter().filter(|victim| &*victim.component != THE_COMMAND)
}

pub fn usually(usual: Option<Micros>) -> String {
    usual.map(|usual| format!(" (usually {usual})")).unwrap_or_default()
}

/// What happened to the subject, in a phrase.
pub fn headline(finding: &Finding) -> String {
    let kind = name(finding.kind);
    if let Some((_, stop)) = finding.culprit() {
        let what =
            if stop.ending == StopReason::Stuck { "stuck for" } else { "the log ends after" };
        return format!("{what} {}{}", duration(stop.stuck_for), usually(stop.usual));
    }
    match (&finding.detail, finding.kind) {
        (Detail::Folded, _) => {
            format!("{kind}: {}", counted(finding.components.len(), "component"))
        }
        (Detail::Move(moved), _) if moved.is_swap => {
            format!("swapped: {} now starts before {}", finding.components[0], moved.passed[0])
        }
        (Detail::Move(moved), _) => {
            let side = if moved.direction == Direction::Earlier { "before" } else { "after" };
            match moved.passed_count - 1 {
                0 => format!("moved {side} {}", moved.passed[0]),
                more => format!("moved {side} {} and {more} more", moved.passed[0]),
            }
        }
        (Detail::Change(change), kind) => of_change(kind, change),
        (Detail::Outage { lasted }, _) => {
            let workload = without_namespace(&finding.milestones[0]);
            format!("outage: {workload} had no ready pod for {lasted}")
        }
        (Detail::Failure(failure), _) if finding.is_of_the_command() => {
            let reason = failure.message.as_deref().unwrap_or("it failed");
            // What it last said is among the quoted lines, unless the run was saved without those.
            match reason.split_once(", and last said") {
                Some((how, _)) if failure.witness.is_some() => of_the_command(how),
                _ => of_the_command(reason),
            }
        }
        (Detail::Failure(failure), _) if failure.after == Micros::ZERO => "failed".into(),
        (Detail::Failure(failure), _) => {
            format!("failed after {}{}", failure.after, usually(failure.usual))
        }
        (Detail::Stop(stop), FindingKind::OpenEnd) => {
            format!("the log goes on for {} after its last milestone", stop.ran_on)
        }
        (_, FindingKind::Renamed) => format!("renamed: {}", finding.milestones.join(" → ")),
        _ if finding.components.is_empty() => "it cannot be compared with the others".into(),
        _ if is_stretch(finding) && finding.components.len() > 1 => {
            format!("{kind}: {}", counted(finding.milestones.len(), "milestone"))
        }
        _ => format!("{kind}: {}", some_of(&finding.milestones, 2)),
    }
}

fn of_change(kind: FindingKind, change: &Change) -> String {
    let Measure { baseline, delta, .. } = change.measure;
    let percent = delta.abs().share_of(baseline) * 100.0;
    let percent = (0.5..1000.0).contains(&percent).then(|| format!("{percent:.0}%"));
    let amount = percent.clone().unwrap_or_else(|| delta.abs().to_string());
    let grown_phase = change.cause.as_ref().map(|cause| cause.phase);
    match kind {
        FindingKind::Drift => {
            let percent = percent.map(|share| format!(" ({share})")).unwrap_or_default();
            format!("drift of {}{percent}", delta.signed())
        }
        FindingKind::OverBudget => format!("{delta} over its budget of {baseline}"),
        FindingKind::Shift => format!("shifts by {} from this run on", delta.signed()),
        FindingKind::Trend => format!("has grown steadily by {amount}"),
        _ if !change.is_of_part => format!("{kind} by {amount}"),
        _ if grown_phase == Some(Phase::Wait) => format!("starts {delta} later"),
        _ => {
            let step = change.part.as_ref().map(|part| &part.from);
            let step = step.map(|name| task(name).unwrap_or(without_namespace(name).into()));
            let place = grown_phase.map(phase).or(step).unwrap_or("one of its steps".into());
            format!("{kind} by {amount} in {place}")
        }
    }
}

/// The headline with the durations, for formats that have no columns beside it.
pub fn sentence(finding: &Finding) -> String {
    match &finding.detail {
        Detail::Change(change)
            if !matches!(finding.kind, FindingKind::OverBudget | FindingKind::Drift) =>
        {
            let Measure { baseline, candidate, .. } = change.measure;
            format!("{} ({baseline} → {candidate})", headline(finding))
        }
        Detail::Newcomer { took } => format!("{}; it took {took}", headline(finding)),
        _ => headline(finding),
    }
}

/// One of the largest items on the critical path, and what there is to gain in it.
pub fn win(win: &Win) -> String {
    let phases = win.phases.iter().map(|(spent_in, time)| match spent_in {
        Phase::Wait => format!("idle before it {time}"),
        Phase::Restarts => format!("restarts and back-off {time}"),
        spent_in => format!("{} {time}", phase(*spent_in)),
    });
    let phases = phases.collect::<Vec<_>>().join(", ");
    let gain = win.limit.as_ref().map(|(gain, other)| match *gain {
        Micros::ZERO => format!("nothing to gain unless {other} gets faster too"),
        gain => format!("at most {gain} to gain before {other} takes over"),
    });
    [Some(phases).filter(|text| !text.is_empty()), gain]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("; ")
}

pub fn phase(phase: Phase) -> String {
    phase.to_string().replace("image-", "image ").replace("pull-", "pull ")
}

pub fn task(name: &str) -> Option<String> {
    task_of(name).map(|task| format!("task \"{task}\""))
}

/// What is wrong with a milestone that failed or never finished.
pub fn fault(milestone: &Milestone) -> String {
    let Sighting { name, health, .. } = &*milestone.seen;
    let name = task(name).unwrap_or(name.to_string());
    match (health, health.message().cloned()) {
        (Health::Idle | Health::Ready, _) => format!("unfinished: {name}"),
        (_, Some(reason)) if name == THE_COMMAND => of_the_command(&reason),
        (Health::Failed(_), Some(message)) if !message.starts_with(&name) => {
            format!("failed: {name}: {message}")
        }
        (Health::Failed(_), message) => format!("failed: {}", message.as_deref().unwrap_or(&name)),
        (Health::Unready(_), message) => {
            format!("not ready: {}", message.as_deref().unwrap_or(&name))
        }
    }
}

/// The outage of a milestone, if it had one.
pub fn outage(milestone: &Milestone) -> Option<String> {
    let Outage { start, lasted, .. } = milestone.seen.outage()?;
    Some(format!("outage: {} had no ready pod for {lasted}, from {start} on", milestone.seen.name))
}

pub fn without_namespace(name: &str) -> &str {
    name.split_once('/')
        .filter(|(namespace, _)| !namespace.contains(' '))
        .map_or(name, |(_, bare)| bare)
}

pub fn complaint(evidence: &Evidence) -> String {
    let longest = if evidence.kind == Complaint::SlowRequest { evidence.longest } else { None };
    let lead = if evidence.count > 1 { "up to " } else { "" };
    let longest = longest.map(|longest| format!(", {lead}{longest}")).unwrap_or_default();
    format!("{}× {}{longest}", evidence.count, evidence.message)
}

pub fn placed_complaint(evidence: &Evidence) -> String {
    match evidence.place.line {
        0 => complaint(evidence),
        _ => format!("{} ({})", complaint(evidence), evidence.place),
    }
}

/// Each component's findings, the gravest first.
pub fn by_component<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
) -> HashMap<&'a Text, Vec<&'a Finding>> {
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for finding in gravest_first(findings) {
        for name in subjects(finding) {
            found.entry(name).or_default().push(finding);
        }
    }
    found
}

pub fn gravest_first<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<&'a Finding> {
    let mut sorted: Vec<_> = findings.into_iter().collect();
    sorted.sort_by_key(|finding| finding.gravity());
    sorted
}
