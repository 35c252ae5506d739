//! The end of a container's log, as `kubectl cluster-info dump` prints it between two banners.

use crate::read::last_words::LastWords;

pub const BANNER: &str = "==== START logs for ";

pub struct PodLog {
    /// As `namespace/name`.
    pub pod: String,
    pub container: String,
    pub words: LastWords,
}

impl PodLog {
    /// Nothing, unless the line is the banner above a log.
    pub fn begun_by(line: &[u8]) -> Option<Self> {
        let title = String::from_utf8_lossy(line.strip_prefix(BANNER.as_bytes())?);
        let word = |index| title.split_whitespace().nth(index).unwrap_or_default().to_owned();
        Some(Self { container: word(1), pod: word(4), words: LastWords::default() })
    }
}
