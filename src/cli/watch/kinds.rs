//! Lists and watches each kind of object. It never asks for Secrets.

use std::collections::BTreeMap;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use bootdiff::watch::WatchedKind;
use futures_util::StreamExt;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, TypeMeta};
use kube::runtime::watcher::Error::InitialListFailed;
use kube::runtime::watcher::{self, Event};
use kube::{Client, ResourceExt};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{sleep, timeout};

use super::cluster::{AFTER_REFUSAL, News, PULSE};

const DEFINITION: &str = "CustomResourceDefinition";
/// The kinds that the health rules know, each with its group, its version and its plural.
const IN_NAMESPACES: [(&str, &str, &str, &str); 12] = [
    ("Deployment", "apps", "v1", "deployments"),
    ("StatefulSet", "apps", "v1", "statefulsets"),
    ("DaemonSet", "apps", "v1", "daemonsets"),
    ("Job", "batch", "v1", "jobs"),
    ("CronJob", "batch", "v1", "cronjobs"),
    ("Pod", "", "v1", "pods"),
    ("Service", "", "v1", "services"),
    ("PersistentVolumeClaim", "", "v1", "persistentvolumeclaims"),
    ("ConfigMap", "", "v1", "configmaps"),
    ("Event", "", "v1", "events"),
    ("HorizontalPodAutoscaler", "autoscaling", "v2", "horizontalpodautoscalers"),
    ("Ingress", "networking.k8s.io", "v1", "ingresses"),
];
const OF_THE_CLUSTER: [(&str, &str, &str, &str); 3] = [
    ("Node", "", "v1", "nodes"),
    ("APIService", "apiregistration.k8s.io", "v1", "apiservices"),
    (DEFINITION, "apiextensions.k8s.io", "v1", "customresourcedefinitions"),
];
/// How long a server may take for one page of a list, or may ask a client to wait.
const LISTING: Duration = Duration::from_secs(30);
/// Objects are held whole only while their page holds them, so it is small.
const PAGE: u32 = 100;

/// What all watches of one connection share.
#[derive(Clone)]
pub struct Watches {
    pub client: Client,
    /// Those that the user has asked for. With none, the whole cluster is watched.
    pub namespaces: Vec<String>,
    pub news: SyncSender<News>,
}

/// One kind, and where it is watched.
struct Target {
    resource: ApiResource,
    kind: WatchedKind,
    /// Where to look if the account may not list it across the cluster.
    fallback: Option<String>,
}

impl Watches {
    pub fn start(&self, tasks: &mut JoinSet<Option<()>>) {
        for (kinds, is_namespaced) in [(&IN_NAMESPACES[..], true), (&OF_THE_CLUSTER[..], false)] {
            for (kind, group, version, plural) in kinds {
                let resource = ApiResource::from_gvk_with_plural(
                    &GroupVersionKind::gvk(group, version, kind),
                    plural,
                );
                for target in self.targets(&resource, is_namespaced, false) {
                    tasks.spawn(self.clone().follow_built_in(target));
                }
            }
        }
    }

    /// Announces each at once, so that the run cannot end before it has been listed.
    fn targets(&self, resource: &ApiResource, is_namespaced: bool, is_custom: bool) -> Vec<Target> {
        let mut places: Vec<_> = self.namespaces.iter().cloned().map(Some).collect();
        let fallback = (is_namespaced && places.is_empty())
            .then(|| self.client.default_namespace().to_owned());
        if !is_namespaced || places.is_empty() {
            places = vec![None];
        }
        let target = |namespace| {
            let (api_version, kind) = (resource.api_version.clone(), resource.kind.clone());
            let kind = WatchedKind { api_version, kind, is_custom, namespace };
            let _ = self.news.send(News::Listing(kind.clone()));
            Target { resource: resource.clone(), kind, fallback: fallback.clone() }
        };
        places.into_iter().map(target).collect()
    }

    /// For the definitions, this also follows each kind that they define.
    async fn follow_built_in(self, target: Target) -> Option<()> {
        let mut custom = JoinSet::new();
        let mut started: BTreeMap<String, (String, Vec<AbortHandle>)> = BTreeMap::new();
        let on_object = |definition: &DynamicObject| {
            if target.kind.kind != DEFINITION {
                return;
            }
            let Some(defined) = defined_by(definition) else { return };
            let (version, tasks) = started.entry(definition.name_any()).or_default();
            if *version == defined.version {
                return;
            }
            version.clone_from(&defined.version);
            for outdated in tasks.drain(..) {
                outdated.abort();
            }
            for target in
                self.targets(&defined, definition.data["spec"]["scope"] == "Namespaced", true)
            {
                let watches = self.clone();
                tasks.push(custom.spawn(async move { watches.follow(&target, |_| ()).await }));
            }
        };
        self.follow(&target, on_object).await
    }

    /// Passes on every version of every object of one kind. `kube` resumes a watch that has ended. After
    /// any error the kind is listed anew, so that what is known of it is never older than a moment.
    async fn follow(
        &self,
        target: &Target,
        mut on_object: impl FnMut(&DynamicObject),
    ) -> Option<()> {
        let (Target { resource, kind, .. }, news) = (target, &self.news);
        let watch = |namespace: Option<&String>| {
            let api: Api<DynamicObject> = match namespace.or(kind.namespace.as_ref()) {
                Some(namespace) => Api::namespaced_with(self.client.clone(), namespace, resource),
                None => Api::all_with(self.client.clone(), resource),
            };
            Box::pin(watcher::watcher(api, watcher::Config::default().page_size(PAGE)))
        };
        let (mut events, mut confined_to) = (watch(None), None::<&String>);
        let (mut listing_since, mut is_refused) = (Some(Instant::now()), false);
        loop {
            let next = match listing_since {
                Some(_) => timeout(LISTING, events.next()).await.ok().flatten(),
                None => events.next().await,
            };
            let (mut object, is_deleted) = match next {
                Some(Ok(Event::Apply(object) | Event::InitApply(object))) => (object, false),
                Some(Ok(Event::Delete(object))) => (object, true),
                Some(Ok(Event::Init)) => {
                    listing_since.get_or_insert_with(Instant::now);
                    // A kind that has been refused must not keep the run from ending while it is tried again.
                    if !is_refused {
                        news.send(News::Listing(kind.clone())).ok()?;
                    }
                    continue;
                }
                Some(Ok(Event::InitDone)) => {
                    (listing_since, is_refused) = (None, false);
                    if let Some(namespace) = confined_to {
                        news.send(News::Confined(namespace.clone())).ok()?;
                    }
                    news.send(News::Listed(kind.clone())).ok()?;
                    continue;
                }
                failure => {
                    let answer = match failure {
                        Some(Err(InitialListFailed(kube::Error::Api(status)))) => {
                            Some((status.code, status.message))
                        }
                        _ => None,
                    };
                    let code = answer.as_ref().map(|(code, _)| *code);
                    confined_to = if code == Some(403) && confined_to.is_none() {
                        target.fallback.as_ref()
                    } else {
                        None
                    };
                    if confined_to.is_none() {
                        // With 429, a server that is busy asks its clients to wait.
                        if listing_since
                            .is_some_and(|since| code != Some(429) || since.elapsed() > LISTING)
                        {
                            is_refused = true;
                            news.send(refusal(kind.clone(), answer)).ok()?;
                        }
                        sleep(if is_refused { AFTER_REFUSAL } else { PULSE }).await;
                    }
                    events = watch(confined_to);
                    listing_since.get_or_insert_with(Instant::now);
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
}

/// What it means that a kind could not be listed, given the code and the message of the server's `answer`.
fn refusal(kind: WatchedKind, answer: Option<(u16, String)>) -> News {
    match answer {
        // Its definition has been deleted, and its objects with it.
        Some((404, _)) if kind.is_custom => News::Listed(kind),
        Some((code, message)) => {
            News::Refused(kind, format!("the server answers {code}: {message}"))
        }
        None => News::Refused(kind, "the server does not answer".into()),
    }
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
