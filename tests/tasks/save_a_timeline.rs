use bootdiff::{Diff, Format};
use serde_json::Value;

use crate::support::*;

const LOGS: [&str; 4] = [
    "openstack/stable.log",
    "recorded/formats/restarted.log.gz",
    "recorded/audit/helm.jsonl.gz",
    "recorded/ansible/failed.log",
];

#[test]
fn a_saved_timeline_opens_whole() {
    for (log, format) in LOGS.iter().flat_map(|log| [(log, Format::Yaml), (log, Format::Json)]) {
        let saved = render(&load(log), format);
        assert_eq!(render(&read(&saved), format), saved, "{log}");
    }
}

/// Takes out what is derived anew on loading, which a later catalogue may change.
fn facts_of(mut document: Value) -> Value {
    document
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["components", "critical_path"].contains(&&**key));
    // This warning only repeated what the milestones say.
    document["warnings"]
        .as_array_mut()
        .unwrap()
        .retain(|warning| warning["code"] != "readiness-lost");
    for milestone in document["milestones"].as_array_mut().unwrap() {
        milestone
            .as_object_mut()
            .unwrap()
            .retain(|key, _| !["component", "role", "rule"].contains(&&**key));
    }
    document
}

/// Every field of `old` is in `new`, which may have more.
fn assert_holds(new: &Value, old: &Value, path: &str) {
    match old {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, old)| assert_holds(&new[key], old, &format!("{path}.{key}"))),
        Value::Array(items) => {
            assert_eq!(list(new).len(), items.len(), "{path}");
            list(new).iter().zip(items).for_each(|(new, old)| assert_holds(new, old, path));
        }
        _ => assert_eq!(new, old, "{path}"),
    }
}

#[test]
fn files_saved_by_every_release_still_open() {
    for name in [
        "server.yaml", "audit.json", "ansible.yaml", "patterns.yaml", "all-sources.yaml",
        "steps.yaml", "health.yaml", "failed-try.yaml", "tolerated.yaml",
    ] {
        let path = format!("frozen/v1/{name}");
        let frozen =
            serde_yaml::from_str(&std::fs::read_to_string(testdata(&path)).unwrap()).unwrap();
        assert_holds(&json(&load(&path)), &facts_of(frozen), name);
    }
    let config = bootdiff::Config::load(testdata("frozen/v1/bootdiff.yaml")).unwrap();
    let runs = config
        .loader()
        .load_all(&["stable", "identity"].map(|name| testdata(&format!("openstack/{name}.log"))))
        .unwrap();
    let diff = Diff::new(&runs[..1], &runs[1], &config).unwrap();
    assert_eq!(
        failing(&diff),
        ["slower keycloak", "missing node-feature-discovery", "missing barbican", "missing glance"]
    );
}

#[test]
fn a_saved_configuration_with_budgets_bounds_and_readers_still_holds() {
    let config = bootdiff::Config::load(testdata("frozen/v1/bootdiff-budgets.yaml")).unwrap();
    let [stable, identity] = ["stable", "identity"]
        .map(|name| config.loader().load(testdata(&format!("openstack/{name}.log"))).unwrap());
    let diff = Diff::new(&[stable], &identity, &config).unwrap();
    assert_eq!(failing(&diff), ["slower keycloak", "over-budget keystone", "over-budget"]);

    let log = "09:00:00 rollout v2\n09:00:01 ==> db\n09:00:31 ==> web\n09:00:36 All done\n";
    assert_eq!(seconds(&read_with(&config, log)), ["db 30", "web 5"]);
}

#[test]
fn a_saved_configuration_with_aliases_and_needs_still_holds() {
    let config = bootdiff::Config::load(testdata("frozen/v1/bootdiff-names.yaml")).unwrap();
    let base = config.loader().load(testdata("recorded/eager/base.json.gz")).unwrap();
    let renamed = render(&base, Format::Yaml).replace("keycloak", "sso");
    let diff = Diff::new(&[base], &read_with(&config, renamed), &config).unwrap();
    assert!(diff.passed());
    assert_eq!(json(&diff)["names"][0]["candidate"], "sso");
}

#[test]
fn components_are_derived_again_under_todays_rules() {
    let saved = render(&load("openstack/stable.log"), Format::Yaml)
        .replace("component: loki", "component: outdated");
    let config = config("components: [{name: logging, services: ['monitoring/loki*']}]");
    assert_eq!(
        find(&json(&read_with(&config, saved))["milestones"], "name", "monitoring/loki")["component"],
        "logging"
    );
}

#[test]
fn later_fields_sorted_keys_and_comments_do_no_harm() {
    let timeline = load("openstack/stable.log");
    let mut sorted = json(&timeline);
    sorted["mood"] = "calm".into();
    sorted["milestones"][0]["colour"] = "red".into();
    let commented = format!("# Last green run\n---\n{}", render(&timeline, Format::Yaml));
    for text in [sorted.to_string(), serde_yaml::to_string(&sorted).unwrap(), commented] {
        assert_eq!(facts(&read(text)), facts(&timeline));
    }
}

#[test]
fn a_timeline_that_is_cut_short_is_not_a_shorter_run() {
    let saved = render(&load("openstack/stable.log"), Format::Yaml);
    let cut = saved[..saved.find("openstack/keystone-api").unwrap()].rfind('\n').unwrap();
    assert_contains(&refusal(&saved[..=cut]), "the saved timeline is damaged");
}

#[test]
fn names_that_look_like_other_things_stay_strings_for_other_readers() {
    let names = [
        "no", "on", "12:30:45", "1.30", "1_000", "2026-03-02", "=", "<<", "a?", ":a", "null",
        "a: b", "a, b", "[x",
    ];
    let log: String =
        names.iter().map(|name| format!("2026-03-02T09:00:00Z step {name}\n")).collect();
    let timeline = read_with(&config("patterns: [{match: 'step (.+)', name: $1}]"), log);
    let saved = render(&timeline, Format::Yaml);
    assert_eq!(serde_yaml::from_str::<Value>(&saved).unwrap(), json(&timeline));
    assert_eq!(facts(&read(&saved)), facts(&timeline));
    // serde_yaml follows YAML 1.2. Ansible's reader follows 1.1, which takes these for other types.
    for name in &names[..10] {
        assert_contains(&saved, &format!("name: \"{name}\""));
    }
}

#[test]
fn a_workload_with_many_facts_gets_a_line_for_each() {
    let yaml = render(&load("recorded/node/healthy-1.json.gz"), Format::Yaml);
    let longest = yaml.lines().max_by_key(|line| line.len()).unwrap();
    assert!(longest.len() <= 220, "{longest}");
    assert_contains(&yaml, "\n    spells:\n      - {phase: creation, start: 7.0, end: 7.0}\n");
}

#[test]
fn a_yaml_timeline_has_a_line_for_each_milestone() {
    insta::assert_snapshot!(render(&load("openstack/cut-short.log"), Format::Yaml));
    for log in LOGS {
        let saved = render(&load(log), Format::Yaml);
        assert!(saved.lines().all(|line| line.len() <= 400), "{log}");
    }
}
