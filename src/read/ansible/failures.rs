//! Which failures stand, and what they said. Only the recap tells whether one was rescued.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::turn::Task;
use crate::base::{Text, shortened};

const MESSAGE_CHARS: usize = 200;
/// What a command's module says, when only the command's own output tells why.
const VAGUE: [&str; 3] = ["non-zero return code", "MODULE FAILURE", "The command exited with"];

#[derive(Clone, Default)]
pub struct Failures {
    /// Each host's latest failure and the one before, in case the latest is ignored.
    suspects: BTreeMap<String, [Option<TaskFailure>; 2]>,
    confirmed: Vec<TaskFailure>,
    /// The host whose result is being printed, while it has not said why.
    explaining: Option<String>,
}

#[derive(Clone)]
pub struct TaskFailure {
    pub task: Task,
    host: String,
    said: Option<String>,
    host_went_on: bool,
}

impl TaskFailure {
    fn of(task: &Task, host: &str, said: Option<String>) -> Self {
        Self { task: task.clone(), host: host.into(), said, host_went_on: false }
    }

    pub fn message(&self) -> Option<Text> {
        let parts = [&self.host, self.said.as_deref().unwrap_or_default()];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        (!parts.is_empty()).then(|| shortened(&parts.join(": "), MESSAGE_CHARS).into())
    }
}

/// The reason in a result that is printed as JSON after its host.
fn reason(result: &str) -> Option<String> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Printout {
        msg: serde_json::Value,
        stderr: String,
    }

    let (head, _) = result.rsplit_once(" => {")?;
    let Printout { msg, stderr } =
        serde_json::from_str(&result[head.len() + " => ".len()..]).ok()?;
    let said = msg.as_str().and_then(|msg| msg.lines().next());
    let printed = stderr.lines().rfind(|line| !line.trim().is_empty());
    said.filter(|said| !is_vague(said)).or(printed).or(said).map(str::to_owned)
}

fn is_vague(said: &str) -> bool {
    VAGUE.iter().any(|vague| said.starts_with(vague))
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
            let said = reason(result);
            self.explaining = said.is_none().then(|| host.to_owned());
            let [latest, earlier] = self.suspects.entry(host.to_owned()).or_default();
            *earlier = latest.replace(TaskFailure::of(task, host, said));
        }
    }

    /// Takes a further line of a result that is printed as YAML or as indented JSON.
    pub fn explain(&mut self, line: &str) {
        let suspect = self.explaining.as_ref().and_then(|host| self.suspects.get_mut(host));
        let (Some([Some(latest), _]), Some((key, value))) = (suspect, line.split_once(": ")) else {
            return;
        };
        let value = value.trim_matches([' ', ',', '"', '\'']);
        if matches!(key.trim_matches([' ', '"']), "msg" | "stderr")
            && value.contains(char::is_alphabetic)
            && latest.said.as_deref().is_none_or(is_vague)
        {
            latest.said = Some(value.to_owned());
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
                self.confirmed.extend(last_task.map(|task| TaskFailure::of(task, host, None)));
            }
            _ => {}
        }
    }

    pub fn blame(&mut self, task: Option<&Task>, said: &str) {
        self.confirmed.extend(task.map(|task| TaskFailure::of(task, "", Some(said.into()))));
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
