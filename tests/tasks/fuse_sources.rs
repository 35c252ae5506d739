use bootdiff::Format;
use serde_json::json;

use crate::support::{self, *};

const BASE: &str = "recorded/stack/serial/base";

fn file(name: &str) -> String {
    recorded(&format!("stack/serial/base/{name}.gz"))
}

/// A playbook of these tasks and their seconds, from `start` on the samples' clock.
fn playbook(start: f64, tasks: &[(&str, f64)]) -> String {
    let mut now = start;
    let mut text = format!("{} PLAY [site] ***\n", stamp(now));
    for (task, seconds) in tasks {
        text += &format!(
            "{} TASK [{task}] ***\n{} changed: [node]\n",
            stamp(now),
            stamp(now + seconds)
        );
        now += seconds;
    }
    text + &format!("{} PLAY RECAP ***\n", stamp(now))
}

#[test]
fn all_sources_of_a_run_are_one_timeline() {
    let timeline = load(BASE);
    assert_eq!(
        support::json(&timeline)["sources"],
        json!(["ansible", "audit", "objects", "kube-apiserver"])
    );
    insta::assert_snapshot!(render(&timeline, Format::Text));
}

#[test]
fn a_baseline_of_one_source_serves_for_a_candidate_of_many() {
    for name in ["ansible.log", "audit.jsonl", "objects.json", "events.json", "apiserver.log"] {
        let one = format!("{BASE}/{name}.gz");
        assert_eq!(
            [failing(&diff_files(&one, BASE)), failing_as_far_as_checked(&diff_files(BASE, &one))],
            [NONE; 2],
            "{name}"
        );
    }
}

#[test]
fn one_source_can_be_read_alone() {
    let desk = Desk::new();
    desk.write("run/audit.log", file("audit.jsonl")).write("run/ansible.log", file("ansible.log"));
    assert_contains(
        &desk.run("timeline run --source audit").err,
        "run: read as audit from audit.log\n",
    );
    assert_contains(
        &desk.refusal("timeline run --source objects"),
        "it has no objects source, only ansible and audit",
    );
}

#[test]
fn a_source_in_another_zone_lines_up_by_the_components_that_both_show() {
    let desk = Desk::new();
    for (folder, hour) in [("here", " 15:"), ("there", " 07:")] {
        desk.write(&format!("{folder}/audit.log"), file("audit.jsonl"));
        desk.write(&format!("{folder}/ansible.log"), file("ansible.log").replace(" 15:", hour));
    }
    assert_eq!(facts(&desk.load("there")), facts(&desk.load("here")));
}

#[test]
fn a_failure_counts_in_a_source_that_cannot_be_placed_or_that_the_baseline_lacks() {
    let desk = Desk::new();
    desk.write("run/api.log", full().text())
        .write("run/ansible.log", recorded("ansible/failed.log"));
    let outcome = desk.run("diff full.log run");
    assert_contains(&outcome.err, "cannot be placed in time");
    assert_contains(
        outcome.out.lines().last().unwrap(),
        "FAIL  keystone: task \"Wait until ready\" failed",
    );
}

#[test]
fn a_role_that_deploys_everything_is_only_a_frame() {
    let run = |log: Log, preparing: f64| {
        let length = log.when("horizon-int") + 5.0;
        log.text()
            + &playbook(
                -preparing - 2.0,
                &[("prepare : Packages", preparing), ("deploy : Install", length)],
            )
    };
    let against = |candidate: String| found(&diff_texts("", &[run(full(), 40.0)], &candidate));
    assert_eq!(against(run(full().stalled("glance-api", 600.0), 40.0)), ["slower glance"]);
    assert_eq!(against(run(full(), 100.0)), ["slower prepare"]);
}

#[test]
fn a_task_that_fails_because_the_server_died_in_it_is_only_a_consequence() {
    let run = playbook(-5.0, &[("deploy : Install", 4100.0)]);
    let (begun, _) = run.rsplit_once("changed: [node]").unwrap();
    let failed = format!("{begun}fatal: [node]: FAILED! => {{\"msg\": \"connection refused\"}}\n");
    let against =
        |server: Log| found(&diff_texts("", &[full().text() + &run], &(server.text() + &failed)));
    assert_eq!(against(full()), ["failed deploy"]);
    assert_eq!(
        against(full().with(4000.0, 'F', "storage.go:57] etcd is gone")),
        ["failed kubernetes"]
    );
}

#[test]
fn of_several_playbook_runs_those_during_the_cluster_belong_to_it() {
    let tasks = [("etcd : Start", 30.0), ("dns : Apply", 30.0)];
    let text =
        full().text() + &playbook(-86_400.0, &[("etcd : Start", 7.0)]) + &playbook(-50.0, &tasks);
    assert_contains(&seconds(&read(text)).join(", "), "etcd 30, ");
}

#[test]
fn a_job_that_brought_up_two_clusters_is_not_one_run() {
    let job = playbook(-5.0, &[("both : Install", 9000.0)]);
    let text = job + &full().text() + &full().retimed(|at| at + 4000.0).text();
    assert_contains(&refusal(text), "holds 2 runs");
}

#[test]
fn a_fault_in_a_source_that_the_baseline_lacks_has_its_own_row() {
    let against = |ending: &str| {
        let whole =
            playbook(100.0, &[("prepare : Packages", 20.0), ("smoke : Boot a server", 70.0)]);
        let (begun, _) = whole.rsplit_once("changed: [node]").unwrap();
        diff_texts("", &[full().text()], &format!("{}{begun}{ending}\n", full().text()))
    };
    let failed = against("fatal: [node]: FAILED! => {\"msg\": \"no valid host\"}");
    let text = render(&failed, Format::Text);
    assert_contains(&text, "task \"Boot a server\" on node: no valid host");
    assert_contains(&text, "x smoke                                 ?      1m10s");

    let interrupted = against("FAILED - RETRYING: [node]: Boot a server (9 retries left).");
    assert_eq!(failing(&interrupted), ["not-reached smoke"]);
    assert_contains(&render(&interrupted, Format::Text), "FAIL  the log ends in smoke after 1m10s");
}

#[test]
fn the_configurations_names_help_to_line_sources_up() {
    let roles = [("database : Install", 60.0), ("identity : Install", 60.0)];
    let log = || {
        let server = full().keeping(|record| record.at < 12.0);
        server.with_service(30.0, "percona/db").with_service(90.0, "keystone/api").text()
    };
    let yaml = "components: [{name: percona, ansible-roles: [database]}, {name: keystone, ansible-roles: [identity]}]";
    let read = |start| facts(&read_with(&config(yaml), log() + &playbook(start, &roles)));
    assert_eq!(read(25.0 + 7200.0), read(25.0));
}
