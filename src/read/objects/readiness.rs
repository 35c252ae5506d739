//! Gives an object's milestone its health and its end.

use crate::base::abridged;
use crate::model::{End, Health, ReadyCount, Sighting};
use crate::read::complaint::without_boilerplate;

const MESSAGE_CHARS: usize = 200;

/// `ready` is when the object was first ready, and `count` how many of its pods or nodes are ready now.
pub fn concluded(
    seen: Sighting,
    health: &Health,
    ready: End,
    count: Option<ReadyCount>,
) -> Sighting {
    let end = match (health, ready) {
        (Health::Ready, _) | (Health::Unready(_) | Health::Failed(_), End::At(_)) => {
            ready.map(|time| time.max(seen.at))
        }
        _ => End::Unstated,
    };
    let mut health = health.clone();
    if let Health::Unready(trouble) = &mut health {
        trouble.count = count;
    }
    if let Some(message) = health.trouble_mut().and_then(|trouble| trouble.message.as_mut()) {
        *message =
            abridged(&format!("{}: {}", seen.name, without_boilerplate(message)), MESSAGE_CHARS)
                .into();
    }
    Sighting { health, end, ..seen }
}
