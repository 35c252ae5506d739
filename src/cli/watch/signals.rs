//! Catches the signals that would end bootdiff, so that it can stop the command and still report.

use bootdiff::Error;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

pub struct Signals(signal_hook::iterator::Signals);

impl Signals {
    pub fn catch() -> Result<Self, Error> {
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])
            .map(Self)
            .map_err(|error| Error::new("watch", format!("signals cannot be caught: {error}")))
    }

    /// A signal that has come since the last call.
    pub fn caught(&mut self) -> Option<&'static str> {
        Some(match self.0.pending().next()? {
            SIGINT => "an interrupt",
            SIGTERM => "SIGTERM",
            _ => "SIGHUP",
        })
    }
}
