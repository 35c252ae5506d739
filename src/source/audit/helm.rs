//! Helm releases, from their Secrets.
//!
//! Helm creates a release's Secret when it begins, and writes it before each hook and when it is
//! done. Upgrades and uninstalls write it too, and must not move its end.

use std::collections::HashMap;

use super::event::Event;
use crate::sighting::{Identity, Sighting};
use crate::source::{Part, Result};
use crate::text::Text;
use crate::time::Micros;

/// The installations that may still be under way.
#[derive(Default)]
pub struct Releases(HashMap<Text, Installation>);

struct Installation {
    milestone: Identity,
    revision: u32,
    /// The write before the latest, in case the latest began an uninstall.
    previous_end: Option<Micros>,
}

impl Releases {
    pub fn written(
        &mut self,
        part: &mut Part,
        mut release: Sighting,
        revision: u32,
        event: &Event,
    ) -> Result<()> {
        let (name, at, milestone) = (release.name.clone(), release.at, release.identity());
        let is_update = !event.is_creation() && matches!(&*event.verb, "update" | "patch");
        // A write without its creation ends what another file or another server began.
        if event.is_creation() || (is_update && !part.sightings.contains_key(&milestone)) {
            release.replayed = is_update;
            if part.sight(release)? {
                self.0
                    .insert(name.clone(), Installation { milestone, revision, previous_end: None });
            }
        }
        let Some(installation) = self.0.get_mut(&name) else { return Ok(()) };
        let end = &mut part.sightings[&installation.milestone].end;
        if installation.revision != revision && event.is_creation() {
            self.0.remove(&name);
        } else if installation.revision == revision && is_update && *end != Some(at) {
            installation.previous_end = end.replace(at);
        } else if installation.revision == revision && event.verb == "delete" {
            *end = installation.previous_end.or(*end);
            self.0.remove(&name);
        }
        Ok(())
    }

    /// Another Helm command has begun, so any further write is that one's.
    pub fn looked_up(&mut self, part: &Part, release: &str) {
        if self.0.get(release).is_some_and(|own| part.sightings[&own.milestone].end.is_some()) {
            self.0.remove(release);
        }
    }
}
