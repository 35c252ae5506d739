//! Keeps the connection to a cluster that may not exist yet, may restart, and may be replaced.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, SystemTime};

use bootdiff::Error;
use bootdiff::watch::WatchedKind;
use kube::Client;
use kube::api::ListParams;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::kinds::Watches;
use super::kubeconfig::{Connection, Kubeconfig, Unreachable};

/// How often the kubeconfig is read again and the server asked who it is, and how soon a failed watch
/// is tried again.
pub const PULSE: Duration = Duration::from_secs(1);
const ANSWER: Duration = Duration::from_secs(5);
/// A cluster that is being founded grants its roles late, so a refusal is tried again too.
pub const AFTER_REFUSAL: Duration = Duration::from_secs(3);
const UNAUTHORISED: &str = "does not accept these credentials";
/// Objects are held whole while this queue holds them, so it is small.
const QUEUE: usize = 64;

pub enum News {
    Object {
        object: Value,
        is_deleted: bool,
    },
    /// All objects of a kind are about to come.
    Listing(WatchedKind),
    Listed(WatchedKind),
    /// A kind cannot be listed, for this reason.
    Refused(WatchedKind, String),
    /// The account may not list across the cluster, and this namespace is watched instead.
    Confined(String),
    Answered,
    /// The time that an answer gave, and when it arrived.
    Clock {
        stated: SystemTime,
        arrived: SystemTime,
    },
    Silent(Unreachable),
    /// This is another cluster than the one before, whose objects no longer count.
    Replaced,
}

pub fn runtime() -> Result<Runtime, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| Error::new("watch", format!("the cluster cannot be watched: {error}")))
}

/// Watches on a thread of its own, until the receiver is dropped. Without a kubeconfig, no news comes.
pub fn watch(
    runtime: Runtime,
    kubeconfig: Option<Kubeconfig>,
    namespaces: Vec<String>,
) -> Receiver<News> {
    let (news, receiver) = mpsc::sync_channel(QUEUE);
    if let Some(kubeconfig) = kubeconfig {
        // Each kind has a connection of its own, and a cluster may have hundreds of kinds.
        let most = getrlimit(Resource::Nofile).maximum;
        let _ =
            setrlimit(Resource::Nofile, Rlimit { current: most.or(Some(10_240)), maximum: most });
        std::thread::spawn(move || runtime.block_on(supervise(&kubeconfig, &namespaces, &news)));
    }
    receiver
}

/// What tells one cluster from another.
#[derive(Clone, PartialEq)]
struct ClusterIdentity {
    server: String,
    /// The uid of its first Service, if that exists and may be read.
    founding: Option<String>,
}

impl ClusterIdentity {
    fn is_same_cluster(&self, other: &Self) -> bool {
        match (&self.founding, &other.founding) {
            (Some(one), Some(other)) => one == other,
            _ => self.server == other.server,
        }
    }
}

/// Returns when nobody listens any more.
async fn supervise(
    kubeconfig: &Kubeconfig,
    namespaces: &[String],
    news: &SyncSender<News>,
) -> Option<()> {
    let mut known: Option<ClusterIdentity> = None;
    loop {
        let contents = kubeconfig.contents();
        let Connection { client, server } = match kubeconfig.connect().await {
            Ok(connection) => connection,
            Err(trouble) => {
                // Each try may run a credential plugin.
                let pause = if trouble.names_a_cluster { AFTER_REFUSAL } else { PULSE / 4 };
                news.send(News::Silent(trouble)).ok()?;
                sleep(pause).await;
                continue;
            }
        };
        // Dropping the set ends its watches.
        let mut watches = JoinSet::new();
        while !kubeconfig.has_changed_from(&contents) {
            match founding(&client).await {
                Ok((founding, clock)) => {
                    let found = ClusterIdentity { server: server.clone(), founding };
                    if known.take_if(|known| !known.is_same_cluster(&found)).is_some() {
                        watches.shutdown().await;
                        news.send(News::Replaced).ok()?;
                    }
                    if let Some(clock) = clock {
                        news.send(clock).ok()?;
                    }
                    if known.is_none() || found.founding.is_some() {
                        known = Some(found);
                    }
                    if watches.is_empty() {
                        let (client, namespaces) = (client.clone(), namespaces.to_vec());
                        Watches { client, namespaces, news: news.clone() }.start(&mut watches);
                    }
                    news.send(News::Answered).ok()?;
                }
                Err(why) => {
                    // A watch on a connection that died silently would never notice, so all begin anew.
                    watches.shutdown().await;
                    news.send(News::Silent(kubeconfig.unanswered(&server, why))).ok()?;
                    if why == UNAUTHORISED {
                        // A new client reads the token again, or runs the credential plugin again.
                        sleep(AFTER_REFUSAL).await;
                        break;
                    }
                }
            }
            sleep(PULSE).await;
        }
    }
}

/// The uid of the cluster's first Service, and the server's time. Fails with the reason if it does not answer.
async fn founding(client: &Client) -> Result<(Option<String>, Option<News>), &'static str> {
    let ask = async {
        let services = kube::core::Request::new("/api/v1/namespaces/default/services");
        let request =
            services.list(&ListParams::default().fields("metadata.name=kubernetes")).ok()?;
        let (head, body) = client.send(request.map(Into::into)).await.ok()?.into_parts();
        Some((head, SystemTime::now(), body.collect_bytes().await.ok()?))
    };
    let answer = timeout(ANSWER, ask).await.map_err(|_| "does not answer")?;
    let (head, arrived, body) = answer
        .ok_or("cannot be reached; check that the cluster is up, and that kubectl can reach it")?;
    let date = head.headers.get("date").and_then(|date| date.to_str().ok());
    let date = date.and_then(|date| chrono::DateTime::parse_from_rfc2822(date).ok());
    let list: Value = serde_json::from_slice(&body).unwrap_or_default();
    let uid = list["items"][0]["metadata"]["uid"].as_str().map(String::from);
    match head.status.as_u16() {
        // A server that refuses this one list, or asks for patience, is still there.
        200 | 403 | 429 => Ok((uid, date.map(|date| News::Clock { stated: date.into(), arrived }))),
        401 => Err(UNAUTHORISED),
        _ => Err("answers with errors"),
    }
}
