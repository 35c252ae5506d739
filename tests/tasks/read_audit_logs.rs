use bootdiff::{Format, Report, Timeline};
use serde_json::{Value, json};

use crate::support::{self, *};

fn event(second: u32, verb: &str, code: u16, resource: &str, name: &str) -> Value {
    let group = match resource {
        "deployments" => "apps",
        "jobs" => "batch",
        _ => "",
    };
    json!({
        "auditID": second.to_string(), "stage": "ResponseComplete", "verb": verb, "requestURI": "/",
        "user": {"username": "admin"}, "responseStatus": {"code": code},
        "objectRef": {"apiGroup": group, "resource": resource, "namespace": "shop", "name": name},
        "stageTimestamp": format!("2026-03-02T09:{:02}:{:02}.000000Z", second / 60, second % 60),
    })
}

fn with(mut event: Value, key: &str, value: Value) -> Value {
    event[key] = value;
    event
}

fn lines(events: &[Value]) -> String {
    let founding = event(0, "create", 201, "priorityclasses", "system-node-critical");
    [founding].iter().chain(events).map(|event| format!("{event}\n")).collect()
}

fn release(second: u32, verb: &str, revision: u32) -> Value {
    event(
        second,
        verb,
        if verb == "create" { 201 } else { 200 },
        "secrets",
        &format!("sh.helm.release.v1.cart.v{revision}"),
    )
}

#[test]
fn only_what_was_really_created_counts() {
    let service = |name| event(1, "create", 201, "services", name);
    let timeline = read(lines(&[
        with(service("early"), "stage", "RequestReceived".into()),
        with(service("dry"), "requestURI", "/api/v1/services?fieldManager=x&dryRun=All".into()),
        event(2, "create", 409, "services", "refused"),
        event(3, "patch", 200, "services", "changed"),
        event(4, "patch", 201, "services", "applied"),
        event(5, "create", 201, "deployments", "web"),
        with(
            event(6, "create", 201, "jobs", "nightly-1"),
            "user",
            json!({"username": "system:serviceaccount:kube-system:cronjob-controller"}),
        ),
        event(7, "create", 201, "customresourcedefinitions", "carts.shop.example"),
    ]));
    assert_eq!(
        facts(&timeline),
        [
            r#"4.0 "shop/applied" "shop""#,
            r#"5.0 "shop/web" "shop""#,
            r#"7.0 "shop.example" "shop""#
        ]
    );
}

#[test]
fn a_real_helm_install_has_its_start_and_its_end() {
    let document = support::json(&load("recorded/audit/helm.jsonl.gz"));
    let releases = list(&document["milestones"]).iter().filter(|m| m["kind"] == "helm-release");
    let lengths = releases.map(|m| {
        format!("{} {:.1}", m["name"], m["end"].as_f64().unwrap() - m["at"].as_f64().unwrap())
    });
    // The first was upgraded later, and the second ran into its timeout of 5 s.
    assert_eq!(
        lengths.collect::<Vec<_>>(),
        [r#""billing/ledger" 2.0"#, r#""billing/ledger-stuck" 5.0"#]
    );
}

#[test]
fn hooks_extend_an_installation_and_an_uninstall_does_not() {
    let events = [
        release(10, "create", 1),
        release(12, "update", 1),
        release(40, "update", 1),
        release(90, "update", 1),
        release(91, "delete", 1),
    ];
    assert_eq!(support::json(&read(lines(&events)))["components"][0]["duration"], 30.0);
}

#[test]
fn the_last_release_can_be_slower_or_unfinished() {
    let run = |end: Option<u32>| {
        let begun = [event(1, "create", 201, "services", "cart"), release(10, "create", 1)];
        lines(
            &begun.into_iter().chain(end.map(|end| release(end, "update", 1))).collect::<Vec<_>>(),
        )
    };
    assert_eq!(found(&diff_texts("", &[run(Some(40))], &run(Some(100)))), ["slower shop"]);
    assert_eq!(found(&diff_texts("", &[run(Some(40))], &run(None))), ["not-reached shop"]);
}

#[test]
fn nothing_of_a_body_reaches_any_output() {
    let body = json!({"data": {"password": "hunter2"}, "log": r#"I0302 09:00:01.000000 1 a.go:1] hunter2"#});
    let secret =
        |event| with(with(event, "requestObject", body.clone()), "responseObject", body.clone());
    let text = lines(&[
        secret(release(1, "create", 1)),
        secret(event(2, "create", 201, "services", "cart")),
    ]);
    let torn = format!("{}\n{text}", &text.lines().nth(1).unwrap()[..300]);
    for (text, format) in [text, torn]
        .iter()
        .flat_map(|text| Timeline::FORMATS.iter().map(move |format| (text, format)))
    {
        assert!(!render(&read(text), *format).contains("hunter2"));
    }
}

#[test]
fn audit_logs_compare_with_each_other_and_with_a_server_log() {
    let base = "recorded/audit/base.jsonl.gz";
    assert_eq!(found(&diff_files(base, "recorded/audit/repeat.jsonl.gz")), NONE);
    assert_eq!(
        found(&diff_files(base, "recorded/audit/cert-manager-missing.jsonl.gz")),
        ["missing cert-manager"]
    );
    let mixed = diff_files(base, "recorded/injected/cert-manager-missing.log.gz");
    assert_eq!(
        found(&mixed),
        ["(missing cilium)", "missing cert-manager", "(missing percona)", "(missing edge)"]
    );
    assert_eq!(codes(mixed.warnings()), ["partial-view"]);
    assert_contains(&render(&mixed, Format::Text), "it may be a headless Service");
}

#[test]
fn envelopes_and_several_runs_work_as_for_any_log() {
    let text = recorded("audit/base.jsonl.gz");
    let wrapped: String =
        text.lines().map(|line| format!("2026-12-25T10:00:00Z stdout F {line}\n")).collect();
    assert_eq!(facts(&read(wrapped)), facts(&read(&text)));
    assert_contains(&refusal(text + &recorded("audit/repeat.jsonl.gz")), "run.log#2");
}

#[test]
fn a_release_may_end_in_the_next_file() {
    let desk = Desk::new();
    desk.write("logs/audit-2026-03-02T09-00-20.000.log", lines(&[release(10, "create", 1)]));
    desk.write("logs/audit.log", format!("{}\n", release(40, "update", 1)));
    assert_eq!(support::json(&desk.load("logs"))["components"][0]["duration"], 30.0);
}

#[test]
fn a_later_helm_command_does_not_extend_an_installation() {
    let history = with(
        event(80, "list", 200, "secrets", ""),
        "requestURI",
        "/secrets?labelSelector=name%3Dcart%2Cowner%3Dhelm".into(),
    );
    let events = [
        release(10, "create", 1),
        release(40, "update", 1),
        history,
        release(81, "update", 1),
        release(90, "update", 1),
    ];
    assert_eq!(support::json(&read(lines(&events)))["components"][0]["duration"], 30.0);
}

#[test]
fn a_nodes_name_before_each_event_and_a_narrow_policy_do_no_harm() {
    let text = recorded("audit/base.jsonl.gz");
    assert_eq!(
        facts(&read(text.lines().map(|line| format!("master0 {line}\n")).collect::<String>())),
        facts(&read(&text))
    );
    let narrow = text.replace("system-node-critical", "-");
    assert_contains(
        &refusal(narrow.clone() + &narrow.replace("2026-12-25", "2026-12-26")),
        "holds 2 runs",
    );
}

#[test]
fn a_release_that_ends_one_log_is_not_charged_with_the_others_next_gap() {
    let events = [
        event(1, "create", 201, "services", "cart"),
        release(10, "create", 1),
        release(40, "update", 1),
    ];
    let later =
        event(200, "create", 201, "customresourcedefinitions", "certificates.cert-manager.io");
    let longer = lines(&[&events[..], &[later]].concat());
    assert_eq!(
        found(&diff_texts("", &[lines(&events)], &longer)),
        ["(beyond-baseline cert-manager)"]
    );
}

fn gke(event: &Value) -> Value {
    let (target, text) = (&event["objectRef"], |value: &Value| value.as_str().map(str::to_owned));
    let path = [
        Some(text(&target["apiGroup"]).unwrap_or("core".into())),
        Some("v1".into()),
        text(&target["namespace"]).map(|own| format!("namespaces/{own}")),
    ];
    let path =
        path.into_iter().chain(["resource", "name", "subresource"].map(|key| text(&target[key])));
    json!({"logName": "activity", "timestamp": event["stageTimestamp"], "protoPayload": {
        "methodName": format!("io.k8s.core.v1.things.{}", event["verb"].as_str().unwrap()),
        "resourceName": path.flatten().collect::<Vec<_>>().join("/"),
        "authenticationInfo": {"principalEmail": event["user"]["username"]},
        "status": {"code": if event["responseStatus"]["code"].as_u64() < Some(300) { 0 } else { 10 }},
    }})
}

#[test]
fn every_clouds_export_gives_the_same_releases_in_any_order() {
    let text = recorded("stack/serial/base/audit.jsonl.gz");
    let lines = || text.lines().rev();
    let events: Vec<Value> = lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let each_line = |wrap: fn(&str) -> Value| {
        lines().map(|line| format!("{}\n", wrap(line))).collect::<String>()
    };
    let listed = |key: &str, wrap: fn(&str) -> Value| {
        format!("{:#}", json!({key: lines().map(wrap).collect::<Vec<_>>()}))
    };
    let forms = [
        ("newest first", lines().map(|line| format!("{line}\n")).collect()),
        (
            "EKS",
            listed(
                "events",
                |line| json!({"logStreamName": "kube-apiserver-audit-1", "timestamp": 1, "message": line}),
            ),
        ),
        (
            "EKS as text",
            lines()
                .map(|line| {
                    format!(
                        "EVENTS\t39\t1780000000000\tkube-apiserver-audit-1\t{line}\t1780000000000\n"
                    )
                })
                .collect(),
        ),
        (
            "Insights",
            listed(
                "results",
                |line| json!([{"field": "@ptr", "value": "x"}, {"field": "@message", "value": line}]),
            ),
        ),
        ("AKS", each_line(|line| json!({"category": "kube-audit", "properties": {"log": line}}))),
        (
            "Event Hubs",
            listed(
                "records",
                |line| json!({"properties": {"log": serde_json::from_str::<Value>(line).unwrap()}}),
            ),
        ),
        ("GKE", format!("{:#}", Value::from_iter(events.iter().map(gke)))),
        (
            "webhook",
            events
                .chunks(50)
                .map(|items| format!("{}\n", json!({"kind": "EventList", "items": items})))
                .collect(),
        ),
    ];
    let releases = |text: &str| {
        let document = support::json(&read(text));
        let own = list(&document["milestones"]).iter().filter(|own| own["kind"] == "helm-release");
        own.map(|own| (own["name"].clone(), micros(&own["end"]) - micros(&own["at"])))
            .collect::<Vec<_>>()
    };
    let expected = releases(&text);
    assert_eq!(expected.len(), 12);
    forms.iter().for_each(|(name, form)| assert_eq!(releases(form), expected, "{name}"));
}

#[test]
fn helm_status_does_not_end_an_install() {
    let document = support::json(&load("recorded/audit/status-during-install.jsonl.gz"));
    let release = find(&document["milestones"], "name", "default/polled");
    assert_eq!((micros(&release["end"]) - micros(&release["at"])) / 1_000_000, 6);
}

#[test]
fn a_wait_before_a_release_is_that_releases_time() {
    let diff = diff_files(
        "recorded/stack/serial/base/audit.jsonl.gz",
        "recorded/stack/serial/slow-prepare/audit.jsonl.gz",
    );
    assert_eq!(
        (found(&diff), diff.findings()[0].cause().unwrap().phase()),
        (vec!["slower glance".into()], "wait".into())
    );
}
