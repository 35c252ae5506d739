//! Shows how a deployment stands, on standard error and between the lines of its own output.
//!
//! A terminal gets a panel that is redrawn in place. Anything else gets a line now and then.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use bootdiff::Error;
use bootdiff::watch::{Progress, Told};

use super::console::{Chunk, Console};
use crate::cli::terminal::Terminal;

/// How long a CI log may go without a word from bootdiff.
const REMINDER: Duration = Duration::from_secs(60);

pub struct Display<'a> {
    terminal: &'a Terminal,
    console: &'a Console,
    has_panel: bool,
    told: Told,
    /// The reasons for the cluster's silence that have been given.
    silences: HashSet<String>,
    last_line: Instant,
}

impl<'a> Display<'a> {
    pub fn new(terminal: &'a Terminal, console: &'a Console) -> Self {
        let has_panel = io::stderr().is_terminal()
            && std::env::var_os("TERM").is_some_and(|name| name != "dumb");
        Self {
            terminal,
            console,
            has_panel,
            told: Told::default(),
            silences: HashSet::new(),
            last_line: Instant::now(),
        }
    }

    /// `silence` says why the cluster does not answer, if it does not.
    pub fn show(&mut self, progress: &Progress, silence: Option<&str>) {
        let status = silence.map(|why| Error::new("waiting for the cluster", why).to_string());
        if self.has_panel {
            if self.console.backlog() == 0 {
                self.console.send(Chunk::Panel(
                    progress.panel(&self.terminal.error_style(), status.as_deref()),
                ));
            }
            return;
        }
        let mut lines = progress.news(&mut self.told);
        lines.extend(status.clone().filter(|status| self.silences.insert(status.clone())));
        if lines.is_empty() && self.last_line.elapsed() >= REMINDER {
            lines.push(status.unwrap_or_else(|| progress.reminder()));
        }
        for line in lines {
            self.console.send(Chunk::Lines(format!("bootdiff: {line}\n")));
            self.last_line = Instant::now();
        }
    }
}
