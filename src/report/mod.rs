//! The results of `diff` and `matrix`: comparisons that have been through the gate.

mod comparison;
mod diff;
mod fleet;
mod headline;
mod history;

mod matrix;
mod rows;
mod sources;
mod warnings;

pub use self::diff::Diff;
pub use self::headline::Headline;
pub use self::matrix::{Cell, Matrix, MatrixRow, MatrixRun, Shift, Trend};
pub use self::rows::{Paired, Row};
