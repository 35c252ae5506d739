//! The saved form of a timeline, `bootdiff/timeline/v1`.
//!
//! These types are the contract, apart from the ones that the rest of the code uses. Fields marked
//! `skip_deserializing` are written for people and other programs, and derived again on loading.

use std::collections::{BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Run, Timeline};
use crate::catalogue::Role;
use crate::sighting::{Complaint, Evidence, Kind, Place, Sighting};
use crate::source::{Source, TooManyMilestones};
use crate::text::Text;
use crate::time::Micros;
use crate::warning::{Code, Warning};
use crate::{limits, yaml};

pub const SCHEMA: &str = "bootdiff/timeline/v1";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("its schema is {0}, and this release reads {SCHEMA}; upgrade bootdiff")]
    Newer(Text),
    #[error("this is a report ({0}), not a run; give a log, or the output of `bootdiff timeline`")]
    Report(Text),
    #[error("the saved timeline is damaged: {0}; save it again with `bootdiff timeline`")]
    Damaged(String),
    #[error(
        "the saved timeline is larger than the limit of {} MiB; give the log instead",
        limits::TIMELINE_BYTES / limits::MIB
    )]
    TooLarge,
    #[error(transparent)]
    TooManyMilestones(#[from] TooManyMilestones),
}

/// One run of a bootstrap. Times are seconds from the run's first record.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(title = "bootdiff timeline")]
pub struct Document {
    #[schemars(extend("const" = SCHEMA))]
    schema: Text,
    #[serde(default)]
    label: Text,
    kubernetes: Option<Text>,
    source: Source,
    /// What this log can show.
    kinds: BTreeSet<Kind>,
    /// The members of a directory or an archive that were used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    files: Vec<Text>,
    /// The last record.
    end: Micros,
    /// An Ansible run without its recap.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    unfinished: bool,
    /// In order of start.
    #[serde(skip_deserializing, serialize_with = "yaml::one_per_line")]
    components: Vec<Component>,
    /// In order of time.
    #[serde(serialize_with = "yaml::one_per_line")]
    milestones: Vec<Milestone>,
    /// What the server complained about, per gap between milestones.
    #[serde(default, serialize_with = "yaml::one_per_line")]
    evidence: Vec<Group>,
    // Last and required: YAML that is cut short is still YAML, and would be a shorter run.
    warnings: Option<Vec<Warning>>,
}

#[derive(Serialize, JsonSchema)]
struct Component {
    name: Text,
    start: Micros,
    end: Option<Micros>,
    duration: Option<Micros>,
    /// No rule knows it, so its name is a guess.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    guessed: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Milestone {
    at: Micros,
    kind: Kind,
    name: Text,
    #[serde(skip_deserializing)]
    component: Text,
    #[serde(skip_deserializing)]
    role: Role,
    /// What gave it its component.
    #[serde(skip_deserializing)]
    rule: Text,
    /// Whose it is, where the log itself says.
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<Text>,
    /// When a Helm release had been installed.
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<Micros>,
    /// The time spent in a play, a role or a task, over all of its calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    took: Option<Micros>,
    /// How often a role was called, if more than once.
    #[serde(skip_serializing_if = "Option::is_none")]
    calls: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    failed: bool,
    /// It existed before: a starting server announced it, or the log lacks its creation.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    replayed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Text>,
    #[serde(default)]
    line: u64,
    /// Bytes from the start of the decoded text.
    #[serde(default)]
    offset: u64,
}

/// Complaints of one meaning, with the place of the first.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Evidence")]
pub struct Group {
    pub at: Micros,
    until: Micros,
    kind: Complaint,
    pub message: Text,
    pub count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Text>,
    #[serde(default)]
    line: u64,
    #[serde(default)]
    offset: u64,
}

impl Group {
    pub fn place(&self) -> Place {
        Place { file: self.file.clone(), line: self.line, offset: self.offset }
    }
}

impl From<&Evidence> for Group {
    fn from(evidence: &Evidence) -> Self {
        let Evidence { kind, message, count, at, until, place } = evidence.clone();
        Self {
            at,
            until,
            kind,
            message,
            count,
            file: place.file,
            line: place.line,
            offset: place.offset,
        }
    }
}

impl From<Group> for Evidence {
    fn from(Group { at, until, kind, message, count, file, line, offset }: Group) -> Self {
        Self { kind, message, count, at, until, place: Place { file, line, offset } }
    }
}

impl From<&super::Milestone> for Milestone {
    fn from(milestone: &super::Milestone) -> Self {
        let Sighting { at, kind, name, place, owner, end, took, calls, failed, replayed } =
            milestone.seen.clone();
        let Place { file, line, offset } = place;
        let assigned = &milestone.assigned;
        let (component, rule) = (assigned.component.clone(), assigned.basis.to_string().into());
        let role = assigned.role;
        Self {
            at,
            kind,
            name,
            component,
            role,
            rule,
            owner,
            end,
            took,
            calls,
            failed,
            replayed,
            file,
            line,
            offset,
        }
    }
}

impl From<Milestone> for Sighting {
    fn from(saved: Milestone) -> Self {
        let place = Place { file: saved.file, line: saved.line, offset: saved.offset };
        let Milestone { at, kind, name, owner, end, took, calls, failed, replayed, .. } = saved;
        Self { at, kind, name, place, owner, end, took, calls, failed, replayed }
    }
}

impl From<&Timeline> for Document {
    fn from(Timeline { run, milestones, components }: &Timeline) -> Self {
        let component = |c: &super::Component| Component {
            name: c.name.clone(),
            start: c.start,
            end: c.end,
            duration: c.duration,
            guessed: c.is_guessed,
        };
        Self {
            schema: SCHEMA.into(),
            label: run.label.clone(),
            kubernetes: run.kubernetes.clone(),
            source: run.source,
            kinds: run.kinds.clone(),
            files: run.files.clone(),
            end: run.end,
            unfinished: run.unfinished,
            components: components.iter().map(component).collect(),
            milestones: milestones.iter().map(Milestone::from).collect(),
            evidence: run.evidence.iter().map(Group::from).collect(),
            warnings: Some(run.warnings.clone()),
        }
    }
}

/// Whether a text begins as one of bootdiff's documents does, also with its keys sorted.
/// A log that merely quotes one does not.
pub fn may_begin(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    let mut lines = head.lines().map(str::trim).filter(|line| !line.starts_with(['#', '%']));
    let first = lines.find_map(|line| {
        Some(line.trim_matches(['{', '-', ' ', '"', '\''])).filter(|l| !l.is_empty())
    });
    let key = first
        .and_then(|line| line.split_once(':'))
        .map(|(key, _)| key.trim_matches(['"', '\'', ' ']));
    let keys =
        ["schema", "components", "label", "kinds", "milestones", "end", "warnings", "baselines"];
    let is_titled = || head.lines().take(4).any(|line| line.starts_with("schema: bootdiff/"));
    key.is_some_and(|key| keys.contains(&key)) || is_titled()
}

/// Reads a document. Nothing, if it turns out not to be one of bootdiff's.
pub fn parse(bytes: &[u8]) -> Result<Option<(Run, Vec<Sighting>)>, Error> {
    #[derive(Deserialize)]
    struct Head {
        schema: Text,
    }

    let kinds = ["timeline", "diff", "matrix"].map(|kind| format!("bootdiff/{kind}/"));
    if !kinds.iter().any(|kind| memchr::memmem::find(bytes, kind.as_bytes()).is_some()) {
        return Ok(None);
    } else if bytes.len() > limits::TIMELINE_BYTES {
        return Err(Error::TooLarge);
    }
    let text = String::from_utf8_lossy(bytes);
    let document = decode::<Document>(&text);
    // Another schema explains a failure better than the field that it stumbled over.
    let schema = match &document {
        Ok(document) => Some(document.schema.clone()),
        Err(_) => decode::<Head>(&text).ok().map(|head| head.schema),
    };
    match schema.filter(|schema| &**schema != SCHEMA) {
        Some(other) if other.starts_with(&kinds[0]) => Err(Error::Newer(other)),
        Some(other) => Err(Error::Report(other)),
        None => document?.into_facts().map(Some),
    }
}

fn decode<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    if text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
        serde_json::from_str(text).map_err(|error| Error::Damaged(error.to_string()))
    } else {
        yaml::from_str(text).map_err(|error| Error::Damaged(error.to_string()))
    }
}

impl Document {
    fn into_facts(self) -> Result<(Run, Vec<Sighting>), Error> {
        let Self { label, kubernetes, source, kinds, files, end, unfinished, .. } = self;
        let warnings =
            self.warnings.ok_or_else(|| Error::Damaged("it ends before `warnings`".into()))?;
        if self.milestones.len() > limits::MILESTONES {
            return Err(TooManyMilestones.into());
        }
        let mut sightings: Vec<Sighting> = self.milestones.into_iter().map(Into::into).collect();
        if let Some(stray) = sightings.iter().find(|sighting| !kinds.contains(&sighting.kind)) {
            return Err(Error::Damaged(format!(
                "`kinds` lacks {}, the kind of {}",
                stray.kind, stray.name
            )));
        }
        // A later release may know that two names are one.
        sightings.sort_by_key(|sighting| sighting.at);
        let mut seen = HashSet::new();
        sightings.retain(|sighting| seen.insert(sighting.identity()));
        let from_start = warnings.iter().all(|warning| warning.code != Code::NoStart);
        let evidence = self.evidence.into_iter().map(Into::into).collect();
        let run = Run {
            label,
            kubernetes,
            source,
            kinds,
            files,
            other_sources: Vec::new(),
            end,
            from_start,
            unfinished,
            evidence,
            warnings,
        };
        Ok((run, sightings))
    }
}
