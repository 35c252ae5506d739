//! What is odd in some of many clusters.

use indexmap::IndexMap;

use crate::base::Text;
use crate::compare::usual::Specs;
use crate::model::SpecChange;
use crate::report::MatrixRow;
use crate::timeline::Timeline;

/// Some clusters that all differ from most others in the same ways.
#[derive(Clone, Debug, Default)]
pub struct Oddity {
    /// Their indices.
    pub runs: Vec<usize>,
    /// The components that they lack.
    pub lacks: Vec<Text>,
    pub changes: Vec<SpecChange>,
}

/// The smallest groups come first, since what one cluster alone has is most likely an accident.
pub fn oddities(runs: &[Timeline], rows: &[MatrixRow]) -> Vec<Oddity> {
    let mut groups: IndexMap<Vec<usize>, Oddity> = IndexMap::new();
    // A run that broke lacks all that would have come afterwards.
    let whole: Vec<_> = (0..runs.len()).filter(|&index| runs[index].is_healthy()).collect();
    for row in rows
        .iter()
        .filter(|row| row.cells.values().filter(|cell| cell.is_present).count() * 2 > runs.len())
    {
        let lacking: Vec<_> =
            whole.iter().copied().filter(|&run| !row.cell(run).is_present).collect();
        if !lacking.is_empty() {
            groups.entry(lacking).or_default().lacks.push(row.name.clone());
        }
    }
    let (specs, mut changed) = (Specs::of(runs), IndexMap::new());
    for (index, run) in runs.iter().enumerate() {
        for change in specs.changes(run).into_iter().filter(|change| !change.is_routine) {
            let key = (change.component.clone(), change.difference.clone());
            let (having, _): &mut (Vec<_>, _) = changed.entry(key).or_insert((Vec::new(), change));
            if having.last() != Some(&index) {
                having.push(index);
            }
        }
    }
    for (having, change) in changed.into_values() {
        groups.entry(having).or_default().changes.push(change);
    }
    groups.sort_by_key(|having, _| having.len());
    groups.into_iter().map(|(runs, oddity)| Oddity { runs, ..oddity }).collect()
}
