use std::io::{Cursor, Write};

use bootdiff::Format;

use crate::support::*;

/// Lines of `SECOND TEXT`, each written by `wrap`.
fn written(script: &str, wrap: impl Fn(f64, &str) -> String) -> String {
    let line = |line: &str| {
        let (second, text) = line.trim_start().split_once(' ').unwrap();
        wrap(second.parse().unwrap(), text) + "\n"
    };
    script.trim().lines().map(line).collect()
}

fn stamped(script: &str) -> String {
    written(script, |second, text| format!("{} {text}", stamp(second)))
}

fn without_stamps(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", line.split_once(' ').unwrap().1)).collect()
}

fn between(baseline: String, candidate: String) -> Vec<String> {
    found(&diff_texts("", &[baseline], &candidate))
}

fn job(version: u32, inside: &str, end: u32) -> String {
    format!(
        "0 Current runner version: '2.330.0'
         1 ##[group]Run actions/checkout@v{version}
         4 ##[group]Run make addons
         4 ##[endgroup]
         {inside}
         {end} Post job cleanup.
         {end} Cleaning up orphan processes"
    )
}

#[test]
fn a_github_job_has_its_steps_whatever_an_actions_version() {
    let usual = || stamped(&job(4, "9 working", 64));
    assert_eq!(
        seconds(&read(usual())),
        ["set up job 1", "actions/checkout 3", "make addons 60", "post job 0"]
    );
    assert_eq!(between(usual(), stamped(&job(5, "9 working", 164))), ["slower make addons"]);
    assert_eq!(
        between(usual(), stamped(&job(4, "9 ##[error]Process completed with exit code 2.", 10))),
        ["failed make addons"]
    );
}

#[test]
fn a_github_job_reads_the_same_from_its_zip_and_from_the_cli() {
    let script = job(4, "9 working", 64);
    let raw = stamped(&script);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let lines: Vec<_> = raw.split_inclusive('\n').collect();
    for (name, text) in [
        ("0_deploy.txt", &lines[..]),
        ("deploy/2_Check out.txt", &lines[1..2]),
        ("deploy/3_Add-ons.txt", &lines[2..5]),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.concat().as_bytes()).unwrap();
    }
    let cli = written(&script, |second, text| {
        format!("deploy (ubuntu, 1.34)\tInstall the \"add-ons\"\t{} {text}", stamp(second))
    });
    for form in [zip.finish().unwrap().into_inner(), cli.into_bytes()] {
        assert_eq!(seconds(&read(form)), seconds(&read(&raw)));
    }
}

#[test]
fn a_step_is_a_frame_for_what_runs_in_it_and_a_failure_inside_is_the_only_one() {
    let run = |wait: u32, result: &str, failed: u32| {
        let end = 35 + wait;
        let error =
            if failed > 0 { "##[error]Process completed with exit code 2." } else { "done" };
        let inside = format!(
            "5 PLAY [site] ***\n5 TASK [etcd : Start] ***\n35 ok: [n1]\n35 TASK [dns : Apply] ***\n{end} {result}\n\
             {end} PLAY RECAP ***\n{end} n1 : ok=2 unreachable=0 failed={failed}\n{end} {error}"
        );
        stamped(&job(4, &inside, end + 1))
    };
    assert_eq!(between(run(30, "ok: [n1]", 0), run(130, "ok: [n1]", 0)), ["slower dns"]);
    assert_eq!(
        between(run(30, "ok: [n1]", 0), run(30, "fatal: [n1]: FAILED! => {}", 1)),
        ["failed dns"]
    );
}

#[test]
fn gitlab_sections_nest_with_and_without_the_runners_stamps() {
    let trace = |wait: u32, verdict: &str, is_stamped: bool| {
        let marks = [
            (0, "start", "get_sources"),
            (4, "end", "get_sources"),
            (4, "start", "step_script"),
            (5, "start", "cluster"),
            (5 + wait, "end", "cluster"),
            (9 + wait, "end", "step_script"),
        ];
        let line = |second: u32, text: String| {
            if is_stamped { format!("{} 01O {text}\n", stamp(second.into())) } else { text + "\n" }
        };
        let sections = marks.map(|(second, mark, name)| {
            line(
                second,
                format!(
                    "\x1b[0Ksection_{mark}:{}:{name}[collapsed=true]\r\x1b[0K",
                    1_780_000_000 + second
                ),
            )
        });
        line(0, "Running with gitlab-runner 18.7.0".into())
            + &sections.concat()
            + &line(9 + wait, verdict.into())
    };
    for is_stamped in [false, true] {
        let usual = || trace(60, "Job succeeded", is_stamped);
        assert_eq!(seconds(&read(usual())), ["get_sources 4", "step_script 5", "cluster 60"]);
        assert_eq!(between(usual(), trace(160, "Job succeeded", is_stamped)), ["slower cluster"]);
        assert_eq!(
            between(usual(), trace(60, "ERROR: Job failed: exit code 1", is_stamped)),
            ["failed step_script"]
        );
    }
}

#[test]
fn jenkins_blames_the_last_stage_that_ran() {
    let build = |last_stage: &str, ending: &str| {
        let script = format!(
            "0 [Pipeline] Start of Pipeline\n0 [Pipeline] {{ (Cluster)\n1 + make\n41 ok\n41 [Pipeline] // stage\n41 [Pipeline] {{ (Smoke)\n\
             {last_stage}\n50 [Pipeline] // stage\n50 [Pipeline] {{ (Declarative: Post Actions)\n50 [Pipeline] // stage\n{ending}"
        );
        written(&script, |second, text| {
            if text.starts_with("[Pipeline]") {
                text.into()
            } else {
                format!("[{}] {text}", stamp(second))
            }
        })
    };
    let usual = || build("50 ok", "50 Finished: SUCCESS");
    assert_eq!(seconds(&read(usual())), ["set up job 0", "Cluster 40", "Smoke 9"]);
    let red = build(
        "41 Stage \"Smoke\" skipped due to earlier failure(s)",
        "50 ERROR: script returned exit code 2\n50 Finished: FAILURE",
    );
    assert_eq!(between(usual(), red), ["failed Cluster", "not-reached Smoke"]);
}

#[test]
fn terraform_reads_the_same_as_text_and_as_json() {
    let against = |baseline, candidate| {
        diff_files(
            &format!("recorded/terraform/{baseline}"),
            &format!("recorded/terraform/{candidate}"),
        )
    };
    for (base, slow, failed) in [
        ("base.txt", "slow-nodes.txt", "failed.txt"),
        ("base.jsonl", "slow-nodes.jsonl", "failed.jsonl"),
    ] {
        assert_eq!(found(&against(base, slow)), ["slower terraform_data.nodes"]);
        let diff = against(base, failed);
        assert_eq!(
            (&*found(&diff)[0], diff.findings()[0].message()),
            ("failed terraform_data.nodes", Some("local-exec provisioner error"))
        );
    }
    assert_eq!(found(&against("base.txt", "base.jsonl")), NONE);
    insta::assert_snapshot!(render(&load("recorded/terraform/base.txt"), Format::Text));
}

#[test]
fn a_terraform_warning_or_a_stray_stamp_changes_nothing() {
    let base = recorded("terraform/base.txt");
    let stray = "2026-03-02T09:00:00Z a provisioner speaks\n│ Warning: old\n│   with terraform_data.network,\n";
    let at = base.find("terraform_data.cluster: Creating").unwrap();
    let at = base[..at].rfind('\n').unwrap() + 1;
    assert_eq!(between(base.clone(), format!("{}{stray}{}", &base[..at], &base[at..])), NONE);
}

#[test]
fn helm_and_helmfile_show_each_release_and_the_one_that_failed() {
    let (helm3, helm4, helmfile) =
        (recorded("tools/helm3.log"), recorded("tools/helm4.log"), recorded("tools/helmfile.log"));
    for (text, expected) in [
        (without_stamps(&helm3), ["db 6", "web 4", "cache 4"]),
        (helm4.clone(), ["db 5", "web 2", "cache 4"]),
        (without_stamps(&helmfile), ["db 6", "web 3", "cache 8"]),
        (helmfile, ["db 6", "web 3", "cache 8"]),
    ] {
        assert_eq!(
            (seconds(&read(&text)), between(text.clone(), text)),
            (expected.map(String::from).to_vec(), vec!["failed cache".into()])
        );
    }
    // A failure needs no clock, but without one there is nothing else to show.
    let untimed = without_stamps(&helm4);
    assert_contains(&bootdiff::Report::summary(&read(&untimed)), "failed in");
    assert_contains(&refusal(untimed.replace("Error: ", "")), "output of helm without timestamps");
}

#[test]
fn controllers_count_each_object_until_it_is_first_ready() {
    let made = |name| std::fs::read_to_string(testdata("made").join(name)).unwrap();
    let later = |text: String| text.clone() + &text.replace("T10:", "T11:");
    assert_eq!(seconds(&read(later(made("flux.log")))), ["base 40", "apps 29"]);
    assert_eq!(seconds(&read(later(made("argo-cd.log")))), ["db 50", "web 178"]);
    let flux = |second, message| {
        let line = serde_json::json!({"level": "info", "ts": stamp(second), "msg": message, "controllerKind": "HelmRelease", "name": "db", "namespace": "shop"});
        format!("{line}\n")
    };
    let retried = flux(0.0, "running 'install' action with timeout of 5m0s")
        + &flux(20.0, "release is in a failed state")
        + &flux(30.0, "running 'install' action")
        + &flux(70.0, "release in-sync with desired state");
    assert_eq!(
        (seconds(&read(&retried)), between(retried.clone(), retried)),
        (vec!["db 70".into()], vec![])
    );
}

#[test]
fn installers_show_their_phases() {
    assert_eq!(
        seconds(&load("made/openshift-install.log")),
        [
            "infrastructure 480", "api 120", "bootstrap 400", "bootstrap-destroy 100",
            "cluster-operators 1200"
        ]
    );
    let kubeadm = recorded("tools/kubeadm.log");
    assert_eq!(seconds(&read(&kubeadm)).len(), 12);
    let failed = kubeadm[..kubeadm.find("[upload-config]").unwrap()].to_owned()
        + "error: error execution phase wait-control-plane: timed out\n";
    assert_eq!(between(kubeadm, failed)[0], "failed kubeadm wait-control-plane");
}

#[test]
fn a_refusal_says_what_the_file_seems_to_be() {
    let texts = [
        std::fs::read_to_string(testdata("made/dump-without-a-server.txt")).unwrap(),
        stamped("0 Version: 2.330\n1 Serving securely on :8443"),
        without_stamps(&recorded("tools/kubeadm.log")),
        "I0302 09:00:00.000000 1 storage_rbac.go:198] created clusterrole.rbac.authorization.k8s.io/admin\n".into(),
    ];
    insta::assert_snapshot!(texts.map(refusal).join("\n\n"));
}

#[test]
fn a_commit_in_a_command_is_no_part_of_its_step() {
    let run =
        |commit, end| stamped(&job(6, &format!("5 ##[group]Run ./deploy --tag={commit}"), end));
    assert_eq!(between(run("4f2a9c1", 60), run("e81d03b", 160)), ["slower ./deploy --tag=*"]);
}

#[test]
fn a_gitlab_script_fails_in_the_section_that_it_left_open() {
    let trace = |close: &str, verdict| {
        format!(
            "section_start:1780000000:step_script\nsection_start:1780000001:apps\n{close}section_end:1780000031:step_script\n{verdict}\n"
        )
    };
    let usual = trace("section_end:1780000030:apps\n", "Job succeeded");
    assert_eq!(
        between(usual.clone(), trace("", "ERROR: Job failed: exit code 1")),
        ["failed apps"]
    );
    assert_eq!(between(usual, trace("", "Job succeeded")), NONE);
}

#[test]
fn parallel_jenkins_stages_are_the_time_of_the_stage_around_them() {
    let build = |end: u32, said: &str, result: &str| {
        stamped(&format!(
            "0 [Pipeline] {{ (Deploy)
             0 [Pipeline] parallel
             0 [Pipeline] {{ (Branch: db)
             0 [Pipeline] {{ (db)
             0 [Pipeline] {{ (web)
             40 [Pipeline] // stage
             {end} [Pipeline] // stage
             {end} [Pipeline] // parallel
             {end} {said}
             {end} [Pipeline] // stage
             {end} [Pipeline] {{ (Smoke)
             {end} [Pipeline] // stage
             {end} Finished: {result}"
        ))
    };
    let usual = || build(60, "ok", "SUCCESS");
    assert_eq!(seconds(&read(usual())), ["Deploy 60", "Smoke 0"]);
    assert_eq!(between(usual(), build(200, "ok", "SUCCESS")), ["slower Deploy"]);
    assert_eq!(between(usual(), build(60, "ERROR: caught", "FAILURE")), ["failed Deploy"]);
}

#[test]
fn a_terraform_error_that_names_no_resource_still_fails() {
    let apply = |ending| format!("a.b: Creating...\na.b: Creation complete after 9s\n{ending}\n");
    let (usual, broken) = (apply("Apply complete!"), apply("Error: Failed to save state"));
    assert_eq!(between(usual.clone(), broken), ["failed terraform"]);
    assert_eq!(
        between(usual, apply("Apply complete!\nError: Error acquiring the state lock")),
        ["failed terraform"]
    );
}

#[test]
fn a_failed_argo_cd_sync_counts_until_one_succeeds() {
    let log = |syncs: &[&str]| {
        let health = [
            "Updated health status: Missing -> Progressing",
            "Updated health status: Progressing -> Healthy",
        ];
        let line = |(message, second)| {
            format!(
                "time=\"{}\" level=info msg=\"{message}\" application=db\n",
                stamp(f64::from(second))
            )
        };
        health.iter().chain(syncs).zip(0..).map(line).collect::<String>()
    };
    let (good, bad) =
        ("Sync operation to abc succeeded", "Sync operation to abc failed: a hook failed");
    assert_eq!(between(log(&[good]), log(&[bad])), ["failed db"]);
    assert_eq!(between(log(&[bad, good]), log(&[good])), NONE);
}

#[test]
fn a_missed_poll_of_flux_is_no_slowdown() {
    let log = |start: u32, end: u32| {
        stamped(&format!(
            "0 info Kustomization/infra.flux - server-side apply completed
             59 info Kustomization/infra.flux - Reconciliation finished in 59s, next run in 10m0s
             {start} info Kustomization/apps.flux - All dependencies are ready
             {end} info Kustomization/apps.flux - Reconciliation finished in {}s, next run in 10m0s",
            end - start
        ))
    };
    let against = |candidate: String| failing(&diff_texts("", &[log(60, 90)], &candidate));
    assert_eq!(against(log(88, 118)), NONE);
    assert_eq!(against(log(60, 118)), ["slower apps"]);
    assert_eq!(against(log(160, 190)), ["slower apps"]);
}

#[test]
fn a_log_reads_the_same_whatever_ends_its_lines() {
    for name in ["made/flux.log", "made/role-returns.log", "recorded/tools/helmfile.log"] {
        let text = std::fs::read_to_string(testdata(name)).unwrap();
        let returns = text.replace('\n', "\r");
        for saved in [text.replace('\n', "\r\n"), format!("{returns}\n"), returns] {
            assert_eq!(facts(&read(saved)), facts(&read(&text)), "{name}");
        }
    }
}

#[test]
fn a_deployer_shows_its_waves_upgrades_errors_and_failed_tries() {
    for (pair, expected) in [
        ("argo-text-waves", &["failed web"][..]),
        ("flux-pod-order", &[]),
        ("flux-retry", &["slower dashboards"]),
        ("flux-template-error", &["failed web"]),
        ("flux-upgrade", &["failed web"]),
        ("ocp-retried", &[]),
    ] {
        assert_eq!(found(&made_pair(pair).unwrap()), expected, "{pair}");
    }
    assert_contains(
        &render(&made_pair("flux-retry").unwrap(), Format::Text),
        "an earlier try failed",
    );
}

#[test]
fn a_job_is_timed_from_its_first_line_and_fails_in_a_step_that_began() {
    assert_eq!(failing(&made_pair("github-set-up").unwrap()), ["slower set up job"]);
    assert_eq!(found(&made_pair("github-branch").unwrap()), NONE);
    assert_eq!(
        failing(&made_pair("gitlab-clone-fails").unwrap()),
        ["failed get_sources", "not-reached step_script"]
    );
}

#[test]
fn terragrunt_a_plain_helm_upgrade_and_a_failed_plan_are_read() {
    assert_contains(
        &seconds(&load("recorded/terraform/terragrunt.log")).join(","),
        "terraform_data.slow 11",
    );
    assert_eq!(seconds(&load("recorded/tools/helm-plain-upgrade.log")), ["shop 0"]);
    assert_contains(
        &render(&load("made/terraform-plan-error.log"), Format::Text),
        "failed: terraform: Invalid index",
    );
}

#[test]
fn spaces_at_the_ends_of_lines_lose_no_step() {
    for text in [
        stamped(&job(4, "9 working", 64)),
        recorded("terraform/base.txt"),
        recorded("tools/helmfile.log"),
    ] {
        assert_eq!(seconds(&read(text.replace('\n', " \t\n"))), seconds(&read(text)));
    }
}

#[test]
fn eksctl_shows_its_phases_whatever_the_cluster_is_called() {
    let log = |name: &str, end: &str| {
        stamped(&format!(
            r#"0 [ℹ]  creating EKS cluster "{name}" in "eu-west-1" region
               1 [ℹ]  building cluster stack "eksctl-{name}-cluster"
               601 [ℹ]  building managed nodegroup stack "eksctl-{name}-nodegroup-a"
               {end}"#
        ))
    };
    let ready = |name: &str| {
        log(name, &format!(r#"781 [✔]  EKS cluster "{name}" in "eu-west-1" region is ready"#))
    };
    assert_eq!(seconds(&read(ready("red"))), ["cluster stack 600", "node groups 180"]);
    assert_eq!(between(ready("red"), ready("blue")), NONE);
    let failed =
        log("blue", "700 [✖]  AWS::EKS::Nodegroup/ManagedNodeGroup: CREATE_FAILED – no capacity");
    assert_eq!(between(ready("red"), failed), ["failed node groups"]);
}

#[test]
fn cloudformation_blames_the_resource_that_failed_and_not_those_it_cancelled() {
    let log = |rest: &str| {
        stamped(&format!(
            "0 shop | 0/3 | CREATE_IN_PROGRESS | AWS::CloudFormation::Stack | shop User Initiated
             1 shop | 0/3 | CREATE_IN_PROGRESS | AWS::IAM::Role | Role
             2 shop | 0/3 | CREATE_IN_PROGRESS | AWS::EKS::Cluster | Cluster
             {rest}"
        ))
    };
    let good = || {
        log("21 shop | 1/3 | CREATE_COMPLETE | AWS::IAM::Role | Role
             502 shop | 2/3 | CREATE_COMPLETE | AWS::EKS::Cluster | Cluster
             503 shop | 3/3 | CREATE_COMPLETE | AWS::CloudFormation::Stack | shop")
    };
    assert_eq!(seconds(&read(good())), ["Role 20", "Cluster 500"]);
    let bad = log("9 shop | 0/3 | CREATE_FAILED | AWS::IAM::Role | Role It exists already
                   9 shop | 0/3 | CREATE_FAILED | AWS::EKS::Cluster | Cluster Resource creation cancelled");
    let found = between(good(), bad);
    assert!(
        found.contains(&"failed Role".into()) && !found.contains(&"failed Cluster".into()),
        "{found:?}"
    );
}

#[test]
fn a_failed_try_before_the_first_stamp_can_be_saved() {
    let apps = "Kustomization/apps.flux-system -";
    let log = format!(
        "error {apps} Reconciliation failed after 1s, next try in 30m0s no matches for kind\n{}",
        stamped(&format!("13 info {apps} Reconciliation finished in 5s, next run in 10m0s"))
    );
    let saved = read(render(&read(log), Format::Yaml));
    assert_contains(&render(&saved, Format::Yaml), "an earlier try failed");
}
