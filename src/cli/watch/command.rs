//! Runs the deployment's command, and stops it if that must be.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant};

use bootdiff::Error;
use indexmap::IndexSet;
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use same_file::Handle;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::console::Stream;
use super::relay::Pipe;
use super::signals::Signals;

/// How long the command may take to clean up before it is killed.
const GRACE: Duration = Duration::from_secs(30);
const GLANCE: Duration = Duration::from_millis(100);

/// Marks the command's processes, so that one is still known when its parent has gone.
const MARK: &str = "BOOTDIFF_WATCH";

pub struct Command {
    child: Child,
    /// In a group of its own, all of the command's processes can be stopped together. But only bootdiff's
    /// group may read from the terminal, so if there is one, the command shares that group. This idle process
    /// then shows by its death that a signal went to the whole group, and has reached the command already.
    sentinel: Option<Child>,
    pipes: Vec<Pipe>,
}

impl Command {
    /// Nothing, if there are no `words`.
    pub fn start(words: &[OsString]) -> Result<Option<Self>, Error> {
        let [program, arguments @ ..] = words else { return Ok(None) };
        let mut idle = process::Command::new("cat");
        idle.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let sentinel = File::open("/dev/tty").and_then(|_| idle.spawn()).ok();
        let started = spawn(program, arguments, sentinel.is_some()).or_else(|error| {
            // Like `time` and any shell, `env` runs a script that has no `#!` line.
            let is_script = Errno::from_io_error(&error) == Some(Errno::NOEXEC);
            if is_script { spawn("env".as_ref(), words, sentinel.is_some()) } else { Err(error) }
        });
        let (child, pipes) = started.map_err(|error| {
            let why = format!("cannot be run: {error}; check the command after `--`");
            Error::new(&program.to_string_lossy(), why)
        })?;
        Ok(Some(Self { child, sentinel, pipes }))
    }

    pub fn take_pipes(&mut self) -> Vec<Pipe> {
        std::mem::take(&mut self.pipes)
    }

    /// Nothing while it runs. An error says how it failed.
    pub fn result(&mut self) -> Option<Result<(), String>> {
        let status = self.child.try_wait().ok()??;
        Some(match (status.code(), status.signal()) {
            (Some(0), _) => Ok(()),
            (Some(code), _) => Err(format!("it exited with status {code}")),
            (None, signal) => {
                Err(format!("it was killed by signal {}", signal.unwrap_or_default()))
            }
        })
    }

    /// Asks all of its processes to end, and kills what is left after the grace or at a second signal.
    pub fn stop(&mut self, signals: &mut Signals) {
        // A second signal would interrupt the clean-up that the first has begun.
        std::thread::sleep(GLANCE);
        let mut is_asked =
            self.sentinel.as_mut().is_none_or(|sentinel| matches!(sentinel.try_wait(), Ok(None)));
        if is_asked {
            self.send(Signal::TERM);
        }
        let deadline = Instant::now() + GRACE;
        while Instant::now() < deadline && !signals.has_caught_two() {
            let has_ended = !matches!(self.child.try_wait(), Ok(None));
            // What a shell has put in the background does not hear Ctrl-C.
            if has_ended && !std::mem::replace(&mut is_asked, true) {
                self.send(Signal::TERM);
            }
            // A suspended process would not see a signal until it is continued.
            if !self.send(Signal::CONT) {
                return;
            }
            std::thread::sleep(GLANCE);
        }
        self.send(Signal::KILL);
        let _ = self.child.wait();
    }

    /// Returns whether any of its processes was left to send it to.
    fn send(&self, signal: Signal) -> bool {
        let leader = Pid::from_child(&self.child);
        if self.sentinel.is_none() {
            return kill_process_group(leader, signal).is_ok();
        }
        let mut is_sent = false;
        for process in family_of(leader) {
            is_sent |= kill_process(process, signal).is_ok();
        }
        is_sent
    }
}

fn spawn(
    program: &OsStr,
    arguments: &[OsString],
    has_terminal: bool,
) -> io::Result<(Child, Vec<Pipe>)> {
    let ((out, to_out), (error, to_error)) = (io::pipe()?, io::pipe()?);
    // If both streams go to one place, only a single pipe keeps their lines in order.
    let is_one_place =
        Handle::stdout().is_ok_and(|out| Handle::stderr().is_ok_and(|error| out == error));
    let to_out = if is_one_place { to_error.try_clone()? } else { to_out };
    let mut command = process::Command::new(program);
    command.args(arguments).stdout(to_out).stderr(to_error);
    match has_terminal {
        true => command.env(MARK, process::id().to_string()),
        false => command.process_group(0),
    };
    Ok((command.spawn()?, vec![Pipe::new(out, Stream::Out), Pipe::new(error, Stream::Error)]))
}

/// The command, whatever else has its mark, and all of their descendants.
fn family_of(leader: Pid) -> Vec<Pid> {
    let Ok(mut system) = System::new() else { return vec![leader] };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let id = |pid: sysinfo::Pid| Pid::from_raw(pid.as_u32().try_into().ok()?);
    let mark = OsString::from(format!("{MARK}={}", process::id()));
    let marked = system.processes().values().filter(|process| process.environ().contains(&mark));
    let mut family: IndexSet<_> =
        marked.filter_map(|process| id(process.pid())).chain([leader]).collect();
    let mut next = 0;
    while let Some(&parent) = family.get_index(next) {
        let children = system
            .processes()
            .values()
            .filter(|process| process.parent().and_then(id) == Some(parent));
        family.extend(children.filter_map(|child| id(child.pid())));
        next += 1;
    }
    family.into_iter().collect()
}
