//! Bytes to JSON and YAML objects, streamed.
//!
//! A text of documents is a dump of a cluster, or a cloud's export of its logs. Objects go to one
//! sink. Log lines, whether wrapped by the cloud or printed between the documents, go to another.

pub mod entry;
mod export;
pub mod item;
mod loose;
mod pod_log;
mod recognise;
mod sieve;

mod stream;

use std::io::{self, BufRead, BufReader, Read};

use anstream::adapter::StripBytes;

use self::item::Item;
pub use self::pod_log::PodLog;
pub use self::recognise::recognise;
use self::recognise::{begins_json, begins_yaml, continues_yaml, is_inside_json, is_warning};
use crate::base::limits;
use crate::read::log::{Calendar, Feed, Sink};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Yaml,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(
        "the {0} document is damaged or cut short ({1}); save it again, without other output mixed in"
    )]
    Damaged(&'static str, String),
    #[error("a YAML dump is larger than the limit of {} MiB; save it with `-o json`", limits::YAML_BYTES / limits::MIB)]
    TooLarge,
    #[error(
        "it holds the logs of several clusters, such as {0} and {1}; export one of them, with a \
         filter on resource.labels.cluster_name"
    )]
    SeveralClusters(String, String),
}

fn damaged(syntax: &'static str, cause: impl ToString) -> io::Error {
    io::Error::other(Error::Damaged(syntax, cause.to_string()))
}

/// Whether an error of [`read`] is about a damaged document, and not about a limit or the file.
pub fn is_damage(error: &io::Error) -> bool {
    matches!(error.get_ref().and_then(|inner| inner.downcast_ref()), Some(Error::Damaged(..)))
}

/// Streams a text of documents, and returns what the dates of its log lines say about the calendar.
pub fn read(
    text: &mut dyn Read,
    syntax: Syntax,
    objects: &mut dyn FnMut(Item) -> io::Result<()>,
    pod_logs: &mut Vec<PodLog>,
    records: &mut impl Sink,
) -> io::Result<Calendar> {
    let mut plain = WithoutColours { text, strip: StripBytes::new(), has_escapes: false };
    let mut text = BufReader::with_capacity(1 << 16, &mut plain as &mut dyn Read);
    let mut router = Router { objects, feed: Feed::new(records), cluster: None };
    let (mut line, mut yaml, mut is_in_log) = (Vec::new(), Page::default(), false);
    let mut number = 0;
    loop {
        number += 1;
        line.clear();
        // A compact document may be one line of any length, so only its beginning is read here.
        if text.by_ref().take(limits::MIB as u64).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if let Some(log) = PodLog::begun_by(&line) {
            is_in_log = true;
            pod_logs.push(log);
            router.feed.line(b"", &line, number)?;
        } else if is_in_log {
            let end = memchr::memmem::find(&line, b"==== END logs for ");
            is_in_log = end.is_none();
            if let Some(log) = pod_logs.last_mut()
                && end != Some(0)
            {
                log.words.hear(&line[..end.unwrap_or(line.len())]);
            }
            router.feed.line(b"", &line, number)?;
        } else if syntax == Syntax::Yaml {
            yaml.line(&line, number, &mut router)?;
        } else if begins_json(&line) {
            number += stream::json(&line, &mut text, &mut |item| router.item(item, number))?;
        } else if is_inside_json(&line) {
            return Err(damaged("JSON", format!("line {number} belongs to no document")));
        } else {
            router.feed.line(b"", &line, number)?;
        }
    }
    yaml.close(&mut router)?;
    Ok(router.feed.finish()?.0)
}

/// Sends objects one way and the lines of logs the other.
struct Router<'a, S> {
    objects: &'a mut dyn FnMut(Item) -> io::Result<()>,
    feed: Feed<&'a mut S>,
    /// The cluster that a cloud's export names.
    cluster: Option<String>,
}

impl<S: Sink> Router<'_, S> {
    fn item(&mut self, item: Item, number: u64) -> io::Result<()> {
        if let Some(cluster) = export::cluster(&item) {
            let first = self.cluster.get_or_insert_with(|| cluster.into());
            if first != cluster {
                let several = Error::SeveralClusters(first.clone(), cluster.into());
                return Err(io::Error::other(several));
            }
        }
        match export::unwrapped(&item) {
            Some((writer, line)) => self.feed.line(writer.as_bytes(), line.as_bytes(), number),
            None => (self.objects)(item),
        }
    }
}

/// The YAML document that is being gathered. Its parser needs all of it at once.
#[derive(Default)]
struct Page {
    text: Vec<u8>,
    first_line: u64,
    /// Whether its last line was too long to be read in one piece.
    is_in_line: bool,
    follows_divider: bool,
    has_version: bool,
}

impl Page {
    fn line(
        &mut self,
        line: &[u8],
        number: u64,
        router: &mut Router<'_, impl Sink>,
    ) -> io::Result<()> {
        let is_version = line.starts_with(b"apiVersion:");
        let is_open = !self.text.is_empty() || self.follows_divider;
        let is_in_flow = match self.text.first() {
            Some(first) => *first == b'{' && line.starts_with(b"}"),
            None => line.trim_ascii_end() == b"{",
        };
        if !self.is_in_line && !is_in_flow {
            if is_warning(line) {
                return router.feed.line(b"", line, number);
            } else if !(begins_yaml(line) || (is_open && continues_yaml(line))) {
                self.close(router)?;
                self.follows_divider = line.starts_with(b"---");
                return router.feed.line(b"", line, number);
            } else if is_version && self.has_version {
                // `cat` joins two files without a divider.
                self.close(router)?;
            }
        }
        if self.text.is_empty() {
            self.first_line = number;
        }
        self.text.extend_from_slice(line);
        (self.is_in_line, self.has_version) =
            (!line.ends_with(b"\n"), self.has_version || is_version);
        if self.text.len() > limits::YAML_BYTES {
            Err(io::Error::other(Error::TooLarge))
        } else {
            Ok(())
        }
    }

    fn close(&mut self, router: &mut Router<'_, impl Sink>) -> io::Result<()> {
        let Self { text, first_line, .. } = std::mem::take(self);
        let text = String::from_utf8_lossy(&text);
        let dated = |(at, key): (usize, &str)| {
            text[at + key.len()..].trim_start_matches([' ', '"', '\'']).starts_with(['1', '2'])
        };
        if text.match_indices("creationTimestamp:").any(dated) {
            return stream::yaml(&text, &mut |item| router.item(item, 0));
        }
        // These are manifests that no cluster has seen, which a deploy script may print in its log.
        let mut lines = text.lines().zip(first_line..);
        lines.try_for_each(|(line, number)| router.feed.line(b"", line.as_bytes(), number))
    }
}

/// A text without the colours that `jq -C` or a terminal's recording leave in it.
struct WithoutColours<'a> {
    text: &'a mut dyn Read,
    strip: StripBytes,
    has_escapes: bool,
}

impl Read for WithoutColours<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.text.read(buffer)?;
            self.has_escapes =
                self.has_escapes || memchr::memchr(0x1b, &buffer[..length]).is_some();
            if length == 0 || !self.has_escapes {
                return Ok(length);
            }
            let plain = self.strip.strip_next(&buffer[..length]).collect::<Vec<_>>().concat();
            buffer[..plain.len()].copy_from_slice(&plain);
            if !plain.is_empty() {
                return Ok(plain.len());
            }
        }
    }
}
