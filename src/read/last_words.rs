//! The one rule that picks what is quoted of a step, a task, a command or a container.
//!
//! It takes the distinct lines that sound like errors. The first two often hold the cause, and the last four
//! what came of it. If there is room, the very last lines are added. None of this decides whether anything failed.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::base::{Text, abridged};

const FIRST: usize = 2;
const LAST: usize = 4;
/// How many distinct errors are remembered, so that those which come again can be counted.
const REMEMBERED: usize = 32;
/// A line is kept up to this length, and quoted up to the second.
const LINE_BYTES: usize = 4096;
const QUOTED_CHARS: usize = 300;
/// A word of this length without any punctuation may be a piece of a key.
const ENCODED_CHARS: usize = 40;

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let words = "errors?|fatal|panic|emerg|fail|failed|failure|exception|denied|forbidden|invalid|illegal|refused|\
                 timed out|unrecogni[sz]ed|cannot|could not|unable to|not found|no such";
    Regex::new(&format!(r"(?-u)\b(?i:{words})\b|[a-z](?:Error|Exception)\b")).expect("it is valid")
});

#[derive(Clone, Default)]
pub struct LastWords {
    errors: Vec<ErrorLine>,
    tail: VecDeque<Vec<u8>>,
}

#[derive(Clone)]
struct ErrorLine {
    gist: Vec<u8>,
    line: Vec<u8>,
    count: usize,
}

/// Whether a line sounds like an error. A summary such as `0 failed` or `errors=0` does not.
pub fn sounds_like_error(line: &[u8]) -> bool {
    ERROR.find_iter(line).any(|word| {
        let (before, after) = (&line[..word.start()], &line[word.end()..]);
        let follows_zero = before == b"0 " || before.ends_with(b" 0 ");
        !follows_zero && !after.starts_with(b"=0") && !after.starts_with(b": 0")
    })
}

/// A line without the words that hold a digit, which are times, counts and ids.
fn gist(line: &[u8]) -> Vec<u8> {
    let words = line.split(|byte| !byte.is_ascii_alphanumeric());
    words.filter(|word| !word.iter().any(u8::is_ascii_digit)).flatten().copied().collect()
}

/// A line as a report may show it.
pub fn quoted(line: &[u8]) -> Text {
    let plain = anstream::adapter::strip_bytes(line).into_vec();
    let line = String::from_utf8_lossy(plain.trim_ascii());
    let is_encoded = line.len() >= ENCODED_CHARS
        && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    if is_encoded { "***".into() } else { abridged(&line, QUOTED_CHARS).into() }
}

impl LastWords {
    pub fn hear(&mut self, line: &[u8]) {
        self.note(line, sounds_like_error(line));
    }

    pub fn hear_all(&mut self, text: &[u8]) {
        for line in text.split(|byte| *byte == b'\n') {
            self.hear(line);
        }
    }

    /// Takes a line of which it is known whether it is an error.
    pub fn note(&mut self, line: &[u8], is_error: bool) {
        let line = line.trim_ascii();
        if line.is_empty() {
            return;
        }
        // Half of a credential would no longer be known by its shape, so the cut falls between two words.
        let line = match line.get(..LINE_BYTES) {
            Some(head) => &head[..head.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0)],
            None => line,
        };
        let mut room =
            if self.tail.len() == LAST { self.tail.pop_front() } else { None }.unwrap_or_default();
        line.clone_into(&mut room);
        self.tail.push_back(room);
        if !is_error {
            return;
        }
        let gist = gist(line);
        match self.errors.iter().position(|known| known.gist == gist) {
            Some(index) => {
                self.errors[index].count += 1;
                // One that comes again is among the last once more.
                if index >= FIRST {
                    self.errors[index..].rotate_left(1);
                }
            }
            None => self.errors.push(ErrorLine { gist, line: line.to_vec(), count: 1 }),
        }
        if self.errors.len() > REMEMBERED {
            self.errors.remove(FIRST);
        }
    }

    pub fn last_line(&self) -> Option<&[u8]> {
        self.tail.back().map(Vec::as_slice)
    }

    pub fn pick(&self) -> Vec<Text> {
        let skipped = self.errors.len().saturating_sub(FIRST + LAST);
        let errors = self.errors.iter().take(FIRST).chain(self.errors.iter().skip(FIRST + skipped));
        let mut lines = Vec::new();
        for ErrorLine { line, count, .. } in errors {
            lines.push(if *count > 1 {
                format!("{} ({count}×)", quoted(line)).into()
            } else {
                quoted(line)
            });
        }
        let is_new = |line: &&Vec<u8>| self.errors.iter().all(|error| error.gist != gist(line));
        let mut last: Vec<_> = self.tail.iter().filter(is_new).map(|line| quoted(line)).collect();
        last.dedup();
        last.drain(..last.len().saturating_sub(FIRST + LAST - lines.len()));
        lines.extend(last);
        lines
    }
}

/// Of the lines that were picked, the one that says most: the last that sounds like an error, or else the last.
pub fn most_telling(picked: &[Text]) -> Option<&Text> {
    picked.iter().rfind(|line| sounds_like_error(line.as_bytes())).or(picked.last())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pick(text: &str) -> Vec<String> {
        let mut words = LastWords::default();
        words.hear_all(text.as_bytes());
        words.pick().iter().map(Text::to_string).collect()
    }

    #[test]
    fn of_many_errors_the_first_two_and_the_last_four_are_shown() {
        let errors =
            ["a", "b", "c", "d", "e", "f", "g", "h"].map(|name| format!("{name} failed\n"));
        assert_eq!(
            pick(&(errors.concat() + "bye")),
            ["a", "b", "e", "f", "g", "h"].map(|name| format!("{name} failed"))
        );
    }

    #[test]
    fn an_error_that_differs_only_in_numbers_is_counted_and_leaves_room_for_the_last_lines() {
        let log =
            "try 1 of pod-x7k2p: refused\ntry 2 of pod-b9w4z: refused\n3 passed, 0 failed\nbye";
        assert_eq!(pick(log), ["try 1 of pod-x7k2p: refused (2×)", "3 passed, 0 failed", "bye"]);
    }
}
