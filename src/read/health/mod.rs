//! Whether an object is healthy, judged from its present state alone.
//!
//! Nothing here knows of baselines or durations.

mod pod;
mod resource;
mod status;
mod table;
mod workload;

pub use self::pod::{Relapse, of_pod, relapse, waiting};
pub use self::resource::{
    has_succeeded, of_node, of_release, of_resource, of_service, readiness, routine_pass,
};
pub use self::status::{
    UNMATCHED, UNSERVED, departure, is_good, is_unknown_condition, status_words, workload_words,
};
pub use self::workload::{WorkloadStatus, of_workload};

pub const UNNOTICED: &str = "no controller has taken it up";
const STALE: &str = "its controller has not seen its latest change";
