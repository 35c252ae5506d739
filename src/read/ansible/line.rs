//! The lines of Ansible's default output, and of Zuul's variant of it.

use chrono::{DateTime, FixedOffset};

use crate::base::Micros;
use crate::read::log::Moment;

pub enum Line<'a> {
    Play(&'a str),
    /// Zuul writes its banners without the row of stars.
    Task {
        name: &'a str,
        is_zuul: bool,
    },
    Recap,
    /// From `profile_tasks`: a task begins, this long after the playbook did.
    Profile {
        elapsed: Micros,
        wall: Option<Moment>,
    },
    Outcome {
        host: &'a str,
        status: TaskStatus,
    },
    Ignoring,
    HostRecap {
        host: &'a str,
        has_failed: bool,
    },
    /// Zuul has stopped a playbook, usually for its timeout.
    Killed,
    Interrupted,
    Zuul(Upcoming),
}

/// What Zuul is about to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Upcoming {
    Job,
    Playbook,
    /// A playbook that collects logs after the job's work.
    PostRun,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskStatus {
    Done,
    Skipped,
    Failed,
}

impl<'a> Line<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let text = text.trim_end();
        if text.trim_start() == "[ERROR]: User interrupted execution" {
            return Some(Self::Interrupted);
        } else if text.starts_with(char::is_whitespace) {
            return None;
        }
        if let Some(rest) =
            ["TASK [", "RUNNING HANDLER [", "LOOP ["].iter().find_map(|p| text.strip_prefix(p))
        {
            // A name of several lines leaves the bracket open.
            let name = banner(rest).unwrap_or(rest);
            return Some(Self::Task { name, is_zuul: text.ends_with(']') });
        }
        if let Some(rest) = text.strip_prefix("PLAY [") {
            return banner(rest).map(Self::Play);
        }
        match text.trim_end_matches(['*', ' ']) {
            "PLAY RECAP" => Some(Self::Recap),
            "...ignoring" | "ERROR: Ignoring Errors" => Some(Self::Ignoring),
            bare if bare.starts_with("Job console starting") => Some(Self::Zuul(Upcoming::Job)),
            bare if bare.contains("POST-RUN START: [") => Some(Self::Zuul(Upcoming::PostRun)),
            bare if bare.contains("RUN START: [") => Some(Self::Zuul(Upcoming::Playbook)),
            bare if bare.contains("RUN END RESULT_") => {
                (!bare.contains("RESULT_NORMAL")).then_some(Self::Killed)
            }
            bare => host_recap(bare).or_else(|| outcome(bare)).or_else(|| profile(bare)),
        }
    }
}

fn banner(rest: &str) -> Option<&str> {
    rest.trim_end_matches(['*', ' ']).trim_end_matches(" [CHECK MODE]").strip_suffix(']')
}

/// `ok: [node-1]`. Zuul has the host in the prefix, so all of its hosts count as one.
fn outcome(text: &str) -> Option<Line<'_>> {
    let (word, rest) = text.split_once(": ").unwrap_or((text, ""));
    let host = rest.strip_prefix('[').and_then(|rest| rest.split([']', ' ']).next());
    let status = match word {
        "ok" | "changed" if is_failed_item(rest) => TaskStatus::Failed,
        "ok" | "changed" | "included" => TaskStatus::Done,
        "skipping" => TaskStatus::Skipped,
        "fatal" | "failed" if host.is_some() => TaskStatus::Failed,
        "ERROR" if matches!(rest, "" | "All items complete") => TaskStatus::Failed,
        "ERROR" if rest.starts_with("Item: ") => TaskStatus::Failed,
        "MODULE FAILURE" | "MODULE FAILURE:" => TaskStatus::Failed,
        _ => return None,
    };
    Some(Line::Outcome { host: host.unwrap_or_default(), status })
}

/// Zuul calls a command in a loop `ok` even if it failed, and adds its exit status.
fn is_failed_item(rest: &str) -> bool {
    let status = rest.strip_prefix("Item: ").and_then(|item| item.rsplit_once(" Result: "));
    status.is_some_and(|(_, status)| status.parse::<i32>().is_ok_and(|status| status != 0))
}

/// `node-1 : ok=3 changed=1 unreachable=0 failed=1`, or Zuul's `ok: 3 changed: 1 …`.
fn host_recap(text: &str) -> Option<Line<'_>> {
    let (host, counts) = match text.split_once(" : ok=") {
        // A task's result may quote the recap of another playbook.
        Some((host, _)) if host.trim().contains(' ') => return None,
        Some((host, counts)) => (host.trim(), counts),
        None => ("", text.strip_prefix("ok: ")?),
    };
    let count = |key| {
        let value = counts.split_once(key)?.1.trim_start_matches(['=', ':', ' ']);
        value.split(' ').next()?.parse::<u32>().ok()
    };
    Some(Line::HostRecap { host, has_failed: count(" unreachable")? > 0 || count(" failed")? > 0 })
}

/// `Friday 25 December 2026  09:18:39 +0000 (0:00:00.050)       0:00:00.050`.
fn profile(text: &str) -> Option<Line<'_>> {
    let (before, elapsed) = text.rsplit_once(' ')?;
    let (date, previous) = before.trim_end().strip_suffix(')')?.rsplit_once('(')?;
    let elapsed = length(previous).and(length(elapsed))?;
    let wall = DateTime::parse_from_str(date.trim(), "%A %d %B %Y %H:%M:%S %z").ok();
    Some(Line::Profile { elapsed, wall: wall.map(moment) })
}

fn moment(wall: DateTime<FixedOffset>) -> Moment {
    let zone = Some((wall.offset().local_minus_utc() / 60) as i16);
    Moment { zone, ..Moment::utc(Micros(wall.timestamp_micros())) }
}

fn length(text: &str) -> Option<Micros> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':')?;
    let minutes =
        i64::from(hours.parse::<u16>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?);
    let seconds = seconds.parse().ok().filter(|seconds| (0.0..61.0).contains(seconds))?;
    Some(Micros::seconds(minutes * 60) + Micros::from_seconds(seconds))
}

/// What stands before Ansible's own text in every line, learnt from the first banner.
#[derive(Clone, Copy)]
pub struct Margin {
    words: usize,
    indent: usize,
}

impl Margin {
    pub fn of(lead: &str) -> Option<Self> {
        let words = lead.split_whitespace().count();
        let spaces = lead.len() - lead.trim_end().len();
        let is_quoted = lead.contains(['"', '\'']) || (words > 0 && spaces == 0);
        (!is_quoted).then_some(Self { words, indent: spaces })
    }

    /// The `[tag]` that an orchestrator has put in the margin, and the text right of it. Text
    /// that is still indented is part of a task's result.
    pub fn split(self, whole: &str) -> (Option<&str>, &str) {
        let mut text = whole;
        for _ in 0..self.words {
            text = text.trim_start().trim_start_matches(|c: char| !c.is_whitespace());
        }
        let is_tag = |word: &&str| {
            word.starts_with('[') && word.ends_with(']') && word.contains(char::is_lowercase)
        };
        let tag = whole[..whole.len() - text.len()].split_whitespace().find(is_tag);
        let indent = text.bytes().take(self.indent).take_while(u8::is_ascii_whitespace).count();
        (tag, &text[indent..])
    }
}
