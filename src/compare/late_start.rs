//! A component that starts later than usual because it now waits for something else.

use super::judge::{Changed, Grounds, Judge};
use super::timing::{Reading, Timing};
use crate::baseline::part::Key;
use crate::model::{Measure, Micros, Text};
use crate::timeline::Component;

impl Judge<'_> {
    /// In a parallel run, a component that began late although nothing that it follows was late.
    pub(super) fn of_start(&self, name: &Text, timing: &Timing) -> Option<Changed> {
        let (old, new) = (&self.pair.baseline.plain, &self.pair.candidate.plain);
        let (was, now) = (old.components.get(name)?, new.components.get(name)?);
        let is_measured = |own: &Component| !own.is_inferred();
        let is_on_path = self.traced.components[name].slack.is_none();
        if !old.overlaps
            || !is_measured(was)
            || !is_measured(now)
            || !(is_on_path || self.has_delayed(name))
        {
            return None;
        }
        // How long after the end of another component it began, in each run.
        let after = |other: &Text| {
            Some(Measure::new(
                was.start - old.components.get(other)?.end()?,
                now.start - new.components.get(other)?.end()?,
            ))
        };
        let usual = after(was.follows.as_ref()?)?;
        let growth =
            usual.delta.min(after(now.follows.as_ref()?)?.delta).min(self.ledger.total.delta);
        let (thresholds, time) =
            (self.pair.tolerance.thresholds(name), timing.plain.measure.baseline);
        let is_polled = self.pair.candidate.of(name).any(|(own, _)| {
            own.seen.poll.is_some_and(|poll| growth <= poll + self.pair.candidate.run.resolution())
        });
        if is_polled || !thresholds.are_exceeded_by(Measure::new(time, time + growth)) {
            return None;
        }
        let band = self.pair.usual.times.band_of(&Key::Start(name.clone()));
        let start = was.start - self.pair.baseline.timeline.judged_window()?.from;
        let lateness = Measure::new(start, start + growth);
        Some(Changed {
            reading: Reading {
                gauge: timing.plain.gauge,
                measure: Measure::new(time, time + growth),
            },
            doubt: self.noise.doubt(
                band.map_or(lateness, |band| band.centred(lateness)),
                band,
                thresholds.min_delta,
                true,
            ),
            grounds: Grounds::LateStart(Measure::new(
                usual.baseline.max(Micros::ZERO),
                usual.baseline.max(Micros::ZERO) + growth,
            )),
            idled_for: None,
        })
    }
}
