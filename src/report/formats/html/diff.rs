//! The page of a diff: findings, both runs as a Gantt chart, and the ledger as a waterfall.

use std::collections::HashSet;

use askama::Template;

use super::{Bar, FindingView, PageHead, complaints, percent, ticks, tone_of};
use crate::base::{Both, Interval, Measure, Micros, Text, some_of};
use crate::compare::gate;
use crate::model::{Evidence, Sides};
use crate::report::formats::EncodeError;
use crate::report::formats::axis::Axis;
use crate::report::wording::{cells, changes, fold, runs, summary, verdict, words};
use crate::report::{self, Diff};
use crate::timeline::Timeline;

const LEDGER_ROWS: usize = 14;

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage<'a> {
    head: PageHead<'a>,
    /// The baseline's and the candidate's name and particulars.
    runs: Both<(String, String)>,
    premises: Vec<String>,
    notes: Vec<String>,
    changes: Vec<(String, String)>,
    is_parallel: bool,
    has_open: bool,
    has_waiting: bool,
    has_outage: bool,
    unreached: Option<String>,
    accepting: Option<String>,
    has_spread: bool,
    findings: Vec<FindingView>,
    ticks: Vec<(String, String)>,
    rows: Vec<ChartRow<'a>>,
    waterfall: Option<Waterfall>,
}

struct ChartRow<'a> {
    row: &'a report::Row,
    number: usize,
    tone: &'static str,
    mark: char,
    /// The kinds of its findings, in words.
    tags: String,
    cells: [String; 3],
    baseline: Vec<(Bar, &'static str)>,
    candidate: Vec<(Bar, &'static str)>,
    outages: Vec<Bar>,
    /// Where it ended in the fastest and the slowest baseline.
    spread: Option<Bar>,
    evidence: Vec<Evidence>,
}

struct Waterfall {
    total: Measure,
    zero: String,
    steps: Vec<(String, Micros, Bar)>,
    sum: Bar,
}

pub fn diff(diff: &Diff) -> Result<String, EncodeError> {
    let all: Vec<_> = diff.comparison.rows.iter().collect();
    let findings = words::by_component(diff.findings());
    // What was not reached takes one line, and does not stretch the axis.
    let stops = diff.findings().iter().filter(|finding| finding.proven_stop().is_some());
    let stopped: HashSet<_> = stops.flat_map(|finding| &finding.components).collect();
    let (unreached, shown): (Vec<_>, Vec<_>) = all
        .iter()
        .copied()
        .zip(0..)
        .partition(|(row, _)| row.sides == Sides::Baseline && stopped.contains(&row.name));
    let axis = Axis::over(shown.iter().flat_map(|(row, _)| diff.drawn(row).each()).flatten());
    let gaps = diff.candidate.milestones().filter_map(|workload| workload.seen.outage());
    let axis = gaps.fold(axis, |axis, outage| axis.reaching(outage.interval().to));
    let rows = shown.iter().map(|&(row, number)| {
        let found = findings.get(&row.name).map_or(&[][..], Vec::as_slice);
        let drawn = diff.drawn(row);
        let Both { baseline, candidate } = drawn.map(|component| {
            component.map(|component| Bar::all_of(axis, component)).unwrap_or_default()
        });
        let start = drawn.baseline.and_then(|was| Some(was.end()? - was.length()?));
        let spread = if row.is_partial { None } else { start.zip(row.spread) };
        let tags = found
            .iter()
            .map(|finding| words::label(finding))
            .chain(row.is_ignored.then(|| "ignored".into()));
        ChartRow {
            row,
            number,
            tone: found.first().map_or("", |finding| tone_of(finding)),
            mark: found.first().map_or(' ', |finding| words::mark_of(finding)),
            tags: tags.collect::<Vec<_>>().join(", "),
            cells: cells::durations_beside(row, found),
            baseline,
            candidate,
            outages: outages(&diff.candidate, &row.name)
                .map(|gap| Bar::over(axis, gap.from, gap.to))
                .collect(),
            spread: spread.map(|(start, spread)| {
                Bar::over(axis, start + spread.fastest, start + spread.slowest)
            }),
            evidence: complaints(&diff.comparison.traced.candidate, &row.name),
        }
    });
    let numbers = shown.iter().map(|(row, number)| (&row.name, *number)).collect();
    let labels = summary::labels(diff);
    let title = format!("{} against {}", labels.candidate, labels.baseline);
    let about =
        diff.comparison.traced.as_ref().zip(summary::lengths(diff)).zip(summary::particulars(diff));
    let about = about.map(|((traced, length), particulars)| {
        [vec![runs::origin(&traced.run), length.to_string()], particulars].concat().join(", ")
    });
    let names: Vec<_> = unreached.iter().map(|(row, _)| &*row.name).collect();
    let drawn = || all.iter().flat_map(|row| diff.drawn(row).each()).flatten();
    let summary = verdict::of_diff(diff).join("; ");
    let warnings = diff.pertinent_warnings();
    let page = DiffPage {
        head: PageHead::new(title, Some(diff.verdict()), summary, &warnings),
        runs: labels.zip(about),
        premises: summary::premises(diff, false).collect(),
        notes: summary::notes(diff, false),
        changes: changes::lines(&changes::untold(diff), 10 * changes::LINES),
        is_parallel: diff.comparison.traced.candidate.schedule().overlaps,
        has_waiting: drawn().any(|component| component.waiting.length() > Micros::ZERO),
        has_outage: diff.candidate.milestones().any(|workload| workload.seen.outage().is_some()),
        has_open: drawn()
            .any(|component| component.length().is_none() && !component.spans.is_empty()),
        unreached: (!names.is_empty()).then(|| some_of(&names, 60)),
        accepting: gate::accepting(diff.findings()),
        has_spread: diff.voters > 1,
        findings: fold::folded(diff.findings())
            .iter()
            .map(|f| FindingView::new(f, &numbers))
            .collect(),
        ticks: ticks(axis),
        rows: rows.collect(),
        waterfall: waterfall(diff),
    };
    Ok(page.render()?)
}

fn outages<'a>(run: &'a Timeline, component: &'a Text) -> impl Iterator<Item = Interval> {
    let members = run.milestones().filter(move |member| member.component_name() == component);
    members.filter_map(|member| Some(member.seen.outage()?.interval()))
}

fn waterfall(diff: &Diff) -> Option<Waterfall> {
    let rows = Some(summary::ledger(diff, LEDGER_ROWS))
        .filter(|rows| !rows.is_empty() && summary::has_ledger(diff))?;
    let mut levels = vec![Micros::ZERO];
    for (_, delta) in &rows {
        levels.push(levels[levels.len() - 1] + *delta);
    }
    let (least, most) = (*levels.iter().min()?, *levels.iter().max()?);
    let position = |level: Micros| (level - least).share_of(most - least);
    let bar = |a: Micros, b: Micros| Bar::between(position(a.min(b)), position(a.max(b)));
    let total = diff.comparison.ledger.total;
    Some(Waterfall {
        total,
        zero: percent(position(Micros::ZERO)),
        steps: rows
            .into_iter()
            .zip(levels.windows(2))
            .map(|((name, delta), at)| (name, delta, bar(at[0], at[1])))
            .collect(),
        sum: bar(Micros::ZERO, total.delta),
    })
}
