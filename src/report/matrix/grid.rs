//! The duration of each component in each run of a matrix.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::base::{Micros, Spread, Text};
use crate::compare::usual::{Usual, noise};
use crate::model::{Finding, FindingKind, Sides};
use crate::report::Matrix;
use crate::report::comparison::Comparison;

#[derive(Clone, Debug)]
pub struct MatrixRow {
    pub name: Text,
    pub usual: Option<Spread>,
    /// None of the runs did anything to it.
    pub is_untouched: bool,
    /// The runs that have the component or lack it to a finding, by index. A component of one run
    /// in a thousand must not cost a thousand cells.
    pub cells: IndexMap<usize, Cell>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    pub is_present: bool,
    pub duration: Option<Micros>,
    /// The gravest proven finding about it, and whether that fails.
    pub finding: Option<(FindingKind, bool)>,
}

impl MatrixRow {
    pub fn cell(&self, run: usize) -> Cell {
        self.cells.get(&run).copied().unwrap_or_default()
    }
}

pub fn rows(usual: &Usual<'_>, columns: &[Comparison]) -> Vec<MatrixRow> {
    let mut rows: IndexMap<&Text, ((usize, bool), MatrixRow)> = IndexMap::new();
    for (index, column) in columns.iter().enumerate() {
        let mut findings: HashMap<&Text, Vec<&Finding>> = HashMap::new();
        for finding in column.findings.iter() {
            for name in &finding.components {
                findings.entry(name).or_default().push(finding);
            }
        }
        // Where a run stopped is marked as a failure, and only what follows as absent.
        let stop =
            column.findings.iter().find_map(|finding| Some((finding.culprit()?.0, finding.fails)));
        // A component that most runs lack stands after the one that it first followed.
        let mut after = 0;
        for row in &column.rows {
            let place = usual.typical.schedule().components.get_index_of(&row.name);
            after = place.unwrap_or(after);
            let blank = || {
                let usual = usual.times.spread(&row.name);
                let row = MatrixRow {
                    name: row.name.clone(),
                    usual,
                    is_untouched: true,
                    cells: IndexMap::new(),
                };
                ((after, place.is_none()), row)
            };
            let cell = Cell {
                is_present: row.sides != Sides::Baseline,
                duration: if !row.is_partial || row.delta.is_none() {
                    row.times.candidate
                } else {
                    None
                },
                finding: match stop.filter(|(name, _)| **name == row.name) {
                    Some((_, fails)) => Some((FindingKind::Failed, fails)),
                    None => mark(findings.remove(&row.name).into_iter().flatten()),
                },
            };
            let (_, of_all) = rows.entry(&row.name).or_insert_with(blank);
            of_all.is_untouched &= row.is_untouched.candidate;
            of_all.cells.insert(index, cell);
        }
    }
    rows.sort_by_key(|_, (place, _)| *place);
    rows.into_values().map(|(_, row)| row).collect()
}

pub fn total(columns: &[Comparison]) -> MatrixRow {
    let is_of_run = |found: &&Finding| found.components.is_empty() || found.is_of_the_command();
    let cell = |column: &Comparison| Cell {
        is_present: true,
        duration: column.window.map(|window| window.length()),
        finding: mark(column.findings.iter().filter(is_of_run)),
    };
    let cells: IndexMap<_, _> = columns.iter().map(cell).enumerate().collect();
    let lengths: Vec<_> = cells.values().filter_map(|cell| cell.duration).collect();
    let usual = Some(noise::spread(&lengths)).filter(|spread| spread.runs > 0);
    MatrixRow { name: Matrix::WHOLE_RUN.into(), usual, is_untouched: false, cells }
}

/// The gravest of the proven findings.
fn mark<'a>(findings: impl Iterator<Item = &'a Finding>) -> Option<(FindingKind, bool)> {
    findings
        .filter(|finding| finding.is_proven())
        .min_by_key(|finding| finding.gravity())
        .map(|finding| (finding.kind, finding.fails))
}
