//! A deployment that is still going on: what has been seen of it, and how it stands against its
//! baselines.
//!
//! This serves `bootdiff watch`, which brings the clock, the network and the command. It is no part of
//! the library's interface, and may change in any release.

mod aftermath;
mod ending;
mod outlook;
mod output;
mod progress;
mod recording;
mod words;

pub use self::ending::Ending;
pub use self::outlook::Outlook;
pub use self::output::Output;
pub use self::progress::Progress;
pub use self::recording::{Recording, WatchedKind};
pub use self::words::Told;
