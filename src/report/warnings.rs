//! What a reader should know about a comparison, beside its findings.

use indexmap::IndexMap;

use crate::base::{Both, Text};
use crate::compare::align::{Pair, Scope};
use crate::model::{
    Code, Finding, FindingKind, KUBERNETES, Kind, Rollout, Sight, Untimed, Warning,
};
use crate::timeline::{Milestone, Timeline};

/// A run's own warnings, each with its label.
pub fn of_run(timeline: &Timeline) -> impl Iterator<Item = Warning> {
    timeline.warnings().iter().map(|warning| warning.about(timeline.label()))
}

/// The warnings of all runs. An account's limits are the same in each of its runs, and are said once.
pub fn of_runs(baselines: &[Timeline], candidate: &Timeline) -> Vec<Warning> {
    let is_shared = |warning: &&Warning| {
        warning.code == Code::PartialView && candidate.warnings().contains(warning)
    };
    let mut all = Vec::new();
    for baseline in baselines {
        let own = baseline.warnings().iter().filter(|warning| !is_shared(warning));
        all.extend(own.map(|warning| warning.about(baseline.label())));
    }
    all.extend(of_run(candidate));
    all
}

pub fn of_comparison(
    pair: &Pair<'_>,
    findings: &[Finding],
    untimed: &IndexMap<Untimed, Vec<Text>>,
) -> Vec<Warning> {
    [
        fewer_hosts(pair),
        parallel(pair, untimed),
        open_end(pair, findings),
        other_sort(pair, findings),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// A finding may only come from holding an upgrade against an install, or against a whole cluster's life.
fn other_sort(pair: &Pair<'_>, findings: &[Finding]) -> Option<Warning> {
    let is_later = |milestone: &Milestone| matches!(milestone.seen.rollout, Rollout::Later(_));
    if !findings.iter().any(Finding::is_proven) || !pair.candidate.milestones.iter().any(is_later) {
        return None;
    }
    let has_left_alone = |run: &Timeline| {
        run.milestones.iter().any(|own| own.seen.kind.is_in_cluster() && own.seen.is_untouched())
    };
    let remedy = match pair.sides().map(|side| has_left_alone(side.timeline)) {
        Both { baseline: true, candidate: false } => {
            "is timed from the creation of its cluster, and the baseline from --since; give --since"
        }
        Both { baseline: false, candidate: true } => {
            "is an upgrade, and the baseline is an install; keep each sort in a folder of its own"
        }
        _ => return None,
    };
    Some(Warning::new(Code::PartialView, format!("{} {remedy}", pair.candidate.run.label)))
}

fn fewer_hosts(pair: &Pair<'_>) -> Option<Warning> {
    let hosts = pair
        .sides()
        .map(|side| side.run.coverage.iter().filter_map(|coverage| coverage.hosts).max());
    let (usual, now, label) = (hosts.baseline?, hosts.candidate?, &pair.candidate.run.label);
    let message = format!("{label} ran on {now} of the baseline's {usual} hosts");
    (now < usual).then(|| Warning::new(Code::FewerHosts, message))
}

fn parallel(pair: &Pair<'_>, untimed: &IndexMap<Untimed, Vec<Text>>) -> Option<Warning> {
    let message = "components were deployed in parallel, so an inferred time may be anyone's; an \
                   audit log or a dump of the objects would measure them";
    // The control plane's own time is inferred even where all else is measured.
    let matters = untimed.get(&Untimed::Parallel)?.iter().any(|name| &**name != KUBERNETES);
    let has_objects = pair.sides().all(|side| side.run.sees(Kind::Workload, Sight::Readiness));
    (matters && !has_objects).then(|| Warning::new(Code::Parallel, message))
}

fn open_end(pair: &Pair<'_>, findings: &[Finding]) -> Option<Warning> {
    let finding = findings.iter().find(|finding| finding.kind == FindingKind::OpenEnd)?;
    let (label, name, tail) =
        (&pair.candidate.run.label, &finding.components[0], finding.stop()?.ran_on);
    let message = format!(
        "{label} runs on for {tail} after its last milestone, far longer than the baseline; {name} may have stalled"
    );
    Some(Warning::new(Code::OpenEnd, message))
}

/// Says what one run shows and the other cannot.
pub fn partial_view(runs: Both<&Timeline>, scope: &Scope) -> Option<Warning> {
    let mut gaps = Vec::new();
    for (blind, other) in runs.zip(runs.swapped()).each() {
        let mut names = Scope::of(other).beyond(scope);
        let sees_headless = |run: &Timeline| run.run.sees(Kind::Service, Sight::Headless);
        if sees_headless(other) && !sees_headless(blind) && blind.run.shows(Kind::Service) {
            names.push("headless Services".into());
        }
        if !names.is_empty() {
            let (label, names) = (blind.label(), names.join(", "));
            gaps.push(format!("{label} cannot show {names}, so these are not compared"));
        }
    }
    // In a matrix, the typical run is compared with itself.
    gaps.dedup();
    if scope.is_by_first_use() {
        gaps.push("only first uses are compared, for presence alone".into());
    }
    (!gaps.is_empty()).then(|| Warning::new(Code::PartialView, gaps.join("; ")))
}
