//! Unwrapped lines to records: a line may hold many, and a record may take many lines.

use std::io;

use super::clock::{Moment, Timekeeper};
use super::klog::{self, Header};
use super::{Calendar, Form, Position, Record, Severity, Sink};
use crate::base::Micros;
use crate::base::stamp::{Date, Stamp};

/// How much of a complaint is kept. Its meaning is in its beginning.
const HELD_BYTES: usize = 2048;

/// What the envelopes around a line have told so far.
#[derive(Clone, Copy)]
pub struct Context {
    pub position: Position,
    pub layers: usize,
    /// The innermost, which is closest to when the line was written.
    stamp: Option<Stamp>,
    with_year: Option<Stamp>,
}

impl Context {
    #[inline]
    pub fn at(position: Position) -> Self {
        Self { position, layers: 0, stamp: None, with_year: None }
    }

    #[inline]
    pub fn time_of_day(&self) -> Option<Micros> {
        self.stamp.map(|stamp| stamp.time)
    }

    #[inline]
    pub fn set_time_of_day(&mut self, time: Micros) {
        for stamp in self.stamp.iter_mut().chain(&mut self.with_year) {
            stamp.time = time;
        }
    }

    pub fn note(&mut self, stamp: Stamp) {
        // A bare time of day may be on a 12-hour clock or in any zone, so it does not replace a whole date.
        if stamp.date == Date::Unknown && self.with_year.is_some() {
            return;
        }
        self.stamp = Some(stamp);
        if matches!(stamp.date, Date::Full(_)) {
            self.with_year = Some(stamp);
        }
    }
}

#[derive(Clone)]
pub struct Records<S> {
    pub sink: S,
    clock: Timekeeper,
    held: HeldRecord,
    /// The JSON object whose payload is being read.
    pub fields: Vec<u8>,
}

/// A warning or an error whose following lines may belong to it. Other records say what matters
/// in their first line, and go out without being copied.
#[derive(Clone, Default)]
struct HeldRecord {
    start: Option<(Moment, Position)>,
    severity: Severity,
    /// Inside a value of several lines, where even a header is only text.
    in_value: bool,
    lead: Vec<u8>,
    origin: Vec<u8>,
    caller: Vec<u8>,
    text: Vec<u8>,
}

impl HeldRecord {
    fn append(&mut self, line: &[u8]) {
        if let Some(room) = HELD_BYTES.checked_sub(self.text.len() + 1) {
            self.text.push(b'\n');
            self.text.extend_from_slice(&line[..line.len().min(room)]);
        }
        self.in_value |= line.ends_with(b"=<");
    }
}

/// `strip_prefix`, but for the usual empty prefix: `memcmp` of nothing is very slow on AVX-512.
#[inline]
fn after<'a>(text: &'a [u8], prefix: &[u8]) -> Option<&'a [u8]> {
    if prefix.is_empty() { Some(text) } else { text.strip_prefix(prefix) }
}

fn refill(buffer: &mut Vec<u8>, bytes: &[u8]) {
    buffer.clear();
    if !bytes.is_empty() {
        buffer.extend_from_slice(&bytes[..bytes.len().min(HELD_BYTES)]);
    }
}

impl<S: Sink> Records<S> {
    pub fn new(sink: S) -> Self {
        Self { sink, clock: Timekeeper::default(), held: HeldRecord::default(), fields: Vec::new() }
    }

    /// Takes a line that begins with `header`, and every further record in it.
    #[inline]
    pub fn klog<'a>(
        &mut self,
        lead: &[u8],
        mut header: Header<'a>,
        mut line: &'a [u8],
        context: &Context,
        origin: &[u8],
    ) -> io::Result<()> {
        self.release()?;
        let mut position = context.position;
        let mut envelope = context.with_year.as_ref();
        loop {
            let time = self.clock.of_klog(header.date, header.time, envelope.take());
            let next = klog::find(&line[header.length..]);
            let end = next.as_ref().map_or(line.len(), |(start, _)| header.length + start);
            let text = line[header.length..end].trim_ascii_end();
            let Header { severity, caller, .. } = header;
            let in_value = text.ends_with(b"=<");
            if next.is_none() && (severity > Severity::Info || in_value) {
                let held = &mut self.held;
                (held.start, held.severity, held.in_value) =
                    (Some((time, position)), severity, in_value);
                refill(&mut held.lead, lead);
                refill(&mut held.origin, origin);
                refill(&mut held.caller, caller);
                refill(&mut held.text, text);
                return Ok(());
            }
            let (form, whole, time) =
                (Form::Kubernetes { severity, caller }, &line[..end], Some(time));
            self.sink.record(&Record { form, time, text, whole, fields: b"", origin, position })?;
            let Some((_, following)) = next else { return Ok(()) };
            (header, line) = (following, &line[end..]);
            position.offset += end as u64;
        }
    }

    /// Takes the line if it is part of the held record's `key=<` value.
    pub fn continues_value(&mut self, line: &[u8]) -> bool {
        let held = &mut self.held;
        if !held.in_value {
            return false;
        }
        let Some(rest) = after(line, &held.lead) else { return false };
        // klog indents by a tab, which journald turns into spaces and rsyslog into `#011`.
        let own_text = rest.strip_prefix(b"#011").unwrap_or(rest.trim_ascii_start());
        let is_indented = own_text.len() < rest.len();
        if is_indented {
            held.in_value = !rest.starts_with(b" >");
            held.append(own_text);
        }
        is_indented
    }

    /// Takes a line without a header, which may also continue the held record.
    pub fn text(
        &mut self,
        text: &[u8],
        whole: &[u8],
        context: &Context,
        origin: &[u8],
    ) -> io::Result<()> {
        let held = &mut self.held;
        if held.start.is_some()
            && after(&held.origin, origin).is_some()
            && let Some(rest) = after(text, &held.lead)
        {
            held.append(rest);
        }
        self.emit(Form::Text, text, whole, context, origin)
    }

    /// Takes a line that is one whole record.
    pub fn single(
        &mut self,
        form: Form<'_>,
        text: &[u8],
        whole: &[u8],
        context: &Context,
        origin: &[u8],
    ) -> io::Result<()> {
        self.release()?;
        self.emit(form, text, whole, context, origin)
    }

    fn emit(
        &mut self,
        form: Form<'_>,
        text: &[u8],
        whole: &[u8],
        context: &Context,
        origin: &[u8],
    ) -> io::Result<()> {
        let time = context.stamp.map(|stamp| self.clock.of_stamp(stamp));
        let (fields, position) = (&self.fields, context.position);
        self.sink.record(&Record { form, time, text, whole, fields, origin, position })
    }

    #[inline]
    pub fn release(&mut self) -> io::Result<()> {
        let Some((time, position)) = self.held.start.take() else { return Ok(()) };
        self.held.in_value = false;
        let HeldRecord { severity, caller, text, origin, .. } = &self.held;
        let (form, time) = (Form::Kubernetes { severity: *severity, caller }, Some(time));
        self.sink.record(&Record { form, time, text, whole: text, fields: b"", origin, position })
    }

    pub fn finish(mut self) -> io::Result<(Calendar, S)> {
        self.release()?;
        Ok((self.clock.calendar, self.sink))
    }
}
