//! The cluster's own record: its objects and Events.
//!
//! `history` folds the versions of each object into one, whether they come from a dump, from several
//! snapshots or from a watch. `object` says what is kept of a version, and `account` turns the whole
//! into milestones.
//!
//! Each milestone has two separate facts. Its health comes from the module `health`. Its time is
//! that of its first readiness, which a condition may have overwritten with a later change. In a cluster
//! that existed before the run, it is that of its latest `rollout`.

mod account;
mod controller;
mod copies;
mod crashes;
mod deepest;
mod events;
mod fields;
mod history;
mod key;
mod listings;
mod needs;
mod nodes;
mod object;
mod outage;
mod phases;
mod pod;
mod readiness;
mod release;
mod reruns;
mod resource;
mod rollout;
mod routine;
mod spec;
mod ties;
mod workload;

pub use self::history::{Dump, Error};
