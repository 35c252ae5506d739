//! Where the bootstrap ends, in a log that goes on for days.

use super::Milestone;
use crate::base::{Micros, counted};
use crate::model::{Code, Run, Warning};
use crate::timeline::catalogue::Trust;

/// Marks as late what follows the first silence that is longer than both an hour and the run so
/// far. The bootstrap is known to last at least until `lasts_until`.
pub fn end_bootstrap(run: &mut Run, milestones: &mut [Milestone], lasts_until: Micros) {
    let silence = first_silence(milestones, lasts_until);
    let mut unjudged = 0;
    for milestone in milestones {
        milestone.is_late = silence.is_some_and(|(_, ends)| milestone.seen.at >= ends);
        unjudged += usize::from(milestone.is_late && milestone.assigned.trust > Trust::Info);
    }
    run.warnings.retain(|warning| warning.code != Code::AfterBootstrap);
    if let Some((length, _)) = silence {
        let count = counted(unjudged, "later milestone");
        let message =
            format!("a silence of {length} ends the bootstrap, which leaves {count} unjudged");
        run.warnings.push(Warning::new(Code::AfterBootstrap, message));
    }
}

/// Its length and its end.
fn first_silence(milestones: &[Milestone], lasts_until: Micros) -> Option<(Micros, Micros)> {
    let mut judged = milestones
        .iter()
        .filter(|m| m.is_shown() && m.assigned.trust > Trust::Info)
        .map(|m| m.seen.extent());
    let mut so_far = judged.next()?;
    judged.find_map(|next| {
        let (silence, length) = (next.from - so_far.to, so_far.length());
        so_far = so_far.hull(next);
        (silence > Micros::HOUR.max(length) && next.from > lasts_until)
            .then_some((silence, next.from))
    })
}
