//! A milestone while its name is being translated.

use crate::model::{Identity, Kind, Text, command, generated};
use crate::timeline::{Milestone, Timeline};

#[derive(Clone)]
pub struct Thing<'a> {
    pub milestone: &'a Milestone,
    pub identity: Identity,
    /// Its whole name, with its namespace.
    pub written: Text,
    pub owner: Option<Text>,
}

/// Only things of one kind and one tool can be the same.
pub type Group<'a> = (Kind, Option<&'a Text>);

impl<'a> Thing<'a> {
    /// Earlier releases saved whole command lines as names, which are shortened here as they are today.
    pub fn all_of(run: &'a Timeline) -> Vec<Self> {
        let short = command::short_names(run.milestones().map(|own| &*own.seen));
        let thing = |milestone: &'a Milestone| {
            let mut thing = Self::new(milestone);
            if let Some(name) =
                short.get(&milestone.seen.name).filter(|_| command::is_command(&milestone.seen))
            {
                thing.rename(name.clone());
            }
            thing
        };
        run.milestones().map(thing).collect()
    }

    fn new(milestone: &'a Milestone) -> Self {
        let seen = &milestone.seen;
        Self {
            milestone,
            identity: milestone.identity.clone(),
            written: seen.name.clone(),
            owner: seen.owner.clone(),
        }
    }

    pub fn rename(&mut self, written: Text) {
        self.identity = Identity::new(self.identity.kind, self.identity.tool.clone(), &written);
        self.written = written;
    }

    /// Its name and its owner, if either is no longer the real one.
    pub fn translation(&self) -> Option<(Text, Option<Text>)> {
        let seen = &self.milestone.seen;
        (self.written != seen.name || self.owner != seen.owner)
            .then(|| (self.written.clone(), self.owner.clone()))
    }

    pub fn group(&self) -> Group<'_> {
        (self.identity.kind, self.identity.tool.as_ref())
    }

    /// Whether its name is a phrase or a command line, and not that of an object.
    pub fn is_phrase(&self) -> bool {
        self.identity.name.contains(' ')
    }

    /// Its namespace and its own name. Flux's steps are named after objects, and so have both too.
    pub fn halves(&self) -> (&str, &str) {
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

/// Whether two workloads run the same program, by their images. Nothing, if that is not known.
pub fn run_the_same(one: &Milestone, other: &Milestone) -> Option<bool> {
    let [ours, theirs] = [one, other].map(|own| {
        let programs = own.seen.workload.iter().flat_map(|workload| workload.programs());
        programs.map(generated::lasting_words).collect::<Vec<_>>()
    });
    let is_alike =
        |own: &String| theirs.iter().any(|other| own.contains(other) || other.contains(own));
    (!ours.is_empty() && !theirs.is_empty()).then(|| ours.iter().any(is_alike))
}
