//! What every stage needs, and what knows nothing of deployments: text, time, names and errors.

mod both;
pub mod error;
pub mod generated;
mod glob;
mod interval;
pub mod limits;
pub mod secret;
pub mod sequence;
pub mod stamp;
mod text;
mod time;
pub mod yaml;

pub use self::both::Both;
pub use self::error::{Error, ErrorKind};
pub use self::glob::{Glob, Subject};
pub use self::interval::{Cover, Interval};
pub use self::stamp::Stamp;
pub use self::text::{Text, abridged, clipped, counted, inert, shortened, some_of};
pub use self::time::{Measure, Micros, Spread};
