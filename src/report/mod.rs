//! The results of `diff` and `matrix`: comparisons that have been through the gate.

mod comparison;
mod diagnosis;
mod diff;
pub mod formats;
mod headline;

mod matrix;
mod rows;
mod sources;
mod warnings;
pub mod wording;

pub use self::diff::Diff;
pub use self::headline::Headline;
pub use self::matrix::courses::{Shift, Trend};
pub use self::matrix::grid::{Cell, MatrixRow};
pub use self::matrix::history::Flaky;
pub use self::matrix::{Matrix, MatrixRun};
pub use self::rows::{Paired, Row};
