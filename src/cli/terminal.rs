//! Standard output and standard error.

use std::io::{self, IsTerminal, Write};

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

    pub fn notes(&self, notes: impl Iterator<Item = String>, in_full: bool) {
        self.list("note: ", Ink::new().bold(), notes, in_full);
    }

    pub fn warnings(&self, warnings: &[Warning], in_full: bool) {
        self.list(
            "warning: ",
            Ink::new().yellow().bold(),
            warnings.iter().map(Warning::to_string),
            in_full,
        );
    }

    pub fn saved(&self, summary: &str, file: &std::path::Path) {
        // An error's text is inert, whatever the path holds.
        self.say(
            "saved ",
            Ink::new().bold(),
            &Error::new(&file.to_string_lossy(), summary).to_string(),
        );
    }

    pub fn summary(&self, summary: &str) {
        self.say("", Ink::new(), summary);
    }

    fn list(&self, word: &str, ink: Ink, mut lines: impl Iterator<Item = String>, in_full: bool) {
        lines
            .by_ref()
            .take(if in_full { usize::MAX } else { LISTED })
            .for_each(|line| self.say(word, ink, &line));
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
    let inert = Error::new("", message).to_string();
    let _ = writeln!(io::stderr(), "{}", inert.trim_start_matches(": "));
}

pub fn can_show_progress() -> bool {
    io::stderr().is_terminal()
}

/// Returns false if the reader has left, as `head` does.
pub fn print(bytes: &[u8]) -> Result<bool, Error> {
    let mut stdout = io::stdout().lock();
    let mut rest = bytes;
    let written = loop {
        match if rest.is_empty() {
            stdout.flush().map(|()| None)
        } else {
            stdout.write(rest).map(Some)
        } {
            Ok(Some(count)) => rest = &rest[count..],
            // Some CI runners hand out a pipe that refuses a write while it is full.
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                ) =>
            {
                std::thread::sleep(std::time::Duration::from_millis(5))
            }
            done => break done.map(drop),
        }
    };
    match written {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::new(
            "standard output",
            format!("cannot be written: {error}; check where it leads"),
        )),
    }
}
