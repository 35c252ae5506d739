//! What the commands share: the configuration, the runs that they read, and their outputs.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bootdiff::{Config, Error, ErrorKind, Format, Loader, Report, Timeline, Warning};

use super::args::{Gate, Notes, Reading, Writing};
use super::output::Outputs;
use super::progress;
use super::terminal::Terminal;

const DEFAULT_CONFIG: &str = "bootdiff.yaml";

/// The runs that one path stands for.
pub type Set = Result<Vec<Timeline>, Error>;

/// A mistyped path beside other baselines is trouble even where none at all is allowed.
pub fn baselines(sets: Vec<Set>, allow_none: bool) -> Result<Vec<Timeline>, Error> {
    let is_absent = |set: &Set| set.as_ref().is_err_and(|error| error.kind() == ErrorKind::Absent);
    let has_none = sets.iter().all(is_absent);
    match sets.into_iter().collect::<Result<Vec<_>, _>>() {
        Ok(sets) => {
            let healthy: Vec<_> =
                sets.iter().flatten().filter(|run| run.may_be_baseline()).cloned().collect();
            if healthy.is_empty() && !sets.is_empty() && !allow_none {
                return Err(Error::new(
                    "no baseline",
                    "every run of this history has failed; until one is healthy, --allow-no-baseline judges only the run's health",
                ));
            }
            Ok(healthy)
        }
        Err(_) if has_none && allow_none => Ok(Vec::new()),
        Err(error) if has_none => Err(Error::new(
            "no baseline",
            format!(
                "{error}. `bootdiff save RUN DIR` adds the first; until then, --allow-no-baseline judges only the run's health"
            ),
        )),
        Err(error) => Err(error),
    }
}

pub fn noted(mut run: Timeline, notes: &Notes) -> Timeline {
    for (key, value) in &notes.meta {
        run.set_meta(key, value);
    }
    run
}

/// What the commands share: the configuration is read, and the outputs are known to be writable.
pub struct Job<'a> {
    pub config: Config,
    source: Option<bootdiff::Source>,
    since: Option<SystemTime>,
    outputs: Outputs,
    terminal: &'a Terminal,
}

impl<'a> Job<'a> {
    pub fn prepare(
        formats: &[Format],
        paths: &[PathBuf],
        reading: &Reading,
        gate: &Gate,
        writing: Option<&Writing>,
        terminal: &'a Terminal,
    ) -> Result<Self, Error> {
        let default =
            Some(Path::new(DEFAULT_CONFIG)).filter(|path| path.symlink_metadata().is_ok());
        let config_path = reading.config.as_deref().or(default);
        let mut config = config_path.map_or_else(|| Ok(Config::default()), Config::load)?;
        gate.override_in(&mut config)?;
        let inputs: Vec<_> = paths.iter().map(PathBuf::as_path).chain(config_path).collect();
        let outputs =
            writing.map(|writing| Outputs::plan(writing, formats, &inputs)).transpose()?;
        let outputs = outputs.unwrap_or_default();
        Ok(Self { config, source: reading.source, since: None, outputs, terminal })
    }

    /// Applies `--since` to the last of the runs that are read.
    pub fn since(self, notes: &Notes) -> Self {
        Self { since: notes.since, ..self }
    }

    pub fn loader(&self) -> Loader<'_> {
        let loader = self.config.loader();
        let loader = self.since.map_or(loader, |since| loader.since(since));
        self.source.map_or(loader, |source| loader.source(source))
    }

    /// The one run that `path` must stand for.
    pub fn only(&self, set: Option<Set>, path: &Path) -> Result<Timeline, Error> {
        match <[_; 1]>::try_from(set.unwrap_or(Ok(Vec::new()))?) {
            Ok([run]) => Ok(run),
            // Asked for one run, the loader says how to choose among them.
            Err(_) => self.loader().load(path),
        }
    }

    pub fn sets(&self, paths: &[PathBuf]) -> Result<Vec<Set>, Error> {
        self.sets_of(self.loader(), paths)
    }

    /// The same without the damaged runs of a folder, each of which is returned as an error.
    pub fn sets_without_damaged(&self, paths: &[PathBuf]) -> Result<(Vec<Set>, Vec<Error>), Error> {
        let (sender, damaged) = std::sync::mpsc::channel();
        let sets =
            self.sets_of(self.loader().on_damage(&|error| drop(sender.send(error))), paths)?;
        let mut damaged: Vec<_> = damaged.try_iter().collect();
        damaged.sort_by_key(Error::to_string);
        Ok((sets, damaged))
    }

    fn sets_of(&self, loader: Loader<'_>, paths: &[PathBuf]) -> Result<Vec<Set>, Error> {
        let sets = progress::showing(paths, |progress| loader.progress(progress).load_sets(paths));
        for (path, set) in paths.iter().zip(&sets) {
            set.iter().flatten().try_for_each(|run| self.outputs.spare_members(path, run))?;
        }
        if sets.iter().all(Result::is_ok) {
            // What a folder's saved runs were once read from is no news.
            let read = sets.iter().flatten().filter(|runs| runs.len() == 1).flatten();
            self.terminal.notes(read.filter_map(Timeline::provenance), self.outputs.verbose);
        }
        Ok(sets)
    }

    pub fn one(&self, path: &PathBuf) -> Result<Timeline, Error> {
        self.only(self.sets(std::slice::from_ref(path))?.pop(), path)
    }

    /// Writes only the files, so that a reader of the other outputs that has stalled cannot cost them.
    pub fn write_files(&self, report: &impl Report) -> Result<(), Error> {
        self.outputs.write_files(report, self.terminal)
    }

    /// The rest, after `write_files`.
    pub fn show(&self, report: &impl Report, warnings: &[Warning]) -> Result<(), Error> {
        self.terminal.warnings(warnings, self.outputs.verbose);
        self.outputs.show(report, self.terminal)
    }

    pub fn warnings_of(&self, diff: &bootdiff::Diff) -> Vec<Warning> {
        if self.outputs.verbose { diff.warnings().to_vec() } else { diff.pertinent_warnings() }
    }

    pub fn finish(&self, report: &impl Report, warnings: &[Warning]) -> Result<(), Error> {
        self.write_files(report)?;
        self.show(report, warnings)
    }
}
