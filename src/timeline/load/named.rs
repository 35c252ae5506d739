//! How a user names a run.

use std::path::{Path, PathBuf};

/// `PATH`, `PATH#N` or `PATH#last`.
#[derive(Clone)]
pub struct Named {
    pub path: PathBuf,
    pub choice: Choice,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Only,
    Number(usize),
    Last,
}

impl Named {
    pub fn parse(written: &Path) -> Self {
        let chosen = || {
            let (path, choice) = written.to_str()?.rsplit_once('#')?;
            let choice =
                if choice == "last" { Choice::Last } else { Choice::Number(choice.parse().ok()?) };
            Some(Self { path: path.into(), choice })
        };
        let whole = Self { path: written.to_owned(), choice: Choice::Only };
        if written.exists() { whole } else { chosen().unwrap_or(whole) }
    }

    pub fn member(&self, member: &str) -> Self {
        Self { path: self.path.join(member), choice: Choice::Only }
    }

    pub fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }
}
