//! A cluster is busy with other things while it is judged. Each rule that forgives that is tried from both sides.

use bootdiff::{Diff, Format};
use serde_json::{Value, json};

use crate::support::objects::{condition, deployment, dump, merge, object, pod, running};
use crate::support::*;

/// `cart` has been ready for an hour, and an autoscaler has asked for a second pod, which is `age` seconds old.
fn scaled_up(age: f64, change: impl Fn(&mut Value, &mut Value)) -> Vec<String> {
    let old = pod("ReplicaSet", "cart", 0.0, running(1.0, 10.0));
    let mut cart = deployment("cart", 0.0, Some(10.0));
    let baseline = dump([cart.clone(), old.clone()]);
    merge(
        &mut cart,
        json!({"spec": {"replicas": 2}, "status": {"replicas": 2, "updatedReplicas": 2, "readyReplicas": 1}}),
    );
    let starting = json!({"conditions": [condition("Ready", false, "", 3600.0)]});
    let mut young = pod("ReplicaSet", "cart", 3600.0 - age, starting);
    change(&mut cart, &mut young);
    failing(&diff_texts("", &[baseline], &dump([cart, old, young])))
}

#[test]
fn an_autoscalers_new_pod_is_routine_for_a_minute() {
    assert_eq!(scaled_up(20.0, |_, _| {}), NONE);
    assert_eq!(scaled_up(90.0, |_, _| {}), ["failed cart"]);
}

#[test]
fn a_new_pod_that_crashes_or_belongs_to_a_rollout_is_no_routine() {
    let crash =
        json!([{"restartCount": 1, "state": {"terminated": {"exitCode": 1, "reason": "Error"}}}]);
    assert_eq!(
        scaled_up(20.0, |_, young| young["status"]["containerStatuses"] = crash.clone()),
        ["failed cart"]
    );
    let newer = json!({"metadata": {"ownerReferences": [{"kind": "ReplicaSet", "name": "cart-y"}], "labels": {"pod-template-hash": "y"}}});
    assert_eq!(scaled_up(20.0, |_, young| merge(young, newer.clone())), ["failed cart"]);
    assert_eq!(
        scaled_up(20.0, |cart, _| cart["status"]["updatedReplicas"] = 1.into()),
        ["failed cart"]
    );
    let unseen = json!({"metadata": {"generation": 3}, "status": {"observedGeneration": 2}});
    assert_eq!(scaled_up(20.0, |cart, _| merge(cart, unseen.clone())), ["failed cart"]);
}

#[test]
fn a_pass_of_flux_is_routine_only_for_the_same_revision_and_for_a_minute() {
    let failing_with = |attempted: &str, age: f64| {
        let apps = |ready: Value, attempted| {
            let status = json!({"conditions": [ready], "lastAppliedRevision": "a", "lastAttemptedRevision": attempted});
            object(
                "Kustomization",
                "apps",
                0.0,
                json!({"spec": {"interval": "1m"}, "status": status}),
            )
        };
        let passing =
            json!({"type": "Ready", "status": "Unknown", "lastTransitionTime": stamp(600.0 - age)});
        let clock = object("Service", "later", 600.0, json!({}));
        let baseline = dump([apps(condition("Ready", true, "", 10.0), "a"), clock.clone()]);
        failing(&diff_texts("", &[baseline], &dump([apps(passing, attempted), clock])))
            .contains(&"failed apps".into())
    };
    assert_eq!(
        [failing_with("a", 5.0), failing_with("b", 5.0), failing_with("a", 120.0)],
        [false, true, true]
    );
}

#[test]
fn a_node_that_joins_later_has_a_minute_to_become_ready() {
    let node = |name, created, is_ready| {
        object(
            "Node",
            name,
            created,
            json!({"status": {"conditions": [condition("Ready", is_ready, "", created)]}}),
        )
    };
    let failing_with = |age: f64| {
        let usual = [node("one", 0.0, true), object("Service", "later", 600.0, json!({}))];
        let candidate = dump(usual.iter().cloned().chain([node("two", 600.0 - age, false)]));
        failing(&diff_texts("", &[dump(usual)], &candidate))
    };
    assert_eq!(failing_with(20.0), NONE);
    assert_eq!(failing_with(200.0), ["failed kubernetes"]);
}

#[test]
fn a_job_that_had_failed_before_the_run_is_not_the_runs() {
    let status_after = |failed_at: f64| {
        let status =
            json!({"conditions": [condition("Failed", true, "BackoffLimitExceeded", failed_at)]});
        let desk = Desk::new();
        desk.write(
            "run.json",
            dump([
                object("Job", "report", 20.0, json!({"status": status})),
                deployment("cart", 110.0, Some(120.0)),
            ]),
        );
        desk.run(&format!("diff green run.json --allow-no-baseline --since {}", stamp(100.0)))
            .status
    };
    assert_eq!([status_after(50.0), status_after(115.0)], [0, 1]);
}

/// A stream in which the only pod of `cart` is not ready for some seconds of a run that begins at 100 s.
fn with_gap(seconds: f64) -> bootdiff::Timeline {
    let version = |number: u32, is_ready, at| {
        let mut pod = pod(
            "ReplicaSet",
            "cart",
            0.0,
            json!({"conditions": [condition("Ready", is_ready, "", at)]}),
        );
        pod["metadata"]["resourceVersion"] = number.to_string().into();
        pod
    };
    let objects = [
        deployment("cart", 0.0, Some(10.0)),
        deployment("cache", 101.0, Some(140.0)),
        version(1, true, 10.0),
        version(2, false, 110.0),
        version(3, true, 110.0 + seconds),
    ];
    let since = humantime::parse_rfc3339(&stamp(100.0)).unwrap();
    config("")
        .loader()
        .since(since)
        .read("run.json", objects.map(|object| object.to_string()).join("\n").as_bytes())
        .unwrap()
}

#[test]
fn five_seconds_without_a_ready_pod_are_an_outage_unless_the_baselines_have_it_too() {
    let diff = |usual, now| Diff::new(&[with_gap(usual)], &with_gap(now), &config("")).unwrap();
    assert_eq!(found(&diff(1.0, 4.0)), NONE);
    assert_eq!(doubts(&diff(10.0, 12.0)), ["outage cart: usual-outage"]);
    assert_eq!(failing(&diff(10.0, 25.0)), ["outage cart"]);
    let outage = diff(1.0, 12.0);
    assert_eq!(json(&outage)["findings"][0]["lasted"], 12.0);
    for format in [Format::Markdown, Format::Html, Format::Junit, Format::Github] {
        assert_contains(&render(&outage, format), "had no ready pod for 12.0s");
    }
    insta::assert_snapshot!(render(&outage, Format::Text));
}

#[test]
fn a_history_counts_the_outages_of_each_component() {
    let desk = Desk::new();
    for seconds in [1.0, 12.0, 1.0, 1.0] {
        Diff::without_baseline(&with_gap(seconds), &config(""))
            .add_to_history(desk.path("history"))
            .unwrap();
    }
    assert_contains(&desk.run("matrix history").out, "cart had an outage in 1 of 4 runs");
}

#[test]
fn a_pool_that_is_not_degraded_may_gain_an_unknown_condition_and_may_not_lose_it() {
    let pool = |is_updated| {
        let conditions =
            [condition("Updated", is_updated, "", 40.0), condition("Degraded", false, "", 40.0)];
        dump([object(
            "MachineConfigPool",
            "worker",
            0.0,
            json!({"status": {"conditions": conditions}}),
        )])
    };
    assert_eq!(failing(&diff_texts("", &[pool(false)], &pool(true))), NONE);
    assert_eq!(failing(&diff_texts("", &[pool(true)], &pool(false))).len(), 1);
}
