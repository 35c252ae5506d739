//! What has been seen of a deployment so far. It can give a timeline as of any moment.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use super::ending::{Ending, add_ending};
use super::output::Output;
use crate::base::{Error, Micros, Text, shortened, some_of};
use crate::model::{Code, Facts, Kind, Run, Sighting, Sort, Warning, Witness};
use crate::read::document::PodLog;
use crate::read::document::item::Item;
use crate::read::last_words::LastWords;
use crate::read::objects::Dump;
use crate::read::{Account, Clock, Dating};
use crate::timeline::Timeline;
use crate::timeline::load::Loader;

const LABEL: &str = "this run";

/// A server states its time in whole seconds, so a smaller difference between the clocks cannot be told.
const SAME_CLOCK: Micros = Micros::seconds(2);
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
    /// Set if the user has asked for some namespaces, each of which is then watched by itself.
    pub namespace: Option<String>,
}

/// The objects of one cluster, folded as they arrive.
#[derive(Default)]
pub struct Recording {
    /// When the run began, on this machine's clock. Nothing, if it began with the cluster.
    since: Option<SystemTime>,
    /// How far the cluster's clock is at least ahead of this machine's.
    lead: Option<Micros>,
    dump: Dump,
    listed: BTreeSet<WatchedKind>,
    /// The kinds that cannot be read, each with the server's reason.
    refused: BTreeMap<WatchedKind, String>,
    /// The namespaces to which the watch is limited, and whether that is only for lack of rights.
    namespaces: BTreeSet<Text>,
    is_confined: bool,
    /// When the command had ended well.
    command_end: Option<SystemTime>,
    /// Set if the kubeconfig has come to name another cluster: whether the run had touched an earlier one.
    has_left_work: Option<bool>,
}

impl Recording {
    /// The run begins `since` that time, or else with the cluster.
    pub fn new(since: Option<SystemTime>) -> Self {
        Self { since, ..Self::default() }
    }

    /// Notes the time that the server gave in an answer, and when that answer arrived.
    pub fn clock(&mut self, stated: SystemTime, arrived: SystemTime) {
        self.lead = self.lead.max(Some(Micros::from(stated) - arrived.into()));
    }

    /// Forgets the cluster, because the kubeconfig has come to name another.
    pub fn replace(&mut self, now: SystemTime) {
        let objects = self.objects(now).ok().flatten();
        let was_touched = objects.is_some_and(|account| {
            account.track.sightings.values().any(|seen| !seen.is_untouched())
        });
        *self = Self {
            has_left_work: self.has_left_work.max(Some(was_touched)),
            command_end: self.command_end,
            ..Self::new(self.since)
        };
    }

    /// Notes that the command has ended well.
    pub fn command_ended(&mut self, at: SystemTime) {
        self.command_end = Some(at);
    }

    /// Notes that the account may not list across the cluster, so that only this namespace is watched.
    pub fn confine(&mut self, namespace: &str) {
        self.namespaces.insert(namespace.into());
        self.is_confined = true;
    }

    /// Whether Flux or Argo CD has taken up a new revision.
    pub fn has_new_revision(&self) -> bool {
        self.dump.has_new_revision()
    }

    /// Why the run cannot be judged at all, if every list of workloads was refused.
    pub fn blindness(&self) -> Option<String> {
        let runs_for_good = |kind: &&WatchedKind| {
            !kind.is_custom && Sort::named(&kind.kind).is_some_and(|sort| !sort.runs_once())
        };
        let (_, reason) = self.refused.iter().find(|(kind, _)| runs_for_good(kind))?;
        if self.listed.iter().filter(runs_for_good).any(|kind| !self.refused.contains_key(kind)) {
            return None;
        }
        let reason = shortened(reason, MESSAGE_CHARS);
        Some(format!(
            "no workloads could be listed ({reason}); give the account the role `view`, or name its namespace with --namespace"
        ))
    }

    /// What the objects show, on this machine's clock.
    fn objects(&self, now: SystemTime) -> Result<Option<Account>, Error> {
        let lead = self.lead.filter(|lead| lead.abs() > SAME_CLOCK).unwrap_or_default();
        let in_cluster = |time: SystemTime| Micros::from(time) + lead;
        let account = self.dump.account(self.since.map(in_cluster), Some(in_cluster(now)));
        let mut account = account.map_err(|error| Error::new("the cluster", error))?;
        if let Some(account) = &mut account {
            account.track.shift(-lead);
        }
        Ok(account)
    }

    /// Takes one version of an object. Fails past the limit on objects.
    pub fn object(&mut self, object: serde_json::Value, is_deleted: bool) -> Result<(), Error> {
        let item = Item::of_value(object).map_err(|error| Error::new("the cluster", error))?;
        self.dump.add_live(&item, is_deleted).map_err(|error| Error::new("the cluster", error))
    }

    /// Notes that all objects of a kind are about to come, or with `has_ended` that they have.
    pub fn listing(&mut self, kind: &WatchedKind, has_ended: bool) {
        self.dump.relist(&kind.api_version, &kind.kind, kind.namespace.as_deref(), has_ended);
        self.namespaces.extend(kind.namespace.as_deref().map(Text::from));
        if has_ended {
            self.refused.remove(kind);
            self.listed.insert(kind.clone());
        }
    }

    /// Notes that a kind cannot be read, and why.
    pub fn refusal(&mut self, kind: &WatchedKind, reason: String) {
        self.refused.insert(kind.clone(), reason);
    }

    /// The containers whose logs would say why the run has failed: each one's pod as `namespace/name`, its
    /// name, and whether the log that matters is that of its previous try.
    pub fn witnesses(&self, now: SystemTime) -> Vec<(String, String, bool)> {
        let account = self.objects(now).ok().flatten();
        let troubles = account
            .iter()
            .flat_map(|account| account.track.sightings.values())
            .filter_map(|seen| seen.health.trouble());
        let witnesses = troubles.filter_map(|trouble| trouble.witness.as_deref());
        let log_of = |Witness { pod, container, has_restarted, .. }: &Witness| {
            Some((pod.as_ref()?.to_string(), container.as_ref()?.to_string(), *has_restarted))
        };
        witnesses.filter_map(log_of).collect()
    }

    /// Takes the end of a container's log.
    pub fn pod_log(&mut self, pod: String, container: String, text: &str) {
        let mut words = LastWords::default();
        words.hear_all(text.as_bytes());
        self.dump.pod_logs.push(PodLog { pod, container, words });
    }

    /// The run as of `now`.
    ///
    /// Fails if nothing shows a milestone so far, unless the run has `ended` badly.
    pub fn timeline(
        &self,
        loader: Loader<'_>,
        output: Output<'_>,
        now: SystemTime,
        ended: Option<&Ending>,
    ) -> Result<Timeline, Error> {
        let objects = self.objects(now)?.map(|account| self.with_coverage(account));
        let last_words = output.last_words();
        let mut log =
            output.into_log(now).map_err(|error| Error::new("the command's output", error))?;
        // The command's exit status tells whether it had expected the errors of its tools. If it has failed,
        // an error that names no step is among its last words.
        for track in &mut log.tracks {
            match ended {
                Some(Ending::Command(_)) if track.coverage.tool.is_some() => track.death = None,
                _ => track.only_quote_all_errors(),
            }
        }
        let read = loader.live_facts(LABEL, log, objects);
        let mut facts = match (read, ended) {
            (Ok(facts), _) => facts,
            (Err(_), Some(_)) => nothing_at(now),
            (Err(error), None) => return Err(error),
        };
        facts.run.label = LABEL.into();
        let ago = self.command_end.map(|end| Micros::from(now) - end.into());
        facts.run.command_end = ago.map(|ago| (facts.run.end - ago).max(Micros::ZERO));
        if let Some(ending) = ended {
            add_ending(&mut facts, ending, last_words);
        }
        loader.live_timeline(facts)
    }

    /// Says what the watch was not allowed to see, if there is any such thing.
    fn limits_of_account(&self) -> Option<Warning> {
        let mut limits = Vec::new();
        if self.is_confined
            && let Some(namespace) = self.namespaces.first()
        {
            limits.push(format!("the account may see only the namespace {namespace}"));
        }
        let unlisted: BTreeSet<_> = self.refused.keys().map(|kind| kind.kind.as_str()).collect();
        if !unlisted.is_empty() {
            let kinds = some_of(&Vec::from_iter(unlisted), 5);
            limits.push(format!("these kinds could not be listed: {kinds}"));
        }
        (!limits.is_empty()).then(|| Warning::new(Code::PartialView, limits.join("; ")))
    }

    /// A watch knows what it asked for, so a kind without objects is known to have none.
    fn with_coverage(&self, mut account: Account) -> Account {
        let coverage = &mut account.track.coverage;
        let readable = self.listed.iter().filter(|kind| !self.refused.contains_key(kind));
        let is_seen =
            |name: &str| readable.clone().any(|kind| kind.kind == name && !kind.is_custom);
        coverage.uncollected.retain(|sort| !is_seen(&format!("{sort:?}")));
        let groups = ("CustomResourceDefinition", Kind::ApiGroup);
        for (name, kind) in [("Service", Kind::Service), ("Deployment", Kind::Workload), groups] {
            coverage.kinds.extend(is_seen(name).then_some(kind));
        }
        let custom = readable.clone().filter(|kind| kind.is_custom);
        coverage.watched = custom.map(|kind| kind.kind.as_str().into()).collect();
        coverage.namespaces = self.namespaces.clone();
        for (WatchedKind { kind, .. }, reason) in &self.refused {
            coverage.refuse_kind(kind, &shortened(reason, MESSAGE_CHARS));
        }
        account.warnings.extend(self.limits_of_account());
        if let Some(has_left_work) = self.has_left_work {
            let message = "the kubeconfig came to name another cluster during the run, and only that one is judged";
            account.warnings.push(Warning::new(Code::PartialView, message));
            // A command may delete its cluster and make it again. That is not the same as turning to one that
            // was there all along.
            if has_left_work && account.track.sightings.values().any(Sighting::is_untouched) {
                coverage.refused.insert(
                    "the cluster that the run began in (the kubeconfig no longer names it)".into(),
                );
            }
        }
        account
    }
}

/// A run that has shown nothing.
fn nothing_at(now: SystemTime) -> Facts {
    let clock = Clock { dating: Dating::Full, zone: Some(0) }.stamp(now.into());
    Facts { run: Run { clock, ..Run::default() }, sightings: Vec::new() }
}
