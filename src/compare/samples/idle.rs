//! The time in which nothing at all was at work.

use rustc_hash::FxHashMap;

use crate::base::{Cover, Interval, Micros, Text};
use crate::compare::align::Pair;
use crate::timeline::{Component, Milestone};

/// The idle time that may come with an added component, as its deployer gets ready for it.
pub const NEWCOMERS_PAUSE: Micros = Micros::MINUTE;

/// By how much the idle time grew before each component.
///
/// It is counted from the start of each run, and compared at the milestones that both have. If a pause
/// belonged to whatever comes first after it, two components that swap places would seem to trade it.
pub fn idle_times<'a>(pair: &Pair<'a>) -> FxHashMap<&'a Text, Micros> {
    let mut shared: Vec<_> = pair
        .comparable()
        .filter(|(was, now)| was.seen.has_place() && now.seen.has_place())
        .collect();
    // Of several that begin together, the one on the critical path takes the pause, as it does in the ledger.
    let slack = |now: &Milestone| {
        pair.candidate.timeline.judged(now.component_name()).and_then(|component| component.slack)
    };
    shared.sort_by_key(|(_, now)| (now.seen.at, slack(now).is_some()));
    let first = |run: fn(&(&Milestone, &Milestone)) -> Micros| {
        shared.iter().map(run).chain(pair.beginning()).min().unwrap_or_default()
    };
    let origins = [first(|(was, _)| was.seen.at), first(|(_, now)| now.seen.at)];
    // The deployer may still have spent the time of a component that is missing, and a newcomer brings its own pause.
    let [old, new] = pair.sides().map(|side| side.schedule().components.values());
    let kept = old.filter(|was| !was.role.is_judged() || pair.candidate.has(&was.name));
    let newcomers = new.clone().filter(|now| !pair.baseline.has_touched(&now.name));
    let pauses = newcomers
        .flat_map(|now| now.idle.parts())
        .map(|pause| Interval::new(pause.from.max(pause.to - NEWCOMERS_PAUSE), pause.to));
    let busy: [Cover; 2] = [
        kept.flat_map(Component::at_work).collect(),
        new.flat_map(Component::at_work).chain(pauses).collect(),
    ];

    let (mut usual, mut reported) = (Micros::ZERO, Micros::ZERO);
    let mut growth: FxHashMap<&Text, Micros> = FxHashMap::default();
    for (was, now) in shared {
        let elapsed =
            [Interval::new(origins[0], was.seen.at), Interval::new(origins[1], now.seen.at)];
        let [before, after] =
            [0, 1].map(|run| elapsed[run].length() - busy[run].within(elapsed[run]));
        usual = usual.max(before);
        let more = (after - usual - reported).max(Micros::ZERO);
        reported += more;
        let lateness = elapsed[1].length() - elapsed[0].length();
        *growth.entry(now.component_name()).or_default() += more.min(lateness).max(Micros::ZERO);
    }
    growth
}
