//! A line that is a JSON object: a collector's envelope, or a program's own record.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::members::{self, Raw};
use super::{Severity, prefix};
use crate::base::stamp::Stamp;

static STAGE_TIME: LazyLock<Finder<'static>> =
    LazyLock::new(|| Finder::new("\"stageTimestamp\":\""));

const AUDIT_EVENT: &[u8] = b"{\"kind\":\"Event\"";

/// Whether the text begins as an audit event, a server's record or Docker's envelope does.
pub fn is_familiar(text: &[u8]) -> bool {
    [AUDIT_EVENT, b"{\"ts\":", b"{\"log\":"].iter().any(|opening| text.starts_with(opening))
}

/// The time of an audit event as the server writes it, whose bodies may take megabytes.
pub fn audit_stamp(line: &[u8]) -> Option<Stamp> {
    line.starts_with(AUDIT_EVENT).then_some(())?;
    let key = STAGE_TIME.find_iter(line).last()?;
    Stamp::parse(&line[key + STAGE_TIME.needle().len()..]).map(|(stamp, _)| stamp)
}

/// A line exactly as Docker writes it: whether it went to standard error, and when. Its text is
/// put in `payload`. Any other spelling is left to [`JsonRecord`].
#[inline]
pub fn docker_line(line: &[u8], payload: &mut Vec<u8>) -> Option<(bool, Stamp)> {
    payload.clear();
    let rest = members::unescape(line.strip_prefix(b"{\"log\":\"")?, payload)?;
    let (stream, rest) = rest.strip_prefix(b",\"stream\":\"")?.split_first_chunk::<6>()?;
    let (stamp, rest) = Stamp::parse(rest.strip_prefix(b"\",\"time\":\"")?)?;
    (rest == b"\"}").then_some((stream == b"stderr", stamp))
}

/// The members that mean something. Where a key is repeated, the first counts.
#[derive(Default)]
pub struct JsonRecord<'a> {
    text: &'a [u8],
    ts: Option<Raw<'a>>,
    time: Option<Raw<'a>>,
    message: Option<Raw<'a>>,
    caller: Option<Raw<'a>>,
    verbosity: Option<Raw<'a>>,
    level: Option<Raw<'a>>,
    payload: Option<Raw<'a>>,
    stream: Option<Raw<'a>>,
    /// A host or a pod, and a program or a container.
    writer: [Option<Raw<'a>>; 2],
    /// Whether it has keys that Docker's envelope lacks, and that a record's header lacks.
    is_more_than_docker: bool,
    has_values: bool,
}

/// How klog refers to an object.
#[derive(Deserialize)]
struct KlogReference {
    name: String,
    namespace: String,
}

fn is_header(key: &[u8]) -> bool {
    matches!(key, b"ts" | b"caller" | b"msg" | b"v")
}

impl<'a> JsonRecord<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let mut object = Self { text, ..Self::default() };
        members::split(text, |key, value| {
            object.is_more_than_docker |= !matches!(key, b"log" | b"stream" | b"time" | b"attrs");
            object.has_values |= !is_header(key);
            let slot = match key {
                b"ts" => &mut object.ts,
                b"time"
                | b"stageTimestamp"
                | b"__REALTIME_TIMESTAMP"
                | b"timestamp"
                | b"@timestamp" => &mut object.time,
                b"msg" => &mut object.message,
                b"caller" => &mut object.caller,
                b"v" => &mut object.verbosity,
                b"level" => &mut object.level,
                b"log" | b"MESSAGE" | b"message" | b"line" | b"textPayload" => &mut object.payload,
                b"stream" => &mut object.stream,
                b"_HOSTNAME" | b"podName" | b"logStreamName" => &mut object.writer[0],
                b"SYSLOG_IDENTIFIER" | b"containerName" => &mut object.writer[1],
                _ => return,
            };
            slot.get_or_insert(value);
        })?;
        Some(object)
    }

    pub fn stamp(&self) -> Option<Stamp> {
        let written = self.ts.or(self.time)?.bare();
        Stamp::from_epoch(written).or_else(|| Stamp::parse(written).map(|(stamp, _)| stamp))
    }

    /// What an envelope holds. journald writes a list of bytes if any is not printable.
    pub fn payload(&self) -> Option<Cow<'a, [u8]>> {
        self.payload?.string().or_else(|| self.payload?.decoded::<Vec<u8>>().map(Cow::Owned))
    }

    /// For Docker's own envelope, whether the payload went to standard error.
    pub fn docker_stream(&self) -> Option<bool> {
        if self.is_more_than_docker {
            None
        } else {
            self.stream.map(|stream| stream.bare() == b"stderr")
        }
    }

    pub fn name_writer(&self, origin: &mut Vec<u8>) {
        for name in self.writer.iter().flatten() {
            prefix::name_writer(origin, name.bare());
        }
    }

    pub fn message(&self) -> Option<Cow<'a, [u8]>> {
        self.message?.string()
    }

    /// For a record of `--logging-format=json`: its severity, and its source file.
    pub fn kubernetes_header(&self) -> Option<(Severity, &'a [u8])> {
        if self.ts.is_none() || self.level.is_some() {
            return None;
        }
        let caller = self.caller.map_or(&b""[..], Raw::bare);
        let severity = if self.verbosity.is_none() { Severity::Error } else { Severity::Info };
        Some((severity, caller.rsplit(|&b| b == b'/').next().unwrap_or(caller)))
    }

    /// The message as klog would have written it, so that sources know one form only.
    pub fn as_klog<'m>(&self, message: &'m [u8], out: &'m mut Vec<u8>) -> &'m [u8] {
        if !self.has_values {
            return message.trim_ascii_end();
        }
        out.clear();
        let mut write = |pieces: &[&[u8]]| {
            for piece in pieces {
                out.extend_from_slice(piece)
            }
        };
        write(&[b"\"", message.trim_ascii_end(), b"\""]);
        members::split(self.text, |key, value| {
            let may_refer = value.0.starts_with(b"{")
                && memchr::memmem::find(value.0, b"\"namespace\"").is_some();
            match may_refer.then(|| value.decoded()).flatten() {
                Some(KlogReference { name, namespace }) => {
                    write(&[b" ", key, b"=\"", namespace.as_bytes(), b"/", name.as_bytes(), b"\""]);
                }
                None if is_header(key) => {}
                None => write(&[b" ", key, b"=", value.0]),
            }
        });
        out
    }
}
