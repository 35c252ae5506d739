//! A run as the user names it, to a timeline.

mod assemble;
mod choose;
mod label;
mod scan;
mod select;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::choose::{Holdings, Problem};
use crate::catalogue::{Catalogue, Rule};
use crate::error::Error;
use crate::input::{self, Walk};
use crate::source::{Pattern, Source};
use crate::text::Text;
use crate::timeline::Timeline;

/// Reads runs: logs, saved timelines, directories and archives. Made by [`Config::loader`].
///
/// [`Config::loader`]: crate::Config::loader
#[derive(Clone, Copy)]
pub struct Loader<'a> {
    rules: &'a [Rule],
    patterns: &'a [Pattern],
    source: Option<Source>,
    progress: &'a (dyn Fn(u64) + Sync),
}

impl<'a> Loader<'a> {
    pub(crate) fn new(rules: &'a [Rule], patterns: &'a [Pattern]) -> Self {
        Self { rules, patterns, source: None, progress: &|_| () }
    }

    /// Reads this source only. The default is the most telling one that all runs have.
    #[must_use]
    pub fn source(self, source: Source) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Reports the size in bytes of each read, from any thread.
    #[must_use]
    pub fn progress(self, progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Loads one run. `-` is standard input, and `PATH#2` the second of several runs in `PATH`.
    pub fn load(&self, run: impl AsRef<Path>) -> Result<Timeline, Error> {
        self.load_all(&[run.as_ref()]).map(|mut all| all.remove(0))
    }

    /// Loads runs that will be compared, in parallel, and labels them so that they differ.
    pub fn load_all(&self, runs: &[impl AsRef<Path>]) -> Result<Vec<Timeline>, Error> {
        let named: Vec<_> = runs.iter().map(|run| Named::parse(run.as_ref())).collect();
        if named.iter().filter(|named| named.is_stdin()).count() > 1 {
            return Err(Error::new(STDIN, "it can be read only once; save it to a file first"));
        }
        let read: Vec<_> = each(named.iter().collect(), |named| self.holdings(named));
        let all = read.into_iter().collect::<Result<Vec<_>, _>>()?;
        let labels = label::distinct(&named);
        let shared = self.source.or_else(|| choose::shared_source(&all));
        let is_many = runs.len() > 1;
        let jobs = all.into_iter().zip(&named).zip(labels).collect();
        let timelines = each(jobs, |((holdings, named), label)| {
            self.timeline(holdings, shared, &label, is_many).map_err(|why| named.error(why))
        });
        timelines.into_iter().collect()
    }

    /// Loads one run from a stream, which may be compressed or an archive.
    pub fn read(&self, label: &str, reader: impl Read) -> Result<Timeline, Error> {
        self.scan(label, None, |walk| walk.reader(reader))
            .and_then(|holdings| self.timeline(holdings, self.source, &label.into(), false))
            .map_err(|problem| Error::new(label, problem))
    }

    fn holdings(&self, named: &Named) -> Result<Holdings, Error> {
        let path = &named.path;
        let holdings = self.scan(&path.to_string_lossy(), named.number, |walk| {
            if named.is_stdin() { walk.reader(io::stdin().lock()) } else { walk.path(path) }
        });
        holdings.map_err(|problem| named.error(problem))
    }

    fn scan(
        &self,
        name: &str,
        number: Option<usize>,
        walk: impl FnOnce(&mut Walk<'_>) -> Result<(), input::Error>,
    ) -> Result<Holdings, Problem> {
        let mut scan = scan::Scan::new(self.patterns);
        walk(&mut Walk::new(&mut |member| scan.member(member), self.progress))?;
        Holdings::of(name, number, scan)
    }

    fn timeline(
        &self,
        holdings: Holdings,
        source: Option<Source>,
        label: &Text,
        relabel: bool,
    ) -> Result<Timeline, Problem> {
        let (mut run, sightings) = holdings.pick(source)?;
        if relabel || run.label.is_empty() {
            run.label = label.clone();
        }
        Ok(Timeline::derive(run, sightings, Catalogue(self.rules)))
    }
}

fn each<T: Send, U: Send>(jobs: Vec<T>, work: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    match jobs.len() {
        1 => jobs.into_iter().map(work).collect(),
        _ => jobs.into_par_iter().map(work).collect(),
    }
}

const STDIN: &str = "standard input";

/// `PATH` or `PATH#N`.
struct Named {
    path: PathBuf,
    number: Option<usize>,
}

impl Named {
    fn parse(written: &Path) -> Self {
        let numbered = || {
            let (path, number) = written.to_str()?.rsplit_once('#')?;
            Some(Self { path: path.into(), number: Some(number.parse().ok()?) })
        };
        let whole = Self { path: written.to_owned(), number: None };
        if written.exists() { whole } else { numbered().unwrap_or(whole) }
    }

    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    fn error(&self, problem: Problem) -> Error {
        let path = self.path.to_string_lossy();
        Error::new(if self.is_stdin() { STDIN } else { &path }, problem)
    }
}
