//! A task, and the stretch of a run that it takes.

use crate::base::{Micros, Text, shortened};
use crate::model::{Kind, Place, Sighting};

pub const NAME_CHARS: usize = 200;
/// Ansible skips a task faster than this.
const REAL_WORK: Micros = Micros::seconds(2);

#[derive(Clone, PartialEq)]
pub struct Task {
    name: Text,
    pub owner: Text,
    owner_kind: Kind,
}

impl Task {
    pub fn new(banner: &str, play: Option<&Text>) -> Self {
        let banner = shortened(banner, NAME_CHARS);
        let is_role = |word: &str| {
            !word.contains(' ') && !word.ends_with("include_role") && !word.ends_with("import_role")
        };
        match banner.split_once(" : ") {
            Some((role, _)) if !role.is_empty() && is_role(role) => {
                Self { owner: role.into(), owner_kind: Kind::Role, name: banner.into() }
            }
            _ => {
                let owner = play.cloned().unwrap_or_else(|| "playbook".into());
                Self { name: format!("{owner} : {banner}").into(), owner, owner_kind: Kind::Play }
            }
        }
    }

    /// The task's own milestone, and its owner's.
    pub fn sightings(&self, at: Micros, place: &Place) -> [Sighting; 2] {
        let task = Sighting::new(at, Kind::Task, self.name.clone(), place.clone());
        let owner = Sighting::new(at, self.owner_kind, self.owner.clone(), place.clone());
        [Sighting { owner: Some(self.owner.clone()), ..task }, owner]
    }
}

/// What the results of a task or a role show. Of several, the greatest holds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum TaskWork {
    /// No result, as for `meta` tasks and, in Zuul, `no_log` tasks and empty loops.
    #[default]
    Silent,
    Skipped,
    Ran,
}

impl TaskWork {
    /// A silent task that took its time did run.
    pub fn lasting(self, took: Micros) -> Self {
        if self == Self::Silent && took >= REAL_WORK { Self::Ran } else { self }
    }
}

/// A stretch of the run: a task, the recap, or a task whose banner is hidden or still to come.
#[derive(Clone, Default)]
pub struct Turn {
    pub task: Option<Task>,
    pub start: Option<Micros>,
    pub place: Place,
    pub is_profiled: bool,
    pub activity: TaskWork,
}

impl Turn {
    pub fn has_result(&self) -> bool {
        self.activity != TaskWork::Silent
    }

    /// Some versions print the count of `profile_tasks` before the banner.
    pub fn awaits_banner(&self) -> bool {
        self.task.is_none() && !self.has_result()
    }

    pub fn awaits_result(&self) -> bool {
        self.task.is_some() && !self.has_result()
    }
}
