//! Which components' times have really changed.
//!
//! There is one rule. Take out the time that has another explanation, and test what is left: first
//! against the thresholds, and then against the noise. The test is made of the whole component and of
//! each measured part, so that a long or uneven neighbour cannot hide a stall.

use super::judge::{Changed, Grounds, Judge};
use super::parts::{Part, Shape};
use super::timing::{Reading, Timing};
use crate::model::{Doubt, Follows, Measure, Micros, Text, Thresholds, Unseen};
use crate::timeline::Gauge;

impl Judge<'_> {
    /// `idled_for` is a component that was at work while this one stood idle.
    pub(super) fn change(
        &self,
        name: &Text,
        timing: &Timing,
        idled_for: Option<&Text>,
    ) -> Option<Changed> {
        let whole = self.of_whole(name, timing, idled_for);
        let is_proven =
            |own: &Changed| own.doubt.is_none() && own.reading.measure.delta > Micros::ZERO;
        if whole.as_ref().is_some_and(is_proven) {
            return whole;
        }
        let late_start = self.of_start(name, timing).filter(|_| idled_for.is_none());
        self.of_part(name, timing).into_iter().chain(late_start).find(is_proven).or(whole)
    }

    fn of_whole(&self, name: &Text, timing: &Timing, idled_for: Option<&Text>) -> Option<Changed> {
        let thresholds = self.pair.tolerance.thresholds(name);
        let (reading, unsure) = chosen_reading(timing, thresholds)?;
        let Reading { gauge, measure } = reading;
        let is_faster = measure.delta < Micros::ZERO;
        let signed = |amount: Micros| if is_faster { -amount } else { amount };

        // Each explanation counts only in the direction of the change.
        let idle = if gauge == Gauge::Extent { Measure::default() } else { timing.idle };
        let idle_explained = idled_for
            .map(|_| (Follows::WaitedForAnother, idle.delta))
            .or_else(|| Some((Follows::Unshared, self.lost_predecessor(name)?.min(idle.delta))));
        let waited = self.parts.waited(name, is_faster);
        let explanations = [
            (Follows::WaitedForAnother, waited),
            (Follows::Calls, signed(timing.by_calls)),
            (
                Follows::Unshared,
                if gauge == Gauge::Extent {
                    Micros::ZERO
                } else {
                    signed(measure.delta - timing.alike.measure.delta)
                },
            ),
            (
                Follows::Polled,
                self.missed_poll(name, timing, measure).filter(|_| !is_faster).unwrap_or_default(),
            ),
            idle_explained.filter(|_| !is_faster).unwrap_or((Follows::Unshared, Micros::ZERO)),
        ];
        let explained = explanations
            .iter()
            .map(|(_, amount)| Micros::ZERO.max(*amount))
            .sum::<Micros>()
            .min(measure.delta.abs());
        let own = measure.rebased(signed(explained));
        let remains = passes(own, idle, thresholds);
        let largest = explanations
            .into_iter()
            .max_by_key(|(_, amount)| *amount)
            .map(|(why, _)| Doubt::Follows(why));

        let doubt = unsure
            .or(largest.filter(|_| !remains))
            .or_else(|| self.noise_doubt(name, Reading { gauge, measure: own }, idle));
        let work = Measure::new(own.baseline - idle.baseline, own.candidate - idle.candidate);
        let grounds = if idle.delta > Micros::ZERO && !thresholds.are_exceeded_by(work) {
            Grounds::Idle
        } else {
            Grounds::Work
        };
        // A finding reports the component's own time, without what it waited for others.
        let reported = Measure::new(measure.baseline, measure.candidate - signed(waited));
        let reading = if remains { Reading { gauge, measure: reported } } else { reading };
        Some(Changed { reading, doubt, grounds, idled_for: idled_for.cloned() })
    }

    /// A change is noise unless it stands out as a whole, without its idle time, or in a part that holds
    /// most of it.
    fn noise_doubt(
        &self,
        name: &Text,
        Reading { gauge, measure }: Reading,
        idle: Measure,
    ) -> Option<Doubt> {
        let (margin, has_delayed) = (
            self.pair.tolerance.thresholds(name).min_delta,
            measure.delta < Micros::ZERO || self.has_delayed(name),
        );
        let band = self.pair.usual.times.band(name, gauge);
        let work = Measure::new(
            measure.baseline - idle.baseline.min(measure.baseline),
            measure.candidate - idle.baseline.min(measure.baseline),
        );
        let doubt = self.noise.doubt(
            if idle.delta.abs() < margin { work } else { measure },
            band,
            margin,
            has_delayed,
        )?;
        let stands_out = |part: &Part<'_>| {
            part.measure.delta.0.signum() == measure.delta.0.signum()
                && part.measure.delta.abs() > measure.delta.abs().scaled(0.5).max(margin)
                && (!matches!(part.shape, Shape::New) || band.is_none())
                && self.noise.doubt(part.measure, part.band, margin, has_delayed).is_none()
        };
        (!self.parts.of_component(name).iter().any(stands_out)).then_some(doubt)
    }

    /// A measured part that has stalled, although its component as a whole does not stand out.
    fn of_part(&self, name: &Text, timing: &Timing) -> Option<Changed> {
        let (thresholds, milestones) =
            (self.pair.tolerance.thresholds(name), &self.pair.candidate.milestones);
        // The tasks of a frame grow with whatever runs inside it.
        if timing.by_calls != Micros::ZERO
            || self.pair.candidate.of(name).any(|(own, _)| own.is_frame)
        {
            return None;
        }
        let stands_out = |(_, part): &(usize, &Part<'_>)| {
            matches!(part.shape, Shape::Milestone | Shape::Stage(_))
                && milestones[part.index].seen.poll.is_none()
                && thresholds.are_passed_by(part.measure)
                && self
                    .noise
                    .doubt(part.measure, part.band, thresholds.min_delta, self.has_delayed(name))
                    .is_none()
        };
        let changed: Vec<_> =
            self.parts.of_component(name).iter().enumerate().filter(stands_out).collect();
        let &(position, part) = changed.iter().max_by_key(|(_, part)| part.measure.delta)?;
        // Time that has only moved from one part to another is not lost.
        let net: Micros = changed.iter().map(|(_, part)| part.measure.delta).sum();
        let reading = Reading { gauge: timing.plain.gauge, measure: part.measure };
        (net >= thresholds.min_delta).then_some(Changed {
            reading,
            doubt: None,
            grounds: Grounds::Part(position),
            idled_for: None,
        })
    }

    /// The time that a component may have lost because it looks at its dependencies only now and then.
    fn missed_poll(&self, name: &Text, timing: &Timing, change: Measure) -> Option<Micros> {
        let (polling, poll) =
            self.pair.candidate.of(name).find_map(|(m, _)| Some((m, m.seen.poll?)))?;
        let in_pods = self
            .parts
            .of_component(name)
            .iter()
            .filter(|part| matches!(part.shape, Shape::Stage(_)));
        // A component with a declared dependency is timed from when that dependency ended. So its delay
        // shows as work, and not as idle time.
        let lag = match polling.awaits.is_empty() {
            true => timing.idle.delta,
            false => {
                change.delta
                    - in_pods
                        .map(|part| part.measure.delta)
                        .max()
                        .unwrap_or_default()
                        .max(Micros::ZERO)
            }
        };
        Some(lag)
            .filter(|lag| *lag <= poll + self.pair.candidate.run.resolution().max(Micros::SECOND))
    }

    /// The time of the component that it followed in the baseline, if the candidate lacks that one. The
    /// deployer may still have spent it.
    fn lost_predecessor(&self, name: &Text) -> Option<Micros> {
        let old = &self.pair.baseline.plain.components;
        let before = old.get(name)?.follows.as_ref()?;
        (!self.pair.candidate.alike.components.contains_key(before))
            .then(|| old[before].work.length())
    }
}

/// Whether a change passes the thresholds. A long idle time before a component must not make a change
/// of its work look small, so the percentage is also taken of the work alone.
fn passes(whole: Measure, idle: Measure, thresholds: Thresholds) -> bool {
    let work = Measure::new(
        (whole.baseline - idle.baseline).max(Micros::ZERO),
        (whole.candidate - idle.candidate).max(Micros::ZERO),
    );
    let is_in_work = work.delta.0.signum() == whole.delta.0.signum()
        && whole.delta.abs() >= thresholds.min_delta
        && thresholds.are_passed_by(work);
    thresholds.are_passed_by(whole) || is_in_work
}

/// The reading that passes the thresholds, if one does, and why it may not be the component's own.
fn chosen_reading(timing: &Timing, thresholds: Thresholds) -> Option<(Reading, Option<Doubt>)> {
    let &Timing { plain, alike, extent, idle, .. } = timing;
    let grew = |reading: Reading| {
        reading.measure.delta > Micros::ZERO && passes(reading.measure, idle, thresholds)
    };
    let hides_more = alike.measure.delta - plain.measure.delta > thresholds.min_delta;
    match extent {
        Some(extent) if thresholds.are_exceeded_by(extent.measure) => Some((extent, None)),
        // In a parallel run, a late start leaves a shorter gap, and that is not being faster.
        Some(_) => grew(plain).then_some((plain, Some(Doubt::Unseen(Unseen::Parallel)))),
        // A milestone that only the candidate has must not hide a stall that it falls in.
        None if grew(alike) && (!grew(plain) || hides_more) => Some((alike, None)),
        None => {
            // A new component takes over the gap that it falls in, which then looks shorter.
            let has_lost_its_gap = timing.precedes_newcomer && plain.measure.delta < Micros::ZERO;
            passes(plain.measure, idle, thresholds)
                .then_some((plain, has_lost_its_gap.then_some(Doubt::Follows(Follows::Unshared))))
        }
    }
}
