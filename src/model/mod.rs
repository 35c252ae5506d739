//! The vocabulary that every stage shares. `docs/reference.md` has a glossary.

pub mod command;
mod coverage;
mod detail;
mod doubt;
mod evidence;
mod finding;
pub mod generated;
mod glob;
mod health;
mod identity;
mod interval;
mod merge;
mod run;
pub mod secret;
pub mod sequence;
mod sighting;
mod spec;
pub mod stamp;
mod text;
mod time;
mod tolerance;
mod verdict;
mod warning;
mod workload;

pub use self::coverage::{Coverage, Sight, Source};
pub use self::detail::{
    Cause, Change, Detail, Direction, Failure, GrownPart, Move, Stop, StopReason,
};
pub use self::doubt::{Doubt, Standing, Untimed};
pub use self::evidence::{Complaint, Evidence};
pub use self::finding::{Finding, FindingKind, Link, Victim};
pub use self::glob::{Glob, Subject};
pub use self::health::{Health, ReadyCount, Symptom, Trouble, Witness};
pub use self::identity::{
    FIRST_SERVICE, Identity, KUBERNETES, NamePair, in_namespace, is_deployer, role_path,
    short_role, split_namespace, task_of,
};
pub use self::interval::{Cover, Interval};
pub use self::merge::{Sightings, merge_into};
pub use self::run::{Company, Facts, Run};
pub use self::sighting::{Copies, End, Kind, Place, Rollout, Sighting, StatusWords, WATCH};
pub use self::spec::{Aspect, Difference, Setting, Spec, SpecChange};
pub use self::stamp::Stamp;
pub use self::text::{Text, abridged, clipped, counted, shortened, some_of};
pub use self::time::{Measure, Micros, Spread};
pub use self::tolerance::{Budgets, Length, NoiseSetting, Thresholds, Tolerance};
pub use self::verdict::{Sides, Verdict};
pub use self::warning::{Code, Warning};
pub use self::workload::{Phase, Sort, Spell, Stage, Workload};
