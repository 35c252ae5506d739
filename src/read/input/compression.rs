//! gzip, zstd and xz, each of which may hold several members.

use std::io::{self, BufRead, BufReader, Read};

use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::ReadFailure;
use crate::base::limits;

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
}

impl Compression {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => None,
        }
    }

    pub fn decoder<'a>(self, bytes: impl Read + 'a) -> Blaming<Box<dyn Read + 'a>> {
        match self {
            Self::Gzip => Blaming("gzip", Box::new(MultiGzDecoder::new(bytes))),
            Self::Zstd => Blaming("zstd", Box::new(ZstdFrames::new(bytes))),
            Self::Xz => {
                let kib = (limits::WINDOW_BYTES / 1024) as u32;
                Blaming("xz", Box::new(XzReader::new_mem_limit(BufReader::new(bytes), true, kib)))
            }
        }
    }
}

/// A decoder whose errors name its format.
pub struct Blaming<R>(pub &'static str, pub R);

impl<R: Read> Read for Blaming<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => io::Error::other(ReadFailure::WindowTooLarge),
            _ => ReadFailure::damaged(self.0, error),
        })
    }
}

/// ruzstd's own reader stops after one frame and leaves the checksum to its caller.
struct ZstdFrames<R> {
    bytes: BufReader<R>,
    frame: FrameDecoder,
    in_frame: bool,
}

impl<R: Read> ZstdFrames<R> {
    fn new(bytes: R) -> Self {
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(limits::WINDOW_BYTES as u64);
        Self { bytes: BufReader::new(bytes), frame, in_frame: false }
    }

    fn begin_frame(&mut self) -> io::Result<()> {
        use FrameDecoderError::ReadFrameHeaderError as Header;
        match self.frame.reset(&mut self.bytes) {
            Ok(()) => self.in_frame = true,
            Err(Header(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                let length = u64::from(length);
                if io::copy(&mut self.bytes.by_ref().take(length), &mut io::sink())? < length {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => {
                return Err(io::ErrorKind::OutOfMemory.into());
            }
            Err(error) => return Err(io::Error::other(error)),
        }
        Ok(())
    }
}

impl<R: Read> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if !self.in_frame {
                if self.bytes.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.begin_frame()?;
            } else if self.frame.can_collect() > 0 {
                return self.frame.read(buffer);
            } else if self.frame.is_finished() {
                let stated = self.frame.get_checksum_from_data();
                if stated.is_some() && stated != self.frame.get_calculated_checksum() {
                    return Err(io::Error::other("wrong checksum"));
                }
                self.in_frame = false;
            } else {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.bytes, one_block).map_err(io::Error::other)?;
            }
        }
    }
}
