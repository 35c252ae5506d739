//! Results in words. Each thing is worded once, here, and the formats only lay the words out.

pub mod cells;
pub mod changes;
pub mod diagnosis;
pub mod entry;
pub mod fold;
pub mod runs;
pub mod story;
pub mod summary;
pub mod verdict;
pub mod words;
