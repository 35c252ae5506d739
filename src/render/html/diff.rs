//! The page of a diff: findings, both runs as a Gantt chart, and the ledger as a waterfall.

use std::collections::HashMap;

use askama::Template;

use super::{Bar, FindingView, Head, complaints, percent, ticks, tone};
use crate::compare::{self, Measure, Sides};
use crate::render::axis::Axis;
use crate::render::milestones::{self, Paired};
use crate::render::{Failure, words};
use crate::report::Diff;
use crate::time::Micros;
use crate::timeline::saved::Group;

const LEDGER_ROWS: usize = 14;

#[derive(Template)]
#[template(path = "diff.html")]
struct Page<'a> {
    head: Head<'a>,
    /// The baseline's and the candidate's name and particulars.
    runs: [(&'a str, String); 2],
    has_spread: bool,
    findings: Vec<FindingView>,
    ticks: Vec<(String, String)>,
    rows: Vec<Row<'a>>,
    waterfall: Option<Waterfall>,
}

struct Row<'a> {
    row: &'a compare::Row,
    tone: &'static str,
    mark: char,
    /// The kinds of its findings, in words.
    tags: String,
    cells: [String; 3],
    baseline: Option<Bar>,
    candidate: Option<Bar>,
    /// Where it ended in the fastest and the slowest baseline.
    spread: Option<Bar>,
    milestones: Vec<Paired<'a>>,
    evidence: Vec<Group>,
}

struct Waterfall {
    total: Measure,
    zero: String,
    steps: Vec<(String, Micros, Bar)>,
    sum: Bar,
}

pub fn diff(diff: &Diff) -> Result<String, Failure> {
    let timelines = [&diff.reference, &diff.candidate];
    let axis = Axis::over(timelines);
    let [old, new] =
        timelines.map(|run| run.components.iter().map(|c| (&c.name, c)).collect::<HashMap<_, _>>());
    let findings = words::by_component(diff.findings());
    let mut evidence = complaints(&diff.candidate);

    let rows =
        diff.comparison.rows.iter().zip(milestones::paired(diff)).map(|(row, milestones)| {
            let own = findings.get(&row.name).map_or(&[][..], Vec::as_slice);
            let baseline = old.get(&row.name).filter(|_| row.sides != Sides::Candidate);
            let spread = baseline.and_then(|c| c.end).zip(row.spread.filter(|_| !row.partial));
            Row {
                row,
                tone: own.first().map_or("", |finding| tone(finding.kind)),
                mark: own.first().map_or(' ', |finding| words::mark(finding.kind)),
                tags: own
                    .iter()
                    .map(|finding| words::name(finding.kind))
                    .collect::<Vec<_>>()
                    .join(", "),
                cells: words::durations(row),
                baseline: baseline.map(|component| Bar::of(axis, component)),
                candidate: new
                    .get(&row.name)
                    .filter(|_| row.sides != Sides::Baseline)
                    .map(|c| Bar::of(axis, c)),
                spread: spread.map(|(end, s)| {
                    Bar::over(axis, end - s.median + s.fastest, end - s.median + s.slowest)
                }),
                milestones,
                evidence: evidence.remove(&row.name).unwrap_or_default(),
            }
        });
    let numbers = diff.comparison.rows.iter().map(|row| &row.name).zip(0..).collect();
    let title = format!("{} against {}", diff.candidate.label(), diff.reference.label());
    let page = Page {
        head: Head::new(title, Some(diff.verdict()), words::diff_tally(diff), diff.warnings()),
        runs: timelines.map(|t| (t.label(), format!("{}, {}", words::origin(&t.run), t.run.end))),
        has_spread: diff.baselines.len() > 1,
        findings: words::gravest_first(diff.findings())
            .into_iter()
            .map(|f| FindingView::new(f, &numbers))
            .collect(),
        ticks: ticks(axis),
        rows: rows.collect(),
        waterfall: waterfall(diff),
    };
    Ok(page.render()?)
}

fn waterfall(diff: &Diff) -> Option<Waterfall> {
    let rows = Some(words::ledger(diff, LEDGER_ROWS)).filter(|rows| !rows.is_empty())?;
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
