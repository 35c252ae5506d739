//! Ansible's output: `log_path`, `profile_tasks`, Zuul, or any timestamp before each line.

mod echo;
mod failures;
mod line;
mod playbook;
mod turn;

use std::sync::LazyLock;

use indexmap::IndexMap;
use memchr::memmem::Finder;

use self::echo::{Echoes, Printed};
use self::line::{Line, Margin, Upcoming};
use self::playbook::Playbook;
use super::last_words::quoted;
use super::{Advice, Result, Track};
use crate::base::Text;
use crate::model::{End, Health, Kind, Place, Sighting};
use crate::read::log::Record;

static BANNERS: LazyLock<[Finder<'static>; 2]> =
    LazyLock::new(|| ["PLAY [", "TASK ["].map(Finder::new));

/// Tells the playbooks in a file apart.
#[derive(Clone, Default)]
pub struct Ansible {
    margin: Option<Margin>,
    playbooks: Playbooks,
    /// Playbooks that run side by side interleave. A process id or a `[tag]` says whose a line is.
    lanes: IndexMap<String, Lane>,
    has_process_ids: bool,
    has_untimed: bool,
    /// An error of Ansible itself after the last recap, such as a playbook that it cannot find.
    last_error: Option<(Text, Place)>,
}

#[derive(Clone, Default)]
struct Lane {
    /// The index of its latest playbook.
    current: Option<usize>,
    echoes: Echoes,
}

#[derive(Clone, Default)]
struct Playbooks {
    all: Vec<Playbook>,
    /// A Zuul job runs many playbooks, which are one run.
    is_zuul: bool,
}

fn first_margin(text: &[u8]) -> Option<Margin> {
    let start = BANNERS.iter().find_map(|banner| banner.find(text))?;
    Line::of(&String::from_utf8_lossy(&text[start..]))?;
    Margin::of(&String::from_utf8_lossy(&text[..start]))
}

fn process_id(origin: &[u8]) -> Option<&str> {
    let id = origin.split(|&b| b == b' ').find_map(|word| word.strip_prefix(b"p="))?;
    str::from_utf8(id).ok()
}

/// A record's text. A tag such as `[magnum/pre]` looks like the name of a pod and has been taken off, so it is
/// put back.
fn with_tag<'a>(record: &Record<'a>) -> &'a [u8] {
    let lead = record.whole.strip_suffix(record.text).filter(|lead| lead.ends_with(b"] "));
    match lead.and_then(|lead| Some((lead, memchr::memrchr(b'[', lead)?))) {
        Some((lead, start)) if lead[start..].contains(&b'/') => &record.whole[start..],
        _ => record.text,
    }
}

impl Ansible {
    pub fn read(&mut self, record: &Record<'_>) -> Result<()> {
        if record.text.starts_with(b"{") {
            return Ok(());
        }
        self.margin = self.margin.or_else(|| first_margin(with_tag(record)));
        let Some(margin) = self.margin else { return Ok(()) };
        let process = process_id(record.origin);
        self.has_process_ids |= process.is_some();
        let whole = String::from_utf8_lossy(with_tag(record));
        let (tag, text) = margin.split(&whole);
        // In a `log_path` file, a line without the prefix continues a task's result.
        if self.has_process_ids && record.time.is_none() {
            if let Some(playbook) = self.playbooks.all.last_mut() {
                playbook.explain(text);
            }
            return Ok(());
        }
        if text.starts_with("PLAY [") {
            self.last_error = None;
        } else if (text.starts_with("ERROR! ") || text.starts_with("[ERROR]: "))
            && self.playbooks.all.last().is_some_and(Playbook::is_over)
        {
            self.last_error.get_or_insert((quoted(text.as_bytes()), record.place()));
        }
        let key = process.or(tag).unwrap_or_default();
        let index = match self.lanes.get_index_of(key) {
            Some(index) => index,
            None if Line::of(text).is_none() => return Ok(()),
            None => self.lanes.insert_full(key.to_owned(), Lane::default()).0,
        };
        let Lane { current, echoes } = &mut self.lanes[index];
        let printed = Printed { text: text.into(), time: record.time, position: record.position };
        let running =
            current.map(|index| &self.playbooks.all[index]).filter(|playbook| !playbook.is_over());
        echoes.pass(printed, running.map(Playbook::elapsed), |line| {
            self.playbooks.read(current, line)
        })?;
        if let Some((index, tag)) = current.zip(tag)
            && self.playbooks.all[index].tag.is_empty()
        {
            self.playbooks.all[index].tag = tag.into();
        }
        Ok(())
    }

    #[cfg(feature = "watch")]
    pub fn sleeps_through(&self, lines: &[u8]) -> bool {
        self.margin.is_none() && BANNERS.iter().all(|banner| banner.find(lines).is_none())
    }

    pub fn advice(&self) -> Option<Advice> {
        self.has_untimed.then_some(Advice::UntimedAnsible)
    }

    pub fn finish(&mut self) -> Result<Vec<Track>> {
        for Lane { current, echoes } in self.lanes.values_mut() {
            echoes.release(|line| self.playbooks.read(current, line))?;
        }
        let tracks =
            self.playbooks.all.drain(..).map(Playbook::finish).collect::<Result<Vec<_>>>()?;
        self.has_untimed = tracks.iter().any(Option::is_none);
        let mut tracks: Vec<_> = tracks.into_iter().flatten().collect();
        if let Some((track, (message, place))) = tracks.last_mut().zip(self.last_error.take()) {
            let (at, health) = (track.window().to, Health::failed(Some(message)));
            let seen = Sighting::new(at, Kind::Play, "ansible-playbook".into(), place);
            track.sight(Sighting { end: End::At(at), health, ..seen })?;
        }
        Ok(tracks)
    }
}

impl Playbooks {
    /// Gives a line to its lane's playbook, or to the new one that it begins.
    fn read(&mut self, current: &mut Option<usize>, printed: &Printed<'_>) -> Result<()> {
        let line = Line::of(&printed.text);
        let known = current.map(|index| &mut self.all[index]);
        let begun = match (&line, known) {
            (Some(Line::Zuul(upcoming)), known) => {
                if let (Upcoming::PostRun, Some(job)) = (upcoming, known) {
                    job.is_past_its_work = true;
                }
                self.is_zuul = true;
                if *upcoming == Upcoming::Job {
                    *current = None;
                }
                return Ok(());
            }
            (Some(Line::Play(_) | Line::Task { .. }), None) => Some(Playbook::default()),
            _ if self.is_zuul => None,
            (Some(Line::Play(name)), Some(known)) => {
                known.is_over_at(name, printed.time).then(Playbook::default)
            }
            (Some(Line::Profile { elapsed, .. }), Some(known)) => {
                known.is_past(*elapsed).then(|| known.split_off())
            }
            _ => None,
        };
        if let Some(playbook) = begun {
            *current = Some(self.all.len());
            self.all.push(playbook);
        }
        self.is_zuul |= matches!(line, Some(Line::Task { is_zuul: true, .. }));
        current.map_or(Ok(()), |index| self.all[index].read(line, printed))
    }
}
