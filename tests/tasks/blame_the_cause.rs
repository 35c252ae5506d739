use bootdiff::{Config, Diff, Format, Matrix, Report};
use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::{self, *};

fn only_failure(diff: &Diff) -> Value {
    assert_eq!(failing(diff).len(), 1, "{:?}", found(diff));
    list(&support::json(diff)["findings"]).iter().find(|own| own["fails"] == true).unwrap().clone()
}

#[test]
fn a_slow_database_is_one_finding_that_lists_whom_it_held_up() {
    let diff = eager("base", "slow-database");
    assert_eq!(found(&diff), ["slower percona"]);
    insta::assert_snapshot!(render(&diff, Format::Text));
    let saved = read(render(&load("recorded/eager/base.json.gz"), Format::Yaml));
    let again =
        Diff::new(&[saved], &load("recorded/eager/slow-database.json.gz"), &config("")).unwrap();
    assert_eq!(only_failure(&again), only_failure(&diff));
}

#[test]
fn the_ledger_and_the_path_agree_with_the_finding() {
    let diff = eager("base", "slow-cni");
    let (finding, document) = (only_failure(&diff), support::json(&diff));
    assert_eq!((&finding["components"], &finding["critical"]), (&json!(["cilium"]), &json!(true)));
    assert!(find(&document["ledger"], "component", "cilium")["delta"].as_f64().unwrap() > 30.0);
    assert_eq!(document["critical_path"][0], "cilium");
}

#[test]
fn an_operator_is_found_behind_the_name_of_its_release() {
    let document = support::json(&eager("base", "other-cluster-slow-database"));
    assert_eq!(document["critical_path"][1], "percona");
    assert!(find(&document["ledger"], "component", "percona")["delta"].as_f64().unwrap() > 30.0);
}

#[test]
fn two_stalls_are_two_findings_and_healthy_runs_have_none() {
    for baseline in ["base", "repeat"] {
        let mut both = failing(&eager(baseline, "two-stalls"));
        both.sort();
        assert_eq!(both, ["slower ingress-nginx", "slower keystone"]);
    }
    assert_eq!([failing(&eager("base", "repeat")), failing(&eager("repeat", "base"))], [NONE; 2]);
}

#[test]
fn a_failure_is_blamed_on_what_the_others_wait_for() {
    let finding = only_failure(&eager("base", "never-ready"));
    assert_eq!((&finding["components"], list(&finding["held_up"]).len()), (&json!(["percona"]), 8));
    assert_eq!(only_failure(&eager("base", "bad-image"))["held_up"], json!(["nova"]));
    let path = &support::json(&load("recorded/eager/never-ready.json.gz"))["critical_path"];
    assert_eq!(list(path).last().unwrap(), "percona");
}

#[test]
fn a_failure_of_its_own_or_an_expected_cause_excuses_nothing() {
    let run = |db, web| [app("db", 10.0, &[], 10.0, db), app("web", 10.0, &[], 10.0, web)].concat();
    let (usual, mut both) = ([dump(run(Some(20.0), Some(30.0)))], run(None, None));
    assert_eq!(failing(&diff_texts("", &usual, &dump(both.clone()))), ["failed db"]);
    let expected = "expect: [{kind: failed, component: db, reason: known}]";
    assert_eq!(failing(&diff_texts(expected, &usual, &dump(both.clone()))), ["failed web"]);
    both[5]["status"]["containerStatuses"][0]["state"] =
        json!({"waiting": {"reason": "ErrImagePull"}});
    assert_eq!(failing(&diff_texts("", &usual, &dump(both))), ["failed db", "failed web"]);
}

#[test]
fn two_workloads_that_stall_together_do_not_excuse_each_other() {
    let run = |ready| {
        dump(
            [app("db", 10.0, &[], 10.0, Some(ready)), app("web", 10.0, &[], 10.0, Some(ready))]
                .concat(),
        )
    };
    assert_eq!(failing(&diff_texts("", &[run(20.0)], &run(80.0))), ["slower db", "slower web"]);
}

#[test]
fn a_victims_own_stall_is_what_remains_after_its_wait() {
    let run = |db: f64, own: f64| {
        dump(
            [
                app("db", 10.0, &[], 10.0, Some(db)),
                app("web", 10.0, &["db".into()], db, Some(db + own)),
            ]
            .concat(),
        )
    };
    let diff = diff_texts("", &[run(30.0, 5.0)], &run(130.0, 45.0));
    let growth: Vec<_> = diff
        .findings()
        .iter()
        .filter_map(|own| own.times())
        .map(|(was, now)| (now - was).as_secs())
        .collect();
    assert_eq!(
        (failing(&diff), growth),
        (vec!["slower db".into(), "slower web".into()], vec![100, 40])
    );
}

#[test]
fn the_path_follows_init_containers_and_keeps_no_word_of_their_commands() {
    let run = load("recorded/eager/base.json.gz");
    assert_eq!(
        support::json(&run)["critical_path"],
        json!(["kubernetes", "percona", "keystone", "glance", "nova"])
    );
    assert!(!render(&run, Format::Yaml).contains("nc -z"));
    insta::assert_snapshot!(render(&run, Format::Text));
}

#[test]
fn declared_needs_give_the_true_slack() {
    let text = dump([
        deployment("db", 10.0, Some(60.0)),
        deployment("cache", 10.0, Some(40.0)),
        deployment("web", 60.0, Some(90.0)),
    ]);
    let slack = |yaml| {
        find(&support::json(&read_with(&config(yaml), &text))["components"], "name", "cache")["slack"].clone()
    };
    assert_eq!([slack(""), slack("needs: {web: [db, cache]}")], [50.0, 20.0]);
    assert_eq!(
        codes(diff_texts("needs: {web: [bd]}", std::slice::from_ref(&text), &text).warnings()),
        ["unused-name"]
    );
}

#[test]
fn a_component_that_now_waits_for_something_else_is_named_by_the_drift() {
    let diff = made_pair("wave-barrier").unwrap();
    let finding = only_failure(&diff);
    assert_eq!(finding["kind"], "drift");
    assert_contains(&diff.summary(), "most in nova");
    assert_near(&find(&support::json(&diff)["ledger"], "component", "nova")["delta"], 340.0);
}

#[test]
fn a_long_wait_does_not_dilute_a_slowdown() {
    let run = |takes: f64| dump([deployment("late", 3000.0, Some(3000.0 + takes))]);
    assert_eq!(failing(&diff_texts("", &[run(10.0)], &run(100.0))), ["slower late"]);
}

#[test]
fn the_path_of_a_hung_run_ends_in_what_hangs() {
    assert_eq!(
        support::json(&load("made/terraform-unfinished.log"))["critical_path"],
        json!(["a_net.n", "a_vault.v", "a_vm.m"])
    );
}

#[test]
fn noise_in_one_part_does_not_hide_a_stall_in_another() {
    assert_eq!(
        failing(&made_pair("terraform-small-jitter").unwrap()),
        ["slower demo_gateway.edge"]
    );
    let green: Vec<_> =
        (1..=7).map(|number| load(&format!("made/task-in-role/green/{number}.log"))).collect();
    assert_eq!(
        failing(&Diff::new(&green, &load("made/task-in-role/stalled.log"), &config("")).unwrap()),
        ["slower base"]
    );
}

#[test]
fn one_large_speed_up_does_not_open_the_gate() {
    let quicker = ["glance-api", "heat-api", "nova-novncproxy"]
        .iter()
        .fold(full(), |log, after| log.stalled(after, -3.0));
    assert_eq!(
        failing(&diff(
            &full(),
            &quicker.stalled("cinder-api", -250.0).stalled("keystone-api", 90.0)
        )),
        ["slower keystone"]
    );
}

#[test]
fn many_large_speed_ups_do_not_excuse_a_step_that_takes_several_times_as_long() {
    let quicker = [
        ("cinder-api", -250.0),
        ("glance-api", -60.0),
        ("heat-api", -60.0),
        ("nova-novncproxy", -60.0),
    ]
    .iter()
    .fold(full(), |log, (after, by)| log.stalled(after, *by));
    assert_eq!(failing(&diff(&full(), &quicker.stalled("memcached", 100.0))), ["slower memcached"]);
}

#[test]
fn a_warm_cache_does_not_excuse_a_stall_with_any_number_of_steady_baselines() {
    let apply = |cached: u32, last: u32| {
        let step = |(number, seconds)| {
            format!("a.n{number}: Creating...\na.n{number}: Creation complete after {seconds}s\n")
        };
        let steps: String = (1..).zip([cached, cached, cached, cached, last]).map(step).collect();
        steps + "Apply complete!\n"
    };
    let green = [0, 1, 2, 3, 4, 5].map(|jitter| apply(200 + jitter, 60 + jitter));
    for count in 1..=green.len() {
        let diff = diff_texts("", &green[..count], &apply(100, 200));
        assert_eq!(failing(&diff), ["slower a.n5"], "with {count} baselines");
    }
    // A baseline that broke in its last step adds no times, so it must not loosen the gate.
    let broken = green[1].replace(
        "a.n5: Creation complete after 61s\nApply complete!",
        "Error: quota exceeded\n  with a.n5,",
    );
    let diff = diff_texts("", &[green[0].clone(), broken], &apply(100, 200));
    assert_eq!(failing(&diff), ["slower a.n5"]);
}

#[test]
fn runs_of_equal_length_do_not_drift() {
    let runs: Vec<_> =
        (1..=5).map(|number| load(&format!("made/equal-totals/run{number}.log"))).collect();
    assert!(Matrix::new(&runs, &Config::default()).unwrap().passed());
}

#[test]
fn a_matrix_blames_the_cause_even_if_the_slow_run_has_the_most_usual_order() {
    let runs = ["base", "repeat", "slow-database", "other-cluster"]
        .map(|name| load(&format!("recorded/eager/{name}.json.gz")));
    for runs in [&runs[..3], &runs[..]] {
        let matrix = Matrix::new(runs, &Config::default()).unwrap();
        let failing = matrix.runs().flat_map(|(_, findings)| findings).filter(|own| own.fails());
        assert_eq!(Vec::from_iter(failing.flat_map(|own| own.components())), ["percona"]);
    }
}

#[test]
fn a_run_that_started_over_is_blamed_on_the_try_that_failed() {
    let network =
        "a_net.n: Creating...\na_net.n: Creation complete after 5m0s\na_vm.m: Creating...\n";
    let whole = format!("{network}a_vm.m: Creation complete after 30s\nApply complete!\n");
    let retried = format!("{network}Error: no capacity\n  with a_vm.m,\n{whole}");
    let diff = diff_texts("", &[whole], &retried);
    assert_eq!(failing(&diff), ["slower a_vm.m"]);
    assert_contains(&render(&diff, Format::Text), "an earlier try failed: no capacity");
}

#[test]
fn the_critical_path_does_not_lose_its_way_at_a_second_rollout() {
    // keystone waits for memcached, which is rolled out again just then.
    assert_eq!(
        support::json(&load("recorded/eager/repeat.json.gz"))["critical_path"],
        json!(["kubernetes", "percona", "keystone", "glance", "nova"])
    );
}
