//! Which components' times have really changed.
//!
//! There is one rule. Take out the time that has another explanation, and test what is left: first
//! against the thresholds, and then against the noise. The test is made of the whole component and of
//! each measured part, so that a long or uneven neighbour cannot hide a stall.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::ledger::Ledger;
use super::noise::Noise;
use super::pair::Pair;
use super::parts::{Part, Parts, Shape};
use super::timing::{Reading, Timing, Timings};
use super::waits::Waits;
use crate::baseline::part::Key;
use crate::model::{Cover, Doubt, Follows, Interval, Measure, Micros, Text, Thresholds, Unseen};
use crate::timeline::{Component, Gauge, Schedule};

/// A component whose time has changed by more than the thresholds.
#[derive(Clone)]
pub struct Changed {
    pub reading: Reading,
    pub doubt: Option<Doubt>,
    pub grounds: Grounds,
    /// The component that was at work during its longer idle time.
    pub idled_for: Option<Text>,
}

/// What has passed the thresholds.
#[derive(Clone, Copy, PartialEq)]
pub enum Grounds {
    Work,
    /// Only the idle time before it grew.
    Idle,
    /// One of its parts, by the position among them.
    Part(usize),
    /// It began this late after what it usually follows, because it now waits for something else.
    LateStart(Measure),
}

pub type Changes = IndexMap<Text, Changed>;

/// Everything that is known about the time of two runs.
pub struct Judge<'a> {
    pub pair: &'a Pair<'a>,
    pub timings: &'a Timings,
    pub parts: &'a Parts<'a>,
    pub waits: &'a Waits,
    pub noise: &'a Noise,
    /// The candidate's schedule, with the waits that were found.
    pub traced: &'a Schedule,
    pub ledger: &'a Ledger,
    delays: FxHashMap<&'a Text, Micros>,
}

impl<'a> Judge<'a> {
    pub fn new(
        pair: &'a Pair<'a>,
        timings: &'a Timings,
        parts: &'a Parts<'a>,
        waits: &'a Waits,
        noise: &'a Noise,
        (traced, ledger): (&'a Schedule, &'a Ledger),
    ) -> Self {
        let delays = ledger.rows.iter().map(|(name, delay)| (name, *delay)).collect();
        Self { pair, timings, parts, waits, noise, traced, ledger, delays }
    }

    /// Whether a component is on the critical path, and has lengthened it.
    pub fn is_critical(&self, name: &Text) -> bool {
        self.traced.components[name].slack.is_none()
            && self.delays.get(name).is_none_or(|delay| *delay > Micros::ZERO)
    }

    /// Whether it has delayed the run, or anything else in it.
    pub fn has_delayed(&self, name: &Text) -> bool {
        self.is_critical(name) || self.waits.waiters_of(name).next().is_some()
    }

    /// In order of start. `failed` are the components that have failed.
    pub fn changes(&self, failed: &IndexSet<Text>) -> Changes {
        let all = self
            .timings
            .iter()
            .filter_map(|(name, timing)| Some((name.clone(), self.change(name, timing, None)?)));
        let mut changes: Changes = all.collect();
        // A deployer that stands idle while a slow component is at work is waiting for that one.
        let is_slow = |own: &Changed| {
            own.doubt.is_none()
                && matches!(own.grounds, Grounds::Work | Grounds::Part(_))
                && own.reading.measure.delta > Micros::ZERO
        };
        let culprits =
            changes.iter().filter(|(_, own)| is_slow(own)).map(|(name, _)| name).chain(failed);
        let spans = culprits
            .filter_map(|name| self.pair.candidate.plain.components.get(name))
            .flat_map(|own| own.spans.iter().map(|span| (span.interval, &own.name)));
        let busy: Vec<_> = spans.collect();
        let cover: Cover = busy.iter().map(|(interval, _)| *interval).collect();
        let is_covered = |during: Interval| {
            cover.before(during.to) - cover.before(during.from) > during.length().scaled(0.5)
        };
        let late: Vec<_> = changes
            .iter()
            .filter_map(|(name, own)| match own.grounds {
                Grounds::LateStart(idle) => {
                    let start = self.pair.candidate.plain.components[name].start;
                    is_covered(Interval::new(start - idle.delta, start)).then(|| name.clone())
                }
                _ => None,
            })
            .collect();
        late.iter()
            .for_each(|name| changes[name].doubt = Some(Doubt::Follows(Follows::WaitedForAnother)));
        let mut last_idle: Option<(Interval, &Text)> = None;
        for (name, timing) in
            self.timings.iter().filter(|(_, timing)| timing.idle.delta > Micros::ZERO)
        {
            let (Some(own), true) =
                (self.pair.candidate.alike.components.get(name), changes.contains_key(name))
            else {
                continue;
            };
            let shared = |other: Interval| own.idle.before(other.to) - own.idle.before(other.from);
            let covered: Micros = own
                .idle
                .parts()
                .iter()
                .map(|idle| cover.before(idle.to) - cover.before(idle.from))
                .sum();
            // Several components that start together after one long pause have all waited for the first.
            let most = timing.idle.delta.scaled(0.5);
            let culprit = match last_idle.filter(|(pause, _)| shared(*pause) > most) {
                None if covered > most => {
                    busy.iter().max_by_key(|(interval, _)| shared(*interval)).map(|(_, name)| *name)
                }
                first => first.map(|(_, name)| name),
            };
            if let Some(change) =
                culprit.and_then(|culprit| self.change(name, timing, Some(culprit)))
            {
                changes[name] = change;
            } else if changes[name].doubt.is_none() && changes[name].grounds == Grounds::Idle {
                last_idle = own
                    .idle
                    .parts()
                    .iter()
                    .max_by_key(|idle| idle.length())
                    .map(|pause| (*pause, name));
            }
        }

        changes
    }

    fn change(&self, name: &Text, timing: &Timing, idled_for: Option<&Text>) -> Option<Changed> {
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

    /// In a parallel run, a component that began late although nothing that it follows was late.
    fn of_start(&self, name: &Text, timing: &Timing) -> Option<Changed> {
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

    /// The time that a component may have lost because it looks at its dependencies only now and then.
    fn missed_poll(&self, name: &Text, timing: &Timing, change: Measure) -> Option<Micros> {
        let (polling, poll) =
            self.pair.candidate.of(name).find_map(|(m, _)| Some((m, m.seen.poll?)))?;
        let in_pods = self
            .parts
            .of_component(name)
            .iter()
            .filter(|part| matches!(part.shape, Shape::Stage(_)));
        // A declared dependency's end stands for the start, so there the lag is part of the duration.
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
