//! The verdict names the symptom and the nearest change, and every field is compared to find that.

use bootdiff::{Diff, Format, Report};
use serde_json::{Value, json};

use crate::support::objects::{condition, deployment, dump, merge, object, pod, running};
use crate::support::*;

#[test]
fn the_verdict_of_each_recorded_fault_names_its_cause() {
    let faults = [
        "out-of-memory", "readiness-port", "storage-class", "kubelet-down", "target-port",
        "misroute",
    ];
    let verdict = |fault| {
        diff_files("recorded/exam/healthy-1.json.gz", &format!("recorded/exam/{fault}.json.gz"))
            .summary()
    };
    insta::assert_snapshot!(faults.map(verdict).join("\n"));
}

#[test]
fn the_document_has_the_parts_of_the_verdict() {
    let diff = diff_files("recorded/exam/healthy-1.json.gz", "recorded/exam/out-of-memory.json.gz");
    let diagnosis = &json(&diff)["diagnosis"];
    assert_eq!([&diagnosis["component"], &diagnosis["change"]["to"]], ["db", "memory limit 16Mi"]);
    for format in [Format::Markdown, Format::Html, Format::Junit, Format::Github] {
        assert_contains(&render(&diff, format), "OOMKilled at its limit of 16Mi (was 256Mi)");
    }
}

/// A dump of `cart` with this in its container, and with a ConfigMap that has this entry.
fn cart(container: Value, entry: Option<&str>) -> String {
    let mut own =
        json!({"name": "app", "image": "cart:1", "envFrom": [{"configMapRef": {"name": "cart"}}]});
    merge(&mut own, container);
    let mut cart = deployment("cart", 0.0, Some(10.0));
    cart["spec"] = json!({"template": {"spec": {"containers": [own]}}});
    let settings =
        entry.map(|entry| object("ConfigMap", "cart", 0.0, json!({"data": {"app.conf": entry}})));
    dump([cart].into_iter().chain(settings))
}

fn changes(diff: &Diff) -> Vec<String> {
    let line = |change: &Value| {
        ["what", "of", "from", "to"].map(|key| change[key].as_str().unwrap_or("-")).join(" ")
    };
    list(&json(diff)["changes"]).iter().map(line).collect()
}

#[test]
fn free_text_is_known_to_have_changed_and_is_never_kept() {
    let run = |value: &str| {
        cart(json!({"args": [value], "env": [{"name": "MODE", "value": value}]}), Some(value))
    };
    let diff = diff_texts("", &[run("marmalade")], &run("gooseberry"));
    assert_eq!(
        changes(&diff),
        ["field app args - -", "field app env.MODE - -", "config app.conf - -"]
    );
    assert!(!render(&read(run("gooseberry")), Format::Yaml).contains("gooseberry"));
}

#[test]
fn a_fingerprint_says_nothing_about_a_known_credential() {
    let saved = |value| {
        render(
            &read(cart(json!({"env": [{"name": "DB_PASSWORD", "value": value}]}), None)),
            Format::Yaml,
        )
    };
    assert_eq!(saved("marmalade"), saved("gooseberry"));
}

#[test]
fn a_new_block_is_one_change_and_a_default_is_none() {
    let probe = json!({"imagePullPolicy": "IfNotPresent", "livenessProbe": {"tcpSocket": {"port": 81}, "periodSeconds": 1}});
    let diff = diff_texts("", &[cart(json!({}), None)], &cart(probe, None));
    assert_eq!(changes(&diff), ["field app livenessProbe - periodSeconds 1, port 81"]);
}

#[test]
fn what_varies_among_the_baselines_is_left_out() {
    let run = |folder: &str| cart(json!({"workingDir": folder}), None);
    assert_eq!(changes(&diff_texts("", &["/a", "/b", "/c"].map(run), &run("/d"))), NONE);
    assert_eq!(
        changes(&diff_texts("", &["/a", "/a", "/c"].map(run), &run("/d"))),
        ["field app workingDir /a /d"]
    );
}

#[test]
fn only_what_both_runs_have_kept_is_compared() {
    assert_eq!(
        changes(&diff_texts("", &[cart(json!({}), None)], &cart(json!({}), Some("new")))),
        NONE
    );
    let earlier = render(&read(cart(json!({}), None)), Format::Yaml).replace(", fields", "");
    let candidate = cart(json!({"image": "cart:2", "workingDir": "/a"}), None);
    assert_eq!(changes(&diff_texts("", &[earlier], &candidate)), ["image app cart:1 cart:2"]);
}

#[test]
fn a_sidecar_that_a_webhook_adds_is_a_change() {
    let run = |containers: Value| {
        let mut own = pod("ReplicaSet", "cart", 0.0, running(1.0, 10.0));
        own["spec"]["containers"] = containers;
        format!("{}\n{own}", cart(json!({}), None))
    };
    let diff = diff_texts(
        "",
        &[run(json!([{"name": "app"}]))],
        &run(json!([{"name": "app"}, {"name": "proxy"}])),
    );
    assert_eq!(changes(&diff), ["field addedToPods nothing proxy"]);
}

#[test]
fn a_pod_that_no_scheduler_has_seen_says_so() {
    let waiting = pod("ReplicaSet", "cart", 0.0, json!({"phase": "Pending"}));
    let diff = diff_texts(
        "",
        &[dump([deployment("cart", 0.0, Some(10.0))])],
        &dump([deployment("cart", 0.0, None), waiting]),
    );
    assert_eq!(
        diff.summary(),
        "FAIL  cart: its pod is not scheduled, and no scheduler has said why"
    );
}

#[test]
fn a_workload_that_no_controller_has_seen_says_so() {
    let unseen =
        object("Deployment", "cart", 0.0, json!({"metadata": {"generation": 1}, "status": {}}));
    let diff = diff_texts("", &[dump([deployment("cart", 0.0, Some(10.0))])], &dump([unseen]));
    assert_contains(&diff.summary(), "FAIL  cart: no controller has taken it up");
}

#[test]
fn a_named_target_port_must_have_the_services_protocol() {
    let run = |protocol: &str| {
        let mut cart = deployment("cart", 0.0, Some(10.0));
        cart["spec"]["template"] =
            json!({"spec": {"containers": [{"name": "app", "ports": [{"name": "http"}]}]}});
        let ports = json!([{"port": 80, "targetPort": "http", "protocol": protocol}]);
        dump([cart, object("Service", "cart", 0.0, json!({"spec": {"ports": ports}}))])
    };
    assert_eq!(failing(&diff_texts("", &[run("TCP")], &run("TCP"))), NONE);
    assert_eq!(failing(&diff_texts("", &[run("TCP")], &run("UDP"))), ["failed shop"]);
}

#[test]
fn the_charts_of_one_release_are_separate_components() {
    let part = |chart: &str, ready| {
        let mut workload = deployment(&format!("store-{chart}"), 0.0, Some(ready));
        workload["metadata"]["labels"] = json!({"app.kubernetes.io/instance": "store", "helm.sh/chart": format!("{chart}-1.0.0")});
        workload
    };
    let run = |ready| dump([part("ledger", ready), part("till", 10.0)]);
    assert_eq!(failing(&diff_texts("", &[run(10.0)], &run(70.0))), ["slower store-ledger"]);
}

#[test]
fn the_retries_of_a_job_are_restarts() {
    let run = |last_try: f64| {
        let attempt = |created: f64, phase, code| {
            let ended = json!({"exitCode": code, "startedAt": stamp(created), "finishedAt": stamp(created + 2.0)});
            let conditions = [condition("PodScheduled", true, "", created)];
            pod(
                "Job",
                "migrate",
                created,
                json!({"phase": phase, "conditions": conditions, "containerStatuses": [{"state": {"terminated": ended}}]}),
            )
        };
        let job = object(
            "Job",
            "migrate",
            0.0,
            json!({"status": {"completionTime": stamp(last_try + 2.0)}}),
        );
        let failed = (last_try > 0.0).then(|| attempt(0.0, "Failed", 1));
        dump([job, attempt(last_try, "Succeeded", 0)].into_iter().chain(failed))
    };
    assert_contains(&diff_texts("", &[run(0.0)], &run(70.0)).summary(), "slower (restarts)");
}

#[test]
fn a_new_version_of_a_tool_is_named_beside_a_slow_step() {
    let job = |version, end| {
        let lines = [
            (0.0, "##[group]Run ./deploy"),
            (1.0, &format!("Terraform v{version}")),
            (end, "Cleaning up orphan processes"),
        ];
        lines.map(|(at, line)| format!("{} {line}\n", stamp(at))).concat()
    };
    assert_contains(
        &diff_texts("", &[job("1.9.0", 30.0)], &job("1.10.0", 120.0)).summary(),
        "changed: terraform 1.9.0 → 1.10.0",
    );
}

#[test]
fn a_quoted_line_cannot_end_its_block_of_code() {
    let job = |last: &str| {
        let lines = ["##[group]Run make", "```", "**error** <b>", last];
        lines
            .iter()
            .zip(0..)
            .map(|(line, at)| format!("{} {line}\n", stamp(f64::from(at))))
            .collect::<String>()
    };
    let diff =
        diff_texts("", &[job("Cleaning up orphan processes")], &job("##[error]Exit code 2."));
    assert_contains(&render(&diff, Format::Markdown), "````text\n**error** <b>\n```\n````\n");
}

#[test]
fn a_pass_takes_twelve_lines_however_much_has_changed() {
    let run = |version: u32| {
        dump((0..30).map(|number| {
            let mut own = deployment(&format!("app{number}x"), 0.0, Some(10.0));
            own["spec"] = json!({"template": {"spec": {"containers": [{"name": "app", "image": format!("app{number}:{version}")}]}}});
            own
        }))
    };
    let text = render(&diff_texts("", &[run(1)], &run(2)), Format::Text);
    assert_eq!(text.lines().count(), 12, "{text}");
    assert_contains(&text, "more lines: see --verbose");
}
