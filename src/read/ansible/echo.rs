//! Drops a playbook's output that another playbook prints as a task's result.
//!
//! Such an echo looks like the real thing until after its recap, when the outer playbook goes on.
//! So the lines from a play's banner on are held until time is seen to pass, which an echo never
//! lets it do.

use std::borrow::Cow;

use super::line::Line;
use crate::base::Micros;
use crate::read::Result;
use crate::read::log::{Moment, Position};

/// Printing a result takes less than this.
const BURST: Micros = Micros::SECOND;
const HELD_LINES: usize = 50_000;

/// A line without its margin.
#[derive(Clone)]
pub struct Printed<'a> {
    pub text: Cow<'a, str>,
    pub time: Option<Moment>,
    pub position: Position,
}

#[derive(Clone, Default)]
pub struct Echoes {
    held: Vec<Printed<'static>>,
    has_recap: bool,
}

impl Echoes {
    /// Hands on the lines that are no echo. `running` is set while a playbook is under way, and
    /// holds the latest count of its `profile_tasks`.
    pub fn pass(
        &mut self,
        printed: Printed<'_>,
        running: Option<Option<Micros>>,
        mut take: impl FnMut(&Printed<'_>) -> Result<()>,
    ) -> Result<()> {
        let line = Line::of(&printed.text);
        let Some(first) = self.held.first() else {
            if running.is_some() && matches!(line, Some(Line::Play(_))) {
                self.hold(printed);
                return Ok(());
            }
            return take(&printed);
        };
        let is_later = first
            .time
            .zip(printed.time)
            .is_some_and(|(first, now)| (now.at - first.at).abs() > BURST);
        let is_real = match line {
            Some(Line::Task { .. } | Line::Outcome { .. } | Line::Recap) if self.has_recap => {
                self.held.clear();
                true
            }
            Some(Line::Profile { elapsed, .. }) => running.flatten() < Some(elapsed),
            Some(Line::Zuul { .. } | Line::Killed) => true,
            _ => is_later || self.held.len() >= HELD_LINES,
        };
        if is_real {
            return self.release(&mut take).and_then(|()| take(&printed));
        }
        match line {
            Some(Line::Recap) => self.has_recap = true,
            Some(Line::Play(_)) => self.has_recap = false,
            _ => {}
        }
        self.hold(printed);
        Ok(())
    }

    fn hold(&mut self, Printed { text, time, position }: Printed<'_>) {
        self.held.push(Printed { text: text.into_owned().into(), time, position });
    }

    pub fn release(&mut self, mut take: impl FnMut(&Printed<'_>) -> Result<()>) -> Result<()> {
        self.has_recap = false;
        self.held.drain(..).try_for_each(|printed| take(&printed))
    }
}
