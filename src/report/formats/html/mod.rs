//! One self-contained page, without scripts. The templates escape all text.

mod diff;
mod matrix;
mod timeline;

use std::collections::HashMap;

pub use self::diff::diff;
pub use self::matrix::matrix;
pub use self::timeline::timeline;
use super::axis::Axis;
use crate::base::{Interval, Micros, Text};
use crate::model::{Evidence, Finding, Verdict, Warning};
use crate::report::wording::entry::{ALL_NAMES, Entry, Weight};
use crate::report::wording::{verdict, words};
use crate::timeline::{Basis, Component, Timeline};

/// What every page begins with.
struct PageHead<'a> {
    title: String,
    verdict: Option<&'static str>,
    summary: String,
    warnings: &'a [Warning],
}

impl<'a> PageHead<'a> {
    fn new(
        title: String,
        verdict: Option<Verdict>,
        summary: String,
        warnings: &'a [Warning],
    ) -> Self {
        Self { title, verdict: verdict.map(verdict::word), summary, warnings }
    }
}

/// The class that colours a sign.
fn tone(mark: char) -> &'static str {
    match mark {
        '-' | 'x' => "lost",
        '!' | '^' | '?' => "slow",
        '~' => "moved",
        _ => "good",
    }
}

/// What is doubted or expected is grey, and so is what a failure kept from starting.
fn tone_of(finding: &Finding) -> &'static str {
    let is_innocent = finding.follows_failure();
    if finding.is_proven() && !is_innocent { tone(words::mark_of(finding)) } else { "quiet" }
}

struct FindingView {
    tone: &'static str,
    fails: bool,
    /// The run, on a page of many.
    run: Option<Text>,
    /// Each component, with the number of its row if it has one.
    links: Vec<(Text, Option<usize>)>,
    entry: Entry,
}

impl FindingView {
    fn new(finding: &Finding, rows: &HashMap<&Text, usize>) -> Self {
        let link = |name: &Text| (name.clone(), rows.get(name).copied());
        let links = words::subjects(finding).iter().map(link).collect();
        let entry = Entry::of(finding, ALL_NAMES);
        Self { tone: tone_of(finding), fails: finding.fails, run: None, links, entry }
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

    /// Each span of a component, with the class that shows what it rests on.
    fn all_of(axis: Axis, component: &Component) -> Vec<(Self, &'static str)> {
        let mut bars = Vec::new();
        let mut add = |pieces: &[Interval], class| {
            bars.extend(pieces.iter().map(|piece| (Self::over(axis, piece.from, piece.to), class)))
        };
        add(component.waiting.parts(), "waiting");
        for span in &component.spans {
            match span.basis {
                // One source may see it still open while another measures the same time.
                Basis::Open => add(&component.work.outside(span.interval), "open"),
                _ => add(&[span.interval], if component.slack.is_some() { "aside" } else { "" }),
            }
        }
        if component.spans.is_empty() {
            add(&[Interval::at(component.start)], "aside");
        }
        bars
    }
}

/// The ticks of an axis, each with its place.
fn ticks(axis: Axis) -> Vec<(String, String)> {
    let inside = axis.ticks(7).into_iter().filter(|(position, _)| *position < 0.95);
    inside.map(|(position, label)| (percent(position), label)).collect()
}

fn complaints(timeline: &Timeline, component: &str) -> Vec<Evidence> {
    Evidence::summary(timeline.evidence_of(component))
}
