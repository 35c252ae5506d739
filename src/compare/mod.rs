//! Judges a run against others. The modules are listed in the order in which they do their work.

// The user's settings, which all of the stages ask.
pub mod config;
pub mod tolerance;

// Which things are the same, and what all of the runs can show.
pub mod names;

pub mod align;

// The pieces of time that can be compared, and how long each usually takes.
pub mod samples;
pub mod usual;

// What is wrong, who is to blame, and whether that fails the run.
pub mod decide;
pub mod explain;
pub mod gate;

#[cfg(test)]
mod example;
