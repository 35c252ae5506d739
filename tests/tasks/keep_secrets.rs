use bootdiff::{Diff, Report, Style, Timeline};
use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::*;

const SECRET: &str = "n0t4print";

#[track_caller]
fn assert_is_kept(baseline: Timeline, candidate: &Timeline, still_said: &str) {
    let diff = Diff::new(&[baseline], candidate, &config("")).unwrap();
    let style = Style::default().verbose(true).width(500);
    let of_diff = Diff::FORMATS.iter().map(|format| diff.render(*format, &style));
    let all: String = of_diff
        .map(Result::unwrap)
        // Only a run with full dates can be a trace.
        .chain(Timeline::FORMATS.iter().flat_map(|format| candidate.render(*format, &style)))
        .collect();
    assert!(!all.contains(SECRET), "{}", all.lines().find(|line| line.contains(SECRET)).unwrap());
    assert_contains(&all, still_said);
}

#[test]
fn credentials_in_a_servers_complaints_reach_no_output() {
    let said = [
        format!("cannot reach https://admin:{SECRET}@etcd.example:2379"),
        format!("login failed password={SECRET}"),
        format!("\"Refused\" err=\"body {{\\\"token\\\": \\\"{SECRET}\\\"}}\""),
        format!("bootstrap token abcdef.{SECRET}0123456 is invalid"),
        format!("bad eyJhbGciOi.eyJ{SECRET}.c2ln"),
        format!("rejected Authorization: Bearer {SECRET}"),
        format!("{} https://admin:{SECRET}-and-more-past-the-cut@etcd", "long ".repeat(27)),
    ];
    let at = full().when("keystone-api");
    let leaky = said.iter().fold(full().stalled("keystone-api", 300.0), |log, said| {
        log.with(at + 5.0, 'E', &format!("auth.go:1] {said}"))
    });
    assert_is_kept(read(full().text()), &read(leaky.text()), "login failed");
}

#[test]
fn credentials_in_names_messages_and_notes_reach_no_output() {
    let job = |ending: &str| {
        let lines = [
            format!("##[group]Run curl https://ci:{SECRET}@example.org"),
            "##[group]Run make".into(),
            ending.into(),
        ];
        lines
            .iter()
            .zip(0..)
            .map(|(line, second)| format!("{} {line}\n", stamp(f64::from(second))))
            .collect::<String>()
    };
    let mut candidate = read(job(&format!("##[error]join --token {SECRET} failed")));
    candidate.set_meta("db_password", SECRET);
    assert_is_kept(read(job("Cleaning up orphan processes")), &candidate, "join --token");
}

#[test]
fn nothing_free_in_a_dump_reaches_any_output() {
    let mut dump: Value =
        serde_json::from_str(&recorded("stack/serial/crash-loop/objects.json.gz")).unwrap();
    let items = dump["items"].as_array_mut().unwrap();
    for item in items.iter_mut() {
        item["metadata"]["annotations"]["note"] = SECRET.into();
        item["metadata"]["labels"]["note"] = SECRET.into();
        if let Some(container) = item.pointer_mut("/spec/containers/0") {
            (container["env"], container["args"]) = (json!([{"value": SECRET}]), json!([SECRET]));
        }
    }
    items.push(json!({"kind": "Secret", "data": {"key": SECRET}, "metadata": {"name": "key", "creationTimestamp": "2026-12-25T15:22:46Z"}}));
    items.push(SECRET.into());
    assert_is_kept(
        load("recorded/stack/serial/base/objects.json.gz"),
        &read(format!("{dump:#}")),
        "crash loop",
    );
    let yaml = serde_yaml::to_string(&dump).unwrap();
    for broken in [
        format!("{dump:#}").replacen(&format!("\"{SECRET}\""), SECRET, 1),
        yaml.replacen(SECRET, &format!("[{SECRET}"), 1),
    ] {
        assert!(!refusal(broken).contains(SECRET));
    }
}

#[test]
fn a_token_in_the_path_of_a_probe_reaches_no_output() {
    let run = |path: &str| {
        let mut web = deployment("web", 0.0, None);
        let container = json!({"name": "web", "readinessProbe": {"httpGet": {"path": path}}});
        web["spec"]["template"] = json!({"spec": {"containers": [container]}});
        let said = format!("Readiness probe failed: Get \"http://10.0.0.7:80{path}\": refused");
        let about = json!({"kind": "Deployment", "namespace": "shop", "name": "web"});
        let warning = json!({"type": "Warning", "reason": "Unhealthy", "message": said, "involvedObject": about});
        read(dump([web, object("Event", "web.1", 5.0, warning)]))
    };
    let candidate = run(&format!("/v2/healthCheck/{SECRET}"));
    assert_is_kept(run("/healthz"), &candidate, "/healthz → /v2/healthCheck/***");

    let of_hook = format!(
        "HTTP lifecycle hook (/stop/{SECRET}) failed: Get \"http://10.0.0.7/stop/{SECRET}\""
    );
    assert_eq!(bootdiff::inert(&of_hook), of_hook.replace(SECRET, "***"));
}

#[test]
fn a_custom_resource_keeps_its_counts_and_no_long_number() {
    let spec = json!({"instances": 3, "unlock": 48_151_623});
    let status = json!({"conditions": [condition("Ready", true, "Ready", 5.0)]});
    let vault = json!({"apiVersion": "example.org/v1", "spec": spec, "status": status});
    let saved = json(&read(dump([object("Vault", "vault", 0.0, vault)])));
    let kept = &find(&saved["milestones"], "name", "shop/vault")["spec"];
    assert_eq!(kept["field instances"], "3");
    assert_contains(kept["field unlock"].as_str().unwrap(), "text ");
}

#[test]
fn a_command_line_is_not_kept_and_a_baseline_that_kept_it_still_matches() {
    let job = format!(
        "{} ##[group]Run ./migrate up {SECRET}\n{} Cleaning up orphan processes\n",
        stamp(0.0),
        stamp(9.0)
    );
    let saved = render(&read(&job), bootdiff::Format::Yaml);
    assert_contains(&saved, "./migrate up *");
    let older = read(saved.replace("./migrate up *", &format!("./migrate up {SECRET}")));
    assert_eq!(
        found(&Diff::new(std::slice::from_ref(&older), &read(&job), &config("")).unwrap()),
        NONE
    );
    assert_is_kept(older, &read(&job), "./migrate up");
}

proptest::proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_quoted_command_keeps_only_its_program(
        program in "(/usr/bin/)?[a-z]{3,9}(-cli)?",
        before in "((-[a-z]|--[a-z]{3,8}|[a-z]{2,8}) ){0,4}",
        secret in "Zq[A-Za-z0-9!%+]{6,16}",
        after in "( [a-z]{2,8}){0,3}",
        form in proptest::sample::select(vec![
            r#"Readiness probe failed: command "CMD" timed out"#,
            r#"Liveness probe failed: command timed out: "CMD" timed out after 1s"#,
            "Unhealthy: Startup probe failed: command CMD timed out",
            r#"err="command \"CMD\" failed""#,
            r#"exec: "CMD": executable file not found in $PATH"#,
            r#"Exec lifecycle hook ([CMD]) for Container "db" failed"#,
            "Error running command 'CMD': exit status 1",
            r#"process "CMD" did not complete successfully"#,
        ]),
    ) {
        let shown = bootdiff::inert(&form.replace("CMD", &format!("{program} {before}{secret}{after}")));
        assert_eq!(shown, form.replace("CMD", &format!("{program} ***")));
        assert_eq!(bootdiff::inert(&shown), shown);
    }

    #[test]
    fn a_sentence_goes_on_after_the_name_of_a_credential_and_a_value_does_not(
        lead in "(cannot get|failed to read|refreshing the) (credentials|token|password|client_secret|api-key)",
        sentence in "(no|failed|unable|context|permission|invalid|the|nil)( [a-z]{2,5}){1,5}",
        secret in "[A-Za-z]{0,6}[0-9][A-Za-z0-9]{5,12}",
    ) {
        proptest::prop_assume!(!sentence.contains("pass") && !sentence.contains("pwd"));
        assert_eq!(bootdiff::inert(&format!("{lead}: {sentence}")), format!("{lead}: {sentence}"));
        assert_eq!(bootdiff::inert(&format!("{lead}: {secret} {sentence}")), format!("{lead}: *** {sentence}"));
    }
}

#[test]
fn a_text_is_at_rest_after_it_has_been_made_harmless_once() {
    let once = bootdiff::inert("token=\"hunter2\"\u{5} and more");
    assert!(!once.contains("hunter2"));
    assert_eq!(bootdiff::inert(&once), once);
}
