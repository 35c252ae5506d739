//! Arguments, the terminal and the exit status. Everything else is the library's.

mod args;
mod manual;
mod output;
mod progress;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bootdiff::{Config, Diff, Error, Matrix, Report, Timeline, Warning};

use self::args::{Cli, Command, Gate, Reading, Writing};
use self::output::Outputs;
use self::terminal::Terminal;

const DEFAULT_CONFIG: &str = "bootdiff.yaml";

/// The exit statuses, which are those of `diff`.
#[derive(Clone, Copy)]
enum Status {
    Pass = 0,
    Fail = 1,
    Trouble = 2,
}

pub fn main() -> ExitCode {
    let status = match args::parse() {
        Ok(cli) => {
            let terminal = Terminal::new(cli.color);
            run(cli, &terminal).unwrap_or_else(|error| {
                terminal.error(&error);
                Status::Trouble
            })
        }
        Err(status) => status,
    };
    ExitCode::from(status as u8)
}

fn run(cli: Cli, terminal: &Terminal) -> Result<Status, Error> {
    let passed = match cli.command {
        Command::Timeline { run, reading, writing } => {
            let job =
                Job::prepare::<Timeline>(&[run], &reading, &Gate::default(), &writing, terminal)?;
            job.finish(&job.runs[0], job.runs[0].warnings())?;
            true
        }
        Command::Diff { mut baselines, candidate, gate, reading, writing } => {
            baselines.push(candidate);
            let job = Job::prepare::<Diff>(&baselines, &reading, &gate, &writing, terminal)?;
            let (baselines, candidate) = job.runs.split_at(job.runs.len() - 1);
            let diff = Diff::new(baselines, &candidate[0], &job.config)?;
            job.finish(&diff, diff.warnings())?;
            diff.passed()
        }
        Command::Matrix { runs, gate, reading, writing } => {
            let job = Job::prepare::<Matrix>(&runs, &reading, &gate, &writing, terminal)?;
            let matrix = Matrix::new(&job.runs, &job.config)?;
            job.finish(&matrix, matrix.warnings())?;
            matrix.passed()
        }
        Command::Schema { document } => {
            terminal::print(document.to_json().as_bytes()).map(|_| true)?
        }
        Command::Completions { shell } => {
            terminal::print(&manual::completions(shell)).map(|_| true)?
        }
        Command::Man => terminal::print(&manual::page()?).map(|_| true)?,
    };
    Ok(if passed { Status::Pass } else { Status::Fail })
}

/// What the three commands share: the runs are read, and the outputs are known to be writable.
struct Job<'a> {
    config: Config,
    runs: Vec<Timeline>,
    outputs: Outputs,
    terminal: &'a Terminal,
}

impl<'a> Job<'a> {
    fn prepare<R: Report>(
        paths: &[PathBuf],
        reading: &Reading,
        gate: &Gate,
        writing: &Writing,
        terminal: &'a Terminal,
    ) -> Result<Self, Error> {
        let default =
            Some(Path::new(DEFAULT_CONFIG)).filter(|path| path.symlink_metadata().is_ok());
        let config_path = reading.config.as_deref().or(default);
        let mut config = config_path.map_or_else(|| Ok(Config::default()), Config::load)?;
        gate.override_in(&mut config)?;

        let inputs: Vec<_> = paths.iter().map(PathBuf::as_path).chain(config_path).collect();
        let outputs = Outputs::plan(writing, R::FORMATS, &inputs)?;
        let runs = progress::showing(paths, |progress| {
            let loader = config.loader().progress(progress);
            reading.source.map_or(loader, |source| loader.source(source)).load_all(paths)
        })?;
        paths.iter().zip(&runs).try_for_each(|(path, run)| outputs.spare_members(path, run))?;
        terminal.notes(runs.iter().filter_map(Timeline::provenance), writing.verbose);
        Ok(Self { config, runs, outputs, terminal })
    }

    fn finish(&self, report: &impl Report, warnings: &[Warning]) -> Result<(), Error> {
        self.terminal.warnings(warnings, self.outputs.verbose);
        self.outputs.write(report, self.terminal)
    }
}
