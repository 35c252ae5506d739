use bootdiff::Config;

use crate::support::*;

const STEPS: &str = "patterns: [{match: 'step (?<tool>\\w+) (?<verb>\\w+)', name: '$tool $verb', component: $tool}]";

fn steps(stamp: fn(u32) -> String, wait: u32) -> String {
    let steps = [
        (0, "helm lint"),
        (1, "helm install"),
        (1 + wait, "curl check"),
        (9 + wait, "helm lint"),
        (20 + wait, "kind delete"),
    ];
    steps.map(|(second, step)| format!("{} step {step}\n", stamp(second))).concat()
}

fn iso(second: u32) -> String {
    format!("2026-03-02T09:00:{second:02}Z")
}

#[test]
fn any_common_timestamp_will_do() {
    let stamps: [fn(u32) -> String; 7] = [
        iso,
        |second| format!("[2026/03/02 09:00:{second:02},000] INFO"),
        |second| format!("Mar  2 09:00:{second:02} host deploy[1]:"),
        |second| format!("[09:00:{second:02}]"),
        |second| format!("17724420{second:02}.000"),
        |second| format!("level=info ts=2026-03-02T09:00:{second:02}+01:00 msg="),
        |second| format!("I0302 09:00:{second:02}.000000 1 main.go:1]"),
    ];
    for stamp in stamps {
        let expected = [
            r#"0.0 "helm lint" "helm""#,
            r#"1.0 "helm install" "helm""#,
            r#"6.0 "curl check" "curl""#,
            r#"25.0 "kind delete" "kind""#,
        ];
        assert_eq!(facts(&read_with(&config(STEPS), steps(stamp, 5))), expected, "{}", stamp(0));
    }
}

#[test]
fn custom_milestones_are_compared_like_any_other() {
    assert_eq!(found(&diff_texts(STEPS, &[steps(iso, 5)], &steps(iso, 35))), ["slower helm"]);
}

#[test]
fn patterns_add_to_a_built_in_source_in_each_of_its_runs() {
    let with_step = || full().with(900.0, 'I', "hook.go:1] step backup done");
    assert_eq!(failing(&diff_with(STEPS, &with_step(), &full())), ["missing backup"]);

    let desk = Desk::new();
    desk.write("both.log", with_step().text() + &with_step().retimed(|at| at + 86_400.0).text());
    let second = config(STEPS).loader().load(desk.path("both.log#2")).unwrap();
    assert_eq!(facts(&second), facts(&read_with(&config(STEPS), with_step().text())));
}

#[test]
fn a_file_with_times_of_day_lines_up_with_the_server_beside_it() {
    let desk = Desk::new();
    desk.write("logs/api.log", full().text())
        .write("logs/install.log", "09:10:00 step backup done\n");
    let run = json(&config(STEPS).loader().load(desk.path("logs")).unwrap());
    assert_near(&find(&run["milestones"], "name", "backup done")["at"], 600.0);

    desk.write("logs/install.log", "2026-02-02T09:00:00Z step backup done\n");
    assert_eq!(
        codes(config(STEPS).loader().load(desk.path("logs")).unwrap().warnings()),
        ["unplaced"]
    );
}

#[test]
fn lines_without_times_are_refused() {
    let error = config(STEPS).loader().read("run.log", &b"step helm lint\n"[..]).unwrap_err();
    assert_contains(&error.to_string(), "no timestamps");
}

#[test]
fn own_patterns_take_the_place_of_a_built_in_reader() {
    let components = ["openshift-install", "github-actions"].map(|name| {
        let path = testdata(&format!("patterns/{name}.yaml"));
        let timeline =
            Config::load(&path).unwrap().loader().load(path.with_extension("log")).unwrap();
        timeline
            .durations()
            .map(|(name, duration)| format!("{name}: {duration:?}\n"))
            .collect::<String>()
    });
    insta::assert_snapshot!(components.join("\n"));
}

fn stamped(script: &[(u32, &str)]) -> String {
    script.iter().map(|(second, text)| format!("{} {text}\n", stamp(f64::from(*second)))).collect()
}

#[test]
fn patterns_mark_ends_and_failures() {
    let yaml = "patterns:\n- {match: 'begin (\\w+)', name: $1}\n- {match: 'ok (\\w+)', name: $1, marks: end}\n\
                - {match: 'lost (\\w+): (.*)', name: $1, marks: failure, message: $2}";
    let run = |db, ending| {
        stamped(&[(0, "begin db"), (1, "begin cache"), (20, "ok cache"), (db, ending)])
    };
    let against = |candidate: String| diff_texts(yaml, &[run(60, "ok db")], &candidate);
    assert_eq!(found(&against(run(200, "ok db"))), ["slower db"]);
    assert_eq!(found(&against(run(200, "still waiting"))), ["not-reached db"]);
    assert_eq!(against(run(60, "lost db: no disk")).findings()[0].message(), Some("no disk"));
}

#[test]
fn patterns_read_fields_of_json_lines_and_stated_durations() {
    let yaml = "patterns: [{field: event.type, match: done, name: '${.event.unit}', marks: end, took: '${.seconds}'}]";
    let line = |second, unit, took| {
        serde_json::json!({"time": stamp(second), "message": "ok", "event": {"type": "done", "unit": unit}, "seconds": took}).to_string() + "\n"
    };
    assert_eq!(
        seconds(&read_with(&config(yaml), line(30.0, "db", 30) + &line(50.0, "web", 12))),
        ["db 30", "web 12"]
    );
}

#[test]
fn a_reader_of_ones_own_wakes_only_for_its_log_and_tells_its_runs_apart() {
    let ours = config(
        "readers: [{name: ours, recognise: [deployer v], patterns: [{match: deployer v, marks: run}, {match: '> (\\w+)', name: $1, marks: step}, {match: bye, marks: finish}]}]",
    );
    let run = |start| {
        stamped(&[
            (start, "deployer v2"),
            (start + 1, "> db"),
            (start + 9, "> web"),
            (start + 12, "bye"),
        ])
    };
    assert_eq!(seconds(&read_with(&ours, run(0))), ["db 8", "web 3"]);
    let refusal =
        |text: String| ours.loader().read("run.log", text.as_bytes()).unwrap_err().to_string();
    assert_contains(&refusal(run(0) + &run(100)), "holds 2 runs");
    assert_contains(&refusal(run(0).replace("deployer", "other")), "no reader knows this log");
}

#[test]
fn patterns_that_start_over_are_another_run() {
    let run = |start| {
        stamped(&[
            (start, "step helm lint"),
            (start + 5, "step helm install"),
            (start + 9, "step curl check"),
        ])
    };
    let desk = Desk::new();
    desk.write("both.log", run(0) + &run(60)).write("bootdiff.yaml", STEPS);
    assert_contains(&desk.refusal("timeline both.log"), "holds 2 runs");
    assert_eq!(
        facts(&config(STEPS).loader().load(desk.path("both.log#last")).unwrap()),
        facts(&read_with(&config(STEPS), run(0)))
    );
}

#[test]
fn patterns_that_match_nothing_are_the_reason_given() {
    let config = config("patterns: [{match: Instaling}]");
    let error =
        config.loader().read("run", stamped(&[(0, "Installing db")]).as_bytes()).unwrap_err();
    assert_contains(&error.to_string(), "nothing under `patterns` or `readers`");
}

#[test]
fn a_reader_may_be_named_watch() {
    let yaml = "readers: [{name: watch, recognise: [begin], patterns: \
                [{match: 'begin (.+)', name: $1}, {match: 'end (.+)', name: $1, marks: end}]}]";
    let log = format!("{} begin db\n{} end db\n", stamp(0.0), stamp(5.0));
    let saved = render(&read_with(&config(yaml), &log), bootdiff::Format::Yaml);
    assert!(!diff_texts(yaml, &[log], &saved).is_incomplete());
}
