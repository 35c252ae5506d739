//! The timestamps that collectors and other programs write.

use std::fmt;

use chrono::{NaiveDate, NaiveTime};

use super::Micros;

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
    /// A Unix time in seconds, milliseconds, microseconds or nanoseconds, told by its length.
    pub fn from_epoch(number: &[u8]) -> Option<Self> {
        // From 2001 to 2286, the first sixteen digits are microseconds in every unit.
        let whole = number.iter().take_while(|b| b.is_ascii_digit()).count();
        let fraction = number[whole..].strip_prefix(b".").unwrap_or(&number[whole..]);
        if !matches!(whole, 10 | 13 | 16 | 19) || !fraction.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let (high, low) =
            (&number[..whole.min(17)], &fraction[..fraction.len().min(17 - whole.min(17))]);
        let scaled = |digits: &[u8], before: usize| {
            self::number(digits) * 10_i64.pow((17 - before - digits.len()) as u32)
        };
        let micros = (scaled(high, 0) + scaled(low, high.len()) + 5) / 10;
        let date = NaiveDate::from_epoch_days((micros / Micros::DAY.0) as i32)?;
        Some(Self {
            date: Date::Full(date),
            time: Micros(micros % Micros::DAY.0),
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
        let (time, rest_after) = time_of_day_in(rest)?;
        let (zone, rest) = zone(rest_after).map_or((None, rest_after), |(z, rest)| (Some(z), rest));
        Some((Self { date, time, zone }, rest))
    }
    /// Microseconds since 1970, if the date is full. Without a zone, as if it were UTC.
    pub fn instant(self) -> Option<Micros> {
        let Date::Full(date) = self.date else { return None };
        Some(midnight(date) + self.time - self.zone.unwrap_or_default())
    }

    /// Whether it names one instant wherever it is read.
    pub fn is_absolute(self) -> bool {
        self.instant().is_some() && self.zone.is_some()
    }

    /// For a heading: `2026-06-08 03:34`.
    pub fn to_the_minute(self) -> String {
        let whole =
            Self { time: Micros(self.time.0 - self.time.0 % Micros::MINUTE.0), zone: None, ..self };
        whole.to_string().strip_suffix(":00").unwrap_or_default().to_owned() + &self.zone_text()
    }

    fn zone_text(self) -> String {
        match self.zone.map(|zone| zone.0 / Micros::MINUTE.0) {
            None => String::new(),
            Some(0) => "Z".into(),
            Some(minutes) => {
                let sign = if minutes < 0 { '-' } else { '+' };
                format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
            }
        }
    }

    /// `hh:mm:ss` on the same clock, this much later.
    pub fn time_of_day_after(self, elapsed: Micros) -> String {
        time_of_day(self.time + elapsed).format("%H:%M:%S").to_string()
    }
}

/// In a form that [`Stamp::parse`] reads, which is RFC 3339 if the stamp is absolute.
impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.date {
            Date::Full(date) => write!(f, "{date}{}", if self.zone.is_some() { 'T' } else { ' ' })?,
            Date::Yearless(MonthDay { month, day }) => write!(f, "{month:02}-{day:02} ")?,
            Date::Unknown => {}
        }
        write!(f, "{}{}", time_of_day(self.time), self.zone_text())
    }
}

fn time_of_day(time: Micros) -> NaiveTime {
    NaiveTime::MIN + Micros(time.0.rem_euclid(Micros::DAY.0)).to_duration()
}

pub fn midnight(date: NaiveDate) -> Micros {
    Micros::seconds(i64::from(date.to_epoch_days()) * 86_400)
}

/// The time of day that `text` begins with, to any precision, and the text after it.
#[inline]
pub fn time_of_day_in(text: &[u8]) -> Option<(Micros, &[u8])> {
    let seconds = whole_seconds(text)?;
    let (fraction, rest) = fraction(&text[8..]);
    Some((seconds + fraction, rest))
}

/// `hh:mm:ss`, in which 60 is a leap second.
#[inline]
pub fn whole_seconds(text: &[u8]) -> Option<Micros> {
    let [h, hh, _, m, mm, _, s, ss] = shaped(text, b"00:00:00")?.map(u32::from);
    let (hour, minute, second) = (h * 10 + hh, m * 10 + mm, s * 10 + ss);
    let seconds = i64::from(hour * 3600 + minute * 60 + second);
    (hour < 24 && minute < 60 && second <= 60).then_some(Micros::seconds(seconds))
}

/// `2026-06-08T`, also with slashes or a space.
fn full_date(text: &[u8]) -> Option<(Date, &[u8])> {
    let [_, _, _, _, _, _, _, b'-' | b'/', _, _, b'T' | b' ' | b'_', rest @ ..] = text else {
        return None;
    };
    // Go writes an unset time as the year 1.
    let year = digits::<4>(text).filter(|&year| year >= 1970)?.try_into().ok()?;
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
    let (_, rest) = fraction(&text[10..]);
    Some((Stamp::from_epoch(&text[..text.len() - rest.len()])?, rest))
}

#[inline]
fn fraction(text: &[u8]) -> (Micros, &[u8]) {
    let [b'.' | b',', rest @ ..] = text else { return (Micros::ZERO, text) };
    const UNITS: [i64; 7] = [1_000_000, 100_000, 10_000, 1000, 100, 10, 1];
    let count = rest.iter().take_while(|b| b.is_ascii_digit()).count();
    let kept = &rest[..count.min(6)];
    (Micros(number(kept) * UNITS[kept.len()]), &rest[count..])
}

/// The value of what are known to be digits, and few enough.
#[inline]
fn number(digits: &[u8]) -> i64 {
    digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'))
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

/// The first `N` bytes as a number, if all are digits.
fn digits<const N: usize>(text: &[u8]) -> Option<u32> {
    let add = |sum: u32, b: &u8| b.is_ascii_digit().then(|| sum * 10 + u32::from(b - b'0'));
    text.first_chunk::<N>()?.iter().try_fold(0, add)
}

/// The values of the first eight bytes, if they have digits where `shape` has `0` and its other
/// bytes elsewhere. Every record has a stamp, so the eight are checked at once, as one word.
#[inline]
pub fn shaped(text: &[u8], shape: &[u8; 8]) -> Option<[u8; 8]> {
    let values = u64::from_le_bytes(*text.first_chunk()?) ^ u64::from_le_bytes(*shape);
    // Added to a value, this reaches the top bit exactly if the value is too large.
    let headroom = u64::from_le_bytes(shape.map(|b| if b == b'0' { 0x7f - 9 } else { 0x7f }));
    let excess = (values | values.wrapping_add(headroom)) & u64::from_le_bytes([0x80; 8]);
    (excess == 0).then_some(values.to_le_bytes())
}
