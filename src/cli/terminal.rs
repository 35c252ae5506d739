//! Standard output and standard error.

use std::io::ErrorKind::{BrokenPipe, Interrupted, WouldBlock};
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use bootdiff::{Error, Style, Warning};
use owo_colors::{OwoColorize, Style as Ink};

/// Three hundred runs may each have a warning, and should not bury the result.
const LISTED: usize = 10;

pub struct Terminal {
    color: clap::ColorChoice,
}

impl Terminal {
    pub fn new(color: clap::ColorChoice) -> Self {
        Self { color }
    }

    fn is_coloured(&self, detected: impl FnOnce() -> ColorChoice) -> bool {
        match self.color {
            clap::ColorChoice::Auto => detected() != ColorChoice::Never,
            choice => choice == clap::ColorChoice::Always,
        }
    }

    pub fn screen_style(&self) -> Style {
        let stdout = io::stdout();
        let of_terminal =
            || terminal_size::terminal_size_of(&stdout).map(|(width, _)| width.0.into());
        let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let style = Style::default().color(self.is_coloured(|| AutoStream::choice(&stdout)));
        match stated.filter(|&columns| columns > 0).or_else(of_terminal) {
            Some(columns) => style.width(columns),
            None => style,
        }
    }

    /// For what is drawn on standard error. It keeps clear of the last column, where a line would wrap.
    #[cfg(all(feature = "watch", unix))]
    pub fn error_style(&self) -> Style {
        let stderr = io::stderr();
        let width =
            terminal_size::terminal_size_of(&stderr).map_or(80, |(width, _)| usize::from(width.0));
        Style::default()
            .color(self.is_coloured(|| AutoStream::choice(&stderr)))
            .width(width.saturating_sub(1))
    }

    pub fn file_style(&self) -> Style {
        Style::default().color(self.is_coloured(|| ColorChoice::Never))
    }

    pub fn error(&self, error: &Error) {
        self.say("error: ", Ink::new().red().bold(), &error.to_string());
    }

    #[cfg(all(feature = "watch", unix))]
    pub fn note(&self, note: &str) {
        self.say("note: ", Ink::new().bold(), note);
    }

    pub fn notes(&self, notes: impl Iterator<Item = String>, in_full: bool) {
        self.list("note: ", Ink::new().bold(), notes, in_full);
    }

    pub fn warnings(&self, warnings: &[Warning], in_full: bool) {
        let lines = warnings.iter().map(Warning::to_string);
        self.list("warning: ", Ink::new().yellow().bold(), lines, in_full);
    }

    pub fn saved(&self, summary: &str, file: &std::path::Path) {
        let line = bootdiff::inert(&format!("{}: {summary}", file.display()));
        self.say("saved ", Ink::new().bold(), &line);
    }

    pub fn summary(&self, summary: &str) {
        self.say("", Ink::new(), summary);
    }

    fn list(&self, word: &str, ink: Ink, mut lines: impl Iterator<Item = String>, in_full: bool) {
        for line in lines.by_ref().take(if in_full { usize::MAX } else { LISTED }) {
            self.say(word, ink, &line);
        }
        if let more @ 1.. = lines.count() {
            self.say(word, ink, &format!("and {more} more: see --verbose"));
        }
    }

    fn say(&self, word: &str, ink: Ink, message: &str) {
        let ink =
            if self.is_coloured(|| AutoStream::choice(&io::stderr())) { ink } else { Ink::new() };
        // There is nowhere left to report a failure of standard error.
        let _ = io::stderr().write_all(format!("{}{message}\n", word.style(ink)).as_bytes());
    }
}

/// clap quotes the arguments, which may be file names, so its message is outside text too.
pub fn usage_error(message: &str) {
    let _ = writeln!(io::stderr(), "{}", bootdiff::inert(message));
}

pub fn can_show_progress() -> bool {
    io::stderr().is_terminal()
}

/// Returns false if the reader has left, as `head` does.
pub fn print(bytes: &[u8]) -> Result<bool, Error> {
    let mut stdout = io::stdout().lock();
    let mut rest = bytes;
    loop {
        let written = if rest.is_empty() { stdout.flush().map(|()| 0) } else { stdout.write(rest) };
        match written.map_err(|error| (error.kind(), error)) {
            Ok(_) if rest.is_empty() => return Ok(true),
            Ok(count) => rest = &rest[count..],
            // Some CI runners hand out a pipe that refuses a write while it is full.
            Err((WouldBlock | Interrupted, _)) => std::thread::sleep(Duration::from_millis(5)),
            Err((BrokenPipe, _)) => return Ok(false),
            Err((_, error)) => {
                let why = format!("cannot be written: {error}; check where it leads");
                return Err(Error::new("standard output", why));
            }
        }
    }
}
