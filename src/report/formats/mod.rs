//! Results to text, one file for each format. Nothing is decided here.

mod axis;
mod document;
mod github;
mod html;
mod junit;
mod markdown;
mod otlp;
mod schema;
pub(crate) mod text;
mod trace;

use std::str::FromStr;

use serde::Serialize;

use self::Format::{Github, Html, Json, Junit, Markdown, Otlp, Text, Trace, Yaml};
pub use self::schema::Schema;
use crate::base::Error;
use crate::report::wording::verdict;
use crate::report::{Diff, Matrix};
use crate::timeline::Timeline;
use crate::timeline::saved::{self, EncodeError};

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
    const ALL: &[Self] = &[Text, Yaml, Json, Markdown, Html, Junit, Github, Trace, Otlp];
}

serde_plain::derive_display_from_serialize!(Format);

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        crate::base::error::one_of(Self::ALL, name)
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
    if format == Format::Yaml { saved::to_yaml(document) } else { saved::to_json(document) }
}

fn lacking<R: Report>(format: Format) -> Error {
    let names: Vec<_> = R::FORMATS.iter().map(Format::to_string).collect();
    let why = format!("this report has only the formats {}", names.join(", "));
    Error::new(&format.to_string(), why)
}

fn blaming(format: Format, rendered: Result<String, EncodeError>) -> Result<String, Error> {
    rendered.map_err(|failure| Error::new(&format.to_string(), failure))
}

impl Report for Timeline {
    const FORMATS: &[Format] = &[Text, Yaml, Json, Markdown, Html, Trace, Otlp];

    fn render(&self, format: Format, style: &Style) -> Result<String, Error> {
        let rendered = match format {
            Text => Ok(text::timeline(self, style)),
            Yaml | Json => encode(&saved::timeline::Document::from(self), format),
            Markdown => Ok(markdown::timeline(self)),
            Html => html::timeline(self),
            Trace => Ok(trace::runs([self])),
            Otlp => otlp::timeline(self),
            Junit | Github => return Err(lacking::<Self>(format)),
        };
        blaming(format, rendered)
    }

    fn summary(&self) -> String {
        verdict::of_timeline(self)
    }
}

impl Report for Diff {
    const FORMATS: &[Format] = &[Text, Yaml, Json, Markdown, Html, Junit, Github, Trace];

    fn render(&self, format: Format, style: &Style) -> Result<String, Error> {
        let rendered = match format {
            Text => Ok(text::diff(self, style)),
            Yaml | Json => encode(&document::types::DiffDocument::from(self), format),
            Markdown => Ok(markdown::diff(self)),
            Html => html::diff(self),
            Junit => junit::diff(self),
            Github => Ok(github::diff(self)),
            Trace => Ok(trace::runs(self.baselines.iter().chain([&self.candidate]))),
            Otlp => return Err(lacking::<Self>(format)),
        };
        blaming(format, rendered)
    }

    fn summary(&self) -> String {
        format!("{}  {}", verdict::word(self.verdict()), verdict::of_diff(self).join("; "))
    }
}

impl Report for Matrix {
    const FORMATS: &[Format] = &[Text, Yaml, Json, Markdown, Html, Junit, Github];

    fn render(&self, format: Format, style: &Style) -> Result<String, Error> {
        let rendered = match format {
            Text => Ok(text::matrix(self, style)),
            Yaml | Json => encode(&document::types::MatrixDocument::from(self), format),
            Markdown => Ok(markdown::matrix(self)),
            Html => html::matrix(self),
            Junit => junit::matrix(self),
            Github => Ok(github::matrix(self)),
            Trace | Otlp => return Err(lacking::<Self>(format)),
        };
        blaming(format, rendered)
    }

    fn summary(&self) -> String {
        format!("{}  {}", verdict::word(self.verdict()), verdict::of_matrix(self).join("; "))
    }
}
