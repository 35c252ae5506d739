//! What has been seen of a deployment so far. It can give a timeline as of any moment.

use std::collections::BTreeSet;
use std::io::Read;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Deserialize;

use super::progress::Progress;
use crate::document::item::Item;
use crate::error::Error;
use crate::load::Loader;
use crate::model::{
    Code, Coverage, End, Facts, Health, Interval, Kind, Micros, Place, Run, Sighting, Sort, Source,
    Text, Warning, shortened,
};
use crate::source::objects::Dump;
use crate::source::{Account, Clock, Dating};
use crate::timeline::Timeline;

const LABEL: &str = "this run";
/// The tool of the milestones that say why a watch ended badly.
const TOOL: &str = "watch";
const MESSAGE_CHARS: usize = 200;

/// A kind of object that is watched.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WatchedKind {
    /// Such as `apps/v1`.
    pub api_version: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// Whether a CustomResourceDefinition has added it.
    pub is_custom: bool,
}

/// Why a watch ended badly.
pub enum Ending {
    /// The command failed, or was stopped, for this reason.
    Command(String),
    /// The cluster stopped answering, or the watch was stopped before the cluster was ready.
    Cluster(String),
    /// The most overdue component of this progress was too late.
    GaveUp(Progress),
}

/// The objects of one cluster, folded as they arrive.
#[derive(Default)]
pub struct Recording {
    dump: Dump,
    listed: BTreeSet<WatchedKind>,
    refused: BTreeSet<WatchedKind>,
}

fn micros(time: SystemTime) -> Micros {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().into()
}

/// A time as it must stand before each line of the command's output.
pub fn stamp(time: SystemTime) -> String {
    humantime::format_rfc3339_micros(time).to_string()
}

impl Recording {
    /// Takes one version of an object. Fails past the limit on objects.
    pub fn object(&mut self, object: serde_json::Value, is_deleted: bool) -> Result<(), Error> {
        let item = Item::deserialize(object).map_err(|error| Error::new("the cluster", error))?;
        self.dump
            .add_version(&item, is_deleted, None)
            .map(drop)
            .map_err(|error| Error::new("the cluster", error))
    }

    /// Notes that all objects of a kind are about to come, or with `has_ended` that they have.
    pub fn listing(&mut self, kind: &WatchedKind, has_ended: bool) {
        self.dump.relist(&kind.api_version, &kind.kind, has_ended);
        if has_ended {
            self.refused.remove(kind);
            self.listed.insert(kind.clone());
        }
    }

    /// Notes that a kind may not be listed.
    pub fn refusal(&mut self, kind: &WatchedKind) {
        self.refused.insert(kind.clone());
    }

    /// The run as of `now`. Each line of the command's `output` must begin with its [`stamp`].
    ///
    /// Fails if nothing shows a milestone so far, unless the run has `ended` badly.
    pub fn timeline(
        &self,
        loader: Loader<'_>,
        output: impl Read,
        now: SystemTime,
        ended: Option<&Ending>,
    ) -> Result<Timeline, Error> {
        let objects = self
            .dump
            .account(Some(micros(now)))
            .map_err(|error| Error::new("the cluster", error))?;
        // A step that is still at work lasts until now, and not only until its last line.
        let last_line = format!("\n{} .\n", stamp(now));
        let read = loader.live_facts(
            LABEL,
            output.chain(last_line.as_bytes()),
            objects.map(|own| self.with_coverage(own)),
        );
        let mut facts = match (read, ended) {
            (Ok(facts), _) => facts,
            (Err(_), Some(_)) => nothing_at(now),
            (Err(error), None) => return Err(error),
        };
        facts.run.label = LABEL.into();
        if let Some(ending) = ended {
            add_ending(&mut facts, ending);
        }
        loader.live_timeline(facts)
    }

    /// A watch knows what it asked for, so a kind without objects is known to have none.
    fn with_coverage(&self, mut account: Account) -> Account {
        let coverage = &mut account.track.coverage;
        let is_seen = |name: &str| {
            self.listed
                .iter()
                .any(|own| own.kind == name && !own.is_custom && !self.refused.contains(own))
        };
        coverage.uncollected.retain(|sort| {
            !self
                .listed
                .iter()
                .any(|own| Sort::named(&own.kind) == Some(*sort) && is_seen(&own.kind))
        });
        let kinds = [
            ("Service", Kind::Service),
            ("Deployment", Kind::Workload),
            ("CustomResourceDefinition", Kind::ApiGroup),
        ];
        coverage
            .kinds
            .extend(kinds.into_iter().filter(|(name, _)| is_seen(name)).map(|(_, kind)| kind));
        coverage.watched = self
            .listed
            .difference(&self.refused)
            .filter(|own| own.is_custom)
            .map(|own| own.kind.as_str().into())
            .collect();
        coverage.refused = self
            .refused
            .iter()
            .filter(|own| !own.is_custom)
            .map(|own| own.kind.as_str().into())
            .collect();
        if !self.refused.is_empty() {
            let names: Vec<_> = self.refused.iter().map(|own| &*own.kind).collect();
            let message = format!(
                "the kubeconfig's user may not list {}; give it the role in docs/watch.md",
                crate::model::some_of(&names, 6)
            );
            account.warnings.push(Warning::new(Code::PartialView, message));
        }
        account
    }
}

/// A run that has shown nothing.
fn nothing_at(now: SystemTime) -> Facts {
    let clock = Clock { dating: Dating::Full, zone: Some(0) }.stamp(micros(now));
    Facts { run: Run { clock, ..Run::default() }, sightings: Vec::new() }
}

/// Records the ending as a failure, so that the timeline can never pass or become a baseline.
fn add_ending(Facts { run, sightings }: &mut Facts, ending: &Ending) {
    let (component, reason): (Text, _) = match ending {
        Ending::Command(reason) => ("the command".into(), reason.clone()),
        Ending::Cluster(reason) => ("the cluster".into(), reason.clone()),
        Ending::GaveUp(progress) => {
            let Some(late) = progress.most_overdue() else { return };
            let reason = format!(
                "bootdiff gave up on it when it was {} later than in any baseline",
                late.overdue
            );
            let mut is_marked = false;
            for seen in sightings.iter_mut().filter(|seen| late.open.contains(&seen.identity())) {
                if seen.end.is_open() {
                    (seen.health, seen.end) = (Health::failed(None), End::At(run.end));
                }
                if let Some(trouble) = seen.health.trouble_mut() {
                    let said = trouble
                        .message
                        .as_ref()
                        .map(|said| format!("{said}; "))
                        .unwrap_or_default();
                    trouble.message = Some(format!("{said}{reason}").into());
                    trouble.is_just_created = false;
                    is_marked = true;
                }
            }
            if is_marked {
                return;
            }
            (late.name.clone(), reason)
        }
    };
    sightings.push(Sighting {
        tool: Some(TOOL.into()),
        owner: Some(component.clone()),
        end: End::At(run.end),
        health: Health::failed(Some(shortened(&reason, MESSAGE_CHARS).into())),
        ..Sighting::new(run.end, Kind::Step, component, Place::default())
    });
    let coverage = Coverage::new(Source::Tools, Interval::new(Micros::ZERO, run.end));
    run.coverage.push(Coverage {
        tool: Some(TOOL.into()),
        kinds: [Kind::Step].into(),
        resolution: Micros::ZERO,
        ..coverage
    });
}
