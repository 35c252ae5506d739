//! Names in the configuration that match nothing. A mistyped one would silently do nothing.

use std::collections::BTreeSet;

use crate::compare::tolerance::Tolerance;
use crate::model::{Code, Warning};
use crate::timeline::Timeline;

pub fn unmatched<'a>(
    runs: impl Iterator<Item = &'a Timeline> + Clone,
    tolerance: &Tolerance,
) -> Vec<Warning> {
    let thresholds = tolerance.components.keys().map(|name| ("thresholds", &**name));
    let budgets = tolerance.budgets.components.keys().map(|name| ("budgets", &**name));
    let needs = &tolerance.needs;
    let needed: BTreeSet<_> =
        needs.keys().chain(needs.values().flatten()).map(|name| ("needs", &**name)).collect();
    let mut unmatched: Vec<_> = thresholds.chain(budgets).chain(needed).collect();
    unmatched
        .retain(|(_, name)| !runs.clone().any(|run| run.schedule().components.contains_key(*name)));
    let names = || {
        runs.clone().flat_map(Timeline::milestones).flat_map(|seen| {
            [seen.component(), seen.name(), seen.alias.as_deref().unwrap_or_default()]
        })
    };
    let idle = tolerance.ignored.iter().filter(|glob| !names().any(|name| glob.matches_name(name)));
    unmatched.extend(idle.map(|glob| ("ignore", glob.as_str())));

    let warning = |(key, name): (&str, &str)| {
        let known: BTreeSet<_> =
            runs.clone().flat_map(Timeline::components).map(|component| component.name()).collect();
        let nearest =
            known.into_iter().min_by_key(|known| strsim::damerau_levenshtein(known, name));
        let nearest =
            nearest.filter(|known| strsim::normalized_damerau_levenshtein(known, name) >= 0.5);
        let hint = nearest
            .map(|nearest| format!("; the nearest component is `{nearest}`"))
            .unwrap_or_default();
        let message = format!("`{name}` under `{key}` matches nothing in these runs{hint}");
        Warning::new(Code::UnusedName, message)
    };
    unmatched.into_iter().map(warning).collect()
}
