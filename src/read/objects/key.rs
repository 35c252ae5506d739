//! What ties a workload's own object, its pods and its Events together.

use crate::base::{Text, generated};
use crate::model::Sort;

/// A workload's sort and its `namespace/name`. A pod that has no owner, or runs once for an unknown one, has no sort.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub sort: Option<Sort>,
    pub name: Text,
}

impl Key {
    /// The CronJob, if this is one of its Jobs.
    pub fn or_its_schedule(self) -> Self {
        match self.name.rsplit_once('-') {
            Some((name, _)) if self.is_scheduled_job() => {
                Self { sort: Some(Sort::CronJob), name: name.into() }
            }
            _ => self,
        }
    }

    /// A CronJob names its Jobs by the minute since 1970. They are no part of a bootstrap.
    pub fn is_scheduled_job(&self) -> bool {
        self.sort == Some(Sort::Job) && generated::ends_in_counter(&self.name)
    }
}
