//! The kube-apiserver's own log.

mod complaints;
mod message;
mod server;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use self::{message::Message, server::Server};
use super::{Part, Reader, Result};
use crate::log::{Form, Record};

/// Writers that are told apart in one file. A whole cluster's dump has a few hundred.
const WRITERS: usize = 4096;

/// One stream may mix programs and servers, so each writer is followed on its own.
#[derive(Default)]
pub struct ApiServer {
    /// By origin, for stamps without a year and with one: the two cannot be compared yet.
    writers: [IndexMap<Vec<u8>, Server, FxBuildHasher>; 2],
    /// The previous record's writer, which is nearly always the next one's.
    recent: usize,
    saw_bare_message: bool,
}

impl Reader for ApiServer {
    fn read(&mut self, record: &Record<'_>) -> Result<()> {
        let (Form::Kubernetes { .. }, Some(now)) = (record.form, record.time) else {
            self.saw_bare_message |= Message::of(record.text).is_some();
            return Ok(());
        };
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
        writers[self.recent].read(record, now)
    }

    fn runs(&self) -> usize {
        self.writers.iter().flat_map(IndexMap::values).map(Server::clusters).sum()
    }

    fn advice(&self) -> Option<&'static str> {
        if self.writers.iter().any(|writers| !writers.is_empty()) {
            Some(
                "this is a Kubernetes program's log, but nothing in it shows a kube-apiserver at \
                 work; get that with `kubectl -n kube-system logs -l component=kube-apiserver --tail=-1`",
            )
        } else {
            self.saw_bare_message.then_some(
                "these are kube-apiserver messages without their timestamps; \
                 keep each line's `I0102 15:04:05.000000` header, and do not set --skip-headers",
            )
        }
    }

    fn finish(self: Box<Self>) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        for server in self.writers.into_iter().flat_map(IndexMap::into_values) {
            parts.extend(server.finish()?);
        }
        Ok(parts)
    }
}
