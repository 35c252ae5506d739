//! A field that may have any shape. Custom resources use the usual names for unusual things.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::value::{self, MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{
    Deserialize, Deserializer, IgnoredAny, IntoDeserializer, MapAccess, SeqAccess, Visitor,
};

/// Nothing, if the field is absent or is not a `T`.
#[derive(Clone, Debug)]
pub struct Loose<T>(pub Option<T>);

impl<T> Default for Loose<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Deref for Loose<T> {
    type Target = Option<T>;

    fn deref(&self) -> &Option<T> {
        &self.0
    }
}

impl Loose<String> {
    /// Empty, if there is none.
    pub fn text(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }
}

impl<T> Loose<Vec<T>> {
    pub fn each(&self) -> std::slice::Iter<'_, T> {
        self.0.as_deref().unwrap_or_default().iter()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Loose<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyShape(PhantomData)).map(Self)
    }
}

/// The same for a part of an item, which is then empty.
pub fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    Loose::deserialize(from).map(|loose| loose.0.unwrap_or_default())
}

struct AnyShape<T>(PhantomData<T>);

fn scalar<'de, T: Deserialize<'de>, E>(
    value: impl IntoDeserializer<'de, value::Error>,
) -> Result<Option<T>, E> {
    Ok(T::deserialize(value.into_deserializer()).ok())
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for AnyShape<T> {
    type Value = Option<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Option<T>, E> {
        scalar(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Option<T>, E> {
        scalar(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Option<T>, E> {
        scalar(value)
    }

    // A converter may write a count as `3.0` or as `"3"`.
    fn visit_f64<E>(self, value: f64) -> Result<Option<T>, E> {
        if value.fract() == 0.0 { scalar(value as i64) } else { scalar(value) }
    }

    fn visit_str<E: serde::de::Error>(self, value: &str) -> Result<Option<T>, E> {
        match scalar(value)? {
            None => value.parse::<i64>().map_or(Ok(None), scalar),
            parsed => Ok(parsed),
        }
    }

    // A wrong shape fails before anything is read. Bad syntax fails again on the rest.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Option<T>, A::Error> {
        let value = T::deserialize(MapAccessDeserializer::new(&mut map)).ok();
        while value.is_none() && map.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {}
        Ok(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Option<T>, A::Error> {
        let value = T::deserialize(SeqAccessDeserializer::new(&mut list)).ok();
        while list.next_element::<IgnoredAny>()?.is_some() {}
        Ok(value)
    }
}
