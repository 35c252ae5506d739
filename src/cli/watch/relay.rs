//! Passes the command's output on at once, and reads it with the time at which each line arrived.

use std::fs::File;
use std::io::{self, Read};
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

pub struct Relay<'a> {
    console: &'a Console,
    output: Mutex<Output<'a>>,
    /// For each stream, how often its pipe has been found empty. The greatest number says that it has ended.
    lulls: [AtomicUsize; 2],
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

    /// Returns when the pipe has ended or the relay has been closed.
    pub fn follow(&self, mut pipe: File, stream: Stream) {
        let (mut chunk, mut rest) = (vec![0; 1 << 16], Vec::new());
        let lulls = &self.lulls[stream as usize];
        loop {
            // What a command has left in its pipes must be read even if the reader has stalled.
            let most = BACKLOG_BYTES * if self.is_draining.load(SeqCst) { 2 } else { 1 };
            if self.is_closed.load(SeqCst) {
                return hand_over(pipe, stream);
            } else if self.console.backlog() > most {
                std::thread::sleep(Duration::from_millis(1));
                continue;
            } else if poll(&mut [PollFd::new(&pipe, PollFlags::IN)], Some(&GLANCE)) != Ok(1) {
                lulls.fetch_add(1, SeqCst);
                continue;
            }
            let length = match pipe.read(&mut chunk) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => break,
                Ok(length) => length,
            };
            self.console.send(Chunk::Output(chunk[..length].to_vec(), stream));
            rest.extend_from_slice(&chunk[..length]);
            let whole = memchr::memrchr(b'\n', &rest)
                .map_or(if rest.len() > LINE_BYTES { rest.len() } else { 0 }, |end| end + 1);
            self.output().read(rest.drain(..whole).as_slice(), SystemTime::now());
        }
        self.output().read(&rest, SystemTime::now());
        lulls.store(usize::MAX, SeqCst);
    }

    /// Waits until what a command that has ended left in its pipes has been read.
    pub fn drain(&self) {
        self.is_draining.store(true, SeqCst);
        let deadline = Instant::now() + DRAINING;
        for lulls in &self.lulls {
            // The lull that is going on may have begun before the command's last line.
            let awaited = lulls.load(SeqCst).saturating_add(2);
            while lulls.load(SeqCst) < awaited && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(2));
            }
        }
    }

    pub fn close(&self) {
        self.is_closed.store(true, SeqCst);
    }
}

/// A process that the command has left in the background still holds the pipe. Without a reader that
/// outlives bootdiff, the next line that it prints would kill it.
fn hand_over(pipe: File, stream: Stream) {
    let target = if stream == Stream::Out { Stdio::inherit() } else { io::stderr().into() };
    let _ = Command::new("cat").stdin(pipe).stdout(target).stderr(Stdio::null()).spawn();
}
