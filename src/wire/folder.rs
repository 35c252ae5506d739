//! A folder of saved runs, which several jobs may add to at once.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::error::{Error, ErrorKind};
use crate::model::{Tolerance, some_of};
use crate::timeline::Timeline;
use crate::wire::{self, timeline::Document};

/// Only a file that has both this first line and a saved run's name is ever deleted.
const MARK: &str = "# Written by `bootdiff save`, which may delete it again.\n";

impl Timeline {
    pub(crate) fn save_in(
        &self,
        folder: &Path,
        keep: Option<NonZeroUsize>,
        tolerance: &Tolerance,
    ) -> Result<PathBuf, Error> {
        let faults = self
            .faults()
            .filter(|fault| !tolerance.ignores(fault.owner()) && !fault.is_ignored(tolerance));
        if let Some(fault) = faults.clone().min_by_key(|fault| fault.is_unfinished()) {
            let state = if fault.is_unfinished() { "is unfinished" } else { "failed" };
            let mut owners: IndexSet<_> = faults.map(|fault| fault.owner().clone()).collect();
            owners.sort_by_key(|name| self.schedule().components.get_index_of(name));
            // Of several, all but one may be victims, and ignoring those would hide their own faults.
            let (place, remedy) = match &Vec::from_iter(owners)[..] {
                [only] => (
                    fault.seen.name.to_string(),
                    format!("save a run that succeeded, or list `{only}` under `ignore`"),
                ),
                several => (
                    some_of(several, 3),
                    "save a run that succeeded; `bootdiff timeline` shows each failure".into(),
                ),
            };
            return Err(ErrorKind::Unhealthy.about(
                self.label(),
                format!("this run {state} in {place}, so it cannot be a baseline; {remedy}"),
            ));
        }
        if matches!(self.touched(), (0, 1..)) {
            return Err(ErrorKind::Unhealthy.about(self.label(), "this run left everything untouched, so it has no times to serve as a baseline; save a run that deployed something"));
        }
        self.add_to(folder, keep)
    }

    /// Adds the run whatever its health.
    pub(crate) fn add_to(
        &self,
        folder: &Path,
        keep: Option<NonZeroUsize>,
    ) -> Result<PathBuf, Error> {
        let name = folder.to_string_lossy();
        let text = MARK.to_owned()
            + &wire::to_yaml(&Document::from(self)).map_err(|why| Error::new(&name, why))?;
        let saved = add(folder, &text).and_then(|path| prune(folder, keep).map(|()| path));
        saved.map_err(|why| {
            Error::new(
                &name,
                format!("cannot be written: {why}; check that it is a writable folder with room"),
            )
        })
    }
}

/// The saved runs' numbers and paths, oldest first.
fn numbered(folder: &Path) -> io::Result<Vec<(u64, PathBuf)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if let Some(number) = wire::saved_number(&entry.file_name().to_string_lossy()) {
            found.push((number, entry.path()));
        }
    }
    found.sort();
    Ok(found)
}

fn add(folder: &Path, text: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    // Readers pass over `.tmp`. Opened by hand, so that it gets the usual permissions.
    let mut staged = tempfile::Builder::new()
        .prefix(".bootdiff-")
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?;
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    loop {
        let path = folder
            .join(wire::saved_name(numbered(folder)?.last().map_or(1, |(newest, _)| newest + 1)));
        match staged.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            // Another job has just taken this number.
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => staged = taken.file,
            Err(failure) => return Err(failure.error),
        }
    }
}

fn prune(folder: &Path, keep: Option<NonZeroUsize>) -> io::Result<()> {
    let is_marked = |path: &PathBuf| {
        let mut head = [0; MARK.len() - 1];
        File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
            && MARK.as_bytes().starts_with(&head)
    };
    let marked = numbered(folder)?.into_iter().map(|(_, path)| path).filter(is_marked);
    for old in marked.rev().skip(keep.map_or(usize::MAX, NonZeroUsize::get)) {
        match fs::remove_file(old) {
            // Another job may be pruning too.
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}
