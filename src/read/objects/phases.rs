//! When a workload's pods were ready, and what they spent their time on.

use std::collections::BTreeMap;

use super::controller::Controller;
use super::workload::Member;
use crate::base::{Interval, Micros};
use crate::model::{End, Phase, Rollout, Sighting, Sort, Spell, Workload};

/// A controller makes its next pod this soon after the one before is ready.
const NEXT_POD: Micros = Micros::MINUTE;
/// A DaemonSet's first pod may have to wait this long for a node, and a new pod for an old one to end.
const FIRST_POD: Micros = Micros::seconds(600);

/// When the first pods were all ready. `pods` are in order of creation. A pod that was created long
/// after it was due has replaced an earlier one, unless the API server `was_refusing` pods.
pub fn all_ready(
    seen: &Sighting,
    sort: Sort,
    controller: Option<&Controller>,
    pods: &[Member<'_>],
    was_refusing: bool,
) -> End {
    let is_changed = seen.rollout == Rollout::First
        && controller.is_some_and(|controller| controller.revision > 1);
    let pause = if seen.rollout == Rollout::First { NEXT_POD } else { FIRST_POD };
    let wanted = controller
        .and_then(|object| object.report.wanted)
        .map_or(usize::MAX, |count| count as usize);
    let mut due = seen.at + if is_changed { NEXT_POD } else { FIRST_POD };
    let (mut end, mut is_first) = (None, true);
    let pods = pods.iter().map(|member| member.pod);
    for pod in pods.filter(|pod| pod.start.ready != End::Lost).take(wanted) {
        let is_late = pod.created > due && !was_refusing;
        // A DaemonSet makes another pod whenever a node joins.
        if is_late && end.is_some() && sort == Sort::DaemonSet && !is_changed {
            break;
        }
        is_first &= !is_late && matches!(pod.start.ready, End::At(_));
        end = end.max(pod.start.ready.latest());
        due = end.map_or(due, |end| end + pause);
    }
    End::of_readiness(end, is_first)
}

/// Fills in the longest that any pod spent in each phase, and the phases of the pods that the
/// workload waited for: the one that was ready last, and those that were ready before it was created.
pub fn add_phases(workload: &mut Workload, mut lives: Vec<Vec<Spell>>, begun: Micros) {
    lives.retain(|life| !life.is_empty());
    for life in &lives {
        let mut totals: BTreeMap<Phase, Micros> = BTreeMap::new();
        for spell in life {
            *totals.entry(spell.phase).or_default() += spell.interval.length();
        }
        for (phase, total) in totals {
            let most = workload.phases.entry(phase).or_default();
            *most = total.max(*most);
        }
    }
    let extent = |life: &[Spell]| {
        life.iter().map(|spell| spell.interval).reduce(Interval::hull).unwrap_or_default()
    };
    lives.sort_by_key(|life| extent(life).to);
    let mut next_created = None;
    for life in lives.into_iter().rev() {
        let alive = extent(&life);
        if next_created.is_none_or(|next| alive.to <= next && alive.from < next) {
            let gap = next_created.map(|next| Spell {
                phase: Phase::Creation,
                interval: Interval::new(alive.to, next),
            });
            workload.spells.extend(gap.into_iter().chain(life.into_iter().rev()));
            next_created = Some(alive.from);
        }
    }
    workload.spells.extend(next_created.map(|first| Spell {
        phase: Phase::Creation,
        interval: Interval::new(begun.min(first), first),
    }));
    workload.spells.reverse();
}

/// A Job tries again with a new pod. From when its first pod had `begun`, the time before its last one is that of restarts.
pub fn add_retries(job: &mut Workload, begun: Micros) {
    let Some(first) =
        job.spells.first_mut().filter(|first| first.interval.holds(Interval::at(begun)))
    else {
        return;
    };
    let interval = Interval::new(begun, first.interval.to);
    first.interval.to = begun;
    job.spells.insert(1, Spell { phase: Phase::Restarts, interval });
    *job.phases.entry(Phase::Restarts).or_default() += interval.length();
}
