//! The small values that several parts of a saved timeline hold.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{Interval, Micros};

/// One of the words of a list that later releases may add to.
#[derive(Clone, Serialize, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
#[serde(untagged)]
#[schemars(with = "T", inline, bound = "T: JsonSchema")]
pub enum Word<T> {
    Known(T),
    Later(String),
}

impl<T: Copy> Word<T> {
    pub fn known(&self) -> Option<T> {
        match self {
            Self::Known(word) => Some(*word),
            Self::Later(_) => None,
        }
    }

    pub fn later(&self) -> Option<&str> {
        match self {
            Self::Known(_) => None,
            Self::Later(word) => Some(word),
        }
    }
}

pub fn words<T, C: FromIterator<Word<T>>>(known: impl IntoIterator<Item = T>) -> C {
    known.into_iter().map(Word::Known).collect()
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    start: Micros,
    end: Micros,
}

pub fn spans(intervals: &[Interval]) -> Vec<Span> {
    intervals.iter().map(|interval| Span { start: interval.from, end: interval.to }).collect()
}

pub fn intervals(spans: &[Span]) -> Vec<Interval> {
    spans.iter().map(|span| Interval::new(span.start, span.end)).collect()
}
