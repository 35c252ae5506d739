//! Why an input gives no run.

use crate::base::{Error, ErrorKind, counted};
use crate::model::Source;
use crate::read::{Advice, TooManyMilestones, input, objects};

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Input(#[from] input::Error),
    #[error(transparent)]
    TooManyMilestones(#[from] TooManyMilestones),
    #[error(transparent)]
    Objects(#[from] objects::Error),
    /// Nothing else was found beside a member that could not be read.
    #[error("{0}")]
    Unreadable(String),
    #[error("it is empty; check the step that saves the log")]
    Empty,
    #[error(
        "this folder holds no saved timeline, and no log or dump that bootdiff reads; check the path"
    )]
    EmptyFolder,
    #[error("its timestamps lie over sixty years apart; remove the lines with a wrong date")]
    ImpossibleDates,
    #[error(transparent)]
    Advice(Advice),
    #[error(
        "no log with timestamps, dump of objects or saved timeline was recognised in it; the quickest \
         to get is `kubectl get all,crds,nodes,events -A -o json`. If it is UTF-16 without a byte order mark, convert it with `iconv -f UTF-16LE -t UTF-8`"
    )]
    Unrecognised,
    #[error(
        "it has no {wanted} source, only {held}; name another with --source, or leave that flag out"
    )]
    NoSuchSource { wanted: Source, held: String },
    #[error(
        "--since applies only to a dump or a stream of objects, and this is {0}; leave the flag out, or choose the objects with `--source objects`"
    )]
    SinceWithoutObjects(String),
    #[cfg(feature = "watch")]
    #[error(
        "neither the cluster nor the command's output shows a milestone; check the kubeconfig, or write `patterns` for the output"
    )]
    NothingRecorded,

    #[error("it holds {}; name one of them, or the newest with #last:{list}", counted(*count, "run"))]
    WhichRun { count: usize, list: String },
}

impl Problem {
    pub fn is_several_runs(&self) -> bool {
        use objects::Error::{SeveralClusters, SeveralDeployments};
        matches!(self, Self::WhichRun { .. } | Self::Objects(SeveralClusters | SeveralDeployments))
    }

    pub fn about(self, subject: &str) -> Error {
        let kind = match &self {
            Self::Input(error) if error.is_absent() => ErrorKind::Absent,
            Self::EmptyFolder => ErrorKind::Absent,
            #[cfg(feature = "watch")]
            Self::NothingRecorded => ErrorKind::Input,
            Self::SinceWithoutObjects(_)
            | Self::Input(_)
            | Self::Objects(_)
            | Self::Unreadable(_)
            | Self::TooManyMilestones(_)
            | Self::ImpossibleDates => ErrorKind::Input,
            Self::Empty | Self::Advice(_) | Self::Unrecognised | Self::NoSuchSource { .. } => {
                ErrorKind::Unrecognised
            }
            Self::WhichRun { .. } => ErrorKind::SeveralRuns,
        };
        kind.about(subject, self)
    }
}
