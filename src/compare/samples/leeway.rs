//! The changes that a sample may have without any fault: one more call, one more poll or one more restart.

use super::Sample;
use crate::base::{Micros, Text};
use crate::compare::align::Pair;
use crate::model::{Doubt, Phase, Spell};
use crate::timeline::{Milestone, Role};

/// The kubelet waits ten seconds before it first restarts a container, and doubles that up to five minutes.
const FIRST_BACK_OFF: Micros = Micros::seconds(10);

const LONGEST_BACK_OFF: Micros = Micros::seconds(300);

/// A change that a sample may have without any fault, and the doubt that says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leeway {
    None,
    /// This much of its change has another explanation.
    Explained(Micros, Doubt),
    /// A controller or a back-off checks only this often whether the work can go on, so the work may be late
    /// by one such interval.
    Interval(Micros, Doubt),
}

/// The leeway of a component as a whole, from that of its `parts` and from how often it was called.
pub fn leeway(pair: &Pair<'_>, name: &Text, parts: &[Sample]) -> Leeway {
    let calls = |milestone: &Milestone| f64::from(milestone.seen.calls.unwrap_or(1).max(1));
    let by_calls = pair.candidate.of(name).filter(|(_, now)| now.role == Role::Timed).filter_map(
        |(index, now)| {
            let was = pair.twin(index)?;
            Some(was.length()?.scaled(calls(now) / calls(was) - 1.0))
        },
    );
    let mut explained = (by_calls.sum(), Doubt::Calls);
    for part in parts {
        let allowed = part.measure.delta - part.beyond_leeway().delta;
        match part.leeway {
            Leeway::Explained(_, doubt) if allowed != Micros::ZERO => {
                explained = (explained.0 + allowed, doubt)
            }
            // Workloads back off side by side, so their delays do not add up.
            Leeway::Interval(_, doubt) if allowed > explained.0 => explained = (allowed, doubt),
            _ => {}
        }
    }
    let rest = (explained.0 != Micros::ZERO).then_some(Leeway::Explained(explained.0, explained.1));
    // Work that is timed from the end of a dependency includes the wait for the next look.
    let has_waited =
        pair.candidate.of(name).any(|(_, now)| now.seen.poll.is_some() && now.has_waited());
    if has_waited { polling(pair, name) } else { rest }.unwrap_or(Leeway::None)
}

/// Flux checks an object's dependencies at an interval, so the object may start that much late.
pub fn polling(pair: &Pair<'_>, name: &Text) -> Option<Leeway> {
    let interval = pair.candidate.of(name).find_map(|(_, milestone)| milestone.seen.poll)?;
    Some(Leeway::Interval(interval + Micros::SECOND, Doubt::Polled))
}

/// A pod that is restarted in the baseline too may need one more try.
pub fn back_off(usual: &[Spell]) -> Leeway {
    let pauses = usual.iter().filter(|spell| matches!(spell.phase, Phase::Restarts | Phase::Mount));
    match pauses.map(|spell| spell.interval.length()).max() {
        Some(so_far) => Leeway::Interval(next_back_off(so_far), Doubt::BackOff),
        None => Leeway::None,
    }
}

/// The pause before the next try is about as long as all earlier pauses together.
pub fn next_back_off(so_far: Micros) -> Micros {
    (so_far + FIRST_BACK_OFF).min(LONGEST_BACK_OFF)
}
