//! Text as editors and shells save it, to UTF-8.

use std::io;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Peeked;

/// Drops a byte order mark, and decodes the UTF-16 that one announces. Other bytes pass as they are.
pub fn decoded(bytes: Peeked<'_>) -> io::Result<Peeked<'_>> {
    Peeked::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}
