//! Shows how a deployment stands, on standard error and between the lines of its own output.
//!
//! A terminal gets a panel that is redrawn in place. Anything else gets a line now and then.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bootdiff::Error;
use bootdiff::live::{Progress, Told};

use crate::cli::terminal::Terminal;

/// How long a CI log may go without a word from bootdiff.
const REMINDER: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Out,
    Error,
}

/// Standard output and standard error, which the command's output and the panel share.
#[derive(Clone, Default)]
pub struct SharedScreen(Arc<Mutex<Cursor>>);

#[derive(Default)]
struct Cursor {
    /// How many lines of the panel stand above it.
    panel_lines: usize,
    /// The stream on which the command has left a line unfinished, which must not be broken into.
    open_line: Option<Stream>,
}

// A reader that has gone away must not disturb the deployment, so errors are dropped.
fn write(bytes: &[u8], stream: Stream) {
    let _ = match stream {
        Stream::Out => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Stream::Error => io::stderr().write_all(bytes),
    };
}

impl Cursor {
    /// The codes that move up and erase each line of the panel. Clearing the screen from its top would
    /// make tmux keep every old panel in its history.
    fn erasure(&mut self) -> String {
        "\x1b[F\x1b[2K".repeat(std::mem::take(&mut self.panel_lines))
    }
}

impl SharedScreen {
    fn cursor(&self) -> MutexGuard<'_, Cursor> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes a piece of the command's output, unchanged.
    pub fn pass(&self, bytes: &[u8], stream: Stream) {
        let mut cursor = self.cursor();
        write(cursor.erasure().as_bytes(), Stream::Error);
        write(bytes, stream);
        cursor.open_line = (!bytes.ends_with(b"\n")).then_some(stream);
    }
}

pub struct Display<'a> {
    terminal: &'a Terminal,
    screen: SharedScreen,
    has_panel: bool,
    told: RefCell<Told>,
    /// The reasons for the cluster's silence that have been given.
    silences: RefCell<HashSet<String>>,
    last_line: Cell<Instant>,
}

impl<'a> Display<'a> {
    pub fn new(terminal: &'a Terminal) -> Self {
        let has_panel = io::stderr().is_terminal()
            && std::env::var_os("TERM").is_some_and(|name| name != "dumb");
        Self {
            terminal,
            screen: SharedScreen::default(),
            has_panel,
            told: RefCell::default(),
            silences: RefCell::default(),
            last_line: Instant::now().into(),
        }
    }

    pub fn screen(&self) -> SharedScreen {
        self.screen.clone()
    }

    /// `silence` says why the cluster does not answer, if it does not.
    pub fn show(&self, progress: &Progress, silence: Option<&str>) {
        // A command that is blocked in writing must not block the watch, or it could not be given up on.
        let Ok(mut cursor) = self.screen.0.try_lock() else { return };
        let status = silence.map(|why| Error::new("waiting for the cluster", why).to_string());
        if cursor.open_line.is_some() {
            return;
        } else if self.has_panel {
            let panel = progress.panel(&self.terminal.error_style(), status.as_deref());
            write((cursor.erasure() + &panel).as_bytes(), Stream::Error);
            cursor.panel_lines = panel.lines().count();
            return;
        }
        let mut lines = progress.news(&mut self.told.borrow_mut());
        lines.extend(
            status.clone().filter(|status| self.silences.borrow_mut().insert(status.clone())),
        );
        if lines.is_empty() && self.last_line.get().elapsed() >= REMINDER {
            lines.push(status.unwrap_or_else(|| progress.reminder()));
        }
        for line in lines {
            write(format!("bootdiff: {line}\n").as_bytes(), Stream::Error);
            self.last_line.set(Instant::now());
        }
    }

    /// Removes the panel, and ends a line that the command has left open, so that the report stands alone.
    pub fn close(&self) {
        let mut cursor = self.screen.cursor();
        write(cursor.erasure().as_bytes(), Stream::Error);
        cursor.open_line.take().into_iter().for_each(|stream| write(b"\n", stream));
    }
}
