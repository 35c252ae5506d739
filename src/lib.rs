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

mod base;
mod compare;
mod model;
mod read;
mod report;
mod timeline;
#[cfg(feature = "watch")]
#[doc(hidden)]
pub mod watch;

#[doc(hidden)]
pub use base::inert;
pub use base::{Error, ErrorKind};
pub use compare::config::Config;
pub use model::{Cause, Finding, FindingKind, Source, Warning};
pub use report::formats::{Format, Report, Schema, Style};
pub use report::{Diff, Matrix};
pub use timeline::load::Loader;
pub use timeline::{Component, Milestone, Timeline};
