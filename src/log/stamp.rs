//! The timestamps that collectors and other programs write.

use chrono::{DateTime, Datelike, NaiveDate, Timelike};

use super::digits;
use crate::time::Micros;

const MONTHS: [&[u8]; 12] = [
    b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MonthDay {
    pub month: u32,
    pub day: u32,
}

impl MonthDay {
    #[inline]
    pub fn new(month: u32, day: u32) -> Option<Self> {
        const DAYS: [u32; 12] = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        let days = *DAYS.get(month.checked_sub(1)? as usize)?;
        (1..=days).contains(&day).then_some(Self { month, day })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Date {
    Full(NaiveDate),
    Yearless(MonthDay),
    Unknown,
}

/// A time as it was written, with no more than was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub date: Date,
    /// Since midnight.
    pub time: Micros,
    /// Ahead of UTC.
    pub zone: Option<Micros>,
}

impl Stamp {
    /// A Unix time in seconds, milliseconds, microseconds or nanoseconds, told by magnitude.
    pub fn from_epoch(number: f64) -> Option<Self> {
        let to_micros = match number {
            ..1e8 => return None,
            ..1e11 => 1e6,
            ..1e14 => 1e3,
            ..1e17 => 1.0,
            _ => 1e-3,
        };
        let utc = DateTime::from_timestamp_micros((number * to_micros).round() as i64)?;
        let seconds = Micros::seconds(utc.num_seconds_from_midnight().into());
        (1971..10_000).contains(&utc.year()).then(|| Self {
            date: Date::Full(utc.date_naive()),
            time: seconds + Micros(utc.timestamp_subsec_micros().into()),
            zone: Some(Micros::ZERO),
        })
    }

    /// The stamp that `text` begins with, and the text after it.
    pub fn parse(text: &[u8]) -> Option<(Self, &[u8])> {
        let (date, rest) = match text {
            [_, _, _, _, b'-' | b'/', ..] => full_date(text)?,
            [_, _, b':', ..] => (Date::Unknown, text),
            [_, _, b'-', _, _, b' ', rest @ ..] => {
                (Date::Yearless(MonthDay::new(digits::<2>(text)?, digits::<2>(&text[3..])?)?), rest)
            }
            [b'A'..=b'Z', ..] => named_month(text)?,
            _ => return unix_seconds(text),
        };
        let (fraction, rest_after) = fraction(rest.get(8..)?);
        let time = whole_seconds(rest)? + fraction;
        let (zone, rest) = zone(rest_after).map_or((None, rest_after), |(z, rest)| (Some(z), rest));
        Some((Self { date, time, zone }, rest))
    }
}

/// `hh:mm:ss`, in which 60 is a leap second.
#[inline]
pub fn whole_seconds(text: &[u8]) -> Option<Micros> {
    let [_, _, b':', _, _, b':', _, _, ..] = text else { return None };
    let (hour, minute, second) =
        (digits::<2>(text)?, digits::<2>(&text[3..])?, digits::<2>(&text[6..])?);
    let seconds = i64::from(hour * 3600 + minute * 60 + second);
    (hour < 24 && minute < 60 && second <= 60).then_some(Micros::seconds(seconds))
}

/// `2026-06-08T`, also with slashes or a space.
fn full_date(text: &[u8]) -> Option<(Date, &[u8])> {
    let [_, _, _, _, _, _, _, b'-' | b'/', _, _, b'T' | b' ' | b'_', rest @ ..] = text else {
        return None;
    };
    let year = digits::<4>(text)?.try_into().ok()?;
    let date = NaiveDate::from_ymd_opt(year, digits::<2>(&text[5..])?, digits::<2>(&text[8..])?)?;
    Some((Date::Full(date), rest))
}

/// `Jun  8 `, as syslog has it, also after a weekday.
fn named_month(text: &[u8]) -> Option<(Date, &[u8])> {
    let month_of = |text: &[u8]| MONTHS.iter().position(|month| text.starts_with(month));
    let text = if month_of(text).is_some() { text } else { text.get(3..)?.strip_prefix(b" ")? };
    let month = month_of(text)? as u32 + 1;
    let rest = text[3..].strip_prefix(b" ")?.trim_ascii_start();
    let (day, width) =
        digits::<2>(rest).map(|day| (day, 2)).or_else(|| Some((digits::<1>(rest)?, 1)))?;
    let date = MonthDay::new(month, day)?;
    Some((Date::Yearless(date), rest[width..].strip_prefix(b" ")?))
}

/// `1780887600.123456`.
fn unix_seconds(text: &[u8]) -> Option<(Stamp, &[u8])> {
    let [b'1' | b'2', _, _, _, _, _, _, _, _, _, b'.', ..] = text else { return None };
    let seconds = f64::from(digits::<1>(text)?) * 1e9 + f64::from(digits::<9>(&text[1..])?);
    let (fraction, rest) = fraction(&text[10..]);
    let stamp = Stamp::from_epoch(seconds)?;
    Some((Stamp { time: stamp.time + fraction, ..stamp }, rest))
}

fn fraction(text: &[u8]) -> (Micros, &[u8]) {
    let [b'.' | b',', rest @ ..] = text else { return (Micros::ZERO, text) };
    let count = rest.iter().take_while(|b| b.is_ascii_digit()).count();
    let digit = |place| if place < count { i64::from(rest[place] - b'0') } else { 0 };
    (Micros((0..6).fold(0, |micros, place| micros * 10 + digit(place))), &rest[count..])
}

/// `Z`, ` UTC`, `+02:00` or ` +0200`.
fn zone(text: &[u8]) -> Option<(Micros, &[u8])> {
    if let Some(rest) = text.strip_prefix(b"Z").or_else(|| text.strip_prefix(b" UTC")) {
        return Some((Micros::ZERO, rest));
    }
    let [sign @ (b'+' | b'-'), rest @ ..] = text.strip_prefix(b" ").unwrap_or(text) else {
        return None;
    };
    let hours = digits::<2>(rest).filter(|&hours| hours <= 14)?;
    let rest = rest[2..].strip_prefix(b":").unwrap_or(&rest[2..]);
    let ahead = Micros::seconds((hours * 3600 + digits::<2>(rest)? * 60).into());
    Some((if *sign == b'-' { -ahead } else { ahead }, &rest[2..]))
}
