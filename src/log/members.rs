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
        let mut rest = self.0.starts_with(b"\"").then(|| self.bare())?;
        let mut out = Vec::new();
        while let Some(at) = memchr::memchr(b'\\', rest) {
            let plain = match *rest.get(at + 1)? {
                b'n' => b'\n',
                b't' => b'\t',
                byte @ (b'"' | b'\\' | b'/') => byte,
                _ => return self.decoded::<String>().map(|text| text.into_bytes().into()),
            };
            out.reserve(rest.len());
            out.extend_from_slice(&rest[..at]);
            out.push(plain);
            rest = &rest[at + 2..];
        }
        if out.is_empty() {
            return Some(rest.into());
        }
        out.extend_from_slice(rest);
        Some(out.into())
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
        let (key, after) = key.split_at(key.iter().position(|&b| b == b'"')?);
        let value = after[1..].trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
        let (value, after) = value.split_at(value_length(value)?);
        each(key, Raw(value));
        match after.trim_ascii() {
            [b',', more @ ..] => rest = more.trim_ascii_start(),
            end => return (end == b"}").then_some(()),
        }
    }
}

#[inline]
fn value_length(text: &[u8]) -> Option<usize> {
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

#[inline]
fn string_end(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}
