//! Tells a dump or an export from a log, and the lines of a document from those around it.

use std::io::{self, Read};

use super::Syntax;
use crate::base::limits;

/// Lines of a title or a prompt that may stand above the first document. Warnings do not count.
const TITLE_LINES: usize = 5;
/// Keys that tell a dump or an export from any other JSON.
const SIGNS: [&str; 10] = [
    "\"apiVersion\"", "\"creationTimestamp\"", "\"items\"", "\"events\"", "\"logEvents\"",
    "\"records\"", "\"results\"", "\"protoPayload\"", "\"logName\"", "\"category\"",
];

/// Reads as much of a text into `head` as it takes to know whether it holds documents, and returns
/// their syntax if it does.
pub fn recognise(text: &mut impl Read, head: &mut Vec<u8>) -> io::Result<Option<Syntax>> {
    let mut step = 4096;
    loop {
        let is_all =
            text.by_ref().take(step).read_to_end(head)? == 0 || head.len() >= limits::OPENING_BYTES;
        let plain =
            String::from_utf8_lossy(&anstream::adapter::strip_bytes(head).into_vec()).into_owned();
        match opening(&plain, is_all) {
            Opening::Undecided if !is_all => step *= 4,
            Opening::Documents(syntax) => return Ok(Some(syntax)),
            Opening::Undecided | Opening::Log => return Ok(None),
        }
    }
}

enum Opening {
    Documents(Syntax),
    Log,
    Undecided,
}

fn opening(head: &str, is_all: bool) -> Opening {
    // A line that is cut off could be taken for anything.
    let lines = head.split_inclusive('\n').filter(|line| is_all || line.ends_with('\n'));
    let (mut titles, mut is_in_json) = (0, false);
    for line in lines.filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        let bytes = line.as_bytes();
        if is_in_json || begins_json(bytes) {
            let is_compact = !is_in_json && line.trim().len() > 2;
            if is_compact && is_json_log(line) {
                return Opening::Log;
            } else if SIGNS.iter().any(|sign| line.contains(sign)) {
                return Opening::Documents(Syntax::Json);
            } else if line.trim_start().starts_with("apiVersion: \"") {
                // This is `kubectl -o kyaml`, which is YAML in flow style.
                return Opening::Documents(Syntax::Yaml);
            }
            // Other JSON, such as that of `kubectl version`, may stand above a dump or above a log.
            is_in_json = !is_compact && !line.starts_with(['}', ']']);
            titles += usize::from(!is_in_json);
        } else if line.starts_with(super::pod_log::BANNER) {
            return Opening::Documents(Syntax::Json);
        } else if begins_yaml(bytes) {
            return Opening::Documents(Syntax::Yaml);
        } else if is_inside_json(bytes) {
            return Opening::Log;
        } else {
            titles += usize::from(!is_warning(bytes));
        }
        if titles > TITLE_LINES {
            return Opening::Log;
        }
    }
    Opening::Undecided
}

/// Whether a line of JSON is a record of a program's log or of an audit log.
fn is_json_log(line: &str) -> bool {
    let first_keys = ["{\"ts\"", "{\"log\"", "{\"level\"", "{\"@level\""];
    (line.contains("\"auditID\"") && !line.contains("\"items\""))
        || first_keys.iter().any(|key| line.starts_with(key))
}

/// What kubectl writes to standard error, which people often save along with a dump.
pub fn is_warning(line: &[u8]) -> bool {
    let leads: [&[u8]; 4] = [b"Warning: ", b"Error from server", b"error: ", b"No resources found"];
    let is_klog = |severities: &[u8]| matches!(line, [severity, b'0' | b'1', _, _, _, b' ', _, _, b':', ..] if severities.contains(severity));
    leads.iter().any(|lead| line.starts_with(lead))
        || is_klog(b"WE")
        || (is_klog(b"I") && memchr::memmem::find(line, b" request.go:").is_some())
}

pub fn begins_json(line: &[u8]) -> bool {
    match line.trim_ascii() {
        [b'{' | b'['] => true,
        [b'{', rest @ ..] => rest.trim_ascii_start().starts_with(b"\""),
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [b'{' | b'[' | b']', ..]),
        _ => false,
    }
}

/// A line from the middle of a document, whose beginning is lost.
pub fn is_inside_json(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'"' | b'}' | b']' | b',', ..])
        || line.trim_ascii_end().ends_with(b"\",")
}

pub fn begins_yaml(line: &[u8]) -> bool {
    ["apiVersion:", "items:", "kind:", "- apiVersion:", "metadata:"]
        .iter()
        .any(|key| line.starts_with(key.as_bytes()))
}

/// Whether a line can belong to an object's YAML. A prompt or the end of a fence cannot.
pub fn continues_yaml(line: &[u8]) -> bool {
    let key = line.iter().take_while(|b| b.is_ascii_alphabetic()).count();
    match &line[key..] {
        [b':'] | [b':', b' ' | b'\r' | b'\n', ..] => key > 0,
        [] | [b' ' | b'\t' | b'\r' | b'\n' | b'#', ..] | [b'-', b' ' | b'\r' | b'\n', ..] => {
            key == 0
        }
        _ => false,
    }
}
