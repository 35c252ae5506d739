//! A line that is a JSON object: a collector's envelope, or a program's own record.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::prefix;
use super::stamp::Stamp;

const PAYLOAD_KEYS: [&str; 4] = ["log", "MESSAGE", "message", "textPayload"];
const TIME_KEYS: [&str; 6] =
    ["ts", "time", "stageTimestamp", "__REALTIME_TIMESTAMP", "timestamp", "@timestamp"];
const WRITER_KEYS: [&str; 6] = [
    "_HOSTNAME",
    "SYSLOG_IDENTIFIER",
    "CONTAINER_NAME",
    "podName",
    "containerName",
    "logStreamName",
];

static STAGE_TIME: LazyLock<Finder<'static>> =
    LazyLock::new(|| Finder::new("\"stageTimestamp\":\""));

/// The time of an audit event as the server writes it. Few events matter, so parsing all of them
/// would take most of the time.
pub fn audit_stamp(line: &[u8]) -> Option<Stamp> {
    line.starts_with(b"{\"kind\":\"Event\"").then_some(())?;
    let key = STAGE_TIME.find_iter(line).last()?;
    Stamp::parse(&line[key + STAGE_TIME.needle().len()..]).map(|(stamp, _)| stamp)
}

/// The members in order, still encoded. Kubernetes repeats keys, which a struct would refuse.
pub struct Object<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

/// How klog refers to an object.
#[derive(Deserialize)]
struct Reference {
    name: String,
    namespace: Option<String>,
}

fn string(value: &RawValue) -> Option<Cow<'_, str>> {
    let inner = value.get().strip_prefix('"')?.strip_suffix('"')?;
    if !inner.contains('\\') {
        return Some(inner.into());
    }
    serde_json::from_str(value.get()).ok().map(Cow::Owned)
}

impl<'a> Object<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        serde_json::from_str(line).ok()
    }

    fn get(&self, key: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(own, _)| own == key).map(|(_, value)| *value)
    }

    pub fn stamp(&self) -> Option<Stamp> {
        TIME_KEYS.iter().filter_map(|key| self.get(key)).find_map(|value| {
            let written = value.get().trim_matches('"');
            match written.parse() {
                Ok(number) => Stamp::from_epoch(number),
                Err(_) => Stamp::parse(written.as_bytes()).map(|(stamp, _)| stamp),
            }
        })
    }

    /// What an envelope holds. journald writes a list of bytes if any is not printable.
    pub fn payload(&self) -> Option<Cow<'a, [u8]>> {
        let value = PAYLOAD_KEYS.iter().find_map(|key| self.get(key))?;
        Some(match string(value) {
            Some(Cow::Borrowed(text)) => text.as_bytes().into(),
            Some(Cow::Owned(text)) => text.into_bytes().into(),
            None => serde_json::from_str::<Vec<u8>>(value.get()).ok()?.into(),
        })
    }

    /// For Docker's own envelope, whether the payload went to standard error.
    pub fn docker_stream(&self) -> Option<bool> {
        let is_docker = |key: &str| matches!(key, "log" | "stream" | "time" | "attrs");
        let stream = self.get("stream").filter(|_| self.0.iter().all(|(key, _)| is_docker(key)))?;
        Some(stream.get() == "\"stderr\"")
    }

    pub fn name_writer(&self, origin: &mut Vec<u8>) {
        for name in WRITER_KEYS.iter().filter_map(|key| string(self.get(key)?)) {
            prefix::name_writer(origin, name.as_bytes());
        }
    }

    pub fn message(&self) -> Option<Cow<'a, str>> {
        string(self.get("msg")?)
    }

    /// For a record of `--logging-format=json`: whether it is an error, and its source file.
    pub fn kubernetes_header(&self) -> Option<(bool, &'a str)> {
        self.get("ts").filter(|_| self.get("level").is_none())?;
        let caller = self.get("caller").map_or("", |caller| caller.get().trim_matches('"'));
        Some((self.get("v").is_none(), caller.rsplit('/').next().unwrap_or(caller)))
    }

    /// The message as klog would have written it, so that sources know one form only.
    pub fn write_as_klog(&self, message: &str, out: &mut Vec<u8>) {
        let is_header = |key: &str| matches!(key, "ts" | "caller" | "msg" | "v");
        let mut values = self.0.iter().filter(|(key, _)| !is_header(key)).peekable();
        let quote: &[u8] = if values.peek().is_some() { b"\"" } else { b"" };
        out.clear();
        for piece in [quote, message.trim_end().as_bytes(), quote] {
            out.extend_from_slice(piece);
        }
        for (key, value) in values {
            let may_refer = value.get().starts_with('{') && value.get().contains("\"name\"");
            let reference = may_refer.then(|| serde_json::from_str(value.get()).ok()).flatten();
            let value: Cow<'_, str> = match reference {
                Some(Reference { name, namespace: Some(namespace) }) => {
                    format!("\"{namespace}/{name}\"").into()
                }
                _ => value.get().into(),
            };
            for piece in [" ", key, "=", &value] {
                out.extend_from_slice(piece.as_bytes());
            }
        }
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members;

        impl<'de> Visitor<'de> for Members {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object<'de>, A::Error> {
                let mut members = Vec::with_capacity(8);
                while let Some((Borrowed(key), value)) = map.next_entry()? {
                    members.push((key, value));
                }
                Ok(Object(members))
            }
        }

        deserializer.deserialize_map(Members)
    }
}
