//! One value for each of the two runs of a comparison.

/// The same thing in the baseline and in the candidate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Both<T> {
    pub baseline: T,
    pub candidate: T,
}

impl<T> Both<T> {
    pub fn new(baseline: T, candidate: T) -> Self {
        Self { baseline, candidate }
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Both<U> {
        Both::new(change(self.baseline), change(self.candidate))
    }

    pub fn zip<U>(self, other: Both<U>) -> Both<(T, U)> {
        Both::new((self.baseline, other.baseline), (self.candidate, other.candidate))
    }

    pub fn as_ref(&self) -> Both<&T> {
        Both::new(&self.baseline, &self.candidate)
    }

    pub fn swapped(self) -> Self {
        Self::new(self.candidate, self.baseline)
    }

    pub fn all(self, test: impl Fn(T) -> bool) -> bool {
        test(self.baseline) && test(self.candidate)
    }

    pub fn any(self, test: impl Fn(T) -> bool) -> bool {
        test(self.baseline) || test(self.candidate)
    }

    /// The baseline's value, and then the candidate's.
    pub fn each(self) -> impl Iterator<Item = T> {
        [self.baseline, self.candidate].into_iter()
    }
}
