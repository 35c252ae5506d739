//! What only one run has.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pair::{Pair, Side};
use super::{sight, stop};
use crate::catalogue::Trust;
use crate::model::{
    Coverage, Detail, Doubt, Finding, FindingKind, Interval, Micros, Outcome, Text, Unseen, Varies,
};
use crate::timeline::Milestone;

/// A chart creates its Services within this time, in any order.
const BURST: Micros = Micros::millis(500);

/// An operator's work that was due this close to a log's end may simply not have happened yet.
const GRACE: Micros = Micros::MINUTE;

/// Where a milestone of one run falls in the log of the run that lacks it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stretch {
    Before,
    Inside,
    After,
}

struct Absence<'a> {
    milestone: &'a Milestone,
    stretch: Stretch,
    /// In that log: from the shared milestone before it, to when it would have followed that.
    due: Interval,
}

impl Absence<'_> {
    /// Why the candidate may not be at fault for lacking it. `has_stopped` says whether it is certain
    /// that the candidate stopped early.
    fn doubt(&self, pair: &Pair<'_>, has_stopped: bool) -> Option<Doubt> {
        let (&Self { milestone, stretch, due }, run) = (self, pair.candidate.run);
        let is_outside = match stretch {
            Stretch::Before => run.has_start(),
            Stretch::Inside => run.showing(milestone.seen.kind).all(|own| own.window.to < due.from),
            Stretch::After => false,
        };
        let is_due_late = stretch != Stretch::Before
            && due.to > run.end - GRACE
            && !(has_stopped && stretch == Stretch::After);
        let is_usual = pair.usual.presence.is_expected(milestone, stretch == Stretch::Inside);
        let blindness = sight::blindness(milestone, &pair.baseline, &pair.candidate);
        Doubt::first([(!is_usual, Doubt::Varies(Varies::NotUsual))]).or(blindness).or(Doubt::first(
            [
                (is_outside, Doubt::Unseen(Unseen::OutsideLog)),
                (
                    milestone.trust() == Trust::Presence && is_due_late,
                    Doubt::Unseen(Unseen::MayComeLater),
                ),
            ],
        ))
    }
}

/// One milestone of a finding.
struct Entry<'a> {
    kind: FindingKind,
    component: &'a Text,
    name: Text,
    doubt: Option<Doubt>,
}

impl<'a> Entry<'a> {
    fn new(kind: FindingKind, milestone: &'a Milestone, doubt: Option<Doubt>) -> Self {
        Self { kind, component: milestone.owner(), name: milestone.seen.name.clone(), doubt }
    }
}

pub fn judge(pair: &Pair<'_>, failed: &IndexSet<Text>) -> Vec<Finding> {
    let (old, new) = (&pair.baseline, &pair.candidate);
    // What was due after a failure was never going to come, whatever else went on beside it.
    let failed_at =
        failed.iter().filter_map(|name| Some(old.plain.components.get(name)?.start)).min();
    let absent = absences(old, new, failed_at);
    let mut entries = lacking(pair, &absent);
    entries
        .retain(|entry| entry.kind != FindingKind::NotReached || !failed.contains(entry.component));
    entries.extend(extra(pair));
    entries.retain(|entry| !pair.tolerance.ignores(entry.component));

    let silences: FxHashMap<_, _> = (absent.iter())
        .filter_map(|absence| Some((absence.milestone.owner(), silence_around(new, absence)?)))
        .collect();
    let detailed = |finding: Finding| {
        let name = &finding.components[0];
        let detail = match finding.kind {
            FindingKind::NotReached => return stop::with_stop(pair, finding, failed.first()),
            FindingKind::Missing => silences.get(name).copied().map(Detail::BetweenFiles),
            FindingKind::Added if !old.plain.components.contains_key(name) => {
                new.plain.components[name].length().map(Detail::Took)
            }
            _ => None,
        };
        Finding { detail: detail.unwrap_or(Detail::None), ..finding }
    };
    group(entries).into_iter().map(detailed).chain(renamings(pair)).collect()
}

/// What the candidate lacks, and what it alone left unfinished.
fn lacking<'a>(pair: &'a Pair<'_>, absent: &[Absence<'a>]) -> Vec<Entry<'a>> {
    let has_stopped = (absent.iter())
        .any(|absence| absence.stretch == Stretch::After && absence.doubt(pair, false).is_none());
    let absent = absent.iter().map(|absence| {
        let kind = match absence.stretch {
            Stretch::Before => FindingKind::NotSeen,
            Stretch::Inside => FindingKind::Missing,
            Stretch::After => FindingKind::NotReached,
        };
        Entry::new(kind, absence.milestone, absence.doubt(pair, has_stopped))
    });
    // A failure, even a doubted one, already says why its component did not finish.
    let failed = pair.faults.iter().filter(|fault| fault.seen.outcome == Outcome::Failed);
    let failed: FxHashSet<_> = failed.map(Milestone::owner).collect();
    let unfinished = pair.faults.iter().filter(|fault| {
        fault.is_unfinished()
            && !failed.contains(fault.owner())
            && !pair.usual.faults.is_usual(fault)
    });
    let unfinished = unfinished.map(|fault| Entry {
        name: format!("{} (done)", fault.seen.name).into(),
        ..Entry::new(FindingKind::NotReached, fault, None)
    });
    absent.chain(unfinished).collect()
}

fn extra<'a>(pair: &'a Pair<'_>) -> impl Iterator<Item = Entry<'a>> {
    let (old, new) = (&pair.baseline, &pair.candidate);
    let unknown = absences(new, old, None).into_iter();
    let unknown = unknown.filter(|Absence { milestone, .. }| {
        !pair.usual.presence.is_known(&milestone.identity) && !milestone.is_bare_failure()
    });
    unknown.map(|Absence { milestone, stretch, .. }| {
        let kind = if stretch == Stretch::Inside {
            FindingKind::Added
        } else {
            FindingKind::BeyondBaseline
        };
        Entry::new(kind, milestone, sight::blindness(milestone, new, old))
    })
}

fn renamings<'a>(pair: &'a Pair<'_>) -> impl Iterator<Item = Finding> + 'a {
    pair.renamed.iter().filter_map(|&(old, new)| {
        let both = [&pair.baseline.milestones[old], &pair.candidate.milestones[new]];
        let finding = Finding::new(FindingKind::Renamed, vec![both[0].owner().clone()], None);
        let milestones = both.map(|milestone| milestone.seen.name.clone()).into();
        (!pair.tolerance.ignores(both[0].owner())).then_some(Finding { milestones, ..finding })
    })
}

/// The judged milestones of `own` that the `other` lacks. If the other run failed at `stopped_at`,
/// whatever was due later counts as not reached.
fn absences<'a>(
    own: &'a Side<'_>,
    other: &Side<'_>,
    stopped_at: Option<Micros>,
) -> Vec<Absence<'a>> {
    // Without timed milestones, any shared one tells how far a log got.
    let least = if own.plain.points.is_empty() { Trust::Presence } else { Trust::Timed };
    let is_anchor =
        |index: &usize| own.twins[*index].is_some() && own.milestones[*index].trust() >= least;
    let anchors: Vec<_> = (0..own.milestones.len()).filter(is_anchor).collect();
    let last_in_other = anchors.iter().filter_map(|&index| other.time_of(own, index)).max();
    let mut unshared = other.milestones.iter().zip(&other.twins).filter(|(_, twin)| twin.is_none());
    let goes_on = unshared.any(|(theirs, _)| {
        theirs.is_timed() && !theirs.is_bare_failure() && Some(theirs.seen.at) > last_in_other
    });
    let is_cut_in_burst = last_in_other.is_some_and(|at| other.run.end - at < BURST);
    let last = anchors.last().map(|&index| own.milestones[index].seen.at);

    let absence = |(index, milestone): (usize, &'a Milestone)| {
        let (at, before) =
            (milestone.seen.at, &anchors[..anchors.partition_point(|anchor| *anchor < index)]);
        let from = before.last().map_or((Micros::ZERO, Micros::ZERO), |&anchor| {
            (other.time_of(own, anchor).unwrap_or_default(), own.milestones[anchor].seen.at)
        });
        let mut showing = other.run.showing(milestone.seen.kind);
        let begins_later = |coverage: &Coverage| {
            !coverage.has_start && (before.is_empty() || from.0 < coverage.window.from)
        };
        // By position and not by time: with whole seconds, an absent milestone may have the same time
        // as the last shared one.
        let is_past_last =
            before.len() == anchors.len() || (is_cut_in_burst && Some(at + BURST) >= last);
        let stretch = match showing.all(begins_later) {
            true => Stretch::Before,
            false if (is_past_last && !goes_on) || stopped_at.is_some_and(|stop| at >= stop) => {
                Stretch::After
            }
            false => Stretch::Inside,
        };
        Absence { milestone, stretch, due: Interval::new(from.0, from.0 + (at - from.1)) }
    };
    own.milestones
        .iter()
        .enumerate()
        .filter(|(index, m)| {
            own.twins[*index].is_none() && m.is_judged() && !sight::is_uncollected(m, other)
        })
        .map(absence)
        .collect()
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
fn group(entries: Vec<Entry<'_>>) -> Vec<Finding> {
    let proven = entries.iter().filter(|entry| entry.doubt.is_none());
    let blamed: IndexSet<_> = proven.map(|entry| (entry.kind, entry.component)).collect();
    let mut groups: IndexMap<_, (IndexSet<Text>, IndexSet<Text>)> = IndexMap::new();
    for Entry { kind, component, name, doubt } in entries {
        if doubt.is_none() || !blamed.contains(&(kind, component)) {
            let alone =
                matches!(kind, FindingKind::Missing | FindingKind::Added).then_some(component);
            let (components, milestones) = groups.entry((kind, alone, doubt)).or_default();
            components.insert(component.clone());
            milestones.insert(name);
        }
    }
    let finding = |((kind, _, doubt), (components, milestones))| Finding {
        milestones: Vec::from_iter(milestones),
        ..Finding::new(kind, Vec::from_iter(components), doubt)
    };
    groups.into_iter().map(finding).collect()
}
