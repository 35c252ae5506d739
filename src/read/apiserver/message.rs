//! The few messages that mark progress. Their wording is stable, unlike their source lines.

use crate::model::Kind;

pub enum Message<'a> {
    /// The first line of a start, unless `--external-hostname` is set.
    Starting {
        address: &'a [u8],
    },
    /// Older kubelets, proxies and schedulers write this too.
    Version(&'a [u8]),
    AdmissionLoaded,
    /// Only the kube-apiserver, of all API servers, reconciles endpoints.
    Reconciler,
    Serving,
    /// Written once in a cluster's life, by its first server.
    NewCluster,
    Milestone(Kind, &'a [u8]),
    /// A first use as the oldest servers write it: `{apps deployments}`.
    BracedFirstUse {
        group: &'a [u8],
        resource: &'a [u8],
    },
    /// The beginning of a milestone's message, cut off.
    Torn,
}

impl<'a> Message<'a> {
    #[inline]
    pub fn of(text: &'a [u8]) -> Option<Self> {
        let when = |prefix: &[u8], message| text.starts_with(prefix).then_some(message);
        let milestone =
            |kind, name: Option<_>| name.map_or(Self::Torn, |n| Self::Milestone(kind, n));
        match text.first()? {
            b'"' => {
                let rest = text.strip_prefix(b"\"allocated clusterIPs\"")?;
                Some(milestone(Kind::Service, service(rest)))
            }
            b'A' => {
                Some(milestone(Kind::ApiGroup, group(text.strip_prefix(b"Adding GroupVersion")?)))
            }
            b'q' => {
                let rest = text.strip_prefix(b"quota admission added evaluator for")?;
                Some(match rest.strip_prefix(b": {") {
                    Some(pair) => braced(pair).unwrap_or(Self::Torn),
                    None => milestone(Kind::FirstUse, rest.strip_prefix(b": ").and_then(name)),
                })
            }
            b'e' => {
                let rest = text.strip_prefix(b"external host was not specified, using ")?;
                Some(Self::Starting { address: word(rest) })
            }
            b'V' => Some(Self::Version(word(text.strip_prefix(b"Version: ")?))),
            b'L' => {
                let rest = text.strip_prefix(b"Loaded ")?;
                rest[word(rest).len()..].starts_with(b" mutating").then_some(Self::AdmissionLoaded)
            }
            b'U' => when(b"Using reconciler: ", Self::Reconciler),
            b'S' => when(b"Serving securely on ", Self::Serving),
            b'c' => when(b"created PriorityClass system-node-critical", Self::NewCluster),
            _ => None,
        }
    }
}

#[inline]
fn word(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr2(b' ', b'\n', text).unwrap_or(text.len())]
}

#[inline]
fn name(text: &[u8]) -> Option<&[u8]> {
    Some(word(text)).filter(|name| (1..=320).contains(&name.len()))
}

fn service(values: &[u8]) -> Option<&[u8]> {
    const KEY: &[u8] = b" service=\"";
    let value = &values[memchr::memmem::find(values, KEY)? + KEY.len()..];
    let whole = &value[..memchr::memchr(b'"', value)?];
    name(whole).filter(|name| name.len() == whole.len() && name.contains(&b'/'))
}

/// `GROUP RESOURCE}`, where the core group has no name.
fn braced(pair: &[u8]) -> Option<Message<'_>> {
    let group = word(pair);
    let resource = name(pair[group.len()..].trim_ascii_start())?.strip_suffix(b"}")?;
    (group.is_empty() || name(group).is_some())
        .then_some(Message::BracedFirstUse { group, resource })
}

/// ` GROUP VERSION to ResourceManager`. The core group has no name, and flattening takes its space.
#[inline]
fn group(text: &[u8]) -> Option<&[u8]> {
    let text = text.trim_ascii_start();
    let first = name(text)?;
    let rest = text[first.len()..].trim_ascii_start();
    if first == b"v1" && rest.starts_with(b"to ") {
        return Some(b"core");
    }
    rest.starts_with(b"v").then_some(first)
}
