//! A shortcut past the fields that a collector repeats before every record.
//!
//! From one line to the next, little but the time of day changes in them. So what they meant on the
//! line before still holds, and only that time is read again.

use super::Position;
use super::records::Context;
use crate::base::stamp;

/// The fields before one record, and what was made of them.
#[derive(Clone)]
pub struct Lead {
    /// The bytes before the time of day, and those after it.
    before: Vec<u8>,
    after: Vec<u8>,
    context: Context,
    pub origin: Vec<u8>,
}

impl Lead {
    /// Nothing, unless `fields` hold the context's time of day and no other.
    pub fn of(fields: &[u8], context: Context, origin: &[u8]) -> Option<Self> {
        let starts = memchr::memchr_iter(b':', fields).filter_map(|colon| colon.checked_sub(2));
        let mut times = starts.filter_map(|at| Some((at, stamp::time_of_day_in(&fields[at..])?)));
        let (before, after) = match (times.next(), context.time_of_day()) {
            (None, None) => (fields, &[][..]),
            (Some((at, (time, rest))), Some(known)) if time == known => (&fields[..at], rest),
            _ => return None,
        };
        let lead =
            || Self { before: before.into(), after: after.into(), context, origin: origin.into() };
        times.next().is_none().then(lead)
    }

    /// The context of a line that begins with these fields, and the rest of it.
    #[inline]
    pub fn strip<'a>(&self, line: &'a [u8], position: Position) -> Option<(Context, &'a [u8])> {
        let mut context = self.context;
        context.position = position;
        let mut rest =
            if self.before.is_empty() { line } else { line.strip_prefix(&*self.before)? };
        if context.time_of_day().is_some() {
            let (time, after) = stamp::time_of_day_in(rest)?;
            context.set_time_of_day(time);
            rest = after.strip_prefix(&*self.after)?;
        }
        Some((context, rest))
    }
}
