//! Findings in plain words, the same in every format.

use std::collections::HashMap;

use crate::model::{
    Aspect, Cause, Change, Complaint, Detail, Difference, Direction, Ending, Evidence, Finding,
    FindingKind, Micros, NamePair, Outcome, Part, Phase, Run, Sides, Sighting, Standing, Text,
    counted, some_of, task_of,
};
use crate::report::{Paired, Row};
use crate::timeline::{Basis, Component, Milestone, Win};

/// The sign that stands for a kind where there is no colour.
pub fn mark(kind: FindingKind) -> char {
    match kind {
        FindingKind::Failed => 'x',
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
        FindingKind::BeyondBaseline => "outside the baseline's log".into(),
        FindingKind::OpenEnd => "may have hung".into(),
        FindingKind::Unchecked => "not checked".into(),
        kind => kind.to_string().replace('-', " "),
    }
}

/// A word or two for what happened to its subject.
pub fn label(finding: &Finding) -> String {
    finding.culprit().map_or_else(
        || name(finding.kind),
        |(_, stop)| if stop.ending == Ending::Stuck { "stuck" } else { "the log ends here" }.into(),
    )
}

/// Whether the finding is about a whole stretch outside one of the logs.
pub fn is_stretch(finding: &Finding) -> bool {
    matches!(
        finding.kind,
        FindingKind::NotReached
            | FindingKind::NotSeen
            | FindingKind::BeyondBaseline
            | FindingKind::Unchecked
    )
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

pub fn usually(usual: Option<Micros>) -> String {
    usual.map(|usual| format!(" (usually {usual})")).unwrap_or_default()
}

/// What happened to the subject, in a phrase.
pub fn headline(finding: &Finding) -> String {
    let kind = name(finding.kind);
    if let Some((_, stop)) = finding.culprit() {
        let what = if stop.ending == Ending::Stuck { "stuck for" } else { "the log ends after" };
        return format!("{what} {}{}", stop.stuck_for, usually(stop.usual));
    }
    match (&finding.detail, finding.kind) {
        (Detail::Folded, _) => {
            format!("{kind}: {}", counted(finding.components.len(), "component"))
        }
        (Detail::Move(own), _) if own.is_swap => {
            format!("swapped: {} now starts before {}", finding.components[0], own.passed[0])
        }
        (Detail::Move(own), _) => {
            let side = if own.direction == Direction::Earlier { "before" } else { "after" };
            let more = if own.passed_count > 1 {
                format!(" and {} more", own.passed_count - 1)
            } else {
                String::new()
            };
            format!("moved {side} {}{more}", own.passed[0])
        }
        (Detail::Change(change), _) => {
            let (delta, baseline) = (change.measure.delta, change.measure.baseline);
            let percent = delta.abs().share_of(baseline) * 100.0;
            let percent = (0.5..1000.0).contains(&percent).then(|| format!("{percent:.0}%"));
            let amount = percent.clone().unwrap_or_else(|| delta.abs().to_string());
            match finding.kind {
                FindingKind::Drift => {
                    let percent = percent.map(|own| format!(" ({own})")).unwrap_or_default();
                    format!("drift: small changes add up to {}{percent}", delta.signed())
                }
                FindingKind::OverBudget => format!("{delta} over its budget of {baseline}"),
                FindingKind::Shift => format!("shifts by {} from this run on", delta.signed()),
                FindingKind::Trend => format!("has grown steadily by {amount}"),
                _ if change.is_of_part => format!("one part is {kind} by {amount}"),
                _ => format!("{kind} by {amount}"),
            }
        }
        (Detail::Failure(own), _) if own.after == Micros::ZERO => "failed".into(),
        (Detail::Failure(own), _) => format!("failed after {}{}", own.after, usually(own.usual)),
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
        Detail::Change(change) if finding.kind != FindingKind::OverBudget => {
            format!(
                "{} ({} → {})",
                headline(finding),
                change.measure.baseline,
                change.measure.candidate
            )
        }
        Detail::Took(took) => format!("{}; it took {took}", headline(finding)),
        _ => headline(finding),
    }
}

/// Why it does not fail, if it has a reason.
pub fn excuse(finding: &Finding) -> Option<String> {
    match &finding.standing {
        Standing::Proven => None,
        Standing::Doubted(doubt) => Some(format!("doubted: {}", doubt.reason())),
        Standing::Expected(reason) => Some(format!("expected: {reason}")),
    }
}

/// The lines that explain a finding, without its evidence.
pub fn explanation(finding: &Finding) -> Vec<String> {
    let mut lines = Vec::new();
    match &finding.detail {
        Detail::Change(change) => {
            lines.extend(change.cause.as_ref().map(cause).or(change.part.as_ref().map(part)));
            lines.extend(change.spread.filter(|spread| spread.runs > 1).map(|s| {
                format!("{} took {} to {}", counted(s.runs, "run"), s.fastest, s.slowest)
            }));
            lines.extend(change.noise.map(|most| {
                format!("a step of this length may vary by {most} between these runs")
            }));
            lines.extend(as_slow(finding, change));
            lines.extend((change.critical == Some(false)).then(|| match change.slack {
                Some(Micros::ZERO) => "it ended as late as the critical path did".into(),
                Some(slack) => {
                    format!("it did not delay the run, which could absorb at most {slack} more")
                }
                None => "it did not delay the run".into(),
            }));
        }
        Detail::Failure(failure) => {
            let task = finding.milestones.first().and_then(|name| task(name));
            let said: Vec<_> =
                task.into_iter().chain(failure.message.as_ref().map(Text::to_string)).collect();
            lines.extend((!said.is_empty()).then(|| said.join(" on ")));
        }
        Detail::Stop(stop) if stop.ending != Ending::Failed => {
            lines.push(format!(
                "the last milestone is {}",
                task(&stop.last).unwrap_or(stop.last.to_string())
            ));
        }
        Detail::BetweenFiles(silence) => {
            lines.push(format!(
                "it was due in the {silence} between two rotated files; one may be missing"
            ));
        }
        Detail::None if finding.kind == FindingKind::Unchecked => lines.push(format!(
            "the baseline shows when these were ready, and this run does not: {}",
            some_of(&finding.milestones, 3)
        )),
        _ => {}
    }
    let changed: Vec<_> = finding.changed.iter().map(difference).collect();
    match lines.first_mut() {
        _ if changed.is_empty() => {}
        Some(first) => *first += &format!("; {}", some_of(&changed, 3)),
        None => lines.push(some_of(&changed, 3)),
    }
    lines
}

/// If a baseline or two were as slow, the threshold that would accept this slowdown.
fn as_slow(finding: &Finding, change: &Change) -> Option<String> {
    let (count, name) =
        (Some(change.as_slow).filter(|count| *count > 0)?, finding.components.first()?);
    let said = format!(
        "{count} of the other runs {} about as slow",
        if count == 1 { "was" } else { "were" }
    );
    let seconds = (change.measure.delta.as_seconds() * 1.1 / 10.0).ceil() * 10.0;
    let name = serde_json::Value::from(&**name);
    Some(match finding.is_proven() {
        true => format!(
            "{said}; to accept that, add `thresholds: {{components: {{{name}: {{min-delta: {seconds}s}}}}}}`"
        ),
        false => said,
    })
}

/// One of the largest items on the critical path, and what there is to gain in it.
pub fn win(win: &Win) -> String {
    let phases = win.phases.iter().map(|(own, time)| match own {
        Phase::Wait => format!("idle before it {time}"),
        Phase::Restarts => format!("restarts and back-off {time}"),
        own => format!("{} {time}", phase(*own)),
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

/// Those that waited for a finding's component, in one line.
pub fn held_up(finding: &Finding, most: usize) -> Option<String> {
    (!finding.held_up.is_empty()).then(|| format!("held up: {}", some_of(&finding.held_up, most)))
}

/// Where to look in the logs: `at 03:45:12, line 310`.
pub fn whereabouts(finding: &Finding) -> Option<String> {
    let clock = finding.clock.as_ref().map(|clock| format!("at {clock}"));
    let parts: Vec<_> =
        clock.into_iter().chain(finding.place.as_ref().map(ToString::to_string)).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// The components that a stopped run never came to, in one line.
pub fn not_reached(finding: &Finding, most: usize) -> Option<String> {
    let (culprit, _) = finding.culprit()?;
    let others: Vec<_> =
        finding.components.iter().filter(|name| *name != culprit).cloned().collect();
    (!others.is_empty()).then(|| format!("not reached: {}", some_of(&others, most)))
}

/// Everything that is said under a finding.
pub fn details(finding: &Finding) -> Vec<String> {
    let all = (subjects(finding).len() > 3).then(|| some_of(subjects(finding), 60));
    let evidence = finding.evidence.iter().map(placed_complaint);
    let lines =
        all.into_iter().chain(explanation(finding)).chain(evidence).chain(whereabouts(finding));
    lines
        .chain(held_up(finding, 60))
        .chain(not_reached(finding, 60))
        .chain(excuse(finding))
        .collect()
}

pub fn phase(phase: Phase) -> String {
    phase.to_string().replace("image-", "image ")
}

fn cause(cause: &Cause) -> String {
    let (took, was) = (cause.measure.candidate, cause.measure.baseline);
    match cause.phase {
        Phase::Wait => format!("the wait before it took {took}, was {was}"),
        own => {
            format!("{}: {} took {took}, was {was}", without_namespace(&cause.object), phase(own))
        }
    }
}

/// `nova 2025.1 → 2025.2` for a new tag of one image.
fn difference(Difference { what, from, to }: &Difference) -> String {
    match (what, from.rsplit_once(':'), to.rsplit_once(':')) {
        (Aspect::Image, Some((image, from)), Some((same, to))) if image == same => {
            format!("{} {from:.20} → {to:.20}", image.rsplit('/').next().unwrap_or(image))
        }
        (Aspect::Image, ..) => format!("image {from} → {to}"),
        (Aspect::Chart, ..) => format!("chart {from} → {to}"),
        (Aspect::Replicas, ..) => format!("replicas {from} → {to}"),
    }
}

fn part(part: &Part) -> String {
    let (took, was) = (part.measure.candidate, part.measure.baseline);
    if part.from == part.to {
        return format!(
            "{} took {took}, was {was}",
            task(&part.from).unwrap_or(part.from.to_string())
        );
    }
    let (from, to) = (without_namespace(&part.from), without_namespace(&part.to));
    let (from, to) = if from == to { (&*part.from, &*part.to) } else { (from, to) };
    format!("from {from} to {to} took {took}, was {was}")
}

fn task(name: &str) -> Option<String> {
    task_of(name).map(|task| format!("task \"{task}\""))
}

/// What is wrong with a milestone that failed or never finished.
pub fn fault(milestone: &Milestone) -> String {
    let Sighting { name, outcome, message, .. } = &*milestone.seen;
    let name = task(name).unwrap_or(name.to_string());
    match (outcome, message) {
        (Outcome::Unfinished, _) => format!("unfinished: {name}"),
        (Outcome::Failed, Some(message)) if !message.starts_with(&name) => {
            format!("failed: {name}: {message}")
        }
        (Outcome::Failed, message) => format!("failed: {}", message.as_deref().unwrap_or(&name)),
        (_, message) => format!("not ready: {}", message.as_deref().unwrap_or(&name)),
    }
}

pub fn without_namespace(name: &str) -> &str {
    name.split_once('/')
        .filter(|(namespace, _)| !namespace.contains(' '))
        .map_or(name, |(_, own)| own)
}

pub fn complaint(evidence: &Evidence) -> String {
    let longest = evidence.longest.filter(|_| evidence.kind == Complaint::SlowRequest);
    let lead = if evidence.count > 1 { "up to " } else { "" };
    let longest = longest.map(|longest| format!(", {lead}{longest}")).unwrap_or_default();
    format!("{}× {}{longest}", evidence.count, evidence.message)
}

pub fn placed_complaint(evidence: &Evidence) -> String {
    match evidence.place.to_string() {
        place if place.is_empty() => complaint(evidence),
        place => format!("{} ({place})", complaint(evidence)),
    }
}

pub fn duration(duration: Option<Micros>) -> String {
    duration.map_or("?".into(), |duration| duration.to_string())
}

/// A component's duration, or the least that it can be.
pub fn length(component: &Component) -> String {
    match component.basis {
        Some(Basis::Open) if component.at_least() >= Micros::SECOND => {
            format!("≥{}", component.at_least())
        }
        _ => duration(component.length().filter(|_| !component.is_lost)),
    }
}

/// A row's baseline, candidate and change. A run that lacks the component leaves a blank.
pub fn durations(row: &Row) -> [String; 3] {
    let shown = |run: usize, absent| {
        if row.sides == absent { String::new() } else { duration(row.times[run]) }
    };
    let spread = row.spread.map(|spread| format!(" ±{}", spread.deviation)).unwrap_or_default();
    [
        shown(0, Sides::Candidate) + &spread,
        shown(1, Sides::Baseline),
        row.delta.map(Micros::signed).unwrap_or_default(),
    ]
}

/// The same for the component in which a run stopped, which is held against its whole usual time.
pub fn durations_beside(row: &Row, findings: &[&Finding]) -> [String; 3] {
    let stopped = |finding: &&Finding| match (&finding.detail, finding.culprit()) {
        (_, Some((_, stop))) => {
            Some([duration(stop.usual), format!("≥{}", stop.stuck_for), String::new()])
        }
        (Detail::Failure(own), _) if finding.is_proven() => {
            Some([duration(own.usual), own.after.to_string(), String::new()])
        }
        _ => None,
    };
    findings.iter().find_map(stopped).unwrap_or_else(|| durations(row))
}

pub fn paired_cells(Paired { times: [old, new], .. }: &Paired) -> [String; 3] {
    let shown = |time: &Option<Micros>| time.map(|time| time.to_string()).unwrap_or_default();
    [
        shown(old),
        shown(new),
        old.zip(*new).map(|(old, new)| (new - old).signed()).unwrap_or_default(),
    ]
}

pub fn paired_mark(paired: &Paired) -> char {
    match paired.times {
        [Some(_), None] => '-',
        [None, Some(_)] => '+',
        _ => ' ',
    }
}

/// The translation of a run's names, in one line.
pub fn names(pairs: &[NamePair], most: usize) -> Option<String> {
    let pair = |NamePair { baseline, candidate }: &NamePair| format!("{candidate} = {baseline}");
    let all: Vec<_> = pairs.iter().map(pair).collect();
    (!all.is_empty()).then(|| format!("names: {}", some_of(&all, most)))
}

/// The Kubernetes version, or else the sources.
pub fn origin(run: &Run) -> String {
    run.kubernetes.as_ref().map_or_else(|| run.source_names(), Text::to_string)
}

/// When a run was, to the minute, and its notes.
pub fn particulars(run: &Run) -> Vec<String> {
    let meta = run.meta.iter().map(|(key, value)| format!("{key}={value}"));
    run.clock.map(|clock| clock.to_the_minute()).into_iter().chain(meta).collect()
}

/// Each component's findings, the gravest first.
pub fn by_component<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
) -> HashMap<&'a Text, Vec<&'a Finding>> {
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for finding in gravest_first(findings) {
        subjects(finding).iter().for_each(|name| found.entry(name).or_default().push(finding));
    }
    found
}

pub fn gravest_first<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<&'a Finding> {
    let mut sorted: Vec<_> = findings.into_iter().collect();
    sorted.sort_by_key(|finding| finding.gravity());
    sorted
}
