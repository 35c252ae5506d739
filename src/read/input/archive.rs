//! The members of tar and zip files.

use std::io::{self, Cursor, Read, Seek};

use super::compression::Blaming;
use super::{Error, ReadFailure, Walk, is_litter};
use crate::base::limits;

pub fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

pub fn is_tar(head: &[u8]) -> bool {
    matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head[..257].contains(&0)
}

impl Walk<'_> {
    pub(super) fn tar(&mut self, name: &str, bytes: impl Read, depth: usize) -> io::Result<()> {
        let damaged = |error| ReadFailure::damaged("tar", error);
        let mut archive = tar::Archive::new(Unending(bytes));
        for entry in archive.entries().map_err(damaged)? {
            let entry = entry.map_err(damaged)?;
            let kind = entry.header().entry_type();
            if kind.is_file() || kind.is_gnu_sparse() {
                let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                self.member(name, &path, Blaming("tar", entry), depth)?;
            }
        }
        Ok(())
    }

    pub(super) fn streamed_zip(
        &mut self,
        name: &str,
        bytes: impl Read,
        depth: usize,
    ) -> io::Result<()> {
        let mut held = Vec::new();
        bytes.take(limits::STREAMED_ZIP_BYTES as u64 + 1).read_to_end(&mut held)?;
        if held.len() > limits::STREAMED_ZIP_BYTES {
            return Err(io::Error::other(ReadFailure::ZipTooLarge));
        }
        self.zip(name, Cursor::new(held), depth)
    }

    pub(super) fn zip(
        &mut self,
        name: &str,
        bytes: impl Read + Seek,
        depth: usize,
    ) -> io::Result<()> {
        let damaged = |error| match error {
            zip::result::ZipError::UnsupportedArchive(_)
            | zip::result::ZipError::CompressionMethodNotSupported(_) => io::Error::other(
                ReadFailure::Unsupported("this zip file's encryption or compression"),
            ),
            error => ReadFailure::damaged("zip", error.into()),
        };
        let mut archive = zip::ZipArchive::new(bytes).map_err(damaged)?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(damaged)?;
            if entry.is_file() {
                let path = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
                self.member(name, &path, Blaming("zip", entry), depth)?;
            }
        }
        Ok(())
    }

    fn member(
        &mut self,
        archive: &str,
        path: &str,
        bytes: impl Read,
        depth: usize,
    ) -> io::Result<()> {
        let path = path.trim_start_matches("./");
        if is_litter(path) {
            return Ok(());
        }
        let name = if archive.is_empty() { path.to_owned() } else { format!("{archive}/{path}") };
        let mut bytes = self.meter.expanded(bytes);
        self.stream(&name, &mut bytes, depth + 1)
            // Damage can make a log look like something to skip; the checksum tells.
            .and_then(|()| io::copy(&mut bytes, &mut io::sink()).map(drop))
            .map_err(|error| io::Error::other(Error::of(&name, error)))
    }
}

/// A tar file ends in a marker, but the tar crate also takes a cut between members for an end.
struct Unending<R>(R);

impl<R: Read> Read for Unending<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(io::ErrorKind::UnexpectedEof.into()),
            count => Ok(count),
        }
    }
}
