//! Runs the deployment's command, and stops it if that must be.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant};

use bootdiff::Error;
use indexmap::IndexSet;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::console::Stream;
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
}

impl Command {
    /// Nothing, if there are no `words`.
    pub fn start(words: &[OsString]) -> Result<Option<Self>, Error> {
        let [program, arguments @ ..] = words else { return Ok(None) };
        let mut command = process::Command::new(program);
        command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut idle = process::Command::new("cat");
        idle.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let sentinel = File::open("/dev/tty").and_then(|_| idle.spawn()).ok();
        match sentinel {
            Some(_) => command.env(MARK, process::id().to_string()),
            None => command.process_group(0),
        };
        let child = command.spawn().map_err(|error| {
            Error::new(
                &program.to_string_lossy(),
                format!("cannot be run: {error}; check the command after `--`"),
            )
        })?;
        Ok(Some(Self { child, sentinel }))
    }

    pub fn take_pipes(&mut self) -> impl Iterator<Item = (File, Stream)> + use<> {
        let out = self.child.stdout.take().map(|pipe| (OwnedFd::from(pipe).into(), Stream::Out));
        let error =
            self.child.stderr.take().map(|pipe| (OwnedFd::from(pipe).into(), Stream::Error));
        out.into_iter().chain(error)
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

    /// Asks all of its processes to end, and kills what is left after the grace or at another signal.
    pub fn stop(&mut self, signals: &mut Signals) {
        // A second signal would interrupt the clean-up that the first has begun.
        std::thread::sleep(GLANCE);
        let mut is_asked =
            self.sentinel.as_mut().is_none_or(|sentinel| matches!(sentinel.try_wait(), Ok(None)));
        if is_asked {
            self.send(Signal::TERM);
        }
        let deadline = Instant::now() + GRACE;
        while Instant::now() < deadline && signals.caught().is_none() {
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
