//! Arguments, the terminal and the exit status. Everything else is the library's.

mod args;
mod ci;
mod job;
mod manual;
mod output;
mod progress;
mod terminal;
#[cfg(all(feature = "watch", unix))]
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use bootdiff::{Diff, Error, ErrorKind, Matrix, Report, Timeline};

use self::args::{Cli, Command, Gate, Notes, Reading, Writing};
use self::job::{Job, baselines, noted};
use self::terminal::Terminal;

/// The exit statuses, which are those of `diff`.
#[derive(Clone, Copy)]
enum ExitStatus {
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
                ExitStatus::Trouble
            })
        }
        Err(status) => status,
    };
    ExitCode::from(status as u8)
}

fn run(cli: Cli, terminal: &Terminal) -> Result<ExitStatus, Error> {
    let passed = match cli.command {
        Command::Timeline { run, reading, notes, writing } => {
            let (job, run) = one_run(run, &reading, &notes, Some(&writing), terminal)?;
            job.finish(&run, run.warnings())?;
            true
        }
        Command::Save { run, folder, keep, reading, notes } => {
            let (job, run) = one_run(run, &reading, &notes, None, terminal)?;
            let run = ci::describe(run);
            let file = job.config.save(&run, folder, keep)?;
            terminal.warnings(run.warnings(), false);
            terminal.saved(&run.summary(), &file);
            true
        }
        Command::Diff {
            runs: paths,
            allow_no_baseline,
            history,
            gate,
            reading,
            notes,
            writing,
        } => {
            if paths.len() < 2 {
                let why =
                    "it needs a baseline and a candidate; `bootdiff timeline` shows a single run";
                return Err(Error::new("diff", why));
            }
            let job =
                Job::prepare(Diff::FORMATS, &paths, &reading, &gate, Some(&writing), terminal)?
                    .since(&notes);
            let mut sets = job.sets(&paths)?;
            let candidate = noted(job.only(sets.pop(), &paths[paths.len() - 1])?, &notes);
            let candidate = if history.is_some() { ci::describe(candidate) } else { candidate };
            let diff = match baselines(sets, allow_no_baseline)? {
                none if none.is_empty() => Diff::without_baseline(&candidate, &job.config),
                baselines => Diff::new(&baselines, &candidate, &job.config)?,
            };
            let kept = history.map(|folder| diff.add_to_history(folder)).transpose();
            job.finish(&diff, &job.warnings_of(&diff))?;
            kept?;
            diff.passed()
        }
        Command::Matrix { runs: mut paths, reference, gate, reading, writing } => {
            paths.extend(reference.clone());
            let job =
                Job::prepare(Matrix::FORMATS, &paths, &reading, &gate, Some(&writing), terminal)?;
            return matrix(&job, &paths, reference);
        }
        #[cfg(all(feature = "watch", unix))]
        Command::Watch(args) => watch::run(&args, terminal)?,
        Command::Schema { document } => {
            terminal::print(document.to_json().as_bytes()).map(|_| true)?
        }
        Command::Completions { shell } => {
            terminal::print(&manual::completions(shell)).map(|_| true)?
        }
        Command::Man => terminal::print(&manual::page()?).map(|_| true)?,
    };
    Ok(if passed { ExitStatus::Pass } else { ExitStatus::Fail })
}

/// A run that cannot be read is named and left out, so it costs only the exit status. `paths` end with the reference.
fn matrix(
    job: &Job<'_>,
    paths: &[PathBuf],
    reference: Option<PathBuf>,
) -> Result<ExitStatus, Error> {
    let (mut sets, mut unread) = job.sets_without_damaged(paths)?;
    let reference = reference.map(|path| job.only(sets.pop(), &path)).transpose()?;
    let mut runs = Vec::new();
    for set in sets {
        match set {
            Ok(set) => runs.extend(set),
            Err(error) if matches!(error.kind(), ErrorKind::Input | ErrorKind::Unrecognised) => {
                unread.push(error)
            }
            Err(error) => return Err(error),
        }
    }
    let matrix = match &reference {
        Some(reference) => Matrix::against(reference, &runs, &job.config),
        None => Matrix::new(&runs, &job.config),
    };
    let mut matrix = matrix.map_err(|too_few| unread.drain(..).next().unwrap_or(too_few))?;
    matrix.note_unread(&unread);
    job.finish(&matrix, matrix.warnings())?;
    Ok(match matrix.passed() {
        _ if !unread.is_empty() => ExitStatus::Trouble,
        true => ExitStatus::Pass,
        false => ExitStatus::Fail,
    })
}

fn one_run<'a>(
    path: PathBuf,
    reading: &Reading,
    notes: &Notes,
    writing: Option<&Writing>,
    terminal: &'a Terminal,
) -> Result<(Job<'a>, Timeline), Error> {
    let paths = [path];
    let job =
        Job::prepare(Timeline::FORMATS, &paths, reading, &Gate::default(), writing, terminal)?
            .since(notes);
    let run = noted(job.one(&paths[0])?, notes);
    Ok((job, run))
}
