//! Bytes to timed records.
//!
//! `lines` cuts the text and `relay` hands it on. `envelope` peels off what collectors put around
//! each line, `klog` and `json` read the server's own forms, and `clock` turns their stamps into
//! instants.

mod clock;
mod envelope;
mod json;
mod klog;
mod lead;
mod lines;
mod members;
mod prefix;
mod records;
mod relay;

use std::io::{self, Read};

pub use self::clock::{Calendar, Moment};
use crate::base::limits;
use crate::model::Place;

/// One message of one program.
pub struct Record<'a> {
    pub form: Form<'a>,
    /// Absent only on plain text without a stamp.
    pub time: Option<Moment>,
    /// The message, without envelopes or header. It need not be valid UTF-8.
    pub text: &'a [u8],
    /// The line around the message, for the user's patterns.
    pub whole: &'a [u8],
    /// The JSON object that the message came in, if it is not `whole` itself.
    pub fields: &'a [u8],
    /// What the envelopes say of the writer: a pod, a host and a program, a section's title.
    pub origin: &'a [u8],
    pub position: Position,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form<'a> {
    /// A Kubernetes program's record, in klog or JSON, and the source file that wrote it.
    Kubernetes {
        severity: Severity,
        caller: &'a [u8],
    },
    Text,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    #[default]
    Info,
    Warning,
    Error,
    Fatal,
}

#[derive(Clone, Copy, Default)]
pub struct Position {
    line: u64,
    offset: u64,
}

impl Position {
    pub fn place(self) -> Place {
        Place { file: None, line: self.line, offset: self.offset }
    }
}

impl Record<'_> {
    pub fn place(&self) -> Place {
        self.position.place()
    }
}

/// Takes the records of one text.
pub trait Sink: Send {
    fn record(&mut self, record: &Record<'_>) -> io::Result<()>;
}

impl<S: Sink> Sink for &mut S {
    #[inline]
    fn record(&mut self, record: &Record<'_>) -> io::Result<()> {
        S::record(self, record)
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "line {0} holds a record longer than the limit of {most} MiB; \
     if this is the right file, remove that line",
    most = limits::RECORD_BYTES / limits::MIB
)]
pub struct TooLong(u64);

/// Streams the records of a text, and returns what its dates say about the calendar.
pub fn read(text: &mut dyn Read, sink: &mut impl Sink) -> io::Result<Calendar> {
    let mut envelopes = envelope::Envelopes::new(records::Records::new(sink));
    relay::run(lines::Cutter::new(text), |block| block.for_lines(|line| envelopes.open(&line)))?;
    Ok(envelopes.finish()?.0)
}

/// Takes the lines of a log that another reader finds one by one.
#[derive(Clone)]
pub struct Feed<S>(envelope::Envelopes<S>);

impl<S: Sink> Feed<S> {
    pub fn new(sink: S) -> Self {
        Self(envelope::Envelopes::new(records::Records::new(sink)))
    }

    pub fn line(&mut self, writer: &[u8], text: &[u8], line: u64) -> io::Result<()> {
        self.0.open_for(writer, text, Position { line, offset: 0 })
    }

    /// Takes a line as it would stand in a file, with its timestamp before it.
    #[cfg(feature = "watch")]
    pub fn whole_line(&mut self, text: &[u8], line: u64) -> io::Result<()> {
        self.0.open(&lines::Line {
            text,
            position: Position { line, offset: 0 },
            may_be_styled: true,
        })
    }

    #[cfg(feature = "watch")]
    pub fn sink(&self) -> &S {
        &self.0.records.sink
    }

    pub fn finish(self) -> io::Result<(Calendar, S)> {
        self.0.finish()
    }
}
