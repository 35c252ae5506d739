//! The time in which nothing at all was at work.

use rustc_hash::FxHashMap;

use crate::base::{Both, Cover, Interval, Micros, Text};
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
    let starts = |&(was, now): &(&Milestone, &Milestone)| Both::new(was.seen.at, now.seen.at);
    let origins = Both::new(
        shared.iter().map(|(was, _)| was.seen.at).chain(pair.beginning()).min().unwrap_or_default(),
        shared.iter().map(|(_, now)| now.seen.at).chain(pair.beginning()).min().unwrap_or_default(),
    );
    let busy = busy_times(pair);

    let (mut usual, mut reported) = (Micros::ZERO, Micros::ZERO);
    let mut growth: FxHashMap<&Text, Micros> = FxHashMap::default();
    for twins in &shared {
        let elapsed = origins.zip(starts(twins)).map(|(origin, at)| Interval::new(origin, at));
        let idle = elapsed.zip(busy.as_ref()).map(|(time, busy)| time.length() - busy.within(time));
        usual = usual.max(idle.baseline);
        let more = (idle.candidate - usual - reported).max(Micros::ZERO);
        reported += more;
        let lateness = elapsed.candidate.length() - elapsed.baseline.length();
        *growth.entry(twins.1.component_name()).or_default() +=
            more.min(lateness).max(Micros::ZERO);
    }
    growth
}

/// When anything was at work. The deployer may still have spent the time of a component that is missing, and a
/// newcomer brings its own pause.
fn busy_times(pair: &Pair<'_>) -> Both<Cover> {
    let components = pair.sides().map(|side| side.schedule().components.values());
    let kept =
        components.baseline.filter(|was| !was.role.is_judged() || pair.candidate.has(&was.name));
    let newcomers =
        components.candidate.clone().filter(|now| !pair.baseline.has_touched(&now.name));
    let pauses = newcomers
        .flat_map(|now| now.idle.parts())
        .map(|pause| Interval::new(pause.from.max(pause.to - NEWCOMERS_PAUSE), pause.to));
    Both::new(
        kept.flat_map(Component::at_work).collect(),
        components.candidate.flat_map(Component::at_work).chain(pauses).collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::example::{case, run, step};

    #[test]
    fn a_longer_pause_is_counted_once_for_what_comes_after_it() {
        // The pause before web grows from 5 s to 45 s. The one before mail stays at 5 s.
        let baseline = run([step("db", 0, 30), step("web", 35, 50), step("mail", 55, 60)]);
        let candidate = run([step("db", 0, 30), step("web", 75, 90), step("mail", 95, 100)]);
        let growth = case(baseline, candidate, |case| {
            ["db", "web", "mail"].map(|name| idle_times(&case.pair)[&Text::from(name)])
        });
        assert_eq!(growth, [0, 40, 0].map(Micros::seconds));
    }
}
