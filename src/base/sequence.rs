//! How one sequence becomes another.

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, hunt};

/// Hunt's algorithm is minimal, and unlike Myers's stays fast on a shuffle of unique keys. It is called by
/// its own name, since choosing it at run time would compile all of the crate's algorithms.
pub fn edits(old: &[usize], new: &[usize]) -> Vec<DiffOp> {
    let mut edits = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = hunt::diff(&mut edits, old, 0..old.len(), new, 0..new.len());
    edits.into_inner().into_inner().into_ops()
}
