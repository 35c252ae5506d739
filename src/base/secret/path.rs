//! The query of an address, and the path of a probe or a hook, keep only their plain words. They often hold a token,
//! which may have any name and any shape.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The second group is a path, in an address or as the kubelet names a hook.
static REQUEST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(://[^/\s]*|\bhook \()(/[^\s")]*)"#).expect("it is valid"));

/// Other messages keep their addresses, since those of a job or an image are full of ids that a reader needs.
pub fn without_tokens_in_requests(text: &str) -> Cow<'_, str> {
    if ![" probe failed", " probe errored", " probe warning", " hook ("]
        .iter()
        .any(|sign| text.contains(sign))
    {
        return text.into();
    }
    REQUEST.replace_all(text, |found: &Captures<'_>| found[1].to_owned() + &plain_path(&found[2]))
}

pub fn without_tokens_in_queries(text: &str) -> Cow<'_, str> {
    static QUERY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(://[^\s"?]*\?)([^\s"']+)"#).expect("it is valid"));
    QUERY.replace_all(text, |found: &Captures<'_>| {
        // The names stay, since a value that is a plain word is known by its name alone.
        let mask = |pair: &str| match pair.split_once('=') {
            Some((name, value)) => format!("{name}={}", plain_path(value)),
            None => plain_path(pair),
        };
        found[1].to_owned() + &found[2].split_inclusive('&').map(mask).collect::<String>()
    })
}

/// The path with `***` for each word that a person would not have written, as in `/v2/healthCheck/***`.
pub fn plain_path(path: &str) -> String {
    let is_break = |c: char| !c.is_ascii_alphanumeric();
    let mask = |piece: &str| {
        let word = piece.trim_end_matches(is_break);
        let capitals = word.matches(char::is_uppercase).count();
        let is_spelled = word.len() <= 16 && capitals <= 2 && !word.contains(char::is_numeric);
        if is_spelled || word.len() <= 3 { piece.into() } else { piece.replacen(word, "***", 1) }
    };
    path.split_inclusive(is_break).map(mask).collect()
}
