//! Measures what `watch` costs, and prints its table in `docs/performance.md`.
//!
//! Needs GNU `time`. The variable `BOOTDIFF` names another build to measure.

#[expect(dead_code, reason = "the tests use more of the mock")]
#[path = "../tests/tasks/support/server.rs"]
mod server;

use std::io;
use std::process::{Command, Stdio};
use std::time::{Instant, SystemTime};

use serde_json::{Value, json};

use self::server::Server;

const GIGABYTE: &str = "yes \"$(printf 'line %095d' 0)\" | head -c 1000000000";
const UNTIL_DONE: &str = "until [ -e done ]; do sleep 0.1; done";

fn main() -> io::Result<()> {
    println!("| Under `watch` | The command | Until the report | Memory |\n|---|--:|--:|--:|");
    let began = Instant::now();
    Command::new("sh").args(["-c", &format!("{GIGABYTE} | cat")]).stdout(Stdio::null()).status()?;
    println!("| For comparison, 1 GB through `cat` | {:.1} s | | |", began.elapsed().as_secs_f64());
    measure("1 GB of output, in lines of 100 bytes", GIGABYTE, std::iter::empty())?;
    let after_kubectl = format!("echo deployment.apps/web created; {GIGABYTE}");
    measure("The same, after a line from kubectl", &after_kubectl, std::iter::empty())?;
    for count in [20_000, 200_000] {
        let churn = (0..count).map(|number| {
            let mut event = object("Event", number);
            event["involvedObject"] =
                json!({"kind": "Pod", "namespace": "shop", "name": format!("web-{number}")});
            event["metadata"]["deletionTimestamp"] = now().into();
            event
        });
        measure(&format!("{count} Events that come and go"), UNTIL_DONE, churn)?;
    }
    let pods = (0..50_000).map(|number| {
        let mut pod = object("Pod", number);
        pod["metadata"]["ownerReferences"] = json!([{"kind": "StatefulSet", "name": format!("web{}", number % 500)}]);
        pod["status"] = json!({"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": now()}]});
        pod
    });
    measure("50000 pods", UNTIL_DONE, pods)
}

fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

fn object(kind: &str, number: usize) -> Value {
    let metadata =
        json!({"name": format!("web-{number}"), "namespace": "shop", "creationTimestamp": now()});
    json!({"apiVersion": "v1", "kind": kind, "metadata": metadata})
}

/// Runs the script under `watch`, while the objects arrive. The command's own time shows how much it was held up,
/// since it cannot end before nearly all of its output has passed through.
fn measure(name: &str, script: &str, objects: impl Iterator<Item = Value>) -> io::Result<()> {
    let (folder, server) = (tempfile::tempdir()?, Server::start());
    std::fs::write(folder.path().join("kubeconfig"), server.kubeconfig())?;
    // With a baseline, the watch need not wait to see whether more is coming.
    let service = object("Service", 0);
    std::fs::write(
        folder.path().join("baseline.json"),
        json!({"items": [service, object("Service", 1)]}).to_string(),
    )?;
    server.put(service);
    server.put(object("Service", 1));

    let program = std::env::var_os("BOOTDIFF").unwrap_or(env!("CARGO_BIN_EXE_bootdiff").into());
    let began = Instant::now();
    let mut watch = Command::new("time")
        .args(["-f", "%M", "-o", "memory"])
        .arg(program)
        .args([
            "watch", "baseline.json", "--kubeconfig", "kubeconfig", "--settle", "0s", "--", "time",
            "-f", "%e", "-o", "seconds", "sh", "-c", script,
        ])
        .current_dir(folder.path())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    server.wait_for_watch_of("events");
    server.wait_for_watch_of("pods");
    for object in objects {
        server.put(object);
    }
    server::wait_until(|| server.is_idle());
    std::fs::write(folder.path().join("done"), "")?;
    assert!(watch.wait()?.success(), "the watch of {name} did not pass");
    let whole = began.elapsed().as_secs_f64();
    let figure = |file| -> io::Result<f64> {
        std::fs::read_to_string(folder.path().join(file))?.trim().parse().map_err(io::Error::other)
    };
    let (own, mib) = (figure("seconds")?, figure("memory")? / 1024.0);
    println!("| {name} | {own:.1} s | {whole:.1} s | {mib:.0} MiB |");
    Ok(())
}
