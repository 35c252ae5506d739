//! What usually happens after the command has ended: an operator or a GitOps controller does the work later.

use crate::base::Micros;
use crate::model::{Kind, Rollout};
use crate::timeline::Timeline;

/// The baselines' last rollout may come this much later in another run, or else a quarter of its delay.
const MARGIN: Micros = Micros::seconds(10);
/// After a push, a run without any rollout is given up after this long, unless the user has said how long.
const SILENCE: Micros = Micros::seconds(300);

#[derive(Clone, Copy, Default)]
pub struct Aftermath {
    /// The longest time from the end of a baseline's command until its last rollout began.
    pub delay: Micros,
    /// Most baselines began their rollouts only after their command had ended, as they do after a `git push`.
    pub follows_a_push: bool,
}

/// When each of a run's rollouts began. A workload that was broken before the run, and still is, has none.
pub fn rollouts(run: &Timeline) -> impl Iterator<Item = Micros> + Clone {
    let begun = run.milestones.iter().filter(|workload| {
        let seen = &workload.seen;
        let is_old_fault =
            workload.fault.is_some() && seen.at == Micros::ZERO && seen.rollout == Rollout::First;
        seen.kind == Kind::Workload && !seen.is_untouched() && !is_old_fault
    });
    begun.map(|workload| workload.seen.at)
}

impl Aftermath {
    /// A dump, or a timeline of an earlier release, does not say when its command ended, and teaches nothing.
    pub fn of(baselines: &[Timeline]) -> Self {
        let (mut delay, mut pushes, mut all) = (Micros::ZERO, 0, 0);
        for baseline in baselines {
            let Some(end) = baseline.run.command_end else { continue };
            let delays = rollouts(baseline).map(|begun| begun - end);
            delay = delays.clone().fold(delay, Micros::max);
            pushes += usize::from(delays.min() > Some(Micros::ZERO));
            all += 1;
        }
        Self { delay, follows_a_push: pushes > 0 && pushes * 2 >= all }
    }

    /// How long after its command a run cannot have ended.
    pub fn least_wait(self) -> Micros {
        if self.delay == Micros::ZERO {
            return Micros::ZERO;
        }
        self.delay + self.delay.scaled(0.25).max(MARGIN)
    }

    /// How long after a push a rollout is waited for.
    pub fn patience(self, give_up_after: Option<Micros>) -> Micros {
        give_up_after.map_or(SILENCE.max(self.least_wait()), |limit| self.delay + limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_watch_waits_a_little_longer_than_the_baselines_took_to_begin() {
        let after = |seconds| Aftermath { delay: Micros::seconds(seconds), follows_a_push: true };
        assert_eq!(
            [0, 14, 120].map(|delay| after(delay).least_wait().as_seconds()),
            [0.0, 24.0, 150.0]
        );
        assert_eq!(after(120).patience(None), Micros::seconds(300));
        assert_eq!(after(120).patience(Some(Micros::seconds(30))), Micros::seconds(150));
    }
}
