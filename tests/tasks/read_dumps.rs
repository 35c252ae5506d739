use bootdiff::{Diff, Format};
use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::{self, *};

fn stack(baseline: &str, candidate: &str) -> Diff {
    diff_files(&format!("recorded/stack/{baseline}"), &format!("recorded/stack/{candidate}"))
}

#[test]
fn a_slowdown_names_its_phase_and_what_changed_also_against_a_saved_baseline() {
    let text = render(&stack("serial/base", "serial/new-image"), Format::Text);
    insta::assert_snapshot!(text);
    let saved = read(render(&load("recorded/stack/serial/base"), Format::Yaml));
    let again = Diff::new(&[saved], &load("recorded/stack/serial/new-image"), &config("")).unwrap();
    assert_eq!(render(&again, Format::Text), text);
}

#[test]
fn a_crash_loop_has_failed_and_says_why() {
    insta::assert_snapshot!(render(&stack("serial/base", "serial/crash-loop"), Format::Text));
}

#[test]
fn a_deleted_hook_is_known_from_its_events_and_is_otherwise_a_wait() {
    let phase = |file| {
        let diff = stack("serial/base", &format!("serial/slow-hook{file}"));
        assert_eq!(failing(&diff), ["slower ingress-nginx"]);
        diff.findings().iter().find_map(|finding| finding.cause()).unwrap().phase()
    };
    assert_eq!([phase(""), phase("/objects.json.gz")], ["hook", "wait"]);
}

#[test]
fn a_parallel_run_shows_its_critical_path_and_the_slack_beside_it() {
    insta::assert_snapshot!(render(&stack("parallel/base", "parallel/slow-on-path"), Format::Text));
    insta::assert_snapshot!(render(&load("recorded/stack/parallel/base"), Format::Text));
}

#[test]
fn events_alone_time_the_pods_starts_and_prove_no_absence() {
    assert_eq!(
        failing(&stack("serial/base/events.json.gz", "serial/slow-hook/events.json.gz")),
        ["slower ingress-nginx"]
    );
    let cut = stack("serial/base/events.json.gz", "serial/crash-loop/events.json.gz");
    assert_eq!(
        (cut.passed(), &support::json(&cut)["findings"][0]["doubt"]),
        (true, &"expired".into())
    );
}

#[test]
fn every_form_of_a_dump_is_the_same() {
    let text = recorded("stack/serial/base/objects.json.gz");
    let whole: Value = serde_json::from_str(&text).unwrap();
    let items = || list(&whole["items"]).iter();
    let without_kind = |item: &Value| {
        Value::from_iter(
            item.as_object().unwrap().clone().into_iter().filter(|(key, _)| key != "kind"),
        )
    };
    let yaml = |value: &Value| serde_yaml::to_string(value).unwrap();
    let forms = [
        whole.to_string(),
        format!("$ kubectl get all -A -o json\n{}\n$ exit\n", text.replace('\n', "\r\n")),
        text.repeat(2),
        items().rev().map(|item| format!("{item}\n")).collect(),
        items().map(|item| format!("{item:#}")).collect(),
        format!("{:#}", Value::from_iter(items().map(without_kind))),
        format!("Monday's run\n\n{}", yaml(&whole)),
        items().map(|item| format!("---\n{}", yaml(item))).collect(),
    ];
    let sorted = |text: &str| std::collections::BTreeSet::from_iter(seconds(&read(text)));
    forms
        .iter()
        .enumerate()
        .for_each(|(index, form)| assert_eq!(sorted(form), sorted(&text), "form {index}"));
}

#[test]
fn counts_may_be_written_with_a_point_or_in_quotes() {
    let text = recorded("stack/serial/crash-loop/objects.json.gz");
    for written in ["1.0", "\"1\""] {
        let converted = text.replace("\"exitCode\": 1,", &format!("\"exitCode\": {written},"));
        assert_ne!(converted, text);
        assert_contains(&render(&read(converted), Format::Yaml), "exit code 1 (Error)");
    }
}

#[test]
fn a_torn_dump_is_an_error_and_never_a_shorter_run() {
    let text = recorded("stack/serial/base/objects.json.gz");
    let yaml = serde_yaml::to_string(&serde_json::from_str::<Value>(&text).unwrap()).unwrap();
    for tenths in 1..10 {
        for whole in [&text, &yaml] {
            let end = whole[..whole.len() * tenths / 10].rfind('\n').unwrap();
            assert_contains(&refusal(&whole[..=end]), "damaged or cut short");
        }
        assert!(
            config("").loader().read("run", &text.as_bytes()[text.len() * tenths / 10..]).is_err()
        );
    }
}

#[test]
fn a_cluster_info_dump_gives_its_objects_and_its_servers_log() {
    let pod = "container kube-apiserver of pod kube-system/kube-apiserver-n1";
    let log = format!(
        "==== START logs for {pod} ====\n{{\"broken\n{}==== END logs for {pod} ====\n",
        full().text()
    );
    let text = dump([]) + "\n" + &log + &dump([deployment("second", 20.0, Some(25.0))]);
    let document = support::json(&read(&text));
    assert_eq!(document["sources"], json!(["objects", "kube-apiserver"]));
    let line =
        find(&document["milestones"], "name", "openstack/glance-api")["line"].as_u64().unwrap();
    assert_contains(text.lines().nth(line as usize - 1).unwrap(), "openstack/glance-api");
}

#[test]
fn what_is_no_dump_of_one_cluster_is_refused_with_the_command() {
    let cluster = |created| {
        dump([object(
            "Service",
            "kubernetes",
            created,
            json!({"metadata": {"namespace": "default"}}),
        )])
    };
    assert_contains(&refusal(cluster(0.0) + &cluster(900.0)), "several clusters");
    for text in [
        "NAMESPACE   LAST SEEN   TYPE   REASON\nshop   5m   Normal   Pulled\n",
        "NAME   READY   STATUS   AGE\n",
        r#"{"apiVersion": "v1", "items": [], "kind": "List"}"#,
    ] {
        assert_contains(&refusal(text), "-o json");
    }
}

#[test]
fn a_flap_a_reboot_or_a_rollout_is_no_slow_bootstrap() {
    let set = |kind: &str, replicas: u32| {
        object(kind, "db", 20.0, json!({"spec": {"replicas": replicas}}))
    };
    let with = |kind, replicas, pods: Vec<(f64, Value)>| {
        ending(
            [set(kind, replicas)]
                .into_iter()
                .chain(pods.into_iter().map(|(at, status)| pod(kind, "db", at, status))),
        )
    };
    let first = || (20.0, running(25.0, 50.0));
    assert_eq!(with("StatefulSet", 2, vec![first(), (50.0, running(55.0, 80.0))]), "60s");
    assert_eq!(with("StatefulSet", 2, vec![first(), (900.0, running(905.0, 930.0))]), "lost");
    assert_eq!(with("DaemonSet", 2, vec![first(), (900.0, running(905.0, 930.0))]), "30s");
    assert_eq!(with("StatefulSet", 1, vec![(20.0, running(25.0, 2000.0))]), "1980s");
    let mut rebooted = running(300.0, 305.0);
    rebooted["containerStatuses"][0]["lastState"] =
        json!({"terminated": {"reason": "Unknown", "exitCode": 255}});
    assert_eq!(with("DaemonSet", 1, vec![(20.0, rebooted)]), "lost");

    let mut rolled = deployment("web", 20.0, Some(3000.0));
    rolled["metadata"]["annotations"] = json!({"deployment.kubernetes.io/revision": "2"});
    let diff = diff_texts("", &[dump([deployment("web", 20.0, Some(30.0))])], &dump([rolled]));
    assert_eq!((found(&diff), codes(diff.warnings())), (vec!["unchecked web".into()], vec![]));
}

#[test]
fn what_never_became_ready_says_why() {
    let with =
        |status| ending([deployment("cart", 20.0, None), pod("ReplicaSet", "cart", 20.0, status)]);
    let waiting =
        |reason| json!({"containerStatuses": [{"state": {"waiting": {"reason": reason}}}]});
    assert_eq!(
        with(waiting("ImagePullBackOff")),
        "unready shop/cart: cannot pull cart:2 (ImagePullBackOff)"
    );
    assert_eq!(
        with(json!({"conditions": [condition("PodScheduled", false, "Unschedulable", 20.0)]})),
        "unready shop/cart: cannot be scheduled: no room"
    );
    assert_eq!(with(waiting("ContainerCreating")), "starting shop/cart: 0 of 1 pods are ready");
    let job = object(
        "Job",
        "sync",
        20.0,
        json!({"status": {"conditions": [condition("Failed", true, "", 50.0)]}}),
    );
    assert_eq!(ending([job]), "failed shop/sync: no room");
}

#[test]
fn an_unready_workload_is_doubted_only_if_it_is_unready_in_the_baseline_too() {
    let run =
        |ready, last| dump([deployment("cart", 20.0, ready), deployment("web", 20.0, Some(last))]);
    let doubt = |baseline, candidate: String| {
        support::json(&diff_texts("", &[baseline], &candidate))["findings"][0]["doubt"].clone()
    };
    assert_eq!(doubt(run(Some(30.0), 30.0), run(None, 30.0)), Value::Null);
    assert_eq!(doubt(run(None, 30.0), run(None, 30.0)), "also-unready");
    assert_eq!(doubt(run(Some(30.0), 30.0), run(None, 24.0)), Value::Null);
}

#[test]
fn nodes_belong_to_kubernetes_whatever_their_names_and_number() {
    let node = |name: &str, ready| {
        object(
            "Node",
            name,
            1.0,
            json!({"status": {"conditions": [condition("Ready", true, "", ready)]}}),
        )
    };
    let run = |nodes: Vec<Value>, start| {
        dump(nodes.into_iter().chain([
            deployment("a", start, Some(start + 5.0)),
            deployment("b", start, Some(start + 5.0)),
        ]))
    };
    let against = |candidate: String| {
        failing(&diff_texts("", &[run(vec![node("one", 12.0)], 12.0)], &candidate))
    };
    assert_eq!(against(run(vec![node("x", 11.0), node("y", 12.0)], 12.0)), NONE);
    assert_eq!(against(run(vec![node("x", 100.0)], 100.0)), ["slower kubernetes"]);
    let mut late = node("late", 830.0);
    late["metadata"]["creationTimestamp"] = stamp(800.0).into();
    let with_late = run(vec![node("one", 12.0), late], 12.0);
    assert_contains(&seconds(&read(with_late)).join(", "), "kubernetes 11");
    assert_eq!(against(run(vec![node("flapped", 900.0)], 12.0)), ["unchecked kubernetes"]);
}

#[test]
fn waiting_for_a_declared_dependency_is_not_being_slow() {
    let flux = |birch: f64| {
        let release = |name, needs: &[&str], end| {
            let needs: Vec<_> = needs.iter().map(|need| json!({"name": need})).collect();
            object(
                "HelmRelease",
                name,
                10.0,
                json!({"spec": {"dependsOn": needs}, "status": {"conditions": [condition("Ready", true, "InstallSucceeded", end)]}}),
            )
        };
        dump([
            release("alder", &[], 50.0),
            release("birch", &["alder"], birch),
            release("cedar", &["alder"], 90.0),
            release("elm", &["birch"], birch + 40.0),
        ])
    };
    assert_eq!(
        support::json(&read(flux(90.0)))["critical_path"],
        json!(["first", "alder", "birch", "elm"])
    );
    assert_eq!(found(&diff_texts("", &[flux(90.0)], &flux(290.0))), ["slower birch"]);
    // Flux polls every 30 s, so this much may be luck.
    assert_eq!(failing(&diff_texts("", &[flux(90.0)], &flux(115.0))), NONE);
}

#[test]
fn any_resource_with_a_condition_is_timed_and_odd_shapes_do_no_harm() {
    let status = |status| json!({"status": status});
    let ready = |name| status(json!({"conditions": [condition(name, true, "", 50.0)]}));
    assert_eq!(ending([object("ClusterOperator", "dns", 20.0, ready("Available"))]), "30s");
    assert_eq!(ending([object("Database", "db", 20.0, ready("Ready"))]), "30s");
    assert_eq!(
        ending([object(
            "Application",
            "web",
            20.0,
            status(json!({"health": {"status": "Healthy", "lastTransitionTime": stamp(45.0)}}))
        )]),
        "25s"
    );
    assert_eq!(
        ending([object(
            "Application",
            "web",
            20.0,
            status(json!({"health": {"status": "Degraded"}}))
        )]),
        "unready shop/web: it is degraded"
    );
    let odd = [
        status("fine".into()),
        status(json!({"conditions": {"Ready": 1}})),
        json!({"spec": {"replicas": "many", "template": [1]}, "count": {}}),
    ];
    assert_eq!(ending(odd.map(|rest| object("Widget", "odd", 20.0, rest))), "10s");
}

#[test]
fn a_kustomization_does_not_repeat_the_time_of_what_it_applied() {
    let run = |ready: f64| {
        let mut child = deployment("cart", 11.0, Some(ready));
        child["metadata"]["labels"]["kustomize.toolkit.fluxcd.io/name"] = "apps".into();
        dump([
            child,
            object(
                "Kustomization",
                "apps",
                10.0,
                json!({"status": {"conditions": [condition("Ready", true, "", ready + 1.0)]}}),
            ),
        ])
    };
    assert_eq!(found(&diff_texts("", &[run(40.0)], &run(140.0))), ["slower cart"]);
}

#[test]
fn a_baseline_that_was_dumped_too_early_excuses_nothing() {
    let run =
        |created| dump([deployment("cart", created, None), deployment("last", 90.0, Some(100.0))]);
    assert_eq!(failing(&diff_texts("", &[run(99.0)], &run(20.0)))[0], "failed cart");
    assert_eq!(failing(&diff_texts("", &[run(20.0)], &run(20.0))), NONE);
}

#[test]
fn what_is_always_unready_does_not_excuse_the_step_that_failed_around_it() {
    let run = |result: &str| {
        let lines = [
            (-5.0, "PLAY [site] ***"),
            (-5.0, "TASK [install : Apply] ***"),
            (200.0, result),
            (200.0, "PLAY RECAP ***"),
        ];
        let desk = Desk::new();
        desk.write(
            "run/objects.json",
            dump([deployment("cart", 20.0, None), deployment("last", 90.0, Some(100.0))]),
        );
        let recap =
            format!("node : ok=1 unreachable=0 failed={}", u8::from(result.starts_with("fatal")));
        let lines = lines.into_iter().chain([(200.0, &*recap)]);
        desk.write(
            "run/ansible.log",
            lines.map(|(at, text)| format!("{} {text}\n", stamp(at))).collect::<String>(),
        );
        desk.load("run")
    };
    let diff =
        Diff::new(&[run("ok: [node]")], &run("fatal: [node]: FAILED! => {}"), &config("")).unwrap();
    assert_eq!(failing(&diff), ["failed install"]);
}

#[test]
fn what_was_ready_for_a_moment_or_has_stalled_is_not_up() {
    let with = |conditions: Value| {
        let mut cart = deployment("cart", 20.0, None);
        merge(
            &mut cart,
            json!({"status": {"conditions": conditions}, "metadata": {"annotations": {"deployment.kubernetes.io/revision": "1"}}}),
        );
        cart
    };
    let down_at = |second| {
        with(json!([
            condition("Progressing", true, "NewReplicaSetAvailable", 30.0),
            condition("Available", false, "", second)
        ]))
    };
    for second in [50.0, 5000.0] {
        assert_eq!(ending([down_at(second)]), "unready shop/cart: 0 of 1 pods are ready");
    }

    let container = json!({"restartCount": 3, "state": {"running": {"startedAt": stamp(70.0)}}, "lastState": {"terminated": {"exitCode": 1, "reason": "Error"}}});
    let between_crashes =
        pod("ReplicaSet", "cart", 20.0, json!({"containerStatuses": [container]}));
    assert_contains(&ending([down_at(50.0), between_crashes]), "crash loop, exit code 1");

    let mut stalled =
        with(json!([condition("Progressing", false, "ProgressDeadlineExceeded", 700.0)]));
    merge(
        &mut stalled,
        json!({"status": {"readyReplicas": 1}, "metadata": {"annotations": {"deployment.kubernetes.io/revision": "2"}}}),
    );
    assert_contains(&ending([stalled]), "its rollout has stalled");
}

#[test]
fn a_deployer_that_never_did_its_work_has_failed() {
    let ignored = object("HelmRelease", "cart", 2.0, json!({}));
    assert_contains(&render(&read(dump([ignored])), Format::Yaml), "no controller has taken it up");
    let status = json!({"health": {"status": "Healthy"}, "operationState": {"phase": "Failed", "message": "a hook failed"}});
    assert_eq!(
        ending([object("Application", "cart", 20.0, json!({"status": status}))]),
        "unready shop/cart: its sync failed: a hook failed"
    );
}

#[test]
fn a_job_is_the_same_under_another_revision_or_commit() {
    let job = |suffix| {
        let status = json!({"status": {"completionTime": stamp(40.0)}});
        dump([object("Job", &format!("migrate-{suffix}"), 20.0, status)])
    };
    assert_eq!(found(&diff_texts("", &[job("4f2a9c1")], &job("e81d03b"))), NONE);
    assert_eq!(failing(&diff_texts("", &[job("1")], &job("2"))), NONE);
}

#[test]
fn the_time_of_a_missing_component_is_not_its_successors_wait() {
    let (cart, web) =
        (deployment("cart", 10.0, Some(60.0)), || deployment("web", 60.0, Some(70.0)));
    assert_eq!(failing(&diff_texts("", &[dump([cart, web()])], &dump([web()]))), ["missing cart"]);
}

#[test]
fn what_was_due_after_a_failure_is_not_reached_and_what_was_due_before_is_missing() {
    let ready = |name, created| deployment(name, created, Some(created + 10.0));
    let baseline =
        [ready("early", 20.0), ready("db", 40.0), ready("app", 60.0), ready("beside", 900.0)];
    let candidate = [deployment("db", 40.0, None), ready("beside", 900.0)];
    assert_eq!(
        failing(&diff_texts("", &[dump(baseline)], &dump(candidate))),
        ["missing early", "failed db", "not-reached app"]
    );
}

#[test]
fn a_late_start_while_a_slower_component_is_at_work_is_no_second_finding() {
    let run = |db_ready: f64| {
        let app = deployment("app", db_ready - 5.0, Some(db_ready + 10.0));
        dump([deployment("db", 11.0, Some(db_ready)), app])
    };
    let diff = diff_texts("", &[run(40.0)], &run(300.0));
    assert_eq!(found(&diff), ["slower db"]);
}

#[test]
fn streams_and_snapshots_keep_the_first_readiness_that_a_late_dump_has_lost() {
    let late = load("recorded/eager/base.json.gz");
    assert_contains(&render(&late, Format::Yaml), "rollout_after");
    for form in ["base-watch", "base-snapshots"] {
        let run = load(&format!("recorded/eager/{form}"));
        assert!(!render(&run, Format::Yaml).contains("rollout_after"), "{form}");
        assert!(seconds(&run).contains(&"memcached 14".into()), "{form}");
        // The streams do not hold the kind RabbitmqCluster, which must not count as missing.
        assert_eq!(
            failing_as_far_as_checked(&diff_files(
                "recorded/eager/repeat.json.gz",
                &format!("recorded/eager/{form}")
            )),
            NONE
        );
    }
}

#[test]
fn a_stream_reads_the_same_with_and_without_its_event_types() {
    let versions = [
        deployment("cart", 0.0, None),
        deployment("cart", 0.0, Some(12.0)),
        deployment("cart", 0.0, Some(900.0)),
    ];
    let stream = |wrap: fn(&Value) -> Value| {
        versions.iter().map(|own| format!("{:#}\n", wrap(own))).collect::<String>()
    };
    for text in [stream(Value::clone), stream(|own| json!({"type": "MODIFIED", "object": own}))] {
        assert_eq!(seconds(&read(text)), ["cart 12"]);
    }
}

#[test]
fn any_number_may_stand_where_an_export_has_a_list() {
    let mut item = deployment("web", 10.0, Some(20.0));
    item["results"] = json!(-1);
    assert_eq!(seconds(&read(dump([item])))[1], "web 10");
}
