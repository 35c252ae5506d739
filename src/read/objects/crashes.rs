//! The crashes that a run has got over, or that are not its own. They are shown, and fail nothing.

use super::pod::Pod;
use crate::base::{Micros, Text, limits};
use crate::model::{Complaint, Evidence, Sort};

/// One complaint for each pod that restarted `since` the run began, or that crashed on a CronJob's schedule.
pub fn evidence<'a>(pods: impl Iterator<Item = &'a Pod>, since: Micros) -> Vec<Evidence> {
    let of_pod = |pod: &Pod| {
        let (at, how) = pod.last_crash.as_ref().filter(|(at, _)| *at >= since)?;
        let name = &pod.owner.name;
        let (message, count): (Text, _) = if pod.owner.sort == Some(Sort::CronJob) {
            (format!("{name} crashed on its schedule, with {how}").into(), pod.restarts.end + 1)
        } else {
            let earlier = if pod.created >= since { 0 } else { pod.restarts.start };
            (format!("{name} restarted after {how}").into(), (pod.restarts.end - earlier).max(1))
        };
        let once = Evidence::once(Complaint::Crash, message, *at, pod.place.clone());
        Some(Evidence { count: count.into(), about: Some(name.clone()), ..once })
    };
    pods.filter_map(of_pod).take(limits::EVIDENCE).collect()
}
