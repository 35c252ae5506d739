//! JSON Schemas, generated from the types that read and write the documents.

use std::str::FromStr;

use schemars::generate::SchemaSettings;
use serde::Serialize;

use crate::base::Error;
use crate::compare::config;
use crate::report::formats::document::types::{DiffDocument, MatrixDocument};
use crate::timeline::saved;

/// A kind of file that has a JSON Schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Schema {
    /// `bootdiff/timeline/v1`.
    Timeline,
    /// `bootdiff/diff/v1`.
    Diff,
    /// `bootdiff/matrix/v1`.
    Matrix,
    /// `bootdiff.yaml`.
    Config,
}

impl Schema {
    /// Every schema.
    pub const ALL: &[Self] = &[Self::Timeline, Self::Diff, Self::Matrix, Self::Config];

    /// The schema as JSON, draft 2020-12.
    pub fn to_json(self) -> String {
        let settings = SchemaSettings::draft2020_12();
        let written = settings.clone().for_serialize().into_generator();
        let schema = match self {
            Self::Timeline => written.into_root_schema_for::<saved::timeline::Document>(),
            Self::Diff => written.into_root_schema_for::<DiffDocument<'_>>(),
            Self::Matrix => written.into_root_schema_for::<MatrixDocument<'_>>(),
            Self::Config => settings.into_generator().into_root_schema_for::<config::Settings>(),
        };
        serde_json::to_string_pretty(&schema).expect("a schema is JSON already") + "\n"
    }
}

serde_plain::derive_display_from_serialize!(Schema);

impl FromStr for Schema {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        crate::base::error::one_of(Self::ALL, name)
    }
}
