//! Cuts a stream into blocks of lines, in bounded memory.

use std::io::{self, Read};

use super::{Position, TooLong, klog};
use crate::base::limits;

/// Small enough to stay in the processor's cache, and large enough to be worth waking a thread.
const BLOCK_BYTES: usize = 512 << 10;

pub struct Line<'a> {
    pub text: &'a [u8],
    pub position: Position,
    /// False if the line is known to hold no escape sequence and no no-break space.
    pub may_be_styled: bool,
}

/// Whole lines. A log without newlines comes in pieces, cut between records.
#[derive(Default)]
pub struct Block {
    bytes: Vec<u8>,
    /// Where each line ends. The next begins one byte later.
    ends: Vec<u32>,
    start: Position,
    may_be_styled: bool,
}

impl Block {
    /// Calls `each` for every line that is not empty.
    pub fn for_lines(&self, mut each: impl FnMut(Line<'_>) -> io::Result<()>) -> io::Result<()> {
        let mut from = 0;
        for (line, &end) in (self.start.line..).zip(&self.ends) {
            let text = &self.bytes[from..end as usize];
            let text = text.strip_suffix(b"\r").unwrap_or(text);
            if !text.is_empty() {
                let position = Position { line, offset: self.start.offset + from as u64 };
                each(Line { text, position, may_be_styled: self.may_be_styled })?;
            }
            from = end as usize + 1;
        }
        Ok(())
    }
}

/// The cuts do not depend on how much each `read` returns.
pub struct Cutter<'a> {
    text: &'a mut dyn Read,
    /// What was read beyond the latest block, and where it begins. None after the last.
    rest: Option<(Vec<u8>, Position)>,
    /// The byte that ends a line, once the first block has shown it.
    line_end: Option<u8>,
}

impl<'a> Cutter<'a> {
    pub fn new(text: &'a mut dyn Read) -> Self {
        Self { text, rest: Some((Vec::new(), Position { line: 1, offset: 0 })), line_end: None }
    }

    /// The next block, in the memory of a spent one.
    pub fn next(&mut self, spent: Block) -> io::Result<Option<Block>> {
        let Some((mut rest, start)) = self.rest.take() else { return Ok(None) };
        let Block { mut bytes, mut ends, .. } = spent;
        let (mut filled, mut size) = (rest.len(), BLOCK_BYTES.max(rest.len()));
        bytes.resize(size, 0);
        bytes[..filled].copy_from_slice(&rest);
        ends.clear();
        loop {
            filled += fill(self.text, &mut bytes[filled..])?;
            let line_end = *self.line_end.get_or_insert_with(|| line_end_in(&bytes[..filled]));
            ends.extend(memchr::memchr_iter(line_end, &bytes[..filled]).map(|end| end as u32));
            if filled < size {
                ends.push(filled as u32);
                break;
            }
            let line = start.line + ends.len() as u64;
            let used = match ends.last() {
                Some(&end) => Some(end as usize + 1),
                None => klog::safe_cut(&bytes).inspect(|&cut| ends.push(cut as u32)),
            };
            if let Some(used) = used {
                bytes[used..].clone_into(&mut rest);
                self.rest = Some((rest, Position { line, offset: start.offset + used as u64 }));
                break;
            } else if filled > limits::RECORD_BYTES {
                return Err(io::Error::other(TooLong(line)));
            }
            size = (size * 2).min(limits::RECORD_BYTES + 1);
            bytes.resize(size, 0);
        }
        Ok(Some(Block { may_be_styled: may_be_styled(&bytes[..filled]), bytes, ends, start }))
    }
}

/// A carriage return ends lines only in a text without newlines: elsewhere it redraws a line.
fn line_end_in(text: &[u8]) -> u8 {
    let text = text.trim_ascii_end();
    if !text.contains(&b'\n') && text.contains(&b'\r') { b'\r' } else { b'\n' }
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
