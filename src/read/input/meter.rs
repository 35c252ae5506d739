//! Counts the bytes that are read and those that they expand to.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;

use super::ReadFailure;
use crate::base::limits;

#[derive(Clone)]
pub struct Meter<'a> {
    counts: Rc<Counts>,
    progress: &'a (dyn Fn(u64) + Sync),
}

#[derive(Default)]
struct Counts {
    input: Cell<u64>,
    expanded: Cell<u64>,
}

pub struct Metered<'a, R> {
    reader: R,
    meter: Meter<'a>,
    is_input: bool,
}

impl<'a> Meter<'a> {
    pub fn new(progress: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { counts: Rc::default(), progress }
    }

    pub fn input<R>(&self, reader: R) -> Metered<'a, R> {
        Metered { reader, meter: self.clone(), is_input: true }
    }

    /// Wraps a decompressor, and fails once it has expanded the input past the limit.
    pub fn expanded<R>(&self, reader: R) -> Metered<'a, R> {
        Metered { reader, meter: self.clone(), is_input: false }
    }
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        let Counts { input, expanded } = &*self.meter.counts;
        if self.is_input {
            input.set(input.get() + count as u64);
            (self.meter.progress)(count as u64);
        } else {
            expanded.set(expanded.get() + count as u64);
            if expanded.get() > limits::EXPANSION_GRACE.max(input.get() * limits::EXPANSION) {
                return Err(io::Error::other(ReadFailure::TooExpanded));
            }
        }
        Ok(count)
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}
