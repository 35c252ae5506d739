//! The milestones of one run, as the marked lines open and close them.

mod failures;
mod marks;
mod sightings;

use std::collections::HashSet;

use indexmap::IndexMap;

pub use self::sightings::Ended;
use super::pattern::{Pattern, RuleSet, Said};
use super::step::Step;
use crate::base::{Interval, Micros, Text, limits};
use crate::model::{Evidence, Kind, Place, Sighting};
use crate::read::last_words::{LastWords, sounds_like_error};
use crate::read::{Result, TooManyMilestones};

#[derive(Clone, Default)]
pub struct Steps<'a> {
    /// Nothing for the configuration's bare `patterns`.
    rules: Option<&'a RuleSet>,
    all: IndexMap<Text, Step>,
    /// Indices of those at work, the innermost last.
    open: Vec<usize>,
    /// When something began whose name only its end will tell.
    unnamed: Option<(Micros, Place)>,
    /// What was printed since then.
    unnamed_words: LastWords,
    /// The names that commands have announced.
    announced: Vec<Text>,
    /// The latest error that no line has blamed on a step.
    reason: Option<Reason>,
    /// The errors and the failures that a later success has made up for.
    failed_tries: Vec<Evidence>,
    /// The step that the lines are taken to come from.
    speaker: Option<usize>,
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
    pub last_success: Option<Micros>,
    pub is_finished: bool,
    pub has_begun_by_mark: bool,
}

/// Why something failed, before a line has said what.
#[derive(Clone)]
struct Reason {
    message: Text,
    /// The innermost step that was open.
    within: Option<usize>,
    at: Micros,
    place: Place,
    /// Whether something has succeeded since.
    is_outlived: bool,
}

impl<'a> Steps<'a> {
    pub fn new(rules: Option<&'a RuleSet>) -> Self {
        Self { rules, ..Self::default() }
    }

    fn tool(&self) -> Option<&'a Text> {
        self.rules.map(|rules| &rules.name)
    }

    fn nests(&self) -> bool {
        self.rules.is_some_and(|rules| rules.nests)
    }

    fn is_first_only(&self) -> bool {
        self.rules.is_some_and(|rules| rules.first_only)
    }

    pub fn position(&self, name: &Text) -> Option<usize> {
        self.all.get_index_of(name)
    }

    /// Whether an end of this name would be the first that is known of a milestone.
    pub fn is_unheard_of(&self, name: &Text) -> bool {
        self.unnamed.is_none() && self.position(name).is_none()
    }

    /// Gives a line to the step that printed it. A pattern may have said that it `is_error`.
    pub fn hear(&mut self, line: &[u8], is_error: bool, now: Micros) {
        // An error may go on in the lines after the one that marks the failure.
        let failed =
            self.last_failure.filter(|(_, at)| *at == self.latest && now - *at <= Micros::SECOND);
        let is_error = || is_error || sounds_like_error(line);
        if self.unnamed.is_some() {
            self.unnamed_words.note(line, is_error());
        } else if let Some(index) = self.speaker.or(failed.map(|(index, _)| index)) {
            self.all[index].hear(line, is_error(), now);
        }
    }

    /// The steps that are at work and being waited for, the innermost last.
    fn awaited(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.open.iter().copied().filter(|&index| self.all[index].may_end.is_none())
    }

    /// Of steps that run side by side, nobody can say which one printed a line.
    fn find_speaker(&self) -> Option<usize> {
        let mut awaited = self.awaited();
        let innermost = awaited.next_back();
        if !self.is_first_only() && (self.nests() || awaited.next().is_none()) {
            innermost
        } else {
            None
        }
    }

    /// What a line without a name is about: the innermost milestone that is being waited for. If none is, the
    /// first of those that it may be `among`.
    fn unnamed_subject(&self, among: Option<&Text>) -> Option<usize> {
        let mut open = self.open.iter().copied().filter(|&index| {
            among.is_none_or(|start| self.all[index].seen.name.starts_with(&**start))
        });
        let awaited = open.clone().rfind(|&index| self.all[index].may_end.is_none());
        let is_narrowed = among.is_some_and(|start| !start.is_empty());
        awaited.or_else(|| if is_narrowed { open.next() } else { open.next_back() })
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
        for at in self.reason.iter_mut().map(|reason| &mut reason.at).chain(&mut self.last_success)
        {
            *at += by;
        }
        for failed_try in &mut self.failed_tries {
            failed_try.shift(by);
        }
        for step in self.all.values_mut() {
            step.shift(by);
        }
    }

    fn start(&mut self, said: &Said, at: Micros) -> Result<Option<usize>> {
        let Some(name) = said.name.clone() else { return Ok(None) };
        let is_named_late = self.unnamed.is_some();
        let (at, place) = self.unnamed.take().unwrap_or((at, said.place.clone()));
        if let Some(lead_in) = self.lead_in.take() {
            self.end(lead_in, at);
        }
        let mut fresh = self.new_step(said, name.clone(), at)?;
        fresh.seen.place = place;
        let nests = self.nests();
        let entry = self.all.entry(name);
        let index = entry.index();
        let step = entry.or_insert_with(|| fresh.clone());
        if step.seen.is_untouched() {
            *step = fresh;
        }
        step.may_end = None;
        if step.since.is_none() {
            step.since = Some(at);
            step.words = if is_named_late {
                std::mem::take(&mut self.unnamed_words)
            } else {
                LastWords::default()
            };
            if let Some(&outer) = self.open.last()
                && nests
            {
                self.all[outer].seen.is_frame = true;
            }
            self.open.push(index);
        }
        Ok(Some(index))
    }

    fn new_step(&self, said: &Said, name: Text, at: Micros) -> Result<Step> {
        if self.all.len() >= limits::MILESTONES {
            return Err(TooManyMilestones);
        }
        let (kind, owner) = match self.rules {
            Some(_) => (Kind::Step, said.component.clone()),
            None => (Kind::Custom, said.component.clone().or(Some(name.clone()))),
        };
        let poll =
            self.rules.and_then(|rules| rules.poll).map(|seconds| Micros::seconds(seconds.into()));
        let tells_applies =
            self.rules.is_some_and(|rules| rules.patterns.iter().any(Pattern::applies));
        let seen = Sighting {
            owner,
            is_applied: tells_applies.then_some(false),
            tool: self.tool().cloned(),
            poll,
            ..Sighting::new(at, kind, name, said.place.clone())
        };
        Ok(Step::new(seen, said.pattern))
    }

    fn clean_up(&self) -> &'a [Text] {
        self.rules.map_or(&[], |rules| &rules.clean_up)
    }

    fn is_cleaning_up(&self) -> bool {
        !self.clean_up().is_empty()
            && self.open.iter().any(|&open| self.clean_up().contains(&self.all[open].seen.name))
    }

    fn end(&mut self, index: usize, at: Micros) {
        let Some(position) = self.open.iter().rposition(|open| *open == index) else { return };
        if !self.is_cleaning_up() {
            self.last_ended = Some(index);
        }
        let inside = if self.nests() { self.open.len() } else { position + 1 };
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
