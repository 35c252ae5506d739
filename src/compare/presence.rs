//! What only one run has, and what failed.

use indexmap::{IndexMap, IndexSet};

use super::pair::{Pair, Point, Side};
use super::{Detail, Finding, FindingKind, History};
use crate::catalogue::Role;
use crate::sighting::Kind;
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::{Milestone, Timeline, evidence};

/// An operator's work that was due this close to a log's end may simply not have happened yet.
const GRACE: Micros = Micros::MINUTE;
/// A chart creates its Services within this time, in any order.
const BURST: Micros = Micros::millis(500);

/// Where a milestone of one run falls in the log of the run that lacks it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stretch {
    Before,
    Inside,
    After,
}

struct Absence<'a> {
    point: &'a Point<'a>,
    stretch: Stretch,
    may_come_later: bool,
}

pub fn judge(pair: &Pair<'_>, history: &History) -> Vec<Finding> {
    let (old, new) = (&pair.baseline, &pair.candidate);
    let is_judged = |absence: &Absence<'_>| !pair.tolerance.ignores(absence.point.component);
    let lost: Vec<_> = absences(old, new).into_iter().filter(is_judged).collect();
    let has_stopped = lost
        .iter()
        .any(|absence| absence.stretch == Stretch::After && doubt(absence, history).is_none());
    let lost = lost.into_iter().map(|mut absence| {
        absence.may_come_later &= !(has_stopped && absence.stretch == Stretch::After);
        let kind = match absence.stretch {
            Stretch::Before => FindingKind::NotSeen,
            Stretch::Inside => FindingKind::Missing,
            Stretch::After => FindingKind::NotReached,
        };
        (kind, absence.point, doubt(&absence, history))
    });
    let gained = absences(new, old).into_iter().filter(is_judged).map(
        |Absence { point, stretch, .. }| {
            let kind = if stretch == Stretch::Inside {
                FindingKind::Added
            } else {
                FindingKind::BeyondBaseline
            };
            (kind, point, headless(point))
        },
    );

    let mut findings = failures(new.timeline);
    findings.extend(group(lost.chain(gained)));
    if !has_stopped {
        findings.extend(unfinished(pair));
    }
    for finding in findings.iter_mut().filter(|finding| finding.kind == FindingKind::NotReached) {
        finding.detail = stop(new);
    }
    findings.extend(pair.renamed.iter().map(|&(i, j)| {
        let (from, to) = (&old.judged.0[i], &new.judged.0[j]);
        let finding =
            Finding::new(FindingKind::Renamed, vec![from.component.clone()], Detail::None {});
        Finding { milestones: vec![from.name(), to.name()], ..finding }
    }));
    findings.retain(|finding| !finding.components.iter().all(|name| pair.tolerance.ignores(name)));
    findings
}

fn absences<'a>(own: &'a Side<'a>, other: &Side<'_>) -> Vec<Absence<'a>> {
    // Without timed milestones, any shared one tells how far a log got.
    let is_anchor = |point: &Point<'_>| {
        point.tag.twin.is_some() && (point.tag.role == Role::Timed || own.timed.0.is_empty())
    };
    let anchors = || own.judged.0.iter().filter(|point| is_anchor(point));
    let (first, last) = (anchors().next().map(|p| p.at), anchors().next_back().map(|p| p.at));
    let last_in_other = anchors().filter_map(|point| other.time_of(point)).max();
    let goes_on = other
        .timed
        .0
        .iter()
        .any(|point| point.tag.twin.is_none() && Some(point.at) > last_in_other);
    let end = other.timeline.run.end;
    let is_cut_in_burst = last_in_other.is_some_and(|at| end - at < BURST);
    // By position, since coarse timestamps give several milestones the same time.
    let last_position = own.judged.0.iter().rposition(is_anchor);

    let mut absences = Vec::new();
    let mut delay = Micros::ZERO;
    for (position, point) in own.judged.0.iter().enumerate() {
        if let Some(at) = other.time_of(point) {
            delay = if is_anchor(point) { at - point.at } else { delay };
            continue;
        }
        let is_past_last = Some(position) > last_position
            || (is_cut_in_burst && last.is_some_and(|last| point.at >= last - BURST));
        let stretch =
            if !other.timeline.run.from_start && first.is_none_or(|first| point.at < first) {
                Stretch::Before
            } else if !goes_on && is_past_last {
                Stretch::After
            } else {
                Stretch::Inside
            };
        let is_due_late = stretch != Stretch::Before && point.at + delay > end - GRACE;
        absences.push(Absence {
            point,
            stretch,
            may_come_later: point.tag.role == Role::Presence && is_due_late,
        });
    }
    absences
}

fn headless(point: &Point<'_>) -> Option<Text> {
    point.tag.may_be_headless.then(|| "it may be headless, which a server log cannot show".into())
}

fn doubt(absence: &Absence<'_>, history: &History) -> Option<Text> {
    let later = || "it is created in its own time, and may have come after the log's end".into();
    let optional = history.optional.get(absence.point.tag.identity);
    (optional.filter(|optional| !(optional.is_outside_only && absence.stretch == Stretch::Inside)))
        .map(|optional| optional.reason.clone())
        .or_else(|| headless(absence.point))
        .or_else(|| absence.may_come_later.then(later))
}

/// One finding per component inside a log, and one for all that lies outside it.
fn group<'a>(
    absences: impl Iterator<Item = (FindingKind, &'a Point<'a>, Option<Text>)>,
) -> Vec<Finding> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for (kind, point, doubt) in absences {
        let own =
            matches!(kind, FindingKind::Missing | FindingKind::Added).then_some(point.component);
        groups.entry((kind, own)).or_default().push((point, doubt));
    }
    let mut findings = Vec::new();
    for ((kind, _), members) in groups {
        let (proven, mut doubtful): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|(_, doubt)| doubt.is_none());
        let blamed: IndexSet<_> = proven.iter().map(|(point, _)| point.component).collect();
        doubtful.retain(|(point, _)| !blamed.contains(point.component));
        for members in [proven, doubtful].into_iter().filter(|members| !members.is_empty()) {
            let components: IndexSet<_> =
                members.iter().map(|(point, _)| point.component.clone()).collect();
            findings.push(Finding {
                milestones: members.iter().map(|(point, _)| point.name()).collect(),
                reason: members[0].1.clone(),
                ..Finding::new(kind, components.into_iter().collect(), Detail::None {})
            });
        }
    }
    findings
}

fn failures(timeline: &Timeline) -> Vec<Finding> {
    let failed = timeline.milestones.iter().filter(|milestone| milestone.seen.failed);
    failed.map(|task| about_task(FindingKind::Failed, task)).collect()
}

fn about_task(kind: FindingKind, task: &Milestone) -> Finding {
    let finding = Finding::new(kind, vec![task.component().clone()], Detail::None {});
    Finding { milestones: vec![task.seen.name.clone()], ..finding }
}

/// A playbook that breaks off in its last role lacks no role, and still did not get through.
fn unfinished(pair: &Pair<'_>) -> Option<Finding> {
    let (old, new) = (pair.baseline.timeline, pair.candidate.timeline);
    let has_failed = new.milestones.iter().any(|milestone| milestone.seen.failed);
    let last = new
        .milestones
        .last()
        .filter(|_| new.run.unfinished && !old.run.unfinished && !has_failed)?;
    Some(Finding {
        milestones: vec!["PLAY RECAP".into()],
        ..about_task(FindingKind::NotReached, last)
    })
}

fn stop(side: &Side<'_>) -> Detail {
    let timeline = side.timeline;
    let last_task = timeline.milestones.iter().rfind(|milestone| milestone.seen.kind == Kind::Task);
    let last_point = side.timed.0.last().or(side.judged.0.last());
    let last = last_task.map(|task| (task.seen.name.clone(), task.seen.at));
    let Some((last, at)) = last.or(last_point.map(|point| (point.name(), point.at))) else {
        return Detail::None {};
    };
    let after = timeline.run.evidence.iter().filter(|evidence| evidence.until >= at);
    Detail::Stop { last, ran_on: timeline.run.end - at, evidence: evidence::summary(after) }
}
