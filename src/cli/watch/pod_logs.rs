//! Fetches the last lines of the containers that have failed.

use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use bootdiff::watch::Recording;
use kube::api::LogParams;
use kube::core::Request;

use super::cluster;
use super::kubeconfig::Kubeconfig;

const MOST_LOGS: usize = 20;
/// The error that matters often stands well above a program's last lines.
const LINES: i64 = 200;
const PATIENCE: Duration = Duration::from_secs(10);

/// A log that cannot be had is left out, and the report still gives the command that asks for it.
pub fn fetch(kubeconfig: Kubeconfig, recording: &mut Recording) {
    let witnesses = recording.witnesses(SystemTime::now());
    if witnesses.is_empty() {
        return;
    }
    let Ok(runtime) = cluster::runtime() else { return };
    let (sender, logs) = mpsc::channel();
    let fetch_all = async move {
        let Ok(connection) = kubeconfig.connect().await else { return };
        for (pod, container, previous) in witnesses.into_iter().take(MOST_LOGS) {
            let (namespace, name) = pod.split_once('/').unwrap_or(("default", &pod));
            let wanted = LogParams {
                container: Some(container.clone()),
                previous,
                tail_lines: Some(LINES),
                limit_bytes: Some(1 << 20),
                ..LogParams::default()
            };
            let request =
                Request::new(format!("/api/v1/namespaces/{namespace}/pods")).logs(name, &wanted);
            if let Ok(request) = request
                && let Ok(text) = connection.client.request_text(request).await
            {
                let _ = sender.send((pod, container, text));
            }
        }
    };
    // A credential plugin blocks its thread, so only another thread can stop waiting for it.
    std::thread::spawn(move || runtime.block_on(fetch_all));
    let deadline = Instant::now() + PATIENCE;
    while let Ok((pod, container, text)) =
        logs.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    {
        recording.pod_log(pod, container, &text);
    }
}
