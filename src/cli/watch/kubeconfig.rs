//! Finds the cluster that the kubeconfig names, and no other.
//!
//! `kube` would fall back to the credentials of the pod that it runs in. On a CI runner those belong to
//! another cluster, so the kubeconfig is loaded here.

use std::path::PathBuf;

use kube::config::{self, KubeConfigOptions};
use kube::{Client, Config};

pub struct Kubeconfig {
    files: Vec<PathBuf>,
    context: Option<String>,
}

/// Why there is no cluster to watch just now.
pub struct Trouble {
    pub reason: String,
    /// Whether a kubeconfig names a server, which may yet come up.
    pub may_pass: bool,
}

pub struct Connection {
    pub client: Client,
    pub server: String,
}

impl Kubeconfig {
    /// The files are chosen as kubectl chooses them.
    pub fn new(file: Option<PathBuf>, context: Option<String>) -> Self {
        let listed = || {
            std::env::var_os("KUBECONFIG")
                .filter(|list| !list.is_empty())
                .map(|list| std::env::split_paths(&list).collect())
        };
        let default = || Vec::from_iter(std::env::home_dir().map(|home| home.join(".kube/config")));
        Self { files: file.map(|file| vec![file]).or_else(listed).unwrap_or_else(default), context }
    }

    /// What the files hold now. When that changes, the connection must be made anew.
    pub fn contents(&self) -> Vec<Option<Vec<u8>>> {
        self.files.iter().map(|file| std::fs::read(file).ok()).collect()
    }

    pub async fn connect(&self) -> Result<Connection, Trouble> {
        let mut merged: Option<config::Kubeconfig> = None;
        for file in self.files.iter().filter(|file| file.exists()) {
            // The parser's message may quote the file, which holds credentials.
            let next = config::Kubeconfig::read_from(file).map_err(|_| {
                self.trouble(
                    "it cannot be read as a kubeconfig; check it with `kubectl config view`",
                )
            })?;
            merged = Some(match merged {
                Some(first) => {
                    first.merge(next).map_err(|error| self.trouble(&error.to_string()))?
                }
                None => next,
            });
        }
        let merged = merged.ok_or_else(|| {
            self.trouble("there is no such file; name the cluster's kubeconfig with --kubeconfig")
        })?;
        let options =
            KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        let config = Config::from_custom_kubeconfig(merged, &options).await;
        let config = config.map_err(|error| self.trouble(&format!("{error}; check --context")))?;
        let server = config.cluster_url.to_string();
        // So may that of a credential plugin quote its output.
        let client = Client::try_from(config).map_err(|_| {
            self.trouble("its credentials or certificates cannot be used; try it with kubectl")
        })?;
        Ok(Connection { client, server })
    }

    fn trouble(&self, why: &str) -> Trouble {
        let names: Vec<_> = self.files.iter().map(|file| file.to_string_lossy()).collect();
        Trouble { reason: format!("{}: {why}", names.join(", ")), may_pass: false }
    }

    /// The trouble when the server that it names does not answer as it should.
    pub fn unanswered(&self, server: &str, why: &str) -> Trouble {
        Trouble { may_pass: true, ..self.trouble(&format!("{server} {why}")) }
    }
}
