//! What a log says about a run, before the catalogue interprets it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::generated;
use crate::text::Text;
use crate::time::Micros;

/// What sort of thing a milestone is.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    ControlPlane,
    Service,
    ApiGroup,
    FirstUse,
    Workload,
    HelmRelease,
    Play,
    Role,
    Task,
    Custom,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Where a record stands in the input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Set where the run came from a directory or an archive.
    pub file: Option<Text>,
    /// Counted from 1; 0 if unknown.
    pub line: u64,
    /// Bytes from the start of the decoded text, for logs that have lost their newlines.
    pub offset: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}, ")?;
        }
        match self.line {
            0 => Ok(()),
            1 if self.offset > 0 => write!(f, "byte {}", self.offset),
            line => write!(f, "line {line}"),
        }
    }
}

/// The facts of a milestone: the first time that a log shows something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sighting {
    pub at: Micros,
    pub kind: Kind,
    pub name: Text,
    pub place: Place,
    /// Whose it is, where the source knows: a task's role, a pattern's component.
    pub owner: Option<Text>,
    /// When a Helm release had been installed.
    pub end: Option<Micros>,
    /// The time spent in a play, a role or a task, over all of its calls.
    pub took: Option<Micros>,
    /// How often a role was called, if more than once.
    pub calls: Option<u32>,
    pub failed: bool,
    /// It existed before `at`: a starting server announced it, or the log lacks its creation.
    pub replayed: bool,
}

/// What makes two sightings the same milestone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity(Kind, Text);

impl Sighting {
    pub fn new(at: Micros, kind: Kind, name: Text, place: Place) -> Self {
        Self {
            at,
            kind,
            name,
            place,
            owner: None,
            end: None,
            took: None,
            calls: None,
            failed: false,
            replayed: false,
        }
    }

    pub fn identity(&self) -> Identity {
        let name = &self.name;
        let stable = match (self.kind, name.split_once('/')) {
            (Kind::Service | Kind::Workload | Kind::HelmRelease, Some((namespace, own))) => {
                match (generated::masked(namespace), generated::masked(own)) {
                    (a, b) if a == namespace && b == own => name.clone(),
                    (namespace, own) => format!("{namespace}/{own}").into(),
                }
            }
            (Kind::Role, _) => short_role(name).into(),
            (Kind::Task, _) => match name.split_once(" : ") {
                Some((role, task)) if !role.contains(' ') => {
                    format!("{} : {task}", short_role(role)).into()
                }
                _ => name.clone(),
            },
            _ => name.clone(),
        };
        Identity(self.kind, stable)
    }

    pub fn shift(&mut self, by: Micros) {
        self.at += by;
        self.end = self.end.map(|end| end + by);
    }
}

/// An Ansible role without its collection or path, spelled as components are.
pub fn short_role(role: &str) -> String {
    let own = role.rsplit(['.', '/']).find(|word| !word.is_empty());
    own.unwrap_or(role).replace('_', "-")
}

/// What the server complained about.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Complaint {
    Restart,
    Webhook,
    AggregatedApi,
    SlowRequest,
    #[serde(other)]
    Error,
}

/// All complaints of one meaning within one gap between milestones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub kind: Complaint,
    pub message: Text,
    pub count: u64,
    pub at: Micros,
    pub until: Micros,
    /// That of the first.
    pub place: Place,
}
