use bootdiff::{Diff, Format, Matrix, Report};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::{self, *};

fn with_status(kind: &str, status: Value) -> Value {
    object(kind, "cart", 20.0, json!({"status": status}))
}

fn conditions(all: &[(&str, bool, &str)]) -> Value {
    json!({"conditions": all.iter().map(|(name, holds, reason)| condition(name, *holds, reason, 50.0)).collect::<Vec<_>>()})
}

fn crashing(code: u8) -> Value {
    json!({"containerStatuses": [{"restartCount": 6, "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"exitCode": code, "reason": "Error"}}}]})
}

fn helm_record(revision: u8, status: &str) -> Value {
    let labels =
        json!({"owner": "helm", "name": "cart", "version": revision.to_string(), "status": status});
    object(
        "Secret",
        &format!("sh.helm.release.v1.cart.v{revision}"),
        20.0 + f64::from(revision),
        json!({"metadata": {"labels": labels}}),
    )
}

/// The object after a change that its controller has not seen.
fn changed(mut object: Value) -> Value {
    merge(&mut object, json!({"metadata": {"generation": 2}, "status": {"observedGeneration": 1}}));
    object
}

fn is_saved(text: &str) -> bool {
    config("").save(&read(text), tempfile::tempdir().unwrap().path(), None).is_ok()
}

#[test]
fn what_is_broken_now_fails_whatever_is_known_of_its_time() {
    let argo = |sync, phase| json!({"health": {"status": "Healthy"}, "sync": {"status": sync}, "operationState": {"phase": phase}});
    let sidecar = json!({
        "containerStatuses": [{"name": "main", "state": {"terminated": {"exitCode": 3, "reason": "Error"}}}],
        "initContainerStatuses": [{"name": "proxy", "state": {"terminated": {"exitCode": 143, "reason": "Error"}}}],
    });
    let bad_init = json!({"initContainerStatuses": [{"name": "prep", "image": "prep:typo", "state": {"waiting": {"reason": "ErrImagePull"}}}]});
    let broken = [
        vec![with_status("StatefulSet", json!({"replicas": 0}))],
        vec![with_status("DaemonSet", json!({"desiredNumberScheduled": 3, "numberReady": 2}))],
        vec![
            with_status("StatefulSet", json!({})),
            pod("StatefulSet", "cart", 20.0, crashing(255)),
        ],
        vec![with_status("StatefulSet", json!({})), pod("StatefulSet", "cart", 20.0, bad_init)],
        vec![pod("DaemonSet", "cart", 20.0, crashing(1))],
        vec![pod("Database", "cart", 20.0, crashing(1))],
        vec![with_status(
            "Deployment",
            json!({"replicas": 2, "updatedReplicas": 1, "readyReplicas": 1}),
        )],
        vec![
            deployment("cart", 20.0, Some(30.0)),
            with_status("Job", conditions(&[("Failed", true, "")])),
            pod("Job", "cart", 20.0, sidecar),
        ],
        vec![with_status("Job", json!({"active": 1}))],
        vec![helm_record(1, "superseded"), helm_record(2, "failed")],
        vec![with_status("Application", argo("Unknown", ""))],
        vec![with_status("Application", argo("Synced", "Running"))],
        vec![with_status(
            "ClusterOperator",
            conditions(&[("Available", true, ""), ("Degraded", true, "")]),
        )],
        vec![with_status("Bucket", conditions(&[("Ready", true, ""), ("Synced", false, "")]))],
        vec![with_status("Widget", conditions(&[("Stalled", true, "")]))],
        vec![with_status(
            "Rollout",
            conditions(&[("Available", true, ""), ("Healthy", false, "")]),
        )],
        vec![with_status(
            "HTTPRoute",
            json!({"parents": [conditions(&[("Accepted", false, "")])]}),
        )],
        vec![with_status(
            "Rollout",
            conditions(&[
                ("Available", true, ""),
                ("Progressing", false, "ProgressDeadlineExceeded"),
            ]),
        )],
        vec![with_status("Backup", json!({"phase": "Failed"}))],
        vec![deployment("cart", 90_000.0, None)],
        vec![changed(deployment("cart", 20.0, Some(30.0)))],
        vec![changed(with_status("Kustomization", conditions(&[("Ready", true, "")])))],
        vec![with_status("APIService", conditions(&[("Available", false, "")]))],
        vec![with_status("PipelineRun", conditions(&[("Succeeded", false, "")]))],
        vec![with_status("Pod", conditions(&[("Ready", false, "")]))],
        vec![with_status("Pod", json!({"phase": "Failed"}))],
    ];
    let said = broken.map(|items| {
        let text = dump(items);
        let diff = diff_texts("", &[dump([])], &text);
        assert!(!diff.passed() && !is_saved(&text), "{text}");
        assert_contains(&read(&text).summary(), "failed in");
        diff.findings().iter().find_map(|finding| finding.message()).unwrap().to_owned()
    });
    insta::assert_snapshot!(said.join("\n"));
}

#[test]
fn the_clutter_of_a_healthy_cluster_passes() {
    let done = json!({"completionTime": stamp(40.0)});
    let mut given_up = crashing(1);
    given_up["phase"] = "Failed".into();
    let clutter = [
        vec![object("Deployment", "cart", 20.0, json!({"spec": {"replicas": 0}}))],
        vec![object(
            "DeploymentConfig",
            "cart",
            20.0,
            json!({"spec": {"replicas": 0}, "status": conditions(&[("Available", false, "")])}),
        )],
        vec![with_status("DaemonSet", json!({"desiredNumberScheduled": 0}))],
        vec![with_status("Job", done), pod("Job", "cart", 20.0, given_up.clone())],
        vec![deployment("cart", 20.0, Some(30.0)), pod("ReplicaSet", "cart", 20.0, given_up)],
        vec![pod("Job", "backup-29143560", 20.0, crashing(1))],
        vec![helm_record(1, "failed"), helm_record(2, "deployed")],
        vec![with_status("Pod", json!({"phase": "Failed", "reason": "Evicted"}))],
        vec![with_status("APIService", conditions(&[("Available", true, "")]))],
        vec![
            object(
                "Job",
                "seed-x7k2p",
                20.0,
                json!({"status": conditions(&[("Failed", true, "")])}),
            ),
            object("Job", "seed-b4n9q", 60.0, json!({"status": {"completionTime": stamp(70.0)}})),
        ],
        vec![with_status("PersistentVolumeClaim", json!({"phase": "Pending"}))],
        vec![with_status(
            "Bucket",
            conditions(&[("Ready", true, ""), ("Synced", false, "ReconcilePaused")]),
        )],
    ];
    for text in clutter.map(dump) {
        assert!(diff_texts("", &[dump([])], &text).passed() && is_saved(&text), "{text}");
    }
}

/// A resource that a controller made with `generateName`.
fn generated(kind: &str, name: &str, created: f64, status: Value) -> Value {
    let prefix = &name[..name.len() - 5];
    object(kind, name, created, json!({"metadata": {"generateName": prefix}, "status": status}))
}

#[test]
fn a_resource_with_a_generated_name_fails_until_a_later_try_has_succeeded() {
    let workflow =
        |name, created, phase| generated("Workflow", name, created, json!({"phase": phase}));
    let subnet = |name, created, is_synced| {
        generated(
            "Subnet",
            name,
            created,
            conditions(&[("Ready", true, ""), ("Synced", is_synced, "")]),
        )
    };
    let task = |name, created, holds| {
        generated("TaskRun", name, created, conditions(&[("Succeeded", holds, "")]))
    };
    let failed = || workflow("seed-x7k2p", 20.0, "Failed");
    let broken = [
        vec![failed()],
        vec![failed(), workflow("seed-b4n9q", 10.0, "Succeeded")],
        vec![failed(), workflow("seed-b4n9q", 60.0, "Running")],
        vec![failed(), workflow("warm-b4n9q", 60.0, "Succeeded")],
        vec![task("seedx7k2p", 20.0, false)],
        // These two stand side by side, so the second is no retry of the first.
        vec![subnet("net-x7k2p", 20.0, false), subnet("net-b4n9q", 60.0, true)],
    ];
    for text in broken.map(dump) {
        assert!(!diff_texts("", &[dump([])], &text).passed() && !is_saved(&text), "{text}");
    }
    let healthy = [
        vec![failed(), workflow("seed-b4n9q", 60.0, "Succeeded")],
        vec![task("seedx7k2p", 20.0, false), task("seedb4n9q", 60.0, true)],
        vec![subnet("net-x7k2p", 20.0, true)],
        vec![generated("NodeClaim", "pool-x7k2p", 20.0, conditions(&[("Ready", false, "")]))],
    ];
    for text in healthy.map(dump) {
        assert_eq!(found(&diff_texts("", &[dump([])], &text)), NONE, "{text}");
        assert!(is_saved(&text), "{text}");
    }
    assert!(diff_texts("", &[dump([failed()])], &dump([])).passed());
}

#[test]
fn what_usually_runs_and_is_switched_off_has_failed() {
    let mut off = deployment("cart", 20.0, Some(20.0));
    off["spec"] = json!({"replicas": 0});
    assert_eq!(
        failing(&diff_texts(
            "",
            &[dump([deployment("cart", 20.0, Some(30.0))])],
            &dump([off.clone()])
        )),
        ["failed cart"]
    );
    assert_eq!(found(&diff_texts("", &[dump([off.clone()])], &dump([off]))), NONE);
}

#[test]
fn an_unready_baseline_excuses_no_graver_failure_and_is_outvoted() {
    let (waiting, ready) = (deployment("cart", 2.0, None), deployment("cart", 2.0, Some(9.0)));
    let looping = dump([waiting.clone(), pod("ReplicaSet", "cart", 2.0, crashing(1))]);
    assert_eq!(failing(&diff_texts("", &[dump([waiting.clone()])], &looping)), ["failed cart"]);
    let baselines = [dump([ready.clone()]), dump([waiting.clone()]), dump([ready])];
    assert_eq!(failing(&diff_texts("", &baselines, &dump([waiting]))), ["failed cart"]);
}

#[test]
fn a_fault_is_usual_only_if_most_baselines_have_it_and_it_has_not_spread() {
    let run = |ready: u8| {
        let counts = json!({"desiredNumberScheduled": 5, "numberReady": ready});
        dump([with_status("DaemonSet", counts), deployment("last", 60.0, Some(70.0))])
    };
    assert_eq!(doubts(&diff_texts("", &[run(4)], &run(4))), ["failed shop: also-unready"]);
    assert_eq!(failing(&diff_texts("", &[run(4)], &run(0))), ["failed shop"]);
    assert_eq!(failing(&diff_texts("", &[run(4), run(5)], &run(4))), ["failed shop"]);
}

#[test]
fn an_error_that_every_cluster_of_a_matrix_has_fails_them_all() {
    let run = |_| {
        read(dump([deployment("cart", 2.0, None), pod("ReplicaSet", "cart", 2.0, crashing(1))]))
    };
    let matrix = Matrix::new(&Vec::from_iter((0..3).map(run)), &config("")).unwrap();
    assert_eq!(Vec::from_iter(matrix.runs().flat_map(|(_, own)| outline(own))), ["failed cart"; 3]);
}

#[test]
fn a_job_does_not_stand_in_for_the_deployment_of_its_name() {
    let job = with_status("Job", json!({"completionTime": stamp(30.0)}));
    let mut off = deployment("cart", 20.0, Some(20.0));
    off["spec"] = json!({"replicas": 0});
    let usual = [dump([job.clone(), deployment("cart", 20.0, Some(30.0))])];
    assert!(diff_texts("", &usual, &usual[0]).passed());
    for left in [vec![job.clone()], vec![job, off]] {
        assert!(!diff_texts("", &usual, &dump(left.clone())).passed(), "{left:?}");
    }
}

#[test]
fn a_job_that_was_deleted_before_it_completed_has_failed() {
    let job = with_status("Job", json!({"active": 1}));
    let records = [
        ("ADDED", deployment("first", 0.0, Some(10.0))),
        ("ADDED", job.clone()),
        ("ADDED", pod("Job", "cart", 20.0, running(21.0, 21.0))),
        ("DELETED", job),
    ];
    let stream = records.map(|(kind, object)| json!({"type": kind, "object": object}).to_string());
    assert_contains(&render(&read(stream.join("\n")), Format::Text), "deleted before it completed");
}

#[test]
fn a_hook_that_failed_and_was_deleted_is_known_from_its_events() {
    let event = |reason: &str, at: f64| {
        let severity = if reason.ends_with("Exceeded") { "Warning" } else { "Normal" };
        let job = json!({"kind": "Job", "namespace": "shop", "name": "migrate"});
        let fields = json!({"involvedObject": job, "reason": reason, "type": severity, "message": "no more tries"});
        object("Event", &format!("migrate.{at}"), at, fields)
    };
    let failed = vec![event("SuccessfulCreate", 20.0), event("BackoffLimitExceeded", 30.0)];
    assert!(!is_saved(&dump(failed.clone())));
    let retry = vec![event("SuccessfulCreate", 40.0), event("Completed", 50.0)];
    assert!(is_saved(&dump([failed, retry].concat())));
}

#[test]
fn what_was_not_checked_fails_and_a_pass_by_choice_names_it() {
    let whole = dump(app("db", 20.0, &[], 20.0, Some(30.0)));
    for left in [2, 0] {
        let partial = dump(app("db", 20.0, &[], 20.0, Some(30.0)).into_iter().take(left));
        let diff = diff_texts("", std::slice::from_ref(&whole), &partial);
        assert_eq!(found(&diff), ["unchecked db"]);
        let diff = diff_texts("fail-on: failed", std::slice::from_ref(&whole), &partial);
        assert_eq!(render(&diff, Format::Text).lines().last(), Some("PASS  not checked: db"));
    }
}

#[test]
fn a_lost_time_is_checked_if_even_its_latest_is_early_enough() {
    let rolled = |ready| {
        let mut cart = deployment("cart", 20.0, Some(ready));
        cart["metadata"]["annotations"] = json!({"deployment.kubernetes.io/revision": "2"});
        dump([cart])
    };
    let usual = [dump([deployment("cart", 20.0, Some(30.0))])];
    assert_eq!(
        [35.0, 300.0].map(|ready| found(&diff_texts("", &usual, &rolled(ready)))),
        [vec![], vec!["unchecked cart"]]
    );
    assert_eq!(
        failing(&diff_texts("", &[rolled(35.0)], &dump([deployment("cart", 20.0, Some(300.0))]))),
        ["slower cart"]
    );
}

#[test]
fn baselines_that_have_lost_a_time_do_not_excuse_a_stall_in_it() {
    let run = |ready, revision: &str| {
        let mut cart = deployment("cart", 20.0, Some(ready));
        cart["metadata"]["annotations"] = json!({"deployment.kubernetes.io/revision": revision});
        dump([cart])
    };
    let baselines =
        [run(120.0, "1"), run(121.0, "1"), run(900.0, "2"), run(900.0, "2"), run(900.0, "2")];
    assert_eq!(failing(&diff_texts("", &baselines, &run(122.0, "1"))), NONE);
    assert_eq!(failing(&diff_texts("", &baselines, &run(190.0, "1"))), ["slower cart"]);
}

#[test]
fn a_source_that_gave_nothing_is_trouble() {
    let desk = Desk::new();
    desk.write("usual/api.log", full().text())
        .write("usual/objects.json", dump([]))
        .write("today/api.log", full().text());
    assert_eq!(desk.run("save usual green").status, 0);
    for spoilt in [
        "",
        r#"{"apiVersion": "v1", "items": [], "kind": "List"}"#,
        "The connection was refused\n",
        &dump([])[..200],
    ] {
        desk.write("today/objects.json", spoilt);
        for baseline in ["usual", "green"] {
            assert_contains(
                &desk.refusal(&format!("diff {baseline} today")),
                "objects.json: nothing could be read",
            );
        }
    }
}

#[test]
fn one_unreadable_file_of_a_bundle_warns() {
    let bundle = load("made/redacted-bundle");
    assert_eq!(codes(bundle.warnings()), ["unreadable-file"]);
    assert_contains(&bundle.warnings()[0].to_string(), "widgets.yaml");
}

#[test]
fn a_poor_baseline_does_not_open_the_gate() {
    let desk = Desk::new();
    for name in ["run-000001.bootdiff.yaml", "last-week.yaml"] {
        desk.write(&format!("{name}.d/{name}"), "");
        assert_contains(
            &desk.refusal(&format!("diff {name}.d full.log --allow-no-baseline")),
            name,
        );
    }
    let bare = full().keeping(|record| record.at < 5.0).text();
    assert_eq!(
        failing(&diff_texts("", &[full().text(), bare], &full().without("valkey").text())),
        ["missing valkey"]
    );
}

#[test]
fn a_log_without_its_clock_or_its_end_does_not_pass() {
    assert_eq!(failing(&made_pair("gitlab-cut").unwrap()), ["not-reached cleanup_file_variables"]);
    assert_eq!(failing(&made_pair("jenkins-unstable").unwrap()), ["failed Smoke"]);
    assert_contains(&made_pair("kubeadm-no-clock").unwrap_err().to_string(), "without timestamps");
    assert_contains(&made_pair("gke-two-clusters").unwrap_err().to_string(), "several clusters");
}

#[test]
fn a_dump_is_recognised_whatever_stands_around_it() {
    let text = dump(app("db", 20.0, &[], 20.0, Some(30.0)));
    let whole: Value = serde_json::from_str(&text).unwrap();
    let yaml = serde_yaml::to_string(&whole).unwrap();
    let warnings = "Warning: v1 ComponentStatus is deprecated\nE0302 09:00:00.000000 1 memcache.go:287] no metrics\n".repeat(500);
    let mut forms = vec![
        format!("{warnings}{text}"),
        format!("{warnings}{yaml}"),
        format!("```yaml\n{yaml}```\nThat was all.\n"),
        format!("{yaml}admin@control-1:~$ \n"),
        format!("{yaml}{yaml}"),
        text.replace("\"kind\"", "\x1b[34;1m\"kind\"\x1b[0m"),
    ];
    forms.extend(
        (3000..4200).step_by(7).map(|width| {
            format!("{{\"note\": \"{}\",{}", " ".repeat(width), &whole.to_string()[1..])
        }),
    );
    forms.iter().for_each(|form| assert_eq!(seconds(&read(form)), seconds(&read(&text))));

    let log = recorded("terraform/failed.txt");
    assert_eq!(
        seconds(&read(format!("{:#}\n{log}", json!({"account": "demo"})))),
        seconds(&read(&log))
    );
}

#[test]
fn a_fleet_fails_all_of_its_broken_runs_and_only_those() {
    let run = |number: usize| {
        read(dump([
            deployment("shop", 20.0, (number % 2 == 1).then_some(30.0)),
            deployment("mail", 50.0, Some(60.0)),
        ]))
    };
    let matrix = Matrix::new(&Vec::from_iter((0..52).map(run)), &config("")).unwrap();
    for (number, (_, findings)) in matrix.runs().enumerate() {
        let failing: Vec<_> =
            outline(findings).into_iter().filter(|line| !line.starts_with('(')).collect();
        assert_eq!(failing, if number % 2 == 1 { vec![] } else { vec!["failed shop"] });
    }
}

/// One application of a generated cluster.
#[derive(Clone, Debug)]
struct App {
    /// The silence before it is created.
    pause: u32,
    takes: u32,
    is_ready: bool,
    has_failed_job: bool,
}

fn cluster() -> impl Strategy<Value = Vec<App>> {
    let app = (0..20_u32, 1..60_u32).prop_map(|(pause, takes)| App {
        pause,
        takes,
        is_ready: true,
        has_failed_job: false,
    });
    prop::collection::vec(app, 2..6)
}

fn ways_to_be_worse() -> impl Strategy<Value = Vec<(Index, u8, u32)>> {
    prop::collection::vec(
        (any::<Index>(), 0..4_u8, prop_oneof![1..30_u32, 30..1000_u32, 1000..20_000_u32]),
        1..5,
    )
}

fn worsen(apps: &mut [App], &(which, way, seconds): &(Index, u8, u32)) {
    let app = which.get_mut(apps);
    match way {
        0 => app.takes += seconds,
        1 => app.pause += seconds,
        2 => app.is_ready = false,
        _ => app.has_failed_job = true,
    }
}

fn objects(apps: &[App]) -> Vec<Value> {
    let (mut now, mut items) = (10.0, Vec::new());
    for (own, name) in apps.iter().zip(["alder", "birch", "cedar", "elm", "fir", "hazel"]) {
        now += f64::from(own.pause);
        items.extend(app(name, now, &[], now, own.is_ready.then_some(now + f64::from(own.takes))));
        let failed = json!({"status": {"conditions": [condition("Failed", true, "", now + 1.0)]}});
        items.extend(own.has_failed_job.then(|| object("Job", name, now, failed)));
        now += f64::from(own.takes);
    }
    items
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn making_a_run_worse_never_turns_a_fail_into_a_pass(mut apps in cluster(), ways in ways_to_be_worse()) {
        let baseline = [read(dump(objects(&apps)))];
        let mut has_failed = false;
        for way in &ways {
            worsen(&mut apps, way);
            let passes = Diff::new(&baseline, &read(dump(objects(&apps))), &config("")).unwrap().passed();
            prop_assert!(!(passes && (has_failed || way.1 >= 2 || way.2 >= 100)), "{:?}", apps);
            has_failed = !passes;
        }
    }

    #[test]
    fn save_accepts_exactly_the_runs_in_which_the_timeline_shows_no_failure(mut apps in cluster(), ways in ways_to_be_worse()) {
        ways.iter().for_each(|way| worsen(&mut apps, way));
        let text = dump(objects(&apps));
        let shown = render(&read(&text), Format::Text);
        let shows_failure = ["failed:", "not ready:", "unfinished:"].iter().any(|word| shown.contains(word));
        prop_assert_eq!(shows_failure, apps.iter().any(|own| !own.is_ready || own.has_failed_job));
        prop_assert_eq!(is_saved(&text), !shows_failure);
    }

    #[test]
    fn the_order_of_objects_and_copies_of_them_change_nothing(mut apps in cluster(), ways in ways_to_be_worse(), moves in prop::collection::vec(any::<(Index, Index, bool)>(), 1..30)) {
        ways.iter().for_each(|way| worsen(&mut apps, way));
        let mut items = objects(&apps);
        let expected = support::json(&read(dump(items.clone())));
        for (from, to, is_copied) in moves {
            let item = if is_copied { from.get(&items).clone() } else { items.remove(from.index(items.len())) };
            items.insert(to.index(items.len()), item);
        }
        prop_assert_eq!(support::json(&read(dump(items))), expected);
    }
}

fn widget(status: Value) -> Value {
    object("Widget", "main", 12.0, json!({"apiVersion": "acme.example/v1", "status": status}))
}

#[test]
fn the_baselines_teach_what_a_healthy_status_looks_like() {
    let against =
        |usual: Value, now: Value| diff_texts("", &[dump([widget(usual)])], &dump([widget(now)]));
    let sulking = against(json!({"syncState": "Humming"}), json!({"syncState": "Sulking"}));
    assert_eq!(
        sulking.findings()[0].message(),
        Some("shop/main: its syncState is Sulking, and usually Humming")
    );
    assert!(
        against(
            json!({"phase": "Humming", "note": "since noon"}),
            json!({"phase": "Running", "note": "since one"})
        )
        .passed()
    );
    let wordy = render(
        &read(dump([widget(json!({"state": "it waits for admin with the key hunter"}))])),
        Format::Yaml,
    );
    assert!(!wordy.contains("hunter"));
}

#[test]
fn a_state_counts_wherever_an_operator_puts_it() {
    let tasks = |state| json!({"state": "Up", "connectorStatus": {"tasks": [{"state": state}]}});
    let ancestors = |holds| json!({"ancestors": [conditions(&[("Accepted", holds, "")])]});
    let pairs = [
        ["HEALTH_OK", "HEALTH_ERR"].map(|word| json!({"ceph": {"health": word}})),
        ["READY", "IDLE"].map(|word| json!({"connectionState": {"lastObservedState": word}})),
        [true, false].map(|holds| json!({"readyToUse": holds})),
        [3, 1].map(|count| json!({"readyReplicas": count})),
        ["RUNNING", "FAILED"].map(tasks),
        [true, false].map(ancestors),
        [
            conditions(&[("Ready", true, "")]),
            conditions(&[("Ready", true, ""), ("ResolutionFailed", true, "")]),
        ],
    ];
    for pair in pairs {
        let [usual, broken] = pair.map(|status| {
            let mut widget = widget(status);
            widget["spec"] = json!({"replicas": 3});
            dump([widget])
        });
        let against = |candidate| found(&diff_texts("", std::slice::from_ref(&usual), candidate));
        assert_eq!(against(&usual), NONE);
        assert!(against(&broken).join(" ").starts_with("failed"), "{broken}");
    }
}

#[test]
fn a_selector_that_matches_nothing_and_a_suspension_fail_unless_they_are_usual() {
    let mut cart = deployment("cart", 20.0, Some(30.0));
    merge(&mut cart, json!({"spec": {"template": {"metadata": {"labels": {"app": "cart"}}}}}));
    let service =
        |app| object("Service", "cart", 20.0, json!({"spec": {"selector": {"app": app}}}));
    let release = |is_suspended| {
        let mut release = with_status("HelmRelease", conditions(&[("Ready", true, "")]));
        merge(&mut release, json!({"spec": {"suspend": is_suspended}}));
        dump([release])
    };
    let selecting = |app| dump([cart.clone(), service(app)]);
    for (usual, odd, said) in [
        (
            selecting("cart"),
            selecting("crat"),
            "shop/cart: the Service's selector does not match the pod template of the workload of its name",
        ),
        (release(false), release(true), "shop/cart: it is suspended, and usually is not"),
    ] {
        let diff = diff_texts("", std::slice::from_ref(&usual), &odd);
        assert_eq!(diff.findings()[0].message(), Some(said));
        for candidate in [&usual, &odd] {
            assert!(diff_texts("", std::slice::from_ref(&odd), candidate).passed());
        }
    }
    let without_workload = diff_texts("", &[selecting("cart")], &dump([service("cart")]));
    assert!(!without_workload.passed() && !found(&without_workload).join(" ").contains("failed"));
}

#[test]
fn a_resource_that_is_scaled_to_zero_fails_although_it_calls_itself_ready() {
    let with_replicas = |replicas: u8| {
        let mut database = with_status("Database", conditions(&[("Ready", true, "")]));
        merge(&mut database, json!({"spec": {"replicas": replicas}}));
        dump([database])
    };
    assert!(!diff_texts("", &[with_replicas(2)], &with_replicas(0)).passed());
    assert!(diff_texts("", &[with_replicas(0)], &with_replicas(0)).passed());
}

#[test]
fn what_the_release_before_saved_causes_no_finding_for_a_status() {
    let now = dump([widget(json!({"phase": "Humming"})), deployment("web", 5.0, Some(20.0))]);
    let saved = render(&read(dump([deployment("web", 5.0, Some(20.0))])), Format::Yaml)
        .replace(", statuses]", "]");
    assert_eq!(found(&diff_texts("", &[saved], &now)), NONE);
}

#[test]
fn a_stuck_rollout_a_crash_loop_that_is_up_and_a_late_error_all_fail() {
    for name in [
        "sts-stuck-rollout", "daemonset-rollout-refused", "crashloop-caught-up",
        "operator-pods-gone", "cr-stale", "masked-deployments", "terminating-deployment",
        "cordoned-dead-nodes", "dated-migrations", "shared-sidecar", "mock-suffix",
        "tf-second-apply-lock", "klog-panic", "argo-degraded-with-cause", "cdk-update-rollback",
        "generated-waiting",
    ] {
        assert!(!made_pair(name).unwrap().passed(), "{name}");
    }
    for name in ["route-stale-parent", "node-named-cr", "collector-pod", "self-diff"] {
        assert_eq!(failing(&made_pair(name).unwrap()), NONE, "{name}");
    }
}

/// A healthy cluster. Each object comes with the ways in which its status can be spoilt.
fn judged_objects() -> Vec<(Value, Vec<Value>)> {
    let done = json!({"status": {"completionTime": stamp(30.0)}});
    let failed = json!({"status": {"completionTime": null, "conditions": [condition("Failed", true, "", 30.0)]}});
    let resource = |kind: &str, status: Value, spoilt: Vec<Value>| {
        let spoilt =
            spoilt.into_iter().chain([Value::Null]).map(|status| json!({"status": status}));
        (
            object(kind, "main", 12.0, json!({"apiVersion": "acme.example/v1", "status": status})),
            spoilt.collect(),
        )
    };
    let conditions = |name, holds| json!({"conditions": [condition(name, holds, "", 20.0)]});
    let [set, service, _] = app("db", 10.0, &[], 10.0, Some(20.0));
    let mut balancer = service.clone();
    merge(
        &mut balancer,
        json!({"metadata": {"name": "edge"}, "status": {"loadBalancer": {"ingress": [{}]}}}),
    );
    let unready = |name: &str| vec![deployment(name, 5.0, None)];
    vec![
        (deployment("web", 5.0, Some(20.0)), unready("web")),
        (deployment("envoy-a91c22f0", 5.0, Some(20.0)), unready("envoy-a91c22f0")),
        (deployment("envoy-e41e7b31", 5.0, Some(20.0)), unready("envoy-e41e7b31")),
        (
            set,
            vec![
                json!({"status": {"readyReplicas": 0}}),
                json!({"status": {"currentRevision": "a", "updateRevision": "b"}}),
            ],
        ),
        (service, vec![]),
        (balancer, vec![json!({"status": null})]),
        (object("Job", "migrate", 8.0, done), vec![failed]),
        (
            pod("PodSet", "kafka", 11.0, running(12.0, 15.0)),
            vec![json!({"status": conditions("Ready", false)})],
        ),
        (
            pod("PodSet", "kafka", 12.0, running(13.0, 16.0)),
            vec![json!({"status": conditions("Ready", false)})],
        ),
        resource(
            "Topic",
            conditions("Ready", true),
            vec![conditions("Ready", false), conditions("NotReady", true)],
        ),
        resource(
            "Gadget",
            conditions("Humming", true),
            vec![conditions("Humming", false), json!({"conditions": []})],
        ),
        resource(
            "Database",
            json!({"state": "ready"}),
            vec![json!({"state": "error"}), json!({"state": "odd"})],
        ),
        resource(
            "Search",
            json!({"health": "green", "phase": "Ready"}),
            vec![json!({"health": "yellow"})],
        ),
        resource(
            "Storage",
            json!({"cephStatus": {"health": "HEALTH_OK"}}),
            vec![json!({"cephStatus": {"health": "HEALTH_ERR"}})],
        ),
    ]
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 200, ..seeded() })]

    #[test]
    fn removing_or_spoiling_any_one_object_never_leaves_a_pass(
        cluster in proptest::sample::subsequence(judged_objects(), 3..=14),
        which: Index,
        how: Index,
    ) {
        let (mut objects, spoilers): (Vec<_>, Vec<_>) = cluster.into_iter().unzip();
        // A dump without any Service is taken for one that did not ask for Services.
objects.extend(app("anchor", 2.0, &[], 2.0, Some(40.0)));
        let (healthy, index) = (dump(objects.clone()), which.index(spoilers.len()));
        prop_assert!(diff_texts("", std::slice::from_ref(&healthy), &healthy).passed());
        match spoilers[index].get(how.index(spoilers[index].len() + 1)) {
            Some(spoiler) => merge(&mut objects[index], spoiler.clone()),
            None => drop(objects.remove(index)),
        }
        let diff = diff_texts("", &[healthy], &dump(objects));
        prop_assert!(!diff.passed(), "{}", render(&diff, Format::Text));
    }
}

#[test]
fn a_ready_node_that_takes_no_pods_is_not_healthy() {
    let conditions = ["Ready", "DiskPressure"].map(|name| condition(name, true, "", 21.0));
    let node = object("Node", "worker", 20.0, json!({"status": {"conditions": conditions}}));
    assert_eq!(ending([node]), "unready nodes: worker has DiskPressure");
}
