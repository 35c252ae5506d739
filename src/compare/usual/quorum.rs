//! How many runs must agree for something to be usual.

/// From this many runs, a spread says something and a lone odd run is outvoted.
pub const ENOUGH_RUNS: usize = 5;

/// What the runs are to the one that is judged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quorum {
    /// Healthy runs. All must agree, except for a lone odd one among enough of them.
    Baselines,
    /// Its peers in a matrix, among which it is counted itself. Most must agree.
    Peers,
}

pub fn is_majority(some: usize, of: usize) -> bool {
    some * 2 > of
}

/// Whether some of a matrix's runs are a group of their own, and not just odd ones.
pub fn is_faction(some: usize, of: usize) -> bool {
    some >= 2 && some * 3 >= of
}

impl Quorum {
    pub fn is_met(self, agreeing: usize, of: usize) -> bool {
        is_majority(agreeing, of)
            && (self == Self::Peers || of - agreeing <= usize::from(of >= ENOUGH_RUNS))
    }
}
