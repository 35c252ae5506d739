//! Finds the cluster that the kubeconfig names, and no other.
//!
//! `kube` would fall back to the credentials of the pod that it runs in. On a CI runner those belong to
//! another cluster, so the kubeconfig is loaded here.

use std::net::IpAddr;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use kube::config::{self, ExecInteractiveMode, KubeConfigOptions};
use kube::{Client, Config};

pub struct Kubeconfig {
    files: Vec<PathBuf>,
    context: Option<String>,
}

/// Why there is no cluster to watch just now.
pub struct Unreachable {
    pub reason: String,
    /// Whether there is a kubeconfig that names one.
    pub names_a_cluster: bool,
}

pub struct Connection {
    pub client: Client,
    pub server: String,
}

impl Kubeconfig {
    /// The files are chosen as kubectl chooses them.
    pub fn new(file: Option<PathBuf>, context: Option<String>) -> Self {
        let listed = std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
        let listed = listed.map(|list| std::env::split_paths(&list).collect());
        let default = || Vec::from_iter(std::env::home_dir().map(|home| home.join(".kube/config")));
        Self { files: file.map(|file| vec![file]).or(listed).unwrap_or_else(default), context }
    }

    /// What the files hold now.
    pub fn contents(&self) -> Vec<Option<Vec<u8>>> {
        self.files.iter().map(|file| std::fs::read(file).ok()).collect()
    }

    /// Whether the connection must be made anew. Files that were only removed name no other cluster.
    pub fn has_changed_from(&self, earlier: &[Option<Vec<u8>>]) -> bool {
        let contents = self.contents();
        contents != earlier && contents.iter().any(Option::is_some)
    }

    pub async fn connect(&self) -> Result<Connection, Unreachable> {
        let mut merged: Option<config::Kubeconfig> = None;
        for file in self.files.iter().filter(|file| file.exists()) {
            // The parser's message may quote the file, which holds credentials.
            let mut next = config::Kubeconfig::read_from(file).map_err(|_| {
                self.unusable(
                    "it cannot be read as a kubeconfig; check it with `kubectl config view`",
                )
            })?;
            next.current_context.take_if(|name| name.is_empty());
            merged = Some(match merged {
                Some(first) => {
                    first.merge(next).map_err(|error| self.unusable(&error.to_string()))?
                }
                None => next,
            });
        }
        let merged = merged.ok_or_else(|| {
            self.trouble("there is no such file; name the cluster's kubeconfig with --kubeconfig")
        })?;
        if self.context.is_none() && merged.current_context.is_none() {
            return Err(self.trouble("it has no current context; choose one with --context"));
        }
        let options =
            KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        let own_proxy = own_proxy(&merged, self.context.as_ref());
        let config = Config::from_custom_kubeconfig(merged, &options).await;
        let mut config =
            config.map_err(|error| self.unusable(&format!("{error}; check --context")))?;
        let host = config.cluster_url.host().unwrap_or_default().trim_matches(['[', ']']);
        let proxy = match own_proxy {
            Some(proxy) => Some(proxy),
            None if is_reached_directly(host) => None,
            None => config.proxy_url.as_ref().map(ToString::to_string),
        };
        let with_scheme =
            |url: String| if url.contains("://") { url } else { format!("http://{url}") };
        config.proxy_url = proxy.and_then(|url| with_scheme(url).parse().ok());
        // Silent retries would make a throttled watch look alive.
        config.default_retry = false;
        if let Some(plugin) = &mut config.auth_info.exec {
            // The standard input belongs to the command.
            plugin.interactive_mode = Some(ExecInteractiveMode::Never);
        }
        let server = config.cluster_url.to_string();
        // The message of a credential plugin may quote its output.
        let client = Client::try_from(config).map_err(|_| self.unusable("its credentials cannot be used; check that its credential plugin works, and that its client certificate is X.509 version 3"))?;
        Ok(Connection { client, server })
    }

    fn unusable(&self, why: &str) -> Unreachable {
        Unreachable { names_a_cluster: true, ..self.trouble(why) }
    }

    fn trouble(&self, why: &str) -> Unreachable {
        let names: Vec<_> = self.files.iter().map(|file| file.to_string_lossy()).collect();
        Unreachable { reason: format!("{}: {why}", names.join(", ")), names_a_cluster: false }
    }

    /// The trouble when the server that it names does not answer as it should.
    pub fn unanswered(&self, server: &str, why: &str) -> Unreachable {
        self.unusable(&format!("{server} {why}"))
    }
}

/// The `proxy-url` of the chosen cluster. In kubectl, `NO_PROXY` does not apply to it.
fn own_proxy(file: &config::Kubeconfig, context: Option<&String>) -> Option<String> {
    let name = context.or(file.current_context.as_ref())?;
    let context = file.contexts.iter().find(|named| named.name == *name)?.context.as_ref()?;
    let cluster = file.clusters.iter().find(|named| named.name == context.cluster)?;
    cluster.cluster.as_ref()?.proxy_url.clone().filter(|url| !url.is_empty())
}

/// kubectl also does without a proxy on loopback, and for the subdomains of a name in `NO_PROXY`.
fn is_reached_directly(host: &str) -> bool {
    let list = std::env::var("NO_PROXY").or_else(|_| std::env::var("no_proxy")).unwrap_or_default();
    let covers =
        |name: &str| host.ends_with(&format!(".{}", name.trim().trim_start_matches(['*', '.'])));
    host == "localhost"
        || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
        || list.split(',').any(covers)
}

/// kubectl accepts stray commas in `NO_PROXY`, and `kube` does not. Safe code cannot change the environment
/// of its own process, so bootdiff starts over without them.
pub fn restart_without_stray_commas() {
    for name in ["NO_PROXY", "no_proxy"] {
        let list = std::env::var(name).unwrap_or_default();
        let hosts: Vec<_> = list.split(',').filter(|host| !host.trim().is_empty()).collect();
        if let Some(program) = std::env::current_exe().ok()
            && hosts.join(",") != list
        {
            let _ = std::process::Command::new(program)
                .args(std::env::args_os().skip(1))
                .env(name, hosts.join(","))
                .exec();
        }
    }
}
