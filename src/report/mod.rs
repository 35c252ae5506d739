//! The results of `diff` and `matrix`: comparisons that have been through the gate.

mod comparison;
mod courses;
mod diff;
mod fleet;
mod grid;
mod headline;
mod history;

mod matrix;
mod rows;
mod sources;
mod warnings;

pub use self::courses::{Shift, Trend};
pub use self::diff::Diff;
pub use self::grid::{Cell, MatrixRow};
pub use self::headline::Headline;
pub use self::history::Flaky;
pub use self::matrix::{Matrix, MatrixRun};
pub use self::rows::{Paired, Row};
