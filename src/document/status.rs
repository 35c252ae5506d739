//! Reads an object's status. Besides its known fields, it keeps those that any operator may use for its state.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_json::Value;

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
        let known =
            Status::deserialize(MapAccessDeserializer::new(Sieve { fields, states: &mut states }))?;
        Ok(Self(Status { states, ..known }))
    }
}

/// Takes the fields that tell a state out of a map, and passes on the others. Serde's `flatten` would
/// hold the whole status in memory first.
struct Sieve<'a, A> {
    fields: A,
    states: &'a mut Vec<(String, Value)>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Sieve<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        while let Some(field) = self.fields.next_key::<String>()? {
            if !tells_state(&field) || KNOWN.contains(&&*field) {
                return seed.deserialize(StrDeserializer::new(&field)).map(Some);
            }
            self.states.push((field, self.fields.next_value()?));
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.fields.next_value_seed(seed)
    }
}
