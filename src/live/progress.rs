//! How a deployment stands at one moment, and how that is said.

use std::collections::HashSet;
use std::time::Duration;

use crate::model::{Identity, Micros, Text, counted, some_of};
use crate::render::Style;
use crate::render::text::screen::{BOLD, DIM, GREEN, PLAIN, RED, Screen, YELLOW, widest};

/// The most components at work that the panel lists.
const PANEL_ROWS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// It has not begun.
    Due,
    /// It has not begun, and the run has gone past it.
    Skipped,
    AtWork,
    Done,
    Failed,
}

/// One component.
#[derive(Clone)]
pub(super) struct Activity {
    pub name: Text,
    pub state: State,
    /// How long it has existed, or took if it is done.
    pub took: Micros,
    pub usual: Option<Micros>,
    /// How much later it now is than the component's end in any baseline. Negative, if it has time left.
    pub overdue: Micros,
    pub waits_for: Option<Text>,
    pub trouble: Option<Text>,
    /// Whether one of its objects is not ready, and whether that or one of them is still to come.
    pub is_unready: bool,
    pub is_awaited: bool,
    /// Its milestones that are not done, under their real names.
    pub open: Vec<Identity>,
}

/// A deployment at one moment.
#[derive(Clone)]
pub struct Progress {
    pub(super) activities: Vec<Activity>,
    pub(super) is_complete: bool,
    /// How much later it now is than the end of any baseline.
    pub(super) past_the_end: Option<Micros>,
    pub(super) left: Option<Micros>,
    pub(super) elapsed: Micros,
    /// A component is called overdue from this much on.
    pub(super) margin: Micros,
}

impl Activity {
    fn usually(&self) -> String {
        self.usual.map(|usual| format!(" (usually {usual})")).unwrap_or_default()
    }

    fn obstacle(&self) -> Option<String> {
        self.waits_for
            .as_ref()
            .map(|other| format!("waiting for {other}"))
            .or(self.trouble.as_ref().map(Text::to_string))
    }
}

impl Progress {
    /// Whether the cluster has nothing left that is worth waiting for.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Whether everything that has begun or is expected is ready.
    pub fn is_ready(&self) -> bool {
        !self.activities.is_empty() && !self.activities.iter().any(|own| own.is_awaited)
    }

    /// Whether a component is at least `limit` later than in any baseline.
    pub fn is_overdue_by(&self, limit: Duration) -> bool {
        self.past_the_end.is_some()
            && self.most_overdue().is_some_and(|own| own.overdue >= limit.into())
    }

    /// Whether the whole run is at least `limit` later than the end of any baseline.
    pub fn is_past_the_end_by(&self, limit: Duration) -> bool {
        self.past_the_end.is_some_and(|past| past >= limit.into())
    }

    /// What has not begun is late only because of what is at work, if anything is.
    pub(super) fn most_overdue(&self) -> Option<&Activity> {
        let latest = |state| {
            self.having(state)
                .filter(|own| own.waits_for.is_none())
                .rev()
                .max_by_key(|own| own.overdue)
        };
        latest(State::AtWork)
            .or_else(|| self.having(State::AtWork).next())
            .or_else(|| latest(State::Due))
    }

    fn having(&self, state: State) -> impl DoubleEndedIterator<Item = &Activity> + Clone {
        self.activities.iter().filter(move |own| own.state == state)
    }

    fn is_overdue(&self, own: &Activity) -> bool {
        own.state == State::AtWork && self.past_the_end.is_some() && own.overdue >= self.margin
    }

    fn count(&self) -> String {
        let all = self.activities.iter().filter(|own| own.state != State::Skipped).count();
        let left = match self.left {
            Some(left) if left > Micros::ZERO => format!(", about {left} left"),
            Some(left) => format!(", {} longer than usual", -left),
            None => String::new(),
        };
        format!(
            "{} of {} done after {}{left}",
            self.having(State::Done).count(),
            counted(all, "component"),
            self.elapsed
        )
    }

    /// For a CI log: one line for each component that is done, has failed or has become overdue, unless
    /// that has been `told` before.
    pub fn news(&self, told: &mut HashSet<(String, &'static str)>) -> Vec<String> {
        let line = |own: &Activity| {
            let (what, line) = match own.state {
                State::Done => {
                    ("done", format!("{} is done after {}{}", own.name, own.took, own.usually()))
                }
                State::Failed => ("failed", format!("{} has failed", own.name)),
                _ if self.is_overdue(own) => (
                    "overdue",
                    format!("{} is overdue after {}{}", own.name, own.took, own.usually()),
                ),
                _ => return None,
            };
            let obstacle =
                own.obstacle().map(|obstacle| format!(": {obstacle}")).unwrap_or_default();
            told.insert((own.name.to_string(), what)).then(|| line + &obstacle)
        };
        self.activities.iter().filter_map(line).collect()
    }

    /// For a CI log: one line that says how the run stands.
    pub fn reminder(&self) -> String {
        let at_work: Vec<_> = self.having(State::AtWork).map(|own| own.name.clone()).collect();
        let names = if at_work.is_empty() {
            String::new()
        } else {
            format!("; at work: {}", some_of(&at_work, 6))
        };
        self.count() + &names
    }

    /// For a terminal: a few lines, none of them wider than the style allows. `status` is said below them.
    pub fn panel(&self, style: &Style, status: Option<&str>) -> String {
        let mut screen = Screen::new(style);
        screen.put("bootdiff  ", DIM).put(&self.count(), BOLD).end();
        let mut done: Vec<_> = self.having(State::Done).map(|own| own.name.clone()).collect();
        if !done.is_empty() {
            done.reverse();
            let names = screen.put("  done  ", GREEN).fitting(&done, 1);
            screen.put(&names, DIM).end();
        }
        let mut busy: Vec<_> =
            self.having(State::Failed).chain(self.having(State::AtWork)).collect();
        busy.sort_by_key(|own| (own.state != State::Failed, own.waits_for.is_some(), -own.overdue));
        let width =
            widest(busy.iter().take(PANEL_ROWS).map(|own| &*own.name)).min(screen.width / 3);
        for own in busy.iter().take(PANEL_ROWS) {
            let (mark, ink) = match own.state {
                State::Failed => ("x ", RED),
                _ if self.is_overdue(own) => ("! ", YELLOW),
                _ => ("  ", PLAIN),
            };
            let usual = own.usual.map(|usual| format!("usually {usual}")).unwrap_or_default();
            screen
                .put(mark, ink)
                .left(&own.name, width, ink)
                .right(&own.took.to_string(), 8, ink)
                .space(2)
                .left(&usual, 15, DIM);
            screen.put(&own.obstacle().unwrap_or_default(), DIM).end();
        }
        if busy.len() > PANEL_ROWS {
            screen
                .space(2)
                .put(&format!("and {} more at work", busy.len() - PANEL_ROWS), DIM)
                .end();
        }
        if let Some(status) = status {
            screen.space(2).put(&Text::from(status), YELLOW).end();
        }
        screen.finish()
    }
}
