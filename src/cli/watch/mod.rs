//! `bootdiff watch`: runs a deployment, records it, judges it, and ends a hang early.
//!
//! `command` runs the deployment, and `relay` passes its output to the `console`. `cluster` keeps the connection
//! that `kubeconfig` makes, and `kinds` follows the objects. `session` brings the two together and decides when
//! the run has ended, and `display` shows how it stands meanwhile.

mod cluster;
mod command;
mod console;
mod display;
mod kinds;
mod kubeconfig;
mod pod_logs;
mod relay;
mod session;
mod signals;

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::Instant;

use bootdiff::watch::Outlook;
use bootdiff::{Diff, Error, ErrorKind, Report, Timeline};

use self::console::Console;
use self::session::Watched;
use self::signals::Signals;
use super::args::{Watch, Writing};
use super::job::{self, Job};
use super::output::Outputs;
use super::terminal::Terminal;

/// Returns whether the run passed.
pub fn run(args: &Watch, terminal: &Terminal) -> Result<bool, Error> {
    kubeconfig::restart_without_stray_commas();
    // Everything that can be refused is refused now, and not after a deployment of an hour.
    let Watch { baselines: paths, reading, gate, writing, .. } = args;
    let job = Job::prepare(Diff::FORMATS, paths, reading, gate, Some(writing), terminal)?;
    let folder = args.save.then(|| folder_of_baselines(paths)).transpose()?;
    let saved_to = args.timeline.clone().map(|file| {
        let writing = Writing { output: Some(file), ..Writing::default() };
        Outputs::plan(&writing, Timeline::FORMATS, &Vec::from_iter(paths.iter().map(Deref::deref)))
    });
    let saved_to = saved_to.transpose()?;
    let baselines = baselines(&job, args, terminal)?;
    let outlook = Outlook::new(&baselines, &job.config);

    let (console, mut signals, begun) = (Console::open(), Signals::catch()?, Instant::now());
    let Watched { run, has_broken_off, was_stopped, no_cluster } =
        session::follow(args, job.loader(), &outlook, terminal, &console, &mut signals)?;
    // The files are written without waiting for a reader that has stalled.
    console.flush(|| true);
    let mut notes = Vec::new();
    let needs_objects = outlook.has_objects() || args.command.is_empty();
    let needs_cluster =
        needs_objects || run.is_err() || no_cluster.as_ref().is_some_and(|why| why.names_a_cluster);
    let no_cluster = no_cluster.map(|why| why.reason);
    if let Some(why) = no_cluster.as_ref()
        && !needs_cluster
    {
        let subject = "no cluster answered, so only the command's output is checked";
        notes.push(Error::new(subject, why.as_str()).to_string());
    }
    let no_cluster = if needs_cluster { no_cluster } else { None };

    let run = run.map_err(|error| nothing_recorded(error, no_cluster.as_deref(), needs_objects))?;
    let run = super::ci::describe(job::noted(run, &args.notes));
    // A file that cannot be written must not keep the other results from being written.
    let written = saved_to.map_or(Ok(()), |outputs| outputs.write_files(&run, terminal));
    let compared = (!baselines.is_empty()).then(|| Diff::new(&baselines, &run, &job.config));
    let (diff, incomparable) = match compared {
        Some(Ok(diff)) => (diff, None),
        failed => (Diff::without_baseline(&run, &job.config), failed.and_then(Result::err)),
    };
    // A run that broke before it had anything in common with the baselines has still failed.
    let incomparable =
        incomparable.filter(|error| !has_broken_off || error.kind() != ErrorKind::Incomparable);
    let remedy = "to judge only the command's output, add `--source tools`";
    let trouble = no_cluster
        .map(|why| Error::new("no cluster answered", format!("{why}; {remedy}")))
        .or(incomparable);
    // A pass that rests on nothing is no result.
    let is_reported = trouble.is_none() || !diff.passed();
    let written = written.and(if is_reported { job.write_files(&diff) } else { Ok(()) });
    let history = if is_reported { args.history.as_ref() } else { None };
    let written =
        written.and(history.map_or(Ok(()), |folder| diff.add_to_history(folder).map(drop)));
    console.flush(|| {
        was_stopped
            || signals.caught().is_some()
            || args.timeout.is_some_and(|limit| begun.elapsed() >= limit)
    });
    if console.backlog() > 0 {
        // Whatever else were printed would wait for the same reader, for ever.
        return trouble.map_or(written, Err).map(|()| diff.passed());
    }
    let is_of_health_alone = trouble.is_some() && !baselines.is_empty();
    if is_reported && is_of_health_alone {
        notes.push(
            "the run could not be compared with the baselines, so only its health is judged".into(),
        );
    }
    terminal.notes(notes.into_iter(), true);
    if is_reported {
        job.show(&diff, &if is_of_health_alone { Vec::new() } else { job.warnings_of(&diff) })?;
    }
    trouble.map_or(written, Err)?;
    if let Some(folder) = folder {
        if diff.is_incomplete() {
            terminal.note("not saved: a run that is broken or incomplete cannot be a baseline; if a change is \
                 intended, name it under `expect` in bootdiff.yaml");
        } else if was_stopped {
            terminal.note("not saved: the watch was stopped, and more may have been about to come");
        } else {
            match job.config.save(&run, folder, args.keep) {
                Ok(file) => terminal.saved(&run.summary(), &file),
                Err(error) if error.kind() != ErrorKind::Unhealthy => return Err(error),
                Err(error) => terminal.note(&format!("not saved: {error}")),
            }
        }
    }
    Ok(diff.passed() && !has_broken_off)
}

fn baselines(job: &Job<'_>, args: &Watch, terminal: &Terminal) -> Result<Vec<Timeline>, Error> {
    let baselines = job::baselines(job.sets(&args.baselines)?, args.allow_no_baseline);
    if let (Err(error), [_, .., last], []) = (&baselines, &args.baselines[..], &args.command[..]) {
        let why = format!("if this is the command that deploys, put `--` before it.\n{error}");
        return Err(Error::new(&last.to_string_lossy(), why));
    }
    if args.give_up_after.is_some() && baselines.as_ref().is_ok_and(Vec::is_empty) {
        terminal.note("without a baseline nothing can be late, so only --timeout can end a hang");
    }
    baselines
}

/// The likeliest reason for a run that shows nothing is that there was `no_cluster`.
fn nothing_recorded(error: Error, no_cluster: Option<&str>, needs_objects: bool) -> Error {
    match no_cluster {
        None => error,
        Some(why) if needs_objects => Error::new("no cluster answered", why),
        Some(why) => {
            let both =
                format!("no cluster answered ({why}), and the command's output shows no step");
            Error::new("nothing was recorded", format!("{both}.\n{error}"))
        }
    }
}

fn folder_of_baselines(baselines: &[PathBuf]) -> Result<&Path, Error> {
    match baselines {
        [only] if only.is_dir() || !only.exists() => Ok(only),
        _ => Err(Error::new(
            "--save",
            "it adds the run to a folder of baselines, so give exactly one, as in `bootdiff watch green --save`",
        )),
    }
}
