//! Watches the objects of a cluster that may not exist yet, may restart, and may be replaced.
//!
//! It only lists and watches, and never asks for Secrets.

use std::collections::BTreeMap;

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, SystemTime};

use bootdiff::Error;
use bootdiff::watch::WatchedKind;
use futures_util::StreamExt;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, ListParams, TypeMeta};
use kube::runtime::watcher::{self, Error::InitialListFailed, Event};
use kube::{Client, ResourceExt};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::kubeconfig::{Connection, Kubeconfig, Unreachable};

const DEFINITION: &str = "CustomResourceDefinition";
/// Each with its group, its kind and its plural. All have the version `v1`.
const BUILT_IN: [(&str, &str, &str); 11] = [
    ("apps", "Deployment", "deployments"),
    ("apps", "StatefulSet", "statefulsets"),
    ("apps", "DaemonSet", "daemonsets"),
    ("batch", "Job", "jobs"),
    ("batch", "CronJob", "cronjobs"),
    ("", "Pod", "pods"),
    ("", "Service", "services"),
    ("", "Node", "nodes"),
    ("", "PersistentVolumeClaim", "persistentvolumeclaims"),
    ("", "Event", "events"),
    ("apiextensions.k8s.io", DEFINITION, "customresourcedefinitions"),
];
/// How often the kubeconfig is read again and the server asked who it is, and how soon a failed watch
/// is tried again.
const PULSE: Duration = Duration::from_secs(1);
const ANSWER: Duration = Duration::from_secs(5);
/// A cluster that is being founded grants its roles late, so a refusal is tried again too.
const AFTER_REFUSAL: Duration = Duration::from_secs(3);
/// How long a server may take for one page of a list.
const LISTING: Duration = Duration::from_secs(30);
const UNAUTHORISED: &str = "does not accept these credentials";
/// Objects are held whole only while their page or this queue holds them, so both are small.
const PAGE: u32 = 100;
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
pub fn watch(runtime: Runtime, kubeconfig: Option<Kubeconfig>) -> Receiver<News> {
    let (news, receiver) = mpsc::sync_channel(QUEUE);
    if let Some(kubeconfig) = kubeconfig {
        // Each kind has a connection of its own, and a cluster may have hundreds of kinds.
        let most = getrlimit(Resource::Nofile).maximum;
        let _ =
            setrlimit(Resource::Nofile, Rlimit { current: most.or(Some(10_240)), maximum: most });
        std::thread::spawn(move || runtime.block_on(supervise(&kubeconfig, &news)));
    }
    receiver
}

/// What tells one cluster from another.
#[derive(Clone, PartialEq)]
struct Fingerprint {
    server: String,
    /// The uid of its first Service, if that exists and may be read.
    founding: Option<String>,
}

impl Fingerprint {
    fn is_same_cluster(&self, other: &Self) -> bool {
        match (&self.founding, &other.founding) {
            (Some(one), Some(other)) => one == other,
            _ => self.server == other.server,
        }
    }
}

/// Returns when nobody listens any more.
async fn supervise(kubeconfig: &Kubeconfig, news: &SyncSender<News>) -> Option<()> {
    let mut known: Option<Fingerprint> = None;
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
                    let found = Fingerprint { server: server.clone(), founding };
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
                        for (group, kind, plural) in BUILT_IN {
                            let kind = GroupVersionKind::gvk(group, "v1", kind);
                            let resource = ApiResource::from_gvk_with_plural(&kind, plural);
                            news.send(News::Listing(watched(&resource, false))).ok()?;
                            watches.spawn(follow_built_in(client.clone(), resource, news.clone()));
                        }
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
        200 | 403 => Ok((uid, date.map(|date| News::Clock { stated: date.into(), arrived }))),
        401 => Err(UNAUTHORISED),
        _ => Err("answers with errors"),
    }
}

fn watched(ApiResource { api_version, kind, .. }: &ApiResource, is_custom: bool) -> WatchedKind {
    WatchedKind { api_version: api_version.clone(), kind: kind.clone(), is_custom }
}

/// Follows a built-in kind. For the definitions, it also follows each kind that they define.
async fn follow_built_in(client: Client, resource: ApiResource, news: SyncSender<News>) {
    let (mut custom, mut started) = (JoinSet::new(), BTreeMap::new());
    let mut on_object = |definition: &DynamicObject| {
        if resource.kind != DEFINITION {
            return;
        }
        let Some(defined) = defined_by(definition) else { return };
        if started
            .get(&definition.name_any())
            .is_some_and(|(version, _)| *version == defined.version)
        {
            return;
        }
        let (client, news, version) = (client.clone(), news.clone(), defined.version.clone());
        let _ = news.send(News::Listing(watched(&defined, true)));
        let task = custom.spawn(async move { follow(client, &defined, true, &news, |_| ()).await });
        if let Some((_, outdated)) = started.insert(definition.name_any(), (version, task)) {
            outdated.abort();
        }
    };
    follow(client.clone(), &resource, false, &news, &mut on_object).await;
}

/// The kind that a definition defines, once the server serves it.
fn defined_by(definition: &DynamicObject) -> Option<ApiResource> {
    let (spec, conditions) =
        (&definition.data["spec"], definition.data["status"]["conditions"].as_array()?);
    conditions.iter().find(|state| state["type"] == "Established" && state["status"] == "True")?;
    // Any version but the stored one would need a conversion webhook, which may not be up yet.
    let served = spec["versions"].as_array()?.iter().filter(|version| version["served"] == true);
    let version = served.max_by_key(|version| version["storage"] == true)?["name"].as_str()?;
    let kind =
        GroupVersionKind::gvk(spec["group"].as_str()?, version, spec["names"]["kind"].as_str()?);
    Some(ApiResource::from_gvk_with_plural(&kind, spec["names"]["plural"].as_str()?))
}

/// Passes on every version of every object of one kind. `kube` resumes a watch that has ended. After
/// any error the kind is listed anew, so that what is known of it is never older than a moment.
async fn follow(
    client: Client,
    resource: &ApiResource,
    is_custom: bool,
    news: &SyncSender<News>,
    mut on_object: impl FnMut(&DynamicObject),
) -> Option<()> {
    let (api, kind) =
        (Api::<DynamicObject>::all_with(client, resource), watched(resource, is_custom));
    let watch =
        || Box::pin(watcher::watcher(api.clone(), watcher::Config::default().page_size(PAGE)));
    let (mut events, mut is_listing, mut is_refused) = (watch(), true, false);
    loop {
        let next = if is_listing {
            timeout(LISTING, events.next()).await.ok().flatten()
        } else {
            events.next().await
        };
        let (mut object, is_deleted) = match next {
            Some(Ok(Event::Apply(object) | Event::InitApply(object))) => (object, false),
            Some(Ok(Event::Delete(object))) => (object, true),
            Some(Ok(Event::Init)) => {
                is_listing = true;
                // A kind that has been refused must not keep the run from ending while it is tried again.
                if !is_refused {
                    news.send(News::Listing(kind.clone())).ok()?;
                }
                continue;
            }
            Some(Ok(Event::InitDone)) => {
                (is_listing, is_refused) = (false, false);
                news.send(News::Listed(kind.clone())).ok()?;
                continue;
            }
            failure => {
                if is_listing {
                    is_refused = true;
                    news.send(refusal(kind.clone(), failure.and_then(Result::err))).ok()?;
                }
                sleep(if is_refused { AFTER_REFUSAL } else { PULSE }).await;
                (events, is_listing) = (watch(), true);
                continue;
            }
        };
        on_object(&object);
        // The items of a list do not say what they are.
        object.types = Some(TypeMeta {
            api_version: resource.api_version.clone(),
            kind: resource.kind.clone(),
        });
        object.metadata.managed_fields = None;
        let object = serde_json::to_value(object).unwrap_or_default();
        news.send(News::Object { object, is_deleted }).ok()?;
    }
}

/// What it means that a kind could not be listed.
fn refusal(kind: WatchedKind, error: Option<watcher::Error>) -> News {
    let Some(InitialListFailed(kube::Error::Api(status))) = error else {
        return News::Refused(kind, "the server does not answer".into());
    };
    // Its definition has been deleted, and its objects with it.
    if status.code == 404 && kind.is_custom {
        return News::Listed(kind);
    }
    News::Refused(kind, format!("the server answers {}: {}", status.code, status.message))
}
