use bootdiff::{Config, Diff, Format};

use crate::support::*;

fn text(baseline: &str, candidate: &str) -> String {
    render(
        &diff_files(&format!("openstack/{baseline}.log"), &format!("openstack/{candidate}.log")),
        Format::Text,
    )
}

/// A cluster that gets one Service for each component, at these seconds.
fn stack(starts: &[(&str, f64)]) -> Log {
    let cluster = full().keeping(|record| record.at < 4.0);
    starts.iter().fold(cluster, |log, (name, at)| log.with_service(*at, &format!("{name}/{name}")))
}

/// Components a, b, c and so on, 10 s apart in the order given.
fn in_order(names: &str) -> Log {
    stack(
        &names
            .split(' ')
            .zip(1..)
            .map(|(name, place)| (name, f64::from(place) * 10.0))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn two_healthy_runs_pass() {
    insta::assert_snapshot!(text("stable", "full"));
}

#[test]
fn a_run_that_stops_early() {
    insta::assert_snapshot!(text("stable", "cut-short"));
}

#[test]
fn a_parallel_run_is_blamed_only_for_what_is_proven() {
    insta::assert_snapshot!(text("stable", "parallel"));
}

#[test]
fn recorded_runs_give_the_differences_that_were_injected() {
    let against = |name| {
        found(&diff_files(
            "recorded/injected/base.log.gz",
            &format!("recorded/injected/{name}.log.gz"),
        ))
    };
    assert_eq!(against("repeat"), NONE);
    assert_eq!(against("cert-manager-missing"), ["missing cert-manager"]);
    assert_eq!(against("swapped"), ["moved percona cert-manager"]);
}

#[test]
fn a_change_must_pass_both_thresholds() {
    let stalled = |after, seconds| found(&diff(&full(), &full().stalled(after, seconds)));
    assert_eq!(stalled("goldpinger", 19.9), NONE);
    assert_eq!(stalled("goldpinger", 20.0), ["slower goldpinger"]);
    // 15% of glance's 192.8 s is 28.9 s.
    assert_eq!(stalled("glance-api", 28.0), NONE);
    assert_eq!(stalled("glance-api", 30.0), ["slower glance"]);
    assert_eq!(stalled("glance-api", -30.0), ["(faster glance)"]);
}

#[test]
fn a_slowdown_names_its_step_and_whose_it_may_be() {
    let step =
        |after| json(&diff(&full(), &full().stalled(after, 100.0)))["findings"][0]["step"].clone();
    let (inner, last) = (step("rabbitmq-glance"), step("glance-api"));
    assert_eq!((&inner["to"], inner.get("may_be")), (&"openstack/glance-api".into(), None));
    assert_eq!(
        (&last["to"], &last["may_be"]),
        (&"openstack/staffeln-api".into(), &"staffeln".into())
    );
    assert_near(&inner["delta"], 100.0);
    assert_near(&last["delta"], 100.0);
}

#[test]
fn small_changes_add_up_to_drift() {
    let stretched = |factor: f64| found(&diff(&full(), &full().retimed(|at| at * factor)));
    assert_eq!(stretched(1.09), NONE);
    assert_eq!(stretched(1.11), ["drift"]);
}

#[test]
fn a_short_run_drifts_by_half_its_length_and_at_least_twenty_seconds() {
    let drifts = |names, factor: f64| {
        !diff(&in_order(names), &in_order(names).retimed(|at| at * factor)).passed()
    };
    assert_eq!([drifts("a b c d e f", 1.45), drifts("a b c d e f", 1.55)], [false, true]);
    assert_eq!([drifts("a b c", 1.6), drifts("a b c", 1.7)], [false, true]);
}

#[test]
fn a_newcomer_carries_its_own_time() {
    let at = full().when("keystone-api");
    let with_vault =
        |after| full().stalled("keystone-api", 600.0).with_service(at + after, "vault/vault");
    let gap = full().when("rabbitmq-barbican") - at;
    let behind = diff(&full(), &with_vault(gap));
    assert_eq!(found(&behind), ["(added vault)"]);
    assert_near(&json(&behind)["findings"][0]["took"], 600.0);
    // One that falls inside its neighbour's gap takes the rest of that, which is no gain.
    assert_eq!(found(&diff(&full(), &with_vault(20.0))), ["(faster keystone)", "(added vault)"]);
    assert_eq!(failing(&diff(&full(), &with_vault(400.0))), ["slower keystone"]);
}

#[test]
fn cilium_and_the_control_planes_start_have_times_of_their_own() {
    let stalled = |after| found(&diff(&full(), &full().stalled(after, 90.0)));
    assert_eq!(stalled("GroupVersion cilium.io"), ["slower cilium"]);
    assert_eq!(stalled("Serving securely"), ["slower kubernetes"]);
}

#[test]
fn a_fatal_record_fails_a_run_unless_the_server_starts_again() {
    let died = full().with(4000.0, 'F', "storage.go:57] etcd is gone");
    let diff = diff(&full(), &died);
    assert_eq!(
        (failing(&diff), diff.findings()[0].message()),
        (vec!["failed kubernetes".into()], Some("etcd is gone"))
    );
    assert_contains(&bootdiff::Report::summary(&diff), "kubernetes: etcd is gone");
    let again = full().keeping(|record| record.at < 1.6).retimed(|at| at + 4010.0);
    assert_eq!(failing(&diff_texts("", &[full().text()], &(died.text() + &again.text()))), NONE);
}

#[test]
fn a_long_silence_ends_nothing_if_both_runs_get_past_it() {
    let slow = || full().stalled("haproxy-replicas", 4200.0);
    assert_eq!(failing(&diff(&slow(), &slow().without("nova-metadata"))), ["missing nova"]);
    assert_eq!(found(&diff(&full(), &slow())), ["slower percona"]);
}

#[test]
fn a_missing_component_does_not_fail_its_neighbour() {
    let gone = full().without("placement-api");
    assert_eq!(found(&diff(&full(), &gone)), ["(slower cinder)", "missing placement"]);
    assert_contains(
        &render(&diff(&full(), &gone), Format::Text),
        "does not fail: the change may come from",
    );
    assert_eq!(found(&diff(&full(), &gone.stalled("cinder-api", -156.0))), ["missing placement"]);
}

#[test]
fn a_lost_service_is_missing_and_a_renamed_one_is_not() {
    assert_eq!(found(&diff(&full(), &full().without("nova-metadata"))), ["missing nova"]);
    assert_eq!(
        found(&diff(&full(), &full().replacing("glance-api", "glance-public"))),
        ["(renamed glance)"]
    );
    assert_eq!(found(&diff(&full(), &full().replacing("auth-system/", "sso/"))), NONE);
    assert_eq!(
        found(&diff(&full(), &full().replacing("openstack/glance-api", "monitoring/glance-api"))),
        ["(renamed glance)"]
    );
    let two_for_two = full().replacing("heat-api", "heat-a").replacing("heat-cfn", "heat-b");
    assert_eq!(found(&diff(&full(), &two_for_two)), ["missing heat", "(added heat)"]);
}

#[test]
fn the_fewest_movers_are_named() {
    let moved = |order| {
        let finding =
            json(&diff(&in_order("a b c d e f g h"), &in_order(order)))["findings"][0].clone();
        ["components", "direction", "passed", "passed_count"]
            .map(|key| finding[key].to_string())
            .join(" ")
    };
    assert_eq!(moved("a g b c d e f h"), r#"["g"] "earlier" ["b","c","d"] 5"#);
    assert_eq!(moved("a c d e b f g h"), r#"["b"] "later" ["e","d","c"] 3"#);
    assert_eq!(moved("a c b d e f g h"), r#"["c","b"] "earlier" ["b"] 1"#);
}

#[test]
fn a_race_is_not_a_move() {
    let run = |b, c| stack(&[("a", 10.0), ("b", b), ("c", c), ("d", 30.0), ("e", 40.0)]);
    assert_eq!(found(&diff(&run(20.0, 21.9), &run(25.0, 20.0))), NONE);
    assert_eq!(found(&diff(&run(20.0, 25.0), &run(21.9, 20.0))), NONE);
    assert_eq!(found(&diff(&run(20.0, 22.0), &run(22.0, 20.0))), ["moved c b"]);
}

#[test]
fn a_component_that_passes_two_racers_is_the_only_mover() {
    let old = stack(&[("a", 10.0), ("x", 15.0), ("b", 20.0), ("c", 21.0), ("d", 30.0)]);
    let new = stack(&[("a", 10.0), ("c", 20.0), ("b", 21.0), ("x", 25.0), ("d", 30.0)]);
    assert_eq!([found(&diff(&old, &new)), found(&diff(&new, &old))], [["moved x"]; 2]);
}

#[test]
fn a_reshuffled_order_is_advisory_and_two_blocks_that_swap_are_not() {
    let against = |order| diff(&in_order("a b c d e f g h i j"), &in_order(order));
    let (shuffled, swapped) = (against("h c j e a g b i d f"), against("f g h i j a b c d e"));
    assert_eq!((shuffled.passed(), codes(shuffled.warnings())), (true, vec!["parallel"]));
    assert_eq!(failing(&swapped).len(), 5);
}

#[test]
fn a_baseline_without_an_order_cannot_fail_a_move() {
    let wave =
        stack(&[("a", 10.0), ("b", 10.1), ("c", 10.2), ("d", 20.0), ("e", 30.0), ("f", 40.0)]);
    let ordered =
        stack(&[("a", 10.0), ("b", 12.0), ("c", 14.0), ("e", 20.0), ("d", 30.0), ("f", 40.0)]);
    assert_eq!(found(&diff(&wave, &ordered)), NONE);
    assert_eq!(found(&diff(&ordered, &wave)), ["moved d e"]);
}

#[test]
fn in_a_parallel_run_a_stall_between_components_is_drift() {
    let parallel = Log::sample("parallel");
    let stalled = |after| failing(&diff(&parallel, &parallel.clone().stalled(after, 300.0)));
    assert_eq!(stalled("keystone-api"), ["drift"]);
    assert_eq!(stalled("haproxy-replicas"), ["slower percona"]);
}

#[test]
fn in_a_parallel_run_evidence_covers_all_between_a_components_milestones() {
    let at = Log::sample("parallel").when("rabbitmq-keystone");
    let baseline = Log::sample("parallel").with_service(at + 3.0, "vault/vault");
    let stalled =
        baseline.clone().stalled("vault/vault", 300.0).with(at + 9.0, 'E', "e.go:1] disk full");
    let document = json(&diff(&baseline, &stalled));
    let failing =
        list(&document["findings"]).iter().find(|finding| finding["fails"] == true).unwrap();
    assert_eq!(
        [&failing["components"][0], &failing["evidence"][0]["message"]],
        ["keystone", "disk full"]
    );
}

#[test]
fn an_operators_work_is_excused_only_near_the_end_of_the_log() {
    let due = full().when("rook-ceph-rgw");
    let ending = |after| {
        let log = full().keeping(|record| record.at < due + after).with(
            due + after,
            'I',
            "log.go:1] still here",
        );
        found(&diff(&log, &log.clone().without("rook-ceph-rgw")))
    };
    assert_eq!(ending(59.0), ["(missing rook-ceph)"]);
    assert_eq!(ending(61.0), ["missing rook-ceph"]);
}

#[test]
fn a_log_cut_inside_a_charts_burst_has_not_reached_the_rest() {
    let cut =
        full().keeping(|record| record.at <= full().when("nova-novncproxy")).without("nova-api");
    let kinds: Vec<_> =
        diff(&full(), &cut).findings().iter().map(|f| f.kind().to_string()).collect();
    assert_eq!(kinds, ["not-reached"]);
}

#[test]
fn what_came_before_a_log_is_not_seen_even_if_it_is_announced_again() {
    let repeat = "handler.go:275] Adding GroupVersion pxc.percona.com v1 to ResourceManager";
    let tail = full().keeping(|record| record.at > 540.0).with(1500.0, 'I', repeat);
    let (there, back) = (diff(&full(), &tail), diff(&tail, &full()));
    let kinds =
        |diff: &Diff| diff.findings().iter().map(|f| f.kind().to_string()).collect::<Vec<_>>();
    assert_eq!([kinds(&there), kinds(&back)], [["not-seen"], ["beyond-baseline"]]);
    // Keystone's beginning is lost, so it has no duration.
    assert!(find(&json(&there)["components"], "name", "keystone")["delta"].is_null());
}

#[test]
fn a_component_whose_groups_a_late_log_announces_again_has_no_duration() {
    let repeat = "handler.go:275] Adding GroupVersion pxc.percona.com v1 to ResourceManager";
    let begins = full().when("percona-xtradb-cluster-operator") - 1.0;
    let tail = full().keeping(|record| record.at > begins).with(begins, 'I', repeat);
    assert!(find(&json(&diff(&full(), &tail))["components"], "name", "percona")["delta"].is_null());
}

#[test]
fn a_component_that_begins_inside_a_late_log_is_still_timed() {
    let tail = full().keeping(|record| record.at > 930.0).stalled("glance-api", 100.0);
    assert_eq!(failing(&diff(&full(), &tail))[1..], ["slower glance"]);
    let from_mid_glance = tail.keeping(|record| record.at > 970.0);
    assert_eq!(failing(&diff(&full(), &from_mid_glance)).len(), 1);
}

#[test]
fn only_an_operators_work_may_be_due_after_the_end() {
    let cut =
        |log: Log| log.keeping(|record| record.at < 50.0).with(50.0, 'I', "log.go:1] still here");
    let candidate =
        cut(full()).without("cilium.io").without("gateway.networking.x-k8s.io").without("kube-dns");
    assert_eq!(
        found(&diff(&cut(full()), &candidate)),
        ["missing kubernetes", "missing envoy-gateway", "(not-reached cilium)"]
    );
}

#[test]
fn a_long_tail_warns() {
    let ending =
        |at| codes(diff(&full(), &full().with(at, 'I', "log.go:1] still here")).warnings());
    assert_eq!((ending(4100.0), ending(4300.0)), (vec![], vec!["open-end"]));
}

#[test]
fn later_work_and_test_workloads_are_not_the_bootstrap() {
    let baseline = full().with_service(90_000.0, "shop/cart").with_service(900.0, "e2e-x7k2p/web");
    let diff = diff(&baseline, &full().with_service(950.0, "services-4821/web"));
    assert_eq!(
        (found(&diff), codes(diff.warnings())),
        (vec![], vec!["after-bootstrap", "short-lived", "short-lived"])
    );
}

#[test]
fn generated_suffixes_are_not_part_of_a_name() {
    let with = |suffix| full().with_service(900.0, &format!("shop/proxy-{suffix}"));
    assert_eq!(found(&diff(&with("e41e7b31"), &with("9qzt4"))), NONE);
}

#[test]
fn versions_do_not_differ_by_what_they_log() {
    let names = ["v1.17.5", "v1.22.4", "v1.25.3", "v1.29.4", "v1.31.4", "v1.34.3"];
    let runs = names.map(|name| load(&format!("recorded/versions/{name}.log.gz")));
    for (old, new) in runs.iter().flat_map(|old| runs.iter().map(move |new| (old, new))) {
        let diff = Diff::new(std::slice::from_ref(old), new, &Config::default()).unwrap();
        assert_eq!(found(&diff), NONE, "{} against {}", new.label(), old.label());
    }
    let newest = diff_files("recorded/versions/v1.34.3.log.gz", "recorded/versions/v1.25.3.log.gz");
    assert_contains(
        &newest.warnings()[0].to_string(),
        "v1.25.3.log.gz cannot show api-group milestones",
    );
    let oldest = diff_files(
        "recorded/versions/v1.17.5.log.gz",
        "recorded/injected/cert-manager-missing.log.gz",
    );
    assert_eq!(
        (found(&oldest), codes(oldest.warnings())),
        (vec!["(missing cert-manager)".into()], vec!["partial-view"])
    );
}

#[test]
fn findings_carry_what_the_server_said_and_did_not_in_the_baseline() {
    let webhook = |name: &str, port| {
        format!(
            "dispatcher.go:1] Failed calling webhook, failing closed {name}: dial tcp 10.0.0.{port}: i/o timeout"
        )
    };
    let at = full().when("glance-api");
    let baseline = full().with(at + 1.0, 'W', &webhook("usual.example", 1));
    let stalled = baseline.clone().stalled("glance-api", 120.0);
    let stalled = (0..16).fold(stalled, |log, n| {
        log.with(at + 2.0 + f64::from(n), 'W', &webhook("policy.example", n))
    });

    let slower = &json(&diff(&baseline, &stalled))["findings"][0]["evidence"];
    assert_eq!((list(slower).len(), &slower[0]["count"]), (1, &16.into()));
    assert_eq!(slower[0]["message"], "webhook policy.example failed closed: i/o timeout");

    assert_contains(
        &render(&diff(&baseline, &stalled), Format::Text),
        "16× webhook policy.example",
    );

    let stopped =
        render(&diff(&baseline, &stalled.keeping(|record| record.at < at + 30.0)), Format::Text);
    assert_contains(
        &stopped,
        "the last milestone is openstack/glance-api\n    16× webhook policy.example",
    );
}

#[test]
fn an_operators_work_is_not_reached_along_with_all_that_follows() {
    let cut = full().keeping(|record| record.at < full().when("percona-xtradb-cluster-operator"));
    let diff = diff(&full(), &cut.without("cilium.io"));
    assert_eq!(found(&diff)[0], "missing cilium");
    assert!(diff.findings()[1].milestones().any(|name| name.ends_with("cluster-operator")));

    let early = full().keeping(|record| record.at < 80.0).without("cilium.io");
    assert_eq!(found(&self::diff(&full(), &early))[0], "(missing cilium)");
}

#[test]
fn components_within_half_a_second_overlap() {
    let is_parallel = |gap: f64| {
        let run = stack(&[
            ("a", 10.0),
            ("b", 10.0 + gap),
            ("c", 20.0),
            ("d", 30.0),
            ("e", 40.0),
            ("f", 50.0),
        ]);
        codes(diff(&run, &run).warnings()) == ["parallel"]
    };
    assert_eq!([0.49, 0.5].map(is_parallel), [true, false]);
}

#[test]
fn a_last_component_is_compared_between_its_own_milestones() {
    let longer = full().with_service(full().when("horizon-int") + 100.0, "openstack/horizon-extra");
    assert_eq!(found(&diff(&full(), &longer)), ["(beyond-baseline horizon)"]);
    // Each run goes on with a component of its own, which ends the gap all the same.
    let ending =
        |wait, last| stack(&[("a", 10.0), ("b", 20.0), (last, wait)]).replacing("/x\"", "/other\"");
    assert_eq!(
        found(&diff(&ending(30.0, "x"), &ending(90.0, "y"))),
        ["slower b", "missing x", "(added y)"]
    );
}

#[test]
fn a_stuck_run_leads_with_where_it_stuck() {
    let at = full().when("ceph.rook.io") + 10.0;
    let webhook = "dispatcher.go:1] Failed calling webhook, failing closed policy.example: context deadline exceeded";
    let stuck = (0..60).fold(full().keeping(|record| record.at < at), |log, n| {
        log.with(at + 11.0 * f64::from(n), 'W', webhook)
    });
    let diff = diff(&full(), &stuck);
    assert_eq!(json(&diff)["findings"][0]["stuck_in"], "rook-ceph");
    insta::assert_snapshot!(render(&diff, Format::Text));
    let junit = render(&diff, Format::Junit);
    assert_eq!((junit.matches("<failure").count(), junit.contains("<skipped")), (1, true));
}

#[test]
fn a_long_tail_is_a_finding_that_can_be_made_to_fail_and_a_pass_says_what_it_did_not_time() {
    let hung = full().with(6000.0, 'E', "e.go:1] disk full");
    assert_eq!(found(&diff(&full(), &hung)), ["(open-end horizon)"]);
    assert_eq!(found(&diff_with("fail-on: open-end", &full(), &hung)), ["open-end horizon"]);
    assert_eq!(json(&diff(&full(), &full()))["unjudged"][0]["components"][0], "horizon");
}

#[test]
fn a_finding_of_another_sort_or_component_does_not_explain_a_long_tail() {
    let extra = full().with_service(full().when("horizon-int") + 1.0, "openstack/horizon-extra");
    assert_eq!(
        found(&diff(&full(), &extra.with(6000.0, 'F', "storage.go:57] etcd is gone"))),
        ["failed kubernetes", "(beyond-baseline horizon)", "(open-end horizon)"]
    );
}

#[test]
fn a_log_that_goes_on_with_other_components_has_not_stopped() {
    let against = |order| failing(&diff(&in_order("a b c d"), &in_order(order)));
    assert_eq!([against("a x b c"), against("a b c x")], [["not-reached d"], ["missing d"]]);
}

#[test]
fn a_slow_request_says_how_slow() {
    let trace = r#"trace.go:236] Trace[7]: "Get" resource:pods (02-Mar-2026 09:16:30.000) (total time: 1702ms):"#;
    let slow =
        full().stalled("glance-api", 100.0).with(full().when("glance-api") + 5.0, 'I', trace);
    assert_contains(
        &render(&diff(&full(), &slow), Format::Text),
        "1× slow request: get pods, 1.7s (line ",
    );
}
