//! A finding in words. It is worded once, here, and every format only lays out these lines.

use super::changes;
use super::words::{self, phase, task, without_namespace};
use crate::base::{Micros, Spread, Text, counted, some_of};
use crate::model::{
    Cause, Change, Complaint, Detail, Evidence, Finding, FindingKind, GrownPart, Link, Phase,
    Silence, Standing, StopReason, THE_COMMAND, Witness, split_namespace,
};
use crate::report::diagnosis::{repeats, without_reason};

/// How many components one line names, where there is room.
pub const ALL_NAMES: usize = 60;

const NOTES: usize = 4;

pub struct Entry {
    pub mark: char,
    pub subject: String,
    /// What happened to the subject, with its times.
    pub headline: String,
    pub lines: Vec<(Weight, String)>,
}

/// What a line is for. A format with little room chooses its lines by this.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// It says why.
    Reason,
    /// It is one of the last lines of what failed.
    Quote,
    /// It counts a complaint of the logs.
    Evidence,
    /// It is a command to paste.
    Command,
    /// It says where to look.
    Pointer,
    /// It says who else is affected, and is never left out.
    Consequence,
    /// It says why the finding does not fail, and is never left out.
    Standing,
}

impl Entry {
    /// No line names more than `most` components.
    pub fn of(finding: &Finding, most: usize) -> Self {
        let witness = match &finding.detail {
            Detail::Failure(failure) => failure.witness.as_deref(),
            _ => None,
        };
        let mut lines = Vec::new();
        let mut add =
            |weight, more: Vec<String>| lines.extend(more.into_iter().map(|line| (weight, line)));
        add(Weight::Reason, reasons(finding));
        add(Weight::Quote, finding.last_words().iter().map(Text::to_string).collect());
        let is_news = |said: &&Evidence| {
            finding.message().is_none_or(|message| {
                let is_same_crash = said.kind == Complaint::Crash && message.contains("crash");
                !is_same_crash && !repeats(without_reason(&said.message), message)
            })
        };
        let complaints = finding.evidence.iter().filter(is_news);
        add(Weight::Evidence, complaints.map(words::placed_complaint).collect());
        add(Weight::Pointer, Vec::from_iter(whereabouts(finding)));
        add(Weight::Command, Vec::from_iter(witness.and_then(command)));
        add(Weight::Consequence, consequences(finding, most));
        match &finding.standing {
            Standing::Proven => {}
            Standing::Doubted(doubt) => {
                add(Weight::Standing, vec![format!("does not fail: {}", doubt.reason())])
            }
            Standing::Expected(reason) => {
                add(Weight::Standing, vec![format!("expected: {reason}")])
            }
        }
        let (mark, subject) = (words::mark_of(finding), words::subject(finding));
        Self { mark, subject, headline: words::sentence(finding), lines }
    }

    /// For a format that shows only the subject's first names, and no weights.
    pub fn plain(finding: &Finding) -> Self {
        let mut entry = Self::of(finding, ALL_NAMES);
        let subjects = words::subjects(finding);
        if subjects.len() > 3 {
            entry.lines.insert(0, (Weight::Reason, some_of(subjects, ALL_NAMES)));
        }
        entry
    }

    /// The headline and all lines below it.
    pub fn text(&self) -> impl Iterator<Item = &str> {
        [&*self.headline].into_iter().chain(self.lines.iter().map(|(_, line)| &**line))
    }
}

fn reasons(finding: &Finding) -> Vec<String> {
    let mut lines = match &finding.detail {
        Detail::Change(change) => of_change(change),
        Detail::Failure(failure) => {
            if finding.is_of_the_command() {
                return Vec::new();
            }
            let task = finding.milestones.first().and_then(|name| task(name));
            let said: Vec<_> =
                task.into_iter().chain(failure.message.as_ref().map(Text::to_string)).collect();
            if said.is_empty() { said } else { vec![said.join(" on ")] }
        }
        Detail::Stop(stop) if stop.ending != StopReason::Failed => {
            let last = task(&stop.last).unwrap_or(stop.last.to_string());
            vec![format!("the last milestone is {last}")]
        }
        Detail::Absence { between_files: silence } => {
            vec![format!(
                "it was due in the {silence} between two rotated files; one may be missing"
            )]
        }
        Detail::None {}
            if finding.kind == FindingKind::Unchecked && !finding.milestones.is_empty() =>
        {
            vec![format!("these could not be judged: {}", some_of(&finding.milestones, 3))]
        }
        _ => Vec::new(),
    };
    // Where a run stopped, the headline has said what never ended.
    if finding.culprit().is_none() {
        lines.extend(finding.notes.iter().take(NOTES).map(Text::to_string));
    }
    lines.extend(changes::of_finding(finding).iter().map(|what| format!("changed: {what}")));
    lines
}

fn of_change(change: &Change) -> Vec<String> {
    let mut lines =
        Vec::from_iter(change.cause.as_ref().map(cause).or(change.part.as_ref().map(part)));
    if let Some(whole) = change.whole {
        lines.push(format!(
            "it also waited {} longer for others",
            whole.delta - change.measure.delta
        ));
    }
    if let Some(Silence { length, after }) = &change.silence {
        lines.push(format!("it printed nothing for {length} after: {after}"));
    }
    if let Some((name, delay)) = &change.largest {
        lines.push(format!(
            "no other finding explains this time; {name} adds the most, {}",
            delay.signed()
        ));
    }
    if let Some(spread) = change.spread.filter(|spread| spread.runs > 1) {
        let Spread { runs, fastest, slowest, .. } = spread;
        lines.push(format!("{} took {fastest} to {slowest}", counted(runs, "run")));
    }
    if let Some(most) = change.noise {
        lines.push(format!("a step of this length may vary by {most} between these runs"));
    }
    if change.critical == Some(false) {
        lines.push(match change.slack {
            Some(Micros::ZERO) => "it ended as late as the critical path did".into(),
            Some(slack) => {
                format!("it did not delay the run, which could absorb at most {slack} more")
            }
            None => "it did not delay the run".into(),
        });
    }
    lines
}

/// Where to look in the logs: `at 03:45:12, line 310`.
fn whereabouts(finding: &Finding) -> Option<String> {
    let clock = finding.clock.as_ref().map(|clock| format!("at {clock}"));
    let parts: Vec<_> =
        clock.into_iter().chain(finding.place.as_ref().map(ToString::to_string)).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// A guess is worded as a guess, and a victim that shows an error is listed with it.
fn consequences(finding: &Finding, most: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for (is_guess, lead) in [(false, "held up"), (true, "may have held up")] {
        let victims =
            words::victims(finding).filter(|victim| (victim.link == Link::Guessed) == is_guess);
        let quiet = victims.clone().filter(|victim| victim.error.is_none());
        let names: Vec<_> = quiet.map(|victim| &*victim.component).collect();
        if !names.is_empty() {
            lines.push(format!("{lead}: {}", some_of(&names, most)));
        }
        let errors = victims.filter_map(|victim| {
            Some(format!("{lead}: {} ({})", victim.component, victim.error.as_ref()?))
        });
        let errors: Vec<_> = errors.collect();
        lines.extend(errors.iter().take(most).cloned());
        if errors.len() > most {
            lines.push(format!("{lead}: {} more with errors", errors.len() - most));
        }
    }
    let command = finding.held_up.iter().find(|victim| &*victim.component == THE_COMMAND);
    lines.extend(command.and_then(|command| {
        Some(format!("then {}", words::of_the_command(command.error.as_ref()?)))
    }));
    if let Some((culprit, _)) = finding.culprit() {
        let others: Vec<_> = finding.components().filter(|name| *name != &**culprit).collect();
        if !others.is_empty() {
            lines.push(format!("not reached: {}", some_of(&others, most)));
        }
    }
    lines
}

fn cause(cause: &Cause) -> String {
    let (took, was) = (cause.measure.candidate, cause.measure.baseline);
    match cause.phase {
        Phase::Wait => format!("the wait before it took {took}, was {was}"),
        other => {
            let pods: Vec<_> = cause.pods.iter().map(Micros::to_string).collect();
            let pods = if pods.is_empty() {
                String::new()
            } else {
                format!("; pod by pod: {}", some_of(&pods, 6))
            };
            let object = without_namespace(&cause.object);
            format!("{object}: {} took {took}, was {was}{pods}", phase(other))
        }
    }
}

/// The command that would show more of a pod. Names that a shell would act on are not offered.
fn command(witness: &Witness) -> Option<String> {
    let (namespace, pod) = split_namespace(witness.pod.as_ref()?);
    let namespace = namespace.unwrap_or("default");
    let previous = if witness.has_restarted { " --previous" } else { "" };
    let command = match &witness.container {
        Some(container) => format!("kubectl logs -n {namespace} {pod} -c {container}{previous}"),
        None => format!("kubectl describe pod -n {namespace} {pod}"),
    };
    command.chars().all(|c| c.is_ascii_alphanumeric() || " -.".contains(c)).then_some(command)
}

fn part(part: &GrownPart) -> String {
    let (took, was) = (part.measure.candidate, part.measure.baseline);
    if part.from == part.to {
        let name = task(&part.from).unwrap_or(part.from.to_string());
        return format!("{name} took {took}, was {was}");
    }
    let (from, to) = (without_namespace(&part.from), without_namespace(&part.to));
    let (from, to) = if from == to { (&*part.from, &*part.to) } else { (from, to) };
    format!("from {from} to {to} took {took}, was {was}")
}
