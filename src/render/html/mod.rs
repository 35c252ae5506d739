//! One self-contained page, without scripts. The templates escape all text.

mod diff;
mod matrix;
mod timeline;

use std::collections::HashMap;

pub use self::{diff::diff, matrix::matrix, timeline::timeline};
use super::axis::Axis;
use super::words;
use crate::compare::{Finding, FindingKind};
use crate::gate::Verdict;
use crate::text::Text;
use crate::time::Micros;
use crate::timeline::saved::Group;
use crate::timeline::{Component, Timeline, evidence};
use crate::warning::Warning;

/// What every page begins with.
struct Head<'a> {
    title: String,
    verdict: Option<&'static str>,
    summary: String,
    warnings: &'a [Warning],
}

impl<'a> Head<'a> {
    fn new(
        title: String,
        verdict: Option<Verdict>,
        summary: String,
        warnings: &'a [Warning],
    ) -> Self {
        Self { title, verdict: verdict.map(words::verdict), summary, warnings }
    }
}

/// The class that colours a kind of finding.
fn tone(kind: FindingKind) -> &'static str {
    match words::mark(kind) {
        '-' | 'x' => "lost",
        '!' => "slow",
        '~' => "moved",
        _ => "good",
    }
}

struct FindingView {
    tone: &'static str,
    mark: char,
    fails: bool,
    /// The run, on a page of many.
    run: Option<Text>,
    /// Each component, with the number of its row.
    links: Vec<(Text, usize)>,
    sentence: String,
    explanation: Vec<String>,
    evidence: Vec<Group>,
    excuse: Option<String>,
}

impl FindingView {
    fn new(finding: &Finding, rows: &HashMap<&Text, usize>) -> Self {
        Self {
            tone: tone(finding.kind),
            mark: words::mark(finding.kind),
            fails: finding.fails,
            run: None,
            links: finding
                .subjects()
                .iter()
                .filter_map(|name| Some((name.clone(), *rows.get(name)?)))
                .collect(),
            sentence: words::sentence(finding),
            explanation: words::explanation(finding),
            evidence: finding.evidence().to_vec(),
            excuse: words::excuse(finding),
        }
    }
}

/// A stretch of a chart, as percentages of its width.
#[derive(Clone)]
struct Bar {
    x: String,
    end: String,
    width: String,
}

fn percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

impl Bar {
    /// Never too thin to see.
    fn between(from: f64, to: f64) -> Self {
        let width = (to - from).max(0.004);
        let from = from.min(1.0 - width);
        Self { x: percent(from), end: percent(from + width), width: percent(width) }
    }

    fn over(axis: Axis, from: Micros, to: Micros) -> Self {
        Self::between(axis.position(from), axis.position(to))
    }

    fn of(axis: Axis, component: &Component) -> Self {
        Self::over(axis, component.start, component.end.unwrap_or(component.start))
    }
}

/// The ticks of an axis, each with its place.
fn ticks(axis: Axis) -> Vec<(String, String)> {
    let inside = axis.ticks(7).into_iter().filter(|(position, _)| *position < 0.95);
    inside.map(|(position, label)| (percent(position), label)).collect()
}

fn complaints(timeline: &Timeline) -> HashMap<&Text, Vec<Group>> {
    evidence::by_component(timeline)
        .into_iter()
        .map(|(name, all)| (name, evidence::summary(all)))
        .collect()
}
