//! A run and what is usual, to findings. Nothing here decides the verdict.
//!
//! `pair` matches the milestones of the two runs. The questions are then asked in this order, and a
//! later one cannot undo an earlier one:
//!
//! 1. Is the run healthy? `failures` and `stop` answer that.
//! 2. Does it have the same things, in the same order? `presence`, `order` and `unchecked`.
//! 3. Whose time is it? `timing` reads each component's time and `parts` its pieces. `waits` says who
//!    waited for whom, and `ledger` splits the end-to-end change along the critical path.
//! 4. Is the change more than noise? `slowdown` takes out all time that has another explanation, and
//!    tests what is left against the thresholds and `noise`. `idle` and `late_start` are about the time
//!    before a component began, and `drift` is about the whole run. All go by the facts in `judge`.

mod context;
mod drift;
mod failures;
mod idle;
mod judge;
mod late_start;
mod ledger;
mod noise;
mod order;
mod pair;
mod parts;
mod presence;
mod sight;
mod slowdown;
mod stop;
mod time_findings;
mod timing;
mod unchecked;
mod waits;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use self::judge::{Grounds, Judge};
pub use self::ledger::Ledger;
pub use self::pair::{Pair, Side};
use self::{noise::Noise, parts::Parts, timing::Timings, waits::Waits};
use crate::baseline::Yardstick;
use crate::model::{Finding, Text, Untimed};
use crate::timeline::Schedule;

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub findings: Vec<Finding>,
    pub timings: Timings,
    /// The components whose time could not be compared, or only in part, by the reason.
    pub untimed: IndexMap<Untimed, Vec<Text>>,
    pub yardstick: Option<Yardstick>,
    pub ledger: Ledger,
    /// The baseline's and the candidate's schedule, with the waits that the comparison has found.
    pub traced: [Arc<Schedule>; 2],
}

pub fn compare(pair: &Pair<'_>) -> Comparison {
    let mut findings = failures::find(pair);
    let proven = findings.iter().filter(|failure| failure.is_proven());
    let failed: IndexSet<_> =
        proven.flat_map(|own| own.components.iter().chain(&own.held_up)).cloned().collect();
    findings.extend(presence::judge(pair, &failed));
    findings.extend(stop::open_end(pair, &findings));
    let (moves, is_parallel) = order::judge(pair);
    findings.extend(moves);

    let (timings, untimed) = timing::read_all(pair, &failed, is_parallel);
    let (parts, waits) = Parts::of(pair, &timings);
    let waits = Waits::of(pair, waits);
    let traced = waits.traced(pair);
    let mut ledger = ledger::split(pair, &traced);
    let noise = Noise::of(pair, &timings, &parts);
    let judge = Judge::new(pair, &timings, &parts, &waits, &noise, (&traced[1], &ledger));
    let changes = judge.changes(&failed);
    let drift = drift::judge(&judge, &changes, is_parallel);
    time_findings::add(&judge, &changes, &mut findings);
    findings.extend(drift);
    for (name, _) in changes
        .iter()
        .filter(|(_, own)| own.doubt.is_none() && matches!(own.grounds, Grounds::LateStart(_)))
    {
        ledger.charge_detour(name, &traced);
    }
    findings.extend(unchecked::find(pair, &findings));
    let yardstick = noise.yardstick;
    Comparison { findings, timings, untimed, yardstick, ledger, traced }
}
