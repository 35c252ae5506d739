//! Why a finding came about, as far as the runs show: its symptom, and the change that lies nearest to that.
//!
//! Nothing here knows a fault by name. A change is near if the symptom mentions its new value or shares words
//! with it, or if `KINDRED` says that such symptoms come from such fields.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::Text;
use crate::compare::decide::Findings;
use crate::model::{Aspect, Complaint, Detail, Finding, FindingKind, SpecChange, Symptom};
use crate::read::last_words;
use crate::timeline::Timeline;

/// The beginnings of a symptom's words, and those of the fields that may bring it about.
const KINDRED: [(&[&str], &[&str]); 8] = [
    (
        &["schedul"],
        &["affinity", "selector", "toleration", "topology", "request", "scheduler", "priority"],
    ),
    (&["probe", "readiness", "unhealthy"], &["probe", "port", "config"]),
    (&["oom", "memory"], &["memory"]),
    (&["pull"], &["image", "pull"]),
    (&["claim", "volume", "mount"], &["volume", "storage", "access", "secret"]),
    (
        &["crash", "exit", "restart", "hook"],
        &["image", "env", "args", "command", "config", "security", "pods"],
    ),
    (&["readiness", "start", "init"], &["image", "cpu", "env", "config", "container", "pods"]),
    (&["scaled"], &["replicas"]),
];
/// A shorter value, such as `1`, stands in a message by chance.
pub const TELLING_BYTES: usize = 3;

/// What went wrong in one component.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub component: Text,
    /// What its source says about its state.
    pub symptom: Text,
    /// The line of its log, or the Event, that says most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub said: Option<Text>,
    /// The change that is nearest to the symptom. It lies in this component, or in one that it needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<SpecChange>,
}

impl Diagnosis {
    /// Nothing, unless the finding is a failure or a slowdown.
    pub fn of(finding: &Finding) -> Option<Self> {
        let (symptom, said) = match &finding.detail {
            Detail::Failure(failure) => {
                let message = failure.message.as_deref().unwrap_or("failed");
                let name = finding.milestones.first().filter(|name| !name.contains(' '));
                let rest = name.and_then(|name| message.strip_prefix(&**name)?.strip_prefix(": "));
                let symptom = rest.unwrap_or(message);
                (symptom.into(), said(finding, symptom, failure.symptom))
            }
            Detail::Change(change) if finding.kind == FindingKind::Slower => match &change.cause {
                Some(cause) => (format!("slower in {}", cause.phase).into(), None),
                None => ("slower".into(), None),
            },
            _ => return None,
        };
        let (component, change) =
            (finding.components.first()?.clone(), finding.nearest_change.clone());
        // The verdict goes on after both.
        let unstopped = |text: Text| Text::from(text.trim_end_matches('.'));
        Some(Self { component, symptom: unstopped(symptom), said: said.map(unstopped), change })
    }

    fn text(&self) -> String {
        format!("{} {}", self.symptom, self.said.as_deref().unwrap_or_default())
    }
}

/// An error that the container or the step printed, or else its latest Warning Event.
fn said(finding: &Finding, symptom: &str, gravity: Option<Symptom>) -> Option<Text> {
    let printed = last_words::most_telling(finding.last_words());
    let error =
        printed.filter(|line| last_words::sounds_like_error(line.as_bytes())).map(|line| &**line);
    let events = finding.evidence.iter().filter(|said| said.kind == Complaint::Event);
    let is_killer = |said: &str| {
        ["Liveness probe", "Startup probe", "PostStart"].iter().any(|name| said.contains(name))
    };
    // Only what is still pending is explained by any Event. A crash may have been a kill.
    let events = events.filter(|said| {
        gravity == Some(Symptom::Pending) || (symptom.contains("crash") && is_killer(&said.message))
    });
    let latest = events.max_by_key(|said| (said.until, said.count));
    let event = latest.map(|event| without_reason(&event.message));
    error.or(event).filter(|line| !repeats(line, symptom)).map(Text::from)
}

/// An Event's message without the one word that it begins with, such as `Unhealthy`.
pub fn without_reason(message: &str) -> &str {
    match message.split_once(": ") {
        Some((reason, rest)) if !reason.contains(' ') => rest,
        _ => message,
    }
}

/// Whether a line has hardly a word that an `earlier` one lacks.
pub fn repeats(line: &str, earlier: &str) -> bool {
    let own = words(line);
    own.intersection(&words(earlier)).count() * 5 >= own.len() * 4
}

/// The words of a message or a path, in lower case: `readinessProbe.port` has three.
fn words(text: &str) -> BTreeSet<String> {
    let mut spaced = String::new();
    for c in text.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let all =
        spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() >= TELLING_BYTES);
    all.map(str::to_lowercase).collect()
}

/// How near a change lies to a symptom. A change that comes with every run is the last resort.
fn nearness(change: &SpecChange, symptom: &str) -> (bool, usize) {
    let (difference, said) = (&change.difference, words(symptom));
    let of = difference.of.as_deref().unwrap_or_default();
    let to = difference.to.as_deref().unwrap_or_default();
    // The name of a container says nothing about what has changed in it.
    let field = match difference.what {
        Aspect::Field => of.split_once(' ').map_or(of, |(_, path)| path),
        Aspect::Resources => to,
        _ => "",
    };
    let field = words(&format!("{} {field}", difference.what));
    let old = words(difference.from.as_deref().unwrap_or_default());
    let is_mentioned = words(to).difference(&old).any(|word| said.contains(word));
    let begins = |words: &BTreeSet<String>, stems: &[&str]| {
        words.iter().any(|word| stems.iter().any(|stem| word.starts_with(stem)))
    };
    let is_kindred =
        KINDRED.iter().any(|(symptoms, fields)| begins(&said, symptoms) && begins(&field, fields));
    let score = 4 * usize::from(is_mentioned)
        + 2 * field.intersection(&said).count()
        + usize::from(is_kindred);
    (score > 0 && (is_mentioned || !change.is_routine), score)
}

/// Gives each finding the changes of its component, the nearest first, and puts the changes that matter first.
pub fn relate(findings: &mut Findings, changes: &mut [SpecChange], run: &Timeline) {
    let mut needs: HashMap<&Text, BTreeSet<&Text>> = HashMap::new();
    for milestone in run.milestones() {
        for wait in &milestone.waits {
            let awaited = run.milestones[wait.on].component_name();
            needs.entry(milestone.component_name()).or_default().insert(awaited);
        }
    }
    let suspects = Suspects::of(changes);
    let (mut failing, mut awaited) = (HashSet::new(), HashSet::new());
    findings.describe(|finding| {
        let name = match (finding.kind, finding.culprit()) {
            (_, Some((name, _))) => name.clone(),
            (FindingKind::Slower | FindingKind::Failed | FindingKind::Outage, _) => {
                finding.components[0].clone()
            }
            _ => return,
        };
        let needed = needs.get(&name).cloned().unwrap_or_default();
        suspects.add_to(finding, &name, &needed);
        if finding.fails {
            awaited.extend(needed);
            failing.insert(name);
        }
    });
    changes.sort_by_key(|change| {
        (!failing.contains(&change.component), !awaited.contains(&change.component))
    });
}

/// The changes of a run, by the findings that they may explain.
struct Suspects<'a> {
    by_component: HashMap<&'a Text, Vec<&'a SpecChange>>,
    tools: Vec<&'a SpecChange>,
    /// If one thing alone has changed in the whole run, it may have broken even what declares no tie to it.
    only: Option<&'a SpecChange>,
}

impl<'a> Suspects<'a> {
    fn of(changes: &'a [SpecChange]) -> Self {
        let mut by_component: HashMap<_, Vec<_>> = HashMap::new();
        for change in changes {
            by_component.entry(&change.component).or_default().push(change);
        }
        let tools = changes.iter().filter(|change| change.difference.what == Aspect::Tool);
        Self { by_component, tools: tools.collect(), only: the_only(&unusual(changes)) }
    }

    /// The finding is about the component `name`, which is declared to wait for those that are `needed`.
    fn add_to(&self, finding: &mut Finding, name: &Text, needed: &BTreeSet<&Text>) {
        let symptom = Diagnosis::of(finding).map(|diagnosis| diagnosis.text()).unwrap_or_default();
        let mut own = self.by_component.get(name).cloned().unwrap_or_default();
        own.sort_by_cached_key(|change| {
            (Reverse(nearness(change, &symptom)), !finding.milestones.contains(&change.object))
        });
        let changed = own.iter().map(|change| change.difference.in_any_container());
        finding.changed = Vec::from_iter(IndexSet::<_>::from_iter(changed));

        let mut suspects = unusual(own.iter().copied());
        if suspects.is_empty() {
            let of_needed = needed.iter().filter_map(|other| self.by_component.get(other));
            suspects = unusual(of_needed.flatten().chain(&self.tools).copied());
            suspects.sort_by_cached_key(|change| Reverse(nearness(change, &symptom)));
        }
        let may_be_others_doing = match &finding.detail {
            Detail::Failure(own) => own.symptom != Some(Symptom::OwnError),
            _ => finding.kind != FindingKind::Slower,
        };
        if suspects.is_empty() && may_be_others_doing {
            suspects.extend(self.only);
        }
        // Where several things have changed and none is near, naming one would be a guess.
        let mut best = own.first().into_iter().chain(suspects.first()).copied();
        let nearest = best.find(|change| nearness(change, &symptom).0);
        finding.nearest_change = nearest.or(the_only(&suspects)).cloned();
    }
}

/// The changes that do not come with every run.
fn unusual<'a>(changes: impl IntoIterator<Item = &'a SpecChange>) -> Vec<&'a SpecChange> {
    changes.into_iter().filter(|change| !change.is_routine).collect()
}

/// The first of the changes, if all of them are one difference in several objects.
fn the_only<'a>(changes: &[&'a SpecChange]) -> Option<&'a SpecChange> {
    let first = *changes.first()?;
    changes.iter().all(|other| other.difference == first.difference).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Difference;

    #[test]
    fn a_change_is_nearest_if_the_symptom_mentions_its_new_value() {
        let score = |path: &str, to: &str| {
            let (of, to) = (Some(path.into()), Some(to.into()));
            let difference = Difference { what: Aspect::Field, of, from: None, to };
            let (component, object) = Default::default();
            let change = SpecChange { component, object, difference, is_routine: false };
            nearness(&change, "Readiness probe failed: dial tcp *:8080: connection refused").1
        };
        // The value gives 4, the two words `readiness` and `probe` give 2 each, and being kindred gives 1.
        assert_eq!(score("api readinessProbe.httpGet.port", "8080"), 9);
        assert_eq!(score("api livenessProbe.periodSeconds", "5"), 3);
        assert_eq!(score("priorityClassName", "high"), 0);
    }
}
