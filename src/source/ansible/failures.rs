//! Which failures stand. Only the recap tells whether one was rescued.

use std::collections::HashMap;

pub struct Failures<T> {
    /// Each host's latest failure and the one before, in case the latest is ignored.
    suspects: HashMap<String, [Option<Suspect<T>>; 2]>,
    confirmed: Vec<T>,
}

struct Suspect<T> {
    task: T,
    host_went_on: bool,
}

impl<T> Default for Failures<T> {
    fn default() -> Self {
        Self { suspects: HashMap::new(), confirmed: Vec::new() }
    }
}

impl<T: Clone + PartialEq> Failures<T> {
    pub fn note(&mut self, host: &str, task: &T, has_failed: bool) {
        if let Some([Some(latest), _]) = self.suspects.get_mut(host) {
            if latest.task == *task {
                return;
            }
            latest.host_went_on = true;
        }
        if has_failed {
            let [latest, earlier] = self.suspects.entry(host.to_owned()).or_default();
            *earlier = latest.replace(Suspect { task: task.clone(), host_went_on: false });
        }
    }

    pub fn ignore(&mut self, task: Option<&T>) {
        for [latest, earlier] in self.suspects.values_mut() {
            if latest.as_ref().map(|suspect| &suspect.task) == task {
                *latest = earlier.take();
            }
        }
    }

    /// The recap counts a failure for `host`. If none was seen at all, it was the last task's.
    pub fn confirm(&mut self, host: &str, last_task: Option<&T>) {
        match self.suspects.remove(host) {
            Some([Some(latest), _]) => self.confirmed.push(latest.task),
            _ if self.confirmed.is_empty() => self.blame(last_task),
            _ => {}
        }
    }

    pub fn blame(&mut self, task: Option<&T>) {
        self.confirmed.extend(task.cloned());
    }

    pub fn forget_unconfirmed(&mut self) {
        self.suspects.clear();
    }

    /// Without a recap, a failure stands if its host did nothing more.
    pub fn into_tasks(self, has_recap: bool) -> impl Iterator<Item = T> {
        let latest = self.suspects.into_values().filter_map(|[latest, _]| latest);
        let stopped = latest.filter(move |suspect| !has_recap && !suspect.host_went_on);
        self.confirmed.into_iter().chain(stopped.map(|suspect| suspect.task))
    }
}
