//! A progress line for reads that take over a second.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const PATIENCE: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(100);

/// Runs `work`, which reports the bytes that it reads.
pub fn showing<T>(paths: &[PathBuf], work: impl FnOnce(&(dyn Fn(u64) + Sync)) -> T) -> T {
    if !super::terminal::can_show_progress() {
        return work(&|_| ());
    }
    let read = &AtomicU64::new(0);
    let (working, done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let is_still_at_it = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if is_still_at_it(PATIENCE) {
                let bar = bar(paths);
                while is_still_at_it(REFRESH) {
                    bar.set_position(read.load(Ordering::Relaxed));
                    bar.tick();
                }
                bar.finish_and_clear();
            }
        });
        let _working = working;
        work(&|bytes| _ = read.fetch_add(bytes, Ordering::Relaxed))
    })
}

/// A bar where the size is known, and a count for a pipe or a directory.
fn bar(paths: &[PathBuf]) -> ProgressBar {
    let size = |path: &PathBuf| {
        path.metadata().ok().filter(std::fs::Metadata::is_file).map(|file| file.len())
    };
    let (bar, template) = match paths.iter().map(size).sum() {
        Some(total) => (ProgressBar::new(total), "reading {bar:30} {bytes} of {total_bytes}"),
        None => (ProgressBar::new_spinner(), "reading {spinner} {bytes}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}
