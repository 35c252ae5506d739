//! Watches the objects of a cluster that may not exist yet, may restart, and may be replaced.
//!
//! It only lists and watches, and never asks for Secrets.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use bootdiff::Error;
use bootdiff::live::WatchedKind;
use futures_util::StreamExt;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, ListParams, TypeMeta};
use kube::runtime::watcher::{self, Event};
use kube::{Client, ResourceExt};
use serde_json::Value;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::kubeconfig::{Connection, Kubeconfig, Trouble};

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
const AFTER_REFUSAL: Duration = Duration::from_secs(5);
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
    Refused(WatchedKind),
    Answered,
    Silent(Trouble),
    /// This is another cluster than the one before, whose objects no longer count.
    Replaced,
}

/// Watches on a thread of its own, until the receiver is dropped.
pub fn watch(kubeconfig: Kubeconfig) -> Result<Receiver<News>, Error> {
    let (news, receiver) = mpsc::sync_channel(QUEUE);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let thread = runtime.and_then(|runtime| {
        std::thread::Builder::new().spawn(move || runtime.block_on(supervise(&kubeconfig, &news)))
    });
    thread
        .map(|_| receiver)
        .map_err(|error| Error::new("watch", format!("the cluster cannot be watched: {error}")))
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
        self.founding
            .as_ref()
            .zip(other.founding.as_ref())
            .map_or(self.server == other.server, |(own, other)| own == other)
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
                news.send(News::Silent(trouble)).ok()?;
                sleep(PULSE / 4).await;
                continue;
            }
        };
        // Dropping the set ends its watches.
        let mut watches = JoinSet::new();
        while kubeconfig.contents() == contents {
            match founding(&client).await {
                Ok(founding) => {
                    let found = Fingerprint { server: server.clone(), founding };
                    if known.take_if(|known| !known.is_same_cluster(&found)).is_some() {
                        watches.shutdown().await;
                        news.send(News::Replaced).ok()?;
                    }
                    known = known.filter(|_| found.founding.is_none()).or(Some(found));
                    if watches.is_empty() {
                        for (group, kind, plural) in BUILT_IN {
                            let resource = ApiResource::from_gvk_with_plural(
                                &GroupVersionKind::gvk(group, "v1", kind),
                                plural,
                            );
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
                }
            }
            sleep(PULSE).await;
        }
    }
}

/// The uid of the cluster's first Service. Fails with the reason if the server does not answer.
async fn founding(client: &Client) -> Result<Option<String>, &'static str> {
    let resource =
        ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk("", "v1", "Service"), "services");
    let services: Api<DynamicObject> = Api::namespaced_with(client.clone(), "default", &resource);
    match timeout(ANSWER, services.list(&ListParams::default().fields("metadata.name=kubernetes")))
        .await
    {
        Ok(Ok(found)) => Ok(found.items.first().and_then(ResourceExt::uid)),
        Ok(Err(kube::Error::Api(status))) if status.code == 403 => Ok(None),
        Ok(Err(kube::Error::Api(status))) if status.code == 401 => {
            Err("does not accept these credentials")
        }
        Ok(Err(kube::Error::Api(_))) => Err("answers with errors"),
        Ok(Err(_)) => {
            Err("cannot be reached; check that the cluster is up, and that kubectl can reach it")
        }
        Err(_) => Err("does not answer"),
    }
}

fn watched(resource: &ApiResource, is_custom: bool) -> WatchedKind {
    WatchedKind {
        api_version: resource.api_version.clone(),
        kind: resource.kind.clone(),
        is_custom,
    }
}

/// Follows a built-in kind. For the definitions, it also follows each kind that they define.
async fn follow_built_in(client: Client, resource: ApiResource, news: SyncSender<News>) {
    let (mut custom, mut started) = (JoinSet::new(), BTreeMap::new());
    let mut on_object = |definition: &DynamicObject| {
        let Some(defined) = defined_by(definition).filter(|_| resource.kind == DEFINITION) else {
            return;
        };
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
    conditions.iter().find(|own| own["type"] == "Established" && own["status"] == "True")?;
    // Any version but the stored one would need a conversion webhook, which may not be up yet.
    let served = spec["versions"].as_array()?.iter().filter(|version| version["served"] == true);
    let version = served.max_by_key(|version| version["storage"] == true)?["name"].as_str()?;
    let kind =
        GroupVersionKind::gvk(spec["group"].as_str()?, version, spec["names"]["kind"].as_str()?);
    Some(ApiResource::from_gvk_with_plural(&kind, spec["names"]["plural"].as_str()?))
}

/// Passes on every version of every object of one kind. `kube` resumes a watch that has ended, and
/// lists anew if it cannot.
async fn follow(
    client: Client,
    resource: &ApiResource,
    is_custom: bool,
    news: &SyncSender<News>,
    mut on_object: impl FnMut(&DynamicObject),
) -> Option<()> {
    let (api, kind) =
        (Api::<DynamicObject>::all_with(client, resource), watched(resource, is_custom));
    let mut events = pin!(watcher::watcher(api, watcher::Config::default().page_size(PAGE)));
    let mut is_refused = false;
    loop {
        let (mut object, is_deleted) = match events.next().await? {
            Ok(Event::Apply(object) | Event::InitApply(object)) => (object, false),
            Ok(Event::Delete(object)) => (object, true),
            // A kind that has been refused must not keep the run from ending while it is tried again.
            Ok(Event::Init) if is_refused => continue,
            Ok(Event::Init) => {
                news.send(News::Listing(kind.clone())).ok()?;
                continue;
            }
            Ok(Event::InitDone) => {
                is_refused = false;
                news.send(News::Listed(kind.clone())).ok()?;
                continue;
            }
            Err(error) => {
                // A custom kind may be gone again, or its webhook broken. Neither may hold up the end.
                if is_forbidden(&error)
                    || (is_custom
                        && matches!(error, watcher::Error::InitialListFailed(kube::Error::Api(_))))
                {
                    is_refused = true;
                    news.send(News::Refused(kind.clone())).ok()?;
                }
                sleep(if is_refused { AFTER_REFUSAL } else { PULSE }).await;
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
        news.send(News::Object {
            object: serde_json::to_value(object).unwrap_or_default(),
            is_deleted,
        })
        .ok()?;
    }
}

fn is_forbidden(error: &watcher::Error) -> bool {
    use watcher::Error::{InitialListFailed, WatchError, WatchFailed, WatchStartFailed};
    match error {
        InitialListFailed(kube::Error::Api(status))
        | WatchStartFailed(kube::Error::Api(status))
        | WatchFailed(kube::Error::Api(status))
        | WatchError(status) => status.code == 403,
        _ => false,
    }
}
