//! The time that is inferred from the gap after an instant, counted like for like in two runs.

use rustc_hash::FxHashMap;

use super::{Leeway, Piece, Sample};
use crate::base::{Measure, Micros, Text};
use crate::compare::align::Side;
use crate::model::Doubt;
use crate::timeline::Edge;

/// The inferred times of one run, as they can be compared with the other run's.
pub struct Gaps<'a> {
    /// The gap after each shared instant that something follows, by the index of the instant.
    pub after: FxHashMap<usize, GapTime>,
    /// All time that the run itself infers for each component.
    pub totals: FxHashMap<&'a Text, Micros>,
    /// When its first shared milestone began.
    pub origin: Micros,
}

#[derive(Clone, Copy)]
pub struct GapTime {
    certain: Micros,
    /// The time after that which went into components that the other run lacks. The other run may
    /// have spent it too, without showing on what.
    unshared: Micros,
}

pub fn gaps<'a>(side: &Side<'a>, other: &Side<'_>) -> Gaps<'a> {
    let first = side.is_comparable.iter().position(|is_comparable| *is_comparable);
    let origin = first.map_or(Micros::ZERO, |index| side.milestones[index].seen.at);
    let mut gaps = Gaps { after: FxHashMap::default(), totals: FxHashMap::default(), origin };
    let points = &side.schedule().points;
    let mut last_shared = None;
    for (point, next) in points.iter().zip(points.iter().skip(1)) {
        let (index, is_instant) = (point.milestone, point.edge == Edge::Instant);
        let name = side.milestones[index].component_name();
        if is_instant {
            *gaps.totals.entry(name).or_default() += point.inferred;
        }
        if side.is_comparable[index] {
            last_shared = Some(index);
            if is_instant {
                gaps.after
                    .insert(index, GapTime { certain: point.inferred, unshared: Micros::ZERO });
            }
        } else if let Some(gap) = last_shared.and_then(|shared| gaps.after.get_mut(&shared)) {
            // One more milestone of a known component must not hide a stall that it falls in.
            match is_instant && other.has(name) {
                true => gap.certain += point.inferred,
                false => gap.unshared += next.at - point.at,
            }
        }
    }
    gaps
}

pub fn gap(twin: usize, index: usize, was: GapTime, now: GapTime) -> Sample {
    let measure = Measure::new(was.certain, now.certain);
    let leeway = match measure.delta.clamp(-now.unshared, was.unshared) {
        Micros::ZERO => Leeway::None,
        amount => Leeway::Explained(amount, Doubt::Unshared),
    };
    Sample { leeway, milestone: Some(index), ..Sample::new(Piece::Gap(twin), measure) }
}
