//! A folder of saved runs, which several jobs may add to at once.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::base::Error;
use crate::timeline::saved::timeline::Document;
use crate::timeline::{Timeline, saved};

/// Only a file that has both this first line and a saved run's name is ever deleted.
const MARK: &str = "# Written by `bootdiff save`, which may delete it again.\n";

impl Timeline {
    /// Adds the run whatever its health.
    pub(crate) fn add_to(
        &self,
        folder: &Path,
        keep: Option<NonZeroUsize>,
    ) -> Result<PathBuf, Error> {
        let name = folder.to_string_lossy();
        let text = MARK.to_owned()
            + &saved::to_yaml(&Document::from(self)).map_err(|why| Error::new(&name, why))?;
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
        if let Some(number) = saved::saved_number(&entry.file_name().to_string_lossy()) {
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
            .join(saved::saved_name(numbered(folder)?.last().map_or(1, |(newest, _)| newest + 1)));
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
