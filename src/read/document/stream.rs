//! Hands on the items of a document one by one, however they are wrapped in lists.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::damaged;
use super::item::Item;

/// The keys under which kubectl and the clouds put a list.
const LISTS: [&str; 5] = ["items", "events", "logEvents", "records", "results"];

/// Reads the JSON document that begins with `line`. Returns how many more lines it took.
pub fn json(
    line: &[u8],
    rest: &mut BufReader<&mut dyn Read>,
    take: &mut dyn FnMut(Item) -> io::Result<()>,
) -> io::Result<u64> {
    let mut failure = None;
    let mut take = |item| take(item).map_err(|error| failure = Some(error)).is_ok();
    let mut lines = Lines { text: rest, count: 0, is_in_line: !line.ends_with(b"\n") };
    let mut text = BufReader::new(line.chain(&mut lines));
    let read = loop {
        let mut documents = serde_json::Deserializer::from_reader(&mut text);
        let read = Items::<false> { take: &mut take }.deserialize(&mut documents);
        // `cat` joins files without a final newline into one line.
        if read.is_err() || text.buffer().trim_ascii().is_empty() {
            break read;
        }
    };
    match (failure, read) {
        (Some(error), _) => Err(error),
        (None, Err(error)) if error.is_io() => Err(error.into()),
        (None, Err(error)) => Err(damaged("JSON", error)),
        (None, Ok(())) => Ok(lines.count),
    }
}

/// Reads no further than to the end of a line, so that what follows a document is left unread.
struct Lines<'a, R> {
    text: &'a mut R,
    count: u64,
    is_in_line: bool,
}

impl<R: BufRead> Read for Lines<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Half of an indented dump is indentation, which the parser would pass over one byte at a time.
        if !self.is_in_line {
            let ready = self.text.fill_buf()?;
            let indent = ready.iter().position(|byte| *byte != b' ').unwrap_or(0);
            self.text.consume(indent);
        }
        let ready = self.text.fill_buf()?;
        let ready = &ready[..ready.len().min(buffer.len())];
        let length = memchr::memchr(b'\n', ready).map_or(ready.len(), |end| end + 1);
        buffer[..length].copy_from_slice(&ready[..length]);
        self.count += u64::from(!self.is_in_line);
        self.is_in_line = !ready[..length].ends_with(b"\n");
        self.text.consume(length);
        Ok(length)
    }
}

/// Reads one YAML document.
pub fn yaml(text: &str, take: &mut dyn FnMut(Item) -> io::Result<()>) -> io::Result<()> {
    let (mut failure, mut is_list_without_kind) = (None, false);
    let mut take = |item: Item| {
        // A list comes after its items, so the last item is the document itself.
        is_list_without_kind = item.is_list && item.kind.is_none();
        take(item).map_err(|error| failure = Some(error)).is_ok()
    };
    let read = crate::base::yaml::from_str_with(text, Items::<true> { take: &mut take });
    match (failure, read) {
        (Some(error), _) => Err(error),
        (None, Err(error)) => Err(damaged("YAML", error)),
        // YAML that is cut short is still YAML, but kubectl ends a list with its kind.
        (None, Ok(())) if is_list_without_kind && text.starts_with("apiVersion:") => {
            Err(damaged("YAML", "its list ends before `kind:`"))
        }
        (None, Ok(())) => Ok(()),
    }
}

/// An item, a list of them, or an object that holds such a list. `take` returns false to stop.
///
/// A deserialiser of `Item` is large, and takes long to compile for each format. So YAML, whose parser is the
/// slower part anyway, goes through a value and shares that of live objects.
struct Items<'a, const BY_VALUE: bool> {
    take: &'a mut dyn FnMut(Item) -> bool,
}

impl<const BY_VALUE: bool> Items<'_, BY_VALUE> {
    fn again(&mut self) -> Items<'_, BY_VALUE> {
        Items { take: self.take }
    }
}

impl<'de, const BY_VALUE: bool> DeserializeSeed<'de> for Items<'_, BY_VALUE> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, const BY_VALUE: bool> Visitor<'de> for Items<'_, BY_VALUE> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(self.again())?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, map: A) -> Result<(), A::Error> {
        let mut is_list = false;
        // The lists are streamed on the way, and left out of the item that holds them.
        let members = super::sieve::without(map, |key, map| {
            let holds_items = LISTS.contains(&key);
            if holds_items {
                map.next_value_seed(self.again())?;
                is_list = true;
            }
            Ok(holds_items)
        });
        let mut item = if BY_VALUE {
            Item::of_value(serde_json::Value::deserialize(members)?).map_err(de::Error::custom)?
        } else {
            Item::deserialize(members)?
        };
        item.is_list = is_list;
        if (self.take)(item) { Ok(()) } else { Err(de::Error::custom("stopped")) }
    }

    // Any other value holds no item. Failing on one would quote it, and it may be a secret.
    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }
}
