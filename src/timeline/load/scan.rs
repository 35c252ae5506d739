//! Reads each member of an input with every source.

use std::io::{self, Read};

use crate::base::{Text, limits};
use crate::model::{Code, Facts, Warning};
use crate::read::input::{Member, Peeked};
use crate::read::log::{self, TooLong};
use crate::read::objects::Dump;
use crate::read::select::Log;
use crate::read::{Advice, Certainty, Found, OwnRules, Readers, document};
use crate::timeline::saved::{read as saved, saved_number};

/// From this many files, an input is a support bundle with a file for each kind and namespace.
const BUNDLE_FILES: usize = 20;

#[derive(Default)]
pub struct Scan<'a> {
    rules: OwnRules<'a>,
    pub logs: Vec<Log>,
    pub dump: Dump,
    /// Each with the name of its member.
    pub saved: Vec<(Text, Facts)>,
    /// The saved runs that cannot be read, each with its name and the reason.
    pub damaged_runs: Vec<String>,
    pub advice: Option<Advice>,
    pub has_content: bool,
    /// The members that gave nothing.
    barren: Vec<Barren>,
    members: usize,
}

struct Barren {
    name: Text,
    /// What is wrong with it, if it is something that bootdiff should have been able to read.
    trouble: Option<String>,
    is_empty_list: bool,
}

impl<'a> Scan<'a> {
    pub fn new(rules: OwnRules<'a>) -> Self {
        Self { rules, ..Self::default() }
    }

    pub fn member(&mut self, Member { name, text }: Member<'_>) -> io::Result<()> {
        let is_member = !name.is_empty();
        let (saved_before, is_baseline) = (self.saved.len(), saved_number(name).is_some());
        self.members += 1;
        // Damage to compressed data is left to the walk, which knows whether it can go on after it.
        let is_reported = text.is_err();
        match text.and_then(|text| self.text(name, text)) {
            Ok(()) if is_baseline && self.saved.len() == saved_before => {
                let why =
                    "this saved baseline is empty or damaged; delete it, or save the run again";
                self.damaged_runs.push(format!("{name}: {why}"));
                Ok(())
            }
            Err(error) if is_baseline => {
                self.damaged_runs.push(format!("{name}: {error}"));
                Ok(())
            }
            Err(error) if is_member && (is_reported || document::is_damage(&error)) => {
                let trouble = Some(error.to_string());
                self.barren.push(Barren { name: name.into(), trouble, is_empty_list: false });
                Ok(())
            }
            result => result,
        }
    }

    fn text(&mut self, name: &str, mut text: Peeked<'_>) -> io::Result<()> {
        let is_member = !name.is_empty();
        self.has_content |= !text.head().trim_ascii().is_empty();
        if is_member && is_binary(text.head()) {
            self.barren.push(Barren { name: name.into(), trouble: None, is_empty_list: false });
            return Ok(());
        } else if !saved::may_begin(text.head()) {
            return self.read(name, &mut text);
        }
        let mut bytes = Vec::new();
        text.by_ref().take(limits::TIMELINE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        match saved::parse(&bytes) {
            Ok(Some(facts)) => self.saved.push((name.into(), facts)),
            Ok(None) => self.read(name, &mut bytes.chain(text))?,
            // A job's artefacts often hold its own reports.
            Err(saved::Error::Report(_)) if is_member => {}
            Err(error) => return Err(io::Error::other(error)),
        }
        Ok(())
    }

    /// The members that should have given something and did not. In a support bundle, many lists are
    /// empty with good reason.
    pub fn unread(&self) -> Vec<Text> {
        let barren =
            self.barren.iter().filter(|file| !file.is_empty_list || self.members < BUNDLE_FILES);
        barren.map(|file| file.name.clone()).take(limits::UNREAD_FILES).collect()
    }

    /// Each member that could not be read, with the reason.
    pub fn troubles(&self) -> impl Iterator<Item = String> {
        self.barren
            .iter()
            .filter_map(|file| Some(format!("{}: {}", file.name, file.trouble.as_ref()?)))
    }

    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        self.troubles().map(|trouble| {
            Warning::new(Code::UnreadableFile, format!("{trouble}. The other files were read"))
        })
    }

    /// Reads a text of documents or a log.
    fn read(&mut self, name: &str, text: &mut impl Read) -> io::Result<()> {
        let file = Some(Text::from(name)).filter(|file| !file.is_empty());
        let mut readers = Readers::new(self.rules);
        let (mut head, mut has_objects, mut pod_logs) = (Vec::new(), false, Vec::new());
        let syntax = document::recognise(text, &mut head)?;
        let text = &mut head.chain(text);
        let mut objects = |item| {
            has_objects |= self.dump.add(&item, file.as_ref()).map_err(io::Error::other)?;
            Ok(())
        };
        let calendar = match syntax {
            Some(syntax) => document::read(text, syntax, &mut objects, &mut pod_logs, &mut readers),
            None => log::read(text, &mut readers),
        };
        self.dump.end_file();
        self.dump.pod_logs.extend(pod_logs);
        let Found { mut tracks, advice } = readers.finish()?;
        let is_ours = tracks.iter().any(|track| track.certainty > Certainty::None);
        let is_too_long =
            |error: &io::Error| error.get_ref().is_some_and(|inner| inner.is::<TooLong>());
        // One endless line in some other program's file is no reason to refuse its neighbours.
        if file.is_some() && !is_ours && calendar.as_ref().is_err_and(is_too_long) {
            return Ok(());
        }
        let calendar = calendar?;
        if let Some(name) = file.clone()
            && !is_ours
            && !has_objects
        {
            let trouble =
                advice.as_ref().filter(|advice| advice.lacks_clock()).map(Advice::to_string);
            self.barren.push(Barren { name, trouble, is_empty_list: syntax.is_some() });
        }
        let dump = self.dump.has_items().then_some(Advice::EmptyDump);
        self.advice = [self.advice.take(), advice, dump].into_iter().flatten().min();
        if let Some(file) = &file {
            for track in &mut tracks {
                track.set_file(file);
            }
        }
        if !tracks.is_empty() {
            self.logs.push(Log { name: file.unwrap_or_default(), calendar, tracks });
        }
        Ok(())
    }
}

/// Rotation and crashes leave zeros in a log too, but only between whole stretches of text.
fn is_binary(head: &[u8]) -> bool {
    let first = head.split(|&b| b == 0).find(|stretch| !stretch.is_empty()).unwrap_or_default();
    head.contains(&0) && (first.len() < 32 || first.iter().any(|&b| b < b'\t'))
}
