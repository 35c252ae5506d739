//! Saved and published documents. These types are the contract, and so are the few small values
//! of `model` that derive `Serialize`. `schemas/` shows any change to either.

mod error;

mod folder;
mod migrate;
mod milestone;
pub mod read;
pub mod timeline;
mod values;

use serde::Serialize;

use crate::base::yaml;

const SCHEMA: &str = "bootdiff/timeline/v1";

pub type EncodeError = Box<dyn std::error::Error + Send + Sync>;

pub fn to_yaml(document: &impl Serialize) -> Result<String, EncodeError> {
    Ok(yaml::to_string(document)?)
}

pub fn to_json(document: &impl Serialize) -> Result<String, EncodeError> {
    Ok(serde_json::to_string_pretty(document)? + "\n")
}

pub fn is_false(value: &bool) -> bool {
    !value
}

/// The name that `bootdiff save` gives a run. Names sort as their numbers do.
pub fn saved_name(number: u64) -> String {
    format!("run-{number:06}.bootdiff.yaml")
}

pub fn saved_number(path: &str) -> Option<u64> {
    let name = path.rsplit('/').next()?;
    name.strip_prefix("run-")?.strip_suffix(".bootdiff.yaml")?.parse::<u32>().ok().map(u64::from)
}
