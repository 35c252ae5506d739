//! Many runs of one deployment in their order, and many clusters in none.

use serde_json::{Value, json};

use crate::support::objects::{deployment, dump, merge};
use crate::support::*;

/// Apps one after another, each with its seconds and its image's tag. One without seconds is never ready.
fn stack(apps: &[(&str, Option<f64>, &str)]) -> String {
    let mut now = 10.0;
    dump(apps.iter().map(|&(name, takes, tag)| {
        let mut app = deployment(name, now, takes.map(|takes| now + takes));
        let container = json!({"name": "main", "image": format!("{name}:{tag}")});
        merge(&mut app, json!({"spec": {"template": {"spec": {"containers": [container]}}}}));
        now += takes.unwrap_or(30.0);
        app
    }))
}

/// Sixteen nights. ivy comes on the 5th, a new image slows birch from the 9th on, and hazel fails twice.
fn with_history() -> Desk {
    let desk = Desk::new();
    for day in 1..=16 {
        let birch =
            if day < 9 { ("birch", Some(60.0), "1.0") } else { ("birch", Some(150.0), "2.0") };
        let has_failed = [3, 12].contains(&day);
        let mut apps = vec![
            ("alder", Some(40.0), "1.0"),
            birch,
            ("hazel", (!has_failed).then_some(30.0), "1.0"),
        ];
        if day >= 5 {
            apps.insert(0, ("ivy", Some(20.0), "1.0"));
        }
        desk.write("night.json", stack(&apps).replace("2026-03-02", &format!("2026-11-{day:02}")));
        let url = if day == 12 {
            "javascript:alert(1)".into()
        } else {
            format!("https://ci.example/{day}")
        };
        let line = format!(
            "diff none night.json --allow-no-baseline --history history --meta commit=c{day:03} --meta url={url}"
        );
        assert_eq!(desk.run(&line).status, i32::from(has_failed));
    }
    desk
}

#[test]
fn a_history_says_since_when_by_which_change_and_what_is_flaky() {
    let desk = with_history();
    insta::assert_snapshot!(desk.run("matrix history").out);
    let matrix: Value =
        serde_json::from_str(&desk.run("matrix history --format json").out).unwrap();
    assert_eq!(matrix["flaky"], json!([{"component": "hazel", "failed": 2, "runs": 16}]));
    assert_eq!(matrix["shifts"][0]["meta"]["commit"], "c009");
    for format in ["html", "markdown"] {
        let report = desk.run(&format!("matrix history --format {format}")).out;
        assert!(
            report.contains("https://ci.example/9") && !report.contains("javascript"),
            "{report}"
        );
    }
}

#[test]
fn the_failed_runs_of_a_history_are_no_baselines() {
    let desk = Desk::new();
    desk.write("broken.json", stack(&[("alder", Some(40.0), "1"), ("hazel", None, "1")]));
    for _ in 0..3 {
        assert_eq!(
            desk.run("diff history broken.json --allow-no-baseline --history history").status,
            1
        );
    }
    assert_contains(
        &desk.refusal("diff history broken.json"),
        "every run of this history has failed",
    );
}

/// Judges each run against the first and adds it to the folder `history`. Its commit is its index.
fn add_all(desk: &Desk, runs: &[String]) {
    desk.write("first.json", &runs[0]);
    for (index, run) in runs.iter().enumerate() {
        desk.write("run.json", run);
        desk.run(&format!("diff first.json run.json --history history --meta commit=c{index}"));
    }
}

#[test]
fn a_slowdown_does_not_become_usual_by_failing_again_and_again() {
    let desk = Desk::new();
    let taking = |seconds| stack(&[("alder", Some(seconds), "1")]);
    add_all(&desk, &[40.0, 40.0, 200.0, 200.0, 200.0].map(taking));
    assert_contains(&desk.run("diff history run.json").out, "FAIL  alder is 2m40s slower");
}

#[test]
fn runs_that_stopped_early_have_not_removed_the_rest() {
    let desk = Desk::new();
    let apps = ["alder", "birch", "hazel", "ivy", "rowan"].map(|name| (name, Some(40.0), "1"));
    add_all(&desk, &[5, 5, 5, 5, 5, 2, 2, 2].map(|count| stack(&apps[..count])));
    let Outcome { status, out, .. } = desk.run("matrix history");
    assert!(status == 1 && !out.contains(" went "), "{out}");
}

#[test]
fn a_change_that_first_broke_a_component_is_named_with_its_commit() {
    let run = |takes, tag| stack(&[("alder", Some(40.0), "1"), ("birch", takes, tag)]);
    let desk = Desk::new();
    let broken = [vec![run(Some(60.0), "1"); 5], vec![run(None, "2"); 2]].concat();
    add_all(&desk, &broken);
    assert_contains(&desk.run("matrix history").out, "(c4 → c5): image birch 1 → 2.");
    let desk = Desk::new();
    add_all(&desk, &[broken, vec![run(Some(150.0), "2"); 5]].concat());
    assert_contains(&desk.run("matrix history").out, "(c4 → c7): image birch 1 → 2.");
}

#[test]
fn a_saved_run_takes_its_commit_and_its_link_from_the_service_and_nothing_else() {
    let desk = Desk::new();
    desk.write("run.json", stack(&[("alder", Some(40.0), "1")]));
    let variables = [
        ("GITLAB_CI", "true"),
        ("CI_COMMIT_SHA", "4f2a9c1"),
        ("CI_COMMIT_REF_NAME", "main"),
        ("CI_JOB_URL", "https://ci.example/7"),
        ("CI_JOB_TOKEN", "hidden"),
    ];
    assert_eq!(
        Outcome::of(desk.command("save run.json green --meta branch=mine").envs(variables)).status,
        0
    );
    assert_eq!(
        json(&desk.load("green"))["meta"],
        json!({"commit": "4f2a9c1", "branch": "mine", "url": "https://ci.example/7"})
    );
}

#[test]
fn a_fleet_has_no_shifts_and_names_the_accident_first() {
    let desk = Desk::new();
    for (number, name) in
        (1..).zip(["dev-1", "dev-2", "dev-3", "prod-1", "prod-2", "prod-3", "prod-4", "staging"])
    {
        let takes = Some(if name.starts_with("dev") { 40.0 } else { 50.0 });
        let mut apps = vec![
            ("monitoring", takes, "1"),
            ("barbican", takes, "1"),
            ("keystone", takes, if name == "prod-2" { "1" } else { "2" }),
        ];
        apps.retain(|(app, ..)| {
            !matches!((*app, &name[..3]), ("monitoring", "dev") | ("barbican", "sta"))
        });
        desk.write(
            &format!("fleet/{name}.json"),
            stack(&apps).replace("2026-03-02", &format!("2026-04-0{number}")),
        );
    }
    insta::assert_snapshot!(desk.run("matrix fleet").out);
}

#[test]
fn a_cluster_whose_dump_failed_does_not_drop_out_of_its_fleet() {
    let desk = Desk::new();
    for day in 1..=3 {
        desk.write(
            &format!("fleet/{day}.json"),
            stack(&[("alder", Some(40.0), "1")]).replace("2026-03-02", &format!("2026-04-0{day}")),
        );
    }
    desk.write("fleet/notes.txt", "Collected on Monday.")
        .write("fleet/4.json", "error: You must be logged in");
    let outcome = desk.run("matrix fleet");
    assert_eq!(outcome.status, 2);
    assert_contains(&outcome.err, "4.json: it holds no run");
}

/// A cluster whose load balancer has an address or not, and whose claim is in this phase.
fn cluster(has_address: bool, phase: &str) -> String {
    let ingress = if has_address { json!([{"ip": "192.0.2.1"}]) } else { json!([]) };
    let service = objects::object(
        "Service",
        "web",
        20.0,
        json!({"status": {"loadBalancer": {"ingress": ingress}}}),
    );
    let claim =
        objects::object("PersistentVolumeClaim", "data", 20.0, json!({"status": {"phase": phase}}));
    objects::dump([service, claim])
}

#[test]
fn broken_runs_do_not_outvote_the_healthy_ones_on_what_a_status_should_be() {
    let desk = Desk::new();
    desk.write("good.json", cluster(true, "Bound")).write("bad.json", cluster(false, "Bound"));
    for run in ["good", "bad", "bad", "bad"] {
        desk.run(&format!("diff good.json {run}.json --history history"));
    }
    assert_contains(&desk.run("matrix history").out, "FAIL  3 of 4 runs");
    for (number, phase) in ["Bound", "Bound", "Pending", "Pending", "Pending"].iter().enumerate() {
        desk.write(&format!("{number}.json"), cluster(true, phase));
    }
    assert_contains(
        &desk.run("matrix 0.json 1.json 2.json 3.json 4.json").out,
        "FAIL  3 of 5 runs",
    );
}

/// One night for each of birch's times.
fn nights(times: &[f64]) -> Desk {
    let desk = Desk::new();
    for &takes in times {
        let apps =
            [("alder", Some(60.0), "1"), ("birch", Some(takes), "1"), ("cedar", Some(50.0), "1")];
        desk.write("night.json", stack(&apps))
            .run("diff none night.json --allow-no-baseline --history history");
    }
    desk
}

#[test]
fn an_improvement_puts_the_runs_before_it_in_doubt_and_leaves_a_stall() {
    let desk =
        nights(&[100.0, 101.0, 1500.0, 99.0, 100.0, 100.0, 50.0, 50.0, 51.0, 50.0, 49.0, 50.0]);
    let matrix: Value =
        serde_json::from_str(&desk.run("matrix history --format json").out).unwrap();
    let slower = |run: usize| find(&matrix["runs"][run]["findings"], "kind", "slower");
    assert_eq!(
        (&slower(0)["doubt"], &slower(2)["fails"]),
        (&json!("before-improvement"), &json!(true))
    );
}

#[test]
fn a_damaged_run_is_named_and_costs_only_the_exit_status() {
    let desk = nights(&[100.0; 4]);
    desk.write("history/run-000002.bootdiff.yaml", "schema: bootdiff/timeline/v1\nlabel: [");
    for cluster in ["a", "b", "c"] {
        let night = desk
            .read("night.json")
            .replace("2026-03-02", &format!("2026-03-1{}", cluster.as_bytes()[0] % 8));
        desk.write(&format!("fleet/{cluster}.json"), night);
    }
    desk.write("fleet/d.json", r#"{"apiVersion": "v1", "kind": "List", "items": []}"#);
    for (folder, damaged) in [("history", "run-000002.bootdiff.yaml"), ("fleet", "d.json")] {
        let outcome = desk.run(&format!("matrix {folder}"));
        assert_eq!(outcome.status, 2);
        assert_contains(&outcome.out, "3 runs: no findings");
        assert_contains(&outcome.err, damaged);
    }
    assert_contains(&desk.refusal("diff history night.json"), "run-000002.bootdiff.yaml");
}

#[test]
fn a_kind_of_finding_from_a_later_release_does_not_damage_a_history() {
    let desk = with_history();
    let failed = "history/run-000003.bootdiff.yaml";
    let later =
        desk.read(failed).replace("faulted_for:\n  - failed", "faulted_for:\n  - future-kind");
    assert_contains(&later, "future-kind");
    assert_contains(&desk.write(failed, later).run("matrix history").out, "16 runs");
}
