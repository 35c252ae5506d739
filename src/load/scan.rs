//! Reads each member of an input with every source.

use std::io::{self, Read};

use crate::input::Member;
use crate::limits;
use crate::log::{self, Calendar, TooLong};
use crate::sighting::Sighting;
use crate::source::{Part, Pattern, Readers, Trust, Yield};
use crate::text::Text;
use crate::timeline::{Run, saved};

/// One file's parts.
pub struct Log {
    pub name: Text,
    pub calendar: Calendar,
    pub parts: Vec<Part>,
}

pub struct Scan<'a> {
    patterns: &'a [Pattern],
    pub logs: Vec<Log>,
    pub saved: Vec<(Run, Vec<Sighting>)>,
    pub advice: Option<&'static str>,
    pub has_content: bool,
    pub has_patterns: bool,
}

impl<'a> Scan<'a> {
    pub fn new(patterns: &'a [Pattern]) -> Self {
        let (logs, saved) = (Vec::new(), Vec::new());
        Self {
            patterns,
            logs,
            saved,
            advice: None,
            has_content: false,
            has_patterns: !patterns.is_empty(),
        }
    }

    pub fn member(&mut self, Member { name, mut text }: Member<'_>) -> io::Result<()> {
        let is_member = !name.is_empty();
        self.has_content |= !text.head().trim_ascii().is_empty();
        if is_member && is_binary(text.head()) {
            return Ok(());
        }
        if !saved::may_begin(text.head()) {
            return self.log(name, &mut text);
        }
        let mut bytes = Vec::new();
        text.by_ref().take(limits::TIMELINE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        match saved::parse(&bytes) {
            Ok(Some(facts)) => self.saved.push(facts),
            Ok(None) => self.log(name, &mut bytes.chain(text))?,
            // A job's artefacts often hold its own reports.
            Err(saved::Error::Report(_)) if is_member => {}
            Err(error) => return Err(io::Error::other(error)),
        }
        Ok(())
    }

    fn log(&mut self, name: &str, text: &mut dyn Read) -> io::Result<()> {
        let mut readers = Readers::new(self.patterns);
        let calendar = log::read(text, &mut readers);
        let Yield { mut parts, advice } = readers.finish().map_err(io::Error::other)?;
        let is_ours = parts.iter().any(|part| part.trust > Trust::None);
        let is_too_long =
            |error: &io::Error| error.get_ref().is_some_and(|inner| inner.is::<TooLong>());
        // One line of JSON that dumps a whole cluster is no reason to refuse its neighbours.
        if !name.is_empty() && !is_ours && calendar.as_ref().is_err_and(is_too_long) {
            return Ok(());
        }
        let (name, calendar) = (Text::from(name), calendar?);
        self.advice = self.advice.or(advice);
        if !name.is_empty() {
            parts.iter_mut().for_each(|part| part.set_file(&name));
        }
        if !parts.is_empty() {
            self.logs.push(Log { name, calendar, parts });
        }
        Ok(())
    }
}

/// Rotation and crashes leave zeros in a log too, but only between whole stretches of text.
fn is_binary(head: &[u8]) -> bool {
    let first = head.split(|&b| b == 0).find(|stretch| !stretch.is_empty()).unwrap_or_default();
    head.contains(&0) && (first.len() < 32 || first.iter().any(|&b| b < b'\t'))
}
