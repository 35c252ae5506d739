//! Takes some members out of a map while it is deserialised. Serde's `flatten` would hold the whole
//! map in memory first.

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{DeserializeSeed, MapAccess};

pub struct Sieve<A, F> {
    map: A,
    take: F,
}

/// The members that `take` leaves. It is given each key, and returns whether it has read the value.
pub fn without<'de, A: MapAccess<'de>, F>(map: A, take: F) -> MapAccessDeserializer<Sieve<A, F>>
where
    F: FnMut(&str, &mut A) -> Result<bool, A::Error>,
{
    MapAccessDeserializer::new(Sieve { map, take })
}

impl<'de, A: MapAccess<'de>, F> MapAccess<'de> for Sieve<A, F>
where
    F: FnMut(&str, &mut A) -> Result<bool, A::Error>,
{
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        while let Some(key) = self.map.next_key::<String>()? {
            if !(self.take)(&key, &mut self.map)? {
                return seed.deserialize(StrDeserializer::new(&key)).map(Some);
            }
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}
