//! A run is judged by what it brought about. The messages of kubectl and Helm are quoted, and decide little.

use bootdiff::{Format, Report};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::*;

fn plain(name: &str) -> String {
    std::fs::read_to_string(testdata("recorded/plain").join(name)).unwrap()
}

/// What fails if these lines follow a healthy recording.
fn failing_with(file: &str, tail: &[&str]) -> Vec<String> {
    let log = plain(file);
    let last = log.lines().last().unwrap().split(' ').next().unwrap();
    let tail: String = tail.iter().map(|line| format!("{last} {line}\n")).collect();
    failing(&diff_texts("", std::slice::from_ref(&log), &(log.clone() + &tail)))
}

#[test]
fn a_dry_run_before_the_install_is_no_failure() {
    let log = plain("helm-dry-run.log");
    assert_eq!(found(&diff_texts("", std::slice::from_ref(&log), &log)), NONE);
}

#[test]
fn an_apply_that_is_tried_again_passes_and_shows_its_error() {
    let diff = diff_texts("", &[plain("kubectl-applied.log")], &plain("kubectl-retried.log"));
    assert_eq!(failing(&diff), NONE);
    assert_contains(&render(&diff, Format::Text), "download openapi");
}

#[test]
fn two_refused_manifests_fail_as_one_does() {
    let diff = diff_texts("", &[plain("kubectl-applied.log")], &plain("kubectl-refused.log"));
    assert!(!diff.passed());
    assert_contains(&render(&diff, Format::Text), "apiVersion not set");
}

#[test]
fn the_failure_of_an_object_stands_until_that_object_succeeds() {
    let unrelated = "gateway.gateway.networking.k8s.io/web condition met";
    for (error, failed, retry) in [
        (
            "timed out waiting for the condition on pods/cache-7679bb74c-s597k",
            "failed cache",
            "pod/cache-7679bb74c-x2x9q condition met",
        ),
        (
            "error: timed out waiting for the condition on certificates/web",
            "failed certificate",
            "certificate.cert-manager.io/web condition met",
        ),
        (
            r#"Error from server (Forbidden): error when creating "a.yaml": configmaps "extra" is forbidden: exceeded quota"#,
            "failed kubectl apply",
            "configmap/extra created",
        ),
        (
            r#"Error from server (Forbidden): error when creating "a.yaml": ingresses.networking.k8s.io "extra" is forbidden: exceeded quota"#,
            "failed kubectl apply",
            "ingress.networking.k8s.io/extra created",
        ),
        (
            r#"Error from server (Forbidden): error when creating "a.yaml": deployments.apps "extra" is forbidden: exceeded quota"#,
            "failed extra",
            "deployment \"extra\" successfully rolled out",
        ),
    ] {
        assert_eq!(failing_with("kubectl-1.log", &[error, unrelated]), [failed]);
        assert_eq!(failing_with("kubectl-1.log", &[error, retry]), NONE, "{error}");
    }
    let undone = "Error: UPGRADE FAILED: release search failed, and has been rolled back";
    let upgraded = "Release \"search\" has been upgraded. Happy Helming!";
    assert_eq!(failing_with("helm-1.log", &[undone, "NAME: search"]), ["failed search"]);
    assert_eq!(failing_with("helm-1.log", &[undone, upgraded]), NONE);
}

#[test]
fn a_job_that_timed_out_is_not_mended_by_creating_it_again() {
    let lines =
        ["error: timed out waiting for the condition on jobs/seed", "job.batch/seed created"];
    assert_eq!(failing_with("kubectl-1.log", &lines), ["failed seed"]);
}

#[test]
fn a_job_that_is_named_after_its_version_is_only_renamed() {
    let log = |version: &str| {
        let job = format!("job.batch/migrate-{version}");
        format!("{} {job} created\n{} {job} condition met\n", stamp(0.0), stamp(5.0))
    };
    let diff = diff_texts("", &[log("1-4-0")], &log("1-5-0"));
    assert_eq!(failing(&diff), NONE);
    assert_contains(&render(&diff, Format::Text), "renamed");
}

#[test]
fn a_wrong_manifest_and_a_rollback_stand_whatever_follows() {
    let then = "deployment \"search\" successfully rolled out";
    for (line, failed) in [
        ("The Service \"search\" is invalid: spec.ports", "failed kubectl apply"),
        ("deployment.apps/search rolled back", "failed kubectl rollout undo"),
    ] {
        assert_eq!(failing_with("kubectl-1.log", &[line, then]), [failed]);
    }
    let undone = ["Rollback was a success! Happy Helming!"];
    assert_eq!(failing_with("helm-1.log", &undone), ["failed helm rollback"]);
    assert_ne!(failing_with("helm-1.log", &["STATUS: failed"]), NONE);
}

#[test]
fn any_other_error_stands_if_nothing_succeeds_after_it() {
    for error in &ERRORS[..3] {
        assert_eq!(failing_with("kubectl-1.log", &[error]), ["failed kubectl"], "{error}");
        assert_eq!(failing_with("kubectl-1.log", &[error, "secret/web created"]), NONE);
    }
    assert_eq!(failing_with("helm-1.log", &[ERRORS[3]]), ["failed helm"]);
    let of_exec = "command terminated with exit code 1";
    assert_eq!(failing_with("kubectl-1.log", &[of_exec]), ["failed kubectl"]);
}

const ERRORS: [&str; 7] = [
    "error: no matching resources found",
    "Error from server (NotFound): secrets \"web\" not found",
    "Unable to connect to the server: EOF",
    "Error: failed to download \"shop/web\"",
    "Error: UPGRADE FAILED: release web failed, and has been rolled back",
    "The Service \"search\" is invalid: spec.ports",
    "error: timed out waiting for the condition on deployments/web-memcached",
];

/// A job that runs these lines and succeeds.
fn job(lines: &[&str]) -> String {
    let all = [&["##[group]Run ./deploy"], lines, &["Cleaning up orphan processes"]].concat();
    all.iter().zip(0..).map(|(line, at)| format!("{} {line}\n", stamp(at.into()))).collect()
}

fn unstamped(log: &str) -> Vec<&str> {
    log.lines().map(|line| line.split_once(' ').unwrap().1).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_error_changes_no_verdict_where_the_result_and_the_objects_are_known(
        errors in prop::collection::vec((select(&ERRORS[..]), any::<Index>()), 1..4),
    ) {
        let log = plain("kubectl-applied.log");
        let (desk, mut lines) = (Desk::new(), unstamped(&log));
        desk.write("old/job.log", job(&lines));
        for (error, place) in errors {
            lines.insert(place.index(lines.len() + 1), error);
        }
        desk.write("new/job.log", job(&lines));
        let objects = objects::dump([objects::deployment("web-memcached", 2.0, Some(6.0))]);
        desk.write("old/objects.json", &objects).write("new/objects.json", &objects);
        let Outcome { status, out, .. } = desk.run("diff old new");
        prop_assert_eq!(status, 0, "{}", out);
    }

    #[test]
    fn a_run_that_lacks_what_the_baselines_applied_never_passes(lost in any::<Index>()) {
        let log = plain("kubectl-applied.log");
        let lines = unstamped(&log);
        let applied: Vec<_> = lines.iter().filter(|line| line.ends_with(" created")).collect();
        let lost = *lost.get(&applied);
        let rest: Vec<_> = lines.iter().copied().filter(|line| match lost.starts_with("deployment") {
            true => !line.contains("deployment"),
            false => line != lost,
        }).collect();
        prop_assert!(!diff_texts("", &[job(&lines)], &job(&rest)).passed(), "{}", lost);
    }
}

#[test]
fn a_wait_for_the_old_version_does_not_make_up_for_a_refused_apply() {
    let run = |first: &str| {
        stamped(&[
            (0.0, "configmap/api configured"),
            (1.0, first),
            (2.0, "deployment.apps/worker configured"),
            (9.0, "deployment \"api\" successfully rolled out"),
        ])
    };
    let refused = "for: \"api.yaml\": error when patching \"api.yaml\": image not signed";
    let diff = diff_texts("", &[run("deployment.apps/api configured")], &run(refused));
    assert_eq!(failing(&diff), ["missing api"]);
    assert_contains(&diff.summary(), "image not signed");
}

#[test]
fn the_status_of_a_release_does_not_make_up_for_its_upgrade() {
    let run = |first: &str| {
        stamped(&[
            (0.0, "Release \"db\" has been upgraded. Happy Helming!"),
            (9.0, first),
            (9.0, "NAME: api"),
            (9.0, "STATUS: deployed"),
        ])
    };
    let baseline = run("Release \"api\" has been upgraded. Happy Helming!");
    let diff = diff_texts("", &[baseline], &run("Error: UPGRADE FAILED: cannot patch"));
    assert_eq!(failing(&diff), ["missing api"]);
}

#[test]
fn a_new_object_of_an_unknown_kind_has_failed_until_it_is_applied() {
    let refused = "error: resource mapping not found for name: \"api\" namespace: \"\" from \"a.yaml\": \
                   no matches for kind \"ServiceMonitor\" in version \"monitoring.coreos.com/v1\"";
    let applied = "servicemonitor.monitoring.coreos.com/api created";
    assert_eq!(
        failing_with("kubectl-1.log", &[refused, "service/a created"]),
        ["failed kubectl apply"]
    );
    assert_eq!(failing_with("kubectl-1.log", &[refused, applied]), NONE);
}
