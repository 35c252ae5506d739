//! Passes the command's output on at once, and reads it with the time at which each line arrived.

use std::io::{self, PipeReader, Read};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use bootdiff::watch::Output;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::console::{Chunk, Console, Stream};

/// A longer line is read in pieces.
const LINE_BYTES: usize = 1 << 20;
/// With this much unwritten, the command has to wait for its reader.
const BACKLOG_BYTES: usize = 4 << 20;
const GLANCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
/// How long the rest of the output is waited for, if something in the background keeps on printing.
const DRAINING: Duration = Duration::from_secs(2);

/// One of the command's two streams.
pub struct Pipe {
    file: PipeReader,
    stream: Stream,
    /// The beginning of a line whose end has not come yet.
    rest: Vec<u8>,
}

impl Pipe {
    pub fn new(reader: PipeReader, stream: Stream) -> Self {
        Self { file: reader, stream, rest: Vec::new() }
    }
}

pub struct Relay<'a> {
    console: &'a Console,
    output: Mutex<Output<'a>>,
    /// How often the pipes have been found empty. The greatest number says that they have ended.
    lulls: AtomicUsize,
    is_draining: AtomicBool,
    is_closed: AtomicBool,
}

impl<'a> Relay<'a> {
    pub fn new(output: Output<'a>, console: &'a Console) -> Self {
        Self {
            console,
            output: output.into(),
            lulls: Default::default(),
            is_draining: false.into(),
            is_closed: false.into(),
        }
    }

    pub fn output(&self) -> MutexGuard<'_, Output<'a>> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns when the pipes have ended or the relay has been closed.
    ///
    /// Of lines that wait in two pipes, nobody knows which came first. They are read in the order of the `pipes`, which
    /// is right for a command that ends with an error.
    pub fn follow(&self, mut pipes: Vec<Pipe>) {
        let mut chunk = vec![0; 1 << 16];
        while !pipes.is_empty() {
            // What a command has left in its pipes must be read even if the reader has stalled.
            let most = BACKLOG_BYTES * if self.is_draining.load(SeqCst) { 2 } else { 1 };
            if self.is_closed.load(SeqCst) {
                return pipes.into_iter().for_each(hand_over);
            } else if self.console.backlog() > most {
                std::thread::sleep(Duration::from_millis(1));
                continue;
            }
            // The last pipe is asked first, so what was written before its line is seen in the others too.
            let asked = pipes.iter().rev().map(|pipe| PollFd::new(&pipe.file, PollFlags::IN));
            let mut asked: Vec<_> = asked.collect();
            if poll(&mut asked, Some(&GLANCE)) == Ok(0) {
                self.lulls.fetch_add(1, SeqCst);
            }
            let mut has_news: Vec<_> =
                asked.iter().map(|pipe| !pipe.revents().is_empty()).collect();
            pipes.retain_mut(|pipe| has_news.pop() != Some(true) || self.pass_on(pipe, &mut chunk));
        }
        self.lulls.store(usize::MAX, SeqCst);
    }

    /// Returns whether the pipe is still open.
    fn pass_on(&self, Pipe { file, stream, rest }: &mut Pipe, chunk: &mut [u8]) -> bool {
        let length = match file.read(chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return true,
            Ok(0) | Err(_) => {
                self.output().read(rest, SystemTime::now());
                return false;
            }
            Ok(length) => length,
        };
        self.console.send(Chunk::Output(chunk[..length].to_vec(), *stream));
        rest.extend_from_slice(&chunk[..length]);
        let overlong = if rest.len() > LINE_BYTES { rest.len() } else { 0 };
        let whole = memchr::memrchr(b'\n', rest).map_or(overlong, |end| end + 1);
        self.output().read(rest.drain(..whole).as_slice(), SystemTime::now());
        true
    }

    /// Waits until what a command that has ended left in its pipes has been read.
    pub fn drain(&self) {
        self.is_draining.store(true, SeqCst);
        let deadline = Instant::now() + DRAINING;
        // The lull that is going on may have begun before the command's last line.
        let awaited = self.lulls.load(SeqCst).saturating_add(2);
        while self.lulls.load(SeqCst) < awaited && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    pub fn close(&self) {
        self.is_closed.store(true, SeqCst);
    }
}

/// A process that the command has left in the background still holds the pipe. Without a reader that
/// outlives bootdiff, the next line that it prints would kill it.
fn hand_over(Pipe { file, stream, .. }: Pipe) {
    let target = if stream == Stream::Out { Stdio::inherit() } else { io::stderr().into() };
    let _ = Command::new("cat").stdin(file).stdout(target).stderr(Stdio::null()).spawn();
}
