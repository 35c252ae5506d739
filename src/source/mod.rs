//! Records to milestones.
//!
//! Every reader sees every record and keeps what it recognises, so a source is found by content.
//! A new source is a file with a [`Reader`], named in [`Source`] and in [`Readers::new`].

mod ansible;
mod apiserver;
mod audit;
mod part;
mod patterns;

use std::str::FromStr;
use std::{fmt, io};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::part::{Life, Part, Start, TooManyMilestones, Trust};
pub use self::patterns::Pattern;
use crate::error::Error;
use crate::log::{Record, Sink};

/// A kind of log that bootdiff reads. The most telling comes first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Source {
    /// The output of `ansible-playbook`.
    Ansible,
    /// A Kubernetes audit log.
    Audit,
    /// The API server's own log.
    KubeApiserver,
    /// Any log with timestamps, read by the configuration's `patterns` alone.
    Patterns,
}

impl Source {
    /// Every source, the most telling first.
    pub const ALL: &[Self] = &[Self::Ansible, Self::Audit, Self::KubeApiserver, Self::Patterns];

    /// Whether the log states how long each step took, one step after another.
    pub(crate) fn measures_time(self) -> bool {
        self == Self::Ansible
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        crate::error::one_of(Self::ALL, name)
    }
}

type Result<T, E = TooManyMilestones> = std::result::Result<T, E>;

/// Gathers one source's milestones from the records of one file.
trait Reader: Send {
    fn read(&mut self, record: &Record<'_>) -> Result<()>;

    /// How many runs have begun so far.
    fn runs(&self) -> usize;

    /// If the file came close to this source: what is wrong with it, and how to get the right one.
    fn advice(&self) -> Option<&'static str> {
        None
    }

    fn finish(self: Box<Self>) -> Result<Vec<Part>>;
}

/// All readers, at work on one file.
pub struct Readers<'a> {
    built_in: Vec<Box<dyn Reader>>,
    patterns: patterns::Patterns<'a>,
}

/// What one file held.
pub struct Yield {
    pub parts: Vec<Part>,
    pub advice: Option<&'static str>,
}

impl<'a> Readers<'a> {
    pub fn new(patterns: &'a [Pattern]) -> Self {
        let built_in: Vec<Box<dyn Reader>> = vec![
            Box::<ansible::Ansible>::default(),
            Box::<audit::Audit>::default(),
            Box::<apiserver::ApiServer>::default(),
        ];
        Self { built_in, patterns: patterns::Patterns::new(patterns) }
    }

    pub fn finish(self) -> Result<Yield> {
        let built_in_advice = self.built_in.iter().find_map(|reader| reader.advice());
        let advice = self.patterns.advice().or(built_in_advice);
        let mut parts = self.patterns.finish();
        for reader in self.built_in {
            parts.extend(reader.finish()?);
        }
        Ok(Yield { parts, advice })
    }
}

impl Sink for Readers<'_> {
    #[inline]
    fn record(&mut self, record: &Record<'_>) -> io::Result<()> {
        for reader in &mut self.built_in {
            reader.read(record).map_err(io::Error::other)?;
        }
        let runs = || self.built_in.iter().map(|reader| reader.runs()).sum();
        self.patterns.read(record, runs).map_err(io::Error::other)
    }
}
