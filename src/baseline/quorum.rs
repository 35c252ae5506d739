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

impl Quorum {
    pub fn is_met(self, agreeing: usize, of: usize) -> bool {
        agreeing * 2 > of
            && (self == Self::Peers || of - agreeing <= usize::from(of >= ENOUGH_RUNS))
    }
}
