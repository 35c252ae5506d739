//! Which failures stand, and what they said. Only the recap tells whether one was rescued.

use std::collections::BTreeMap;

use super::turn::Task;
use crate::base::shortened;
use crate::model::{Trouble, Witness};
use crate::read::last_words::{self, LastWords};

const MESSAGE_CHARS: usize = 200;
/// The fields of a result that hold what the task said. Those that say most come last.
const PRINTED: [&str; 5] = ["msg", "stdout", "module_stdout", "stderr", "module_stderr"];

#[derive(Clone, Default)]
pub struct Failures {
    /// Each host's latest failure and the one before, in case the latest is ignored.
    suspects: BTreeMap<String, [Option<TaskFailure>; 2]>,
    confirmed: Vec<TaskFailure>,
    /// The host whose result is being printed.
    explaining: Option<String>,
}

#[derive(Clone)]
pub struct TaskFailure {
    pub task: Task,
    host: String,
    words: LastWords,
    host_went_on: bool,
}

impl TaskFailure {
    fn of(task: &Task, host: &str, words: LastWords) -> Self {
        Self { task: task.clone(), host: host.into(), words, host_went_on: false }
    }

    /// Its message is its host with the line that says most, and the other lines are its last words.
    pub fn trouble(&self) -> Trouble {
        let mut lines = self.words.pick();
        let said = last_words::most_telling(&lines).cloned();
        lines.retain(|line| Some(line) != said.as_ref());
        let mut parts = vec![&*self.host, said.as_deref().unwrap_or_default()];
        parts.retain(|part| !part.is_empty());
        let message =
            (!parts.is_empty()).then(|| shortened(&parts.join(": "), MESSAGE_CHARS).into());
        Trouble { message, witness: Witness::of_words(lines), ..Trouble::default() }
    }
}

/// What a result says that is printed as JSON after its host. Nothing, if it goes on in further lines.
fn words_of(result: &str) -> Option<LastWords> {
    let (head, _) = result.rsplit_once(" => {")?;
    let fields: serde_json::Value =
        serde_json::from_str(&result[head.len() + " => ".len()..]).ok()?;
    let mut words = LastWords::default();
    for text in PRINTED.iter().filter_map(|field| fields[field].as_str()) {
        words.hear_all(text.as_bytes());
    }
    Some(words)
}

impl Failures {
    /// Takes a host's result, with its text if it is a failure.
    pub fn note(&mut self, host: &str, task: &Task, failure: Option<&str>) {
        self.explaining = None;
        if let Some([Some(latest), _]) = self.suspects.get_mut(host) {
            if latest.task == *task {
                return;
            }
            latest.host_went_on = true;
        }
        if let Some(result) = failure {
            let said = words_of(result);
            self.explaining = said.is_none().then(|| host.to_owned());
            let [latest, earlier] = self.suspects.entry(host.to_owned()).or_default();
            *earlier = latest.replace(TaskFailure::of(task, host, said.unwrap_or_default()));
        }
    }

    /// Takes a further line of a result that is printed as YAML or as indented JSON.
    pub fn explain(&mut self, line: &str) {
        let suspect = self.explaining.as_ref().and_then(|host| self.suspects.get_mut(host));
        let (Some([Some(latest), _]), Some((key, value))) = (suspect, line.split_once(": ")) else {
            return;
        };
        let value = value.trim_matches([' ', ',', '"', '\'']);
        if PRINTED.contains(&key.trim_matches([' ', '"'])) && value.contains(char::is_alphabetic) {
            latest.words.hear_all(value.replace("\\n", "\n").as_bytes());
        }
    }

    pub fn ignore(&mut self, task: Option<&Task>) {
        for [latest, earlier] in self.suspects.values_mut() {
            if latest.as_ref().map(|suspect| &suspect.task) == task {
                *latest = earlier.take();
            }
        }
    }

    /// The recap counts a failure for `host`. If none was seen at all, it was the last task's.
    pub fn confirm(&mut self, host: &str, last_task: Option<&Task>) {
        match self.suspects.remove(host) {
            Some([Some(latest), _]) => self.confirmed.push(latest),
            _ if self.confirmed.is_empty() => {
                self.confirmed.extend(
                    last_task.map(|task| TaskFailure::of(task, host, LastWords::default())),
                );
            }
            _ => {}
        }
    }

    pub fn blame(&mut self, task: Option<&Task>, said: &str) {
        let mut words = LastWords::default();
        words.hear(said.as_bytes());
        self.confirmed.extend(task.map(|task| TaskFailure::of(task, "", words)));
    }

    pub fn forget_unconfirmed(&mut self) {
        self.suspects.clear();
    }

    /// Without a recap, a failure stands if its host did nothing more.
    pub fn standing(self, has_recap: bool) -> impl Iterator<Item = TaskFailure> {
        let latest = self.suspects.into_values().filter_map(|[latest, _]| latest);
        let stopped = latest.filter(move |suspect| !has_recap && !suspect.host_went_on);
        self.confirmed.into_iter().chain(stopped)
    }
}
