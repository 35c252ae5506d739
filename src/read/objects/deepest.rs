//! Follows a workload's failure to the deepest object that is not well: its pod's claim or node, or the rollout
//! that was undone.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::events::Events;
use super::resource::Resource;
use super::ties::Digest;
use super::workload::{Family, Member};
use crate::base::{Micros, Text};
use crate::model::{Health, Sighting, Spec, Symptom, Trouble};

/// The name of the milestone that stands for all nodes.
pub const NODES: &str = "nodes";

/// What pods may be waiting for.
pub struct Obstacles<'a> {
    silent_nodes: BTreeSet<Digest>,
    unbound_claims: BTreeSet<&'a Text>,
}

impl<'a> Obstacles<'a> {
    pub fn of(silent_nodes: BTreeSet<Digest>, resources: &[&'a Resource]) -> Self {
        let is_unbound = |claim: &&Sighting| {
            let phase = claim.status.as_ref().and_then(|status| status.get("phase"));
            claim.tool.as_deref() == Some("PersistentVolumeClaim")
                && phase.is_some_and(|phase| &**phase == "Pending")
        };
        let claims = resources.iter().map(|resource| &resource.seen).filter(is_unbound);
        Self { silent_nodes, unbound_claims: claims.map(|claim| &claim.name).collect() }
    }

    pub fn explain(&self, seen: &mut Sighting, pods: &[Member<'_>], events: &Events<'_>) {
        let Health::Unready(trouble) = &mut seen.health else { return };
        let unready =
            pods.iter().filter(|member| !member.is_gone && member.pod.health != Health::Ready);
        for Member { pod, .. } in unready {
            // A pod without a node may be waiting for the one that is down.
            let is_cut_off = pod
                .node
                .map_or(!self.silent_nodes.is_empty(), |node| self.silent_nodes.contains(&node));
            if is_cut_off {
                return seen.needs.push(NODES.into());
            }
            // A claim may also be unbound only because its pod has no node, and then the scheduler names another reason.
            let said = pod.health.message().map(|said| said.to_lowercase()).unwrap_or_default();
            if let Some(claim) = pod.claims.iter().find(|claim| self.unbound_claims.contains(claim))
                && said.contains("volume")
            {
                let why =
                    events.last_warning(claim).map(|why| format!(": {why}")).unwrap_or_default();
                trouble.message =
                    Some(format!("{}: its claim {claim} is not bound{why}", seen.name).into());
                return;
            }
        }
    }
}

/// What is left to show of a rollout that began `since` that time and was undone: its pods' error.
pub fn undone(pods: &[Member<'_>], since: Micros) -> Trouble {
    let tried = pods.iter().map(|member| member.pod).filter(|pod| pod.created >= since);
    let errors = tried.filter_map(|pod| pod.health.error().or(pod.earlier_error.as_deref()));
    let error = errors.max().cloned().unwrap_or_default();
    let why = error.message.map(|said| format!(": {said}")).unwrap_or_default();
    Trouble {
        witness: error.witness,
        ..Trouble::new(Symptom::OwnError, &format!("its rollout was rolled back{why}"))
    }
}

/// The spec of that rollout. A watch has seen all of it, and a dump still has the images in its template.
pub fn tried_spec(family: &Family<'_>, since: Micros) -> Option<Arc<Spec>> {
    let controller = family.controller()?;
    if let Some((_, spec)) = &controller.earlier_spec {
        return Some(spec.clone());
    }
    let template = family.templates.iter().rfind(|template| template.created >= since)?;
    Some(controller.seen.spec.as_ref()?.with(template.images.settings().cloned()).into())
}
