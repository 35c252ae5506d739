//! `bootdiff watch`: runs a deployment, records it, judges it, and ends a hang early.
//!
//! `command` runs the deployment, and `relay` passes its output to the `screen`. `cluster` watches the objects,
//! through the client that `kubeconfig` makes. `session` brings the two together and decides when
//! the run has ended, and `display` shows how it stands meanwhile.

mod cluster;
mod command;
mod display;
mod kubeconfig;
mod pod_logs;
mod relay;
mod screen;
mod session;
mod signals;

use std::path::{Path, PathBuf};
use std::time::Instant;

use bootdiff::live::Outlook;
use bootdiff::{Diff, Error, ErrorKind, Report, Timeline};

use self::screen::Screen;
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
    let job = Job::prepare(
        Diff::FORMATS,
        &args.baselines,
        &args.reading,
        &args.gate,
        Some(&args.writing),
        terminal,
    )?;
    let folder = args.save.then(|| folder_of_baselines(&args.baselines)).transpose()?;
    let saved_to = args.timeline.as_ref().map(|file| {
        let writing = Writing {
            format: None,
            output: Some(file.clone()),
            report: Vec::new(),
            verbose: false,
        };
        Outputs::plan(
            &writing,
            Timeline::FORMATS,
            &Vec::from_iter(args.baselines.iter().map(PathBuf::as_path)),
        )
    });
    let saved_to = saved_to.transpose()?;
    let baselines = job::baselines(job.sets(&args.baselines)?, args.allow_no_baseline);
    let baselines = baselines.map_err(|error| match &args.baselines[..] {
        [_, .., last] if args.command.is_empty() => Error::new(
            &last.to_string_lossy(),
            format!("if this is the command that deploys, put `--` before it.\n{error}"),
        ),
        _ => error,
    })?;
    if baselines.is_empty() && args.give_up_after.is_some() {
        terminal.notes(
            ["without a baseline nothing can be late, so only --timeout can end a hang".into()]
                .into_iter(),
            true,
        );
    }
    let outlook = Outlook::new(&baselines, &job.config);

    let (screen, mut signals, begun) = (Screen::open(), Signals::catch()?, Instant::now());
    let Watched { run, has_broken_off, was_stopped, no_cluster } =
        session::follow(args, job.loader(), &outlook, terminal, &screen, &mut signals)?;
    // The files are written without waiting for a reader that has stalled.
    screen.flush(|| true);
    let mut notes = Vec::new();
    let needs_cluster = outlook.has_objects()
        || args.command.is_empty()
        || run.is_err()
        || no_cluster.as_ref().is_some_and(|why| why.names_a_cluster);
    let no_cluster = no_cluster.map(|why| why.reason);
    if let Some(why) = no_cluster.as_ref().filter(|_| !needs_cluster) {
        notes.push(
            Error::new(
                "no cluster answered, so only the command's output is checked",
                why.as_str(),
            )
            .to_string(),
        );
    }
    let no_cluster = no_cluster.filter(|_| needs_cluster);
    let run = match (run, &no_cluster) {
        (Ok(run), _) => super::ci::describe(job::noted(run, &args.notes)),
        (Err(error), None) => return Err(error),
        (Err(_), Some(why)) if outlook.has_objects() || args.command.is_empty() => {
            return Err(Error::new("no cluster answered", why.as_str()));
        }
        (Err(error), Some(why)) => {
            return Err(Error::new(
                "nothing was recorded",
                format!(
                    "no cluster answered ({why}), and the command's output shows no step.\n{error}"
                ),
            ));
        }
    };
    // A file that cannot be written must not keep the other results from being written.
    let written = saved_to.map_or(Ok(()), |outputs| outputs.write_files(&run, terminal));
    let compared =
        if baselines.is_empty() { None } else { Some(Diff::new(&baselines, &run, &job.config)) };
    let (diff, incomparable) = match compared {
        Some(Ok(diff)) => (diff, None),
        Some(Err(error)) => (Diff::without_baseline(&run, &job.config), Some(error)),
        None => (Diff::without_baseline(&run, &job.config), None),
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
    let history = args.history.as_ref().filter(|_| is_reported);
    let written =
        written.and(history.map_or(Ok(()), |folder| diff.add_to_history(folder).map(drop)));
    screen.flush(|| {
        was_stopped
            || signals.caught().is_some()
            || args.timeout.is_some_and(|limit| begun.elapsed() >= limit)
    });
    if screen.backlog() > 0 {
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
        job.show(&diff, if is_of_health_alone { &[] } else { diff.warnings() })?;
    }
    trouble.map_or(written, Err)?;
    if folder.is_some() && was_stopped && !diff.is_incomplete() {
        terminal.notes(
            ["not saved: the watch was stopped, and more may have been about to come".into()]
                .into_iter(),
            true,
        );
    } else if folder.is_some() && diff.is_incomplete() {
        let note = "not saved: a run that is broken or incomplete cannot be a baseline; if a change is \
                intended, name it under `expect` in bootdiff.yaml";
        terminal.notes([note.into()].into_iter(), true);
    } else if let Some(folder) = folder {
        match job.config.save(&run, folder, args.keep) {
            Ok(file) => terminal.saved(&run.summary(), &file),
            Err(error) if error.kind() == ErrorKind::Unhealthy => {
                terminal.notes([format!("not saved: {error}")].into_iter(), true)
            }
            Err(error) => return Err(error),
        }
    }
    Ok(diff.passed() && !has_broken_off)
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
