//! Records and objects to milestones.
//!
//! Every reader sees every record and keeps what it recognises, so a source is found by content.
//! A reader gives [`Track`]s. `select` picks those that count, and `assemble` joins them into one
//! [`Account`] for each source and run.

mod advice;
mod ansible;
mod apiserver;
pub mod assemble;
mod audit;
pub mod command;
mod complaint;
pub mod document;
pub mod health;
pub mod input;
pub mod last_words;
pub mod log;
mod merge;
pub mod objects;
pub mod outcome;
mod rules;
pub mod select;
mod track;

use std::io;

pub use self::advice::Advice;
pub use self::assemble::Account;
use self::log::{Form, Record, Sink};
pub use self::merge::{Sightings, merge_into};
pub use self::rules::{OwnRules, Pattern, RuleSet};
pub use self::track::{Certainty, Clock, Dating, Process, Start, TooManyMilestones, Track};

type Result<T, E = TooManyMilestones> = std::result::Result<T, E>;

/// All readers of logs, at work on one file.
#[derive(Clone, Default)]
pub struct Readers<'a> {
    server: apiserver::ApiServer,
    audit: audit::Audit,
    ansible: ansible::Ansible,
    rules: rules::Rules<'a>,
    unknown: advice::Unknown,
}

/// What one file held.
pub struct Found {
    pub tracks: Vec<Track>,
    /// What the file seems to be, in case nothing in the input can be read.
    pub advice: Option<Advice>,
}

impl<'a> Readers<'a> {
    pub fn new(own: OwnRules<'a>) -> Self {
        Self { rules: rules::Rules::new(own), ..Self::default() }
    }

    /// Whether none of these lines can be a milestone for any reader, or wake one.
    #[cfg(feature = "watch")]
    pub fn sleep_through(&self, lines: &[u8]) -> bool {
        // A server's records name a Go file or are JSON. Colours and JSON's escapes may hide any sign.
        let may_be_record = memchr::memmem::find(lines, b".go:").is_some()
            || memchr::memchr3(b'{', 0x1b, 0xa0, lines).is_some();
        !may_be_record
            && !self.server.is_certain()
            && self.ansible.sleeps_through(lines)
            && self.rules.sleeps_through(lines)
    }

    pub fn finish(self) -> io::Result<Found> {
        if self.server.is_newest_first() {
            return Err(io::Error::other(
                "this server's log has its newest record first; export it oldest first, or turn it \
                 round with `tac`",
            ));
        }
        self.found().map_err(io::Error::other)
    }

    fn found(mut self) -> Result<Found> {
        let mut tracks = self.ansible.finish()?;
        let of_rules = self.rules.finish()?;
        let advice =
            [self.ansible.advice(), self.audit.advice(), self.server.advice(), self.rules.advice()];
        let advice = advice.into_iter().flatten().chain(self.unknown.advice()).min();
        tracks.extend(of_rules);
        outcome::settle_errors(&mut tracks);
        tracks.extend(self.audit.finish()?);
        tracks.extend(self.server.finish()?);
        Ok(Found { tracks, advice })
    }

    #[inline]
    fn read(&mut self, record: &Record<'_>) -> Result<()> {
        self.server.read(record)?;
        let is_text = matches!(record.form, Form::Text);
        let is_audit_event = is_text && self.audit.read(record)?;
        if is_text && !is_audit_event {
            self.ansible.read(record)?;
            self.unknown.read(record);
        }
        // A cluster's own logs are the long ones, and are not searched for a deploy tool's lines.
        self.rules.read(record, !is_audit_event && !self.server.is_certain())
    }
}

impl Sink for Readers<'_> {
    #[inline]
    fn record(&mut self, record: &Record<'_>) -> io::Result<()> {
        self.read(record).map_err(io::Error::other)
    }
}
