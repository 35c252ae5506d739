//! The results of `diff` and `matrix`: comparisons that have been through the gate.

mod diff;
mod matrix;

pub use self::diff::Diff;
pub use self::matrix::{Cell, Matrix, MatrixRow};
use crate::timeline::Timeline;
use crate::warning::Warning;

fn labelled_warnings(timeline: &Timeline) -> impl Iterator<Item = Warning> {
    timeline.warnings().iter().map(|warning| warning.about(timeline.label()))
}
