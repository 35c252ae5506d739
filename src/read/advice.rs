//! What a file seems to be when no run can be read from it, and how to get one that works.

use crate::base::Text;
use crate::read::log::Record;

/// Lines enough to tell what an unknown file is.
const SAMPLE: usize = 200;

/// The most particular comes first, and is the one that is given.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Advice {
    #[error(
        "the configured patterns match, but the lines have no timestamps of a known form, such as \
         ISO 8601; add them when the log is written, for example with `ts '%FT%.T%z'`"
    )]
    UntimedPatterns,
    #[error(
        "this is Ansible output without the times of its tasks; run the playbook with \
         ANSIBLE_CALLBACKS_ENABLED=ansible.posix.profile_tasks, or with ANSIBLE_LOG_PATH set"
    )]
    UntimedAnsible,
    #[error(
        "this is output of {0} without timestamps or durations; add them when the log is written, \
         for example with `2>&1 | ts '%FT%.T%z'`"
    )]
    UntimedTool(Text),
    #[error(
        "this audit log shows no Service, CRD, workload or Helm release being created; it must \
         cover the bootstrap, with a policy that logs writes at level Metadata or above"
    )]
    IdleAudit,
    #[error(
        "this dump has capitalised keys, as kubectl 1.13 and older wrote them; save the objects with `kubectl get all,crds,nodes,events -A -o json`"
    )]
    CapitalisedDump,
    #[error(
        "this is a table from kubectl, whose ages are too coarse to compare; save the objects with \
         `kubectl get all,crds,nodes,events -A -o json`"
    )]
    Table,
    #[error(
        "this dump has no Service, workload or other object with a creation time, and no \
         kube-apiserver's log; save one with `kubectl get all,crds,nodes,events -A -o json`"
    )]
    EmptyDump,
    #[error(
        "this is a kube-apiserver's log, but it shows nothing being created: it is too old (before \
         1.9) or does not cover the bootstrap; use an audit log, or \
         `kubectl get all,crds,nodes,events -A -o json`"
    )]
    IdleServer,
    #[error(
        "these are kube-apiserver messages without their timestamps; keep each line's \
         `I0102 15:04:05.000000` header, and do not set --skip-headers"
    )]
    BareMessages,
    #[error(
        "this seems to be a log of {0}, but it shows no step; check that it covers the deployment"
    )]
    IdleTool(Text),
    #[error(
        "this is a Kubernetes program's log, but nothing in it shows a kube-apiserver at work; get \
         that with `kubectl -n kube-system logs -l component=kube-apiserver --tail=-1`"
    )]
    OtherProgram,
    #[error(
        "no reader knows this log, and nothing under `patterns` or `readers` in the configuration \
         matches a line of it; compare their `match` and `recognise` with the log"
    )]
    IdleRules,
    #[error(
        "no reader knows this log; say in bootdiff.yaml which lines matter:\n  \
         patterns:\n    - {{match: 'Installing (\\S+)', name: $1}}\n    \
         - {{match: 'Installed (\\S+)', name: $1, marks: end}}"
    )]
    UnknownLog,
}

impl Advice {
    /// Whether the file is a deployer's log that only lacks its times.
    pub fn lacks_clock(&self) -> bool {
        matches!(self, Self::UntimedAnsible | Self::UntimedTool(_))
    }
}

/// Looks at the beginning of a text that may turn out to be no source.
#[derive(Clone, Default)]
pub struct Unknown {
    lines: usize,
    has_stamps: bool,
    is_table: bool,
    has_capitalised_keys: bool,
}

impl Unknown {
    #[inline]
    pub fn read(&mut self, record: &Record<'_>) {
        if self.lines < SAMPLE {
            self.lines += 1;
            self.has_stamps |= record.time.is_some();
            self.has_capitalised_keys |=
                record.text.trim_ascii_start().starts_with(b"\"CreationTimestamp\":");
            self.is_table |= is_table_heading(&String::from_utf8_lossy(record.text));
        }
    }

    pub fn advice(&self) -> Option<Advice> {
        self.has_capitalised_keys
            .then_some(Advice::CapitalisedDump)
            .or(self.is_table.then_some(Advice::Table))
            .or(self.has_stamps.then_some(Advice::UnknownLog))
    }
}

fn is_table_heading(line: &str) -> bool {
    let has = |column| line.split_whitespace().any(|word| word == column);
    !line.contains(char::is_lowercase)
        && (has("NAME") && has("AGE") || has("SEEN") && has("REASON"))
}
