//! Where the bootstrap ends, in a log that goes on for days.

use super::Milestone;
use crate::base::{Interval, Micros, counted};
use crate::model::{Code, Warning};

/// The first silence between the `judged` milestones that is longer than both an hour and the run so far.
/// The bootstrap is known to last at least until `lasts_until`.
pub fn ending_bootstrap<'a>(
    judged: impl Iterator<Item = &'a Milestone>,
    lasts_until: Micros,
) -> Option<Interval> {
    let mut extents = judged.map(|milestone| milestone.seen.extent());
    let mut so_far = extents.next()?;
    for next in extents {
        let silence = Interval::new(so_far.to, next.from);
        if silence.length() > Micros::HOUR.max(so_far.length()) && next.from > lasts_until {
            return Some(silence);
        }
        so_far = so_far.hull(next);
    }
    None
}

pub fn warning(silence: Interval, milestones: &[Milestone]) -> Warning {
    let later = milestones
        .iter()
        .filter(|later| later.seen.at >= silence.to && later.assigned.role.is_judged());
    let (length, count) = (silence.length(), counted(later.count(), "later milestone"));
    let message =
        format!("a silence of {length} ends the bootstrap, which leaves {count} unjudged");
    Warning::new(Code::AfterBootstrap, message)
}
