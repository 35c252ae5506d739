//! When a workload's latest rollout began, and what a run that began later than its cluster has touched.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::key::Key;
use super::ties::Digest;
use super::workload::Member;
use crate::base::Micros;
use crate::model::{End, Health, Kind, Rollout, Sighting, Sort, Spec, in_namespace};
use crate::read::document::item::Item;

/// A ReplicaSet or a ControllerRevision: one version of a workload's pods.
pub struct Template {
    pub owner: Key,
    number: u32,
    pub created: Micros,
    pub images: Spec,
}

impl Template {
    pub fn new(item: &Item, created: Micros) -> Option<Self> {
        let owner = item.owners().next()?;
        let name = in_namespace(item.metadata.namespace.text(), owner.name.text());
        Some(Self {
            owner: Key { sort: Some(Sort::named(owner.kind.text())?), name },
            number: item.revision.or(item.rollout_number())?,
            created,
            images: super::spec::images(item),
        })
    }
}

/// The creation of the latest template. A rollback uses an old one again, which then dates nothing.
pub fn by_templates(templates: &[&Template]) -> Option<Micros> {
    let latest = templates.iter().max_by_key(|template| template.number)?;
    let is_new = templates.iter().all(|template| template.created <= latest.created);
    (is_new && latest.number > 1).then_some(latest.created)
}

/// Whether a template was made `since` that time, and one from before it is in use again. A dump shows that by
/// its templates, and a watch by the `pods` that came and went.
pub fn was_undone(templates: &[&Template], pods: &[Member<'_>], since: Micros) -> bool {
    let latest = templates.iter().max_by_key(|template| template.number);
    let by_templates = latest.is_some_and(|latest| latest.created < since)
        && templates.iter().any(|template| template.created >= since);

    let serving =
        pods.iter().filter(|member| !member.is_gone && member.pod.health == Health::Ready);
    let in_use: BTreeSet<_> = serving.filter_map(|member| member.pod.template).collect();
    let templates_of = |is_new: bool| -> BTreeSet<_> {
        let pods = pods.iter().filter(|member| (member.pod.created >= since) == is_new);
        pods.filter_map(|member| member.pod.template).collect()
    };
    let earlier = templates_of(false);
    by_templates
        || (!in_use.is_empty()
            && in_use.is_subset(&earlier)
            && !templates_of(true).is_subset(&earlier))
}

/// The hash by which a pod names its template.
pub fn template_of(pod: &Item) -> Option<Digest> {
    let labels = &pod.metadata.labels;
    labels.template_hash.as_deref().or(labels.revision_hash.as_deref()).map(Digest::of_name)
}

/// When the first pod of the latest rollout was created.
pub fn by_pods(pods: &[Member<'_>]) -> Option<Micros> {
    let mut pods = pods.to_vec();
    pods.sort_by_key(|member| std::cmp::Reverse(member.pod.created));
    let template = pods.first()?.pod.template;
    let is_current = |member: &&Member<'_>| {
        member.pod.template == template && (template.is_some() || !member.is_gone)
    };
    pods.iter().take_while(is_current).last().map(|member| member.pod.created)
}

/// Fits a milestone that is older than the run into it. If it was not ready yet, it is timed from the
/// run's beginning. Otherwise it is untouched.
pub fn begin_at(seen: &mut Sighting, since: Micros) {
    if seen.at >= since {
        return;
    }
    seen.at = since;
    let is_untouched =
        seen.health.trouble().is_none() && seen.end.time().is_none_or(|end| end <= since);
    if is_untouched {
        (seen.rollout, seen.is_clockless, seen.end) = (Rollout::Untouched, true, End::Unstated);
    }
    seen.end = seen.end.map(|end| end.max(since));
    if let Some(workload) = seen.workload.as_mut().map(Arc::make_mut) {
        workload.spells.retain(|spell| !is_untouched && spell.interval.to > since);
        for spell in &mut workload.spells {
            spell.interval.from = spell.interval.from.max(since);
        }
        workload.serving =
            if is_untouched { None } else { workload.serving.map(|at| at.max(since)) };
        workload.phases.retain(|_, _| !is_untouched);
    }
}

/// When the deployment began, if most workloads were created only after the cluster had stood idle for
/// a day. A shorter silence may be a stall of the deployment itself.
pub fn after_silence(sightings: &[Sighting]) -> Option<Micros> {
    let is_install = |seen: &&Sighting| {
        seen.rollout == Rollout::First && !seen.is_clockless && seen.health != Health::Idle
    };
    let installs = sightings.iter().filter(is_install);
    let middle = Micros::median(
        installs.clone().filter(|seen| seen.kind == Kind::Workload).map(|seen| seen.at),
    )?;
    let mut starts: Vec<_> = installs.map(|seen| seen.at).filter(|at| *at <= middle).collect();
    starts.sort_unstable();
    starts.windows(2).rfind(|two| two[1] - two[0] > Micros::DAY).map(|two| two[1])
}
