//! A stream whose first bytes can be looked at before it is read.

use std::io::{self, Chain, Cursor, Read};

/// Enough for a tar header, or for the comments above a saved timeline.
const HEAD_BYTES: u64 = 4096;

pub struct Peeked<'a>(Chain<Cursor<Vec<u8>>, Box<dyn Read + 'a>>);

impl<'a> Peeked<'a> {
    pub fn new(mut reader: impl Read + 'a) -> io::Result<Self> {
        let mut head = Vec::with_capacity(HEAD_BYTES as usize);
        reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        Ok(Self(Cursor::new(head).chain(Box::new(reader))))
    }

    pub fn head(&self) -> &[u8] {
        let head = self.0.get_ref().0;
        &head.get_ref()[head.position() as usize..]
    }
}

impl Read for Peeked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}
