//! The klog header, `Lmmdd hh:mm:ss.uuuuuu PID file:line] `, wherever in a line it stands.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::Severity;
use crate::base::Micros;
use crate::base::stamp::{self, MonthDay};

/// The bytes of `Lmmdd hh:mm:ss.uuuuuu`.
const STAMP_BYTES: usize = 21;
/// More than any header takes.
const HEADER_BYTES: usize = 160;
/// How far to look for the end of a quoted value that seems to hold a header.
const VALUE_BYTES: usize = 16 << 10;

static BLOCK_OPENING: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("=< "));

pub struct Header<'a> {
    pub severity: Severity,
    pub date: MonthDay,
    pub time: Micros,
    pub caller: &'a [u8],
    pub length: usize,
}

#[inline]
pub fn header(text: &[u8]) -> Option<Header<'_>> {
    let stamp: &[u8; STAMP_BYTES] = text.first_chunk()?;
    let severity = match stamp[0] {
        b'I' => Severity::Info,
        b'W' => Severity::Warning,
        b'E' => Severity::Error,
        b'F' => Severity::Fatal,
        _ => return None,
    };
    let [m, mm, d, dd, ..] = stamp::shaped(&stamp[1..], b"0000 00:")?;
    let date = MonthDay::new((m * 10 + mm).into(), (d * 10 + dd).into())?;
    let fraction = stamp::shaped(&stamp[13..], b"0.000000")?;
    let fraction = fraction[2..].iter().fold(0, |sum, &digit| sum * 10 + u32::from(digit));
    let time = stamp::whole_seconds(&stamp[6..])? + Micros(fraction.into());

    let rest = &text[STAMP_BYTES..text.len().min(HEADER_BYTES)];
    let pid = rest.iter().position(|&b| b != b' ').filter(|&spaces| spaces > 0)?;
    let caller = pid + rest[pid..].iter().position(|b| !b.is_ascii_digit())? + 1;
    let end = memchr::memchr(b']', rest)?;
    if end < caller || rest[caller - 1] != b' ' || !rest[end - 1].is_ascii_digit() {
        return None;
    }
    let closed = STAMP_BYTES + end + 1;
    Some(Header {
        severity,
        date,
        time,
        caller: &rest[caller..end],
        length: closed + usize::from(text.get(closed) == Some(&b' ')),
    })
}

/// Finds every header by its closing bracket, which is rare in messages.
#[inline]
fn header_closed_at(text: &[u8], bracket: usize) -> Option<(usize, Header<'_>)> {
    let next_is_space = text.get(bracket + 1).is_none_or(|&b| b == b' ');
    if !next_is_space || !text.get(bracket.checked_sub(1)?)?.is_ascii_digit() {
        return None;
    }
    let from = bracket.saturating_sub(HEADER_BYTES);
    let before = &text[from..bracket];
    let before_caller = &before[..before.iter().rposition(|&b| b == b' ')?];
    let pid = before_caller.iter().rposition(|b| !b.is_ascii_digit())?;
    let stamp_end = before_caller[..pid + 1].iter().rposition(|&b| b != b' ')? + 1;
    let start = from + stamp_end.checked_sub(STAMP_BYTES)?;
    Some((start, header(&text[start..])?))
}

/// The next header that begins a record, as opposed to one that a message quotes.
#[inline]
pub fn find(text: &[u8]) -> Option<(usize, Header<'_>)> {
    let mut from = 0;
    while let Some(found) = memchr::memchr(b']', &text[from..]) {
        from += found + 1;
        if let Some((start, header)) = header_closed_at(text, from - 1)
            && !is_quoted(&text[..start], &text[start..])
        {
            return Some((start, header));
        }
    }
    None
}

fn is_quoted(before: &[u8], after: &[u8]) -> bool {
    let before = &before[before.len().saturating_sub(VALUE_BYTES)..];
    (opens_quote(before) && closes_quote(after)) || (opens_block(before) && closes_block(after))
}

// Quotes are judged by their neighbours and not counted: plain messages leave them unbalanced.
fn opens_quote(before: &[u8]) -> bool {
    let last = memchr::memrchr_iter(b'"', before).find(|&at| !is_escaped(before, at));
    last.is_some_and(|at| at == 0 || b"= :[(".contains(&before[at - 1]))
}

fn closes_quote(after: &[u8]) -> bool {
    let near = &after[..after.len().min(VALUE_BYTES)];
    let first = memchr::memchr_iter(b'"', near).find(|&at| !is_escaped(near, at));
    first.is_some_and(|at| {
        after.get(at + 1).is_none_or(|b| b" ,:)]}".contains(b)) && !after[..at].ends_with(b"=")
    })
}

fn is_escaped(text: &[u8], at: usize) -> bool {
    text[..at].iter().rev().take_while(|&&b| b == b'\\').count() % 2 == 1
}

/// A value of several lines, `key=<` to `>`, that has been flattened.
fn opens_block(before: &[u8]) -> bool {
    let last = BLOCK_OPENING.find_iter(before).last();
    last.is_some_and(|at| memmem::find(&before[at..], b" > ").is_none())
}

fn closes_block(after: &[u8]) -> bool {
    let near = &after[..after.len().min(VALUE_BYTES)];
    let closing = memmem::find(near, b" > ").or(near.ends_with(b" >").then_some(near.len()));
    closing.is_some_and(|end| BLOCK_OPENING.find(&near[..end]).is_none())
}

/// The start of a late record in the beginning of an endless line.
pub fn safe_cut(text: &[u8]) -> Option<usize> {
    let (first, _) = find(text)?;
    if memmem::find(&text[..first], b"{\"").is_some() {
        return None;
    }
    let settled = &text[..text.len().checked_sub(VALUE_BYTES)?];
    memchr::memrchr_iter(b']', settled)
        .filter_map(|bracket| Some(header_closed_at(text, bracket)?.0))
        .take_while(|&start| start > 0)
        .find(|&start| !is_quoted(&text[..start], &text[start..]))
}
