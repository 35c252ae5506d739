//! Reads the output of the deployment's command as it comes, each line once.

use std::io;
use std::time::SystemTime;

use crate::base::Text;
use crate::read::Readers;
use crate::read::last_words::LastWords;
use crate::read::log::Feed;
use crate::read::select::Log;
use crate::timeline::load::Loader;

/// Up to this much output, every line is searched for errors to quote.
const READ_IN_FULL: usize = 8 << 20;
/// If this much arrives at once, the command prints faster than it is read, and would be slowed down.
const FLOOD: usize = 2 << 10;

/// What the command has printed so far. The lines themselves are not kept.
#[derive(Clone)]
pub struct Output<'a> {
    feed: Feed<Readers<'a>>,
    lines: u64,
    bytes: usize,
    words: LastWords,
    /// Why the rest could not be read.
    failure: Option<String>,
}

impl<'a> Output<'a> {
    /// It is read by the rules of the loader's configuration.
    pub fn new(loader: Loader<'a>) -> Self {
        Self {
            feed: Feed::new(loader.readers()),
            lines: 0,
            bytes: 0,
            words: LastWords::default(),
            failure: None,
        }
    }

    /// Takes whole lines that arrived at one time.
    pub fn read(&mut self, mut lines: &[u8], arrived: SystemTime) {
        self.bytes += lines.len();
        // Of a flood of lines that mean nothing, only the last is read, since a step may begin with it.
        if self.bytes > READ_IN_FULL
            && lines.len() > FLOOD
            && self.feed.sink().sleep_through(lines)
            && let Some(end) = memchr::memrchr(b'\n', lines.trim_ascii_end())
        {
            self.lines += memchr::memchr_iter(b'\n', &lines[..=end]).count() as u64;
            lines = &lines[end + 1..];
        }
        self.words.hear_all(lines);
        let mut stamped = format!("{} ", humantime::format_rfc3339_micros(arrived)).into_bytes();
        let stamp_bytes = stamped.len();
        for line in lines.split_inclusive(|byte| *byte == b'\n') {
            if self.failure.is_some() {
                return;
            }
            self.lines += 1;
            stamped.truncate(stamp_bytes);
            stamped.extend_from_slice(line.trim_ascii_end());
            self.failure =
                self.feed.whole_line(&stamped, self.lines).err().map(|why| why.to_string());
        }
    }

    pub(crate) fn last_words(&self) -> Vec<Text> {
        self.words.pick()
    }

    /// The log as if it ended `now`.
    pub(crate) fn into_log(mut self, now: SystemTime) -> io::Result<Log> {
        // A step that is still at work lasts until now, and not only until its last line.
        self.read(b".", now);
        if let Some(failure) = self.failure {
            return Err(io::Error::other(failure));
        }
        let (calendar, readers) = self.feed.finish()?;
        Ok(Log { name: Text::default(), calendar, tracks: readers.finish()?.tracks })
    }
}
