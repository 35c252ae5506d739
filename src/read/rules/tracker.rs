//! Follows one set of rules through a file: which run a line belongs to, and what time it is.

use std::mem;

use super::pattern::{Line, Mark, Pattern, RuleSet, Said};
use super::steps::{Ended, Steps};
use crate::base::{Interval, Micros, Text};
use crate::model::{End, Kind, Sight, Sighting, Source};
use crate::read::log::{Moment, Record};
use crate::read::{Advice, Clock, Result, Track};

const AT_ONCE: Micros = Micros::millis(50);

#[derive(Clone, Default)]
pub struct Tracker<'a> {
    patterns: &'a [Pattern],
    /// Nothing for the configuration's bare `patterns`.
    rules: Option<&'a RuleSet>,
    #[cfg(feature = "watch")]
    required: std::sync::OnceLock<Option<super::Signs>>,
    pub is_replaced: bool,
    earlier: Vec<Track>,
    /// The current run. Its track begins with the first stamp.
    steps: Steps<'a>,
    track: Option<Track>,
    /// In a log without stamps: how far the stated durations have carried the run.
    counted: Micros,
    can_count: bool,
    states_durations: bool,
    has_matched: bool,
    /// How often the time has changed from one line of the current run to the next.
    ticks: usize,
    /// Whether any run had a clock, and whether any had steps and no clock.
    has_timed: bool,
    has_untimed: bool,
    has_stamped_marks: bool,
    /// The time that the lines themselves gave last.
    own_time: Option<Moment>,
    /// The run's first milestone has come again, which is a new run if its second follows.
    repeat: Option<(Said, Moment)>,
}

impl<'a> Tracker<'a> {
    pub fn new(patterns: &'a [Pattern], rules: Option<&'a RuleSet>) -> Self {
        let can_count = patterns.iter().any(Pattern::states_duration);
        Self { patterns, rules, steps: Steps::new(rules), can_count, ..Self::default() }
    }

    pub fn tool(&self) -> Option<&'a Text> {
        self.rules.map(|rules| &rules.name)
    }

    /// Whether it reads the output of a script, which begins when its deployment does.
    pub fn is_of_script(&self) -> bool {
        self.rules.is_some_and(|rules| !rules.first_only)
    }

    /// Whether none of its patterns can match any of these lines.
    #[cfg(feature = "watch")]
    pub fn passes_over(&self, lines: &[u8]) -> bool {
        let required = self.required.get_or_init(|| super::required::signs(self.patterns));
        required.as_ref().is_some_and(|signs| !signs.are_in(lines))
    }

    pub fn wrapped(&self) -> &'a [Text] {
        self.rules.map_or(&[], |rules| &rules.wraps)
    }

    /// Returns whether a pattern matched. The times are the latest stamps before the line and with it.
    pub fn read(
        &mut self,
        line: &Line<'_>,
        record: &Record<'_>,
        before: Option<Moment>,
        stamped: Option<Moment>,
    ) -> Result<bool> {
        let unwrapped = self.rules.and_then(|rules| line.without(rules.prefix.as_ref()?));
        let line = unwrapped.as_ref().unwrap_or(line);
        let mut patterns = self.patterns.iter().enumerate();
        let mut found = patterns.find_map(|(index, pattern)| pattern.read(index, line));
        let quote = found.take_if(|said| said.marks == Mark::Quote).map(|said| said.message);
        // Stamps inside a job's output are not the job's, if its own lines tell the time.
        if record.time.is_none() {
            self.own_time = found.as_ref().and_then(|said| said.at).or(self.own_time);
        }
        // A tool that states its durations needs no stamp, and a stray one in its output is not its own.
        let now = self.own_time.or(if self.can_count { record.time } else { stamped });
        if let Some(now) = now
            && self.track.is_none()
            && self.earlier.is_empty()
            && !self.can_count
        {
            self.begin(now);
        }
        let latest = self.track.as_ref().map(|track| track.window().to);
        self.ticks += usize::from(now.zip(latest).is_some_and(|(now, latest)| now.at > latest));
        let heard_at = now.map(|now| now.at).or(latest).unwrap_or(self.counted);
        let Some(mut said) = found else {
            let text = quote.as_ref().and_then(Option::as_deref).map_or(line.text, str::as_bytes);
            self.steps.hear(text, quote.is_some(), heard_at);
            // Output that a tool echoes later has its old stamps, and does not turn the clock back.
            if let Some((track, now)) = self.track.as_mut().zip(now)
                && !self.steps.is_finished
                && track.clock.has_year() == now.has_year
                && now.at >= track.window().to
                && now.at - self.steps.latest < Micros::DAY
            {
                track.tick(now, record.position);
            }
            return Ok(false);
        };
        self.has_matched = true;
        self.states_durations |= said.took.is_some();
        if said.after_silence
            && said.name.as_ref().is_some_and(|name| self.steps.is_unheard_of(name))
        {
            said.took = now.zip(before).map(|(now, before)| (now.at - before.at).max(Micros::ZERO));
        }
        // A tool that marks the beginning of its runs may go on after its finish, as `kubeadm join` does
        // after `init`.
        let has_run_mark = self.steps.has_begun_by_mark;
        let begins = matches!(said.marks, Mark::Start | Mark::Step);
        // Stamps with and without a year cannot be compared until the files are lined up.
        let has_year = self.track.as_ref().map(|track| track.clock.has_year());
        let is_other_clock =
            has_year.zip(now).is_some_and(|(has_year, now)| has_year != now.has_year);
        if said.marks == Mark::Run
            || (begins && self.steps.is_finished && said.unit.is_none() && !has_run_mark)
            || (is_other_clock && self.rules.is_none())
        {
            self.close()?;
        }
        let now = now.filter(|now| {
            self.track.as_ref().is_none_or(|track| track.clock.has_year() == now.has_year)
        });
        if let Some(now) = now
            && (self.rules.is_none() && (begins || self.repeat.is_some()))
            && self.is_held_as_repeat(&said, now)?
        {
            self.repeat = Some((said, now));
            return Ok(true);
        }
        self.has_stamped_marks |= record.time.is_some() || said.at.is_some();
        // The line with which a step begins may be the last before it hangs.
        let is_start = said.marks == Mark::Start
            && said.name.is_some()
            && self.rules.is_some_and(|rules| !rules.nests);
        self.apply(said, now)?;
        if is_start {
            self.steps.hear(line.text, false, heard_at);
        }
        if let Some((track, now)) = self.track.as_mut().zip(now)
            && self.repeat.is_none()
        {
            track.tick(now, record.position);
        }
        Ok(true)
    }

    /// Bare patterns have no line that begins a run, so one shows by starting over.
    fn is_held_as_repeat(&mut self, said: &Said, now: Moment) -> Result<bool> {
        let position = said.name.as_ref().and_then(|name| self.steps.position(name));
        if let Some((first, then)) = self.repeat.take() {
            if position == Some(1) || (position == Some(0) && said.marks == Mark::End) {
                self.close_before(then.at)?;
            }
            self.apply(first, Some(then))?;
        } else if position == Some(0) && now.at - self.steps.latest > Micros::HOUR {
            self.close_before(now.at)?;
        } else {
            return Ok(position == Some(0) && self.steps.count() > 1);
        }
        Ok(false)
    }

    fn apply(&mut self, said: Said, now: Option<Moment>) -> Result<()> {
        if let Some(now) = now
            && self.track.is_none()
        {
            self.begin(now);
        }
        let at = now.map(|now| now.at).or(self.track.as_ref().map(|track| track.window().to));
        let reached = self.steps.apply(said, at.unwrap_or(self.counted), at.is_some())?;
        if at.is_none() {
            self.counted = self.counted.max(reached);
        }
        Ok(())
    }

    /// What came before the first stamp is taken to have happened just then.
    fn begin(&mut self, now: Moment) {
        self.steps.shift(now.at - self.counted);
        self.track = Some(Track::new(self.source(), now));
    }

    fn source(&self) -> Source {
        if self.rules.is_some() { Source::Tools } else { Source::Patterns }
    }

    /// Ends the run without the lines that were counted to it since its last milestone.
    fn close_before(&mut self, next: Micros) -> Result<()> {
        let end = self.steps.latest.min(next);
        if let Some(track) = &mut self.track {
            (track.coverage.window.to, track.jump) = (end, None);
        }
        self.close()
    }

    fn close(&mut self) -> Result<()> {
        let marks = || self.patterns.iter().map(Pattern::marks);
        let expects_ends =
            marks().any(|mark| !matches!(mark, Mark::Start | Mark::Run | Mark::Nothing));
        let shows_its_end = marks().any(|mark| mark == Mark::Finish);
        let steps = mem::replace(&mut self.steps, Steps::new(self.rules));
        let (is_finished, last_success) = (steps.is_finished, steps.last_success);
        let Ended { mut sightings, printed_errors, last_error, failed_tries } =
            steps.into_ended(expects_ends, shows_its_end);
        // The last error goes through the same clock as the steps, and is taken out again afterwards.
        let has_last_error = last_error.is_some();
        sightings.extend(last_error);
        // A stray stamp or two, such as those of a warning, are no clock for the steps between them.
        let has_clock = mem::take(&mut self.has_stamped_marks)
            | (mem::take(&mut self.ticks) * 2 >= sightings.len());
        let stamped = if has_clock || sightings.is_empty() { self.track.take() } else { None };
        let is_timed = stamped.is_some() || self.states_durations;
        self.has_timed |= is_timed;
        self.has_untimed |= !is_timed && !sightings.is_empty();
        if !is_timed {
            // Nothing can be timed, but a failure needs no clock.
            sightings.retain(|sighting| sighting.health.has_failed());
            for seen in &mut sightings {
                (seen.at, seen.end, seen.turns) = (Micros::ZERO, End::At(Micros::ZERO), Vec::new());
            }
        }
        let extent =
            sightings.iter().map(Sighting::extent).reduce(Interval::hull).unwrap_or_default();
        let has_failed = sightings.iter().any(|seen| seen.health.has_failed());
        // A wrapper may hold a tool's output back and print it all at once, above all when the tool has failed.
        if sightings.len() > 2
            && is_timed
            && !self.states_durations
            && extent.length() <= if has_failed { AT_ONCE } else { Micros::ZERO }
        {
            for seen in sightings.iter_mut().filter(|seen| !seen.end.is_open()) {
                (seen.is_clockless, seen.end, seen.turns) = (true, End::Unstated, Vec::new());
            }
        }
        let Some(begun) = sightings.first().map(|first| first.at) else { return Ok(()) };
        let counted = || Track::new(self.source(), Moment::utc(begun)).with_clock(Clock::NONE);
        let mut track = stamped.unwrap_or_else(counted);
        if is_timed {
            track.evidence.extend(failed_tries);
        }
        track.coverage.tool = self.tool().cloned();
        track.death = if has_last_error { sightings.pop() } else { None };
        track.printed_errors = printed_errors;
        track.knows_result = shows_its_end && (is_finished || has_failed);
        track.last_success = if track.clock == Clock::NONE { None } else { last_success };
        track.coverage.window = track.window().hull(extent);
        if is_finished && !has_failed {
            track.coverage.sights.insert(Sight::End);
        }
        // Several controllers are often printed one after another, and each line has its own true time.
        track.jump.take_if(|jump| {
            jump.by < Micros::ZERO && self.rules.is_some_and(|rules| rules.first_only)
        });
        track.coverage.kinds.insert(if self.rules.is_some() { Kind::Step } else { Kind::Custom });
        track.founded = Some(begun);
        for sighting in sightings {
            track.sight(sighting)?;
        }
        if track.clock == Clock::NONE {
            track.coverage.window.include(self.counted);
        }
        self.earlier.push(track);
        Ok(())
    }

    /// What to say if the log gives no run. It must be asked after [`Self::finish`].
    pub fn advice(&self) -> Option<Advice> {
        let is_untimed = self.has_untimed || (self.has_matched && !self.has_timed);
        match self.tool().cloned() {
            Some(tool) if is_untimed => Some(Advice::UntimedTool(tool)),
            Some(tool) => Some(Advice::IdleTool(tool)),
            None => is_untimed.then_some(Advice::UntimedPatterns),
        }
    }

    pub fn finish(&mut self) -> Result<Vec<Track>> {
        self.close()?;
        // The lines that bare patterns match in several files are one run.
        if let ([only], None) = (&mut self.earlier[..], self.rules) {
            only.founded = None;
        }
        Ok(mem::take(&mut self.earlier))
    }
}
