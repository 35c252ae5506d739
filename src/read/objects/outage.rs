//! When a workload had no ready pod, from the changes that its pods went through.

use std::collections::BTreeSet;

use crate::base::{Cover, Interval, Micros};
use crate::read::document::item::Item;

const SHORTEST: Micros = Micros::seconds(5);

/// Each time at which a pod became ready or stopped being so, as its versions tell it.
#[derive(Default)]
pub struct ReadyHistory {
    changes: BTreeSet<(Micros, bool)>,
    /// A Service sends it nothing more from the moment at which it is told to go.
    dismissed: Option<Micros>,
}

impl ReadyHistory {
    pub fn of(pod: &Item) -> Self {
        let ready = pod.condition("Ready");
        let change = ready.and_then(|ready| Some((ready.last_transition_time.0?, ready.is_true())));
        let grace = Micros::seconds(pod.metadata.deletion_grace_period_seconds.unwrap_or(0).into());
        let dismissed = pod.metadata.deletion_timestamp.0.map(|deadline| deadline - grace);
        Self { changes: change.into_iter().collect(), dismissed }
    }

    pub fn inherit(&mut self, older: Self) {
        self.changes.extend(older.changes);
        self.dismissed = self.dismissed.into_iter().chain(older.dismissed).min();
    }

    fn stretches(&self, now: Micros) -> Vec<Interval> {
        let last = self.dismissed.unwrap_or(now);
        let ends = self.changes.iter().skip(1).map(|(at, _)| *at).chain([last]);
        let mut stretches = Vec::new();
        for (&(at, is_ready), end) in self.changes.iter().zip(ends) {
            if is_ready && at <= last {
                stretches.push(Interval::new(at, end.min(last)));
            }
        }
        stretches
    }
}

/// The longest gap during a `run` that began with a ready pod. A gap that has not ended is a failure instead.
pub fn longest(pods: &[&ReadyHistory], run: Interval) -> Option<Interval> {
    // A single dump lacks the pods that have gone, which may have served meanwhile.
    if pods.iter().all(|pod| pod.changes.len() < 2) {
        return None;
    }
    let served: Cover = pods.iter().flat_map(|pod| pod.stretches(run.to)).collect();
    let mut stretches = served.parts().to_vec();
    stretches.retain(|stretch| stretch.to >= run.from);
    if stretches.first()?.from > run.from {
        return None;
    }
    let gaps = stretches.windows(2).map(|two| Interval::new(two[0].to, two[1].from));
    gaps.filter(|gap| gap.length() >= SHORTEST).max_by_key(|gap| gap.length())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pod(changes: &[(i64, bool)]) -> ReadyHistory {
        let changes = changes.iter().map(|&(at, is_ready)| (Micros::seconds(at), is_ready));
        ReadyHistory { changes: changes.collect(), dismissed: None }
    }

    #[test]
    fn an_outage_lasts_until_any_pod_is_ready_again() {
        let run = Interval::new(Micros::seconds(100), Micros::seconds(200));
        let gap = |pods: &[&ReadyHistory]| longest(pods, run).map(|gap| gap.length().as_seconds());
        // One pod is down from 110 to 140, and the other from 120 to 130. Only those 10 s have no pod at all.
        let one = pod(&[(0, true), (110, false), (140, true)]);
        assert_eq!(gap(&[&one, &pod(&[(0, true), (120, false), (130, true)])]), Some(10.0));
        assert_eq!(gap(&[&one, &pod(&[(0, true), (120, false), (124, true)])]), None);
        // This one was not available when the run began.
        assert_eq!(gap(&[&pod(&[(0, true), (90, false), (140, true)])]), None);
    }
}
