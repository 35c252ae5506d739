//! The short words of a resource's status. The baselines teach which of them are healthy, for any kind.

use serde_json::Value;

use super::table::{TABLE, lists};
use crate::document::item::Item;
use crate::document::status::tells_state;
use crate::model::StatusWords;

/// A longer text is a message. That differs from run to run, and may hold anything.
const WORD_CHARS: usize = 32;
const MOST_WORDS: usize = 24;

pub fn status_words(item: &Item) -> StatusWords {
    let mut words = StatusWords::new();
    let mut add = |field: &str, word: &str| {
        let is_short = |text: &str| (1..=WORD_CHARS).contains(&text.len());
        let is_word = word.chars().all(|c| c.is_ascii_alphabetic() || " _-".contains(c));
        if is_word && is_short(word) && is_short(field) && words.len() < MOST_WORDS {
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
    for (field, value) in &item.status.states {
        let inner = value.as_object().into_iter().flatten().filter(|(name, _)| tells_state(name));
        for (field, value) in inner
            .map(|(name, value)| (format!("{field}.{name}"), value))
            .chain([(field.clone(), value)])
        {
            match value {
                Value::String(word) => add(&field, word),
                Value::Bool(holds) => add(&field, if *holds { "True" } else { "False" }),
                _ => {}
            }
        }
    }
    if item.status.load_balancer.as_ref().is_some_and(|balancer| balancer.ingress.each().len() > 0)
    {
        add("loadBalancer", "Ready");
    }
    if !words.is_empty() && item.status.observed_generation.is_some() && item.is_stale() {
        words.insert(GENERATION.into(), "Behind".into());
    }
    words
}

/// The field that says that a status describes an earlier specification. Not every operator keeps its
/// observed generation up to date, so this counts only if the baselines do not have it too.
const GENERATION: &str = "observedGeneration";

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

/// What is wrong if a field in which the baselines all have the word `usual` has the word `now`.
pub fn departure(field: &str, usual: Option<&str>, now: Option<&str>) -> Option<String> {
    match (usual, now) {
        _ if usual == now => None,
        (_, Some(word)) if is_good(field, word) => None,
        (None, Some(_)) => (field == GENERATION).then(|| super::STALE.into()),
        (Some(usual), Some(word)) => Some(format!("its {field} is {word}, and usually {usual}")),
        // Operators remove a condition that does not hold, and nobody misses a bad word.
        (Some("False" | "Unknown") | None, None) => None,
        (Some(usual), None)
            if field == GENERATION
                || lists(&TABLE.bad, field)
                || lists(&TABLE.phases.pending, usual) =>
        {
            None
        }
        (Some(usual), None) => Some(format!("its status has no {field}, which is usually {usual}")),
    }
}
