//! Cuts a JSON object into its members without decoding them.
//!
//! A log has millions of objects and little in each is wanted. Deserialising them took five times
//! as long as this, and refuses the repeated keys and invalid UTF-8 that real logs have.

use std::borrow::Cow;

/// A value as it is written.
#[derive(Clone, Copy)]
pub struct Raw<'a>(pub &'a [u8]);

impl<'a> Raw<'a> {
    /// Without a string's quotes, and with its escapes still in it.
    pub fn bare(self) -> &'a [u8] {
        match self.0 {
            [b'"', inner @ .., b'"'] => inner,
            other => other,
        }
    }

    pub fn string(self) -> Option<Cow<'a, [u8]>> {
        let quoted = self.0.strip_prefix(b"\"")?;
        if find_special(quoted)? + 1 == quoted.len() {
            return Some(self.bare().into());
        }
        let mut out = Vec::with_capacity(quoted.len());
        match unescape(quoted, &mut out) {
            Some(_) => Some(out.into()),
            None => self.decoded::<String>().map(|text| text.into_bytes().into()),
        }
    }

    pub fn decoded<T: serde::de::DeserializeOwned>(self) -> Option<T> {
        let lossy = || serde_json::from_str(&String::from_utf8_lossy(self.0)).ok();
        serde_json::from_slice(self.0).ok().or_else(lossy)
    }
}

/// Calls `each` with every key and value. Nothing, if the text is not one whole object.
#[inline]
pub fn split<'a>(text: &'a [u8], mut each: impl FnMut(&'a [u8], Raw<'a>)) -> Option<()> {
    let mut rest = text.strip_prefix(b"{")?.trim_ascii_start();
    loop {
        let key = rest.strip_prefix(b"\"")?;
        let (key, after) = key.split_at(string_end(key, 0)?);
        let value = after[1..].trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
        let (value, after) = value.split_at(value_length(value)?);
        each(key, Raw(value));
        match after.trim_ascii() {
            [b',', more @ ..] => rest = more.trim_ascii_start(),
            end => return (end == b"}").then_some(()),
        }
    }
}

#[inline(always)]
fn value_length(text: &[u8]) -> Option<usize> {
    if text.starts_with(b"\"") {
        return string_end(text, 1).map(|end| end + 1);
    }
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        match *text.get(at)? {
            b'"' => at = string_end(text, at + 1)?,
            b'{' | b'[' => depth += 1,
            b',' | b'}' | b']' | b' ' if depth == 0 => return Some(at),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

#[inline(always)]
fn string_end(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += find_special(text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// Appends a string up to its closing quote, and returns what follows that. Nothing, if it has an
/// escape for anything but a line's end, a tab or printable ASCII.
#[inline]
pub fn unescape<'a>(mut text: &'a [u8], out: &mut Vec<u8>) -> Option<&'a [u8]> {
    loop {
        let (plain, special) = text.split_at(find_special(text)?);
        out.extend_from_slice(plain);
        let (byte, rest) = match special {
            [b'"', rest @ ..] => return Some(rest),
            [_, byte @ (b'"' | b'\\' | b'/'), rest @ ..] => (*byte, rest),
            [_, b'n', rest @ ..] => (b'\n', rest),
            [_, b't', rest @ ..] => (b'\t', rest),
            // Go writes `<`, `>` and `&` in this way.
            [_, b'u', b'0', b'0', high @ b'2'..=b'7', low, rest @ ..] => {
                ((high - b'0') * 16 + char::from(*low).to_digit(16)? as u8, rest)
            }
            _ => return None,
        };
        out.push(byte);
        text = rest;
    }
}

/// The first quote or backslash. These lie so close together that calling `memchr2` for each took
/// most of the time, so sixteen bytes are compared at once, in place.
#[inline(always)]
fn find_special(text: &[u8]) -> Option<usize> {
    let is_special = |byte: u8| (byte == b'"') | (byte == b'\\');
    let (chunks, tail) = text.as_chunks::<16>();
    for (index, chunk) in chunks.iter().enumerate() {
        let hits = u128::from_le_bytes(chunk.map(|byte| if is_special(byte) { 0xff } else { 0 }));
        if hits != 0 {
            return Some(index * 16 + hits.trailing_zeros() as usize / 8);
        }
    }
    tail.iter().position(|&byte| is_special(byte)).map(|at| text.len() - tail.len() + at)
}
