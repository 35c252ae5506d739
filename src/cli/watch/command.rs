//! Runs the deployment's command, and stops it if that must be.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant};

use bootdiff::Error;
use rustix::process::{
    Pid, Signal, kill_process, kill_process_group, test_kill_process, test_kill_process_group,
};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::screen::Stream;
use super::signals::Signals;

/// How long the command may take to clean up before it is killed.
const GRACE: Duration = Duration::from_secs(30);

pub struct Command {
    child: Child,
    /// In a group of its own, all of its processes can be stopped together, and no signal reaches them
    /// twice. But only bootdiff's group may read from the terminal, if there is one.
    has_own_group: bool,
}

impl Command {
    /// Nothing, if there are no `words`.
    pub fn start(words: &[OsString]) -> Result<Option<Self>, Error> {
        let [program, arguments @ ..] = words else { return Ok(None) };
        let mut command = process::Command::new(program);
        command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
        let has_own_group = File::open("/dev/tty").is_err();
        if has_own_group {
            command.process_group(0);
        }
        let child = command.spawn().map_err(|error| {
            Error::new(
                &program.to_string_lossy(),
                format!("cannot be run: {error}; check the command after `--`"),
            )
        })?;
        Ok(Some(Self { child, has_own_group }))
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
    /// It is not asked again if the terminal has interrupted it already.
    pub fn stop(&mut self, signals: &mut Signals) {
        let leader = Pid::from_child(&self.child);
        let family = if self.has_own_group { Vec::new() } else { family_of(leader) };
        let has_own_group = self.has_own_group;
        let send = |signal| {
            if has_own_group {
                let _ = kill_process_group(leader, signal);
            }
            for process in &family {
                let _ = kill_process(*process, signal);
            }
        };
        if has_own_group || !signals.came_from_terminal {
            send(Signal::TERM);
        }
        // A suspended process would not see the signal until it is continued.
        send(Signal::CONT);
        let deadline = Instant::now() + GRACE;
        while Instant::now() < deadline && signals.caught().is_none() {
            let is_alive = matches!(self.child.try_wait(), Ok(None))
                || (has_own_group && test_kill_process_group(leader).is_ok())
                || family.iter().any(|process| test_kill_process(*process).is_ok());
            if !is_alive {
                return;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        send(Signal::KILL);
        let _ = self.child.wait();
    }
}

/// A process and all of its descendants.
fn family_of(ancestor: Pid) -> Vec<Pid> {
    let Ok(mut system) = System::new() else { return vec![ancestor] };
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        true,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let id = |pid: sysinfo::Pid| Pid::from_raw(pid.as_u32().try_into().ok()?);
    let (mut family, mut next) = (vec![ancestor], 0);
    while let Some(&parent) = family.get(next) {
        let children = system
            .processes()
            .values()
            .filter(|process| process.parent().and_then(id) == Some(parent));
        family.extend(children.filter_map(|child| id(child.pid())));
        next += 1;
    }
    family
}
