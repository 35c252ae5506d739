//! Time as whole microseconds, so that sums are exact.

use std::borrow::Cow;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::base::Both;

/// A length of time, or an instant counted from some origin. Documents hold it as seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Micros(pub i64);

impl Micros {
    pub const ZERO: Self = Self(0);
    pub const SECOND: Self = Self::seconds(1);
    pub const MINUTE: Self = Self::seconds(60);
    /// Every zone is a whole number of these from UTC.
    pub const QUARTER_HOUR: Self = Self::seconds(900);
    pub const HOUR: Self = Self::seconds(3600);
    pub const DAY: Self = Self::seconds(86_400);
    /// About 63 years. Past that, seconds in a document would lose their microseconds.
    pub const LONGEST: Self = Self::seconds(2_000_000_000);

    pub const fn seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(1_000_000))
    }

    pub const fn millis(millis: i64) -> Self {
        Self(millis.saturating_mul(1000))
    }

    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * 1e6).round() as i64)
    }

    /// A length as Go writes it, such as `759ms` or `1m3.5s`, or a bare number of seconds.
    pub fn parse(written: &str) -> Option<Self> {
        let seconds = written.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0);
        let length = seconds
            .map(Self::from_seconds)
            .or_else(|| humantime::parse_duration(written).ok().map(Self::from));
        length.filter(|length| *length <= Self::LONGEST)
    }

    pub fn as_seconds(self) -> f64 {
        self.0 as f64 / 1e6
    }

    pub fn abs(self) -> Self {
        Self(self.0.saturating_abs())
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor).round() as i64)
    }

    /// The nearest whole number of `unit`.
    pub fn rounded_to(self, unit: Self) -> Self {
        Self(self.0.saturating_add(unit.0 / 2).div_euclid(unit.0) * unit.0)
    }

    /// This length as a share of `whole`; zero if `whole` is empty.
    pub fn share_of(self, whole: Self) -> f64 {
        if whole > Self::ZERO { self.0 as f64 / whole.0 as f64 } else { 0.0 }
    }

    pub fn to_duration(self) -> Duration {
        Duration::from_micros(self.0.max(0).unsigned_abs())
    }

    /// The length as a change: `+2.1s`, `-1m04s`.
    pub fn signed(self) -> String {
        if self >= Self::millis(50) { format!("+{self}") } else { self.to_string() }
    }

    pub fn median(values: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut values: Vec<_> = values.into_iter().collect();
        values.sort_unstable();
        let upper = values.get(values.len() / 2)?;
        let lower = values[(values.len() - 1) / 2];
        Some(Self(lower.0.midpoint(upper.0)))
    }
}

impl From<Duration> for Micros {
    fn from(duration: Duration) -> Self {
        Self(i64::try_from(duration.as_micros()).unwrap_or(i64::MAX))
    }
}

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let micros = self.0.unsigned_abs();
        let tenths = (micros + 50_000) / 100_000;
        let seconds = (micros + 500_000) / 1_000_000;
        let minutes = (seconds + 30) / 60;
        let sign = if self.0 < 0 && tenths > 0 { "-" } else { "" };
        f.pad(&if tenths < 600 {
            format!("{sign}{}.{}s", tenths / 10, tenths % 10)
        } else if seconds < 3600 {
            format!("{sign}{}m{:02}s", seconds / 60, seconds % 60)
        } else if minutes < 48 * 60 {
            format!("{sign}{}h{:02}m", minutes / 60, minutes % 60)
        } else {
            format!("{sign}{}d{:02}h", minutes / 1440, minutes / 60 % 24)
        })
    }
}

// Saturating, because the operands come from files.
impl Add for Micros {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Micros {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Neg for Micros {
    type Output = Self;
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl AddAssign for Micros {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Micros {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::ZERO, Add::add)
    }
}

impl Serialize for Micros {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.as_seconds())
    }
}

impl<'de> Deserialize<'de> for Micros {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let seconds = f64::deserialize(deserializer)?;
        if (0.0..=Self::LONGEST.as_seconds()).contains(&seconds) {
            Ok(Self::from_seconds(seconds))
        } else {
            Err(de::Error::custom(format!("{seconds} is not a possible number of seconds")))
        }
    }
}

impl JsonSchema for Micros {
    fn schema_name() -> Cow<'static, str> {
        "Seconds".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number", "description": "Seconds, to the microsecond."})
    }
}

/// One time in both runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Measure {
    pub baseline: Micros,
    pub candidate: Micros,
    pub delta: Micros,
}

impl From<Both<Micros>> for Measure {
    fn from(times: Both<Micros>) -> Self {
        Self::new(times.baseline, times.candidate)
    }
}

impl Measure {
    pub fn new(baseline: Micros, candidate: Micros) -> Self {
        Self { baseline, candidate, delta: candidate - baseline }
    }

    pub fn sum(measures: impl IntoIterator<Item = Self>) -> Self {
        let add = |sum: Self, next: Self| {
            Self::new(sum.baseline + next.baseline, sum.candidate + next.candidate)
        };
        measures.into_iter().fold(Self::default(), add)
    }

    /// The same baseline, with a candidate that is `delta` longer.
    pub fn with_delta(self, delta: Micros) -> Self {
        Self::new(self.baseline, self.baseline + delta)
    }

    /// The same candidate against a baseline that is longer by `offset`.
    pub fn rebased(self, offset: Micros) -> Self {
        Self::new((self.baseline + offset).max(Micros::ZERO), self.candidate)
    }
}

/// One time in many runs.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Spread {
    pub runs: usize,
    pub median: Micros,
    /// The standard deviation, without outliers.
    pub deviation: Micros,
    pub fastest: Micros,
    pub slowest: Micros,
}

/// From the start of 1970.
impl From<std::time::SystemTime> for Micros {
    fn from(time: std::time::SystemTime) -> Self {
        time.duration_since(std::time::UNIX_EPOCH).unwrap_or_default().into()
    }
}

#[cfg(test)]
mod tests {
    use super::Micros;

    #[test]
    fn rounding_carries_into_the_next_unit() {
        let shown = [0.04, -0.04, 59.94, 59.96, -104.2, 3599.6, 200_000.0]
            .map(|seconds| Micros::from_seconds(seconds).to_string());
        assert_eq!(shown, ["0.0s", "0.0s", "59.9s", "1m00s", "-1m44s", "1h00m", "2d07h"]);
    }
}
