//! A time axis with round ticks, for the terminal and for pages.

use crate::base::Micros;
use crate::timeline::Component;

/// In seconds.
const STEPS: [i64; 15] = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 21_600, 86_400];

#[derive(Clone, Copy)]
pub struct Axis(Micros);

impl Axis {
    /// Ends with the bootstrap, not with the log, which may go on for days. What is still open
    /// gets room to show, but not so much that it crushes the rest.
    pub fn over<'a>(components: impl IntoIterator<Item = &'a Component>) -> Self {
        let (mut closed, mut open) = (Micros::SECOND, Micros::ZERO);
        for component in components.into_iter().filter(|component| component.role.is_judged()) {
            closed = closed
                .max(component.extent.to)
                .max(component.work.parts().last().map_or(closed, |last| last.to));
            open = component.spans.iter().map(|span| span.interval.to).fold(open, Micros::max);
        }
        Self(open.clamp(closed, closed.scaled(2.0)).scaled(1.02))
    }

    /// The same axis, long enough to show `at`.
    pub fn reaching(self, at: Micros) -> Self {
        Self(self.0.max(at))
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
            let label = if at == 0 { "0".into() } else { format!("{}{suffix}", at / unit) };
            (self.position(Micros::seconds(at)), label)
        };
        (0..=seconds / step).map(|count| tick(count * step)).collect()
    }
}
