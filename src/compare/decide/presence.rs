//! What only one run has.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Case;
use super::absence::{Absence, Placer, Stretch};
use crate::base::{Interval, Micros, Text};
use crate::compare::align::{Side, sight};
use crate::model::{Detail, Doubt, Finding, FindingKind, Kind};
use crate::timeline::{Fault, Milestone, Role};

/// An operator's work that was due this close to a log's end may simply not have happened yet.
const GRACE: Micros = Micros::MINUTE;

/// One milestone of a finding.
struct Mention<'a> {
    kind: FindingKind,
    component: &'a Text,
    name: Text,
    doubt: Option<Doubt>,
    note: Option<String>,
}

impl<'a> Mention<'a> {
    fn new(kind: FindingKind, milestone: &'a Milestone, doubt: Option<Doubt>) -> Self {
        Self {
            kind,
            component: milestone.component_name(),
            name: milestone.seen.name.clone(),
            doubt,
            note: None,
        }
    }
}

/// What is absent, unfinished, new or renamed. `failures` are the findings about the run's health.
pub fn differences(case: &Case<'_>, failures: &[Finding]) -> Vec<Finding> {
    let (old, new) = (&case.pair.baseline, &case.pair.candidate);
    let failed = Finding::proven_in(failures, &[FindingKind::Failed]);
    let absent = absences(case, &failed);
    let mut mentions = lacking(case, &absent);
    mentions.retain(|mention| {
        mention.kind != FindingKind::NotReached || !failed.contains(mention.component)
    });
    // Without a baseline, everything would be new.
    if !old.milestones.is_empty() {
        mentions.extend(extra(case));
    }
    mentions.retain(|mention| !case.tolerance.ignores(mention.component));

    let silences: FxHashMap<_, _> = absent
        .iter()
        .filter_map(|absence| {
            Some((absence.milestone.component_name(), silence_around(new, absence)?))
        })
        .collect();
    let mut findings = group(mentions);
    for finding in &mut findings {
        let name = &finding.components[0];
        let detail = match finding.kind {
            FindingKind::Missing => {
                silences.get(name).map(|&between_files| Detail::Absence { between_files })
            }
            FindingKind::Added if !old.has(name) => new
                .timeline
                .judged(name)
                .and_then(|now| Some(Detail::Newcomer { took: now.length()? })),
            _ => None,
        };
        finding.detail = detail.unwrap_or(Detail::None {});
    }
    findings.extend(renamings(case));
    findings
}

/// The judged milestones that the baselines have and the candidate lacks.
fn absences<'a>(case: &Case<'a>, failed: &FxHashSet<&Text>) -> Vec<Absence<'a>> {
    let (old, new) = (&case.pair.baseline, &case.pair.candidate);
    // What was due after a failure was never going to come, whatever else went on beside it. A frame
    // fails when something inside it does, which is later than its own start.
    let begun = failed.iter().filter_map(|name| {
        let is_frame = old.of(name).any(|(_, milestone)| milestone.shape.is_frame());
        Some((is_frame, old.timeline.judged(name)?.start))
    });
    let placer = Placer::new(old, new, begun.min().map(|(_, start)| start));
    let mut absent = placer.unpaired();
    let elsewhere = &case.usual.votes.beyond_typical;
    if !elsewhere.is_empty() {
        let present: FxHashSet<_> =
            new.milestones.iter().map(|milestone| &milestone.identity).collect();
        for &(milestone, at) in
            elsewhere.iter().filter(|(milestone, _)| !present.contains(&milestone.identity))
        {
            let position = old.milestones.partition_point(|other| other.seen.at <= at);
            absent.extend(placer.place(milestone, at, position));
        }
        absent.sort_by_key(|absence| absence.at);
    }
    absent
}

/// What the candidate lacks, and what it alone left unfinished.
fn lacking<'a>(case: &Case<'a>, absent: &[Absence<'a>]) -> Vec<Mention<'a>> {
    let has_stopped = absent
        .iter()
        .any(|absence| absence.stretch == Stretch::After && doubt(case, absence, false).is_none());
    let mut mentions = Vec::new();
    for absence in absent {
        let kind = match absence.stretch {
            Stretch::Before => FindingKind::NotSeen,
            Stretch::Inside => FindingKind::Missing,
            Stretch::After => FindingKind::NotReached,
        };
        mentions.push(Mention::new(kind, absence.milestone, doubt(case, absence, has_stopped)));
    }
    for now in case.pair.candidate.milestones.iter().filter(|now| now.may_fail()) {
        if let Some((copies, usual)) = now.seen.copies.zip(case.usual.votes.usual_copies(now)) {
            let note =
                Some(format!("{}: there are {} of the usual {usual}", now.seen.name, copies.count));
            mentions.push(Mention { note, ..Mention::new(FindingKind::Missing, now, None) });
        }
    }
    mentions.extend(not_applied(case));
    // A failure, even a doubted one, already says why its component did not finish.
    let failed = case.faults.iter().filter(|fault| fault.seen.health.has_failed());
    let failed: FxHashSet<_> = failed.map(|fault| fault.component_name()).collect();
    for fault in &case.faults {
        if fault.fault == Some(Fault::Unfinished)
            && !failed.contains(fault.component_name())
            && !case.is_excused(fault)
        {
            let note = Some(format!("{} began and never ended", fault.seen.name));
            mentions.push(Mention { note, ..Mention::new(FindingKind::NotReached, fault, None) });
        }
    }
    mentions
}

/// A wait succeeds on the old version too, so it does not make up for an apply that the baseline has.
fn not_applied<'a>(case: &Case<'a>) -> Vec<Mention<'a>> {
    let mut mentions = Vec::new();
    for (index, now) in case.pair.candidate.milestones.iter().enumerate() {
        let was_applied =
            case.pair.twin(index).is_some_and(|was| was.seen.is_applied == Some(true));
        if was_applied
            && now.seen.is_applied == Some(false)
            && now.may_fail()
            && now.fault.is_none()
        {
            let note = Some(format!("{} is there, but was not applied", now.seen.name));
            mentions.push(Mention { note, ..Mention::new(FindingKind::Missing, now, None) });
        }
    }
    mentions
}

/// Why the candidate may not be at fault for an absence. `has_stopped` says whether it is certain that
/// the candidate stopped early.
fn doubt(case: &Case<'_>, absence: &Absence<'_>, has_stopped: bool) -> Option<Doubt> {
    let (&Absence { milestone, at, stretch, due }, run) = (absence, case.pair.candidate.run);
    let is_outside = match stretch {
        Stretch::Before => run.has_start(),
        Stretch::Inside => {
            run.showing(milestone.seen.kind).all(|coverage| coverage.window.to < due.from)
        }
        Stretch::After => false,
    };
    let is_due_late = stretch != Stretch::Before
        && due.to > run.end - GRACE
        && !(has_stopped && stretch == Stretch::After);
    if !case.usual.votes.is_expected(milestone, (stretch == Stretch::Inside).then_some(at)) {
        Some(Doubt::NotUsual)
    } else if let Some(doubt) =
        sight::blindness(milestone, &case.pair.baseline, &case.pair.candidate)
    {
        Some(doubt)
    } else if is_outside {
        Some(Doubt::OutsideLog)
    } else {
        (milestone.role == Role::Presence && !milestone.seen.is_clockless && is_due_late)
            .then_some(Doubt::MayComeLater)
    }
}

fn extra<'a>(case: &Case<'a>) -> Vec<Mention<'a>> {
    let (old, new) = (&case.pair.baseline, &case.pair.candidate);
    // The timelines of earlier releases lack the objects that were only applied.
    let knows_applies = old.milestones.iter().any(|was| was.seen.is_applied.is_some());
    let mut mentions = Vec::new();
    for Absence { milestone, stretch, .. } in Placer::new(new, old, None).unpaired() {
        // A step that was left alone is nothing that this run has added.
        let is_old_step = milestone.seen.kind == Kind::Step && milestone.seen.is_untouched();
        let was_unrecorded =
            !knows_applies && milestone.seen.is_applied.is_some() && milestone.seen.is_clockless;
        if !case.usual.votes.is_known(milestone)
            && !milestone.seen.is_bare_failure()
            && !is_old_step
            && !was_unrecorded
        {
            let kind = if stretch == Stretch::Inside {
                FindingKind::Added
            } else {
                FindingKind::BeyondBaseline
            };
            mentions.push(Mention::new(kind, milestone, sight::blindness(milestone, new, old)));
        }
    }
    mentions
}

fn renamings(case: &Case<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, now) in case.pair.candidate.milestones.iter().enumerate() {
        let Some(was) = case.pair.twin(index).filter(|was| was.is_renamed || now.is_renamed) else {
            continue;
        };
        if now.role.is_judged()
            && was.seen.identity() != now.seen.identity()
            && !case.tolerance.ignores(now.component_name())
        {
            let finding =
                Finding::new(FindingKind::Renamed, vec![now.component_name().clone()], None);
            let milestones = vec![was.seen.name.clone(), now.seen.name.clone()];
            findings.push(Finding { milestones, ..finding });
        }
    }
    findings
}

/// The length of the silence between two rotated files in which a milestone was due.
fn silence_around(side: &Side<'_>, absence: &Absence<'_>) -> Option<Micros> {
    let mut breaks =
        side.run.showing(absence.milestone.seen.kind).flat_map(|coverage| &coverage.breaks);
    breaks
        .find(|silence| silence.holds(Interval::at(absence.due.to)))
        .map(|silence| silence.length())
}

/// One finding per component inside a log, and one for all that lies outside it. A component with a
/// proven absence needs no doubted one beside it.
fn group(mentions: Vec<Mention<'_>>) -> Vec<Finding> {
    let proven = mentions.iter().filter(|mention| mention.doubt.is_none());
    let proven: FxHashSet<_> = proven.map(|mention| (mention.kind, mention.component)).collect();
    let mut groups: IndexMap<_, (IndexSet<Text>, IndexSet<Text>, Vec<Text>)> = IndexMap::new();
    for Mention { kind, component, name, doubt, note } in mentions {
        if doubt.is_none() || !proven.contains(&(kind, component)) {
            let alone =
                matches!(kind, FindingKind::Missing | FindingKind::Added).then_some(component);
            let (components, milestones, notes) = groups.entry((kind, alone, doubt)).or_default();
            components.insert(component.clone());
            milestones.insert(name);
            notes.extend(note.map(Text::from));
        }
    }
    let finding = |((kind, _, doubt), (components, milestones, notes))| Finding {
        notes,
        milestones: Vec::from_iter(milestones),
        ..Finding::new(kind, Vec::from_iter(components), doubt)
    };
    groups.into_iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use crate::compare::example::{findings, series};

    #[test]
    fn an_absence_is_missing_only_if_the_run_went_on_after_it() {
        let baseline = || series(&[("db", 30), ("queue", 30), ("web", 30), ("mail", 30)]);
        // The queue was due between db and web, and the candidate has both of those.
        let went_on = series(&[("db", 30), ("web", 30), ("mail", 30)]);
        assert_eq!(findings(baseline(), went_on), ["missing queue"]);
        // Nothing that usually follows the queue is there, so this log may only have ended.
        let stopped = series(&[("db", 30), ("queue", 30)]);
        assert_eq!(findings(baseline(), stopped), ["not-reached web mail"]);
    }
}
