//! What changed between the runs, and what the thing that broke said.

use bootdiff::Format;
use serde_json::{Value, json};

use crate::support::objects::{deployment, dump, merge};
use crate::support::{self, *};

fn text_of(pair: &str) -> String {
    render(&made_pair(pair).unwrap(), Format::Text)
}

fn on_the_node(candidate: &str) -> bootdiff::Diff {
    diff_files("recorded/node/healthy-1.json.gz", &format!("recorded/node/{candidate}.json.gz"))
}

#[test]
fn a_pass_still_shows_what_changed_in_every_format() {
    let diff = on_the_node("changed");
    for format in [Format::Json, Format::Markdown, Format::Html, Format::Junit, Format::Github] {
        assert_contains(&render(&diff, format), "log-shipper");
    }
    insta::assert_snapshot!(render(&diff, Format::Text));
}

/// A run whose two Deployments have this container.
fn running(container: Value) -> String {
    dump(["cart", "web"].map(|name| {
        let mut workload = deployment(name, 20.0, Some(30.0));
        merge(&mut workload, json!({"spec": {"template": {"spec": {"containers": [container]}}}}));
        workload
    }))
}

#[test]
fn a_change_is_held_against_most_baselines_and_said_once() {
    let with = |tag: &str| {
        running(json!({"name": "main", "image": format!("registry.example/shop:{tag}")}))
    };
    let text =
        |tags: [&str; 3], now| render(&diff_texts("", &tags.map(with), &with(now)), Format::Text);
    assert_contains(&text(["1", "1", "2"], "2"), "cart, web  image shop 1 → 2");
    assert!(!text(["1", "2", "2"], "2").contains("Changed"));
    assert_contains(&text(["a1", "b2", "c3"], "d4"), "another image, as in every run");
}

#[test]
fn only_the_names_of_variables_are_kept() {
    let with =
        |env| running(json!({"name": "main", "image": "shop:1", "args": ["hidden"], "env": env}));
    let more = with(
        json!([{"name": "DB_PASSWORD", "value": "hidden"}, {"name": "MODE", "value": "hidden"}]),
    );
    let diff = diff_texts("", &[with(json!([]))], &more);
    assert_eq!(
        support::json(&diff)["changes"][0],
        json!({"component": "cart", "object": "shop/cart", "what": "env", "of": "main", "from": null, "to": "DB_PASSWORD, MODE"})
    );
    assert!(!render(&read(more), Format::Yaml).contains("hidden"));
}

#[test]
fn a_saved_baseline_gives_the_same_changes() {
    let saved = render(&load("recorded/node/healthy-1.json.gz"), Format::Yaml);
    let diff = diff_texts("", &[saved], &recorded("node/changed.json.gz"));
    assert_eq!(support::json(&diff)["changes"], support::json(&on_the_node("changed"))["changes"]);
}

#[test]
fn the_report_alone_names_the_cause() {
    for (pair, clue) in [
        ("node-changed", "v1.35.1"),
        ("limit-changed", "cpu limit 500m → 100m"),
        ("silent-change", "dns-tcp"),
        ("pod-log", "Error during parsing: unknown property"),
        ("sidecar-job", "has finished, and only istio-proxy"),
        ("hung-job", "nova-db-sync: it has not completed"),
        ("step-error", "x509"),
        ("helm-install-fails", "Deployment is not ready: shop/shop-api"),
        ("kind-echo", "wait-control-plane"),
        ("openshift-unstable", "not stable: [ingress]"),
    ] {
        assert_contains(&text_of(pair), clue);
    }
    insta::assert_snapshot!(render(&on_the_node("out-of-memory"), Format::Text));
}

#[test]
fn a_failure_shows_no_events_of_others() {
    assert_eq!(text_of("events-bleed").matches("Failed to pull").count(), 1);
}

#[test]
fn the_lines_of_a_log_never_reach_a_timeline() {
    let timeline = load("made/pairs/pod-log/candidate.txt");
    assert!(!render(&timeline, Format::Yaml).contains("max_concurrent"));
}

#[test]
fn the_plain_output_of_kind_kubectl_and_helm_is_a_deploy_log() {
    let plain = |one, other| {
        failing(&diff_files(
            &format!("recorded/plain/{one}.log"),
            &format!("recorded/plain/{other}.log"),
        ))
    };
    assert_eq!(plain("kubectl-1", "kubectl-slow"), ["slower indexer"]);
    assert_eq!(plain("helm-1", "helm-failed"), ["failed search"]);
    assert_eq!(failing(&made_pair("one-step-slow").unwrap()), ["slower db"]);
    assert_eq!(failing(&made_pair("plain-kubectl").unwrap()), ["slower cert-manager"]);
    for pair in ["helm-stderr", "kubeadm-init-then-join", "cdk-across-one-pm"] {
        assert_eq!(found(&made_pair(pair).unwrap()), NONE, "{pair}");
    }
}

#[test]
fn what_was_applied_and_never_waited_for_is_not_unfinished() {
    let lines = [
        (0.0, "deployment.apps/web created"),
        (1.0, "deployment.apps/cart created"),
        (9.0, "deployment.apps/web condition met"),
        (10.0, "deployment.apps/mail created"),
        (19.0, "deployment.apps/mail condition met"),
    ];
    let usual = [stamped(&lines)];
    assert_eq!(found(&diff_texts("", &usual, &usual[0])), NONE);
    let without_cart = stamped(&[&lines[..1], &lines[2..]].concat());
    assert_eq!(found(&diff_texts("", &usual, &without_cart)), ["missing cart"]);
}

#[test]
fn a_job_that_ran_to_its_end_lacks_a_step_and_has_not_stopped_early() {
    let lines = [
        (0.0, "Current runner version: '2.328.0'"),
        (2.0, "##[group]Run make build"),
        (9.0, "##[group]Run make smoke"),
        (20.0, "Cleaning up orphan processes"),
    ];
    let shorter = stamped(&[lines[0], lines[1], (9.0, lines[3].1)]);
    assert_eq!(found(&diff_texts("", &[stamped(&lines)], &shorter)), ["missing make smoke"]);
}

#[test]
fn phases_that_were_printed_at_one_instant_have_no_time() {
    let lines = [
        "[init] Using Kubernetes version: v1.34.0",
        "[preflight] a",
        "[certs] b",
        "[addons] c",
        "Your Kubernetes control-plane has initialized",
    ];
    let run = read(stamped(&lines.map(|line| (5.0, line))));
    assert_eq!(Vec::from_iter(run.durations().map(|(_, time)| time)), [None; 3]);
}

#[test]
fn a_dump_with_capitalised_keys_is_refused_for_that_reason() {
    let old = "{\n  \"Items\": [\n    {\n      \"Name\": \"n1\",\n      \"CreationTimestamp\": \"2018-12-01T09:00:00Z\"\n    }\n  ]\n}\n";
    assert_contains(&refusal(old), "1.13");
}

#[test]
fn a_job_that_succeeded_has_expected_its_errors_and_timeouts() {
    let job = stamped(&[
        (0.0, "##[group]Run ./deploy"),
        (1.0, "Creating cluster \"ci\" ..."),
        (1.0, " • Waiting ≤ 30s for control-plane = Ready ⏳  ..."),
        (31.0, " • WARNING: Timed out waiting for Ready ⚠️"),
        (32.0, "statefulset.apps/db created"),
        (32.0, "Waiting for 1 pods to be ready..."),
        (62.0, "error: timed out waiting for the condition"),
        (63.0, "Waiting for 1 pods to be ready..."),
        (70.0, "partitioned roll out complete: 1 new pods have been updated..."),
        (71.0, "error: Metrics API not available"),
        (72.0, "Cleaning up orphan processes"),
    ]);
    assert_eq!(found(&diff_texts("", std::slice::from_ref(&job), &job)), NONE);
}

#[test]
fn a_plain_install_and_an_echoed_wait_name_what_was_slow() {
    let script = |install: f64, wait: f64| {
        stamped(&[
            (0.0, "Update Complete."),
            (install, "NAME: mail"),
            (install, "statefulset.apps/db created"),
            (install, "statefulset.apps/cache created"),
            (install, "+ kubectl rollout status statefulset/cache"),
            (install, "Waiting for 1 pods to be ready..."),
            (install + wait, "partitioned roll out complete: 1 new pods have been updated..."),
        ])
    };
    let against = |candidate| failing(&diff_texts("", &[script(20.0, 20.0)], candidate));
    let (slow_install, slow_wait) = (script(200.0, 20.0), script(20.0, 200.0));
    assert_eq!(against(&slow_install), ["slower mail"]);
    assert_eq!(against(&slow_wait), ["slower cache"]);
}

#[test]
fn a_renamed_container_still_shows_its_new_image() {
    let with = |name, image| running(json!({"name": name, "image": image}));
    let diff = diff_texts("", &[with("api", "nova:1")], &with("main", "nova:2"));
    assert_contains(&render(&diff, Format::Text), "image nova 1 → 2");
}

#[test]
fn a_wait_for_pods_is_the_time_of_their_workload() {
    let run = |ready| {
        stamped(&[
            (0.0, "deployment.apps/web created"),
            (5.0, "pod/web-7679bb74c-s597k condition met"),
            (ready, "pod/web-7679bb74c-x2x9q condition met"),
        ])
    };
    assert_eq!(failing(&diff_texts("", &[run(10.0)], &run(280.0))), ["slower web"]);
}

#[test]
fn an_error_keeps_its_end_and_its_further_lines() {
    let error = format!("Error: failed pre-install: {}1 error occurred:", "spec ".repeat(200));
    let start = (0.0, "Release \"web\" does not exist. Installing it now.");
    let candidate =
        stamped(&[start, (9.0, &error), (9.0, "\t* job migrate failed: BackoffLimitExceeded")]);
    let text = render(
        &diff_texts("", &[stamped(&[start, (9.0, "NAME: web")])], &candidate),
        Format::Markdown,
    );
    assert_contains(&text, ": job migrate failed: BackoffLimitExceeded\n");
    assert_contains(&text, "spec 1 error occurred:");
    assert_contains(&text, "```text\njob migrate failed: BackoffLimitExceeded\n");
}

#[test]
fn a_degraded_application_names_the_resource_to_blame() {
    let secret = json!({"kind": "ExternalSecret", "name": "db", "health": {"status": "Degraded", "message": "no provider"}});
    let status = json!({"status": {"health": {"status": "Degraded"}, "resources": [secret]}});
    assert_eq!(
        objects::ending([objects::object("Application", "web", 20.0, status)]),
        "unready shop/web: it is degraded: ExternalSecret db: no provider"
    );
}

#[test]
fn a_container_is_known_by_its_program_if_a_new_sidecar_has_taken_its_name() {
    let with = |images: &[&str]| {
        let containers: Vec<_> = images
            .iter()
            .zip(0..)
            .map(|(image, number)| json!({"name": format!("c{number}"), "image": image}))
            .collect();
        let mut api = objects::deployment("api", 20.0, Some(30.0));
        api["spec"] = json!({"template": {"spec": {"containers": containers}}});
        objects::dump([api])
    };
    let text =
        render(&diff_texts("", &[with(&["nova:1"])], &with(&["envoy:9", "nova:2"])), Format::Text);
    assert_contains(&text, "image nova 1 → 2");
    assert_contains(&text, "new container c0");
}
