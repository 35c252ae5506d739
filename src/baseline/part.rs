//! The smallest measured parts of a run, by which noise is judged.

use rustc_hash::FxHashMap;

use crate::model::{Identity, Micros, Text};
use crate::timeline::waiting::{self, Stage};
use crate::timeline::{Edge, Gauge, Milestone, Timeline};

/// Something that has a length in many runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// A measured milestone, such as a task, a release or a Terraform resource.
    Milestone(Identity),
    /// A stage of a workload, without its waiting.
    Stage(Identity, Stage),
    /// The inferred time from an instant to its component's next.
    Gap(Identity),
    /// All of a component. This and the next are no parts, and say nothing of the yardstick.
    Component(Text, Gauge),
    /// The time from the run's first milestone until a component began.
    Start(Text),
}

impl Key {
    pub fn is_part(&self) -> bool {
        !matches!(self, Self::Component(..) | Self::Start(_))
    }
}

/// The length of a milestone that is a part as a whole.
pub fn length(milestone: &Milestone) -> Option<Micros> {
    let is_measured =
        milestone.is_measured() && !milestone.is_frame && !waiting::has_stages(milestone);
    milestone.length().filter(|_| is_measured || milestone.seen.kind.is_detail())
}

/// All lengths of one run. Its waiting is counted as long as it is in the `typical` run.
pub fn lengths(
    run: &Timeline,
    typical: &Timeline,
    known: &FxHashMap<&Identity, usize>,
) -> Vec<(Key, Micros)> {
    let measured = run
        .milestones()
        .filter_map(|own| Some((Key::Milestone(own.identity.clone()), length(own)?)));
    let mut all: Vec<_> = measured.collect();

    let twins: Vec<_> = run.milestones().map(|own| known.get(&own.identity).copied()).collect();
    for own in waiting::compare(&typical.milestones, &run.milestones, &twins, run.run.resolution())
    {
        let waited = own.wait.map_or(Micros::ZERO, |wait| wait.growth);
        all.push((
            Key::Stage(run.milestones[own.index].identity.clone(), own.stage),
            own.measure.candidate - waited,
        ));
    }

    let mut ends: FxHashMap<&Text, Micros> = FxHashMap::default();
    for point in run.schedule.points.iter().rev().filter(|point| point.edge == Edge::Instant) {
        let own = &run.milestones[point.milestone];
        let (component, end) =
            (&run.schedule.components[own.owner()], ends.insert(own.owner(), point.at));
        if component.is_inferred() && end.or(component.length()).is_some() {
            let gap = component.work.before(end.unwrap_or(Micros::LONGEST))
                - component.work.before(point.at);
            all.push((Key::Gap(own.identity.clone()), gap));
        }
    }

    let begin = run.judged_window().unwrap_or_default().from;
    // The first component of a log without its start has begun before it.
    for own in
        run.components().filter(|own| own.basis.is_some()).skip(usize::from(!run.run.has_start()))
    {
        all.extend(
            Gauge::ALL.into_iter().filter_map(|gauge| {
                Some((Key::Component(own.name.clone(), gauge), own.time(gauge)?))
            }),
        );
        all.extend(
            run.schedule.overlaps.then(|| (Key::Start(own.name.clone()), own.start - begin)),
        );
    }
    all
}
