//! Text for a terminal. Every mark is a character first, and a colour second.

mod diff;
mod matrix;
pub mod screen;
mod timeline;

pub use self::diff::diff;
pub use self::matrix::matrix;
pub use self::timeline::timeline;
