//! Stretches of time, alone and as sets.

use super::Micros;

/// A stretch of time with both of its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval {
    pub from: Micros,
    pub to: Micros,
}

impl Interval {
    /// An end before the start, which coarse or stepping clocks produce, gives an empty interval.
    pub fn new(from: Micros, to: Micros) -> Self {
        Self { from, to: to.max(from) }
    }

    pub fn at(instant: Micros) -> Self {
        Self { from: instant, to: instant }
    }

    pub fn length(self) -> Micros {
        self.to - self.from
    }

    pub fn include(&mut self, instant: Micros) {
        self.from = self.from.min(instant);
        self.to = self.to.max(instant);
    }

    /// The shortest interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self { from: self.from.min(other.from), to: self.to.max(other.to) }
    }

    /// How much the two share. If they lie apart, the distance between them as a negative length.
    pub fn overlap(self, other: Self) -> Micros {
        self.to.min(other.to) - self.from.max(other.from)
    }

    pub fn holds(self, other: Self) -> bool {
        self.from <= other.from && other.to <= self.to
    }

    pub fn shifted(self, by: Micros) -> Self {
        Self { from: self.from + by, to: self.to + by }
    }
}

/// A union of intervals.
#[derive(Clone, Debug, Default)]
pub struct Cover {
    /// In order, and apart from each other.
    parts: Box<[Interval]>,
    /// The length of the parts up to and including each.
    totals: Box<[Micros]>,
}

impl FromIterator<Interval> for Cover {
    fn from_iter<I: IntoIterator<Item = Interval>>(intervals: I) -> Self {
        let mut parts: Vec<_> = intervals.into_iter().collect();
        parts.sort_unstable();
        parts.dedup_by(|next, kept| {
            let touches = next.from <= kept.to;
            if touches {
                kept.include(next.to);
            }
            touches
        });
        let mut total = Micros::ZERO;
        let totals = parts.iter().map(|part| {
            total += part.length();
            total
        });
        Self { totals: totals.collect(), parts: parts.into() }
    }
}

impl Cover {
    pub fn parts(&self) -> &[Interval] {
        &self.parts
    }

    pub fn length(&self) -> Micros {
        self.totals.last().copied().unwrap_or_default()
    }

    /// How much of it lies before `instant`.
    pub fn before(&self, instant: Micros) -> Micros {
        match self.parts.partition_point(|part| part.from < instant).checked_sub(1) {
            Some(last) => self.totals[last] - (self.parts[last].to - instant).max(Micros::ZERO),
            None => Micros::ZERO,
        }
    }

    /// How much of it lies within `interval`.
    pub fn within(&self, interval: Interval) -> Micros {
        self.before(interval.to) - self.before(interval.from)
    }

    /// The pieces of `interval` that are not covered. An instant is one piece or none.
    pub fn outside(&self, interval: Interval) -> Vec<Interval> {
        let first = self.parts.partition_point(|part| part.to <= interval.from);
        let mut pieces = Vec::new();
        let mut from = interval.from;
        for part in self.parts[first..].iter().take_while(|part| part.from <= interval.to) {
            if part.from > from {
                pieces.push(Interval::new(from, part.from));
            }
            from = part.to;
            if from >= interval.to {
                return pieces;
            }
        }
        pieces.push(Interval::new(from, interval.to));
        pieces
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn interval((from, to): (i64, i64)) -> Interval {
        Interval::new(Micros(from), Micros(to))
    }

    #[test]
    fn a_cover_counts_what_overlaps_once_and_knows_its_holes() {
        let cover: Cover =
            [(10, 20), (15, 30), (30, 35), (50, 60)].map(interval).into_iter().collect();
        assert_eq!([0, 12, 40, 55, 99].map(|at| cover.before(Micros(at)).0), [0, 2, 25, 30, 35]);
        assert_eq!(cover.outside(interval((5, 70))), [(5, 10), (35, 50), (60, 70)].map(interval));
        assert_eq!(cover.outside(interval((10, 10))), []);
        assert_eq!(cover.outside(interval((35, 35))), [interval((35, 35))]);
    }
}
