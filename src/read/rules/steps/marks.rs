//! What each mark does to the steps.

use super::Steps;
use crate::base::{Micros, limits};
use crate::model::Rollout;
use crate::read::Result;
use crate::read::rules::pattern::{Mark, Pattern, Said};

impl Steps<'_> {
    /// Takes a marked line. Returns how far it shows the run to have come, which moves the clock
    /// of a log that is not `stamped`.
    pub fn apply(&mut self, said: Said, now: Micros, stamped: bool) -> Result<Micros> {
        if let Some(index) = self.speaker {
            self.all[index].note_silence(now);
        }
        if said.marks.is_success() {
            self.last_success = Some(now);
            if let Some(reason) = &mut self.reason {
                reason.is_outlived = true;
            }
        }
        let applied = if said.applies { said.name.clone() } else { None };
        let reached = self.follow(said, now, stamped);
        if let Some(step) = applied.and_then(|name| self.all.get_mut(&name)) {
            step.seen.is_applied = Some(true);
        }
        self.speaker = self.find_speaker();
        reached
    }

    fn follow(&mut self, mut said: Said, now: Micros, stamped: bool) -> Result<Micros> {
        self.latest = now;
        said.name = said.name.or_else(|| self.retried(said.among.as_ref()?));
        let named = said.name.as_ref().and_then(|name| self.position(name));
        if let Some(step) = said.confirms.as_ref().and_then(|name| self.all.get_mut(name)) {
            step.confirmed.get_or_insert(now);
        }
        let needs_confirmation =
            self.rules.is_some_and(|rules| rules.patterns.iter().any(Pattern::confirms));
        if let Some(index) = named
            && self.is_first_only()
            && self.all[index].settle(now, needs_confirmation)
        {
            match said.marks {
                Mark::Failure | Mark::Error => self.all[index].fail(said.message, now, said.place),
                Mark::End => self.mend(index),
                Mark::Skip => self.all[index].is_skipped = true,
                _ => {}
            }
            return Ok(now);
        }
        if said.unit.is_some() && (said.marks == Mark::Start || said.message.is_some()) {
            self.units.insert(said.unit.clone());
            self.is_finished = false;
        }
        let meant =
            if said.name.is_some() { named } else { self.unnamed_subject(said.among.as_ref()) };
        if said.among.is_some() && meant.is_none() && self.unnamed.is_none() {
            return Ok(now);
        }
        self.is_finished &= !matches!(said.marks, Mark::Start | Mark::Step);
        let stated_end = |index: usize| Some(self.all[index].since? + said.took?);
        match said.marks {
            Mark::Fork => self.forks += 1,
            Mark::Join => self.forks = self.forks.saturating_sub(1),
            Mark::Start | Mark::Step | Mark::End if self.forks > 0 => {}
            Mark::Start if said.name.is_none() => match meant {
                Some(index) if said.among.is_some() || self.all[index].may_end.is_none() => {
                    self.all[index].may_end = None
                }
                _ => self.unnamed = Some((now, said.place)),
            },
            Mark::MayEnd => {
                let is_idle = said.name.is_some()
                    && named.is_none_or(|index| self.all[index].since.is_none());
                let begun = now - said.took.unwrap_or_default();
                let index = if is_idle { self.start(&said, begun)? } else { meant };
                if let Some(index) = index {
                    self.all[index].may_end = Some(now);
                    if said.mends {
                        self.mend(index);
                    }
                }
            }
            Mark::Announce if self.announced.len() >= limits::MILESTONES => {}
            Mark::Announce => self.announced.extend(said.name),
            Mark::Start => {
                if let Some(index) = named {
                    self.start_over(index, now);
                }
                self.start(&said, now)?;
            }
            Mark::Step if meant.is_some() && meant == self.open.last().copied() => {}
            Mark::Step => {
                self.end_all(now);
                if let Some((failed, _)) = self.last_failure
                    && said.goes_on
                    && let Some(trouble) = self.all[failed].seen.health.trouble_mut()
                {
                    trouble.is_tolerated = true;
                }
                self.start(&said, now)?;
            }
            Mark::Progress => return Ok(meant.and_then(stated_end).unwrap_or(now)),
            Mark::Duration => {
                let Some((index, end)) = meant.and_then(|index| Some((index, stated_end(index)?)))
                else {
                    return Ok(now);
                };
                self.end(index, end);
                return Ok(end);
            }
            Mark::End | Mark::Failure => {
                return self.conclude(said, meant, now, stamped);
            }
            Mark::Error => {
                let meant = if said.name.is_some() { named } else { self.awaited().next_back() };
                if said.name.is_some()
                    || meant.is_some()
                    || self.unnamed.is_some()
                    || self.unused_name().is_some()
                {
                    return self.conclude(said, meant, now, stamped);
                }
                self.give_reason(said.message, None, said.place);
            }
            Mark::Reason => self.give_reason(said.message, meant, said.place),
            Mark::Present | Mark::Untouched => self.note_presence(&said, now)?,
            Mark::Blame => {
                let reason = self.reason.take();
                let within = reason.as_ref().and_then(|reason| reason.within);
                let meant =
                    if said.name.is_some() { named } else { within.or(self.last_at_work()) };
                let message = reason.map(|reason| reason.message).or(said.message);
                if message.is_some() {
                    let said = Said { marks: Mark::Failure, message, ..said };
                    return self.conclude(said, meant, now, stamped);
                }
            }
            Mark::Skip => match meant {
                Some(index) => self.all[index].is_skipped = true,
                None if said.name.is_none() => self.take_back_last_turn(now),
                None => {}
            },
            Mark::Finish => {
                self.units.remove(&said.unit);
                if self.units.is_empty() {
                    self.end_all(now);
                    self.is_finished = true;
                }
                if said.mends {
                    for index in 0..self.all.len() {
                        self.mend(index);
                    }
                }
            }
            Mark::Run => {
                self.lead_in = self.start(&said, now)?;
                self.has_begun_by_mark = true;
            }
            Mark::Nothing | Mark::Quote => {}
        }
        Ok(now)
    }

    /// Adds a milestone that has no time, unless it is known already.
    fn note_presence(&mut self, said: &Said, now: Micros) -> Result<()> {
        // What has ended before this line was no dry run.
        self.last_ended = None;
        let Some(name) = said.name.clone() else { return Ok(()) };
        if let Some(index) = self.position(&name) {
            if said.mends {
                self.mend(index);
            }
        } else if !self.is_finished {
            let mut step = self.new_step(said, name.clone(), now)?;
            step.seen.is_clockless = true;
            if said.marks == Mark::Untouched {
                step.seen.rollout = Rollout::Untouched;
            }
            self.all.insert(name, step);
        }
        Ok(())
    }

    /// The step that has just ended was only a dry run.
    fn take_back_last_turn(&mut self, now: Micros) {
        let Some(index) = self.last_ended.take() else { return };
        let seen = &mut self.all[index].seen;
        let has_just_ended = seen.turns.pop_if(|turn| now - turn.to <= Micros::SECOND).is_some();
        if has_just_ended && seen.turns.is_empty() && index + 1 == self.all.len() {
            self.all.pop();
        }
    }
}
