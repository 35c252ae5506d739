//! Follows the command and the cluster, and decides when the run has ended.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant, SystemTime};

use bootdiff::watch::{Ending, Outlook, Output, Progress, Recording, WatchedKind};
use bootdiff::{Error, Loader, Source, Timeline};

use super::cluster::{self, News};
use super::command::Command;
use super::console::{Chunk, Console};
use super::display::Display;
use super::kubeconfig::{Kubeconfig, Unreachable};
use super::pod_logs;
use super::relay::Relay;
use super::signals::Signals;
use crate::cli::args::Watch;
use crate::cli::terminal::Terminal;

/// How often the command and the signals are looked at.
const GLANCE: Duration = Duration::from_millis(50);
/// How often the run is judged. A large one is judged less often, so that it takes little CPU time.
const REVIEW: Duration = Duration::from_millis(500);
const REVIEWS_APART: u32 = 10;
/// Kinds arrive on separate connections, so the run must look complete for this long whatever `--settle` says.
const SETTLING: Duration = Duration::from_millis(1500);
/// The cluster is asked every second whether it is still there.
const FRESH: Duration = Duration::from_secs(2);
/// How long a cluster that does not answer is waited for once the command has ended.
const SILENCE: Duration = Duration::from_secs(60);

/// What a watch has recorded.
pub struct Watched {
    pub run: Result<Timeline, Error>,
    /// Whether the command failed or the watch was ended early.
    pub has_broken_off: bool,
    /// Whether a signal, a timeout or `--give-up-after` ended it.
    pub was_stopped: bool,
    /// Why no cluster ever answered, if none did.
    pub no_cluster: Option<Unreachable>,
}

struct Session<'a> {
    args: &'a Watch,
    outlook: &'a Outlook<'a>,
    begun: Instant,
    recording: Recording,
    /// The kinds whose objects have not all come yet.
    pending: BTreeSet<WatchedKind>,
    has_answered: bool,
    /// Since when the cluster has not answered, and why.
    silent: Option<(Instant, Unreachable)>,
    /// When the cluster was last asked.
    asked: Option<Instant>,
    /// What has made the recording incomplete.
    overflow: Option<Error>,
    /// When the command ended well. Without a command, when the watch began.
    finished: Option<Instant>,
    /// Since when everything has been ready without a break, after the command had ended.
    calm_since: Option<Instant>,
}

/// Fails only if the command cannot be started.
pub fn follow(
    args: &Watch,
    loader: Loader<'_>,
    outlook: &Outlook<'_>,
    terminal: &Terminal,
    console: &Console,
    signals: &mut Signals,
) -> Result<Watched, Error> {
    let mut was_stopped = false;
    let mut session = Session::new(args, outlook);
    let relay = Relay::new(Output::new(loader), console);
    let runtime = cluster::runtime()?;
    let mut command = Command::start(&args.command)?;
    let kubeconfig = || Kubeconfig::new(args.kubeconfig.clone(), args.context.clone());
    let news =
        cluster::watch(runtime, session.wants_cluster().then(kubeconfig), args.namespace.clone());
    let (ending, output, now) = std::thread::scope(|scope| {
        let relay = &relay;
        let pipes = command.as_mut().map(Command::take_pipes).unwrap_or_default();
        scope.spawn(move || relay.follow(pipes));
        let mut display = Display::new(terminal, console);
        let mut progress = outlook.progress(None, Duration::ZERO, false, None);
        let mut next_review = Instant::now();
        let ending = loop {
            session.take(&news);
            let signal = signals.caught().map(|name| format!("bootdiff received {name}"));
            if let Some(why) = signal.or_else(|| session.timeout()) {
                was_stopped = true;
                break session.stopped(why, &progress);
            } else if let Some(result) = command.as_mut().and_then(Command::result) {
                command = None;
                relay.drain();
                match result {
                    Ok(()) => {
                        session.finished = Some(Instant::now());
                        session.recording.command_ended(SystemTime::now());
                    }
                    Err(how) => break Some(Ending::Command(how)),
                }
            } else if Instant::now() < next_review {
                continue;
            }
            let (reviewed, output) = (Instant::now(), relay.output().clone());
            let run = session.recording.timeline(loader, output, SystemTime::now(), None);
            let (elapsed, has_new_revision) =
                (session.begun.elapsed(), session.recording.has_new_revision());
            progress =
                outlook.progress(run.as_ref().ok(), elapsed, has_new_revision, Some(&progress));
            let silence = session
                .silent
                .as_ref()
                .filter(|(_, why)| why.names_a_cluster || session.expects_cluster());
            display.show(&progress, silence.map(|(_, why)| &*why.reason));
            next_review = reviewed + REVIEW.max(reviewed.elapsed() * REVIEWS_APART);
            if let Break(ending) = session.verdict(&progress) {
                break ending;
            }
        };
        if command.is_none() && matches!(ending, Some(Ending::Command(_))) {
            session.catch_up(&news);
        }
        // Stopping the command may make it print errors and delete objects, which are no part of the run.
        let (output, now) = (relay.output().clone(), SystemTime::now());
        drop(news);
        if args.pod_logs {
            pod_logs::fetch(kubeconfig(), &mut session.recording);
        }
        if let Some(command) = &mut command {
            was_stopped = true;
            command.stop(signals);
            relay.drain();
        }
        relay.close();
        (session.unless_blind(ending), output, now)
    });
    console.send(Chunk::Close);
    let lacks_cluster = session.wants_cluster() && !session.has_answered;
    let expects_cluster = session.expects_cluster();
    let too_slow =
        || Unreachable { reason: "it did not answer in time".into(), names_a_cluster: true };
    let no_cluster = lacks_cluster.then(|| session.silent.map_or_else(too_slow, |(_, why)| why));
    let timeline = |ending| session.recording.timeline(loader, output.clone(), now, ending);
    let mut run = session.overflow.map_or_else(|| timeline(ending.as_ref()), Err);
    // What the command printed must not pass later for the whole of a run whose cluster went unseen.
    let unseen = no_cluster
        .as_ref()
        .filter(|why| why.names_a_cluster || expects_cluster)
        .map(|why| Ending::Cluster(why.reason.clone()));
    if run.is_ok() && ending.is_none() && unseen.is_some() {
        run = timeline(unseen.as_ref());
    }
    Ok(Watched { run, was_stopped, has_broken_off: ending.is_some(), no_cluster })
}

impl<'a> Session<'a> {
    fn new(args: &'a Watch, outlook: &'a Outlook<'a>) -> Self {
        let begun = Instant::now();
        let since = args.notes.since.or((!args.command.is_empty()).then(SystemTime::now));
        let mut recording = Recording::new(since);
        // Without a command, a watch that was told when the run began follows a push that has just been made.
        if args.command.is_empty() && since.is_some() {
            recording.command_ended(SystemTime::now());
        }
        Self {
            args,
            outlook,
            begun,
            recording,
            pending: BTreeSet::new(),
            has_answered: false,
            silent: None,
            asked: None,
            overflow: None,
            finished: args.command.is_empty().then_some(begun),
            calm_since: None,
        }
    }

    /// Takes what the cluster says during one glance.
    fn take(&mut self, news: &Receiver<News>) {
        let until = Instant::now() + GLANCE;
        while let Some(left) = until.checked_duration_since(Instant::now()) {
            match news.recv_timeout(left) {
                Ok(News::Object { object, is_deleted }) => {
                    self.overflow =
                        self.overflow.take().or(self.recording.object(object, is_deleted).err())
                }
                Ok(News::Listing(kind)) => {
                    self.recording.listing(&kind, false);
                    self.pending.insert(kind);
                }
                Ok(News::Listed(kind)) => {
                    self.recording.listing(&kind, true);
                    self.pending.remove(&kind);
                }
                Ok(News::Refused(kind, reason)) => {
                    self.recording.refusal(&kind, reason);
                    self.pending.remove(&kind);
                }
                Ok(News::Confined(namespace)) => self.recording.confine(&namespace),
                Ok(News::Clock { stated, arrived }) => self.recording.clock(stated, arrived),
                Ok(News::Answered) => {
                    (self.has_answered, self.silent, self.asked) =
                        (true, None, Some(Instant::now()))
                }
                Ok(News::Silent(why)) => {
                    self.calm_since = None;
                    self.silent = Some((
                        self.silent.take().map_or_else(Instant::now, |(since, _)| since),
                        why,
                    ));
                    self.asked = Some(Instant::now());
                }
                Ok(News::Replaced) => {
                    self.recording.replace(SystemTime::now());
                    self.pending.clear();
                }
                Err(_) => std::thread::sleep(until.saturating_duration_since(Instant::now())),
            }
        }
    }

    /// A command that fails at once must not leave the report without the objects that explain why.
    fn catch_up(&mut self, news: &Receiver<News>) {
        let deadline = Instant::now() + SETTLING * 2;
        self.take(news);
        while Instant::now() < deadline
            && self.wants_cluster()
            && (self.asked.is_none() || (self.silent.is_none() && !self.pending.is_empty()))
        {
            self.take(news);
        }
    }

    /// A watch that could list no workloads has failed, and that is the reason unless the command has.
    fn unless_blind(&self, ending: Option<Ending>) -> Option<Ending> {
        match ending {
            Some(Ending::Command(_)) => ending,
            _ => self.recording.blindness().map(Ending::Cluster).or(ending),
        }
    }

    /// `--source` may leave the cluster out on purpose.
    fn wants_cluster(&self) -> bool {
        self.args.reading.source.is_none_or(|source| source == Source::Objects)
    }

    fn expects_cluster(&self) -> bool {
        self.has_answered || self.outlook.has_objects() || self.args.command.is_empty()
    }

    fn timeout(&self) -> Option<String> {
        let limit = self.args.timeout.filter(|limit| self.begun.elapsed() >= *limit)?;
        Some(format!("the --timeout of {} was reached", humantime::format_duration(limit)))
    }

    /// A timeout or a signal is no failure if the command has succeeded and everything has stayed ready.
    fn stopped(&self, why: String, progress: &Progress) -> Option<Ending> {
        match self.finished {
            None => Some(Ending::Command(format!("it was stopped because {why}"))),
            Some(_) if !self.wants_cluster() => None,
            Some(_) if progress.is_ready() && self.has_stayed_calm() => None,
            Some(_) if progress.is_silent() && self.has_stayed_calm() => Some(Ending::Silence),
            Some(_) => Some(Ending::Cluster(format!("{why} before the cluster had settled"))),
        }
    }

    /// Breaks once the run has ended, with the reason if it has ended badly.
    fn verdict(&mut self, progress: &Progress) -> ControlFlow<Option<Ending>> {
        if let Some(limit) = self.args.give_up_after {
            // While a kind is being listed, what seems overdue may be the next object to arrive.
            let is_listing = !self.pending.is_empty() && self.silent.is_none();
            if !is_listing && progress.is_overdue_by(limit) {
                return Break(Some(Ending::GaveUp(progress.clone())));
            } else if self.finished.is_none() && progress.is_past_the_end_by(limit) {
                let limit = humantime::format_duration(limit);
                let why = format!("bootdiff gave up on it {limit} after the end of every baseline");
                return Break(Some(Ending::Command(why)));
            }
        }
        let Some(finished) = self.finished else { return Continue(()) };
        let has_ended = match &self.silent {
            _ if !self.wants_cluster() => true,
            None if self.asked.unwrap_or(self.begun).max(finished).elapsed() >= SILENCE => {
                return Break(Some(Ending::Cluster(
                    "it cannot be reached; check that its credential plugin does not hang".into(),
                )));
            }
            None if progress.is_silent_for_good(self.args.give_up_after) => {
                return Break(Some(Ending::Silence));
            }
            None => self.has_settled(progress),
            Some((since, why)) => {
                let has_waited = since.max(&finished).elapsed() >= SILENCE;
                if self.has_answered && has_waited {
                    let why = format!("it stopped answering: {}", why.reason);
                    return Break(Some(Ending::Cluster(why)));
                }
                // Without a command, the cluster is all that there is to wait for.
                let can_do_without = !self.has_answered && !self.args.command.is_empty();
                // The command may have written its kubeconfig last of all, so the cluster is asked once more.
                let was_asked_again = self.asked > Some(finished + GLANCE);
                can_do_without
                    && was_asked_again
                    && (since.max(&finished).elapsed() >= self.args.settle.max(SETTLING)
                        || !why.names_a_cluster)
                    && (has_waited || !why.names_a_cluster || !self.expects_cluster())
            }
        };
        if has_ended { Break(None) } else { Continue(()) }
    }

    fn has_settled(&mut self, progress: &Progress) -> bool {
        self.calm_since = if self.has_answered && progress.is_calm() {
            self.calm_since.or(Some(Instant::now()))
        } else {
            None
        };
        self.has_stayed_calm() && (progress.is_complete() || self.recording.blindness().is_some())
    }

    /// It counts only if the cluster has just been heard from. A credential plugin may hold up all watches
    /// without any error.
    fn has_stayed_calm(&self) -> bool {
        let is_current =
            self.pending.is_empty() && self.asked.is_some_and(|asked| asked.elapsed() < FRESH);
        is_current
            && self
                .calm_since
                .is_some_and(|since| since.elapsed() >= self.args.settle.max(SETTLING))
    }
}
