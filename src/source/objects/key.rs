//! What ties a workload's own object, its pods and its Events together.

use crate::model::{Sort, Text};

/// A workload's sort and its `namespace/name`. A pod that no workload made has no sort.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub sort: Option<Sort>,
    pub name: Text,
}

impl Key {
    /// A CronJob names its Jobs by the minute since 1970. They are no part of a bootstrap.
    pub fn is_scheduled_job(&self) -> bool {
        let minute = self.name.rsplit('-').next().unwrap_or_default();
        // A number like that of `migrate-20260301` is a date.
        let is_date = minute.starts_with("20");
        self.sort == Some(Sort::Job)
            && minute.len() >= 8
            && !is_date
            && minute.bytes().all(|b| b.is_ascii_digit())
    }
}
