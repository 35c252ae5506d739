//! The one error that leaves the library.

use std::fmt;

use crate::base::Text;

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// Trouble with an input. The message names the file, the cause and the remedy, and is safe to
/// print whatever the file held.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    subject: Text,
    cause: AnyError,
}

/// The sorts of trouble that a caller may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A path does not exist, or is a folder without a run.
    Absent,
    /// A run is unreadable, damaged or past a limit.
    Input,
    /// A run holds nothing that bootdiff reads.
    Unrecognised,
    /// An input holds several runs, and none was named.
    SeveralRuns,
    /// The configuration cannot be read or has a mistake.
    Config,
    /// The runs are too few, or have too little in common.
    Incomparable,
    /// Anything else.
    Other,
    /// A run failed or is unfinished, so it cannot be saved as a baseline.
    Unhealthy,
}

impl Error {
    /// An error about `subject`, which is usually a path.
    pub fn new(subject: &str, cause: impl Into<AnyError>) -> Self {
        Self { kind: ErrorKind::Other, subject: subject.into(), cause: cause.into() }
    }

    /// What sort of trouble it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl ErrorKind {
    pub(crate) fn about(self, subject: &str, cause: impl Into<AnyError>) -> Error {
        Error { kind: self, ..Error::new(subject, cause) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Parsers quote their input, so each line of a cause is outside text.
        write!(f, "{}: {}", self.subject, super::inert(&self.cause.to_string()))
    }
}

impl std::error::Error for Error {}

/// The choice that is written as `name`.
pub(crate) fn one_of<T: Copy + fmt::Display>(choices: &[T], name: &str) -> Result<T, Error> {
    choices.iter().copied().find(|choice| choice.to_string() == name).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(T::to_string).collect();
        Error::new(name, format!("not one of {}", names.join(", ")))
    })
}
