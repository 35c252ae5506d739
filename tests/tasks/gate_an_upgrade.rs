//! Deployments to a cluster that exists already. The recordings are those of a real node.

use serde_json::json;

use crate::support::objects::{condition, deployment, dump, merge, object, pod, running};
use crate::support::*;

/// A desk with the three recorded upgrades, and the first of them saved in `green`.
fn with_upgrades() -> Desk {
    let desk = Desk::new();
    for name in ["upgrade-1", "upgrade-slow", "upgrade-nothing"] {
        desk.write(&format!("{name}.json"), recorded(&format!("node/{name}.json.gz")));
    }
    assert_eq!(desk.run(&format!("save {} green", upgrade("upgrade-1"))).status, 0);
    desk
}

/// The arguments that name a recorded upgrade.
fn upgrade(name: &str) -> String {
    let began = match name {
        "upgrade-1" => "2026-12-29T04:58:21Z",
        "upgrade-slow" => "2026-12-29T05:00:41Z",
        _ => "2026-12-29T05:03:07Z",
    };
    format!("{name}.json --since {began}")
}

#[test]
fn a_slow_rollout_is_named_and_the_rest_is_untouched() {
    let Outcome { status, out, .. } =
        with_upgrades().run(&format!("diff green {}", upgrade("upgrade-slow")));
    assert_eq!(status, 1);
    insta::assert_snapshot!(out);
}

#[test]
fn a_pause_before_the_first_rollout_is_part_of_the_upgrade() {
    let Outcome { status, out, .. } =
        with_upgrades().run("diff green --since 2026-12-29T04:57:41Z upgrade-1.json");
    assert_eq!(status, 1);
    assert_contains(&out, "is 40.0s slower (wait)");
}

#[test]
fn a_stateful_set_that_was_still_rolling_out_is_timed_from_the_beginning() {
    let desk = with_upgrades();
    desk.write("late.json", recorded("node/upgrade-slow-database.json.gz"));
    let out = desk.run("diff green late.json --since 2026-12-29T05:00:57Z").out;
    assert_contains(&out, "FAIL  postgresql is");
}

#[test]
fn a_run_that_touched_nothing_passes_and_is_no_baseline() {
    let desk = with_upgrades();
    let Outcome { status, out, .. } =
        desk.run(&format!("diff green {}", upgrade("upgrade-nothing")));
    assert_eq!((status, out.lines().last()), (0, Some("PASS  no findings")), "{out}");
    // It ran only a hook, which had ended by this time.
    assert_contains(
        &desk.refusal("save upgrade-nothing.json green --since 2026-12-29T05:03:24Z"),
        "untouched",
    );
}

#[test]
fn a_time_that_cannot_be_honoured_is_refused() {
    let desk = with_upgrades();
    assert_contains(
        &desk.refusal("timeline upgrade-1.json --since 09:00"),
        "a date, a time and a zone",
    );
    assert_contains(
        &desk.refusal("timeline upgrade-1.json --since 2999-01-01T00:00:00Z"),
        "in the future",
    );
    assert_contains(
        &desk.refusal("timeline green --since 2026-01-01T00:00:00Z"),
        "a saved timeline",
    );
    assert_contains(
        &desk.refusal("timeline upgrade-1.json --since 2026-12-29T05:58:21Z"),
        "taken before",
    );
}

#[test]
fn without_a_time_a_dump_shows_its_latest_rollouts() {
    let diff = made_pair("upgrade-slow").unwrap();
    assert_eq!(failing(&diff), ["slower cilium"]);
    assert_contains(&render(&diff, bootdiff::Format::Text), "pod by pod: ");
}

#[test]
fn the_dumps_of_several_deployments_to_one_cluster_are_several_runs() {
    let folder = format!("{}/testdata/made/pairs/reruns-folder", env!("CARGO_MANIFEST_DIR"));
    let Outcome { status, out, .. } =
        Desk::new().run(&format!("diff {folder}/base.d {folder}/candidate.d"));
    assert_eq!(status, 1);
    assert_contains(&out, "the median of 3 runs");
}

#[test]
fn a_rollback_a_sync_and_a_hook_that_runs_again_are_timed_from_their_own_beginnings() {
    const DAY: f64 = 86_400.0;
    let mut web = deployment("web", 5.0, Some(DAY + 50.0));
    web["metadata"]["annotations"] = json!({"deployment.kubernetes.io/revision": "3"});
    let template = |name, created, revision: &str| {
        let metadata = json!({"ownerReferences": [{"kind": "Deployment", "name": "web"}], "annotations": {"deployment.kubernetes.io/revision": revision}});
        object("ReplicaSet", name, created, json!({"metadata": metadata}))
    };
    let metadata = json!({"ownerReferences": [{"kind": "ReplicaSet", "name": "web-a"}], "labels": {"pod-template-hash": "a"}});
    let ready = json!({"conditions": [condition("Ready", true, "", DAY + 50.0)]});
    let pod = object("Pod", "web-a-1", DAY + 20.0, json!({"metadata": metadata, "status": ready}));
    let sync = json!({"phase": "Succeeded", "startedAt": stamp(DAY + 10.0), "finishedAt": stamp(DAY + 30.0)});
    let status = json!({"operationState": sync, "sync": {"status": "Synced"}, "history": [{}, {}], "health": {"status": "Healthy", "lastTransitionTime": stamp(DAY + 70.0)}});
    let application = object(
        "Application",
        "billing",
        5.0,
        json!({"apiVersion": "argoproj.io/v1alpha1", "status": status}),
    );
    let hook = |created: f64| {
        object(
            "Job",
            "migrate",
            created,
            json!({"status": {"completionTime": stamp(created + 9.0)}}),
        )
    };

    let desk = Desk::new();
    desk.write(
        "run.json",
        dump([
            web,
            template("web-a", 5.0, "3"),
            template("web-b", 900.0, "2"),
            pod,
            application,
            hook(8.0),
            hook(DAY + 1.0),
        ]),
    );
    let saved = desk.run(&format!("timeline run.json --since {} --format yaml", stamp(DAY))).out;
    let mut timed = seconds(&read(saved));
    timed.retain(|line| !line.starts_with("first"));
    assert_eq!(timed, ["shop 9", "billing 60", "web 30"]);
}

#[test]
fn a_very_long_rollout_of_what_no_baseline_touched_is_not_vouched_for() {
    let run = |seconds: Option<f64>| {
        let mut cart =
            deployment("cart", 5.0, Some(seconds.map_or(20.0, |seconds| 1000.0 + seconds)));
        cart["metadata"]["annotations"] = json!({"deployment.kubernetes.io/revision": "2"});
        dump([cart, deployment("web", 1000.0, Some(1030.0))])
    };
    let desk = Desk::new();
    desk.write("usual.json", run(None))
        .write("quick.json", run(Some(40.0)))
        .write("slow.json", run(Some(900.0)));
    let status = |command: &str| desk.run(&format!("{command} --since {}", stamp(1000.0))).status;
    assert_eq!(
        ["save usual.json green", "diff green quick.json", "diff green slow.json"].map(status),
        [0, 0, 1]
    );
}

#[test]
fn a_changed_stateful_set_without_its_pods_is_not_taken_for_untouched() {
    let status = json!({"replicas": 1, "readyReplicas": 1});
    let changed =
        object("StatefulSet", "db", 20.0, json!({"metadata": {"generation": 2}, "status": status}));
    let desk = Desk::new();
    let new_pod = pod("StatefulSet", "db", 1010.0, running(1011.0, 1020.0));
    desk.write(
        "with.json",
        dump([changed.clone(), new_pod, deployment("web", 1030.0, Some(1040.0))]),
    );
    desk.write("without.json", dump([changed, deployment("web", 1030.0, Some(1040.0))]));
    let since = stamp(1000.0);
    assert_eq!(desk.run(&format!("save with.json green --since {since}")).status, 0);
    let Outcome { status, out, .. } = desk.run(&format!("diff green without.json --since {since}"));
    assert_eq!(status, 1, "{out}");
    assert_eq!(out.lines().last(), Some("FAIL  shop: not checked: shop/db"));
}

#[test]
fn a_later_rollout_is_not_timed_from_the_creation_that_an_audit_log_shows() {
    let revision = json!({"annotations": {"deployment.kubernetes.io/revision": "2"}});
    let mut cache = deployment("cache", 20.0, Some(106.0));
    merge(&mut cache, json!({"metadata": revision}));
    let creation = json!({
        "kind": "Event", "auditID": "1", "stage": "ResponseComplete", "verb": "create", "stageTimestamp": stamp(20.5),
        "objectRef": {"resource": "deployments", "namespace": "shop", "name": "cache", "apiGroup": "apps"},
        "responseStatus": {"code": 201},
    });
    let desk = Desk::new();
    desk.write("run/audit.log", format!("{creation}\n"));
    desk.write(
        "run/dump.json",
        dump([cache, pod("ReplicaSet", "cache", 100.0, running(101.0, 106.0))]),
    );
    let run = desk.load("run");
    let took = run.durations().find_map(|(name, took)| took.filter(|_| name == "cache"));
    assert_eq!(took.map(|took| took.as_secs()), Some(6));
}

#[test]
fn an_upgrade_that_was_rolled_back_has_failed() {
    let template = |name, created, revision: &str| {
        let owners = json!([{"kind": "Deployment", "name": "web"}]);
        let annotations = json!({"deployment.kubernetes.io/revision": revision});
        object(
            "ReplicaSet",
            name,
            created,
            json!({"metadata": {"ownerReferences": owners, "annotations": annotations}}),
        )
    };
    let desk = Desk::new();
    desk.write(
        "run.json",
        dump([
            deployment("web", 20.0, Some(1030.0)),
            template("web-old", 20.0, "3"),
            template("web-new", 1005.0, "2"),
        ]),
    );
    let judge = |since| {
        desk.run(&format!("diff none run.json --allow-no-baseline --since {}", stamp(since)))
    };
    assert_contains(&judge(1000.0).out, "shop/web: its rollout was rolled back");
    // A run that only rolls back has done what it was asked to.
    assert_eq!(judge(1020.0).status, 0);
}

#[test]
fn a_forgotten_since_is_pointed_out() {
    assert_contains(&with_upgrades().run("diff green upgrade-slow.json").err, "give --since");
}

#[test]
fn a_stream_shows_by_its_pods_that_a_rollout_was_undone() {
    let web_pod = |created: f64, hash: &str| {
        let mut pod = pod("ReplicaSet", "web", created, running(created, created + 5.0));
        pod["metadata"]["ownerReferences"][0]["name"] = format!("web-{hash}").into();
        pod["metadata"]["labels"]["pod-template-hash"] = hash.into();
        pod
    };
    let (old, new) = (web_pod(5.0, "a"), web_pod(1010.0, "b"));
    let desk = Desk::new();
    for (deleted, status) in [(&old, 0), (&new, 1)] {
        let mut web = deployment("web", 5.0, Some(1040.0));
        web["metadata"]["annotations"] = json!({"deployment.kubernetes.io/revision": "3"});
        let records = [("ADDED", &old), ("ADDED", &new), ("DELETED", deleted), ("ADDED", &web)];
        let lines =
            records.map(|(what, object)| json!({"type": what, "object": object}).to_string());
        desk.write("run.json", lines.join("\n"));
        let outcome =
            desk.run(&format!("diff none run.json --allow-no-baseline --since {}", stamp(1000.0)));
        assert_eq!((outcome.status, outcome.out.contains("rolled back")), (status, status == 1));
    }
}

#[test]
fn a_new_template_that_is_held_back_from_every_pod_has_not_taken_effect() {
    let db = |strategy: serde_json::Value, updated: u32| {
        let spec = json!({"replicas": 2, "updateStrategy": strategy});
        let status = json!({"replicas": 2, "readyReplicas": 2, "updatedReplicas": updated});
        let rest = json!({"metadata": {"generation": 2}, "spec": spec, "status": status});
        dump([object("StatefulSet", "db", 20.0, rest)])
    };
    let partition = |pods: u32| json!({"rollingUpdate": {"partition": pods}});
    let against_whole_rollout =
        |run: String| failing(&diff_texts("", &[db(partition(0), 2)], &run));
    assert_eq!(against_whole_rollout(db(partition(2), 0)), ["failed shop"]);
    assert_eq!(against_whole_rollout(db(json!({"type": "OnDelete"}), 0)), ["failed shop"]);
    // A canary updates some of the pods on purpose.
    assert_eq!(against_whole_rollout(db(partition(1), 1)), NONE);
}
