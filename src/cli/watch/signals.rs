//! Catches the signals that would end bootdiff, so that it can stop the command and still report.

use bootdiff::Error;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

pub struct Signals {
    pending: signal_hook::iterator::Signals,
    count: usize,
}

impl Signals {
    pub fn catch() -> Result<Self, Error> {
        let hang_up = if may_catch_hang_up() { Some(SIGHUP) } else { None };
        let pending =
            signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up));
        pending
            .map(|pending| Self { pending, count: 0 })
            .map_err(|error| Error::new("watch", format!("signals cannot be caught: {error}")))
    }

    /// A signal that has come since the last call.
    pub fn caught(&mut self) -> Option<&'static str> {
        let signal = self.pending.pending().last()?;
        self.count += 1;
        Some(match signal {
            SIGINT => "an interrupt",
            SIGTERM => "SIGTERM",
            _ => "SIGHUP",
        })
    }

    pub fn has_caught_two(&mut self) -> bool {
        self.caught();
        self.count >= 2
    }
}

/// `nohup` makes a process ignore SIGHUP, and catching it would undo that for the command too. Only Linux
/// tells whether it is ignored, so elsewhere it is left alone.
fn may_catch_hang_up() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|mask| mask & (1 << (SIGHUP - 1)) == 0)
}
