//! Paths, archives and compression to byte streams.
//!
//! Everything is recognised by its first bytes and streamed. Nothing is written to disk.

mod archive;
mod compression;
mod encoding;
mod meter;
mod peek;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use walkdir::WalkDir;

use self::compression::Compression;
use self::meter::Meter;
pub use self::peek::Peeked;
use crate::base::limits;

/// One decoded text inside an input.
pub struct Member<'a> {
    /// Its path in the directory or archive; empty if it is the input itself.
    pub name: &'a str,
    /// An error, if a file of a directory cannot be opened or unpacked.
    pub text: io::Result<Peeked<'a>>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}{cause}", if member.is_empty() { String::new() } else { format!("{member}: ") })]
pub struct Error {
    member: crate::base::Text,
    cause: ReadFailure,
}

/// Travels inside an `io::Error`, through the decoders, up to the walk.
#[derive(Debug, thiserror::Error)]
enum ReadFailure {
    #[error("no such file or directory; check the path")]
    Absent,
    #[error("cannot be read: {0}; check the file and its permissions")]
    Unreadable(io::Error),
    #[error("the {0} data is damaged or cut short ({1}); fetch the file again")]
    Damaged(&'static str, String),
    #[error("{0} is not supported; unpack the file first")]
    Unsupported(&'static str),
    #[error("archives are nested deeper than the limit of {}; unpack it first", limits::NESTING)]
    TooDeep,
    #[error(
        "expands past the limit of {} times its size; if it is a real log, unpack it first",
        limits::EXPANSION
    )]
    TooExpanded,
    #[error(
        "a zip file in a stream is larger than the limit of {} MiB; give it as a file of its own",
        limits::STREAMED_ZIP_BYTES / limits::MIB
    )]
    ZipTooLarge,
    #[error(
        "it was compressed with a window over the limit of {} MiB; unpack it first",
        limits::WINDOW_BYTES / limits::MIB
    )]
    WindowTooLarge,
    #[error("{0}")]
    Content(Box<dyn std::error::Error + Send + Sync>),
}

impl ReadFailure {
    /// Blames `format` for an error, unless a layer below has already explained it.
    fn damaged(format: &'static str, error: io::Error) -> io::Error {
        let explained =
            error.get_ref().is_some_and(|inner| inner.is::<Self>() || inner.is::<Error>());
        if explained || error.raw_os_error().is_some() {
            return error;
        }
        io::Error::other(Self::Damaged(format, error.to_string()))
    }
}

/// Whether an error says that a file is damaged or may not be read, and not that a limit is passed.
fn is_damage(error: &io::Error) -> bool {
    matches!(
        error.get_ref().and_then(|inner| inner.downcast_ref()),
        Some(ReadFailure::Damaged(..) | ReadFailure::Unreadable(_))
    )
}

impl Error {
    /// Whether a file was deleted between the listing of its directory and its reading.
    pub fn has_vanished(&self) -> bool {
        !self.member.is_empty() && matches!(self.cause, ReadFailure::Absent)
    }

    /// Whether the input itself does not exist.
    pub fn is_absent(&self) -> bool {
        self.member.is_empty() && matches!(self.cause, ReadFailure::Absent)
    }

    fn of(member: &str, error: io::Error) -> Self {
        let cause = match error.downcast::<Self>() {
            Ok(deeper) => return deeper,
            Err(error) => {
                error.downcast::<ReadFailure>().unwrap_or_else(|error| match error.kind() {
                    io::ErrorKind::NotFound => ReadFailure::Absent,
                    _ if error.raw_os_error().is_some() => ReadFailure::Unreadable(error),
                    _ => ReadFailure::Content(error.into()),
                })
            }
        };
        Self { member: member.into(), cause }
    }
}

/// Visits every text in an input, in a fixed order.
pub struct Walk<'a> {
    visit: &'a mut dyn FnMut(Member<'_>) -> io::Result<()>,
    meter: Meter<'a>,
}

impl<'a> Walk<'a> {
    /// `progress` hears the size of each read from the input.
    pub fn new(
        visit: &'a mut dyn FnMut(Member<'_>) -> io::Result<()>,
        progress: &'a (dyn Fn(u64) + Sync),
    ) -> Self {
        Self { visit, meter: Meter::new(progress) }
    }

    pub fn reader(&mut self, reader: impl Read) -> Result<(), Error> {
        let mut reader = self.meter.input(reader);
        self.stream("", &mut reader, 0).map_err(|error| Error::of("", error))
    }

    pub fn path(&mut self, root: &Path) -> Result<(), Error> {
        if !root.is_dir() {
            return self.file("", root).map_err(|error| Error::of("", error));
        }
        let name_of = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
        let (mut vanished, mut has_read) = (None, false);
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_file() && !is_litter(&name_of(entry.path())) => {
                    let name = name_of(entry.path());
                    match self
                        .file_in_directory(&name, entry.path())
                        .map_err(|error| Error::of(&name, error))
                    {
                        // `bootdiff save --keep` may have pruned it just now.
                        Err(error) if error.has_vanished() => vanished = Some(error),
                        read => has_read |= read.map(|()| name.ends_with(".yaml"))?,
                    }
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    // A loop leads to what is read anyway, and copied trees are full of dead links.
                    let dead = path.is_symlink() && !path.exists();
                    let wanted = name_of(&path).contains("kube-apiserver");
                    if let Some(error) = error.into_io_error()
                        && (wanted || !dead)
                    {
                        return Err(Error::of(&name_of(&path), error));
                    }
                }
            }
        }
        if has_read { Ok(()) } else { vanished.map_or(Ok(()), Err) }
    }

    /// The visitor decides whether a damaged file is reason enough to refuse its neighbours.
    fn file_in_directory(&mut self, name: &str, path: &Path) -> io::Result<()> {
        let damage = match self.file(name, path) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                io::Error::other(ReadFailure::Unreadable(error))
            }
            Err(error) if is_damage(&error) => error,
            read => return read,
        };
        (self.visit)(Member { name, text: Err(damage) })
    }

    fn file(&mut self, name: &str, path: &Path) -> io::Result<()> {
        let mut file = File::open(path)?;
        if file.metadata()?.is_file() {
            let mut magic = Vec::new();
            file.by_ref().take(4).read_to_end(&mut magic)?;
            file.rewind()?;
            if archive::is_zip(&magic) {
                return self.zip(name, self.meter.input(io::BufReader::new(file)), 0);
            }
        }
        self.stream(name, &mut self.meter.input(file), 0)
    }

    fn stream(&mut self, name: &str, reader: &mut dyn Read, depth: usize) -> io::Result<()> {
        if depth > limits::NESTING {
            return Err(io::Error::other(ReadFailure::TooDeep));
        }
        let bytes = Peeked::new(reader)?;
        if let Some(compression) = Compression::of(bytes.head()) {
            let mut decoded = self.meter.expanded(compression.decoder(bytes));
            self.stream(name, &mut decoded, depth + 1)?;
            // The checksum comes last.
            io::copy(&mut decoded, &mut io::sink()).map(drop)
        } else if archive::is_zip(bytes.head()) {
            self.streamed_zip(name, bytes, depth)
        } else if archive::is_tar(bytes.head()) {
            self.tar(name, bytes, depth)
        } else {
            (self.visit)(Member { name, text: Ok(encoding::decoded(bytes)?) })
        }
    }
}

/// A single text, in whichever encoding an editor saved it.
pub fn text<'a>(reader: impl Read + 'a) -> io::Result<Peeked<'a>> {
    encoding::decoded(Peeked::new(reader)?)
}

/// A rotation in progress, or the attribute files that macOS adds to archives.
fn is_litter(name: &str) -> bool {
    let file = name.rsplit('/').next().unwrap_or(name);
    file.ends_with(".tmp") || file.starts_with("._")
}
