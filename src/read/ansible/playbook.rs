//! One playbook run: which roles ran, for how long, and what failed.

use std::collections::{HashMap, HashSet};

use super::echo::Printed;
use super::failures::Failures;
use super::line::{Line, TaskStatus};
use super::turn::{NAME_CHARS, Task, TaskWork, Turn};
use crate::base::{Interval, Micros, Text, shortened};
use crate::model::{End, Health, Identity, Kind, Place, Sighting, Source};
use crate::read::log::Moment;
use crate::read::{Clock, Result, Track};

/// `profile_roles` prints each count of `profile_tasks` again, from a start of its own.
const SAME_COUNT: Micros = Micros::millis(50);
/// After such a silence, a process id may have passed to another program.
const ABANDONED: Micros = Micros::HOUR;
/// No task runs this fast, and Ansible does not take this long to turn to the next.
const AT_ONCE: Micros = Micros::millis(10);
const BETWEEN_TASKS: Micros = Micros::millis(500);

#[derive(Clone, Default)]
pub struct Playbook {
    track: Option<Track>,
    /// What an orchestrator has put before its lines, to tell it from the playbooks beside it.
    pub tag: Text,
    first_play: Option<Text>,
    play: Option<Text>,
    /// When the latest result or play was printed.
    idle_since: Option<Micros>,
    current: Option<Turn>,
    /// The turn before, which ends when `current` turns out to have begun.
    previous: Option<Turn>,
    /// When `profile_tasks` began counting, and its latest count.
    profile: Option<(Micros, Micros)>,
    has_ended: bool,
    is_interrupted: bool,
    /// Zuul uploads its log from a playbook after the job's work, so the log always ends in one.
    pub is_past_its_work: bool,
    hosts: HashSet<String>,
    /// The owner of the latest task that ran, and the first task of each owner.
    latest_owner: Option<Identity>,
    entry_tasks: HashMap<Identity, Identity>,
    /// What each owner's results show, under the owner's name.
    activity: HashMap<Text, TaskWork>,
    latest_task: Option<Task>,
    failures: Failures,
}

impl Playbook {
    pub fn is_over(&self) -> bool {
        self.has_ended || self.is_interrupted
    }

    /// Whether this play begins another playbook: after the end, or after a kill in the middle of
    /// a task, which shows in a retry or a long silence.
    pub fn is_over_at(&self, play: &str, now: Option<Moment>) -> bool {
        let is_mid_task = self.current.as_ref().is_some_and(Turn::awaits_result);
        let is_retry = self.first_play.as_deref() == Some(play);
        self.is_over() || (is_mid_task && (is_retry || self.is_abandoned(now)))
    }

    fn is_abandoned(&self, now: Option<Moment>) -> bool {
        let both = self.track.as_ref().zip(now);
        both.is_some_and(|(track, now)| now.at - track.window().to > ABANDONED)
    }

    /// The latest count of `profile_tasks`.
    pub fn elapsed(&self) -> Option<Micros> {
        self.profile.map(|(_, latest)| latest)
    }

    pub fn is_past(&self, elapsed: Micros) -> bool {
        self.elapsed().is_some_and(|latest| elapsed < latest - SAME_COUNT)
    }

    /// Ends a run that broke off: its latest banner turns out to be the next run's first.
    pub fn split_off(&mut self) -> Self {
        let current = self.current.take_if(|turn| !turn.is_profiled);
        Self { play: self.play.clone(), current, ..Self::default() }
    }

    pub fn explain(&mut self, line: &str) {
        self.failures.explain(line);
    }

    pub fn read(&mut self, line: Option<Line<'_>>, printed: &Printed<'_>) -> Result<()> {
        let (now, place) = (printed.time.map(|now| now.at), printed.position.place());
        let is_own = line.is_some() || !(self.is_over() || self.is_abandoned(printed.time));
        // `profile_tasks` is right even where a prefix was added late or the clock was changed.
        if let Some(now) = printed.time
            && is_own
            && self.profile.is_none()
        {
            self.track(now).tick(now, printed.position);
        }
        match line {
            Some(Line::Play(name)) => {
                (self.play, self.idle_since) = (Some(shortened(name, NAME_CHARS).into()), now);
                self.first_play.get_or_insert_with(|| name.into());
            }
            Some(Line::Killed) => {
                self.failures
                    .blame(self.latest_task.as_ref(), "the job was stopped while this task ran");
                self.has_ended = true;
                self.turn(Turn { start: now, ..Turn::default() })?;
            }
            Some(Line::Interrupted) => self.is_interrupted = true,
            Some(Line::Task { name, .. }) => {
                let task = Task::new(name, self.play.as_ref());
                if std::mem::take(&mut self.has_ended) {
                    self.failures.forget_unconfirmed();
                } else if let Some(turn) = self.current.as_mut().filter(|turn| turn.awaits_banner())
                {
                    self.latest_task = Some(task.clone());
                    (turn.task, turn.place) = (Some(task), place);
                    return Ok(());
                }
                self.latest_task = Some(task.clone());
                self.turn(Turn { task: Some(task), start: now, place, ..Turn::default() })?;
            }
            Some(Line::Recap) => {
                self.has_ended = true;
                self.turn(Turn { start: now, ..Turn::default() })?;
            }
            Some(Line::Profile { elapsed, wall }) => self.profiled(elapsed, printed.time, wall)?,
            Some(Line::Outcome { host, status }) => {
                self.outcome(status, now);
                if let Some(task) = &self.latest_task {
                    let failure = (status == TaskStatus::Failed).then_some(&*printed.text);
                    self.failures.note(host, task, failure);
                }
            }
            Some(Line::Ignoring) => self.failures.ignore(self.latest_task.as_ref()),
            Some(Line::HostRecap { host, has_failed }) if self.has_ended => {
                if !host.is_empty() {
                    self.hosts.insert(host.to_owned());
                }
                if has_failed {
                    self.failures.confirm(host, self.latest_task.as_ref());
                }
            }
            _ => self.explain(&printed.text),
        }
        Ok(())
    }

    fn track(&mut self, now: Moment) -> &mut Track {
        self.track.get_or_insert_with(|| {
            let mut track = Track::new(Source::Ansible, now);
            track.founded = Some(now.at);
            track.coverage.kinds.extend([Kind::Play, Kind::Role, Kind::Task]);
            track
        })
    }

    fn profiled(
        &mut self,
        elapsed: Micros,
        prefix: Option<Moment>,
        wall: Option<Moment>,
    ) -> Result<()> {
        let has_no_result =
            self.current.as_ref().is_some_and(|turn| turn.is_profiled && !turn.has_result());
        if has_no_result
            && self.elapsed().is_some_and(|latest| (elapsed - latest).abs() <= SAME_COUNT)
        {
            return Ok(());
        }
        let now = prefix.or(wall).unwrap_or(Moment::utc(elapsed));
        if prefix.or(wall).is_none() && self.track.is_none() {
            self.track(now).clock = Clock::NONE;
        }
        let known = if self.is_past(elapsed) { None } else { self.profile };
        let origin = known.map_or(now.at - elapsed, |(origin, _)| origin);
        self.profile = Some((origin, elapsed));
        self.track(now).coverage.window.include(origin + elapsed);
        let start = Some(origin + elapsed);
        match self.current.as_mut().filter(|turn| !turn.is_profiled && !turn.has_result()) {
            Some(turn) => (turn.start, turn.is_profiled) = (start, true),
            None => self.turn(Turn { start, is_profiled: true, ..Turn::default() })?,
        }
        Ok(())
    }

    fn outcome(&mut self, status: TaskStatus, now: Option<Micros>) {
        if let Some(turn) =
            self.current.as_mut().filter(|turn| turn.task.is_some() || !self.has_ended)
        {
            // A result without a banner: the task before takes its time, and the next starts afresh.
            turn.task = turn.task.take().or(self.latest_task.clone());
            // Where skipped hosts are hidden, a banner is printed only with the task's first result.
            if let (Some(idle), Some(banner), Some(now)) = (self.idle_since, turn.start, now)
                && !(turn.is_profiled || turn.has_result())
                && !self.previous.as_ref().is_some_and(Turn::awaits_result)
                && now - banner < AT_ONCE
                && banner - idle > BETWEEN_TASKS
            {
                turn.start = Some(idle);
            }
            let shown =
                if status == TaskStatus::Skipped { TaskWork::Skipped } else { TaskWork::Ran };
            turn.activity = turn.activity.max(shown);
        }
        self.idle_since = now;
    }

    fn turn(&mut self, next: Turn) -> Result<()> {
        // A banner without a time, in a run that has times, was quoted in some task's result.
        if self.current.as_ref().is_none_or(|turn| turn.start.is_some()) {
            let end = self.current.as_ref().and_then(|turn| turn.start);
            if let (Some(previous), Some(end)) = (self.previous.take(), end) {
                self.settle(previous, end)?;
            }
            self.previous = self.current.take().or(self.previous.take());
        }
        self.current = Some(next);
        Ok(())
    }

    fn settle(&mut self, turn: Turn, end: Micros) -> Result<()> {
        let (Some(task), Some(start), Some(track)) = (turn.task, turn.start, &mut self.track)
        else {
            return Ok(());
        };
        track.coverage.window.include(start);
        track.coverage.window.include(end);
        let took = (end - start).max(Micros::ZERO);
        let sightings = task.sightings(start, &turn.place);
        let [task_id, owner] = sightings.each_ref().map(Sighting::identity);
        let activity = self.activity.entry(task.owner).or_default();
        *activity = turn.activity.lasting(took).max(*activity);
        if turn.activity != TaskWork::Skipped {
            for sighting in sightings.into_iter().rev() {
                if !track.sightings.contains_key(&sighting.identity()) {
                    track.sight(sighting)?;
                }
            }
            // A role that resumes after a helper does not begin again, and a helper does.
            let is_entry = self.entry_tasks.get(&owner) == Some(&task_id);
            if self.latest_owner.replace(owner.clone()).as_ref() != Some(&owner) && is_entry {
                *track.sightings[&owner].calls.get_or_insert(1) += 1;
            }
            self.entry_tasks.entry(owner.clone()).or_insert_with(|| task_id.clone());
        }
        for identity in [task_id, owner] {
            if let Some(sighting) = track.sightings.get_mut(&identity) {
                *sighting.took.get_or_insert_default() += took;
                match sighting.turns.last_mut() {
                    _ if sighting.kind == Kind::Task => {}
                    Some(last) if last.to >= start => last.include(end),
                    _ => sighting.turns.push(Interval::new(start, end)),
                }
            }
        }
        Ok(())
    }

    /// Nothing, if no task has a time.
    pub fn finish(mut self) -> Result<Option<Track>> {
        let Some(last) = self.track.as_ref().map(|track| track.coverage.window.to) else {
            return Ok(None);
        };
        let end = last.max(self.current.as_ref().and_then(|turn| turn.start).unwrap_or(last));
        for _ in 0..2 {
            self.turn(Turn { start: Some(end), ..Turn::default() })?;
        }
        Ok(self.track.filter(|track| !track.sightings.is_empty()).map(|mut track| {
            for failure in self.failures.standing(self.has_ended) {
                let [failed, _] = failure.task.sightings(end, &Place::default());
                if let Some(task) = track.sightings.get_mut(&failed.identity())
                    && task.health.message().is_none()
                {
                    task.health = Health::Failed(failure.trouble());
                }
                self.activity.insert(failure.task.owner, TaskWork::Ran);
            }
            // Silent tasks alone do not show that an otherwise skipped role ran.
            track.sightings.retain(|_, sighting| {
                let owner = sighting.owner.as_ref().unwrap_or(&sighting.name);
                self.activity.get(owner) != Some(&TaskWork::Skipped)
            });
            if let Some(owner) = self.latest_owner
                && !(self.has_ended || self.is_past_its_work)
            {
                track.sightings.entry(owner).and_modify(|owner| owner.end = End::Open(None));
            }
            track.knows_result = self.has_ended;
            track.origin = self.tag;
            track.coverage.hosts = Some(self.hosts.len()).filter(|&count| count > 0);
            track
        }))
    }
}
