//! A deployer that stands idle while a slow or failed component is at work is waiting for that one.
//! So the component that comes after the idle time is not to blame for it.

use indexmap::IndexSet;

use super::judge::{Changed, Changes, Grounds, Judge};
use crate::model::{Cover, Doubt, Follows, Interval, Micros, Text};

/// When the components were at work that have failed or are slower in their own work.
struct Culprits<'a> {
    spans: Vec<(Interval, &'a Text)>,
    cover: Cover,
}

impl Culprits<'_> {
    fn time_in(&self, stretch: Interval) -> Micros {
        self.cover.before(stretch.to) - self.cover.before(stretch.from)
    }
}

impl<'a> Judge<'a> {
    /// Every component whose time has changed, in order of start. `failed` are those that have failed.
    pub fn changes(&self, failed: &IndexSet<Text>) -> Changes {
        let changed =
            |(name, timing): (&Text, _)| Some((name.clone(), self.change(name, timing, None)?));
        let mut changes: Changes = self.timings.iter().filter_map(changed).collect();
        let culprits = self.culprits(&changes, failed);
        self.excuse_late_starts(&mut changes, &culprits);
        self.excuse_idle_time(&mut changes, &culprits);
        changes
    }

    fn culprits(&self, changes: &Changes, failed: &IndexSet<Text>) -> Culprits<'a> {
        let is_slow = |own: &Changed| {
            own.doubt.is_none()
                && matches!(own.grounds, Grounds::Work | Grounds::Part(_))
                && own.reading.measure.delta > Micros::ZERO
        };
        let slow = changes.iter().filter(|(_, own)| is_slow(own)).map(|(name, _)| name);
        let spans: Vec<_> = slow
            .chain(failed)
            .filter_map(|name| self.pair.candidate.plain.components.get(name))
            .flat_map(|own| own.spans.iter().map(|span| (span.interval, &own.name)))
            .collect();
        Culprits { cover: spans.iter().map(|(interval, _)| *interval).collect(), spans }
    }

    fn excuse_late_starts(&self, changes: &mut Changes, culprits: &Culprits<'_>) {
        for (name, own) in changes {
            let Grounds::LateStart(idle) = own.grounds else { continue };
            let start = self.pair.candidate.plain.components[name].start;
            if culprits.time_in(Interval::new(start - idle.delta, start)) > idle.delta.scaled(0.5) {
                own.doubt = Some(Doubt::Follows(Follows::WaitedForAnother));
            }
        }
    }

    /// Judges a component again, without the growth of its idle time, if a culprit explains most of that.
    fn excuse_idle_time(&self, changes: &mut Changes, culprits: &Culprits<'_>) {
        // Several components that start together after one long pause have all waited for the first.
        let mut last_pause: Option<(Interval, &Text)> = None;
        for (name, timing) in self.timings.iter().filter(|(_, own)| own.idle.delta > Micros::ZERO) {
            let components = &self.pair.candidate.alike.components;
            let Some(own) = components.get(name).filter(|_| changes.contains_key(name)) else {
                continue;
            };
            let shared = |other: Interval| own.idle.before(other.to) - own.idle.before(other.from);
            let covered: Micros = own.idle.parts().iter().map(|idle| culprits.time_in(*idle)).sum();
            let most = timing.idle.delta.scaled(0.5);
            let culprit = match last_pause.filter(|(pause, _)| shared(*pause) > most) {
                None if covered > most => {
                    culprits.spans.iter().copied().max_by_key(|(span, _)| shared(*span))
                }
                first => first,
            };
            if let Some(change) =
                culprit.and_then(|(_, culprit)| self.change(name, timing, Some(culprit)))
            {
                changes[name] = change;
            } else if changes[name].doubt.is_none() && changes[name].grounds == Grounds::Idle {
                let longest = own.idle.parts().iter().max_by_key(|idle| idle.length());
                last_pause = longest.map(|pause| (*pause, name));
            }
        }
    }
}
