//! Notices that collecting a source went wrong, which must not look like a run that has less to show.

use crate::base::{Error, ErrorKind};
use crate::timeline::Timeline;

/// Fails if a baseline was read from a file, and the candidate's file of that name gives nothing.
pub fn check(baseline: &Timeline, candidate: &Timeline) -> Result<(), Error> {
    // Two bundles often differ in the name of their top folder, or in their compression.
    fn own_name(path: &str) -> &str {
        let file = path.rsplit('/').next().unwrap_or(path);
        [".gz", ".zst", ".xz"].iter().find_map(|end| file.strip_suffix(end)).unwrap_or(file)
    }
    let was_read = |file: &&crate::base::Text| {
        let is_namesake = |other: &str| own_name(other) == own_name(file);
        baseline.files().any(|other| other == &***file)
            || (baseline.files().any(is_namesake) && !candidate.files().any(is_namesake))
    };
    let Some(file) = candidate.run.unread.iter().find(was_read) else { return Ok(()) };
    Err(ErrorKind::Input.about(
        candidate.label(),
        format!(
            "{file}: nothing could be read from this file, although {} was read from a file of that \
             name; check the step that saves it",
            baseline.label()
        ),
    ))
}
