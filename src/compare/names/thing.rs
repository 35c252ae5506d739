//! A milestone while its name is being translated.

use crate::base::{Both, Text, generated};
use crate::model::{Identity, Kind, Sort, chart_name};
use crate::timeline::Milestone;

#[derive(Clone)]
pub struct Thing<'a> {
    pub milestone: &'a Milestone,
    pub identity: Identity,
    /// Its whole name, with its namespace.
    pub written: Text,
    pub owner: Option<Text>,
    /// It alone has another name than the known thing that it is.
    pub is_renamed: bool,
}

/// Only things of one kind and one tool can be the same.
pub type Group<'a> = (Kind, Option<&'a Text>);

impl<'a> Thing<'a> {
    pub fn new(milestone: &'a Milestone) -> Self {
        let (written, owner) = (milestone.seen.name.clone(), milestone.seen.owner.clone());
        Self { milestone, identity: milestone.identity.clone(), written, owner, is_renamed: false }
    }

    pub fn rename(&mut self, written: Text) {
        self.identity = Identity::new(self.identity.kind, self.identity.tool.clone(), &written);
        self.written = written;
    }

    /// Whether its name or its owner is no longer the real one.
    pub fn is_translated(&self) -> bool {
        self.written != self.milestone.seen.name || self.owner != self.milestone.seen.owner
    }

    pub fn group(&self) -> Group<'_> {
        (self.identity.kind, self.identity.tool.as_ref())
    }

    /// Whether its name is a phrase or a command line, and not that of an object.
    pub fn is_phrase(&self) -> bool {
        self.identity.name.contains(' ')
    }

    /// Whether its name is that of an object, be it from the cluster or from the tool that applied it.
    pub fn is_object(&self) -> bool {
        self.identity.kind.has_namespace() || self.milestone.seen.is_applied == Some(true)
    }

    /// Empty, if it has none.
    pub fn namespace(&self) -> &str {
        self.halves().0
    }

    /// Its name without its namespace.
    pub fn name(&self) -> &str {
        self.halves().1
    }

    /// The release that it belongs to, or that it is.
    pub fn release(&self) -> Option<&str> {
        if self.identity.kind == Kind::HelmRelease {
            Some(self.name())
        } else {
            self.owner.as_deref()
        }
    }

    /// The chart and the images of a workload, without their versions.
    pub fn program(&self) -> Option<String> {
        let seen = &self.milestone.seen;
        let images = Vec::from_iter(seen.workload.as_ref()?.repositories());
        Some(format!("{} {:?} {}", chart_name(seen.chart()?), seen.sort(), images.join(" ")))
    }

    /// Helm begins a name with that of the release, and adds that of the chart unless the two are the same.
    pub fn name_in_release(&self) -> String {
        let chart = self.milestone.seen.chart().map_or("", chart_name);
        let is_given = |word: &&str| {
            [self.release().unwrap_or_default(), chart]
                .iter()
                .any(|name| name.split('-').any(|own| own == *word))
        };
        Vec::from_iter(self.name().split('-').skip_while(is_given)).join("-")
    }

    /// Flux's steps are named after objects, and so have a namespace too.
    fn halves(&self) -> (&str, &str) {
        let Identity { kind, namespace, name, .. } = &self.identity;
        match namespace {
            Some(namespace) => (namespace, name),
            None if *kind == Kind::Step && !self.is_phrase() => {
                name.rsplit_once('/').unwrap_or(("", name))
            }
            None => ("", name),
        }
    }
}

/// Whether a workload that runs for good is gone, and only a Job of its name is left.
pub fn is_only_its_job(twins: Both<&Milestone>) -> bool {
    twins.map(|twin| twin.seen.sort().map(Sort::runs_once)) == Both::new(Some(false), Some(true))
}

/// Whether two workloads run the same program. Nothing, if their images are not known.
///
/// One of them may have more sidecars, so all images of the other must be among its own.
pub fn run_the_same(twins: Both<&Milestone>) -> Option<bool> {
    let Both { baseline: theirs, candidate: ours } = twins.map(|milestone| {
        let repositories =
            milestone.seen.workload.iter().flat_map(|workload| workload.repositories());
        repositories.collect::<Vec<_>>()
    });
    let are_among = |some: &[&str], all: &[&str]| {
        some.iter().all(|one| all.iter().any(|other| is_same_image(one, other)))
    };
    (!ours.is_empty() && !theirs.is_empty())
        .then(|| are_among(&ours, &theirs) || are_among(&theirs, &ours))
}

/// A mirror puts folders before an image's path, and an environment may have its own folder or suffix. But
/// `shop/api` is not `billing/api`.
fn is_same_image(one: &str, other: &str) -> bool {
    let [ours, theirs] = [one, other].map(|path| {
        path.rsplit('/')
            .map(generated::lasting_words)
            .filter(|folder| !folder.is_empty())
            .collect::<Vec<_>>()
    });
    ours.iter().zip(&theirs).all(|(one, other)| one == other)
}
