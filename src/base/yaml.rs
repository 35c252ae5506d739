//! The only calls to the YAML crate, whose interface changes often. serde-saphyr was chosen because it quotes
//! strings such as `no`, which readers of YAML 1.1 would otherwise misread.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeOwned};
use serde::ser::SerializeSeq;
use serde::{Deserializer, Serialize, Serializer};

use crate::base::limits;

/// The most that one line of a list holds, measured as JSON.
const LINE_BYTES: usize = 200;

thread_local! {
    /// Whether an item is being written on one line. If a list inside it asked for that again, the YAML crate would
    /// keep the request, and put the next list of the document on one line too.
    static IS_ON_ONE_LINE: Cell<bool> = const { Cell::new(false) };
}

/// A document that cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub fn from_str<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    serde_saphyr::from_str_with_options(text, options()).map_err(explained)
}

/// Reads a document through `seed`, which can hand on its parts without keeping them all.
pub fn from_str_with<'de>(
    text: &'de str,
    seed: impl de::DeserializeSeed<'de, Value = ()>,
) -> Result<(), Error> {
    serde_saphyr::with_deserializer_from_str_with_options(text, options(), |from| {
        seed.deserialize(from)
    })
    .map_err(explained)
}

fn options() -> serde_saphyr::Options {
    let mut options = serde_saphyr::Options::default();
    let mut budget = serde_saphyr::Budget::default();
    // The callers bound the size, and the defaults would refuse a large timeline.
    budget.max_nodes = limits::TIMELINE_BYTES;
    budget.max_events = limits::TIMELINE_BYTES;
    budget.max_total_scalar_bytes = limits::TIMELINE_BYTES;

    // Many aliases of one anchor are ordinary. What they expand to is bounded below.
    budget.enforce_alias_anchor_ratio = false;
    options.budget = Some(budget);
    options.alias_limits.max_total_replayed_events = limits::ALIASED_VALUES;
    options.strict_booleans = true;
    options.with_snippet = false;
    options
}

fn explained(error: serde_saphyr::Error) -> Error {
    let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
    let message = message
        .replace("expected sequence start", "expected a list, such as `[a, b]`,")
        .replace("expected mapping start", "expected keys with values")
        .replace("total_replayed_events=", "its aliases repeat more values than the limit: ");
    match nearest_name(&error) {
        Some(name) => Error(format!("{message}; did you mean `{name}`?")),
        None => Error(message),
    }
}

pub fn to_string<T: Serialize>(value: &T) -> Result<String, Error> {
    let mut options = serde_saphyr::SerializerOptions::default();
    options.prefer_block_scalars = false;
    options.compact_list_indent = false;
    serde_saphyr::to_string_with_options(value, options).map_err(|error| Error(error.to_string()))
}

/// Writes each item on one line, so that a changed timeline makes a readable change in git. An item that is
/// too long for that gets a line for each of its fields.
pub fn one_per_line<T: Serialize, S: Serializer>(items: &[T], to: S) -> Result<S::Ok, S::Error> {
    let mut list = to.serialize_seq(Some(items.len()))?;
    for item in items {
        if !IS_ON_ONE_LINE.get() && fits_one_line(item) {
            IS_ON_ONE_LINE.set(true);
            let written = list.serialize_element(&serde_saphyr::FlowMap(item));
            IS_ON_ONE_LINE.set(false);
            written?;
        } else {
            list.serialize_element(item)?;
        }
    }
    list.end()
}

/// A list that is too long for one line gets a line for each item.
pub fn on_one_line<T: Serialize, S: Serializer>(items: &[T], to: S) -> Result<S::Ok, S::Error> {
    if IS_ON_ONE_LINE.get() || !fits_one_line(&items) {
        items.serialize(to)
    } else {
        serde_saphyr::FlowSeq(items).serialize(to)
    }
}

fn fits_one_line(value: &impl Serialize) -> bool {
    serde_json::to_writer(&mut [0; LINE_BYTES][..], value).is_ok()
}

/// Writes a string. Inside `{}`, YAML 1.1 readers also need quotes around `?` and a leading `:`.
pub fn string<S: Serializer>(text: &str, to: S) -> Result<S::Ok, S::Error> {
    if text.contains('?') || text.starts_with(':') {
        serde_saphyr::DoubleQuoted(text).serialize(to)
    } else {
        to.serialize_str(text)
    }
}

/// Reads a scalar through `parse`. Failing inside the visitor keeps the value's line in the error.
pub fn parsed<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    expecting: &'static str,
    parse: fn(&str) -> Result<T, String>,
) -> Result<T, D::Error> {
    struct Visitor<T>(&'static str, fn(&str) -> Result<T, String>);

    impl<T> de::Visitor<'_> for Visitor<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(self.0)
        }

        fn visit_str<E: de::Error>(self, written: &str) -> Result<T, E> {
            self.1(written).map_err(E::custom)
        }
    }

    deserializer.deserialize_string(Visitor(expecting, parse))
}

fn nearest_name(error: &serde_saphyr::Error) -> Option<&'static str> {
    use serde_saphyr::Error::{SerdeUnknownField, SerdeUnknownVariant};
    let (SerdeUnknownField { field: written, expected, .. }
    | SerdeUnknownVariant { variant: written, expected, .. }) = error
    else {
        return None;
    };
    expected.iter().copied().min_by_key(|name| strsim::damerau_levenshtein(name, written))
}
