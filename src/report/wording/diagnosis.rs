//! A diagnosis in one sentence: the symptom, what was said, and the nearest change.

use super::{changes, words};
use crate::base::{abridged, clipped};
use crate::model::{Detail, Finding, SpecChange};
use crate::report::diagnosis::{Diagnosis, TELLING_BYTES};

/// With the component's name and those that it held up, the sentence fits three lines of a narrow terminal.
const SENTENCE_CHARS: usize = 185;
/// The least room that a change keeps.
const CHANGE_CHARS: usize = 85;
/// The least room that the symptom keeps beside what was said.
const SYMPTOM_CHARS: usize = 48;

/// What happened to a finding's subject. For a failure, that includes why.
pub fn sentence(finding: &Finding) -> String {
    let (Detail::Failure(failure), Some(diagnosis)) = (&finding.detail, Diagnosis::of(finding))
    else {
        return words::sentence(finding);
    };
    if finding.is_of_the_command() {
        let change = changed(finding, diagnosis.symptom.chars().count());
        let room = SENTENCE_CHARS.saturating_sub(change.chars().count());
        return abridged(&words::of_the_command(&diagnosis.symptom), room) + &change;
    }
    let task = finding.milestones.first().and_then(|name| words::task(name));
    let mut symptom = match (&failure.message, task) {
        (Some(_), Some(task)) => format!("{task} failed on {}", diagnosis.symptom),
        // It is a hook or a test that has crashed for good, and not the component's own program.
        (Some(_), None)
            if diagnosis.symptom.starts_with("crashed")
                && let Some(name) = finding.milestones.first() =>
        {
            format!("{} {}", words::without_namespace(name), diagnosis.symptom)
        }
        (Some(_), None) => diagnosis.symptom.to_string(),
        (None, _) => words::sentence(finding),
    };
    let taken =
        symptom.chars().count() + diagnosis.said.as_ref().map_or(0, |said| said.chars().count());
    let mut change = changed(finding, taken);
    if let Some(with_old_value) =
        diagnosis.change.as_ref().and_then(|change| with_old_value(&symptom, change))
    {
        (symptom, change) = (with_old_value, String::new());
    }
    let room = SENTENCE_CHARS.saturating_sub(change.chars().count());
    let Some(said) = &diagnosis.said else { return abridged(&symptom, room) + &change };
    // The counts at the end of a symptom say less than the reason does.
    while symptom.chars().count() + said.chars().count() > room
        && let Some(comma) = symptom.rfind(", ")
    {
        symptom.truncate(comma);
    }
    let symptom = clipped(&symptom, room.saturating_sub(said.chars().count()).max(SYMPTOM_CHARS));
    let said = abridged(said, (room + 1).saturating_sub(symptom.chars().count()));
    format!("{symptom}: {said}{change}")
}

/// `; changed: port 8000 → 8080`. It says what has changed, and never that this is the cause. The rest of the
/// sentence has `taken` this many characters.
pub fn changed(finding: &Finding, taken: usize) -> String {
    let Some(change) = &finding.nearest_change else { return String::new() };
    let is_elsewhere =
        !words::subjects(finding).contains(&change.component) && change.component != change.object;
    let place = if is_elsewhere {
        format!(" in {}", clipped(&change.component, 24))
    } else {
        String::new()
    };
    let whole = format!("; changed{place}: {}", changes::brief(&change.difference));
    abridged(&whole, SENTENCE_CHARS.saturating_sub(taken + 2).max(CHANGE_CHARS))
}

/// If the symptom states the new value, the old one needs no more than a bracket behind it.
fn with_old_value(symptom: &str, change: &SpecChange) -> Option<String> {
    let (from, to) = (change.difference.from.as_ref()?, change.difference.to.as_ref()?);
    let (setting, new) = to.rsplit_once(' ').unwrap_or(("", to));
    let old = from.strip_prefix(setting)?.trim_start();
    let (before, after) = symptom.split_once(&format!(" {new}"))?;
    let is_whole = new.len() >= TELLING_BYTES
        && (after.is_empty() || after.starts_with([' ', ',']))
        && !after.starts_with(" (")
        && !old.contains(' ');
    is_whole.then(|| format!("{before} {new} (was {old}){after}"))
}
