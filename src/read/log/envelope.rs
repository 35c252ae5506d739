//! Peels a line from the outside in, until a program's own text is left.
//!
//! Each layer may tell the time and the writer. Layers nest in any order.

use std::{io, mem};

use super::json::{self, JsonRecord};
use super::lead::Lead;
use super::lines::{self, Line};
use super::prefix::{self, Field};
use super::records::{Context, Records};
use super::{Calendar, Form, Position, Sink, TooLong, klog};
use crate::base::limits;

/// Past this, the rest of a line is taken as text. Real collectors nest two or three deep.
const LAYERS: usize = 8;
/// Unfinished lines that are kept at once: one for each stream of each writer.
const OPEN_LINES: usize = 64;

#[derive(Clone)]
pub struct Envelopes<S> {
    pub records: Records<S>,
    /// The section's title, then the labels of the current line.
    origin: Vec<u8>,
    title_bytes: usize,
    unfinished: Vec<Unfinished>,
    lead: Option<Lead>,
    docker_payload: Vec<u8>,
    scratch: Vec<u8>,
}

#[derive(Clone)]
struct Unfinished {
    origin: Vec<u8>,
    is_stderr: bool,
    context: Context,
    text: Vec<u8>,
}

impl<S: Sink> Envelopes<S> {
    pub fn new(records: Records<S>) -> Self {
        let (origin, title_bytes, unfinished, lead, docker_payload, scratch) = Default::default();
        Self { records, origin, title_bytes, unfinished, lead, docker_payload, scratch }
    }

    #[inline]
    pub fn open(&mut self, line: &Line<'_>) -> io::Result<()> {
        self.origin.truncate(self.title_bytes);
        let (text, context) = (line.text, Context::at(line.position));
        if line.may_be_styled && lines::may_be_styled(text) {
            return self.peel(&lines::unstyled(text), context);
        } else if let Some(header) = klog::header(text) {
            return self.records.klog(b"", header, text, &context, &self.origin);
        } else if !self.unfinished.is_empty() {
            return self.peel(text, context);
        } else if text.starts_with(b"{") {
            return self.open_object(text, context);
        }
        if let Some(lead) = &self.lead
            && let Some((context, rest)) = lead.strip(text, line.position)
            && let Some(header) = klog::header(rest)
        {
            return self.records.klog(b"", header, rest, &context, &lead.origin);
        }
        self.peel(text, context)
    }

    #[inline]
    fn open_object(&mut self, line: &[u8], mut context: Context) -> io::Result<()> {
        let mut payload = mem::take(&mut self.docker_payload);
        let done = match json::docker_line(line, &mut payload) {
            Some((is_stderr, stamp)) => {
                context.note(stamp);
                context.layers += 1;
                let whole = payload
                    .strip_suffix(b"\n")
                    .filter(|text| memchr::memchr(b'\n', text).is_none());
                match whole.and_then(|text| Some((text, klog::header(text)?))) {
                    Some((text, header)) => {
                        self.records.klog(b"", header, text, &context, &self.origin)
                    }
                    None => self.join(&payload, is_stderr, payload.ends_with(b"\n"), context),
                }
            }
            None => self.unwrapped(line, line, context),
        };
        self.docker_payload = payload;
        done
    }

    /// Opens what was found inside a document, which may be several lines.
    pub fn open_for(&mut self, writer: &[u8], text: &[u8], position: Position) -> io::Result<()> {
        self.origin.truncate(self.title_bytes);
        prefix::name_writer(&mut self.origin, writer);
        self.payload(text, Context::at(position))
    }

    pub fn finish(mut self) -> io::Result<(Calendar, S)> {
        while !self.unfinished.is_empty() {
            self.flush(0)?;
        }
        self.records.finish()
    }

    fn peel_styled(&mut self, text: &[u8], context: Context) -> io::Result<()> {
        if !lines::may_be_styled(text) {
            return self.peel(text, context);
        }
        self.peel(&lines::unstyled(text), context)
    }

    fn peel(&mut self, line: &[u8], mut context: Context) -> io::Result<()> {
        let is_outermost = context.layers == 0;
        // Files that were joined keep their byte order marks, and crashes leave runs of zeros.
        let mut whole = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line);
        let mut text = &whole[whole.iter().take_while(|&&b| b == 0).count()..];
        let (mut previous, mut stamped) = (None, false);
        while context.layers < LAYERS && !text.starts_with(b"{") {
            if let Some(header) = klog::header(text) {
                if is_outermost {
                    self.lead = Lead::of(&line[..line.len() - text.len()], context, &self.origin);
                }
                return self.records.klog(b"", header, text, &context, &self.origin);
            }
            let Some((field, rest)) = prefix::field(text, previous.take(), stamped) else { break };
            (text, context.layers) = (rest, context.layers + 1);
            match field {
                Field::Time { label, stamp } => {
                    prefix::name_writer(&mut self.origin, label);
                    context.note(stamp);
                    (previous, stamped) = (Some(stamp), true);
                }
                Field::Label(label) => prefix::name_writer(&mut self.origin, label),
                // A line that came in one piece needs no joining.
                Field::Piece { is_last: true, .. }
                    if self.unfinished.is_empty()
                        && text.first().is_some_and(u8::is_ascii_graphic) =>
                {
                    (whole, stamped) = (text, false);
                }
                Field::Piece { is_stderr, is_last } => {
                    return self.join(text, is_stderr, is_last, context);
                }
            }
        }
        self.unwrapped(text, whole, context)
    }

    /// What is left may still follow a lead of unknown shape, which ends where a record begins.
    fn unwrapped(&mut self, text: &[u8], whole: &[u8], context: Context) -> io::Result<()> {
        if let Some(title) = prefix::section(text) {
            self.origin.clear();
            prefix::name_writer(&mut self.origin, title);
            (self.title_bytes, self.lead) = (self.origin.len(), None);
            return self.records.release();
        }
        if self.records.continues_value(text) {
            return Ok(());
        }
        let outer_bytes = self.origin.len();
        if context.layers < LAYERS
            && let Some(start) = memchr::memchr(b'{', text)
        {
            let (lead, object) = text.split_at(start);
            let is_pod = prefix::names_pod(lead);
            if lead.trim_ascii().is_empty()
                || is_pod
                || (json::is_familiar(object) && !lead.contains(&b'"'))
            {
                prefix::name_writer(&mut self.origin, if is_pod { lead } else { b"" });
                if self.object(object, context)? {
                    return Ok(());
                }
                self.origin.truncate(outer_bytes);
            }
        }
        let Some((start, header)) = klog::find(text) else {
            return self.records.text(text, whole, &context, &self.origin);
        };
        let (lead, record) = text.split_at(start);
        if prefix::names_pod(lead) {
            prefix::name_writer(&mut self.origin, lead);
        }
        self.records.klog(lead, header, record, &context, &self.origin)
    }

    /// Returns false if the text is no JSON object after all.
    fn object(&mut self, text: &[u8], mut context: Context) -> io::Result<bool> {
        if let Some(stamp) = json::audit_stamp(text) {
            context.note(stamp);
            self.records.single(Form::Text, text, text, &context, &self.origin)?;
            return Ok(true);
        }
        let Some(object) = JsonRecord::parse(text) else { return Ok(false) };
        let stamp = object.stamp();
        if let Some(stamp) = stamp {
            context.note(stamp);
        }
        context.layers += 1;
        if let Some(message) = object.message() {
            let (form, message) = match object.kubernetes_header() {
                Some((severity, caller)) if stamp.is_some() => (
                    Form::Kubernetes { severity, caller },
                    object.as_klog(&message, &mut self.scratch),
                ),
                _ => (Form::Text, &*message),
            };
            self.records.single(form, message, text, &context, &self.origin)?;
        } else if let Some(payload) = object.payload() {
            object.name_writer(&mut self.origin);
            match object.docker_stream() {
                Some(is_stderr) => {
                    self.join(&payload, is_stderr, payload.ends_with(b"\n"), context)?
                }
                None => {
                    text.clone_into(&mut self.records.fields);
                    self.payload(&payload, context)?;
                    self.records.fields.clear();
                }
            }
        } else {
            self.records.single(Form::Text, text, text, &context, &self.origin)?;
        }
        Ok(true)
    }

    fn payload(&mut self, payload: &[u8], context: Context) -> io::Result<()> {
        let outer = self.origin.len();
        let mut from = 0;
        for end in memchr::memchr_iter(b'\n', payload).chain([payload.len()]) {
            let line = &payload[from..end];
            from = end + 1;
            if !line.is_empty() {
                self.origin.truncate(outer.max(self.title_bytes));
                self.peel_styled(line.strip_suffix(b"\r").unwrap_or(line), context)?;
            }
        }
        Ok(())
    }

    fn waiting(&self, is_stderr: bool, context: &Context) -> Option<usize> {
        self.unfinished.iter().position(|line| {
            (line.is_stderr, line.context.layers) == (is_stderr, context.layers)
                && line.origin == self.origin
        })
    }

    fn join(
        &mut self,
        piece: &[u8],
        is_stderr: bool,
        is_last: bool,
        context: Context,
    ) -> io::Result<()> {
        let index = match self.waiting(is_stderr, &context) {
            Some(index) => index,
            None if is_last => return self.payload(piece, context),
            None => {
                if self.unfinished.len() >= OPEN_LINES {
                    self.flush(0)?;
                }
                let origin = self.origin.clone();
                self.unfinished.push(Unfinished { origin, is_stderr, context, text: Vec::new() });
                self.unfinished.len() - 1
            }
        };
        self.unfinished[index].text.extend_from_slice(piece);
        if self.unfinished.iter().map(|line| line.text.len()).sum::<usize>() > limits::RECORD_BYTES
        {
            return Err(io::Error::other(TooLong(self.unfinished[index].context.position.line)));
        }
        if is_last { self.flush(index) } else { Ok(()) }
    }

    fn flush(&mut self, index: usize) -> io::Result<()> {
        let Unfinished { origin, context, text, .. } = self.unfinished.remove(index);
        let (current, title_bytes) = (mem::replace(&mut self.origin, origin), self.title_bytes);
        self.payload(&text, context)?;
        if self.title_bytes == title_bytes {
            self.origin = current;
        }
        Ok(())
    }
}
