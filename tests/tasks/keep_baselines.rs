use crate::support::*;

fn listing(desk: &Desk) -> Vec<String> {
    let entries = std::fs::read_dir(desk.path("green")).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn the_first_day_is_trouble_unless_it_is_allowed() {
    let desk = Desk::new();
    insta::assert_snapshot!(desk.refusal("diff green full.log"), @"error: no baseline: green: no such file or directory; check the path. `bootdiff save RUN DIR` adds the first; until then, --allow-no-baseline judges only the run's health");
    desk.write("green/notes.txt", "kept by hand\n");
    assert_contains(&desk.refusal("diff green full.log"), "--allow-no-baseline");
    let allowed = desk.run("diff green full.log --allow-no-baseline");
    assert_eq!(
        (allowed.status, allowed.out.lines().last()),
        (0, Some("PASS  nothing was compared"))
    );
    // A mistyped path beside a real baseline is still a mistake.
    assert_contains(&desk.refusal("diff gren full.log full.log --allow-no-baseline"), "gren");
}

#[test]
fn without_a_baseline_a_failure_and_a_budget_still_fail() {
    let desk = Desk::new();
    desk.write("failed.log", recorded("ansible/failed.log"))
        .write("tight.yaml", "budgets: {total: 1m}");
    let status = |rest| desk.run(&format!("diff green {rest} --allow-no-baseline")).status;
    assert_eq!([status("failed.log"), status("full.log --config tight.yaml")], [1, 1]);
}

#[test]
fn saving_prunes_only_the_oldest_that_it_wrote() {
    let desk = Desk::new();
    desk.write("green/notes.txt", "kept")
        .write("green/run-000000.bootdiff.yaml", desk.run("timeline full.log -f yaml").out);
    for commit in 1..=4 {
        assert_eq!(
            desk.run(&format!("save full.log green --keep 2 --meta commit=c{commit}")).status,
            0
        );
    }
    assert_eq!(
        listing(&desk),
        [
            "notes.txt", "run-000000.bootdiff.yaml", "run-000003.bootdiff.yaml",
            "run-000004.bootdiff.yaml"
        ]
    );
    let out = desk.run("diff green full.log").out;
    assert_contains(&out, "the median of 3 runs");
    assert_contains(&out, "commit=c4");
    assert_contains(&desk.run("matrix green").out, "3 runs");
    assert_contains(&desk.refusal("timeline green"), "the newest with #last");
    assert_contains(&desk.run("timeline green#last").out, "commit=c4");
}

#[test]
fn jobs_that_save_at_once_lose_nothing() {
    let desk = Desk::new();
    let jobs: Vec<_> = (0..8)
        .map(|_| {
            desk.command("save stable.log green")
                .stderr(std::process::Stdio::null())
                .spawn()
                .unwrap()
        })
        .collect();
    assert!(jobs.into_iter().all(|mut job| job.wait().unwrap().success()));
    assert_eq!(listing(&desk).len(), 8);
}

#[test]
fn a_run_that_failed_or_is_unfinished_is_no_baseline() {
    let desk = Desk::new();
    let whole = recorded("ansible/base.log");
    desk.write("failed.log", recorded("ansible/failed.log"))
        .write("cut.log", &whole[..whole.find("PLAY RECAP").unwrap()]);
    assert_contains(
        &desk.refusal("save failed.log green"),
        "this run failed in keystone : Wait until ready",
    );
    assert_contains(&desk.refusal("save cut.log green"), "this run is unfinished in horizon");
    assert!(!desk.path("green").exists());
}

#[test]
fn a_run_with_several_failures_is_refused_without_advice_to_ignore_a_victim() {
    let run = load("recorded/eager/never-ready.json.gz");
    let refusal = bootdiff::Config::default().save(&run, Desk::new().path("green"), None);
    let message = refusal.unwrap_err().to_string();
    assert_contains(&message, "this run failed in percona, keycloak");
    assert!(!message.contains("ignore"), "{message}");
}
