//! The vocabulary that every stage shares. `docs/reference.md` has a glossary.

mod coverage;
mod detail;
mod difference;
mod doubt;
mod evidence;
mod finding;
mod health;
mod identity;
mod run;
mod sighting;
mod spec;
mod verdict;
mod warning;
mod workload;

pub use self::coverage::{Coverage, Sight, Source};
pub use self::detail::{
    Cause, Change, Detail, Direction, Failure, GrownPart, Move, Stop, StopReason,
};
pub use self::difference::{CHECKSUM, Difference, SpecChange};
pub use self::doubt::{Doubt, Standing, Untimed};
pub use self::evidence::{Complaint, Evidence};
pub use self::finding::{Finding, FindingKind, Link, Victim};
pub use self::health::{Health, ReadyCount, Symptom, Trouble, Witness};
pub use self::identity::{
    FIRST_SERVICE, Identity, KUBERNETES, NamePair, chart_name, in_namespace, is_client,
    is_deployer, role_path, short_role, split_namespace, task_of,
};
pub use self::run::{Company, Facts, Run};
pub use self::sighting::{
    Copies, End, Kind, Place, Rollout, Sighting, Silence, StatusWords, THE_COMMAND, WATCH,
};
pub use self::spec::{ADDED_TO_PODS, Aspect, Setting, Spec, field_of_claim, fingerprint};
pub use self::verdict::{Sides, Verdict};
pub use self::warning::{Code, Warning};
pub use self::workload::{Outage, Phase, Sort, Spell, Stage, Workload};
