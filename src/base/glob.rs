//! Shell-style patterns over names.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

/// A pattern with `*`, `?`, `[a-z]` and `{a,b}`.
///
/// Matched without compiling: the catalogue has hundreds, and compiling them would take longer
/// than a whole comparison.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String", description = "A name, in which *, ?, [a-z] and {a,b} are patterns.")]
pub struct Glob {
    written: String,
    pattern: Vec<u8>,
    /// How many bytes at the start, and at the end, stand for themselves.
    literal: (usize, usize),
}

/// A name prepared for matching against many patterns.
pub struct Subject(Vec<u8>);

impl Subject {
    pub fn new(name: &str) -> Self {
        // Names are not paths: `*` should cross the slash after a namespace.
        Self(name.bytes().map(|b| if b == b'/' { 0 } else { b }).collect())
    }
}

impl Glob {
    pub fn matches(&self, Subject(name): &Subject) -> bool {
        let (head, tail) = self.literal;
        // Byte by byte, because nearly every pattern differs in the first.
        self.pattern[..head].iter().zip(name).all(|(a, b)| a == b)
            && self.pattern.iter().rev().take(tail).zip(name.iter().rev()).all(|(a, b)| a == b)
            && fast_glob::glob_match(&self.pattern, name)
    }

    pub fn matches_name(&self, name: &str) -> bool {
        // Terraform's addresses have brackets, and people paste them as they are.
        self.written == name || self.matches(&Subject::new(name))
    }

    pub fn as_str(&self) -> &str {
        &self.written
    }

    pub fn has_namespace(&self) -> bool {
        self.pattern.contains(&0)
    }
}

impl<'de> Deserialize<'de> for Glob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::base::yaml::parsed(deserializer, "a name or a glob", |written| {
            if written.is_empty() || written.starts_with('!') {
                return Err(format!("`{written}` is not a glob; write a name such as `loki*`"));
            }
            fast_glob::validate(written).map_err(|why| format!("bad glob `{written}`: {why}"))?;
            let Subject(pattern) = Subject::new(written);
            let is_literal = |b: &&u8| !b"*?[]{}\\".contains(b);
            let head = pattern.iter().take_while(is_literal).count();
            let tail = pattern.iter().rev().take_while(is_literal).count();
            let escaped = written.contains('\\');
            let literal = (head, if escaped { 0 } else { tail });
            Ok(Self { written: written.to_owned(), pattern, literal })
        })
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}
