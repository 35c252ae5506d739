//! Text as editors and shells save it, to UTF-8.

use std::io;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Peeked;

/// Drops a byte order mark and decodes UTF-16. Other bytes pass as they are, valid or not.
pub fn decoded(bytes: Peeked<'_>) -> io::Result<Peeked<'_>> {
    let unmarked = unmarked_utf16(bytes.head());
    if unmarked.is_none() && Encoding::for_bom(bytes.head()).is_none() {
        return Ok(bytes);
    }
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(unmarked).utf8_passthru(true).strip_bom(true);
    Peeked::new(decoder.build(bytes))
}

/// Logs begin in ASCII, which UTF-16 pads with a zero in every other byte.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let pairs = head.get(..16)?.chunks(2);
    if pairs.clone().all(|pair| pair[0] != 0 && pair[1] == 0) {
        Some(UTF_16LE)
    } else {
        pairs.clone().all(|pair| pair[0] == 0 && pair[1] != 0).then_some(UTF_16BE)
    }
}
