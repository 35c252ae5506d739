//! Ansible's output: `log_path`, `profile_tasks`, Zuul, or any timestamp before each line.

mod failures;
mod line;
mod run;
mod step;

use std::collections::HashMap;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use self::line::{Line, Margin};
use self::run::Run;
use super::{Part, Reader, Result};
use crate::log::{Form, Record};

static BANNERS: LazyLock<[Finder<'static>; 2]> =
    LazyLock::new(|| ["PLAY [", "TASK ["].map(Finder::new));

/// Tells the runs in a file apart.
#[derive(Default)]
pub struct Ansible {
    margin: Option<Margin>,
    runs: Vec<Run>,
    /// The latest run of each process. Playbooks that share a `log_path` interleave.
    by_process: HashMap<Option<u32>, usize>,
    /// A Zuul job runs many playbooks, which are one run.
    is_zuul: bool,
    has_process_ids: bool,
}

impl Ansible {
    fn begin(&mut self, process: Option<u32>, run: Run) -> usize {
        self.by_process.insert(process, self.runs.len());
        self.runs.push(run);
        self.runs.len() - 1
    }
}

fn first_margin(text: &[u8]) -> Option<Margin> {
    let start = BANNERS.iter().find_map(|banner| banner.find(text))?;
    Line::of(&String::from_utf8_lossy(&text[start..]))?;
    Margin::of(&String::from_utf8_lossy(&text[..start]))
}

fn process_id(origin: &[u8]) -> Option<u32> {
    let id = origin.split(|&b| b == b' ').find_map(|word| word.strip_prefix(b"p="))?;
    str::from_utf8(id).ok()?.parse().ok()
}

impl Reader for Ansible {
    fn read(&mut self, record: &Record<'_>) -> Result<()> {
        if !matches!(record.form, Form::Text) || record.text.starts_with(b"{") {
            return Ok(());
        }
        self.margin = self.margin.or_else(|| first_margin(record.text));
        let Some(margin) = self.margin else { return Ok(()) };
        let process = process_id(record.origin);
        self.has_process_ids |= process.is_some();
        // In a `log_path` file, a line without the prefix continues a task's result.
        if self.has_process_ids && record.time.is_none() {
            return Ok(());
        }
        let text = String::from_utf8_lossy(record.text);
        let line = margin.strip(&text).and_then(Line::of);
        let current = self.by_process.get(&process).copied();
        let index = match (&line, current) {
            (Some(Line::Zuul { is_new_job }), _) => {
                self.is_zuul = true;
                if *is_new_job {
                    self.by_process.clear();
                }
                return Ok(());
            }
            (Some(Line::Play(name)), Some(index))
                if self.runs[index].is_over_at(name) && !self.is_zuul =>
            {
                self.begin(process, Run::default())
            }
            (Some(Line::Profile { elapsed, .. }), Some(index))
                if self.runs[index].is_past(*elapsed) && !self.is_zuul =>
            {
                let next = self.runs[index].split_off();
                self.begin(process, next)
            }
            (_, Some(index)) => index,
            (Some(Line::Play(_) | Line::Task { .. }), None) => self.begin(process, Run::default()),
            (_, None) => return Ok(()),
        };
        self.is_zuul |= matches!(line, Some(Line::Task { is_zuul: true, .. }));
        self.runs[index].read(line, record)
    }

    fn runs(&self) -> usize {
        self.runs.len()
    }

    fn advice(&self) -> Option<&'static str> {
        (!self.runs.is_empty()).then_some(
            "this is Ansible output without the times of its tasks; run the playbook with \
             ANSIBLE_CALLBACKS_ENABLED=ansible.posix.profile_tasks, or with ANSIBLE_LOG_PATH set",
        )
    }

    fn finish(self: Box<Self>) -> Result<Vec<Part>> {
        self.runs.into_iter().filter_map(|run| run.finish().transpose()).collect()
    }
}
