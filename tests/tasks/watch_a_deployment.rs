//! Every test names its own kubeconfig. It either does not exist, or names a mock on loopback.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};
use std::time::SystemTime;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::objects::{deployment, merge, object};
use crate::support::server::{Server, wait_until};
use crate::support::*;

const WATCH: &str =
    "watch green --kubeconfig kubeconfig --min-delta 1s --settle 0s --report json=diff.json";

fn start(desk: &Desk, arguments: &str) -> Child {
    let mut command = desk.command(&format!("{WATCH} {arguments}"));
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(child: Child) -> Outcome {
    child.wait_with_output().unwrap().into()
}

fn watch(desk: &Desk, arguments: &str) -> Outcome {
    finish(start(desk, arguments))
}

fn findings(desk: &Desk) -> Vec<String> {
    let diff: Value = serde_json::from_str(&desk.read("diff.json")).unwrap();
    let line = |own: &Value| format!("{} {}", own["kind"], own["components"][0]).replace('"', "");
    list(&diff["findings"]).iter().map(line).collect()
}

fn baselines(desk: &Desk) -> usize {
    std::fs::read_dir(desk.path("green")).unwrap().count()
}

/// A desk with a script that prints what kubeadm does and runs its arguments in the second phase. One
/// healthy run of it has been saved.
fn with_kubeadm() -> Desk {
    let desk = Desk::new();
    desk.write(
        "deploy",
        "echo '[init] Using Kubernetes version: v1.34.3'
         echo '[preflight] Running pre-flight checks'
         sleep 0.1; echo '[certs] Generating keys'
         eval \"$@\"
         echo '[addons] Applied essential addon: CoreDNS'
         echo 'Your Kubernetes control-plane has initialized successfully!'",
    );
    let first = watch(&desk, "--allow-no-baseline --save -- sh deploy 'echo careful >&2'");
    assert_eq!(first.status, 0, "{}", first.err);
    assert!(first.out.starts_with("[init] Using Kubernetes version: v1.34.3\n[preflight]"));
    assert_contains(&first.err, "careful\n");
    desk
}

#[test]
fn a_command_is_timed_by_the_arrival_of_its_lines_and_saved_even_if_slower() {
    let desk = with_kubeadm();
    let Outcome { status, out, .. } = watch(&desk, "--save -- sh deploy sleep 3");
    assert_eq!((status, out.matches("this run").count()), (1, 1), "{out}");
    assert_contains(&findings(&desk).join(","), "slower kubeadm certs");
    assert_eq!(baselines(&desk), 2);
}

#[test]
fn a_step_is_found_behind_much_output_that_means_nothing_and_keeps_its_line() {
    let desk = with_kubeadm();
    let script = "seq 200000; sh deploy true";
    assert_eq!(watch(&desk, &format!("--timeline run.json -- sh -c '{script}'")).status, 0);
    let run: Value = serde_json::from_str(&desk.read("run.json")).unwrap();
    assert_eq!(find(&run["milestones"], "name", "kubeadm certs")["line"], 200_003);
}

#[test]
fn a_command_that_fails_fails_the_run_and_is_not_saved() {
    let desk = with_kubeadm();
    let Outcome { status, out, .. } = watch(
        &desk,
        "--save --fail-on none --timeline run.yaml -- sh deploy 'echo no room >&2; exit 3'",
    );
    assert_eq!((status, baselines(&desk)), (1, 1));
    assert_contains(out.lines().last().unwrap(), "FAIL");
    assert_contains(&out, "the command exited with status 3, and last said: no room");

    // The command is no component, so no table has a row for it.
    assert_contains(&desk.run("timeline run.yaml").out, "the command exited with status 3");
    assert_contains(&desk.run("diff green run.yaml -f markdown").out, "| the whole run |");
    for call in ["timeline run.yaml", "diff green run.yaml", "matrix green run.yaml"] {
        let document: Value =
            serde_json::from_str(&desk.run(&format!("{call} -f json")).out).unwrap();
        assert!(list(&document["components"]).iter().all(|row| row["name"] != "the command"));
    }
}

#[test]
fn a_hang_is_given_up_on_and_leaves_no_process_behind() {
    let desk = with_kubeadm();
    let hang = r#"'(trap "touch stopped; exit" TERM; sleep 600 & wait) & wait'"#;
    let Outcome { status, out, .. } =
        watch(&desk, &format!("--give-up-after 1s -- sh deploy {hang}"));
    assert_eq!(status, 1);
    assert_contains(out.lines().last().unwrap(), "kubeadm certs");
    assert!(desk.path("stopped").exists());
}

#[test]
fn a_command_gets_the_time_that_it_usually_takes_after_its_last_milestone() {
    let desk = with_kubeadm();
    std::fs::remove_dir_all(desk.path("green")).unwrap();
    let line = "--allow-no-baseline --save --give-up-after 3s -- sh -c 'sh deploy true; sleep 5; touch tested'";
    for _ in 0..2 {
        let Outcome { out, .. } = watch(&desk, line);
        assert!(std::fs::remove_file(desk.path("tested")).is_ok(), "{out}");
    }
}

#[test]
fn a_script_needs_no_first_line_and_its_two_streams_keep_their_order() {
    let desk = with_kubeadm();
    desk.write("plain", "for n in $(seq 200); do echo $n; echo $n >&2; done; sh deploy true");
    std::fs::set_permissions(desk.path("plain"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let both = std::fs::File::create(desk.path("both")).unwrap();
    let mut command = desk.command(&format!("{WATCH} -- ./plain"));
    command.stdout(both.try_clone().unwrap()).stderr(both).status().unwrap();
    let numbers: Vec<u32> =
        desk.read("both").lines().filter_map(|line| line.parse().ok()).collect();
    assert!(numbers.len() == 400 && numbers.is_sorted(), "{numbers:?}");
}

#[test]
fn a_signal_or_a_timeout_still_gives_the_reports_and_the_timeline() {
    let desk = with_kubeadm();
    let hang = "--timeline run.yaml -- sh deploy 'touch begun; sleep 600'";
    let child = start(&desk, hang);
    wait_until(|| desk.path("begun").exists());
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(finish(child).status, 1);
    assert_contains(&desk.read("diff.json"), "SIGTERM");
    assert_contains(&desk.refusal("save run.yaml green"), "the command");

    assert_eq!(watch(&desk, &format!("--timeout 1s {hang}")).status, 1);
    assert_contains(&desk.read("run.yaml"), "the --timeout of 1s was reached");
}

#[test]
fn what_can_be_refused_is_refused_before_the_command_runs() {
    let desk = Desk::new();
    assert_contains(&desk.refusal(&format!("{WATCH} -- touch begun")), "--allow-no-baseline");
    let unwritable =
        format!("{WATCH} --allow-no-baseline --timeline nowhere/run.yaml -- touch begun");
    assert_contains(&desk.refusal(&unwritable), "nowhere");
    desk.write("deploy", "touch begun");
    assert_contains(&desk.refusal(&format!("{WATCH} ./deploy")), "put `--` before it");
    assert!(!desk.path("begun").exists());
}

fn now() -> f64 {
    let start = humantime::parse_rfc3339(&stamp(0.0)).unwrap();
    SystemTime::now().duration_since(start).unwrap().as_secs_f64().floor()
}

fn widget(created: f64, is_ready: bool) -> Value {
    let conditions = [objects::condition("Ready", is_ready, "", created + 1.0)];
    object(
        "Widget",
        "gear",
        created,
        json!({"apiVersion": "example.org/v1", "status": {"conditions": conditions}}),
    )
}

fn definition_of_widgets(created: f64) -> Value {
    let mut definition =
        object("CustomResourceDefinition", "widgets.example.org", created, json!({}));
    let spec = json!({
        "group": "example.org",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": true, "storage": true}],
    });
    let conditions = [objects::condition("Established", true, "", created)];
    merge(&mut definition, json!({"spec": spec, "status": {"conditions": conditions}}));
    definition
}

/// The baseline has two Deployments and these objects.
fn with_baseline(more: impl IntoIterator<Item = Value>) -> Desk {
    let desk = Desk::new();
    desk.write(
        "base.json",
        objects::dump([deployment("cart", 0.0, Some(10.0))].into_iter().chain(more)),
    );
    assert_eq!(desk.run("save base.json green").status, 0);
    desk
}

#[test]
fn a_cluster_is_followed_from_before_its_kubeconfig_exists_and_through_an_ended_watch() {
    let (desk, server) =
        (with_baseline([definition_of_widgets(0.0), widget(0.0, true)]), Server::start());
    let child = start(&desk, "--timeline run.json");
    let begun = now() - 10.0;
    server.put(deployment("first", begun, Some(begun + 10.0)));
    server.put(deployment("cart", begun, None));
    desk.write("kubeconfig", server.kubeconfig());
    server.wait_for_watch_of("deployments");
    server.end_watches();
    server.put(definition_of_widgets(begun));
    server.wait_for_watch_of("widgets");
    server.put(widget(begun, true));
    server.put(deployment("cart", begun, Some(begun + 10.0)));

    let Outcome { status, out, err } = finish(child);
    assert_eq!((status, findings(&desk)), (0, vec![]), "{out}{err}");
    assert_contains(&err, "bootdiff: cart is done after 10.0s (usually 10.0s)");
    assert_contains(&desk.read("run.json"), "gear");
    for request in server.requests() {
        assert!(request.starts_with("GET ") && !request.contains("secrets"), "{request}");
    }
}

#[test]
fn a_workload_that_hangs_after_the_command_has_ended_is_given_up_on() {
    let (desk, server) = (with_baseline([]), Server::start());
    let begun = now() - 100.0;
    server.put(deployment("first", begun, Some(begun + 10.0)));
    server.put(deployment("cart", begun, None));
    desk.write("kubeconfig", server.kubeconfig());
    let Outcome { status, out, .. } =
        watch(&desk, &format!("--give-up-after 1m --save --since {} -- true", stamp(begun)));
    assert_eq!((status, findings(&desk), baselines(&desk)), (1, vec!["failed cart".into()], 1));
    assert_contains(&out, "gave up on it");
}

#[test]
fn a_second_rollout_late_in_the_run_is_not_given_up_on() {
    let (desk, server) = (with_baseline([deployment("shop", 0.0, Some(400.0))]), Server::start());
    let begun = now() - 390.0;
    server.put(deployment("first", begun, Some(begun + 10.0)));
    server.put(deployment("cart", begun, Some(begun + 10.0)));
    server.put(deployment("shop", begun, None));
    desk.write("kubeconfig", server.kubeconfig());
    let mut child = start(&desk, &format!("--give-up-after 2m --since {} -- true", stamp(begun)));
    let mut news = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut is_told = |words: &str| news.any(|line| line.contains(words));
    assert!(is_told("cart is done"));
    server.put(deployment("cart", begun, None));
    // Objects of one kind arrive in order, so this line shows that the rollout has been seen.
    server.put(deployment("shop", begun, Some(now())));
    assert!(is_told("shop is done"));
    server.put(deployment("cart", begun, Some(now())));
    let Outcome { status, out, .. } = finish(child);
    assert_eq!((status, findings(&desk)), (0, vec![]), "{out}");
}

#[test]
fn a_kind_that_may_not_be_listed_is_unchecked() {
    let (desk, server) =
        (with_baseline([definition_of_widgets(0.0), widget(0.0, true)]), Server::start());
    let begun = now() - 600.0;
    server.put(deployment("first", begun, Some(begun + 10.0)));
    server.put(deployment("cart", begun, Some(begun + 10.0)));
    server.put(definition_of_widgets(begun));
    server.put(widget(begun, false));
    server.forbid("widgets");
    desk.write("kubeconfig", server.kubeconfig());
    let Outcome { status, out, err } = watch(&desk, &format!("--since {} -- true", stamp(begun)));
    assert_eq!(status, 1, "{out}{err}");
    assert!(findings(&desk)[0].starts_with("unchecked"), "{out}");
    assert_contains(&out, "Widget objects (the server answers 403");
}

#[test]
fn a_kind_that_the_baselines_lack_may_be_forbidden_but_may_not_be_broken() {
    for (code, expected) in [(403, 0), (500, 1)] {
        let (desk, server) = (with_baseline([]), Server::start());
        let begun = now() - 20.0;
        server.put(deployment("first", begun, Some(begun + 10.0)));
        server.put(deployment("cart", begun, Some(begun + 10.0)));
        server.put(definition_of_widgets(begun));
        server.refuse("widgets", code);
        desk.write("kubeconfig", server.kubeconfig());
        let Outcome { status, out, err } =
            watch(&desk, &format!("--since {} -- true", stamp(begun)));
        assert_eq!(status, expected, "{out}{err}");
        assert_contains(&err, "could not be listed: Widget");
    }
}

#[test]
fn a_run_that_fails_as_unchecked_is_not_saved() {
    let (desk, server) = (with_baseline([a_pod()]), Server::start());
    let begun = now() - 600.0;
    server.put(deployment("first", begun, Some(begun + 10.0)));
    server.put(deployment("cart", begun, Some(begun + 10.0)));
    server.forbid("pods");
    desk.write("kubeconfig", server.kubeconfig());
    let Outcome { status, err, .. } = watch(&desk, "--fail-on unchecked --save -- true");
    assert_eq!((status, baselines(&desk)), (1, 1));
    assert_contains(&err, "not saved");
}

#[test]
fn no_cluster_is_trouble_if_the_baselines_have_one() {
    let Outcome { status, err, .. } = watch(&with_baseline([]), "-- true");
    assert_eq!(status, 2);
    assert_contains(&err, "kubeconfig: there is no such file");
}

/// A cluster in which the baseline's Deployments have been running for a day.
fn a_pod() -> Value {
    objects::pod("ReplicaSet", "first", 0.0, objects::running(1.0, 10.0))
}

fn running_cluster() -> (Desk, Server) {
    let (desk, server, born) = (with_baseline([]), Server::start(), now() - 86_400.0);
    server.put(deployment("first", born, Some(born + 10.0)));
    server.put(deployment("cart", born, Some(born + 10.0)));
    desk.write("kubeconfig", server.kubeconfig());
    (desk, server)
}

/// The second rollout of `cart`, as it stands now.
fn rollout(is_complete: bool) -> Value {
    let mut cart = deployment("cart", now() - 86_400.0, None);
    let reason = if is_complete { "NewReplicaSetAvailable" } else { "ReplicaSetUpdated" };
    let status = json!({"readyReplicas": 1, "conditions": [objects::condition("Progressing", true, reason, now())]});
    cart["status"] = status;
    cart["metadata"]["annotations"] = json!({"deployment.kubernetes.io/revision": "2"});
    cart
}

#[test]
fn an_old_cluster_is_not_late_and_a_run_that_touched_nothing_is_not_saved() {
    let (desk, _server) = running_cluster();
    let Outcome { status, out, err } = watch(&desk, "--give-up-after 1m --save -- sleep 1");
    assert_eq!((status, findings(&desk), baselines(&desk)), (0, vec![], 1), "{out}{err}");
    assert_contains(&out, "nothing was rolled out: 2 components untouched");
}

#[test]
fn a_rollout_that_the_command_did_not_wait_for_is_waited_for() {
    let (desk, server) = (Desk::new(), Server::start());
    let mut versions = [rollout(false), rollout(true)];
    versions[1]["metadata"] = versions[0]["metadata"].clone();
    server.put(versions[0].clone());
    desk.write("kubeconfig", server.kubeconfig());
    let child = start(
        &desk,
        &format!(
            "--allow-no-baseline --since {} --timeline run.json --timeout 5s -- true",
            stamp(now() - 5.0)
        ),
    );
    server.wait_for_watch_of("deployments");
    wait_until(|| server.is_idle());
    server.put(versions[1].clone());
    let Outcome { status, out, err } = finish(child);
    assert_eq!(status, 0, "{out}{err}");
    assert_contains(&desk.read("run.json"), "rollout_after");
}

#[test]
fn what_breaks_while_the_run_settles_fails() {
    let (desk, server) = running_cluster();
    let line = WATCH.replace("--settle 0s", "--settle 1m") + " --timeout 3s -- touch ended";
    let child = desk.command(&line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| desk.path("ended").exists());
    server.put(deployment("cart", now(), None));
    assert_eq!((finish(child).status, findings(&desk)), (1, vec!["failed cart".into()]));
}

#[test]
fn a_watch_that_is_cut_off_before_it_has_settled_does_not_pass() {
    let (desk, _server) = running_cluster();
    let line = WATCH.replace("--settle 0s", "--settle 1m") + " --timeout 2s -- true";
    assert_eq!((desk.run(&line).status, findings(&desk)), (1, vec!["failed the cluster".into()]));
}

#[test]
fn a_later_diff_of_the_timeline_agrees_with_the_watch() {
    let (desk, (_, server)) = (with_baseline([a_pod()]), running_cluster());
    desk.write("kubeconfig", server.kubeconfig());
    server.forbid("pods");
    assert_eq!(watch(&desk, "--timeline run.yaml -- true").status, 1);
    let found = findings(&desk);
    assert_eq!(desk.run("diff green run.yaml --report json=diff.json").status, 1);
    assert_eq!((findings(&desk), found.len()), (found, 1));
}

#[test]
fn turning_to_another_cluster_is_said_and_does_not_pass() {
    let ((desk, first), (_, second)) = (running_cluster(), running_cluster());
    for (server, uid) in [(&first, "one"), (&second, "two")] {
        server.put(object(
            "Service",
            "kubernetes",
            now() - 86_400.0,
            json!({"metadata": {"uid": uid}}),
        ));
    }
    first.put(deployment("cart", now() + 1.0, None));
    let child = start(&desk, "-- sh -c 'until [ -e switched ]; do sleep 0.1; done'");
    first.wait_for_watch_of("deployments");
    desk.write("kubeconfig", second.kubeconfig());
    second.wait_for_watch_of("deployments");
    desk.write("switched", "");
    let Outcome { status, out, err } = finish(child);
    assert_eq!(status, 1, "{out}{err}");
    assert_contains(&err, "came to name another cluster");
}

#[test]
fn a_cluster_that_never_answers_is_trouble_unless_it_is_left_out() {
    let desk = with_kubeadm();
    let server = Server::start();
    desk.write("kubeconfig", server.kubeconfig().replace("http://", "https://"));
    assert_eq!(watch(&desk, "--source tools -- sh deploy true").status, 0);
    assert_eq!(server.requests().len(), 0);
    desk.write("kubeconfig", "not: [a kubeconfig");
    let Outcome { status, err, .. } = watch(&desk, "--timeline run.yaml -- sh deploy true");
    assert_eq!((status, desk.run("diff green run.yaml").status), (2, 1));
    assert_contains(&err, "--source tools");
}

#[test]
fn a_proxy_is_not_used_for_loopback() {
    let ((desk, _server), proxy) = (running_cluster(), Server::start());
    let address = serde_json::from_str::<Value>(&proxy.kubeconfig()).unwrap()["clusters"][0]["cluster"]["server"].clone();
    let mut command = desk.command(&format!("{WATCH} -- true"));
    command.env("HTTPS_PROXY", address.as_str().unwrap()).env("NO_PROXY", ",example.org,");
    assert_eq!((command.output().unwrap().status.code(), proxy.requests().len()), (Some(0), 0));
}

#[test]
fn the_command_gets_its_input_and_its_background_children_outlive_the_watch() {
    let desk = with_kubeadm();
    desk.write("input", "yes\n");
    let script =
        "'read answer; (until [ -e ended ]; do sleep 0.1; done; echo $answer; touch survived) &'";
    let mut command = desk.command(&format!("{WATCH} -- sh deploy {script}"));
    command.stdin(std::fs::File::open(desk.path("input")).unwrap());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let out = child.stdout.take().unwrap();
    assert!(child.wait().unwrap().success());
    desk.write("ended", "");
    assert_eq!(BufReader::new(out).lines().last().unwrap().unwrap(), "yes");
    wait_until(|| desk.path("survived").exists());
}

#[test]
fn a_reader_that_stops_reading_does_not_cost_the_reports() {
    let desk = with_kubeadm();
    let mut child = start(
        &desk,
        "--timeout 1s --timeline run.yaml -- sh deploy 'yes a long line that nobody is going to read'",
    );
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_contains(&desk.read("run.yaml"), "the --timeout of 1s was reached");
}

#[test]
fn a_kind_that_the_baselines_lack_too_may_be_refused() {
    let (desk, server) = running_cluster();
    server.forbid("nodes");
    let Outcome { status, out, err } = watch(&desk, "-- true");
    assert_eq!(status, 0, "{out}{err}");
    assert_contains(&err, "these kinds could not be listed: Node");
}

#[test]
fn an_account_that_can_list_no_workloads_never_passes() {
    let (desk, server) = running_cluster();
    for plural in ["deployments", "statefulsets", "daemonsets"] {
        server.forbid(plural);
    }
    let Outcome { status, out, err } = watch(&desk, "--fail-on none --save -- true");
    assert!(status != 0 && baselines(&desk) == 1, "{out}{err}");
    assert_contains(&out, "no workloads could be");
}

#[test]
fn only_the_namespaces_that_are_named_are_asked_for() {
    let (desk, server) = running_cluster();
    assert_eq!(watch(&desk, "-n shop -- true").status, 0);
    let mut asked = server.requests();
    asked.retain(|request| request.contains("/deployments"));
    assert!(
        !asked.is_empty() && asked.iter().all(|request| request.contains("/namespaces/shop/")),
        "{asked:?}"
    );
}

#[test]
fn after_a_push_a_run_without_a_rollout_is_unchecked() {
    let (desk, _server) = running_cluster();
    // In this baseline, the command had ended a second before the first rollout began.
    let pushed = render(&read(objects::dump([])), bootdiff::Format::Yaml)
        .replace("\nend:", "\ncommand_end: 0.0\nend:")
        .replace("at: 0.0", "at: 1.0");
    std::fs::remove_dir_all(desk.path("green")).unwrap();
    desk.write("green/pushed.yaml", pushed);
    let Outcome { status, out, .. } = watch(&desk, "--give-up-after 1s -- true");
    assert!(
        status == 1 && findings(&desk).iter().any(|found| found.starts_with("unchecked")),
        "{out}"
    );
    assert_contains(&out, "a rollout or a new revision");
}
