//! Findings in plain words, the same in every format.

use std::collections::HashMap;

use crate::base::stamp::Date;
use crate::base::{Both, Measure, Micros, Text, counted, some_of};
use crate::model::{
    Company, Complaint, Coverage, Detail, Direction, Evidence, Finding, FindingKind, Health,
    NamePair, Outage, Phase, Run, Sides, Sighting, StopReason, THE_COMMAND, Victim, WATCH, task_of,
};
use crate::report::{MatrixRow, Paired, Row};
use crate::timeline::{Basis, Component, Milestone, Win};

pub const ORIGIN_WIDTH: usize = 22;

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
            let more = if moved.passed_count > 1 {
                format!(" and {} more", moved.passed_count - 1)
            } else {
                String::new()
            };
            format!("moved {side} {}{more}", moved.passed[0])
        }
        (Detail::Change(change), _) => {
            let (delta, baseline) = (change.measure.delta, change.measure.baseline);
            let percent = delta.abs().share_of(baseline) * 100.0;
            let percent = (0.5..1000.0).contains(&percent).then(|| format!("{percent:.0}%"));
            let amount = percent.clone().unwrap_or_else(|| delta.abs().to_string());
            match finding.kind {
                FindingKind::Drift => {
                    let percent = percent.map(|share| format!(" ({share})")).unwrap_or_default();
                    format!("drift of {}{percent}", delta.signed())
                }
                FindingKind::OverBudget => format!("{delta} over its budget of {baseline}"),
                FindingKind::Shift => format!("shifts by {} from this run on", delta.signed()),
                FindingKind::Trend => format!("has grown steadily by {amount}"),
                _ if change.is_of_part
                    && change.cause.as_ref().is_some_and(|cause| cause.phase == Phase::Wait) =>
                {
                    format!("starts {delta} later")
                }
                _ if change.is_of_part => {
                    let phase = change.cause.as_ref().map(|cause| phase(cause.phase));
                    let part = change.part.as_ref().map(|part| {
                        task(&part.from).unwrap_or(without_namespace(&part.from).into())
                    });
                    format!(
                        "{kind} by {amount} in {}",
                        phase.or(part).unwrap_or("one of its steps".into())
                    )
                }
                _ => format!("{kind} by {amount}"),
            }
        }
        (Detail::Outage { lasted }, _) => {
            format!(
                "outage: {} had no ready pod for {lasted}",
                without_namespace(&finding.milestones[0])
            )
        }
        (Detail::Failure(failure), _) if finding.is_of_the_command() => {
            let reason = failure.message.as_deref().unwrap_or("it failed");
            // What it last said is among the quoted lines, unless the run was saved without those.
            let brief = reason.split_once(", and last said").filter(|_| failure.witness.is_some());
            of_the_command(brief.map_or(reason, |(how, _)| how))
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

pub fn duration(duration: Option<Micros>) -> String {
    duration.map_or("?".into(), |duration| duration.to_string())
}

pub fn median(row: &MatrixRow) -> String {
    if row.is_untouched {
        "untouched".into()
    } else {
        duration(row.usual.map(|usual| usual.median))
    }
}

/// A component's duration, or the least that it can be.
pub fn length(component: &Component) -> String {
    match component.basis {
        _ if component.is_untouched => "untouched".into(),
        Some(Basis::Open) if component.at_least() >= Micros::SECOND => {
            format!("≥{}", component.at_least())
        }
        _ => duration(component.known_length()),
    }
}

/// A row's baseline, candidate and change. A run that lacks the component leaves a blank.
pub fn durations(row: &Row) -> [String; 3] {
    let cells = row.times.zip(row.is_untouched).zip(Both::new(Sides::Candidate, Sides::Baseline));
    let shown = cells.map(|((time, is_untouched), only_other)| match is_untouched {
        _ if row.sides == only_other => String::new(),
        true => "untouched".into(),
        false => duration(time),
    });
    let spread = row.spread.map(|spread| format!(" ±{}", spread.deviation)).unwrap_or_default();
    [shown.baseline + &spread, shown.candidate, row.delta.map(Micros::signed).unwrap_or_default()]
}

/// The same with the numbers of a component's finding, so that a delay has one number everywhere. One in which a
/// run stopped is held against its whole usual time.
pub fn durations_beside(row: &Row, findings: &[&Finding]) -> [String; 3] {
    let stopped = |finding: &&Finding| match (&finding.detail, finding.culprit()) {
        (_, Some((_, stop))) => {
            Some([duration(stop.usual), format!("≥{}", duration(stop.stuck_for)), String::new()])
        }
        (Detail::Failure(failure), _) if finding.is_proven() => {
            Some([duration(failure.usual), failure.after.to_string(), String::new()])
        }
        (Detail::Change(change), _) if finding.kind == FindingKind::Slower => {
            let Measure { baseline, candidate, delta } = change.measure;
            let spread = change
                .spread
                .filter(|spread| spread.runs > 1)
                .map(|spread| format!(" ±{}", spread.deviation));
            Some([
                format!("{baseline}{}", spread.unwrap_or_default()),
                candidate.to_string(),
                delta.signed(),
            ])
        }
        _ => None,
    };
    findings.iter().find_map(stopped).unwrap_or_else(|| durations(row))
}

pub fn paired_cells(paired: &Paired) -> [String; 3] {
    let Both { baseline: old, candidate: new } = &paired.times;
    let shown = |time: &Option<Micros>| time.map(|time| time.to_string()).unwrap_or_default();
    [
        shown(old),
        shown(new),
        old.zip(*new).map(|(old, new)| (new - old).signed()).unwrap_or_default(),
    ]
}

pub fn paired_mark(paired: &Paired) -> char {
    match (paired.times.baseline, paired.times.candidate) {
        (Some(_), None) => '-',
        (None, Some(_)) => '+',
        _ => ' ',
    }
}

/// The translation of a run's names, in one line.
pub fn names(pairs: &[NamePair], most: usize) -> Option<String> {
    let pair = |NamePair { baseline, candidate }: &NamePair| format!("{candidate} = {baseline}");
    let all: Vec<_> = pairs.iter().map(pair).collect();
    (!all.is_empty()).then(|| format!("names: {}", some_of(&all, most)))
}

/// The Kubernetes version, or else as many of the sources as a header has room for.
pub fn origin(run: &Run) -> String {
    let sources = run.coverage.iter().map(Coverage::name).filter(|name| name != WATCH);
    let add = |so_far: String, next: String| match so_far.len() + next.len() + 2 {
        ..=ORIGIN_WIDTH => format!("{so_far}, {next}"),
        _ => so_far,
    };
    run.kubernetes.as_ref().map_or_else(|| sources.reduce(add).unwrap_or_default(), Text::to_string)
}

/// A whole hash is cut to the length that git shows.
pub fn commit(run: &Run) -> Option<&str> {
    let commit = &**run.meta.get("commit")?;
    let is_hash = commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    Some(if is_hash { &commit[..7] } else { commit })
}

/// The address of a run's job, unless it is one that a browser should not follow.
pub fn link(run: &Run) -> Option<&str> {
    let url = &**run.meta.get("url")?;
    let is_plain =
        url.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>\"'`\\()|".contains(&byte));
    (is_plain && (url.starts_with("https://") || url.starts_with("http://"))).then_some(url)
}

/// `21 November` for a run of a history, whose file's name says nothing. For any other, its label.
pub fn day(run: &Run) -> String {
    match run.clock.map(|clock| clock.date) {
        Some(Date::Full(day)) if run.company == Company::History => {
            day.format("%-d %B").to_string()
        }
        _ => run.label.to_string(),
    }
}

/// The same with the commit of a run of a history.
pub fn run_name(run: &Run) -> String {
    match commit(run) {
        Some(commit) if run.company == Company::History => format!("{} ({commit})", day(run)),
        _ => day(run),
    }
}

/// When a run was, to the minute, and its notes.
pub fn particulars(run: &Run) -> Vec<String> {
    let notes = run.meta.iter().filter(|(key, _)| &***key != "url" || link(run).is_none());
    let meta = notes.map(|(key, value)| {
        format!("{key}={}", if &**key == "commit" { commit(run).unwrap_or(value) } else { value })
    });
    run.clock.map(|clock| clock.to_the_minute()).into_iter().chain(meta).collect()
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
