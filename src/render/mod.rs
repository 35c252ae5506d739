//! Results to text, one file for each format. Nothing is decided here.

mod axis;
mod changes;
mod document;
mod entry;
mod fold;
mod github;
mod html;
mod junit;
mod markdown;
mod otlp;
mod schema;
pub(crate) mod story;
mod summary;
pub(crate) mod text;
mod trace;
mod words;

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

pub use self::schema::Schema;
use crate::error::Error;
use crate::report::{Diff, Matrix};
use crate::timeline::Timeline;
use crate::wire::{self, EncodeError};

/// A form in which a [`Report`] can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// For a terminal.
    Text,
    /// The versioned document.
    Yaml,
    /// The same document as [`Format::Yaml`].
    Json,
    /// For a pull request or a job summary.
    Markdown,
    /// One page that needs no network.
    Html,
    /// One test case for each component.
    Junit,
    /// Annotations for GitHub Actions.
    Github,
    /// The Chrome trace format, for Perfetto.
    Trace,
    /// An OpenTelemetry trace as OTLP/JSON. Only a timeline with a full date has this format.
    Otlp,
}

impl Format {
    const ALL: &[Self] = &[
        Self::Text,
        Self::Yaml,
        Self::Json,
        Self::Markdown,
        Self::Html,
        Self::Junit,
        Self::Github,
        Self::Trace,
        Self::Otlp,
    ];
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        crate::error::one_of(Self::ALL, name)
    }
}

/// How [`Format::Text`] looks. The default is plain, folded and 100 columns wide.
#[derive(Clone, Debug)]
pub struct Style {
    width: usize,
    color: bool,
    verbose: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { width: 100, color: false, verbose: false }
    }
}

impl Style {
    /// Fits the text to this many columns, though not to fewer than 50.
    #[must_use]
    pub fn width(self, columns: usize) -> Self {
        Self { width: columns.clamp(50, 1000), ..self }
    }

    /// Adds ANSI colours.
    #[must_use]
    pub fn color(self, color: bool) -> Self {
        Self { color, ..self }
    }

    /// Folds nothing, and opens components into their milestones.
    #[must_use]
    pub fn verbose(self, verbose: bool) -> Self {
        Self { verbose, ..self }
    }
}

/// A result that can be written out. Only this crate implements it.
pub trait Report: sealed::Sealed {
    /// The formats that it has.
    const FORMATS: &[Format];

    /// The whole report. Equal input gives equal bytes. Fails for a format that it does not have.
    fn render(&self, format: Format, style: &Style) -> Result<String, Error>;

    /// The outcome in one line.
    fn summary(&self) -> String;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Timeline {}
    impl Sealed for super::Diff {}
    impl Sealed for super::Matrix {}
}

fn encode(document: &impl Serialize, format: Format) -> Result<String, EncodeError> {
    if format == Format::Yaml { wire::to_yaml(document) } else { wire::to_json(document) }
}

fn lacking<R: Report>(format: Format) -> Error {
    let names: Vec<_> = R::FORMATS.iter().map(Format::to_string).collect();
    Error::new(
        &format.to_string(),
        format!("this report has only the formats {}", names.join(", ")),
    )
}

fn blaming(format: Format, rendered: Result<String, EncodeError>) -> Result<String, Error> {
    rendered.map_err(|failure| Error::new(&format.to_string(), failure))
}

impl Report for Timeline {
    const FORMATS: &[Format] = &[
        Format::Text,
        Format::Yaml,
        Format::Json,
        Format::Markdown,
        Format::Html,
        Format::Trace,
        Format::Otlp,
    ];

    fn render(&self, format: Format, style: &Style) -> Result<String, Error> {
        let rendered = match format {
            Format::Text => Ok(text::timeline(self, style)),
            Format::Yaml | Format::Json => encode(&wire::timeline::Document::from(self), format),
            Format::Markdown => Ok(markdown::timeline(self)),
            Format::Html => html::timeline(self),
            Format::Trace => trace::runs([self]),
            Format::Otlp => otlp::timeline(self),
            Format::Junit | Format::Github => return Err(lacking::<Self>(format)),
        };
        blaming(format, rendered)
    }

    fn summary(&self) -> String {
        summary::of_timeline(self)
    }
}

impl Report for Diff {
    const FORMATS: &[Format] = &[
        Format::Text,
        Format::Yaml,
        Format::Json,
        Format::Markdown,
        Format::Html,
        Format::Junit,
        Format::Github,
        Format::Trace,
    ];

    fn render(&self, format: Format, style: &Style) -> Result<String, Error> {
        let rendered = match format {
            Format::Text => Ok(text::diff(self, style)),
            Format::Yaml | Format::Json => encode(&wire::report::DiffDocument::from(self), format),
            Format::Markdown => Ok(markdown::diff(self)),
            Format::Html => html::diff(self),
            Format::Junit => junit::diff(self),
            Format::Github => Ok(github::diff(self)),
            Format::Trace => trace::runs(self.baselines.iter().chain([&self.candidate])),
            Format::Otlp => return Err(lacking::<Self>(format)),
        };
        blaming(format, rendered)
    }

    fn summary(&self) -> String {
        format!("{}  {}", summary::verdict(self.verdict()), summary::of_diff(self).join("; "))
    }
}

impl Report for Matrix {
    const FORMATS: &[Format] = &[
        Format::Text,
        Format::Yaml,
        Format::Json,
        Format::Markdown,
        Format::Html,
        Format::Junit,
        Format::Github,
    ];

    fn render(&self, format: Format, style: &Style) -> Result<String, Error> {
        let rendered = match format {
            Format::Text => Ok(text::matrix(self, style)),
            Format::Yaml | Format::Json => {
                encode(&wire::report::MatrixDocument::from(self), format)
            }
            Format::Markdown => Ok(markdown::matrix(self)),
            Format::Html => html::matrix(self),
            Format::Junit => junit::matrix(self),
            Format::Github => Ok(github::matrix(self)),
            Format::Trace | Format::Otlp => return Err(lacking::<Self>(format)),
        };
        blaming(format, rendered)
    }

    fn summary(&self) -> String {
        format!("{}  {}", summary::verdict(self.verdict()), summary::of_matrix(self).join("; "))
    }
}
