//! The fields that collectors put before a line, known by their shape and not by their writer.

use super::klog;
use crate::base::stamp::{Date, Stamp};

/// Ansible's `p=1 u=root n=ansible INFO|` takes four; a CI job's and step's names take more.
const LABEL_WORDS: usize = 12;
const LABEL_BYTES: usize = 240;

pub enum Field<'a> {
    /// A timestamp, after any words that say who wrote the line.
    Time { label: &'a [u8], stamp: Stamp },
    /// `host |`, `[pod/name/container]`, or syslog's `host program[pid]:`.
    Label(&'a [u8]),
    /// A container runtime's `stderr P`: the rest is a piece of a line.
    Piece { is_stderr: bool, is_last: bool },
}

/// The field that `text` begins with, and the text after it.
/// `previous` is the stamp just before it, and `stamped` tells whether the line has had one.
pub fn field(text: &[u8], previous: Option<Stamp>, stamped: bool) -> Option<(Field<'_>, &[u8])> {
    if let Some(found) = previous.and_then(|stamp| {
        piece(text).or_else(|| job_stream(text)).or_else(|| syslog_tag(text, stamp))
    }) {
        return Some(found);
    }
    if let Some((stamp, rest)) = delimited_stamp(text) {
        return Some((Field::Time { label: b"", stamp }, rest));
    }
    let found = pod_path(text).or_else(|| after_words(text, stamped));
    if stamped { found } else { found.or_else(|| after_columns(text)) }
}

fn piece(text: &[u8]) -> Option<(Field<'_>, &[u8])> {
    let is_stderr = text.starts_with(b"stderr ");
    let (tags, rest) = word(text.strip_prefix(if is_stderr { b"stderr " } else { b"stdout " })?);
    let ([tag @ (b'F' | b'P')] | [tag @ (b'F' | b'P'), b':', ..]) = tags else { return None };
    Some((Field::Piece { is_stderr, is_last: *tag == b'F' }, rest))
}

/// GitLab's runner numbers its streams: `01O `, or `01O+` where a line goes on.
fn job_stream(text: &[u8]) -> Option<(Field<'_>, &[u8])> {
    let [b'0', number, b'O' | b'E', b' ' | b'+', rest @ ..] = text else { return None };
    number.is_ascii_hexdigit().then_some((Field::Label(b""), rest))
}

fn syslog_tag(text: &[u8], stamp: Stamp) -> Option<(Field<'_>, &[u8])> {
    let (host, rest) = word(text);
    let (tag, rest) = word(rest);
    let has_pid = matches!(tag, [b'a'..=b'z' | b'A'..=b'Z', .., b'0'..=b'9', b']', b':']);
    let is_tag = has_pid || (tag.ends_with(b":") && matches!(stamp.date, Date::Yearless(_)));
    let is_host = !host.is_empty() && host.iter().all(|&b| is_name_byte(b));
    (is_tag && is_host).then(|| (Field::Label(&text[..host.len() + 1 + tag.len()]), rest))
}

fn pod_path(text: &[u8]) -> Option<(Field<'_>, &[u8])> {
    let (first, rest) = word(text);
    let path = first.strip_prefix(b"[")?.strip_suffix(b"]")?;
    path.contains(&b'/').then_some((Field::Label(path), rest))
}

/// A stamp, bare or as `[stamp]` or `time="stamp"`.
fn delimited_stamp(text: &[u8]) -> Option<(Stamp, &[u8])> {
    let openings: [&[u8]; 5] = [b"[", b"time=\"", b"time=", b"ts=", b"timestamp="];
    let opened = openings.iter().find_map(|opening| text.strip_prefix(*opening));
    let (stamp, rest) = Stamp::parse(opened.unwrap_or(text))?;
    let closing = rest.iter().take_while(|b| b"]\":".contains(b)).count();
    match &rest[closing..] {
        [b' ' | b'\t', rest @ ..] => Some((stamp, rest)),
        rest => (rest.is_empty() || closing > 0 || rest[0] == b'|').then_some((stamp, rest)),
    }
}

/// `gh run view --log` puts the job and the step first, in any words, each ended by a tab.
fn after_columns(text: &[u8]) -> Option<(Field<'_>, &[u8])> {
    if text.starts_with(b"\t") {
        return None;
    }
    let second = memchr::memchr_iter(b'\t', &text[..text.len().min(LABEL_BYTES)]).nth(1)?;
    let rest = &text[second + 1..];
    let (stamp, rest) = delimited_stamp(rest.strip_prefix(b"\xef\xbb\xbf").unwrap_or(rest))?;
    Some((Field::Time { label: b"", stamp }, rest))
}

/// Plain words that end in a bar or a full timestamp. Indented text is never a prefix.
fn after_words(text: &[u8], stamped: bool) -> Option<(Field<'_>, &[u8])> {
    let mut rest = text;
    for _ in 0..LABEL_WORDS {
        let label = &text[..text.len() - rest.len()];
        if label.len() > LABEL_BYTES || klog::header(rest).is_some() {
            return None;
        }
        if !stamped
            && let Some((stamp, rest)) = delimited_stamp(rest)
            && matches!(stamp.date, Date::Full(_))
        {
            return Some((Field::Time { label, stamp }, rest));
        }
        let (word, after) = word(rest);
        if word.ends_with(b"|") {
            return Some((Field::Label(&text[..label.len() + word.len() - 1]), after));
        }
        let is_level = word.starts_with(b"[") && word.ends_with(b"]") && label.is_empty();
        if word.is_empty()
            || (!is_level && word.iter().any(|b| matches!(b, b'"' | b'\'' | b'{' | b'[')))
        {
            return None;
        }
        rest = after.trim_ascii_start();
    }
    None
}

/// The first word, and what follows its one separator.
fn word(text: &[u8]) -> (&[u8], &[u8]) {
    match memchr::memchr2(b' ', b'\t', text) {
        Some(end) => (&text[..end], &text[end + 1..]),
        None => (text, b""),
    }
}

fn is_name_byte(b: u8) -> bool {
    b.is_ascii_alphanumeric() || matches!(b, b'-' | b'.' | b'_')
}

/// Appends the words of a label that name a writer: no levels, numbers or process ids.
pub fn name_writer(origin: &mut Vec<u8>, label: &[u8]) {
    for word in label.split(u8::is_ascii_whitespace) {
        let name = word.split(|b| b"[:".contains(b)).next().unwrap_or(word);
        let is_level = name.iter().all(u8::is_ascii_uppercase) || name.starts_with(b"level=");
        if name.first().is_some_and(u8::is_ascii_alphabetic) && !is_level {
            origin.extend_from_slice(name);
            origin.push(b' ');
        }
    }
}

/// Whether unknown text before a record is a pod's and a container's name, as stern writes them.
pub fn names_pod(lead: &[u8]) -> bool {
    lead.len() <= LABEL_BYTES
        && lead.contains(&b'-')
        && lead.iter().all(|&b| is_name_byte(b) || b == b' ' || b == b'/')
        && lead.trim_ascii().split(|&b| b == b' ').count() <= 3
}

/// The title, if the line opens a section of `kubectl cluster-info dump` or `minikube logs`;
/// an empty one if it closes a section.
pub fn section(text: &[u8]) -> Option<&[u8]> {
    let text = text.strip_prefix(b"* ").unwrap_or(text).trim_ascii_end();
    if text.starts_with(b"==== END logs for container ") {
        return Some(b"");
    }
    match text.strip_prefix(b"==== START logs for container ") {
        Some(title) => title.strip_suffix(b" ===="),
        None => text.strip_prefix(b"==> ")?.strip_suffix(b" <=="),
    }
}
