//! One playbook run: which roles ran, for how long, and what failed.

use std::collections::HashMap;

use super::failures::Failures;
use super::line::{Line, Outcome};
use super::step::{Activity, NAME_CHARS, Step, Task};
use crate::log::{Moment, Record};
use crate::sighting::{Identity, Kind, Place, Sighting};
use crate::source::{Part, Result, Source};
use crate::text::{Text, shortened};
use crate::time::Micros;

/// No task runs this fast, and Ansible does not take this long to turn to the next.
const AT_ONCE: Micros = Micros::millis(10);
const BETWEEN_TASKS: Micros = Micros::millis(500);

#[derive(Default)]
pub struct Run {
    part: Option<Part>,
    first_play: Option<Text>,
    play: Option<Text>,
    /// When the latest result or play was printed.
    idle_since: Option<Micros>,
    current: Option<Step>,
    /// The step before, which ends when `current` turns out to have begun.
    previous: Option<Step>,
    /// When `profile_tasks` began counting, and its latest count.
    profile: Option<(Micros, Micros)>,
    has_ended: bool,
    /// The owner of the latest task that ran, and the first task of each owner.
    latest_owner: Option<Identity>,
    entry_tasks: HashMap<Identity, Identity>,
    /// What each owner's results show, under the owner's name.
    activity: HashMap<Text, Activity>,
    latest_task: Option<Task>,
    failures: Failures<Task>,
}

impl Run {
    /// Whether this play begins another run: after the recap, or as the retry of one that was
    /// killed in the middle of a task.
    pub fn is_over_at(&self, play: &str) -> bool {
        let is_mid_task = self.current.as_ref().is_some_and(Step::awaits_result);
        self.has_ended || (is_mid_task && self.first_play.as_deref() == Some(play))
    }

    pub fn is_past(&self, elapsed: Micros) -> bool {
        self.profile.is_some_and(|(_, latest)| elapsed < latest)
    }

    /// Ends a run that broke off: its latest banner turns out to be the next run's first.
    pub fn split_off(&mut self) -> Self {
        let current = self.current.take_if(|step| !step.is_profiled);
        Self { play: self.play.clone(), current, ..Self::default() }
    }

    pub fn read(&mut self, line: Option<Line<'_>>, record: &Record<'_>) -> Result<()> {
        let now = record.time.map(|now| now.at);
        // `profile_tasks` is right even where a prefix was added late or the clock was changed.
        if let Some(now) = record.time.filter(|_| self.profile.is_none()) {
            self.part(now).tick(now, record);
        }
        match line {
            Some(Line::Play(name)) => {
                (self.play, self.idle_since) = (Some(shortened(name, NAME_CHARS).into()), now);
                self.first_play.get_or_insert_with(|| name.into());
            }
            Some(Line::Killed) => {
                self.failures.blame(self.latest_task.as_ref());
                self.has_ended = true;
                self.step(Step { start: now, ..Step::default() })?;
            }
            Some(Line::Task { name, .. }) => {
                let task = Task::new(name, self.play.as_ref());
                if std::mem::take(&mut self.has_ended) {
                    self.failures.forget_unconfirmed();
                } else if let Some(step) = self.current.as_mut().filter(|step| step.task.is_none())
                {
                    self.latest_task = Some(task.clone());
                    (step.task, step.place) = (Some(task), record.place());
                    return Ok(());
                }
                self.latest_task = Some(task.clone());
                self.step(Step {
                    task: Some(task),
                    start: now,
                    place: record.place(),
                    ..Step::default()
                })?;
            }
            Some(Line::Recap) => {
                self.has_ended = true;
                self.step(Step { start: now, ..Step::default() })?;
            }
            Some(Line::Profile { elapsed, wall }) => self.profiled(elapsed, record.time, wall)?,
            Some(Line::Outcome { host, outcome }) => self.outcome(host, outcome, now),
            Some(Line::Ignoring) => self.failures.ignore(self.latest_task.as_ref()),
            Some(Line::HostRecap { host, has_failed: true }) if self.has_ended => {
                self.failures.confirm(host, self.latest_task.as_ref());
            }
            _ => {}
        }
        Ok(())
    }

    fn part(&mut self, now: Moment) -> &mut Part {
        self.part.get_or_insert_with(|| {
            let mut part = Part::new(Source::Ansible, now);
            part.founded = Some(now.at);
            part.kinds.extend([Kind::Play, Kind::Role, Kind::Task]);
            part
        })
    }

    fn profiled(
        &mut self,
        elapsed: Micros,
        prefix: Option<Moment>,
        wall: Option<Micros>,
    ) -> Result<()> {
        let wall = Moment { at: wall.unwrap_or(elapsed), has_year: true, has_zone: true };
        let now = prefix.unwrap_or(wall);
        let known = self.profile.filter(|_| !self.is_past(elapsed));
        let origin = known.map_or(now.at - elapsed, |(origin, _)| origin);
        self.profile = Some((origin, elapsed));
        self.part(now).span.include(origin + elapsed);
        let start = Some(origin + elapsed);
        match self.current.as_mut().filter(|step| !step.is_profiled && !step.has_result()) {
            Some(step) => (step.start, step.is_profiled) = (start, true),
            None => self.step(Step { start, is_profiled: true, ..Step::default() })?,
        }
        Ok(())
    }

    fn outcome(&mut self, host: &str, outcome: Outcome, now: Option<Micros>) {
        if let Some(step) = self.current.as_mut().filter(|step| step.task.is_some()) {
            // Where skipped hosts are hidden, a banner is printed only with the task's first result.
            if let (Some(idle), Some(banner), Some(now)) = (self.idle_since, step.start, now)
                && !(step.is_profiled || step.has_result())
                && !self.previous.as_ref().is_some_and(Step::awaits_result)
                && now - banner < AT_ONCE
                && banner - idle > BETWEEN_TASKS
            {
                step.start = Some(idle);
            }
            let shown = if outcome == Outcome::Skipped { Activity::Skipped } else { Activity::Ran };
            step.activity = step.activity.max(shown);
        }
        self.idle_since = now;
        if let Some(task) = &self.latest_task {
            self.failures.note(host, task, outcome == Outcome::Failed);
        }
    }

    fn step(&mut self, next: Step) -> Result<()> {
        // A banner without a time, in a run that has times, was quoted in some task's result.
        if self.current.as_ref().is_none_or(|step| step.start.is_some()) {
            let end = self.current.as_ref().and_then(|step| step.start);
            if let (Some(previous), Some(end)) = (self.previous.take(), end) {
                self.settle(previous, end)?;
            }
            self.previous = self.current.take().or(self.previous.take());
        }
        self.current = Some(next);
        Ok(())
    }

    fn settle(&mut self, step: Step, end: Micros) -> Result<()> {
        let (Some(task), Some(start), Some(part)) = (step.task, step.start, &mut self.part) else {
            return Ok(());
        };
        part.span.include(start);
        part.span.include(end);
        let took = (end - start).max(Micros::ZERO);
        let sightings = task.sightings(start, &step.place);
        let [own, owner] = sightings.each_ref().map(Sighting::identity);
        let activity = self.activity.entry(task.owner).or_default();
        *activity = step.activity.lasting(took).max(*activity);
        if step.activity != Activity::Skipped {
            for sighting in sightings.into_iter().rev() {
                if !part.sightings.contains_key(&sighting.identity()) {
                    part.sight(sighting)?;
                }
            }
            // A role that resumes after a helper does not begin again, and a helper does.
            let is_entry = self.entry_tasks.get(&owner) == Some(&own);
            if self.latest_owner.replace(owner.clone()).as_ref() != Some(&owner) && is_entry {
                *part.sightings[&owner].calls.get_or_insert(1) += 1;
            }
            self.entry_tasks.entry(owner.clone()).or_insert_with(|| own.clone());
        }
        for identity in [own, owner] {
            if let Some(sighting) = part.sightings.get_mut(&identity) {
                *sighting.took.get_or_insert_default() += took;
            }
        }
        Ok(())
    }

    /// Nothing, if no task has a time.
    pub fn finish(mut self) -> Result<Option<Part>> {
        let Some(last) = self.part.as_ref().map(|part| part.span.to) else { return Ok(None) };
        let end = last.max(self.current.as_ref().and_then(|step| step.start).unwrap_or(last));
        for _ in 0..2 {
            self.step(Step { start: Some(end), ..Step::default() })?;
        }
        Ok(self.part.filter(|part| !part.sightings.is_empty()).map(|mut part| {
            for task in self.failures.into_tasks(self.has_ended) {
                let [own, _] = task.sightings(end, &Place::default());
                part.sightings.entry(own.identity()).and_modify(|sighting| sighting.failed = true);
                self.activity.insert(task.owner, Activity::Ran);
            }
            // Silent tasks alone do not show that an otherwise skipped role ran.
            part.sightings.retain(|_, sighting| {
                let owner = sighting.owner.as_ref().unwrap_or(&sighting.name);
                self.activity.get(owner) != Some(&Activity::Skipped)
            });
            part.unfinished = !self.has_ended;
            part
        }))
    }
}
