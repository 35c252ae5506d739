use bootdiff::{Diff, Format, Matrix};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::{self, *};

fn moved(run: &str, namespace: &str) -> String {
    recorded(&format!("stack/serial/{run}/objects.json.gz"))
        .replace("\"openstack\"", &format!("\"{namespace}\""))
}

/// Deployments without labels or images, one after another.
fn stack(names: &[&str]) -> String {
    let item = |(name, start): (&&str, u8)| {
        let ((namespace, name), start) = (name.split_once('/').unwrap(), f64::from(start) * 10.0);
        let mut item = deployment(name, start, Some(start + 10.0));
        merge(&mut item, json!({"metadata": {"namespace": namespace, "labels": null}}));
        item
    };
    dump(names.iter().zip(1..).map(item))
}

#[test]
fn prefixes_and_suffixes_are_learned_and_shown_once() {
    assert_eq!(
        [eager("base", "other-cluster"), eager("other-cluster", "repeat")]
            .map(|diff| failing(&diff)),
        [NONE; 2]
    );
    let diff = eager("base", "other-cluster-slow-database");
    assert_eq!(
        find(&support::json(&diff)["names"], "baseline", "openstack")["candidate"],
        "openstack-eu1"
    );
    assert_eq!(
        diff.findings().iter().find_map(|own| own.cause()).unwrap().object(),
        "openstack-eu1/eu1-percona-xtradb-pxc"
    );
    insta::assert_snapshot!(render(&diff, Format::Text));
}

#[test]
fn a_namespace_for_each_pull_request_hides_nothing() {
    for (usual, own) in [
        ("pr-42", "pr-43"),
        ("pr-4711", "pr-4711"),
        ("review-a1b2c3d", "review-9f8e7d6"),
        ("staging", "production"),
    ] {
        let against = |run| failing(&diff_texts("", &[moved("base", usual)], &moved(run, own)));
        assert_eq!((against("base"), against("new-image")), (vec![], vec!["slower nova".into()]));
        assert_eq!(against("crash-loop")[0], "failed glance");
    }
}

#[test]
fn baselines_and_peers_may_each_have_names_of_their_own() {
    let baselines = ["pr-4700", "pr-4701", "pr-4702"].map(|namespace| moved("base", namespace));
    assert_eq!(
        failing(&diff_texts("", &baselines, &moved("new-image", "pr-4790"))),
        ["slower nova"]
    );

    let run = |place: &str, count| {
        let names = ["cart", "mail", "search"].map(|name| format!("{place}/{name}"));
        read(stack(&Vec::from_iter(names.iter().map(String::as_str).take(count))))
    };
    let matrix = Matrix::new(
        &[run("dev", 2), run("staging", 3), run("prod-eu", 3), run("prod-us", 3)],
        &config(""),
    )
    .unwrap();
    let findings: Vec<_> = matrix.runs().map(|(_, own)| outline(own).join(", ")).collect();
    assert_eq!(findings, ["not-reached search", "", "", ""]);
}

#[test]
fn what_is_missing_is_named_where_the_candidate_would_have_it() {
    let diff = diff_texts(
        "",
        &[stack(&["dev/cart", "dev/mail", "dev/search"])],
        &stack(&["prod/cart", "prod/search"]),
    );
    assert_eq!(diff.findings()[0].milestones().collect::<Vec<_>>(), ["prod/mail"]);
}

#[test]
fn other_software_is_not_another_name() {
    let replaced: [(&[&str], &[&str]); 5] = [
        (&["billing/billing"], &["search/search"]),
        (&["billing/api", "billing/worker"], &["search/api", "search/worker"]),
        (&["apps/billing-api", "apps/billing-worker"], &["apps/search-api", "apps/search-worker"]),
        (
            &["apps/loki-ingester", "apps/loki-querier"],
            &["apps/mimir-ingester", "apps/mimir-querier"],
        ),
        (&["apps/cart", "apps/mail"], &["apps/cart-exporter", "apps/mail-exporter"]),
    ];
    for (gone, new) in replaced {
        let diff = diff_texts("", &[stack(gone)], &stack(new));
        assert!(!diff.passed() && list(&support::json(&diff)["names"]).is_empty(), "{new:?}");
    }
}

#[test]
fn a_test_namespace_is_checked_for_health_alone() {
    let run = |extra: &[&str]| stack(&[&["apps/cart", "apps/mail", "apps/search"], extra].concat());
    let diff = diff_texts("", &[run(&["e2e-x7k2p/echo"])], &run(&["dns-4821/probe"]));
    assert_eq!((found(&diff), codes(diff.warnings())), (vec![], vec!["short-lived"; 2]));
    let mut broken: Value = serde_json::from_str(&run(&["dns-4821/probe"])).unwrap();
    broken["items"][4]["status"] = json!({"replicas": 1});
    assert_eq!(failing(&diff_texts("", &[run(&[])], &broken.to_string())), ["failed probe"]);
    // A pull request's namespace is missed however small it is.
    assert!(!diff_texts("", &[run(&["pr-4711/web"])], &run(&[])).passed());
    // A namespace that holds most of the stack is missed, whatever its name.
    assert!(!diff_texts("", &[stack(&["pr-4711/cart", "pr-4711/mail"])], &stack(&[])).passed());
}

#[test]
fn aliases_say_what_cannot_be_guessed_and_warn_if_they_match_nothing() {
    let (usual, other) =
        (stack(&["auth/keycloak", "apps/ssot"]), stack(&["identity/sso", "apps/ssot"]));
    assert!(!diff_texts("", std::slice::from_ref(&usual), &other).passed());
    let diff = diff_texts("aliases: {sso: keycloak, identity: auth, typo: x}", &[usual], &other);
    assert_eq!((found(&diff), codes(diff.warnings())), (vec![], vec!["unused-name"]));
}

#[test]
fn one_changed_argument_or_id_leaves_a_step_the_same() {
    assert_eq!(
        ["github-branch", "terraform-replace"].map(|name| found(&made_pair(name).unwrap())),
        [NONE; 2]
    );
    let job = |step: &str| {
        let lines = [
            "##[group]Run make",
            &format!("##[group]Run {step}"),
            "##[group]Run ./smoke",
            "Cleaning up orphan processes",
        ];
        lines
            .iter()
            .zip(0..)
            .map(|(line, second)| format!("{} {line}\n", stamp(f64::from(second) * 5.0)))
            .collect::<String>()
    };
    for (usual, other) in [
        ("make test", "make lint"),
        ("helm install loki", "helm install cilium"),
        ("npm run migrate", "npm run audit"),
        ("kubectl apply -f db.yaml", "kubectl apply -f web.yaml"),
        ("./stack db install", "./stack db uninstall"),
        ("python migrate.py", "python audit.py"),
    ] {
        assert_eq!(
            failing(&diff_texts("", &[job(usual)], &job(other))),
            [format!("missing {usual}")]
        );
    }
    for (usual, other) in [
        ("lintall check --files docs/a.md", "lintall check --files src/b.c src/redis.c"),
        ("shellcheck up.sh", "shellcheck up.sh down.sh"),
    ] {
        assert_eq!(found(&diff_texts("", &[job(usual)], &job(other))), NONE);
    }
}

#[test]
fn a_name_may_differ_in_a_version() {
    let run =
        |version: &str| stack(&["apps/cart", &format!("apps/migrate-{version}"), "apps/mail"]);
    assert_eq!(found(&diff_texts("", &[run("1-4-2")], &run("1-5-0"))), ["(renamed migrate-1-4-2)"]);
}

#[test]
fn a_release_is_known_by_its_chart_and_its_images() {
    let (usual, other) = (recorded("real/healthy-1.json.gz"), recorded("real/renamed.json.gz"));
    let diff = diff_texts("", std::slice::from_ref(&usual), &other);
    assert_eq!(found(&diff), NONE);
    assert_eq!(
        support::json(&diff)["names"],
        json!([{"baseline": "edge", "candidate": "gateway"}])
    );
    let replaced = other.replace("registry.example/nginx", "registry.example/caddy");
    assert!(!diff_texts("", &[usual], &replaced).passed());
}

#[test]
fn a_component_is_not_named_after_an_id() {
    let names = ["0f1e2d3c4b5a69788796a5b4c3d2e1f0", "pr-4711-cart"].map(|instance| {
        let mut item = deployment("cart", 20.0, Some(30.0));
        merge(&mut item, json!({"metadata": {"namespace": "pr-4711", "labels": {"app.kubernetes.io/instance": instance}}}));
        seconds(&read(dump([item])))[1].clone()
    });
    assert_eq!(names, ["cart 10"; 2]);
}

const APPS: [&str; 5] = ["alder", "birch", "cedar", "elm", "fir"];
const LABELS: &[&str] = &["", "eu1", "pr-4711", "a1b2c3d4", "tango", "blue-team"];

/// Five applications, of which one may be slow, unready or absent, under a cluster's own names.
fn renamed_run(
    (which, fault): (Index, u8),
    namespace: &str,
    prefix: &str,
    suffix: &str,
) -> bootdiff::Timeline {
    let (mut now, mut items) = (10.0, Vec::new());
    for (index, name) in APPS.iter().enumerate() {
        let fault = if index == which.index(APPS.len()) { fault } else { 0 };
        let (takes, written) =
            (if fault == 1 { 90.0 } else { 10.0 }, format!("{prefix}-{name}-{suffix}"));
        for mut item in
            app(written.trim_matches('-'), now, &[], now, (fault != 2).then_some(now + takes))
                .into_iter()
                .filter(|_| fault != 3)
        {
            item["metadata"]["namespace"] = namespace.into();
            for containers in ["/spec/template/spec/containers", "/spec/containers"] {
                if let Some(image) = item.pointer_mut(&format!("{containers}/0/image")) {
                    *image = format!("{name}:1").into();
                }
            }
            items.push(item);
        }
        now += takes;
    }
    read(dump(items))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn renaming_a_run_consistently_changes_no_verdict(
        fault in (any::<Index>(), 0..4_u8),
        namespace in select(&["store", "store-eu1", "pr-4711", "ci-x7k2p", "elsewhere"]),
        prefix in select(LABELS),
        suffix in select(LABELS),
    ) {
        let baseline = [renamed_run((fault.0, 0), "store", "", "")];
        let against = |run| failing(&Diff::new(&baseline, &run, &config("")).unwrap());
        let expected = against(renamed_run(fault, "store", "", ""));
        prop_assert_eq!(expected.len(), usize::from(fault.1 > 0));
        prop_assert_eq!(against(renamed_run(fault, namespace, prefix, suffix)), expected);
    }
}
