//! A small stand-in for an API server, on loopback. It lists and watches what a test puts into it.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Value, json};

#[derive(Default)]
struct State {
    /// Every version of every object. Its position is its resource version.
    history: Vec<Value>,
    /// The first line of each request.
    requests: Vec<String>,
    /// The kinds that cannot be listed, each with the status of the answer.
    refused: IndexMap<&'static str, u16>,
    /// A watch ends when this changes.
    restarts: usize,
    /// For each kind that is being watched, how much of the history has been sent.
    sent: IndexMap<String, usize>,
}

#[derive(Clone)]
pub struct Server {
    port: u16,
    state: Arc<Mutex<State>>,
}

/// Asks again and again until something has happened. A test that waits for a minute has hung.
#[track_caller]
pub fn wait_until(mut has_happened: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if has_happened() {
            return;
        }
        thread::sleep(Duration::from_millis(20));
    }
    panic!("it never happened");
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let own = server.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let own = own.clone();
                thread::spawn(move || own.answer(&stream));
            }
        });
        server
    }

    pub fn kubeconfig(&self) -> String {
        let server = format!("http://127.0.0.1:{}", self.port);
        let config = json!({
            "clusters": [{"name": "mock", "cluster": {"server": server}}],
            "contexts": [{"name": "mock", "context": {"cluster": "mock", "user": "mock"}}],
            "users": [{"name": "mock", "user": {}}],
            "current-context": "mock",
        });
        config.to_string()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn put(&self, mut object: Value) {
        let mut state = self.state();
        object["metadata"]["resourceVersion"] = (state.history.len() + 1).to_string().into();
        state.history.push(object);
    }

    pub fn forbid(&self, plural: &'static str) {
        self.refuse(plural, 403);
    }

    pub fn refuse(&self, plural: &'static str, code: u16) {
        self.state().refused.insert(plural, code);
    }

    pub fn end_watches(&self) {
        self.state().restarts += 1;
    }

    /// Whether the watches have sent all that there is.
    pub fn is_idle(&self) -> bool {
        let state = self.state();
        state.sent.values().all(|sent| *sent == state.history.len())
    }

    pub fn requests(&self) -> Vec<String> {
        self.state().requests.clone()
    }

    pub fn wait_for_watch_of(&self, plural: &str) {
        let is_watch =
            |line: &String| line.contains(&format!("/{plural}?")) && line.contains("watch=true");
        wait_until(|| self.requests().iter().any(is_watch));
    }

    fn answer(&self, mut stream: &TcpStream) -> io::Result<()> {
        let lines = BufReader::new(stream).lines().map_while(Result::ok);
        let request =
            lines.take_while(|line| !line.is_empty()).reduce(|first, _| first).unwrap_or_default();
        self.state().requests.push(request.clone());
        let target = request.split(' ').nth(1).unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let plural = path.rsplit('/').next().unwrap();
        let is_asked =
            |object: &&Value| object["kind"].as_str().unwrap().to_lowercase() + "s" == plural;
        if let Some(code) = self.state().refused.get(plural) {
            let status = json!({"kind": "Status", "status": "Failure", "code": code});
            return write!(stream, "HTTP/1.1 {code} Refused\r\nConnection: close\r\n\r\n{status}");
        }
        write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")?;
        if !query.contains("watch=true") {
            let state = self.state();
            let latest: IndexMap<_, _> = state
                .history
                .iter()
                .filter(is_asked)
                .map(|own| (own["metadata"]["name"].to_string(), own))
                .collect();
            let metadata = json!({"resourceVersion": state.history.len().to_string()});
            return write!(
                stream,
                "{}",
                json!({"metadata": metadata, "items": Vec::from_iter(latest.values())})
            );
        }
        let version = query.split('&').find_map(|pair| pair.strip_prefix("resourceVersion="));
        let (mut sent, restarts) = (version.unwrap().parse().unwrap(), self.state().restarts);
        while self.state().restarts == restarts {
            let state = self.state();
            let news: Vec<_> = state.history[sent..].iter().filter(is_asked).cloned().collect();
            sent = state.history.len();
            drop(state);
            for object in &news {
                let change = if object["metadata"]["deletionTimestamp"].is_null() {
                    "MODIFIED"
                } else {
                    "DELETED"
                };
                writeln!(stream, "{}", json!({"type": change, "object": object}))?;
            }
            self.state().sent.insert(plural.into(), sent);
            thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }
}
