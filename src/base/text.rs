//! Text from outside, made harmless once, where it enters.

use std::borrow::{Borrow, Cow};
use std::fmt::{self, Write};
use std::ops::Deref;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::secret;

/// One line without credentials, which neither a terminal nor a CI runner acts on.
///
/// Every name and message from a log, a path or a document is held as this type, so a renderer
/// has only its own syntax left to escape. Converting twice changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Text(Arc<str>);

/// Commands that GitHub, Azure and TeamCity runners obey anywhere in a line.
const COMMANDS: [&str; 3] = ["##[", "##vso[", "##teamcity["];

/// Real text is at rest after one or two rounds of masking and escaping.
const MOST_ROUNDS: usize = 16;

impl Text {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::from(&*String::from_utf8_lossy(bytes))
    }
}

impl From<&str> for Text {
    /// A mask or an escape can give its neighbours the shape of a credential, so both are repeated until the
    /// text is at rest. Otherwise it would change each time that it is saved.
    fn from(raw: &str) -> Self {
        let mut text = Cow::from(raw);
        for _ in 0..MOST_ROUNDS {
            let masked = secret::masked(&text);
            let safe = escaped(&masked);
            if safe == text {
                break;
            }
            text = safe.into_owned().into();
        }
        Self(text.into())
    }
}

fn escaped(raw: &str) -> Cow<'_, str> {
    let plain = raw.bytes().all(|b| matches!(b, b' '..=b'~') && b != b'#');
    if plain && !raw.contains("::") {
        return raw.into();
    }
    let mut safe = String::with_capacity(raw.len());
    for (at, c) in raw.char_indices() {
        let rest = &raw[at..];
        if is_active(c) {
            let _ = write!(safe, "\\u{{{:x}}}", u32::from(c));
            continue;
        }
        // Runners obey `::` at the start of a line, where wrapping can put any word.
        let starts_word = safe.chars().next_back().is_none_or(char::is_whitespace);
        safe.push(c);
        if COMMANDS.iter().any(|command| rest.starts_with(command))
            || (starts_word && rest.starts_with("::"))
        {
            safe.push('\\');
        }
    }
    safe.into()
}

/// Controls, line separators, the marks that reorder text, and what XML forbids.
fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

impl From<String> for Text {
    fn from(raw: String) -> Self {
        Self::from(raw.as_str())
    }
}

impl From<&std::path::Path> for Text {
    fn from(path: &std::path::Path) -> Self {
        Self::from(&*path.to_string_lossy())
    }
}

impl Deref for Text {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        crate::base::yaml::string(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}

/// The text with its credentials masked, and without anything that a terminal or a CI runner would act on.
pub fn inert(text: &str) -> String {
    text.lines().map(Text::from).collect::<Vec<_>>().join("\n")
}

/// `1 run`, `2 runs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few names, and how many are left out: `a, b and 3 more`.
pub fn some_of<T: Borrow<str>>(names: &[T], most: usize) -> String {
    let shown = names[..names.len().min(most)].join(", ");
    match names.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The same as [`clipped`] for text from outside. Half a credential would no longer be known by its shape.
pub fn shortened(text: &str, most: usize) -> String {
    clipped(&secret::masked(text), most)
}

/// A long error without its middle. Its cause often stands at the very end.
pub fn abridged(text: &str, most: usize) -> String {
    /// A word that the cut goes through is left out, unless more than this is left of it.
    const STUMP_BYTES: usize = 12;
    let text = secret::masked(text);
    if text.chars().count() <= most {
        return text.into_owned();
    }
    let end = text.char_indices().nth_back(most / 3).map_or(0, |(at, _)| at);
    let (mut head, mut tail) = (clipped(&text, most * 2 / 3), &text[end..]);
    if let Some(space) = head.rfind(' ').filter(|at| head.len() - at <= STUMP_BYTES) {
        head.replace_range(space.., " …");
    }
    if let Some(space) = tail.find(' ').filter(|at| *at <= STUMP_BYTES) {
        tail = &tail[space..];
    }
    head + tail
}

/// The first `most` characters, with a mark where the rest was cut.
pub fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}
