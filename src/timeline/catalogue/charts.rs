//! A release of several charts is several components.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::{Assignment, Grounds, without_namespace};
use crate::base::Text;
use crate::model::{Kind, Sighting, chart_name};

/// Names each such component after its release and its chart. A release that a rule knows stays whole.
pub fn split(sightings: &[Sighting], assigned: &mut [Assignment]) {
    let mut releases: HashMap<Text, BTreeSet<(&str, &str)>> = HashMap::new();
    for (seen, assignment) in sightings.iter().zip(&*assigned) {
        if let (Kind::Workload, Grounds::Source, Some(chart)) =
            (seen.kind, &assignment.grounds, seen.chart())
        {
            let workloads = releases.entry(assignment.component.clone()).or_default();
            workloads.insert((chart_name(chart), without_namespace(&seen.name)));
        }
    }
    releases.retain(|_, workloads| {
        workloads.first().map(|first| first.0) != workloads.last().map(|last| last.0)
    });
    for (seen, assignment) in sightings.iter().zip(assigned) {
        let Some(workloads) = releases.get(&assignment.component) else { continue };
        let release = &assignment.component;
        // A Service, a claim or a deleted hook does not say which chart made it, but its name holds that of a
        // workload or of the chart.
        let name = without_namespace(&seen.name);
        let by_name = || {
            let named = workloads.iter().filter_map(|&(chart, workload)| {
                let part = [workload, &format!("{release}-{chart}")]
                    .into_iter()
                    .find(|part| name.contains(part))?
                    .len();
                Some((Reverse(part), chart))
            });
            Some(named.min()?.1)
        };
        let chart = match seen.kind {
            Kind::Workload => seen.chart().map(chart_name).or_else(by_name),
            Kind::Service | Kind::Resource => by_name(),
            _ => None,
        };
        if let Some(chart) =
            chart.filter(|chart| **chart != **release && assignment.grounds == Grounds::Source)
        {
            assignment.component = format!("{release}-{chart}").into();
        }
    }
}
