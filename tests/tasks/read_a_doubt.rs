//! Each doubt, and each reason why a time is not compared, with a run that has it.

use bootdiff::Diff;
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::json;

use crate::support::objects::*;
use crate::support::simulation::{Setting, varied};
use crate::support::{self, *};

#[track_caller]
fn assert_doubt(diff: &Diff, expected: &str) {
    assert!(
        doubts(diff).iter().any(|line| line.ends_with(expected)),
        "no {expected} in {:?}",
        doubts(diff)
    );
}

#[track_caller]
fn assert_untimed(diff: &Diff, code: &str, component: &str) {
    let document = support::json(diff);
    assert!(
        list(&find(&document["unjudged"], "doubt", code)["components"]).contains(&component.into()),
        "{:#}",
        document["unjudged"]
    );
}

fn against(baselines: &[Log], candidate: &Log) -> Diff {
    diff_texts("", &Vec::from_iter(baselines.iter().map(Log::text)), &candidate.text())
}

#[test]
fn the_source_cannot_see_it() {
    assert_doubt(
        &diff_files("recorded/audit/base.jsonl.gz", "recorded/injected/base.log.gz"),
        ": headless",
    );
    let hook = json!({"metadata": {"annotations": {"helm.sh/hook": "x"}}, "status": {"completionTime": stamp(8.0)}});
    let kept = object("Job", "kept", 1.0, json!({"status": {"completionTime": stamp(8.0)}}));
    assert_doubt(
        &diff_texts("", &[dump([kept.clone(), object("Job", "hook", 0.0, hook)])], &dump([kept])),
        ": deleted",
    );
    let events = |run| format!("recorded/stack/serial/{run}/events.json.gz");
    assert_doubt(&diff_files(&events("base"), &events("crash-loop")), ": expired");
    let rest = full().keeping(|record| record.at <= full().when("rook-ceph-rgw-ceph") + 1.0);
    assert_doubt(
        &diff(&rest, &rest.clone().without("rook-ceph-rgw-ceph")),
        "rook-ceph: may-come-later",
    );
    assert_doubt(&diff(&Log::sample("stable"), &Log::sample("parallel")), ": parallel");

    let playbook = recorded("stack/serial/base/ansible.log.gz");
    let server = recorded("stack/serial/base/apiserver.log.gz");
    let desk = Desk::new();
    desk.write("whole/ansible.log", &playbook).write("whole/api.log", &server);
    desk.write("cut/ansible.log", &playbook)
        .write("cut/api.log", &server[..server.find("openstack/glance").unwrap()]);
    assert_doubt(
        &Diff::new(&[desk.load("whole")], &desk.load("cut"), &config("")).unwrap(),
        "nova: outside-log",
    );
}

#[test]
fn healthy_runs_differ_in_this_way_too() {
    assert_doubt(
        &against(&[full(), full().without("loki")], &full().without("loki")),
        "missing loki: not-usual",
    );
    let unready = dump([deployment("cart", 2.0, None), deployment("web", 2.0, Some(9.0))]);
    assert_doubt(
        &diff_texts("", std::slice::from_ref(&unready), &unready),
        "failed cart: also-unready",
    );
    assert_doubt(&made_pair("github-tolerated").unwrap(), "failed make audit: also-unready");
    let parallel = || Log::sample("parallel");
    assert_doubt(
        &diff(&parallel(), &parallel().moving("auth-system/keycloak", 360.0)),
        "keycloak: no-order",
    );
    let moved = full().moving("goldpinger", 7.0);
    assert_doubt(
        &against(&[full(), moved.clone(), full()], &moved),
        "moved goldpinger: order-varies",
    );
    let tenants = |step: u32| {
        (0..20).fold(full().keeping(|record| record.at < 5.0), |log, number| {
            log.with_service(
                f64::from(10 + number * 5),
                &format!("team{}x/web", number * step % 20),
            )
        })
    };
    assert_doubt(&diff(&tenants(1), &tenants(7)), ": reshuffled");
    let rough = |seed| {
        varied(
            &full(),
            Setting { spread: 0.15, ..Setting::of(1) },
            &mut StdRng::seed_from_u64(seed),
        )
    };
    assert_doubt(&diff(&rough(1), &rough(2)), ": pair-noise");
    let slow = |wait| full().stalled("glance-api", wait);
    assert_doubt(
        &against(&[0.0, 0.0, 90.0].map(slow), &slow(100.0)),
        "slower glance: within-spread",
    );
}

#[test]
fn something_else_may_have_changed_the_time() {
    let playbook = |tasks: &[(&str, f64)], result: &str| {
        let (mut text, mut now) = (format!("{} PLAY [site] ***\n", stamp(-1.0)), -1.0);
        for (task, seconds) in tasks {
            text +=
                &format!("{} TASK [{task}] ***\n{} {result}\n", stamp(now), stamp(now + seconds));
            now += seconds;
        }
        text + &format!(
            "{0} PLAY RECAP ***\n{0} node : ok=1 unreachable=0 failed={1}\n",
            stamp(now),
            u8::from(result.starts_with("fatal"))
        )
    };
    let calls = |count| {
        playbook(
            &[("upload : Copy", 30.0), ("db : Start", 1.0), ("upload : Copy", 30.0)][..count],
            "ok: [node]",
        )
    };
    assert_doubt(&diff_texts("", &[calls(2)], &calls(3)), "slower upload: calls");

    assert_doubt(&diff(&full(), &full().without("placement-api")), ": unshared");

    let crashing = |ready| dump(crash_looping("web", 10.0, ready));
    assert_doubt(&diff_texts("", &[crashing(40.0)], &crashing(65.0)), "slower web: back-off");

    let flux = |end| {
        let release = |name, needs, end| {
            object(
                "HelmRelease",
                name,
                10.0,
                json!({"spec": {"dependsOn": needs}, "status": {"conditions": [condition("Ready", true, "InstallSucceeded", end)]}}),
            )
        };
        dump([release("alder", json!([]), 50.0), release("birch", json!([{"name": "alder"}]), end)])
    };
    assert_doubt(&diff_texts("", &[flux(90.0)], &flux(115.0)), "slower birch: polled");
}

#[test]
fn a_time_that_is_not_compared_has_its_reason() {
    assert_untimed(&diff(&full(), &full()), "open-end", "horizon");
    assert_untimed(&diff_with("ignore: [loki]", &full(), &full()), "ignored", "loki");
    assert_untimed(&diff(&Log::sample("stable"), &Log::sample("parallel")), "parallel", "keycloak");
    assert_untimed(
        &diff(&full(), &full().keeping(|record| record.at > full().when("rabbitmq-glance"))),
        "no-start",
        "glance",
    );
    assert_untimed(&eager("base", "never-ready"), "broken-off", "percona");
    assert_untimed(
        &diff_files("recorded/eager/base-watch", "recorded/eager/repeat.json.gz"),
        "other-rollout",
        "memcached",
    );
    let mut rolled = objects::deployment("cart", 20.0, Some(30.0));
    rolled["metadata"]["annotations"] =
        serde_json::json!({"deployment.kubernetes.io/revision": "2"});
    let rolled = objects::dump([rolled]);
    assert_untimed(
        &diff_texts("", std::slice::from_ref(&rolled), &rolled),
        "readiness-lost",
        "cart",
    );
    assert_untimed(
        &diff_with(
            "components: [{name: loki, role: presence, services: ['loki*'], api-groups: ['*grafana*']}]",
            &full(),
            &full(),
        ),
        "untimed",
        "loki",
    );
}
