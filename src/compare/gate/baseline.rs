//! Which runs may be saved as baselines.

use indexmap::IndexSet;

use crate::base::{Error, ErrorKind, some_of};
use crate::compare::tolerance::Tolerance;
use crate::timeline::{Fault, Timeline};

/// Fails for a run that is broken, is unfinished or deployed nothing.
pub fn check(run: &Timeline, tolerance: &Tolerance) -> Result<(), Error> {
    let refusal = |why: String| Err(ErrorKind::Unhealthy.about(run.label(), why));
    let faults = run.faults().filter(|fault| {
        !tolerance.ignores(fault.component_name()) && !tolerance.ignores_milestone(fault)
    });
    if let Some(fault) = faults.clone().min_by_key(|fault| fault.fault == Some(Fault::Unfinished)) {
        let state = if fault.fault == Some(Fault::Unfinished) { "is unfinished" } else { "failed" };
        let mut components: IndexSet<_> =
            faults.map(|fault| fault.component_name().clone()).collect();
        components.sort_by_key(|name| run.schedule().components.get_index_of(name));
        // Of several, all but one may be victims, and ignoring those would hide their own faults.
        let (place, remedy) = match &Vec::from_iter(components)[..] {
            [only] => (
                fault.seen.name.to_string(),
                format!("save a run that succeeded, or list `{only}` under `ignore`"),
            ),
            several => (
                some_of(several, 3),
                "save a run that succeeded; `bootdiff timeline` shows each failure".into(),
            ),
        };
        return refusal(format!(
            "this run {state} in {place}, so it cannot be a baseline; {remedy}"
        ));
    }
    if matches!(run.touched(), (0, 1..)) {
        return refusal(
            "this run left everything untouched, so it has no times to serve as a baseline; save a run that \
             deployed something"
                .into(),
        );
    }
    Ok(())
}
