//! Helm releases, from their Secrets.
//!
//! Helm creates a release's Secret when it begins, and writes it before each hook and when it is
//! done. Upgrades and uninstalls write it too, and must not move its end.

use std::collections::HashMap;

use super::event::Touch;
use crate::base::{Micros, Text};
use crate::model::{End, Identity, Sighting};
use crate::read::{Result, Track};

/// An uninstall writes this soon after it has looked the release up.
const AT_ONCE: Micros = Micros::seconds(2);
/// `helm status` looks it up in the same way, but whoever polls does so more often than this.
const QUIET: Micros = Micros::seconds(30);

/// The installations that may still be under way.
#[derive(Default)]
pub struct Releases(HashMap<Text, Installation>);

struct Installation {
    milestone: Identity,
    revision: u32,
    /// The latest time that anyone wrote or looked it up.
    touched: Micros,
    /// When a lookup came out of a silence, as the first act of another command does.
    woken: Option<Micros>,
    /// Its end before the command that may turn out to be an uninstall.
    earlier_end: Option<Micros>,
    was_looked_up: bool,
}

impl Releases {
    pub fn touched(&mut self, track: &mut Track, release: Sighting, touch: Touch) -> Result<()> {
        let (name, at, milestone) = (release.name.clone(), release.at, release.identity());
        // A write without its creation ends what another file or another server began.
        if let Touch::Created(revision) | Touch::Written(revision) = touch
            && !track.sightings.contains_key(&milestone)
        {
            let replayed = matches!(touch, Touch::Written(_));
            track.sight(Sighting { replayed, end: End::Open(None), ..release })?;
            let begun = Installation {
                milestone,
                revision,
                touched: at,
                woken: None,
                earlier_end: None,
                was_looked_up: false,
            };
            self.0.insert(name.clone(), begun);
        }
        let Some(installation) = self.0.get_mut(&name) else { return Ok(()) };
        if installation.is_ended_by(touch, at, &mut track.sightings[&installation.milestone]) {
            self.0.remove(&name);
        }
        Ok(())
    }
}

impl Installation {
    /// Follows one more event. Returns whether it shows that another command has taken over.
    fn is_ended_by(&mut self, touch: Touch, at: Micros, release: &mut Sighting) -> bool {
        let silence = at - std::mem::replace(&mut self.touched, at);
        match touch {
            Touch::Created(revision) => return revision != self.revision,
            Touch::LookedUp if release.end.time().is_some() => {
                self.woken = (silence > QUIET).then_some(at).or(self.woken);
                (self.earlier_end, self.was_looked_up) = (release.end.time(), true);
            }
            Touch::Written(revision) if revision == self.revision && release.end != End::At(at) => {
                if self.woken.is_some_and(|woken| at - woken < AT_ONCE) {
                    return true;
                } else if !self.was_looked_up {
                    self.earlier_end = release.end.time();
                }
                release.end = End::At(at);
            }
            Touch::Deleted(revision) if revision == self.revision => {
                release.end = self.earlier_end.map_or(release.end, End::At);
                return true;
            }
            _ => {}
        }
        false
    }
}
