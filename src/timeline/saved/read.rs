//! Recognises a saved timeline and reads it.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::SCHEMA;
pub use super::error::Error;
use super::timeline::Document;
use crate::base::{Text, limits, yaml};
use crate::model::Facts;

/// Whether a text begins as one of bootdiff's documents does, also with its keys sorted.
/// A log that merely quotes one does not.
pub fn may_begin(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    let mut lines = head.lines().map(str::trim).filter(|line| !line.starts_with(['#', '%']));
    let first = lines.find_map(|line| {
        Some(line.trim_matches(['{', '-', ' ', '"', '\''])).filter(|l| !l.is_empty())
    });
    let key = first
        .and_then(|line| line.split_once(':'))
        .map(|(key, _)| key.trim_matches(['"', '\'', ' ']));
    let keys = [
        "schema", "components", "label", "kinds", "milestones", "end", "warnings", "baselines",
        "clock",
    ];
    let is_titled = || head.lines().take(4).any(|line| line.starts_with("schema: bootdiff/"));
    key.is_some_and(|key| keys.contains(&key)) || is_titled()
}

/// Reads a document. Nothing, if it turns out not to be one of bootdiff's.
pub fn parse(bytes: &[u8]) -> Result<Option<Facts>, Error> {
    #[derive(Deserialize)]
    struct SchemaOnly {
        schema: Text,
    }

    let kinds = ["timeline", "diff", "matrix"].map(|kind| format!("bootdiff/{kind}/"));
    if !kinds.iter().any(|kind| memchr::memmem::find(bytes, kind.as_bytes()).is_some()) {
        return Ok(None);
    } else if bytes.len() > limits::TIMELINE_BYTES {
        return Err(Error::TooLarge);
    }
    let text = String::from_utf8_lossy(bytes);
    let document = decode::<Document>(&text);
    // Another schema explains a failure better than the field that it stumbled over.
    let schema = match &document {
        Ok(document) => Some(document.schema.clone()),
        Err(_) => decode::<SchemaOnly>(&text).ok().map(|head| head.schema),
    };
    match schema.filter(|schema| &**schema != SCHEMA) {
        Some(other) if other.starts_with(&kinds[0]) => Err(Error::Newer(other)),
        Some(other) => Err(Error::Report(other)),
        None => document?.into_facts().map(Some),
    }
}

fn decode<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    if text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
        serde_json::from_str(text).map_err(|error| Error::Damaged(error.to_string()))
    } else {
        yaml::from_str(text).map_err(|error| Error::Damaged(error.to_string()))
    }
}
