//! Which of an input's sources and runs is meant, or why none will do.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::assemble;
use super::scan::Scan;
use super::select::{self, Located};
use crate::catalogue::{Catalogue, Role};
use crate::input;
use crate::sighting::{Kind, Sighting};
use crate::source::{Source, TooManyMilestones};
use crate::text::{Text, counted};
use crate::time::{Interval, Micros};
use crate::timeline::Run;

const LISTED_RUNS: usize = 40;

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Input(#[from] input::Error),
    #[error(transparent)]
    TooManyMilestones(#[from] TooManyMilestones),
    #[error("it is empty; check the step that saves the log")]
    Empty,
    #[error("its timestamps lie over sixty years apart; remove the lines with a wrong date")]
    Ageless,
    #[error("{0}")]
    Advice(&'static str),
    #[error(
        "no kube-apiserver log, audit log, Ansible output or saved timeline was recognised in it; \
         for any other log with timestamps, add `patterns` to bootdiff.yaml"
    )]
    Unrecognised,
    #[error("the source {wanted} is not in it, only {held}; choose that with --source")]
    NoSuchSource { wanted: Source, held: String },
    #[error("it holds {}; name one of them:{list}", counted(*count, "run"))]
    WhichRun { count: usize, list: String },
}

type Facts = (Run, Vec<Sighting>);

/// Every run in one input, by source.
pub struct Holdings {
    name: Text,
    number: Option<usize>,
    runs: BTreeMap<Source, Vec<Facts>>,
}

impl Holdings {
    pub fn of(name: &str, number: Option<usize>, scan: Scan<'_>) -> Result<Self, Problem> {
        let mut sources = select::by_source(scan.logs);
        let custom = sources.get(&Source::Patterns).cloned().unwrap_or_default();
        let mut runs: BTreeMap<_, Vec<_>> = BTreeMap::new();
        while let Some((source, parts)) = sources.pop_first() {
            let mut groups = assemble::group(parts);
            if source != Source::Patterns {
                custom.iter().for_each(|located| add_custom(&mut groups, located));
            }
            for group in groups {
                let (mut run, sightings) = assemble::facts(group)?;
                run.kinds.extend(scan.has_patterns.then_some(Kind::Custom));
                runs.entry(source).or_default().push((run, sightings));
            }
        }
        // Beside logs, a saved timeline is only what an earlier step made of them.
        if runs.is_empty() {
            scan.saved
                .into_iter()
                .for_each(|facts| runs.entry(facts.0.source).or_default().push(facts));
        }
        match scan.advice {
            _ if !runs.is_empty() => Ok(Self { name: name.into(), number, runs }),
            _ if !scan.has_content => Err(Problem::Empty),
            Some(advice) => Err(Problem::Advice(advice)),
            None => Err(Problem::Unrecognised),
        }
    }

    fn can_give(&self, source: Source) -> bool {
        let count = self.runs.get(&source).map_or(0, Vec::len);
        self.number.map_or(count == 1, |number| (1..=count).contains(&number))
    }

    /// The sources in order of preference. One that lacks its start, or shows a small corner of
    /// what another does, such as a helper playbook's log, comes last.
    fn preferred(&self) -> Vec<(bool, Source)> {
        let usable = self.runs.iter().filter(|(source, _)| self.can_give(**source));
        let facts: Vec<_> =
            usable.map(|(source, runs)| (*source, &runs[self.number.unwrap_or(1) - 1])).collect();
        let breadths: Vec<_> = facts
            .iter()
            .map(|(_, (_, seen))| if facts.len() > 1 { breadth(seen) } else { 0 })
            .collect();
        let widest = breadths.iter().copied().max().unwrap_or(0);
        let rank = |((source, (run, _)), breadth): (&(Source, &Facts), &usize)| {
            (!run.from_start || breadth * 3 < widest || *source == Source::Patterns, *source)
        };
        let mut ranked: Vec<_> = facts.iter().zip(&breadths).map(rank).collect();
        ranked.sort_unstable();
        ranked
    }

    pub fn pick(mut self, wanted: Option<Source>) -> Result<Facts, Problem> {
        let held: Vec<_> = self.runs.keys().copied().collect();
        let source = wanted.or_else(|| Some(self.preferred().first()?.1)).unwrap_or(held[0]);
        let is_clear = self.can_give(source);
        let Some(mut runs) = self.runs.remove(&source) else {
            let held = held.iter().map(Source::to_string).collect::<Vec<_>>().join(" and ");
            return Err(Problem::NoSuchSource { wanted: source, held });
        };
        if !is_clear {
            return Err(Problem::WhichRun { count: runs.len(), list: list(&self.name, &runs) });
        }
        let (mut run, sightings) = runs.swap_remove(self.number.map_or(0, |number| number - 1));
        if sightings
            .iter()
            .filter_map(|sighting| sighting.took)
            .chain([run.end])
            .any(|time| time > Micros::LONGEST)
        {
            return Err(Problem::Ageless);
        }
        run.other_sources =
            held.into_iter().filter(|&s| s != source && s != Source::Patterns).collect();
        Ok((run, sightings))
    }
}

/// The most telling source that every input has.
pub fn shared_source(inputs: &[Holdings]) -> Option<Source> {
    // Patterns match beside any source, and would hide two sources that can be compared.
    let built_in = Source::ALL.iter().copied().filter(|&source| source != Source::Patterns);
    let shared = built_in.filter(|&source| inputs.iter().all(|input| input.can_give(source)));
    let poor: BTreeSet<_> =
        inputs.iter().flat_map(Holdings::preferred).filter(|(is_poor, _)| *is_poor).collect();
    shared.min_by_key(|&source| poor.contains(&(true, source)))
}

/// How many components a source shows.
fn breadth(sightings: &[Sighting]) -> usize {
    let assigned = Catalogue(&[]).assign(sightings).into_iter().filter(|own| own.role > Role::Info);
    assigned.map(|own| own.component).collect::<BTreeSet<_>>().len()
}

/// Gives custom milestones to the latest run that had begun by their time.
fn add_custom(runs: &mut [Vec<Located>], custom: &Located) {
    let first = custom.part.first_of(Kind::Custom);
    let begun = runs.iter().enumerate().filter(|(_, run)| Some(run[0].part.span.from) <= first);
    let index = begun.max_by_key(|(_, run)| run[0].part.span.from).map_or(0, |(index, _)| index);
    let mut custom = custom.clone();
    // The rest of its file may belong to other runs.
    if let Some(first) = first {
        custom.part.span = Interval::at(first);
        custom.part.sightings.values().for_each(|sighting| custom.part.span.include(sighting.at));
        custom.part.jump = None;
    }
    if let Some(run) = runs.get_mut(index) {
        run.push(custom);
    }
}

fn list(name: &Text, runs: &[Facts]) -> String {
    let mut list = String::new();
    for (index, (run, sightings)) in runs.iter().enumerate().take(LISTED_RUNS) {
        let (number, milestones) = (index + 1, counted(sightings.len(), "milestone"));
        let _ = write!(list, "\n  {name}#{number:<3} {:>7}, {milestones}", run.end);
        if let Some(first) = sightings.iter().min_by_key(|sighting| sighting.at) {
            let _ = write!(list, ", from {}", first.place);
        }
    }
    if runs.len() > LISTED_RUNS {
        let _ = write!(list, "\n  and so on, to {name}#{}", runs.len());
    }
    list
}
