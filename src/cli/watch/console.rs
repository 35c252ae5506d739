//! Standard output and standard error, which the command's output and bootdiff's own lines share.
//!
//! A thread of its own writes to them. So a reader that is slow holds up the command, as it would
//! without bootdiff, and never the watch.

use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

/// Erases the rest of the cursor's line and all lines below, and leaves the cursor where it was.
const ERASE_PANEL: &[u8] = b"\x1b[K\x1b7\x1b[E\x1b[J\x1b8";

/// A reader that has taken nothing for this long has stalled.
const STALLED: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Out,
    Error,
}

pub enum Chunk {
    /// Some of the command's output, which is written unchanged.
    Output(Vec<u8>, Stream),
    /// Whole lines of bootdiff's own. They wait while the command has left a line unfinished.
    Lines(String),
    /// Takes the place of the panel before it.
    Panel(String),
    /// Removes the panel and ends an unfinished line, so that the report stands alone.
    Close,
}

impl Chunk {
    fn size(&self) -> usize {
        if let Self::Output(bytes, _) = self { bytes.len() } else { 1 }
    }
}

#[derive(Clone)]
pub struct Console {
    chunks: Sender<Chunk>,
    backlog: Arc<AtomicUsize>,
}

impl Console {
    pub fn open() -> Self {
        let (chunks, receiver) = mpsc::channel::<Chunk>();
        let console = Self { chunks, backlog: Arc::default() };
        let backlog = console.backlog.clone();
        std::thread::spawn(move || {
            let mut cursor = Cursor::default();
            for chunk in receiver {
                cursor.write(&chunk);
                backlog.fetch_sub(chunk.size(), SeqCst);
            }
        });
        console
    }

    pub fn send(&self, chunk: Chunk) {
        self.backlog.fetch_add(chunk.size(), SeqCst);
        let _ = self.chunks.send(chunk);
    }

    /// How many bytes have not been written yet.
    pub fn backlog(&self) -> usize {
        self.backlog.load(SeqCst)
    }

    /// Waits until all has been written. If the reader has stalled, `gives_up` says whether to wait no longer.
    pub fn flush(&self, mut gives_up: impl FnMut() -> bool) {
        let (mut left, mut since) = (self.backlog(), Instant::now());
        while left > 0 && !(since.elapsed() >= STALLED && gives_up()) {
            std::thread::sleep(Duration::from_millis(2));
            if self.backlog() != left {
                (left, since) = (self.backlog(), Instant::now());
            }
        }
    }
}

#[derive(Default)]
struct Cursor {
    has_panel: bool,
    /// The stream on which the command has left a line unfinished.
    open_line: Option<Stream>,
    waiting_lines: String,
}

impl Cursor {
    fn write(&mut self, chunk: &Chunk) {
        if std::mem::take(&mut self.has_panel) {
            write(ERASE_PANEL, Stream::Error);
        }
        match chunk {
            Chunk::Output(bytes, stream) => {
                write(bytes, *stream);
                self.open_line = (!bytes.ends_with(b"\n")).then_some(*stream);
            }
            Chunk::Lines(lines) => self.waiting_lines += lines,
            Chunk::Panel(panel) => {
                // The panel stands below the cursor, whose line is left to the command: sudo and ssh
                // write their prompts straight to the terminal. Moving down first makes it scroll.
                let height = panel.lines().count();
                let (down, panel) = ("\x1bD".repeat(height), panel.trim_end());
                write(
                    format!("{down}\x1b[{height}A\x1b7\r\n{panel}\x1b8").as_bytes(),
                    Stream::Error,
                );
                self.has_panel = true;
            }
            Chunk::Close => {
                if let Some(stream) = self.open_line.take() {
                    write(b"\n", stream);
                }
            }
        }
        if self.open_line.is_none() {
            write(std::mem::take(&mut self.waiting_lines).as_bytes(), Stream::Error);
        }
    }
}

/// It takes no lock of the standard library, which a stalled write would hold for good.
fn write(mut bytes: &[u8], stream: Stream) {
    let (out, error) = (io::stdout(), io::stderr());
    let file = if stream == Stream::Out { out.as_fd() } else { error.as_fd() };
    while !bytes.is_empty() {
        match rustix::io::write(file, bytes) {
            Ok(written) => bytes = &bytes[written..],
            Err(Errno::AGAIN | Errno::INTR) => {
                let _ = poll(&mut [PollFd::new(&file, PollFlags::OUT)], None);
            }
            // A reader that has gone away must not disturb the deployment.
            Err(_) => return,
        }
    }
}
