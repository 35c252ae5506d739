//! One walk over a spec, which gives each field a short path and a value that is safe to keep.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::base::{Text, generated, secret};
use crate::model::{Aspect, Setting, fingerprint};
use crate::read::document::item::Item;

/// These only nest other fields, and are left out of a path.
const WRAPPERS: [&str; 6] =
    ["spec", "template", "metadata", "jobTemplate", "containers", "initContainers"];
/// The cluster assigns these, or they repeat another field.
const ASSIGNED: [&str; 13] = [
    "apiVersion", "clusterIP", "clusterIPs", "creationTimestamp", "healthCheckNodePort",
    "ipFamilies", "kind", "nodePort", "replicas", "selector", "serviceAccount", "status",
    "volumeName",
];
/// These labels follow from the name of the object, its chart or its image.
const DERIVED_LABELS: [&str; 9] = [
    "chart", "controller-uid", "heritage", "instance", "job-name", "managed-by",
    "pod-template-hash", "release", "version",
];
/// Whatever stands at or below one of these is free text.
const FREE: [&str; 7] =
    ["annotations", "args", "command", "options", "parameters", "value", "volumeAttributes"];
/// What Kubernetes fills in by itself, as `field=value`.
const DEFAULTS: [&str; 40] = [
    "allocateLoadBalancerNodePorts=true",
    "backoffLimit=6",
    "completionMode=NonIndexed",
    "completions=1",
    "concurrencyPolicy=Allow",
    "defaultMode=420",
    "dnsPolicy=ClusterFirst",
    "externalTrafficPolicy=Cluster",
    "failedJobsHistoryLimit=1",
    "failureThreshold=3",
    "imagePullPolicy=IfNotPresent",
    "internalTrafficPolicy=Cluster",
    "ipFamilyPolicy=SingleStack",
    "manualSelector=false",
    "maxSurge=25%",
    "maxUnavailable=25%",
    "parallelism=1",
    "partition=0",
    "periodSeconds=10",
    "podManagementPolicy=OrderedReady",
    "podReplacementPolicy=TerminatingOrFailed",
    "progressDeadlineSeconds=600",
    "protocol=TCP",
    "restartPolicy=Always",
    "revisionHistoryLimit=10",
    "schedulerName=default-scheduler",
    "scheme=HTTP",
    "sessionAffinity=None",
    "successThreshold=1",
    "successfulJobsHistoryLimit=3",
    "suspend=false",
    "terminationGracePeriodSeconds=30",
    "terminationMessagePath=/dev/termination-log",
    "terminationMessagePolicy=File",
    "timeoutSeconds=1",
    "type=ClusterIP",
    "type=RollingUpdate",
    "volumeMode=Filesystem",
    "whenDeleted=Retain",
    "whenScaled=Retain",
];
/// A longer value is taken for free text.
const VALUE_BYTES: usize = 100;
/// A custom resource may hold a whole chart's values. What lies deeper than this is one text.
const CUSTOM_DEPTH: usize = 4;
/// A count or a port is no larger than this. A larger number in a custom resource may be a password.
const LARGEST_NUMBER: f64 = 65_535.0;
const MOST_FIELDS: usize = 300;

/// The fields of one spec.
#[derive(Default)]
pub struct Fields {
    values: BTreeMap<String, Text>,
    /// The names of the ConfigMaps that it uses.
    pub config_maps: BTreeSet<String>,
}

impl Fields {
    /// For a kind of Kubernetes itself, of which it is known where free text stands.
    pub fn of_built_in(item: &Item) -> Self {
        let (mut fields, spec) = (Self::default(), spec_of(item));
        for (key, value) in spec.as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                ("clusterIP", Value::String(none)) if none == "None" => {
                    fields.keep(key.clone(), none)
                }
                ("selector", _) if item.spec.template.is_none() => {
                    fields.keep_labels(key.clone(), value, &[])
                }
                // A Service's ports have an aspect of their own.
                ("ports", _) => {}
                _ => fields.walk("", key, value, false),
            }
        }
        fields
    }

    /// For any other kind, in which every string may be free text.
    pub fn of_custom(item: &Item) -> Self {
        let mut fields = Self::default();
        fields.walk_custom(String::new(), &spec_of(item), 0);
        fields
    }

    pub fn settings(self) -> impl Iterator<Item = (Setting, Text)> {
        let kept = self.values.into_iter().take(MOST_FIELDS);
        kept.map(|(path, value)| ((Aspect::Field, Some(path.into())), value))
    }

    /// `above` is the path of what holds the field, with its separator.
    fn walk(&mut self, above: &str, key: &str, value: &Value, is_free: bool) {
        let is_of_container = above.ends_with(' ');
        let has_own_aspect = is_of_container && matches!(key, "image" | "resources");
        if !is_free && (has_own_aspect || (ASSIGNED.contains(&key) && !above.contains("Selector.")))
        {
            return;
        }
        if let ("configMap" | "configMapRef" | "configMapKeyRef", Some(name)) =
            (key, value["name"].as_str())
        {
            self.config_maps.insert(name.into());
        }
        // A variable's value stands under the variable's own name.
        let own = format!("{above}{key}");
        let path = if key == "value" { above.trim_end_matches('.').into() } else { own };
        let below = if WRAPPERS.contains(&key) { above.into() } else { format!("{path}.") };
        let is_free = is_free || FREE.contains(&key);
        match value {
            Value::Null => {}
            Value::Object(_) if key == "labels" => self.keep_labels(path, value, &DERIVED_LABELS),
            Value::Object(_) if matches!(key, "matchLabels" | "nodeSelector") => {
                self.keep_labels(path, value, &[])
            }
            Value::Object(fields) if fields.is_empty() && key == "emptyDir" => {
                self.keep(path, "true")
            }
            Value::Object(fields) => {
                fields.iter().for_each(|(key, value)| self.walk(&below, key, value, is_free))
            }
            Value::Array(members) if members.iter().any(Value::is_object) => {
                self.walk_list(&below, key, members)
            }
            _ => self.keep_scalar(path, key, &written(value), is_free),
        }
    }

    /// A member is known by its name, so that a new one does not move the others.
    fn walk_list(&mut self, above: &str, key: &str, members: &[Value]) {
        let name_of = |member: &Value| {
            Some(member["name"].as_str().or(member["metadata"]["name"].as_str())?.to_owned())
        };
        let names: BTreeSet<_> = members.iter().filter_map(name_of).collect();
        let separator = if matches!(key, "containers" | "initContainers") { ' ' } else { '.' };
        for (index, member) in members.iter().enumerate() {
            let name = if names.len() == members.len() { name_of(member) } else { None };
            let path = match &name {
                Some(name) => format!("{above}{name}{separator}"),
                None if members.len() == 1 => above.into(),
                None => format!("{above}{index}{separator}"),
            };
            let mut fields: Vec<_> = member.as_object().into_iter().flatten().collect();
            if name.is_some() && (fields.len() > 1 || key == "env") {
                fields.retain(|(key, _)| !matches!(key.as_str(), "name" | "metadata"));
            }
            for (field, value) in fields {
                match (key, field.as_str()) {
                    ("initContainers", "env") => self.keep_as_one(&path, field, value),
                    _ => self.walk(&path, field, value, false),
                }
            }
        }
    }

    /// One fingerprint for a whole block. The variables of an init container mostly say what it waits for, and
    /// their names would only fill a saved timeline.
    fn keep_as_one(&mut self, above: &str, key: &str, value: &Value) {
        let mut block = Self::default();
        block.walk("", key, value, false);
        self.config_maps.extend(block.config_maps);
        let all = block.values.iter().map(|(path, value)| format!("{path}:{value}"));
        self.values
            .insert(format!("{above}{key}"), fingerprint(key, &Vec::from_iter(all).join(" ")));
    }

    fn walk_custom(&mut self, path: String, value: &Value, depth: usize) {
        match value {
            Value::Null => {}
            Value::Object(fields) if depth < CUSTOM_DEPTH => {
                for (key, value) in fields {
                    let path = if depth == 0 { key.clone() } else { format!("{path}.{key}") };
                    self.walk_custom(path.replace(' ', "_"), value, depth + 1);
                }
            }
            _ => {
                let is_small = value.as_f64().is_some_and(|number| number.abs() <= LARGEST_NUMBER);
                let (text, is_plain) = (written(value), is_small || value.is_boolean());
                let is_credential = secret::masked(&format!("{path}={text}")).ends_with("***");
                self.keep_scalar(path, "", &text, !is_plain || is_credential);
            }
        }
    }

    fn keep_labels(&mut self, path: String, labels: &Value, left_out: &[&str]) {
        let mut all = Vec::new();
        for (key, value) in labels.as_object().into_iter().flatten() {
            let key = key.trim_start_matches("app.kubernetes.io/");
            if !left_out.contains(&key.rsplit('/').next().unwrap_or(key)) {
                all.push(format!("{key}={}", written(value)));
            }
        }
        self.keep(path, &all.join(", "));
    }

    fn keep_scalar(&mut self, path: String, key: &str, value: &str, is_free: bool) {
        let is_default = DEFAULTS.iter().any(|known| known.split_once('=') == Some((key, value)));
        let is_word =
            |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "._-/*%".contains(c));
        let is_plain = value.len() <= VALUE_BYTES && value.split(", ").all(is_word);
        if is_free || !is_plain {
            let print = fingerprint(&path[path.find(' ').map_or(0, |space| space + 1)..], value);
            self.values.insert(path, print);
        } else if path.ends_with("httpGet.path") {
            self.keep(path, &secret::plain_path(value));
        } else if !is_default {
            // A generator may put a hash of its content into the name of a ConfigMap or a Secret.
            let is_name = key == "name" || key.ends_with("Name");
            self.keep(path, &if is_name { generated::masked(value) } else { value.into() });
        }
    }

    fn keep(&mut self, path: String, value: &str) {
        self.values.insert(path, value.into());
    }
}

fn spec_of(item: &Item) -> Value {
    let written = item.spec.written.as_ref().map_or("null", |spec| spec.get());
    serde_json::from_str(written).unwrap_or_default()
}

/// A scalar as people write it, or a list of them.
pub fn written(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(members) => members.iter().map(written).collect::<Vec<_>>().join(", "),
        _ => value.to_string(),
    }
}

/// The fingerprint of each entry of a ConfigMap.
pub fn entries(config_map: &Item) -> Vec<(Text, Text)> {
    let data = config_map.data.as_ref().and_then(|data| serde_json::from_str(data.get()).ok());
    let data: BTreeMap<String, Value> = data.unwrap_or_default();
    let entry =
        |(key, value): (String, Value)| (Text::from(&*key), fingerprint(&key, &written(&value)));
    data.into_iter().take(MOST_FIELDS).map(entry).collect()
}
