//! Reads an object's status. Besides its known fields, it keeps those that any operator may use for its state.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

use super::item::Status;
use super::loose::Loose;

/// A field tells a state if its name ends in one of these, in any case.
const ENDINGS: [&str; 6] = ["phase", "state", "status", "health", "ready", "healthy"];
/// These have such names, and fields of their own in [`Status`].
const KNOWN: [&str; 3] = ["phase", "operationState", "numberReady"];

pub fn tells_state(field: &str) -> bool {
    let end = |length: usize| field.get(field.len().checked_sub(length)?..);
    ENDINGS
        .iter()
        .any(|ending| end(ending.len()).is_some_and(|end| end.eq_ignore_ascii_case(ending)))
}

pub fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Status, D::Error> {
    Ok(Loose::<WithStates>::deserialize(from)?.0.map(|read| read.0).unwrap_or_default())
}

struct WithStates(Status);

impl<'de> Deserialize<'de> for WithStates {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self(Status::default()))
    }
}

impl<'de> Visitor<'de> for WithStates {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a status")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self, A::Error> {
        let mut states = Vec::new();
        let known = Status::deserialize(super::sieve::without(fields, |field, fields| {
            let is_state = tells_state(field) && !KNOWN.contains(&field);
            if is_state {
                states.push((field.to_owned(), fields.next_value()?));
            }
            Ok(is_state)
        }))?;
        Ok(Self(Status { states, ..known }))
    }
}
