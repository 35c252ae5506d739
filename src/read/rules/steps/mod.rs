//! The milestones of one run, as the marked lines open and close them.

mod failures;
mod sightings;

use std::collections::HashSet;

use indexmap::IndexMap;

use super::pattern::{Mark, Pattern, RuleSet, Said};
use super::step::Step;
use crate::base::{Interval, Micros, Text, limits};
use crate::model::{Evidence, Kind, Place, Sighting, Witness};
use crate::read::{Result, TooManyMilestones};

#[derive(Clone, Default)]
pub struct Steps {
    tool: Option<Text>,
    nests: bool,
    first_only: bool,
    needs_confirmation: bool,
    /// No line shows the end of its run, so it may be called many times in one.
    has_no_finish: bool,
    /// No line can say what a reason was about, or that the run has ended well after it.
    has_vague_errors: bool,
    /// One of those calls has failed without saying what it was about, so no later one is known to repeat it.
    has_lost_a_call: bool,
    clean_up: Vec<Text>,
    poll: Option<Micros>,
    all: IndexMap<Text, Step>,
    /// Indices of those at work, the innermost last.
    open: Vec<usize>,
    /// When something began whose name only its end will tell.
    unnamed: Option<(Micros, Place)>,
    /// The names that commands have announced, and what was quoted while nothing was open.
    announced: Vec<Text>,
    quotes: Witness,
    reason: Option<Reason>,
    /// The failures that a later try has made up for.
    failed_tries: Vec<Evidence>,
    /// The step that failed last, and when.
    last_failure: Option<(usize, Micros)>,
    /// The step that ended last, apart from those that clean up.
    last_ended: Option<usize>,
    /// The step that lasts from the run's first line until any other begins.
    lead_in: Option<usize>,
    /// The units that have begun and not finished.
    units: HashSet<Option<Text>>,
    /// How many `fork` lines have not been joined.
    forks: usize,
    /// When the latest marked line came.
    pub latest: Micros,
    pub is_finished: bool,
    pub has_begun_by_mark: bool,
}

/// Why something failed, before a line has said what.
#[derive(Clone)]
struct Reason {
    message: Text,
    /// The innermost step that was open.
    within: Option<usize>,
    place: Place,
}

impl Steps {
    pub fn new(rules: Option<&RuleSet>) -> Self {
        let of = |rules: &RuleSet| Self {
            tool: Some(rules.name.clone()),
            nests: rules.nests,
            first_only: rules.first_only,
            needs_confirmation: rules.patterns.iter().any(Pattern::confirms),
            has_no_finish: rules.patterns.iter().all(|pattern| pattern.marks() != Mark::Finish),
            has_vague_errors: rules
                .patterns
                .iter()
                .all(|pattern| !matches!(pattern.marks(), Mark::Blame | Mark::Finish)),
            clean_up: rules.clean_up.clone(),
            poll: rules.poll.map(|seconds| Micros::seconds(seconds.into())),
            ..Self::default()
        };
        rules.map_or_else(Self::default, of)
    }

    pub fn position(&self, name: &Text) -> Option<usize> {
        self.all.get_index_of(name)
    }

    /// Whether an end of this name would be the first that is known of a milestone.
    pub fn is_unheard_of(&self, name: &Text) -> bool {
        self.unnamed.is_none() && self.position(name).is_none()
    }

    pub fn quote(&mut self, line: &str) {
        // An error may go on in the lines after the one that marks the failure.
        let failed = self.last_failure.filter(|(_, at)| *at == self.latest).map(|(index, _)| index);
        match self.open.last().copied().or(failed) {
            Some(index) => self.all[index].quotes.hear(line),
            None => self.quotes.hear(line),
        }
    }

    /// What a line without a name is about: the innermost milestone that is being waited for. If none is, the
    /// first of those that it may be `among`.
    fn unnamed_subject(&self, among: Option<&Text>) -> Option<usize> {
        let mut open = self.open.iter().copied().filter(|&index| {
            among.is_none_or(|start| self.all[index].seen.name.starts_with(&**start))
        });
        let awaited = open.clone().rfind(|&index| self.all[index].may_end.is_none());
        awaited.or_else(|| {
            if among.is_some_and(|start| !start.is_empty()) {
                open.next()
            } else {
                open.next_back()
            }
        })
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn shift(&mut self, by: Micros) {
        self.latest += by;
        if let Some((at, _)) = &mut self.unnamed {
            *at += by;
        }
        if let Some((_, at)) = &mut self.last_failure {
            *at += by;
        }
        for failed_try in &mut self.failed_tries {
            failed_try.shift(by);
        }
        for step in self.all.values_mut() {
            step.shift(by);
        }
    }

    /// Takes a marked line. Returns how far it shows the run to have come, which moves the clock
    /// of a log that is not `stamped`.
    pub fn apply(
        &mut self,
        mut said: Said,
        pattern: usize,
        now: Micros,
        stamped: bool,
        place: Place,
    ) -> Result<Micros> {
        self.latest = now;
        if self.has_vague_errors {
            // The script has gone on, so the error before this line was not its last word.
            self.reason = None;
        }
        said.name = said.name.or_else(|| self.retried(said.among.as_ref()?));
        let named = said.name.as_ref().and_then(|name| self.position(name));
        if let Some(step) = said.confirms.as_ref().and_then(|name| self.all.get_mut(name)) {
            step.confirmed.get_or_insert(now);
        }
        if let Some(index) = named.filter(|&index| {
            self.first_only && self.all[index].settle(now, self.needs_confirmation)
        }) {
            match said.marks {
                Mark::Failure => self.all[index].fail(said.message, now, place),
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
            Mark::Start if said.name.is_none() => match meant
                .filter(|&index| said.among.is_some() || self.all[index].may_end.is_none())
            {
                Some(index) => self.all[index].may_end = None,
                None => self.unnamed = Some((now, place)),
            },
            Mark::MayEnd => {
                let is_idle = said.name.is_some()
                    && named.is_none_or(|index| self.all[index].since.is_none());
                let begun = now - said.took.unwrap_or_default();
                let index = if is_idle { self.start(&said, pattern, begun, place)? } else { meant };
                if let Some(index) = index {
                    self.all[index].may_end = Some(now);
                    if said.mends {
                        self.mend(index);
                        self.mend_tool();
                    }
                }
            }
            Mark::Announce => self.announced.extend(if self.announced.len() < limits::MILESTONES {
                said.name
            } else {
                None
            }),
            Mark::Start => {
                if let Some(index) = named {
                    self.start_over(index, now);
                }
                self.start(&said, pattern, now, place)?;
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
                self.start(&said, pattern, now, place)?;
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
                return self.conclude(said, meant, pattern, now, stamped, place);
            }
            Mark::Reason => {
                self.reason = said.message.map(|message| Reason { message, within: meant, place })
            }
            Mark::Blame => {
                let reason = self.reason.take();
                let within = reason.as_ref().and_then(|reason| reason.within);
                let meant =
                    if said.name.is_some() { named } else { within.or(self.last_at_work()) };
                let message = reason.map(|reason| reason.message).or(said.message);
                if message.is_some() {
                    let said = Said { marks: Mark::Failure, message, ..said };
                    return self.conclude(said, meant, pattern, now, stamped, place);
                }
            }
            Mark::Skip => {
                if let Some(index) = meant {
                    self.all[index].is_skipped = true;
                }
            }
            Mark::Finish => {
                self.units.remove(&said.unit);
                if self.units.is_empty() {
                    self.end_all(now);
                    (self.is_finished, self.reason) = (true, None);
                }
                if said.mends {
                    for index in 0..self.all.len() {
                        self.mend(index);
                    }
                }
            }
            Mark::Run => {
                (self.has_begun_by_mark, self.lead_in) =
                    (true, self.start(&said, pattern, now, place)?)
            }
            Mark::Nothing | Mark::Quote => {}
        }
        Ok(now)
    }

    fn start(
        &mut self,
        said: &Said,
        pattern: usize,
        at: Micros,
        place: Place,
    ) -> Result<Option<usize>> {
        let Some(name) = said.name.clone() else { return Ok(None) };
        if self.all.len() >= limits::MILESTONES {
            return Err(TooManyMilestones);
        }
        let is_named_late = self.unnamed.is_some();
        let (at, place) = self.unnamed.take().unwrap_or((at, place));
        if let Some(lead_in) = self.lead_in.take() {
            self.end(lead_in, at);
        }
        let (kind, owner) = match self.tool {
            Some(_) => (Kind::Step, said.component.clone()),
            None => (Kind::Custom, said.component.clone().or(Some(name.clone()))),
        };
        let seen = Sighting {
            owner,
            tool: self.tool.clone(),
            poll: self.poll,
            ..Sighting::new(at, kind, name.clone(), place)
        };
        let entry = self.all.entry(name);
        let index = entry.index();
        let step = entry.or_insert(Step::new(seen, pattern));
        step.may_end = None;
        if step.since.is_none() {
            step.since = Some(at);
            step.quotes =
                if is_named_late { std::mem::take(&mut self.quotes) } else { Witness::default() };
            if let Some(&outer) = self.open.last()
                && self.nests
            {
                self.all[outer].seen.is_frame = true;
            }
            self.open.push(index);
        }
        Ok(Some(index))
    }

    fn is_cleaning_up(&self) -> bool {
        !self.clean_up.is_empty()
            && self.open.iter().any(|&open| self.clean_up.contains(&self.all[open].seen.name))
    }

    fn end(&mut self, index: usize, at: Micros) {
        let Some(position) = self.open.iter().rposition(|open| *open == index) else { return };
        if !self.is_cleaning_up() {
            self.last_ended = Some(index);
        }
        let inside = if self.nests { self.open.len() } else { position + 1 };
        let mut inner = None;
        for index in self.open.drain(position..inside).rev() {
            let step = &mut self.all[index];
            step.seen.turns.extend(step.since.take().map(|since| Interval::new(since, at)));
            step.broke_off_in = inner.replace(index);
        }
    }

    fn end_all(&mut self, at: Micros) {
        while let Some(&index) = self.open.last() {
            self.end(index, at);
        }
    }
}
