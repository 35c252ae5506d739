//! A time axis with round ticks, for the terminal and for pages.

use crate::time::Micros;
use crate::timeline::Timeline;

/// In seconds.
const STEPS: [i64; 15] = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 21_600, 86_400];

#[derive(Clone, Copy)]
pub struct Axis(Micros);

impl Axis {
    /// Ends with the bootstrap, not with the log, which may go on for days.
    pub fn over<'a>(runs: impl IntoIterator<Item = &'a Timeline>) -> Self {
        let end = |run: &Timeline| run.last_judged().or(run.milestones.last().map(|m| m.seen.at));
        Self(
            runs.into_iter()
                .filter_map(end)
                .max()
                .unwrap_or_default()
                .max(Micros::seconds(1))
                .scaled(1.02),
        )
    }

    /// From 0 to 1.
    pub fn position(self, at: Micros) -> f64 {
        at.share_of(self.0).clamp(0.0, 1.0)
    }

    /// At most `most` positions with their labels.
    pub fn ticks(self, most: usize) -> Vec<(f64, String)> {
        let seconds = self.0.as_seconds() as i64;
        let most = most.max(1) as i64;
        let step = STEPS
            .into_iter()
            .find(|step| seconds / step < most)
            .unwrap_or((seconds / most / 86_400 + 1) * 86_400);
        let (unit, suffix) = [(86_400, "d"), (3600, "h"), (60, "m")]
            .into_iter()
            .find(|(unit, _)| step >= *unit)
            .unwrap_or((1, "s"));
        let tick = |at: i64| {
            (
                self.position(Micros::seconds(at)),
                if at == 0 { "0".into() } else { format!("{}{suffix}", at / unit) },
            )
        };
        (0..=seconds / step).map(|count| tick(count * step)).collect()
    }
}
