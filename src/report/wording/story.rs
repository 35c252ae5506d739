//! What a matrix leads with: how a history went, or what is odd in a fleet.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::{changes, fold, runs, words};
use crate::base::{Measure, Micros, Text, counted, some_of};
use crate::model::{Company, Detail, Finding, FindingKind, Run, SpecChange};
use crate::report::{Flaky, Matrix, Shift, Trend};

/// From this many on, trends are one statement.
const COMMON_TRENDS: usize = 3;
const ODD_GROUPS: usize = 12;

pub struct Statement<'a> {
    pub text: String,
    /// Nothing, if it is about the whole run or about several components.
    pub component: Option<&'a Text>,
    /// The run to look at.
    pub run: Option<&'a Run>,
}

pub fn of(matrix: &Matrix) -> Vec<Statement<'_>> {
    let mut story = Vec::from_iter(growth(matrix));
    story.extend(matrix.shifts.iter().map(|found| shift(matrix, found)));
    story.extend(trends(&matrix.trends));
    for (name, life) in &matrix.lifespans {
        for (index, verb) in [(life.start, "came"), (life.end, "went")] {
            if index > 0
                && let Some(run) = matrix.runs.get(index).map(|judged| &*judged.run)
            {
                let text = format!("{name} {verb} on {}.", runs::name(run));
                story.push(Statement { text, component: Some(name), run: Some(run) });
            }
        }
    }
    let flaky = if matrix.company == Company::History { &matrix.flaky[..] } else { &[] };
    for flaky in flaky {
        let run = &*matrix.runs[flaky.last].run;
        let said = flaky.message.as_ref().map(|said| format!(": {said}")).unwrap_or_default();
        let (Flaky { component, failed, runs, .. }, last) = (flaky, runs::name(run));
        let mut text =
            format!("{component} failed in {failed} of {runs} runs, last on {last}{said}.");
        if flaky.is_broken(matrix.runs.len()) {
            let (first, changes) = &flaky.streak;
            text += &format!(
                " It has failed in every run {}.",
                since(matrix, first - 1, *first, changes)
            );
        }
        story.push(Statement { text, component: Some(&flaky.component), run: Some(run) });
    }
    if matrix.company == Company::History {
        story.extend(outages(matrix));
    }
    // The runs on one side of a shift differ from the others by the change that it has named already.
    let is_told = |change: &SpecChange| {
        matrix
            .shifts
            .iter()
            .flat_map(|shift| &shift.changes)
            .any(|told| told.object == change.object)
    };
    for odd in matrix.oddities.iter().take(ODD_GROUPS) {
        if odd.lacks.is_empty() && odd.changes.iter().all(is_told) {
            continue;
        }
        let names: Vec<_> = odd.runs.iter().map(|&run| &*matrix.runs[run].run.label).collect();
        let lacks = (!odd.lacks.is_empty()).then(|| format!("no {}", some_of(&odd.lacks, 6)));
        let changed = changes::lines(&odd.changes, 4)
            .into_iter()
            .map(|(whose, what)| format!("{whose}: {what}"));
        let verb = if names.len() == 1 { "differs" } else { "differ" };
        let text = format!(
            "{} {verb} from most: {}.",
            some_of(&names, 6),
            Vec::from_iter(lacks.into_iter().chain(changed)).join("; ")
        );
        story.push(Statement { text, component: None, run: None });
    }
    story
}

/// The findings of the `run` with this index that the story does not tell.
pub fn untold(matrix: &Matrix, run: usize) -> Vec<Cow<'_, Finding>> {
    fold::folded(matrix.runs[run].findings.iter().filter(|found| !tells(matrix, run, found)))
}

/// Whether the story has said what a finding would of the `run` with this index.
pub fn tells(matrix: &Matrix, run: usize, finding: &Finding) -> bool {
    let name = words::subjects(finding).first();
    match finding.kind {
        FindingKind::Shift | FindingKind::Trend => true,
        FindingKind::Missing if matrix.company == Company::Fleet => {
            let mut told = matrix.oddities.iter().take(ODD_GROUPS);
            told.any(|odd| {
                odd.runs.contains(&run)
                    && finding.components.iter().all(|name| odd.lacks.contains(name))
            })
        }
        _ if matrix.company != Company::History => false,
        // The story says on which day a component came or went.
        FindingKind::Added | FindingKind::BeyondBaseline | FindingKind::Outage => true,
        kind if FindingKind::ABSENCES.contains(&kind) && !finding.is_proven() => true,
        FindingKind::Slower | FindingKind::Faster | FindingKind::Drift => {
            let shifted = matrix.shifts.iter().map(|shift| &shift.component);
            let mut courses = shifted.chain(matrix.trends.iter().map(|trend| &trend.component));
            courses.any(|component| name.is_none() || component.as_ref() == name)
        }
        FindingKind::Failed => matrix.flaky.iter().any(|flaky| Some(&flaky.component) == name),
        _ => finding.follows_failure(),
    }
}

/// For each component that had one, how often it had an outage, and how long the last one was.
fn outages(matrix: &Matrix) -> Vec<Statement<'_>> {
    let mut found: IndexMap<&Text, (usize, &Run, Micros)> = IndexMap::new();
    for judged in &matrix.runs {
        for finding in &judged.findings {
            if let Detail::Outage { lasted } = finding.detail {
                let earlier = found.get(&finding.components[0]).map_or(0, |(count, ..)| *count);
                found.insert(&finding.components[0], (earlier + 1, &judged.run, lasted));
            }
        }
    }
    let statement = |(name, (count, run, lasted))| {
        let (runs, last) = (matrix.runs.len(), runs::name(run));
        let text =
            format!("{name} had an outage in {count} of {runs} runs, last on {last} for {lasted}.");
        Statement { text, component: Some(name), run: Some(run) }
    };
    found.into_iter().map(statement).collect()
}

fn growth(matrix: &Matrix) -> Option<Statement<'_>> {
    let (first, lengths) = matrix.growth?;
    let percent = lengths.delta.abs().share_of(lengths.baseline) * 100.0;
    let how = match lengths.delta > Micros::ZERO {
        _ if percent < 5.0 => "about as long as".into(),
        true => format!("{percent:.0}% longer than"),
        false => format!("{percent:.0}% less than"),
    };
    let then = runs::day(&matrix.runs[first].run);
    let Measure { baseline, candidate, .. } = lengths;
    let text = format!("The whole run takes {how} on {then} ({baseline} → {candidate}).");
    Some(Statement { text, component: None, run: None })
}

/// Such as `since 21 November (c019 → c020): chart 0.1.0 → 0.2.0`, for the runs with these indices.
fn since(matrix: &Matrix, before: usize, run: usize, changes: &[SpecChange]) -> String {
    let [before, run] = [before, run].map(|index| &*matrix.runs[index].run);
    let commits = runs::commit(before).zip(runs::commit(run));
    let commits = commits.map(|(from, to)| format!(" ({from} → {to})")).unwrap_or_default();
    let changed: Vec<_> = changes::lines(changes, 3).into_iter().map(|(_, what)| what).collect();
    let changed =
        if changed.is_empty() { String::new() } else { format!(": {}", changed.join(", ")) };
    format!("since {}{commits}{changed}", runs::day(run))
}

fn shift<'a>(
    matrix: &'a Matrix,
    Shift { component, before, run, levels, changes }: &'a Shift,
) -> Statement<'a> {
    let way = if levels.delta > Micros::ZERO { "longer" } else { "less" };
    let subject = words::subject_of(component.as_slice());
    let text = format!(
        "{subject} takes {} {way} {}.",
        levels.delta.abs(),
        since(matrix, *before, *run, changes)
    );
    Statement { text, component: component.as_ref(), run: Some(&matrix.runs[*run].run) }
}

fn trends<'a>(trends: &'a [Trend]) -> Vec<Statement<'a>> {
    let statement = |Trend { component, per_run, ends }: &'a Trend| {
        let (subject, from, to) =
            (words::subject_of(component.as_slice()), ends.baseline, ends.candidate);
        let text = format!("{subject} grows by {per_run} a run, from {from} to {to}.");
        Statement { text, component: component.as_ref(), run: None }
    };
    let of_components = trends.iter().filter(|trend| trend.component.is_some());
    let steepest = of_components.clone().max_by_key(|trend| trend.per_run);
    let (Some(steepest), COMMON_TRENDS..) = (steepest, trends.len()) else {
        return trends.iter().map(statement).collect();
    };
    let many = counted(of_components.count(), "component");
    let text = format!("{many} grow steadily. Most of all, {}", statement(steepest).text);
    vec![Statement { text, component: None, run: None }]
}
