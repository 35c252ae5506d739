//! The user's own patterns, over any log with timestamps.

use std::borrow::Cow;

use regex::bytes::{Captures, Regex};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};

use super::{Part, Result, Source};
use crate::log::{Moment, Record};
use crate::sighting::{Kind, Sighting};
use crate::text::{Text, shortened};
use crate::yaml;

const NAME_CHARS: usize = 200;

/// A kind of line that marks a milestone.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Pattern")]
struct Written {
    /// A regular expression, tried on the message and then on the whole line.
    #[serde(rename = "match", deserialize_with = "regex")]
    #[schemars(with = "String")]
    regex: Regex,
    /// The milestone's name, in which `$1` and `${name}` are captures. Default: the whole match.
    name: Option<String>,
    /// Its component, with the same captures. Default: its name.
    component: Option<String>,
}

fn regex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Regex, D::Error> {
    yaml::parsed(deserializer, "a regular expression", |written| {
        Regex::new(written).map_err(|error| {
            let error = error.to_string();
            let cause = error.rsplit("error: ").next().unwrap_or(&error);
            format!("bad regular expression `{written}`: {cause}")
        })
    })
}

/// A pattern whose templates use only captures that exist: others would silently be empty.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Pattern(Written);

impl TryFrom<Written> for Pattern {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let reference = regex::Regex::new(r"\$(?:\$|\{([^}]*)\}|(\w+))").expect("it is valid");
        for template in written.name.iter().chain(&written.component) {
            for found in reference.captures_iter(template) {
                let Some(name) = found.get(1).or(found.get(2)).map(|m| m.as_str()) else {
                    continue;
                };
                let by_number = name.parse().is_ok_and(|n: usize| n < written.regex.captures_len());
                if !by_number && !written.regex.capture_names().any(|own| own == Some(name)) {
                    return Err(format!(
                        "`{template}` uses the capture `{name}`, which `{}` does not have; \
                         name one with (?<{name}>...), or set it off as ${{name}}",
                        written.regex
                    ));
                }
            }
        }
        Ok(Self(written))
    }
}

impl JsonSchema for Pattern {
    fn schema_name() -> Cow<'static, str> {
        Written::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Written::json_schema(generator)
    }
}

fn expand(template: Option<&String>, captures: &Captures<'_>) -> Option<Text> {
    let mut out = Vec::new();
    captures.expand(template?.as_bytes(), &mut out);
    let text = shortened(String::from_utf8_lossy(&out).trim(), NAME_CHARS);
    (!text.is_empty()).then(|| text.into())
}

pub struct Patterns<'a> {
    patterns: &'a [Pattern],
    /// One for each run of a built-in source, so that a second run has first occurrences too.
    parts: Vec<Part>,
    runs: usize,
    /// A line without a stamp happened when the line before it did.
    now: Option<Moment>,
    matched_untimed: bool,
}

impl<'a> Patterns<'a> {
    pub fn new(patterns: &'a [Pattern]) -> Self {
        Self { patterns, parts: Vec::new(), runs: 0, now: None, matched_untimed: false }
    }

    #[inline]
    pub fn read(&mut self, record: &Record<'_>, runs: impl Fn() -> usize) -> Result<()> {
        if self.patterns.is_empty() { Ok(()) } else { self.try_all(record, &runs) }
    }

    fn try_all(&mut self, record: &Record<'_>, runs: &dyn Fn() -> usize) -> Result<()> {
        self.now = record.time.or(self.now);
        let found = self.patterns.iter().find_map(|Pattern(pattern)| {
            let captures =
                [record.text, record.whole].iter().find_map(|text| pattern.regex.captures(text))?;
            let whole_match = String::from("$0");
            let name = expand(pattern.name.as_ref().or(Some(&whole_match)), &captures)?;
            Some((expand(pattern.component.as_ref(), &captures).unwrap_or(name.clone()), name))
        });
        let Some(now) = self.now else {
            self.matched_untimed |= found.is_some();
            return Ok(());
        };
        let is_new_run = found.is_some() && std::mem::replace(&mut self.runs, runs()) != self.runs;
        // Stamps with and without a year cannot be compared until the files are lined up.
        let known = self.parts.iter().rposition(|part| part.has_year == now.has_year);
        let index = known.filter(|_| !is_new_run).unwrap_or_else(|| {
            self.parts.push(Part::new(Source::Patterns, now));
            self.parts.len() - 1
        });
        let part = &mut self.parts[index];
        part.tick(now, record);
        if let Some((component, name)) = found {
            let sighting = Sighting::new(now.at, Kind::Custom, name, record.place());
            part.sight(Sighting { owner: Some(component), ..sighting })?;
        }
        Ok(())
    }

    pub fn advice(&self) -> Option<&'static str> {
        self.matched_untimed.then_some(
            "the configured patterns match, but the lines have no timestamps of a known form, such as ISO 8601; \
             add them when the log is written, for example with `ts '%FT%.T%z'`",
        )
    }

    pub fn finish(mut self) -> Vec<Part> {
        self.parts.retain(|part| !part.sightings.is_empty());
        self.parts
    }
}
