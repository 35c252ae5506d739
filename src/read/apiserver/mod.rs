//! The kube-apiserver's own log.

mod complaints;
mod message;
mod server;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use self::message::Message;
use self::server::Server;
use super::{Advice, Result, Track};
use crate::base::Micros;
use crate::read::log::{Form, Record};

/// Writers that are told apart in one file. A whole cluster's dump has a few hundred.
const WRITERS: usize = 4096;

/// Source files that every kube-apiserver logs from, even one too old to log a milestone.
const OWN_CALLERS: [&str; 4] =
    ["storage_rbac.go", "autoregister_controller.go", "crdregistration_controller.go", "master.go"];

/// One stream may mix programs and servers, so each writer is followed on its own.
#[derive(Clone, Default)]
pub struct ApiServer {
    /// By origin, for stamps without a year and with one: the two cannot be compared yet.
    writers: [IndexMap<Vec<u8>, Server, FxBuildHasher>; 2],
    /// The previous record's writer, which is nearly always the next one's.
    recent: usize,
    saw_bare_message: bool,
    has_own_callers: bool,
    is_certain: bool,
    steps: TimeSteps,
}

/// How often the time went forward from one record to the next, and how often back.
#[derive(Clone, Default)]
struct TimeSteps {
    latest: Micros,
    forward: u64,
    back: u64,
}

impl TimeSteps {
    #[inline]
    fn note(&mut self, at: Micros) {
        self.forward += u64::from(at > self.latest);
        self.back += u64::from(at < self.latest);
        self.latest = at;
    }
}

impl ApiServer {
    #[inline]
    pub fn read(&mut self, record: &Record<'_>) -> Result<()> {
        let (Form::Kubernetes { caller, .. }, Some(now)) = (record.form, record.time) else {
            if record.text.starts_with(b"panic: ") || record.text.starts_with(b"fatal error: ") {
                for server in
                    self.writers.iter_mut().filter_map(|writers| writers.get_mut(record.origin))
                {
                    server.die(record);
                }
            }
            self.saw_bare_message |= record.time.is_none()
                && matches!(
                    Message::of(record.text),
                    Some(Message::Milestone(..) | Message::NewCluster)
                );
            return Ok(());
        };
        if !self.is_certain {
            self.has_own_callers |=
                OWN_CALLERS.iter().any(|file| caller.starts_with(file.as_bytes()));
        }
        self.steps.note(now.at);
        let writers = &mut self.writers[usize::from(now.has_year)];
        let is_recent = writers.get_index(self.recent).is_some_and(|(origin, _)| {
            origin.len() == record.origin.len() && (origin.is_empty() || origin == record.origin)
        });
        if !is_recent {
            self.recent = writers.get_index_of(record.origin).unwrap_or_else(|| {
                if writers.len() < WRITERS {
                    writers.insert(record.origin.to_vec(), Server::new(record.origin, now));
                }
                writers.len() - 1
            });
        }
        let server = &mut writers[self.recent];
        server.read(record, now)?;
        self.is_certain |= server.is_certain();
        Ok(())
    }

    /// Whether the file has shown that a kube-apiserver wrote to it.
    #[inline]
    pub fn is_certain(&self) -> bool {
        self.is_certain
    }

    pub fn advice(&self) -> Option<Advice> {
        if self.writers.iter().all(IndexMap::is_empty) {
            self.saw_bare_message.then_some(Advice::BareMessages)
        } else if self.is_certain || self.has_own_callers {
            Some(Advice::IdleServer)
        } else {
            Some(Advice::OtherProgram)
        }
    }

    /// Its starts and restarts could not be followed backwards.
    pub fn is_newest_first(&self) -> bool {
        self.is_certain && self.steps.back > self.steps.forward * 2 + 2
    }

    pub fn finish(self) -> Result<Vec<Track>> {
        let mut tracks = Vec::new();
        for server in self.writers.into_iter().flat_map(IndexMap::into_values) {
            tracks.extend(server.finish()?);
        }
        Ok(tracks)
    }
}
