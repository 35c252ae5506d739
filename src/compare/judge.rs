//! What the rules about time have to go by, and what they find.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::ledger::Ledger;
use super::noise::Noise;
use super::pair::Pair;
use super::parts::Parts;
use super::timing::{Reading, Timings};
use super::waits::Waits;
use crate::model::{Doubt, Measure, Micros, Text};
use crate::timeline::Schedule;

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
}
