//! Every run of every source in one input, and which of them make the run that is meant.

use std::fmt::Write;

use super::Choice;
use super::problem::Problem;
use crate::base::{Interval, Micros, counted};
use crate::model::{Code, Facts, Place, Source, Warning};
use crate::read::Dating;
use crate::read::assemble::{self, Account};
use crate::read::select::{self, Log};
use crate::timeline::catalogue::Catalogue;
use crate::timeline::load::fuse;

const LISTED_RUNS: usize = 40;

/// One source's runs, oldest first.
struct SourceRuns {
    runs: Vec<Account>,
    /// The indices of the runs that make each deployment.
    deployments: Vec<Vec<usize>>,
}

impl SourceRuns {
    fn is_in_cluster(&self) -> bool {
        self.runs[0].is_in_cluster()
    }

    fn joined(&self, indices: &[usize]) -> Result<Account, Problem> {
        Ok(assemble::joined(&Vec::from_iter(indices.iter().map(|&index| &self.runs[index])))?)
    }

    /// Whether all of the runs that any of the `others` has several of began inside its own. The lines of kubectl
    /// and Helm say nothing of where a run begins, so they hold none.
    fn holds(&self, others: &[Self]) -> bool {
        let window = self
            .runs
            .iter()
            .map(|run| run.track.window())
            .reduce(Interval::hull)
            .unwrap_or_default();
        let is_inside = |run: &Account| {
            run.track.clock.dating == Dating::None
                || window.holds(Interval::at(run.track.window().from))
        };
        let several = others.iter().filter(|series| series.deployments.len() > 1);
        several
            .flat_map(|series| &series.runs)
            .all(|run| is_inside(run) && !self.runs[0].track.coverage.is_hearsay())
    }

    /// Its runs that went on while `anchor` did, each with how long.
    fn during(&self, anchor: &Account, catalogue: Catalogue<'_>) -> Vec<(Micros, &Vec<usize>)> {
        let overlap = |index: &usize| {
            let track = &self.runs[*index].track;
            let offset = fuse::offset(track, &anchor.track, catalogue)?;
            // Every run of one stack agrees with every other at some offset, so the nearest is meant.
            Some((offset.abs(), track.window().shifted(offset).overlap(anchor.track.window())))
        };
        let nearest = (0..self.runs.len())
            .filter_map(|index| overlap(&index))
            .map(|(offset, _)| offset)
            .min();
        let of = |indices: &Vec<usize>| {
            let nearest = indices.iter().filter_map(overlap).filter(|(by, _)| Some(*by) == nearest);
            nearest.map(|(_, shared)| shared).max()
        };
        let all = self.deployments.iter().filter_map(|indices| Some((of(indices)?, indices)));
        all.filter(|(shared, _)| *shared >= Micros::ZERO).collect()
    }
}

/// The most telling source comes first.
pub struct Inventory(Vec<SourceRuns>);

impl Inventory {
    pub fn of(
        logs: Vec<Log>,
        dump: Option<Account>,
        wanted: Option<Source>,
    ) -> Result<Self, Problem> {
        let tracks = select::by_source(logs, dump.as_ref().map(|dump| dump.track.window().from));
        let mut sources =
            tracks.into_iter().map(assemble::accounts).collect::<Result<Vec<_>, _>>()?;
        sources.push(Vec::from_iter(dump));
        let source = |runs: &Vec<Account>| runs[0].track.coverage.source;
        let mut sources: Vec<_> = sources.into_iter().filter(|runs| !runs.is_empty()).collect();
        sources.sort_by_key(|runs| source(runs).rank());
        let mut held: Vec<_> = sources.iter().map(source).collect();
        held.dedup();
        if let Some(wanted) = wanted
            && !held.is_empty()
        {
            if !held.contains(&wanted) {
                let held = held.iter().map(Source::to_string).collect::<Vec<_>>().join(" and ");
                return Err(Problem::NoSuchSource { wanted, held });
            }
            // The configuration's patterns add to whichever source is read.
            sources.retain(|runs| [wanted, Source::Patterns].contains(&source(runs)));
        }
        let runs_of = |runs: Vec<_>| SourceRuns { deployments: assemble::deployments(&runs), runs };
        Ok(Self(sources.into_iter().map(runs_of).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The chosen run of one source, with whatever the others show of the same time.
    pub fn run(
        mut self,
        name: &str,
        choice: Choice,
        catalogue: Catalogue<'_>,
    ) -> Result<Facts, Problem> {
        let mut leading = self.0.remove(self.leading(choice));
        let is_one_of_many = leading.deployments.len() > 1;
        let anchor = match (choice, &leading.deployments[..]) {
            // The usual case, in which a large run need not be copied.
            (Choice::Only, _) if leading.runs.len() == 1 => leading.runs.remove(0),
            (Choice::Only, [indices]) | (Choice::Last, [.., indices]) => leading.joined(indices)?,
            (Choice::Number(number), _) if (1..=leading.runs.len()).contains(&number) => {
                leading.joined(&[number - 1])?
            }
            _ => {
                return Err(which_run(
                    name,
                    leading.runs.iter().map(ListedRun::of_account).collect(),
                ));
            }
        };
        let (mut accounts, mut warnings) = (Vec::new(), Vec::new());
        for series in &self.0 {
            let mut during = series.during(&anchor, catalogue);
            let indices: Vec<_> = match &series.deployments[..] {
                [only] if !is_one_of_many => only.clone(),
                // Two clusters are never one run. A retried playbook is part of it.
                _ if series.is_in_cluster() => {
                    during.iter().max().map_or(Vec::new(), |(_, indices)| indices.to_vec())
                }
                _ => during.drain(..).flat_map(|(_, indices)| indices).copied().collect(),
            };
            match indices.is_empty() {
                true => warnings.push(left_out(series)),
                false => accounts.push(series.joined(&indices)?),
            }
        }
        accounts.insert(0, anchor);
        let mut facts = fuse::facts(accounts, catalogue)?;
        facts.run.warnings.extend(warnings);
        facts.shorten_commands();
        Ok(facts)
    }

    /// How many deployments there are to choose from.
    #[cfg(feature = "watch")]
    pub fn deployments(&self, choice: Choice) -> usize {
        self.0[self.leading(choice)].deployments.len()
    }

    /// The source whose runs are counted.
    fn leading(&self, choice: Choice) -> usize {
        let first = |test: &dyn Fn(&SourceRuns) -> bool| self.0.iter().position(test);
        let is_single = |series: &SourceRuns| series.deployments.len() == 1;
        let found = match choice {
            // A job's log is one run even if it brought up two clusters, and must not hide that.
            Choice::Only => first(&|series| series.is_in_cluster() && is_single(series))
                .or_else(|| first(&SourceRuns::is_in_cluster))
                .or_else(|| first(&|series| is_single(series) && series.holds(&self.0)))
                .or_else(|| first(&|series| !is_single(series))),
            Choice::Number(number) => first(&|series| series.runs.len() >= number.max(2)),
            Choice::Last => first(&|series| series.is_in_cluster() && !is_single(series))
                .or_else(|| first(&|series| !is_single(series))),
        };
        found.unwrap_or(0)
    }
}

fn left_out(series: &SourceRuns) -> Warning {
    let source = series.runs[0].track.coverage.name();
    let message =
        format!("the {source} source shows no run at the time of this one, and is left out");
    Warning::new(Code::Unplaced, message)
}

/// A run as the list of runs shows it.
pub struct ListedRun {
    length: Micros,
    milestones: usize,
    first: Option<Place>,
}

impl ListedRun {
    fn of_account(Account { track, .. }: &Account) -> Self {
        let first = track.sightings.values().min_by_key(|sighting| sighting.at);
        let first = first.map(|first| first.place.clone());
        Self { length: track.window().length(), milestones: track.sightings.len(), first }
    }

    pub fn of_saved(file: Place, facts: &Facts) -> Self {
        Self { length: facts.run.end, milestones: facts.sightings.len(), first: Some(file) }
    }
}

/// Lists the runs, of which the newest matter most.
pub fn which_run(name: &str, runs: Vec<ListedRun>) -> Problem {
    let hidden = runs.len().saturating_sub(LISTED_RUNS);
    let mut list =
        if hidden > 0 { format!("\n  {name}#1, {name}#2 and so on") } else { String::new() };
    for (ListedRun { length, milestones, first }, number) in runs.iter().zip(1..).skip(hidden) {
        let milestones = counted(*milestones, "milestone");
        let _ = write!(list, "\n  {name}#{number:<3} {length:>7}, {milestones}");
        if let Some(first) = first {
            let _ = write!(list, ", from {first}");
        }
    }
    Problem::WhichRun { count: runs.len(), list }
}
