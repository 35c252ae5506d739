//! What a reader should know about a result, though it does not decide the verdict.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::Text;

/// Something to know about a run or a comparison.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    /// Such as `restarted`. Later releases may add codes.
    #[schemars(with = "String")]
    pub(crate) code: Code,
    pub(crate) message: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    Parallel,
    PartialView,
    Restarted,
    NoStart,
    OpenEnd,
    UnusedExpectation,
    ClockJump,
    UnreadableRecords,
    UnreadableFile,
    AfterBootstrap,
    FailedBaseline,

    FewRuns,
    OddBaseline,
    NoBaseline,

    Unplaced,
    UnusedName,
    FewerHosts,

    ShortLived,
    LaterRelease,
    /// Earlier releases saved this warning, and loading drops it.
    #[serde(rename = "readiness-lost")]
    Retired,
    /// Written by a later release.
    #[serde(other)]
    Other,
}

impl Warning {
    pub(crate) fn new(code: Code, message: impl Into<Text>) -> Self {
        Self { code, message: message.into() }
    }

    /// The same warning among those of other runs.
    pub(crate) fn about(&self, label: &str) -> Self {
        Self::new(self.code, format!("{label}: {}", self.message))
    }

    /// The stable name of this kind of warning, such as `restarted`.
    pub fn code(&self) -> &'static str {
        match self.code {
            Code::Retired => "other",
            code => serde_variant::to_variant_name(&code).unwrap_or("other"),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}]", self.message, self.code())
    }
}
