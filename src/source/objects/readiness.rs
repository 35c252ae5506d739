//! When something was first ready, and how that and its health become a milestone's outcome.

use crate::health::Health;
use crate::model::{Micros, Outcome, Sighting, shortened};

const MESSAGE_CHARS: usize = 200;

/// What is known of the time at which something was first ready. The best knowledge comes first, so
/// the least of several versions is the one to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FirstReady {
    At(Micros),
    /// It was ready at this time, and may have been ready before.
    By(Micros),
    Unknown,
}

impl FirstReady {
    pub fn new(time: Option<Micros>, is_first: bool) -> Self {
        match time {
            Some(time) if is_first => Self::At(time),
            Some(time) => Self::By(time),
            None => Self::Unknown,
        }
    }

    pub fn time(self) -> Option<Micros> {
        match self {
            Self::At(time) | Self::By(time) => Some(time),
            Self::Unknown => None,
        }
    }
}

/// Gives a sighting its outcome and its end. The outcome depends on the health alone.
pub fn concluded(seen: Sighting, health: &Health, ready: FirstReady) -> Sighting {
    let outcome = match (health, ready) {
        (Health::Failed(..), _) => Outcome::Failed,
        (Health::Unready(..), _) => Outcome::Unready,
        (Health::Idle, _) => Outcome::Idle,
        (Health::Ready, FirstReady::At(_)) => Outcome::Done,
        (Health::Ready, _) => Outcome::Lost,
    };
    let time = ready.time().map(|time| time.max(seen.at));
    let message = health.trouble().map(|(_, reason)| {
        let line = reason.lines().next().unwrap_or_default();
        shortened(&format!("{}: {line}", seen.name), MESSAGE_CHARS).into()
    });
    Sighting {
        outcome,
        symptom: health.trouble().map(|(symptom, _)| symptom),
        count: seen.count.filter(|_| outcome == Outcome::Unready),
        message,
        end: time.filter(|_| matches!(ready, FirstReady::At(_)) && outcome != Outcome::Idle),
        ready_by: time.filter(|_| outcome == Outcome::Lost),
        ..seen
    }
}
