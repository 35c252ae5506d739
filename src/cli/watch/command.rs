//! Runs the deployment's command. Its output passes through at once, and is kept with the time at which
//! each line arrived.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Child, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use bootdiff::Error;
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

use super::display::{Display, Stream};

/// How long the command's processes may take to end after SIGTERM, before they are killed.
const GRACE: Duration = Duration::from_secs(5);
/// How long the rest of its output is waited for. A process that it has left in the background may
/// hold the pipes open for ever.
const DRAINING: Duration = Duration::from_secs(1);
/// A longer line is kept in pieces.
const LINE_BYTES: usize = 1 << 20;

/// The command's output, in a file without a name, so that a long one takes no memory and none is left
/// behind.
#[derive(Clone)]
pub struct Output {
    file: Arc<File>,
    state: Arc<Mutex<Kept>>,
}

#[derive(Default)]
struct Kept {
    length: u64,
    /// The latest line on standard error, which often says why a command failed.
    last_complaint: String,
    failure: Option<io::Error>,
}

impl Output {
    pub fn new() -> Result<Self, Error> {
        Ok(Self {
            file: tempfile::tempfile().map_err(|error| unkept(&error))?.into(),
            state: Arc::default(),
        })
    }

    fn state(&self) -> MutexGuard<'_, Kept> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep(&self, lines: &[u8], stream: Stream) {
        let (mut state, mut stamped) = (self.state(), Vec::new());
        let stamp = bootdiff::live::stamp(SystemTime::now());
        for line in lines.split_inclusive(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end) {
            stamped.extend([stamp.as_bytes(), b" ", line, b"\n"].concat());
            if stream == Stream::Error && !line.is_empty() {
                state.last_complaint =
                    String::from_utf8_lossy(&anstream::adapter::strip_bytes(line).into_vec())
                        .into_owned();
            }
        }
        match (&*self.file).write_all(&stamped) {
            Ok(()) if state.failure.is_none() => state.length += stamped.len() as u64,
            written => state.failure = state.failure.take().or(written.err()),
        }
    }

    /// The lines that have come until now.
    pub fn so_far(&self) -> impl Read + use<> {
        Reader { file: self.file.clone(), position: 0 }.take(self.state().length)
    }

    /// Fails if some of the output could not be kept.
    pub fn check(&self) -> Result<(), Error> {
        self.state().failure.as_ref().map_or(Ok(()), |error| Err(unkept(error)))
    }
}

fn unkept(error: &io::Error) -> Error {
    Error::new(
        "the command's output",
        format!("it cannot be kept in a temporary file: {error}; check that TMPDIR has room"),
    )
}

/// Reads a file that is still being written, without moving the writer's position.
struct Reader {
    file: Arc<File>,
    position: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read_at(buffer, self.position).inspect(|length| self.position += *length as u64)
    }
}

pub struct Command {
    child: Child,
    relays: Vec<JoinHandle<()>>,
    output: Output,
}

impl Command {
    /// Nothing, if there are no `words`.
    pub fn start(
        words: &[OsString],
        output: &Output,
        display: &Display,
    ) -> Result<Option<Self>, Error> {
        let [program, arguments @ ..] = words else { return Ok(None) };
        let mut command = process::Command::new(program);
        // In a group of its own, all of its processes can be stopped together. Such a group may not read
        // from the terminal, and would hang if it tried.
        command.args(arguments).process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        if io::stdin().is_terminal() {
            command.stdin(Stdio::null());
        }
        let mut child = command.spawn().map_err(|error| {
            Error::new(
                &program.to_string_lossy(),
                format!("cannot be run: {error}; check the command after `--`"),
            )
        })?;
        let relays = [
            child.stdout.take().map(|pipe| relay(pipe, Stream::Out, output, display)),
            child.stderr.take().map(|pipe| relay(pipe, Stream::Error, output, display)),
        ];
        Ok(Some(Self {
            child,
            relays: relays.into_iter().flatten().collect(),
            output: output.clone(),
        }))
    }

    /// Nothing while it runs. An error says how it failed.
    pub fn result(&mut self) -> Option<Result<(), String>> {
        let status = self.child.try_wait().ok()??;
        self.drain();
        let how = match (status.code(), status.signal()) {
            (Some(0), _) => return Some(Ok(())),
            (Some(code), _) => format!("it exited with status {code}"),
            (None, signal) => format!("it was killed by signal {}", signal.unwrap_or_default()),
        };
        let said = self.output.state().last_complaint.clone();
        Some(Err(if said.is_empty() { how } else { format!("{how}, and last said: {said}") }))
    }

    /// Ends all of its processes, and passes on the rest of their output.
    pub fn stop(mut self) {
        let (group, deadline) = (Pid::from_child(&self.child), Instant::now() + GRACE);
        // A suspended process would not see SIGTERM until it is continued.
        let _ = kill_process_group(group, Signal::TERM)
            .and_then(|()| kill_process_group(group, Signal::CONT));
        while Instant::now() < deadline
            && (matches!(self.child.try_wait(), Ok(None)) || test_kill_process_group(group).is_ok())
        {
            thread::sleep(Duration::from_millis(20));
        }
        let _ = kill_process_group(group, Signal::KILL);
        let _ = self.child.wait();
        self.drain();
    }

    fn drain(&self) {
        let deadline = Instant::now() + DRAINING;
        while Instant::now() < deadline && !self.relays.iter().all(JoinHandle::is_finished) {
            thread::sleep(Duration::from_millis(2));
        }
    }
}

fn relay(
    mut pipe: impl Read + Send + 'static,
    stream: Stream,
    output: &Output,
    display: &Display,
) -> JoinHandle<()> {
    let (output, screen) = (output.clone(), display.screen());
    thread::spawn(move || {
        let (mut chunk, mut rest) = (vec![0; 1 << 16], Vec::new());
        loop {
            let length = match pipe.read(&mut chunk) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return output.keep(&rest, stream),
                Ok(length) => length,
            };
            rest.extend_from_slice(&chunk[..length]);
            let whole = memchr::memrchr(b'\n', &rest)
                .map_or(if rest.len() > LINE_BYTES { rest.len() } else { 0 }, |end| end + 1);
            output.keep(rest.drain(..whole).as_slice(), stream);
            screen.pass(&chunk[..length], stream);
        }
    })
}
