//! The short words of a resource's status. The baselines teach which of them are healthy, for any kind.

use serde_json::Value;

use super::table::{TABLE, lists};
use crate::model::StatusWords;
use crate::read::document::item::Item;

/// A longer text is a message. That differs from run to run, and may hold anything.
const WORD_CHARS: usize = 32;
const FIELD_CHARS: usize = 64;
const MOST_WORDS: usize = 24;
/// A field tells a state if its name ends in one of these, in any case.
const ENDINGS: [&str; 9] =
    ["phase", "state", "status", "statuses", "result", "health", "ready", "healthy", "readytouse"];

fn tells_state(field: &str) -> bool {
    let field = field.to_ascii_lowercase();
    ENDINGS.iter().any(|ending| field.ends_with(ending))
}

/// The first state at any depth that the table knows as broken, such as that of one task of many.
fn broken_within(value: &Value) -> Option<&Value> {
    let is_broken = |word: &str| lists(&TABLE.phases.broken, word);
    match value {
        Value::Array(parts) => parts.iter().find_map(broken_within),
        Value::Object(fields) => fields.iter().find_map(|(field, value)| match value.as_str() {
            Some(word) => (tells_state(field) && is_broken(word)).then_some(value),
            None => broken_within(value),
        }),
        _ => None,
    }
}

/// The values that tell a state among the fields that have no meaning of their own in Kubernetes.
fn states(item: &Item) -> Vec<(String, &Value)> {
    let mut states = Vec::new();
    for (field, value) in &item.status.others {
        let Some(value) = value.as_ref() else { continue };
        // Other structures may mirror a cloud's state, which changes in healthy clusters too.
        let counts =
            |inner: &str| if tells_state(field) { tells_state(inner) } else { inner == "health" };
        let inner = value.as_object().into_iter().flatten().filter(|(inner, _)| counts(inner));
        states.extend(inner.map(|(inner, value)| (format!("{field}.{inner}"), value)));
        if tells_state(field) {
            states.push((field.clone(), broken_within(value).unwrap_or(value)));
        }
    }
    states
}

pub fn status_words(item: &Item) -> StatusWords {
    let mut words = StatusWords::new();
    let mut add = |field: &str, word: &str| {
        let is_short =
            (1..=WORD_CHARS).contains(&word.len()) && (1..=FIELD_CHARS).contains(&field.len());
        let is_word = word.chars().all(|c| c.is_ascii_alphabetic() || " _-".contains(c));
        if is_word && is_short && words.len() < MOST_WORDS {
            // Of several reports under one name, such as those of a route's gateways, a bad one stays.
            let kept = words.entry(field.into()).or_insert_with(|| word.into());
            if is_good(field, kept) {
                *kept = word.into();
            }
        }
    };
    for condition in
        item.all_conditions().filter(|condition| !lists(&TABLE.fickle, condition.name.text()))
    {
        add(condition.name.text(), condition.status.text());
    }
    // Some operators write their phase as a sentence, which may be too long to keep.
    let phase = item.status.phase.text();
    add("phase", if phase.len() > WORD_CHARS { "a longer text" } else { phase });
    for (field, value) in states(item) {
        match value {
            Value::String(word) => add(&field, word),
            Value::Bool(holds) => add(&field, if *holds { "True" } else { "False" }),
            _ => {}
        }
    }
    let ready_pods = item.status.ready_replicas.or(*item.status.available_replicas);
    if let Some((ready, wanted)) = ready_pods.zip(*item.spec.replicas) {
        add("replicas", if ready < wanted { "NotReady" } else { "Ready" });
    }
    if super::resource::has_address(item) {
        add("loadBalancer", "Ready");
    } else if item.kind.text() == "Ingress" {
        add("loadBalancer", "Pending");
    }
    if !words.is_empty() && item.is_stale() {
        BEHIND.add_to(&mut words);
    }
    if !words.is_empty() && *item.spec.suspend == Some(true) {
        SUSPENDED.add_to(&mut words);
    }
    words
}

/// A new template takes no effect by itself under the strategy `OnDelete`, or if a partition holds back every pod.
pub fn workload_words(item: &Item) -> Option<StatusWords> {
    let status = &item.status;
    let updated = status.updated_replicas.or(*status.updated_number_scheduled).unwrap_or(0);
    let wanted = status.desired_number_scheduled.or(*status.replicas)?;
    let strategy = item.spec.update_strategy.as_ref()?;
    let is_held = strategy.name.text() == "OnDelete" || strategy.partition() >= wanted;
    let is_behind = is_held && updated < wanted && *item.metadata.generation > Some(1);
    is_behind.then(|| [(NOT_UPDATED.field.into(), NOT_UPDATED.word.into())].into())
}

/// A word that bootdiff adds to a status. What it says is meant in some clusters, so it is a failure only if
/// the baselines do not have it too.
pub struct Remark {
    pub field: &'static str,
    word: &'static str,
    message: &'static str,
}

/// Not every operator keeps its observed generation up to date.
const BEHIND: Remark =
    Remark { field: "observedGeneration", word: "Behind", message: super::STALE };
const SUSPENDED: Remark =
    Remark { field: "suspend", word: "True", message: "it is suspended, and usually is not" };
const NOT_UPDATED: Remark = Remark {
    field: "updatedReplicas",
    word: "Behind",
    message: "its pods still run the old template, held back by OnDelete or by a partition",
};
/// A Service may select labels that pods get only while they run, such as that of a database's leader.
pub const UNMATCHED: Remark = Remark {
    field: "selector",
    word: "Unmatched",
    message: "the Service's selector does not match the pod template of the workload of its name",
};

/// Many charts name a port for metrics that is there only if those are switched on.
pub const UNSERVED: Remark = Remark {
    field: "targetPort",
    word: "Unmatched",
    message: "its pods have no port with the name and protocol of the Service's target port",
};

impl Remark {
    pub fn add_to(&self, words: &mut StatusWords) {
        words.insert(self.field.into(), self.word.into());
    }
}

/// Whether the table knows a word as good.
pub fn is_good(field: &str, word: &str) -> bool {
    match word {
        "True" => {
            lists(&TABLE.readiness, field)
                || lists(&TABLE.good, field)
                || lists(&TABLE.successes, field)
        }
        "False" => lists(&TABLE.bad, field),
        _ => lists(&TABLE.phases.good, word) || lists(&TABLE.successes, word),
    }
}

/// Whether a field is a condition of which the table knows neither the name nor the last word.
pub fn is_unknown_condition(field: &str) -> bool {
    let mut known =
        [&TABLE.readiness, &TABLE.good, &TABLE.bad, &TABLE.successes].into_iter().flatten();
    field.starts_with(char::is_uppercase) && !known.any(|name| field.ends_with(name))
}

/// Whether a word that no baseline has is bad, as `ResolutionFailed: True` is.
fn is_bad(field: &str, word: &str) -> bool {
    match word {
        "True" => !field.starts_with("No") && TABLE.bad.iter().any(|bad| field.ends_with(bad)),
        _ => lists(&TABLE.phases.broken, word),
    }
}

/// What is wrong if a field in which the baselines all have the word `usual` has the word `now`.
pub fn departure(field: &str, usual: Option<&str>, now: Option<&str>) -> Option<String> {
    let remark = [BEHIND, NOT_UPDATED, SUSPENDED, UNMATCHED, UNSERVED]
        .into_iter()
        .find(|remark| remark.field == field);
    match (usual, now) {
        _ if usual == now => None,
        (_, Some(word)) if is_good(field, word) => None,
        (None, Some(word)) if is_bad(field, word) => Some(format!("its {field} is {word}")),
        (None, Some(_)) => remark.map(|remark| remark.message.into()),
        (Some(usual), Some(word)) => Some(format!("its {field} is {word}, and usually {usual}")),
        // Operators remove a condition that does not hold, and nobody misses a bad word.
        (Some("False" | "Unknown") | None, None) => None,
        (Some(usual), None)
            if remark.is_some()
                || lists(&TABLE.bad, field)
                || lists(&TABLE.phases.pending, usual) =>
        {
            None
        }
        (Some(usual), None) => Some(format!("its status has no {field}, which is usually {usual}")),
    }
}
