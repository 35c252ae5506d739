//! Says how a deployment stands: in lines for a CI log, or in a panel for a terminal.

use std::collections::HashSet;

use super::progress::{Activity, Progress, State};
use crate::base::{Micros, Text, counted, some_of};
use crate::report::formats::Style;
use crate::report::formats::text::screen::{BOLD, DIM, GREEN, PLAIN, RED, Screen, YELLOW, widest};
use crate::report::wording::words::usually;

/// The most components at work that the panel lists.
const PANEL_ROWS: usize = 10;

/// What a CI log has been told of each component, so that nothing is said twice.
#[derive(Default)]
pub struct Told(HashSet<(Text, State)>);

impl Activity {
    fn obstacle(&self) -> Option<String> {
        self.waits_for
            .as_ref()
            .map(|other| format!("waiting for {other}"))
            .or(self.trouble.as_ref().map(Text::to_string))
    }
}

impl Progress {
    fn is_overdue(&self, activity: &Activity) -> bool {
        activity.state == State::AtWork
            && self.past_the_end.is_some()
            && activity.overdue >= self.margin
    }

    fn count(&self) -> String {
        let uncounted = [State::Skipped, State::Untouched, State::Unmeasured];
        let all = self.activities.iter().filter(|activity| !uncounted.contains(&activity.state));
        let left = match self.left {
            Some(left) if left > Micros::ZERO => format!(", about {left} left"),
            Some(left) => format!(", {} longer than usual", -left),
            None => String::new(),
        };
        if self.silence.is_some() {
            let delay = self.aftermath.delay;
            return format!(
                "waiting for a rollout, which has begun up to {delay} after the command"
            );
        }
        let (done, all) = (self.having(State::Done).count(), counted(all.count(), "component"));
        format!("{done} of {all} done after {}{left}", self.elapsed)
    }

    /// For a CI log: one line for each component that is done, has failed or has become overdue, unless
    /// that has been `told` before.
    pub fn news(&self, told: &mut Told) -> Vec<String> {
        let line = |activity: &Activity| {
            let Activity { name, took, .. } = activity;
            let usually = usually(activity.usual);
            let line = match activity.state {
                State::Done => format!("{name} is done after {took}{usually}"),
                State::Failed => format!("{name} has failed"),
                _ if self.is_overdue(activity) => {
                    format!("{name} is overdue after {took}{usually}")
                }
                _ => return None,
            };
            let obstacle =
                activity.obstacle().map(|obstacle| format!(": {obstacle}")).unwrap_or_default();
            told.0.insert((activity.name.clone(), activity.state)).then(|| line + &obstacle)
        };
        self.activities.iter().filter_map(line).collect()
    }

    /// For a CI log: one line that says how the run stands.
    pub fn reminder(&self) -> String {
        let at_work: Vec<_> =
            self.having(State::AtWork).map(|activity| activity.name.clone()).collect();
        if at_work.is_empty() {
            return self.count();
        }
        format!("{}; at work: {}", self.count(), some_of(&at_work, 6))
    }

    /// For a terminal: a few lines, none of them wider than the style allows. `status` is said below them.
    pub fn panel(&self, style: &Style, status: Option<&str>) -> String {
        let mut screen = Screen::new(style);
        screen.put("bootdiff  ", DIM).put(&self.count(), BOLD).end();
        let mut done: Vec<_> =
            self.having(State::Done).map(|activity| activity.name.clone()).collect();
        if !done.is_empty() {
            done.reverse();
            let names = screen.put("  done  ", GREEN).fitting(&done, 1);
            screen.put(&names, DIM).end();
        }
        let mut busy: Vec<_> =
            self.having(State::Failed).chain(self.having(State::AtWork)).collect();
        busy.sort_by_key(|activity| {
            (activity.state != State::Failed, activity.waits_for.is_some(), -activity.overdue)
        });
        let width = widest(busy.iter().take(PANEL_ROWS).map(|activity| &*activity.name))
            .min(screen.width / 3);
        for activity in busy.iter().take(PANEL_ROWS) {
            let (mark, ink) = match activity.state {
                State::Failed => ("x ", RED),
                _ if self.is_overdue(activity) => ("! ", YELLOW),
                _ => ("  ", PLAIN),
            };
            let usual = activity.usual.map(|usual| format!("usually {usual}")).unwrap_or_default();
            screen.put(mark, ink).left(&activity.name, width, ink);
            screen.right(&activity.took.to_string(), 8, ink).space(2).left(&usual, 15, DIM);
            screen.put(&activity.obstacle().unwrap_or_default(), DIM).end();
        }
        if busy.len() > PANEL_ROWS {
            screen
                .space(2)
                .put(&format!("and {} more at work", busy.len() - PANEL_ROWS), DIM)
                .end();
        }
        if let Some(status) = status {
            screen.space(2).wrap(&Text::from(status), YELLOW);
        }
        screen.finish()
    }
}
