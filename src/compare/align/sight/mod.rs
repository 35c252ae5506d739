//! What a run can show, and so what may be held against it. No other stage decides this.
//!
//! - `scope`: which kinds of milestone can all of the runs show, and can they show their ends?
//! - `short_lived`: which namespaces has a test suite made for a moment?
//! - `lacking`: could a run that lacks a milestone have shown it at all?
//! - `times`: does a run show how long something took?

mod lacking;
mod scope;
pub mod short_lived;
mod times;

pub use self::lacking::{blindness, is_uncollected};
pub use self::scope::Scope;
pub use self::times::{begun_before_log, hides_outcome, obstacle};
