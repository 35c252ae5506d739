//! Which components took longer.
//!
//! There is one rule: a sample has grown if it passes the thresholds and the noise. It is asked of each
//! component as a whole and of each of its parts, so that a long or uneven neighbour cannot hide a stall.

use indexmap::IndexMap;

use super::Case;
use crate::base::{Measure, Micros, Text};
use crate::compare::samples::{self, Cut, Leeway, Piece, Sample, Samples};
use crate::compare::tolerance::NoiseSetting;
use crate::compare::usual::{Circumstances, Noise, Yardstick, noise};
use crate::model::{Doubt, Finding, FindingKind, Stage, Untimed};

/// A gap confirms a slowdown of the whole component if it holds this share of it.
const CONFIRMING_SHARE: f64 = 0.5;

pub struct Timing<'a> {
    case: &'a Case<'a>,
    /// The candidate's samples. With several baselines, each is held against their median.
    pub cut: Cut<'a>,
    noise: Noise,
    /// Components were deployed side by side, so a gap in the log may be the time of any of them.
    is_parallel: bool,
}

/// The sample by which a component has changed.
#[derive(Clone, Copy)]
pub struct Judgement {
    pub sample: Sample,
    pub doubt: Option<Doubt>,
}

impl Judgement {
    pub fn is_slowdown(&self) -> bool {
        self.doubt.is_none() && self.sample.measure.delta > Micros::ZERO
    }
}

impl<'a> Timing<'a> {
    pub(super) fn of(case: &'a Case<'a>, is_parallel: bool) -> Self {
        let mut cut = samples::cut(&case.pair);
        for (name, samples) in &mut cut {
            if !case.pair.baseline.has_touched(name)
                && case.usual.times.band(name, Piece::Whole).is_none()
            {
                // There is nothing to hold its time against. If no baseline has it at all, `added` says so.
                *samples = Samples {
                    all: Vec::new(),
                    untimed: case.pair.baseline.has(name).then_some(Untimed::OtherRollout),
                };
            }
        }
        cut.retain(|name, samples| case.pair.baseline.has(name) || !samples.all.is_empty());
        for (name, samples) in &mut cut {
            for sample in &mut samples.all {
                if let Some(band) = case.usual.times.band(name, sample.piece) {
                    sample.measure = band.centred(sample.measure);
                }
            }
        }
        let mut timing = Self { case, cut, noise: Noise::default(), is_parallel };
        let certain = timing.cut.iter().filter(|(_, samples)| !timing.is_uncertain(&samples.all));
        let all = certain
            .flat_map(|(name, samples)| samples.all.iter().map(move |sample| (*name, sample)));
        // A change that may have another explanation says nothing about noise. Before its containers
        // run, a pod mostly waits for others.
        let parts = all.filter(|(_, sample)| match sample.piece {
            Piece::Stage(_, stage) => matches!(stage, Stage::Pull | Stage::Readiness),
            _ => sample.milestone.is_some() && sample.like_for_like() == sample.measure.delta,
        });
        let voiced = parts
            .map(|(name, part)| (noise::voice(name, part.piece, case.usual.typical), part.measure));
        if case.tolerance.noise == NoiseSetting::Auto {
            timing.noise = Noise::of(case.usual.runs.len(), case.usual.times.yardstick, voiced);
        }
        timing
    }

    pub(super) fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (name, samples) in
            self.cut.iter().filter(|(name, _)| !self.case.tolerance.ignores(name))
        {
            if let Some(Judgement { sample, doubt }) = self.judge(name, &samples.all) {
                let kind = if sample.measure.delta > Micros::ZERO {
                    FindingKind::Slower
                } else {
                    FindingKind::Faster
                };
                findings.push(Finding::of_time(kind, Some(name), sample.measure, doubt));
            }
        }
        findings
    }

    /// The sample that says most about a component's change. Nothing, if none passes the thresholds.
    pub fn judge(&self, name: &Text, samples: &[Sample]) -> Option<Judgement> {
        let thresholds = self.case.tolerance.thresholds(name);
        let changed = samples.iter().filter(|sample| thresholds.are_passed_by(sample.measure));
        let judged: Vec<_> =
            changed.map(|&sample| Judgement { sample, doubt: self.doubt(name, &sample) }).collect();

        let is_uncertain = self.is_uncertain(samples);
        let whole = judged.iter().find(|found| found.sample.piece == Piece::Whole);
        let whole_growth = whole
            .map(|whole| whole.sample.beyond_leeway())
            .filter(|whole| thresholds.are_exceeded_by(*whole));
        // Time that has only moved from one measured part to another is not lost.
        let is_measured = |found: &&Judgement| {
            matches!(found.sample.piece, Piece::Milestone(_) | Piece::Stage(..))
        };
        let saved = judged.iter().filter(is_measured).filter(|part| part.doubt.is_none());
        let saved: Micros = saved.map(|part| (-part.sample.measure.delta).max(Micros::ZERO)).sum();

        let counting = judged.iter().filter_map(|&found| {
            let growth = found.sample.measure.delta;
            let counts = match found.sample.piece {
                // In a parallel run, a late start leaves a shorter gap, and that is not being faster.
                Piece::Whole if is_uncertain => {
                    return (growth > Micros::ZERO)
                        .then_some(Judgement { doubt: Some(Doubt::Parallel), ..found });
                }
                Piece::Whole => true,
                Piece::Extent => is_uncertain && growth > Micros::ZERO,
                Piece::Idle => !is_uncertain && growth > Micros::ZERO,
                Piece::Milestone(_) | Piece::Stage(..) => {
                    growth > Micros::ZERO && growth - saved >= thresholds.min_delta
                }
                // A gap is only a guess at where the time went, so it can only confirm the whole.
                Piece::Gap(_) => {
                    !is_uncertain
                        && whole_growth
                            .is_some_and(|whole| growth > whole.delta.scaled(CONFIRMING_SHARE))
                }
            };
            counts.then_some(found)
        });
        counting.max_by_key(|found| {
            (found.is_slowdown(), found.sample.piece == Piece::Whole, found.sample.measure.delta)
        })
    }

    /// Why a sample that passes the thresholds may be harmless.
    fn doubt(&self, name: &Text, sample: &Sample) -> Option<Doubt> {
        let rest = sample.beyond_leeway();
        match sample.leeway {
            Leeway::Explained(_, doubt) | Leeway::Interval(_, doubt)
                if !self.case.tolerance.thresholds(name).are_passed_by(rest) =>
            {
                Some(doubt)
            }
            _ => self.noise.doubt(rest, self.circumstances(name, sample)),
        }
    }

    fn circumstances(&self, name: &Text, sample: &Sample) -> Circumstances<'a> {
        let is_on_path =
            self.case.pair.candidate.timeline.judged(name).is_some_and(|now| now.slack.is_none());
        Circumstances {
            band: self.case.usual.times.band(name, sample.piece),
            min_delta: self.case.tolerance.thresholds(name).min_delta,
            // What got faster has left the path for that very reason.
            is_on_path: is_on_path || sample.measure.delta < Micros::ZERO,
        }
    }

    /// Whether a component's time is inferred, in a run in which that may be anyone's.
    fn is_uncertain(&self, samples: &[Sample]) -> bool {
        self.is_parallel && samples.iter().any(|sample| sample.piece == Piece::Extent)
    }

    /// By how much a sample may change without standing out from the noise.
    pub fn allowance(&self, name: &Text, sample: &Sample) -> Option<Micros> {
        self.noise.allowance(sample.measure.baseline, self.circumstances(name, sample))
    }

    /// Why a change of the whole run may be noise.
    pub(super) fn doubt_of_total(&self, change: Measure) -> Option<Doubt> {
        let (band, min_delta) =
            (self.case.usual.times.total.as_ref(), self.case.tolerance.overall.min_delta);
        self.noise.doubt_of_total(change, Circumstances { band, min_delta, is_on_path: true })
    }

    pub fn yardstick(&self) -> Option<Yardstick> {
        self.noise.yardstick
    }

    /// The components whose time could not be compared, or only in part, by the reason.
    pub fn untimed(&self) -> IndexMap<Untimed, Vec<Text>> {
        let mut untimed: IndexMap<_, Vec<_>> = IndexMap::new();
        for (&name, samples) in &self.cut {
            let reason = match samples.untimed {
                _ if self.case.tolerance.ignores(name) => Untimed::Ignored,
                Some(reason) => reason,
                None if self.is_uncertain(&samples.all) => Untimed::Parallel,
                None => continue,
            };
            untimed.entry(reason).or_default().push(name.clone());
        }
        untimed
    }
}

#[cfg(test)]
mod tests {
    use crate::compare::example::{findings, run, workload};
    use crate::model::Phase::{ImagePull, Readiness};

    fn db(pull: i64, readiness: i64) -> crate::timeline::Timeline {
        run([workload("db", &[(ImagePull, pull), (Readiness, pull + readiness)])])
    }

    #[test]
    fn a_long_component_cannot_hide_a_stall_in_one_part() {
        // 60 s more are under 15% of the whole 610 s, but the pull alone has grown from 10 s to 70 s.
        assert_eq!(findings(db(10, 600), db(70, 600)), ["slower db +60s"]);
    }

    #[test]
    fn time_that_has_only_moved_between_two_parts_is_not_lost() {
        // The pull takes 60 s more, and the readiness 50 s less. The 10 s that are left are under the threshold.
        assert_eq!(findings(db(10, 100), db(70, 50)), [""; 0]);
    }
}
