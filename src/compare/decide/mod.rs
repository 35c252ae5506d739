//! Decides what is wrong with a run. Who is to blame is a question for `explain`.
//!
//! The questions are asked in this order, and a later one cannot undo an earlier one:
//!
//! 1. Is the run healthy? `health` and `outage` answer that.
//! 2. Does it have the same things, in the same order? `presence`, `unchecked` and `order` answer that.
//! 3. Did a piece of it take longer? `time` tests each sample against the thresholds and the noise.
//! 4. Is it later as a whole? `drift` asks that of whatever time no other finding accounts for. It is
//!    asked after the explaining, which tells it whose time has been reported already.

mod absence;
mod drift;
mod findings;
mod health;
mod ledger;
mod order;
mod outage;
mod presence;
mod time;
mod unchecked;

pub use self::drift::drift;
pub use self::findings::{Blame, Findings};
pub use self::ledger::Ledger;
pub use self::time::{Judgement, Timing};
use crate::base::{Micros, Text};
use crate::compare::align::Pair;
use crate::compare::tolerance::Tolerance;
use crate::compare::usual::Usual;
use crate::model::Health;
use crate::timeline::{Component, Milestone, Timeline};

/// A candidate, with all that it is judged against.
pub struct Case<'a> {
    /// The typical baseline and the candidate.
    pub pair: Pair<'a>,
    pub usual: &'a Usual<'a>,
    pub tolerance: &'a Tolerance,
    /// The candidate as all of its sources show it. A fault may lie in a source that the baselines lack.
    pub whole: &'a Timeline,
    /// What failed, is unfinished or departs from its usual status in the candidate, and is not ignored.
    pub faults: Vec<&'a Milestone>,
}

impl<'a> Case<'a> {
    /// `candidate` is the `whole` run, aligned with the usual ones.
    pub fn new(
        usual: &'a Usual<'a>,
        candidate: &'a Timeline,
        whole: &'a Timeline,
        tolerance: &'a Tolerance,
    ) -> Self {
        // A run that shows no statuses cannot depart from the usual ones. That is for `unchecked` to say.
        let departs = |milestone: &Milestone| {
            (candidate.run.has_statuses() || milestone.seen.health == Health::Idle)
                && usual.votes.departure(milestone).is_some()
        };
        let faults = candidate.milestones().filter(|milestone| {
            (milestone.fault.is_some() || departs(milestone))
                && !tolerance.ignores(milestone.component_name())
        });
        Self {
            pair: Pair::new(usual.typical, candidate),
            usual,
            tolerance,
            whole,
            faults: faults.collect(),
        }
    }

    /// Two shared instants make a duration, and so does one measured milestone.
    pub fn shares_enough(&self) -> bool {
        let all = self.pair.candidate.milestones.iter().enumerate();
        let twins = all.filter_map(|(index, now)| Some((self.pair.twin(index)?, now)));
        let mut shared = twins.filter(|(was, now)| {
            was.role.is_judged()
                && now.role.is_judged()
                && !self.tolerance.ignores(now.component_name())
        });
        shared.next().is_some_and(|(was, now)| {
            was.is_measured() || now.is_measured() || shared.next().is_some()
        })
    }

    /// One of the candidate's components, as all of its sources show it.
    pub fn component(&self, name: &Text) -> Option<&'a Component> {
        self.whole.schedule().components.get(name)
    }

    /// How long one of them has been at work, whether it has ended or not.
    pub fn at_work(&self, name: &Text) -> Micros {
        self.component(name).map_or(Micros::ZERO, Component::at_least)
    }
}

/// All findings but `drift`, and the samples that those about time rest on.
pub fn decide<'a>(case: &'a Case<'a>) -> (Findings, Timing<'a>) {
    let mut findings = health::failures(case);
    findings.extend(outage::find(case));
    findings.extend(presence::differences(case, &findings));
    findings.extend(health::open_end(case, &findings));
    findings.extend(unchecked::find(case, &findings));
    let (moves, is_parallel) = order::moves(case);
    findings.extend(moves);
    let timing = Timing::of(case, is_parallel);
    findings.extend(timing.findings());
    (findings.into(), timing)
}
