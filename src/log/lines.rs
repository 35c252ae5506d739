//! Cuts a stream into lines, in bounded memory.

use std::io::{self, Read};

use super::{Position, TooLong, klog};
use crate::limits;

/// Small enough to stay in the processor's cache between reading and scanning.
const BLOCK_BYTES: usize = 128 << 10;

pub struct Line<'a> {
    pub text: &'a [u8],
    pub position: Position,
    /// False if the line is known to hold no escape sequence and no no-break space.
    pub may_be_styled: bool,
}

/// Calls `each` for every line that is not empty. A log without newlines comes in pieces, cut
/// between records. The cuts do not depend on how much each `read` returns.
pub fn split(
    text: &mut dyn Read,
    mut each: impl FnMut(Line<'_>) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = vec![0; BLOCK_BYTES];
    let mut filled = 0;
    let mut next = Position { line: 1, offset: 0 };
    loop {
        filled += fill(text, &mut buffer[filled..])?;
        let block = &buffer[..filled];
        let may_be_styled = may_be_styled(block);
        let mut emit = |from: usize, to: usize, line| {
            let text = block[from..to].strip_suffix(b"\r").unwrap_or(&block[from..to]);
            let position = Position { line, offset: next.offset + from as u64 };
            if text.is_empty() { Ok(()) } else { each(Line { text, position, may_be_styled }) }
        };
        let (mut used, mut line) = (0, next.line);
        for end in memchr::memchr_iter(b'\n', block) {
            emit(used, end, line)?;
            (used, line) = (end + 1, line + 1);
        }
        if filled < buffer.len() {
            return emit(used, filled, line);
        }
        if used == 0
            && let Some(cut) = klog::safe_cut(block)
        {
            emit(0, cut, line)?;
            used = cut;
        }
        if used == 0 && filled > limits::RECORD_BYTES {
            return Err(io::Error::other(TooLong(line)));
        } else if used == 0 {
            buffer.resize((filled * 2).min(limits::RECORD_BYTES + 1), 0);
        }
        buffer.copy_within(used..filled, 0);
        filled -= used;
        next = Position { line, offset: next.offset + used as u64 };
    }
}

pub fn may_be_styled(text: &[u8]) -> bool {
    memchr::memchr2(0x1b, 0xa0, text).is_some()
}

/// Without a terminal's colours, and with plain spaces where a web page had no-break ones.
pub fn unstyled(text: &[u8]) -> Vec<u8> {
    let spaced = String::from_utf8_lossy(text).replace('\u{a0}', " ");
    if spaced.contains('\x1b') { anstream::adapter::strip_str(&spaced).to_string() } else { spaced }
        .into_bytes()
}

/// Reads until `buffer` is full or the text ends.
fn fill(text: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match text.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
