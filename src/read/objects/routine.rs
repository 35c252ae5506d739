//! What a healthy cluster does all day, and which must not be taken for an unfinished deployment.

use super::controller::Controller;
use super::events::Events;
use super::workload::Member;
use crate::base::Micros;
use crate::model::{Health, Sort};

/// Something that had finished its rollout keeps its health for this long while it gets another pod or node,
/// or while its controller looks at the same revision again.
pub const ROUTINE: Micros = Micros::MINUTE;

/// If a workload lacks nothing but some young pods that came after its rollout, when the first of them came.
pub fn of_pods(
    controller: &Controller,
    pods: &[Member<'_>],
    events: &Events<'_>,
    now: Micros,
) -> Option<Micros> {
    let present = pods.iter().filter(|member| !member.is_gone);
    let ready: Vec<_> =
        present.clone().filter(|old| *old.pod.health_at(now) == Health::Ready).collect();
    let young: Vec<_> =
        present.filter(|new| matches!(new.pod.health_at(now), Health::Unready(_))).collect();
    let first_came = young.iter().map(|new| new.pod.created).min()?;
    let old = ready.iter().filter(|old| old.pod.created < first_came);
    let last_ready = old.filter_map(|old| old.pod.start.ready.latest()).max()?;
    let rollout_end = match controller.key.sort {
        Some(Sort::Deployment) => controller.rolled_out?,
        Some(Sort::DaemonSet) if controller.revision <= 1 => last_ready,
        // These make their pods one after another, so only a long pause shows that their rollout had ended.
        _ => last_ready + ROUTINE,
    };
    let is_harmless = |new: &&Member<'_>| {
        !new.pod.health_at(now).shows_error()
            && ready
                .iter()
                .all(|old| old.pod.template == new.pod.template || new.pod.template.is_none())
            && events.of_pod(new.name).is_none_or(|history| !history.could_not_mount)
    };
    let is_routine = controller.report.is_up_to_date
        && first_came > rollout_end
        && now - first_came < ROUTINE
        && ready.len() + young.len() >= controller.report.wanted? as usize
        && young.iter().all(is_harmless);
    is_routine.then_some(first_came)
}
