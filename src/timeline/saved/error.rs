//! Why a saved timeline cannot be read.

use super::SCHEMA;
use crate::base::{Text, limits};
use crate::read::TooManyMilestones;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("its schema is {0}, and this release reads {SCHEMA}; upgrade bootdiff")]
    Newer(Text),
    #[error("this is a report ({0}), not a run; give a log, or the output of `bootdiff timeline`")]
    Report(Text),
    #[error("the saved timeline is damaged: {0}; save it again with `bootdiff timeline`")]
    Damaged(String),
    #[error(
        "the saved timeline is larger than the limit of {} MiB; give the log instead",
        limits::TIMELINE_BYTES / limits::MIB
    )]
    TooLarge,
    #[error(transparent)]
    TooManyMilestones(#[from] TooManyMilestones),
}
