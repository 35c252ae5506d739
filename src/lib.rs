//! Compares bootstrap runs of Kubernetes clusters: what is missing, what changed order, and where
//! the time went.
//!
//! A [`Config`] gives a [`Loader`], which turns logs into [`Timeline`]s. A [`Diff`] judges one
//! against its baselines, and a [`Matrix`] judges many against each other. All three are a
//! [`Report`], which renders itself in a [`Format`].
//!
//! ```
//! use bootdiff::{Config, Diff, FindingKind, Format, Report, Style};
//!
//! let config = Config::default();
//! let baseline = config.loader().load("testdata/openstack/stable.log")?;
//! let candidate = config.loader().load("testdata/openstack/identity.log")?;
//!
//! let diff = Diff::new(&[baseline], &candidate, &config)?;
//! let slower = diff.findings().iter().filter(|finding| finding.kind() == FindingKind::Slower);
//! let names: Vec<_> = slower.flat_map(|finding| finding.components()).collect();
//! assert_eq!(names, ["percona", "keycloak"]);
//! assert!(!diff.passed());
//!
//! println!("{}", diff.render(Format::Markdown, &Style::default())?);
//! # Ok::<(), bootdiff::Error>(())
//! ```
//!
//! The library never prints, exits, reads the clock or uses the network.

#![warn(missing_docs)]

mod align;
mod catalogue;

mod config;
mod decide;
mod document;
mod error;
mod explain;
mod gate;
mod health;
mod input;
mod limits;
#[cfg(feature = "watch")]
#[doc(hidden)]
pub mod live;
mod load;
mod log;
mod model;
mod names;
mod render;
mod report;
mod samples;
mod source;
mod timeline;
mod usual;
mod wire;
mod yaml;

pub use config::Config;
pub use error::{Error, ErrorKind};
pub use load::Loader;
pub use model::{Cause, Finding, FindingKind, Source, Warning};
pub use render::{Format, Report, Schema, Style};
pub use report::{Diff, Matrix};
pub use timeline::{Component, Milestone, Timeline};
