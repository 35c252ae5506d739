//! A Helm release, from the labels of the Secrets or ConfigMaps that record its revisions.

use super::readiness::concluded;
use crate::base::{Micros, Stamp};
use crate::model::{End, Health, Kind, Place, Sighting, in_namespace, split_namespace};
use crate::read::document::item::Item;
use crate::read::health;

pub struct Revision {
    seen: Sighting,
    number: u32,
    pub health: Health,
    /// Its record says when it was deployed, until an upgrade rewrites it.
    pub ready: End,
}

impl Revision {
    /// Nothing, unless the object is one of Helm's records.
    pub fn new(item: &Item, created: Micros, place: Place) -> Option<Self> {
        let labels = &item.metadata.labels;
        if labels.owner.text() != "helm" {
            return None;
        }
        let number = labels.version.text().parse().ok()?;
        let name = in_namespace(item.metadata.namespace.text(), labels.name.as_deref()?);
        let written =
            Stamp::from_epoch(labels.modified_at.text().as_bytes()).and_then(Stamp::instant);
        let health = health::of_release(labels.status.text(), number);
        // Helm 4 copies the time of the revision before into an upgrade's record.
        let written =
            written.filter(|at| health == Health::Ready && *at >= created - Micros::SECOND);
        Some(Self {
            seen: Sighting::new(created, Kind::HelmRelease, name, place),
            number,
            ready: End::of_readiness(written, labels.status.text() == "deployed"),
            health,
        })
    }
}

/// One milestone for each release. Its latest revision gives its health, and the first one that
/// succeeded gives its time. If the run began `since` some time and upgraded it, only those revisions count.
pub fn sightings(
    mut revisions: Vec<&Revision>,
    since: Option<Micros>,
    workloads: &[Sighting],
) -> Vec<Sighting> {
    revisions.sort_by_key(|revision| (&revision.seen.name, revision.number));
    let release = |all: &[&Revision]| {
        let (first, latest) = (all[0], all[all.len() - 1]);
        if let Some(upgrade) = all.iter().find(|revision| {
            since.is_some_and(|since| first.seen.at < since && revision.seen.at >= since)
        }) {
            let seen = first.seen.clone().rolled_out(upgrade.seen.at);
            // The record of a rollback looks like that of a second try, but it leaves the workloads as they were.
            let has_taken_effect = || {
                workloads.iter().any(|workload| {
                    workload.owner.as_deref() == Some(split_namespace(&seen.name).1)
                        && workload.sort().is_some_and(|sort| !sort.runs_once())
                        && Some(workload.at) >= since
                })
            };
            let failed = all.iter().rfind(|revision| {
                revision.number >= upgrade.number && revision.health.shows_error()
            });
            let health = match failed {
                Some(failed) if latest.health == Health::Ready && !has_taken_effect() => {
                    &Health::broken(&format!(
                        "revision {} failed, and was rolled back",
                        failed.number
                    ))
                }
                _ => &latest.health,
            };
            return concluded(seen, health, latest.ready, None);
        }
        let ready = match all.iter().find(|revision| revision.health == Health::Ready) {
            Some(success) if first.number == 1 => success.ready,
            Some(success) => End::of_readiness(success.ready.latest(), false),
            None => End::Lost,
        };
        concluded(first.seen.clone(), &latest.health, ready, None)
    };
    revisions.chunk_by(|a, b| a.seen.name == b.seen.name).map(release).collect()
}
