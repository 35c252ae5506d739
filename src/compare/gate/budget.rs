//! Holds a run to fixed times, which catches the creep that rolling baselines follow.

use crate::base::{Interval, Measure};
use crate::compare::tolerance::Budgets;
use crate::model::{Finding, FindingKind};
use crate::timeline::Timeline;

/// `window` runs from the first judged milestone to the last.
pub fn judge(timeline: &Timeline, window: Option<Interval>, budgets: &Budgets) -> Vec<Finding> {
    let components = budgets.components.iter().filter_map(|(name, most)| {
        let component = timeline.schedule().components.get(name)?;
        // The rest of the log after a last instant may be anyone's, but what never ended is at work.
        let never_ended = timeline.faults().any(|fault| fault.component_name() == name);
        let took = if never_ended { component.at_least() } else { component.work.length() };
        Some((Some(name), Measure::new(most.0, took)))
    });
    let total = budgets
        .total
        .zip(window)
        .map(|(most, window)| (None, Measure::new(most.0, window.length())));
    let over = components.chain(total).filter(|(_, measure)| measure.candidate > measure.baseline);
    over.map(|(name, measure)| Finding::of_time(FindingKind::OverBudget, name, measure, None))
        .collect()
}
